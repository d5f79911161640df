//! A cache that keeps nothing alive.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Values that are shared for as long as something else holds them.
#[derive(smart_default::SmartDefault)]
pub struct InUse<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K: Eq + Hash, V> InUse<K, V> {
    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.lock().get(key)?.upgrade()
    }

    /// Gives the value that another caller made meanwhile, if one did.
    pub fn share(&self, key: K, made: Arc<V>) -> Arc<V> {
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let slot = all.entry(key).or_default();
        slot.upgrade().unwrap_or_else(|| {
            *slot = Arc::downgrade(&made);
            made
        })
    }
}
