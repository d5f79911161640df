//! A ledger is one CA's revocations with its latest CRL. It belongs to no issuer and no
//! KMSRevocation, and so outlives them all.

pub mod encoding;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::api::id::Id;
use crate::api::issuer_status::Base64;
use crate::authority::problem::Problem;
use crate::pki::ca_id::{CrlId, short_hash};
use crate::pki::certificate::Certificate;
use crate::pki::crl::{Crl, CrlReason, Revoked};
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// As many as fit a ConfigMap.
pub(super) const MOST_ENTRIES: usize = 10_000;

/// Stands for a namespace. Ten thousand names would not fit a ConfigMap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenant(pub(super) [u8; 8]);

impl Tenant {
    pub fn of(namespace: &str) -> Self {
        Self(short_hash(&[namespace.as_bytes()]))
    }
}

/// One revoked certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub revoked: Revoked,
    /// No earlier than the certificate's end.
    pub not_after: Time,
    /// The cluster has not shown the certificate, so `not_after` is its CA's end.
    pub is_unseen: bool,
    /// Whose share of the room it takes. None for the issuer's own namespace.
    pub tenant: Option<Tenant>,
    /// The key that is not certified again.
    pub key: Option<KeyMark>,
}

pub fn is_compromise(reason: CrlReason) -> bool {
    matches!(reason, CrlReason::KeyCompromise | CrlReason::CaCompromise)
}

/// Whether a revocation for this reason means that the holder is to have no certificate.
pub fn is_withdrawal(reason: CrlReason) -> bool {
    matches!(
        reason,
        CrlReason::PrivilegeWithdrawn | CrlReason::CessationOfOperation
    )
}

impl Entry {
    /// This entry with what `later` adds to it: a compromise, the key, or the true end. A withdrawal
    /// keeps its reason, or its holder could have itself issued again by reporting a leak.
    pub fn amended_by(mut self, later: &Self) -> Self {
        let is_final = is_compromise(self.revoked.reason) || is_withdrawal(self.revoked.reason);
        if is_compromise(later.revoked.reason) && !is_final {
            self.revoked.reason = later.revoked.reason;
        }
        if self.is_unseen && !later.is_unseen {
            (self.not_after, self.is_unseen) = (later.not_after, false);
        }
        self.key = self.key.or(later.key);
        self
    }
}

pub type Entries = BTreeMap<Serial, Entry>;

/// What a ledger stores beside its entries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    /// Rises with each write, so that an older copy is never taken for a newer.
    pub revision: u64,
    /// The next CRL's number must pass this, which a list that was not adopted had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number_floor: Option<u64>,
    #[serde(rename = "publicKeySHA256")]
    pub public_key_sha256: String,
    /// Unix time. The CRL's own start is backdated.
    pub signed_at: i64,
    /// The UID of the issuer that signed the CRL, and so showed that it may use the key.
    pub signed_by: String,
    /// Unix time. No certificate of this CA lasts longer.
    pub ca_not_after: i64,
    /// The namespace of the KMSIssuer that began it, whose room it takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Nobody here renews the CRL. It is an outside CA's or another cluster's, kept as it came.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_kept_for_others: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub former: Option<FormerCa>,
}

/// A CA that no keyring has since the cluster was rebuilt. With this its CRL is renewed while S3 is down.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct FormerCa {
    /// Those that found it in their bucket, and have signed with its key since.
    pub issuers: BTreeSet<String>,
    /// PEM.
    pub certificate: String,
    #[serde(rename = "keyARN")]
    pub key_arn: String,
}

/// One CA's latest CRL, and all that it has revoked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ledger {
    pub header: Header,
    pub crl: Crl,
    /// Those in `crl`.
    pub listed: Entries,
    /// Recorded while the key could not sign.
    pub waiting: Entries,
    /// The keys of entries that have left, and of other CAs' certificates, oldest first.
    pub spent_keys: Vec<KeyMark>,
    /// Every key in the three above.
    pub barred_keys: Arc<BTreeSet<KeyMark>>,
}

impl Ledger {
    pub fn new(
        header: Header,
        crl: Crl,
        listed: Entries,
        waiting: Entries,
        spent_keys: Vec<KeyMark>,
    ) -> Self {
        let entries = listed.values().chain(waiting.values());
        let keys = entries.filter_map(|entry| entry.key);
        Self {
            barred_keys: Arc::new(keys.chain(spent_keys.iter().copied()).collect()),
            header,
            crl,
            listed,
            waiting,
            spent_keys,
        }
    }

    /// Rises with every change.
    pub fn age(&self) -> (u64, u64) {
        (self.crl.edition.number, self.header.revision)
    }

    pub fn is_former_of(&self, issuer: &Id) -> bool {
        (self.header.former.as_ref()).is_some_and(|ca| ca.issuers.contains(&issuer.to_string()))
    }

    pub fn highest_number(&self) -> u64 {
        (self.header.number_floor.unwrap_or(0)).max(self.crl.edition.number)
    }

    /// Whether another cluster's list has this number or a higher one, so that only a new CRL can replace it.
    pub fn is_outranked(&self) -> bool {
        self.header.number_floor >= Some(self.crl.edition.number)
    }

    pub fn entry(&self, serial: &Serial) -> Option<&Entry> {
        self.waiting.get(serial).or(self.listed.get(serial))
    }

    /// One that was amended comes twice, its newer self last.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.listed.values().chain(self.waiting.values())
    }

    /// Adds what only `earlier` knows, to wait for the next CRL. A later ledger lacks something when
    /// it grew from a restored copy. False if it lacked nothing.
    fn take_in(&mut self, earlier: &Self) -> bool {
        // The latest word of another CA stands, also where it has lifted a hold.
        let is_of_others = self.header.is_kept_for_others && earlier.header.is_kept_for_others;
        if is_of_others && earlier.waiting.is_empty() {
            return false;
        }
        let mut room = MOST_ENTRIES.saturating_sub(self.entries().count());
        let floor = earlier
            .header
            .number_floor
            .filter(|floor| *floor > self.highest_number());
        self.header.number_floor = floor.or(self.header.number_floor);
        let mut has_grown = floor.is_some();
        for entry in earlier.entries() {
            let serial = entry.revoked.serial;
            let wanted = match self.entry(&serial) {
                Some(known) if known.amended_by(entry) == *known => continue,
                Some(known) => known.amended_by(entry),
                None if entry.not_after < self.crl.edition.this_update || room == 0 => continue,
                None => *entry,
            };
            room = room.saturating_sub(1);
            self.waiting.insert(serial, wanted);
            Arc::make_mut(&mut self.barred_keys).extend(wanted.key);
            has_grown = true;
        }
        let lost_keys = earlier.barred_keys.difference(&self.barred_keys);
        let room = room.saturating_sub(self.spent_keys.len());
        for key in lost_keys.take(room).copied().collect::<Vec<_>>() {
            self.spent_keys.push(key);
            Arc::make_mut(&mut self.barred_keys).insert(key);
            has_grown = true;
        }
        has_grown
    }

    /// All that either knows, and later than both unless it is one of them. None if that is `self`.
    fn merged_with(&self, other: Self) -> Option<Self> {
        if *self == other {
            return None;
        }
        let (mut merged, has_grown) = if other.age() > self.age() {
            let mut later = other;
            let has_grown = later.take_in(self);
            (later, has_grown)
        } else {
            let mut later = self.clone();
            // Two that differ must not be taken for each other.
            let has_grown = later.take_in(&other) || other.age() == self.age();
            (has_grown.then_some(later)?, true)
        };
        merged.header.revision = merged.header.revision.saturating_add(has_grown.into());
        Some(merged)
    }
}

/// What is known of all CRLs at one moment.
#[derive(Clone, Debug, Default)]
pub struct Ledgers {
    by_id: BTreeMap<CrlId, Arc<Ledger>>,
    /// Only those that have something to say.
    pub reports: BTreeMap<Id, Report>,
}

/// How the last attempt to publish an issuer's CRLs went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Why they are not as they should be.
    pub trouble: Option<Problem>,
    /// The certificate of its staged CA, once the CRLs of that CA's chain are published.
    pub staged: Option<Base64>,
    /// The outside CAs whose lists it takes.
    pub outside: Vec<CrlId>,
    /// The other CAs in its bucket whose lists go into `ca.crl`. None until the bucket is read.
    pub others: Option<Vec<CrlId>>,
    /// For a KMSClusterIssuer, each CA in its bucket that leads to one of its roots.
    pub other_certificates: Vec<Certificate>,
}

impl Ledgers {
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn get(&self, id: CrlId) -> Option<&Arc<Ledger>> {
        self.by_id.get(&id)
    }

    /// The ledgers of all CAs with the key and name of `id`, its own included.
    pub fn with_same_key_and_name(&self, id: CrlId) -> impl Iterator<Item = &Arc<Ledger>> {
        self.by_id
            .range(id.with_same_key_and_name())
            .map(|(_, ledger)| ledger)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Ledger>> {
        self.by_id.values()
    }

    /// The issuers that take this list though it is not of their own CAs.
    pub fn readers(&self, id: CrlId) -> impl Iterator<Item = &Id> {
        let reads = move |report: &Report| {
            let mut ids = report.outside.iter().chain(report.others.iter().flatten());
            ids.any(|read| *read == id)
        };
        let found = self.reports.iter().filter(move |(_, report)| reads(report));
        found.map(|(issuer, _)| issuer)
    }

    /// Whether `ca` has revoked the certificate with this serial.
    pub fn revokes(&self, ca: CrlId, serial: &Serial) -> bool {
        self.with_same_key_and_name(ca)
            .any(|ledger| ledger.entry(serial).is_some())
    }

    /// Merges it with the one that we have, so that nothing is lost. False if that changes nothing.
    pub fn put(&mut self, id: CrlId, mut ledger: Ledger) -> bool {
        if let Some(known) = self.by_id.get(&id) {
            let Some(merged) = known.merged_with(ledger) else {
                return false;
            };
            ledger = merged;
            // Each signature compares this set with the signer's, which is quick for the same one.
            if known.barred_keys == ledger.barred_keys {
                ledger.barred_keys = known.barred_keys.clone();
            }
        }
        self.by_id.insert(id, Arc::new(ledger));
        true
    }

    pub fn ids(&self) -> impl Iterator<Item = CrlId> {
        self.by_id.keys().copied()
    }

    pub fn remove(&mut self, id: CrlId) {
        self.by_id.remove(&id);
    }
}
