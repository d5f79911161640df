//! Where issuers leave their signers for requests and child issuers to find.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::api::id::Id;
use crate::authority::directory::Directory;
use crate::authority::issuer::offer::{self, Offer};
pub use crate::signer::availability::Availability;

/// Generic so that the simulation, which has no KMS to reach, can keep what the planner gives.
pub struct Offers<Signer> {
    offers: Mutex<BTreeMap<Id, Arc<Offer<Signer>>>>,
    refusals: Mutex<BTreeMap<Id, String>>,
}

impl<Signer> Default for Offers<Signer> {
    fn default() -> Self {
        Self {
            offers: Mutex::default(),
            refusals: Mutex::default(),
        }
    }
}

impl<Signer: PartialEq> Offers<Signer> {
    /// True if it differs from the last. One for an issuer that was deleted meanwhile is dropped.
    pub fn set(&self, id: &Id, offer: Offer<Signer>, directory: &dyn Directory) -> bool {
        if offer.signer.is_err() {
            self.clear_refusal(id);
        }
        let exists = directory.issuer(id).is_some();
        let mut offers = self.offers.lock();
        let is_new = exists && offers.get(id).is_none_or(|last| **last != offer);
        if is_new {
            offers.insert(id.clone(), Arc::new(offer));
        }
        is_new
    }

    pub fn find(&self, id: &Id, directory: &dyn Directory) -> Availability<Signer> {
        let last = self.offers.lock().get(id).cloned();
        offer::availability(id, last.as_deref(), directory)
    }

    #[cfg(test)]
    pub fn copy_from(&self, other: &Self, id: &Id) {
        let offer = other.offers.lock().get(id).cloned();
        self.offers
            .lock()
            .extend(offer.map(|offer| (id.clone(), offer)));
    }

    pub fn forget(&self, id: &Id) {
        self.offers.lock().remove(id);
        self.clear_refusal(id);
    }

    /// The first one stands, so that a message that varies does not churn the issuer's status.
    pub fn note_refusal(&self, id: &Id, why: impl ToString) {
        let mut refusals = self.refusals.lock();
        refusals
            .entry(id.clone())
            .or_insert_with(|| why.to_string());
    }

    /// True if there was one.
    pub fn clear_refusal(&self, id: &Id) -> bool {
        self.refusals.lock().remove(id).is_some()
    }

    pub fn refusal(&self, id: &Id) -> Option<String> {
        self.refusals.lock().get(id).cloned()
    }
}
