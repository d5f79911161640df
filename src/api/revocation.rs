//! KMSRevocation.

use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::condition::Conditions;
use super::id::{Id, Kind};
use super::stored::Stored;

pub type Revocation = Stored<RevocationSpec, RevocationStatus>;

/// Of PEM, in `spec.certificate`.
pub const LONGEST_CERTIFICATE: usize = 64 << 10;

/// Which certificate is revoked, and why. It cannot be edited, and deleting it undoes nothing.
#[derive(Clone, Debug, Default, Deserialize, Serialize, CustomResource, KubeSchema)]
#[kube(
    group = "cert-manager.skyscanner.net",
    version = "v1alpha1",
    kind = "KMSRevocation",
    namespaced,
    status = "RevocationStatus",
    category = "cert-manager",
    doc = "Puts one certificate on its issuer's revocation list, for good.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Issuer","type":"string","jsonPath":".spec.issuerRef.name"}"#,
    printcolumn = r#"{"name":"Serial","type":"string","jsonPath":"..serialNumber"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[x_kube(validation = Rule::new("self == oldSelf")
    .message("a revocation cannot be edited; create another"))]
#[x_kube(validation = Rule::new("has(self.serialNumber) != has(self.certificate)")
    .message("give either certificate or serialNumber"))]
#[serde(rename_all = "camelCase")]
pub struct RevocationSpec {
    /// The issuer that signed the certificate. For an intermediate's own certificate, that is its parent.
    pub issuer_ref: RevokingIssuer,
    /// The certificate's serial number in hex: either case, with or without colons, spaces or leading zeros. In the issuer's namespace (the cluster resource namespace, for a KMSClusterIssuer) it may be any; elsewhere, only that of a certificate issued to this namespace.
    #[schemars(length(max = 256))]
    #[x_kube(validation = Rule::new(r"self.matches(r'(?i)^[\s\x{200e}]*(serial=)?(0x)?[\s:0]*[1-9a-f]([\s:]*[0-9a-f]){0,39}[\s:]*$')")
        .message("must be a serial number: 1 to 40 hex digits, not all zero, as `openssl x509 -noout -serial` prints them"))]
    pub serial_number: Option<String>,
    /// The certificate as PEM, in place of `serialNumber` and under the same rules. One of the issuer's CAs must have signed it, or another cluster's CA under one of its roots, whose certificate then follows it. It carries the key and the expiry, so it means the same in every cluster. If it is a CA's, this cluster's other certificates of that key are revoked too.
    #[schemars(length(min = 1, max = LONGEST_CERTIFICATE))]
    pub certificate: Option<String>,
    /// Why. After `keyCompromise` or `cACompromise`, the issuer does not certify that key again.
    #[serde(default)]
    pub reason: RevocationReason,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
pub struct RevokingIssuer {
    /// `KMSIssuer` (in this namespace) or `KMSClusterIssuer`.
    #[serde(default = "namespaced_kind")]
    #[schemars(extend("enum" = ["KMSIssuer", "KMSClusterIssuer"]))]
    pub kind: String,
    /// The issuer's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// Optional, so that a Certificate's `issuerRef` can be copied as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["cert-manager.skyscanner.net"]))]
    pub group: Option<String>,
}

fn namespaced_kind() -> String {
    Kind::Issuer.name().to_owned()
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    Serialize,
    JsonSchema,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum RevocationReason {
    #[default]
    Unspecified,
    KeyCompromise,
    #[serde(rename = "cACompromise")]
    #[strum(serialize = "cACompromise")]
    CaCompromise,
    AffiliationChanged,
    Superseded,
    CessationOfOperation,
    PrivilegeWithdrawn,
}

impl RevocationReason {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Whether the revocation is published.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevocationStatus {
    /// `Ready` is true once the published CRL lists the certificate, or with the reason `OtherCA` if only another cluster can tell. While it is false, the reason `Pending` passes by itself, and any other is a refusal.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub conditions: Conditions,
    /// The `metadata.generation` that the conditions describe, or -1 until there are any.
    pub observed_generation: Option<i64>,
    /// The serial number of `spec.certificate`, once its signature has been checked.
    pub serial_number: Option<String>,
    /// When the certificate was revoked.
    #[schemars(extend("format" = "date-time"))]
    pub revoked_at: Option<String>,
    /// When the certificate expires, or its CA if the certificate is neither in the spec nor in this cluster. Its entry leaves the CRL after that.
    #[schemars(extend("format" = "date-time"))]
    pub not_after: Option<String>,
}

impl Revocation {
    pub fn issuer(&self) -> Id {
        let RevokingIssuer { kind, name, .. } = &self.spec.issuer_ref;
        let kind = Kind::of_issuer(kind).unwrap_or(Kind::Issuer);
        Id::new(kind, self.id.namespace.as_deref(), name)
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_command_names_each_reason_as_the_crd_does() {
        for reason in RevocationReason::VARIANTS {
            assert_eq!(serde_json::json!(reason), reason.name());
        }
    }
}
