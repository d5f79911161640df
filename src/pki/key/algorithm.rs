//! The signature algorithms that we make and check.

use aws_lc_rs::digest::{self, SHA256, SHA384, SHA512};
use aws_lc_rs::signature::{self as aws, VerificationAlgorithm};
use der::Sequence;
use der::asn1::Any;
use der::oid::ObjectIdentifier;
use der::oid::db::rfc5912 as oid;
use der::oid::db::rfc8410::ID_ED_25519;
use shake::{ExtendableOutput, Shake256, Update};
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::MlDsa::{Set44, Set65, Set87};
use super::{KeyKind, PublicKey};

const ECDSA_WITH_SHA_1: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.4.1");

/// Why a signature is of no use, as the rest of a sentence that starts "is signed with".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AlgorithmError {
    #[error(
        "RSA-PSS and a salt of {found} bytes, but Go accepts only one as long as the hash \
         ({wanted}); have it signed again, in OpenSSL with `-sigopt rsa_pss_saltlen:digest`"
    )]
    PssSalt { found: u16, wanted: u16 },
    #[error(
        "RSA-PSS parameters that Go refuses; have it signed again with SHA-256 for both the hash \
         and the mask, in OpenSSL with `-sha256 -sigopt rsa_pss_saltlen:digest`"
    )]
    PssHash,
    #[error(
        "SHA-1, and SHA-1 is refused here; have it signed again with SHA-256, in OpenSSL with \
         `-sha256`, or `-md sha256` for `openssl ca`"
    )]
    Sha1,
    #[error(
        "a signature algorithm that is not supported; have it signed again with SHA-256 under RSA \
         or ECDSA, or with Ed25519 or pure ML-DSA"
    )]
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    /// Read in CSRs, where it only proves possession. Never signed with.
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureAlgorithm {
    RsaPkcs1(Hash),
    RsaPss(Hash),
    Ecdsa(Hash),
    Ed25519,
    MlDsa(super::MlDsa),
}

/// What KMS is given, to sign some bytes.
pub enum Message {
    Digest(Vec<u8>),
    Whole(Vec<u8>),
    /// ML-DSA's μ, a hash of the public key and the bytes.
    Mu(Vec<u8>),
}

use Hash::{Sha1, Sha256, Sha384, Sha512};
use SignatureAlgorithm::{Ecdsa, Ed25519, MlDsa, RsaPkcs1, RsaPss};

/// Each algorithm, its OID, and its name in KMS.
const ALGORITHMS: [(SignatureAlgorithm, ObjectIdentifier, &str); 15] = [
    (
        RsaPkcs1(Sha256),
        oid::SHA_256_WITH_RSA_ENCRYPTION,
        "RSASSA_PKCS1_V1_5_SHA_256",
    ),
    (
        RsaPkcs1(Sha384),
        oid::SHA_384_WITH_RSA_ENCRYPTION,
        "RSASSA_PKCS1_V1_5_SHA_384",
    ),
    (
        RsaPkcs1(Sha512),
        oid::SHA_512_WITH_RSA_ENCRYPTION,
        "RSASSA_PKCS1_V1_5_SHA_512",
    ),
    (RsaPss(Sha256), oid::ID_RSASSA_PSS, "RSASSA_PSS_SHA_256"),
    (RsaPss(Sha384), oid::ID_RSASSA_PSS, "RSASSA_PSS_SHA_384"),
    (RsaPss(Sha512), oid::ID_RSASSA_PSS, "RSASSA_PSS_SHA_512"),
    (Ecdsa(Sha256), oid::ECDSA_WITH_SHA_256, "ECDSA_SHA_256"),
    (Ecdsa(Sha384), oid::ECDSA_WITH_SHA_384, "ECDSA_SHA_384"),
    (Ecdsa(Sha512), oid::ECDSA_WITH_SHA_512, "ECDSA_SHA_512"),
    (Ed25519, ID_ED_25519, "ED25519_SHA_512"),
    (MlDsa(Set44), Set44.oid(), "ML_DSA_SHAKE_256"),
    (MlDsa(Set65), Set65.oid(), "ML_DSA_SHAKE_256"),
    (MlDsa(Set87), Set87.oid(), "ML_DSA_SHAKE_256"),
    (RsaPkcs1(Sha1), oid::SHA_1_WITH_RSA_ENCRYPTION, ""),
    (Ecdsa(Sha1), ECDSA_WITH_SHA_1, ""),
];

#[derive(Sequence)]
struct PssParameters {
    #[asn1(context_specific = "0")]
    hash: AlgorithmIdentifierOwned,
    #[asn1(context_specific = "1")]
    mask: AlgorithmIdentifierOwned,
    #[asn1(context_specific = "2", default = "default_salt_length")]
    salt_length: u16,
}

fn default_salt_length() -> u16 {
    20
}

impl PssParameters {
    /// The hash, if the mask is MGF1 with the same one.
    fn only_hash(&self) -> Option<ObjectIdentifier> {
        let of_mask: AlgorithmIdentifierOwned = self.mask.parameters.as_ref()?.decode_as().ok()?;
        (self.mask.oid == oid::ID_MGF_1 && of_mask.oid == self.hash.oid).then_some(of_mask.oid)
    }
}

impl Hash {
    fn parts(self) -> (ObjectIdentifier, &'static digest::Algorithm) {
        match self {
            Sha1 => (oid::ID_SHA_1, &digest::SHA1_FOR_LEGACY_USE_ONLY),
            Sha256 => (oid::ID_SHA_256, &SHA256),
            Sha384 => (oid::ID_SHA_384, &SHA384),
            Sha512 => (oid::ID_SHA_512, &SHA512),
        }
    }

    pub fn digest(self, message: &[u8]) -> Vec<u8> {
        digest::digest(self.parts().1, message).as_ref().to_vec()
    }

    /// MGF1 with the same hash, and a salt as long as it: what KMS makes and Go accepts.
    fn pss_parameters(self) -> der::Result<PssParameters> {
        let (oid, digest) = self.parts();
        let hash = AlgorithmIdentifierOwned {
            oid,
            parameters: Some(Any::null()),
        };
        let parameters = Some(Any::encode_from(&hash)?);
        let mask = AlgorithmIdentifierOwned {
            oid: oid::ID_MGF_1,
            parameters,
        };
        Ok(PssParameters {
            hash,
            mask,
            salt_length: digest.output_len() as u16,
        })
    }
}

/// 64 bytes of SHAKE256.
fn shake(parts: &[&[u8]]) -> Vec<u8> {
    let mut hasher = Shake256::default();
    parts.iter().for_each(|part| hasher.update(part));
    let mut hash = vec![0; 64];
    hasher.finalize_xof_into(&mut hash);
    hash
}

impl SignatureAlgorithm {
    pub fn kms_name(self) -> &'static str {
        let row = ALGORITHMS.iter().find(|row| row.0 == self);
        row.map_or("", |row| row.2)
    }

    /// None for Ed25519 and ML-DSA, which have no hash to choose.
    pub fn hash(self) -> Option<Hash> {
        match self {
            RsaPkcs1(hash) | RsaPss(hash) | Ecdsa(hash) => Some(hash),
            Ed25519 | MlDsa(_) => None,
        }
    }

    pub fn message(self, key: &PublicKey, bytes: &[u8]) -> Message {
        /// Pure ML-DSA with an empty context, as RFC 9881 has it.
        const MODE_AND_CONTEXT: [u8; 2] = [0, 0];
        match self {
            RsaPkcs1(hash) | RsaPss(hash) | Ecdsa(hash) => Message::Digest(hash.digest(bytes)),
            Ed25519 => Message::Whole(bytes.to_vec()),
            MlDsa(_) => Message::Mu(shake(&[&shake(&[key.bits()]), &MODE_AND_CONTEXT, bytes])),
        }
    }

    /// The most that KMS signs, where it must be given the whole message.
    pub fn most_bytes(self) -> Option<usize> {
        (self == Ed25519).then_some(4096)
    }

    pub(in crate::pki) fn identifier(self) -> der::Result<AlgorithmIdentifierOwned> {
        let row = ALGORITHMS.iter().find(|row| row.0 == self);
        let oid = row.ok_or(der::ErrorKind::Failed)?.1;
        let parameters = match self {
            RsaPkcs1(_) => Some(Any::null()),
            RsaPss(hash) => Some(Any::encode_from(&hash.pss_parameters()?)?),
            Ecdsa(_) | Ed25519 | MlDsa(_) => None,
        };
        Ok(AlgorithmIdentifierOwned { oid, parameters })
    }

    pub(in crate::pki) fn from_identifier(
        identifier: &AlgorithmIdentifierOwned,
    ) -> Result<Self, AlgorithmError> {
        if identifier.oid != oid::ID_RSASSA_PSS {
            let row = ALGORITHMS.iter().find(|row| row.1 == identifier.oid);
            return row.map(|row| row.0).ok_or(AlgorithmError::Unsupported);
        }
        let parameters = identifier.parameters.as_ref();
        let pss: PssParameters = parameters
            .and_then(|any| any.decode_as().ok())
            .ok_or(AlgorithmError::PssHash)?;
        let hash = [Sha256, Sha384, Sha512]
            .into_iter()
            .find(|hash| pss.only_hash() == Some(hash.parts().0))
            .ok_or(AlgorithmError::PssHash)?;
        let (found, wanted) = (pss.salt_length, hash.parts().1.output_len() as u16);
        if found != wanted {
            return Err(AlgorithmError::PssSalt { found, wanted });
        }
        Ok(RsaPss(hash))
    }

    pub(super) fn verifier(self, kind: KeyKind) -> Option<&'static dyn VerificationAlgorithm> {
        use KeyKind::{P256, P384, P521, Rsa};
        Some(match (self, kind) {
            (RsaPkcs1(Sha1), Rsa { .. }) => &aws::RSA_PKCS1_2048_8192_SHA1_FOR_LEGACY_USE_ONLY,
            (RsaPkcs1(Sha256), Rsa { .. }) => &aws::RSA_PKCS1_2048_8192_SHA256,
            (RsaPkcs1(Sha384), Rsa { .. }) => &aws::RSA_PKCS1_2048_8192_SHA384,
            (RsaPkcs1(Sha512), Rsa { .. }) => &aws::RSA_PKCS1_2048_8192_SHA512,
            (RsaPss(Sha256), Rsa { .. }) => &aws::RSA_PSS_2048_8192_SHA256,
            (RsaPss(Sha384), Rsa { .. }) => &aws::RSA_PSS_2048_8192_SHA384,
            (RsaPss(Sha512), Rsa { .. }) => &aws::RSA_PSS_2048_8192_SHA512,
            (Ecdsa(Sha1), P256) => &aws::ECDSA_P256_SHA1_ASN1,
            (Ecdsa(Sha256), P256) => &aws::ECDSA_P256_SHA256_ASN1,
            (Ecdsa(Sha384), P256) => &aws::ECDSA_P256_SHA384_ASN1,
            (Ecdsa(Sha512), P256) => &aws::ECDSA_P256_SHA512_ASN1,
            (Ecdsa(Sha256), P384) => &aws::ECDSA_P384_SHA256_ASN1,
            (Ecdsa(Sha384), P384) => &aws::ECDSA_P384_SHA384_ASN1,
            (Ecdsa(Sha512), P384) => &aws::ECDSA_P384_SHA512_ASN1,
            (Ecdsa(Sha256), P521) => &aws::ECDSA_P521_SHA256_ASN1,
            (Ecdsa(Sha384), P521) => &aws::ECDSA_P521_SHA384_ASN1,
            (Ecdsa(Sha512), P521) => &aws::ECDSA_P521_SHA512_ASN1,
            (Ed25519, KeyKind::Ed25519) => &aws::ED25519,
            (MlDsa(set), KeyKind::MlDsa(of_key)) if set == of_key => {
                set.parameters().verification_algorithm()
            }
            _ => return None,
        })
    }
}
