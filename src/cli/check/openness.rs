//! Warns of a cluster issuer that gives any namespace a certificate for any name.

use super::Check;
use crate::api::id::Kind;
use crate::api::policy::{AllowedLists, Policy};
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::limits::MOST_LEVELS;

fn limits_namespaces(policy: &Policy) -> bool {
    let selector = policy.namespace_selector.as_ref();
    selector.map_or(policy.allowed_namespaces.is_some(), |selector| {
        selector.match_labels.iter().flatten().count()
            + selector.match_expressions.iter().flatten().count()
            > 0
    })
}

/// Read from the spec, so that a policy which does not compile is warned of too.
fn has_list_of_names(lists: &AllowedLists) -> bool {
    lists.allowed_dns_names.is_some()
        || lists.allowed_uris.is_some()
        || lists.allowed_ip_ranges.is_some()
        || lists.allowed_email_addresses.is_some()
}

fn limits_names(policy: &Policy) -> bool {
    let mut hosts = policy.allowed.allowed_dns_names.iter().flatten();
    has_list_of_names(&policy.allowed) && !hosts.any(|name| name == "**")
}

/// The issuer, then those above it.
pub(super) fn lineage<'a>(
    issuer: &'a Issuer,
    all: &'a [Issuer],
) -> impl Iterator<Item = &'a Issuer> {
    let parent = |child: &&Issuer| {
        let id = spec::parent(child)?;
        all.iter().find(|other| other.id == id)
    };
    std::iter::successors(Some(issuer), parent).take(MOST_LEVELS)
}

/// Why any namespace gets any name, if it does. The issuers above it bind it too.
fn why_open(issuer: &Issuer, all: &[Issuer]) -> Option<&'static str> {
    let none = Policy::default();
    let policies: Vec<_> = lineage(issuer, all)
        .map(|one| one.spec.policy.as_deref().unwrap_or(&none))
        .collect();
    let has_constraints = |one: &Issuer| {
        let constraints = one.spec.name_constraints.as_ref();
        let permitted = constraints.and_then(|constraints| constraints.permitted.as_ref());
        permitted.is_some_and(|permitted| permitted.dns_domains.iter().flatten().count() > 0)
    };
    if issuer.id.kind != Kind::ClusterIssuer
        || policies.first()?.is_children_only()
        || policies.iter().copied().any(limits_namespaces)
        || lineage(issuer, all).any(has_constraints)
    {
        return None;
    }
    if policies.iter().all(|policy| policy.allow_ca == Some(true)) {
        return Some("policy.allowCA gives any namespace a CA, which can sign any name");
    }
    let ends_default = |policy: &&Policy| {
        policy.allow_any_name == Some(true) || has_list_of_names(&policy.allowed)
    };
    (policies.iter().any(ends_default) && !policies.iter().copied().any(limits_names))
        .then_some("policy.allowAnyName or the pattern ** lets any namespace ask for any name")
}

impl Check<'_> {
    pub(super) fn openness(&mut self, issuer: &Issuer, all: &[Issuer]) {
        if let Some(why) = why_open(issuer, all) {
            self.warn(
                format_args!("policy of {}", issuer.id),
                format_args!(
                    "it is open to all, unless an approver stops it: {why}; \
                     remove that and use policy.grants, or set policy.allowedNamespaces or policy.namespaceSelector"
                ),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn issuer(kind: &str, name: &str, spec: &Value) -> Issuer {
        let object = json!({"kind": kind, "metadata": {"name": name}, "spec": spec});
        serde_json::from_value(object).unwrap()
    }

    #[test]
    fn a_cluster_issuer_is_open_only_if_it_was_opened_and_nothing_else_limits_it() {
        let under = |name| json!({"parentRef": {"kind": "KMSClusterIssuer", "name": name}});
        let policy = |policy| json!({"policy": policy});
        let open = |field: &str, value| policy(json!({"allowAnyName": true, field: value}));
        let constrained = |permitted| json!({"policy": {"allowAnyName": true}, "nameConstraints": {"permitted": permitted}});
        let all = [
            ("strict", policy(json!({"allowedURIs": []}))),
            ("root", open("allowedChildren", json!(["ca"]))),
            ("cycle", under("cycle")),
        ];
        let all = all.map(|(name, spec)| issuer("KMSClusterIssuer", name, &spec));
        for (spec, expected) in [
            (json!({}), false),
            (open("deniedDNSNames", json!(["a.test"])), true),
            (open("namespaceSelector", json!({})), true),
            (policy(json!({"allowedDNSNames": ["**"]})), true),
            (policy(json!({"allowCA": true})), true),
            (policy(json!({"allowedURIs": [], "allowCA": true})), true),
            (constrained(json!({"ipRanges": ["10.0.0.0/8"]})), true),
            (constrained(json!({"dnsDomains": ["a.test"]})), false),
            (under("root"), true),
            (under("cycle"), false),
            (under("strict"), false),
            (open("allowedNamespaces", json!([])), false),
            (
                open("namespaceSelector", json!({"matchLabels": {"a": "b"}})),
                false,
            ),
            (open("allowedDNSNames", json!(["*.{namespace}.svc"])), false),
            (open("childrenOnly", json!(true)), false),
            (open("allowedChildren", json!(["child"])), false),
        ] {
            let found = why_open(&issuer("KMSClusterIssuer", "ca", &spec), &all);
            assert_eq!(found.is_some(), expected, "{spec}");
        }
        let tenant = issuer("KMSIssuer", "ca", &open("allowCA", json!(true)));
        assert_eq!(why_open(&tenant, &all), None);
    }
}
