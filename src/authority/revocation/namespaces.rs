//! The copies of a KMSClusterIssuer's `ca.crl` that `crl.namespaceSelector` keeps in other namespaces.

use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::tenancy::policy;
use crate::pki::policy::{Labels, Requirement};

/// Of one issuer's copies together, which etcd stores anew at each revocation. Past it no copy is added.
pub const MOST_BYTES: usize = 128 << 20;

/// Where an issuer's copies belong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyTargets {
    /// `crl.configMapName`.
    pub named: Option<String>,
    /// That, and the names that it had before.
    pub names: Vec<String>,
    pub selector: Option<Vec<Requirement>>,
}

/// A ConfigMap with one of the issuer's names, as it was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Missing,
    Foreign,
    /// The issuer's, without the key `ca.crl`.
    Empty,
    Filled,
}

/// What is to become of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Leave,
    Fill,
    /// Takes out `ca.crl`. The controller has no right to delete ConfigMaps there.
    Empty,
    ReportForeign,
}

impl CopyTargets {
    /// None if it can have no copies.
    pub fn of(issuer: &Issuer) -> Option<Self> {
        let names: Vec<_> = crls::config_map_names(issuer).map(str::to_owned).collect();
        let selector = (issuer.spec.crl.as_ref()).and_then(|crl| crl.namespace_selector.as_ref());
        (issuer.id.kind == Kind::ClusterIssuer && !names.is_empty()).then(|| Self {
            named: crls::config_map_name(&issuer.spec).map(str::to_owned),
            selector: selector.map(policy::requirements),
            names,
        })
    }

    /// None if there is no selector.
    pub fn selects(&self, labels: &Labels) -> Option<bool> {
        let selector = self.selector.as_ref()?;
        Some(selector.iter().all(|test| test.is_met_by(labels)))
    }

    /// A list that nobody renews locks out every peer, so a copy outlasts the selector, its name and `crl` itself.
    pub fn step(&self, name: &str, is_selected: Option<bool>, found: Found) -> Step {
        let is_wanted = is_selected == Some(true) && self.named.as_deref() == Some(name);
        match found {
            Found::Filled if is_selected == Some(false) => Step::Empty,
            Found::Filled => Step::Fill,
            Found::Missing | Found::Empty if is_wanted => Step::Fill,
            Found::Foreign if is_wanted => Step::ReportForeign,
            Found::Missing | Found::Empty | Found::Foreign => Step::Leave,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_made_where_it_is_selected_and_renewed_until_it_is_not() {
        let targets = CopyTargets {
            named: Some("now".to_owned()),
            names: vec!["now".to_owned(), "before".to_owned()],
            selector: None,
        };
        for row @ (name, is_selected, found, expected) in [
            ("now", Some(true), Found::Missing, Step::Fill),
            ("now", Some(true), Found::Empty, Step::Fill),
            ("now", Some(true), Found::Foreign, Step::ReportForeign),
            ("now", Some(false), Found::Filled, Step::Empty),
            ("now", Some(false), Found::Foreign, Step::Leave),
            ("now", None, Found::Filled, Step::Fill),
            ("now", None, Found::Missing, Step::Leave),
            ("now", None, Found::Empty, Step::Leave),
            ("before", Some(true), Found::Filled, Step::Fill),
            ("before", Some(true), Found::Missing, Step::Leave),
            ("before", Some(false), Found::Filled, Step::Empty),
        ] {
            assert_eq!(targets.step(name, is_selected, found), expected, "{row:?}");
        }
    }
}
