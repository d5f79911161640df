//! Saves the keyrings that earlier releases left in trust bundles. A marker records that this is
//! done, and from then on nothing in a trust bundle is believed.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use kube::api::{ListParams, ObjectMeta, PostParams};

use super::config_map::BUNDLE_KEY;
use crate::api::config_map::{managed_selector, owner_of};
use crate::api::id::{Id, Kind};
use crate::api::pod_certificates::cluster_trust_bundle_name;
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::authority::issuer::migration::{self, ANNOTATION};
use crate::cluster::bundles;
use crate::registry::Registry;
use crate::runtime::discovery;
use crate::runtime::kube_api::{ApiError, call};

pub const MARKER: &str = "kms-issuer-keyrings-migrated";

/// A trust bundle of an earlier release.
struct Bundle {
    owner: Id,
    annotation: Option<String>,
    roots: String,
}

impl Bundle {
    fn new(metadata: &ObjectMeta, roots: &str) -> Option<Self> {
        Some(Self {
            owner: owner_of(metadata)?,
            annotation: metadata.annotations.as_ref()?.get(ANNOTATION).cloned(),
            roots: roots.to_owned(),
        })
    }

    fn of_config_map(map: &ConfigMap) -> Option<Self> {
        Self::new(&map.metadata, map.data.as_ref()?.get(BUNDLE_KEY)?)
    }
}

/// Safe to repeat after a failure or a crash, since it replaces nothing.
pub async fn run(
    client: &kube::Client,
    namespace: &str,
    registry: &Registry,
) -> Result<(), ApiError> {
    let home = Api::<ConfigMap>::namespaced(client.clone(), namespace);
    if call(home.get_opt(MARKER)).await?.is_some() {
        return Ok(());
    }
    for bundle in of_cluster_issuers(client, &home, registry).await? {
        save(&home, &bundle, registry).await?;
    }
    for id in registry.ids(Kind::Issuer) {
        if let Some(bundle) = of_issuer(client, &id, registry).await? {
            save(&home, &bundle, registry).await?;
        }
    }
    let note = "Do not delete this. Without it, kms-issuer takes CAs from trust bundles again at its next start.";
    let marker = ConfigMap {
        metadata: ObjectMeta {
            name: Some(MARKER.to_owned()),
            ..ObjectMeta::default()
        },
        data: Some([("note".to_owned(), note.to_owned())].into()),
        ..ConfigMap::default()
    };
    create(&home, &marker).await
}

async fn save(home: &Api<ConfigMap>, bundle: &Bundle, registry: &Registry) -> Result<(), ApiError> {
    let (owner, annotation) = (&bundle.owner, bundle.annotation.as_deref());
    let Some(saved) = migration::keyring(owner, annotation, &bundle.roots, registry) else {
        return Ok(());
    };
    if let Err(problem) = registry.check_keyring_room(owner, saved.summary().bytes) {
        tracing::warn!(issuer = %owner, error = problem.message, "its keyring is not migrated");
        return Ok(());
    }
    tracing::info!(issuer = %owner, "saving the keyring from its trust bundle");
    create(home, &saved.to_config_map()).await
}

async fn create(home: &Api<ConfigMap>, map: &ConfigMap) -> Result<(), ApiError> {
    match call(home.create(&PostParams::default(), map)).await {
        Err(error) if error.code() != Some(409) => Err(error),
        Ok(_) | Err(_) => Ok(()),
    }
}

/// What the controller may not read, it has not written either.
fn unless_forbidden<T>(read: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match read {
        Err(error) if error.code() == Some(403) => Ok(None),
        read => read.map(Some),
    }
}

async fn of_issuer(
    client: &kube::Client,
    id: &Id,
    registry: &Registry,
) -> Result<Option<Bundle>, ApiError> {
    let issuer = registry.issuer(id);
    let issuer = issuer.filter(|_| migration::is_wanted(id, registry));
    let name = (issuer.as_ref()).and_then(|issuer| spec::config_map_name(&issuer.spec));
    let Some((namespace, name)) = id.namespace.as_deref().zip(name) else {
        return Ok(None);
    };
    let api = Api::<ConfigMap>::namespaced(client.clone(), namespace);
    let map = unless_forbidden(call(api.get_opt(name)).await)?.flatten();
    let bundle = map.as_ref().and_then(Bundle::of_config_map);
    Ok(bundle.filter(|bundle| bundle.owner == *id))
}

/// An issuer can have left several. The one that was written last comes first.
async fn of_cluster_issuers(
    client: &kube::Client,
    home: &Api<ConfigMap>,
    registry: &Registry,
) -> Result<Vec<Bundle>, ApiError> {
    let ours = ListParams::default().labels(&managed_selector());
    let mut found = Vec::new();
    let mut add = |metadata: &ObjectMeta, bundle: Option<Bundle>| {
        let version = metadata.resource_version.as_deref();
        let version = version.and_then(|text| text.parse::<u64>().ok());
        let is_wanted = |bundle: &Bundle| {
            bundle.owner.kind == Kind::ClusterIssuer
                && migration::is_wanted(&bundle.owner, registry)
        };
        found.extend(bundle.filter(is_wanted).map(|bundle| (version, bundle)));
    };
    for listed in call(home.list_metadata(&ours)).await? {
        let is_cluster_issuers =
            owner_of(&listed.metadata).is_some_and(|id| id.kind == Kind::ClusterIssuer);
        if let Some(name) = listed.metadata.name.filter(|_| is_cluster_issuers)
            && let Some(map) = call(home.get_opt(&name)).await?
        {
            add(&map.metadata, Bundle::of_config_map(&map));
        }
    }
    if let Some(version) = discovery::pod_apis(client).await?.bundles {
        let listed = call(bundles::api(client, version).list(&ours)).await;
        for object in unless_forbidden(listed)?.into_iter().flatten() {
            let roots = object.data["spec"]["trustBundle"].as_str();
            // Only who may attest for the issuer can make a bundle of that name.
            let is_its_own = |bundle: &Bundle| {
                object.metadata.name == Some(cluster_trust_bundle_name(&bundle.owner))
            };
            let bundle = Bundle::new(&object.metadata, roots.unwrap_or_default());
            add(&object.metadata, bundle.filter(is_its_own));
        }
    }
    found.sort_by_key(|(version, bundle)| (bundle.annotation.is_some(), *version));
    Ok(found.into_iter().rev().map(|(_, bundle)| bundle).collect())
}
