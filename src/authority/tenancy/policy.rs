//! Reads an issuer's policy, and who it is that asks.

use crate::api::given;
use crate::api::id::{Id, Kind};
use crate::api::policy::selector::{Operator, Selector};
use crate::api::policy::{self, AllowedLists};
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::problem::Problem;
use crate::pki::ca::CaLimits;
use crate::pki::policy::{AllowedRules, BadRule, GrantRules, Policy, Requirement, Rules};

pub const NAMESPACES_FORBIDDEN: &str = "requests that a namespaceSelector in the policy must judge wait, since the controller may not watch namespaces; allow it get, list and watch on namespaces, as the chart does";

pub fn read(issuer: &Issuer) -> Result<Policy, Problem> {
    // Our own CAs keep their last good limits in their certificates, but an outside CA's may lack them.
    if issuer.spec.external_ca.is_some() {
        spec::name_constraints(&issuer.spec)?;
    }
    compile(issuer).map_err(Problem::invalid)
}

/// As `read`, with an error that tells a shared pattern from a malformed entry.
pub fn compile(issuer: &Issuer) -> Result<Policy, BadRule> {
    let none = policy::Policy::default();
    let policy = issuer.spec.policy.as_deref().unwrap_or(&none);
    let grants = policy.grants.iter().flatten().map(|grant| GrantRules {
        namespaces: grant.namespaces.as_deref(),
        namespace_selector: grant.namespace_selector.as_ref().map(requirements),
        allowed: allowed(&grant.allowed),
    });
    let rules = Rules {
        allowed: allowed(&policy.allowed),
        denied_dns_names: policy.denied_dns_names.as_deref(),
        grants: grants.collect(),
        allow_any_name: policy.allow_any_name == Some(true),
        allowed_namespaces: policy.allowed_namespaces.as_deref(),
        namespace_selector: policy.namespace_selector.as_ref().map(requirements),
        allowed_usages: policy.allowed_usages.as_deref(),
        allowed_keys: policy.allowed_keys.as_deref(),
        allowed_children: policy.allowed_children.as_deref(),
        children_only: policy.is_children_only(),
        max_duration: given(&policy.max_duration),
        allow_ca: policy.allow_ca,
        is_cluster_wide: issuer.id.kind == Kind::ClusterIssuer,
        pods: spec::pod_profile(&issuer.spec),
        ca_limits: ca_limits(issuer),
    };
    Policy::new(issuer.id.to_string(), &rules)
}

fn ca_limits(issuer: &Issuer) -> CaLimits {
    CaLimits {
        path_len: issuer.spec.max_path_len,
        name_constraints: spec::name_constraints(&issuer.spec).ok().flatten(),
    }
}

/// What its children's certificates must carry if its own lacks it. We put these into our own CAs.
pub fn limits_asked_of_outside_ca(issuer: &Issuer) -> CaLimits {
    let asked = (issuer.spec.external_ca.as_ref()).map(|_| ca_limits(issuer));
    asked.unwrap_or_default()
}

/// Whether the spec's `maxPathLen` allows the issuers `below`, which end with its own child.
pub fn permit_depth(issuer: &Issuer, below: &[Id]) -> Result<(), Problem> {
    let limits = CaLimits {
        path_len: issuer.spec.max_path_len,
        name_constraints: None,
    };
    let owner = issuer.id.to_string();
    for (levels, id) in (1..).zip(below.iter().rev()) {
        limits.permit_depth(&owner, levels).map_err(|breach| {
            if levels == below.len() {
                return Problem::new(Reason::ParentRefused, breach);
            }
            Problem::new(
                Reason::ParentNotReady,
                format_args!("{id}, above this issuer, is refused by its own parent: {breach}"),
            )
        })?;
    }
    Ok(())
}

fn allowed(lists: &AllowedLists) -> AllowedRules<'_> {
    AllowedRules {
        dns_names: lists.allowed_dns_names.as_deref(),
        uris: lists.allowed_uris.as_deref(),
        ip_ranges: lists.allowed_ip_ranges.as_deref(),
        email_addresses: lists.allowed_email_addresses.as_deref(),
        common_names: lists.allowed_common_names.as_deref(),
        organizations: lists.allowed_organizations.as_deref(),
        organizational_units: lists.allowed_organizational_units.as_deref(),
    }
}

pub fn requirements(selector: &Selector) -> Vec<Requirement> {
    let labels = (selector.match_labels.iter().flatten())
        .map(|(key, value)| Requirement::has(key, Some(std::slice::from_ref(value))));
    let expressions = selector.match_expressions.iter().flatten().map(|test| {
        let values = Some(test.values.as_deref().unwrap_or_default());
        match test.operator {
            Operator::In => Requirement::has(&test.key, values),
            Operator::NotIn => Requirement::lacks(&test.key, values),
            Operator::Exists => Requirement::has(&test.key, None),
            Operator::DoesNotExist => Requirement::lacks(&test.key, None),
        }
    });
    labels.chain(expressions).collect()
}

pub fn has_selector(issuer: &Issuer) -> bool {
    issuer.spec.policy.as_ref().is_some_and(|policy| {
        let mut grants = policy.grants.iter().flatten();
        policy.namespace_selector.is_some() || grants.any(|one| one.namespace_selector.is_some())
    })
}

/// The account that `username` names, if it is one of the request's own namespace.
pub fn service_account(username: &str, namespace: Option<&str>) -> Option<String> {
    let (home, account) = (username.strip_prefix("system:serviceaccount:")?).split_once(':')?;
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    let is_name = !account.is_empty() && account.bytes().all(is_allowed);
    (is_name && namespace == Some(home)).then(|| account.to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_selector_judges_labels_as_kubernetes_does_and_waits_for_unknown_ones() {
        let labels =
            BTreeMap::from([("pki", "on"), ("tier", "web")].map(|(k, v)| (k.into(), v.into())));
        let test = |key, operator, values: &[&str]| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
        for (selector, is_selected) in [
            (json!({"matchLabels": {"pki": "on", "tier": "web"}}), true),
            (json!({"matchLabels": {"pki": "on", "tier": "db"}}), false),
            (json!({"matchLabels": {"other": ""}}), false),
            (test("tier", "In", &["db", "web"]), true),
            (test("other", "In", &["web"]), false),
            (test("tier", "NotIn", &["web"]), false),
            (test("other", "NotIn", &["web"]), true),
            (test("pki", "Exists", &[]), true),
            (test("other", "Exists", &[]), false),
            (test("pki", "DoesNotExist", &[]), false),
            (test("other", "DoesNotExist", &[]), true),
        ] {
            let policy = json!({"allowedNamespaces": ["listed"], "namespaceSelector": selector});
            let issuer =
                json!({"kind": "KMSClusterIssuer", "metadata": {}, "spec": {"policy": policy}});
            let policy = read(&serde_json::from_value(issuer).unwrap()).unwrap();
            let verdicts = [
                policy.selects("team", Some(&labels.clone().into())),
                policy.selects("team", None),
                policy.selects("listed", None),
            ];
            assert_eq!(
                verdicts,
                [Some(is_selected), None, Some(true)],
                "{selector}"
            );
        }
    }

    #[test]
    fn only_an_account_of_the_requests_namespace_is_known() {
        for (username, account) in [
            ("system:serviceaccount:team:web.v2", Some("web.v2")),
            ("system:serviceaccount:cert-manager:cert-manager", None),
            ("system:serviceaccount:team:web:more", None),
            ("system:serviceaccount:team:*", None),
            ("system:serviceaccount:team:", None),
            ("oidc:system:serviceaccount:team:web", None),
            ("web", None),
        ] {
            let found = service_account(username, Some("team"));
            assert_eq!(found.as_deref(), account, "{username}");
        }
    }
}
