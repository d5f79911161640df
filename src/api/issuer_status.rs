//! The status that KMSIssuer and KMSClusterIssuer share. It is all the memory that rotation has.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::condition::Conditions;
use super::crl::CrlStatus;
use super::inventory::{CertificateCounts, RootHolds};

/// PEM in base64, as Kubernetes stores bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[schemars(extend("format" = "byte"))]
pub struct Base64(Arc<str>);

impl Base64 {
    /// None for no text, so that the field is left out.
    pub fn of(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self(STANDARD.encode(text).into()))
    }

    pub fn decode(&self) -> Vec<u8> {
        STANDARD.decode(&*self.0).unwrap_or_default()
    }
}

/// The CA that signs now, and the roots to trust.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssuerStatus {
    /// `Ready` is true while the issuer can sign.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub conditions: Conditions,
    /// The `metadata.generation` that the conditions describe, or -1 until there are any.
    pub observed_generation: Option<i64>,
    #[serde(flatten)]
    pub current: CaRecord,
    /// The earliest expiry in the signing CA's chain.
    #[schemars(extend("format" = "date-time"))]
    pub not_after: Option<String>,
    /// Every root to trust now. Base64 PEM.
    pub trust_bundle: Option<Base64>,
    /// With `externalCA`, the request for the outside CA to sign. Base64 PEM.
    pub csr: Option<Base64>,
    /// Hex SHA-256 of the public key (SPKI) that `spec.keyId` names. During a rotation that is the new key, and `keySHA256` is the one that signs.
    #[serde(rename = "publicKeySHA256")]
    pub public_key_sha256: Option<String>,
    /// The one of `spec.failoverRegions` that signs now. Absent while the key's own region does.
    pub failover_region: Option<String>,
    /// The CA that is trusted already and signs next.
    pub rotation: Option<Box<StagedRecord>>,
    /// CAs that no longer sign. Each is kept until it and its root expire.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<RetiredRecord>,
    /// A `spec.rotation.signAfter` that is left over from an earlier rotation. Once it has passed, it applies to no other.
    #[schemars(extend("format" = "date-time"))]
    pub spent_sign_after: Option<String>,
    /// Where its CRLs have been published, so that they are still renewed there if `spec.crl` is changed or removed.
    pub crl: Option<Box<CrlStatus>>,
    /// The valid certificates of this issuer and its children in this cluster. Written at most once every five seconds.
    pub certificates: Option<CertificateCounts>,
    /// How long each root is needed by certificates that no Certificate holds, its children's included. `spec.rotation.retireAfter` waits for that.
    pub root_holds: Option<RootHolds>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaRecord {
    /// The CA certificate. Base64 PEM.
    pub certificate: Option<Base64>,
    /// The certificates above it, root last. Base64 PEM.
    pub chain: Option<Base64>,
    /// The ARN of its key.
    pub key_arn: Option<String>,
    /// Hex SHA-256 of this CA's public key (SPKI), as `spec.trustBundle.distrustedKeys` takes it.
    #[serde(rename = "keySHA256")]
    pub key_sha256: Option<String>,
    /// The issuers above it, parent first. Their policies bind it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ancestors: Vec<Ancestor>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct Ancestor {
    /// `KMSIssuer` or `KMSClusterIssuer`.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Its `metadata.uid`.
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StagedRecord {
    #[serde(flatten)]
    pub ca: CaRecord,
    /// When it was staged, and its root joined the bundle.
    #[schemars(extend("format" = "date-time"))]
    pub staged_at: String,
    /// With `spec.crl`, when its CRL was published. It signs no sooner than an overlap after that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub crl_published_at: Option<String>,
    /// When it starts to sign.
    #[schemars(extend("format" = "date-time"))]
    pub signs_at: String,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetiredRecord {
    /// The CA certificate. Base64 PEM.
    pub certificate: Option<Base64>,
    /// The root that it keeps in the bundle. Base64 PEM.
    pub root: Option<Base64>,
    /// The ARN of its key.
    pub key_arn: Option<String>,
    /// Hex SHA-256 of this CA's public key (SPKI), as `spec.trustBundle.distrustedKeys` takes it.
    #[serde(rename = "keySHA256")]
    pub key_sha256: Option<String>,
    /// The issuer that certified it. Its root leaves this bundle when it leaves that issuer's.
    pub parent: Option<Ancestor>,
    /// False if its rotation was called off before it signed.
    #[serde(default)]
    pub signed: bool,
    /// When it stopped signing or was called off. `spec.rotation.retireAfter` counts from then.
    #[schemars(extend("format" = "date-time"))]
    pub retired_at: Option<String>,
}
