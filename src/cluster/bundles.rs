//! ClusterTrustBundles, in the version that the API server has.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};

use crate::api::pod_apis::{BUNDLES, CERTIFICATES_GROUP, Version};

pub const KIND: &str = "ClusterTrustBundle";

pub fn api(client: &kube::Client, version: Version) -> Api<DynamicObject> {
    let kind = GroupVersionKind::gvk(CERTIFICATES_GROUP, version.name(), KIND);
    let resource = ApiResource::from_gvk_with_plural(&kind, BUNDLES);
    Api::all_with(client.clone(), &resource)
}
