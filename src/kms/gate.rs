//! Lets only a few tasks of each source, such as a namespace, into a line that serves in order of
//! arrival, so that the sources take turns in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

/// A semaphore for each source that has a task waiting.
pub struct FairGate<Source> {
    each_at_once: usize,
    by_source: Mutex<BTreeMap<Source, Weak<Semaphore>>>,
}

impl<Source: Ord> FairGate<Source> {
    pub const fn new(each_at_once: usize) -> Self {
        Self {
            each_at_once,
            by_source: Mutex::new(BTreeMap::new()),
        }
    }

    pub async fn pass<T>(&self, source: Source, wait: impl Future<Output = T>) -> T {
        let gate = self.gate_of(source);
        let _front = gate.acquire().await;
        wait.await
    }

    fn gate_of(&self, source: Source) -> Arc<Semaphore> {
        let mut gates = self.by_source.lock();
        if let Some(gate) = gates.get(&source).and_then(Weak::upgrade) {
            return gate;
        }
        gates.retain(|_, gate| gate.strong_count() > 0);
        let gate = Arc::new(Semaphore::new(self.each_at_once));
        gates.insert(source, Arc::downgrade(&gate));
        gate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_newcomer_waits_for_one_of_a_crowd() {
        let (gate, line) = (FairGate::new(1), tokio::sync::Mutex::new(String::new()));
        let served = ["a", "a", "a", "b"].map(|namespace| {
            let line = &line;
            gate.pass(namespace, async move {
                let mut order = line.lock().await;
                tokio::task::yield_now().await;
                order.push_str(namespace);
            })
        });
        futures::future::join_all(served).await;
        assert_eq!(line.into_inner(), "abaa");
    }
}
