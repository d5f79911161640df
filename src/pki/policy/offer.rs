//! What a chain's policies allow a namespace, in words.

use std::sync::Arc;
use std::time::Duration;

use super::lists::{DEFAULT, Lists, quote};
use super::{Labels, Policy, Terms, with_default_list};
use crate::pki::pattern::{Requester, SERVICE_ACCOUNT};
use crate::pki::time::format_duration;
use crate::pki::usage::Usages;

impl Terms {
    /// For a question about names alone, which asks for no duration or purpose.
    pub fn of_namespace(namespace: Option<&str>, labels: Option<Arc<Labels>>) -> Self {
        Self {
            namespace: namespace.map(str::to_owned),
            namespace_labels: labels,
            service_account: None,
            is_pod: false,
            duration: Duration::ZERO,
            is_ca: false,
            usages: Usages::for_tls(false, &[]),
        }
    }
}

/// `policies` are as for `check`. None if they refuse whatever the namespace asks for.
pub fn offer(policies: &[&Policy], terms: &Terms) -> Option<String> {
    let namespace = terms.namespace.as_deref()?;
    let labels = terms.namespace_labels.as_deref();
    let is_shut_out = policies.iter().any(|one| one.shuts_out(namespace, labels));
    if is_shut_out || policies.first()?.children_only {
        return None;
    }
    let all_names = || policies.iter().filter_map(|one| one.names.as_deref());
    let listing = all_names().filter(|names| names.lists.has_names());
    let mut bounds: Vec<Vec<&Lists>> = listing
        .map(|names| names.allowing(terms).collect())
        .collect();
    let defaulting = with_default_list(policies);
    if !defaulting.is_empty() {
        let widening = defaulting.iter().filter_map(|one| one.names.as_deref());
        let granted = widening.flat_map(|names| names.allowing(terms));
        bounds.push(std::iter::once(&*DEFAULT).chain(granted).collect());
    }

    let requester = Requester {
        namespace: Some(namespace),
        service_account: Some(SERVICE_ACCOUNT),
    };
    let quoted = bounds.iter().map(|lists| {
        let excerpts = lists.iter().flat_map(|one| one.name_excerpts());
        quote(&Vec::from_iter(excerpts.map(|(_, list)| list)), requester)
    });
    let mut text = match quoted.collect::<Vec<_>>().as_slice() {
        [] => "any name".to_owned(),
        all => all.join(", if also among "),
    };
    if all_names().any(|names| names.denied_dns.is_some()) {
        text += ", except its deniedDNSNames";
    }
    let is_constrained = |one: &&Policy| one.limits().ca.name_constraints.is_some();
    if policies.iter().any(is_constrained) {
        text += ", within its nameConstraints";
    }
    if let Some(longest) = policies.iter().filter_map(|one| one.max_duration()).min() {
        text = format!("{text}, for at most {}", format_duration(longest));
    }
    Some(text)
}
