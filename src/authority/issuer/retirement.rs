//! The two steps of a rotation that wait for certificates: the switch, and the old root's leaving.

use std::time::Duration;

use super::Draft;
use crate::api::id::Id;
use crate::api::inventory::RootHolds;
use crate::api::notice::Notice;
use crate::authority::ca::rotation::Schedule;
use crate::authority::ca::{record, spec};
use crate::authority::inventory::ReissueSettings;
use crate::authority::inventory::holds::ASSUMED_LIFE;
use crate::authority::inventory::outdated::CaId;
use crate::authority::tenancy::lineage;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring};

/// What the old CA signed last may still be on its way to the count.
const SHORTEST_STAY: Duration = Duration::from_secs(5);
/// Past the overlap. Without a bound, one namespace could keep a shared root from ever changing.
const LONGEST_HOLD: Duration = Duration::from_hours(24);

const RETIRED_AT: &str = "status.retired.retiredAt";
const ROOT_HOLDS: &str = "status.rootHolds";

impl Draft<'_> {
    /// The time by which the switch to `ca` is decided. The overlap's last second lasts while `reissue` is
    /// still bringing its root to healthy Certificates, unless the user has asked for now.
    pub(super) fn rotation_time(&mut self, ca: &Ca, schedule: Schedule) -> Time {
        let (root, staged) = (ca.chain.root(), self.keyring.staged.as_ref());
        let Some(staged) = staged.filter(|staged| staged.ca.chain.root().is_same_ca(root)) else {
            return self.now;
        };
        let is_by_overlap = !schedule.overlap.is_zero()
            && (schedule.sign_after.is_none()
                || schedule.sign_after == self.keyring.spent_sign_after);
        let ends = staged.since.plus(schedule.overlap);
        let latest = ends.plus(LONGEST_HOLD);
        let must_wait = is_by_overlap
            && (ends..latest).contains(&self.now)
            && self.can_hand_out_roots()
            && !self.facts.certificates.is_ready_for(CaId::of(root));
        if !must_wait {
            return self.now;
        }
        self.waits.push(format!(
            "the overlap has passed, and the switch waits until every healthy Certificate has the new root in its ca.crt, \
             or until {latest}"
        ));
        self.deadlines.push(latest);
        ends.minus(Duration::from_secs(1))
    }

    /// Only the old CA can, and waiting for one that does not sign would prolong an outage.
    fn can_hand_out_roots(&self) -> bool {
        let mut current = self.keyring.current.iter();
        ReissueSettings::of(self.issuer, self.facts.directory).is_some()
            && self.issuer.was_ready()
            && self.facts.refusal.is_none()
            && current.all(|ca| {
                ca.distrusted_key(&self.distrusted).is_none() && ca.chain.not_after() > self.now
            })
    }

    /// Takes out the old roots that `rotation.retireAfter` lets go.
    pub(super) fn retire_roots(&mut self) {
        // Older CRDs would prune these times, and each reconcile would write new ones.
        if self.can_store(RETIRED_AT) {
            for retired in &mut self.keyring.retired {
                retired.since = retired.since.or(retired.root.as_ref().map(|_| self.now));
            }
        }
        if self.can_store(ROOT_HOLDS) {
            self.update_holds();
        }
        let stay = match spec::retire_after(&self.issuer.spec) {
            Ok(Some(stay)) => stay.max(SHORTEST_STAY),
            Ok(None) => return,
            Err(problem) => return self.notes.push(problem.message),
        };
        for field in [RETIRED_AT, ROOT_HOLDS] {
            if !self.can_store(field) {
                let note = format!("no root is retired, since the CRD prunes {field}");
                return self.notes.push(note);
            }
        }
        let (mut due_times, mut hold_ends) = (Vec::new(), Vec::new());
        for (root, since) in self.old_roots() {
            let due = since.plus(stay);
            if self.now < due {
                due_times.push(due);
            } else if let Some(until) = self.held_until(&root) {
                hold_ends.push(until);
            } else if let Some(user) = self.user_of(&root) {
                self.waits.push(format!(
                    "an old root stays past rotation.retireAfter while {user}"
                ));
            } else {
                for retired in &mut self.keyring.retired {
                    retired.root.take_if(|old| old.is_same_ca(&root));
                }
                let key = root.key.fingerprint();
                let message = format!(
                    "the old root with the key of SHA-256 {key} is retired: rotation.retireAfter has passed, and no certificate here chains to it"
                );
                self.notices.push(Notice::normal("RootRetired", message));
            }
        }
        self.waits.extend(due_times.iter().min().map(|due| {
            format!("an old root leaves the bundle at {due}, or when no certificate chains to it after that")
        }));
        self.waits.extend(hold_ends.iter().min().map(|until| {
            format!(
                "an old root stays past rotation.retireAfter until {until}, since a certificate that no Certificate holds, such as \
                 a pod's, may be valid until then; to drop the root sooner, put its key in trustBundle.distrustedKeys"
            )
        }));
        self.deadlines.extend(due_times.iter().chain(&hold_ends));
    }

    /// Adds what requests wait for to `status.rootHolds`.
    fn update_holds(&mut self) {
        let stored = self.status.root_holds.take();
        let mut holds = stored.unwrap_or_else(|| self.assumed_holds());
        holds.raise_to(&self.facts.directory.wanted_holds(&self.issuer.id));
        holds.drop_ended(self.expiry_time());
        self.status.root_holds = Some(holds);
    }

    /// Earlier releases stored no holds, so each root that has signed may have done so just now.
    fn assumed_holds(&self) -> RootHolds {
        let (stored, directory) = (Keyring::read(&self.status), self.facts.directory);
        let mut holds = RootHolds::default();
        let Some(current) = &stored.current else {
            return holds;
        };
        let all_ancestors = lineage::all_ancestors(self.issuer, directory);
        let lineage = all_ancestors.iter().map(AsRef::as_ref).chain([self.issuer]);
        let limits = lineage.filter_map(|issuer| directory.policy(issuer).ok()?.max_duration());
        let until = self.now.plus(limits.min().unwrap_or(ASSUMED_LIFE));
        let retired = stored.retired.iter().filter(|retired| retired.signed);
        let old_roots = retired.filter_map(|retired| retired.root.as_ref());
        for root in old_roots.chain([current.chain.root()]) {
            holds.raise(root, until);
        }
        holds.upgraded_at = Some(self.now.to_string());
        holds
    }

    /// By its own holds or another issuer's, since several may share a root.
    fn held_until(&self, root: &Certificate) -> Option<Time> {
        let own = (self.status.root_holds.as_ref()).and_then(|holds| holds.until(root));
        let latest = own.max(self.facts.directory.held_until(root));
        latest.filter(|until| self.now < *until)
    }

    /// The roots that only retired CAs keep in the bundle, each with the time that the last stepped down.
    fn old_roots(&self) -> Vec<(Certificate, Time)> {
        let mut old: Vec<(Certificate, Time)> = Vec::new();
        if self.keyring.current.is_none() {
            return old;
        }
        for retired in &self.keyring.retired {
            let Some((root, since)) = retired.root.as_ref().zip(retired.since) else {
                continue;
            };
            // A root from a parent that it still has goes when that parent drops it.
            let is_kept = self.keyring.live().any(|ca| {
                ca.chain.root().is_same_ca(root)
                    || (retired.parent.is_some() && ca.ancestors.first() == retired.parent.as_ref())
            });
            match old.iter_mut().find(|(known, _)| known.is_same_ca(root)) {
                Some((_, latest)) => *latest = since.max(*latest),
                None if is_kept => {}
                None => old.push((root.clone(), since)),
            }
        }
        old
    }

    fn user_of(&self, root: &Certificate) -> Option<String> {
        if self.expiry_time() < self.now {
            return Some("KMS has yet to confirm the time".to_owned());
        }
        if let Some(user) = self.facts.certificates.user_of(CaId::of(root)) {
            return Some(user.to_owned());
        }
        let child = self.child_under(root)?;
        Some(format!("the CA of {child} chains to it"))
    }

    fn child_under(&self, root: &Certificate) -> Option<Id> {
        let id = &self.issuer.id;
        let dependents = self.facts.directory.dependents(id);
        let found = dependents.iter().find(|below| {
            let is_us = |above| lineage::id_of(above, &below.id) == *id;
            let ours = record::live(&below.status).filter(|ca| ca.ancestors.iter().any(is_us));
            ours.filter_map(Ca::read)
                .any(|ca| ca.chain.root().is_same_ca(root) && ca.chain.not_after() > self.now)
        });
        found.map(|below| below.id.clone())
    }
}
