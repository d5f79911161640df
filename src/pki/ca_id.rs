//! The id of a CA, by its key and its name. It also names that CA's CRL.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::certificate::Certificate;
use super::key::sha256;

/// Names a CA's CRL. Verifiers find a CRL by its CA's key identifier too, so the rare two CAs that
/// differ in that alone have one each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrlId {
    key_and_name: [u8; 16],
    identifier: [u8; 4],
}

/// The start of the SHA-256 of `parts`.
pub fn short_hash<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let hash = sha256(&parts.concat());
    std::array::from_fn(|index| hash[index])
}

pub(super) fn key_identifier(ca: &Certificate) -> Vec<u8> {
    let given = ca.key_identifier.clone();
    given.unwrap_or_else(|| ca.key.identifier())
}

impl CrlId {
    pub fn of(ca: &Certificate) -> Self {
        let (key_and_name, identifier) = *ca.crl_id.get_or_init(|| {
            let (key, name) = (ca.key.fingerprint().to_string(), ca.subject.to_asn1());
            let key_and_name = short_hash(&[key.as_bytes(), name.value()]);
            (key_and_name, short_hash(&[&key_identifier(ca)]))
        });
        Self {
            key_and_name,
            identifier,
        }
    }

    pub(super) fn key_and_name(&self) -> &[u8] {
        &self.key_and_name
    }

    /// The ids of all CAs with the same key and name, this one included.
    pub fn with_same_key_and_name(self) -> RangeInclusive<Self> {
        let with = |identifier| Self { identifier, ..self };
        with([0; 4])..=with([0xff; 4])
    }

    /// Where `--public-bind-address` serves it.
    pub fn path(self) -> String {
        format!("/crl/{self}.crl")
    }
}

impl fmt::Display for CrlId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.key_and_name))?;
        f.write_str(&hex::encode(self.identifier))
    }
}

impl FromStr for CrlId {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes: [u8; 20] = hex::FromHex::from_hex(text)?;
        Ok(Self {
            key_and_name: std::array::from_fn(|index| bytes[index]),
            identifier: std::array::from_fn(|index| bytes[16 + index]),
        })
    }
}
