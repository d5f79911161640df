//! The KMSRevocations that we know, by the issuer that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::time::Instant;

use super::pending::PendingChecks;
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::api::stored::is_later_version;
use crate::authority::revocation::check::Verdict;
use crate::authority::revocation::plan::PlanInputs;
use crate::fair::{Full, Quota, budget};
use crate::registry::Source;

/// What one is charged for the status that it is about to get.
const STATUS_BYTES: usize = 600;
/// Its place in the indexes.
const INDEX_BYTES: usize = 280;
/// A namespace that was full is listed again once it has this much room.
const ROOM_WORTH_A_LIST: usize = 2 << 20;

/// The KMSRevocations that fit in their quota.
#[derive(smart_default::SmartDefault)]
pub struct RevocationCache {
    all: BTreeMap<Id, Slot>,
    by_issuer: BTreeMap<Id, PendingChecks>,
    #[default(budget::REVOCATIONS.quota())]
    quota: Quota,
    /// Namespaces in which one found no room.
    crowded: BTreeSet<Option<Arc<str>>>,
    /// Those that found no room or gave theirs up, and have yet to be told.
    turned_away: Vec<(Arc<Revocation>, Full)>,
}

struct Slot {
    revocation: Arc<Revocation>,
    bytes: usize,
    /// It went before its entry was stored, and is kept until that is.
    is_deleted: bool,
}

impl RevocationCache {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Revocation>> {
        self.all.values().map(|slot| &slot.revocation)
    }

    pub fn version(&self, id: &Id) -> Option<String> {
        let slot = self.all.get(id)?;
        slot.revocation.metadata.resource_version.clone()
    }

    /// Those that the next reconcile of `issuer` must judge.
    pub fn open_for(
        &mut self,
        issuer: &Id,
        inputs: PlanInputs,
        now: Instant,
    ) -> Vec<Arc<Revocation>> {
        let Some(checks) = self.by_issuer.get_mut(issuer) else {
            return Vec::new();
        };
        checks.review(inputs, now);
        let slots = checks.open.iter().filter_map(|id| self.all.get(id));
        slots.map(|slot| slot.revocation.clone()).collect()
    }

    pub fn pending_checks(&mut self, issuer: &Id) -> Option<&mut PendingChecks> {
        self.by_issuer.get_mut(issuer)
    }

    pub fn count_naming(&self, issuer: &Id) -> usize {
        let checks = self.by_issuer.get(issuer);
        checks.map_or(0, |checks| checks.all.len())
    }

    fn slot_of(&mut self, revocation: &Revocation) -> Option<&mut Slot> {
        let slot = self.all.get_mut(&revocation.id);
        slot.filter(|slot| slot.revocation.uid() == revocation.uid())
    }

    pub fn latest(&mut self, revocation: &Arc<Revocation>) -> Arc<Revocation> {
        let slot = self.slot_of(revocation);
        slot.map_or(revocation, |slot| &slot.revocation).clone()
    }

    /// The reply to our own write. It must not bring back one that has been deleted.
    pub fn learn(&mut self, revocation: Revocation) {
        if self
            .slot_of(&revocation)
            .is_some_and(|slot| !slot.is_deleted)
        {
            self.put(Arc::new(revocation), Source::Reply);
        }
    }

    /// Gives its issuer, if that has something to do about it.
    pub fn put(&mut self, revocation: Arc<Revocation>, source: Source) -> Option<Id> {
        let version = &revocation.metadata.resource_version;
        let is_news = match self.slot_of(&revocation).map(|slot| &slot.revocation) {
            None => true,
            Some(known) if source == Source::FreshList => known.status != revocation.status,
            Some(known) if is_later_version(version, &known.metadata.resource_version) => false,
            Some(_) => return None,
        };
        let (id, issuer) = (revocation.id.clone(), revocation.issuer());
        // One that is only a later version keeps its place on the pending checks.
        let earlier = if is_news {
            self.remove(&id)
        } else {
            self.release(&id)
        };
        let earlier = earlier.map_or(0, |earlier| earlier.bytes);
        let status = revocation.ready().map_or(STATUS_BYTES, |_| 0);
        let bytes = earlier.max(revocation.bytes + status + INDEX_BYTES);
        if bytes > earlier
            && let Err(full) = self.make_room(id.namespace.as_deref(), bytes)
        {
            self.take_off_pending_checks(&revocation);
            self.turn_away(revocation, full);
            return None;
        }
        self.quota.force(id.namespace.as_deref(), bytes);
        let checks = self.by_issuer.entry(issuer.clone()).or_default();
        checks.all.insert(id.clone());
        checks.open.extend(is_news.then(|| id.clone()));
        let slot = Slot {
            revocation,
            bytes,
            is_deleted: false,
        };
        self.all.insert(id, slot);
        is_news.then_some(issuer)
    }

    /// At the cap, the largest namespace gives way, so that no flood keeps others from revoking.
    fn make_room(&mut self, namespace: Option<&str>, bytes: usize) -> Result<(), Full> {
        while let Some(largest) = self.quota.who_gives_way(namespace, bytes)
            && let Some(id) = self.one_to_let_go(&largest)
            && let Some(slot) = self.remove(&id)
        {
            self.turn_away(slot.revocation, Full::Cap);
        }
        self.quota.check(namespace, bytes)
    }

    /// Never one that has been deleted, which no list would find again.
    fn one_to_let_go(&self, namespace: &str) -> Option<Id> {
        let first = Id::new(Kind::Revocation, Some(namespace), "");
        let from_there = self.all.range(first..);
        let mut there = from_there.take_while(|(id, _)| id.namespace.as_deref() == Some(namespace));
        let (id, _) = there.find(|(_, slot)| !slot.is_deleted)?;
        Some(id.clone())
    }

    fn turn_away(&mut self, revocation: Arc<Revocation>, full: Full) {
        self.crowded.insert(revocation.id.namespace.clone());
        self.turned_away.push((revocation, full));
    }

    pub fn take_turned_away(&mut self) -> Vec<(Arc<Revocation>, Full)> {
        std::mem::take(&mut self.turned_away)
    }

    fn remove(&mut self, id: &Id) -> Option<Slot> {
        let slot = self.release(id)?;
        self.take_off_pending_checks(&slot.revocation);
        Some(slot)
    }

    fn release(&mut self, id: &Id) -> Option<Slot> {
        let slot = self.all.remove(id)?;
        self.quota.release(id.namespace.as_deref(), slot.bytes);
        Some(slot)
    }

    fn take_off_pending_checks(&mut self, revocation: &Revocation) {
        let issuer = revocation.issuer();
        if let Some(checks) = self.by_issuer.get_mut(&issuer) {
            checks.remove(&revocation.id);
            if checks.all.is_empty() {
                self.by_issuer.remove(&issuer);
            }
        }
    }

    /// Gives its issuer, if that has something to do about it.
    pub fn delete(&mut self, id: &Id) -> Option<Id> {
        let slot = self.all.get_mut(id)?;
        let revocation = slot.revocation.clone();
        slot.is_deleted = revocation
            .ready()
            .is_none_or(|said| said.has_reason(Reason::Pending));
        if !slot.is_deleted {
            self.remove(id);
        } else if let Some(checks) = self.pending_checks(&revocation.issuer()) {
            checks.open.insert(id.clone());
        }
        (!revocation.was_ready()).then(|| revocation.issuer())
    }

    /// Takes it as needing no further reconcile, unless `judged` then says otherwise.
    pub fn close(&mut self, revocation: &Revocation) {
        if self.slot_of(revocation).is_some()
            && let Some(checks) = self.pending_checks(&revocation.issuer())
        {
            checks.open.remove(&revocation.id);
            checks.unpublished.remove(&revocation.id);
        }
    }

    /// True if it has been deleted. It is forgotten once it is recorded or refused.
    pub fn judged(&mut self, verdict: &Verdict) -> bool {
        let Some(slot) = self.slot_of(&verdict.revocation) else {
            return true;
        };
        let is_deleted = slot.is_deleted;
        let is_open =
            verdict.readiness.reason == Reason::Pending && verdict.status.revoked_at.is_none();
        if is_deleted && !is_open {
            self.remove(&verdict.revocation.id);
        } else if !verdict.readiness.ready
            && let Some(checks) = self.pending_checks(&verdict.revocation.issuer())
        {
            let id = || verdict.revocation.id.clone();
            checks.open.extend(verdict.is_under_way.then(id));
            checks.unpublished.extend((!is_deleted).then(id));
        }
        is_deleted
    }

    pub fn begin_list(&mut self) {
        self.crowded.clear();
    }

    /// Whether a namespace that was full has made room, so that a new list would find more.
    pub fn has_room_again(&self) -> bool {
        let mut crowded = self.crowded.iter().map(Option::as_deref);
        crowded.any(|namespace| self.quota.check(namespace, ROOM_WORTH_A_LIST).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::authority::problem::Problem;
    use crate::authority::revocation::plan::IssuerCas;
    use crate::authority::testing::stored;
    use crate::pki::testing::at;

    fn revocation(path: &str, bytes: usize) -> Arc<Revocation> {
        let spec = json!({"issuerRef": {"name": "ca"}, "serialNumber": "1"});
        let stored = stored("KMSRevocation", path, spec, json!({}));
        Arc::new(Revocation { bytes, ..stored })
    }

    #[test]
    fn one_more_is_judged_alone_with_those_that_are_under_way() {
        let (mut cache, now) = (RevocationCache::default(), Instant::now());
        let issuer = revocation("a/0", 0).issuer();
        let inputs = PlanInputs::of(&IssuerCas::of(
            &issuer,
            &crate::registry::Registry::default(),
            at("2030-01-01"),
        ));
        let mut reconcile = |new: std::ops::Range<u32>, is_under_way| {
            for number in new {
                cache.put(revocation(&format!("a/{number}"), 0), Source::Watch);
            }
            let open = cache.open_for(&issuer, inputs.clone(), now);
            for one in &open {
                let refusal = Verdict::refusal(one.clone(), Problem::invalid(""), at("2030-01-01"));
                cache.close(one);
                cache.judged(&Verdict {
                    is_under_way,
                    ..refusal
                });
            }
            (
                open.len(),
                cache.pending_checks(&issuer).unwrap().unpublished.len(),
            )
        };
        assert_eq!(reconcile(0..1000, false), (1000, 1000));
        assert_eq!(reconcile(1000..1001, true), (1, 1001));
        assert_eq!(reconcile(1001..1002, false), (2, 1002));
        assert_eq!(reconcile(0..0, false), (0, 1002));
    }

    #[test]
    fn one_that_is_deleted_early_is_kept_until_it_is_recorded_or_refused() {
        let (mut cache, one) = (RevocationCache::default(), revocation("a/one", 0));
        cache.put(one.clone(), Source::Watch);
        assert_eq!(cache.delete(&one.id), Some(one.issuer()));
        for (reason, left) in [(Reason::Pending, 1), (Reason::NoCrl, 0)] {
            let problem = Problem::new(reason, "");
            assert!(cache.judged(&Verdict::refusal(one.clone(), problem, at("2030-01-01"))));
            assert_eq!(cache.count_naming(&one.issuer()), left, "{reason}");
        }
        assert_eq!(cache.quota.held(Some("a")), 0);
    }

    #[test]
    fn a_full_namespace_turns_away_only_its_own() {
        let mut cache = RevocationCache::default();
        for (path, mib) in [("a/1", 12), ("a/2", 11), ("a/3", 2), ("b/1", 3)] {
            cache.put(revocation(path, mib << 20), Source::Watch);
        }
        let turned_away = cache.take_turned_away().into_iter();
        let turned_away: Vec<_> = turned_away
            .map(|(one, full)| (one.id.path(), full))
            .collect();
        let expected = [("a/3", Full::Share), ("a/1", Full::Cap)];
        assert_eq!(
            turned_away,
            expected.map(|(path, full)| (path.to_owned(), full))
        );
    }

    #[test]
    fn a_namespace_that_was_full_is_listed_again_once_it_has_room() {
        let mut cache = RevocationCache::default();
        for path in ["a/1", "a/2"] {
            cache.put(revocation(path, 23 << 20), Source::Watch);
        }
        assert!(!cache.has_room_again());
        cache.remove(&revocation("a/1", 0).id);
        assert!(cache.has_room_again());
    }

    #[test]
    fn a_status_that_a_restore_undid_is_news_but_one_that_the_watch_lags_is_not() {
        let at_version = |version: &str, status| {
            let spec = json!({"issuerRef": {"name": "ca"}, "serialNumber": "1"});
            let mut one: Revocation = stored("KMSRevocation", "a/one", spec, status);
            one.metadata.resource_version = Some(version.to_owned());
            Arc::new(one)
        };
        let mut cache = RevocationCache::default();
        let revoked = || json!({"revokedAt": "2030-01-01T00:00:00Z"});
        for (version, status, source, is_news, kept) in [
            ("9", revoked(), Source::Watch, true, "9"),
            ("5", json!({}), Source::Watch, false, "9"),
            ("7", revoked(), Source::FreshList, false, "7"),
            ("5", json!({}), Source::FreshList, true, "5"),
            ("6", revoked(), Source::Reply, false, "6"),
        ] {
            let one = at_version(version, status);
            let woken = cache.put(one.clone(), source);
            let found = (woken.is_some(), cache.version(&one.id).unwrap());
            assert_eq!(found, (is_news, kept.to_owned()), "{version} {source:?}");
        }
    }
}
