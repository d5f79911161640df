//! Keeps a wrong clock from changing an issuer's CAs or taking roots out of its bundle.

use super::Draft;
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::aws::clock::ClockState;
use crate::pki::time::Time;

impl Draft<'_> {
    /// The time by which a root counts as expired. Until KMS has answered, ours may be years ahead.
    pub(super) fn expiry_time(&self) -> Time {
        match self.facts.clock {
            ClockState::Unconfirmed => Time::from_unix(i64::MIN),
            ClockState::Right | ClockState::Wrong(_) => self.now,
        }
    }

    pub(super) fn is_clock_right(&self) -> bool {
        self.facts.clock == ClockState::Right
    }

    pub(super) fn require_right_clock(&self) -> Result<(), Problem> {
        match self.facts.clock {
            ClockState::Right => Ok(()),
            ClockState::Wrong(error) => Err(error.into()),
            ClockState::Unconfirmed => Err(Problem::new(
                Reason::KmsUnavailable,
                "no CA changes until KMS has answered, which confirms the controller's clock; this is retried",
            )),
        }
    }
}
