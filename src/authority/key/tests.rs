use std::time::Duration;

use serde_json::json;

use super::model::*;
use super::*;
use crate::api::id::{Id, Kind};
use crate::api::key::{AliasTarget, Origin, UID_TAG};
use crate::authority::key_name::KeyLookupState;
use crate::kms::{Class, KeyState};

const ROLE: &str = "arn:aws:iam::111122223333:role/keys";
/// SHA-256 of `theirs`, which the model gives as that key's public half.
const THEIR_FINGERPRINT: &str = "4c55a8552a2c7261f61f798c2265e6f13358f326ae5b934096ff16bd15e62c33";
const EAST: &str = "us-east-1";
const SOUTH: &str = "ap-south-1";

fn is_create(request: &Request) -> bool {
    matches!(request.call, Call::Change(Change::CreateKey { .. }))
}

fn is_replicate(request: &Request) -> bool {
    matches!(request.call, Call::Change(Change::Replicate { .. }))
}

fn refuse(class: Class, is_hit: impl Fn(&Request) -> bool) -> impl Fn(&Request) -> Option<Mishap> {
    move |request| is_hit(request).then_some(Mishap::Refused(class))
}

fn lose_reply(is_hit: fn(&Request) -> bool) -> impl Fn(&Request) -> Option<Mishap> {
    move |request| is_hit(request).then_some(Mishap::ReplyLost)
}

fn lose_region(region: &str) -> impl Fn(&Request) -> Option<Mishap> {
    refuse(Class::Unavailable, move |request| {
        request.region.as_deref() == Some(region)
    })
}

fn scheduled(world: &World) -> Vec<&str> {
    let is_deletion =
        |request: &&Request| matches!(request.call, Call::Change(Change::ScheduleDeletion { .. }));
    world
        .calls
        .iter()
        .filter(is_deletion)
        .filter_map(|request| request.region.as_deref())
        .collect()
}

fn their_key() -> Option<AliasTarget> {
    Some(AliasTarget {
        key_id: Some("theirs".to_owned()),
        public_key_sha256: Some(THEIR_FINGERPRINT.to_owned()),
    })
}

#[test]
fn a_new_key_costs_four_writes_and_an_idle_one_none() {
    let mut world = World::new(json!({"allowedNamespaces": ["team"]}));
    assert_eq!(world.reconcile(), "Issued");
    assert_eq!(
        (world.api_calls, world.calls.len(), &world.notes[..]),
        (4, 5, &["KeyCreated"][..])
    );
    assert_eq!(world.reconcile(), "Issued");
    assert_eq!((world.api_calls, world.calls.len()), (4, 6));
}

#[test]
fn adoption_costs_two_writes_and_changes_nothing_in_kms() {
    let mut world = World::new(json!({"description": "ours", "policy": "{}"}));
    world.kms.add_theirs("theirs", HOME, ALIAS);
    assert_eq!(world.reconcile(), "Issued");
    assert_eq!(
        (world.api_calls, world.key().status.origin),
        (2, Some(Origin::Adopted))
    );
    assert!(
        world
            .calls
            .iter()
            .all(|request| matches!(request.call, Call::Ask(_)))
    );
}

#[test]
fn a_cached_object_never_leads_to_a_change_in_kms() {
    let mut world = World::new(json!({"deletionPolicy": "Delete"}));
    world.reconcile();
    world.edit(|spec| spec.description = Some("edited".to_owned()));
    let mut reconcile = world.begin(world.key());
    let describe = world.plan(&reconcile);
    world.carry_out(&mut reconcile, describe, &mut |_| None);
    assert_eq!(world.plan(&reconcile), Step::Reread);
    world.delete();
    assert_eq!(world.plan(&world.begin(world.key())), Step::Reread);
}

#[test]
fn a_lost_key_is_looked_for_until_kms_must_have_shown_it() {
    let mut world = World::new(json!({}));
    assert_eq!(
        world.pass_with(refuse(Class::Unavailable, is_create)),
        "KMSUnavailable"
    );
    world.wait(SETTLE_TIME);
    assert_eq!(world.reconcile(), "Creating");
    world.wait(Duration::from_secs(1));
    assert_eq!(
        (world.reconcile().as_str(), world.kms.keys.len()),
        ("Issued", 1)
    );
}

#[test]
fn a_role_that_may_not_tag_gets_an_untagged_key_and_no_second_after_a_lost_reply() {
    let mut world = World::new(json!({}));
    world.pass_with(|request| match &request.call {
        Call::Change(Change::CreateKey { key, .. }) if key.tags.contains_key(UID_TAG) => {
            Some(Mishap::Refused(Class::Denied))
        }
        Call::Change(_) => Some(Mishap::ReplyLost),
        Call::Ask(_) => None,
    });
    world.wait(SETTLE_TIME * 2);
    assert_eq!(
        (world.reconcile().as_str(), world.kms.keys.len()),
        ("KeyUnavailable", 1)
    );
}

#[test]
fn a_crd_that_prunes_the_attempt_stops_the_call() {
    let mut world = World::new(json!({}));
    let mut reconcile = world.begin(world.key());
    let (write, attempts) = loop {
        match world.plan(&reconcile) {
            Step::Store { write, attempts } => break (write, attempts),
            step => assert!(world.carry_out(&mut reconcile, step, &mut |_| None)),
        }
    };
    reconcile
        .facts
        .status_was_stored(&write.status, &KeyStatus::default(), attempts);
    assert!(
        matches!(world.plan(&reconcile), Step::Finish { readiness, .. } if readiness.reason.as_str() == "OutdatedCRDs")
    );
}

#[test]
fn the_list_claims_the_aliased_key_whatever_else_is_wrong() {
    type Row = (&'static str, fn(&mut World), fn(&Request) -> Option<Mishap>);
    let rows: [Row; 9] = [
        (
            "KeyMismatch",
            |world| world.edit(|spec| spec.customer_master_key_spec = "RSA_2048".to_owned()),
            |_| None,
        ),
        (
            "InvalidSpec",
            |world| world.edit(|spec| spec.policy = Some("{".to_owned())),
            |_| None,
        ),
        (
            "AliasInUse",
            |world| world.alias_holder = Some(Id::new(Kind::Key, None, "first")),
            |_| None,
        ),
        (
            "OutdatedCRDs",
            |world| world.has_outdated_crds = true,
            |_| None,
        ),
        (
            "AliasConflict",
            |world| {
                world.kms.add_theirs("first", HOME, ALIAS);
                world.reconcile();
                world.kms.add_theirs("theirs", HOME, ALIAS);
            },
            |_| None,
        ),
        (
            "Deleting",
            |world| {
                world.write(|key| key.metadata.finalizers = Some(vec!["another".to_owned()]));
                world.delete();
            },
            |_| None,
        ),
        (
            "KeyUnavailable",
            |_| {},
            |request| {
                matches!(
                    request.call,
                    Call::Ask(ReadCall::Describe | ReadCall::Probe)
                )
                .then_some(Mishap::Refused(Class::Denied))
            },
        ),
        (
            "CredentialsUnavailable",
            |world| world.edit(|spec| spec.role_arn = Some(ROLE.to_owned())),
            |request| {
                (request.caller == Caller::Spec).then_some(Mishap::Refused(Class::NoCredentials))
            },
        ),
        (
            "KMSUnavailable",
            |world| world.write(|key| key.status.alias_target = their_key()),
            |_| Some(Mishap::Refused(Class::Unavailable)),
        ),
    ];
    for (reason, prepare, mishap) in rows {
        let mut world = World::new(json!({"allowedNamespaces": ["team"]}));
        world.kms.add_theirs("theirs", HOME, ALIAS);
        prepare(&mut world);
        assert_eq!(world.pass_with(mishap), reason);
        assert_eq!(world.key().status.alias_target, their_key(), "{reason}");
    }
}

#[test]
fn a_key_is_adopted_but_never_made_with_only_the_rights_to_sign() {
    let only_signing = |request: &Request| {
        let is_allowed = matches!(
            request.call,
            Call::Ask(ReadCall::Probe | ReadCall::PublicKey)
        );
        (!is_allowed).then_some(Mishap::Refused(Class::Denied))
    };
    let mut world = World::new(json!({"allowedNamespaces": ["team"]}));
    assert_eq!(world.pass_with(only_signing), "KeyUnavailable");
    assert_eq!(world.key().status.creation, None);

    let theirs = world.kms.add_theirs("theirs", HOME, ALIAS);
    assert_eq!(world.pass_with(only_signing), "Issued");
    assert_eq!(
        world.key().status.origin,
        Some(crate::api::key::Origin::Adopted)
    );

    world.kms.keys[theirs].info.state = KeyState::Disabled;
    assert_eq!(world.pass_with(only_signing), "KeyUnavailable");
}

#[test]
fn a_key_that_is_pending_deletion_is_claimed_by_its_id() {
    let mut world =
        World::new(json!({"allowedNamespaces": [], "customerMasterKeySpec": "RSA_2048"}));
    let theirs = world.kms.add_theirs("theirs", HOME, ALIAS);
    world.kms.keys[theirs].info.state = KeyState::PendingDeletion { unix_time: None };
    world.reconcile();
    let by_id = AliasTarget {
        key_id: Some("theirs".to_owned()),
        public_key_sha256: None,
    };
    assert_eq!(world.key().status.alias_target, Some(by_id));
}

#[test]
fn only_an_outage_leaves_the_alias_unresolved() {
    for (role, class, lookup_state) in [
        (None, Class::Denied, KeyLookupState::Answered),
        (None, Class::Throttled, KeyLookupState::Outage),
        (None, Class::NoCredentials, KeyLookupState::Outage),
        (Some(ROLE), Class::Denied, KeyLookupState::Answered),
        (Some(ROLE), Class::Unavailable, KeyLookupState::Outage),
    ] {
        let mut world = World::new(json!({"allowedNamespaces": [], "roleArn": role}));
        let mut reconcile = world.begin(world.key());
        assert_eq!(
            alias_lookup(&reconcile.key, &reconcile.facts, &world.issuers),
            None
        );
        while let step @ Step::Call(_) = world.plan(&reconcile) {
            world.carry_out(&mut reconcile, step, &mut refuse(class, |_| true));
        }
        let found = alias_lookup(&reconcile.key, &reconcile.facts, &world.issuers).unwrap();
        assert_eq!(found.lookup_state, lookup_state, "{role:?} {class:?}");
    }
}

#[test]
fn deletion_waits_for_issuers_that_use_the_key_or_may() {
    for issuers in [
        Issuers {
            use_the_key: true,
            are_unresolved: false,
        },
        Issuers {
            use_the_key: false,
            are_unresolved: true,
        },
    ] {
        let mut world = World::new(json!({"deletionPolicy": "Delete", "replicaRegions": [EAST]}));
        world.reconcile();
        world.delete();
        world.issuers = issuers;
        assert_eq!(
            (world.reconcile().as_str(), scheduled(&world).len()),
            ("InUse", 0),
            "{:?}",
            world.issuers
        );
    }
}

#[test]
fn a_replica_copies_what_the_spec_leaves_out_from_the_key() {
    let mut world = World::new(json!({"replicaRegions": [HOME, EAST]}));
    let primary = world.kms.add_theirs("mrk-theirs", HOME, ALIAS);
    world.kms.keys[primary].info.description = "their words".to_owned();
    assert_eq!(world.reconcile(), "Issued");
    let replica = &world.kms.keys[world.kms.find(EAST, ALIAS).unwrap()];
    assert_eq!(
        (replica.policy.as_str(), replica.info.description.as_str()),
        ("theirs", "their words")
    );
    assert_eq!(world.key().status.replicas.len(), 1);
}

#[test]
fn a_lost_reply_does_not_make_another_clusters_replica_ours() {
    for is_theirs in [false, true] {
        let mut world = World::new(json!({"replicaRegions": [EAST]}));
        if is_theirs {
            world.pass_with(refuse(Class::Unavailable, is_replicate));
            world.kms.add_theirs("mrk-0", EAST, ALIAS);
        } else {
            world.kms.hides_tags_for = SETTLE_TIME / 2;
            world.pass_with(lose_reply(is_replicate));
        }
        assert_eq!(world.reconcile(), "Creating");
        world.wait(SETTLE_TIME + Duration::from_secs(1));
        assert_eq!(world.reconcile(), "Issued");
        let origin = if is_theirs {
            Origin::Adopted
        } else {
            Origin::Created
        };
        assert_eq!(world.key().status.replicas[0].origin, Some(origin));
    }
}

#[test]
fn every_region_is_asked_at_once_and_a_lost_one_stops_no_edit_elsewhere() {
    for (lost, reason) in [(HOME, "KMSUnavailable"), (EAST, "ReplicaNotReady")] {
        let mut world =
            World::new(json!({"allowedNamespaces": [], "replicaRegions": [EAST, SOUTH]}));
        world.reconcile();
        world.edit(|spec| spec.description = Some("edited".to_owned()));
        assert!(
            matches!(world.plan(&world.begin(world.key())), Step::Call(requests) if requests.len() == 3)
        );
        assert_eq!(world.pass_with(lose_region(lost)), reason);
        for key in &world.kms.keys {
            assert_eq!(
                key.info.description == "edited",
                key.region() != lost,
                "{lost} is lost: {key:?}"
            );
        }
    }
}

#[test]
fn the_key_is_scheduled_after_every_replica_that_it_made_listed_or_not() {
    let mut world =
        World::new(json!({"deletionPolicy": "Delete", "replicaRegions": [EAST, SOUTH]}));
    world.reconcile();
    world.edit(|spec| spec.replica_regions.clear());
    assert_eq!(
        (world.reconcile().as_str(), scheduled(&world).len()),
        ("Issued", 0)
    );
    world.delete();
    assert_eq!(world.pass_with(lose_region(EAST)), "DeletionFailed");
    assert_eq!(scheduled(&world), [SOUTH]);
    world.reconcile();
    assert_eq!(
        (scheduled(&world), world.is_gone),
        (vec![SOUTH, EAST, HOME], true)
    );
    assert!(world.kms.aliases.is_empty());
}
