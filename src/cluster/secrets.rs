//! Reads Secrets that hold certificates.

use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use kube::api::GetParams;
use kube::core::Request;

use crate::api::certificate::TlsSecret;
use crate::runtime::kube_api::{ApiError, call};

/// The public parts of a Secret. One that does not exist reads as empty.
pub async fn get(
    client: &kube::Client,
    namespace: &str,
    name: &str,
) -> Result<TlsSecret, ApiError> {
    let text = text(client, namespace, name).await?.unwrap_or_default();
    Ok(serde_json::from_str(&text).unwrap_or_default())
}

/// The whole Secret as JSON, if it exists. The caller parses it, since the client would log a reply
/// that it cannot parse, key and all.
pub async fn text(
    client: &kube::Client,
    namespace: &str,
    name: &str,
) -> Result<Option<String>, ApiError> {
    let request = Request::new(Secret::url_path(&(), Some(namespace)))
        .get(name, &GetParams::default())
        .map_err(kube::Error::BuildRequest)?;
    match call(client.request_text(request)).await {
        Err(error) if error.code() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}
