//! The few fields that we read of cert-manager's Certificates and their Secrets.

use std::borrow::Cow;

use kube::Resource;
use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::Deserialize;

use super::condition::Condition;
use super::request::{IssuerRef, identity_only};

pub const ISSUING: &str = "Issuing";

/// A cert-manager Certificate.
#[derive(Clone, Debug, Deserialize)]
pub struct CertificateObject {
    #[serde(deserialize_with = "identity_only")]
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: CertificateSpec,
    #[serde(default)]
    pub status: CertificateStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CertificateSpec {
    pub secret_name: String,
    pub issuer_ref: IssuerRef,
    pub private_key: PrivateKey,
    pub renewal: Renewal,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrivateKey {
    rotation_policy: String,
}

impl PrivateKey {
    /// Since 1.18, cert-manager makes a new key unless it is told not to.
    pub fn is_kept(&self) -> bool {
        self.rotation_policy == "Never"
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Renewal {
    pub policy: String,
    pub windows: Vec<RenewalWindow>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RenewalWindow {
    pub cron: String,
    pub window_duration: String,
    pub timezone: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CertificateStatus {
    pub conditions: Vec<Condition>,
    pub revision: Option<i64>,
    /// Of the certificate that cert-manager last found in the Secret.
    pub not_after: Option<String>,
    pub last_failure_time: Option<String>,
    pub failed_issuance_attempts: Option<i64>,
    pub next_private_key_secret_name: Option<String>,
}

impl Resource for CertificateObject {
    type DynamicType = ();
    type Scope = DynamicResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "Certificate".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        "cert-manager.io".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "v1".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "certificates".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// A Certificate's Secret. It has no field for the private key, so that is never kept.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TlsSecret {
    pub metadata: SecretMetadata,
    pub data: SecretData,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct SecretMetadata {
    pub annotations: SecretAnnotations,
}

/// What cert-manager says of the certificate that it put there.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SecretAnnotations {
    #[serde(rename = "cert-manager.io/certificate-name")]
    pub certificate: Option<String>,
    #[serde(rename = "cert-manager.io/issuer-group")]
    pub issuer_group: Option<String>,
    #[serde(rename = "cert-manager.io/issuer-kind")]
    pub issuer_kind: Option<String>,
    #[serde(rename = "cert-manager.io/issuer-name")]
    pub issuer_name: Option<String>,
}

/// Base64 PEM.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SecretData {
    #[serde(rename = "tls.crt")]
    pub chain: Option<String>,
    #[serde(rename = "ca.crt")]
    pub ca: Option<String>,
}
