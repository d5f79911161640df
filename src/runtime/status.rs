//! Writes to an object that we have read, refused if it is no longer the one that we read.

use std::fmt::Debug;

use http::header::{ACCEPT, HeaderValue};
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::core::Request;
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::kube_api::{ApiError, call};
use crate::api::FIELD_MANAGER;

/// When a write is to be refused.
#[derive(Clone, Copy)]
pub enum Guard {
    /// If anything changed since we read the object.
    SameVersion,
    /// Only if it is another object now; for facts about KMS that must not be lost.
    SameObject,
}

fn parameters() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        ..PatchParams::default()
    }
}

fn name(read: &ObjectMeta) -> &str {
    read.name.as_deref().unwrap_or_default()
}

fn set(read: &ObjectMeta, guard: Guard, path: &str, value: Value) -> Result<Patch<()>, ApiError> {
    let guard = match guard {
        Guard::SameVersion => {
            json!({"op": "replace", "path": "/metadata/resourceVersion", "value": read.resource_version})
        }
        Guard::SameObject => json!({"op": "test", "path": "/metadata/uid", "value": read.uid}),
    };
    let operations = json!([guard, {"op": "add", "path": path, "value": value}]);
    let operations = serde_json::from_value(operations).map_err(kube::Error::SerdeError)?;
    Ok(Patch::Json(operations))
}

/// Replaces the whole status.
pub async fn replace<K: Clone + Debug + DeserializeOwned>(
    api: &Api<K>,
    read: &ObjectMeta,
    guard: Guard,
    status: &impl Serialize,
) -> Result<K, ApiError> {
    let patch = set(read, guard, "/status", json!(status))?;
    call(api.patch_status(name(read), &parameters(), &patch)).await
}

/// Sets these fields of the status, and leaves the rest.
pub async fn merge<K: Clone + Debug + DeserializeOwned>(
    api: &Api<K>,
    read: &ObjectMeta,
    fields: Value,
) -> Result<K, ApiError> {
    let patch = json!({"metadata": {"resourceVersion": read.resource_version}, "status": fields});
    call(api.patch_status(name(read), &parameters(), &Patch::Merge(patch))).await
}

pub async fn replace_finalizers<K: Clone + Debug + DeserializeOwned>(
    api: &Api<K>,
    read: &ObjectMeta,
    finalizers: &[String],
) -> Result<K, ApiError> {
    let patch = set(
        read,
        Guard::SameVersion,
        "/metadata/finalizers",
        json!(finalizers),
    )?;
    call(api.patch(name(read), &parameters(), &patch)).await
}

/// Sets these fields of the status by server-side apply, which keeps other writers' conditions.
/// Thousands of requests are finished this way, so it asks the server for as little as it can.
pub async fn apply<K: Resource>(
    api: Api<K>,
    kind: &K::DynamicType,
    name: &str,
    read_version: &str,
    fields: Value,
) -> Result<(), ApiError> {
    const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
    let mut object = json!({
        "apiVersion": K::api_version(kind),
        "kind": K::kind(kind),
        "metadata": {"name": name, "resourceVersion": read_version},
    });
    object["status"] = fields;
    // To look for repeated fields, the server would parse the body a second time.
    let parameters = PatchParams::apply(FIELD_MANAGER)
        .force()
        .validation_ignore();
    let mut request = Request::new(api.resource_url())
        .patch_subresource("status", name, &parameters, &Patch::Apply(object))
        .map_err(kube::Error::BuildRequest)?;
    let accepted = HeaderValue::from_static(METADATA_ONLY);
    request.headers_mut().insert(ACCEPT, accepted);
    let client = api.into_client();
    call(async {
        let reply = client.request_stream(request).await?;
        // The write is done. The reply is read only so that its connection can be used again.
        let _ = futures::io::copy_buf(reply, &mut futures::io::sink()).await;
        Ok(())
    })
    .await
}
