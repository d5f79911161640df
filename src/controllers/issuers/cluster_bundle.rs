//! Reads, writes and watches the ClusterTrustBundles that hold cluster issuers' roots.

use kube::api::DynamicObject;
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};
use serde_json::json;
use tokio::sync::watch;

use super::config_map::{found, marks};
use crate::api::config_map::managed_selector;
use crate::api::id::Id;
use crate::api::pod_apis::{BUNDLES, CERTIFICATES_GROUP, Version};
use crate::api::pod_certificates::{cluster_trust_bundle_name, signer_name};
use crate::authority::issuer::BundleMap;
use crate::cluster::bundles::{KIND, api};
use crate::runtime::discovery;
use crate::runtime::kube_api::{ApiError, call, delete_version, merge_or_create};
use crate::runtime::watch::{Watch, WatchOptions};

/// The served version is looked for only once an issuer asks for a bundle.
#[derive(Default)]
pub struct ClusterBundles(watch::Sender<Option<Version>>);

/// One issuer's bundle, during one reconcile.
pub struct ClusterBundle {
    api: Api<DynamicObject>,
    served: Version,
    /// None while it does not exist.
    version: Option<String>,
}

impl ClusterBundles {
    /// Whatever has this name is the issuer's, since only those who may attest for it can make one.
    pub async fn read(
        &self,
        client: &kube::Client,
        owner: &Id,
    ) -> Result<(Option<ClusterBundle>, BundleMap), ApiError> {
        let (served, object) = match self.get(client, &cluster_trust_bundle_name(owner)).await {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok((None, BundleMap::NotServed)),
            Err(error) if error.code() == Some(403) => {
                return Ok((None, BundleMap::Unreadable(error.to_string())));
            }
            Err(error) => return Err(error),
        };
        let bundle = ClusterBundle {
            api: api(client, served),
            served,
            version: object.as_ref().and_then(ResourceExt::resource_version),
        };
        let found = object.map_or(BundleMap::Missing, |object| {
            let roots = object.data["spec"]["trustBundle"].as_str();
            found(
                &object.metadata,
                owner,
                roots.unwrap_or_default().to_owned(),
            )
        });
        Ok((Some(bundle), found))
    }

    /// None if no version is served. A version that an upgrade took away answers like a missing object.
    async fn get(
        &self,
        client: &kube::Client,
        name: &str,
    ) -> Result<Option<(Version, Option<DynamicObject>)>, ApiError> {
        let known = *self.0.borrow();
        if let Some(version) = known
            && let Some(object) = call(api(client, version).get_opt(name)).await?
        {
            return Ok(Some((version, Some(object))));
        }
        let served = discovery::pod_apis(client).await?.bundles;
        self.0
            .send_if_modified(|known| std::mem::replace(known, served) != served);
        Ok(match served {
            None => None,
            Some(version) if served == known => Some((version, None)),
            Some(version) => Some((version, call(api(client, version).get_opt(name)).await?)),
        })
    }

    /// Never ends. Tells of each edit or deletion, so that it is put right at once.
    pub async fn watch(&self, client: &kube::Client, changed: impl Fn()) {
        let mut served = self.0.subscribe();
        loop {
            let version = *served.borrow_and_update();
            let follow = async {
                let Some(version) = version else {
                    return std::future::pending::<()>().await;
                };
                let ours = WatchOptions::labelled(&managed_selector());
                let mut watch = Watch::new(api(client, version), BUNDLES, ours);
                loop {
                    if let Event::Apply(_) | Event::Delete(_) | Event::InitDone = watch.next().await
                    {
                        changed();
                    }
                }
            };
            tokio::select! {
                () = follow => {}
                _ = served.changed() => {}
            }
        }
    }
}

impl ClusterBundle {
    pub async fn write(&mut self, owner: &Id, roots: &str) -> Result<(), ApiError> {
        let name = cluster_trust_bundle_name(owner);
        // Kubernetes stores no empty bundle, and a distrusted root must still leave.
        if roots.is_empty() {
            if let version @ Some(_) = self.version.take() {
                delete_version(&self.api, &name, version).await?;
            }
            return Ok(());
        }
        let object = json!({
            "apiVersion": format!("{CERTIFICATES_GROUP}/{}", self.served.name()),
            "kind": KIND,
            "metadata": marks(&name, self.version.as_deref(), owner),
            "spec": {"signerName": signer_name(owner), "trustBundle": roots},
        });
        let written = merge_or_create(&self.api, &name, self.version.is_some(), object).await?;
        self.version = written.resource_version();
        Ok(())
    }
}
