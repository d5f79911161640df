//! Reads, writes, watches and deletes the ConfigMaps that hold saved keyrings.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::api::{Patch, PatchParams, PostParams};
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::migration;
use crate::api::id::Id;
use crate::api::issuer_status::IssuerStatus;
use crate::api::reason::Reason;
use crate::api::stored::is_later_version;
use crate::authority::ca::saved::{self, SavedKeyring};
use crate::authority::directory::Directory;
use crate::authority::problem::Problem;
use crate::aws;
use crate::aws::clock::ClockState;
use crate::pki::time::Time;
use crate::registry::{Registry, Store};
use crate::runtime::backoff::Backoff;
use crate::runtime::clock::{now, time_until};
use crate::runtime::kube_api::{ApiError, call, delete_version};
use crate::runtime::queue::Next;
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};

/// Keeps the registry's summaries of saved keyrings and their ConfigMaps in step.
pub struct Keyrings {
    client: kube::Client,
    api: Api<ConfigMap>,
    namespace: String,
    registry: Arc<Registry>,
    /// Of each ConfigMap that exists, damaged or not.
    versions: Mutex<BTreeMap<Id, Option<String>>>,
    is_loaded: CancellationToken,
    migrated: OnceCell<()>,
}

impl Keyrings {
    pub fn new(store: &Store, namespace: &str) -> Self {
        Self {
            client: store.client.clone(),
            api: Api::namespaced(store.client.clone(), namespace),
            namespace: namespace.to_owned(),
            registry: store.registry.clone(),
            versions: Mutex::default(),
            is_loaded: CancellationToken::new(),
            migrated: OnceCell::new(),
        }
    }

    /// Nothing signs before this, since a saved keyring may tie a key to a cluster issuer.
    pub async fn loaded(&self) {
        self.is_loaded.cancelled().await;
    }

    /// Never ends.
    pub async fn watch(&self) {
        let ours = WatchOptions::labelled(saved::LABEL);
        let mut watch = Watch::new(self.api.clone(), "the keyrings' ConfigMaps", ours);
        let mut relist = Relist::new();
        let ids = || self.versions.lock().keys().cloned().collect();
        loop {
            let event = watch.next().await;
            match relist.see(event, saved::issuer_of, ids, |id| self.version(id)) {
                Seen::Listed(id, map) => self.notice(&id, Some(&map)),
                Seen::Changed(id, map) if self.is_news(&id, &map) => self.notice(&id, Some(&map)),
                Seen::Deleted(id, map) if self.is_news(&id, &map) => self.notice(&id, None),
                Seen::Changed(..) | Seen::Deleted(..) | Seen::Nothing => {}
                Seen::ListEnded(gone) => {
                    gone.iter().for_each(|id| self.notice(id, None));
                    self.is_loaded.cancel();
                }
            }
        }
    }

    fn version(&self, id: &Id) -> Option<String> {
        self.versions.lock().get(id)?.clone()
    }

    /// The watch lags our own writes.
    fn is_news(&self, id: &Id, map: &ConfigMap) -> bool {
        is_later_version(&map.metadata.resource_version, &self.version(id))
    }

    /// Wakes the issuer, which puts right a keyring that was edited or deleted.
    fn notice(&self, id: &Id, map: Option<&ConfigMap>) {
        let before = self.registry.saved_keyring(id);
        self.learn(id, map);
        if self.registry.saved_keyring(id) != before {
            self.registry.note_config_map(id);
        }
    }

    fn learn(&self, id: &Id, map: Option<&ConfigMap>) {
        match map {
            Some(map) => (self.versions.lock()).insert(id.clone(), map.resource_version()),
            None => self.versions.lock().remove(id),
        };
        // One without the label would be missed at the next start, so it counts as unsaved.
        let labelled = map.filter(|map| map.labels().contains_key(saved::LABEL));
        let saved = labelled.and_then(|map| SavedKeyring::read(id, map));
        (self.registry).set_saved_keyring(id, saved.map(|saved| saved.summary()));
    }

    fn problem(&self, name: &str, what: &str, error: &ApiError) -> Problem {
        let namespace = &self.namespace;
        let message = format!(
            "the ConfigMap {namespace}/{name} could not be {what} ({error}); this is retried"
        );
        Problem::of_api_call(Reason::KeyringUnsaved, message, error.is_outage())
    }

    /// Ends when the keyrings of earlier releases are saved.
    pub async fn migrate(&self) {
        let mut backoff = Backoff::default();
        while let Err(problem) = self.migrated().await {
            tracing::warn!(error = problem.message, "new issuers wait");
            tokio::time::sleep(backoff.next()).await;
        }
    }

    async fn migrated(&self) -> Result<(), Problem> {
        let run = || migration::run(&self.client, &self.namespace, &self.registry);
        let done = self.migrated.get_or_try_init(run).await;
        done.copied()
            .map_err(|error| self.problem(migration::MARKER, "written", &error))
    }

    /// What an issuer with no CA starts from. If the watch has yet to show it, the first write finds it.
    pub async fn read(&self, id: &Id) -> Result<Option<(SavedKeyring, IssuerStatus)>, Problem> {
        self.migrated().await?;
        let name = saved::config_map_name(id);
        let mut found = None;
        // So that thousands of issuers that never get a CA cost no call at each retry.
        if self.versions.lock().contains_key(id) {
            let read = call(self.api.get_opt(&name)).await;
            found = read.map_err(|error| self.problem(&name, "read", &error))?;
            self.learn(id, found.as_ref());
        }
        let Some(map) = found else {
            return self.registry.check_keyring_room(id, 0).map(|()| None);
        };
        let saved = SavedKeyring::read(id, &map);
        let status = saved.as_ref().and_then(SavedKeyring::status);
        saved.zip(status).map(Some).ok_or_else(|| {
            let message = format!(
                "the ConfigMap {}/{name}, which has this issuer's earlier CAs, is damaged; \
                 restore it from a backup, or delete it to start with a new CA",
                self.namespace
            );
            Problem::new(Reason::KeyringUnsaved, message)
        })
    }

    pub async fn namespace_created_at(&self, id: &Id) -> Result<Time, Problem> {
        let name = id.namespace.as_deref().unwrap_or_default();
        let read = call(Api::<Namespace>::all(self.client.clone()).get_metadata(name)).await;
        let namespace = read.map_err(|error| {
            let message = format!(
                "an earlier issuer of this name had other keys, and its namespace may have been another team's ({error}); \
                 grant the controller get on namespaces, or set keyId to one of those keys"
            );
            Problem::of_api_call(Reason::KeyringUnsaved, message, error.is_outage())
        })?;
        Ok(saved::created_at(&namespace.metadata).unwrap_or_else(now))
    }

    /// The outer error means that another writer came first.
    pub async fn write(
        &self,
        wanted: &SavedKeyring,
        dry_run: bool,
    ) -> Result<Result<(), Problem>, ApiError> {
        let id = &wanted.issuer;
        if let Err(problem) = self.registry.check_keyring_room(id, wanted.summary().bytes) {
            return Ok(Err(problem));
        }
        let mut map = wanted.to_config_map();
        let name = map.name_any();
        let exists = self.versions.lock().contains_key(id);
        map.metadata.resource_version = self.version(id);
        let written = if exists {
            let params = PatchParams {
                dry_run,
                ..PatchParams::default()
            };
            call(self.api.patch(&name, &params, &Patch::Merge(map))).await
        } else {
            let params = PostParams {
                dry_run,
                ..PostParams::default()
            };
            call(self.api.create(&params, &map)).await
        };
        match written {
            Ok(written) => {
                if !dry_run && self.is_news(id, &written) {
                    self.learn(id, Some(&written));
                }
                Ok(Ok(()))
            }
            // To a create, 404 means that the namespace is missing.
            Err(error) if error.code() == Some(409) || (error.is_overtaken() && exists) => {
                self.learn(id, call(self.api.get_opt(&name)).await?.as_ref());
                Err(error)
            }
            Err(error) => Ok(Err(self.problem(&name, "written", &error))),
        }
    }

    /// For an issuer that is gone: deletes its keyring once all its certificates have ended, by a
    /// clock that KMS has confirmed.
    pub async fn delete_if_ended(&self, id: &Id) -> Result<Next, ApiError> {
        let Some(saved) = self.registry.saved_keyring(id) else {
            return Ok(Next::Done);
        };
        if saved.not_after > now() {
            return Ok(Next::After(time_until(saved.not_after)));
        }
        if aws::clock::state() != ClockState::Right {
            return Ok(Next::RetryWithin(Duration::MAX));
        }
        delete_version(&self.api, &saved::config_map_name(id), self.version(id)).await?;
        Ok(Next::Done)
    }
}
