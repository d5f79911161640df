//! The loss of one key's own region, while a replica answers in which its alias may name another key.

use super::aws::{self, KEYS};
use super::world::World;
use crate::api::id::Id;
use crate::api::issuer_status::IssuerStatus;
use crate::api::stored::Issuer;
use crate::authority::ca::record;
use crate::authority::issuer::{Lookup, Outcome};
use crate::kms::{self, Class, KmsError, PublicKey, Regions};

#[derive(Clone, Copy, Debug)]
pub struct Failover {
    pub key: usize,
    /// What the key's aliases name in the replica's region.
    there: usize,
}

fn has_key(status: &IssuerStatus, key: usize) -> bool {
    record::live(status).any(|ca| ca.key_arn == Some(aws::arn(key)))
}

impl World {
    pub fn lose_or_regain_region(&mut self, key: usize) -> String {
        let there = [key, self.rng.usize(..KEYS)][self.rng.usize(..2)];
        let kms = &mut self.cluster.kms;
        kms.failover = kms.failover.is_none().then_some(Failover { key, there });
        self.wake_all();
        format!("failover: {:?}", self.cluster.kms.failover)
    }

    /// The other key that the replica's region shows for this issuer's alias. One with no CA could not tell.
    pub fn stray_key(&self, issuer: &Issuer) -> Option<usize> {
        let Failover { key, there } = self.cluster.kms.failover?;
        let key_id = issuer.spec.key_id.as_ref()?;
        let is_misled = kms::is_alias(key_id) && self.cluster.kms.resolve(key_id) == key;
        let is_new_to_it =
            issuer.status.current.certificate.is_some() && !has_key(&issuer.status, there);
        (is_misled && there != key && is_new_to_it).then_some(there)
    }

    pub fn look_up(&self, id: &Id, lookup: &Lookup) -> Result<PublicKey, KmsError> {
        let (kms, key_id) = (&self.cluster.kms, &lookup.key_id);
        let found = kms.public_key(key_id)?;
        if lookup.as_controller || !self.has_failed_over(key_id) {
            return Ok(found);
        }
        let outage = KmsError::new(Class::Unavailable, "Call", key_id, "its region is down");
        let stray = self.stray_key(&self.cluster.issuers[id]);
        let found = match stray.filter(|_| kms::is_alias(key_id)) {
            Some(other) => kms
                .public_key(&aws::arn(other))
                .map_err(|_| outage.clone())?,
            None => found,
        };
        Ok(PublicKey {
            outage: Some(outage),
            ..found
        })
    }

    fn has_failed_over(&self, key_id: &str) -> bool {
        let kms = &self.cluster.kms;
        kms.failover
            .is_some_and(|failover| failover.key == kms.resolve(key_id))
    }

    pub fn regions_of(&self, key_arn: &str) -> Regions {
        let signing = if self.has_failed_over(key_arn) {
            "us-east-1"
        } else {
            "eu-west-1"
        };
        Regions {
            own: "eu-west-1".to_owned(),
            signing: signing.to_owned(),
            faults: Vec::new(),
        }
    }

    /// A failover is no rotation.
    pub fn check_failover(&mut self, before: &Issuer, outcome: &Outcome) {
        if let Some(stray) = self.stray_key(before) {
            self.situations.push("StrayAlias");
            self.require(!has_key(&outcome.status, stray), || {
                format!("{} takes up key {stray} on a replica's word", before.id)
            });
        }
        let failed_over = outcome.status.failover_region.as_ref();
        self.situations.extend(failed_over.map(|_| "FailedOver"));
    }
}
