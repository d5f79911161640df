//! One root's rotations under `signAfter`. Among all the other events, chance seldom gives a time
//! and then two changes of key.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::aws::{self, KEYS};
use super::world::{Cluster, World};
use super::{EVENTS_PER_HISTORY, chosen_seeds};
use crate::api::id::{Id, Kind};

const SEEDS: std::ops::Range<u64> = 0..150;

impl World {
    fn step_of_rotation(&mut self, id: &Id) {
        let named = self.cluster.issuers[id].spec.key_id.as_ref().unwrap();
        let named = aws::fingerprint(self.cluster.kms.resolve(named));
        let key_id = aws::arn(self.rng.usize(..KEYS));
        let time = self.now.plus(Duration::from_hours(self.pick(&[0, 500])));
        let patches = [
            json!({"keyId": key_id}),
            json!({"keyId": key_id, "rotation": {"signAfter": time.to_string()}}),
            json!({"trustBundle": {"distrustedKeys": [named.to_string()]}}),
        ];
        let what = match patches.into_iter().nth(self.rng.usize(..4)) {
            Some(patch) => self.patch(id, patch),
            None => self.pass_time(),
        };
        self.story.push(what);
        self.settle();
    }
}

#[test]
fn no_history_lets_a_time_left_over_from_one_rotation_hurry_the_next() {
    let seeds = chosen_seeds().unwrap_or(SEEDS);
    let founded = World::founded(Cluster::default());
    let id = Id::new(Kind::ClusterIssuer, None, "root");
    let mut seen = BTreeSet::new();
    for seed in seeds.clone() {
        let mut world = founded.fork(seed);
        (0..EVENTS_PER_HISTORY).for_each(|_| world.step_of_rotation(&id));
        seen.extend(world.situations);
    }
    for situation in ["RotationCancelled", "RotationCompleted"] {
        assert!(
            seen.contains(situation) || seeds != SEEDS,
            "no history came to {situation}"
        );
    }
}
