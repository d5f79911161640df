//! What people and the weather do to the cluster. Each new kind of edit belongs here.

use std::time::Duration;

use serde_json::{Value, json};

use super::aws::{self, KEYS, OUTSIDE_ROOTS};
use super::world::{World, key_id};
use crate::api::id::{Id, Kind};
use crate::api::stored::Issuer;
use crate::authority::testing::stored;
use crate::kms::Class;
use crate::pki::key::Fingerprint;

impl World {
    /// One event, then some of the passes that it calls for: the next event may come before the rest.
    pub fn step(&mut self) {
        let what = self.random_event();
        self.story.push(what);
        self.check_signers();
        if self.rng.u8(..3) == 0 {
            self.run_one_pass();
        } else {
            self.settle();
        }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn random_event(&mut self) -> String {
        let ids: Vec<_> = self
            .cluster
            .issuers
            .keys()
            .chain(self.cluster.deleted.keys())
            .cloned()
            .collect();
        let (id, key) = (self.pick(&ids), self.rng.usize(..KEYS));
        // Many faults take the same edit three times over, which even odds would hardly ever give.
        if let Some((id, kind)) = self.last_edit.clone()
            && self.cluster.issuers.contains_key(&id)
            && self.rng.u8(..3) == 0
        {
            return self.edit(&id, kind, key);
        }
        match self.rng.u8(..49) {
            kind @ 0..16 if self.cluster.issuers.contains_key(&id) => self.edit(&id, kind, key),
            0..20 => self.delete_or_apply(&id),
            20..25 => self.pass_time(),
            25..27 => {
                let fault = self.pick(&[Some(Class::Unavailable), Some(Class::Refused)]);
                self.cluster.kms.faults = std::array::from_fn(|each| {
                    fault.filter(|_| each == key && self.cluster.kms.faults[key].is_none())
                });
                self.wake_users_of(key);
                self.retry_troubled();
                format!("KMS faults {:?}", self.cluster.kms.faults)
            }
            27 => {
                let alias = self.rng.usize(..KEYS);
                self.cluster.kms.aliases[alias] = key;
                self.note_moved_alias(&format!("alias/{alias}"));
                self.wake_users_of(key);
                format!("alias/{alias} moves to key {key}")
            }
            28 => {
                self.restart();
                "restart".to_owned()
            }
            29 => {
                let (maps, bundles) = self.pick(&[(true, false), (false, true), (true, true)]);
                let cluster = &mut self.cluster;
                cluster.config_maps.is_frozen ^= maps;
                cluster.cluster_trust_bundles.is_frozen ^= bundles;
                for file in &mut cluster.buckets {
                    file.is_frozen ^= maps != bundles;
                }
                format!(
                    "ConfigMaps frozen: {}, ClusterTrustBundles: {}",
                    cluster.config_maps.is_frozen, cluster.cluster_trust_bundles.is_frozen
                )
            }
            32..34 => self.lose_or_regain_region(key),
            34..36 => self.renew_leaf(&id),
            36 => self.plant_root(),
            37..39 => self.apply_second_issuer(key),
            39 => self.give_key(key),
            40 => self.delete_or_apply(&id),
            41 => {
                self.cluster.are_requests_refused ^= true;
                format!("requests refused: {}", self.cluster.are_requests_refused)
            }
            42 => {
                self.cluster.are_keyrings_frozen ^= true;
                format!("keyrings frozen: {}", self.cluster.are_keyrings_frozen)
            }
            43..46 => self.sign_for_pod(&id),
            46 => self.apply_root_and_child(),
            47.. if self.cluster.crds.are_outdated() => self.update_crds(),
            _ => self.apply_or_delete_key(key),
        }
    }

    /// As their next look at KMS would.
    fn wake_users_of(&mut self, key: usize) {
        let cluster = &self.cluster;
        let users = cluster
            .issuers
            .values()
            .filter(|issuer| cluster.kms.resolve(issuer.spec.key_id.as_ref().unwrap()) == key);
        let ids = users.map(|issuer| issuer.id.clone()).chain([key_id()]);
        self.controller.woken.extend(ids);
    }

    /// As their back-off would.
    fn retry_troubled(&mut self) {
        let controller = &mut self.controller;
        controller.woken.extend(controller.troubled.iter().cloned());
    }

    fn edit(&mut self, id: &Id, kind: u8, key: usize) -> String {
        self.last_edit = Some((id.clone(), kind));
        let issuer = self.cluster.issuers[id].clone();
        let patch = self.random_patch(&issuer, kind, key);
        self.patch(id, patch)
    }

    pub fn patch(&mut self, id: &Id, patch: Value) -> String {
        let mut issuer = Issuer::clone(&self.cluster.issuers[id]);
        let mut spec = json!(issuer.spec);
        json_patch::merge(&mut spec, &patch);
        issuer.spec = serde_json::from_value(spec).unwrap();
        issuer.metadata.generation = issuer.metadata.generation.map(|generation| generation + 1);
        self.promises.note_edit(&issuer);
        self.store(issuer);
        format!("edit {id}: {}", readable(patch))
    }

    fn random_patch(&mut self, issuer: &Issuer, kind: u8, key: usize) -> Value {
        let (spec, root) = (&issuer.spec, self.rng.usize(..OUTSIDE_ROOTS));
        let at_once = json!({
            "overlap": self.pick(&[None, None, Some("0s"), Some("0s"), Some("24h")]),
            "retireAfter": self.pick(&[None, Some("0s"), Some("1500h")]),
        });
        match kind {
            0..3 => json!({"keyId": format!("alias/{key}"), "rotation": at_once}),
            3 => json!({"keyId": aws::arn(key)}),
            4 => json!({"commonName": self.pick(&[issuer.id.path(), "renamed".to_owned()])}),
            5 => json!({"duration": self.pick(&["4000h", "9000h", "26280h", "3s"])}),
            6 => json!({"maxPathLen": self.pick(&[None, Some(0), Some(1)])}),
            7 => {
                let time = self.now.plus(Duration::from_hours(self.pick(&[0, 1000])));
                json!({"rotation": self.pick(&[at_once, json!({"signAfter": time.to_string()})])})
            }
            8 | 9 => {
                let parent = self.pick(&[
                    json!({"kind": "KMSClusterIssuer", "name": "root"}),
                    json!({"kind": issuer.id.kind.name(), "name": "child"}),
                    Value::Null,
                ]);
                json!({"parentRef": parent, "externalCA": null})
            }
            10 | 11 => {
                let own = self.cluster.kms.resolve(spec.key_id.as_ref().unwrap());
                let name = spec.common_name.as_ref().unwrap();
                let chain = match (kind, root) {
                    // The root that the key had before it was imported.
                    (11, 0) => aws::self_signed(name, own),
                    _ => aws::outside_chain(name, own, root),
                };
                json!({"parentRef": null, "externalCA": {"chain": chain}, "rotation": at_once})
            }
            12 | 13 => {
                let keys = self.pick(&[
                    vec![],
                    vec![aws::fingerprint(key).to_string()],
                    vec![aws::fingerprint(KEYS + root).to_string()],
                ]);
                json!({"trustBundle": {"distrustedKeys": keys}})
            }
            14 if issuer.id.kind == Kind::ClusterIssuer => {
                self.cluster.is_secret_missing = self.rng.bool();
                json!({"keyId": format!("alias/{key}"), "credentialsSecretRef": {"name": "aws"}})
            }
            _ => {
                json!({"trustBundle": {"additionalRoots": self.pick(&[aws::outside_root(root), "a slip".to_owned(), String::new()])}})
            }
        }
    }

    fn delete_or_apply(&mut self, id: &Id) -> String {
        let existed = self.cluster.issuers.contains_key(id);
        if existed {
            self.delete(id);
            if self.rng.bool() {
                return format!("delete {id}");
            }
        }
        let issuer = Issuer::clone(&self.cluster.deleted.remove(id).unwrap());
        self.create(issuer);
        format!("{}apply {id}", if existed { "delete and " } else { "" })
    }

    pub fn pass_time(&mut self) -> String {
        let hours = self.pick(&[1, 1000, 2160, 5000, 30_000]);
        self.now = self.now.plus(Duration::from_hours(hours));
        let due = self
            .controller
            .deadlines
            .iter()
            .filter(|(_, deadline)| **deadline <= self.now);
        self.controller.woken.extend(due.map(|(id, _)| id.clone()));
        self.retry_troubled();
        self.announce_counts();
        format!("{hours} hours pass")
    }

    fn apply_or_delete_key(&mut self, alias: usize) -> String {
        let spec = json!({"aliasName": format!("alias/{alias}"), "allowedNamespaces": [self.pick(&["a", "b", "c"])]});
        let is_new = self.cluster.key.is_none();
        self.promises.note_deletion(&key_id());
        self.store_key(is_new.then(|| stored("KMSKey", "key", spec.clone(), json!({}))));
        self.wake(&key_id());
        if is_new {
            format!("apply KMSKey {spec}")
        } else {
            "delete the KMSKey".to_owned()
        }
    }
}

/// With a chain's fingerprint in place of its text, so that the rest of the edit shows.
fn readable(mut patch: Value) -> Value {
    if let Some(chain) = patch.pointer_mut("/externalCA/chain") {
        *chain = json!(Fingerprint::of(chain.to_string().as_bytes()).to_string()[..8]);
    }
    patch
}
