//! What the registry's indexes say of the objects around a KMSKey.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::api::id::Id;
use crate::api::stored::{Issuer, Key};
use crate::authority::key::{AliasPlace, OtherObjects, holds_alias};
use crate::authority::key_name::KeyName;
use crate::authority::tenancy::key_use;
use crate::registry::Registry;

pub struct InRegistry<'a> {
    pub registry: &'a Registry,
    pub default_region: Option<&'a str>,
}

impl InRegistry<'_> {
    fn issuers_near(&self, key: &Key) -> impl Iterator<Item = Arc<Issuer>> {
        self.registry
            .issuers_with_key(&key_use::names_of_key(key))
            .into_iter()
    }

    fn other_key(&self, key: &Key, name: &str, is_wanted: impl Fn(&Key) -> bool) -> Option<Id> {
        let named = self.registry.keys_named(&[KeyName::of(name)]);
        let other = named
            .iter()
            .find(|other| other.id != key.id && is_wanted(other));
        other.map(|other| other.id.clone())
    }
}

impl OtherObjects for InRegistry<'_> {
    fn users(&self, key: &Key) -> Vec<Id> {
        let users = self
            .issuers_near(key)
            .filter(|issuer| key_use::uses(issuer, key));
        users.map(|issuer| issuer.id.clone()).collect()
    }

    fn is_known_by_id(&self, key: &Key) -> bool {
        self.issuers_near(key)
            .any(|issuer| key_use::has_id(&issuer, key))
    }

    fn unresolved_issuer(&self, key_arn: &str) -> Option<Id> {
        self.registry.find_unresolved_issuer(|issuer| {
            key_use::may_turn_out_to_use(issuer, key_arn, self.default_region)
        })
    }

    fn sharer(&self, key: &Key) -> Option<Id> {
        self.other_key(key, key.status.key_id.as_ref()?, |other| {
            other.metadata.deletion_timestamp.is_none() && other.status.key_id == key.status.key_id
        })
    }
}

/// The aliases that running reconciles are about to take. By a reconcile's end, its status says so instead.
#[derive(Default)]
pub struct Reservations(Mutex<HashMap<AliasPlace, Id>>);

pub struct Reservation<'a> {
    all: &'a Reservations,
    place: AliasPlace,
}

impl Reservations {
    /// Fails with the KMSKey that has the alias.
    pub fn reserve(
        &self,
        key: &Key,
        other_objects: &InRegistry<'_>,
    ) -> Result<Reservation<'_>, Id> {
        let place_of = |key: &Key| AliasPlace::of(&key.spec, other_objects.default_region);
        let place = place_of(key);
        // Held from before the look, so that a reconcile that ends meanwhile is seen one way or the other.
        let mut reserved = self.0.lock();
        let is_holder = |other: &Key| holds_alias(other) && place_of(other) == place;
        other_objects
            .other_key(key, &key.spec.alias_name, is_holder)
            .map_or(Ok(()), Err)?;
        match reserved.entry(place.clone()) {
            Entry::Occupied(taken) => Err(taken.get().clone()),
            Entry::Vacant(free) => {
                free.insert(key.id.clone());
                Ok(Reservation { all: self, place })
            }
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.all.0.lock().remove(&self.place);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::authority::testing::stored;
    use crate::registry::Source;

    #[test]
    fn an_alias_is_taken_by_a_running_reconcile_or_a_stored_key_in_the_same_place() {
        let key = |name, spec: Value, status| -> Key { stored("KMSKey", name, spec, status) };
        let (registry, reservations) = (Registry::default(), Reservations::default());
        let known = InRegistry {
            registry: &registry,
            default_region: Some("eu-west-1"),
        };
        let first = key(
            "first",
            json!({"aliasName": "alias/ca"}),
            json!({"keyId": "1"}),
        );
        let same = key(
            "same",
            json!({"aliasName": "alias/ca", "region": "eu-west-1"}),
            json!({}),
        );
        let far = key(
            "far",
            json!({"aliasName": "alias/ca", "region": "us-east-1"}),
            json!({}),
        );
        let holders = || [&same, &far].map(|key| reservations.reserve(key, &known).err());

        let running = reservations.reserve(&first, &known);
        assert_eq!(holders(), [Some(first.id.clone()), None]);
        drop(running);
        assert_eq!(holders(), [None, None]);
        registry.set_key(&first.id, Some(Arc::new(first.clone())), Source::Watch);
        assert_eq!(holders(), [Some(first.id.clone()), None]);
    }
}
