//! An issuer that is deleted and applied again has lost its status, but not its users. It carries
//! on from its ConfigMap or ClusterTrustBundle, and keeps the roots that its children still have from it.

use super::{BundleMap, Draft, Halt, Outlet};
use crate::api::issuer_status::IssuerStatus;
use crate::authority::problem::{Problem, reason};
use crate::authority::rotation::Change;
use crate::authority::{lineage, spec};
use crate::pki::certificate::Certificate;
use crate::signer::{Keyring, Retired};

/// An object's annotations may take 256 KiB together.
const LONGEST_BEQUEST: usize = 240 << 10;

/// What to leave in the ConfigMap. Without it, a successor still keeps the roots.
pub(super) fn bequest(keyring: &Keyring) -> Option<String> {
    let mut status = IssuerStatus::default();
    keyring.write(&mut status);
    serde_json::to_string(&status)
        .ok()
        .filter(|json| json.len() <= LONGEST_BEQUEST)
}

fn parse(pem: &str) -> Vec<Certificate> {
    Certificate::parse_all(pem.as_bytes()).unwrap_or_default()
}

impl Draft<'_> {
    /// Only until it has a CA: after that, whoever may write the ConfigMap has no say in what is trusted.
    pub(super) fn inherit(&mut self, outlets: &[&(Outlet, BundleMap)]) -> Result<(), Halt> {
        if self.keyring.current.is_some() {
            return Ok(());
        }
        let before = self.keyring.roots().count();
        let mut all = outlets.iter();
        if let Some((outlet, _)) = all.find(|(_, found)| matches!(found, BundleMap::Unreadable(_)))
        {
            let message = format!(
                "the first CA waits until the trust bundle's {} can be read, since that may hold roots to keep",
                outlet.kind()
            );
            return Err(Problem::new(reason::BUNDLE_UNPUBLISHED, message).into());
        }
        let published = outlets.iter().filter_map(|(_, found)| match found {
            BundleMap::Ours { roots, keyring, .. } => Some((roots, keyring.as_deref())),
            BundleMap::Missing
            | BundleMap::NotServed
            | BundleMap::Unreadable(_)
            | BundleMap::Foreign => None,
        });
        let mut covered = spec::additional_roots(&self.issuer.spec).unwrap_or_default();
        let bequeathed = published.clone().find_map(|(roots, json)| {
            let left = Keyring::read(&serde_json::from_str(json?).ok()?);
            left.current.is_some().then_some((roots, left))
        });
        if let Some((roots, left)) = bequeathed {
            match self.issuer.id.namespace {
                Some(_) => self.resume_as_tenant(left)?,
                None => self.keyring = left,
            }
            covered.extend(parse(roots));
        }
        // One of the two may have missed a write.
        for root in published.flat_map(|(roots, _)| parse(roots)) {
            if !covered.contains(&root) {
                self.keep_root(&root, false);
            }
        }
        self.keep_descendants_roots();
        let roots = self.keyring.roots().count().saturating_sub(before);
        self.changes
            .extend((roots > 0).then_some(Change::Inherited { roots }));
        Ok(())
    }

    /// From their CAs, which we certified, and not from their bundles, to which a tenant can add.
    fn keep_descendants_roots(&mut self) {
        let id = &self.issuer.id;
        for below in self.facts.directory.dependents(id) {
            let theirs = Keyring::read(&below.status);
            let is_us = |above| lineage::id_of(above, &below.id) == *id;
            let live = theirs.live().filter(|ca| ca.ancestors.iter().any(is_us));
            let retired = theirs
                .retired
                .iter()
                .filter(|retired| retired.parent.as_ref().is_some_and(is_us));
            for root in live
                .map(|ca| ca.chain.root())
                .chain(retired.filter_map(|retired| retired.root.as_ref()))
            {
                self.keep_root(root, true);
            }
        }
    }

    pub(super) fn keep_root(&mut self, root: &Certificate, signed: bool) {
        let stands_in = |known: &Certificate| {
            known.is_same_ca(root) && known.validity.not_after >= root.validity.not_after
        };
        if root.has_expired(self.expiry_time())
            || self.keyring.roots().any(|(known, _)| stands_in(known))
        {
            return;
        }
        self.keyring.retired.push(Retired {
            certificate: root.clone(),
            root: Some(root.clone()),
            key_arn: None,
            parent: None,
            signed,
            since: None,
        });
    }
}
