//! Which outdated Certificates are issued again.

pub mod queue;

use super::outdated::Outdated;
use crate::authority::ledger::{is_compromise, is_withdrawal};
use crate::pki::crl::CrlReason;

/// Why a Certificate is to be issued again. None if it is to be left as it is.
///
/// `revoked` is the reason if its own certificate is revoked, and `otherwise` is what else is wrong with it.
pub fn cause(
    revoked: Option<CrlReason>,
    otherwise: Option<Outdated>,
    keeps_key: bool,
) -> Option<Outdated> {
    match revoked {
        None => otherwise,
        Some(reason) if is_withdrawal(reason) => None,
        Some(_) if !keeps_key => Some(Outdated::Revoked),
        Some(reason) if is_compromise(reason) => None,
        Some(_) => otherwise.filter(|why| why.is_urgent()),
    }
}

#[cfg(test)]
mod tests {
    use CrlReason::{CessationOfOperation, KeyCompromise, PrivilegeWithdrawn, Superseded};
    use Outdated::{OldChain, Revoked, Untrusted};

    use super::*;
    use crate::authority::ledger::Entry;
    use crate::pki::crl::Revoked as Listed;
    use crate::pki::testing::at;

    #[test]
    fn a_later_compromise_does_not_undo_a_withdrawal() {
        let entry = |reason| Entry {
            revoked: Listed {
                serial: "01".parse().unwrap(),
                date: at("2030-01-01"),
                reason,
            },
            not_after: at("2031-01-01"),
            is_unseen: false,
            tenant: None,
            key: None,
        };
        for (first, expected) in [(PrivilegeWithdrawn, None), (Superseded, Some(Revoked))] {
            let amended = entry(first).amended_by(&entry(KeyCompromise));
            assert_eq!(cause(Some(amended.revoked.reason), None, false), expected);
        }
    }

    #[test]
    fn a_revoked_certificate_is_replaced_only_with_a_new_key_and_never_after_a_withdrawal() {
        for row @ (revoked, otherwise, keeps_key, expected) in [
            (None, None, false, None),
            (None, Some(Untrusted), true, Some(Untrusted)),
            (Some(KeyCompromise), None, false, Some(Revoked)),
            (Some(KeyCompromise), Some(Untrusted), true, None),
            (Some(Superseded), None, true, None),
            (Some(Superseded), Some(OldChain), true, None),
            (Some(Superseded), Some(Untrusted), true, Some(Untrusted)),
            (Some(PrivilegeWithdrawn), Some(Untrusted), false, None),
            (Some(CessationOfOperation), Some(OldChain), false, None),
        ] {
            assert_eq!(cause(revoked, otherwise, keeps_key), expected, "{row:?}");
        }
    }
}
