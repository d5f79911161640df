//! Bounds on what issuers may hold, so that none outgrows etcd or the controller's memory.

use super::problem::Problem;
use crate::api::reason::Reason;
use crate::api::stored::{Issuer, Stored};
use crate::fair::budget;

/// A root and nine intermediates.
pub const MOST_LEVELS: usize = 10;
/// Of DER, in an issuer's current, staged and retired CAs. Status takes about twice that.
pub const MOST_KEYRING_BYTES: usize = 128 << 10;
/// Of PEM: the most that cert-manager reads of a `ca.crt`.
pub const MOST_BUNDLE_BYTES: usize = 330_000;

/// Why `object` holds defaults and not what is stored, if it does.
pub fn why_unread<Spec, Status>(object: &Stored<Spec, Status>) -> Option<Problem> {
    if let Some(full) = object.set_aside {
        let message = format!(
            "{}, so this one is left as it is and does not sign; delete some, or shorten their policies and trust bundles",
            budget::ISSUERS.describe(full, "KMSIssuers")
        );
        return Some(Problem::new(Reason::LimitExceeded, message));
    }
    let error = object.unreadable.as_ref()?;
    Some(Problem::invalid(format_args!(
        "{error}; correct it with kubectl edit"
    )))
}

/// Whether its condition says that a limit keeps it from signing.
pub fn says_it_is_set_aside(issuer: &Issuer) -> bool {
    let ready = issuer.current_ready();
    ready.is_some_and(|ready| !ready.is_true() && ready.has_reason(Reason::LimitExceeded))
}
