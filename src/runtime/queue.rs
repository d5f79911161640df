//! Runs a reconciler for each key that is woken or due, never twice at once for one key.
//!
//! kube's scheduler keeps the timers. Its `Controller` does not serve: it wants a store of whole
//! objects, runs them in order of arrival, and lets a few hung ones take every place.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::hash::Hash;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc;
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tracing::Instrument;

use super::backoff::Backoff;
use super::kube_api::ApiError;
use super::lifecycle::Lifecycle;
use crate::fair::{FairQueue, Quota};
use crate::telemetry::logs::reconcile_span;

/// A slower reconcile gives up its place and runs on, so that hung ones cannot take every place.
const LONGEST_TURN: Duration = Duration::from_millis(500);
/// Those that run on count here. A slow API server makes every reconcile slow, and more would only slow
/// it further, until the Lease is lost.
const MOST_RUNNING: usize = 128;
const MOST_RUNNING_PER_NAMESPACE: usize = MOST_RUNNING / 2;
/// Timers cannot reach years ahead, and a suspended node's do not follow the wall clock.
const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// Names a piece of work.
pub trait Key: Clone + Display + Eq + Hash + Send + Sync + 'static {
    /// None for the cluster's own, which takes a turn like any namespace.
    fn namespace(&self) -> Option<&str>;
}

/// The work that a `Queue` does for each key.
pub trait Reconciler: Send + Sync + 'static {
    type Key: Key;
    /// What one reconcile of a key leaves for the next.
    type Memory: Default + Send + 'static;

    const MOST_AT_ONCE: usize = 32;

    /// An error is logged, and retried with back-off.
    fn reconcile(
        &self,
        key: &Self::Key,
        memory: &mut Self::Memory,
    ) -> impl Future<Output = Result<Next, ApiError>> + Send;
}

/// When to reconcile a key again, if nothing wakes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    After(Duration),
    /// With back-off, and no later than this.
    RetryWithin(Duration),
    /// Never, and its memory is dropped.
    Done,
}

/// The keys that wait for one reconciler, each once, with namespaces taking turns. Its clones share them.
#[derive(Clone, smart_default::SmartDefault)]
pub struct Queue<K> {
    ready: Arc<Mutex<Ready<K>>>,
    bell: Arc<Notify>,
}

#[derive(smart_default::SmartDefault)]
struct Ready<K> {
    keys: HashSet<K>,
    turns: FairQueue<String, K>,
}

#[derive(Default)]
struct Slot<Memory> {
    /// The reconcile has it while it runs.
    memory: Memory,
    is_running: bool,
    was_woken_meanwhile: bool,
    backoff: Backoff,
    due: Option<Instant>,
}

impl<Memory> Slot<Memory> {
    fn pause_after(&mut self, next: Next) -> Option<Duration> {
        let mut backoff = std::mem::take(&mut self.backoff);
        match next {
            Next::After(pause) => Some(pause),
            Next::RetryWithin(latest) => {
                let pause = backoff.next().min(latest);
                self.backoff = backoff;
                Some(pause)
            }
            Next::Done => None,
        }
    }
}

impl<K: Key> Queue<K> {
    /// A key that is being worked on gets one more reconcile.
    pub fn wake(&self, key: K) {
        let mut ready = self.ready.lock();
        if ready.keys.insert(key.clone()) {
            let namespace = key.namespace().unwrap_or_default().to_owned();
            ready.turns.push(namespace, key);
        }
        self.bell.notify_one();
    }

    pub fn waiting(&self) -> usize {
        self.ready.lock().keys.len()
    }

    /// Public for the simulation, which runs the reconciles itself.
    pub fn pop(&self, has_room: impl Fn(&str) -> bool) -> Option<K> {
        let mut ready = self.ready.lock();
        let (_, key) = ready.turns.pop(|namespace| has_room(namespace))?;
        ready.keys.remove(&key);
        if ready.turns.is_empty() {
            ready.keys.shrink_to_fit();
        }
        Some(key)
    }

    /// Safe to cancel.
    async fn take(
        &self,
        places: &Arc<Semaphore>,
        load: &Quota,
    ) -> Option<(K, OwnedSemaphorePermit)> {
        let place = places.clone().acquire_owned().await.ok()?;
        let has_room = |namespace: &str| load.check(Some(namespace), 1).is_ok();
        loop {
            if let Some(key) = self.pop(has_room) {
                return Some((key, place));
            }
            self.bell.notified().await;
        }
    }

    /// Works until shutdown or the loss of the Lease, then lets the running reconciles finish.
    pub async fn run<R: Reconciler<Key = K>>(&self, reconciler: Arc<R>, lifecycle: &Lifecycle) {
        let (timers, requested) = mpsc::unbounded();
        let set_timer = |message, run_at| {
            // Fails only if the receiver is gone, and this function holds it.
            let _ = timers.unbounded_send(ScheduleRequest { message, run_at });
        };
        let mut rung = pin!(scheduler(requested));
        let places = Arc::new(Semaphore::new(R::MOST_AT_ONCE));
        let mut slots: HashMap<K, Slot<R::Memory>> = HashMap::new();
        let mut running = JoinSet::new();
        // Counts the running reconciles. Those of the cluster's own objects share the namespace "".
        let mut load = Quota::new(MOST_RUNNING_PER_NAMESPACE, usize::MAX);
        loop {
            tokio::select! {
                biased;
                () = lifecycle.shutdown.cancelled() => break,
                Some(Ok((key, memory, next))) = running.join_next() => {
                    load.release(K::namespace(&key).or(Some("")), 1);
                    let mut slot: Slot<_> = slots.remove(&key).unwrap_or_default();
                    slot.due = slot.pause_after(next).map(|pause| Instant::now() + pause.min(LONGEST_PAUSE));
                    (slot.memory, slot.is_running) = (memory, false);
                    if std::mem::take(&mut slot.was_woken_meanwhile) {
                        self.wake(key.clone());
                    }
                    if let Some(due) = slot.due {
                        set_timer(key.clone(), due);
                        slots.insert(key, slot);
                    }
                }
                // The scheduler keeps a key's earliest time, which a later reconcile may have put off.
                Some(key) = rung.next() => match slots.get(&key).and_then(|slot| slot.due) {
                    Some(due) if due > Instant::now() => set_timer(key, due),
                    Some(_) => self.wake(key),
                    None => {}
                },
                Some((key, place)) = self.take(&places, &load), if running.len() < MOST_RUNNING => {
                    if !lifecycle.leadership.is_held() {
                        break;
                    }
                    let slot = slots.entry(key.clone()).or_default();
                    if slot.is_running {
                        slot.was_woken_meanwhile = true;
                        continue;
                    }
                    (slot.is_running, slot.due) = (true, None);
                    load.force(key.namespace().or(Some("")), 1);
                    running.spawn(reconcile_once(reconciler.clone(), key, std::mem::take(&mut slot.memory), place));
                }
            }
        }
        running.join_all().await;
    }
}

async fn reconcile_once<R: Reconciler>(
    reconciler: Arc<R>,
    key: R::Key,
    mut memory: R::Memory,
    place: OwnedSemaphorePermit,
) -> (R::Key, R::Memory, Next) {
    let outcome = {
        let work = reconciler.reconcile(&key, &mut memory);
        let mut work = pin!(work.instrument(reconcile_span(&key)));
        let quick = tokio::time::timeout(LONGEST_TURN, &mut work).await;
        drop(place);
        match quick {
            Ok(outcome) => outcome,
            Err(_) => work.await,
        }
    };
    let next = outcome.unwrap_or_else(|error| {
        if !error.is_overtaken() {
            tracing::warn!(object = %key, %error, "an API call failed; it is retried");
        }
        Next::RetryWithin(Duration::MAX)
    });
    (key, memory, next)
}

#[cfg(test)]
mod tests;
