//! Drives the issuers' planner through random histories, and checks after every step that chains
//! verify, that no root is lost or hurried, and that a namespace signs only with keys that it was given.
//!
//! The registry, the triggers and the planner are the real ones. KMS, the API server and the clock are models.
//! A history follows from its seed: `SIMULATION_SEEDS=7..8 cargo test simulation` runs one again.

mod aws;
mod certificates;
mod clock;
mod clusters;
mod crds;
mod events;
mod forgery;
mod given;
mod passes;
mod record;
mod regions;
mod reissue;
mod requests;
mod revocation;
mod roots;
mod rules;
mod sign_after;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;

use self::crds::Crds;
use self::world::{Cluster, World};

const SEEDS: Range<u64> = 0..2000;
/// Later seeds that found a fault: a root that has expired is renewed while its ConfigMap is frozen.
const SEEDS_OF_PAST_FAULTS: [u64; 3] = [3556, 5512, 5966];
/// The others run with default settings.
const ONE_IN_SO_MANY_IS_AMBIENT: u64 = 4;
const EVENTS_PER_HISTORY: usize = 10;

/// Each must come about in some history, or the rules would be checked against too little.
const SITUATIONS: [&str; 19] = [
    "CARenewed",
    "RootsInherited",
    "RootHeld",
    "RootRetired",
    "DistrustedRootInUse",
    "RotationCancelled",
    "RotationCompleted",
    "AwaitingClaims",
    "ChangeBlocked",
    "FailedOver",
    "StrayAlias",
    "Forged",
    "KeyDistrusted",
    "KeyNotAllowed",
    "CertifiedElsewhere",
    "Unsaved",
    "ParentRefused",
    "Overtaken",
    "CrdsUpdated",
];

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("SIMULATION_SEEDS").ok()?;
    let (first, end) = text
        .split_once("..")
        .expect("write SIMULATION_SEEDS as FIRST..END");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

#[test]
fn no_history_breaks_a_chain_loses_a_root_or_opens_a_claimed_key() {
    let seeds = chosen_seeds().unwrap_or(SEEDS);
    let by_default = World::founded(Cluster::default());
    let ambient = World::founded(Cluster::with_ambient_credentials());
    let [format_1, format_2] = ["v1", "v2"].map(|format| {
        World::founded(Cluster {
            crds: Crds::of_format(format),
            ..Cluster::default()
        })
    });
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let run_share = |share: usize| {
        let mut seen = Vec::new();
        for seed in seeds
            .clone()
            .chain(SEEDS_OF_PAST_FAULTS)
            .skip(share)
            .step_by(threads)
        {
            let mut world = match seed % 10 {
                _ if seed.is_multiple_of(ONE_IN_SO_MANY_IS_AMBIENT) => ambient.fork(seed),
                1 => format_1.fork(seed),
                3 => format_2.fork(seed),
                _ => by_default.fork(seed),
            };
            (0..EVENTS_PER_HISTORY).for_each(|_| world.step());
            world.settle();
            seen.append(&mut world.situations);
        }
        seen
    };
    let mut counts = BTreeMap::new();
    std::thread::scope(|scope| {
        let shares: Vec<_> = (0..threads)
            .map(|share| scope.spawn(move || run_share(share)))
            .collect();
        for situation in shares.into_iter().flat_map(|share| share.join().unwrap()) {
            *counts.entry(situation).or_insert(0) += 1;
        }
    });
    let missing: Vec<_> = SITUATIONS
        .iter()
        .filter(|name| !counts.contains_key(*name))
        .collect();
    assert!(
        missing.is_empty() || seeds != SEEDS,
        "no history came to {missing:?}, only to {counts:?}"
    );
}
