//! Decides which jobs a change to a pod or a Certificate calls for. No object is cached.

use std::collections::HashMap;

use kube::api::{DynamicObject, ObjectMeta};
use kube::runtime::watcher::Event;

use super::Job;
use super::reconcile::LabelledPod;
use crate::consul::identity::{Account, Identity};
use crate::fair::{Quota, budget};

/// A Certificate's name and its account's, at their longest, and their place in the map.
const BYTES_PER_CERTIFICATE: usize = 600;

/// The names of each account's Certificates. With them, most pod events cost no API call. One that
/// finds no room is kept up all the same, at that cost.
#[derive(smart_default::SmartDefault)]
pub struct CertificateIndex {
    names: HashMap<Account, Vec<String>>,
    #[default(budget::CONSUL_INDEX.quota())]
    quota: Quota,
}

impl CertificateIndex {
    pub fn on_pod(&self, event: Event<LabelledPod>) -> Option<Job> {
        let (pod, is_deleted) = match event {
            Event::Apply(pod) | Event::InitApply(pod) => (pod, false),
            Event::Delete(pod) => (pod, true),
            Event::Init | Event::InitDone => return None,
        };
        let account = pod.account();
        let names = self.names.get(&account).map_or(&[][..], Vec::as_slice);
        let matters = if is_deleted {
            names.len() > 1
        } else {
            !names.contains(pod.certificate_name()?)
        };
        matters.then_some(Job::Account(account))
    }

    pub fn on_certificate(&mut self, event: Event<DynamicObject>) -> Vec<Job> {
        match event {
            Event::Apply(found) | Event::InitApply(found) => self.note(&found.metadata, true),
            Event::Delete(found) => self.note(&found.metadata, false),
            // A new list does not say what was deleted while the watch was down.
            Event::Init => {
                let accounts = std::mem::take(self).names.into_keys();
                accounts.map(Job::Account).collect()
            }
            Event::InitDone => Vec::new(),
        }
    }

    fn note(&mut self, certificate: &ObjectMeta, exists: bool) -> Vec<Job> {
        let Some(identity) = Identity::of_certificate(certificate) else {
            return Vec::new();
        };
        let (account, name) = (identity.account.clone(), identity.name());
        let mut names = self.names.remove(&account).unwrap_or_default();
        let namespace = Some(account.namespace.as_str());
        if names.contains(&name) {
            names.retain(|other| *other != name);
            self.quota.release(namespace, BYTES_PER_CERTIFICATE);
        }
        if exists && self.quota.charge(namespace, BYTES_PER_CERTIFICATE).is_ok() {
            names.push(name);
        }
        if !names.is_empty() {
            self.names.insert(account.clone(), names);
        }

        let mut owners = certificate.owner_references.iter().flatten();
        let owner = owners.find(|owner| **owner == account.as_owner(owner.uid.clone()));
        let secret = owner.map(|owner| Job::Secret(identity, owner.uid.clone()));
        secret.into_iter().chain([Job::Account(account)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::id::Kind;
    use crate::consul::annotations::IssuerRef;
    use crate::consul::identity::CERTIFICATE_LABEL;

    fn web(issuer: &str) -> Identity {
        let (kind, name) = (Kind::Issuer, issuer.to_owned());
        Identity::new(Account::of_pod("shop", "web"), IssuerRef { kind, name })
    }

    fn certificate(issuer: &str) -> DynamicObject {
        web(issuer).certificate(&web(issuer).account.as_owner("uid".into()), None)
    }

    fn pod(issuer: &str) -> LabelledPod {
        let metadata =
            json!({"namespace": "shop", "labels": {CERTIFICATE_LABEL: web(issuer).name()}});
        let pod = json!({"metadata": metadata, "spec": {"serviceAccountName": "web"}});
        serde_json::from_value(pod).unwrap()
    }

    #[test]
    fn a_pod_costs_work_only_when_a_certificate_is_missing_or_spare() {
        let work = Some(Job::Account(web("a").account));
        let mut index = CertificateIndex::default();
        assert_eq!(index.on_pod(Event::Apply(pod("a"))), work);

        index.on_certificate(Event::Apply(certificate("a")));
        assert_eq!(index.on_pod(Event::Apply(pod("a"))), None);
        assert_eq!(index.on_pod(Event::Delete(pod("a"))), None);
        assert_eq!(index.on_pod(Event::Apply(pod("b"))), work);

        index.on_certificate(Event::Apply(certificate("b")));
        assert_eq!(index.on_pod(Event::Delete(pod("a"))), work);
    }

    #[test]
    fn a_deleted_certificate_still_hands_its_secret_to_the_account() {
        let mut index = CertificateIndex::default();
        index.on_certificate(Event::Apply(certificate("a")));
        let jobs = index.on_certificate(Event::Delete(certificate("a")));
        let secret = Job::Secret(web("a"), "uid".into());
        assert_eq!(jobs, [secret, Job::Account(web("a").account)]);
        assert!(index.names.is_empty());
    }

    #[test]
    fn a_new_list_revisits_every_known_account() {
        let mut index = CertificateIndex::default();
        index.on_certificate(Event::Apply(certificate("a")));
        let jobs = index.on_certificate(Event::Init);
        assert_eq!(jobs, [Job::Account(web("a").account)]);
    }
}
