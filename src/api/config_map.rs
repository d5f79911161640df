//! How a ConfigMap that an issuer's spec names is marked as that issuer's.

use kube::core::ObjectMeta;
use serde_json::{Value, json};

use super::FIELD_MANAGER;
use super::id::{Id, Kind};

/// The key that holds the CRLs.
pub const CRL_KEY: &str = "ca.crl";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// By name and not by UID, so that an issuer restored from git finds its own. There is no owner
/// reference, since pods must still mount the bundle after an issuer is deleted by mistake.
pub const OWNER: &str = "cert-manager.skyscanner.net/issuer";

/// The label selector of the watches on what we publish.
pub fn managed_selector() -> String {
    format!("{MANAGED_BY}={FIELD_MANAGER}")
}

/// Whether those watches show it.
pub fn is_managed(metadata: &ObjectMeta) -> bool {
    let manager = (metadata.labels.as_ref()).and_then(|labels| labels.get(MANAGED_BY));
    manager.is_some_and(|by| by == FIELD_MANAGER)
}

/// The metadata that marks an object as `owner`'s. `version` is None for a new one.
pub fn metadata_for(owner: &Id, name: &str, version: Option<&str>) -> Value {
    json!({
        "name": name,
        "resourceVersion": version,
        "labels": {MANAGED_BY: FIELD_MANAGER},
        "annotations": {OWNER: owner_text(owner)},
    })
}

pub fn owner_text(id: &Id) -> String {
    format!("{}/{}", id.kind.name(), id.path())
}

pub fn owner_of(metadata: &ObjectMeta) -> Option<Id> {
    let (kind, path) = metadata.annotations.as_ref()?.get(OWNER)?.split_once('/')?;
    let (namespace, name) = path
        .split_once('/')
        .map_or((None, path), |(namespace, name)| (Some(namespace), name));
    Some(Id::new(Kind::of_issuer(kind)?, namespace, name))
}
