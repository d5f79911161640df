//! Follows KMS's clock by the `Date` of its replies, and tells the time by it while ours is wrong.
//! Between replies it runs on the monotonic clock, so a jump of ours shows with no call.

use std::error::Error;
use std::time::{Duration, Instant, SystemTime};

use aws_sdk_sts::config::interceptors::{
    BeforeDeserializationInterceptorContextRef, BeforeTransmitInterceptorContextRef,
};
use aws_sdk_sts::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_sts::primitives::{DateTime, DateTimeFormat};
use aws_smithy_async::time::TimeSource;
use aws_smithy_types::config_bag::{Storable, StoreReplace};
use parking_lot::Mutex;

use crate::telemetry::metrics::METRICS;

/// Past this difference, no certificate is signed.
pub const TOLERANCE: Duration = Duration::from_mins(1);
/// Past this difference we warn. It is well above the header's precision.
const NOTICEABLE: Duration = Duration::from_secs(30);
/// A `Date` is rounded down to this.
const PRECISION: Duration = Duration::from_secs(1);
/// While our clock seems wrong, KMS's is read again this often. It may be our record of KMS's that
/// is wrong, since the monotonic clock stands still while a machine is suspended.
const REREAD_AFTER: Duration = Duration::from_secs(2);

static LAST_REPLY: Mutex<Option<Reading>> = Mutex::new(None);
static IS_REPORTED: Mutex<bool> = Mutex::new(false);

/// What KMS's replies say of our clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockState {
    /// KMS has not answered since the start.
    Unconfirmed,
    Right,
    Wrong(ClockError),
}

/// Why the clock stops signing. The messages have no figure, which would rewrite a condition at every reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClockError {
    #[error("the controller's clock is over a minute ahead of KMS's{ADVICE}")]
    Ahead,
    #[error("the controller's clock is over a minute behind KMS's{ADVICE}")]
    Behind,
    #[error("the controller's clock changed while KMS signed; this is retried")]
    Jumped,
}

const ADVICE: &str = ", so no certificate is signed; mend its node's time synchronisation, and signing resumes by itself";

impl ClockState {
    fn of(ours: SystemTime, theirs: SystemTime) -> Self {
        match distance(ours, theirs) {
            apart if apart <= TOLERANCE => Self::Right,
            _ if ours > theirs => Self::Wrong(ClockError::Ahead),
            _ => Self::Wrong(ClockError::Behind),
        }
    }

    pub fn check(self) -> Result<(), ClockError> {
        match self {
            Self::Wrong(error) => Err(error),
            Self::Unconfirmed | Self::Right => Ok(()),
        }
    }
}

/// A time, and when it was read by the monotonic clock.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    time: SystemTime,
    at: Instant,
}

impl Reading {
    pub fn now() -> Self {
        Self::of(now())
    }

    fn of(time: SystemTime) -> Self {
        let at = Instant::now();
        Self { time, at }
    }

    fn advanced(self) -> SystemTime {
        self.time + self.at.elapsed()
    }

    /// Whether the time has been corrected since, so that what was dated by it is wrong.
    pub fn has_jumped(self) -> bool {
        distance(now(), self.advanced()) > NOTICEABLE
    }
}

fn distance(one: SystemTime, other: SystemTime) -> Duration {
    one.duration_since(other)
        .unwrap_or_else(|behind| behind.duration())
}

fn kms_time() -> Option<SystemTime> {
    LAST_REPLY.lock().map(Reading::advanced)
}

/// The time by our clock, or by KMS's while ours is wrong.
pub fn now() -> SystemTime {
    let ours = SystemTime::now();
    kms_time()
        .filter(|theirs| ClockState::of(ours, *theirs) != ClockState::Right)
        .unwrap_or(ours)
}

pub fn state() -> ClockState {
    kms_time().map_or(ClockState::Unconfirmed, |theirs| {
        ClockState::of(SystemTime::now(), theirs)
    })
}

/// Whether someone should call KMS, to learn if our clock is still wrong.
pub fn needs_a_reply() -> bool {
    let is_old = (LAST_REPLY.lock()).is_some_and(|last| last.at.elapsed() > REREAD_AFTER);
    is_old && state() != ClockState::Right
}

fn seconds_ahead() -> i64 {
    let ours = SystemTime::now();
    let theirs = kms_time().unwrap_or(ours);
    let seconds = distance(ours, theirs).as_secs().cast_signed();
    if ours > theirs { seconds } else { -seconds }
}

/// How far off our clock is, if that is enough to warn of.
pub fn warning() -> Option<String> {
    let ahead = seconds_ahead();
    let side = if ahead > 0 { "ahead of" } else { "behind" };
    (ahead.unsigned_abs() > NOTICEABLE.as_secs()).then(|| {
        format!(
            "this machine's clock is {}s {side} KMS's, and past a minute it signs no certificate; \
             mend its time synchronisation",
            ahead.abs()
        )
    })
}

/// Brings the metric up to date, and logs a change.
pub fn report() {
    METRICS.clock_skew.set(seconds_ahead());
    let warning = warning();
    let was_reported = std::mem::replace(&mut *IS_REPORTED.lock(), warning.is_some());
    match (was_reported, warning) {
        (false, Some(warning)) => tracing::warn!("{warning}"),
        (true, None) => tracing::info!("this machine's clock agrees with KMS's again"),
        _ => {}
    }
}

/// KMS's time as a reply arrives. The reply was dated at some point in its round trip, so what we
/// believed stands if it fits that span, and a slow reply proves little.
fn corrected(believed: SystemTime, date: SystemTime, round_trip: Duration) -> SystemTime {
    believed.clamp(date, date + PRECISION + round_trip)
}

/// Dates the SDK's calls. AWS refuses one whose date is over five minutes off.
#[derive(Debug)]
pub(super) struct CorrectedTime;

impl TimeSource for CorrectedTime {
    fn now(&self) -> SystemTime {
        now()
    }
}

#[derive(Debug)]
struct SentAt(Instant);

impl Storable for SentAt {
    type Storer = StoreReplace<Self>;
}

#[derive(Debug)]
pub struct CompareClocks;

impl Intercept for CompareClocks {
    fn name(&self) -> &'static str {
        "CompareClocks"
    }

    fn read_before_transmit(
        &self,
        _: &BeforeTransmitInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        bag: &mut ConfigBag,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        bag.interceptor_state().store_put(SentAt(Instant::now()));
        Ok(())
    }

    fn read_after_transmit(
        &self,
        context: &BeforeDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        bag: &mut ConfigBag,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        let headers = context.response().headers();
        // A proxy's own reply has the proxy's date.
        let is_from_aws = headers.contains_key("x-amzn-requestid");
        let Some(SentAt(sent)) = bag.load::<SentAt>().filter(|_| is_from_aws) else {
            return Ok(());
        };
        let date = headers
            .get("date")
            .and_then(|date| DateTime::from_str(date, DateTimeFormat::HttpDate).ok())
            .and_then(|date| SystemTime::try_from(date).ok());
        // If a proxy takes the header off, our clock is all that there is.
        let time = date.map_or_else(SystemTime::now, |date| {
            let believed = kms_time().unwrap_or_else(SystemTime::now);
            corrected(believed, date, sent.elapsed())
        });
        *LAST_REPLY.lock() = Some(Reading::of(time));
        report();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_shows_a_wrong_clock_and_a_slow_one_is_no_accusation() {
        use ClockError::{Ahead, Behind};
        use ClockState::{Right, Wrong};
        let at = |seconds: i64| {
            SystemTime::UNIX_EPOCH + Duration::from_secs((1_800_000_000 + seconds).cast_unsigned())
        };
        // In seconds from the reply's date: our clock, KMS's as earlier replies had it, and the round trip.
        for (ours, earlier, round_trip, expected) in [
            (0, None, 0, Right),
            (61, None, 0, Right),
            (62, None, 0, Wrong(Ahead)),
            (-60, None, 0, Right),
            (-61, None, 0, Wrong(Behind)),
            (300, None, 300, Right),
            (300, Some(300), 300, Right),
            (300, Some(0), 300, Wrong(Ahead)),
            (-61, None, 300, Wrong(Behind)),
            (86_400, None, 300, Wrong(Ahead)),
            // The machine was suspended for a day.
            (0, Some(-86_400), 0, Right),
        ] {
            let believed = at(earlier.unwrap_or(ours));
            let theirs = corrected(believed, at(0), Duration::from_secs(round_trip));
            let row = format!("{ours} {earlier:?} {round_trip}");
            assert_eq!(ClockState::of(at(ours), theirs), expected, "{row}");
        }
    }
}
