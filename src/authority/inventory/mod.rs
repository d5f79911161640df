//! The certificates that our issuers have given out in this cluster: what we keep of each, whether
//! it is outdated, and which Certificate to have issued again next.

pub mod cache;
pub mod counts;
pub mod evidence;
pub mod holds;
pub mod leaf;
pub mod made_for;
pub mod outdated;
mod records;
pub mod reissue;
pub mod scan;
pub mod tracked;
mod windows;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::directory::Directory;
pub use super::tenancy::lineage::above;
use crate::api::GROUP;
use crate::api::certificate::TlsSecret;
use crate::api::id::{Id, Kind};
use crate::api::request::IssuerRef;
use crate::api::stored::Issuer;

const DEFAULT_PER_MINUTE: u32 = 600;
/// Of any object in Kubernetes.
const LONGEST_NAME: usize = 253;

/// Names a Certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CertificateName {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

/// The `reissue` that applies to an issuer's Certificates: its own, or the nearest one above it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReissueSettings {
    pub set_by: Id,
    pub per_minute: u32,
}

impl ReissueSettings {
    pub fn of(issuer: &Issuer, directory: &dyn Directory) -> Option<Self> {
        let own = |issuer: &Issuer| {
            let per_minute = issuer.spec.reissue.as_ref()?.per_minute;
            Some(Self {
                set_by: issuer.id.clone(),
                per_minute: per_minute.unwrap_or(DEFAULT_PER_MINUTE).max(1),
            })
        };
        own(issuer).or_else(|| above(issuer).find_map(|id| own(&*directory.issuer(&id)?)))
    }

    /// For the Certificates that are issued again with no `reissue`.
    fn default_for(issuer: &Id) -> Self {
        Self {
            set_by: issuer.clone(),
            per_minute: DEFAULT_PER_MINUTE,
        }
    }
}

/// None if it cannot be an issuer of ours.
pub fn issuer_named(reference: &IssuerRef, namespace: Option<&str>) -> Option<Id> {
    let kind = match reference.kind.as_str() {
        "" => Kind::Issuer,
        name => Kind::of_issuer(name)?,
    };
    (reference.group == GROUP && reference.name.len() <= LONGEST_NAME)
        .then(|| Id::new(kind, namespace, &reference.name))
}

/// The issuer of what the Secret holds for this Certificate, which names `issuer` now. None if
/// cert-manager says that it is another Certificate's, or not from us.
pub fn issuer_of_secret(
    secret: &TlsSecret,
    certificate: &CertificateName,
    issuer: &Id,
    directory: &dyn Directory,
) -> Option<Id> {
    let said = &secret.metadata.annotations;
    let owner = said.certificate.as_deref();
    if owner.is_some_and(|name| name != &*certificate.name) {
        return None;
    }
    // One that was made by hand may be from any CA, until its first request is signed.
    if said.issuer_name.is_none() {
        let chain = STANDARD.decode(secret.data.chain.as_ref()?).ok()?;
        outdated::is_rooted_in(&*directory.issuer(issuer)?, &chain).then_some(())?;
    }
    let or = |said: &Option<String>, default: &str| said.as_deref().unwrap_or(default).to_owned();
    let reference = IssuerRef {
        group: or(&said.issuer_group, GROUP),
        kind: or(&said.issuer_kind, issuer.kind.name()),
        name: or(&said.issuer_name, &issuer.name),
    };
    issuer_named(&reference, Some(&certificate.namespace))
}

/// The registry's own copy, so that thousands of records share its text.
fn shared(id: Id, directory: &dyn Directory) -> Id {
    directory.issuer(&id).map_or(id, |known| known.id.clone())
}

/// Stands for a value that is only ever compared with its own earlier self.
fn stamp(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests;
