//! The keys that an issuer does not certify again.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::pki::key::{KeyMark, PublicKey};

/// The revoked keys, in one set for each of the issuer's CAs that has any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BarredKeys(Box<[Arc<BTreeSet<KeyMark>>]>);

impl BarredKeys {
    pub fn of<'a>(sets: impl Iterator<Item = &'a Arc<BTreeSet<KeyMark>>>) -> Self {
        Self(sets.filter(|set| !set.is_empty()).cloned().collect())
    }

    pub fn contain(&self, key: &PublicKey) -> bool {
        self.0.iter().any(|set| set.contains(&KeyMark::of(key)))
    }
}
