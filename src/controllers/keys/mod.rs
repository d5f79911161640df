//! Reconciles KMSKeys: gathers facts, carries out the step that `authority::key` plans, and plans again.

mod calls;
mod other_objects;

use std::sync::Arc;
use std::time::Duration;

use self::calls::Calls;
use self::other_objects::{InRegistry, Reservations};
use crate::api::id::{Id, Kind};
use crate::api::key::{FINALIZER, KeySpec, KeyStatus};
use crate::api::stored::Key;
use crate::authority::key::{self, Facts, Settings, Step, Write};
use crate::authority::key_name::KeyName;
use crate::authority::tenancy::key_use;
use crate::kms;
use crate::registry::{Change, Object, Registry, Store, Update};
use crate::runtime::backoff::spread;
use crate::runtime::clock::now;
use crate::runtime::kube_api::ApiError;
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Next, Queue, Reconciler};
use crate::runtime::status::Guard;
use crate::telemetry::metrics::METRICS;

/// How long an edit waits while a reconcile only waits to hear from a silent region.
const LOOK_FOR_EDITS_EVERY: Duration = Duration::from_millis(500);

type KeyObject<'a> = Object<'a, KeySpec, KeyStatus>;

/// The controller of KMSKeys.
pub struct Keys {
    store: Store,
    kms: Arc<kms::Clients>,
    key_check_interval: Duration,
    kms_settle_time: Duration,
    queue: Queue<Id>,
    aliases: Reservations,
}

impl Keys {
    /// Before the registry is filled, so that no key is missed.
    pub fn new(
        store: Store,
        kms: Arc<kms::Clients>,
        key_check_interval: Duration,
        kms_settle_time: Duration,
    ) -> Arc<Self> {
        let queue = Queue::default();
        let listener = queue.clone();
        store.registry.subscribe(move |registry, change| {
            affected(registry, change)
                .into_iter()
                .for_each(|id| listener.wake(id));
        });
        Arc::new(Self {
            store,
            kms,
            key_check_interval,
            kms_settle_time,
            queue,
            aliases: Reservations::default(),
        })
    }

    pub async fn run(self: Arc<Self>, lifecycle: &Lifecycle) {
        self.queue.run(self.clone(), lifecycle).await;
    }
}

fn affected(registry: &Registry, change: &Change<'_>) -> Vec<Id> {
    match *change {
        Change::Key(Update {
            id,
            before: Some(gone),
            after: None,
            ..
        }) => {
            let rivals = registry.keys_named(&[KeyName::of(&gone.spec.alias_name)]);
            rivals
                .iter()
                .map(|rival| &rival.id)
                .chain([id])
                .cloned()
                .collect()
        }
        Change::Key(Update {
            id,
            is_own_write: false,
            ..
        }) => vec![id.clone()],
        Change::Issuer(Update { before, after, .. }) => {
            let names: Vec<_> = before
                .into_iter()
                .chain(after)
                .flat_map(key_use::names_of_issuer)
                .collect();
            let used = registry.keys_named(&names).into_iter();
            used.filter(|key| key.metadata.deletion_timestamp.is_some())
                .map(|key| key.id.clone())
                .collect()
        }
        Change::Crds => registry.ids(Kind::Key),
        _ => Vec::new(),
    }
}

impl Reconciler for Keys {
    type Key = Id;
    /// Held so that an assumed role's credentials last from one reconcile to the next.
    type Memory = Box<[Arc<kms::Client>]>;

    async fn reconcile(&self, id: &Id, clients: &mut Self::Memory) -> Result<Next, ApiError> {
        let Some(object) = self.store.open(id) else {
            METRICS.set_key(&id.name, None);
            return Ok(Next::Done);
        };
        let mut calls = Calls::new(&self.kms);
        let next = self.follow_plan(object, &mut calls).await;
        *clients = calls.finish().await;
        next
    }
}

impl Keys {
    async fn follow_plan(
        &self,
        mut object: KeyObject<'_>,
        calls: &mut Calls<'_>,
    ) -> Result<Next, ApiError> {
        let registry = &*self.store.registry;
        let first = object.get();
        let idle = spread(self.key_check_interval);
        let other_objects = InRegistry {
            registry,
            default_region: self.kms.default_region(),
        };
        let mut facts = self.first_facts(&first.id);
        let mut _reservation = None;
        loop {
            let key = object.get();
            // The facts are about one spec. An edit that came back with our own write gets its own reconcile.
            if key.metadata.generation != first.metadata.generation {
                return Ok(Next::RetryWithin(idle));
            }
            self.publish_finding(&key, &facts, &other_objects);
            match key::plan(&key, &facts, &other_objects, now()) {
                Step::Call(requests) => {
                    for request in requests {
                        calls.start(request, &key.spec).await;
                    }
                    let Some((request, answer)) = self.next_answer(&key, calls).await else {
                        return Ok(Next::RetryWithin(idle));
                    };
                    facts.kms_answered(request, answer);
                }
                Step::Reread => {
                    if !object.refresh().await? {
                        return Ok(Next::After(idle));
                    }
                    facts.object_was_read();
                }
                Step::ReserveAlias => {
                    let reserved = self.aliases.reserve(&key, &other_objects);
                    facts.alias_is_held_by(reserved.as_ref().err().cloned());
                    _reservation = reserved.ok();
                }
                Step::AddFinalizer => {
                    let finalizers = others_finalizers(&key).chain([FINALIZER.to_owned()]);
                    object.write_finalizers(finalizers.collect()).await?;
                    facts.object_was_read();
                }
                Step::Store { write, attempts } => {
                    store(&mut object, &write).await?;
                    facts.status_was_stored(&write.status, &object.get().status, attempts);
                }
                Step::Finish {
                    write,
                    readiness,
                    is_done,
                } => {
                    store(&mut object, &write).await?;
                    self.publish_finding(&object.get(), &facts, &other_objects);
                    METRICS.set_key(&key.id.name, Some(readiness.ready));
                    object.announce(&key, &readiness).await;
                    return Ok(if is_done {
                        Next::After(idle)
                    } else {
                        Next::RetryWithin(idle)
                    });
                }
                Step::RemoveFinalizer(notes) => {
                    for notice in notes {
                        object.notify(notice).await;
                    }
                    object
                        .write_finalizers(others_finalizers(&key).collect())
                        .await?;
                    return Ok(Next::After(idle));
                }
                Step::Report(problem) => {
                    object.report(problem).await?;
                    return Ok(Next::After(idle));
                }
            }
        }
    }

    fn first_facts(&self, id: &Id) -> Facts {
        let registry = &self.store.registry;
        let settings = Settings {
            default_region: self.kms.default_region().map(str::to_owned),
            settle_time: self.kms_settle_time,
            crds: registry.crd_age(Kind::Key),
        };
        Facts::new(settings, registry.unstored_target(id), now())
    }

    /// At once, so that the claim holds whether or not the reconcile gets as far as storing it.
    fn publish_finding(&self, key: &Key, facts: &Facts, other_objects: &InRegistry<'_>) {
        if let Some(alias_lookup) = key::alias_lookup(key, facts, other_objects) {
            self.store.registry.set_finding(key, alias_lookup);
        }
    }

    /// None if the KMSKey is edited while KMS has only questions to answer.
    async fn next_answer(&self, key: &Key, calls: &mut Calls<'_>) -> Option<calls::Answered> {
        loop {
            if let Ok(answered) = tokio::time::timeout(LOOK_FOR_EDITS_EVERY, calls.next()).await {
                return answered;
            }
            let latest = self.store.registry.key(&key.id);
            let is_current =
                latest.is_some_and(|latest| latest.metadata.generation == key.metadata.generation);
            if !is_current && !calls.is_changing_kms() {
                return None;
            }
        }
    }
}

fn others_finalizers(key: &Key) -> impl Iterator<Item = String> {
    let all = key.metadata.finalizers.iter().flatten();
    all.filter(|name| *name != FINALIZER).cloned()
}

async fn store(object: &mut KeyObject<'_>, write: &Write) -> Result<(), ApiError> {
    let guard = if write.only_if_unchanged {
        Guard::SameVersion
    } else {
        Guard::SameObject
    };
    object.write_status(&write.status, guard).await?;
    for notice in &write.notes {
        object.notify(notice.clone()).await;
    }
    Ok(())
}
