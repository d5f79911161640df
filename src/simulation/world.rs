//! The cluster: what is stored, and the controller that is running on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use serde_json::json;

use super::aws::Kms;
use super::certificates::Leaf;
use super::crds::Crds;
use super::rules::Promises;
use crate::api::id::{Id, Kind};
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::saved::SavedKeyring;
use crate::authority::inventory::scan::Scanner;
use crate::authority::issuer::BundleTarget;
use crate::authority::ledger::Ledger;
use crate::authority::testing::issuer;
use crate::controllers::issuers::triggers::Triggers;
use crate::pki::ca_id::CrlId;
use crate::pki::testing::at;
use crate::pki::time::Time;
use crate::registry::{Change, Registry, SignerCache, Source, Update};
use crate::signer::SigningCa;

/// What outlives the controller.
#[derive(Clone, Default)]
pub struct Cluster {
    pub issuers: BTreeMap<Id, Arc<Issuer>>,
    /// The last spec of each issuer that is deleted now.
    pub deleted: BTreeMap<Id, Arc<Issuer>>,
    pub key: Option<Arc<Key>>,
    /// `--issuer-ambient-credentials`.
    pub has_ambient_credentials: bool,
    /// The namespaces that a settled KMSKey lists for each key that has one.
    pub given: BTreeMap<usize, Vec<&'static str>>,
    pub keyrings: BTreeMap<Id, SavedKeyring>,
    pub are_keyrings_frozen: bool,
    pub config_maps: Published,
    pub cluster_trust_bundles: Published,
    /// The two files under `trustBundle.s3URL`.
    pub buckets: [Published; 2],
    /// The cluster issuer's Secret.
    pub is_secret_missing: bool,
    /// KMS has refused each issuer's latest request.
    pub are_requests_refused: bool,
    pub kms: Kms,
    pub crds: Crds,
    pub leaves: Vec<Leaf>,
    /// Certificates get real Secrets, and the real inventory counts them.
    pub has_secrets: bool,
    /// What `reissue.rs` has revoked. The histories in `revocation.rs` store theirs as the product does.
    pub ledgers: BTreeMap<CrlId, Ledger>,
    pub version: u64,
}

/// The published bundles of one kind.
#[derive(Clone, Default)]
pub struct Published {
    pub bundles: BTreeMap<Id, Arc<str>>,
    pub is_frozen: bool,
}

impl Cluster {
    pub fn with_ambient_credentials() -> Self {
        Self {
            has_ambient_credentials: true,
            ..Self::default()
        }
    }

    pub fn published_in(&mut self, target: &BundleTarget) -> &mut Published {
        match target {
            BundleTarget::ConfigMap { .. } => &mut self.config_maps,
            BundleTarget::ClusterTrustBundle => &mut self.cluster_trust_bundles,
            BundleTarget::S3(file) => &mut self.buckets[*file as usize],
        }
    }

    pub fn published(&self, id: &Id) -> impl Iterator<Item = &Arc<str>> {
        let kinds = [
            &self.config_maps,
            &self.cluster_trust_bundles,
            &self.buckets[0],
            &self.buckets[1],
        ];
        kinds
            .map(|published| published.bundles.get(id))
            .into_iter()
            .flatten()
    }
}

/// What a restart loses.
#[derive(Default)]
pub struct Controller {
    pub registry: Registry,
    pub signers: SignerCache<SigningCa>,
    pub triggers: Arc<Triggers>,
    /// Set while a pass stores its issuer's status.
    pub is_own_write: Arc<AtomicBool>,
    /// Taken from the triggers' queues, so that the seed decides the order.
    pub woken: BTreeSet<Id>,
    pub deadlines: BTreeMap<Id, Time>,
    /// Those that are retried with back-off.
    pub troubled: BTreeSet<Id>,
    pub scanner: Scanner,
}

impl Controller {
    fn new() -> Self {
        let controller = Self::default();
        let (triggers, flag) = (controller.triggers.clone(), controller.is_own_write.clone());
        controller.registry.subscribe(move |registry, change| {
            let Change::Issuer(update) = change else {
                return triggers.notice(registry, change);
            };
            let update = Update {
                is_own_write: flag.load(Relaxed),
                ..*update
            };
            triggers.notice(registry, &Change::Issuer(update));
        });
        controller
    }

    pub fn collect_woken(&mut self) {
        for queue in [&self.triggers.cluster_issuers, &self.triggers.namespaced] {
            self.woken
                .extend(std::iter::from_fn(|| queue.pop(|_| true)));
        }
    }
}

pub struct World {
    pub cluster: Cluster,
    pub controller: Controller,
    pub promises: Promises,
    pub now: Time,
    pub rng: Rng,
    /// The issuer that was edited last, and the kind of that edit.
    pub last_edit: Option<(Id, u8)>,
    /// What happened, for the message of a broken rule.
    pub story: Vec<String>,
    /// A pass is waiting for its keyring to be written, and others run meanwhile.
    pub is_saving: bool,
    pub situations: Vec<&'static str>,
}

pub fn key_id() -> Id {
    Id::new(Kind::Key, None, "key")
}

impl World {
    /// A cluster root with a child and a grandchild, and a tenant's own root.
    pub fn founded(cluster: Cluster) -> Self {
        let mut world = Self::running(cluster, Promises::default(), at("2030-01-01"), 0);
        if !world.cluster.has_ambient_credentials {
            world.give_first_keys();
        }
        let (children, bundle) = (
            json!({"allowedChildren": ["a/child", "a/grandchild", "b/root"]}),
            json!({"configMapName": "roots", "clusterTrustBundle": true, "s3URL": "s3://bundles"}),
        );
        for (key, (path, mut spec)) in [
            ("root", json!({"policy": children, "trustBundle": bundle})),
            ("a/child", json!({"parentRef": {"kind": "KMSClusterIssuer", "name": "root"}, "duration": "4000h"})),
            ("a/grandchild", json!({"parentRef": {"name": "child"}, "trustBundle": {"configMapName": "roots"}})),
            ("b/root", json!({})),
        ].into_iter().enumerate() {
            (spec["keyId"], spec["commonName"]) = (json!(format!("alias/{key}")), json!(path));
            spec["failoverRegions"] = json!(["us-east-1"]);
            world.create(issuer(path, spec, json!({})));
        }
        world.settle();
        for id in world.cluster.issuers.keys().cloned().collect::<Vec<_>>() {
            world.renew_leaf(&id);
        }
        world
    }

    fn running(cluster: Cluster, promises: Promises, now: Time, seed: u64) -> Self {
        let mut world = Self {
            cluster,
            controller: Controller::default(),
            promises,
            now,
            rng: Rng::with_seed(seed),
            last_edit: None,
            story: vec![format!("seed {seed}")],
            is_saving: false,
            situations: Vec::new(),
        };
        world.restart();
        world
    }

    /// A world that starts where this one is, with its signers in place.
    pub fn fork(&self, seed: u64) -> Self {
        let mut fork = Self::running(self.cluster.clone(), self.promises.clone(), self.now, seed);
        let controller = &mut fork.controller;
        for id in self.cluster.issuers.keys() {
            controller.signers.copy_from(&self.controller.signers, id);
        }
        controller.deadlines = self.controller.deadlines.clone();
        controller.collect_woken();
        controller.woken.clear();
        fork
    }

    pub fn restart(&mut self) {
        self.controller = Controller::new();
        self.show_crds();
        let registry = &self.controller.registry;
        for (id, issuer) in &self.cluster.issuers {
            registry.set_issuer(id, Some(issuer.clone()), Source::Watch);
        }
        registry.set_key(&key_id(), self.cluster.key.clone(), Source::Watch);
        for (id, saved) in &self.cluster.keyrings {
            registry.set_saved_keyring(id, Some(saved.summary()));
        }
        for key in self.cluster.given.keys().copied().collect::<Vec<_>>() {
            self.show_given_key(key);
        }
        for (id, ledger) in &self.cluster.ledgers {
            self.controller.registry.learn_ledger(*id, ledger.clone());
        }
        self.wake(&key_id());
    }

    /// For what the triggers do not see: timers, and the KMSKey's own controller.
    pub fn wake(&mut self, id: &Id) {
        self.controller.woken.insert(id.clone());
    }

    pub fn wake_all(&mut self) {
        let all = self.cluster.issuers.keys().cloned().chain([key_id()]);
        self.controller.woken.extend(all);
    }

    pub fn next_version(&mut self) -> Option<String> {
        self.cluster.version += 1;
        Some(self.cluster.version.to_string())
    }

    /// With a new UID and no status.
    pub fn create(&mut self, mut issuer: Issuer) {
        (issuer.status, issuer.conditions) = Default::default();
        issuer.metadata.uid = self.next_version();
        issuer.metadata.creation_timestamp =
            serde_json::from_value(json!(self.now.to_string())).unwrap();
        self.store(issuer);
    }

    pub fn store(&mut self, mut issuer: Issuer) {
        issuer.metadata.resource_version = self.next_version();
        self.cluster.crds.prune(&mut issuer);
        let (id, issuer) = (issuer.id.clone(), Arc::new(issuer));
        self.cluster.issuers.insert(id.clone(), issuer.clone());
        self.controller
            .registry
            .set_issuer(&id, Some(issuer), Source::Watch);
    }

    pub fn delete(&mut self, id: &Id) {
        self.cluster
            .deleted
            .extend(self.cluster.issuers.remove_entry(id));
        self.controller.registry.set_issuer(id, None, Source::Watch);
        self.controller.signers.forget(id);
        self.promises.note_deletion(id);
    }

    pub fn store_key(&mut self, mut key: Option<Key>) {
        if let Some(key) = &mut key {
            key.metadata.resource_version = self.next_version();
        }
        self.cluster.key = key.map(Arc::new);
        self.controller
            .registry
            .set_key(&key_id(), self.cluster.key.clone(), Source::Watch);
    }
}
