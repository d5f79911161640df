//! Chooses namespaces by name, or by their labels as a Kubernetes label selector does.

use std::collections::BTreeMap;

use crate::pki::pattern::{Exact, List};

/// A namespace's labels, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels(Box<[(String, String)]>);

impl From<BTreeMap<String, String>> for Labels {
    fn from(labels: BTreeMap<String, String>) -> Self {
        Self(labels.into_iter().collect())
    }
}

impl Labels {
    fn get(&self, key: &str) -> Option<&str> {
        let at = self.0.binary_search_by(|label| label.0.as_str().cmp(key));
        Some(&self.0[at.ok()?].1)
    }
}

/// The namespaces that are listed or selected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Namespaces {
    pub listed: Option<Exact>,
    pub selector: Option<Vec<Requirement>>,
}

impl Namespaces {
    /// None if that depends on labels that are not known.
    pub fn contain(&self, namespace: &str, labels: Option<&Labels>) -> Option<bool> {
        let is_listed = (self.listed.as_ref()).is_some_and(|list| list.contain(namespace));
        match &self.selector {
            Some(selector) if !is_listed => {
                (selector.iter()).try_fold(true, |all, test| Some(all && test.is_met_by(labels?)))
            }
            _ => Some(is_listed),
        }
    }
}

/// One test of a selector. A namespace must pass them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    key: Box<str>,
    /// None stands for any value.
    values: Option<Exact>,
    is_negated: bool,
}

impl Requirement {
    pub fn has(key: &str, values: Option<&[String]>) -> Self {
        let entries = |values: &[String]| values.iter().filter_map(|v| Exact::entry(v)).collect();
        Self {
            key: key.into(),
            values: values.map(entries).map(Exact::new),
            is_negated: false,
        }
    }

    pub fn lacks(key: &str, values: Option<&[String]>) -> Self {
        Self {
            is_negated: true,
            ..Self::has(key, values)
        }
    }

    pub fn is_met_by(&self, labels: &Labels) -> bool {
        let is_listed = |value| self.values.as_ref().is_none_or(|list| list.contain(value));
        labels.get(&self.key).is_some_and(is_listed) != self.is_negated
    }
}
