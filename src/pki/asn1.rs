//! The outer ASN.1 shapes of certificates and CSRs.
//!
//! x509-cert's types re-sort names, and refuse 21-octet serials, dates before 1970 and long OIDs.
//! These keep such fields as they were encoded, and leave the rest to x509-cert.

use der::asn1::{Any, BitString, Int, OctetString, Uint};
use der::oid::{AssociatedOid, ObjectIdentifier};
use der::{DecodeOwned, Encode, Sequence, Tagged};
use x509_cert::ext::pkix::SubjectKeyIdentifier;
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

pub const X509_V3: u8 = 2;

/// A certificate or a CSR.
#[derive(Sequence)]
pub struct Signed {
    pub body: Any,
    pub algorithm: AlgorithmIdentifierOwned,
    pub signature: BitString,
}

#[derive(Sequence)]
pub struct Tbs {
    #[asn1(context_specific = "0", default = "Default::default")]
    pub version: u8,
    pub serial: Int,
    pub algorithm: AlgorithmIdentifierOwned,
    pub issuer: Any,
    pub validity: Validity,
    pub subject: Any,
    pub public_key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    pub issuer_unique_id: Option<BitString>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    pub subject_unique_id: Option<BitString>,
    #[asn1(context_specific = "3", optional = "true")]
    pub extensions: Option<Vec<Extension>>,
}

#[derive(Sequence)]
pub struct Validity {
    pub not_before: Any,
    pub not_after: Any,
}

#[derive(Sequence)]
pub struct CsrInfo {
    pub version: u8,
    pub subject: Any,
    pub public_key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    pub attributes: Option<Vec<Attribute>>,
}

#[derive(Sequence)]
pub struct Attribute {
    pub id: Any,
    pub values: Any,
}

/// One part of a distinguished name.
#[derive(Sequence)]
pub struct NameAttribute {
    pub id: Any,
    pub value: Any,
}

#[derive(Sequence)]
pub struct OtherName {
    pub id: Any,
    #[asn1(context_specific = "0")]
    pub value: Any,
}

#[derive(Default, Sequence)]
pub struct AuthorityKeyIdentifier {
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    pub key_identifier: Option<OctetString>,
    /// With `serial`, this names one certificate of the CA: by that certificate's own issuer.
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    pub issuer: Option<Vec<Any>>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    pub serial: Option<Int>,
}

impl AssociatedOid for AuthorityKeyIdentifier {
    const OID: ObjectIdentifier = der::oid::db::rfc5280::ID_CE_AUTHORITY_KEY_IDENTIFIER;
}

/// Basic constraints as we read them. x509-cert's type refuses a path length above 255.
#[derive(Sequence)]
pub struct BasicConstraints {
    #[asn1(default = "Default::default")]
    pub ca: bool,
    path_len: Option<Uint>,
}

impl AssociatedOid for BasicConstraints {
    const OID: ObjectIdentifier = der::oid::db::rfc5280::ID_CE_BASIC_CONSTRAINTS;
}

impl BasicConstraints {
    /// A path length above 255 counts as 255, which no chain comes near.
    pub fn path_len(&self) -> Option<u8> {
        self.path_len.as_ref().map(|len| match len.as_bytes() {
            [] => 0,
            [len] => *len,
            _ => u8::MAX,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Sequence)]
pub struct Extension {
    pub id: Any,
    #[asn1(default = "Default::default")]
    pub critical: bool,
    pub value: OctetString,
}

impl Extension {
    pub fn new<T: AssociatedOid + Encode>(value: &T, critical: bool) -> der::Result<Self> {
        Self::with_id(T::OID, value, critical)
    }

    pub fn with_id(id: ObjectIdentifier, value: &impl Encode, critical: bool) -> der::Result<Self> {
        Ok(Self {
            id: Any::encode_from(&id)?,
            critical,
            value: OctetString::new(value.to_der()?)?,
        })
    }

    pub fn subject_key_identifier(identifier: Vec<u8>) -> der::Result<Self> {
        Self::new(&SubjectKeyIdentifier(OctetString::new(identifier)?), false)
    }

    pub fn authority_key_identifier(identifier: &[u8]) -> der::Result<Self> {
        let authority = AuthorityKeyIdentifier {
            key_identifier: Some(OctetString::new(identifier)?),
            ..Default::default()
        };
        Self::new(&authority, false)
    }

    pub fn decode<T: DecodeOwned<Error = der::Error>>(&self) -> der::Result<T> {
        T::from_der(self.value.as_bytes())
    }
}

pub fn is_oid(id: &Any, oid: ObjectIdentifier) -> bool {
    id.tag() == der::Tag::ObjectIdentifier && id.value() == oid.as_bytes()
}

pub fn find<T: AssociatedOid>(extensions: &[Extension]) -> Option<&Extension> {
    find_by_id(extensions, T::OID)
}

pub fn find_by_id(extensions: &[Extension], id: ObjectIdentifier) -> Option<&Extension> {
    extensions.iter().find(|found| is_oid(&found.id, id))
}

pub fn decode<T>(extensions: &[Extension]) -> der::Result<Option<T>>
where
    T: AssociatedOid + DecodeOwned<Error = der::Error>,
{
    find::<T>(extensions).map(Extension::decode).transpose()
}

pub fn has_repeats(extensions: &[Extension]) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    !extensions.iter().all(|one| seen.insert(one.id.value()))
}

/// Reads a SEQUENCE that bears another tag, or the members of a SET in the order written.
pub fn decode_implicit<T: DecodeOwned<Error = der::Error>>(tagged: &Any) -> der::Result<T> {
    T::from_der(&Any::new(der::Tag::Sequence, tagged.value())?.to_der()?)
}
