//! Which keys a KMSIssuer may use on the controller's identity. Naming a key is not enough.

use std::sync::Arc;

use super::placement::ClusterAncestors;
use crate::api::id::Kind;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::claim::{Claim, Name, UnresolvedKey};
use crate::authority::directory::Directory;
use crate::authority::key_name::KeyName;
use crate::authority::problem::Problem;
use crate::kms;
use crate::pki::key::Fingerprint;
use crate::signer::KeyRef;

/// A key that a KMSIssuer wants to sign with on the controller's identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyUse {
    namespace: Arc<str>,
    key: Fingerprint,
    names: Vec<Name>,
    may_use_unclaimed_keys: bool,
    /// Set for a signer, which must stop if its key is certified under another cluster issuer.
    cluster_ancestors: Option<ClusterAncestors>,
}

impl KeyUse {
    /// None for an issuer that these rules do not bind. `is_named_by_spec` is false for the outgoing key of a rotation.
    pub fn new(
        issuer: &Issuer,
        key: &KeyRef,
        is_named_by_spec: bool,
        may_use_unclaimed_keys: bool,
    ) -> Option<Self> {
        let is_bound = spec::uses_controllers_credentials(&issuer.spec);
        let namespace = issuer.id.namespace.clone().filter(|_| is_bound)?;
        let by_spec = Name::of_issuer(issuer).filter(|_| is_named_by_spec);
        Some(Self {
            namespace,
            key: key.fingerprint(),
            names: std::iter::once(Name::new(&key.arn, &None, &None))
                .chain(by_spec)
                .collect(),
            may_use_unclaimed_keys,
            cluster_ancestors: None,
        })
    }

    pub fn under(self, cluster_ancestors: Option<ClusterAncestors>) -> Self {
        Self {
            cluster_ancestors,
            ..self
        }
    }
}

/// On what ground a tenant may use a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Listed,
    Unclaimed,
}

pub fn admit(wanted: &KeyUse, directory: &dyn Directory) -> Result<Admission, Problem> {
    if let Some(cluster_ancestors) = &wanted.cluster_ancestors {
        cluster_ancestors.check(directory)?;
    }
    let namespace = &wanted.namespace;
    let mut names: Vec<_> = wanted.names.iter().map(Name::short).collect();
    names.push(KeyName::PublicKey(wanted.key));
    let claims = directory.claims_on(&names);
    if claims
        .iter()
        .any(|claim| claim.granted == Some(wanted.key) && claim.lists(namespace))
    {
        return Ok(Admission::Listed);
    }

    let is_against = |claim: &&Arc<Claim>| {
        let holds_it = claim.keys.contains(&wanted.key)
            || claim.names.iter().any(|name| wanted.names.contains(name));
        holds_it && !claim.lists(namespace)
    };
    const FIX: &str = "list the namespace in a KMSKey's allowedNamespaces, or set credentialsSecretRef or serviceAccountRef";
    let why = match claims.iter().find(is_against).map(|claim| &claim.owner) {
        Some(owner) if owner.kind == Kind::Key => {
            format!(
                "{owner} does not list it in allowedNamespaces; add it there, or use another key"
            )
        }
        Some(owner) => format!("{owner} holds it; use another key, {FIX}"),
        None if wanted.may_use_unclaimed_keys => return Ok(Admission::Unclaimed),
        None => format!(
            "no KMSKey gives it to that namespace, and --issuer-ambient-credentials is off; {FIX}"
        ),
    };
    Err(Problem::new(
        Reason::KeyNotAllowed,
        format_args!("the namespace {namespace} may not use this key: {why}"),
    ))
}

/// As `admit`, for a key that the issuer has no CA with yet. Only that waits for claims whose key is not known.
/// A key with no known ARN may be in any region.
pub fn admit_new(
    wanted: &KeyUse,
    key_arn: Option<&str>,
    directory: &dyn Directory,
) -> Result<(), Problem> {
    if admit(wanted, directory)? == Admission::Listed {
        return Ok(());
    }
    let may_hold_it = |claim: &Claim| {
        !claim.lists(&wanted.namespace)
            && match &claim.unresolved {
                UnresolvedKey::None => false,
                UnresolvedKey::NotLookedUp | UnresolvedKey::Anywhere => true,
                UnresolvedKey::In(region) => key_arn.is_none_or(|arn| kms::may_be_in(arn, region)),
            }
    };
    directory.find_uncertain_claim(&may_hold_it).map_or(Ok(()), |claim| {
        let message = format!(
            "waiting to learn which key {} holds, since it may be this one; see its Ready condition",
            claim.owner
        );
        Err(Problem::new(Reason::AwaitingClaims, message))
    })
}

#[cfg(test)]
mod tests;
