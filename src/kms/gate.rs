//! Lets only a few tasks of each source, such as a namespace, into a line that serves in order of
//! arrival, so that the sources take turns in it.

use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use tokio::sync::Semaphore;

use crate::aws::InUse;

/// A semaphore for each source that has a task waiting.
pub struct FairGate<Source> {
    each_at_once: usize,
    by_source: LazyLock<InUse<Source, Semaphore>>,
}

impl<Source: Eq + Hash> FairGate<Source> {
    pub const fn new(each_at_once: usize) -> Self {
        Self {
            each_at_once,
            by_source: LazyLock::new(InUse::default),
        }
    }

    pub async fn pass<T>(&self, source: Source, wait: impl Future<Output = T>) -> T {
        let new = Arc::new(Semaphore::new(self.each_at_once));
        let gate = self.by_source.share(source, new);
        let _front = gate.acquire().await;
        wait.await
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
