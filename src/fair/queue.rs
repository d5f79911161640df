//! A queue in which sources, such as namespaces, take turns, so that one's thousands do not delay
//! another's one.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound::{Excluded, Unbounded};

/// Sources are served in their sorted order, round and round. Each one's items keep their order.
#[derive(Debug, smart_default::SmartDefault)]
pub struct FairQueue<Source, T> {
    /// None of these is empty.
    by_source: BTreeMap<Source, VecDeque<T>>,
    last_served: Option<Source>,
    count: usize,
}

impl<Source: Clone + Ord, T> FairQueue<Source, T> {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The sources that have items waiting.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.by_source.keys()
    }

    pub fn push(&mut self, source: Source, item: T) {
        self.by_source.entry(source).or_default().push_back(item);
        self.count += 1;
    }

    /// The oldest item of the next source that `may_go`.
    pub fn pop(&mut self, may_go: impl Fn(&Source) -> bool) -> Option<(Source, T)> {
        let start = self.last_served.as_ref().map_or(Unbounded, Excluded);
        let later = self.by_source.range((start, Unbounded));
        let mut in_turn = later.map(|(source, _)| source).chain(self.by_source.keys());
        let source = in_turn.find(|source| may_go(source))?.clone();
        let item = self.pop_from(&source)?;
        self.last_served = Some(source.clone());
        Some((source, item))
    }

    /// Goes on as if `source` had just been served, for a queue that takes over from another.
    pub fn continue_after(&mut self, source: Option<Source>) {
        self.last_served = source;
    }

    /// The oldest item of the source that has the most, so that a flood loses only its own.
    pub fn pop_from_longest(&mut self) -> Option<T> {
        let all = self.by_source.iter();
        let (source, _) = all.max_by_key(|(_, items)| items.len())?;
        self.pop_from(&source.clone())
    }

    fn pop_from(&mut self, source: &Source) -> Option<T> {
        let items = self.by_source.get_mut(source)?;
        let item = items.pop_front()?;
        if items.is_empty() {
            self.by_source.remove(source);
        }
        self.count -= 1;
        Some(item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue(items: &[&'static str]) -> FairQueue<&'static str, &'static str> {
        let mut queue = FairQueue::default();
        for item in items {
            queue.push(&item[..1], *item);
        }
        queue
    }

    #[test]
    fn sources_take_turns_and_one_that_may_not_go_is_passed_over() {
        let mut queue = queue(&["b1", "b2", "b3", "c1", "a1", "c2"]);
        let served = std::iter::from_fn(|| queue.pop(|source| *source != "a"));
        let served: Vec<_> = served.map(|(_, item)| item).collect();
        assert_eq!(served, ["b1", "c1", "b2", "c2", "b3"]);
        assert_eq!(queue.len(), 1);
    }

    #[test]
    fn a_flood_loses_its_own_oldest() {
        let mut queue = queue(&["a1", "b1", "b2", "c1"]);
        assert_eq!(queue.pop_from_longest(), Some("b1"));
    }
}
