//! Keeps a KMSClusterIssuer's `ca.crl` in the namespaces that its `crl.namespaceSelector` selects.

mod recovery;
mod state;
mod triggers;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::core::PartialObjectMeta;
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Notify, Semaphore};
use tokio::time::Instant;

use self::state::{Copies, Source};
use crate::api::FIELD_MANAGER;
use crate::api::config_map::{CRL_KEY, MANAGED_BY, OWNER, owner_of, owner_text};
use crate::api::id::Id;
use crate::authority::revocation::namespaces::{Found, MOST_BYTES, Step};
use crate::registry::Store;
use crate::runtime::kube_api::{ApiError, call, merge_or_create};
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Key, Next, Queue, Reconciler};

/// The label by which copies are watched.
const COPY: &str = "cert-manager.skyscanner.net/crl-copy";
/// Each holds a copy in memory, and together they write at most 4 MiB a second to etcd.
const MOST_AT_ONCE: usize = 4;
const BYTES_A_SECOND_EACH: f64 = (1 << 20) as f64;
/// Between two looks at one copy, so that whoever keeps editing it gains little.
const SHORTEST_GAP: Duration = Duration::from_secs(1);
/// A refusal is looked at again after this, and later if there are many.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(10);
const PAUSE_FOR_EACH_REFUSAL: Duration = Duration::from_millis(100);

/// One ConfigMap that an issuer keeps, or may have to keep.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CopyId {
    issuer: Id,
    namespace: String,
    name: String,
}

impl Key for CopyId {
    fn namespace(&self) -> Option<&str> {
        Some(&self.namespace)
    }
}

impl fmt::Display for CopyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ConfigMap {}/{}", self.namespace, self.name)
    }
}

/// How a reconcile of a copy ended.
enum Outcome {
    NoCopy,
    /// It holds the CRLs, at this resource version.
    Current(Option<String>),
    /// Why it does not, as the rest of a sentence about it.
    Failed(String),
}

/// The controller of the copies.
pub struct CrlCopies {
    store: Store,
    /// The cluster resource namespace, whose ConfigMap is the original.
    home: String,
    /// Where ConfigMaps may be watched. Empty for everywhere.
    confined_to: Vec<String>,
    copies: Mutex<Copies>,
    queue: Queue<CopyId>,
    /// An issuer or a CRL has changed.
    news: Arc<Notify>,
    turns: Semaphore,
}

impl CrlCopies {
    pub fn new(store: Store, home: &str, confined_to: &[String]) -> Arc<Self> {
        Arc::new(Self {
            news: triggers::subscribe(&store.registry),
            store,
            home: home.to_owned(),
            confined_to: confined_to.to_vec(),
            copies: Mutex::default(),
            queue: Queue::default(),
            turns: Semaphore::new(MOST_AT_ONCE),
        })
    }

    pub async fn run(self: Arc<Self>, lifecycle: &Lifecycle) {
        tokio::join!(
            self.queue.run(self.clone(), lifecycle),
            lifecycle.shutdown.run_until_cancelled(self.follow())
        );
    }

    async fn keep(&self, copy: &CopyId, source: &Source) -> Result<Outcome, ApiError> {
        let mut is_selected = None;
        if source.targets.selector.is_some() {
            let namespaces = Api::<PartialObjectMeta<Namespace>>::all(self.store.client.clone());
            let found = call(namespaces.get_opt(&copy.namespace)).await?;
            let Some(namespace) = found.filter(|one| one.metadata.deletion_timestamp.is_none())
            else {
                return Ok(Outcome::NoCopy);
            };
            is_selected = source.targets.selects(&namespace.labels().clone().into());
        }
        if !self.confined_to.is_empty() && !self.confined_to.contains(&copy.namespace) {
            let why = "is outside the chart's rbac.namespaces; add its namespace there";
            let is_wanted = is_selected == Some(true);
            return Ok(if is_wanted {
                Outcome::Failed(why.to_owned())
            } else {
                Outcome::NoCopy
            });
        }
        let api = Api::<ConfigMap>::namespaced(self.store.client.clone(), &copy.namespace);
        let stored = call(api.get_opt(&copy.name)).await?;
        let text = stored
            .as_ref()
            .and_then(|map| map.data.as_ref()?.get(CRL_KEY));
        let found = match &stored {
            None => Found::Missing,
            Some(map) if owner_of(&map.metadata).as_ref() != Some(&copy.issuer) => Found::Foreign,
            Some(_) if text.is_none() => Found::Empty,
            Some(_) => Found::Filled,
        };
        let version = stored.as_ref().and_then(ConfigMap::resource_version);
        let is_watched = stored.iter().any(|map| map.labels().contains_key(COPY));
        let wanted = match source.targets.step(&copy.name, is_selected, found) {
            Step::Leave => return Ok(Outcome::NoCopy),
            Step::ReportForeign => {
                let why = "is not this issuer's own, so it is left alone; delete it, or choose another crl.configMapName";
                return Ok(Outcome::Failed(why.to_owned()));
            }
            Step::Fill if is_watched && text.is_some_and(|text| **text == *source.text) => {
                return Ok(Outcome::Current(version));
            }
            Step::Fill if found != Found::Filled && !self.has_room(copy, source) => {
                return Ok(Outcome::Failed(format!(
                    "would take the copies past their limit of {} MiB together; select fewer namespaces",
                    MOST_BYTES >> 20
                )));
            }
            Step::Fill => Some(&*source.text),
            Step::Empty => None,
        };
        // In a patch, null removes the key.
        let object = json!({
            "metadata": {
                "name": copy.name,
                "resourceVersion": version,
                "labels": {MANAGED_BY: FIELD_MANAGER, COPY: "true"},
                "annotations": {OWNER: owner_text(&copy.issuer)},
            },
            "data": {CRL_KEY: wanted},
        });
        let written = merge_or_create(&api, &copy.name, stored.is_some(), object).await?;
        let version = written.resource_version();
        Ok(wanted.map_or(Outcome::NoCopy, |_| Outcome::Current(version)))
    }

    fn has_room(&self, copy: &CopyId, source: &Source) -> bool {
        self.copies.lock().count(&copy.issuer) * source.text.len() < MOST_BYTES
    }
}

impl Reconciler for CrlCopies {
    type Key = CopyId;
    /// When it may be looked at again.
    type Memory = Option<Instant>;

    async fn reconcile(&self, copy: &CopyId, next: &mut Option<Instant>) -> Result<Next, ApiError> {
        if let Some(due) = next.filter(|due| *due > Instant::now()) {
            return Ok(Next::After(due - Instant::now()));
        }
        let _turn = self.turns.acquire().await;
        let Some(source) = self.copies.lock().begin(copy) else {
            return Ok(Next::Done);
        };
        let kept = self.keep(copy, &source).await;
        let pace = source.text.len() as f64 / BYTES_A_SECOND_EACH;
        *next = Some(Instant::now() + SHORTEST_GAP);
        let (outcome, is_outage) = match kept {
            Ok(outcome) => (outcome, false),
            Err(error) if error.is_overtaken() => return Err(error),
            Err(error) => {
                let why = error.with_fix_for(&copy.namespace);
                let why = format!("could not be written ({why}); this is retried");
                (Outcome::Failed(why), error.is_outage())
            }
        };
        let is_failed = matches!(outcome, Outcome::Failed(_));
        let is_current = matches!(outcome, Outcome::Current(_));
        let (failures, is_news) = self.copies.lock().end(copy, outcome);
        if is_news {
            self.news.notify_one();
        }
        tokio::time::sleep(Duration::from_secs_f64(pace)).await;
        let failures = u32::try_from(failures).unwrap_or(u32::MAX);
        let pause = PAUSE_AFTER_REFUSAL + PAUSE_FOR_EACH_REFUSAL * failures;
        Ok(match (is_failed, is_outage) {
            (true, true) => Next::RetryWithin(pause),
            (true, false) => Next::After(pause),
            (false, _) if is_current => Next::After(Duration::MAX),
            (false, _) => Next::Done,
        })
    }
}
