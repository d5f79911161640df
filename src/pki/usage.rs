//! cert-manager's and Kubernetes' usage names, as key usages and extended key usages.

use std::fmt;

use der::asn1::Any;
use der::flagset::FlagSet;
use der::oid::ObjectIdentifier;
use x509_cert::ext::pkix::ExtendedKeyUsage;
use x509_cert::ext::pkix::KeyUsages::{self, *};

use super::asn1::{self, Extension, is_oid};
use super::key::KeyKind;

const fn oid(text: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(text)
}

pub(super) const ANY_PURPOSE: ObjectIdentifier = oid("2.5.29.37.0");
const SERVER_AUTH: ObjectIdentifier = oid("1.3.6.1.5.5.7.3.1");
const CLIENT_AUTH: ObjectIdentifier = oid("1.3.6.1.5.5.7.3.2");
pub(super) const TLS_PURPOSES: [ObjectIdentifier; 2] = [SERVER_AUTH, CLIENT_AUTH];
const TIMESTAMPING: ObjectIdentifier = oid("1.3.6.1.5.5.7.3.8");
const OCSP_SIGNING: ObjectIdentifier = oid("1.3.6.1.5.5.7.3.9");

const KEY_USAGES: [(&str, KeyUsages); 10] = [
    ("signing", DigitalSignature),
    ("digital signature", DigitalSignature),
    ("content commitment", NonRepudiation),
    ("key encipherment", KeyEncipherment),
    ("key agreement", KeyAgreement),
    ("data encipherment", DataEncipherment),
    ("cert sign", KeyCertSign),
    ("crl sign", CRLSign),
    ("encipher only", EncipherOnly),
    ("decipher only", DecipherOnly),
];

const PURPOSES: [(&str, ObjectIdentifier); 13] = [
    ("any", ANY_PURPOSE),
    ("server auth", SERVER_AUTH),
    ("client auth", CLIENT_AUTH),
    ("code signing", oid("1.3.6.1.5.5.7.3.3")),
    ("email protection", oid("1.3.6.1.5.5.7.3.4")),
    ("s/mime", oid("1.3.6.1.5.5.7.3.4")),
    ("ipsec end system", oid("1.3.6.1.5.5.7.3.5")),
    ("ipsec tunnel", oid("1.3.6.1.5.5.7.3.6")),
    ("ipsec user", oid("1.3.6.1.5.5.7.3.7")),
    ("timestamping", TIMESTAMPING),
    ("ocsp signing", OCSP_SIGNING),
    ("microsoft sgc", oid("1.3.6.1.4.1.311.10.3.3")),
    ("netscape sgc", oid("2.16.840.1.113730.4.1")),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the usage {0:?} is unknown; use cert-manager's names, such as \"server auth\"")]
pub struct UnknownUsage(String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usages {
    key: FlagSet<KeyUsages>,
    purposes: Vec<ObjectIdentifier>,
}

impl Usages {
    /// No names at all means cert-manager's default.
    pub fn parse(names: &[impl AsRef<str>]) -> Result<Self, UnknownUsage> {
        let mut usages = Self {
            key: FlagSet::default(),
            purposes: Vec::new(),
        };
        if names.is_empty() {
            usages.key = DigitalSignature | KeyEncipherment;
        }
        for name in names.iter().map(AsRef::as_ref) {
            if let Some((_, usage)) = KEY_USAGES.iter().find(|row| row.0 == name) {
                usages.key |= *usage;
            } else if let Some((_, purpose)) = PURPOSES.iter().find(|row| row.0 == name) {
                if !usages.purposes.contains(purpose) {
                    usages.purposes.push(*purpose);
                }
            } else {
                return Err(UnknownUsage(super::name::abridge(name)));
            }
        }
        Ok(usages)
    }

    /// `purposes` are names of extended usages.
    pub fn for_tls(has_digital_signature: bool, purposes: &[&str]) -> Self {
        let key = has_digital_signature.then_some(DigitalSignature);
        let usages = Self {
            key: key.map(FlagSet::from).unwrap_or_default(),
            purposes: Vec::new(),
        };
        usages.with_purposes(purposes)
    }

    pub fn known_names() -> impl Iterator<Item = &'static str> {
        (KEY_USAGES.iter().map(|row| row.0)).chain(PURPOSES.iter().map(|row| row.0))
    }

    /// The names of these usages, with both names where one has two.
    pub(super) fn names(&self) -> Vec<&'static str> {
        let key = KEY_USAGES.iter().filter(|row| self.key.contains(row.1));
        let purposes = PURPOSES.iter().filter(|row| self.purposes.contains(&row.1));
        (key.map(|row| row.0).chain(purposes.map(|row| row.0))).collect()
    }

    /// Adds the extended usages of those names.
    pub(super) fn with_purposes(mut self, names: &[&str]) -> Self {
        let added = PURPOSES.iter().filter(|row| names.contains(&row.0));
        self.purposes.extend(added.map(|row| row.1));
        self
    }

    pub fn with_cert_sign(mut self) -> Self {
        self.key |= KeyCertSign;
        self
    }

    pub(super) fn has_cert_sign(&self) -> bool {
        self.key.contains(KeyCertSign)
    }

    /// The first usage that lets its holder speak for the CA.
    pub(super) fn ca_power(&self) -> Option<&'static str> {
        [
            ("cert sign", self.has_cert_sign()),
            ("crl sign", self.key.contains(CRLSign)),
            ("ocsp signing", self.purposes.contains(&OCSP_SIGNING)),
        ]
        .into_iter()
        .find_map(|(name, asked)| asked.then_some(name))
    }

    pub(super) fn purposes(&self) -> &[ObjectIdentifier] {
        &self.purposes
    }

    /// Whether the extended key usage must be critical. RFC 3161 demands that for time stamps.
    pub(super) fn needs_critical_purposes(&self) -> bool {
        self.purposes.contains(&TIMESTAMPING)
    }

    /// The names of those among a CSR's own usages that these leave out.
    pub(super) fn lacking(&self, key: FlagSet<KeyUsages>, purposes: &[Any]) -> Vec<String> {
        let key_name = |usage| KEY_USAGES.iter().rfind(|row| row.1 == usage);
        let keys = (key - self.key).into_iter().filter_map(key_name);
        let is_lacking = |id: &&Any| !self.purposes.iter().any(|purpose| is_oid(id, *purpose));
        keys.map(|row| format!("{:?}", row.0))
            .chain(purposes.iter().filter(is_lacking).map(describe))
            .collect()
    }

    /// The key usages asked for, less those that RFC 5280, 3279, 8813, 9295 and 9881 forbid here.
    pub(super) fn key_usages(&self, kind: KeyKind, is_ca: bool) -> FlagSet<KeyUsages> {
        let mut kept = self.key;
        if !kind.can_encipher() {
            kept -= KeyEncipherment | DataEncipherment;
        }
        if !kind.can_agree_on_keys() {
            kept -= KeyAgreement;
        }
        if !kept.contains(KeyAgreement) {
            kept -= EncipherOnly | DecipherOnly;
        }
        if !is_ca {
            kept -= KeyCertSign;
        }
        // Leaving the extension out would allow every usage.
        if kept.is_empty() && !self.key.is_empty() {
            kept |= DigitalSignature;
        }
        kept
    }
}

/// The extended usages that a CSR limits itself to. Empty if they cannot be read.
pub struct CsrPurposes(pub(super) Vec<Any>);

impl CsrPurposes {
    pub(super) fn among(extensions: &[Extension]) -> Option<Self> {
        let extension = asn1::find::<ExtendedKeyUsage>(extensions)?;
        Some(Self(extension.decode().unwrap_or_default()))
    }

    pub(super) fn has_any_of(&self, usages: &Usages) -> bool {
        let has = |purpose| self.0.iter().any(|id| is_oid(id, purpose));
        (usages.purposes.iter()).any(|purpose| has(*purpose) || has(ANY_PURPOSE))
    }
}

impl fmt::Display for CsrPurposes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 8;
        if self.0.is_empty() {
            return f.write_str("a malformed list");
        }
        let names: Vec<_> = self.0.iter().take(MOST_SHOWN).map(describe).collect();
        f.write_str(&names.join(", "))
    }
}

fn describe(purpose: &Any) -> String {
    match PURPOSES.iter().find(|row| is_oid(purpose, row.1)) {
        Some(row) => format!("{:?}", row.0),
        None => super::oid::dotted(purpose),
    }
}

pub(super) fn known_purposes(ids: &[Any]) -> Vec<ObjectIdentifier> {
    let is_listed = |purpose: &ObjectIdentifier| ids.iter().any(|id| is_oid(id, *purpose));
    PURPOSES.iter().map(|row| row.1).filter(is_listed).collect()
}

pub(super) fn purpose_name(purpose: ObjectIdentifier) -> &'static str {
    let row = PURPOSES.iter().find(|row| row.1 == purpose);
    row.map_or("unknown", |row| row.0)
}
