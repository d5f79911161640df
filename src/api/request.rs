//! The few fields that we read of cert-manager's CertificateRequests, and of Kubernetes'
//! CertificateSigningRequests and PodCertificateRequests. Thousands pass through, so the rest is
//! never allocated.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::Resource;
use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::condition::{Condition, READY};
use super::pod_apis::{self, CERTIFICATES_GROUP, Version};

pub const DURATION_ANNOTATION: &str = "experimental.cert-manager.io/request-duration";
pub const CERTIFICATE_ANNOTATION: &str = "cert-manager.io/certificate-name";
pub const REVISION_ANNOTATION: &str = "cert-manager.io/certificate-revision";
pub const IS_CA_ANNOTATION: &str = "experimental.cert-manager.io/request-is-ca";

/// A kind of object that asks for a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    CertManager,
    Kubernetes,
    Pod(Version),
}

impl RequestKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::CertManager => "CertificateRequest",
            Self::Kubernetes => "CertificateSigningRequest",
            Self::Pod(_) => "PodCertificateRequest",
        }
    }

    /// Whether the two are one kind, whatever their versions.
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// A request of any `RequestKind`, as it is read.
#[derive(Clone, Debug, Deserialize)]
pub struct RequestObject {
    #[serde(deserialize_with = "identity_only")]
    pub metadata: ObjectMeta,
    pub spec: Option<RequestSpec>,
    pub status: Option<RequestStatus>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestSpec {
    /// Base64.
    pub request: String,
    #[serde(deserialize_with = "distinct_usages")]
    pub usages: Vec<String>,
    pub username: String,
    // CertificateRequest only.
    pub issuer_ref: IssuerRef,
    pub duration: Option<String>,
    #[serde(rename = "isCA")]
    pub is_ca: bool,
    // The other two only.
    pub signer_name: String,
    // CertificateSigningRequest only.
    pub expiration_seconds: Option<i64>,
    pub uid: String,
    pub groups: Vec<String>,
    pub extra: BTreeMap<String, Vec<String>>,
    // PodCertificateRequest only.
    pub pod_name: String,
    #[serde(rename = "podUID")]
    pub pod_uid: String,
    pub service_account_name: String,
    pub max_expiration_seconds: Option<u32>,
    /// Base64 DER, from kubelets up to 1.35. The form that a kubelet did not use may be null.
    pub pkix_public_key: Option<String>,
    /// Base64 DER, from 1.36.
    #[serde(rename = "stubPKCS10Request")]
    pub stub_pkcs10_request: Option<String>,
    pub unverified_user_annotations: Option<BTreeMap<String, IgnoredAny>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct IssuerRef {
    pub group: String,
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestStatus {
    #[serde(deserialize_with = "known_conditions")]
    pub conditions: Vec<Condition>,
    /// Base64 PEM, as is `ca`.
    #[serde(alias = "certificateChain", deserialize_with = "as_base64")]
    pub certificate: Option<String>,
    pub ca: Option<String>,
    pub failure_time: Option<IgnoredAny>,
}

/// A pod's request holds its PEM as text. Base64 has no dash, so the two cannot be mistaken.
fn as_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.map(|text| {
        if text.contains('-') {
            STANDARD.encode(text)
        } else {
            text
        }
    }))
}

/// Reads a list and keeps the items that it picks, given those that it has kept so far.
struct Pick<T>(fn(&[T], &T) -> bool);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Pick<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element()? {
            if self.0(&kept, &item) {
                kept.push(item);
            }
        }
        Ok(kept)
    }
}

fn distinct_usages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    /// More than there are, so a longer list keeps an unknown one and is refused for it.
    const MOST: usize = 64;
    deserializer.deserialize_seq(Pick::<String>(|kept, usage| {
        kept.len() < MOST && !kept.contains(usage)
    }))
}

fn known_conditions<'de, D>(deserializer: D) -> Result<Vec<Condition>, D::Error>
where
    D: Deserializer<'de>,
{
    const KNOWN: [&str; 6] = [
        READY,
        "Approved",
        "Issued",
        "Denied",
        "Failed",
        "InvalidRequest",
    ];
    deserializer.deserialize_seq(Pick::<Condition>(|kept, Condition { type_, .. }| {
        KNOWN.contains(&type_.as_str()) && kept.iter().all(|other| other.type_ != *type_)
    }))
}

fn owning_certificate<'de, D>(deserializer: D) -> Result<Option<Vec<OwnerReference>>, D::Error>
where
    D: Deserializer<'de>,
{
    let first =
        Pick::<OwnerReference>(|kept, owner| kept.is_empty() && owner.kind == "Certificate");
    deserializer.deserialize_seq(first).map(Some)
}

pub(super) fn identity_only<'de, D: Deserializer<'de>>(from: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Identity {
        name: Option<String>,
        namespace: Option<String>,
        uid: Option<String>,
        resource_version: Option<String>,
        generation: Option<i64>,
        annotations: Option<Annotations>,
        #[serde(default, deserialize_with = "owning_certificate")]
        owner_references: Option<Vec<OwnerReference>>,
    }
    #[derive(Deserialize)]
    struct Annotations {
        #[serde(rename = "experimental.cert-manager.io/request-duration")]
        duration: Option<String>,
        #[serde(rename = "experimental.cert-manager.io/request-is-ca")]
        is_ca: Option<String>,
        #[serde(rename = "cert-manager.io/certificate-name")]
        certificate: Option<String>,
        #[serde(rename = "cert-manager.io/certificate-revision")]
        revision: Option<String>,
    }
    let identity = Identity::deserialize(from)?;
    let annotations = identity.annotations.map(|read| {
        [
            (DURATION_ANNOTATION, read.duration),
            (IS_CA_ANNOTATION, read.is_ca),
            (CERTIFICATE_ANNOTATION, read.certificate),
            (REVISION_ANNOTATION, read.revision),
        ]
        .into_iter()
        .filter_map(|(key, value)| value.map(|value| (key.to_owned(), value)))
        .collect()
    });
    Ok(ObjectMeta {
        name: identity.name,
        namespace: identity.namespace,
        uid: identity.uid,
        resource_version: identity.resource_version,
        generation: identity.generation,
        annotations,
        owner_references: identity.owner_references,
        ..ObjectMeta::default()
    })
}

impl Resource for RequestObject {
    type DynamicType = RequestKind;
    type Scope = DynamicResourceScope;

    fn kind(kind: &RequestKind) -> Cow<'_, str> {
        kind.name().into()
    }

    fn group(kind: &RequestKind) -> Cow<'_, str> {
        match kind {
            RequestKind::CertManager => "cert-manager.io".into(),
            RequestKind::Kubernetes | RequestKind::Pod(_) => CERTIFICATES_GROUP.into(),
        }
    }

    fn version(kind: &RequestKind) -> Cow<'_, str> {
        match kind {
            RequestKind::CertManager | RequestKind::Kubernetes => "v1".into(),
            RequestKind::Pod(version) => version.name().into(),
        }
    }

    fn plural(kind: &RequestKind) -> Cow<'_, str> {
        match kind {
            RequestKind::CertManager => "certificaterequests".into(),
            RequestKind::Kubernetes => "certificatesigningrequests".into(),
            RequestKind::Pod(_) => pod_apis::REQUESTS.into(),
        }
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// A kind of object that holds or asks for a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ListedKind {
    Certificates,
    CertificateRequests,
    SigningRequests,
    PodRequests,
}

impl From<RequestKind> for ListedKind {
    fn from(kind: RequestKind) -> Self {
        match kind {
            RequestKind::CertManager => Self::CertificateRequests,
            RequestKind::Kubernetes => Self::SigningRequests,
            RequestKind::Pod(_) => Self::PodRequests,
        }
    }
}
