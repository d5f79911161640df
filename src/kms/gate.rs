//! Lets one task of each namespace at a time into a line that serves in order of arrival, so that
//! namespaces take turns in it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

#[derive(Default)]
pub struct FairGate(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl FairGate {
    /// None is the cluster issuers, which count as one namespace.
    pub async fn pass<T>(&self, namespace: Option<&str>, wait: impl Future<Output = T>) -> T {
        let gate = {
            let mut gates = self.0.lock();
            gates.retain(|_, gate| gate.strong_count() > 0);
            let known = gates.entry(namespace.unwrap_or_default().to_owned());
            let known = known.or_default();
            let gate = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&gate);
            gate
        };
        let _front = gate.lock().await;
        wait.await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_newcomer_waits_for_one_of_a_crowd() {
        let (gate, line) = (FairGate::default(), tokio::sync::Mutex::new(String::new()));
        let served = ["a", "a", "a", "b"].map(|namespace| {
            let line = &line;
            gate.pass(Some(namespace), async move {
                let mut order = line.lock().await;
                tokio::task::yield_now().await;
                order.push_str(namespace);
            })
        });
        futures::future::join_all(served).await;
        assert_eq!(line.into_inner(), "abaa");
    }
}
