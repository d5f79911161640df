//! An issuer's policy.

mod form;
pub mod selector;

use kube::KubeSchema;
use serde::{Deserialize, Serialize};

use super::rules;
use form::Form;
use selector::Selector;

/// In one policy.
const MOST_GRANTS: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    #[serde(flatten)]
    pub allowed: AllowedLists,
    /// Patterns in which `*` is one label and `**` one or more. Deny wins, also against a grant, or a wildcard that covers a denied name.
    #[serde(rename = "deniedDNSNames")]
    #[schemars(transform = Form::denied_host())]
    pub denied_dns_names: Option<Vec<String>>,
    /// More names and subjects for some namespaces. A grant widens this issuer's own lists or the default list, and turns neither off.
    #[schemars(length(max = MOST_GRANTS), transform = form::grants)]
    pub grants: Option<Vec<Grant>>,
    /// On a KMSClusterIssuer, turns off the default list, by which a namespace gets only its own Services' names and SPIFFE ids. Lists that are set still apply.
    pub allow_any_name: Option<bool>,
    /// When set, the usages that a request may have. One that names no extended usage gets the listed ones of `server auth` and `client auth`.
    #[schemars(transform = form::usages)]
    pub allowed_usages: Option<Vec<String>>,
    /// When set, the types of key that a request may have.
    #[schemars(transform = form::key_specs)]
    pub allowed_keys: Option<Vec<String>>,
    /// Namespaces that may ask. When this or `namespaceSelector` is set, Kubernetes CertificateSigningRequests are refused.
    #[schemars(transform = Form::namespace())]
    pub allowed_namespaces: Option<Vec<String>>,
    /// Namespaces whose labels match may ask, as may those in `allowedNamespaces`. `{}` matches all.
    pub namespace_selector: Option<Selector>,
    /// Longer requests fail. One that gives no duration asks for 2160h.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    pub max_duration: Option<String>,
    /// Whether requests may have `isCA`, or the usages `cert sign`, `crl sign` and `ocsp signing`. Default: true on a KMSIssuer with no list of names, otherwise false.
    #[serde(rename = "allowCA")]
    pub allow_ca: Option<bool>,
    /// The issuers that may name it as parent: `namespace/name`, or `name` for one of its own kind. Default: none for a KMSClusterIssuer, and any in its namespace for a KMSIssuer.
    #[schemars(transform = Form::child())]
    pub allowed_children: Option<Vec<String>>,
    /// Refuses every request that names this issuer. Its children still sign. Default: true if `allowedChildren` is set.
    pub children_only: Option<bool>,
}

impl Policy {
    pub fn is_children_only(&self) -> bool {
        (self.children_only).unwrap_or(self.allowed_children.is_some())
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct AllowedLists {
    /// Patterns in which `*` is one label and `**` one or more, and the labels `{namespace}` and `{serviceAccount}` are the requester's. They also bind a common name that looks like a host name.
    #[serde(rename = "allowedDNSNames")]
    #[schemars(transform = Form::allowed_host())]
    pub allowed_dns_names: Option<Vec<String>>,
    /// Patterns in which `*` is one path segment or host label, and `**` one or more. `{namespace}` and `{serviceAccount}` are one too: the requester's.
    #[serde(rename = "allowedURIs")]
    #[schemars(transform = Form::uri())]
    pub allowed_uris: Option<Vec<String>>,
    /// CIDR ranges or single addresses.
    #[serde(rename = "allowedIPRanges")]
    #[schemars(transform = Form::ip_range())]
    pub allowed_ip_ranges: Option<Vec<String>>,
    /// Addresses, or patterns such as `*@example.com`.
    #[schemars(transform = Form::email())]
    pub allowed_email_addresses: Option<Vec<String>>,
    /// Common names. `*` is any text, and `{namespace}` and `{serviceAccount}` are the requester's. Default under a list of names: those names.
    #[schemars(transform = Form::text())]
    pub allowed_common_names: Option<Vec<String>>,
    /// Organizations, written as for `allowedCommonNames`. Default under a list of names: none.
    #[schemars(transform = Form::text())]
    pub allowed_organizations: Option<Vec<String>>,
    /// Organizational units, written as for `allowedCommonNames`. Default under a list of names: none.
    #[schemars(transform = Form::text())]
    pub allowed_organizational_units: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// The namespaces that get these names.
    #[schemars(transform = Form::namespace())]
    pub namespaces: Option<Vec<String>>,
    /// Namespaces whose labels match get them, as do those in `namespaces`. `{}` matches all.
    pub namespace_selector: Option<Selector>,
    #[serde(flatten)]
    pub allowed: AllowedLists,
}

#[cfg(test)]
mod tests;
