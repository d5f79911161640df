//! Certificate times, Go durations, and the validity window that clusters agree on.

use std::fmt;
use std::time::Duration;

use der::asn1::Any;
use der::{Tag, Tagged};
use jiff::SignedDuration;
use jiff::civil::DateTime;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const UNIX_EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// Go's `Time.Truncate` counts from year 1.
const SECONDS_FROM_YEAR_ONE: i128 = 62_135_596_800;
const ASN1_FORMAT: &str = "%Y%m%d%H%M%SZ";

/// How far behind a client's clock may be. cert-manager's conformance suite allows 30 seconds.
pub const DEFAULT_BACKDATE: Duration = Duration::from_secs(25);

/// Whole seconds since the Unix epoch, which is all that X.509 records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub const fn from_unix(seconds: i64) -> Self {
        Self(seconds)
    }

    pub fn unix(self) -> i64 {
        self.0
    }

    pub fn parse(rfc3339: &str) -> Option<Self> {
        let timestamp: jiff::Timestamp = rfc3339.parse().ok()?;
        Some(Self(timestamp.as_second()))
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add_unsigned(duration.as_secs()))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub_unsigned(duration.as_secs()))
    }

    /// Zero when `later` is not later.
    pub fn until(self, later: Self) -> Duration {
        Duration::from_secs(later.0.saturating_sub(self.0).try_into().unwrap_or(0))
    }

    fn civil(self) -> DateTime {
        UNIX_EPOCH.saturating_add(SignedDuration::from_secs(self.0))
    }

    /// RFC 5280 wants UTCTime from 1950 through 2049, and GeneralizedTime outside.
    pub(super) fn to_asn1(self) -> der::Result<Any> {
        let civil = self.civil();
        let text = civil.strftime(ASN1_FORMAT).to_string();
        match civil.year() {
            1950..=2049 => Any::new(Tag::UtcTime, &text.as_bytes()[2..]),
            _ => Any::new(Tag::GeneralizedTime, text.as_bytes()),
        }
    }

    pub(super) fn from_asn1(time: &Any) -> der::Result<Self> {
        let text = String::from_utf8_lossy(time.value());
        let century = match time.tag() {
            Tag::GeneralizedTime => "",
            Tag::UtcTime if text.as_ref() < "50" => "20",
            Tag::UtcTime => "19",
            _ => return Err(der::ErrorKind::DateTime.into()),
        };
        let civil = DateTime::strptime(ASN1_FORMAT, format!("{century}{text}"))
            .map_err(|_| der::ErrorKind::DateTime)?;
        Ok(Self(civil.duration_since(UNIX_EPOCH).as_secs()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Z", self.civil())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    #[error("{0:?} has no unit; write it like 2160h, 90m or 30s")]
    NoUnit(String),
    #[error("{0:?} is not a Go duration; write it like 2160h or 1h30m (there is no unit for days)")]
    Malformed(String),
    #[error("{0:?} is negative; write it like 2160h")]
    Negative(String),
    #[error("{0:?} is above the longest Go duration, 2562047h")]
    TooLong(String),
}

/// Reads Go's duration syntax in integers: floats would shift the root's window.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    let quoted = || super::name::abridge(text);
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(Duration::ZERO);
    }
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut nanos: u128 = 0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_number(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_number).unwrap_or(tail.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
            return Err(DurationError::Malformed(quoted()));
        }
        let unit: u128 = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            "" => return Err(DurationError::NoUnit(quoted())),
            _ => return Err(DurationError::Malformed(quoted())),
        };
        let digit = |byte: u8| u128::from(byte - b'0');
        let whole = whole.bytes().fold(0, |sum: u128, byte| {
            sum.saturating_mul(10).saturating_add(digit(byte))
        });
        let fraction = fraction
            .bytes()
            .rfold(0, |sum, byte| (sum + digit(byte) * unit) / 10);
        nanos = nanos
            .saturating_add(whole.saturating_mul(unit))
            .saturating_add(fraction);
        rest = tail;
        if rest.is_empty() {
            break;
        }
    }
    if text.starts_with('-') && nanos > 0 {
        return Err(DurationError::Negative(quoted()));
    }
    let nanos = i64::try_from(nanos).map_err(|_| DurationError::TooLong(quoted()))?;
    Ok(Duration::from_nanos(nanos.unsigned_abs()))
}

/// Whole seconds in the syntax that users write: `2160h`, `1h30m`.
pub fn format_duration(duration: Duration) -> String {
    let total = duration.as_secs();
    if total == 0 {
        return "0s".to_owned();
    }
    let parts = [
        (total / 3600, 'h'),
        (total / 60 % 60, 'm'),
        (total % 60, 's'),
    ];
    let shown = parts.iter().filter(|(count, _)| *count > 0);
    let shown = shown.map(|(count, unit)| format!("{count}{unit}"));
    shown.collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validity {
    pub not_before: Time,
    pub not_after: Time,
}

/// How long a CA certificate lives, and how long before its end it is renewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    duration: Duration,
    renew_before: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "duration ({}) must exceed renewBefore ({}) by at least 5s, which is the limit on \
     how often a CA is renewed; raise duration or lower renewBefore",
    format_duration(.0.duration),
    format_duration(.0.renew_before)
)]
pub struct ImpossibleLifetime(Lifetime);

impl Lifetime {
    const DEFAULT_DURATION: Duration = Duration::from_hours(26_280);
    /// The shortest time between two renewals. Each costs a signature, and a write for the issuer
    /// and all below it.
    pub const SHORTEST_PERIOD: Duration = Duration::from_secs(5);

    /// As in the Go issuer, a zero `duration` and a `renew_before` above it count as left out.
    pub fn new(
        duration: Option<Duration>,
        renew_before: Option<Duration>,
    ) -> Result<Self, ImpossibleLifetime> {
        let duration = duration
            .filter(|d| !d.is_zero())
            .unwrap_or(Self::DEFAULT_DURATION);
        let renew_before = renew_before
            .filter(|r| *r <= duration)
            .unwrap_or(duration * 2 / 3);
        let lifetime = Self {
            duration,
            renew_before,
        };
        if duration - renew_before < Self::SHORTEST_PERIOD {
            return Err(ImpossibleLifetime(lifetime));
        }
        Ok(lifetime)
    }

    /// The same duration, with no renewal before its end.
    pub fn never_due(self) -> Self {
        Self {
            renew_before: Duration::ZERO,
            ..self
        }
    }

    pub fn duration(self) -> Duration {
        self.duration
    }

    pub fn matches(self, validity: Validity) -> bool {
        let actual = validity.not_before.until(validity.not_after);
        actual.abs_diff(self.duration) < Duration::from_secs(1)
    }

    pub fn renews_at(self, validity: Validity) -> Time {
        validity.not_after.minus(self.renew_before)
    }

    /// The validity that every cluster gives a root made at `now`.
    pub fn root_window(self, now: Time) -> Validity {
        let start = self.window_start(now);
        Validity {
            not_before: floor(start),
            not_after: floor(start + nanos(self.duration)),
        }
    }

    /// The first second at which `root_window` gives a later window.
    pub fn next_root_window(self, now: Time) -> Time {
        floor(self.window_start(now) + self.period() + NANOS_PER_SECOND - 1).plus(self.root_delay())
    }

    fn period(self) -> i128 {
        nanos(self.duration - self.renew_before)
    }

    /// How long after its start a window is first used. A root's dates are fixed, so this takes
    /// the place of a backdate.
    fn root_delay(self) -> Duration {
        let shorter = self.renew_before.min(self.duration - self.renew_before);
        DEFAULT_BACKDATE.min(shorter / 10)
    }

    fn window_start(self, now: Time) -> i128 {
        let now = i128::from(now.minus(self.root_delay()).0) * NANOS_PER_SECOND;
        now - (now + SECONDS_FROM_YEAR_ONE * NANOS_PER_SECOND).rem_euclid(self.period())
    }
}

fn nanos(duration: Duration) -> i128 {
    duration.as_nanos().cast_signed()
}

fn floor(nanos: i128) -> Time {
    let seconds = nanos.div_euclid(NANOS_PER_SECOND);
    Time(seconds.try_into().unwrap_or(i64::MAX))
}

#[cfg(test)]
mod tests;
