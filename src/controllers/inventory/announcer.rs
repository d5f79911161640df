//! Which issuers a scan bears on. Each costs a reconcile, so the others are not woken.

use std::collections::HashMap;
use std::time::Instant;

use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::authority::inventory::counts::CountsState;
use crate::registry::{COUNT_INTERVAL, Registry};

#[derive(Default)]
pub struct Announcer {
    /// What each issuer was last told, if there was anything to tell.
    told: HashMap<Id, u64>,
    /// So that an issuer which cannot store its counts is not woken by every scan.
    asked_to_count: HashMap<Id, Instant>,
}

fn has_stale_counts(issuer: &Issuer, counts_state: &CountsState) -> bool {
    let stored = issuer.status.certificates;
    match counts_state {
        CountsState::Loading => false,
        CountsState::Forbidden => stored.is_some(),
        CountsState::Whole(counted) => stored != Some(counted.counts),
    }
}

impl Announcer {
    /// Gives the time at which some counts that must wait may be written.
    pub fn announce(&mut self, registry: &Registry) -> Option<Instant> {
        let (inventory, earlier) = (registry.inventory(), std::mem::take(&mut self.told));
        self.asked_to_count
            .retain(|_, at| at.elapsed() < COUNT_INTERVAL);
        let uneventful = CountsState::Loading.stamp(false, false);
        let mut waits = Vec::new();
        for issuer in registry.issuers() {
            let (id, counts_state) = (&issuer.id, inventory.counts_state(&issuer.id));
            let has_old_root = issuer.status.retired.iter().any(|ca| ca.root.is_some());
            let stamp = counts_state.stamp(
                issuer.status.rotation.is_some(),
                has_old_root && spec::retires_roots(&issuer.spec),
            );
            if stamp != uneventful {
                self.told.insert(id.clone(), stamp);
            }
            let mut is_news = *earlier.get(id).unwrap_or(&uneventful) != stamp;
            if registry.crd_keeps(id.kind, "status.certificates")
                && has_stale_counts(&issuer, &counts_state)
            {
                let asked = self.asked_to_count.get(id).map(|at| *at + COUNT_INTERVAL);
                match asked.max(inventory.counts_rest_until(id)) {
                    Some(until) => waits.push(until),
                    None if counts_state
                        .counted()
                        .is_some_and(|counted| counted.withholds_counts) => {}
                    None => {
                        self.asked_to_count.insert(id.clone(), Instant::now());
                        is_news = true;
                    }
                }
            }
            if is_news {
                inventory.announce(id);
            }
        }
        waits.into_iter().min()
    }
}
