//! The names of the record's objects. They sort by time, and are a stored format.

use jiff::Timestamp;

/// Every object's path starts with this.
pub const START: &str = "date=";
/// Lets a reader learn all revocations without reading all certificates.
const WITH_REVOCATIONS: &str = ".revoked.jsonl";

/// What the paths of one day start with.
pub fn day(time: Timestamp) -> String {
    format!("{START}{}/", time.strftime("%Y-%m-%d"))
}

/// A path that no object has had. `time` is that of its first line.
pub fn new(time: Timestamp, cluster: &str, has_revocations: bool) -> String {
    let (clock, random) = (time.strftime("%H%M%S%.6f"), fastrand::u64(..));
    let end = if has_revocations {
        WITH_REVOCATIONS
    } else {
        ".jsonl"
    };
    format!("{}{clock}Z-{cluster}-{random:016x}{end}", day(time))
}

pub fn has_revocations(path: &str) -> bool {
    path.ends_with(WITH_REVOCATIONS)
}
