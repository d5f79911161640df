//! The cluster: what is stored, and the controller that is running on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::json;

use super::aws::Kms;
use super::certificates::Leaf;
use super::rules::Promises;
use crate::api::id::{Id, Kind};
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::saved::SavedKeyring;
use crate::authority::directory::Directory;
use crate::authority::issuer::BundleTarget;
use crate::authority::testing::issuer;
use crate::pki::testing::at;
use crate::pki::time::Time;
use crate::registry::{Change, Registry, SignerCache, Source};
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
    pub config_maps: SavedKeyrings,
    pub cluster_trust_bundles: SavedKeyrings,
    /// The cluster issuer's Secret.
    pub is_secret_missing: bool,
    /// KMS has refused each issuer's latest request.
    pub are_requests_refused: bool,
    pub kms: Kms,
    pub leaves: Vec<Leaf>,
    pub version: u64,
}

/// The published bundles of one kind.
#[derive(Clone, Default)]
pub struct SavedKeyrings {
    pub bundles: BTreeMap<Id, Arc<str>>,
    pub is_frozen: bool,
}

impl Cluster {
    pub fn saved_keyrings(&mut self, bundle_target: &BundleTarget) -> &mut SavedKeyrings {
        match bundle_target {
            BundleTarget::ConfigMap { .. } => &mut self.config_maps,
            BundleTarget::ClusterTrustBundle => &mut self.cluster_trust_bundles,
        }
    }

    pub fn published(&self, id: &Id) -> impl Iterator<Item = &Arc<str>> {
        let shelves = [&self.config_maps, &self.cluster_trust_bundles];
        shelves
            .map(|saved_keyrings| saved_keyrings.bundles.get(id))
            .into_iter()
            .flatten()
    }
}

/// What a restart loses.
#[derive(Default)]
pub struct Controller {
    pub registry: Registry,
    pub signer_cache: SignerCache<SigningCa>,
    pub woken: Arc<Mutex<BTreeSet<Id>>>,
    pub deadlines: BTreeMap<Id, Time>,
    pub troubled: BTreeSet<Id>,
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
    pub situations: Vec<&'static str>,
}

pub fn key_id() -> Id {
    Id::new(Kind::Key, None, "key")
}

impl World {
    /// A cluster root with a child and a grandchild, and a tenant's own root.
    pub fn founded(has_ambient_credentials: bool) -> Self {
        let cluster = Cluster {
            has_ambient_credentials,
            ..Cluster::default()
        };
        let mut world = Self::running(cluster, Promises::default(), at("2030-01-01"), 0);
        if !has_ambient_credentials {
            world.give_first_keys();
        }
        let (children, bundle) = (
            json!({"allowedChildren": ["a/child", "a/grandchild", "b/root"]}),
            json!({"configMapName": "roots", "clusterTrustBundle": true}),
        );
        for (key, (path, mut spec)) in [
            ("root", json!({"policy": children, "trustBundle": bundle})),
            ("a/child", json!({"parentRef": {"kind": "KMSClusterIssuer", "name": "root"}, "duration": "4000h"})),
            ("a/grandchild", json!({"parentRef": {"name": "child"}, "trustBundle": bundle})),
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
            controller
                .signer_cache
                .copy_from(&self.controller.signer_cache, id);
        }
        controller.deadlines = self.controller.deadlines.clone();
        controller.woken.lock().clear();
        fork
    }

    pub fn restart(&mut self) {
        self.controller = Controller::default();
        let (registry, woken) = (&self.controller.registry, self.controller.woken.clone());
        registry.subscribe(move |registry, change| match change {
            Change::Issuer(update) => {
                let below = registry.dependents(update.id);
                woken
                    .lock()
                    .extend(below.iter().map(|below| below.id.clone()));
            }
            Change::Claim(id) => drop(woken.lock().insert((*id).clone())),
            _ => {}
        });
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
        self.wake_all();
    }

    pub fn wake(&self, id: &Id) {
        self.controller.woken.lock().insert(id.clone());
    }

    pub fn wake_all(&self) {
        self.cluster
            .issuers
            .keys()
            .chain([&key_id()])
            .for_each(|id| self.wake(id));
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
        self.wake(&issuer.id);
        self.store(issuer);
    }

    pub fn store(&mut self, mut issuer: Issuer) {
        issuer.metadata.resource_version = self.next_version();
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
        self.controller.signer_cache.forget(id);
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
