//! Reads a CSR, proves that its sender holds the key, and keeps only the fields that we copy.

use der::asn1::Any;
use der::oid::db::rfc5912::ID_EXTENSION_REQ;
use der::{Decode, Tag, Tagged};
use x509_cert::ext::pkix::SubjectAltName;

use super::asn1::{self, BasicConstraints, CsrInfo, Extension, Signed};
use super::constraints::NameConstraints;
use super::key::{AlgorithmError, Hash, KeyError, KeyKind, PublicKey, SignatureAlgorithm};
use super::name::{AltName, DistinguishedName};
use super::pem::{self, PemError};

pub const MAX_CSR_BYTES: usize = 256 * 1024;
const MOST_NAMES: usize = 2000;
pub const CSR_LABEL: &str = "CERTIFICATE REQUEST";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CsrError {
    #[error("the CSR is oversized: too large at more than 256 KiB; ask for fewer names")]
    Oversized,
    #[error(
        "the CSR has {0} subject alternative names, and the limit is 2,000; split them over \
         several certificates, or use a wildcard"
    )]
    TooManyNames(usize),
    #[error("the CSR {0}; send a whole PEM certificate request")]
    Pem(#[from] PemError),
    #[error("the CSR is malformed or cut short ({0}); make it again")]
    Malformed(#[from] der::Error),
    #[error("the CSR has {0}, and make the CSR again")]
    Key(#[from] KeyError),
    #[error("the CSR is signed with {0}")]
    Algorithm(#[from] AlgorithmError),
    #[error("the CSR has a bad signature, which its own key does not verify; make it again")]
    BadSignature,
    #[error("the CSR has more than one PEM block; send the certificate request alone")]
    SeveralBlocks,
    #[error("the CSR's extension request is not a set of one list; make it again")]
    AmbiguousExtensions,
    #[error("the CSR asks for one extension twice; make it again with each extension once")]
    RepeatedExtension,
    #[error("the CSR names nothing; give it a subject or a subject alternative name")]
    Nameless,
    #[error("the CSR has an empty subject alternative name; remove it")]
    EmptyName,
    #[error("the CSR's subject alternative name number {position} {flaw}; correct it")]
    BadAltName { position: usize, flaw: &'static str },
}

/// A CSR while it waits: its DER, which is two thirds the size of its PEM, or why it has none.
#[derive(Debug, PartialEq, Eq)]
pub struct UncheckedCsr(Result<Box<[u8]>, Box<CsrError>>);

impl UncheckedCsr {
    pub fn from_pem(text: &[u8]) -> Self {
        Self(unwrap_pem(text).map(Vec::into).map_err(Box::new))
    }

    /// About what it takes of the heap.
    pub fn bytes(&self) -> usize {
        match &self.0 {
            Ok(der) => der.len(),
            Err(error) => size_of::<CsrError>() + error.to_string().len(),
        }
    }

    pub fn verify(&self) -> Result<VerifiedCsr, CsrError> {
        VerifiedCsr::from_der(self.0.as_ref().map_err(|error| CsrError::clone(error))?)
    }
}

/// A CSR whose signature has been checked.
#[derive(Debug)]
pub struct VerifiedCsr {
    pub(super) subject: DistinguishedName,
    pub key: PublicKey,
    pub(super) key_kind: KeyKind,
    pub(super) alt_names: Vec<AltName>,
    /// All that it asks for, though few are copied.
    pub(super) extensions: Vec<Extension>,
    pub(super) name_constraints: Option<NameConstraints>,
    pub(super) path_len: Option<u8>,
}

impl VerifiedCsr {
    #[cfg(test)]
    pub fn parse(text: &[u8]) -> Result<Self, CsrError> {
        UncheckedCsr::from_pem(text).verify()
    }

    fn from_der(der: &[u8]) -> Result<Self, CsrError> {
        let signed = Signed::from_der(der)?;
        let info: CsrInfo = signed.body.decode_as()?;
        let extensions = requested_extensions(&info)?;
        let key = PublicKey::new(info.public_key)?;
        let key_kind = key.kind()?;
        let algorithm = SignatureAlgorithm::from_identifier(&signed.algorithm)?;
        if algorithm.hash() == Some(Hash::Sha1) && !key.can_verify(algorithm) {
            return Err(AlgorithmError::Sha1.into());
        }
        if !key.has_signed(&signed, algorithm) {
            return Err(CsrError::BadSignature);
        }

        let subject = DistinguishedName::from_asn1(info.subject)?;
        let alt_names = alt_names(&extensions)?;
        if subject.is_empty() && alt_names.is_empty() {
            return Err(CsrError::Nameless);
        }
        if alt_names.iter().any(is_empty) {
            return Err(CsrError::EmptyName);
        }
        Ok(Self {
            subject,
            key,
            key_kind,
            alt_names,
            name_constraints: NameConstraints::from_extensions(&extensions)?,
            path_len: asn1::decode::<BasicConstraints>(&extensions)?
                .and_then(|basic| basic.path_len()),
            extensions,
        })
    }
}

pub(super) fn unwrap_pem(text: &[u8]) -> Result<Vec<u8>, CsrError> {
    if text.len() > MAX_CSR_BYTES {
        return Err(CsrError::Oversized);
    }
    let mut blocks = pem::decode(text, &[CSR_LABEL, "NEW CERTIFICATE REQUEST"])?;
    // An approver reads the first block, and we must sign what it approved.
    if blocks.len() > 1 {
        return Err(CsrError::SeveralBlocks);
    }
    Ok(blocks.pop().unwrap_or_default())
}

pub(super) fn general_names(extensions: &[Extension]) -> der::Result<Vec<Any>> {
    asn1::find::<SubjectAltName>(extensions).map_or(Ok(Vec::new()), Extension::decode)
}

fn alt_names(extensions: &[Extension]) -> Result<Vec<AltName>, CsrError> {
    let names = general_names(extensions)?;
    if names.len() > MOST_NAMES {
        return Err(CsrError::TooManyNames(names.len()));
    }
    let read = |(name, position)| {
        AltName::from_asn1(name).map_err(|flaw| CsrError::BadAltName { position, flaw })
    };
    names.iter().zip(1..).map(read).collect()
}

fn is_empty(name: &AltName) -> bool {
    matches!(name, AltName::Dns(text) | AltName::Email(text) | AltName::Uri(text) if text.is_empty())
}

fn requested_extensions(info: &CsrInfo) -> Result<Vec<Extension>, CsrError> {
    let mut extensions = Vec::new();
    for attribute in info.attributes.iter().flatten() {
        if asn1::is_oid(&attribute.id, ID_EXTENSION_REQ) {
            let values: Vec<Any> = asn1::decode_implicit(&attribute.values)?;
            // Go, and so an approver, reads only the first member, and only of a SET.
            if attribute.values.tag() != Tag::Set || values.len() > 1 {
                return Err(CsrError::AmbiguousExtensions);
            }
            for value in values {
                extensions.extend(value.decode_as::<Vec<Extension>>()?);
            }
        }
    }
    // An approver and we must not each read a different copy.
    if asn1::has_repeats(&extensions) {
        return Err(CsrError::RepeatedExtension);
    }
    Ok(extensions)
}

#[cfg(test)]
mod tests;
