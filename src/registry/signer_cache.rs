//! Where issuers leave their signers for requests and child issuers to find.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::api::id::Id;
use crate::authority::directory::Directory;
use crate::authority::issuer::cached_signer::{self, CachedSigner};
pub use crate::signer::availability::Availability;

/// Each issuer's last signer.
/// Generic so that the simulation, which has no KMS to reach, can keep what the planner gives.
#[derive(smart_default::SmartDefault)]
pub struct SignerCache<Signer> {
    signers: Mutex<BTreeMap<Id, Arc<CachedSigner<Signer>>>>,
}

impl<Signer: PartialEq> SignerCache<Signer> {
    /// True if it differs from the last. One for an issuer that was deleted meanwhile is dropped.
    pub fn set(&self, id: &Id, cached: CachedSigner<Signer>, directory: &dyn Directory) -> bool {
        let exists = directory.issuer(id).is_some();
        let mut signers = self.signers.lock();
        let is_new = exists && signers.get(id).is_none_or(|last| **last != cached);
        if is_new {
            signers.insert(id.clone(), Arc::new(cached));
        }
        is_new
    }

    pub fn find(&self, id: &Id, directory: &dyn Directory) -> Availability<Signer> {
        let last = self.signers.lock().get(id).cloned();
        cached_signer::availability(id, last.as_deref(), directory)
    }

    #[cfg(test)]
    pub fn copy_from(&self, other: &Self, id: &Id) {
        let cached = other.signers.lock().get(id).cloned();
        self.signers
            .lock()
            .extend(cached.map(|cached| (id.clone(), cached)));
    }

    pub fn forget(&self, id: &Id) {
        self.signers.lock().remove(id);
    }
}
