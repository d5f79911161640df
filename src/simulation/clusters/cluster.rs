//! One cluster with one issuer, whose reconcile has the steps of the real one.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use serde_json::json;

use super::s3::{Route, Store};
use crate::api::id::Id;
use crate::api::issuer_status::Base64;
use crate::api::revocation::Revocation;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledger;
use crate::authority::revocation::bucket::{self, IssuerView};
use crate::authority::revocation::file::File;
use crate::authority::revocation::plan::{Facts, IssuerCas, plan};
use crate::authority::revocation::{cas, snapshot};
use crate::authority::settings::Settings;
use crate::authority::testing::{issuer, stored};
use crate::controllers::crls::mirror::{BucketSync, Mirror};
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::registry::{Registry, Source};
use crate::signer::{Ca, Keyring, Retired};
use crate::simulation::aws::Kms;

pub struct Cluster {
    /// The CA that its manifests name.
    pub ca: Ca,
    pub retired: Option<Ca>,
    pub is_cut_off: bool,
    pub config_maps: BTreeMap<CrlId, ConfigMap>,
    pub revocations: Vec<Arc<Revocation>>,
    /// Its `ca.crl`.
    pub file: String,
    pub signatures: usize,
    other_cas: Vec<CrlId>,
    registry: Registry,
    mirror: Mirror,
    id: Id,
}

impl Cluster {
    pub fn new(ca: Ca, retired: Option<Ca>) -> Self {
        let mut cluster = Self {
            ca,
            retired,
            is_cut_off: false,
            config_maps: BTreeMap::new(),
            revocations: Vec::new(),
            file: String::new(),
            signatures: 0,
            other_cas: Vec::new(),
            registry: Registry::default(),
            mirror: Mirror::default(),
            id: issuer("ca", json!({}), json!({})).id,
        };
        cluster.restart();
        cluster
    }

    pub fn restart(&mut self) {
        (self.registry, self.mirror) = Default::default();
        let spec = json!({"crl": {"s3URL": "s3://pki", "configMapName": "crls"}});
        let others: Vec<_> = self.other_cas.iter().map(CrlId::to_string).collect();
        let mut issuer = issuer("ca", spec, json!({"crl": {"otherCAs": others}}));
        issuer.metadata.uid = self.ca.key_arn.clone();
        let retired = self.retired.iter().map(|ca| Retired {
            certificate: ca.chain.certificate().clone(),
            root: None,
            key_arn: ca.key_arn.clone(),
            parent: None,
            signed: true,
            since: None,
        });
        let keyring = Keyring {
            current: Some(self.ca.clone()),
            retired: retired.collect(),
            ..Keyring::default()
        };
        keyring.write(&mut issuer.status);
        issuer.status.trust_bundle = Base64::of(&self.ca.chain.root().to_pem());
        (self.registry).set_issuer(&self.id, Some(Arc::new(issuer)), Source::Watch);
        for (id, map) in &self.config_maps {
            self.registry.learn_ledger(*id, Ledger::read(map).unwrap());
        }
    }

    pub fn certificate(&self) -> &Certificate {
        self.ca.chain.certificate()
    }

    pub fn revoke(&mut self, serial: Serial) {
        let reference = json!({"kind": "KMSClusterIssuer", "name": "ca"});
        let spec = json!({"issuerRef": reference, "serialNumber": serial.to_string()});
        let path = format!("system/{serial}");
        (self.revocations).push(Arc::new(stored("KMSRevocation", &path, spec, json!({}))));
    }

    pub fn would_sign(&self) -> bool {
        let ledgers = self.registry.ledgers();
        ledgers.get(CrlId::of(self.certificate())).is_some()
            && snapshot::refuse_revoked(&self.ca.chain, &ledgers).is_ok()
    }

    pub async fn reconcile(&mut self, store: &Mutex<Store>, now: Time) {
        let (registry, is_cut) = (&self.registry, self.is_cut_off);
        let issuer = registry.issuer(&self.id).unwrap();
        let mut sync = BucketSync {
            mirror: &mut self.mirror,
            bucket: &Route { store, is_cut },
            place: &bucket::places(&issuer)[0],
            view: &IssuerView::of(&issuer, registry, now),
            registry,
        };
        let is_read = sync.pull().await.is_ok();
        if is_read {
            self.other_cas = sync.others();
            let others = Some(self.other_cas.clone());
            registry.change_crl_report(&self.id, |report| report.others = others);
        }

        let mut seen = IssuerCas::of(&self.id, registry, now);
        seen.cas.extend(sync.mirror.former(&registry.ledgers()));
        let facts = Facts {
            settings: &Settings {
                issuer_ambient_credentials: false,
                cluster_resource_namespace: "system".to_owned(),
                default_region: None,
            },
            directory: registry,
            revocations: &self.revocations,
            is_routine: false,
            find: &|_| Vec::new(),
        };
        for draft in plan(seen, &facts, now).drafts {
            let key = Kms::default().public_key(&draft.key.arn).unwrap();
            if sync.mirror.allows(&draft) && Fingerprint::of(&key.der) == draft.key.fingerprint() {
                let unsigned = draft.unsigned().unwrap();
                let signature = Kms::default().sign(&draft.key.arn, &unsigned).unwrap();
                let crl = unsigned.into_crl(&signature).unwrap();
                registry.learn_ledger(draft.ca.id, draft.signed(crl));
                self.signatures += 1;
            }
        }
        if is_read {
            // A failure is for the next reconcile to mend.
            let _ = sync.push().await;
        }

        let ledgers = registry.ledgers();
        let stored = |id| (id, ledgers.get(id).unwrap().to_config_map(id).unwrap());
        self.config_maps = ledgers.ids().map(stored).collect();
        let cas = cas::of_chains(&issuer, registry, now);
        self.file = File::of(&issuer, &cas, &ledgers, now).text;
    }
}
