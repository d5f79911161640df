//! The replicas of a multi-Region key. Each region is planned by itself, so a lost one holds up no other.
//! KMS refuses a second replica in a region, so `ReplicateKey` can be repeated; the attempt is recorded
//! so that we know whose a replica is, and look for it on deletion.

use super::maintain::not_visible_yet;
use super::{Attempt, Draft, Flow, Halt, Need, Notice, Planner, spec};
use crate::api::condition::Readiness;
use crate::api::key::{Origin, Replica, UID_TAG};
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::kms::{self, Change, Class, KeyInfo, KeyState, ReadCall, Reply};

/// The regions whose replica is not ready, and why.
pub(super) type ReplicaProblems = Vec<(String, Halt)>;

impl<'a> Planner<'a> {
    /// The key's own region may be listed, so that one manifest serves clusters in each of them.
    fn listed_regions(&self) -> impl Iterator<Item = &'a String> {
        let home = self.home();
        let listed = self.key.spec.replica_regions.iter();
        listed.filter(move |region| Some(region.as_str()) != home)
    }

    /// `key` is the key in its own region, if that is well.
    pub(super) fn keep_replicas(&self, key: &Flow<&KeyInfo>, draft: &mut Draft) -> ReplicaProblems {
        let Draft { status, notes } = draft;
        // Until its first Ready, a new key may still give way to another cluster's.
        let is_settled = status.creation.is_none();
        let arn = status.key_arn.as_ref().filter(|_| is_settled);
        let Some(arn) = arn.filter(|arn| kms::is_multi_region(arn)) else {
            return Vec::new();
        };
        for region in self.listed_regions() {
            if !status.replicas.iter().any(|known| known.region == *region) {
                let replica = Replica::new(region, kms::in_region(arn, region));
                status.replicas.push(replica);
            }
        }
        let has_alias = status.aliases.contains(&self.key.spec.alias_name);
        let mut problems = Vec::new();
        status.replicas.retain_mut(|replica| {
            if !self.listed_regions().any(|region| *region == replica.region) {
                let message = "its region is not in replicaRegions, so it is left as it is; deletionPolicy: Delete still covers it";
                replica.report(Readiness::no(Reason::NotListed, message));
                return replica.may_be_ours();
            }
            match self.keep_replica(key, has_alias, replica, notes) {
                Ok(()) => replica.report(Readiness::yes(Reason::Issued, "the replica is ready to sign")),
                Err(halt) => {
                    if let Ok(problem) = halt.clone().into_problem() {
                        replica.report(problem.into());
                    }
                    problems.push((replica.region.clone(), halt));
                }
            }
            true
        });
        problems
    }

    /// What `Ready` says of a key that is well in its own region.
    pub(super) fn replica_readiness(
        &self,
        key: &KeyInfo,
        problems: ReplicaProblems,
    ) -> Flow<Readiness> {
        if self.listed_regions().next().is_some() && !kms::is_multi_region(&key.arn) {
            let message = format!(
                "the key signs, but has no replicas: {} was made for one region, which AWS cannot change. Only a rotation gets there: \
                 make another KMSKey with replicaRegions, and rotate the issuers to it; or remove replicaRegions",
                key.arn
            );
            return Ok(Readiness::yes(Reason::NotMultiRegion, message));
        }
        let is_new = |halt: &Halt| matches!(halt, Halt::Creating(_));
        let regions: Vec<_> = problems.iter().map(|(region, _)| region.as_str()).collect();
        let regions = regions.join(", ");
        match problems.iter().find(|(_, halt)| !is_new(halt)) {
            Some((region, halt)) => {
                let problem = halt.clone().into_problem()?;
                let message = format!(
                    "the key signs, but is not ready in {regions}; see status.replicas. In {region}: {}",
                    problem.message
                );
                Ok(Readiness::yes(Reason::ReplicaNotReady, message).caused_by(problem.cause))
            }
            None if problems.is_empty() => {
                Ok(Readiness::yes(Reason::Issued, "the key is ready to sign"))
            }
            None => Err(Halt::Creating(format!(
                "waiting for KMS to show the new replica in {regions}"
            ))),
        }
    }

    /// `has_alias` is whether the key has had the alias in its own region, which settles whose alias it is.
    fn keep_replica(
        &self,
        key: &Flow<&KeyInfo>,
        has_alias: bool,
        replica: &mut Replica,
        notes: &mut Vec<Notice>,
    ) -> Flow<()> {
        self.remember_new_alias(&replica.key_arn, &mut replica.aliases);
        if replica.origin.is_none()
            && let Some(is_repeat) = self.attempt_in(&replica.region)
        {
            return Err(self.replicate(key, is_repeat, replica, notes));
        }
        let aliased = self.describe_alias_beside(&replica.key_arn, self.alias())?;
        let found = self.find_replica(replica, notes)?;
        let other = aliased.filter(|aliased| aliased.arn != replica.key_arn);
        let found = match (found, other) {
            (Some(found), _) => found,
            (None, Some(other)) => return Err(self.alias_conflict(other, &replica.key_arn)),
            (None, None) => return Err(self.attempt_replica(key, replica)),
        };
        if let KeyState::PendingDeletion { .. } = found.state {
            spec::check_state(found)?;
        }
        // Before the alias, so that a policy reaches a replica whatever else is wrong there.
        let edits = self.send_edits(&found.arn, replica.applied.get_or_insert_default(), notes);
        Need::of_all(edits.as_ref().err())?;
        match (aliased, other) {
            (_, Some(other)) => return Err(self.alias_conflict(other, &found.arn)),
            (Some(_), None) => self.remember_alias(&mut replica.aliases),
            (None, _) if !has_alias => return Err(waits_for(key)),
            (None, _) => {
                self.check_alias_may_return(found, replica.origin, &replica.aliases)?;
                let halt = self.create_alias(found, &mut replica.aliases);
                return Err(self.unless_new(halt, &replica.creation));
            }
        }
        if found.state == KeyState::Creating {
            return Err(not_visible_yet());
        }
        spec::check_state(found)?;
        edits.map_err(|halt| self.unless_new(halt, &replica.creation))?;
        replica.creation = None;
        Ok(())
    }

    /// Looks the replica up, and settles whose it is. None if there is none, and none that KMS hides
    /// after it told us that it made one.
    pub(super) fn find_replica(
        &self,
        replica: &mut Replica,
        notes: &mut Vec<Notice>,
    ) -> Flow<Option<&'a KeyInfo>> {
        let Some(found) = self.describe(&replica.key_arn)? else {
            if self.unsettled_until(&replica.creation).is_none() {
                *replica = Replica::new(&replica.region, replica.key_arn.clone());
            } else if replica.origin.is_some() {
                return Err(not_visible_yet());
            }
            return Ok(None);
        };
        if replica.origin.is_some() {
            return Ok(Some(found));
        }
        if replica.creation.is_some() {
            let read_call = ReadCall::HasTag {
                tag: UID_TAG,
                value: self.key.uid().to_owned(),
            };
            if *self.ask(&found.arn, read_call)? == Reply::HasTag {
                // At once, since a full set of tags is about to take that one's place.
                return Err(record_creation(replica, notes));
            }
            // KMS may show a new replica before its tags.
            if let Some(until) = self.unsettled_until(&replica.creation) {
                return Err(Halt::Creating(format!(
                    "the outcome of ReplicateKey is unknown; looking for this KMSKey's tag on the replica until {until}"
                )));
            }
        }
        replica.origin = Some(Origin::Adopted);
        replica.creation = None;
        replica.applied = Some(spec::settings(&self.key.spec));
        let message = format!("adopted the replica {}; it is never deleted", found.arn);
        notes.push(Notice::normal("ReplicaAdopted", message));
        Ok(Some(found))
    }

    /// Whether this reconcile's attempt in `region` is a repeat, if it has recorded one.
    fn attempt_in(&self, region: &str) -> Option<bool> {
        let mut attempts = self.facts.attempts.iter();
        attempts.find_map(|attempt| match attempt {
            Attempt::Replica {
                region: theirs,
                is_repeat,
            } if theirs == region => Some(*is_repeat),
            Attempt::Replica { .. } | Attempt::Key => None,
        })
    }

    fn attempt_replica(&self, key: &Flow<&KeyInfo>, replica: &mut Replica) -> Halt {
        if let Err(halt) = self.replication(key, &replica.region) {
            return halt;
        }
        let is_repeat = replica.creation.replace(self.creation(true)).is_some();
        // The earlier attempt may be the one that counts, and then later edits are still to be sent.
        replica
            .applied
            .get_or_insert_with(|| spec::settings_at_creation(&self.key.spec, true));
        Need::Store(vec![Attempt::Replica {
            region: replica.region.clone(),
            is_repeat,
        }])
        .into()
    }

    /// The key to replicate, and the call. What the spec leaves out is copied from the key.
    fn replication<'k>(&self, key: &Flow<&'k KeyInfo>, region: &str) -> Flow<(&'k str, Change)> {
        let Ok(key) = key else {
            return Err(waits_for(key));
        };
        spec::check_policy(&self.key.spec)?;
        let mut new = spec::new_key(&self.key.spec, Some(self.key.uid()));
        new.description
            .get_or_insert_with(|| key.description.clone());
        if new.policy.is_none() {
            let Reply::Policy(policy) = self.ask(&key.arn, ReadCall::Policy)? else {
                let message = format!("KMS shows no policy for {}; set spec.policy", key.arn);
                return Err(Problem::new(Reason::KeyUnavailable, message).into());
            };
            new.policy = Some(policy.clone());
        }
        let primary = key.primary_arn.as_ref().unwrap_or(&key.arn);
        let region = region.to_owned();
        Ok((primary, Change::Replicate { key: new, region }))
    }

    fn replicate(
        &self,
        key: &Flow<&KeyInfo>,
        is_repeat: bool,
        replica: &mut Replica,
        notes: &mut Vec<Notice>,
    ) -> Halt {
        let reply = self
            .replication(key, &replica.region)
            .and_then(|(primary, change)| self.change(primary, change));
        match reply {
            Ok(_) => {
                replica.applied = Some(spec::settings_at_creation(&self.key.spec, true));
                record_creation(replica, notes)
            }
            Err(Halt::Kms(error)) if error.class == Class::AlreadyExists => not_visible_yet(),
            Err(Halt::Kms(error)) if error.class != Class::Unavailable && !is_repeat => {
                (replica.creation, replica.applied) = (None, None);
                error.into()
            }
            Err(halt) => halt,
        }
    }
}

fn waits_for(key: &Flow<&KeyInfo>) -> Halt {
    if let Err(Halt::Needs(_)) = key {
        return Need::Calls(Vec::new()).into();
    }
    let message = "it waits for the key to be ready in its own region; see the Ready condition";
    Problem::new(Reason::KeyUnavailable, message).into()
}

fn record_creation(replica: &mut Replica, notes: &mut Vec<Notice>) -> Halt {
    replica.origin = Some(Origin::Created);
    let message = format!("made the replica {}", replica.key_arn);
    notes.push(Notice::normal("ReplicaCreated", message));
    Need::Store(Vec::new()).into()
}
