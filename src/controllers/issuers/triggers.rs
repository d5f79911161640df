//! Which issuers a change bears on.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::api::id::{Id, Kind};
use crate::api::issuer_status::IssuerStatus;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::authority::tenancy::{key_use, lineage};
use crate::registry::{Availability, Change, Registry, Update};
use crate::runtime::queue::Queue;

/// The issuers that wait for a reconcile.
#[derive(Default)]
pub struct Triggers {
    pub cluster_issuers: Queue<Id>,
    /// Apart, since at start-up these wait until the claims on keys are known.
    pub namespaced: Queue<Id>,
    /// The issuers whose last answer from KMS may be wrong.
    pub keys_to_recheck: Mutex<HashSet<Id>>,
    pub awaiting_claims: Mutex<HashSet<Id>>,
}

/// Whether nothing changed but the counts, the holds and the condition, which call for no other issuer's reconcile.
fn only_reports((before, after): (&Issuer, &Issuer)) -> bool {
    let rest = |issuer: &Issuer| IssuerStatus {
        certificates: None,
        root_holds: None,
        conditions: [].into(),
        ..issuer.status.clone()
    };
    !after.was_edited_since(before)
        && before.unreadable == after.unreadable
        && rest(before) == rest(after)
}

impl Triggers {
    pub fn wake(&self, id: Id) {
        match id.kind {
            Kind::ClusterIssuer => self.cluster_issuers.wake(id),
            Kind::Issuer => self.namespaced.wake(id),
            Kind::Key | Kind::Revocation => {}
        }
    }

    pub fn wake_each(&self, registry: &Registry, is_wanted: impl Fn(&Issuer) -> bool) {
        for issuer in registry.issuers().iter().filter(|issuer| is_wanted(issuer)) {
            self.wake(issuer.id.clone());
        }
    }

    fn wake_to_check_key(&self, id: &Id) {
        self.keys_to_recheck.lock().insert(id.clone());
        self.wake(id.clone());
    }

    fn wake_dependents(&self, registry: &Registry, id: &Id) {
        let below = registry
            .dependents(id)
            .into_iter()
            .filter(|below| below.id != *id);
        below.for_each(|below| self.wake(below.id.clone()));
    }

    /// An old root stays while a child's CA chains to it.
    fn wake_retiring_ancestors(&self, registry: &Registry, child: Option<&Issuer>) {
        let ids = child.into_iter().flat_map(lineage::dependencies);
        let above = ids.filter_map(|id| registry.issuer(&id));
        above
            .filter(|above| spec::retires_roots(&above.spec))
            .for_each(|above| self.wake(above.id.clone()));
    }

    pub fn notice(&self, registry: &Registry, change: &Change<'_>) {
        match *change {
            Change::Issuer(Update {
                id,
                before,
                after,
                is_own_write,
            }) => {
                if !is_own_write {
                    self.wake(id.clone());
                }
                if !before.zip(after).is_some_and(only_reports) {
                    self.wake_dependents(registry, id);
                    self.wake_retiring_ancestors(registry, before);
                }
            }
            Change::Signer(id) => self.wake_dependents(registry, id),
            // So that an issuer follows its key at once, and not at its next look at KMS.
            Change::Key(Update {
                before: Some(before),
                after: Some(key),
                ..
            }) if before.ready() != key.ready() => {
                for issuer in registry.issuers_with_key(&key_use::names_of_key(key)) {
                    self.wake_to_check_key(&issuer.id);
                }
            }
            Change::Key(_) | Change::Lists => {}
            Change::Crl { issuer, is_routine } => {
                let below = registry.dependents(issuer);
                for id in below.iter().map(|below| &below.id).chain([issuer]) {
                    if !is_routine || !matches!(registry.signer(id), Availability::Ready(_)) {
                        self.wake(id.clone());
                    }
                }
            }
            Change::Refused(issuer) => self.wake_to_check_key(issuer),
            Change::Condition(issuer)
            | Change::ConfigMap(issuer)
            | Change::Claim(issuer)
            | Change::Certificates(issuer) => self.wake(issuer.clone()),
            Change::ClaimsSettled => {
                let waiting = std::mem::take(&mut *self.awaiting_claims.lock());
                waiting.into_iter().for_each(|id| self.wake(id));
            }
            Change::Crds => self.wake_each(registry, |_| true),
        }
    }
}
