//! A tenant that writes a keyring of its own making into its ConfigMap, and applies an issuer over it.

use serde_json::json;

use super::aws;
use super::world::World;
use crate::api::issuer_status::Base64;
use crate::api::stored::{Id, Issuer, Kind};
use crate::authority::issuer::{Outcome, Publication};
use crate::authority::record;
use crate::authority::testing::issuer;

const PLANTED: &str = "planted";

/// The tenant emptied this bundle itself, and it has been frozen since.
pub fn is_still_forged(id: &Id, bundle: &Publication) -> bool {
    id.namespace.as_deref() == Some("c") && bundle.roots.is_empty()
}

impl World {
    /// It claims the cluster's root as the parent of a root of its own, or that root's CA as its own.
    pub fn forge_keyring(&mut self) -> String {
        let key_id = format!("alias/{}", self.rng.usize(..aws::KEYS));
        let spec = json!({"keyId": key_id, "commonName": "forger", "trustBundle": {"configMapName": "roots"}});
        let forger = issuer("c/forger", spec, json!({}));
        let is_first = !self.cluster.config_maps.bundles.contains_key(&forger.id);
        let root = Id::new(Kind::ClusterIssuer, None, "root");
        let Some(root) = self.cluster.issuers.get(&root).filter(|_| is_first) else {
            return "nothing to forge".to_owned();
        };
        let planted = Base64::of(&aws::self_signed(PLANTED, aws::KEYS));
        let above = json!({"kind": "KMSClusterIssuer", "name": "root", "uid": root.uid()});
        let keyring = match self.rng.u8(..3) {
            0 => json!({"certificate": planted, "ancestors": [above]}),
            1 => {
                json!({"certificate": planted, "retired": [{"certificate": planted, "root": planted, "parent": above}]})
            }
            _ => json!({"certificate": root.status.current.certificate, "keyArn": aws::arn(5)}),
        };
        let forged = Publication {
            roots: "".into(),
            keyring: Some(keyring.to_string()),
        };
        self.cluster
            .config_maps
            .bundles
            .insert(forger.id.clone(), forged);
        self.create(forger);
        self.situations.push("Forged");
        format!("c/forger is applied over {:.60}", keyring.to_string())
    }

    pub fn check_forgery(&self, before: &Issuer, outcome: &Outcome) {
        let (id, status) = (&before.id, &outcome.status);
        let roots = record::certificates(&status.trust_bundle);
        let has_planted = roots
            .iter()
            .any(|root| root.subject.to_string().contains(PLANTED));
        self.require(!has_planted || id.namespace.as_deref() == Some("c"), || {
            format!("{id} trusts a root that a tenant planted")
        });
        for ca in outcome.keyring.live() {
            let named = ca.key_arn.as_ref().map(|arn| self.cluster.kms.resolve(arn));
            let is_its_key = named.is_none_or(|key| aws::fingerprint(key) == ca.fingerprint());
            self.require(is_its_key, || {
                format!("{id} holds a CA whose key KMS has not confirmed")
            });
        }
    }
}
