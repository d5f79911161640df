//! Keeps `ca.crl` in the ConfigMap that `crl.configMapName` names.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use kube::{Api, ResourceExt};

use super::Crls;
use crate::api::FIELD_MANAGER;
use crate::api::config_map::{MANAGED_BY, OWNER, is_managed, owner_of, owner_text};
use crate::api::stored::{Id, Issuer};
use crate::authority::directory::Directory;
use crate::authority::problem::{Problem, reason};
use crate::authority::revocation::cas;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};

const KEY: &str = "ca.crl";

/// Gives the reason, if the ConfigMap cannot be made to hold the CRLs.
pub async fn keep(crls: &Crls, issuer: &Issuer) -> Result<Option<Problem>, ApiError> {
    let Some(name) = cas::config_map_name(&issuer.spec) else {
        return Ok(None);
    };
    let registry = &*crls.store.registry;
    let pem = cas::pem_for_chains(issuer, registry, &registry.ledgers(), now());
    if pem.is_empty() {
        return Ok(None);
    }
    let namespace = issuer.id.home(&crls.settings.cluster_resource_namespace);
    let api = Api::namespaced(crls.store.client.clone(), namespace);
    let (why, is_outage) = match write(&api, name, &issuer.id, pem).await {
        Ok(true) => return Ok(None),
        Ok(false) => ("is not this issuer's own, so it is left alone; delete it, or choose another crl.configMapName".to_owned(), false),
        Err(error) if error.code() == Some(409) => return Err(error),
        Err(error) => (format!("could not be written ({}); this is retried", error.with_fix_for(namespace)), error.is_outage()),
    };
    let message = format!("the ConfigMap {namespace}/{name} {why}");
    Ok(Some(Problem::of_api_call(
        reason::CRL_UNPUBLISHED,
        message,
        is_outage,
    )))
}

/// False if it is somebody else's.
async fn write(
    api: &Api<ConfigMap>,
    name: &str,
    owner: &Id,
    pem: String,
) -> Result<bool, ApiError> {
    let found = call(api.get_opt(name)).await?;
    if let Some(found) = &found {
        if owner_of(&found.metadata).as_ref() != Some(owner) {
            return Ok(false);
        }
        let is_watched = is_managed(&found.metadata);
        if is_watched && found.data.as_ref().and_then(|data| data.get(KEY)) == Some(&pem) {
            return Ok(true);
        }
    }
    let wanted = ConfigMap {
        metadata: ObjectMeta {
            name: Some(name.to_owned()),
            resource_version: found.as_ref().and_then(ConfigMap::resource_version),
            labels: Some([(MANAGED_BY.to_owned(), FIELD_MANAGER.to_owned())].into()),
            annotations: Some([(OWNER.to_owned(), owner_text(owner))].into()),
            ..ObjectMeta::default()
        },
        data: Some([(KEY.to_owned(), pem)].into()),
        ..ConfigMap::default()
    };
    merge_or_create(api, name, found.is_some(), wanted).await?;
    Ok(true)
}
