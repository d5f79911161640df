//! Histories in which each issuer has a Certificate with a real Secret. The real scan counts them for
//! the planner and says which are issued again, so rule 2's checks of retirement test it too.

use std::collections::BTreeSet;

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::aws::{self, KEYS};
use super::rules::{Read, chain_of, read_field, read_pem};
use super::world::{Cluster, World};
use super::{EVENTS_PER_HISTORY, chosen_seeds};
use crate::api::GROUP;
use crate::api::certificate::CertificateObject;
use crate::api::id::{Id, Kind};
use crate::api::stored::Issuer;
use crate::authority::inventory::CertificateName;
use crate::authority::inventory::cache::CertificateCache;
use crate::authority::inventory::counts::Counts;
use crate::authority::inventory::leaf::{Leaf, Reader};
use crate::authority::inventory::reissue::queue::{Moment, ReissueQueue};
use crate::authority::inventory::scan::Scan;
use crate::authority::ledger::{Entry, Header, Ledger};
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::CrlReason::{
    self, CessationOfOperation, KeyCompromise, PrivilegeWithdrawn, Superseded,
};
use crate::pki::crl::{Edition, Revoked};
use crate::pki::key::PublicKey;
use crate::pki::serial;
use crate::pki::testing::{TestKey, profile};
use crate::pki::time::{Time, Validity};
use crate::signer::SigningCa;

const SEEDS: std::ops::Range<u64> = 0..250;
/// Each must come about in some history.
const SITUATIONS: [&str; 7] = [
    "revoked",
    "untrusted",
    "trusts a distrusted root",
    "old chain",
    "old bundle",
    "left revoked",
    "RootRetired",
];

static WORKLOAD_KEY: LazyLock<PublicKey> = LazyLock::new(|| TestKey::p256().public().clone());

/// A Certificate, and what its Secret holds.
#[derive(Clone)]
pub struct Secret {
    certificate: Arc<CertificateObject>,
    /// As the inventory has read it.
    leaf: Leaf,
    signer: Arc<SigningCa>,
    keeps_key: bool,
    revoked: Option<CrlReason>,
}

fn place_of(issuer: &Id) -> CertificateName {
    CertificateName {
        namespace: issuer.namespace.clone().unwrap_or("system".into()),
        name: issuer.name.clone(),
    }
}

impl Secret {
    /// A new certificate would undo the revocation.
    fn must_stay(&self) -> bool {
        matches!(
            self.revoked,
            Some(PrivilegeWithdrawn | CessationOfOperation)
        ) || (self.keeps_key && self.revoked == Some(KeyCompromise))
    }
}

impl World {
    /// None if KMS does not sign.
    pub fn issue(&mut self, id: &Id, signer: &Arc<SigningCa>, not_after: Time) -> Option<Secret> {
        let (place, keeps_key) = (place_of(id), self.rng.u8(..3) == 0);
        let mut entropy = std::array::from_fn(|_| self.rng.u8(..));
        entropy[0] = 0x40;
        let serial = serial::bind(entropy, Some(&place.namespace), signer.chain.certificate());
        let validity = Validity {
            not_before: self.now,
            not_after,
        };
        let unsigned =
            profile("workload").intermediate(&WORKLOAD_KEY, validity, signer.issuer(), &serial);
        let unsigned = unsigned.unwrap();
        let signature = self.cluster.kms.sign(&signer.key.arn, &unsigned).ok()?;
        let chain = signer
            .chain
            .extended(unsigned.into_certificate(&signature).unwrap());
        let chain: String = chain.intermediates().map(Certificate::to_pem).collect();
        let [chain, ca] = [&*chain, &*signer.trust_bundle].map(|pem| STANDARD.encode(pem));
        let registry = &self.controller.registry;
        let leaf = Reader::default().read(
            id.clone(),
            Some(&place.namespace),
            &chain,
            Some(&ca),
            registry,
        );
        let certificate = json!({
            "metadata": {"namespace": place.namespace, "name": place.name, "uid": id.path()},
            "spec": {
                "secretName": place.name,
                "issuerRef": {"group": GROUP, "kind": id.kind.name(), "name": id.name},
                "privateKey": {"rotationPolicy": if keeps_key { "Never" } else { "Always" }},
            },
            "status": {"revision": 1, "conditions": [{"type": "Ready", "status": "True"}]},
        });
        Some(Secret {
            certificate: Arc::new(serde_json::from_value(certificate).unwrap()),
            leaf: leaf.unwrap(),
            signer: signer.clone(),
            keeps_key,
            revoked: None,
        })
    }

    fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.cluster
            .leaves
            .iter()
            .filter_map(|leaf| leaf.secret.as_ref())
    }

    fn can_sign(&self, id: &Id) -> bool {
        let signer = self.signer(id);
        signer.is_some_and(|(_, signer)| self.cluster.kms.try_signing(&signer.key.arn).is_ok())
    }

    fn scan(&mut self) -> Scan {
        let mut scanner = std::mem::take(&mut self.controller.scanner);
        let (registry, mut cache) = (&self.controller.registry, CertificateCache::default());
        for secret in self.secrets() {
            let place = place_of(&secret.leaf.issuer);
            cache.put_certificate(&secret.certificate, true, registry, self.now);
            cache.learn(&place, Some(secret.leaf.clone()), registry);
        }
        let issuers = self.cluster.issuers.values();
        let rotating = issuers.filter(|issuer| issuer.status.rotation.is_some());
        let rotating: Vec<_> = rotating.map(|issuer| issuer.id.clone()).collect();
        let scan = scanner.scan(
            &mut cache,
            registry,
            &|id| self.can_sign(id),
            &rotating,
            self.now,
        );
        self.controller.scanner = scanner;
        scan
    }

    pub fn real_counts(&mut self, id: &Id) -> Counts {
        let mut scan = self.scan();
        Counts {
            roots_in_cluster: Arc::new(scan.roots_in_cluster),
            ..scan.all_counted.remove(id).unwrap_or_default()
        }
    }

    /// As cert-manager does after a trigger. False if no Certificate is due.
    pub fn reissue_next(&mut self) -> bool {
        let due = self.cluster.has_secrets.then(|| self.scan().due);
        let Some(waiting) = due.and_then(|due| due.into_values().next()) else {
            return false;
        };
        let mut line = ReissueQueue::default();
        line.waiting = waiting;
        let place = line.take(Moment::ZERO, |namespace, due| {
            Some(CertificateName {
                namespace,
                name: due.name,
            })
        });
        let is_due = |secret: &&Secret| Some(place_of(&secret.leaf.issuer)) == place;
        let secret = self.secrets().find(is_due).unwrap().clone();
        let (id, why) = (&secret.leaf.issuer, self.why_replace(&secret));
        self.require(why.is_some(), || {
            format!("the Certificate of {id} is issued again for no reason")
        });
        self.situations.extend(why);
        let what = self.renew_leaf(id);
        self.story.push(format!("  {what}: {why:?}"));
        true
    }

    /// Why the manual says that it is issued again, worked out with none of the inventory's code.
    fn why_replace(&self, secret: &Secret) -> Option<&'static str> {
        let id = &secret.leaf.issuer;
        let (issuer, signer) = self.signer(id).filter(|_| self.can_sign(id))?;
        if secret.must_stay() || secret.leaf.not_after <= self.now {
            return None;
        }
        let (chain, current) = (chain_of(&secret.signer), chain_of(&signer));
        let trusted = read_pem(secret.signer.trust_bundle.as_bytes());
        let bundle = read_field(&issuer.status.trust_bundle);
        let is_distrusted = |one: &Read| self.distrusts(&issuer, &issuer.status, one.key);
        let has_root = bundle
            .iter()
            .any(|root| root.own == chain.last().unwrap().own);
        let is_routine = secret.revoked.is_none() && self.has_reissue(&issuer);
        // An outside CA gives a key another identifier than we do, and it is the same CA all the same.
        let cas =
            |all: &[Read]| Vec::from_iter(all.iter().map(|one| (one.key, one.own.name.clone())));
        let roots = |all: &[Read]| BTreeSet::from_iter(cas(all));
        let causes = [
            ("revoked", secret.revoked.is_some() && !secret.keeps_key),
            ("untrusted", !has_root || chain.iter().any(is_distrusted)),
            (
                "trusts a distrusted root",
                trusted.iter().any(is_distrusted),
            ),
            ("old chain", is_routine && cas(&chain) != cas(&current)),
            (
                "old bundle",
                is_routine && roots(&trusted) != roots(&bundle),
            ),
        ];
        causes
            .into_iter()
            .find_map(|(cause, holds)| holds.then_some(cause))
    }

    fn has_reissue(&self, issuer: &Issuer) -> bool {
        let above = issuer.status.current.ancestors.iter();
        let above = above.filter_map(|above| self.issuer_above(&issuer.id, above));
        above.chain([issuer]).any(|one| one.spec.reissue.is_some())
    }

    /// Once all has settled.
    pub fn check_secrets(&mut self) {
        for secret in self.secrets() {
            let why = self.why_replace(secret);
            self.require(why.is_none(), || {
                format!(
                    "the Certificate of {} is not issued again: {why:?}",
                    secret.leaf.issuer
                )
            });
        }
        let is_left = self.secrets().any(Secret::must_stay);
        self.situations.extend(is_left.then_some("left revoked"));
    }

    /// As a KMSRevocation would while KMS cannot sign the next CRL.
    fn revoke(&mut self, id: &Id) -> String {
        let reason = self.pick(&[
            KeyCompromise,
            Superseded,
            Superseded,
            PrivilegeWithdrawn,
            CessationOfOperation,
        ]);
        let mut secrets = self
            .cluster
            .leaves
            .iter_mut()
            .filter_map(|leaf| leaf.secret.as_mut());
        let Some(secret) = secrets.find(|one| one.leaf.issuer == *id && one.revoked.is_none())
        else {
            return format!("{id} has nothing to revoke");
        };
        secret.revoked = Some(reason);
        let (ca, key) = (secret.signer.chain.certificate(), &secret.signer.key);
        let serial = secret.leaf.serial.unwrap();
        let entry = Entry {
            revoked: Revoked {
                serial,
                date: self.now,
                reason,
            },
            not_after: secret.leaf.not_after,
            is_unseen: false,
            tenant: None,
            key: None,
        };
        let ledger = self
            .cluster
            .ledgers
            .entry(CrlId::of(ca))
            .or_insert_with(|| {
                let edition = Edition {
                    number: 1,
                    this_update: self.now,
                    next_update: ca.validity.not_after,
                };
                let unsigned = edition.listing([], ca, &key.signing).unwrap();
                let signature = aws::Kms::default().sign(&key.arn, &unsigned).unwrap();
                let crl = unsigned.into_crl(&signature).unwrap();
                Ledger::new(Header::default(), crl, [].into(), [].into(), Vec::new())
            });
        ledger.header.revision += 1;
        ledger.waiting.insert(serial, entry);
        self.controller
            .registry
            .learn_ledger(CrlId::of(ca), ledger.clone());
        format!("the Certificate of {id} is revoked: {reason:?}")
    }

    /// The edits that make Certificates outdated, more often than `step` has them.
    fn outdate_certificates(&mut self) {
        let ids: Vec<_> = self.cluster.issuers.keys().cloned().collect();
        let Some(id) = self.rng.choice(ids) else {
            return;
        };
        let key = self.rng.usize(..KEYS);
        let patch = match self.rng.u8(..10) {
            0 | 1 => {
                json!({"reissue": self.pick(&[None, Some(json!({})), Some(json!({"perMinute": 1}))])})
            }
            2..5 => json!({
                "commonName": format!("{} {key}", id.path()),
                "rotation": {"overlap": self.pick(&["0s", "24h"]), "retireAfter": "0s"},
            }),
            5 => json!({"trustBundle": {"distrustedKeys": [aws::fingerprint(key).to_string()]}}),
            // The answer to a stolen key, in one edit.
            6 | 7 => json!({
                "keyId": aws::arn(self.pick(&[4, 5])),
                "rotation": {"overlap": "0s"},
                "trustBundle": {"distrustedKeys": Vec::from_iter(&self.cluster.issuers[&id].status.current.key_sha256)},
            }),
            _ => json!(null),
        };
        let what = if patch.is_null() {
            self.revoke(&id)
        } else {
            self.patch(&id, patch)
        };
        self.story.push(what);
        self.settle();
    }
}

#[test]
fn no_history_leaves_a_certificate_untrusted_or_replaces_one_for_nothing() {
    let mut founded = World::founded(Cluster {
        has_secrets: true,
        ..Cluster::default()
    });
    let root = Id::new(Kind::ClusterIssuer, None, "root");
    founded.patch(&root, json!({"policy": {"childrenOnly": false}}));
    founded.settle();
    let (seeds, mut seen) = (chosen_seeds().unwrap_or(SEEDS), BTreeSet::new());
    for seed in seeds.clone() {
        let mut world = founded.fork(seed);
        for _ in 0..EVENTS_PER_HISTORY {
            if world.rng.u8(..3) == 0 {
                world.outdate_certificates();
            } else {
                world.step();
            }
        }
        world.settle();
        seen.extend(world.situations);
    }
    let missing: Vec<_> = SITUATIONS
        .iter()
        .filter(|one| !seen.contains(*one))
        .collect();
    assert!(
        missing.is_empty() || seeds != SEEDS,
        "no history came to {missing:?}"
    );
}
