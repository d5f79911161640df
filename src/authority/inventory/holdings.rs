//! The Certificates and the finished requests that name our issuers, as the watches show them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kube::core::ObjectMeta;

use super::leaf::Leaf;
use super::made_for::MadeFor;
use super::shelf::{self, Entry, Finished, Shelf};
use super::tracked::Tracked;
use super::{LONGEST_NAME, Place, issuer_named, shared, stamp};
use crate::api::certificate::CertificateObject;
use crate::api::id::Id;
use crate::api::request::{CERTIFICATE_ANNOTATION, List, REVISION_ANNOTATION, RequestKind};
use crate::authority::directory::Directory;
use crate::fair::{Quota, budget};
use crate::pki::time::Time;

pub struct Holdings {
    /// What is in no namespace is under the empty name.
    pub(super) shelves: BTreeMap<Arc<str>, Shelf>,
    quota: Quota,
    whole: BTreeSet<List>,
    /// When an issuance that we triggered last ended well.
    pub(super) last_progress: Option<Time>,
}

impl Default for Holdings {
    fn default() -> Self {
        Self::within(budget::CERTIFICATES.quota())
    }
}

fn namespace(metadata: &ObjectMeta) -> &str {
    metadata.namespace.as_deref().unwrap_or_default()
}

impl Holdings {
    pub(super) fn within(quota: Quota) -> Self {
        Self {
            shelves: BTreeMap::new(),
            quota,
            whole: BTreeSet::new(),
            last_progress: None,
        }
    }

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
        self.on_each_shelf(|shelf| shelf.drop_unlisted(list));
    }

    pub(super) fn on_each_shelf(&mut self, change: impl Fn(&mut Shelf)) {
        for namespace in self.shelves.keys().cloned().collect::<Vec<_>>() {
            self.on_shelf(&namespace, &change);
        }
    }

    /// Every change of a shelf's size goes through here, so that the quota follows it.
    fn on_shelf<T>(&mut self, namespace: &str, change: impl FnOnce(&mut Shelf) -> T) -> T {
        let found = self.shelves.remove_entry(namespace);
        let (namespace, mut shelf) = found.unwrap_or_else(|| (namespace.into(), Shelf::default()));
        self.quota.release(Some(&namespace), shelf.bytes());
        let result = change(&mut shelf);
        if !shelf.is_empty() {
            self.quota.force(Some(&namespace), shelf.bytes());
            self.shelves.insert(namespace, shelf);
        }
        result
    }

    /// Whether a record of `bytes` fits with its certificate, if need be at a much larger namespace's cost.
    fn make_room(
        &mut self,
        namespace: &str,
        bytes: usize,
        leaf: Option<&Leaf>,
        directory: &dyn Directory,
    ) -> bool {
        let of_leaf = self.on_shelf(namespace, |shelf| leaf.map(|leaf| shelf.extra_bytes(leaf)));
        let bytes = bytes + of_leaf.unwrap_or(0);
        while let Some(largest) = self.quota.who_gives_way(Some(namespace), bytes) {
            let dropped = self.on_shelf(&largest, Shelf::shrink);
            for (list, issuer) in dropped {
                self.leave_uncounted(&largest, list, &issuer, directory);
            }
        }
        self.quota.check(Some(namespace), bytes).is_ok()
    }

    fn leave_uncounted(
        &mut self,
        namespace: &str,
        list: List,
        issuer: &Id,
        directory: &dyn Directory,
    ) {
        if let Some(known) = directory.issuer(issuer) {
            self.on_shelf(namespace, |shelf| {
                shelf.uncounted.insert((list, known.id.clone()))
            });
        }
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
        let mut finished = Finished {
            list,
            leaf,
            made_for: MadeFor::of(metadata),
        };
        let (namespace, bytes) = (namespace(metadata), shelf::request_bytes(&finished));
        if !self.make_room(namespace, bytes, Some(&finished.leaf), directory) {
            return self.leave_uncounted(namespace, list, &finished.leaf.issuer, directory);
        }
        self.on_shelf(namespace, |shelf| {
            shelf.share_origin(&mut finished.leaf);
            let entry = shelf.admit(finished, bytes);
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
        let mut tracked = Tracked::new(object, issuer, was_listed, now);
        let earlier = self.take_certificate(namespace(metadata), name);
        if earlier.is_some_and(|earlier| tracked.succeed(earlier)) {
            self.last_progress = Some(now);
        }
        self.keep_certificate(namespace(metadata), name, tracked, directory);
        true
    }

    fn take_certificate(&mut self, namespace: &str, name: &str) -> Option<Tracked> {
        self.on_shelf(namespace, |shelf| {
            let entry = shelf.certificates.remove(name)?;
            Some(shelf.release(entry))
        })
    }

    fn keep_certificate(
        &mut self,
        namespace: &str,
        name: &str,
        mut tracked: Tracked,
        directory: &dyn Directory,
    ) {
        let bytes = shelf::certificate_bytes(name, &tracked);
        if !self.make_room(namespace, bytes, tracked.leaf.as_ref(), directory) {
            return self.leave_uncounted(namespace, List::Certificates, &tracked.issuer, directory);
        }
        self.on_shelf(namespace, |shelf| {
            if let Some(leaf) = &mut tracked.leaf {
                shelf.share_origin(leaf);
            }
            let entry = shelf.admit(tracked, bytes);
            shelf.certificates.insert(name.into(), entry);
        });
    }

    /// Records what a Certificate's Secret holds.
    pub fn learn(&mut self, place: &Place, leaf: Option<Leaf>, directory: &dyn Directory) {
        let shelf = self.shelves.get(&place.namespace);
        let entry = shelf.and_then(|shelf| shelf.certificates.get(&place.name));
        // It is read again if the list that is under way still has it.
        if entry.is_some_and(|entry| entry.is_unlisted) {
            return;
        }
        if let Some(mut tracked) = self.take_certificate(&place.namespace, &place.name) {
            tracked.learn(leaf);
            self.keep_certificate(&place.namespace, &place.name, tracked, directory);
        }
    }

    /// True if we had it.
    pub fn remove_certificate(&mut self, metadata: &ObjectMeta) -> bool {
        let name = metadata.name.as_deref().unwrap_or_default();
        self.take_certificate(namespace(metadata), name).is_some()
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
