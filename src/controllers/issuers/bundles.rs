//! Reads and writes an issuer's trust bundle, wherever it is published.

use super::actions::Actions;
use super::config_map::BundleConfigMap;
use crate::api::reason::Reason;
use crate::authority::issuer::{BundleMap, BundleTarget};
use crate::authority::problem::Problem;
use crate::runtime::kube_api::ApiError;

impl Actions<'_> {
    pub(super) async fn read_bundle(
        &mut self,
        target: &BundleTarget,
    ) -> Result<BundleMap, ApiError> {
        let (issuers, id) = (self.issuers, &self.issuer.id);
        let client = &issuers.store.client;
        match (target, &mut self.memory.bucket) {
            (BundleTarget::ConfigMap { namespace, name }, _) => {
                let (map, found) =
                    BundleConfigMap::read(client, id, namespace, name.clone()).await?;
                self.config_map = Some(map);
                Ok(found)
            }
            (BundleTarget::ClusterTrustBundle, _) => {
                let (bundle, found) = issuers.cluster_bundles.read(client, id).await?;
                self.cluster_bundle = bundle;
                Ok(found)
            }
            (BundleTarget::S3(file), Some(bucket)) => {
                bucket
                    .connect(issuers.kms.sdk(), self.access.as_ref())
                    .await;
                Ok(bucket.read(&file.path(id), self.issuer).await)
            }
            (BundleTarget::S3(_), None) => Ok(BundleMap::Missing),
        }
    }

    /// Only to a target that this reconcile has read. The outer error means that another writer came first.
    pub(super) async fn write_bundle(
        &mut self,
        target: &BundleTarget,
        roots: &str,
    ) -> Result<Result<(), Problem>, ApiError> {
        let id = &self.issuer.id;
        if let (BundleTarget::S3(file), Some(bucket)) = (target, &mut self.memory.bucket) {
            return Ok(bucket.write(&file.path(id), roots).await);
        }
        let written = match (target, &mut self.config_map, &mut self.cluster_bundle) {
            (BundleTarget::ConfigMap { .. }, Some(map), _) => map.write(id, roots).await,
            (BundleTarget::ClusterTrustBundle, _, Some(bundle)) => bundle.write(id, roots).await,
            _ => Ok(()),
        };
        match written {
            Err(error) if error.code() == Some(409) => Err(error),
            written => Ok(written.map_err(|error| {
                Problem::of_api_call(Reason::TrustBundleConflict, &error, error.is_outage())
            })),
        }
    }
}
