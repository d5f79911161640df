//! A lone revocation is signed at once. In a flood, each signature waits longer than the last and
//! takes all that came meanwhile.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A gap this long ends a flood.
const CALM: Duration = Duration::from_secs(1);
/// So many lone ones with no such gap are a flood too.
const LONGEST_RUN: u32 = 64;

#[derive(Default)]
pub struct Debounce {
    pause: Duration,
    until: Option<Instant>,
    run: u32,
}

impl Debounce {
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        Some(self.until?.saturating_duration_since(now)).filter(|wait| !wait.is_zero())
    }

    /// `had_company` if the signature took several, or more came during it.
    pub fn signed(&mut self, had_company: bool, now: Instant) {
        if self
            .until
            .is_none_or(|until| until + CALM.max(self.pause) < now)
        {
            *self = Self::default();
        }
        self.run = self.run.saturating_add(1);
        self.pause = match had_company || self.run > LONGEST_RUN {
            true => (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE),
            false => Duration::ZERO,
        };
        self.until = Some(now + self.pause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many signatures of 25 ms it takes for `count` revocations that come `gap` ms apart.
    fn signatures(count: u64, gap: u64) -> u64 {
        let (mut debounce, start) = (Debounce::default(), Instant::now());
        let arrived = |millisecond: u64| count.min(millisecond / gap + 1);
        let (mut millisecond, mut listed, mut signatures) = (0, 0, 0);
        while listed < count {
            let at = |millisecond| start + Duration::from_millis(millisecond);
            let batch = arrived(millisecond) - listed;
            if batch == 0 || debounce.wait(at(millisecond)).is_some() {
                millisecond += 1;
                continue;
            }
            (millisecond, listed, signatures) = (millisecond + 25, listed + batch, signatures + 1);
            debounce.signed(batch > 1 || arrived(millisecond) > listed, at(millisecond));
        }
        signatures
    }

    #[test]
    fn lone_revocations_never_wait_and_floods_share_signatures() {
        for (count, gap, expected) in [
            (60, 50, 60..=60),
            (200, 1100, 200..=200),
            (1000, 1, 1..=5),
            (1000, 20, 1..=12),
            (1000, 50, 1..=85),
        ] {
            let signatures = signatures(count, gap);
            assert!(
                expected.contains(&signatures),
                "{count} at {gap} ms: {signatures}"
            );
        }
    }
}
