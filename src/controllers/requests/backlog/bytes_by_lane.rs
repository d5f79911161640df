//! Counts the bytes that each lane holds, so that the one with the most gives way.

use std::collections::{BTreeMap, BTreeSet};

use super::lane::{Lane, NameHash};

/// A lane's own records, here and in `Slots`.
const LANE_BYTES: usize = 200;

#[derive(Default)]
pub struct BytesByLane {
    bytes: usize,
    lanes: BTreeMap<Lane, usize>,
    namespaces: BTreeMap<NameHash, usize>,
    lanes_by_size: BTreeSet<(NameHash, usize, Lane)>,
    namespaces_by_size: BTreeSet<(usize, NameHash)>,
}

impl BytesByLane {
    pub fn used(&self) -> usize {
        self.bytes + self.lanes.len() * LANE_BYTES
    }

    pub fn take(&mut self, lane: Lane, bytes: usize) {
        self.change(lane, |held| held + bytes);
    }

    pub fn give_back(&mut self, lane: Lane, bytes: usize) {
        self.change(lane, |held| held - bytes);
    }

    /// The largest lane of the largest namespace.
    pub fn largest(&self) -> Option<Lane> {
        let &(_, namespace) = self.namespaces_by_size.last()?;
        let end = (namespace, usize::MAX, Lane::LAST);
        Some(self.lanes_by_size.range(..=end).next_back()?.2)
    }

    fn change(&mut self, lane: Lane, to: impl Fn(usize) -> usize) {
        let namespace = lane.namespace;
        self.bytes = to(self.bytes);

        let held = self.lanes.remove(&lane).unwrap_or(0);
        self.lanes_by_size.remove(&(namespace, held, lane));
        if to(held) > 0 {
            self.lanes.insert(lane, to(held));
            self.lanes_by_size.insert((namespace, to(held), lane));
        }

        let held = self.namespaces.remove(&namespace).unwrap_or(0);
        self.namespaces_by_size.remove(&(held, namespace));
        if to(held) > 0 {
            self.namespaces.insert(namespace, to(held));
            self.namespaces_by_size.insert((to(held), namespace));
        }
    }
}
