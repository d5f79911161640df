//! The Certificates and the finished requests that name our issuers, as the watches show them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kube::core::ObjectMeta;

use super::leaf::Leaf;
use super::made_for::OwningCertificate;
use super::records::{self, Finished, NamespaceRecords};
use super::tracked::Tracked;
use super::{CertificateName, issuer_named, shared, stamp};
use crate::api::certificate::CertificateObject;
use crate::api::id::Id;
use crate::api::request::ListedKind;
use crate::authority::directory::Directory;
use crate::fair::{Quota, budget};
use crate::pki::time::Time;

/// Every namespace's records, within one memory quota.
#[derive(smart_default::SmartDefault)]
pub struct CertificateCache {
    /// What is in no namespace is under the empty name.
    pub(super) by_namespace: BTreeMap<Arc<str>, NamespaceRecords>,
    #[default(budget::CERTIFICATES.quota())]
    pub(super) quota: Quota,
    whole: BTreeSet<ListedKind>,
    /// When an issuance that we triggered last ended well.
    pub(super) last_progress: Option<Time>,
}

fn namespace(metadata: &ObjectMeta) -> &str {
    metadata.namespace.as_deref().unwrap_or_default()
}

impl CertificateCache {
    pub fn is_whole(&self) -> bool {
        self.whole.len() == 4
    }

    pub fn begin_list(&mut self, list: ListedKind) {
        self.whole.remove(&list);
        for records in self.by_namespace.values_mut() {
            records.uncounted.retain(|(of, _)| *of != list);
            for entry in records.certificates.values_mut() {
                entry.is_unlisted |= list == ListedKind::Certificates;
            }
            for entry in records.requests.values_mut() {
                entry.is_unlisted |= list == entry.record.list;
            }
        }
    }

    pub fn end_list(&mut self, list: ListedKind) {
        self.whole.insert(list);
        self.change_each_namespace(|records| records.drop_unlisted(list));
    }

    pub(super) fn change_each_namespace(&mut self, change: impl Fn(&mut NamespaceRecords)) {
        for namespace in self.by_namespace.keys().cloned().collect::<Vec<_>>() {
            self.change_namespace(&namespace, &change);
        }
    }

    /// Every change of the size of a namespace's records goes through here, so that the quota follows it.
    fn change_namespace<T>(
        &mut self,
        namespace: &str,
        change: impl FnOnce(&mut NamespaceRecords) -> T,
    ) -> T {
        let found = self.by_namespace.remove_entry(namespace);
        let (namespace, mut records) =
            found.unwrap_or_else(|| (namespace.into(), NamespaceRecords::default()));
        self.quota.release(Some(&namespace), records.bytes);
        let result = change(&mut records);
        if !records.is_empty() {
            self.quota.force(Some(&namespace), records.bytes);
            self.by_namespace.insert(namespace, records);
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
        let of_leaf = self.change_namespace(namespace, |records| {
            leaf.map(|leaf| records.extra_bytes(leaf))
        });
        let bytes = bytes + of_leaf.unwrap_or(0);
        while let Some(largest) = self.quota.who_gives_way(Some(namespace), bytes) {
            let dropped = self.change_namespace(&largest, NamespaceRecords::shrink);
            for (list, issuer) in dropped {
                self.leave_uncounted(&largest, list, &issuer, directory);
            }
        }
        self.quota.check(Some(namespace), bytes).is_ok()
    }

    fn leave_uncounted(
        &mut self,
        namespace: &str,
        list: ListedKind,
        issuer: &Id,
        directory: &dyn Directory,
    ) {
        if let Some(known) = directory.issuer(issuer) {
            self.change_namespace(namespace, |records| {
                records.uncounted.insert((list, known.id.clone()))
            });
        }
    }

    /// True if we have its certificate already. A request gets one once, so it is not read again.
    pub fn keep_request(&mut self, metadata: &ObjectMeta) -> bool {
        let records = self.by_namespace.get_mut(namespace(metadata));
        let known = records.and_then(|records| records.requests.get_mut(&stamp(&metadata.uid)));
        known.map(|entry| entry.is_unlisted = false).is_some()
    }

    pub fn add_request(
        &mut self,
        list: ListedKind,
        metadata: &ObjectMeta,
        leaf: Leaf,
        directory: &dyn Directory,
    ) {
        let mut finished = Finished {
            list,
            leaf,
            made_for: OwningCertificate::of(metadata),
        };
        let (namespace, bytes) = (namespace(metadata), records::request_bytes(&finished));
        if !self.make_room(namespace, bytes, Some(&finished.leaf), directory) {
            return self.leave_uncounted(namespace, list, &finished.leaf.issuer, directory);
        }
        self.change_namespace(namespace, |records| {
            records.share_origin(&mut finished.leaf);
            let entry = records.admit(finished, bytes);
            let replaced = records.requests.insert(stamp(&metadata.uid), entry)?;
            Some(records.release(replaced))
        });
    }

    /// True if we had it.
    pub fn remove_request(&mut self, metadata: &ObjectMeta) -> bool {
        self.change_namespace(namespace(metadata), |records| {
            let entry = records.requests.remove(&stamp(&metadata.uid))?;
            let finished = records.release(entry);
            // The Secret keeps what its request had, so that costs no read.
            if let Some((tracked, true)) = finished.certificate_in(&mut records.certificates) {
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
        self.change_namespace(namespace, |records| {
            let entry = records.certificates.remove(name)?;
            Some(records.release(entry))
        })
    }

    fn keep_certificate(
        &mut self,
        namespace: &str,
        name: &str,
        mut tracked: Tracked,
        directory: &dyn Directory,
    ) {
        let bytes = records::certificate_bytes(name, &tracked);
        if !self.make_room(namespace, bytes, tracked.leaf.as_ref(), directory) {
            let list = ListedKind::Certificates;
            return self.leave_uncounted(namespace, list, &tracked.issuer, directory);
        }
        self.change_namespace(namespace, |records| {
            if let Some(leaf) = &mut tracked.leaf {
                records.share_origin(leaf);
            }
            let entry = records.admit(tracked, bytes);
            records.certificates.insert(name.into(), entry);
        });
    }

    /// Records what a Certificate's Secret holds.
    pub fn learn(
        &mut self,
        certificate: &CertificateName,
        leaf: Option<Leaf>,
        directory: &dyn Directory,
    ) {
        let CertificateName { namespace, name } = certificate;
        let records = self.by_namespace.get(namespace);
        let entry = records.and_then(|records| records.certificates.get(name));
        // It is read again if the list that is under way still has it.
        if entry.is_some_and(|entry| entry.is_unlisted) {
            return;
        }
        if let Some(mut tracked) = self.take_certificate(namespace, name) {
            tracked.learn(leaf);
            self.keep_certificate(namespace, name, tracked, directory);
        }
    }

    /// True if we had it.
    pub fn remove_certificate(&mut self, metadata: &ObjectMeta) -> bool {
        let name = metadata.name.as_deref().unwrap_or_default();
        self.take_certificate(namespace(metadata), name).is_some()
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.by_namespace.values().flat_map(|records| {
            let of_requests = records.requests.values().map(|entry| &entry.record.leaf);
            let of_secrets = records.certificates.values();
            of_requests.chain(of_secrets.filter_map(|entry| entry.record.leaf.as_ref()))
        })
    }

    pub fn certificate(&mut self, certificate: &CertificateName) -> Option<&mut Tracked> {
        let records = self.by_namespace.get_mut(&certificate.namespace)?;
        Some(&mut records.certificates.get_mut(&certificate.name)?.record)
    }
}
