//! Gets an issuer's roots into the objects that pods mount and into its bucket, before any of them signs.

use std::sync::Arc;

use super::{Action, BundleMap, BundleTarget, Draft};
use crate::api::id::Kind;
use crate::api::pod_apis::NO_BUNDLES;
use crate::api::reason::Reason;
use crate::authority::ca::bundle_files::{self, BundleFile, Intermediate};
use crate::authority::ca::spec;
use crate::authority::health;
use crate::authority::problem::Problem;
use crate::pki::certificate::{self, Certificate};

impl<'a> Draft<'a> {
    /// Each place that the spec names, as it was found.
    pub(super) fn bundle_targets(&self) -> Result<Vec<&'a (BundleTarget, BundleMap)>, Action> {
        let (id, spec) = (&self.issuer.id, &self.issuer.spec);
        let namespace = id.home(&self.facts.settings.cluster_resource_namespace);
        let config_map = spec::config_map_name(spec).map(|name| BundleTarget::ConfigMap {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        });
        let is_cluster_wide =
            id.kind == Kind::ClusterIssuer && spec::has_cluster_trust_bundle(spec);
        let has_bucket = matches!(bundle_files::location(self.issuer), Ok(Some(_)));
        let in_bucket = BundleFile::ALL.into_iter().filter(|_| has_bucket);
        let named = config_map
            .into_iter()
            .chain(is_cluster_wide.then_some(BundleTarget::ClusterTrustBundle))
            .chain(in_bucket.map(BundleTarget::S3));
        let find = |target: BundleTarget| {
            let mut read = self.facts.answers.bundles.iter();
            read.find(|(known, _)| *known == target)
                .ok_or(Action::ReadBundle(target))
        };
        named.map(find).collect()
    }

    fn writes_to(
        &self,
        target: &BundleTarget,
    ) -> impl Iterator<Item = (&'a Arc<str>, Option<&'a Problem>)> {
        let all = self.facts.answers.publications.iter();
        all.filter(move |(to, ..)| to == target)
            .map(|(_, written, result)| (written, result.as_ref().err()))
    }

    fn failed_write(&self, target: &BundleTarget) -> Option<&'a Problem> {
        self.writes_to(target).find_map(|(_, error)| error)
    }

    /// Pods trust what they mount, so a root that we cannot get in there neither signs nor starts its overlap.
    /// A renewal need not wait, unless its older self has expired.
    pub(super) fn refuse_unpublished(&self, root: &Certificate) -> Result<(), Problem> {
        for (target, found) in &self.facts.answers.bundles {
            let (published, cause) = match (found, self.failed_write(target)) {
                (BundleMap::Ours { roots, .. }, Some(failure)) => (
                    Certificate::parse_all(roots.as_bytes()).unwrap_or_default(),
                    failure.cause,
                ),
                (BundleMap::Unreadable(_), _) => (Vec::new(), Reason::TrustBundleUnpublished),
                _ => continue,
            };
            let signing = self.keyring.current.iter().map(|ca| ca.chain.root());
            let mut known = published.iter().chain(signing);
            if !known.any(|known| known.is_same_ca(root) && !known.has_expired(self.now)) {
                let message = format!(
                    "a new root waits until it is in the trust bundle's {}",
                    target.kind()
                );
                return Err(Problem::new(Reason::TrustBundleUnpublished, message).caused_by(cause));
            }
        }
        Ok(())
    }

    /// Gives the reasons, if some of the places cannot be made to hold `roots`.
    pub(super) fn publish(
        &self,
        targets: &[&(BundleTarget, BundleMap)],
        roots: &Arc<str>,
    ) -> Result<Option<Problem>, Action> {
        let mut problems = Vec::from_iter(bundle_files::location(self.issuer).err());
        for (target, found) in targets {
            problems.extend(self.publish_to(target, found, roots)?);
        }
        // A bucket fails for both of its files.
        problems.dedup();
        let messages: Vec<_> = problems.iter().map(|one| one.message.as_str()).collect();
        let message = messages.join(". Also, ");
        Ok(health::worst(problems).map(|worst| Problem { message, ..worst }))
    }

    fn publish_to(
        &self,
        target: &BundleTarget,
        found: &BundleMap,
        roots: &Arc<str>,
    ) -> Result<Option<Problem>, Action> {
        let failed = |error: &str| {
            let message = format!(
                "the trust bundle's {target} could not be written ({error}); this is retried"
            );
            Problem::new(Reason::TrustBundleConflict, message)
        };
        if let Some(failure) = self.failed_write(target) {
            return Ok(Some(failed(&failure.message).caused_by(failure.cause)));
        }
        // With no CA yet, pods go on with the roots of an earlier issuer of this name.
        if self.keyring.current.is_none() && !matches!(found, BundleMap::Unreadable(_)) {
            return Ok(None);
        }
        let wanted = match target {
            BundleTarget::ConfigMap { .. } => roots.clone(),
            BundleTarget::ClusterTrustBundle => flagged_as_cas(roots),
            BundleTarget::S3(file) => self.file_in_bucket(*file, found, roots),
        };
        let is_published = match (self.writes_to(target).last(), found) {
            (Some((written, _)), _) => *written == wanted,
            (
                None,
                BundleMap::Ours {
                    roots,
                    has_right_metadata,
                },
            ) => *has_right_metadata && **roots == *wanted,
            (None, BundleMap::Missing) => false,
            (None, BundleMap::NotServed) => return Ok(Some(failed(NO_BUNDLES))),
            (None, BundleMap::Unreadable(error)) => return Ok(Some(failed(error))),
            (None, BundleMap::Foreign) => {
                let message = format!(
                    "the {target} is not this issuer's own, so it is left alone; delete it, or choose another trustBundle.configMapName"
                );
                return Ok(Some(Problem::new(Reason::TrustBundleConflict, message)));
            }
        };
        if is_published {
            Ok(None)
        } else {
            Err(Action::Publish(target.clone(), wanted))
        }
    }

    /// Clusters with one root may share the file, so each keeps the intermediates of the others.
    fn file_in_bucket(&self, file: BundleFile, found: &BundleMap, roots: &str) -> Arc<str> {
        let text = match found {
            BundleMap::Ours { roots, .. } => roots.as_str(),
            _ => "",
        };
        let stored = Certificate::parse_all(text.as_bytes()).unwrap_or_default();
        let mut wanted = Certificate::parse_all(roots.as_bytes()).unwrap_or_default();
        if file == BundleFile::Chain {
            let (ledgers, now) = (self.facts.directory.ledgers(), self.expiry_time());
            let is_revoked = |one: &Intermediate| {
                (one.links.iter()).any(|(signer, serial)| ledgers.revokes(*signer, serial))
            };
            let all = bundle_files::intermediates(&self.keyring, &stored, &self.distrusted, now);
            let valid = all.into_iter().filter(|one| !is_revoked(one));
            wanted.extend(valid.map(|one| one.certificate));
        }
        match bundle_files::holds_the_same(text, &stored, &wanted) {
            true => text.into(),
            false => certificate::to_pem(&wanted).into(),
        }
    }
}

/// Kubernetes would refuse the whole bundle for one of `additionalRoots` that lacks the flag.
fn flagged_as_cas(pem: &str) -> Arc<str> {
    let mut roots = Certificate::parse_all(pem.as_bytes()).unwrap_or_default();
    roots.retain(|root| root.is_ca);
    certificate::to_pem(&roots).into()
}
