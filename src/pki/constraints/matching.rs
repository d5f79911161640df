//! Compares names with constraints. Each is prepared once, so that a comparison allocates nothing.

use std::net::IpAddr;

use ipnet::IpNet;
use x509_cert::ext::pkix::name::GeneralName;

use super::{Breach, NameConstraints, directory, ip_range, sides};
use crate::pki::name::{AltName, Folded};
use crate::pki::syntax::{self, Authority};

pub struct Matcher {
    permitted: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Permitted,
    Excluded,
}

/// A constraint or a name. None stands for a value that verifiers do not read alike.
enum Pattern {
    Dns(Host),
    /// With the local part, if there is one.
    Email(Option<(Option<String>, Host)>),
    Uri(Option<Host>),
    Ip(Option<IpNet>),
    Directory(Folded),
    Other(&'static str),
}

struct Host {
    /// In lower case.
    text: String,
    first_dot: Option<usize>,
    is_wildcard: bool,
    has_empty_label: bool,
}

impl NameConstraints {
    pub(in crate::pki) fn matcher(&self) -> der::Result<Matcher> {
        let [permitted, excluded] = sides(&self.extension)?;
        let permitted = permitted.iter().map(|one| Pattern::of_base(&one.base));
        let excluded = excluded.iter().map(|one| Pattern::of_base(&one.base));
        Ok(Matcher {
            permitted: permitted.collect::<der::Result<_>>()?,
            excluded: excluded.collect::<der::Result<_>>()?,
        })
    }
}

impl Matcher {
    pub fn check(&self, name: &AltName) -> Result<(), Breach> {
        let name = Pattern::of_name(name);
        let excludes = |base: &Pattern| base.covers(&name, Side::Excluded) == Some(true);
        if self.excluded.iter().any(excludes) {
            return Err(Breach::Excluded);
        }
        let permits = |base: &Pattern| base.covers(&name, Side::Permitted);
        let mut answers = self.permitted.iter().filter_map(permits).peekable();
        if answers.peek().is_some() && !answers.any(|is_permitted| is_permitted) {
            return Err(Breach::NotPermitted);
        }
        Ok(())
    }
}

/// Go refuses any other name under constraints, even those on another kind of name.
pub fn is_comparable(name: &AltName) -> bool {
    match name {
        AltName::Dns(dns) => !dns.split('.').any(str::is_empty),
        AltName::Email(email) => syntax::check_email(email).is_ok(),
        AltName::Uri(uri) => Authority::of(uri).is_some_and(|found| has_domain(&found)),
        AltName::Ip(_) | AltName::Directory(_) | AltName::Other { .. } => true,
    }
}

fn has_domain(authority: &Authority<'_>) -> bool {
    let host = authority.host;
    !host.is_empty() && !host.starts_with('[') && host.parse::<IpAddr>().is_err()
}

/// OpenSSL takes for the host all up to the first colon, or failing that the first slash.
fn agreed_host(uri: &str) -> Option<Host> {
    let authority = Authority::of(uri).filter(has_domain)?;
    let ends_clearly = authority.port.is_some()
        || !(authority.rest.contains(':') || authority.rest.starts_with(['?', '#']));
    (authority.user.is_none() && ends_clearly).then(|| Host::new(authority.host))
}

impl Pattern {
    fn of_base(base: &GeneralName) -> der::Result<Self> {
        Ok(match base {
            GeneralName::DnsName(dns) => Self::Dns(Host::new(dns.as_str())),
            GeneralName::Rfc822Name(email) => Self::Email(
                mailbox(email.as_str()).or_else(|| Some((None, Host::new(email.as_str())))),
            ),
            GeneralName::UniformResourceIdentifier(host) => {
                Self::Uri(Some(Host::new(host.as_str())))
            }
            GeneralName::IpAddress(range) => Self::Ip(ip_range(range.as_bytes())),
            GeneralName::DirectoryName(name) => Self::Directory(directory(name)?.folded()),
            GeneralName::OtherName(_) => Self::Other("otherName"),
            GeneralName::EdiPartyName(_) => Self::Other("ediPartyName"),
            GeneralName::RegisteredId(_) => Self::Other("registeredID"),
        })
    }

    fn of_name(name: &AltName) -> Self {
        match name {
            AltName::Dns(dns) => Self::Dns(Host::new(dns)),
            AltName::Email(email) => Self::Email(mailbox(email)),
            AltName::Uri(uri) => Self::Uri(agreed_host(uri)),
            AltName::Ip(ip) => Self::Ip(Some(IpNet::from(*ip))),
            AltName::Directory(name) => Self::Directory(name.folded()),
            AltName::Other { is_mailbox, .. } if *is_mailbox => Self::Email(None),
            AltName::Other { kind, .. } => Self::Other(kind),
        }
    }

    /// None when `name` is of another kind. What cannot be compared is covered by every exclusion
    /// and by no permission.
    fn covers(&self, name: &Self, side: Side) -> Option<bool> {
        let if_unsure = side == Side::Excluded;
        Some(match (self, name) {
            (Self::Dns(base), Self::Dns(dns)) => base.covers_dns(dns, side),
            (Self::Email(Some((None, base))), Self::Email(Some((_, host))))
            | (Self::Uri(Some(base)), Self::Uri(Some(host))) => base.covers_host(host, side),
            (Self::Email(Some(base)), Self::Email(Some(email))) => {
                base.0 == email.0 && base.1.text == email.1.text
            }
            (Self::Ip(Some(range)), Self::Ip(Some(ip))) => {
                range.contains(ip) || (if_unsure && range.contains(&ip.addr().to_canonical()))
            }
            (Self::Directory(base), Self::Directory(name)) => name.starts_with(base),
            (Self::Other(base), Self::Other(kind)) if base == kind => if_unsure,
            (Self::Email(_), Self::Email(_))
            | (Self::Uri(_), Self::Uri(_))
            | (Self::Ip(_), Self::Ip(_)) => if_unsure,
            _ => return None,
        })
    }
}

fn mailbox(email: &str) -> Option<(Option<String>, Host)> {
    let (local, host) = email.rsplit_once('@')?;
    Some((Some(local.to_owned()), Host::new(host)))
}

impl Host {
    fn new(text: &str) -> Self {
        let first_dot = text.find('.');
        Self {
            text: text.to_ascii_lowercase(),
            first_dot,
            // OpenSSL also expands a partial wildcard, such as `v*`.
            is_wildcard: text[..first_dot.unwrap_or(text.len())].contains('*'),
            has_empty_label: text.split('.').any(str::is_empty),
        }
    }

    fn parent(&self) -> Option<&str> {
        self.first_dot.map(|dot| &self.text[dot..])
    }

    fn covers_dns(&self, dns: &Self, side: Side) -> bool {
        if dns.has_empty_label {
            return side == Side::Excluded;
        }
        let base = self.text.as_str();
        let is_at_label = |front: &str| {
            base.is_empty() || base.starts_with('.') || front.is_empty() || front.ends_with('.')
        };
        dns.text.strip_suffix(base).is_some_and(is_at_label)
            || (side == Side::Excluded && dns.is_wildcard && dns.parent() == self.parent())
    }

    /// OpenSSL reads a bare domain here as one host, and an empty one as none. Go takes in all
    /// that is below.
    fn covers_host(&self, host: &Self, side: Side) -> bool {
        if side == Side::Permitted && !self.text.starts_with('.') {
            host.text == self.text
        } else {
            self.covers_dns(host, side)
        }
    }
}
