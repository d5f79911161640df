//! Events that wait to be written. Their sources take turns, and a flood loses only its own.

use std::collections::BTreeSet;

use crate::fair::FairQueue;

pub struct Outbox<Source, T> {
    waiting: FairQueue<Source, T>,
    /// The sources of which an item is being written.
    writing: BTreeSet<Source>,
    capacity: usize,
}

impl<Source: Clone + Ord, T> Outbox<Source, T> {
    pub fn new(capacity: usize) -> Self {
        Self {
            waiting: FairQueue::default(),
            writing: BTreeSet::new(),
            capacity,
        }
    }

    /// Whether an item from `source` would have a writer at once.
    pub fn is_clear_for(&self, source: &Source, writers: usize) -> bool {
        let waiting = self.waiting.sources().take(writers);
        let busy: BTreeSet<_> = waiting.chain(&self.writing).collect();
        busy.len() < writers && !busy.contains(source)
    }

    /// When it is full, returns the oldest item of the source that has the most.
    pub fn push(&mut self, source: Source, item: T) -> Option<T> {
        self.waiting.push(source, item);
        if self.waiting.len() <= self.capacity {
            return None;
        }
        self.waiting.pop_from_longest()
    }

    /// Gives no more from that source until `finish`, which keeps its items in order.
    pub fn take(&mut self) -> Option<(Source, T)> {
        let (source, item) = self.waiting.pop(|source| !self.writing.contains(source))?;
        self.writing.insert(source.clone());
        Some((source, item))
    }

    pub fn finish(&mut self, source: Source) {
        self.writing.remove(&source);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_loses_its_own_oldest_and_waits_its_turn() {
        let mut outbox = Outbox::new(5);
        outbox.push("early", 1000);
        let dropped = (0..100).filter_map(|item| outbox.push("flood", item));
        assert_eq!(dropped.collect::<Vec<_>>(), Vec::from_iter(0..96));
        assert_eq!(outbox.push("late", 2000), Some(96));
        let written = std::iter::from_fn(|| {
            let (source, item) = outbox.take()?;
            outbox.finish(source);
            Some(item)
        });
        assert_eq!(written.collect::<Vec<_>>(), [1000, 97, 2000, 98, 99]);
        assert!(outbox.is_clear_for(&"flood", 1));
    }
}
