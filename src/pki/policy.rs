//! What an issuer agrees to sign.

mod lists;
mod names;
mod offer;
pub mod pod;
mod refusal;
mod rules;
mod selector;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub use offer::offer;
pub use refusal::{Refusal, RefusalKind};
pub use rules::{AllowedRules, BadRule, GrantRules, MOST_ENTRIES, Rules};
pub use selector::{Labels, Requirement};

use super::ca::CaLimits;
use super::chain::{self, Breached};
use super::csr::VerifiedCsr;
use super::key::KeyKind;
use super::name::{AltName, DistinguishedName};
use super::pattern::Budget;
use super::time::format_duration;
use super::usage::{CsrPurposes, Usages};
use names::Names;
use refusal::refuse;
use selector::Namespaces;

/// What a request asks for beside its CSR, and who asks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    /// None for a Kubernetes CertificateSigningRequest.
    pub namespace: Option<String>,
    /// As they are at the moment of signing, if known.
    pub namespace_labels: Option<Arc<Labels>>,
    /// The requester's account, if it is one of that namespace.
    pub service_account: Option<String>,
    /// Whether the kubelet asks for a pod, so that the issuer chose the names.
    pub is_pod: bool,
    pub duration: Duration,
    pub is_ca: bool,
    pub usages: Usages,
}

/// What policies read of a CSR, or of a Certificate that has none yet.
pub struct Asked<'a> {
    pub subject: &'a DistinguishedName,
    pub alt_names: &'a [AltName],
    /// None passes any `allowedKeys`.
    pub key_kind: Option<KeyKind>,
    /// None if the CSR has no extended usages of its own.
    pub csr_purposes: Option<CsrPurposes>,
}

impl<'a> Asked<'a> {
    pub fn of(csr: &'a VerifiedCsr) -> Self {
        Self {
            subject: &csr.subject,
            alt_names: &csr.alt_names,
            key_kind: Some(csr.key_kind),
            csr_purposes: CsrPurposes::among(&csr.extensions),
        }
    }
}

/// All in one issuer's spec that binds a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    owner: Box<str>,
    /// Boxed, since most issuers set neither.
    names: Option<Box<Names>>,
    limits: Option<Box<Limits>>,
    default_list: DefaultList,
    allow_ca: bool,
    children_only: bool,
}

/// What an issuer does to the default list of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DefaultList {
    /// A KMSIssuer has no say, since its own namespace writes it.
    Unaffected,
    On,
    /// It turns the list off for its whole chain.
    Off,
}

/// The rules that are not lists of names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Limits {
    namespaces: Namespaces,
    max_duration: Option<Duration>,
    /// The allowed usages, under both names where one has two.
    usages: Option<Vec<&'static str>>,
    keys: Option<Vec<KeyKind>>,
    ca: CaLimits,
}

/// A request that every policy agreed to.
#[derive(Debug)]
pub struct Allowed {
    csr: VerifiedCsr,
    terms: Terms,
    /// For a CA, the limits in each spec, in the order of the chain.
    ca_limits: Vec<CaLimits>,
}

impl Allowed {
    pub fn by<'a>(
        policies: impl IntoIterator<Item = &'a Policy>,
        csr: VerifiedCsr,
        mut terms: Terms,
    ) -> Result<Self, Refusal> {
        let policies: Vec<_> = policies.into_iter().collect();
        terms.usages = check(&policies, &Asked::of(&csr), &terms)?;
        let binding = policies.iter().filter(|_| terms.is_ca);
        let ca_limits = binding.map(|policy| policy.limits().ca.clone()).collect();
        Ok(Self {
            csr,
            terms,
            ca_limits,
        })
    }

    pub(super) fn into_parts(self) -> (VerifiedCsr, Terms, Vec<CaLimits>) {
        (self.csr, self.terms, self.ca_limits)
    }
}

/// Gives the usages that the certificate gets. The first policy is that of the issuer that the
/// request names; its ancestors' follow.
pub fn check(policies: &[&Policy], asked: &Asked, terms: &Terms) -> Result<Usages, Refusal> {
    if let Some(named) = policies.first().filter(|named| named.children_only) {
        let what = "a request that names this issuer, and not one below it (it is true by default where allowedChildren is set)";
        return Err(Refusal::new(RefusalKind::ChildrenOnly, "childrenOnly", what).by(&named.owner));
    }
    for policy in policies {
        (policy.check_terms(asked, terms)).map_err(|refusal| refusal.by(&policy.owner))?;
    }
    check_names(policies, asked, terms)?;
    for (cas_below, policy) in policies.iter().enumerate() {
        let checked = policy.check_ca_limits(cas_below, asked, terms);
        checked.map_err(|refusal| refusal.by(&policy.owner))?;
    }
    let usages = with_listed_purposes(policies, asked, &terms.usages)?;
    if let Some(own) = &asked.csr_purposes
        && !own.has_any_of(&usages)
    {
        let what = format!(
            "the CSR is limited to extended usages ({own}), and the certificate would have none of them, \
             since only those in the request's spec.usages count; name them there, or make the CSR without them"
        );
        return Err(Refusal::new(RefusalKind::Usage, "usages", what));
    }
    Ok(usages)
}

/// The part of `check` that grants bear on.
pub fn check_names(policies: &[&Policy], asked: &Asked, terms: &Terms) -> Result<(), Refusal> {
    let mut budget = Budget::default();
    for policy in policies {
        if let Some(names) = &policy.names {
            (names.check(asked, terms, &mut budget))
                .map_err(|refusal| refusal.by(&policy.owner))?;
        }
    }
    let defaulting = with_default_list(policies);
    // A Kubernetes CSR has no namespace, and someone approves each one.
    let (Some(nearest), Some(_)) = (defaulting.first(), &terms.namespace) else {
        return Ok(());
    };
    let widening = defaulting.iter().filter_map(|one| one.names.as_deref());
    let widening: Vec<_> = widening.collect();
    names::check_by_default(&widening, asked, terms, &mut budget).map_err(|refusal| Refusal {
        is_by_default: true,
        ..refusal.by(&nearest.owner)
    })
}

/// The policies that hold a request to the default list. Empty if any in the chain turns it off.
fn with_default_list<'a>(policies: &[&'a Policy]) -> Vec<&'a Policy> {
    let with = |state| policies.iter().filter(move |one| one.default_list == state);
    match with(DefaultList::Off).next() {
        Some(_) => Vec::new(),
        None => with(DefaultList::On).copied().collect(),
    }
}

/// A certificate with no extended usage is good for all of them, and so would escape a list that
/// names some. It gets those for TLS that every such list has, and that its CSR does not rule out.
fn with_listed_purposes(
    policies: &[&Policy],
    asked: &Asked,
    usages: &Usages,
) -> Result<Usages, Refusal> {
    const TLS: [&str; 2] = ["server auth", "client auth"];
    let mut kept: Option<Vec<&str>> = None;
    for policy in policies.iter().filter(|_| usages.purposes().is_empty()) {
        let Some(listed) = &policy.limits().usages else {
            continue;
        };
        let has_purpose = Usages::parse(listed).is_ok_and(|listed| !listed.purposes().is_empty());
        if !has_purpose || listed.contains(&"any") {
            continue;
        }
        let kept = kept.get_or_insert_with(|| TLS.into());
        kept.retain(|purpose| listed.contains(purpose));
        if kept.is_empty() {
            let what = "a request with no extended usage, which would be good for any";
            return refuse("allowedUsages", what).map_err(|refusal| refusal.by(&policy.owner));
        }
    }
    let mut kept = kept.unwrap_or_default();
    if let Some(own) = &asked.csr_purposes {
        kept.retain(|purpose| own.has_any_of(&Usages::for_tls(false, &[purpose])));
    }
    Ok(usages.clone().with_purposes(&kept))
}

impl Policy {
    fn limits(&self) -> &Limits {
        static UNLIMITED: LazyLock<Limits> = LazyLock::new(Limits::default);
        self.limits.as_deref().unwrap_or(&UNLIMITED)
    }

    /// Whether its `namespaceSelector`, if it has one, lets the namespace ask. None if that depends
    /// on labels that are not known.
    pub fn selects(&self, namespace: &str, labels: Option<&Labels>) -> Option<bool> {
        let rule = &self.limits().namespaces;
        match rule.selector {
            Some(_) => rule.contain(namespace, labels),
            None => Some(true),
        }
    }

    pub fn grants_by_label(&self) -> bool {
        let mut grants = self.names.iter().flat_map(|names| &names.grants);
        grants.any(|grant| grant.namespaces.selector.is_some())
    }

    /// Whether it is known to refuse the namespace, whatever that asks for.
    pub fn shuts_out(&self, namespace: &str, labels: Option<&Labels>) -> bool {
        let rule = &self.limits().namespaces;
        // With neither a list nor a selector, every namespace may ask.
        *rule != Namespaces::default() && rule.contain(namespace, labels) == Some(false)
    }

    pub fn is_children_only(&self) -> bool {
        self.children_only
    }

    pub fn max_duration(&self) -> Option<Duration> {
        self.limits().max_duration
    }

    pub(super) fn allows_usage(&self, name: &str) -> bool {
        let listed = self.limits().usages.as_ref();
        listed.is_none_or(|listed| listed.contains(&name))
    }

    fn check_terms(&self, asked: &Asked, terms: &Terms) -> Result<(), Refusal> {
        let limits = self.limits();
        limits.check_namespace(terms)?;
        limits.check_duration(terms.duration)?;
        self.check_ca_powers(terms)?;
        limits.check_usages(terms)?;
        asked.key_kind.map_or(Ok(()), |kind| limits.check_key(kind))
    }

    /// Checks the spec's `maxPathLen` and `nameConstraints`. The CA's certificate may lack them: an
    /// outside CA can leave them out, and in a rotation the old CA signs.
    fn check_ca_limits(
        &self,
        cas_below: usize,
        asked: &Asked,
        terms: &Terms,
    ) -> Result<(), Refusal> {
        let ca = &self.limits().ca;
        let refusal = |rule, breach: Breached| {
            Refusal::new(RefusalKind::Constraint, rule, breach.to_string())
        };
        (ca.permit_depth(&self.owner, cas_below + usize::from(terms.is_ca)))
            .map_err(|breach| refusal("maxPathLen", breach))?;
        let owner: &dyn std::fmt::Display = &self.owner;
        let constrained = Vec::from_iter(ca.name_constraints.as_ref().map(|own| (owner, own)));
        chain::permit_leaf_under(&constrained, asked.subject, asked.alt_names)
            .map_err(|breach| refusal("nameConstraints", breach))
    }

    fn check_ca_powers(&self, terms: &Terms) -> Result<(), Refusal> {
        match terms.usages.ca_power() {
            _ if self.allow_ca => Ok(()),
            _ if terms.is_ca => refuse("allowCA", "a CA certificate (isCA)"),
            Some(usage) => refuse("allowCA", format!("the usage {usage:?}")),
            None => Ok(()),
        }
    }
}

impl Limits {
    fn check_namespace(&self, terms: &Terms) -> Result<(), Refusal> {
        let rule = match (&self.namespaces.listed, &self.namespaces.selector) {
            (None, None) => return Ok(()),
            (Some(_), None) => "allowedNamespaces",
            (None, Some(_)) => "namespaceSelector",
            (Some(_), Some(_)) => "allowedNamespaces or policy.namespaceSelector",
        };
        let Some(namespace) = &terms.namespace else {
            return refuse(rule, "a CertificateSigningRequest, which has no namespace");
        };
        let labels = terms.namespace_labels.as_deref();
        match self.namespaces.contain(namespace, labels) {
            Some(true) => Ok(()),
            Some(false) | None => refuse(rule, format!("the namespace {namespace:?}")),
        }
    }

    fn check_duration(&self, asked: Duration) -> Result<(), Refusal> {
        let Some(most) = self.max_duration.filter(|most| asked > *most) else {
            return Ok(());
        };
        let (asked, most) = (format_duration(asked), format_duration(most));
        let what = format!("a duration of {asked}, which is above {most}");
        refuse("maxDuration", what)
    }

    fn check_usages(&self, terms: &Terms) -> Result<(), Refusal> {
        let Some(listed) = &self.usages else {
            return Ok(());
        };
        let mut unlisted = terms.usages.names();
        if terms.is_ca && !terms.usages.has_cert_sign() {
            unlisted.push("cert sign");
        }
        unlisted.retain(|usage| !listed.contains(usage));
        if unlisted.is_empty() {
            return Ok(());
        }
        let what = format!("the usages {unlisted:?}, and allows only {listed:?}");
        refuse("allowedUsages", what)
    }

    fn check_key(&self, kind: KeyKind) -> Result<(), Refusal> {
        let Some(listed) = self.keys.as_ref().filter(|listed| !listed.contains(&kind)) else {
            return Ok(());
        };
        let listed: Vec<_> = listed.iter().map(KeyKind::to_string).collect();
        let what = format!("a key of type {kind}, and allows only {listed:?}");
        Err(Refusal::new(RefusalKind::KeyType, "allowedKeys", what))
    }
}

#[cfg(test)]
mod default_tests;
#[cfg(test)]
mod tests;
