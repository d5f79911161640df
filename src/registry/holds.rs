//! Where a request asks its issuers to keep a root in the bundle, and waits until they have stored that.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Change, Registry};
use crate::api::id::Id;
use crate::api::inventory::RootHolds;
use crate::authority::directory::Directory;
use crate::authority::inventory::{above, holds};
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;

/// How long requests have asked each issuer to keep its roots.
#[derive(Default)]
pub(super) struct Holds {
    /// What each issuer's next reconcile is to store.
    pub(super) wanted: Mutex<HashMap<Id, RootHolds>>,
    issuer_changed: Notify,
}

impl Holds {
    pub(super) fn issuer_changed(&self, id: &Id, exists: bool) {
        if !exists {
            self.wanted.lock().remove(id);
        }
        self.issuer_changed.notify_waiters();
    }
}

/// A certificate that no Certificate holds, and that is about to be published.
pub struct Hold<'a> {
    pub issuer: &'a Id,
    pub root: &'a Certificate,
    pub not_after: Time,
}

impl Registry {
    /// Those that have yet to store it, of its issuer and the issuers above. Each has its own copy,
    /// since a child may be deleted or move while its certificates are valid.
    pub fn lacking(&self, hold: &Hold<'_>, now: Time) -> Vec<Id> {
        let Some(issuer) = self.issuer(hold.issuer).filter(|_| now < hold.not_after) else {
            return Vec::new();
        };
        // One whose CRD prunes the field retires no root, and assumes a hold once it can store one.
        let lacks_it = |id: &Id| {
            self.issuer(id).is_some_and(|one| {
                let stored = one.status.root_holds.as_ref();
                stored.is_some_and(|stored| !stored.covers(hold.root, hold.not_after))
            })
        };
        let lineage = std::iter::once(issuer.id.clone()).chain(above(&issuer));
        lineage.filter(lacks_it).collect()
    }

    /// Wakes the issuers that lack it, and gives them.
    pub fn ask_to_store(&self, hold: &Hold<'_>, now: Time) -> Vec<Id> {
        let lacking = self.lacking(hold, now);
        for id in &lacking {
            let mut all = self.holds.wanted.lock();
            let wanted = all.entry(id.clone()).or_default();
            if !wanted.covers(hold.root, hold.not_after) {
                wanted.drop_ended(now);
                wanted.raise(hold.root, holds::rounded_up(hold.not_after, now));
                drop(all);
                self.announce(&Change::Certificates(id));
            }
        }
        lacking
    }

    /// Ends once no issuer lacks it.
    pub async fn store_hold(&self, hold: &Hold<'_>, now: Time) {
        loop {
            let changed = self.holds.issuer_changed.notified();
            if self.ask_to_store(hold, now).is_empty() {
                return;
            }
            changed.await;
        }
    }
}
