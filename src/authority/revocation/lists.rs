//! The one rule for a list that someone else signed, whether it came in `externalCA.crls`, from the
//! bucket or from `ca.crl`. It counts only with its CA's signature. If we renew that CA's CRL, it is
//! merged with ours. Otherwise the list with the highest number is kept as it is.

use std::collections::BTreeSet;

use super::capacity::{self, CrlCapacity, EntryQuota};
use super::cas::CrlCa;
use crate::api::stored::Issuer;
use crate::authority::ca::record;
use crate::authority::ledger::{Entries, Entry, Header, Ledger, Ledgers, MOST_ENTRIES, Tenant};
use crate::aws::clock::TOLERANCE;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::{self, Crl, Revoked};
use crate::pki::time::Time;
use crate::pki::unsigned::SigningKey;

/// A longer list would not fit a ConfigMap beside its notes.
pub const LONGEST_LIST: usize = 600 << 10;
/// Any CA under our roots can fill a bucket, and every replica holds in memory what a KMSClusterIssuer
/// takes from it. This is about 15 MiB, and over three times what `ca.crl` holds.
const MOST_OF_OTHERS: usize = 50_000;

/// A complete CRL, and the CA that signed it.
pub struct Verified {
    pub id: CrlId,
    pub ca: Certificate,
    pub crl: Crl,
    pub revoked: Vec<Revoked>,
}

/// Why a list counts for nothing, as the rest of a sentence about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("is damaged, or has no nextUpdate")]
    Damaged,
    #[error("is damaged, or was not signed by a CA of this issuer or of one above it")]
    OtherCa,
    #[error("is a delta CRL or leaves out CA certificates, and only a complete CRL will do")]
    Partial,
    #[error("has more than {MOST_ENTRIES} entries or {} KiB", LONGEST_LIST >> 10)]
    TooLong,
}

/// What a list adds to what we know.
#[derive(Default)]
pub struct MergeResult {
    /// To merge with ours.
    pub ledger: Option<Ledger>,
    /// Why it was not taken whole, as the rest of a sentence about it.
    pub fault: Option<String>,
}

impl MergeResult {
    fn refusal(fault: String) -> Self {
        Self {
            ledger: None,
            fault: Some(fault),
        }
    }

    fn within(mut self, mut quota: EntryQuota<'_>, growth: usize) -> Self {
        if let Err(problem) = quota.spend(growth, true) {
            self = Self::refusal(format!("does not fit, since {}", problem.message));
        }
        self
    }
}

impl Verified {
    pub fn new<'a>(
        der: Vec<u8>,
        cas: impl IntoIterator<Item = &'a Certificate>,
    ) -> Result<Self, Unusable> {
        let (crl, revoked) = Crl::read(der).map_err(|_| Unusable::Damaged)?;
        let ca = crl.signer(cas).ok_or(Unusable::OtherCa)?.clone();
        if crl.is_partial {
            return Err(Unusable::Partial);
        }
        if revoked.len() > MOST_ENTRIES || crl.der().len() > LONGEST_LIST {
            return Err(Unusable::TooLong);
        }
        let id = CrlId::of(&ca);
        Ok(Self {
            id,
            ca,
            crl,
            revoked,
        })
    }

    /// `renewed` is the list's CA, if an issuer in this cluster renews its CRL.
    pub fn take(
        &self,
        issuer: &Issuer,
        renewed: Option<&CrlCa>,
        ledgers: &Ledgers,
        now: Time,
    ) -> MergeResult {
        let Some(ca) = renewed else {
            return self.keep(issuer, ledgers, now);
        };
        let namespace = &issuer.id.namespace;
        let is_owner = namespace.is_none() || *namespace == ca.namespace;
        let mut taken = self.merge(issuer, ca, is_owner, ledgers, now);
        // Its signer goes on renewing it, and we step in only if that stops.
        if let Some(adopted) = taken.ledger.as_mut().filter(|one| one.crl == self.crl) {
            adopted.header.signed_by.clear();
        }
        taken
    }

    /// For a CA whose CRL nobody here renews.
    pub(super) fn keep(&self, issuer: &Issuer, ledgers: &Ledgers, now: Time) -> MergeResult {
        let Some(ledger) = self.if_latest(issuer, ledgers, now) else {
            return MergeResult::default();
        };
        if let Some(fault) = self.early(now) {
            return MergeResult::refusal(fault);
        }
        let known = ledgers.get(self.id);
        let known = known.filter(|known| known.header.namespace == ledger.header.namespace);
        let held = known.map_or(0, |known| capacity::size(known));
        let growth = capacity::size(&ledger).saturating_sub(held);
        let is_uncharged = issuer.id.namespace.is_none();
        if is_uncharged && growth > room_for_others(ledgers) && !self.is_above(issuer) {
            return MergeResult::refusal(format!(
                "does not fit, since other CAs' lists may have {MOST_OF_OTHERS} entries in all; \
                 have the cluster's operator delete the ConfigMaps of CAs that are gone"
            ));
        }
        let taken = MergeResult {
            ledger: Some(ledger),
            fault: None,
        };
        taken.within(
            EntryQuota::of(issuer.id.namespace.as_deref(), ledgers),
            growth,
        )
    }

    fn is_above(&self, issuer: &Issuer) -> bool {
        let mut above = record::live(&issuer.status).flat_map(|ca| record::certificates(&ca.chain));
        above.any(|ca| CrlId::of(&ca) == self.id)
    }

    /// Verifiers would refuse it, and it would keep out every list with a lower number.
    pub(super) fn early(&self, now: Time) -> Option<String> {
        let start = self.crl.edition.this_update;
        (start > now.plus(TOLERANCE)).then(|| format!("is not valid until {start}"))
    }

    /// The list as it is, unless a later one is known.
    pub(super) fn if_latest(
        &self,
        issuer: &Issuer,
        ledgers: &Ledgers,
        now: Time,
    ) -> Option<Ledger> {
        let known = ledgers.get(self.id);
        // A stale copy of a CA's state gives the same number again, with a later date.
        let number = Some(self.crl.edition.number).filter(|one| (1..u64::MAX).contains(one));
        let is_stale =
            |known: &Ledger| number == Some(known.crl.edition.number) && self.lacks_some_of(known);
        if known.is_some_and(|known| !self.crl.is_later_than(&known.crl) || is_stale(known)) {
            return None;
        }
        // It takes a tenant's room only until the cluster wants it too.
        let is_the_clusters = known.is_some_and(|known| known.header.namespace.is_none());
        let namespace = issuer.id.namespace.clone().filter(|_| !is_the_clusters);
        let ca = CrlCa::new(&self.ca, String::new(), namespace);
        let mut ledger = self.ledger(&ca, ledgers, now);
        ledger.header.revision = ledger.header.revision.saturating_add(1);
        ledger.header.namespace = ca.namespace.as_deref().map(str::to_owned);
        ledger.header.signed_by.clear();
        ledger.header.is_kept_for_others = true;
        Some(ledger)
    }

    /// For a CA whose CRL is renewed here. An earlier list may bring back entries that have expired,
    /// so it counts only from the CRL's signer, or where `trusts_earlier`.
    pub(super) fn merge(
        &self,
        issuer: &Issuer,
        ca: &CrlCa,
        trusts_earlier: bool,
        ledgers: &Ledgers,
        now: Time,
    ) -> MergeResult {
        let known = ledgers.get(ca.id);
        let number = self.crl.edition.number;
        let adds_nothing = |known: &Ledger| {
            let is_signer = known.header.signed_by == issuer.uid();
            let is_barred = number <= known.crl.edition.number && !trusts_earlier && !is_signer;
            is_barred || known.crl == self.crl
        };
        if known.is_some_and(|known| adds_nothing(known)) {
            return MergeResult::default();
        }
        let theirs = self.ledger(ca, ledgers, now);
        let quota = EntryQuota::of(ca.namespace.as_deref(), ledgers);
        // Two clusters that sign in the same second give the same number.
        let needs_new_list = |ours: &Ledger| {
            let own_number = ours.crl.edition.number;
            number == own_number || (number > own_number && would_unrevoke(&theirs, ours, now))
        };
        if let Some(ours) = known.filter(|ours| needs_new_list(ours)) {
            let taken = beside(ours, &theirs, ca, issuer);
            let Some(kept) = &taken.ledger else {
                return taken;
            };
            let growth = kept.waiting.len() - ours.waiting.len();
            return taken.within(quota, growth);
        }
        let is_kept =
            |one: &&Revoked| known.is_some_and(|known| known.entry(&one.serial).is_some());
        let kept = self.revoked.iter().filter(is_kept).count();
        let growth = capacity::size(&theirs).saturating_sub(kept);
        let taken = MergeResult {
            ledger: Some(theirs),
            fault: None,
        };
        taken.within(quota, growth)
    }

    fn lacks_some_of(&self, ours: &Ledger) -> bool {
        let listed: BTreeSet<_> = self.revoked.iter().map(|one| one.serial).collect();
        ours.listed.keys().any(|serial| !listed.contains(serial))
    }

    /// Until when another cluster's list is not needed, if all that it does is to drop entries. Those
    /// may have expired, or its signer may have missed them, and a CRL does not say which.
    pub fn needless_until(&self, ours: &Ledger, now: Time) -> Option<Time> {
        let (start, end) = (ours.crl.edition.this_update, ours.crl.edition.next_update);
        let halfway = start.plus(start.until(end) / 2);
        let is_known = |one: &Revoked| ours.listed.contains_key(&one.serial);
        let only_drops = ours.header.is_kept_for_others
            && self.crl.is_later_than(&ours.crl)
            && self.revoked.iter().all(is_known)
            && self.lacks_some_of(ours);
        (only_drops && now < halfway).then_some(halfway)
    }

    /// Whether `ours` knows all that this list revokes, or needs not, being the CA's later word.
    pub fn is_within(&self, ours: &Ledger) -> bool {
        let is_known = |one: &Revoked| ours.entry(&one.serial).is_some();
        ours.header.is_kept_for_others || self.revoked.iter().all(is_known)
    }

    /// Whether the CRL of `ours` may take the place of this list, which was once within it. An entry
    /// that `ours` no longer has at all has expired since.
    pub fn gives_way_to(&self, ours: &Ledger) -> bool {
        if ours.header.is_kept_for_others {
            return ours.crl.is_later_than(&self.crl);
        }
        let waits = |one: &Revoked| {
            ours.waiting.contains_key(&one.serial) && !ours.listed.contains_key(&one.serial)
        };
        ours.crl.edition.number > self.crl.edition.number && !self.revoked.iter().any(waits)
    }

    /// What a CRL does not say comes from our ledger, where that has it.
    fn ledger(&self, ca: &CrlCa, ledgers: &Ledgers, now: Time) -> Ledger {
        let (known, last_end) = (ledgers.get(ca.id), ca.last_end(ledgers, now));
        let entry = |revoked: &Revoked| {
            let unseen = Entry {
                revoked: *revoked,
                not_after: last_end,
                is_unseen: true,
                tenant: None,
                key: None,
            };
            let noted = known.and_then(|known| known.entry(&revoked.serial));
            let entry = Entry {
                revoked: *revoked,
                ..*noted.unwrap_or(&unseen)
            };
            (revoked.serial, entry)
        };
        let fresh = || Header {
            public_key_sha256: ca.certificate.key.fingerprint().to_string(),
            ca_not_after: ca.not_after.unix(),
            namespace: ca.namespace.as_deref().map(str::to_owned),
            ..Header::default()
        };
        let header = Header {
            signed_at: self.crl.edition.this_update.min(now).unix(),
            is_kept_for_others: false,
            ..known.map_or_else(fresh, |known| known.header.clone())
        };
        let listed = self.revoked.iter().map(entry).collect();
        Ledger::new(header, self.crl.clone(), listed, Entries::new(), Vec::new())
    }
}

fn room_for_others(ledgers: &Ledgers) -> usize {
    let is_counted = |header: &Header| header.is_kept_for_others && header.namespace.is_none();
    let counted = ledgers.all().filter(|ledger| is_counted(&ledger.header));
    MOST_OF_OTHERS.saturating_sub(counted.map(|ledger| capacity::size(ledger)).sum())
}

/// As the list of another cluster that shares the CA would, and anyone can download that.
fn would_unrevoke(theirs: &Ledger, ours: &Ledger, now: Time) -> bool {
    let mut live = ours.listed.values().filter(|entry| entry.not_after >= now);
    live.any(|entry| !theirs.listed.contains_key(&entry.revoked.serial))
}

/// Our ledger and CRL, with the number of `theirs` to pass and its entries to wait for the next signature.
fn beside(ours: &Ledger, theirs: &Ledger, ca: &CrlCa, issuer: &Issuer) -> MergeResult {
    let namespace = issuer.id.namespace.as_deref();
    let tenant = namespace
        .filter(|_| namespace != ca.namespace.as_deref())
        .map(Tenant::of);
    // The CA's owner may add more than the key can sign. The rest waits for room.
    let key = tenant.and_then(|_| SigningKey::new(&ca.certificate.key, None));
    let limit = key.and_then(|key| crl::most_entries(&ca.certificate, &key));
    let mut crl_capacity = CrlCapacity::new(limit.unwrap_or(MOST_ENTRIES), Some(ours));

    let (mut kept, mut left_out) = (ours.clone(), 0);
    for (serial, entry) in &theirs.listed {
        let entry = match ours.entry(serial) {
            Some(known) if known.amended_by(entry) == *known => continue,
            Some(known) => known.amended_by(entry),
            None => Entry { tenant, ..*entry },
        };
        if crl_capacity.check(&entry).is_ok() {
            crl_capacity.take(&entry);
            kept.waiting.insert(*serial, entry);
        } else {
            left_out += 1;
        }
    }
    let their_number = Some(theirs.crl.edition.number);
    kept.header.number_floor = ours.header.number_floor.max(their_number);
    kept.header.is_kept_for_others = false;
    let is_news = kept != *ours;
    kept.header.revision = kept.header.revision.saturating_add(1);
    MergeResult {
        ledger: is_news.then_some(kept),
        fault: (left_out > 0).then(|| {
            format!("has {left_out} entries that do not fit this namespace's share of the CA's CRL")
        }),
    }
}

#[cfg(test)]
mod tests;
