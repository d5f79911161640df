//! Stored objects for unit tests.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::claim::Claim;
use super::directory::Directory;
use super::key_name::KeyName;
use super::problem::Problem;
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::pki::policy::Policy;

/// A directory with no indexes.
#[derive(Default)]
pub struct Listed {
    pub issuers: Vec<Issuer>,
    pub claims: Vec<Claim>,
}

impl Directory for Listed {
    fn issuer(&self, id: &Id) -> Option<Arc<Issuer>> {
        self.issuers
            .iter()
            .find(|issuer| issuer.id == *id)
            .cloned()
            .map(Arc::new)
    }

    fn dependents(&self, id: &Id) -> Vec<Arc<Issuer>> {
        let below = self
            .issuers
            .iter()
            .filter(|issuer| super::tenancy::lineage::dependencies(issuer).contains(id));
        below.cloned().map(Arc::new).collect()
    }

    fn policy(&self, issuer: &Issuer) -> Result<Arc<Policy>, Problem> {
        super::tenancy::policy::read(issuer).map(Arc::new)
    }

    fn claims_on(&self, _: &[KeyName]) -> Vec<Arc<Claim>> {
        self.claims.iter().cloned().map(Arc::new).collect()
    }

    fn find_uncertain_claim(&self, wanted: &dyn Fn(&Claim) -> bool) -> Option<Arc<Claim>> {
        self.claims
            .iter()
            .find(|claim| claim.is_uncertain() && wanted(claim))
            .cloned()
            .map(Arc::new)
    }
}

/// `path` is `namespace/name`, or `name`; the UID is the path.
pub fn stored<T: DeserializeOwned>(kind: &str, path: &str, spec: Value, status: Value) -> T {
    let (namespace, name) = path
        .split_once('/')
        .map_or((None, path), |(namespace, name)| (Some(namespace), name));
    let metadata = json!({"namespace": namespace, "name": name, "uid": path, "generation": 1});
    serde_json::from_value(
        json!({"kind": kind, "metadata": metadata, "spec": spec, "status": status}),
    )
    .unwrap()
}

pub fn issuer(path: &str, spec: Value, status: Value) -> Issuer {
    stored(
        if path.contains('/') {
            "KMSIssuer"
        } else {
            "KMSClusterIssuer"
        },
        path,
        spec,
        status,
    )
}

pub fn observed(reason: &str) -> Value {
    json!([{"type": "Ready", "status": "False", "reason": reason, "observedGeneration": 1}])
}
