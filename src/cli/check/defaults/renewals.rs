//! Certificates in use whose names a default would refuse at their renewal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Line, patch_command};
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::tenancy::lineage::{above, accepts};
use crate::authority::tenancy::policy::compile;
use crate::cli::certificates::find::Found;
use crate::cli::check::MOST_LINES_PER_NAMESPACE;
use crate::cli::check::findings::Status;
use crate::pki::name::{AltName, DistinguishedName};
use crate::pki::policy::{self, Asked, BadRule, Labels, Policy, Refusal, RefusalKind, Terms};
use crate::pki::time::Time;
use crate::signer::Keyring;

type LabelsByNamespace = BTreeMap<String, Arc<Labels>>;
type Issuers = BTreeMap<Id, Patched>;

/// What an issuer has signed and will be asked for again.
struct InUse {
    name: String,
    is_certificate: bool,
    subject: DistinguishedName,
    alt_names: Vec<AltName>,
    /// Its issuer, then those above it.
    issuers: Vec<Id>,
    terms: Terms,
}

/// An issuer with the patches that it has been given so far.
struct Patched {
    issuer: Issuer,
    patch: Value,
    policy: Result<Policy, BadRule>,
}

impl Patched {
    fn new(issuer: &Issuer) -> Self {
        Self {
            issuer: issuer.clone(),
            patch: json!({}),
            policy: compile(issuer),
        }
    }

    /// Whether this release has reconciled it. What it refuses then is its owner's choice.
    fn is_upgraded(&self) -> bool {
        self.issuer.status.root_holds.is_some()
    }

    /// Adds a patch for the spec. False if that changes nothing.
    fn add(&mut self, patch: &Value) -> bool {
        let before = json!(self.issuer.spec);
        let mut after = before.clone();
        json_patch::merge(&mut after, patch);
        let Ok(spec) = serde_json::from_value(after) else {
            return false;
        };
        self.issuer.spec = spec;
        self.policy = compile(&self.issuer);
        join(&mut self.patch, patch);
        json!(self.issuer.spec) != before
    }
}

/// As a merge patch, except that a null is kept.
fn join(patches: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) => fields
            .iter()
            .for_each(|(name, value)| join(&mut patches[name], value)),
        None => *patches = patch.clone(),
    }
}

/// The patch for its owner's spec that opens a default. None for a rule that bound it before.
fn opening(refusal: &Refusal, owner: &Issuer) -> Option<Value> {
    let rule = refusal.rule;
    match refusal.kind {
        _ if refusal.is_by_default => Some(json!({"policy": {"allowAnyName": true}})),
        RefusalKind::Subject => Some(json!({"policy": {rule: ["*"]}})),
        RefusalKind::ChildrenOnly => Some(json!({"policy": {"childrenOnly": false}})),
        // Our own CA certificates have always had their spec's constraints.
        RefusalKind::Constraint if owner.spec.external_ca.is_some() => Some(json!({rule: null})),
        _ => None,
    }
}

/// The patch that takes a pattern out of its list, and grants it to each of `namespaces` with its name filled in.
fn as_grants(
    issuer: &Issuer,
    rule: &str,
    entry: &str,
    namespaces: &BTreeSet<&str>,
) -> Option<Value> {
    let policy = json!(issuer.spec.policy);
    let mut list = policy.get(rule)?.as_array()?.clone();
    let is_entry = |listed: &Value| listed.as_str().map(str::trim) == Some(entry.trim());
    list.remove(list.iter().position(is_entry)?);
    let mut grants = policy["grants"].as_array().cloned().unwrap_or_default();
    for grant in grants.iter_mut().filter_map(Value::as_object_mut) {
        grant.retain(|_, value| !value.is_null());
    }
    grants.extend(namespaces.iter().map(|namespace| {
        json!({"namespaces": [namespace], rule: [entry.replace("{namespace}", namespace)]})
    }));
    Some(json!({"policy": {rule: list, "grants": grants}}))
}

/// From the status, since anyone can name a parent in a spec.
fn with_ancestors(issuer: &Issuer) -> Vec<Id> {
    let own = std::iter::once(issuer.id.clone());
    own.chain(above(issuer)).collect()
}

/// No default limits the duration or the usages.
fn terms(namespace: Option<&str>, labels: &LabelsByNamespace) -> Terms {
    let labels = namespace.and_then(|name| labels.get(name));
    Terms::of_namespace(namespace, labels.cloned())
}

impl InUse {
    /// None unless it is valid, the latest of its Certificate, and really from its issuer.
    fn found(
        found: &Found,
        issuers: &Issuers,
        labels: &LabelsByNamespace,
        now: Time,
    ) -> Option<Self> {
        let leaf = &found.traced.as_ref().ok()?.leaf;
        let issuer = &issuers.get(&found.issuer)?.issuer;
        let keyring = Keyring::read(&issuer.status);
        let is_genuine = keyring.certificates().any(|ca| leaf.is_issued_by(ca));
        if found.is_superseded || leaf.has_expired(now) || !is_genuine {
            return None;
        }
        let (kind, name) = match &found.certificate {
            Some(name) => ("Certificate", name),
            None => ("request", found.request.as_ref()?),
        };
        let place = found.namespace.as_ref();
        let place = place.map_or(String::new(), |namespace| format!("{namespace}/"));
        Some(Self {
            name: format!("{kind} {place}{name}"),
            is_certificate: found.certificate.is_some(),
            subject: leaf.subject.clone(),
            alt_names: leaf.alt_names(),
            issuers: with_ancestors(issuer),
            terms: Terms {
                service_account: found.service_account.clone(),
                is_pod: found.is_for_pod,
                is_ca: leaf.is_ca,
                ..terms(found.namespace.as_deref(), labels)
            },
        })
    }

    /// A pod of a KMSIssuer's namespace. Kubernetes soon deletes pods' requests, so this goes by the spec.
    fn pod(issuer: &Issuer, labels: &LabelsByNamespace) -> Option<Self> {
        let terms = Terms {
            service_account: Some("default".to_owned()),
            is_pod: true,
            ..terms(Some(issuer.id.namespace.as_deref()?), labels)
        };
        Some(Self {
            name: format!("pods' certificates from {}", issuer.id),
            is_certificate: true,
            subject: DistinguishedName::build(&[]).ok()?,
            alt_names: spec::pod_profile(&issuer.spec)?.alt_names(&terms).ok()?,
            issuers: with_ancestors(issuer),
            terms,
        })
    }

    /// The first default that refuses it, with the issuer and the patch that would open it.
    fn refusal(&self, issuers: &Issuers) -> Option<(Refusal, &Id, Value)> {
        let policy = |id: &Id| issuers.get(id)?.policy.as_ref().ok();
        let policies: Vec<_> = self.issuers.iter().map(policy).collect::<Option<_>>()?;
        let asked = Asked {
            subject: &self.subject,
            alt_names: &self.alt_names,
            key_kind: None,
            csr_purposes: None,
        };
        let refusal = policy::check(&policies, &asked, &self.terms).err()?;
        let is_owner = |id: &&Id| id.to_string() == refusal.owner;
        let owner = self.issuers.iter().find(is_owner)?;
        let patch = opening(&refusal, &issuers.get(owner)?.issuer)?;
        Some((refusal, owner, patch))
    }

    /// Patches its issuers until no default refuses it.
    fn open(&self, issuers: &mut Issuers) {
        while let Some((_, owner, patch)) = self.refusal(issuers) {
            let owner = issuers.get_mut(owner);
            if !owner.is_some_and(|owner| owner.add(&patch)) {
                return;
            }
        }
    }
}

/// Gives each refused pattern to the namespaces that have certificates under it, and says what stops each issuer.
fn replace_patterns(issuers: &mut Issuers, all: &[InUse]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (id, patched) in issuers {
        let Err(error) = &patched.policy else {
            continue;
        };
        let text = format!("its requests wait until this is mended: {error}");
        lines.push((Status::Fail, format!("policy of {id}"), text));
        let below = all.iter().filter(|one| one.issuers.contains(id));
        let namespaces = below
            .filter_map(|one| one.terms.namespace.as_deref())
            .collect();
        while let Err(BadRule::SharedPattern { rule, entry, .. }) = &patched.policy {
            let patch = as_grants(&patched.issuer, rule, entry, &namespaces);
            if !patch.is_some_and(|patch| patched.add(&patch)) {
                break;
            }
        }
    }
    lines
}

/// Lists each child that a KMSIssuer has certified. Its `allowedChildren` used to have no effect.
fn list_children(issuers: &mut Issuers, all: &[Issuer]) {
    for child in all {
        let parent = above(child).next().and_then(|id| issuers.get_mut(&id));
        let Some(parent) = parent.filter(|parent| parent.issuer.id.namespace.is_some()) else {
            continue;
        };
        if accepts(&parent.issuer, &child.id).is_err() {
            let policy = parent.issuer.spec.policy.as_ref();
            let listed = policy.and_then(|policy| policy.allowed_children.clone());
            let listed = [listed.unwrap_or_default(), vec![child.id.path()]].concat();
            parent.add(&json!({"policy": {"allowedChildren": listed}}));
        }
    }
}

fn refusals(issuers: &Issuers, all: &[InUse]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for one in all {
        let Some((refusal, owner, _)) = one.refusal(issuers) else {
            continue;
        };
        let count = counts.entry(one.terms.namespace.as_deref()).or_default();
        *count += 1;
        // Every Certificate is named. Pods and other clients leave many requests that are alike.
        if one.is_certificate || *count <= MOST_LINES_PER_NAMESPACE {
            let status = Status::fail_if(!issuers.get(owner).is_some_and(Patched::is_upgraded));
            let text = format!("it would fail, since {refusal}");
            lines.push((status, format!("renewal of {}", one.name), text));
        }
    }
    lines
}

/// A line for each certificate, and one for each issuer with the patch that lets all of them be renewed.
pub fn refused(
    issuers: &[Issuer],
    found: &[Found],
    labels: &LabelsByNamespace,
    now: Time,
) -> Vec<Line> {
    let patched = issuers
        .iter()
        .map(|issuer| (issuer.id.clone(), Patched::new(issuer)));
    let mut patched: Issuers = patched.collect();
    let stored = found
        .iter()
        .filter_map(|found| InUse::found(found, &patched, labels, now));
    let pods = issuers
        .iter()
        .filter_map(|issuer| InUse::pod(issuer, labels));
    let all: Vec<_> = stored.chain(pods).collect();

    let mut lines = replace_patterns(&mut patched, &all);
    lines.extend(refusals(&patched, &all));
    list_children(&mut patched, issuers);
    for one in &all {
        one.open(&mut patched);
    }
    for (id, one) in &patched {
        if one.patch != json!({}) && !one.is_upgraded() {
            let command = patch_command(id, &json!({"spec": one.patch}));
            let text = format!("to go on signing all that it has signed, run: {command}");
            lines.push((Status::Fail, format!("policy of {id}"), text));
        }
    }
    let unread = found.iter().filter(|found| found.traced.is_err()).count();
    if unread > 0 {
        let text = format!(
            "{unread} Certificates were not checked, since they have no stored request and you cannot read their Secrets"
        );
        lines.push((Status::Warn, "renewals".to_owned(), text));
    }
    lines
}
