//! Keeps `ca.crl` in the ConfigMap that `crl.configMapName` names, and in those that it named before.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use kube::{Api, ResourceExt};

use super::Crls;
use crate::api::FIELD_MANAGER;
use crate::api::config_map::{MANAGED_BY, OWNER, is_managed, owner_of, owner_text};
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::health;
use crate::authority::problem::{Problem, reason};
use crate::authority::revocation::cas;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};

const KEY: &str = "ca.crl";

/// Gives the worst reason, if some ConfigMap cannot be made to hold the CRLs.
pub async fn keep(crls: &Crls, issuer: &Issuer) -> Result<Option<Problem>, ApiError> {
    let registry = &*crls.store.registry;
    let namespace = issuer.id.home(&crls.settings.cluster_resource_namespace);
    let api = Api::namespaced(crls.store.client.clone(), namespace);
    let mut problems = Vec::new();
    for name in cas::config_map_names(issuer) {
        let pem = cas::to_pem(
            &cas::of_chains(issuer, registry, now()),
            &registry.ledgers(),
        );
        if pem.is_empty() {
            break;
        }
        let (why, is_outage) = match write(&api, name, issuer, pem).await {
            Ok(true) => continue,
            Ok(false) => ("is not this issuer's own, so it is left alone; delete it, or choose another crl.configMapName".to_owned(), false),
            Err(error) if error.code() == Some(409) => return Err(error),
            Err(error) => (format!("could not be written ({}); this is retried", error.with_fix_for(namespace)), error.is_outage()),
        };
        let message = format!("the ConfigMap {namespace}/{name} {why}");
        problems.push(Problem::of_api_call(
            reason::CRL_UNPUBLISHED,
            message,
            is_outage,
        ));
    }
    Ok(health::worst(problems))
}

/// False if the spec names it, and it is somebody else's.
async fn write(
    api: &Api<ConfigMap>,
    name: &str,
    issuer: &Issuer,
    pem: String,
) -> Result<bool, ApiError> {
    let owner = &issuer.id;
    let is_named = cas::config_map_name(&issuer.spec) == Some(name);
    let found = match call(api.get_opt(name)).await {
        // Removing the name must stay a way out for an issuer whose ConfigMap we may not touch.
        Err(error) if error.code() == Some(403) && !is_named => return Ok(true),
        found => found?,
    };
    if (found.as_ref()).is_some_and(|found| owner_of(&found.metadata).as_ref() != Some(owner)) {
        return Ok(!is_named);
    }
    let held = found
        .as_ref()
        .and_then(|found| found.data.as_ref()?.get(KEY));
    let is_watched = (found.as_ref()).is_some_and(|found| is_managed(&found.metadata));
    // Deleting a former one is how a user says that nothing reads it any more.
    let is_given_up = !is_named && held.is_none();
    if is_given_up || (is_watched && held == Some(&pem)) {
        return Ok(true);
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
