//! The labels of namespaces. They are watched only once some policy selects by them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};
use tokio::sync::Notify;

use super::{Change, Registry, Update};
use crate::api::id::Id;
use crate::authority::directory::Directory;
use crate::authority::request::Approved;
use crate::authority::tenancy::policy::{self, NAMESPACES_FORBIDDEN};
use crate::fair::{Quota, budget};
use crate::pki::policy::{Labels, Terms};
use crate::runtime::kube_api::call;
use crate::runtime::watch::{Watch, WatchOptions};
use crate::signer::{Issued, SigningCa};

const PAUSE_WHEN_FORBIDDEN: Duration = Duration::from_secs(5);
/// A watch that is allowed may say nothing, so this much silence counts as permission.
const LONGEST_REFUSAL: Duration = Duration::from_secs(2);

type Metadata = PartialObjectMeta<Namespace>;

/// What a namespace, or one label, costs beside its text.
const BYTES_PER_ENTRY: usize = 96;

#[derive(smart_default::SmartDefault)]
pub struct ByName {
    /// With what they were charged. None for labels that found no room.
    all: HashMap<String, Option<(Arc<Labels>, usize)>>,
    #[default(budget::NAMESPACE_LABELS.quota())]
    quota: Quota,
}

impl ByName {
    pub fn get(&self, name: &str) -> Option<Arc<Labels>> {
        let (labels, _) = self.all.get(name)?.as_ref()?;
        Some(labels.clone())
    }

    fn has_no_room_for(&self, name: &str) -> bool {
        matches!(self.all.get(name), Some(None))
    }

    fn put(&mut self, namespace: Metadata) {
        let name = namespace.name_any();
        self.remove(&name);
        let labels = namespace.labels().iter();
        let each = labels.map(|(key, value)| BYTES_PER_ENTRY + key.len() + value.len());
        let bytes = BYTES_PER_ENTRY + each.sum::<usize>();
        let has_room = self.quota.charge(Some(&name), bytes).is_ok();
        let kept = has_room.then(|| (Arc::new(labels_of(namespace)), bytes));
        self.all.insert(name, kept);
    }

    fn remove(&mut self, name: &str) {
        if let Some(Some((_, bytes))) = self.all.remove(name) {
            self.quota.release(Some(name), bytes);
        }
    }
}

#[derive(Default)]
pub(super) struct Namespaces {
    pub labels: ByName,
    /// While we may not follow changes, no labels count as known.
    pub is_forbidden: bool,
    /// Issuers with a request that waits for labels.
    waiting: HashSet<Id>,
}

/// Why a request must wait before a selector can judge it.
#[derive(Debug, thiserror::Error)]
pub enum UnknownLabels {
    #[error("waiting to learn the namespace's labels, for a namespaceSelector in the policy")]
    NotSeenYet,
    #[error("{NAMESPACES_FORBIDDEN}")]
    Forbidden,
    #[error("the namespace's labels could not be read ({0}); this is retried")]
    Unreadable(String),
    #[error(
        "the controller has no room for the namespace's labels, which policy.namespaceSelector needs; \
         remove some labels, or raise the controller's memory limit"
    )]
    NoRoom,
}

fn labels_of(namespace: Metadata) -> Labels {
    namespace.metadata.labels.unwrap_or_default().into()
}

fn selects(ca: &SigningCa, approved: &Approved, labels: Option<Arc<Labels>>) -> Option<bool> {
    let terms = Terms {
        namespace_labels: labels,
        ..approved.terms.clone()
    };
    ca.selects(&approved.input, &terms)
}

impl Registry {
    fn labels_for(&self, terms: &Terms) -> Option<Arc<Labels>> {
        self.labels(terms.namespace.as_ref()?)
    }

    /// Whether a certificate may still be written, as far as labels decide.
    pub fn still_selects(&self, ca: &SigningCa, approved: &Approved, issued: &Issued) -> bool {
        let labels = self.labels_for(&approved.terms);
        labels == issued.labels || selects(ca, approved, labels) == Some(true)
    }

    /// The terms, with the labels that `ca` is to judge them by. A refusal is final, and a namespace
    /// is often labelled just before it asks, so the API server must confirm labels that refuse.
    pub async fn with_labels(
        &self,
        client: &kube::Client,
        ca: &SigningCa,
        approved: &Approved,
    ) -> Result<Terms, UnknownLabels> {
        let mut terms = approved.terms.clone();
        terms.namespace_labels = self.labels_for(&terms);
        let verdict = ca.selects(&approved.input, &terms);
        let Some(namespace) = terms.namespace.as_ref().filter(|_| verdict != Some(true)) else {
            return Ok(terms);
        };
        if verdict.is_some() {
            let read = call(Api::<Metadata>::all(client.clone()).get(namespace)).await;
            let read = read.map_err(|error| UnknownLabels::Unreadable(error.to_string()))?;
            if selects(ca, approved, Some(Arc::new(labels_of(read)))) == verdict {
                return Ok(terms);
            }
        }
        let mut known = self.namespaces.write();
        known.waiting.insert(approved.issuer.clone());
        Err(if known.is_forbidden {
            UnknownLabels::Forbidden
        } else if known.labels.has_no_room_for(namespace) {
            UnknownLabels::NoRoom
        } else {
            UnknownLabels::NotSeenYet
        })
    }

    fn change_namespaces(&self, change: impl FnOnce(&mut Namespaces)) {
        let (waiting, has_flipped) = {
            let mut known = self.namespaces.write();
            let was_forbidden = known.is_forbidden;
            change(&mut known);
            let has_flipped = known.is_forbidden != was_forbidden;
            (std::mem::take(&mut known.waiting), has_flipped)
        };
        for issuer in &waiting {
            self.announce(&Change::Signer(issuer));
        }
        if has_flipped {
            self.review_conditions(policy::has_selector);
        }
    }
}

/// Never ends.
pub(super) async fn mirror(registry: &Registry, client: &kube::Client) {
    first_selector(registry).await;
    let api = Api::<Metadata>::all(client.clone());
    let mut watch = Watch::new(api, "namespaces", WatchOptions::default());
    // Some while a list is under way.
    let mut listed = Some(ByName::default());
    loop {
        let is_on_trial = listed.is_none() && registry.are_namespaces_forbidden();
        let next = tokio::select! {
            next = watch.try_next() => next,
            () = tokio::time::sleep(LONGEST_REFUSAL), if is_on_trial => {
                registry.change_namespaces(|known| known.is_forbidden = false);
                continue;
            }
        };
        match next {
            Ok(Event::Init) => listed = Some(ByName::default()),
            Ok(Event::InitApply(namespace)) => {
                listed.get_or_insert_default().put(namespace);
            }
            Ok(Event::InitDone) => {
                let labels = listed.take().unwrap_or_default();
                registry.change_namespaces(|known| known.labels = labels);
            }
            Ok(Event::Apply(namespace)) => registry.change_namespaces(|known| {
                known.labels.put(namespace);
                known.is_forbidden = false;
            }),
            Ok(Event::Delete(namespace)) => registry.change_namespaces(|known| {
                known.labels.remove(&namespace.name_any());
            }),
            Err(Some(403)) => {
                registry.change_namespaces(|known| known.is_forbidden = true);
                tokio::time::sleep(PAUSE_WHEN_FORBIDDEN).await;
                listed = Some(ByName::default());
                watch.start_again();
            }
            // A restore of etcd may have undone labels, so none count until the next list.
            Err(_) if !watch.is_up_to_date() => {
                registry.change_namespaces(|known| known.labels = ByName::default());
            }
            Err(_) => {}
        }
    }
}

async fn first_selector(registry: &Registry) {
    let seen = Arc::new(Notify::new());
    let notify = seen.clone();
    registry.subscribe(move |_, change| {
        if let Change::Issuer(Update { after, .. }) = change
            && after.is_some_and(policy::has_selector)
        {
            notify.notify_one();
        }
    });
    seen.notified().await;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(name: &str, count: usize) -> Metadata {
        let mut namespace = Metadata::default();
        namespace.metadata.name = Some(name.to_owned());
        let labels = (0..count).map(|n| (n.to_string(), String::new()));
        namespace.labels_mut().extend(labels);
        namespace
    }

    #[test]
    fn a_flood_of_labels_is_left_out_and_leaves_room_for_ordinary_ones() {
        let mut known = ByName::default();
        for n in 0..10 {
            known.put(labelled(&format!("flood{n}"), 8000));
        }
        known.put(labelled("team", 10));
        assert!(known.has_no_room_for("flood9") && known.get("team").is_some());
        known.put(labelled("flood9", 1));
        assert!(known.get("flood9").is_some());
    }
}
