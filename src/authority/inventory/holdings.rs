//! The Certificates and the finished requests that name our issuers, as the watches show them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kube::core::ObjectMeta;

use super::leaf::Leaf;
use super::tracked::Tracked;
use super::{LONGEST_NAME, Place, issuer_named, shared, stamp};
use crate::api::certificate::CertificateObject;
use crate::api::request::{CERTIFICATE_ANNOTATION, REVISION_ANNOTATION, RequestKind};
use crate::api::stored::Id;
use crate::authority::directory::Directory;
use crate::pki::time::Time;

/// About 40,000 ordinary Certificates with their requests.
pub const MOST_BYTES_PER_NAMESPACE: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Certificates,
    CertificateRequests,
    SigningRequests,
    PodRequests,
}

impl From<RequestKind> for List {
    fn from(kind: RequestKind) -> Self {
        match kind {
            RequestKind::CertManager => Self::CertificateRequests,
            RequestKind::Kubernetes => Self::SigningRequests,
            RequestKind::Pod(_) => Self::PodRequests,
        }
    }
}

#[derive(Default)]
pub struct Holdings {
    /// What is in no namespace is under the empty name.
    pub(super) shelves: BTreeMap<Arc<str>, Shelf>,
    whole: BTreeSet<List>,
    /// When an issuance that we triggered last ended well.
    pub(super) last_progress: Option<Time>,
}

/// One namespace's records.
#[derive(Default)]
pub(super) struct Shelf {
    pub certificates: BTreeMap<Arc<str>, Entry<Tracked>>,
    /// By a stamp of the UID.
    pub requests: BTreeMap<u64, Entry<Finished>>,
    /// The issuers that have certificates here for which there was no room, until their list is read again.
    pub uncounted: BTreeSet<(List, Id)>,
    bytes: usize,
}

pub(super) struct Entry<T> {
    pub record: Box<T>,
    bytes: u32,
    /// The list that is being read has yet to show it.
    is_unlisted: bool,
}

pub(super) struct Finished {
    list: List,
    pub leaf: Leaf,
    pub made_for: Option<MadeFor>,
}

/// The Certificate that cert-manager made a request for.
#[derive(Debug)]
pub struct MadeFor {
    pub name: Box<str>,
    pub uid: u64,
    pub revision: Option<i64>,
}

impl MadeFor {
    pub fn of(metadata: &ObjectMeta) -> Option<Self> {
        let annotation = |key| metadata.annotations.as_ref()?.get(key);
        let name = annotation(CERTIFICATE_ANNOTATION).filter(|name| name.len() <= LONGEST_NAME)?;
        let owner = metadata.owner_references.iter().flatten().next();
        Some(Self {
            name: name.as_str().into(),
            uid: stamp(owner.map(|owner| owner.uid.as_str())),
            revision: annotation(REVISION_ANNOTATION).and_then(|text| text.parse().ok()),
        })
    }

    /// Against the revision in that Certificate's Secret. None if it was made for another of that name.
    pub fn revision_against(&self, certificate: &CertificateObject) -> Option<Ordering> {
        let is_its_own = self.uid == stamp(certificate.metadata.uid.as_deref());
        (is_its_own && self.revision.is_some())
            .then(|| self.revision.cmp(&certificate.status.revision))
    }
}

fn namespace(metadata: &ObjectMeta) -> &str {
    metadata.namespace.as_deref().unwrap_or_default()
}

impl Shelf {
    /// None if the namespace has no room for it.
    fn admit<T>(
        &mut self,
        list: List,
        record: T,
        text: usize,
        issuer: &Id,
        directory: &dyn Directory,
    ) -> Option<Entry<T>> {
        const PER_ENTRY: usize = 64;
        let bytes = PER_ENTRY + size_of::<T>() + text + issuer.name.len();
        if self.bytes + bytes > MOST_BYTES_PER_NAMESPACE {
            let known = directory.issuer(issuer);
            self.uncounted
                .extend(known.map(|known| (list, known.id.clone())));
            return None;
        }
        self.bytes += bytes;
        Some(Entry {
            record: Box::new(record),
            bytes: bytes.try_into().ok()?,
            is_unlisted: false,
        })
    }

    fn release<T>(&mut self, entry: Entry<T>) -> T {
        self.bytes -= entry.bytes as usize;
        *entry.record
    }

    fn is_empty(&self) -> bool {
        self.certificates.is_empty() && self.requests.is_empty()
    }
}

impl Holdings {
    pub fn is_whole(&self) -> bool {
        self.whole.len() == 4
    }

    pub fn begin_list(&mut self, list: List) {
        self.whole.remove(&list);
        for shelf in self.shelves.values_mut() {
            shelf.uncounted.retain(|(of, _)| *of != list);
            for entry in shelf.certificates.values_mut() {
                entry.is_unlisted |= list == List::Certificates;
            }
            for entry in shelf.requests.values_mut() {
                entry.is_unlisted |= list == entry.record.list;
            }
        }
    }

    pub fn end_list(&mut self, list: List) {
        self.whole.insert(list);
        self.shelves.retain(|_, shelf| {
            let certificates = shelf.certificates.extract_if(.., |_, entry| {
                entry.is_unlisted && list == List::Certificates
            });
            let requests = shelf.requests.extract_if(.., |_, entry| {
                entry.is_unlisted && list == entry.record.list
            });
            let gone = certificates
                .map(|(_, entry)| entry.bytes)
                .chain(requests.map(|(_, entry)| entry.bytes));
            shelf.bytes -= gone.map(|bytes| bytes as usize).sum::<usize>();
            !shelf.is_empty()
        });
    }

    fn on_shelf<T>(&mut self, namespace: &str, change: impl FnOnce(&mut Shelf) -> T) -> T {
        let found = self.shelves.remove_entry(namespace);
        let (namespace, mut shelf) = found.unwrap_or_else(|| (namespace.into(), Shelf::default()));
        let result = change(&mut shelf);
        if !shelf.is_empty() {
            self.shelves.insert(namespace, shelf);
        }
        result
    }

    /// True if we have its certificate already. A request gets one once, so it is not read again.
    pub fn keep_request(&mut self, metadata: &ObjectMeta) -> bool {
        let shelf = self.shelves.get_mut(namespace(metadata));
        let known = shelf.and_then(|shelf| shelf.requests.get_mut(&stamp(&metadata.uid)));
        known.map(|entry| entry.is_unlisted = false).is_some()
    }

    pub fn add_request(
        &mut self,
        list: List,
        metadata: &ObjectMeta,
        leaf: Leaf,
        directory: &dyn Directory,
    ) {
        let made_for = MadeFor::of(metadata);
        let name = made_for.as_ref().map_or(0, |made_for| made_for.name.len());
        let (text, issuer) = (name + leaf.origin.bytes(), leaf.issuer.clone());
        let finished = Finished {
            list,
            leaf,
            made_for,
        };
        self.on_shelf(namespace(metadata), |shelf| {
            let entry = shelf.admit(list, finished, text, &issuer, directory)?;
            let replaced = shelf.requests.insert(stamp(&metadata.uid), entry)?;
            Some(shelf.release(replaced))
        });
    }

    /// True if we had it.
    pub fn remove_request(&mut self, metadata: &ObjectMeta) -> bool {
        self.on_shelf(namespace(metadata), |shelf| {
            let entry = shelf.requests.remove(&stamp(&metadata.uid))?;
            let finished = shelf.release(entry);
            // The Secret keeps what its request had, so that costs no read.
            if let Some((tracked, true)) = finished.certificate_in(&mut shelf.certificates) {
                tracked.learn(Some(finished.leaf));
            }
            Some(())
        })
        .is_some()
    }

    /// True if it names an issuer of ours, or did until now.
    pub fn put_certificate(
        &mut self,
        object: &CertificateObject,
        was_listed: bool,
        directory: &dyn Directory,
        now: Time,
    ) -> bool {
        let metadata = &object.metadata;
        let Some(issuer) = issuer_named(&object.spec.issuer_ref, Some(namespace(metadata))) else {
            return self.remove_certificate(metadata);
        };
        let issuer = shared(issuer, directory);
        let name = metadata.name.as_deref().unwrap_or_default();
        let mut tracked = Tracked::new(object, issuer.clone(), was_listed, now);
        let has_moved = self.on_shelf(namespace(metadata), |shelf| {
            let earlier = shelf.certificates.remove(name);
            let has_moved = earlier.is_some_and(|entry| tracked.succeed(shelf.release(entry)));
            let text = name.len() + tracked.text_bytes();
            let entry = shelf.admit(List::Certificates, tracked, text, &issuer, directory);
            shelf
                .certificates
                .extend(entry.map(|entry| (name.into(), entry)));
            has_moved
        });
        if has_moved {
            self.last_progress = Some(now);
        }
        true
    }

    /// True if we had it.
    pub fn remove_certificate(&mut self, metadata: &ObjectMeta) -> bool {
        self.on_shelf(namespace(metadata), |shelf| {
            let entry = shelf.certificates.remove(metadata.name.as_deref()?)?;
            Some(shelf.release(entry))
        })
        .is_some()
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.shelves.values().flat_map(|shelf| {
            let of_requests = shelf.requests.values().map(|entry| &entry.record.leaf);
            let of_secrets = shelf.certificates.values();
            of_requests.chain(of_secrets.filter_map(|entry| entry.record.leaf.as_ref()))
        })
    }

    pub fn certificate(&mut self, place: &Place) -> Option<&mut Tracked> {
        let shelf = self.shelves.get_mut(&place.namespace)?;
        Some(&mut shelf.certificates.get_mut(&place.name)?.record)
    }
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
