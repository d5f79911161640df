//! The ledgers' ConfigMaps, in the cluster resource namespace. Each write is a compare-and-swap,
//! and one that is deleted or set back is put right from memory. Every replica does that, since a
//! standby may be the only one left that knows what a restore of etcd has undone.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::core::Status;
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::api::reason::Reason;
use crate::api::stored::is_later_version;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledger;
use crate::authority::problem::Problem;
use crate::pki::ca_id::CrlId;
use crate::registry::Registry;
use crate::runtime::backoff::Backoff;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};

/// Keeps the registry's ledgers and their ConfigMaps in step.
pub struct LedgerStore {
    api: Api<ConfigMap>,
    namespace: String,
    registry: Arc<Registry>,
    stored: Mutex<BTreeMap<CrlId, Stored>>,
    is_loaded: CancellationToken,
    needs_repair: Notify,
}

/// What one ledger's ConfigMap was last seen to hold.
struct Stored {
    version: Option<String>,
    /// That of the ledger in it. None if it is damaged.
    age: Option<(u64, u64)>,
}

impl LedgerStore {
    /// The ledgers that `registry` has already are put back, unless the stored ones know as much.
    pub fn new(client: kube::Client, registry: Arc<Registry>, namespace: &str) -> Self {
        Self {
            api: Api::namespaced(client, namespace),
            namespace: namespace.to_owned(),
            registry,
            stored: Mutex::default(),
            is_loaded: CancellationToken::new(),
            needs_repair: Notify::new(),
        }
    }

    pub async fn loaded(&self) {
        self.is_loaded.cancelled().await;
    }

    pub async fn watch(&self) -> Infallible {
        let repairs = async {
            self.loaded().await;
            loop {
                self.needs_repair.notified().await;
                self.repair_all().await;
            }
        };
        tokio::join!(self.follow(), repairs).0
    }

    /// Ends once the API server has all that we know.
    pub async fn hand_over(&self) {
        let repairs = async {
            self.loaded().await;
            self.repair_all().await;
        };
        tokio::select! {
            never = self.follow() => match never {},
            () = repairs => {}
        }
    }

    async fn follow(&self) -> Infallible {
        let ours = WatchOptions::labelled(Ledger::LABEL);
        let mut watch = Watch::new(self.api.clone(), "the CRLs' ConfigMaps", ours);
        let mut relist = Relist::new();
        let ids = || self.stored.lock().keys().copied().collect();
        loop {
            let event = watch.next().await;
            match relist.see(event, Ledger::id_of, ids, |id| self.version(*id)) {
                Seen::Listed(id, map) => self.see(id, Some(&map)),
                Seen::Changed(id, map) if self.is_news(id, &map) => self.see(id, Some(&map)),
                Seen::Deleted(id, map) if self.is_news(id, &map) => self.see_deletion(id),
                Seen::Changed(..) | Seen::Deleted(..) | Seen::Nothing => {}
                Seen::ListEnded(gone) => {
                    gone.into_iter().for_each(|id| self.see(id, None));
                    self.is_loaded.cancel();
                    self.needs_repair.notify_one();
                }
            }
        }
    }

    fn version(&self, id: CrlId) -> Option<String> {
        self.stored.lock().get(&id)?.version.clone()
    }

    /// The watch lags our own writes.
    fn is_news(&self, id: CrlId, map: &ConfigMap) -> bool {
        is_later_version(&map.metadata.resource_version, &self.version(id))
    }

    fn see(&self, id: CrlId, map: Option<&ConfigMap>) {
        match map {
            Some(map) => {
                let ledger = Ledger::read(map);
                let is_watched = map.labels().contains_key(Ledger::LABEL);
                let stored = Stored {
                    version: map.resource_version(),
                    age: ledger.as_ref().filter(|_| is_watched).map(Ledger::age),
                };
                self.stored.lock().insert(id, stored);
                ledger.map(|ledger| self.registry.learn_ledger(id, ledger));
            }
            None => drop(self.stored.lock().remove(&id)),
        }
        if self.unstored(id).is_some() {
            self.needs_repair.notify_one();
            for (holder, _) in self.registry.holders_of(id, now()) {
                self.registry.note_config_map(&holder.id);
            }
        }
    }

    /// One that somebody deletes is let go, unless an issuer needs it. One that is just not in a list
    /// is always put back: a restore may have taken its issuer too.
    fn see_deletion(&self, id: CrlId) {
        let is_read = self.registry.ledgers().readers(id).next().is_some();
        if !is_read && self.registry.holders_of(id, now()).is_empty() {
            self.registry.forget_ledger(id);
        }
        self.see(id, None);
    }

    /// The ledger that we know, if its ConfigMap does not hold it.
    fn unstored(&self, id: CrlId) -> Option<Arc<Ledger>> {
        let ledger = self.registry.ledgers().get(id).cloned()?;
        let stored = self.stored.lock().get(&id).and_then(|stored| stored.age);
        (stored != Some(ledger.age())).then_some(ledger)
    }

    async fn repair_all(&self) {
        let mut backoff = Backoff::default();
        loop {
            let mut is_done = true;
            for id in Vec::from_iter(self.registry.ledgers().ids()) {
                let outcome = self.restore(id).await;
                if let Ok(Err(problem)) = &outcome {
                    tracing::warn!(error = problem.message, "a CRL is not put back yet");
                }
                is_done &= matches!(outcome, Ok(Ok(())));
            }
            if is_done {
                return;
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    /// Takes in a ledger from elsewhere than its ConfigMap, and has it stored.
    pub fn learn(&self, id: CrlId, ledger: Ledger) {
        if self.registry.learn_ledger(id, ledger) {
            self.needs_repair.notify_one();
        }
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
            return Err(Problem::new(Reason::CrlUnpublished, message));
        }
        Ok(())
    }

    pub async fn restore(&self, id: CrlId) -> Result<Result<(), Problem>, ApiError> {
        let was_unstored = self.unstored(id).is_some();
        let written = self.save(id).await?;
        if was_unstored && written.is_ok() {
            tracing::warn!(crl = %id, "a stored CRL was missing or out of date, and has been put back");
        }
        Ok(written)
    }

    /// Stores what the registry knows, unless the ConfigMap has it.
    pub async fn save(&self, id: CrlId) -> Result<Result<(), Problem>, ApiError> {
        match self.unstored(id) {
            Some(ledger) => self.write(id, Some(&ledger), Ledger::clone(&ledger)).await,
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
            let path = self.path(id);
            let message = format!("the ConfigMap {path} could not be written ({error})");
            let problem = Problem::of_api_call(Reason::CrlUnpublished, message, is_outage);
            Ok(Err(problem))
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
        let name = map.name_any();
        let exists = self.stored.lock().contains_key(&id);
        map.metadata.resource_version = self.version(id);
        match merge_or_create(&self.api, &name, exists, map).await {
            Ok(written) => {
                if self.is_news(id, &written) {
                    let (version, age) = (written.resource_version(), Some(next.age()));
                    self.stored.lock().insert(id, Stored { version, age });
                }
                self.registry.learn_ledger(id, next);
                Ok(Ok(()))
            }
            // To a create, 404 means that the namespace is missing.
            Err(error) if error.code() == Some(409) || (error.is_overtaken() && exists) => {
                self.see(id, call(self.api.get_opt(&name)).await?.as_ref());
                Err(error)
            }
            Err(error) => unwritten(&error, error.is_outage()),
        }
    }
}
