//! A wrong clock and a disabled key, each tried on every issuer after a random history.

use std::time::Duration;

use super::aws::KEYS;
use super::world::{Cluster, World};
use crate::api::stored::Issuer;
use crate::authority::issuer::Outcome;
use crate::aws::clock::{ClockError, ClockState};
use crate::kms::Class;
use crate::signer::{Ca, Keyring};

const HISTORIES: u64 = 100;
const YEARS: Duration = Duration::from_hours(30_000);

/// Calls `check` with each issuer of each history. The last edit has had no pass in a third of them.
fn for_each_issuer(check: impl Fn(&World, &Issuer)) {
    let start = World::founded(Cluster::default());
    for seed in 0..HISTORIES {
        let mut world = start.fork(seed);
        (0..5).for_each(|_| world.step());
        for issuer in world.cluster.issuers.values() {
            check(&world, issuer);
        }
    }
}

/// One pass, in a copy of the world that `change` has altered.
fn pass(world: &World, issuer: &Issuer, change: impl FnOnce(&mut World)) -> Box<Outcome> {
    let mut world = world.fork(0);
    change(&mut world);
    let counts = world.counts(&issuer.id);
    world.run_plan(issuer, &counts).0
}

#[test]
fn a_clock_that_kms_has_not_confirmed_changes_no_ca_and_no_bundle() {
    for_each_issuer(|world, issuer| {
        let [on_time, ahead] = [Duration::ZERO, YEARS].map(|ahead| {
            pass(world, issuer, |world| {
                world.now = world.now.plus(ahead);
                world.cluster.kms.faults = [Some(Class::Unavailable); KEYS];
                world.cluster.kms.clock = ClockState::Unconfirmed;
            })
        });
        let is_same = ahead.keyring == on_time.keyring
            && ahead.status.trust_bundle == on_time.status.trust_bundle;
        world.require(is_same, || {
            format!("{} acts on a clock that is ahead", issuer.id)
        });
    });
}

#[test]
fn a_wrong_clock_signs_nothing_and_switches_to_nothing() {
    for_each_issuer(|world, issuer| {
        let outcome = pass(world, issuer, |world| {
            world.now = world.now.plus(YEARS);
            world.cluster.kms.clock = ClockState::Wrong(ClockError::Ahead);
        });
        let before = Keyring::read(&issuer.status).current;
        let chain = |ca: &Ca| ca.chain.clone();
        let is_kept = before.is_none()
            || outcome.keyring.current.as_ref().map(chain) == before.as_ref().map(chain);
        let is_stopped = outcome.cached.signer.is_err() && !outcome.readiness.ready;
        world.require(is_kept && is_stopped, || {
            format!("{} goes on with a wrong clock", issuer.id)
        });
    });
}

#[test]
fn a_disabled_key_is_neither_switched_to_nor_offered() {
    for_each_issuer(|world, issuer| {
        let named = world
            .cluster
            .kms
            .resolve(issuer.spec.key_id.as_ref().unwrap());
        let outcome = pass(world, issuer, |world| {
            world.now = world.now.plus(Duration::from_hours(2160));
            let kms = &mut world.cluster.kms;
            (kms.faults, kms.failover, kms.disabled) = ([None; KEYS], None, Some(named));
        });
        let has_it = |keyring: &Keyring| {
            let key = keyring.current.as_ref().map(Ca::fingerprint);
            key == Some(super::aws::fingerprint(named))
        };
        let before = Keyring::read(&issuer.status);
        let is_switch = before.current.is_some() && !has_it(&before);
        let is_used = has_it(&outcome.keyring) && (is_switch || outcome.cached.signer.is_ok());
        world.require(!is_used, || {
            format!("{} takes the disabled key {named}", issuer.id)
        });
    });
}
