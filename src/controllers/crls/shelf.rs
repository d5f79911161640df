//! The ledgers' ConfigMaps, in the cluster resource namespace. Each write is a compare-and-swap,
//! and one that is deleted or set back is put right from memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::core::Status;
use kube::runtime::watcher::{self, Event};
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::api::stored::{Id, Issuer, is_later_version};
use crate::authority::directory::Directory;
use crate::authority::problem::{Problem, reason};
use crate::authority::revocation::cas;
use crate::authority::revocation::ledger::Ledger;
use crate::pki::crl::CrlId;
use crate::registry::{Registry, Store};
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};
use crate::runtime::queue::Queue;
use crate::runtime::watch::Watch;

pub struct Shelf {
    api: Api<ConfigMap>,
    namespace: String,
    registry: Arc<Registry>,
    issuers: Queue<Id>,
    stored: Mutex<BTreeMap<CrlId, Stored>>,
    is_loaded: CancellationToken,
}

#[derive(Clone)]
struct Stored {
    version: Option<String>,
    /// It holds the ledger that the registry has.
    is_intact: bool,
}

impl Shelf {
    pub fn new(store: &Store, namespace: &str, issuers: Queue<Id>) -> Self {
        Self {
            api: Api::namespaced(store.client.clone(), namespace),
            namespace: namespace.to_owned(),
            registry: store.registry.clone(),
            issuers,
            stored: Mutex::default(),
            is_loaded: CancellationToken::new(),
        }
    }

    pub async fn loaded(&self) {
        self.is_loaded.cancelled().await;
    }

    /// Never ends.
    pub async fn watch(&self) {
        let config = watcher::Config::default().labels(Ledger::LABEL);
        let mut watch = Watch::new(self.api.clone(), "the CRLs' ConfigMaps", config);
        let mut unlisted = BTreeSet::new();
        loop {
            let event = match watch.try_next().await {
                Ok(event) => event,
                // A role that may not list ConfigMaps has never stored a ledger, and signs as before.
                Err(code) => {
                    if code == Some(403) && !self.is_loaded.is_cancelled() && self.has_no_user() {
                        self.is_loaded.cancel();
                    }
                    continue;
                }
            };
            match event {
                Event::Init => unlisted = self.stored.lock().keys().copied().collect(),
                Event::InitApply(map) | Event::Apply(map) => {
                    let id = Ledger::id_of(&map);
                    id.map(|id| unlisted.remove(&id));
                    if let Some(id) = id.filter(|id| self.is_news(*id, &map)) {
                        self.see(id, &map);
                    }
                }
                Event::Delete(map) => {
                    if let Some(id) = Ledger::id_of(&map).filter(|id| self.is_news(*id, &map)) {
                        self.miss(id);
                    }
                }
                Event::InitDone => {
                    std::mem::take(&mut unlisted)
                        .into_iter()
                        .for_each(|id| self.miss(id));
                    self.is_loaded.cancel();
                }
            }
        }
    }

    fn has_no_user(&self) -> bool {
        self.registry.is_loaded() && !self.registry.any_issuer(|issuer| issuer.spec.crl.is_some())
    }

    /// The watch lags our own writes.
    fn is_news(&self, id: CrlId, map: &ConfigMap) -> bool {
        let stored = self.stored.lock();
        let known = stored.get(&id).map(|known| &known.version);
        known.is_none_or(|known| is_later_version(&map.metadata.resource_version, known))
    }

    fn see(&self, id: CrlId, map: &ConfigMap) {
        let is_latest = Ledger::read(map).is_some_and(|one| self.registry.learn_ledger(id, one));
        let is_intact = is_latest && map.labels().contains_key(Ledger::LABEL);
        let version = map.resource_version();
        self.stored.lock().insert(id, Stored { version, is_intact });
        if !is_intact {
            self.wake_holders(id);
        }
    }

    /// One that no issuer needs is let go.
    fn miss(&self, id: CrlId) {
        self.stored.lock().remove(&id);
        if !self.wake_holders(id) {
            self.registry.forget_ledger(id);
        }
    }

    /// False if there are none.
    fn wake_holders(&self, id: CrlId) -> bool {
        let registry = &*self.registry;
        let ledger = registry.ledgers().get(id).cloned();
        let mut users = ledger.map_or(Vec::new(), |ledger| registry.users_of(&ledger));
        let holds_it = |user: &Issuer| cas::of(user, registry, now()).iter().any(|ca| ca.id == id);
        users.retain(|user| holds_it(user));
        users
            .iter()
            .for_each(|user| self.issuers.wake(user.id.clone()));
        !users.is_empty()
    }

    fn path(&self, id: CrlId) -> String {
        format!("{}/{}", self.namespace, Ledger::config_map_name(id))
    }

    /// An empty CRL in its place would undo every revocation in it.
    pub fn refuse_damaged(&self, id: CrlId) -> Result<(), Problem> {
        if self.stored.lock().contains_key(&id) && self.registry.ledgers().get(id).is_none() {
            let message = format!(
                "the ConfigMap {} is damaged; restore it from a backup, or delete it to start again from the KMSRevocations that exist",
                self.path(id)
            );
            return Err(Problem::new(reason::CRL_UNPUBLISHED, message));
        }
        Ok(())
    }

    pub async fn restore(&self, id: CrlId) -> Result<Result<(), Problem>, ApiError> {
        let is_intact = self.stored.lock().get(&id).is_some_and(|one| one.is_intact);
        match self.registry.ledgers().get(id).filter(|_| !is_intact) {
            Some(ledger) => self.write(id, Some(ledger), Ledger::clone(ledger)).await,
            None => Ok(Ok(())),
        }
    }

    /// The outer error means that the ledger is no longer `before`.
    pub async fn write(
        &self,
        id: CrlId,
        before: Option<&Ledger>,
        next: Ledger,
    ) -> Result<Result<(), Problem>, ApiError> {
        let unwritten = |error: &dyn std::fmt::Display, is_outage| {
            let message = format!(
                "the ConfigMap {} could not be written ({error})",
                self.path(id)
            );
            Ok(Err(Problem::of_api_call(
                reason::CRL_UNPUBLISHED,
                message,
                is_outage,
            )))
        };
        if self.registry.ledgers().get(id).map(|one| one.age()) != before.map(Ledger::age) {
            let conflict = Status::failure("the ledger has changed", "Conflict").with_code(409);
            return Err(kube::Error::Api(conflict.boxed()).into());
        }
        if let Err(problem) = self.refuse_damaged(id) {
            return Ok(Err(problem));
        }
        let mut map = match next.to_config_map(id) {
            Ok(map) => map,
            Err(error) => return unwritten(&error, false),
        };
        let (name, stored) = (map.name_any(), self.stored.lock().get(&id).cloned());
        if let Some(Stored { version, .. }) = &stored {
            map.metadata.resource_version = version.clone();
        }
        match merge_or_create(&self.api, &name, stored.is_some(), map).await {
            Ok(written) => {
                if self.is_news(id, &written) {
                    let (version, is_intact) = (written.resource_version(), true);
                    self.stored.lock().insert(id, Stored { version, is_intact });
                }
                self.registry.learn_ledger(id, next);
                Ok(Ok(()))
            }
            // To a create, 404 means that the namespace is missing.
            Err(error)
                if error.code() == Some(409) || (error.is_overtaken() && stored.is_some()) =>
            {
                match call(self.api.get_opt(&name)).await? {
                    Some(found) => self.see(id, &found),
                    None => self.miss(id),
                }
                Err(error)
            }
            Err(error) => unwritten(&error, error.is_outage()),
        }
    }
}
