//! Distinguished names that keep their bytes, and subject alternative names.

use std::fmt;
use std::net::IpAddr;

use der::asn1::{Any, BmpString, PrintableStringRef, Utf8StringRef};
use der::oid::ObjectIdentifier;
use der::oid::db::{DB, rfc3280, rfc4519};
use der::{Decode, Encode, Tag, Tagged};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::{RdnSequence, RelativeDistinguishedName};

use super::asn1::{self, NameAttribute, OtherName};
use super::oid;

/// An email address in an otherName, which OpenSSL holds to the constraints on email addresses.
const UTF8_MAILBOX: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.8.9");

/// Shortens a user's value so that a message quoting it stays readable.
pub fn abridge(value: &str) -> String {
    const LONGEST: usize = 300;
    match value.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value.to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Country,
    Province,
    Locality,
    StreetAddress,
    PostalCode,
    Organization,
    OrganizationalUnit,
    CommonName,
    SerialNumber,
}

impl Field {
    /// The OID, and the most characters that RFC 5280 and X.520 allow.
    fn parts(self) -> (ObjectIdentifier, usize) {
        match self {
            Self::Country => (rfc4519::C, 2),
            Self::Province => (rfc4519::ST, 128),
            Self::Locality => (rfc4519::L, 128),
            Self::StreetAddress => (rfc4519::STREET, 128),
            Self::PostalCode => (rfc4519::POSTAL_CODE, 16),
            Self::Organization => (rfc4519::O, 64),
            Self::OrganizationalUnit => (rfc4519::OU, 64),
            Self::CommonName => (rfc4519::CN, 64),
            Self::SerialNumber => (rfc4519::SERIAL_NUMBER, 64),
        }
    }

    /// Why RFC 5280 would not take `value` here, if it would not.
    pub fn objection(self, value: &str) -> Option<String> {
        let longest = self.parts().1;
        let printable = PrintableStringRef::new(value).is_ok();
        let rule = match self {
            Self::Country if value.len() != 2 || !printable => "a two-letter code".to_owned(),
            Self::SerialNumber if !printable => "letters, digits and '()+,-./:=?".to_owned(),
            _ if value.contains('\0') => "free of NUL characters".to_owned(),
            _ if value.chars().count() > longest => format!("at most {longest} characters"),
            _ => return None,
        };
        Some(format!("{self:?} {:?} must be {rule}", abridge(value)))
    }
}

/// A subject or an issuer. It is decoded on demand: thousands are kept, and few are looked into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DistinguishedName(Any);

/// A name as OpenSSL compares it: with no regard to string types, letter case or spacing.
pub(super) type Folded = Vec<Vec<(Vec<u8>, String)>>;

fn read_rdns(encoded: &Any) -> der::Result<Vec<Vec<NameAttribute>>> {
    let read = |set: &Any| {
        set.tag().assert_eq(Tag::Set)?;
        asn1::decode_implicit(set)
    };
    encoded.decode_as::<Vec<Any>>()?.iter().map(read).collect()
}

impl DistinguishedName {
    pub(super) fn from_asn1(encoded: Any) -> der::Result<Self> {
        read_rdns(&encoded)?;
        Ok(Self(encoded))
    }

    pub(super) fn from_der(der: &[u8]) -> der::Result<Self> {
        Self::from_asn1(Any::from_der(der)?)
    }

    /// One RDN per field, as a PrintableString where the value fits one.
    pub fn build(fields: &[(Field, &str)]) -> der::Result<Self> {
        let mut sequence = RdnSequence::default();
        for (field, text) in fields {
            let value = match PrintableStringRef::new(text) {
                Ok(printable) => Any::encode_from(&printable)?,
                Err(_) => Any::encode_from(&Utf8StringRef::new(text)?)?,
            };
            let attribute = AttributeTypeAndValue {
                oid: field.parts().0,
                value,
            };
            sequence.push(RelativeDistinguishedName::try_from(vec![attribute])?);
        }
        Self::from_asn1(Any::encode_from(&sequence)?)
    }

    pub(super) fn to_asn1(&self) -> Any {
        self.0.clone()
    }

    pub fn is_empty(&self) -> bool {
        self.0.value().is_empty()
    }

    pub(super) fn rdns(&self) -> Vec<Vec<NameAttribute>> {
        read_rdns(&self.0).unwrap_or_default()
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = NameAttribute> + use<> {
        self.rdns().into_iter().flatten()
    }

    /// Whether both say the same, whatever their string types and order.
    pub fn reads_like(&self, other: &Self) -> bool {
        let attributes = |name: &Self| {
            let read = |a: NameAttribute| (a.id.value().to_vec(), text(&a.value));
            let mut all: Vec<_> = name.attributes().map(read).collect();
            all.sort();
            all
        };
        self == other || attributes(self) == attributes(other)
    }

    pub(super) fn folded(&self) -> Folded {
        let fold = |attribute: &NameAttribute| {
            let value = text(&attribute.value).to_ascii_lowercase();
            let words: Vec<_> = value.split_ascii_whitespace().collect();
            (attribute.id.value().to_vec(), words.join(" "))
        };
        let fold_rdn = |rdn: &Vec<NameAttribute>| {
            let mut all: Vec<_> = rdn.iter().map(fold).collect();
            all.sort();
            all
        };
        self.rdns().iter().map(fold_rdn).collect()
    }

    /// Whether OpenSSL takes both for one name. Go also needs them to be equal.
    pub(super) fn folds_like(&self, other: &Self) -> bool {
        self == other || self.folded() == other.folded()
    }

    pub fn field(&self, field: Field) -> impl Iterator<Item = String> {
        self.values(field.parts().0)
    }

    pub(super) fn common_names(&self) -> impl Iterator<Item = String> {
        self.values(rfc4519::CN)
    }

    pub(super) fn email_addresses(&self) -> impl Iterator<Item = String> {
        self.values(rfc3280::EMAIL_ADDRESS)
    }

    pub(super) fn values(&self, oid: ObjectIdentifier) -> impl Iterator<Item = String> {
        self.attributes()
            .filter(move |a| asn1::is_oid(&a.id, oid))
            .map(|a| text(&a.value))
    }
}

/// As RFC 4514 writes it: the last RDN first.
impl fmt::Display for DistinguishedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe_rdn = |rdn: &Vec<_>| rdn.iter().map(describe).collect::<Vec<_>>().join("+");
        let rdns: Vec<_> = self.rdns().iter().rev().map(describe_rdn).collect();
        f.write_str(&rdns.join(","))
    }
}

/// An attribute as RFC 4514 writes it. The value goes through a UTF8String, since x509-cert prints
/// other string types in hex.
pub(super) fn describe(attribute: &NameAttribute) -> String {
    let text = text(&attribute.value);
    let value = Any::new(Tag::Utf8String, text.as_bytes());
    match (attribute.id.decode_as(), value) {
        (Ok(oid), Ok(value)) if DB.by_oid(&oid).is_some() => {
            AttributeTypeAndValue { oid, value }.to_string()
        }
        _ => format!("{}={text:?}", oid::dotted(&attribute.id)),
    }
}

/// What a verifier would read. Strings that we cannot decode keep their control bytes, and are
/// never signed.
pub(super) fn text(value: &Any) -> String {
    match value.decode_as::<BmpString>() {
        Ok(wide) if value.tag() == Tag::BmpString => wide.to_string(),
        _ if value.tag() == Tag::TeletexString => {
            value.value().iter().copied().map(char::from).collect()
        }
        _ => String::from_utf8_lossy(value.value()).into_owned(),
    }
}

/// A subject alternative name.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum AltName {
    #[strum(to_string = "DNS:{0}")]
    Dns(String),
    #[strum(to_string = "email:{0}")]
    Email(String),
    #[strum(to_string = "URI:{0}")]
    Uri(String),
    #[strum(to_string = "IP:{0}")]
    Ip(IpAddr),
    #[strum(to_string = "directoryName:{0}")]
    Directory(DistinguishedName),
    /// A name of a kind that has no matching rules here.
    #[strum(to_string = "{kind}:{value}")]
    Other {
        /// As ASN.1 calls it.
        kind: &'static str,
        is_mailbox: bool,
        /// For messages and the audit line.
        value: String,
    },
}

fn opaque(kind: &'static str, value: String, is_mailbox: bool) -> AltName {
    AltName::Other {
        kind,
        is_mailbox,
        value,
    }
}

impl AltName {
    /// Reads a GeneralName. x509-cert's own refuses a large OID, and gives no cause for bad text.
    pub(super) fn from_asn1(name: &Any) -> Result<Self, &'static str> {
        const UNKNOWN: &str = "is of no kind that verifiers read";
        let Tag::ContextSpecific {
            constructed,
            number,
        } = name.tag()
        else {
            return Err(UNKNOWN);
        };
        let text = || String::from_utf8_lossy(name.value()).into_owned();
        match (number.value(), constructed) {
            (0, true) => other_name(name).ok_or("is an otherName with a malformed type or value"),
            (1, false) => Ok(Self::Email(text())),
            (2, false) => Ok(Self::Dns(text())),
            (4, true) => DistinguishedName::from_der(name.value())
                .map(Self::Directory)
                .map_err(|_| "is a malformed directoryName"),
            (5, true) => {
                let read = name.to_der().and_then(|der| GeneralName::from_der(&der));
                read.map_err(|_| "is a malformed ediPartyName")?;
                let value = format!("#{}", hex::encode(name.value()));
                Ok(opaque("ediPartyName", value, false))
            }
            (6, false) => Ok(Self::Uri(text())),
            (7, false) => (ip_address(name.value()).map(Self::Ip))
                .ok_or("is an IP address of neither 4 nor 16 bytes"),
            (8, false) => (Any::new(Tag::ObjectIdentifier, name.value()).ok())
                .filter(|id| oid::numbers(id).is_some())
                .map(|id| opaque("registeredID", oid::dotted(&id), false))
                .ok_or("is a malformed registeredID"),
            _ => Err(UNKNOWN),
        }
    }
}

/// OpenSSL reads the value as far as its type goes, and refuses the certificate if it cannot.
fn other_name(name: &Any) -> Option<AltName> {
    let OtherName { id, value } = asn1::decode_implicit(name).ok()?;
    let is_sound = match value.tag() {
        Tag::Boolean => value.decode_as::<bool>().is_ok(),
        Tag::Null => value.is_null(),
        Tag::Integer | Tag::Enumerated => Any::new(Tag::Integer, value.value())
            .is_ok_and(|number| number.decode_as::<der::asn1::Int>().is_ok()),
        Tag::BitString => value.decode_as::<der::asn1::BitString>().is_ok(),
        Tag::ObjectIdentifier => oid::numbers(&value).is_some(),
        Tag::BmpString => value.decode_as::<BmpString>().is_ok(),
        _ => true,
    };
    let is_mailbox = asn1::is_oid(&id, UTF8_MAILBOX);
    let shown = match value.tag() {
        Tag::Utf8String | Tag::Ia5String | Tag::PrintableString => format!("{:?}", text(&value)),
        _ => format!("#{}", hex::encode(value.to_der().ok()?)),
    };
    let shown = format!("{}={shown}", oid::dotted(&id));
    (is_sound && oid::numbers(&id).is_some()).then(|| opaque("otherName", shown, is_mailbox))
}

pub(super) fn ip_address(octets: &[u8]) -> Option<IpAddr> {
    let v4 = <[u8; 4]>::try_from(octets).map(IpAddr::from);
    v4.or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from))
        .ok()
}

/// Whether a common name is made of nothing but what host names are made of.
pub(super) fn is_host_shaped(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_*.".contains(c))
}
