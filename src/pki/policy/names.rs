//! The rules for a request's names and subject.

use der::oid::db::rfc4519;

use super::lists::{self, DEFAULT, Listed, Lists, excerpt};
use super::pod::PodProfile;
use super::refusal::{NO_LIST, Refusal, RefusalKind, refuse};
use super::selector::Namespaces;
use super::{Asked, Terms};
use crate::pki::name::{AltName, abridge, is_host_shaped, text};
use crate::pki::pattern::{Budget, DeniedHosts, Host, MOST_STEPS, Requester, Texts, TooCostly};

const ALLOWED_DNS: &str = "allowedDNSNames";
const DENIED_DNS: &str = "deniedDNSNames";
const COMMON_NAMES: &str = "allowedCommonNames";
const ORGANIZATIONS: &str = "allowedOrganizations";
const UNITS: &str = "allowedOrganizationalUnits";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Names {
    pub lists: Lists,
    pub denied_dns: Option<DeniedHosts>,
    pub grants: Box<[Grant]>,
    /// A KMSClusterIssuer's `podCertificates`, which widens the default list for pods.
    pub pods: Option<PodProfile>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Grant {
    pub namespaces: Namespaces,
    pub lists: Lists,
}

impl Names {
    pub fn check(&self, asked: &Asked, terms: &Terms, budget: &mut Budget) -> Result<(), Refusal> {
        NameCheck {
            own: &self.lists,
            allowing: self.allowing(terms).collect(),
            pod_names: Vec::new(),
            pod_common_names: Vec::new(),
            denied: self.denied_dns.as_ref().filter(|list| !list.is_empty()),
            is_default: false,
            requester: requester(terms),
            budget,
        }
        .request(asked)
    }

    /// Its own lists, and those that it grants to the request's namespace.
    pub fn allowing<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = &'a Lists> {
        let is_granted = |grant: &&Grant| {
            let labels = terms.namespace_labels.as_deref();
            let namespace = terms.namespace.as_ref();
            namespace.is_some_and(|name| grant.namespaces.contain(name, labels) == Some(true))
        };
        let granted = self.grants.iter().filter(is_granted);
        std::iter::once(&self.lists).chain(granted.map(|grant| &grant.lists))
    }
}

/// Holds a request to the default list, as the chain's KMSClusterIssuers widen it.
pub(super) fn check_by_default(
    widening: &[&Names],
    asked: &Asked,
    terms: &Terms,
    budget: &mut Budget,
) -> Result<(), Refusal> {
    let lists = widening.iter().flat_map(|names| names.allowing(terms));
    let profiles = widening.iter().filter_map(|names| names.pods.as_ref());
    let profiles = profiles.filter(|_| terms.is_pod);
    let pod_names = (profiles.clone()).flat_map(|one| one.alt_names(terms).unwrap_or_default());
    let pod_common_names = profiles.filter_map(|one| one.common_name(terms).ok()?);
    NameCheck {
        own: &DEFAULT,
        allowing: std::iter::once(&*DEFAULT).chain(lists).collect(),
        pod_names: pod_names.collect(),
        pod_common_names: pod_common_names.collect(),
        denied: None,
        is_default: true,
        requester: requester(terms),
        budget,
    }
    .request(asked)
}

fn requester(terms: &Terms) -> Requester<'_> {
    Requester {
        namespace: terms.namespace.as_deref(),
        service_account: terms.service_account.as_deref(),
    }
}

/// One request's names and subject, checked against one policy or the default list.
struct NameCheck<'a> {
    /// The policy's own lists, which decide what is limited. A grant only widens.
    own: &'a Lists,
    /// The own and the granted lists. A value passes if any of them allows it.
    allowing: Vec<&'a Lists>,
    pod_names: Vec<AltName>,
    pod_common_names: Vec<String>,
    denied: Option<&'a DeniedHosts>,
    is_default: bool,
    requester: Requester<'a>,
    budget: &'a mut Budget,
}

/// Picks the list for one attribute of the subject.
type TextsOf = fn(&Lists) -> &Option<Listed<Texts>>;

fn within_budget<T>(rule: &'static str, answer: Result<T, TooCostly>) -> Result<T, Refusal> {
    answer.or_else(|TooCostly| {
        let what = format!(
            "to match this many names with this many wildcards: the limit is {MOST_STEPS} steps for a request"
        );
        refuse(rule, what)
    })
}

fn rule_for(name: &AltName) -> &'static str {
    match name {
        AltName::Dns(_) => ALLOWED_DNS,
        AltName::Uri(_) => "allowedURIs",
        AltName::Ip(_) => "allowedIPRanges",
        AltName::Email(_) => "allowedEmailAddresses",
        AltName::Directory(_) | AltName::Other { .. } => NO_LIST,
    }
}

impl NameCheck<'_> {
    fn request(&mut self, asked: &Asked) -> Result<(), Refusal> {
        if self.own.has_names() || self.denied.is_some() {
            self.names(asked)?;
        }
        for attribute in asked.subject.attributes() {
            let (rule, kind, list): (_, _, TextsOf) = match attribute.id.decode_as() {
                Ok(rfc4519::CN) => (COMMON_NAMES, "common name", |all| &all.common_names),
                Ok(rfc4519::O) => (ORGANIZATIONS, "organization", |all| &all.organizations),
                Ok(rfc4519::OU) => (UNITS, "organizational unit", |all| &all.units),
                _ => continue,
            };
            self.attribute(rule, kind, list, &text(&attribute.value))?;
        }
        Ok(())
    }

    /// The alternative names, and the parts of the subject that a verifier may take for one.
    fn names(&mut self, asked: &Asked) -> Result<(), Refusal> {
        let in_subject = asked.subject.email_addresses().map(AltName::Email);
        let in_subject: Vec<_> = in_subject.collect();
        for name in asked.alt_names.iter().chain(&in_subject) {
            match name {
                AltName::Dns(dns) => {
                    self.refuse_denied("DNS name", dns)?;
                    self.require(name, "DNS name", dns)?;
                }
                _ => self.require(name, "name", name)?,
            }
        }
        let has_dns_name = (asked.alt_names.iter()).any(|name| matches!(name, AltName::Dns(_)));
        (asked.subject.common_names())
            .try_for_each(|name| self.common_name_as_host(&name, has_dns_name))
    }

    fn common_name_as_host(&mut self, written: &str, has_dns_name: bool) -> Result<(), Refusal> {
        let mut lists = (self.allowing.iter()).filter_map(|all| all.common_names.as_ref());
        let is_spelt_out =
            self.is_of_pod(written) || lists.any(|listed| listed.list.spell_out(written));
        let name = written.trim();
        if let Ok(ip) = name.parse() {
            if is_spelt_out {
                return Ok(());
            }
            return self.require(&AltName::Ip(ip), "common name", &name);
        }
        // A control character can end the name early in a C verifier, so it fails as malformed.
        if !is_host_shaped(name) && !name.contains(char::is_control) {
            return Ok(());
        }
        // A single word is a host name only to a verifier that finds no DNS name to use instead.
        // The default list leaves it to `allowedCommonNames`.
        let is_word_a_host = self.own.dns.is_some() && !has_dns_name && !self.is_default;
        let needs_allowing = (name.contains('.') || is_word_a_host) && !is_spelt_out;
        if needs_allowing || name.is_ascii() {
            self.refuse_denied("common name", name)?;
        }
        if needs_allowing {
            self.require(&AltName::Dns(name.to_owned()), "common name", &name)?;
        }
        Ok(())
    }

    fn refuse_denied(&mut self, kind: &str, name: &str) -> Result<(), Refusal> {
        let Some(denied) = self.denied else {
            return Ok(());
        };
        let why = match Host::parse(name) {
            None => "is not a well-formed host name".to_owned(),
            Some(host) => match within_budget(DENIED_DNS, denied.overlap(&host, self.budget))? {
                Some(pattern) => format!("matches {:?}", abridge(&pattern)),
                None => return Ok(()),
            },
        };
        let name = abridge(name);
        refuse(DENIED_DNS, format!("the {kind} {name:?}, which {why}"))
    }

    fn require(
        &mut self,
        name: &AltName,
        kind: &str,
        shown: &dyn std::fmt::Display,
    ) -> Result<(), Refusal> {
        if !self.own.has_names() || self.allows(name)? {
            return Ok(());
        }
        let rule = rule_for(name);
        let mut lists: Vec<_> =
            (self.allowing.iter().flat_map(|all| all.name_excerpts())).collect();
        lists.sort_by_key(|list| list.0 != rule);
        let lists: Vec<_> = lists.into_iter().map(|list| list.1).collect();
        let shown = abridge(&shown.to_string());
        let given = lists::describe(&lists, self.requester);
        let what = format!("the {kind} {shown:?}{given}");
        match self.is_default {
            true => Err(Refusal::new(RefusalKind::DefaultName, rule, what)),
            false => refuse(rule, what),
        }
    }

    fn allows(&mut self, name: &AltName) -> Result<bool, Refusal> {
        let (requester, budget) = (self.requester, &mut *self.budget);
        for all in &self.allowing {
            let answer = match name {
                AltName::Dns(dns) => (all.dns.as_ref().zip(Host::parse(dns)))
                    .map(|(listed, host)| listed.list.contain(&host, requester, budget)),
                AltName::Uri(uri) => {
                    (all.uris.as_ref()).map(|listed| listed.list.contain(uri, requester, budget))
                }
                AltName::Ip(ip) => (all.ips.as_ref()).map(|listed| Ok(listed.list.contain(*ip))),
                AltName::Email(email) => {
                    (all.emails.as_ref()).map(|listed| listed.list.contain(email, budget))
                }
                AltName::Directory(_) | AltName::Other { .. } => None,
            };
            if within_budget(rule_for(name), answer.unwrap_or(Ok(false)))? {
                return Ok(true);
            }
        }
        Ok(self.pod_names.contains(name))
    }

    fn is_of_pod(&self, common_name: &str) -> bool {
        self.pod_common_names.iter().any(|own| own == common_name)
    }

    fn passes_as_a_name(&mut self, text: &str) -> Result<bool, Refusal> {
        if let Ok(ip) = text.parse() {
            return self.allows(&AltName::Ip(ip));
        }
        Ok(self.allows(&AltName::Dns(text.to_owned()))?
            || self.allows(&AltName::Uri(text.to_owned()))?
            || self.allows(&AltName::Email(text.to_owned()))?)
    }

    fn attribute(
        &mut self,
        rule: &'static str,
        kind: &str,
        list: TextsOf,
        value: &str,
    ) -> Result<(), Refusal> {
        let has_own_list = list(self.own).is_some();
        if value.is_empty() || !(has_own_list || self.own.has_names()) {
            return Ok(());
        }
        for listed in self.allowing.iter().filter_map(|all| list(all).as_ref()) {
            let answer = listed.list.contain(value, self.requester, self.budget);
            if within_budget(rule, answer)? {
                return Ok(());
            }
        }
        let may_be_a_name = rule == COMMON_NAMES && !has_own_list;
        if may_be_a_name && (self.is_of_pod(value) || self.passes_as_a_name(value)?) {
            return Ok(());
        }
        let mut lists = Vec::new();
        for all in &self.allowing {
            lists.extend(excerpt(list(all)));
            if may_be_a_name {
                lists.extend(all.name_excerpts().map(|names| names.1));
            }
        }
        let given = lists::describe(&lists, self.requester);
        let what = format!("the {kind} {:?}{given}", abridge(value));
        if has_own_list {
            return refuse(rule, what);
        }
        let what = format!("{what}, since a list of names also limits the subject");
        Err(Refusal::new(RefusalKind::Subject, rule, what))
    }
}
