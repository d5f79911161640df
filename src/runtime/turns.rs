//! The keys that wait for a reconcile, with namespaces taking turns.

use std::collections::HashSet;
use std::hash::Hash;

use crate::fair::FairQueue;

/// Names a piece of work.
pub trait Key: Clone + Eq + Hash {
    /// None for the cluster's own, which takes a turn like any namespace.
    fn namespace(&self) -> Option<&str>;
}

/// Holds each key once.
pub struct Turns<K> {
    waiting: HashSet<K>,
    queue: FairQueue<String, K>,
}

impl<K> Default for Turns<K> {
    fn default() -> Self {
        Self {
            waiting: HashSet::new(),
            queue: FairQueue::default(),
        }
    }
}

impl<K: Key> Turns<K> {
    pub fn push(&mut self, key: K) {
        if self.waiting.insert(key.clone()) {
            let namespace = key.namespace().unwrap_or_default().to_owned();
            self.queue.push(namespace, key);
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn pop(&mut self, has_room: impl Fn(&str) -> bool) -> Option<K> {
        let (_, key) = self.queue.pop(|namespace| has_room(namespace))?;
        self.waiting.remove(&key);
        if self.queue.is_empty() {
            self.waiting.shrink_to_fit();
        }
        Some(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Key for &'static str {
        fn namespace(&self) -> Option<&str> {
            Some(self.split_once('/')?.0)
        }
    }

    #[test]
    fn namespaces_take_turns_and_a_key_waits_once() {
        let mut turns = Turns::default();
        for key in ["a/1", "a/2", "a/3", "a/1", "b/1", "root", "b/2"] {
            turns.push(key);
        }
        let order: Vec<_> = std::iter::from_fn(|| turns.pop(|_| true)).collect();
        assert_eq!(order, ["root", "a/1", "b/1", "a/2", "b/2", "a/3"]);
    }
}
