//! Whether verifiers can read and use a name. We never mend one, since cert-manager compares the
//! names that it gets with those that it asked for.

use std::net::Ipv6Addr;

use der::asn1::{Any, BmpString};
use der::{Tag, Tagged};

use super::name::{self, AltName, DistinguishedName, abridge};
use super::oid;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} {flaw}")]
pub struct BadName {
    name: String,
    flaw: Flaw,
}

/// What is wrong and how to mend it, as the rest of a sentence about the name.
type Flaw = &'static str;

fn require(is_met: bool, otherwise: Flaw) -> Result<(), Flaw> {
    is_met.then_some(()).ok_or(otherwise)
}

fn bad(name: &str, flaw: Flaw) -> BadName {
    let name = abridge(name);
    BadName { name, flaw }
}

/// Checks all the names of one certificate.
pub(super) fn check_names(subject: &DistinguishedName, all: &[AltName]) -> Result<(), BadName> {
    check_distinguished(subject)?;
    all.iter().try_for_each(check_alt_name)?;
    // Without a subject the extension is critical, and Go must then find a name that it knows.
    let is_foreign = |name: &AltName| matches!(name, AltName::Directory(_) | AltName::Other { .. });
    match all.first() {
        Some(first) if subject.is_empty() && all.iter().all(is_foreign) => Err(bad(
            &first.to_string(),
            "is of a kind that Go refuses as a certificate's only name; add a common name",
        )),
        _ => Ok(()),
    }
}

pub(super) fn check_distinguished(name: &DistinguishedName) -> Result<(), BadName> {
    let rdns = name.rdns();
    if rdns.iter().any(Vec::is_empty) {
        return Err(bad(&name.to_string(), "has an empty RDN; remove it"));
    }
    let fits_go = |numbers: Vec<u128>| numbers.into_iter().all(|n| i32::try_from(n).is_ok());
    rdns.iter().flatten().try_for_each(|attribute| {
        require(
            oid::numbers(&attribute.id).is_some_and(fits_go),
            "has an OID that Go cannot read in a name; use one whose parts are below 2147483648",
        )
        .and_then(|()| check_string(&attribute.value))
        .map_err(|flaw| bad(&name::describe(attribute), flaw))
    })
}

fn check_string(value: &Any) -> Result<(), Flaw> {
    let bytes = value.value();
    let is_character = |c: char| !matches!(c, '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}');
    match value.tag() {
        // `*` and `&` are outside the type, but so common that every verifier reads them.
        Tag::PrintableString => require(
            bytes.iter().all(|b| is_among(*b, " '()+,-./:=?*&")),
            "has a character that a PrintableString cannot hold; encode it as a UTF8String",
        ),
        Tag::Utf8String => require(
            str::from_utf8(bytes).is_ok(),
            "is a UTF8String that is not UTF-8; encode it as UTF-8",
        ),
        Tag::Ia5String => require(
            bytes.is_ascii(),
            "has a character that an IA5String cannot hold; encode it as a UTF8String",
        ),
        Tag::NumericString => require(
            bytes.iter().all(|b| b.is_ascii_digit() || *b == b' '),
            "has a character that a NumericString cannot hold; encode it as a UTF8String",
        ),
        Tag::BmpString => require(
            (value.decode_as::<BmpString>()).is_ok_and(|wide| wide.chars().all(is_character)),
            "has a character that a BMPString cannot hold; encode it as a UTF8String",
        ),
        Tag::TeletexString => Ok(()),
        _ => Err("has a string type that Go cannot read; encode it as a UTF8String"),
    }?;
    require(
        !name::text(value).contains('\0'),
        "has a NUL character, at which some verifiers stop reading; remove it",
    )
}

fn check_alt_name(name: &AltName) -> Result<(), BadName> {
    match name {
        AltName::Dns(dns) => check_dns(dns),
        AltName::Email(email) => check_email(email),
        AltName::Uri(uri) => check_uri(uri),
        AltName::Directory(name) => return check_distinguished(name),
        AltName::Ip(_) | AltName::Other { .. } => Ok(()),
    }
    .map_err(|flaw| bad(&name.to_string(), flaw))
}

/// Whether it is a letter, a digit or one of `marks`.
fn is_among(byte: u8, marks: &str) -> bool {
    byte.is_ascii_alphanumeric() || marks.as_bytes().contains(&byte)
}

fn check_dns(dns: &str) -> Result<(), Flaw> {
    let dns = dns.strip_suffix('.').unwrap_or(dns);
    let host = dns.strip_prefix("*.").unwrap_or(dns);
    require(
        !host.contains('*'),
        "has a wildcard that Go never matches; use * only as the whole first label, as in \
         *.example.com",
    )?;
    check_host(host)
}

fn check_host(host: &str) -> Result<(), Flaw> {
    require(
        host.is_ascii(),
        "has a host name that is not ASCII; write it in Punycode (xn--…)",
    )?;
    require(
        host.len() <= 253,
        "has a host name longer than the 253 characters that DNS allows; shorten it",
    )?;
    host.split('.').try_for_each(|label| {
        require(
            !label.is_empty(),
            "has an empty label; remove the stray dot, or fill in the missing part",
        )?;
        require(
            label.len() <= 63,
            "has a label longer than the 63 characters that DNS allows; shorten it",
        )?;
        require(
            label.bytes().all(|b| is_among(b, "-_")),
            "has a character that no host name has; use letters, digits, - and _",
        )?;
        require(
            !label.starts_with('-'),
            "has a label that starts with a hyphen; remove it",
        )
    })
}

pub(super) fn check_email(email: &str) -> Result<(), Flaw> {
    const NO_ADDRESS: Flaw = "is not a plain ASCII address; write it like name@example.com";
    let (local, host) = email.split_once('@').ok_or(NO_ADDRESS)?;
    let is_atom =
        |atom: &str| !atom.is_empty() && atom.bytes().all(|b| is_among(b, "!#$%&'*+-/=?^_`{|}~"));
    require(local.split('.').all(is_atom), NO_ADDRESS)?;
    check_host(host)
}

/// The part of a URI between `//` and its path.
pub(super) struct Authority<'a> {
    pub user: Option<&'a str>,
    pub host: &'a str,
    pub port: Option<&'a str>,
    /// The path, query and fragment.
    pub rest: &'a str,
}

impl<'a> Authority<'a> {
    /// Takes the text as it is. The url crate mends it first, and no verifier does.
    pub fn of(uri: &'a str) -> Option<Self> {
        let after = uri.split_once(':')?.1.strip_prefix("//")?;
        let (authority, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
        let user = authority.rsplit_once('@');
        let address = user.map_or(authority, |(_, address)| address);
        let port = address.rsplit_once(':').filter(|_| !address.ends_with(']'));
        Some(Self {
            user: user.map(|(user, _)| user),
            host: port.map_or(address, |(host, _)| host),
            port: port.map(|(_, port)| port),
            rest,
        })
    }

    fn check(&self) -> Result<(), Flaw> {
        let is_plain = |user: &str| user.bytes().all(|b| is_among(b, "-._~!$&'()*+,;=:%"));
        require(
            self.user.is_none_or(is_plain),
            "has a character that the user in a URI cannot hold; percent-encode it",
        )?;
        require(
            (self.port).is_none_or(|port| port.bytes().all(|b| b.is_ascii_digit())),
            "has a port that is not a number; correct it",
        )?;
        let opened = self.host.strip_prefix('[');
        let literal = opened.and_then(|v6| v6.strip_suffix(']'));
        if self.host.is_empty() || literal.is_some_and(|v6| v6.parse::<Ipv6Addr>().is_ok()) {
            return Ok(());
        }
        check_host(self.host.strip_prefix("*.").unwrap_or(self.host))
    }
}

fn check_uri(uri: &str) -> Result<(), Flaw> {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|b| is_among(b, "+-."))
    };
    require(
        (uri.split_once(':')).is_some_and(|(scheme, rest)| is_scheme(scheme) && !rest.is_empty()),
        "is not an absolute URI; write it like spiffe://example.com/web",
    )?;
    require(
        uri.bytes().all(|b| b.is_ascii_graphic()),
        "has a space, or a character outside printable ASCII; percent-encode it",
    )?;
    let is_escape = |after: &str| {
        (after.get(..2)).is_some_and(|two| two.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    require(
        uri.split('%').skip(1).all(is_escape),
        "has a % with no two hex digits after it; write it as %25",
    )?;
    Authority::of(uri).map_or(Ok(()), |authority| authority.check())
}

#[cfg(test)]
mod tests;
