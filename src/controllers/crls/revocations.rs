//! Watches KMSRevocations and writes their status, apart from the signing, which never waits for it.

mod cache;
mod pending;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::cache::RevocationCache;
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::authority::problem::Problem;
use crate::authority::revocation::check::Verdict;
use crate::authority::revocation::plan::PlanInputs;
use crate::fair::{Full, budget};
use crate::registry::{Source, Store};
use crate::runtime::clock::now;
use crate::runtime::events::Notice;
use crate::runtime::kube_api::{ApiError, api};
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Next, Queue, Reconciler};
use crate::runtime::status::{self, Guard};
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};

/// Stop writing `LimitExceeded` once this many status writes are queued.
const MOST_WAITING_TO_TURN_AWAY: usize = 1000;
/// How often those that found no room are listed again, once there is room.
const RELIST_INTERVAL: Duration = Duration::from_secs(30);

/// The cache of KMSRevocations, and the statuses that wait to be written to them.
pub struct Revocations {
    store: Store,
    issuers: Queue<Id>,
    cache: Mutex<RevocationCache>,
    unwritten: Mutex<HashMap<Id, Verdict>>,
    statuses: Queue<Id>,
    is_loaded: CancellationToken,
}

impl Revocations {
    pub fn new(store: Store, issuers: Queue<Id>) -> Self {
        Self {
            store,
            issuers,
            cache: Mutex::default(),
            unwritten: Mutex::default(),
            statuses: Queue::default(),
            is_loaded: CancellationToken::new(),
        }
    }

    /// Whether any is unfinished, once all are listed.
    pub async fn loaded_with_work(&self) -> bool {
        self.is_loaded.cancelled().await;
        self.cache.lock().all().any(|one| !one.was_ready())
    }

    pub fn open_for(&self, issuer: &Id, inputs: PlanInputs) -> Vec<Arc<Revocation>> {
        self.cache.lock().open_for(issuer, inputs, Instant::now())
    }

    pub fn ask_for_review(&self, issuer: &Id) {
        if let Some(checks) = self.cache.lock().pending_checks(issuer) {
            checks.wants_review = true;
        }
    }

    pub fn time_until_review(&self, issuer: &Id) -> Duration {
        let mut cache = self.cache.lock();
        let due = cache
            .pending_checks(issuer)
            .and_then(|checks| checks.next_review());
        due.map_or(Duration::MAX, |due| due - Instant::now())
    }

    pub fn count_naming(&self, issuer: &Id) -> usize {
        self.cache.lock().count_naming(issuer)
    }

    /// Never ends.
    pub async fn watch(&self) {
        let all = api::<Revocation>(&self.store.client, &Kind::Revocation, None);
        let mut watch = Watch::new(all, Kind::Revocation.plural(), WatchOptions::default());
        let mut relist = Relist::new();
        let mut room_check = tokio::time::interval(RELIST_INTERVAL);
        loop {
            let event = tokio::select! {
                event = watch.try_next() => event,
                _ = room_check.tick() => {
                    if self.cache.lock().has_room_again() {
                        watch.start_again();
                    }
                    continue;
                }
            };
            match event {
                Ok(event) => self.observe(event, &mut relist),
                // With no permission to list them, CRLs are still kept fresh.
                Err(_) => self.is_loaded.cancel(),
            }
        }
    }

    fn observe(&self, event: Event<Revocation>, relist: &mut Relist<Id>) {
        let mut cache = self.cache.lock();
        if matches!(event, Event::Init) {
            cache.begin_list();
        }
        let id_of = |one: &Revocation| Some(one.id.clone());
        let ids = || cache.all().map(|one| one.id.clone()).collect();
        let issuers = match relist.see(event, id_of, ids, |id| cache.version(id)) {
            Seen::Listed(_, one) => Vec::from_iter(cache.put(one.into(), Source::FreshList)),
            Seen::Changed(_, one) => Vec::from_iter(cache.put(one.into(), Source::Watch)),
            Seen::Deleted(id, _) => Vec::from_iter(cache.delete(&id)),
            Seen::ListEnded(gone) => {
                self.is_loaded.cancel();
                gone.iter().filter_map(|id| cache.delete(id)).collect()
            }
            Seen::Nothing => return,
        };
        for (one, full) in cache.take_turned_away() {
            self.turn_away(one, full);
        }
        issuers.into_iter().for_each(|id| self.issuers.wake(id));
    }

    fn turn_away(&self, revocation: Arc<Revocation>, full: Full) {
        let message = format!(
            "{}; delete some that are Ready, which undoes nothing",
            budget::REVOCATIONS.describe(full, "KMSRevocations")
        );
        if !revocation.was_ready() && self.unwritten.lock().len() < MOST_WAITING_TO_TURN_AWAY {
            let problem = Problem::new(Reason::LimitExceeded, message);
            // It waits outside the quota, so it must not keep its finalizers.
            let mut small = Arc::unwrap_or_clone(revocation);
            small.metadata.finalizers = None;
            self.queue(Verdict::refusal(Arc::new(small), problem, now()));
        }
    }

    fn queue(&self, verdict: Verdict) {
        let id = verdict.revocation.id.clone();
        if verdict.status == verdict.revocation.status {
            self.unwritten.lock().remove(&id);
        } else {
            self.unwritten.lock().insert(id.clone(), verdict);
            self.statuses.wake(id);
        }
    }

    /// `verdicts` are for some of `judged`. Gives the count of all that name `issuer` and are not Ready.
    pub fn queue_statuses(
        &self,
        issuer: &Id,
        judged: &[Arc<Revocation>],
        verdicts: impl Iterator<Item = Verdict>,
    ) -> usize {
        let mut cache = self.cache.lock();
        judged.iter().for_each(|one| cache.close(one));
        for verdict in verdicts {
            let is_deleted = cache.judged(&verdict);
            if !is_deleted {
                self.queue(verdict);
            }
        }
        let checks = cache.pending_checks(issuer);
        checks.map_or(0, |checks| checks.unpublished.len())
    }

    pub async fn write_statuses(self: Arc<Self>, lifecycle: &Lifecycle) {
        self.statuses.run(self.clone(), lifecycle).await;
    }
}

impl Reconciler for Revocations {
    type Key = Id;
    type Memory = ();

    async fn reconcile(&self, id: &Id, (): &mut ()) -> Result<Next, ApiError> {
        let Some(verdict) = self.unwritten.lock().remove(id) else {
            return Ok(Next::Done);
        };
        // An earlier reconcile may have said the same, and been written since this one began.
        let latest = self.cache.lock().latest(&verdict.revocation);
        let said = latest.current_ready();
        let is_said = verdict.readiness.is_said_by(said);
        if is_said && latest.status.not_after == verdict.status.not_after {
            return Ok(Next::Done);
        }
        let api = api::<Revocation>(&self.store.client, &id.kind, id.namespace.as_deref());
        match status::replace(&api, &latest.metadata, Guard::SameObject, &verdict.status).await {
            Ok(written) => self.cache.lock().learn(written),
            // It is gone, or is another by now.
            Err(error) if matches!(error.code(), Some(404 | 422)) => return Ok(Next::Done),
            Err(error) => {
                self.unwritten.lock().entry(id.clone()).or_insert(verdict);
                return Err(error);
            }
        }
        if !is_said {
            let new = &verdict.readiness;
            let notice = Notice::new(!new.ready, new.reason.as_str(), &new.message);
            self.store.notify(&verdict.revocation, notice).await;
        }
        Ok(Next::Done)
    }
}
