//! Serial numbers, as people copy them and as they name the namespace that a certificate went to.

use std::fmt;
use std::str::FromStr;

use super::ca_id::{CrlId, short_hash};
use super::certificate::Certificate;
use super::name::abridge;
use super::unsigned::Entropy;

/// The longest serial number that RFC 5280 allows.
const OCTETS: usize = 20;
/// The octets of our serials that stay random: 94 bits, where 64 are asked of public CAs.
const RANDOM: usize = 12;

/// A positive number, with zeros in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serial([u8; OCTETS]);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a serial number: that is 1 to 40 hex digits, not all zero, \
     as `openssl x509 -noout -serial` prints them"
)]
pub struct BadSerial(String);

impl Serial {
    /// None for one that is not positive, or is too long for a CRL.
    pub fn of(certificate: &Certificate) -> Option<Self> {
        let is_positive = certificate.serial.first().is_some_and(|top| *top < 0x80);
        Self::from_bytes(&certificate.serial).filter(|_| is_positive)
    }

    pub(super) fn from_bytes(big_endian: &[u8]) -> Option<Self> {
        let digits = &big_endian[big_endian.iter().position(|byte| *byte != 0)?..];
        let mut octets = [0; OCTETS];
        octets[OCTETS.checked_sub(digits.len())?..].copy_from_slice(digits);
        Some(Self(octets))
    }

    /// The big-endian octets, with no zeros in front.
    pub(super) fn bytes(&self) -> &[u8] {
        let zeros = self.0.iter().take_while(|byte| **byte == 0).count();
        &self.0[zeros..]
    }

    /// Whether `bind` made this serial for that namespace and CA. A namespace can make up a serial
    /// that passes, but cannot make another's certificate pass.
    pub fn went_to(&self, namespace: &str, from: CrlId) -> bool {
        self.0[RANDOM..] == owner_hash(&self.0, namespace, from)
    }
}

/// The hash that ends a serial. It leaves out the first octet, whose top bits are set later.
fn owner_hash(octets: &[u8; OCTETS], namespace: &str, ca: CrlId) -> [u8; OCTETS - RANDOM] {
    short_hash(&[&octets[1..RANDOM], ca.key_and_name(), namespace.as_bytes()])
}

/// Ends a serial with a hash of its random part, its CA and the namespace that it goes to. Any
/// cluster can then tell whose it is, with no record of it.
pub fn bind(mut entropy: Entropy, namespace: Option<&str>, ca: &Certificate) -> Entropy {
    if let Some(namespace) = namespace {
        let hash = owner_hash(&entropy, namespace, CrlId::of(ca));
        entropy[RANDOM..].copy_from_slice(&hash);
    }
    entropy
}

impl FromStr for Serial {
    type Err = BadSerial;

    fn from_str(text: &str) -> Result<Self, BadSerial> {
        // Windows copies a left-to-right mark with the number.
        let is_filler = |c: char| c.is_whitespace() || c == ':' || c == '\u{200e}';
        let bare = text.replace(is_filler, "").to_ascii_lowercase();
        let digits = bare.strip_prefix("serial=").unwrap_or(&bare);
        let digits = digits.strip_prefix("0x").unwrap_or(digits);
        let padding = "0".repeat(digits.len() % 2);
        let bytes = hex::decode(padding + digits).ok();
        bytes
            .and_then(|bytes| Self::from_bytes(&bytes))
            .ok_or_else(|| BadSerial(abridge(text)))
    }
}

/// As the audit line prints it.
impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.bytes()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::pki::testing::seeded;

    #[test]
    fn a_serial_reads_the_same_however_it_was_printed() {
        for text in [
            "0abc01",
            "ABC01",
            "0A:BC:01",
            "00 0a bc 01",
            "\u{200e}0a bc 01",
            "serial=0ABC01\r\n",
            "0xabc01",
            "   0a:bc:\n   01",
            "000000000000000000000000000000000000000000abc01",
        ] {
            let serial = text.parse::<Serial>().map(|serial| serial.to_string());
            assert_eq!(serial.as_deref(), Ok("0abc01"), "{text:?}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let too_long = "1".repeat(41);
        for text in ["", " : ", "00", "-5", "12g4", "0x", "１２", &too_long] {
            assert!(text.parse::<Serial>().is_err(), "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_is_read_prints_as_itself(text in "[0-9a-fA-F: x]{0,60}|\\PC{0,20}") {
            if let Ok(serial) = text.parse::<Serial>() {
                prop_assert_eq!(serial.to_string().parse(), Ok(serial));
            }
        }
    }
}
