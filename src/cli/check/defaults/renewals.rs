//! Certificates in use whose names a default would refuse at their renewal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Line, patch_command};
use crate::api::stored::{Id, Issuer};
use crate::authority::policy::compile;
use crate::cli::certificates::find::Found;
use crate::cli::check::MOST_LINES_PER_NAMESPACE;
use crate::cli::check::openness::lineage;
use crate::pki::certificate::Certificate;
use crate::pki::policy::{Asked, BadRule, Labels, Policy, Refusal, RefusalKind, Terms, judge};
use crate::pki::time::Time;
use crate::pki::usage::Usages;

/// A certificate that is valid, and is the latest of its Certificate.
struct InUse<'a> {
    found: &'a Found,
    leaf: &'a Certificate,
    /// Its issuer, then those above it.
    issuers: Vec<&'a Id>,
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

/// The patch for its owner's spec that opens a default. None for a rule that the user wrote.
fn opening(refusal: &Refusal) -> Option<Value> {
    let rule = refusal.rule;
    match refusal.kind {
        _ if refusal.is_by_default => Some(json!({"policy": {"allowAnyName": true}})),
        RefusalKind::Subject => Some(json!({"policy": {rule: ["*"]}})),
        RefusalKind::ChildrenOnly => Some(json!({"policy": {"childrenOnly": false}})),
        RefusalKind::Constraint => Some(json!({rule: null})),
        RefusalKind::DefaultName
        | RefusalKind::Usage
        | RefusalKind::KeyType
        | RefusalKind::Rule => None,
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

impl InUse<'_> {
    fn refusal(&self, issuers: &BTreeMap<Id, Patched>) -> Option<Refusal> {
        let policy = |id: &&Id| issuers.get(*id)?.policy.as_ref().ok();
        let policies: Vec<_> = self.issuers.iter().map(policy).collect::<Option<_>>()?;
        let asked = Asked {
            subject: &self.leaf.subject,
            alt_names: &self.leaf.alt_names(),
            key_kind: None,
            csr_purposes: None,
        };
        let refusal = judge(&policies, &asked, &self.terms).err();
        refusal.filter(|refusal| opening(refusal).is_some())
    }

    /// Patches its issuers until no default refuses it.
    fn open(&self, issuers: &mut BTreeMap<Id, Patched>) {
        while let Some(refusal) = self.refusal(issuers) {
            let owner = self
                .issuers
                .iter()
                .find(|id| id.to_string() == refusal.owner);
            let owner = owner.and_then(|id| issuers.get_mut(*id));
            if !owner
                .zip(opening(&refusal))
                .is_some_and(|(owner, patch)| owner.add(&patch))
            {
                return;
            }
        }
    }

    fn name(&self) -> String {
        let found = self.found;
        let (kind, name) = match &found.certificate {
            Some(name) => ("Certificate", name.as_str()),
            None => ("request", found.request.as_deref().unwrap_or_default()),
        };
        match &found.namespace {
            Some(namespace) => format!("{kind} {namespace}/{name}"),
            None => format!("{kind} {name}"),
        }
    }
}

fn in_use<'a>(
    found: &'a Found,
    issuers: &'a [Issuer],
    labels: &BTreeMap<String, Arc<Labels>>,
    now: Time,
) -> Option<InUse<'a>> {
    let leaf = &found.traced.as_ref().ok()?.leaf;
    if found.is_superseded || leaf.has_expired(now) {
        return None;
    }
    let issuer = issuers.iter().find(|issuer| issuer.id == found.issuer)?;
    let namespace = found.namespace.as_ref();
    Some(InUse {
        found,
        leaf,
        issuers: lineage(issuer, issuers).map(|one| &one.id).collect(),
        // No default limits the duration or the usages.
        terms: Terms {
            namespace: namespace.cloned(),
            namespace_labels: namespace.and_then(|name| labels.get(name)).cloned(),
            service_account: found.service_account.clone(),
            is_pod: found.is_for_pod,
            duration: Duration::ZERO,
            is_ca: leaf.is_ca,
            usages: Usages::for_tls(false, &[]),
        },
    })
}

/// Gives each refused pattern to the namespaces that have certificates under it, and says what stops each issuer.
fn replace_patterns(issuers: &mut BTreeMap<Id, Patched>, all: &[InUse]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (id, patched) in issuers {
        let Err(error) = &patched.policy else {
            continue;
        };
        let text = format!("its requests wait until this is mended: {error}");
        lines.push((format!("policy of {id}"), text));
        let below = all.iter().filter(|one| one.issuers.contains(&id));
        let namespaces = below
            .filter_map(|one| one.found.namespace.as_deref())
            .collect();
        while let Err(BadRule::SharedPattern { rule, entry, .. }) = &patched.policy {
            let Some(patch) = as_grants(&patched.issuer, rule, entry, &namespaces) else {
                break;
            };
            if !patched.add(&patch) {
                break;
            }
        }
    }
    lines
}

/// A line for each certificate, and one for each issuer with the patch that lets all of them be renewed.
pub fn refused(
    issuers: &[Issuer],
    found: &[Found],
    labels: &BTreeMap<String, Arc<Labels>>,
    now: Time,
) -> Vec<Line> {
    let all = found
        .iter()
        .filter_map(|found| in_use(found, issuers, labels, now));
    let all: Vec<_> = all.collect();
    let patched = issuers
        .iter()
        .map(|issuer| (issuer.id.clone(), Patched::new(issuer)));
    let mut patched: BTreeMap<_, _> = patched.collect();
    let mut lines = replace_patterns(&mut patched, &all);

    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for one in &all {
        let Some(refusal) = one.refusal(&patched) else {
            continue;
        };
        let count = counts.entry(one.found.namespace.as_deref()).or_default();
        *count += 1;
        // Every Certificate is named. Pods and other clients leave many requests that are alike.
        if one.found.certificate.is_some() || *count <= MOST_LINES_PER_NAMESPACE {
            let text = format!("it would fail, since {refusal}");
            lines.push((format!("renewal of {}", one.name()), text));
        }
    }
    for one in &all {
        one.open(&mut patched);
    }
    for (id, one) in patched.iter().filter(|(_, one)| one.patch != json!({})) {
        let command = patch_command(id, &json!({"spec": one.patch}));
        let text = format!("to go on signing all that it has signed, run: {command}");
        lines.push((format!("policy of {id}"), text));
    }
    lines
}
