//! Rule 2: no root that signed is lost, and none that never signed skips its overlap. What an issuer's
//! users rely on belongs to its name, so deleting it excuses nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::rules::{Link, Read, read_field, read_one, root_of};
use super::world::World;
use crate::api::id::Id;
use crate::api::issuer_status::{Ancestor, CaRecord, IssuerStatus};
use crate::api::notice::Notice;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::inventory::counts::CountsState;
use crate::authority::issuer::Outcome;
use crate::pki::key::Fingerprint;
use crate::pki::time::{Time, parse_duration};
use crate::signer::Keyring;

/// What one issuer's users have been led to rely on.
#[derive(Clone, Default)]
pub struct Past {
    /// Roots that it has signed under, and has had no reason to drop since.
    owed: BTreeMap<Link, Read>,
    /// The parents that each root came through.
    sources: BTreeMap<Link, Vec<Ancestor>>,
    ever_signed: BTreeSet<Link>,
    /// Those that have not left the bundle since they signed. A return to one needs no overlap.
    signed_and_trusted: BTreeSet<Link>,
    /// The spec's `signAfter`, if a rotation that it timed has ended and no other was staged in time.
    left_over: Option<Time>,
    /// Since when each root of its bundle has been there.
    trusted_since: BTreeMap<Link, Time>,
    current_root: Option<Link>,
    parent: Option<Ancestor>,
    /// When it last switched away from each root.
    stepped_down: BTreeMap<Link, Time>,
    /// Distrust took these out, and a frozen bundle cannot take them back.
    pub distrusted: BTreeSet<Link>,
}

impl Past {
    pub fn note_signing(&mut self, root: &Read) {
        let known = self.owed.entry(root.own.clone()).or_insert(root.clone());
        known.not_after = known.not_after.max(root.not_after);
    }

    fn follow_sign_after(
        &mut self,
        sign_after: Option<Time>,
        before: &IssuerStatus,
        after: &IssuerStatus,
        now: Time,
    ) {
        self.left_over.take_if(|time| Some(*time) != sign_after);
        let link = |ca: &CaRecord| root_of(ca).map(|root| root.own);
        let staged = after.rotation.as_ref().map(|staged| &staged.ca);
        if let Some(earlier) = &before.rotation
            && Time::parse(&earlier.signs_at) == sign_after
            && (staged.into_iter().chain([&after.current])).all(|ca| link(ca) != link(&earlier.ca))
        {
            self.left_over = sign_after;
        }
        self.left_over
            .take_if(|time| staged.is_some() && *time > now);
    }

    /// Whether it has signed under this root, and may have dropped it since.
    pub fn is_free_of(&self, root: &Link, now: Time) -> bool {
        self.ever_signed.contains(root)
            && self.owed.get(root).is_none_or(|owed| owed.not_after <= now)
    }
}

fn has(bundle: &[Read], root: &Link) -> bool {
    bundle.iter().any(|trusted| trusted.own == *root)
}

impl World {
    /// For a status that is to replace `before`'s. If a crash comes first, the saved keyring has it all the same.
    pub fn check_roots(
        &mut self,
        before: &Issuer,
        outcome: &Outcome,
        counts: &CountsState,
        is_stored: bool,
    ) {
        let id = &before.id;
        let mut past = self.promises.issuers.get(id).cloned().unwrap_or_default();
        self.check_overlap(before, outcome, &mut past);
        let retired = self.check_retirement(before, outcome, counts, &past);
        self.check_losses(before, outcome, &retired, &mut past);

        let promises = &mut self.promises;
        if !self.cluster.are_keyrings_frozen && outcome.status.current.certificate.is_some() {
            promises.only_saved.remove(id);
            (promises.only_saved).extend((!is_stored).then(|| (id.clone(), past.clone())));
        }
        let kept = promises.issuers.entry(id.clone()).or_default();
        if is_stored {
            *kept = past;
        } else {
            kept.distrusted = past.distrusted;
        }
    }

    fn check_overlap(&self, before: &Issuer, outcome: &Outcome, past: &mut Past) {
        let (id, now, status) = (&before.id, self.now, &outcome.status);
        let bundle = read_field(&status.trust_bundle);
        past.trusted_since.retain(|root, _| has(&bundle, root));
        past.signed_and_trusted.retain(|root| has(&bundle, root));
        let rotation = before.spec.rotation.clone().unwrap_or_default();
        let sign_after = (rotation.sign_after).map(|time| Time::parse(&time).unwrap());
        past.follow_sign_after(sign_after, &before.status, status, now);
        for root in bundle.iter() {
            past.trusted_since.entry(root.own.clone()).or_insert(now);
        }
        let Some(current) = root_of(&status.current).map(|root| root.own) else {
            return;
        };
        let parent = status.current.ancestors.first();
        let earlier_parent = std::mem::replace(&mut past.parent, parent.cloned());
        let sources = past.sources.entry(current.clone()).or_default();
        sources.extend(parent.filter(|parent| !sources.contains(parent)).cloned());
        past.ever_signed.insert(current.clone());
        let is_new = past.signed_and_trusted.insert(current.clone());
        let earlier = past.current_root.replace(current.clone());
        let Some(earlier) = earlier.filter(|earlier| *earlier != current) else {
            return;
        };
        past.stepped_down.insert(earlier, now);

        let overlap = rotation.overlap.map(|text| parse_duration(&text).unwrap());
        let waited = past
            .trusted_since
            .get(&current)
            .map(|since| since.until(now));
        let has_waited =
            waited.unwrap_or_default() >= overlap.unwrap_or(Duration::from_hours(2160));
        let is_time = sign_after.is_some_and(|time| time <= now) && past.left_over.is_none();
        past.left_over = past.left_over.or(sign_after.filter(|time| *time <= now));
        // A parent does the waiting for its children.
        let above = parent.and_then(|parent| self.ancestor(id, parent));
        let follows_parent = parent == earlier_parent.as_ref()
            && above.is_some_and(|above| {
                root_of(&above.status.current).is_some_and(|root| root.own == current)
            });
        // An issuer that is applied again when all its roots have ended starts afresh.
        let is_over = past.owed.values().all(|root| root.not_after <= now)
            && before.status.current.certificate.is_none();
        let is_in_order = !is_new || has_waited || is_time || follows_parent || is_over;
        self.require(is_in_order, || {
            format!(
                "rule 2: the root {} of {id} skips its overlap",
                current.name
            )
        });
    }

    /// Gives the roots that `retireAfter` has taken out as it should.
    fn check_retirement(
        &self,
        before: &Issuer,
        outcome: &Outcome,
        counts: &CountsState,
        past: &Past,
    ) -> Vec<Link> {
        let (id, now) = (&before.id, self.now);
        let rotation = before.spec.rotation.clone().unwrap_or_default();
        let Some(stay) = rotation
            .retire_after
            .map(|text| parse_duration(&text).unwrap())
        else {
            return Vec::new();
        };
        let bundle = read_field(&outcome.status.trust_bundle);
        let earlier = read_field(&before.status.trust_bundle);
        let mut retired = Vec::new();
        for root in past.owed.values().chain(earlier.iter()) {
            let is_retired = |notice: &Notice| {
                notice.reason == "RootRetired" && notice.message.contains(&root.key.to_string())
            };
            let is_own = |status: &IssuerStatus| {
                let keyring = Keyring::read(status);
                let mut own = keyring.roots();
                own.any(|(own, _)| read_one(own.der()).own == root.own)
            };
            // A root that it has retired may stay for a while, as one of a new parent's.
            let was_own = is_own(&before.status) || before.status.current.certificate.is_none();
            let is_kept = has(&bundle, &root.own) && (is_own(&outcome.status) || !was_own);
            if root.not_after <= now
                || self.distrusts(before, &outcome.status, root.key)
                || self.source_has_dropped(id, past, &root.own)
                || !outcome.notices.iter().any(is_retired)
                || is_kept
            {
                continue;
            }
            let since = past.stepped_down.get(&root.own);
            let has_leaf = self
                .leaves_under(id)
                .any(|leaf| read_one(leaf.root.der()).own == root.own);
            let has_child = self.signers().iter().any(|(below, signer)| {
                let mut ancestors = below.status.current.ancestors.iter();
                ancestors.any(|above| {
                    self.ancestor(&below.id, above)
                        .is_some_and(|above| above.id == *id)
                }) && read_one(signer.chain.root().der()).own == root.own
            });
            for (is_broken, how) in [
                (
                    *counts == CountsState::Loading,
                    "before the lists are whole",
                ),
                (
                    since.is_some_and(|since| since.until(now) < stay),
                    "too soon",
                ),
                (has_leaf, "under a certificate"),
                (has_child, "under a child's CA"),
            ] {
                self.require(!is_broken, || {
                    format!("rule 2: {id} retires the root {} {how}", root.own.name)
                });
            }
            retired.push(root.own.clone());
        }
        retired
    }

    fn check_losses(&self, before: &Issuer, outcome: &Outcome, retired: &[Link], past: &mut Past) {
        let (id, now, status) = (&before.id, self.now, &outcome.status);
        let bundle = read_field(&status.trust_bundle);
        // A root that is narrowed takes the place of its wider self, however long that would last.
        if let Some(current) = root_of(&status.current)
            && let Some(owed) = past.owed.get_mut(&current.own)
        {
            let most = |root: &Read| root.path_len.unwrap_or(u8::MAX);
            if most(&current) < most(owed) {
                owed.not_after = current.not_after;
            }
            owed.path_len = current.path_len;
        }
        let earlier = read_field(&before.status.trust_bundle);
        let known = past
            .owed
            .values()
            .chain(earlier.iter())
            .cloned()
            .chain(root_of(&status.current));
        let distrusted: Vec<_> = known
            .filter(|root| self.distrusts(before, status, root.key))
            .map(|root| root.own)
            .collect();
        past.distrusted.extend(distrusted.clone());
        let is_excused = |root: &Read| {
            root.not_after <= now
                || distrusted.contains(&root.own)
                || retired.contains(&root.own)
                || self.source_has_dropped(id, past, &root.own)
        };

        let parent = status.current.ancestors.first();
        let has_lost_parent = parent.is_some_and(|parent| self.ancestor(id, parent).is_none());
        let of_parent = earlier.iter().filter(|_| has_lost_parent);
        for root in past.owed.values().chain(of_parent) {
            self.require(has(&bundle, &root.own) || is_excused(root), || {
                format!("rule 2: {id} has lost the root {}", root.own.name)
            });
        }
        let excused = past.owed.values().filter(|root| is_excused(root));
        for root in excused.map(|root| root.own.clone()).collect::<Vec<_>>() {
            past.owed.remove(&root);
        }
    }

    /// By its own list, or that of an issuer above it, before this pass or after.
    pub fn distrusts(&self, issuer: &Issuer, next: &IssuerStatus, key: Fingerprint) -> bool {
        let parent = spec::parent(issuer).and_then(|id| self.cluster.issuers.get(&id));
        let mut family: Vec<&Issuer> = vec![issuer];
        family.extend(parent.map(AsRef::as_ref));
        let statuses = [&issuer.status, next]
            .into_iter()
            .chain(parent.map(|parent| &parent.status));
        for status in statuses {
            let staged = status
                .rotation
                .iter()
                .flat_map(|staged| &staged.ca.ancestors);
            let above = status.current.ancestors.iter().chain(staged);
            family.extend(above.filter_map(|above| self.issuer_above(&issuer.id, above)));
        }
        let bundles = family
            .iter()
            .filter_map(|one| one.spec.trust_bundle.as_ref());
        let mut listed = bundles.flat_map(|bundle| bundle.distrusted_keys.iter().flatten());
        listed.any(|listed| listed.parse() == Ok(key))
    }

    /// The parent's own check says whether it was right to.
    fn source_has_dropped(&self, id: &Id, past: &Past, root: &Link) -> bool {
        let sources = past.sources.get(root).into_iter().flatten();
        let mut parents = sources.filter_map(|parent| self.ancestor(id, parent));
        parents.any(|parent| !has(&read_field(&parent.status.trust_bundle), root))
    }
}
