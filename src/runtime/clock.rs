//! The wall clock, read here and passed to everything that decides. While ours is wrong, it is KMS's.

use std::time::{Duration, UNIX_EPOCH};

use crate::aws;
use crate::pki::time::Time;

pub fn since_epoch() -> Duration {
    aws::clock::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
}

pub fn now() -> Time {
    Time::from_unix(since_epoch().as_secs().cast_signed())
}

pub fn time_until(time: Time) -> Duration {
    Time::from_unix(0).until(time).saturating_sub(since_epoch())
}
