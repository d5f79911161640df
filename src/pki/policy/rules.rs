//! Reads a policy as users write it.

use super::lists::{Listed, Lists};
use super::names::{Grant, Names};
use super::pod::PodProfile;
use super::selector::Namespaces;
use super::{DefaultList, Limits, Policy, Requirement};
use crate::pki::ca::CaLimits;
use crate::pki::key::KeyKind;
use crate::pki::name::abridge;
use crate::pki::pattern::List;
use crate::pki::time::parse_duration;
use crate::pki::usage::Usages;

/// The most entries that any one list may have.
pub const MOST_ENTRIES: usize = 10_000;

type Entries<'a> = Option<&'a [String]>;

/// An issuer's `spec.policy`, borrowed, since `pki` knows no Kubernetes types.
#[derive(Default)]
pub struct Rules<'a> {
    pub allowed: AllowedRules<'a>,
    pub denied_dns_names: Entries<'a>,
    pub grants: Vec<GrantRules<'a>>,
    pub allow_any_name: bool,
    pub allowed_namespaces: Entries<'a>,
    pub namespace_selector: Option<Vec<Requirement>>,
    pub allowed_usages: Entries<'a>,
    pub allowed_keys: Entries<'a>,
    /// Only its length is checked here, since it binds no request.
    pub allowed_children: Entries<'a>,
    pub max_duration: Option<&'a str>,
    pub allow_ca: Option<bool>,
    pub children_only: bool,
    pub is_cluster_wide: bool,
    /// `pods` and `ca_limits` come from the issuer's spec outside `policy`.
    pub pods: Option<PodProfile>,
    pub ca_limits: CaLimits,
}

/// The lists of names and subjects.
#[derive(Clone, Copy, Default)]
pub struct AllowedRules<'a> {
    pub dns_names: Entries<'a>,
    pub uris: Entries<'a>,
    pub ip_ranges: Entries<'a>,
    pub email_addresses: Entries<'a>,
    pub common_names: Entries<'a>,
    pub organizations: Entries<'a>,
    pub organizational_units: Entries<'a>,
}

#[derive(Default)]
pub struct GrantRules<'a> {
    pub namespaces: Entries<'a>,
    pub namespace_selector: Option<Vec<Requirement>>,
    pub allowed: AllowedRules<'a>,
}

/// `rule` is the field's path under `policy`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRule {
    #[error("policy.{rule}: {problem}")]
    Malformed { rule: String, problem: String },
    #[error("policy.{rule}: {entry:?} lets one namespace match another's names; {advice}")]
    SharedPattern {
        rule: String,
        entry: String,
        advice: &'static str,
    },
}

impl BadRule {
    fn new(rule: &str, problem: impl ToString) -> Self {
        Self::Malformed {
            rule: rule.to_owned(),
            problem: problem.to_string(),
        }
    }

    fn in_grant(mut self, index: usize) -> Self {
        let (Self::Malformed { rule, .. } | Self::SharedPattern { rule, .. }) = &mut self;
        *rule = format!("grants[{index}].{rule}");
        self
    }
}

impl Policy {
    /// `owner` names the issuer in refusals, since a child is bound by several policies.
    pub fn new(owner: String, rules: &Rules<'_>) -> Result<Self, BadRule> {
        let children = rules.allowed_children.unwrap_or_default();
        check_length("allowedChildren", children)?;
        let names = names(rules)?;
        let default_list = if !rules.is_cluster_wide {
            DefaultList::Unaffected
        } else if rules.allow_any_name || names.lists.has_names() {
            DefaultList::Off
        } else {
            DefaultList::On
        };
        let names = unless_default(names);
        let allows_ca_by_default = !rules.is_cluster_wide && names.is_none();
        Ok(Self {
            owner: owner.into(),
            names,
            limits: unless_default(limits(rules)?),
            default_list,
            allow_ca: rules.allow_ca.unwrap_or(allows_ca_by_default),
            children_only: rules.children_only,
        })
    }
}

fn unless_default<T: Default + PartialEq>(value: T) -> Option<Box<T>> {
    (value != T::default()).then(|| Box::new(value))
}

fn names(rules: &Rules<'_>) -> Result<Names, BadRule> {
    let grants = (rules.grants.iter().enumerate())
        .map(|(index, rules)| grant(rules).map_err(|error| error.in_grant(index)));
    Ok(Names {
        lists: lists(&rules.allowed)?,
        denied_dns: list("deniedDNSNames", rules.denied_dns_names)?,
        grants: grants.collect::<Result<_, _>>()?,
        pods: rules.pods.clone().filter(|_| rules.is_cluster_wide),
    })
}

fn grant(rules: &GrantRules<'_>) -> Result<Grant, BadRule> {
    Ok(Grant {
        namespaces: Namespaces {
            listed: list("namespaces", rules.namespaces)?,
            selector: rules.namespace_selector.clone(),
        },
        lists: lists(&rules.allowed)?,
    })
}

fn lists(allowed: &AllowedRules<'_>) -> Result<Lists, BadRule> {
    Ok(Lists {
        dns: listed("allowedDNSNames", allowed.dns_names)?,
        uris: listed("allowedURIs", allowed.uris)?,
        ips: listed("allowedIPRanges", allowed.ip_ranges)?,
        emails: listed("allowedEmailAddresses", allowed.email_addresses)?,
        common_names: listed("allowedCommonNames", allowed.common_names)?,
        organizations: listed("allowedOrganizations", allowed.organizations)?,
        units: listed("allowedOrganizationalUnits", allowed.organizational_units)?,
    })
}

fn limits(rules: &Rules<'_>) -> Result<Limits, BadRule> {
    let max_duration = rules.max_duration.map(parse_duration).transpose();
    Ok(Limits {
        namespaces: Namespaces {
            listed: list("allowedNamespaces", rules.allowed_namespaces)?,
            selector: rules.namespace_selector.clone(),
        },
        max_duration: max_duration.map_err(|error| BadRule::new("maxDuration", error))?,
        usages: rules.allowed_usages.map(usages).transpose()?,
        keys: rules.allowed_keys.map(keys).transpose()?,
        ca: rules.ca_limits.clone(),
    })
}

fn check_length(rule: &str, entries: &[String]) -> Result<(), BadRule> {
    let count = entries.len();
    if count <= MOST_ENTRIES {
        return Ok(());
    }
    let fix = "shorten it, such as with wildcards";
    let problem = format!("it has {count} entries, and the limit is {MOST_ENTRIES}; {fix}");
    Err(BadRule::new(rule, problem))
}

fn entry<L: List>(rule: &str, text: &str) -> Result<L::Entry, BadRule> {
    let malformed = || BadRule::new(rule, format_args!("{:?} is not {}", abridge(text), L::FORM));
    let entry = L::entry(text).ok_or_else(malformed)?;
    match L::why_shared(&entry) {
        None => Ok(entry),
        Some(advice) => Err(BadRule::SharedPattern {
            rule: rule.to_owned(),
            entry: abridge(text),
            advice,
        }),
    }
}

fn list<L: List>(rule: &str, entries: Entries<'_>) -> Result<Option<L>, BadRule> {
    let Some(entries) = entries else {
        return Ok(None);
    };
    check_length(rule, entries)?;
    let entries = entries.iter().map(|text| entry::<L>(rule, text));
    Ok(Some(L::new(entries.collect::<Result<_, _>>()?)))
}

fn listed<L: List>(rule: &str, entries: Entries<'_>) -> Result<Option<Listed<L>>, BadRule> {
    let both = list(rule, entries)?.zip(entries);
    Ok(both.map(|(list, texts)| Listed::new(list, texts)))
}

fn usages(names: &[String]) -> Result<Vec<&'static str>, BadRule> {
    const RULE: &str = "allowedUsages";
    check_length(RULE, names)?;
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let usages = Usages::parse(names).map_err(|error| BadRule::new(RULE, error))?;
    Ok(usages.names())
}

fn keys(names: &[String]) -> Result<Vec<KeyKind>, BadRule> {
    const RULE: &str = "allowedKeys";
    check_length(RULE, names)?;
    let specs = KeyKind::spec_names();
    if let Some(name) = names.iter().find(|name| !specs.contains(&name.as_str())) {
        let problem = format!("{:?} is not one of {specs:?}", abridge(name));
        return Err(BadRule::new(RULE, problem));
    }
    let listed = (KeyKind::SPECS.iter()).filter(|row| names.iter().any(|name| name == row.0));
    Ok(listed.map(|row| row.1).collect())
}
