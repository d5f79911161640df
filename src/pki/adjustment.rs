//! What a requester should know about a certificate that was issued all the same.

use der::oid::db::DB;
use der::oid::db::rfc5280 as id;
use der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage, SubjectKeyIdentifier};

use super::asn1::{self, BasicConstraints, Extension};
use super::chain::Caveat;
use super::csr::VerifiedCsr;
use super::name::{AltName, abridge};
use super::oid;
use super::policy::Terms;
use super::time::Time;
use super::usage::CsrPurposes;

/// One warning about a certificate. Its name as a `&str` is the reason of its Event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
pub enum Adjustment {
    #[error(
        "the certificate's life was cut to {to}, when its CA's chain expires; renew the \
         CA, or ask for a shorter duration"
    )]
    LifetimeCut { to: Time },
    #[error("the usage \"cert sign\" was left out, since RFC 5280 allows it only with isCA")]
    #[strum(serialize = "UsageDropped")]
    CertSignDropped,
    #[error(
        "these usages in the CSR were left out, since only those in the request's \
         spec.usages count: {names}"
    )]
    #[strum(serialize = "UsageDropped")]
    UsagesDropped { names: String },
    #[error(
        "these extensions in the CSR were left out, since only its names and, with isCA, \
         its constraints are copied: {names}"
    )]
    #[strum(serialize = "ExtensionDropped")]
    ExtensionsDropped { names: String },
    #[error(
        "the DNS name {name:?} ends in a dot, so most clients will not match it; remove the dot"
    )]
    FinalDot { name: String },
    #[error(
        "the CA has an empty subject, which RFC 5280 forbids, so verifiers may refuse \
         what it signs; give it a common name"
    )]
    #[strum(serialize = "EmptySubject")]
    NamelessCa,
    #[error(transparent)]
    #[strum(serialize = "RefusedBySomeClients")]
    Chain(Caveat),
}

impl Adjustment {
    /// The adjustments that do not depend on the chain.
    pub(super) fn all_for(csr: &VerifiedCsr, terms: &Terms) -> impl Iterator<Item = Self> {
        let final_dot = csr.alt_names.iter().find_map(|name| match name {
            AltName::Dns(dns) if dns.ends_with('.') => Some(abridge(dns)),
            _ => None,
        });
        [
            (terms.usages.has_cert_sign() && !terms.is_ca).then_some(Self::CertSignDropped),
            dropped_usages(csr, terms),
            dropped_extensions(csr, terms),
            final_dot.map(|name| Self::FinalDot { name }),
            (terms.is_ca && csr.subject.is_empty()).then_some(Self::NamelessCa),
        ]
        .into_iter()
        .flatten()
    }
}

/// Joins as many names as fit in an Event. None if there are no names.
fn listed(mut names: impl ExactSizeIterator<Item = String>) -> Option<String> {
    const ENOUGH_BYTES: usize = 500;
    let mut text = names.next()?;
    while text.len() < ENOUGH_BYTES
        && let Some(name) = names.next()
    {
        text = format!("{text}, {name}");
    }
    Some(match names.len() {
        0 => text,
        more => format!("{text} and {more} more"),
    })
}

fn dropped_usages(csr: &VerifiedCsr, terms: &Terms) -> Option<Adjustment> {
    let key = asn1::decode::<KeyUsage>(&csr.extensions).ok().flatten();
    let purposes = CsrPurposes::among(&csr.extensions).map_or_else(Vec::new, |own| own.0);
    let key = key.map(|usage| usage.0).unwrap_or_default();
    Some(Adjustment::UsagesDropped {
        names: listed(terms.usages.lacking(key, &purposes).into_iter())?,
    })
}

fn dropped_extensions(csr: &VerifiedCsr, terms: &Terms) -> Option<Adjustment> {
    let is_honoured = |extension: &Extension| match extension.id.decode_as() {
        Ok(id::ID_CE_SUBJECT_ALT_NAME) => true,
        Ok(id::ID_CE_NAME_CONSTRAINTS) => terms.is_ca,
        Ok(BasicConstraints::OID) => {
            (extension.decode()).is_ok_and(|basic: BasicConstraints| basic.ca == terms.is_ca)
        }
        Ok(SubjectKeyIdentifier::OID) => (extension.decode())
            .is_ok_and(|own: SubjectKeyIdentifier| own.0.as_bytes() == csr.key.identifier()),
        // What these two lose is told usage by usage.
        Ok(KeyUsage::OID) => extension.decode::<KeyUsage>().is_ok(),
        Ok(ExtendedKeyUsage::OID) => true,
        _ => false,
    };
    let dropped: Vec<_> = (csr.extensions.iter())
        .filter(|extension| !is_honoured(extension))
        .collect();
    let names = listed(dropped.into_iter().map(extension_name))?;
    Some(Adjustment::ExtensionsDropped { names })
}

fn extension_name(extension: &Extension) -> String {
    let dotted = oid::dotted(&extension.id);
    let known = extension.id.decode_as::<ObjectIdentifier>().ok();
    match known.as_ref().and_then(|known| DB.by_oid(known)) {
        Some(name) => format!("{dotted} ({name})"),
        None => dotted,
    }
}
