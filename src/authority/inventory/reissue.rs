//! Which outdated Certificates are issued again.

use super::standing::Outdated;
use crate::authority::revocation::ledger::is_compromise;
use crate::pki::crl::Reason;

/// Whether a revocation for this reason means that the holder is to have no certificate.
pub fn is_withdrawal(reason: Reason) -> bool {
    matches!(
        reason,
        Reason::PrivilegeWithdrawn | Reason::CessationOfOperation
    )
}

/// Why a Certificate is to be issued again. None if it is to be left as it is.
///
/// `revoked` is the reason if its own certificate is revoked, and `otherwise` is what else is wrong with it.
pub fn cause(
    revoked: Option<Reason>,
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
    use Outdated::{OldChain, Revoked, Untrusted};
    use Reason::{CessationOfOperation, KeyCompromise, PrivilegeWithdrawn, Superseded};

    use super::*;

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
