//! Spaces `Sign` calls: to a fixed rate, or to the rate that KMS is seen to accept. Requests wait
//! in one line, and CAs and CRLs in another. The lines take turns, so neither can starve the other.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::gate::FairGate;

/// How often the rate is reconsidered.
const WINDOW: Duration = Duration::from_millis(250);
/// Timers fire late, so calls may make up this much lost time at once.
const SLACK: Duration = Duration::from_millis(20);
/// The lowest rate a second. Others share the quota; we yield to them, but never stop.
const SLOWEST: f64 = 10.0;
/// A rate above this counts as no limit, since it is well above AWS's default quota.
const UNLIMITED_ABOVE: f64 = 4000.0;
/// After this long with no call, what we learned is out of date.
const FORGET_AFTER: Duration = Duration::from_secs(30);

/// How long after a throttled call the quota counts as used up.
const FULL_FOR: Duration = Duration::from_secs(2);

/// Learns the quota from throttling. The caller passes the time in.
#[derive(Debug)]
struct Rate {
    per_second: Option<f64>,
    window_start: Instant,
    accepted: u32,
    throttled: u32,
    calm_windows: u32,
}

impl Rate {
    fn new(per_second: Option<f64>, now: Instant) -> Self {
        Self {
            per_second,
            window_start: now,
            accepted: 0,
            throttled: 0,
            calm_windows: 0,
        }
    }

    fn record(&mut self, throttled: bool, now: Instant) {
        let elapsed = now - self.window_start;
        if elapsed >= FORGET_AFTER {
            *self = Self::new(None, now);
        } else if elapsed >= WINDOW {
            self.close_window(elapsed, now);
        }
        if !throttled {
            self.accepted += 1;
            return;
        }
        // Brake at the first refusal: a whole window at full speed would be mostly refusals.
        if self.per_second.is_none() {
            let half_accepted = f64::from(self.accepted) / WINDOW.as_secs_f64() / 2.0;
            *self = Self::new(Some(half_accepted.max(SLOWEST * 5.0)), now);
        } else {
            self.throttled += 1;
        }
    }

    /// Falls to the share that was accepted. Otherwise rises, gently at first since the limit is
    /// near, and faster the longer nothing is refused.
    fn close_window(&mut self, elapsed: Duration, now: Instant) {
        let calm_windows = match self.throttled {
            0 => self.calm_windows + 1,
            _ => 0,
        };
        let next = self.per_second.map(|rate| {
            let calls = f64::from(self.accepted + self.throttled);
            if self.throttled > 0 {
                let accepted_share = (f64::from(self.accepted) / calls).max(0.5);
                let offered = (calls / elapsed.as_secs_f64()).clamp(rate / 2.0, rate);
                (offered * accepted_share).max(SLOWEST)
            } else {
                rate * (1.0 + 0.01 * f64::from(calm_windows)) + 0.5
            }
        });
        *self = Self {
            calm_windows,
            ..Self::new(next.filter(|rate| *rate <= UNLIMITED_ABOVE), now)
        };
    }
}

pub struct Pacer {
    rate: parking_lot::Mutex<Rate>,
    /// Tokio's mutex is fair, so callers go in the order that they came.
    next_turn: tokio::sync::Mutex<Instant>,
    requests: tokio::sync::Mutex<()>,
    /// The line of CAs and CRLs. It holds the time from which requests may be paused again.
    cas: tokio::sync::Mutex<Instant>,
    namespaces: FairGate<Option<String>>,
    throttled_at: parking_lot::Mutex<Option<Instant>>,
}

impl Pacer {
    pub fn adaptive() -> Self {
        Self::starting_at(None)
    }

    /// Stays fixed as long as nothing is recorded.
    pub fn fixed(per_second: f64) -> Self {
        Self::starting_at(Some(per_second))
    }

    fn starting_at(per_second: Option<f64>) -> Self {
        let now = Instant::now();
        Self {
            rate: Rate::new(per_second, now).into(),
            next_turn: now.into(),
            requests: tokio::sync::Mutex::default(),
            cas: now.into(),
            namespaces: FairGate::new(1),
            throttled_at: None.into(),
        }
    }

    /// Waits for a request's turn.
    pub async fn await_turn(&self) {
        let _front = self.requests.lock().await;
        self.take_turn(Duration::ZERO).await;
    }

    /// Waits for the turn of a CA or a CRL. No request is sent for `pause` before it, which frees
    /// some of the quota. Requests then go on for at least as long before the next pause.
    pub async fn await_ca_turn(&self, namespace: Option<&str>, pause: Duration) {
        let turn = async {
            let mut may_pause_at = self.cas.lock().await;
            if pause.is_zero() {
                return self.take_turn(pause).await;
            }
            sleep_until(*may_pause_at).await;
            self.take_turn(pause).await;
            *may_pause_at = Instant::now() + pause;
        };
        let namespace = namespace.map(str::to_owned);
        self.namespaces.pass(namespace, turn).await;
    }

    async fn take_turn(&self, pause: Duration) {
        let mut next_turn = self.next_turn.lock().await;
        let Some(rate) = self.rate.lock().per_second else {
            return;
        };
        let now = Instant::now();
        if !pause.is_zero() {
            *next_turn = (*next_turn).max(now + pause);
        }
        if *next_turn > now {
            sleep_until(*next_turn).await;
        }
        *next_turn = (*next_turn).max(now.checked_sub(SLACK).unwrap_or(now))
            + Duration::from_secs_f64(1.0 / rate);
    }

    pub fn record(&self, throttled: bool) {
        let now = Instant::now();
        self.rate.lock().record(throttled, now);
        if throttled {
            *self.throttled_at.lock() = Some(now);
        }
    }

    pub fn is_quota_used_up(&self) -> bool {
        (self.throttled_at.lock()).is_some_and(|at| at.elapsed() < FULL_FOR)
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    /// Offers up to 1,000 calls a second to a token bucket, on a paused clock.
    async fn accepted_and_throttled(
        pacer: &Pacer,
        quota: f64,
        burst: f64,
        seconds: u64,
    ) -> (f64, f64) {
        let (start, mut tokens, mut counts) = (Instant::now(), burst, (0.0, 0.0));
        let mut last = start;
        while start.elapsed().as_secs() < seconds {
            tokio::time::sleep(Duration::from_millis(1)).await;
            pacer.await_turn().await;
            tokens = (tokens + last.elapsed().as_secs_f64() * quota).min(burst);
            last = Instant::now();
            pacer.record(tokens < 1.0);
            if tokens < 1.0 {
                counts.1 += 1.0;
            } else {
                tokens -= 1.0;
                counts.0 += 1.0;
            }
        }
        counts
    }

    #[tokio::test(start_paused = true)]
    async fn uses_most_of_a_quota_with_few_calls_throttled() {
        for (quota, burst) in [
            (100.0, 100.0),
            (100.0, 10.0),
            (100.0, 3.0),
            (30.0, 30.0),
            (500.0, 500.0),
        ] {
            let (accepted, throttled) =
                accepted_and_throttled(&Pacer::adaptive(), quota, burst, 30).await;
            let row =
                format!("quota {quota}, burst {burst}: {accepted} accepted, {throttled} throttled");
            assert!(accepted >= quota * 30.0 * 0.9, "{row}");
            assert!(throttled < (accepted + throttled) * 0.05, "{row}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn speeds_up_again_once_throttling_ends() {
        let pacer = Pacer::adaptive();
        accepted_and_throttled(&pacer, 1.0, 1.0, 10).await;
        assert!(pacer.rate.lock().per_second.is_some_and(|rate| rate < 20.0));
        accepted_and_throttled(&pacer, 1e6, 1e6, 15).await;
        assert_eq!(pacer.rate.lock().per_second, None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_ca_waits_for_neither_a_backlog_nor_another_namespaces_flood() {
        let (pacer, start) = (Pacer::fixed(10.0), Instant::now());
        let backlog = join_all((0..100).map(|_| pacer.await_turn()));
        let flood = join_all((0..100).map(|_| pacer.await_ca_turn(Some("a"), Duration::ZERO)));
        let ours = async {
            tokio::time::sleep(Duration::from_secs(1)).await;
            pacer.await_ca_turn(None, Duration::ZERO).await;
            start.elapsed()
        };
        let (_, _, served_after) = tokio::join!(backlog, flood, ours);
        assert!(
            served_after <= Duration::from_millis(1500),
            "{served_after:?}"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_of_pauses_leaves_requests_half_of_the_time() {
        let (pacer, start) = (Pacer::fixed(10.0), Instant::now());
        let flood =
            join_all((0..30).map(|_| pacer.await_ca_turn(Some("a"), Duration::from_secs(1))));
        let backlog = async {
            join_all((0..100).map(|_| pacer.await_turn())).await;
            start.elapsed().as_secs()
        };
        let (_, seconds) = tokio::join!(flood, backlog);
        assert!((18..=24).contains(&seconds), "{seconds}");
    }

    #[tokio::test(start_paused = true)]
    async fn the_quota_counts_as_used_up_only_just_after_throttling() {
        let pacer = Pacer::adaptive();
        pacer.record(false);
        assert!(!pacer.is_quota_used_up());
        pacer.record(true);
        pacer.record(false);
        assert!(pacer.is_quota_used_up());
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert!(!pacer.is_quota_used_up());
    }

    #[tokio::test(start_paused = true)]
    async fn a_fixed_rate_spaces_calls() {
        let (pacer, start) = (Pacer::fixed(4.0), Instant::now());
        for _ in 0..9 {
            pacer.await_turn().await;
        }
        assert_eq!(start.elapsed(), Duration::from_secs(2));
    }
}
