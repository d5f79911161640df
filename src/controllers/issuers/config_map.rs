//! Reads, writes and watches the ConfigMaps that hold trust bundles.

use futures::future::join_all;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ObjectMeta, PartialObjectMeta};
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};
use serde_json::{Value, json};

use crate::api::config_map::{is_managed, managed_selector, metadata_for, owner_of};
use crate::api::id::Id;
use crate::authority::issuer::BundleMap;
use crate::authority::issuer::migration::ANNOTATION as OLD_KEYRING;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};
use crate::runtime::watch::{Watch, WatchOptions};

pub const BUNDLE_KEY: &str = "ca.crt";

/// The metadata to write to an object that holds a bundle. `version` is None for a new one.
pub fn marks(name: &str, version: Option<&str>, owner: &Id) -> Value {
    let mut metadata = metadata_for(owner, name, version);
    // In a patch, null removes the annotation.
    if version.is_some() {
        metadata["annotations"][OLD_KEYRING] = Value::Null;
    }
    metadata
}

/// Reads those marks again.
pub fn found(metadata: &ObjectMeta, owner: &Id, roots: String) -> BundleMap {
    let is_watched = is_managed(metadata) && owner_of(metadata).as_ref() == Some(owner);
    let mut annotations = metadata.annotations.iter();
    BundleMap::Ours {
        has_right_metadata: is_watched && !annotations.any(|all| all.contains_key(OLD_KEYRING)),
        roots,
    }
}

/// One issuer's ConfigMap, during one reconcile.
pub struct BundleConfigMap {
    api: Api<ConfigMap>,
    name: String,
    /// None while it does not exist.
    version: Option<String>,
}

impl BundleConfigMap {
    pub async fn read(
        client: &kube::Client,
        owner: &Id,
        namespace: &str,
        name: String,
    ) -> Result<(Self, BundleMap), ApiError> {
        let api = Api::<ConfigMap>::namespaced(client.clone(), namespace);
        let mut version = None;
        let found = match call(api.get_opt(&name)).await {
            Ok(None) => BundleMap::Missing,
            Ok(Some(found)) if owner_of(&found.metadata).as_ref() != Some(owner) => {
                BundleMap::Foreign
            }
            Ok(Some(map)) => {
                version = map.resource_version();
                let roots = map.data.unwrap_or_default().remove(BUNDLE_KEY);
                found(&map.metadata, owner, roots.unwrap_or_default())
            }
            Err(error) if error.code() == Some(403) => {
                BundleMap::Unreadable(error.with_fix_for(namespace))
            }
            // A new root must be in it before it signs, so no plan is made without it.
            Err(error) => return Err(error),
        };
        Ok((Self { api, name, version }, found))
    }

    pub async fn write(&mut self, owner: &Id, roots: &str) -> Result<(), ApiError> {
        let object = json!({
            "metadata": marks(&self.name, self.version.as_deref(), owner),
            "data": {BUNDLE_KEY: roots},
        });
        let written =
            merge_or_create(&self.api, &self.name, self.version.is_some(), object).await?;
        self.version = written.resource_version();
        Ok(())
    }
}

/// Never ends. Names the owner of each bundle that is edited or deleted, so that it is put right at once.
/// No `namespaces` means all of them.
pub async fn watch(
    client: &kube::Client,
    namespaces: &[String],
    cluster_resource_namespace: &str,
    changed: impl Fn(Id),
) {
    let notice = |map: &ObjectMeta| {
        // A ConfigMap in one namespace must not be able to keep another's issuer busy.
        let is_at_home =
            |owner: &Id| map.namespace.as_deref() == Some(owner.home(cluster_resource_namespace));
        if let Some(owner) = owner_of(map).filter(is_at_home) {
            changed(owner);
        }
    };
    let named = namespaces
        .iter()
        .map(|namespace| Api::namespaced(client.clone(), namespace));
    let all = namespaces.is_empty().then(|| Api::all(client.clone()));
    join_all(named.chain(all).map(|api| watch_one(api, &notice))).await;
}

async fn watch_one(api: Api<PartialObjectMeta<ConfigMap>>, notice: &impl Fn(&ObjectMeta)) {
    let ours = WatchOptions::labelled(&managed_selector());
    let mut watch = Watch::new(api, "configmaps", ours);
    loop {
        if let Event::Apply(map) | Event::Delete(map) = watch.next().await {
            notice(&map.metadata);
        }
    }
}
