//! Calls to the API server, each with a deadline: the client has none of its own.

use std::fmt::Debug;
use std::time::Duration;

use k8s_openapi::api::authorization::v1::{SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::DynamicResourceScope;
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

const DEADLINE: Duration = Duration::from_secs(15);

/// Why a call to the API server failed.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the API server did not answer in time")]
    Timeout,
    #[error("{}", describe(.0))]
    Kube(#[from] kube::Error),
}

impl ApiError {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Kube(kube::Error::Api(status)) => Some(status.code),
            Self::Kube(_) | Self::Timeout => None,
        }
    }

    /// The object changed or went since we read it, and the watch is about to say so.
    pub fn is_overtaken(&self) -> bool {
        matches!(self.code(), Some(404 | 409))
    }

    /// The API server is away, overloaded or failing, and has judged nothing.
    pub fn is_outage(&self) -> bool {
        matches!(self.code(), None | Some(429 | 500..))
    }

    /// For a call on a Secret or ConfigMap, the rights to which may end at some namespaces.
    pub fn with_fix_for(&self, namespace: &str) -> String {
        match self.code() {
            Some(403) => format!(
                "{self}; if the chart confines the controller, add {namespace} to rbac.namespaces"
            ),
            _ => self.to_string(),
        }
    }
}

/// The server's own words, without the client's debug text around them.
pub fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.clone(),
        other => other.to_string(),
    }
}

pub async fn call<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, ApiError> {
    Ok(tokio::time::timeout(DEADLINE, Box::pin(request))
        .await
        .map_err(|_| ApiError::Timeout)??)
}

pub fn api<K>(client: &kube::Client, kind: &K::DynamicType, namespace: Option<&str>) -> Api<K>
where
    K: Resource<Scope = DynamicResourceScope>,
{
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, kind),
        None => Api::all_with(client.clone(), kind),
    }
}

/// Refused with 409 if `object` names a version that has passed, or if it turns out to exist.
pub async fn merge_or_create<K: Clone + Debug + DeserializeOwned + Serialize>(
    api: &Api<K>,
    name: &str,
    exists: bool,
    object: impl Debug + Serialize,
) -> Result<K, ApiError> {
    if exists {
        return call(api.patch(name, &PatchParams::default(), &Patch::Merge(object))).await;
    }
    let object = serde_json::to_value(object).and_then(serde_json::from_value);
    let object = object.map_err(kube::Error::SerdeError)?;
    call(api.create(&PostParams::default(), &object)).await
}

/// Refused with 409 if the object has changed since `resource_version`.
pub async fn delete_version<K: Clone + Debug + DeserializeOwned>(
    api: &Api<K>,
    name: &str,
    resource_version: Option<String>,
) -> Result<(), ApiError> {
    let unchanged = DeleteParams::default().preconditions(Preconditions {
        resource_version,
        uid: None,
    });
    call(api.delete(name, &unchanged)).await.map(drop)
}

pub async fn is_allowed(
    client: &kube::Client,
    spec: SubjectAccessReviewSpec,
) -> Result<bool, ApiError> {
    let review = SubjectAccessReview {
        spec,
        ..SubjectAccessReview::default()
    };
    let answer = call(Api::all(client.clone()).create(&PostParams::default(), &review)).await?;
    Ok(answer.status.is_some_and(|status| status.allowed))
}
