//! Which copies a change bears on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};
use tokio::sync::Notify;

use super::state::Source;
use super::{COPY, CopyId, CrlCopies};
use crate::api::config_map::owner_of;
use crate::api::id::{Id, Kind};
use crate::authority::directory::Directory;
use crate::authority::revocation::cas;
use crate::authority::revocation::file::File;
use crate::authority::revocation::namespaces::CopyTargets;
use crate::registry::{Change, Registry, Update};
use crate::runtime::clock::now;
use crate::runtime::watch::{Watch, WatchOptions};
use crate::telemetry::metrics::{IssuerGauge, METRICS};

/// Between two looks at the issuers and their CRLs.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);

type TargetsByIssuer = [(Id, Arc<CopyTargets>)];

pub(super) fn subscribe(registry: &Registry) -> Arc<Notify> {
    let news = Arc::new(Notify::new());
    let listener = news.clone();
    registry.subscribe(move |_, change| {
        if let Change::Issuer(Update { id, .. })
        | Change::Crl { issuer: id, .. }
        | Change::ConfigMap(id) = change
            && id.kind == Kind::ClusterIssuer
        {
            listener.notify_one();
        }
    });
    news
}

/// Only the issuers that have a CRL to copy.
fn sources(registry: &Registry) -> BTreeMap<Id, Source> {
    let source = |id: &Id| {
        let issuer = registry.issuer(id)?;
        let targets = Arc::new(CopyTargets::of(&issuer)?);
        let cas = cas::of_chains(&issuer, registry, now());
        let text: Arc<str> = File::of(&issuer, &cas, &registry.ledgers(), now())
            .text
            .into();
        (!cas.is_empty() && !text.is_empty()).then_some(Source { targets, text })
    };
    let all = registry.ids(Kind::ClusterIssuer).into_iter();
    all.filter_map(|id| Some((id.clone(), source(&id)?)))
        .collect()
}

impl CrlCopies {
    /// Never ends. The watches start again with each edit of a name or selector, since their lists show what that bears on.
    pub(super) async fn follow(&self) {
        let mut reported = BTreeSet::new();
        loop {
            let all_targets = self.copies.lock().all_targets();
            let watches = async {
                tokio::join!(
                    self.watch_namespaces(&all_targets),
                    self.watch_copies(&all_targets)
                );
                std::future::pending().await
            };
            let until_edited = async {
                while self.copies.lock().all_targets() == all_targets {
                    self.news.notified().await;
                    let sources = sources(&self.store.registry);
                    let changed = self.copies.lock().set_sources(sources);
                    changed.into_iter().for_each(|copy| self.queue.wake(copy));
                    self.report(&mut reported);
                    tokio::time::sleep(SHORTEST_PAUSE).await;
                }
            };
            tokio::select! {
                () = watches => {}
                () = until_edited => {}
            }
        }
    }

    /// `reported` are the issuers that have a gauge or a note to take back.
    fn report(&self, reported: &mut BTreeSet<Id>) {
        let registry = &self.store.registry;
        reported.extend(registry.ids(Kind::ClusterIssuer));
        reported.retain(|id| {
            let trouble = self.copies.lock().trouble(id);
            let count = trouble.as_ref().and_then(|one| one.0.try_into().ok());
            METRICS.set_issuer_gauge(id.metric_labels(), IssuerGauge::CrlCopiesFailed, count);
            registry.set_crl_copies_note(id, trouble.and_then(|one| one.1));
            count.is_some()
        });
    }

    /// Each copy that these issuers may have in a namespace.
    fn copy_ids<'a>(
        &'a self,
        all_targets: &'a TargetsByIssuer,
        namespace: &'a str,
    ) -> impl Iterator<Item = (CopyId, &'a CopyTargets)> {
        let elsewhere = all_targets.iter().filter(move |_| namespace != self.home);
        elsewhere.flat_map(move |(issuer, targets)| {
            targets.names.iter().map(move |name| {
                let copy = CopyId {
                    issuer: issuer.clone(),
                    namespace: namespace.to_owned(),
                    name: name.clone(),
                };
                (copy, &**targets)
            })
        })
    }

    async fn watch_namespaces(&self, all_targets: &TargetsByIssuer) {
        if all_targets.iter().all(|(_, one)| one.selector.is_none()) {
            return;
        }
        let api = Api::<PartialObjectMeta<Namespace>>::all(self.store.client.clone());
        let mut watch = Watch::new(api, "namespaces", WatchOptions::default());
        loop {
            let event = watch.try_next().await;
            let is_forbidden = matches!(event, Err(Some(403)));
            if is_forbidden || !matches!(event, Err(_) | Ok(Event::Init)) {
                let mut copies = self.copies.lock();
                if std::mem::replace(&mut copies.are_namespaces_forbidden, is_forbidden)
                    != is_forbidden
                {
                    self.news.notify_one();
                }
            }
            let Ok(Event::InitApply(namespace) | Event::Apply(namespace)) = event else {
                continue;
            };
            let (name, labels) = (namespace.name_any(), namespace.labels().clone().into());
            for (copy, targets) in self.copy_ids(all_targets, &name) {
                let version = self.copies.lock().version(&copy).map(|one| one.is_some());
                let is_news = match targets.selects(&labels) {
                    Some(true) => {
                        version != Some(true) && targets.named.as_ref() == Some(&copy.name)
                    }
                    Some(false) => version.is_some(),
                    None => false,
                };
                if is_news {
                    self.queue.wake(copy);
                }
            }
        }
    }

    pub(super) fn config_map_apis(&self) -> Vec<Api<PartialObjectMeta<ConfigMap>>> {
        let client = &self.store.client;
        let named = (self.confined_to.iter()).map(|one| Api::namespaced(client.clone(), one));
        let all = self
            .confined_to
            .is_empty()
            .then(|| Api::all(client.clone()));
        named.chain(all).collect()
    }

    async fn watch_copies(&self, all_targets: &TargetsByIssuer) {
        let watch_one = |api| async move {
            let mut watch = Watch::new(api, "copies of CRLs", WatchOptions::labelled(COPY));
            loop {
                match watch.next().await {
                    Event::InitApply(map) | Event::Apply(map) => {
                        self.notice(all_targets, &map, false)
                    }
                    Event::Delete(map) => self.notice(all_targets, &map, true),
                    // A list does not show what was deleted while the watch was down.
                    Event::InitDone => {
                        let known = self.copies.lock().known_copy_ids();
                        known.into_iter().for_each(|copy| self.queue.wake(copy));
                    }
                    Event::Init => {}
                }
            }
        };
        let apis = self.config_map_apis().into_iter();
        join_all(apis.filter(|_| !all_targets.is_empty()).map(watch_one)).await;
    }

    fn notice(
        &self,
        all_targets: &TargetsByIssuer,
        map: &PartialObjectMeta<ConfigMap>,
        is_deleted: bool,
    ) {
        let (namespace, name) = (map.namespace().unwrap_or_default(), map.name_any());
        let (owner, version) = (
            owner_of(&map.metadata),
            map.metadata.resource_version.as_deref(),
        );
        let copy_ids = self.copy_ids(all_targets, &namespace).map(|(copy, _)| copy);
        for copy in copy_ids.filter(|copy| copy.name == name) {
            let is_news = match self.copies.lock().version(&copy) {
                Some(known) => is_deleted || known != version,
                None => owner.as_ref() == Some(&copy.issuer),
            };
            if is_news {
                self.queue.wake(copy);
            }
        }
    }
}
