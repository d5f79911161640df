//! The public parts of a Certificate's Secret.

use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use kube::api::GetParams;
use kube::core::Request;

use crate::api::certificate::TlsSecret;
use crate::runtime::kube_api::{ApiError, call};

/// One that does not exist reads as empty.
pub async fn get(
    client: &kube::Client,
    namespace: &str,
    name: &str,
) -> Result<TlsSecret, ApiError> {
    let request = Request::new(Secret::url_path(&(), Some(namespace)))
        .get(name, &GetParams::default())
        .map_err(kube::Error::BuildRequest)?;
    match call(client.request_text(request)).await {
        // Parsed here, since the client would log a reply that it cannot parse, key and all.
        Ok(text) => Ok(serde_json::from_str(&text).unwrap_or_default()),
        Err(error) if error.code() == Some(404) => Ok(TlsSecret::default()),
        Err(error) => Err(error),
    }
}
