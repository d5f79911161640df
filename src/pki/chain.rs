//! A CA's certificates from its own up to the root, and what they allow it to issue.

mod assemble;
mod caveats;
mod policies;

use std::fmt::Display;
use std::time::Duration;

use der::oid::ObjectIdentifier;
use der::oid::db::rfc3280::EMAIL_ADDRESS;
use der::{Tag, Tagged};

pub use assemble::ChainError;
pub use caveats::Caveat;

use super::asn1::{NameAttribute, is_oid};
use super::certificate::Certificate;
use super::constraints::{Breach, NameConstraints, is_comparable};
use super::name::{self, AltName, DistinguishedName, abridge, is_host_shaped};
use super::time::{Time, Validity};
use super::usage::{ANY_PURPOSE, purpose_name};

/// The limit on names times constraints. OpenSSL refuses a certificate just above this, and it bounds our work.
const MOST_COMPARISONS: usize = 1_000_000;

/// A CA's certificate, and those above it up to the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    certificate: Certificate,
    above: Vec<Certificate>,
}

/// Why verifiers would reject a certificate under this chain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Breached {
    #[error("{name:?} {breach} the name constraints of {ca:?}; ask for a name within them")]
    Name {
        name: String,
        breach: Breach,
        ca: String,
    },
    #[error(
        "{name:?} cannot be compared with the name constraints of {ca:?}; under constraints, a DNS \
         name has no final dot, a URI has a domain as its host, and an email address in the \
         subject is an IA5String"
    )]
    Incomparable { name: String, ca: String },
    #[error(
        "its {names} names times the chain's {constraints} name constraints is above the limit of \
         1,000,000; ask for fewer names"
    )]
    TooManyComparisons { names: usize, constraints: usize },
    #[error(
        "the path length of {ca:?} ({path_len}) allows no further CA here; raise its maxPathLen, \
         or use an issuer higher up"
    )]
    PathLength { ca: String, path_len: u8 },
    #[error("the extended key usages of {ca:?} leave out {usage:?}; remove that usage")]
    Purpose { usage: &'static str, ca: String },
    #[error(
        "{ca:?} has requireExplicitPolicy, and no certificate policy is valid all the way down the \
         chain; have each CA below the root issued with a policy that the one above it allows"
    )]
    NoPolicy { ca: String },
}

fn label(certificate: &Certificate) -> String {
    abridge(&certificate.subject.to_string())
}

impl Chain {
    /// For certificates that were checked when they were stored, or that we just made.
    pub fn new(certificate: Certificate, above: Vec<Certificate>) -> Self {
        Self { certificate, above }
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    pub fn above(&self) -> &[Certificate] {
        &self.above
    }

    pub fn root(&self) -> &Certificate {
        self.above.last().unwrap_or(&self.certificate)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Certificate> {
        std::iter::once(&self.certificate).chain(&self.above)
    }

    /// What follows a leaf in `tls.crt`: everything but the root.
    pub fn intermediates(&self) -> impl Iterator<Item = &Certificate> {
        self.iter().take(self.above.len())
    }

    pub fn not_after(&self) -> Time {
        let own = self.certificate.validity.not_after;
        let ends = self.above.iter().map(|ca| ca.validity.not_after);
        ends.fold(own, Time::min)
    }

    /// The validity of a certificate under this chain that is to last from `now` to `not_after`.
    pub fn backdated(&self, now: Time, not_after: Time, backdate: Duration) -> Validity {
        let asked = now.minus(backdate.min(now.until(not_after) / 10));
        let starts = self.iter().map(|ca| ca.validity.not_before);
        Validity {
            not_before: starts.fold(asked, Time::max).min(now),
            not_after,
        }
    }

    /// The chain of a CA that this one issued.
    pub fn extended(&self, child: Certificate) -> Self {
        Self::new(child, self.iter().cloned().collect())
    }

    pub fn permit_ca(
        &self,
        subject: &DistinguishedName,
        alt_names: &[AltName],
    ) -> Result<(), Breached> {
        for (cas_below, ca) in self.iter().enumerate() {
            if let Some(path_len) = ca.path_len.filter(|len| usize::from(*len) <= cas_below) {
                let ca = label(ca);
                return Err(Breached::PathLength { ca, path_len });
            }
        }
        permit_names(&self.constrained(), subject, alt_names, false)
    }

    pub(super) fn permit_leaf(
        &self,
        subject: &DistinguishedName,
        alt_names: &[AltName],
    ) -> Result<(), Breached> {
        permit_leaf_under(&self.constrained(), subject, alt_names)
    }

    fn constrained(&self) -> Vec<Constrained<'_>> {
        self.iter()
            .filter_map(|ca| Some((&ca.subject as &dyn Display, ca.name_constraints.as_ref()?)))
            .collect()
    }

    /// A lone root is not consulted: the Go issuer's roots list two usages, and it signed any.
    pub(super) fn permit_purposes(&self, purposes: &[ObjectIdentifier]) -> Result<(), Breached> {
        for ca in self.iter().filter(|_| !self.above.is_empty()) {
            if let Some(allowed) = &ca.purposes
                && !allowed.contains(&ANY_PURPOSE)
                && let Some(purpose) = purposes.iter().find(|purpose| !allowed.contains(purpose))
            {
                return Err(Breached::Purpose {
                    usage: purpose_name(*purpose),
                    ca: label(ca),
                });
            }
        }
        Ok(())
    }
}

/// Name constraints, and whose they are.
type Constrained<'a> = (&'a dyn Display, &'a NameConstraints);

pub(super) fn permit_leaf_under(
    constrained: &[Constrained<'_>],
    subject: &DistinguishedName,
    alt_names: &[AltName],
) -> Result<(), Breached> {
    // With no DNS name, OpenSSL holds a dotted common name to the DNS constraints.
    let has_dns_name = alt_names.iter().any(|name| matches!(name, AltName::Dns(_)));
    permit_names(constrained, subject, alt_names, !has_dns_name)
}

fn permit_names(
    constrained: &[Constrained<'_>],
    subject: &DistinguishedName,
    alt_names: &[AltName],
    is_common_name_a_host: bool,
) -> Result<(), Breached> {
    let constraints: usize = constrained.iter().map(|(_, limits)| limits.count()).sum();
    if constraints == 0 {
        return Ok(());
    }
    let names = subject.attributes().count() + alt_names.len();
    if names.saturating_mul(constraints) > MOST_COMPARISONS {
        return Err(Breached::TooManyComparisons { names, constraints });
    }
    let is_host =
        |name: &String| is_common_name_a_host && is_host_shaped(name) && name.contains('.');
    let in_subject: Vec<_> = (!subject.is_empty())
        .then(|| AltName::Directory(subject.clone()))
        .into_iter()
        .chain(subject.email_addresses().map(AltName::Email))
        .chain(subject.common_names().filter(is_host).map(AltName::Dns))
        .collect();
    let incomparable = first_incomparable(subject, alt_names);
    for &(ca, limits) in constrained {
        let ca = || abridge(&ca.to_string());
        if let Some(name) = &incomparable {
            let name = abridge(name);
            return Err(Breached::Incomparable { name, ca: ca() });
        }
        let matcher = limits.matcher();
        for name in in_subject.iter().chain(alt_names) {
            let checked = match &matcher {
                Ok(matcher) => matcher.check(name),
                // Constraints that could not be read would permit nothing.
                Err(_) => Err(Breach::NotPermitted),
            };
            checked.map_err(|breach| Breached::Name {
                name: abridge(&name.to_string()),
                breach,
                ca: ca(),
            })?;
        }
    }
    Ok(())
}

fn first_incomparable(subject: &DistinguishedName, alt_names: &[AltName]) -> Option<String> {
    let stops_openssl =
        |a: &NameAttribute| is_oid(&a.id, EMAIL_ADDRESS) && a.value.tag() != Tag::Ia5String;
    let in_subject = subject.attributes().find(stops_openssl);
    let alt_name = || alt_names.iter().find(|name| !is_comparable(name));
    (in_subject.as_ref().map(name::describe)).or_else(|| alt_name().map(AltName::to_string))
}

#[cfg(test)]
mod tests;
