//! The policy's lists of patterns. A name is looked up in a list, not tried against each entry.
//!
//! `*` is one label or path segment, and `**` one or more. In a subject's text, `*` is any text.

mod index;
mod parts;
pub mod sharing;

use std::net::IpAddr;

use ipnet::IpNet;

use index::Index;
pub use index::{Budget, MOST_STEPS, TooCostly};
use parts::{Piece, Placeholders, Star, mark};

pub(super) const NAMESPACE: &str = "{namespace}";
pub(super) const SERVICE_ACCOUNT: &str = "{serviceAccount}";

/// What the placeholders stand for. A pattern that needs an unknown value matches nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Requester<'a> {
    pub namespace: Option<&'a str>,
    pub service_account: Option<&'a str>,
}

impl<'a> Requester<'a> {
    fn values(self) -> impl Iterator<Item = (u8, &'a str)> {
        let values = [
            (mark::NAMESPACE, self.namespace),
            (mark::SERVICE_ACCOUNT, self.service_account),
        ];
        (values.into_iter()).filter_map(|(mark, value)| Some((mark, value?)))
    }
}

/// A kind of list.
pub trait List {
    /// Completes "each entry must be …".
    const FORM: &str;
    type Entry;

    fn entry(text: &str) -> Option<Self::Entry>;
    fn new(entries: Vec<Self::Entry>) -> Self;

    /// How to mend an entry, if it lets one namespace match another's names.
    fn why_shared(_: &Self::Entry) -> Option<&'static str> {
        None
    }
}

fn is_label(label: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_*".contains(&byte);
    !label.is_empty() && label.bytes().all(is_allowed)
}

/// A DNS name in lower case with no trailing dot, that every verifier reads the same way.
pub struct Host(String);

impl Host {
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.strip_suffix('.').unwrap_or(name);
        (name.split('.').all(is_label)).then(|| Self(name.to_ascii_lowercase()))
    }

    /// As `parse`, but a label may be a placeholder.
    fn parse_pattern(text: &str) -> Option<Self> {
        let labels = text.strip_suffix('.').unwrap_or(text).split('.');
        let labels = labels.map(|label| match label {
            NAMESPACE | SERVICE_ACCOUNT => Some(label.to_owned()),
            _ => is_label(label).then(|| label.to_ascii_lowercase()),
        });
        Some(Self(labels.collect::<Option<Vec<_>>>()?.join(".")))
    }

    /// The labels from the right, where patterns have most in common.
    fn pieces(&self) -> Vec<Piece<'_>> {
        self.0.rsplit('.').map(Piece::Part).collect()
    }
}

fn has_match(
    index: &Index,
    name: &[Piece<'_>],
    requester: Requester<'_>,
    budget: &mut Budget,
) -> Result<bool, TooCostly> {
    Ok(parts::find(index, name, Star::Itself, requester, budget)?.is_some())
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHosts(Index);

impl List for AllowedHosts {
    type Entry = Vec<u8>;
    const FORM: &str = "a DNS pattern such as *.{namespace}.svc, in which *, **, {namespace} and {serviceAccount} stand for whole labels";

    fn entry(text: &str) -> Option<Vec<u8>> {
        parts::key(&Host::parse_pattern(text)?.pieces(), Placeholders::Allowed)
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        Self(Index::new(entries))
    }

    fn why_shared(key: &Vec<u8>) -> Option<&'static str> {
        sharing::is_shared_in_parts(key).then_some(sharing::ADVICE_FOR_PARTS)
    }
}

impl AllowedHosts {
    /// Whether one pattern holds every name that `host` stands for.
    pub fn contain(
        &self,
        host: &Host,
        requester: Requester<'_>,
        budget: &mut Budget,
    ) -> Result<bool, TooCostly> {
        has_match(&self.0, &host.pieces(), requester, budget)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeniedHosts(Index);

impl List for DeniedHosts {
    type Entry = Vec<u8>;
    const FORM: &str = "a DNS pattern such as *.example.com, in which * and ** stand for whole labels, with no placeholder";

    fn entry(text: &str) -> Option<Vec<u8>> {
        parts::key(&Host::parse(text)?.pieces(), Placeholders::Refused)
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        let both = |key: Vec<u8>| parts::with_last_reversed(&key).into_iter().chain([key]);
        Self(Index::new(entries.into_iter().flat_map(both).collect()))
    }
}

impl DeniedHosts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A pattern that holds any name that `host` stands for.
    pub fn overlap(&self, host: &Host, budget: &mut Budget) -> Result<Option<String>, TooCostly> {
        let anyone = Requester::default();
        let key = parts::find(&self.0, &host.pieces(), Star::AnyText, anyone, budget)?;
        Ok(key.map(|key| {
            let mut labels = parts::written(key);
            labels.reverse();
            labels.join(".")
        }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emails(Index);

fn email_pieces<'a>(mailbox: &'a str, host: &'a Host) -> Vec<Piece<'a>> {
    let mut pieces = host.pieces();
    pieces.extend([Piece::Fixed("@"), Piece::Part(mailbox)]);
    pieces
}

fn split_email(email: &str) -> Option<(&str, Host)> {
    let (mailbox, domain) = email.split_once('@')?;
    let is_plain = !mailbox.is_empty() && mailbox.bytes().all(|byte| byte.is_ascii_graphic());
    Some((is_plain.then_some(mailbox)?, Host::parse(domain)?))
}

impl List for Emails {
    type Entry = Vec<u8>;
    const FORM: &str = "an address, or a pattern such as *@example.com, with no placeholder";

    fn entry(text: &str) -> Option<Vec<u8>> {
        let (mailbox, host) = split_email(text)?;
        parts::key(&email_pieces(mailbox, &host), Placeholders::Refused)
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        Self(Index::new(entries))
    }
}

impl Emails {
    pub fn contain(&self, email: &str, budget: &mut Budget) -> Result<bool, TooCostly> {
        split_email(email).map_or(Ok(false), |(mailbox, host)| {
            let pieces = email_pieces(mailbox, &host);
            has_match(&self.0, &pieces, Requester::default(), budget)
        })
    }
}

/// A URI with nothing that a reader might resolve to another: no dot or empty segment, escape,
/// user, query or fragment.
struct PlainUri<'a> {
    scheme: String,
    host: Host,
    port: &'a str,
    path: Vec<&'a str>,
}

fn is_scheme(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

impl<'a> PlainUri<'a> {
    fn parse(uri: &'a str, parse_host: fn(&str) -> Option<Host>) -> Option<Self> {
        let (scheme, rest) = uri.split_once("://")?;
        let mut segments = rest.split('/');
        let authority = segments.next()?;
        let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
        let path: Vec<_> = segments.collect();
        let is_literal = |byte: u8| byte.is_ascii_graphic() && !b"?#%\\".contains(&byte);
        let is_dots_or_empty = |segment: &&str| matches!(*segment, "" | "." | "..");
        let is_plain = rest.bytes().all(is_literal)
            && !path.iter().any(is_dots_or_empty)
            && is_scheme(scheme)
            && port.bytes().all(|byte| byte.is_ascii_digit());
        is_plain.then_some(Self {
            scheme: scheme.to_ascii_lowercase(),
            host: parse_host(host)?,
            port,
            path,
        })
    }

    fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = vec![Piece::Fixed(&self.scheme)];
        pieces.extend(self.host.pieces());
        pieces.push(Piece::Fixed(self.port));
        pieces.extend(self.path.iter().copied().map(Piece::Part));
        pieces
    }
}

/// A URI that is not plain is allowed only by an entry that is the same text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uris(Index);

impl List for Uris {
    type Entry = Vec<u8>;
    const FORM: &str = "a URI, or a pattern such as spiffe://example.com/ns/{namespace}/sa/*, in which *, **, {namespace} and {serviceAccount} stand for whole labels or path segments";

    fn entry(text: &str) -> Option<Vec<u8>> {
        if let Some(uri) = PlainUri::parse(text, Host::parse_pattern) {
            return parts::key(&uri.pieces(), Placeholders::Allowed);
        }
        let (scheme, rest) = text.split_once(':')?;
        let is_literal = |byte: u8| byte.is_ascii_graphic() && !b"*{}".contains(&byte);
        (is_scheme(scheme) && rest.bytes().all(is_literal)).then(|| text.into())
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        Self(Index::new(entries))
    }

    fn why_shared(key: &Vec<u8>) -> Option<&'static str> {
        sharing::is_shared_in_parts(key).then_some(sharing::ADVICE_FOR_PARTS)
    }
}

impl Uris {
    pub fn contain(
        &self,
        uri: &str,
        requester: Requester<'_>,
        budget: &mut Budget,
    ) -> Result<bool, TooCostly> {
        match PlainUri::parse(uri, Host::parse) {
            Some(plain) => has_match(&self.0, &plain.pieces(), requester, budget),
            None => Ok(self.0.contains(uri.as_bytes())),
        }
    }
}

/// Patterns for a common name, an organization or a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texts(Index);

impl List for Texts {
    type Entry = Vec<u8>;
    const FORM: &str =
        "text in which * is any text, with no placeholder but {namespace} and {serviceAccount}";

    fn entry(text: &str) -> Option<Vec<u8>> {
        // With a shell's `${namespace}`, the dollar would stay in the name.
        if text.is_empty() || text.contains("${") || text.contains(char::is_control) {
            return None;
        }
        let mut key = Vec::new();
        let mut rest = text.as_bytes();
        while let Some(byte) = rest.first() {
            let (next, length) = match byte {
                b'{' if rest.starts_with(NAMESPACE.as_bytes()) => {
                    (mark::NAMESPACE, NAMESPACE.len())
                }
                b'{' if rest.starts_with(SERVICE_ACCOUNT.as_bytes()) => {
                    (mark::SERVICE_ACCOUNT, SERVICE_ACCOUNT.len())
                }
                b'{' | b'}' => return None,
                b'*' => (mark::RUN, 1),
                byte => (*byte, 1),
            };
            key.push(next);
            rest = &rest[length..];
        }
        Some(key)
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        Self(Index::new(entries))
    }

    fn why_shared(key: &Vec<u8>) -> Option<&'static str> {
        sharing::is_shared_in_text(key).then_some(sharing::ADVICE_FOR_TEXTS)
    }
}

impl Texts {
    /// Whether an entry is this very text, with no wildcard or placeholder.
    pub fn spell_out(&self, text: &str) -> bool {
        self.0.contains(text.as_bytes())
    }

    pub fn contain(
        &self,
        text: &str,
        requester: Requester<'_>,
        budget: &mut Budget,
    ) -> Result<bool, TooCostly> {
        // A control character can end the text early in a C verifier, before the part that binds it.
        if text.contains(char::is_control) {
            return Ok(false);
        }
        let text = text.as_bytes();
        let found = self.0.search(text.len(), budget, |search, branch, at| {
            if let Some(byte) = text.get(at..=at) {
                search.follow(branch, byte, at + 1);
            }
            for (mark, value) in requester.values() {
                if text[at..].starts_with(value.as_bytes()) {
                    search.follow(branch, &[mark], at + value.len());
                }
            }
            search.follow_run(branch, &[mark::RUN], at..text.len() + 1);
        });
        Ok(found?.is_some())
    }
}

/// Names with no wildcard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exact(Index);

impl List for Exact {
    type Entry = Vec<u8>;
    const FORM: &str = "a name";

    fn entry(text: &str) -> Option<Vec<u8>> {
        Some(text.into())
    }

    fn new(entries: Vec<Vec<u8>>) -> Self {
        Self(Index::new(entries))
    }
}

impl Exact {
    pub fn contain(&self, name: &str) -> bool {
        self.0.contains(name.as_bytes())
    }
}

/// IP ranges, sorted and with none inside another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IpRanges(Box<[IpNet]>);

impl List for IpRanges {
    type Entry = IpNet;
    const FORM: &str = "an IP address, or a CIDR range such as 10.0.0.0/8";

    fn entry(text: &str) -> Option<IpNet> {
        let range = match text.split_once('/') {
            None => IpNet::from(text.parse::<IpAddr>().ok()?),
            Some(_) => text.parse().ok()?,
        };
        Some(range.trunc())
    }

    fn new(mut ranges: Vec<IpNet>) -> Self {
        ranges.sort_unstable_by_key(|range| (range.network(), range.prefix_len()));
        ranges.dedup_by(|later, kept| kept.contains(&*later));
        Self(ranges.into())
    }
}

impl IpRanges {
    pub fn contain(&self, ip: IpAddr) -> bool {
        let past = self.0.partition_point(|range| range.network() <= ip);
        (self.0[..past].last()).is_some_and(|range| range.contains(&ip))
    }
}

#[cfg(test)]
mod tests;
