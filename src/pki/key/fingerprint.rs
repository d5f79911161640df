//! The hashes by which a key is known.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::digest::{self, SHA256};

use super::PublicKey;

/// SHA-256 of a key's SubjectPublicKeyInfo: the one name that a key has everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(spki: &[u8]) -> Self {
        Self(sha256(spki))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for Fingerprint {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text.trim().replace(':', "")).map(Self)
    }
}

/// Half of a fingerprint, where thousands are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyMark(pub [u8; 16]);

impl KeyMark {
    pub fn of(key: &PublicKey) -> Self {
        Self(std::array::from_fn(|index| key.fingerprint.0[index]))
    }
}

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    let mut hash = [0; 32];
    hash.copy_from_slice(digest::digest(&SHA256, bytes).as_ref());
    hash
}
