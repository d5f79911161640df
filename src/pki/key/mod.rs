//! Public keys, and which of them verifiers can read.

mod algorithm;
mod fingerprint;
mod kind;
mod private;

use aws_lc_rs::signature::UnparsedPublicKey;
use der::asn1::{Any, UintRef};
use der::oid::db::rfc5912 as oid;
use der::oid::db::rfc8410::ID_ED_25519;
use der::{Decode, Encode, Sequence};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

pub use self::algorithm::{AlgorithmError, Hash, Message, SignatureAlgorithm};
pub use self::fingerprint::{Fingerprint, KeyMark, sha256};
pub use self::kind::{KeyKind, MlDsa};
pub use self::private::PrivateKey;
use super::asn1::Signed;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("a weak key: RSA with {0} bits, and the minimum is 2048")]
    Weak(usize),
    #[error(
        "an unsupported key: use RSA of 2048 to 8192 bits, P-256, P-384, P-521, Ed25519 or ML-DSA"
    )]
    Unsupported,
    #[error(
        "a key with a compressed point, which Go cannot read: convert it with \
         `openssl ec -conv_form uncompressed`"
    )]
    Compressed,
    #[error("a key in an encoding that Go cannot read: save it again with `openssl pkey`")]
    Encoding,
    #[error("an RSA key whose exponent is too large for Go: use 65537")]
    Exponent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    spki: SubjectPublicKeyInfoOwned,
    fingerprint: Fingerprint,
}

#[derive(Sequence)]
struct RsaPublicKey<'a> {
    modulus: UintRef<'a>,
    exponent: UintRef<'a>,
}

impl PublicKey {
    pub fn from_der(der: &[u8]) -> der::Result<Self> {
        Self::new(SubjectPublicKeyInfoOwned::from_der(der)?)
    }

    pub(super) fn new(spki: SubjectPublicKeyInfoOwned) -> der::Result<Self> {
        let fingerprint = Fingerprint::of(&spki.to_der()?);
        Ok(Self { spki, fingerprint })
    }

    pub(super) fn spki(&self) -> SubjectPublicKeyInfoOwned {
        self.spki.clone()
    }

    /// Its SubjectPublicKeyInfo.
    pub fn to_der(&self) -> Vec<u8> {
        // It was encoded once already, for its fingerprint.
        self.spki.to_der().unwrap_or_default()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn bits(&self) -> &[u8] {
        self.spki.subject_public_key.raw_bytes()
    }

    /// RFC 7093's first method, which Go uses too.
    pub(super) fn identifier(&self) -> Vec<u8> {
        sha256(self.bits())[..20].to_vec()
    }

    /// Also refuses the encodings that aws-lc reads and Go does not.
    pub fn kind(&self) -> Result<KeyKind, KeyError> {
        const UNCOMPRESSED: u8 = 4;
        let (algorithm, bits) = (&self.spki.algorithm, self.bits());
        let parameters = algorithm.parameters.as_ref();
        let curve = parameters.and_then(|any| any.decode_as().ok());
        let has_length_of = |kind: KeyKind| bits.len() == kind.public_key_bytes();
        let point = |kind| match bits.first() {
            Some(2 | 3) => Err(KeyError::Compressed),
            Some(&UNCOMPRESSED) if has_length_of(kind) => Ok(kind),
            _ => Err(KeyError::Encoding),
        };
        let raw = |kind| match parameters {
            None if has_length_of(kind) => Ok(kind),
            _ => Err(KeyError::Encoding),
        };
        match (algorithm.oid, curve) {
            _ if self.spki.subject_public_key.has_unused_bits() => Err(KeyError::Encoding),
            (oid::RSA_ENCRYPTION, _) if parameters.is_some_and(Any::is_null) => self.rsa_kind(),
            (oid::ID_EC_PUBLIC_KEY, Some(oid::SECP_256_R_1)) => point(KeyKind::P256),
            (oid::ID_EC_PUBLIC_KEY, Some(oid::SECP_384_R_1)) => point(KeyKind::P384),
            (oid::ID_EC_PUBLIC_KEY, Some(oid::SECP_521_R_1)) => point(KeyKind::P521),
            (oid::RSA_ENCRYPTION, _) => Err(KeyError::Encoding),
            (ID_ED_25519, _) => raw(KeyKind::Ed25519),
            (other, _) => {
                let set = MlDsa::of(other).ok_or(KeyError::Unsupported)?;
                raw(KeyKind::MlDsa(set))
            }
        }
    }

    fn rsa_kind(&self) -> Result<KeyKind, KeyError> {
        let key = RsaPublicKey::from_der(self.bits()).map_err(|_| KeyError::Encoding)?;
        let size = |number: UintRef<'_>| {
            let bytes = number.as_bytes();
            bytes.len() * 8 - bytes.first().map_or(0, |top| top.leading_zeros() as usize)
        };
        match size(key.modulus) {
            bits @ ..2048 => Err(KeyError::Weak(bits)),
            _ if size(key.exponent) > 31 => Err(KeyError::Exponent),
            bits @ 2048..=8192 => Ok(KeyKind::Rsa { bits }),
            _ => Err(KeyError::Unsupported),
        }
    }

    pub(super) fn can_verify(&self, algorithm: SignatureAlgorithm) -> bool {
        self.kind()
            .is_ok_and(|kind| algorithm.verifier(kind).is_some())
    }

    /// Whether this key made the signature of a certificate, a CRL or a CSR.
    pub(super) fn has_signed(&self, signed: &Signed, algorithm: SignatureAlgorithm) -> bool {
        let body = signed.body.to_der();
        body.is_ok_and(|body| self.verify(algorithm, &body, signed.signature.raw_bytes()))
    }

    pub(super) fn verify(
        &self,
        algorithm: SignatureAlgorithm,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        let verifier = self.kind().ok().and_then(|kind| algorithm.verifier(kind));
        let key = verifier.map(|verifier| UnparsedPublicKey::new(verifier, self.bits()));
        key.is_some_and(|key| key.verify(message, signature).is_ok())
    }
}
