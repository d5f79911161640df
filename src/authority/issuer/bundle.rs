//! The roots that an issuer trusts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Draft;
use crate::api::id::Id;
use crate::api::issuer_status::Ancestor;
use crate::authority::ca::{record, spec};
use crate::authority::limits::MOST_BUNDLE_BYTES;
use crate::authority::tenancy::lineage;
use crate::pki::certificate::{self, Certificate};

/// What the issuers that certified our CAs trust now.
pub(super) struct Parents<'a> {
    child: &'a Id,
    /// One that is gone or has no CA is left out, and so has no say.
    bundles: BTreeMap<Id, Vec<Certificate>>,
}

impl Parents<'_> {
    fn bundle_of(&self, parent: &Ancestor) -> Option<&[Certificate]> {
        let id = lineage::id_of(parent, self.child);
        self.bundles.get(&id).map(Vec::as_slice)
    }

    /// A root leaves a child with its parent's bundle, so that one edit at the top reaches every level.
    pub fn has_dropped(&self, root: &Certificate, parent: Option<&Ancestor>) -> bool {
        let theirs = parent.and_then(|parent| self.bundle_of(parent));
        theirs.is_some_and(|theirs| !theirs.iter().any(|trusted| trusted.is_same_ca(root)))
    }
}

impl<'a> Draft<'a> {
    pub(super) fn parents(&self) -> Parents<'a> {
        let child = &self.issuer.id;
        let parents = self.keyring.roots().filter_map(|(_, parent)| parent);
        let ids: BTreeSet<_> = parents.map(|one| lineage::id_of(one, child)).collect();
        let mut bundles = BTreeMap::new();
        for id in ids {
            if let Some(parent) = self.facts.directory.issuer(&id)
                && parent.status.current.certificate.is_some()
            {
                bundles.insert(id, record::certificates(&parent.status.trust_bundle));
            }
        }
        Parents { child, bundles }
    }

    /// Drops what has expired, and takes roots that are no longer trusted out for good.
    pub(super) fn prune(&mut self) {
        let parents = self.parents();
        for retired in &mut self.keyring.retired {
            retired
                .root
                .take_if(|root| parents.has_dropped(root, retired.parent.as_ref()));
        }
        let (sign_after, now) = (self.sign_after(), self.expiry_time());
        let change = self.keyring.prune(&self.distrusted, sign_after, now);
        self.changes.extend(change);
    }

    /// Every root to trust now, as PEM. The signing root comes first.
    pub(super) fn bundle(&mut self) -> Arc<str> {
        let (stored, parents) = (&self.issuer.status.trust_bundle, self.parents());
        let earlier = || {
            let mut roots = record::certificates(stored);
            roots.retain(|root| !root.has_expired(self.expiry_time()));
            roots
        };
        let own = self.keyring.roots().filter(|(root, parent)| {
            !root.has_expired(self.expiry_time()) && !parents.has_dropped(root, *parent)
        });
        let own: Vec<_> = own.map(|(root, _)| root.clone()).collect();

        // Neither a deleted parent nor a slip in additionalRoots may take away the roots that it gave.
        let mut others = Vec::new();
        for parent in self.keyring.live().filter_map(|ca| ca.ancestors.first()) {
            let theirs = parents.bundle_of(parent);
            others.extend(theirs.map_or_else(earlier, <[_]>::to_vec));
        }
        others.extend(spec::additional_roots(&self.issuer.spec).unwrap_or_else(|_| earlier()));

        let wanted = self.to_pem(own.iter().chain(&others));
        if wanted.len() <= MOST_BUNDLE_BYTES {
            return wanted.into();
        }
        let earlier = earlier();
        others.retain(|root| earlier.contains(root));
        self.notes.push(format!(
            "the trust bundle is past its limit of {MOST_BUNDLE_BYTES} bytes, so it takes no more roots from parents \
             or trustBundle.additionalRoots; remove some"
        ));
        self.to_pem(own.iter().chain(&others)).into()
    }

    fn to_pem<'r>(&self, roots: impl Iterator<Item = &'r Certificate>) -> String {
        let mut bundle: Vec<Certificate> = Vec::new();
        for root in roots.filter(|root| !self.distrusted.contains(&root.key.fingerprint())) {
            // One root can have two ECDSA signatures, and NSS refuses a repeated serial.
            let is_copy = |known: &Certificate| {
                known.validity == root.validity
                    && known.serial == root.serial
                    && known.is_same_ca(root)
            };
            if !bundle.iter().any(is_copy) {
                bundle.push(root.clone());
            }
        }
        certificate::to_pem(&bundle)
    }
}
