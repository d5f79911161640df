//! The lists of allowed names and subjects, as a policy, a grant and the default have them.

use std::sync::LazyLock;

use crate::pki::name::abridge;
use crate::pki::pattern::{
    AllowedHosts, Emails, IpRanges, List, NAMESPACE, Requester, SERVICE_ACCOUNT, Texts, Uris,
};

/// How many entries of a list a refusal quotes.
const MOST_QUOTED: usize = 8;
/// Leaves room for the rest of a condition's message.
const LONGEST_QUOTE: usize = 700;

/// What a namespace may have when no KMSClusterIssuer in the chain has a list of names.
pub(super) static DEFAULT: LazyLock<Lists> = LazyLock::new(|| {
    fn listed<L: List>(texts: &[&str]) -> Listed<L> {
        let entries = texts.iter().filter_map(|text| L::entry(text));
        Listed::new(L::new(entries.collect()), texts)
    }
    let hosts = ["**.{namespace}.svc", "**.{namespace}.svc.cluster.local"];
    Lists {
        dns: Some(listed(&hosts)),
        uris: Some(listed(&["spiffe://cluster.local/ns/{namespace}/sa/*"])),
        ..Lists::default()
    }
});

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Lists {
    pub dns: Option<Listed<AllowedHosts>>,
    pub uris: Option<Listed<Uris>>,
    pub ips: Option<Listed<IpRanges>>,
    pub emails: Option<Listed<Emails>>,
    pub common_names: Option<Listed<Texts>>,
    pub organizations: Option<Listed<Texts>>,
    pub units: Option<Listed<Texts>>,
}

impl Lists {
    /// Whether any list of names is set. Lists for the subject do not count.
    pub fn has_names(&self) -> bool {
        self.name_excerpts().next().is_some()
    }

    /// The rule and the excerpt of each list of names that is set.
    pub fn name_excerpts(&self) -> impl Iterator<Item = (&'static str, &Excerpt)> {
        let all = [
            ("allowedDNSNames", excerpt(&self.dns)),
            ("allowedURIs", excerpt(&self.uris)),
            ("allowedIPRanges", excerpt(&self.ips)),
            ("allowedEmailAddresses", excerpt(&self.emails)),
        ];
        (all.into_iter()).filter_map(|(rule, excerpt)| Some((rule, excerpt?)))
    }
}

pub(super) fn excerpt<L>(listed: &Option<Listed<L>>) -> Option<&Excerpt> {
    listed.as_ref().map(|listed| &listed.excerpt)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Listed<L> {
    pub list: L,
    excerpt: Excerpt,
}

impl<L> Listed<L> {
    pub fn new(list: L, texts: &[impl AsRef<str>]) -> Self {
        let texts = || texts.iter().map(AsRef::as_ref);
        let excerpt = Excerpt {
            first: texts().take(MOST_QUOTED).map(abridge).collect(),
            count: texts().count(),
            has_namespace: texts().any(|text| text.contains(NAMESPACE)),
            has_account: texts().any(|text| text.contains(SERVICE_ACCOUNT)),
        };
        Self { list, excerpt }
    }
}

/// The part of a list's text that a refusal quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    first: Box<[String]>,
    count: usize,
    has_namespace: bool,
    has_account: bool,
}

/// Who was refused, and what these lists give them, to follow "refuses the name …".
pub(super) fn describe(lists: &[&Excerpt], requester: Requester<'_>) -> String {
    let has_account = lists.iter().any(|list| list.has_account);
    let has_namespace = lists.iter().any(|list| list.has_namespace);
    let who = match (requester.namespace, requester.service_account) {
        (Some(namespace), Some(account)) if has_account => {
            format!(" to the service account {account:?} of the namespace {namespace:?}, which")
        }
        (Some(namespace), None) if has_account => format!(
            " to the namespace {namespace:?}, for a requester that is none of its service accounts, and"
        ),
        (Some(namespace), _) => format!(" to the namespace {namespace:?}, which"),
        (None, _) if has_account || has_namespace => {
            " to a CertificateSigningRequest, which has no namespace and".to_owned()
        }
        (None, _) => " to a CertificateSigningRequest, which".to_owned(),
    };
    format!("{who} may have {}", quote(lists, requester))
}

pub(super) fn quote(lists: &[&Excerpt], requester: Requester<'_>) -> String {
    let mut more: usize = lists.iter().map(|list| list.count - list.first.len()).sum();
    let mut quoted = Vec::new();
    let mut length = 0;
    let entries = lists.iter().flat_map(|list| &list.first);
    for entry in entries.filter_map(|entry| fill_in(entry, requester)) {
        if length < LONGEST_QUOTE {
            let entry = format!("{entry:?}");
            length += entry.len();
            quoted.push(entry);
        } else {
            more += 1;
        }
    }
    match (quoted.join(", "), more) {
        (quoted, 0) if quoted.is_empty() => "none".to_owned(),
        (quoted, _) if quoted.is_empty() => "only what the list's later entries allow".to_owned(),
        (quoted, 0) => quoted,
        (quoted, more) => format!("{quoted} and {more} more"),
    }
}

/// None if a placeholder's value is unknown, since the entry then matches nothing.
fn fill_in(entry: &str, requester: Requester<'_>) -> Option<String> {
    let mut entry = entry.to_owned();
    for (placeholder, value) in [
        (NAMESPACE, requester.namespace),
        (SERVICE_ACCOUNT, requester.service_account),
    ] {
        if entry.contains(placeholder) {
            entry = entry.replace(placeholder, value?);
        }
    }
    Some(entry)
}
