//! Whether the signer that an issuer's last reconcile left may be used now.

use std::sync::Arc;

use crate::api::id::Id;
use crate::api::stored::{Issuer, SpecVersion};
use crate::authority::directory::Directory;
use crate::authority::revocation::snapshot::RevocationSnapshot;
use crate::authority::tenancy::admission::{self, KeyUse};
use crate::signer::availability::Availability;

/// The version of an issuer's spec that a signer was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IssuerVersion {
    id: Id,
    uid: Box<str>,
    version: SpecVersion,
    is_set_aside: bool,
}

impl IssuerVersion {
    pub fn of(issuer: &Issuer) -> Self {
        Self {
            id: issuer.id.clone(),
            uid: issuer.uid().into(),
            version: issuer.spec_version(),
            is_set_aside: issuer.is_set_aside(),
        }
    }

    fn still_holds(&self, directory: &dyn Directory) -> bool {
        directory
            .issuer(&self.id)
            .is_some_and(|now| Self::of(&now) == *self)
    }
}

/// An issuer's signer, with all that must stay the same for it to be used.
#[derive(PartialEq)]
pub struct CachedSigner<Signer> {
    /// The issuer, then the ancestors whose policies the signer has.
    pub versions: Vec<IssuerVersion>,
    /// For a tenant on the controller's identity, the key that a new claim could take away.
    pub tenant: Option<Box<KeyUse>>,
    /// What a revocation could change.
    pub revocation_snapshot: Option<Box<RevocationSnapshot>>,
    /// Or why there is none.
    pub signer: Result<Arc<Signer>, String>,
}

impl<Signer> CachedSigner<Signer> {
    pub fn none(issuer: &Issuer, why: impl ToString) -> Self {
        Self {
            versions: vec![IssuerVersion::of(issuer)],
            tenant: None,
            revocation_snapshot: None,
            signer: Err(why.to_string()),
        }
    }

    fn still_holds(&self, directory: &dyn Directory) -> bool {
        let tenant = self.tenant.as_ref();
        let snapshot = self.revocation_snapshot.as_ref();
        self.versions.iter().all(|one| one.still_holds(directory))
            && tenant.is_none_or(|key| admission::admit(key, directory).is_ok())
            && snapshot.is_none_or(|snapshot| snapshot.still_holds(&directory.ledgers()))
    }
}

pub fn availability<Signer>(
    id: &Id,
    last: Option<&CachedSigner<Signer>>,
    directory: &dyn Directory,
) -> Availability<Signer> {
    if directory.issuer(id).is_none() {
        return Availability::NotReady(format!(
            "{id} was not found; create it, or correct the request's issuer"
        ));
    }
    let last = last.filter(|cached| cached.still_holds(directory));
    match last.map(|cached| &cached.signer) {
        Some(Ok(signer)) => Availability::Ready(signer.clone()),
        Some(Err(why)) => Availability::NotReady(format!("{id} is not ready: {why}")),
        None => Availability::Undecided,
    }
}
