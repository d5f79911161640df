//! A parsed certificate, whoever made it.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use der::Decode;
use der::oid::ObjectIdentifier;
use der::oid::db::rfc5280 as oid;
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage, PolicyConstraints, SubjectKeyIdentifier};

use super::asn1::{self, AuthorityKeyIdentifier, BasicConstraints, Extension, Signed, Tbs};
use super::constraints::NameConstraints;
use super::key::{AlgorithmError, Hash, PublicKey, SignatureAlgorithm, sha256};
use super::name::{AltName, DistinguishedName};
use super::pem::{self, PemError};
use super::time::{Time, Validity};
use super::{csr, pkcs7, usage};

const LABEL: &str = "CERTIFICATE";
pub const LABELS: [&str; 4] = [LABEL, "PKCS7", "CMS", "PKCS #7 SIGNED DATA"];

/// The extensions that may be critical. Verifiers reject a certificate with any other that is.
const UNDERSTOOD: [ObjectIdentifier; 10] = [
    oid::ID_CE_BASIC_CONSTRAINTS,
    oid::ID_CE_KEY_USAGE,
    oid::ID_CE_EXT_KEY_USAGE,
    oid::ID_CE_SUBJECT_ALT_NAME,
    oid::ID_CE_NAME_CONSTRAINTS,
    oid::ID_CE_CERTIFICATE_POLICIES,
    oid::ID_CE_POLICY_CONSTRAINTS,
    oid::ID_CE_POLICY_MAPPINGS,
    oid::ID_CE_INHIBIT_ANY_POLICY,
    oid::ID_CE_CRL_DISTRIBUTION_POINTS,
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CertificateError {
    #[error(transparent)]
    Pem(#[from] PemError),
    #[error("holds a malformed certificate (number {position}: {cause})")]
    Malformed { position: usize, cause: der::Error },
    #[error(
        "holds a PKCS#7 file that is empty, damaged or not DER (`openssl pkcs7 -print_certs` \
         takes the certificates out of one)"
    )]
    Pkcs7,
}

/// A parsed certificate. It is cheap to clone, and two are equal when their bytes are.
#[derive(Clone, Debug)]
pub struct Certificate(Arc<Fields>);

#[derive(Debug)]
pub struct Fields {
    der: Vec<u8>,
    pub serial: Vec<u8>,
    pub issuer: DistinguishedName,
    pub subject: DistinguishedName,
    pub validity: Validity,
    pub key: PublicKey,
    pub is_ca: bool,
    pub path_len: Option<u8>,
    pub name_constraints: Option<NameConstraints>,
    pub(super) key_identifier: Option<Vec<u8>>,
    may_sign_certificates: bool,
    /// Those of its extended key usages that a request can name.
    pub(super) purposes: Option<Vec<ObjectIdentifier>>,
    pub(super) has_policy_constraints: bool,
    is_version_1: bool,
    algorithm: Result<SignatureAlgorithm, AlgorithmError>,
    /// The two parts of its `CrlId`, for which each request asks its CA and its root several times.
    pub(super) crl_id: OnceLock<([u8; 16], [u8; 4])>,
}

impl std::ops::Deref for Certificate {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.0
    }
}

impl PartialEq for Certificate {
    fn eq(&self, other: &Self) -> bool {
        self.der == other.der
    }
}

impl Eq for Certificate {}

impl Certificate {
    pub(super) fn from_der(der: Vec<u8>) -> der::Result<Self> {
        let signed = Signed::from_der(&der)?;
        let tbs: Tbs = signed.body.decode_as()?;
        // Neither is covered by the signature, and verifiers refuse both.
        if signed.algorithm.oid != tbs.algorithm.oid || signed.signature.has_unused_bits() {
            return Err(der::Tag::Sequence.value_error().into());
        }
        let extensions = tbs.extensions.unwrap_or_default();
        csr::general_names(&extensions)?;
        let basic = asn1::decode::<BasicConstraints>(&extensions)?;
        Ok(Self(Arc::new(Fields {
            der,
            serial: tbs.serial.as_bytes().to_vec(),
            issuer: DistinguishedName::from_asn1(tbs.issuer)?,
            subject: DistinguishedName::from_asn1(tbs.subject)?,
            validity: Validity {
                not_before: Time::from_asn1(&tbs.validity.not_before)?,
                not_after: Time::from_asn1(&tbs.validity.not_after)?,
            },
            key: PublicKey::new(tbs.public_key)?,
            is_ca: basic.as_ref().is_some_and(|basic| basic.ca),
            path_len: basic.and_then(|basic| basic.path_len()),
            name_constraints: NameConstraints::from_extensions(&extensions)?,
            key_identifier: asn1::decode::<SubjectKeyIdentifier>(&extensions)?
                .map(|identifier| identifier.0.as_bytes().to_vec()),
            may_sign_certificates: asn1::decode::<KeyUsage>(&extensions)?
                .is_none_or(|usage| usage.key_cert_sign()),
            purposes: asn1::find::<ExtendedKeyUsage>(&extensions)
                .map(Extension::decode::<Vec<_>>)
                .transpose()?
                .map(|ids| usage::known_purposes(&ids)),
            has_policy_constraints: asn1::find::<PolicyConstraints>(&extensions).is_some(),
            is_version_1: tbs.version == 0,
            algorithm: SignatureAlgorithm::from_identifier(&tbs.algorithm),
            crl_id: OnceLock::new(),
        })))
    }

    /// Every certificate in `text`, once each, in the order written; at least one.
    pub fn parse_all(text: &[u8]) -> Result<Vec<Self>, CertificateError> {
        Self::decode_all(pem::decode(text, &LABELS)?)
    }

    /// As `parse_all` for DER, where each of `blocks` is a certificate or a PKCS#7 envelope.
    pub fn decode_all(blocks: Vec<Vec<u8>>) -> Result<Vec<Self>, CertificateError> {
        let mut encoded = Vec::new();
        for block in blocks {
            if pkcs7::is_envelope(&block) {
                encoded.extend(pkcs7::certificates(&block).ok_or(CertificateError::Pkcs7)?);
            } else {
                encoded.push(block);
            }
        }
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for (index, der) in encoded.into_iter().enumerate() {
            if !seen.insert(sha256(&der)) {
                continue;
            }
            let certificate = Self::from_der(der).map_err(|cause| CertificateError::Malformed {
                position: index + 1,
                cause,
            })?;
            all.push(certificate);
        }
        Ok(all)
    }

    pub fn der(&self) -> &[u8] {
        &self.der
    }

    pub fn to_pem(&self) -> String {
        pem::encode(LABEL, &self.der)
    }

    /// Whether both OpenSSL and Go would link this certificate to `issuer`.
    pub fn is_issued_by(&self, issuer: &Self) -> bool {
        self.names_as_issuer(issuer) && self.is_signed_by(&issuer.key)
    }

    /// As `is_issued_by`, without the check of the signature.
    pub fn names_as_issuer(&self, issuer: &Self) -> bool {
        self.issuer == issuer.subject && self.points_at(issuer)
    }

    pub(super) fn is_signed_by(&self, key: &PublicKey) -> bool {
        match (Signed::from_der(&self.der), self.algorithm) {
            (Ok(signed), Ok(algorithm)) => key.has_signed(&signed, algorithm),
            _ => false,
        }
    }

    /// The extensions are parsed on demand, since thousands of certificates are held and few are looked into.
    pub(super) fn extensions(&self) -> Vec<Extension> {
        let tbs = Signed::from_der(&self.der).and_then(|signed| signed.body.decode_as::<Tbs>());
        tbs.ok().and_then(|tbs| tbs.extensions).unwrap_or_default()
    }

    pub fn alt_names(&self) -> Vec<AltName> {
        let names = csr::general_names(&self.extensions()).unwrap_or_default();
        let read = |name| AltName::from_asn1(name).ok();
        names.iter().filter_map(read).collect()
    }

    /// Its alternative names as messages show them, such as `DNS:example.com`.
    pub fn alt_name_texts(&self) -> Vec<String> {
        self.alt_names().iter().map(AltName::to_string).collect()
    }

    /// The OID of a critical extension that verifiers do not know, if it has one.
    pub(super) fn unknown_critical_extension(&self) -> Option<String> {
        let is_understood =
            |one: &Extension| UNDERSTOOD.iter().any(|id| asn1::is_oid(&one.id, *id));
        let mut all = self.extensions().into_iter();
        let unknown = all.find(|one| one.critical && !is_understood(one))?;
        Some(super::oid::dotted(&unknown.id))
    }

    /// Whether each part of the authority key identifier fits `issuer`, as OpenSSL demands.
    fn points_at(&self, issuer: &Self) -> bool {
        let Ok(authority) = asn1::decode::<AuthorityKeyIdentifier>(&self.extensions()) else {
            return false;
        };
        let authority = authority.unwrap_or_default();
        let identifier = authority.key_identifier.as_ref().map(|id| id.as_bytes());
        let mut names = authority.issuer.iter().flatten();
        let name = names.find_map(|name| DistinguishedName::from_der(name.value()).ok());
        agree(identifier, issuer.key_identifier.as_deref())
            && (authority.serial).is_none_or(|serial| serial.as_bytes() == issuer.serial)
            && name.is_none_or(|name| name.folds_like(&issuer.issuer))
    }

    /// Whether it is self-signed. Verifiers do not check a root's own signature, so an algorithm
    /// that we cannot verify is no obstacle.
    pub fn is_root(&self) -> bool {
        let is_readable = |algorithm| self.key.can_verify(algorithm);
        self.issuer.folds_like(&self.subject)
            && self.points_at(self)
            && (!self.algorithm.is_ok_and(is_readable) || self.is_signed_by(&self.key))
    }

    /// Whether it may sign certificates. Version 1 has no extension to say so, and verifiers take
    /// it for a CA only as a root.
    pub(super) fn can_issue(&self) -> bool {
        (self.is_ca && self.may_sign_certificates) || (self.is_version_1 && self.is_root())
    }

    pub(super) fn check_algorithm(&self) -> Result<(), AlgorithmError> {
        match self.algorithm?.hash() {
            Some(Hash::Sha1) => Err(AlgorithmError::Sha1),
            _ => Ok(()),
        }
    }

    /// Whether what one of the two issued also chains to the other.
    pub fn is_same_ca(&self, other: &Self) -> bool {
        let identifier = self.key_identifier.as_deref();
        self.key == other.key
            && self.subject == other.subject
            && agree(identifier, other.key_identifier.as_deref())
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.validity.not_after <= now
    }
}

/// Verifiers compare key identifiers only where both certificates have one.
fn agree(one: Option<&[u8]>, other: Option<&[u8]>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

pub fn to_pem(certificates: &[Certificate]) -> String {
    certificates.iter().map(Certificate::to_pem).collect()
}
