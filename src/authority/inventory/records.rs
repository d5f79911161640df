//! One namespace's Certificates and finished requests, and the memory that they take.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::leaf::Leaf;
use super::made_for::OwningCertificate;
use super::outdated::Origin;
use super::tracked::Tracked;
use crate::api::id::Id;
use crate::api::request::ListedKind;

/// What the allocator adds to each block, on average.
const PER_BLOCK: usize = 16;
/// A key and a value in a B-tree whose nodes are half full.
const PER_SLOT: usize = 72;

#[derive(Default)]
pub(super) struct NamespaceRecords {
    pub certificates: BTreeMap<Arc<str>, Entry<Tracked>>,
    /// By a stamp of the UID.
    pub requests: BTreeMap<u64, Entry<Finished>>,
    /// The issuers that have certificates here for which there was no room, until their list is read again.
    pub uncounted: BTreeSet<(ListedKind, Id)>,
    /// Each is kept, and paid for, once.
    origins: BTreeSet<Arc<Origin>>,
    pub bytes: usize,
}

pub(super) struct Entry<T> {
    pub record: Box<T>,
    bytes: u32,
    /// The list that is being read has yet to show it.
    pub is_unlisted: bool,
}

/// The blocks are the record, its name, its Secret's name, its version, and two for an unknown issuer's name.
pub(super) fn certificate_bytes(name: &str, tracked: &Tracked) -> usize {
    /// What a scan keeps of one that is due.
    const IN_LINE: usize = 48;
    PER_SLOT + 6 * PER_BLOCK + IN_LINE + size_of::<Tracked>() + name.len() + tracked.text_bytes()
}

pub(super) fn request_bytes(finished: &Finished) -> usize {
    let made_for = finished.made_for.as_ref();
    let texts =
        made_for.map_or(0, |made_for| made_for.name.len()) + finished.leaf.issuer.name.len();
    PER_SLOT + 4 * PER_BLOCK + size_of::<Finished>() + texts
}

fn origin_bytes(origin: &Origin) -> usize {
    PER_SLOT + 4 * PER_BLOCK + origin.bytes()
}

impl NamespaceRecords {
    /// What keeping this certificate adds to the cost of its record.
    pub fn extra_bytes(&self, leaf: &Leaf) -> usize {
        if self.origins.contains(&leaf.origin) {
            return 0;
        }
        origin_bytes(&leaf.origin)
    }

    /// Has `leaf` use this namespace's copy of its origin, so that we can tell when none does.
    pub fn share_origin(&mut self, leaf: &mut Leaf) {
        if let Some(known) = self.origins.get(&leaf.origin) {
            leaf.origin = known.clone();
            return;
        }
        leaf.origin = Arc::new(Origin::clone(&leaf.origin));
        self.bytes += origin_bytes(&leaf.origin);
        self.origins.insert(leaf.origin.clone());
    }

    pub fn drop_unused_origins(&mut self) {
        let unused = self
            .origins
            .extract_if(.., |one| Arc::strong_count(one) == 1);
        self.bytes -= unused.map(|origin| origin_bytes(&origin)).sum::<usize>();
    }

    pub fn admit<T>(&mut self, record: T, bytes: usize) -> Entry<T> {
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        self.bytes += bytes as usize;
        Entry {
            record: Box::new(record),
            bytes,
            is_unlisted: false,
        }
    }

    pub fn release<T>(&mut self, entry: Entry<T>) -> T {
        self.bytes -= entry.bytes as usize;
        *entry.record
    }

    pub fn drop_unlisted(&mut self, list: ListedKind) {
        let certificates = self.certificates.extract_if(.., |_, entry| {
            entry.is_unlisted && list == ListedKind::Certificates
        });
        let requests = self.requests.extract_if(.., |_, entry| {
            entry.is_unlisted && list == entry.record.list
        });
        let gone = certificates
            .map(|(_, entry)| entry.bytes)
            .chain(requests.map(|(_, entry)| entry.bytes));
        self.bytes -= gone.map(|bytes| bytes as usize).sum::<usize>();
        self.drop_unused_origins();
    }

    /// Lets go of an eighth of its records, requests first. Gives the list and the issuer of each.
    pub fn shrink(&mut self) -> BTreeSet<(ListedKind, Id)> {
        let mut dropped = BTreeSet::new();
        for _ in 0..(self.requests.len() + self.certificates.len()).div_ceil(8) {
            if let Some((_, entry)) = self.requests.pop_last() {
                let finished = self.release(entry);
                dropped.insert((finished.list, finished.leaf.issuer));
            } else if let Some((_, entry)) = self.certificates.pop_last() {
                dropped.insert((ListedKind::Certificates, self.release(entry).issuer));
            }
        }
        self.drop_unused_origins();
        dropped
    }

    pub fn is_empty(&self) -> bool {
        self.certificates.is_empty() && self.requests.is_empty() && self.uncounted.is_empty()
    }
}

/// A request that has its certificate.
pub(super) struct Finished {
    pub list: ListedKind,
    pub leaf: Leaf,
    pub made_for: Option<OwningCertificate>,
}

impl Finished {
    /// The Certificate that it was made for, and whether that one's Secret holds this certificate.
    pub(super) fn certificate_in<'a>(
        &self,
        certificates: &'a mut BTreeMap<Arc<str>, Entry<Tracked>>,
    ) -> Option<(&'a mut Tracked, bool)> {
        let made_for = self.made_for.as_ref()?;
        let tracked = &mut *certificates.get_mut(&*made_for.name)?.record;
        let is_current = made_for.uid == tracked.uid
            && made_for.revision.is_some()
            && made_for.revision == tracked.revision;
        Some((tracked, is_current))
    }

    /// Whether cert-manager is about to put it into that Certificate's Secret.
    pub(super) fn is_next_for(&self, tracked: &Tracked) -> bool {
        let made_for = self.made_for.as_ref();
        made_for.is_some_and(|made| made.uid == tracked.uid && made.revision > tracked.revision)
    }
}
