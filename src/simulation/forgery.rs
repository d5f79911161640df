//! A tenant that writes a root of its own making into a ConfigMap, and applies an issuer over it.

use serde_json::json;

use super::aws;
use super::world::World;
use crate::api::stored::Issuer;
use crate::authority::ca::record;
use crate::authority::issuer::Outcome;
use crate::authority::testing::issuer;

const PLANTED: &str = "planted";

impl World {
    pub fn plant_root(&mut self) -> String {
        let key_id = format!("alias/{}", self.rng.usize(..aws::KEYS));
        let spec = json!({"keyId": key_id, "commonName": "forger", "trustBundle": {"configMapName": "roots"}});
        let forger = issuer("c/forger", spec, json!({}));
        let bundles = &mut self.cluster.config_maps.bundles;
        if bundles.contains_key(&forger.id) {
            return "nothing to forge".to_owned();
        }
        let planted = aws::self_signed(PLANTED, aws::KEYS);
        bundles.insert(forger.id.clone(), planted.into());
        self.create(forger);
        self.situations.push("Forged");
        format!("c/forger is applied with {key_id} over a planted root")
    }

    pub fn check_forgery(&self, before: &Issuer, outcome: &Outcome) {
        let (id, status) = (&before.id, &outcome.status);
        let roots = record::certificates(&status.trust_bundle);
        let has_planted = roots
            .iter()
            .any(|root| root.subject.to_string().contains(PLANTED));
        self.require(!has_planted, || {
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
