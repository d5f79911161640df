//! Warns of a team that can sign with its CA's key past the controller, where nothing limits it.

use super::Check;
use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::signer::Ca;

/// The team writes the specs of its own KMSIssuers, so only constraints from above those count.
/// Under a root of its own, there is nobody whose limits it could escape.
fn is_unbound(issuer: &Issuer) -> bool {
    let has_own_credentials =
        issuer.id.kind == Kind::Issuer && !spec::uses_controllers_credentials(&issuer.spec);
    let Some(ca) = Ca::read(&issuer.status.current).filter(|_| has_own_credentials) else {
        return false;
    };
    let mut ancestors = ca.ancestors.iter();
    let first_imposed = match ancestors.position(|above| above.kind == Kind::ClusterIssuer.name()) {
        Some(level) => level + 1,
        // An outside CA chooses what goes into the certificate that it signs.
        None if ca.chain.above().len() > ca.ancestors.len() => ca.ancestors.len(),
        None => return false,
    };
    let mut imposed = ca.chain.iter().skip(first_imposed);
    imposed.all(|link| link.name_constraints.is_none())
}

impl Check<'_> {
    pub(super) fn team_credentials(&mut self, issuer: &Issuer) {
        if is_unbound(issuer) {
            self.warn(
                format_args!("name constraints above {}", issuer.id),
                "there are none, and its team has AWS credentials of its own, with which it can sign any name past every policy; \
                 set nameConstraints on a KMSClusterIssuer above it, or have the outside CA set them",
            );
        }
    }
}
