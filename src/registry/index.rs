//! Finds objects by any of their names, so that no change scans them all.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::marker::PhantomData;

use crate::api::id::Id;

/// Keeps only a keyed hash of each name. A collision adds an object that the caller then finds no use for.
#[derive(smart_default::SmartDefault)]
pub struct Index<Name> {
    entries: BTreeSet<(u64, Option<Id>)>,
    hasher: RandomState,
    names: PhantomData<Name>,
}

impl<Name: Hash> Index<Name> {
    /// Follows an object from what it `was` to what it `is`.
    pub fn update<T>(
        &mut self,
        id: &Id,
        was: Option<&T>,
        is: Option<&T>,
        names: fn(&T) -> Vec<Name>,
    ) {
        let entry = |name| (self.hasher.hash_one(name), Some(id.clone()));
        for name in was.into_iter().flat_map(names) {
            self.entries.remove(&entry(name));
        }
        self.entries
            .extend(is.into_iter().flat_map(names).map(entry));
    }

    pub fn find(&self, names: &[Name]) -> BTreeSet<&Id> {
        let with_hash = |hash| {
            let from_first = self.entries.range((hash, None)..);
            from_first.take_while(move |entry| entry.0 == hash)
        };
        let hashes = names.iter().map(|name| self.hasher.hash_one(name));
        hashes
            .flat_map(with_hash)
            .filter_map(|entry| entry.1.as_ref())
            .collect()
    }

    /// The objects that `find` names.
    pub fn look_up<T: Clone>(&self, names: &[Name], all: &BTreeMap<Id, T>) -> Vec<T> {
        let found = self.find(names).into_iter();
        found.filter_map(|id| all.get(id)).cloned().collect()
    }
}
