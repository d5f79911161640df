//! Our resources, and the few fields that we read of others. Doc comments on the CRD types become
//! `kubectl explain` and the API reference.

pub mod certificate;
pub mod condition;
pub mod config_map;
pub mod crds;
pub mod crl;
pub mod id;
pub mod inventory;
pub mod issuer;
pub mod issuer_status;
pub mod key;
pub mod notice;
pub mod pod_apis;
pub mod pod_certificates;
pub mod policy;
pub mod reason;
#[cfg(test)]
mod reference;
pub mod request;
pub mod revocation;
mod rules;
pub mod stored;

pub const GROUP: &str = "cert-manager.skyscanner.net";
pub const VERSION: &str = "v1alpha1";
pub const FIELD_MANAGER: &str = "kms-issuer";

/// Templates leave empty strings behind, and the Go issuer read them as left out.
pub fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
