//! How long each root is needed by certificates that no Certificate holds. Their requests are deleted
//! long before they expire, so an issuer stores that time before it publishes one.

use std::time::Duration;

use crate::api::inventory::{RootHold, RootHolds};
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;

/// Of a certificate that an earlier release signed under no `maxDuration`.
pub const ASSUMED_LIFE: Duration = Duration::from_hours(2160);
const SHORTEST_MARGIN: Duration = Duration::from_secs(10);
const LONGEST_MARGIN: Duration = Duration::from_hours(24);

/// Adds an eighth of the certificate's life, so that those which follow it cost no write.
pub fn rounded_up(not_after: Time, now: Time) -> Time {
    not_after.plus((now.until(not_after) / 8).clamp(SHORTEST_MARGIN, LONGEST_MARGIN))
}

impl RootHold {
    fn read(&self) -> Option<(CrlId, Time)> {
        self.id.parse().ok().zip(Time::parse(&self.until))
    }
}

impl RootHolds {
    /// A root that is renewed keeps its hold.
    pub fn until(&self, root: &Certificate) -> Option<Time> {
        self.until_of(CrlId::of(root))
    }

    fn until_of(&self, root: CrlId) -> Option<Time> {
        let all = self.roots.iter().filter_map(RootHold::read);
        let own = all.filter(|(id, _)| root.with_same_key_and_name().contains(id));
        own.map(|(_, until)| until).max()
    }

    pub fn covers(&self, root: &Certificate, not_after: Time) -> bool {
        self.until(root) >= Some(not_after)
    }

    /// Never shortens a hold.
    pub fn raise(&mut self, root: &Certificate, until: Time) {
        self.raise_id(CrlId::of(root), until);
    }

    pub fn raise_to(&mut self, other: &Self) {
        for (root, until) in other.roots.iter().filter_map(RootHold::read) {
            self.raise_id(root, until);
        }
    }

    fn raise_id(&mut self, root: CrlId, until: Time) {
        if self.until_of(root) < Some(until) {
            let id = root.to_string();
            self.roots.retain(|hold| hold.id != id);
            let until = until.to_string();
            self.roots.push(RootHold { id, until });
        }
    }

    pub fn drop_ended(&mut self, now: Time) {
        let is_running = |hold: &RootHold| hold.read().is_some_and(|(_, until)| now < until);
        self.roots.retain(is_running);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::testing::{TestKey, at, during, profile};

    #[test]
    fn the_margin_is_an_eighth_of_the_life_within_bounds() {
        for (not_after, expected) in [
            ("2030-01-01T00:00:05Z", "2030-01-01T00:00:15Z"),
            ("2030-01-01T01:00:00Z", "2030-01-01T01:07:30Z"),
            ("2030-01-02T00:00:00Z", "2030-01-02T03:00:00Z"),
            ("2030-04-01T00:00:00Z", "2030-04-02T00:00:00Z"),
        ] {
            assert_eq!(rounded_up(at(not_after), at("2030-01-01")), at(expected));
        }
    }

    #[test]
    fn a_hold_only_rises_and_belongs_to_one_key_and_name() {
        let key = TestKey::p256();
        let root = |name, end| {
            let chain = key.root(&profile(name), during("2030-01-01", end));
            chain.root().clone()
        };
        let (first, renewed) = (root("ca", "2035-01-01"), root("ca", "2036-01-01"));
        let mut holds = RootHolds::default();
        holds.raise(&first, at("2030-03-01"));
        holds.raise(&renewed, at("2030-02-01"));
        assert_eq!(holds.until(&renewed), Some(at("2030-03-01")));
        assert_eq!(holds.until(&root("renamed", "2035-01-01")), None);

        holds.raise(&renewed, at("2030-04-01"));
        holds.drop_ended(at("2030-03-31"));
        assert_eq!(holds.roots.len(), 1);
        holds.drop_ended(at("2030-04-01"));
        assert_eq!(holds, RootHolds::default());
    }
}
