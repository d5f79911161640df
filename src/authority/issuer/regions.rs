//! Which of its replicas' answers an issuer with `failoverRegions` accepts, and what it reports of them.

use super::{Action, Draft};
use crate::kms::{self, KmsError, PublicKey, Regions};
use crate::pki::key::Fingerprint;
use crate::signer::KeyRef;

impl<'a> Draft<'a> {
    /// A failover is no rotation. An alias may name another key in a replica's region, so that
    /// region can only confirm the newest CA's key, or name the first.
    pub(super) fn unless_replica_differs(
        &self,
        key_id: &str,
        found: &'a PublicKey,
    ) -> Result<&'a PublicKey, &'a KmsError> {
        let staged = self.keyring.staged.as_ref().map(|staged| &staged.ca);
        let newest = staged.or(self.keyring.current.as_ref());
        let is_new = || newest.is_some_and(|ca| ca.fingerprint() != Fingerprint::of(&found.der));
        match &found.outage {
            Some(outage) if kms::is_alias(key_id) && is_new() => Err(outage),
            _ => Ok(found),
        }
    }

    /// Where the signing key signs, with the faults of its replicas and of those of the key that signs next.
    pub(super) fn regions(
        &mut self,
        signing: Option<&KeyRef>,
        named: Option<&KeyRef>,
    ) -> Result<Option<Regions>, Action> {
        let Some(signing) = signing.filter(|_| !self.issuer.spec.failover_regions.is_empty())
        else {
            return Ok(None);
        };
        let Some(mut regions) = self.regions_of(signing)? else {
            return Ok(None);
        };
        if let Some(next) = named.filter(|named| named.arn != signing.arn) {
            let next = self.regions_of(next)?.into_iter();
            regions.faults.extend(next.flat_map(|next| next.faults));
        }
        self.notes.extend(failed_over(&regions));
        self.notes.extend(unusable_replicas(&regions));
        Ok(Some(regions))
    }

    fn regions_of(&self, key: &KeyRef) -> Result<Option<Regions>, Action> {
        let mut answers = self.facts.answers.regions.iter();
        let answer = answers.find(|(arn, _)| *arn == key.arn);
        answer
            .map(|(_, regions)| regions.clone())
            .ok_or_else(|| Action::AskRegions(Box::new(key.clone())))
    }
}

pub fn failed_over(regions: &Regions) -> Option<String> {
    let (signing, own) = (regions.failed_over_to()?, &regions.own);
    Some(format!(
        "signing in {signing}, since {own} stopped answering"
    ))
}

pub fn unusable_replicas(regions: &Regions) -> Option<String> {
    let faults: Vec<_> = regions.faults.iter().map(ToString::to_string).collect();
    (!faults.is_empty()).then(|| faults.join(". Also, "))
}
