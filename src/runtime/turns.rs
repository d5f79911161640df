//! A queue in which namespaces take turns, so that one's thousands do not delay another's one.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

/// Names a piece of work.
pub trait Key: Clone + Eq + Hash {
    /// None for the cluster's own, which takes a turn like any namespace.
    fn namespace(&self) -> Option<&str>;
}

/// Holds each key once.
pub struct Turns<K> {
    waiting: HashSet<K>,
    by_namespace: HashMap<String, VecDeque<K>>,
    order: VecDeque<String>,
}

impl<K> Default for Turns<K> {
    fn default() -> Self {
        Self {
            waiting: HashSet::new(),
            by_namespace: HashMap::new(),
            order: VecDeque::new(),
        }
    }
}

impl<K: Key> Turns<K> {
    pub fn push(&mut self, key: K) {
        if !self.waiting.insert(key.clone()) {
            return;
        }
        let namespace = key.namespace().unwrap_or_default().to_owned();
        let line = self.by_namespace.entry(namespace.clone()).or_default();
        if line.is_empty() {
            self.order.push_back(namespace);
        }
        line.push_back(key);
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// A namespace that has no room keeps its place at the front.
    pub fn pop(&mut self, has_room: impl Fn(&str) -> bool) -> Option<K> {
        let place = self
            .order
            .iter()
            .position(|namespace| has_room(namespace))?;
        let namespace = self.order.remove(place)?;
        let line = self.by_namespace.get_mut(&namespace)?;
        let key = line.pop_front()?;
        self.waiting.remove(&key);
        if line.is_empty() {
            self.by_namespace.remove(&namespace);
        } else {
            self.order.push_back(namespace);
        }
        if self.order.is_empty() {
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
        assert_eq!(order, ["a/1", "b/1", "root", "a/2", "b/2", "a/3"]);
    }
}
