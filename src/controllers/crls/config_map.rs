//! Keeps `ca.crl` in the ConfigMap that `crl.configMapName` names, and in those that it named before.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use serde_json::json;

use super::Crls;
use crate::api::config_map::{CRL_KEY, is_managed, metadata_for, owner_of};
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::directory::Directory;
use crate::authority::health;
use crate::authority::problem::Problem;
use crate::authority::revocation::cas::{self, CrlCa};
use crate::authority::revocation::copies;
use crate::authority::revocation::file::File;
use crate::pki::ca_id::short_hash;
use crate::runtime::clock::now;
use crate::runtime::events::Notice;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};

/// For each of an issuer's ConfigMaps, a hash of the last text that had nothing more to tell us.
#[derive(Default)]
pub struct KnownTexts(BTreeMap<String, [u8; 16]>);

/// One issuer's ConfigMaps, during one reconcile.
pub struct Files<'a> {
    crls: &'a Crls,
    issuer: &'a Issuer,
    namespace: &'a str,
    api: Api<ConfigMap>,
    cas: Vec<CrlCa>,
    known: &'a mut KnownTexts,
    /// Which lists found no room.
    pub shortfall: Option<Problem>,
}

impl<'a> Files<'a> {
    pub fn new(crls: &'a Crls, issuer: &'a Issuer, known: &'a mut KnownTexts) -> Self {
        let namespace = issuer.id.home(&crls.settings.cluster_resource_namespace);
        let is_used = |name: &String| crls::config_map_names(issuer).any(|used| used == name);
        known.0.retain(|name, _| is_used(name));
        Self {
            api: Api::namespaced(crls.store.client.clone(), namespace),
            cas: cas::of_chains(issuer, &*crls.store.registry, now()),
            crls,
            issuer,
            namespace,
            known,
            shortfall: None,
        }
    }

    /// Takes back what they list and the ledgers lack. `keep` reports any that cannot be read.
    pub async fn recover(mut self) {
        for name in crls::config_map_names(self.issuer) {
            let _ = self.read(name).await;
        }
    }

    /// Gives the worst reason, if some ConfigMap cannot be made to hold the CRLs.
    pub async fn keep(&mut self) -> Result<Option<Problem>, ApiError> {
        let (namespace, mut problems) = (self.namespace, Vec::new());
        for name in crls::config_map_names(self.issuer) {
            let (why, is_outage) = match self.write(name).await {
                Ok(true) => continue,
                Ok(false) => ("is not this issuer's own, so it is left alone; delete it, or choose another crl.configMapName".to_owned(), false),
                Err(error) if error.code() == Some(409) => return Err(error),
                Err(error) => (format!("could not be written ({}); this is retried", error.with_fix_for(namespace)), error.is_outage()),
            };
            let message = format!("the ConfigMap {namespace}/{name} {why}");
            problems.push(Problem::of_api_call(
                Reason::CrlUnpublished,
                message,
                is_outage,
            ));
        }
        Ok(health::worst(problems))
    }

    /// Always before a write, so that an older list never replaces a newer one.
    async fn read(&mut self, name: &str) -> Result<Option<ConfigMap>, ApiError> {
        let found = call(self.api.get_opt(name)).await?;
        let text = found.as_ref().and_then(text_of);
        if let Some(text) = text.filter(|text| self.note(name, text)) {
            let ledgers = self.crls.store.registry.ledgers();
            let findings = copies::read(text, self.issuer, &self.cas, &ledgers, now());
            for (id, ledger) in findings.ledgers {
                self.crls.ledger_store.learn(id, ledger);
            }
            // Somebody else's is not overwritten, and the condition says so.
            let owner = found.as_ref().and_then(|found| owner_of(&found.metadata));
            if !findings.faults.is_empty() && owner.as_ref() == Some(&self.issuer.id) {
                self.warn(name, &findings.faults).await;
            }
        }
        Ok(found)
    }

    /// In an Event, since the text is about to be replaced with one that peers can use.
    async fn warn(&self, name: &str, faults: &[String]) {
        let message = format!(
            "{CRL_KEY} in the ConfigMap {}/{name} was not taken in whole, and is overwritten: {}",
            self.namespace,
            faults.join("; ")
        );
        let store = &self.crls.store;
        if let Some(issuer) = store.registry.issuer(&self.issuer.id) {
            let notice = Notice::warning("CRLIgnored", message);
            store.notify(&issuer, notice).await;
        }
    }

    /// True if the text is new, or may mean something new because the CAs have changed.
    fn note(&mut self, name: &str, text: &str) -> bool {
        let ids: String = self.cas.iter().map(|ca| ca.id.to_string()).collect();
        let hash = short_hash(&[ids.as_bytes(), text.as_bytes()]);
        self.known.0.insert(name.to_owned(), hash) != Some(hash)
    }

    /// False if the spec names it, and it is somebody else's.
    async fn write(&mut self, name: &str) -> Result<bool, ApiError> {
        if self.cas.is_empty() {
            return Ok(true);
        }
        let owner = &self.issuer.id;
        let is_named = crls::config_map_name(&self.issuer.spec) == Some(name);
        let found = match self.read(name).await {
            // Removing the name must stay a way out for an issuer whose ConfigMap we may not touch.
            Err(error) if error.code() == Some(403) && !is_named => return Ok(true),
            found => found?,
        };
        let found = found.as_ref();
        if found.is_some_and(|found| owner_of(&found.metadata).as_ref() != Some(owner)) {
            return Ok(!is_named);
        }
        let ledgers = self.crls.store.registry.ledgers();
        let file = File::of(self.issuer, &self.cas, &ledgers, now());
        self.shortfall = file.shortfall();
        let pem = file.text;
        let text = found.and_then(text_of);
        let is_watched = found.is_some_and(|found| is_managed(&found.metadata));
        // Deleting a former one is how a user says that nothing reads it any more.
        let is_given_up = !is_named && text.is_none();
        if pem.is_empty() || is_given_up || (is_watched && text == Some(&pem)) {
            return Ok(true);
        }
        let version = found.and_then(|found| found.metadata.resource_version.as_deref());
        let wanted = json!({
            "metadata": metadata_for(owner, name, version),
            "data": {CRL_KEY: pem},
        });
        merge_or_create(&self.api, name, found.is_some(), wanted).await?;
        self.note(name, &pem);
        Ok(true)
    }
}

fn text_of(map: &ConfigMap) -> Option<&String> {
    map.data.as_ref()?.get(CRL_KEY)
}
