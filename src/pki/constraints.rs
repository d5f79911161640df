//! X.509 name constraints. Where OpenSSL and Go read one differently, the stricter reading wins.

mod describe;
mod matching;
mod narrowing;

use std::net::IpAddr;

use der::Encode;
use der::asn1::{Ia5String, OctetString};
use ipnet::IpNet;
use x509_cert::ext::pkix;
use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;

pub(super) use matching::is_comparable;

use super::asn1::{self, Extension};
use super::name::{self, DistinguishedName, abridge};
use super::syntax;

const MOST_CONSTRAINTS: usize = 10_000;

const DOMAIN: &str = "a domain such as example.com or .example.com (no wildcard or scheme)";
const EMAIL: &str = "an email address or a domain";
const RANGE: &str = "a CIDR range such as 10.0.0.0/8";

/// A CA's name constraints. They are kept encoded, which is many times smaller than what it decodes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameConstraints {
    extension: Extension,
    count: usize,
}

/// One side of the constraints, as users write it.
#[derive(Default)]
pub struct Subtrees<'a> {
    pub dns_domains: &'a [String],
    pub ip_ranges: &'a [String],
    pub email_addresses: &'a [String],
    pub uri_domains: &'a [String],
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadConstraints {
    #[error("{value:?} is not {wanted}; correct or remove it")]
    Malformed { value: String, wanted: &'static str },
    #[error("there are {0}, and the limit is 10,000; merge some, or use more CAs")]
    TooMany(usize),
    #[error(
        "they are critical and include {0}, a kind that Go does not know, so it would refuse \
         every certificate under them; have them issued without that kind, or as not critical (on \
         Windows, `Critical = False` under `[NameConstraintsExtension]` in the policy file)"
    )]
    CriticalUnknown(&'static str),
    #[error("one has a minimum or a maximum, which OpenSSL refuses; remove that")]
    Distance,
    #[error(
        "they permit no name of some kind that the nameConstraints of an issuer above permit; \
         permit names within those"
    )]
    Disjoint,
    #[error(
        "there are too many to join with the nameConstraints of an issuer above; remove them, or \
         have the outside CA put that issuer's into its certificate"
    )]
    TooManyToJoin,
    #[error("they cannot be encoded: {0}")]
    Der(#[from] der::Error),
}

/// What constraints do to IP addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IpLimit {
    Free,
    Ranges,
    NoAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Breach {
    #[error("is not permitted by")]
    NotPermitted,
    #[error("is excluded by")]
    Excluded,
}

impl NameConstraints {
    /// None when both sides are empty, since RFC 5280 forbids an empty extension.
    pub fn new(
        critical: bool,
        permitted: &Subtrees<'_>,
        excluded: &Subtrees<'_>,
    ) -> Result<Option<Self>, BadConstraints> {
        let constraints = Self::of(critical, permitted.encode()?, excluded.encode()?)?;
        constraints.iter().try_for_each(Self::check_form)?;
        Ok(constraints)
    }

    fn of(
        critical: bool,
        permitted: Vec<GeneralSubtree>,
        excluded: Vec<GeneralSubtree>,
    ) -> der::Result<Option<Self>> {
        let count = permitted.len() + excluded.len();
        let side = |subtrees: Vec<GeneralSubtree>| (!subtrees.is_empty()).then_some(subtrees);
        let value = pkix::NameConstraints {
            permitted_subtrees: side(permitted),
            excluded_subtrees: side(excluded),
        };
        let extension = Extension::new(&value, critical)?;
        Ok((count > 0).then_some(Self { extension, count }))
    }

    pub(super) fn from_extensions(extensions: &[Extension]) -> der::Result<Option<Self>> {
        let Some(extension) = asn1::find::<pkix::NameConstraints>(extensions) else {
            return Ok(None);
        };
        let [permitted, excluded] = sides(extension)?;
        Self::of(extension.critical, permitted, excluded)
    }

    /// Whether both Go and OpenSSL can verify a chain that has these.
    pub(super) fn check_form(&self) -> Result<(), BadConstraints> {
        if self.count > MOST_CONSTRAINTS {
            return Err(BadConstraints::TooMany(self.count));
        }
        for subtree in sides(&self.extension)?.iter().flatten() {
            if subtree.minimum != 0 || subtree.maximum.is_some() {
                return Err(BadConstraints::Distance);
            }
            if let Some(kind) = unknown_to_go(&subtree.base).filter(|_| self.extension.critical) {
                return Err(BadConstraints::CriticalUnknown(kind));
            }
            check_base(&subtree.base)?;
        }
        Ok(())
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn ip_limit(&self) -> IpLimit {
        let range = |subtree: &GeneralSubtree| match &subtree.base {
            GeneralName::IpAddress(range) => ip_range(range.as_bytes()),
            _ => None,
        };
        let ranges = |side: Vec<GeneralSubtree>| side.iter().filter_map(range).collect::<Vec<_>>();
        let [permitted, excluded] = sides(&self.extension).unwrap_or_default().map(ranges);
        let excludes_all = |is_v4| {
            (excluded.iter())
                .any(|range| range.prefix_len() == 0 && range.addr().is_ipv4() == is_v4)
        };
        if excludes_all(true) && excludes_all(false) {
            IpLimit::NoAddress
        } else if permitted.is_empty() && excluded.is_empty() {
            IpLimit::Free
        } else {
            IpLimit::Ranges
        }
    }

    pub(super) fn to_extension(&self) -> Extension {
        self.extension.clone()
    }
}

/// The permitted subtrees, and the excluded ones.
fn sides(extension: &Extension) -> der::Result<[Vec<GeneralSubtree>; 2]> {
    let decoded: pkix::NameConstraints = extension.decode()?;
    Ok([decoded.permitted_subtrees, decoded.excluded_subtrees].map(Option::unwrap_or_default))
}

fn unknown_to_go(base: &GeneralName) -> Option<&'static str> {
    match base {
        GeneralName::DirectoryName(_) => Some("a directory name"),
        GeneralName::OtherName(_) => Some("a UPN or another otherName"),
        GeneralName::EdiPartyName(_) => Some("an ediPartyName"),
        GeneralName::RegisteredId(_) => Some("a registeredID"),
        GeneralName::DnsName(_)
        | GeneralName::Rfc822Name(_)
        | GeneralName::UniformResourceIdentifier(_)
        | GeneralName::IpAddress(_) => None,
    }
}

fn directory(name: &x509_cert::name::Name) -> der::Result<DistinguishedName> {
    DistinguishedName::from_der(&name.to_der()?)
}

impl Subtrees<'_> {
    fn encode(&self) -> Result<Vec<GeneralSubtree>, BadConstraints> {
        let text = |value: &str, domain: &str, wanted| {
            Ia5String::new(value)
                .ok()
                .filter(|_| is_domain(domain))
                .ok_or_else(|| malformed(value, wanted))
        };
        let mut bases = Vec::new();
        for domain in self.dns_domains {
            bases.push(GeneralName::DnsName(text(domain, domain, DOMAIN)?));
        }
        for range in self.ip_ranges {
            let net = range.parse().map_err(|_| malformed(range, RANGE))?;
            bases.push(GeneralName::IpAddress(OctetString::new(range_octets(net))?));
        }
        for email in self.email_addresses {
            let domain = email.split_once('@').filter(|(local, _)| !local.is_empty());
            let domain = domain.map_or(email.as_str(), |(_, domain)| domain);
            bases.push(GeneralName::Rfc822Name(text(email, domain, EMAIL)?));
        }
        for domain in self.uri_domains {
            let domain = text(domain, domain, DOMAIN)?;
            bases.push(GeneralName::UniformResourceIdentifier(domain));
        }
        let subtree = |base| GeneralSubtree {
            base,
            minimum: 0,
            maximum: None,
        };
        Ok(bases.into_iter().map(subtree).collect())
    }
}

fn malformed(value: &str, wanted: &'static str) -> BadConstraints {
    let value = abridge(value);
    BadConstraints::Malformed { value, wanted }
}

fn check_base(base: &GeneralName) -> Result<(), BadConstraints> {
    let has_labels =
        |domain: &str| domain.is_empty() || has_labels_of(domain, u8::is_ascii_graphic);
    let (value, is_sound, wanted) = match base {
        GeneralName::DnsName(dns) => (dns.to_string(), has_labels(dns.as_str()), DOMAIN),
        GeneralName::UniformResourceIdentifier(host) => {
            let host = host.as_str();
            let is_sound = has_labels(host) && host.parse::<IpAddr>().is_err();
            (host.to_owned(), is_sound, DOMAIN)
        }
        GeneralName::Rfc822Name(email) => {
            let is_sound = match email.as_str() {
                mailbox if mailbox.contains('@') => syntax::check_email(mailbox).is_ok(),
                domain => has_labels(domain),
            };
            (email.to_string(), is_sound, EMAIL)
        }
        GeneralName::IpAddress(range) => (
            format!("IP:{}", hex::encode(range.as_bytes())),
            ip_range(range.as_bytes()).is_some(),
            RANGE,
        ),
        GeneralName::DirectoryName(name) => {
            let name = directory(name)?;
            let is_sound = syntax::check_distinguished(&name).is_ok();
            (name.to_string(), is_sound, "a well-formed directory name")
        }
        _ => return Ok(()),
    };
    match is_sound {
        true => Ok(()),
        false => Err(malformed(&value, wanted)),
    }
}

fn is_domain(domain: &str) -> bool {
    has_labels_of(domain, |b| b.is_ascii_alphanumeric() || b"-_".contains(b))
}

/// Whether each label is one or more allowed bytes. A dot may come first.
fn has_labels_of(domain: &str, is_allowed: fn(&u8) -> bool) -> bool {
    let mut labels = domain.strip_prefix('.').unwrap_or(domain).split('.');
    labels.all(|label| !label.is_empty() && label.as_bytes().iter().all(is_allowed))
}

fn range_octets(range: IpNet) -> Vec<u8> {
    match range {
        IpNet::V4(range) => [range.network().octets(), range.netmask().octets()].concat(),
        IpNet::V6(range) => [range.network().octets(), range.netmask().octets()].concat(),
    }
}

fn ip_range(base: &[u8]) -> Option<IpNet> {
    let (network, mask) = base.split_at(base.len() / 2);
    IpNet::with_netmask(name::ip_address(network)?, name::ip_address(mask)?).ok()
}

#[cfg(test)]
mod tests;
