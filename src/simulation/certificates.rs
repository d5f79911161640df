//! The certificates that are out there, and the count that the planner is given of them.

use std::sync::Arc;
use std::time::Duration;

use super::reissue::Secret;
use super::world::World;
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::inventory::above;
use crate::authority::inventory::counts::{Counts, CountsState};
use crate::authority::inventory::outdated::CaId;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;
use crate::registry::Hold;
use crate::signer::SigningCa;

#[derive(Clone)]
pub struct Leaf {
    /// Its issuer, and those that were above it.
    pub lineage: Vec<Id>,
    pub root: Certificate,
    pub not_after: Time,
    /// A Certificate holds it. Any other is in no count, as if its request were gone.
    pub is_counted: bool,
    /// Only in a cluster that `has_secrets`.
    pub secret: Option<Secret>,
}

impl World {
    pub fn leaves_under<'a>(&'a self, id: &'a Id) -> impl Iterator<Item = &'a Leaf> {
        let all = self.cluster.leaves.iter();
        all.filter(|leaf| leaf.not_after > self.now && leaf.lineage.contains(id))
    }

    pub fn signer(&self, id: &Id) -> Option<(Arc<Issuer>, Arc<SigningCa>)> {
        let mut signers = self.signers().into_iter();
        signers.find(|(issuer, _)| issuer.id == *id)
    }

    fn leaf(&self, issuer: &Issuer, signer: &SigningCa, hours: u64) -> Leaf {
        let not_after = self.now.plus(Duration::from_hours(hours));
        Leaf {
            lineage: std::iter::once(issuer.id.clone())
                .chain(above(issuer))
                .collect(),
            root: signer.chain.root().clone(),
            not_after: signer.chain.not_after().min(not_after),
            is_counted: true,
            secret: None,
        }
    }

    /// The issuer's workload gets a new certificate, if it can sign.
    pub fn renew_leaf(&mut self, id: &Id) -> String {
        let Some((issuer, signer)) = self.signer(id) else {
            return format!("{id} cannot renew its certificate");
        };
        let mut leaf = self.leaf(&issuer, &signer, 3000);
        if self.cluster.has_secrets {
            let Some(secret) = self.issue(id, &signer, leaf.not_after) else {
                return format!("KMS does not sign for {id}");
            };
            leaf.secret = Some(secret);
        }
        let leaves = &mut self.cluster.leaves;
        leaves.retain(|leaf| !leaf.is_counted || leaf.lineage[0] != *id);
        leaves.push(leaf);
        self.announce_counts();
        format!("{id} renews its certificate")
    }

    /// A pod gets a certificate once its root is held, unless the issuer has changed by then.
    pub fn sign_for_pod(&mut self, id: &Id) -> String {
        let Some((issuer, signer)) = self.signer(id) else {
            return format!("{id} cannot sign for a pod");
        };
        // With nowhere to store a hold, the update of the CRDs assumes 2160h, as the manual says.
        let longest = if self.cluster.crds.are_outdated() {
            2160
        } else {
            10_000
        };
        let hours = self.pick(&[1, 2000, longest]);
        let leaf = Leaf {
            is_counted: false,
            ..self.leaf(&issuer, &signer, hours)
        };
        let hold = Hold {
            issuer: id,
            root: &leaf.root,
            not_after: leaf.not_after,
        };
        self.story
            .push(format!("{id} signs for a pod, for {hours}h"));
        self.controller.registry.ask_to_store(&hold, self.now);
        self.settle();
        let is_held = self.controller.registry.lacking(&hold, self.now).is_empty();
        if !is_held || self.signer(id).is_none_or(|(_, now)| now != signer) {
            return "the pod's certificate is not published".to_owned();
        }
        self.cluster.leaves.push(leaf);
        self.situations.push("RootHeld");
        "the pod's certificate is published".to_owned()
    }

    /// As a scan does, to the issuers that wait for certificates.
    pub fn announce_counts(&self) {
        for issuer in self.cluster.issuers.values() {
            if spec::retires_roots(&issuer.spec)
                || (self.cluster.has_secrets && issuer.status.rotation.is_some())
            {
                self.controller.registry.inventory().announce(&issuer.id);
            }
        }
    }

    /// Now and then the lists are not whole.
    pub fn counts(&mut self, id: &Id) -> CountsState {
        if self.rng.u8(..8) == 0 {
            return CountsState::Loading;
        }
        if self.cluster.has_secrets {
            return CountsState::Whole(self.real_counts(id));
        }
        let mut counted = Counts::default();
        for leaf in self.leaves_under(id).filter(|leaf| leaf.is_counted) {
            *counted
                .roots_in_use
                .entry(CaId::of(&leaf.root))
                .or_default() += 1;
        }
        let valid = self
            .cluster
            .leaves
            .iter()
            .filter(|leaf| leaf.is_counted && leaf.not_after > self.now);
        counted.roots_in_cluster = Arc::new(valid.map(|leaf| CaId::of(&leaf.root)).collect());
        CountsState::Whole(counted)
    }
}
