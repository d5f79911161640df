//! Verifies a certificate, a CRL or a CSR against the key that is said to have signed it.

use der::asn1::UintRef;
use der::{Decode, Encode, Sequence};

use super::asn1::{CsrInfo, Signed};
use super::ca_id::short_hash;
use super::key::{KeyKind, PublicKey, SignatureAlgorithm};

/// Stands for one use of a key. Nobody can make another for the same bytes without the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignatureId([u8; 16]);

#[derive(Sequence)]
struct EcdsaSignature<'a> {
    r: UintRef<'a>,
    s: UintRef<'a>,
}

/// None unless `key` signed `der`.
pub fn verify(der: &[u8], key: &PublicKey) -> Option<SignatureId> {
    let signed = Signed::from_der(der).ok()?;
    let algorithm = SignatureAlgorithm::from_identifier(&signed.algorithm).ok()?;
    let (body, signature) = (signed.body.to_der().ok()?, signed.signature.raw_bytes());
    if !key.verify(algorithm, &body, signature) {
        return None;
    }
    let unique = match key.kind().ok()? {
        // Anyone can negate `s`, and the signature still verifies.
        KeyKind::P256 | KeyKind::P384 | KeyKind::P521 => {
            EcdsaSignature::from_der(signature).ok()?.r.as_bytes()
        }
        _ => signature,
    };
    Some(SignatureId(short_hash(&[&body, unique])))
}

/// Whether `der` has the form of a CSR, and so cannot be used as anything else.
pub fn is_csr(der: &[u8]) -> bool {
    Signed::from_der(der).is_ok_and(|signed| signed.body.decode_as::<CsrInfo>().is_ok())
}
