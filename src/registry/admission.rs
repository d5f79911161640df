//! Decides which KMSIssuers are kept in memory. Cluster issuers always are.
//!
//! One that does not fit is set aside: only its name and conditions are kept, so that it can be told
//! why. When there are too many even of those, it is left out until a later list.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::cost::{Client, Cost};
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::limits;
use crate::fair::{Full, Quota, budget};

/// A new count or message makes a status a little longer, which must not cost an issuer its place.
const SLACK: usize = 2 << 10;
/// One that was set aside returns only with this much to spare, for the status that it then gets.
const MARGIN: usize = 8 << 10;
/// How long after a list the next one looks for those that were left out: soon if one has yet to
/// be told or room has been made.
const RELIST_SOON: Duration = Duration::from_secs(15);
const RELIST_LATER: Duration = Duration::from_mins(10);

/// What each KMSIssuer is charged, whether it is kept or set aside.
#[derive(smart_default::SmartDefault)]
pub struct Admission {
    kept: BTreeMap<Id, Cost>,
    /// Those of them that are not Ready, by size. They are the first to give way.
    unready: BTreeSet<(usize, Id)>,
    clients: BTreeMap<Client, ClientUse>,
    #[default(budget::ISSUERS.quota())]
    quota: Quota,
    set_aside: BTreeMap<Id, SetAside>,
    /// Apart, so that those that have been told leave room for those that have not.
    #[default(budget::ISSUERS_SET_ASIDE.quota())]
    told: Quota,
    #[default(budget::ISSUERS_SET_ASIDE.quota())]
    untold: Quota,
    relist_after: Option<Duration>,
}

struct ClientUse {
    users: usize,
    charged_to: Option<Arc<str>>,
}

struct SetAside {
    /// What it would cost to keep.
    cost: Cost,
    bytes: usize,
    is_told: bool,
}

impl Admission {
    /// What to charge for a new version of an issuer.
    pub fn cost_of(&self, issuer: &Issuer) -> Cost {
        let cost = Cost::of(issuer);
        let charged = self.kept.get(&issuer.id).filter(|charged| {
            charged.clients == cost.clients && charged.bytes.abs_diff(cost.bytes) <= SLACK
        });
        charged.cloned().unwrap_or(cost)
    }

    /// How much more its namespace would hold.
    fn growth(&self, id: &Id, cost: &Cost) -> usize {
        let clients = cost.clients.iter();
        let new = clients.filter(|client| !self.clients.contains_key(client));
        let bytes = cost.bytes + new.map(|client| client.bytes).sum::<usize>();
        bytes.saturating_sub(self.kept.get(id).map_or(0, |charged| charged.bytes))
    }

    /// One that is Ready may use the reserve, so that all that worked before a restart fit after it.
    pub fn check(&self, issuer: &Issuer, cost: &Cost) -> Result<(), Full> {
        let namespace = issuer.id.namespace.as_deref();
        match self.growth(&issuer.id, cost) {
            0 => Ok(()),
            growth if issuer.was_ready() => self.quota.check_with_reserve(namespace, growth),
            growth => self.quota.check(namespace, growth),
        }
    }

    /// The issuer to set aside, so that one that does not fit comes closer to it.
    pub fn who_gives_way(&self, issuer: &Issuer, cost: &Cost) -> Option<Id> {
        let (id, growth) = (&issuer.id, self.growth(&issuer.id, cost));
        match self.check(issuer, cost).err()? {
            Full::Share if issuer.was_ready() => {
                self.largest_unready(|other| other != id && other.namespace == id.namespace)
            }
            Full::Share => None,
            Full::Cap => self.who_gives_way_at_the_cap(id, growth, issuer.was_ready()),
        }
    }

    /// A Ready issuer gives way only to a small namespace, or to a small change in another Ready one.
    fn who_gives_way_at_the_cap(&self, id: &Id, growth: usize, is_ready: bool) -> Option<Id> {
        let namespace = id.namespace.as_deref();
        let is_small = self.quota.is_small(self.quota.held(namespace) + growth);
        if !is_ready && !is_small {
            return None;
        }
        let is_in_a_large_namespace = |other: &Id| {
            let held = self.quota.held(other.namespace.as_deref());
            other != id && !self.quota.is_small(held)
        };
        if let Some(unready) = self.largest_unready(is_in_a_large_namespace) {
            return Some(unready);
        }
        let is_small_change = self.kept.contains_key(id) && self.quota.is_small(growth);
        if !is_small && !is_small_change {
            return None;
        }
        let largest = self.quota.who_gives_way(namespace, growth);
        let kept = self.kept.iter();
        let there = kept.filter(|(other, _)| other.namespace == largest);
        let (other, _) = there.max_by_key(|(_, cost)| cost.bytes)?;
        Some(other.clone())
    }

    fn largest_unready(&self, is_wanted: impl Fn(&Id) -> bool) -> Option<Id> {
        let mut ids = self.unready.iter().rev().map(|(_, id)| id);
        ids.find(|id| is_wanted(id)).cloned()
    }

    /// Whether one that was set aside would be kept if it were read again.
    pub fn has_room_for(&self, id: &Id) -> bool {
        let Some(SetAside { cost, .. }) = self.set_aside.get(id) else {
            return false;
        };
        let growth = self.growth(id, cost) + MARGIN;
        match self.quota.check(id.namespace.as_deref(), growth) {
            Ok(()) => true,
            Err(Full::Share) => false,
            Err(Full::Cap) => self.who_gives_way_at_the_cap(id, growth, false).is_some(),
        }
    }

    pub fn keep(&mut self, issuer: &Issuer, cost: Cost) {
        let id = &issuer.id;
        // Before its earlier version is forgotten, so that a client that both use keeps its payer.
        for client in &cost.clients {
            let usage = self.clients.entry(*client).or_insert_with(|| {
                self.quota.force(id.namespace.as_deref(), client.bytes);
                ClientUse {
                    users: 0,
                    charged_to: id.namespace.clone(),
                }
            });
            usage.users += 1;
        }
        self.forget(id);
        self.quota.force(id.namespace.as_deref(), cost.bytes);
        if !issuer.was_ready() {
            self.unready.insert((cost.bytes, id.clone()));
        }
        self.kept.insert(id.clone(), cost);
    }

    /// What is left of the issuer. None if there is no room even for that.
    pub fn set_aside(&mut self, issuer: &Issuer, cost: Cost, full: Full) -> Option<Issuer> {
        let id = &issuer.id;
        self.forget(id);
        let rest = issuer.set_aside(full);
        let bytes = Cost::of(&rest).bytes;
        let is_told = limits::says_it_is_set_aside(issuer);
        let quota = self.quota_of_set_aside(is_told);
        if quota.charge(id.namespace.as_deref(), bytes).is_err() {
            let pause = if is_told { RELIST_LATER } else { RELIST_SOON };
            self.relist_after = Some(self.relist_after.map_or(pause, |other| other.min(pause)));
            return None;
        }
        let record = SetAside {
            cost,
            bytes,
            is_told,
        };
        self.set_aside.insert(id.clone(), record);
        Some(rest)
    }

    fn quota_of_set_aside(&mut self, is_told: bool) -> &mut Quota {
        if is_told {
            &mut self.told
        } else {
            &mut self.untold
        }
    }

    /// The issuer has been deleted, which may leave room for one that was left out.
    pub fn remove(&mut self, id: &Id) {
        if self.kept.contains_key(id) && self.relist_after.is_some() {
            self.relist_after = Some(RELIST_SOON);
        }
        self.forget(id);
    }

    fn forget(&mut self, id: &Id) {
        let namespace = id.namespace.as_deref();
        if let Some(SetAside { bytes, is_told, .. }) = self.set_aside.remove(id) {
            self.quota_of_set_aside(is_told).release(namespace, bytes);
        }
        let Some(cost) = self.kept.remove(id) else {
            return;
        };
        self.unready.remove(&(cost.bytes, id.clone()));
        self.quota.release(namespace, cost.bytes);
        for client in &cost.clients {
            self.release_client(client);
        }
    }

    fn release_client(&mut self, client: &Client) {
        let Some(usage) = self.clients.get_mut(client) else {
            return;
        };
        usage.users -= 1;
        if usage.users == 0 {
            self.quota
                .release(usage.charged_to.as_deref(), client.bytes);
            self.clients.remove(client);
        }
    }

    pub fn begin_list(&mut self) {
        self.relist_after = None;
    }

    /// Whether to list again, for those that were left out.
    pub fn wants_list(&self, since_last: Duration) -> bool {
        self.relist_after.is_some_and(|pause| since_last >= pause)
    }
}
