//! The KMSKey resource.

use std::collections::BTreeMap;

use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::condition::{Conditions, Readiness};
use super::rules;
use crate::pki::key::KeyKind;

pub const FINALIZER: &str = "kms-issuer.finalizers.cert-manager.skyscanner.net";
/// Lets us find a key whose creation we never heard back about.
pub const UID_TAG: &str = "cert-manager.skyscanner.net/uid";
pub const DEFAULT_KEY_SPEC: &str = "RSA_2048";

/// The key to make or adopt, and what becomes of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, CustomResource, KubeSchema)]
#[kube(
    group = "cert-manager.skyscanner.net",
    version = "v1alpha1",
    kind = "KMSKey",
    status = "KeyStatus",
    category = "cert-manager",
    doc = "A signing key in AWS KMS, and its alias.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Alias","type":"string","jsonPath":".spec.aliasName"}"#,
    printcolumn = r#"{"name":"Key","type":"string","jsonPath":".status.keyId"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[x_kube(validation = Rule::new("(has(self.region) ? self.region : '') == (has(oldSelf.region) ? oldSelf.region : '')")
    .message("region is immutable, since a key cannot move; make another KMSKey").field_path(".region"))]
#[x_kube(validation = Rule::new("!has(self.region) || !has(self.replicaRegions) || !(self.region in self.replicaRegions)")
    .message("must not hold the key's own region; take it out").field_path(".replicaRegions"))]
#[serde(rename_all = "camelCase")]
pub struct KeySpec {
    /// The key's alias, such as `alias/my-ca`. A key that already has it is adopted.
    #[schemars(length(max = 256))]
    #[x_kube(
        validation = rules::unless_stored("self.matches('^alias/[a-zA-Z0-9/_-]+$')",
            "must be alias/ followed by letters, digits, /, _ or -, such as alias/my-ca"),
        validation = rules::unless_stored("!self.startsWith('alias/aws/')",
            "must not start with alias/aws/, which AWS reserves")
    )]
    pub alias_name: String,
    /// The kind of key. It cannot change.
    #[serde(default = "default_key_spec")]
    #[schemars(length(max = 64), extend("enum" = KeyKind::spec_names()))]
    #[x_kube(validation = Rule::new(format!("self == oldSelf || !(oldSelf in {:?})", KeyKind::spec_names()))
        .message("customerMasterKeySpec is immutable; make another KMSKey and rotate to it"))]
    pub customer_master_key_spec: String,
    /// The key's description. Sent at creation and when edited.
    #[schemars(length(max = 8192))]
    pub description: Option<String>,
    /// The key policy, as JSON in Latin-1. Sent at creation and when edited; removing it leaves the key's policy as it is.
    #[schemars(length(max = 32768), regex(pattern = r"^[\t\n\r\x20-\xFF]*$"))]
    pub policy: Option<String>,
    /// Up to 50 tags. Sent at creation and when edited; tags that others set stay.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 50, "additionalProperties" = {"type": "string", "maxLength": 256}))]
    #[x_kube(
        validation = rules::unless_stored("self.all(k, size(k) >= 1 && size(k) <= 128)",
            "tag keys must have 1 to 128 characters"),
        validation = rules::unless_stored(
            &format!("self.all(k, !k.startsWith('aws:') && !k.startsWith('AWS:') && k != '{UID_TAG}')"),
            &format!("the tag prefix aws: and the tag {UID_TAG} are reserved"))
    )]
    pub tags: BTreeMap<String, String>,
    /// `Retain` (default) leaves KMS untouched when this object is deleted. `Delete` schedules the key's deletion and frees its alias, unless the key was adopted.
    #[schemars(extend("enum" = ["Retain", "Delete"]))]
    pub deletion_policy: Option<String>,
    /// Days from deleting this object to KMS destroying the key: 7 to 30. Default 30.
    #[x_kube(validation = rules::unless_stored("self >= 7 && self <= 30",
        "must be from 7 to 30 days; leave it out for 30"))]
    pub deletion_pending_window_in_days: Option<i64>,
    /// The key's AWS region. Default: the controller's. It cannot change.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::region())]
    pub region: Option<String>,
    /// Makes a multi-Region key, with a replica in each of these regions. A key that was made without it cannot get replicas. A region that is taken off the list keeps its replica.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("maxItems" = 50, "x-kubernetes-list-type" = "set", "items" = {"type": "string", "maxLength": 64}))]
    #[x_kube(validation = Rule::new("self.all(r, r.matches('^[a-z]+(-[a-z]+)+-[0-9]+$'))")
        .message("each must be an AWS region, such as eu-west-1"))]
    pub replica_regions: Vec<String>,
    /// An IAM role to assume for managing the key.
    #[schemars(length(max = 2048))]
    #[x_kube(validation = rules::role_arn())]
    pub role_arn: Option<String>,
    /// The namespaces whose KMSIssuers may use the key on the controller's identity. Without it none may, unless the controller has `--issuer-ambient-credentials=true`.
    pub allowed_namespaces: Option<Vec<String>>,
}

fn default_key_spec() -> String {
    DEFAULT_KEY_SPEC.to_owned()
}

/// The key that this object stands for.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyStatus {
    /// `Ready` is true while the key is enabled and its alias names it.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub conditions: Conditions,
    /// The `metadata.generation` that the conditions describe, or -1 until there are any.
    pub observed_generation: Option<i64>,
    /// The key's id.
    pub key_id: Option<String>,
    /// The key's ARN.
    pub key_arn: Option<String>,
    /// Hex SHA-256 of the public key (SPKI).
    #[serde(rename = "publicKeySHA256")]
    pub public_key_sha256: Option<String>,
    /// The key that the alias names, when that is not the key above. `allowedNamespaces` closes it to other namespaces too.
    pub alias_target: Option<AliasTarget>,
    /// `Created` by this object, `Adopted` through its alias, or `Inherited` from the Go issuer. An adopted key is never deleted.
    pub origin: Option<Origin>,
    /// True if the key's material was imported, and not made by KMS.
    pub imported: Option<bool>,
    /// The aliases that this object has had for the key. `Delete` frees those that still name it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// A call to create the key whose outcome is not known yet.
    pub creation: Option<Creation>,
    /// The settings last seen, so that only edits are sent to KMS.
    pub applied: Option<Applied>,
    /// The replicas in `replicaRegions`, and those that this object made in regions since taken off it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replicas: Vec<Replica>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replica {
    /// The replica's region.
    pub region: String,
    /// The ARN that it has, or will have.
    pub key_arn: String,
    /// Whether it is enabled, and has the alias and every edit.
    pub ready: bool,
    /// The cause in one word.
    pub reason: Option<String>,
    /// The cause, and what to do about it.
    pub message: Option<String>,
    /// `Created` by this object, or `Adopted`. An adopted replica is never deleted.
    pub origin: Option<Origin>,
    /// The aliases that this object has had for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The call to make it, until it is first ready.
    pub creation: Option<Creation>,
    /// The settings last seen, so that only edits are sent to it.
    pub applied: Option<Applied>,
}

impl Replica {
    pub fn new(region: &str, key_arn: String) -> Self {
        Self {
            region: region.to_owned(),
            key_arn,
            ..Self::default()
        }
    }

    /// Whether this object made it, or has asked KMS to.
    pub fn may_be_ours(&self) -> bool {
        self.origin == Some(Origin::Created) || self.creation.is_some()
    }

    pub fn report(&mut self, readiness: Readiness) {
        self.ready = readiness.ready;
        self.reason = Some(readiness.reason.as_str().to_owned());
        self.message = Some(readiness.message);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AliasTarget {
    /// The key's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_id: Option<String>,
    /// Hex SHA-256 of the public key (SPKI).
    #[serde(skip_serializing_if = "Option::is_none", rename = "publicKeySHA256")]
    pub public_key_sha256: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Origin {
    Created,
    Adopted,
    Inherited,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Creation {
    /// When the call was about to be made.
    #[schemars(extend("format" = "date-time"))]
    pub attempted_at: String,
    /// Whether the key would carry this object's UID as a tag.
    pub tagged: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    /// Hex SHA-256 of the description.
    #[serde(skip_serializing_if = "Option::is_none", rename = "descriptionSHA256")]
    pub description: Option<String>,
    /// Hex SHA-256 of the policy, less its formatting.
    #[serde(skip_serializing_if = "Option::is_none", rename = "policySHA256")]
    pub policy: Option<String>,
    /// The tags.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
}
