//! Keys that have been certified under a KMSClusterIssuer. Whatever such a key signs chains to that
//! issuer, so a KMSIssuer that signed with it anywhere else would escape that issuer's policy.
//! That includes what it signed before the key was certified.

use std::sync::Arc;

use crate::api::id::Id;
use crate::api::issuer_status::Ancestor;
use crate::api::reason::Reason;
use crate::authority::ca::certified::{Certified, cluster_issuers};
use crate::authority::directory::Directory;
use crate::authority::problem::Problem;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;

/// The cluster issuers that a CA signs under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterAncestors {
    key: Fingerprint,
    under: Vec<Arc<str>>,
    /// The end of the last certificate that tied the key to another issuer. With it, a signer can
    /// be checked again with no clock.
    free_since: Option<Time>,
}

impl ClusterAncestors {
    /// Fails if `key` may not sign under `ancestors`.
    pub fn new(
        key: Fingerprint,
        ancestors: &[Ancestor],
        directory: &dyn Directory,
        now: Time,
    ) -> Result<Self, Problem> {
        let mut cluster_ancestors = Self {
            key,
            under: cluster_issuers(ancestors).map(Arc::from).collect(),
            free_since: None,
        };
        let last = cluster_ancestors.last_elsewhere(directory);
        cluster_ancestors.free_since = last.map(|last| last.until).filter(|end| *end <= now);
        cluster_ancestors.check(directory)?;
        Ok(cluster_ancestors)
    }

    pub fn check(&self, directory: &dyn Directory) -> Result<(), Problem> {
        match self.last_elsewhere(directory) {
            Some(last) if Some(last.until) > self.free_since => Err(refusal(&last)),
            Some(_) | None => Ok(()),
        }
    }

    fn last_elsewhere(&self, directory: &dyn Directory) -> Option<Certified> {
        let is_elsewhere = |name: &Arc<str>| !self.under.contains(name);
        let all = directory.certifications(self.key).into_iter();
        all.map(|(_, certified)| certified)
            .filter(|certified| certified.under.as_ref().is_some_and(is_elsewhere))
            .max_by_key(|certified| certified.until)
    }
}

/// Whether `key` may be certified under `ancestors`. What it has signed elsewhere would then chain
/// to them, though their policies never saw it. A key that is certified there already may be renewed.
pub fn may_join(
    key: Fingerprint,
    ancestors: &[Ancestor],
    directory: &dyn Directory,
    now: Time,
) -> Result<(), Problem> {
    let Some(nearest) = cluster_issuers(ancestors).next() else {
        return Ok(());
    };
    let mut valid = directory.certifications(key);
    valid.retain(|(_, certified)| certified.until > now);
    let is_there = (valid.iter()).any(|(_, certified)| certified.under.as_deref() == Some(nearest));
    let Some((holder, certified)) = valid.first().filter(|_| !is_there) else {
        return Ok(());
    };
    let message = format!(
        "{holder} has had a CA with this key elsewhere, valid until {}, and what that signed would chain to \
         KMSClusterIssuer {nearest} past its policy; set keyId to a new key",
        certified.until
    );
    Err(Problem::new(Reason::KeyNotAllowed, message))
}

/// Only an issuer that was itself certified with the key signs its CRLs, also once it has retired that CA.
pub fn may_revoke(
    issuer: &Id,
    key: Fingerprint,
    directory: &dyn Directory,
    now: Time,
) -> Result<(), Problem> {
    let mut all = directory.certifications(key);
    all.retain(|(_, certified)| certified.until > now && certified.under.is_some());
    let is_holder = all.iter().any(|(holder, _)| holder == issuer);
    match all.first() {
        Some((_, certified)) if !is_holder => Err(refusal(certified)),
        Some(_) | None => Ok(()),
    }
}

fn refusal(Certified { under, until, .. }: &Certified) -> Problem {
    let under = under.as_deref().unwrap_or_default();
    let message = format!(
        "this key is certified under KMSClusterIssuer {under} until {until}, and until then it signs only under that issuer; \
         set parentRef to lead there, or use another key"
    );
    Problem::new(Reason::KeyNotAllowed, message)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::id::Kind;
    use crate::api::issuer_status::Base64;
    use crate::authority::testing::issuer;
    use crate::pki::testing::{TestKey, at, during, profile};
    use crate::registry::{Registry, Source};

    fn above(names: &[&str]) -> Vec<Ancestor> {
        let ancestor = |name: &&str| Ancestor {
            kind: match name.contains("team") {
                true => "KMSIssuer".to_owned(),
                false => "KMSClusterIssuer".to_owned(),
            },
            name: (*name).to_owned(),
            uid: String::new(),
        };
        names.iter().map(ancestor).collect()
    }

    fn certify(registry: &Registry, key: &TestKey, path: &str, ancestors: &[&str], end: &str) {
        let chain = key.root(&profile("ca"), during("2030-01-01", end));
        let certificate = Base64::of(&chain.certificate().to_pem());
        let status = json!({"certificate": certificate, "ancestors": above(ancestors)});
        let child = issuer(path, json!({}), status);
        registry.set_issuer(&child.id.clone(), Some(child.into()), Source::Watch);
    }

    #[test]
    fn a_key_signs_only_under_the_nearest_cluster_issuer_above_its_certificate() {
        let (registry, key) = (Registry::default(), TestKey::p256());
        certify(
            &registry,
            &key,
            "a/ca",
            &["team", "mid", "root"],
            "2031-01-01",
        );
        for (ancestors, now, is_allowed) in [
            (&["team", "mid", "root"][..], "2030-06-01", true),
            (&["mid", "root"], "2030-06-01", true),
            (&["lower", "mid"], "2030-06-01", true),
            (&["root"], "2030-06-01", false),
            (&["team"], "2030-06-01", false),
            (&[], "2030-06-01", false),
            (&[], "2031-01-01", true),
        ] {
            let key = key.public().fingerprint();
            let placed = ClusterAncestors::new(key, &above(ancestors), &registry, at(now));
            assert_eq!(placed.is_ok(), is_allowed, "{ancestors:?} at {now}");
        }
    }

    #[test]
    fn a_key_joins_a_cluster_issuer_only_if_it_has_no_valid_ca_elsewhere() {
        for (had, wanted, now, is_allowed) in [
            (&[][..], &["root"][..], "2030-06-01", false),
            (&["team"], &["team", "root"], "2030-06-01", false),
            (&["root"], &["lower", "root"], "2030-06-01", false),
            (&["root"], &["team", "root"], "2030-06-01", true),
            (&[], &["team"], "2030-06-01", true),
            (&[], &["root"], "2031-01-01", true),
        ] {
            let (registry, key) = (Registry::default(), TestKey::p256());
            certify(&registry, &key, "a/ca", had, "2031-01-01");
            let joined = may_join(
                key.public().fingerprint(),
                &above(wanted),
                &registry,
                at(now),
            );
            assert_eq!(joined.is_ok(), is_allowed, "{had:?} to {wanted:?} at {now}");
        }
    }

    #[test]
    fn a_signer_stops_when_its_key_is_certified_again_elsewhere() {
        let (registry, key) = (Registry::default(), TestKey::p256());
        let (fingerprint, now) = (key.public().fingerprint(), at("2032-01-01"));
        certify(&registry, &key, "a/ended", &["root"], "2031-01-01");
        let cluster_ancestors = ClusterAncestors::new(fingerprint, &[], &registry, now).unwrap();
        let may_revoke = |name| {
            let id = Id::new(Kind::Issuer, Some("a"), name);
            may_revoke(&id, fingerprint, &registry, now).is_ok()
        };
        assert!(cluster_ancestors.check(&registry).is_ok() && may_revoke("other"));

        certify(&registry, &key, "a/valid", &["root"], "2033-01-01");
        assert!(cluster_ancestors.check(&registry).is_err());
        assert!(may_revoke("valid") && !may_revoke("other") && !may_revoke("ended"));
    }
}
