//! The names of a KMS key, and whether KMS has said which key a name means.

use crate::api::stored::Issuer;
use crate::kms::{self, Class};
use crate::pki::key::Fingerprint;

/// A name to look a key up by. An alias may mean different keys in two regions or accounts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KeyName {
    PublicKey(Fingerprint),
    /// A key id or `alias/NAME`.
    Short(String),
}

impl KeyName {
    /// Of a key id, an alias, or the ARN of either.
    pub fn of(key_id: &str) -> Self {
        Self::Short(kms::short_name(key_id).to_owned())
    }
}

/// How KMS last answered for the key that an object's spec names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyLookupState {
    /// This controller has not asked for the current spec.
    NotYet,
    Outage,
    /// Wrong credentials, or an outage of STS, which looks the same.
    NoCredentials,
    /// With the key or with a refusal. A broken object thus holds nobody up.
    Answered,
}

impl KeyLookupState {
    pub fn of_failure(class: Class) -> Self {
        match class {
            _ if class.is_transient() => Self::Outage,
            Class::NoCredentials => Self::NoCredentials,
            _ => Self::Answered,
        }
    }
}

pub fn fingerprint(text: &Option<String>) -> Option<Fingerprint> {
    text.as_ref()?.parse().ok()
}

/// The key that its current spec names, once KMS has said.
pub fn resolved_key(issuer: &Issuer) -> Option<Fingerprint> {
    issuer
        .current_ready()
        .and(fingerprint(&issuer.status.public_key_sha256))
}
