//! The kinds of key, and all that differs between them.

use std::fmt;

use aws_lc_rs::signature::{self as aws, PqdsaSigningAlgorithm};
use der::oid::ObjectIdentifier;
use der::oid::db::fips204;

use super::Hash::{Sha256, Sha384, Sha512};
use super::SignatureAlgorithm::{self, Ecdsa, RsaPkcs1, RsaPss};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Rsa { bits: usize },
    P256,
    P384,
    P521,
    Ed25519,
    MlDsa(MlDsa),
}

/// A parameter set of ML-DSA (FIPS 204).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MlDsa {
    Set44,
    Set65,
    Set87,
}

impl KeyKind {
    /// The kinds that KMS has, by the names of its key specs.
    pub const SPECS: [(&str, Self); 10] = [
        ("RSA_2048", Self::Rsa { bits: 2048 }),
        ("RSA_3072", Self::Rsa { bits: 3072 }),
        ("RSA_4096", Self::Rsa { bits: 4096 }),
        ("ECC_NIST_P256", Self::P256),
        ("ECC_NIST_P384", Self::P384),
        ("ECC_NIST_P521", Self::P521),
        ("ECC_NIST_EDWARDS25519", Self::Ed25519),
        ("ML_DSA_44", Self::MlDsa(MlDsa::Set44)),
        ("ML_DSA_65", Self::MlDsa(MlDsa::Set65)),
        ("ML_DSA_87", Self::MlDsa(MlDsa::Set87)),
    ];

    pub fn spec_names() -> [&'static str; Self::SPECS.len()] {
        Self::SPECS.map(|row| row.0)
    }

    /// None for a size of RSA that KMS does not have.
    pub fn spec_name(self) -> Option<&'static str> {
        let row = Self::SPECS.iter().find(|row| row.1 == self);
        row.map(|row| row.0)
    }

    /// What KMS can sign with; the first is the default.
    pub fn algorithms(self) -> &'static [SignatureAlgorithm] {
        match self {
            Self::Rsa { .. } => &[
                RsaPkcs1(Sha256),
                RsaPkcs1(Sha384),
                RsaPkcs1(Sha512),
                RsaPss(Sha256),
                RsaPss(Sha384),
                RsaPss(Sha512),
            ],
            Self::P256 => &[Ecdsa(Sha256)],
            Self::P384 => &[Ecdsa(Sha384)],
            Self::P521 => &[Ecdsa(Sha512)],
            Self::Ed25519 => &[SignatureAlgorithm::Ed25519],
            Self::MlDsa(MlDsa::Set44) => &[SignatureAlgorithm::MlDsa(MlDsa::Set44)],
            Self::MlDsa(MlDsa::Set65) => &[SignatureAlgorithm::MlDsa(MlDsa::Set65)],
            Self::MlDsa(MlDsa::Set87) => &[SignatureAlgorithm::MlDsa(MlDsa::Set87)],
        }
    }

    pub fn can_encipher(self) -> bool {
        matches!(self, Self::Rsa { .. })
    }

    pub fn can_agree_on_keys(self) -> bool {
        matches!(self, Self::P256 | Self::P384 | Self::P521)
    }

    pub fn is_post_quantum(self) -> bool {
        matches!(self, Self::MlDsa(_))
    }

    /// The size of the public key, or for RSA of its modulus. A point has one byte for its form,
    /// and two coordinates.
    pub fn public_key_bytes(self) -> usize {
        match self {
            Self::Rsa { bits } => bits / 8,
            Self::P256 => 1 + 2 * 32,
            Self::P384 => 1 + 2 * 48,
            Self::P521 => 1 + 2 * 66,
            Self::Ed25519 => 32,
            Self::MlDsa(set) => set.parameters().public_key_len(),
        }
    }
}

/// As KMS would name it.
impl fmt::Display for KeyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rsa { bits } => write!(f, "RSA_{bits}"),
            _ => f.write_str(self.spec_name().unwrap_or_default()),
        }
    }
}

impl MlDsa {
    pub(super) fn of(oid: ObjectIdentifier) -> Option<Self> {
        let all = [Self::Set44, Self::Set65, Self::Set87];
        all.into_iter().find(|set| set.oid() == oid)
    }

    /// The OID of both the key and its signatures (RFC 9881).
    pub(super) const fn oid(self) -> ObjectIdentifier {
        match self {
            Self::Set44 => fips204::ID_ML_DSA_44,
            Self::Set65 => fips204::ID_ML_DSA_65,
            Self::Set87 => fips204::ID_ML_DSA_87,
        }
    }

    pub(super) fn parameters(self) -> &'static PqdsaSigningAlgorithm {
        match self {
            Self::Set44 => &aws::ML_DSA_44_SIGNING,
            Self::Set65 => &aws::ML_DSA_65_SIGNING,
            Self::Set87 => &aws::ML_DSA_87_SIGNING,
        }
    }
}

#[cfg(test)]
mod tests {
    use der::asn1::{Any, BitString};

    use crate::pki::csr::VerifiedCsr;
    use crate::pki::key::{KeyError, PublicKey};
    use crate::pki::testing::{TestKey, csr_params, csr_pem, during, profile};

    #[test]
    fn each_size_of_ml_dsa_asks_and_certifies_in_a_mixed_chain() {
        let life = during("2030-01-01", "2031-01-01");
        for (algorithm, name) in [
            (&rcgen::PKCS_ML_DSA_44, "ML_DSA_44"),
            (&rcgen::PKCS_ML_DSA_65, "ML_DSA_65"),
            (&rcgen::PKCS_ML_DSA_87, "ML_DSA_87"),
        ] {
            let (key, classical) = (TestKey::generate(algorithm), TestKey::p256());
            let csr = csr_pem(&csr_params(&["DNS:a.test"]), &key);
            let csr = VerifiedCsr::parse(csr.as_bytes()).unwrap();
            assert_eq!(csr.key.kind().unwrap().to_string(), name);
            for (above, below) in [(&key, &classical), (&classical, &key)] {
                let root = above.root(&profile("root"), life);
                let child = above.child(&root, &profile("child"), below, life);
                assert!(child.certificate().is_issued_by(root.root()), "{name}");
            }
        }
    }

    #[test]
    fn an_ml_dsa_key_with_parameters_or_of_another_length_is_refused() {
        let sound = TestKey::generate(&rcgen::PKCS_ML_DSA_44).public().spki();
        let (mut with_null, mut short) = (sound.clone(), sound);
        with_null.algorithm.parameters = Some(Any::null());
        short.subject_public_key = BitString::from_bytes(&[7; 1311]).unwrap();
        for spki in [with_null, short] {
            let kind = PublicKey::new(spki).unwrap().kind();
            assert_eq!(kind, Err(KeyError::Encoding));
        }
    }
}
