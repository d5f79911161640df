//! Turns a new list into deletions, and says which of its objects replace what a cache has.

use std::collections::BTreeMap;

use kube::runtime::watcher::Event;

/// What an event of a watch means for a cache.
#[derive(Debug, PartialEq, Eq)]
pub enum Seen<Key, K> {
    /// It replaces the cached object even if its version is lower, as after a restore of etcd.
    Listed(Key, K),
    /// It may be older than our own last write, so the cache must compare their versions.
    Changed(Key, K),
    Deleted(Key, K),
    /// With the keys of the cached objects that the list did not have.
    ListEnded(Vec<Key>),
    Nothing,
}

/// The versions that a cache had when a list began, of the objects that the list has yet to show.
pub struct Relist<Key>(BTreeMap<Key, Option<String>>);

impl<Key: Clone + Ord> Relist<Key> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// `keys` and `version` read the cache as it is now. An object with no key is ignored.
    pub fn see<K>(
        &mut self,
        event: Event<K>,
        key_of: impl Fn(&K) -> Option<Key>,
        keys: impl Fn() -> Vec<Key>,
        version: impl Fn(&Key) -> Option<String>,
    ) -> Seen<Key, K> {
        match event {
            Event::Init => {
                let with_version = |key: Key| (key.clone(), version(&key));
                self.0 = keys().into_iter().map(with_version).collect();
                Seen::Nothing
            }
            Event::InitApply(object) | Event::Apply(object) => match key_of(&object) {
                // Otherwise we have written it since the list began, and the list may be stale.
                Some(key) if self.0.remove(&key) == Some(version(&key)) => {
                    Seen::Listed(key, object)
                }
                Some(key) => Seen::Changed(key, object),
                None => Seen::Nothing,
            },
            Event::Delete(object) => match key_of(&object) {
                Some(key) => Seen::Deleted(key, object),
                None => Seen::Nothing,
            },
            Event::InitDone => Seen::ListEnded(std::mem::take(&mut self.0).into_keys().collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_wins_unless_we_wrote_during_it_and_deletes_what_it_lacks() {
        let mut relist = Relist::new();
        for (event, cached_version, expected) in [
            (Event::Init, "1", Seen::Nothing),
            (Event::InitApply('a'), "1", Seen::Listed('a', 'a')),
            (Event::InitApply('b'), "2", Seen::Changed('b', 'b')),
            (Event::InitApply('d'), "1", Seen::Changed('d', 'd')),
            (Event::InitApply('?'), "1", Seen::Nothing),
            (Event::InitDone, "1", Seen::ListEnded(vec!['c'])),
            (Event::Apply('a'), "1", Seen::Changed('a', 'a')),
            (Event::Delete('a'), "1", Seen::Deleted('a', 'a')),
        ] {
            let key_of = |object: &char| object.is_alphabetic().then_some(*object);
            let keys = || vec!['a', 'b', 'c'];
            let version = |_: &char| Some(cached_version.to_owned());
            assert_eq!(relist.see(event, key_of, keys, version), expected);
        }
    }
}
