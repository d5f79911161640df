//! Drives the planner through seeded histories: crashes, lost replies, refusals, a stale cache, edits,
//! deletion and another cluster, at any step. It checks each change as it is sent, and the end state.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::model::*;
use super::*;
use crate::api::key::Replica;
use crate::api::reason::Reason;
use crate::kms::Class;

const HISTORIES: u64 = 1000;
const STEPS: usize = 150;
const REGIONS: [&str; 2] = ["us-east-1", "ap-south-1"];

struct History {
    seed: u64,
    random: Rng,
    world: World,
    reconcile: Option<Reconcile>,
    lost_region: Option<&'static str>,
    edits: u32,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut world = World::new(json!({
            "deletionPolicy": "Delete",
            "allowedNamespaces": random.bool().then_some(["team"]),
            "replicaRegions": REGIONS[..random.usize(0..=2)],
            "policy": random.bool().then_some("{}"),
            // With none, a denied CreateKey is tried again untagged, and a lost key then needs a person.
            "tags": {"team": "a"},
        }));
        if random.u8(0..4) == 0 {
            world
                .kms
                .add_theirs(["theirs", "mrk-theirs"][random.usize(0..2)], HOME, ALIAS);
        }
        Self {
            seed,
            random,
            world,
            reconcile: None,
            lost_region: None,
            edits: 0,
        }
    }

    fn happen(&mut self) {
        let (world, random) = (&mut self.world, &mut self.random);
        let has_unknown_owner =
            |replica: &Replica| replica.creation.is_some() && replica.origin.is_none();
        match random.u16(0..300) {
            0..8 => self.reconcile = None,
            8..14 => {
                self.reconcile = None;
                world.wait(Duration::from_secs(random.u64(1..300)));
            }
            17 => world.kms.hides_tags_for = Duration::from_secs([0, 100][random.usize(0..2)]),
            14..17 => world.kms.hides_for = Duration::from_secs([0, 0, 100][random.usize(0..3)]),
            18..22 => world.issuers.use_the_key = random.bool(),
            22 => world.issuers.are_unresolved = random.bool(),
            23..25 => {
                self.lost_region = random
                    .choice([None, None, Some(HOME), Some(REGIONS[0])])
                    .unwrap()
            }
            25 => drop(
                world
                    .kms
                    .add_theirs("mrk-rival", HOME, &world.key().spec.alias_name),
            ),
            26 => self.rival_replicates(),
            // Often, while it is not known whose the replica is.
            35..60 if world.key().status.replicas.iter().any(has_unknown_owner) => {
                self.rival_replicates()
            }
            27..29 => world.delete(),
            29..35 => self.edit(),
            _ => self.step(),
        }
    }

    fn rival_replicates(&mut self) {
        let key = self.world.key();
        if let Some(id) = key
            .status
            .key_id
            .as_ref()
            .filter(|id| id.starts_with("mrk-"))
        {
            let region = REGIONS[self.random.usize(0..2)];
            self.world.kms.add_theirs(id, region, &key.spec.alias_name);
        }
    }

    fn edit(&mut self) {
        self.edits += 1;
        let (random, serial) = (&mut self.random, self.edits);
        self.world.edit(|spec| match random.u8(0..6) {
            0 => spec.description = Some(format!("edit {serial}")),
            1 => spec.tags = BTreeMap::from([("team".to_owned(), serial.to_string())]),
            2 => spec.policy = Some(format!(r#"{{"Id": "{serial}"}}"#)),
            3 => spec.alias_name = format!("alias/edit-{serial}"),
            4 => spec.deletion_policy = Some(["Retain", "Delete"][random.usize(0..2)].to_owned()),
            _ => {
                spec.replica_regions = REGIONS
                    .iter()
                    .filter(|_| random.bool())
                    .map(ToString::to_string)
                    .collect()
            }
        });
    }

    fn step(&mut self) {
        let mut reconcile = self.reconcile.take().unwrap_or_else(|| {
            let stale = self
                .world
                .versions
                .iter()
                .rev()
                .take(self.random.usize(1..4))
                .next_back();
            self.world.begin(stale.unwrap().clone())
        });
        let mut step = self.world.plan(&reconcile);
        if let Step::Call(requests) = &mut step {
            assert!(
                !requests.is_empty(),
                "seed {}: it waits for nothing",
                self.seed
            );
            self.random.shuffle(requests);
            self.check(&reconcile, &requests[0]);
        }
        let (random, lost_region) = (&mut self.random, self.lost_region);
        let mut mishap = |request: &Request| match random.u8(0..40) {
            _ if request.region.as_deref() == lost_region => {
                Some(Mishap::Refused(Class::Unavailable))
            }
            0..3 => Some(Mishap::ReplyLost),
            3 => random
                .choice([
                    Class::Unavailable,
                    Class::Throttled,
                    Class::Denied,
                    Class::NoCredentials,
                ])
                .map(Mishap::Refused),
            _ => None,
        };
        self.reconcile = self
            .world
            .carry_out(&mut reconcile, step, &mut mishap)
            .then_some(reconcile);
    }

    fn check(&self, reconcile: &Reconcile, request: &Request) {
        let (seed, kms) = (self.seed, &self.world.kms);
        let Call::Change(change) = &request.call else {
            return;
        };
        let target = kms.keys.iter().find(|key| key.info.arn == request.key_id);
        match change {
            Change::CreateKey { .. } => assert!(
                !kms.keys.iter().any(|key| key.is_ours),
                "seed {seed}: a second key"
            ),
            Change::Replicate { key, .. } => {
                let wanted = reconcile
                    .key
                    .spec
                    .policy
                    .as_ref()
                    .unwrap_or(&target.unwrap().policy);
                assert_eq!(
                    key.policy.as_ref(),
                    Some(wanted),
                    "seed {seed}: a replica's policy"
                );
            }
            Change::ScheduleDeletion { .. } => {
                let target = target.unwrap();
                assert!(target.is_ours, "seed {seed}: an adopted key is destroyed");
                assert!(
                    !self.world.issuers.use_the_key,
                    "seed {seed}: a key in use is destroyed"
                );
                let is_wanted = reconcile.key.metadata.deletion_timestamp.is_some()
                    && given(&reconcile.key.spec.deletion_policy) == Some("Delete");
                let was_ever_ready = self
                    .world
                    .versions
                    .iter()
                    .any(|key| key.ready().is_some_and(|ready| ready.is_true()));
                assert!(
                    is_wanted || !was_ever_ready,
                    "seed {seed}: a key is destroyed unasked"
                );
                let is_live_replica = |key: &ModelKey| {
                    key.is_ours
                        && key.info.id == target.info.id
                        && key.region() != HOME
                        && !key.is_scheduled()
                };
                assert!(
                    target.region() != HOME || !kms.keys.iter().any(is_live_replica),
                    "seed {seed}: the key goes before its replica"
                );
            }
            _ => {}
        }
    }

    /// With no more trouble, the KMSKey must get where its spec says. Gives the reason that it ends with.
    fn settle(&mut self) -> String {
        let (seed, world) = (self.seed, &mut self.world);
        (world.issuers, world.kms.hides_for) = (Issuers::default(), Duration::ZERO);
        world.kms.hides_tags_for = Duration::ZERO;
        let mut reason = String::new();
        for _ in 0..3 {
            world.wait(SETTLE_TIME * 2);
            if !world.is_gone {
                reason = world.reconcile();
            }
        }
        let (key, kms) = (world.key(), &world.kms);
        let ours = || kms.keys.iter().filter(|key| key.is_ours);
        assert!(
            ours().filter(|key| key.region() == HOME).count() <= 1,
            "seed {seed}: a second key"
        );
        if key.metadata.deletion_timestamp.is_some() {
            assert!(
                world.is_gone,
                "seed {seed}: deletion hangs on {:?}",
                key.ready()
            );
            return "gone".to_owned();
        }
        let aliased = kms
            .find(HOME, &key.spec.alias_name)
            .map(|index| &kms.keys[index]);
        if let (Some(aliased), Some(_)) = (aliased, &key.spec.allowed_namespaces) {
            let target = key
                .status
                .alias_target
                .as_ref()
                .and_then(|target| target.key_id.as_ref());
            assert_eq!(
                target.or(key.status.key_id.as_ref()),
                Some(&aliased.info.id),
                "seed {seed}: the alias's key is not claimed"
            );
        }
        if reason != Reason::Issued.as_str() {
            let has_rival = kms.keys.iter().any(|key| key.info.id == "mrk-rival");
            let is_single = reason == Reason::NotMultiRegion.as_str()
                && aliased.is_some_and(|key| key.info.primary_arn.is_none());
            assert!(
                has_rival || is_single,
                "seed {seed}: it ends with {:?}",
                key.ready()
            );
            return reason;
        }
        for region in key
            .spec
            .replica_regions
            .iter()
            .map(String::as_str)
            .chain([HOME])
        {
            let member = &kms.keys[kms.find(region, &key.spec.alias_name).unwrap()];
            assert_eq!(
                Some(&member.info.id),
                key.status.key_id.as_ref(),
                "seed {seed}: the alias in {region}"
            );
            if member.is_ours {
                let is_as_specified = key
                    .spec
                    .description
                    .as_ref()
                    .is_none_or(|text| *text == member.info.description)
                    && key
                        .spec
                        .policy
                        .as_ref()
                        .is_none_or(|policy| *policy == member.policy)
                    && key.spec.tags.get("team") == member.tags.get("team");
                assert!(
                    is_as_specified,
                    "seed {seed}: {member:?} for {:?}",
                    key.spec
                );
            }
        }
        reason
    }

    /// A KMSKey that went under `Delete` leaves nothing of its own behind.
    fn check_leaks(&self) {
        let world = &self.world;
        let is_delete = |key: &Key| given(&key.spec.deletion_policy) == Some("Delete");
        if world.is_gone && is_delete(&world.key()) {
            let leaked = world
                .kms
                .keys
                .iter()
                .find(|key| key.is_ours && !key.is_scheduled());
            assert!(
                leaked.is_none(),
                "seed {}: {leaked:?} is left behind",
                self.seed
            );
        }
    }
}

#[test]
fn no_history_makes_a_second_key_or_destroys_one_that_is_adopted_or_in_use() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..HISTORIES {
        let mut history = History::new(seed);
        for _ in 0..STEPS {
            if !history.world.is_gone {
                history.happen();
            }
        }
        seen.insert(history.settle());
        history.check_leaks();
        seen.extend(history.world.notes.iter().map(ToString::to_string));
    }
    let outcomes = [
        "gone",
        "Issued",
        "AliasConflict",
        "NotMultiRegion",
        "KeyCreated",
        "KeyAdopted",
        "KeyUpdated",
        "KeyRetained",
        "DeletionScheduled",
        "ReplicaCreated",
        "ReplicaAdopted",
    ];
    for outcome in outcomes {
        assert!(seen.contains(outcome), "no history came to {outcome}");
    }
}
