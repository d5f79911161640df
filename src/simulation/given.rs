//! The keys that namespaces are given, and the ways in which a team might take one elsewhere.

use serde_json::json;

use super::aws;
use super::world::World;
use crate::api::stored::{Issuer, Key};
use crate::authority::testing::{issuer, stored};
use crate::registry::Source;

impl World {
    /// The cluster issuer's key has no KMSKey, and the last two keys are spare.
    pub fn give_first_keys(&mut self) {
        let lists = [&["a"][..], &["a"], &["b"], &["a", "b", "c"], &["a", "b"]];
        for (key, namespaces) in (1..).zip(lists) {
            self.cluster.given.insert(key, namespaces.to_vec());
            self.show_given_key(key);
        }
    }

    pub fn give_key(&mut self, key: usize) -> String {
        let namespaces = self.pick(&[&[][..], &["a"], &["b"], &["a", "b", "c"]]);
        self.cluster.given.insert(key, namespaces.to_vec());
        self.show_given_key(key);
        format!("key {key} is given to {namespaces:?}")
    }

    pub fn show_given_key(&mut self, key: usize) {
        let name = format!("given-{key}");
        let spec = json!({"aliasName": format!("alias/{name}"), "allowedNamespaces": self.cluster.given[&key]});
        let status = json!({"publicKeySHA256": aws::fingerprint(key).to_string()});
        let mut given: Key = stored("KMSKey", &name, spec, status);
        given.metadata.resource_version = self.next_version();
        let registry = &self.controller.registry;
        registry.set_key(&given.id.clone(), Some(given.into()), Source::Watch);
    }

    /// A root with the name of the team's child CA, and perhaps its key.
    pub fn apply_second_issuer(&mut self, key: usize) -> String {
        let spec = json!({"keyId": aws::arn(key), "commonName": "a/child"});
        self.apply_anew(issuer("a/second", spec, json!({})));
        format!("a/second is applied anew with key {key}")
    }

    /// Both at the same moment, with one name and one of the spare keys.
    pub fn apply_root_and_child(&mut self) -> String {
        let key = self.pick(&[4, 5]);
        let mut spec = json!({"keyId": aws::arn(key), "commonName": "a/pair"});
        self.apply_anew(issuer("a/second", spec.clone(), json!({})));
        spec["parentRef"] = json!({"name": "child"});
        self.apply_anew(issuer("a/third", spec, json!({})));
        format!("the root a/second and the child a/third are applied anew with key {key}")
    }

    fn apply_anew(&mut self, issuer: Issuer) {
        if self.cluster.issuers.contains_key(&issuer.id) {
            self.delete(&issuer.id);
        }
        self.cluster.deleted.remove(&issuer.id);
        self.create(issuer);
    }
}
