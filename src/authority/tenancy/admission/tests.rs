use serde_json::{Value, json};

use super::*;
use crate::api::issuer_status::Base64;
use crate::authority::key_name::KeyLookupState;
use crate::authority::testing::{Listed, issuer, observed, stored};
use crate::pki::testing::{TestKey, during, profile};

const ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/1234";

fn verdict(
    spec: Value,
    key: &TestKey,
    claims: &[&Claim],
    ambient_allowed: bool,
    is_established: bool,
) -> &'static str {
    let key = KeyRef {
        arn: ARN.to_owned(),
        signing: key.signing.clone(),
    };
    let Some(wanted) = KeyUse::new(
        &issuer("team/ca", spec, json!({})),
        &key,
        true,
        ambient_allowed,
    ) else {
        return "";
    };
    let directory = Listed {
        claims: claims.iter().copied().cloned().collect(),
        ..Listed::default()
    };
    let admitted = if is_established {
        admit(&wanted, &directory).map(drop)
    } else {
        admit_new(&wanted, Some(ARN), &directory)
    };
    admitted.map_or_else(|problem| problem.reason.as_str(), |()| "")
}

fn cluster(key_id: &str, status: Value, lookup_state: KeyLookupState) -> Claim {
    Claim::of_cluster_issuer(
        &issuer("root", json!({"keyId": key_id}), status),
        lookup_state,
    )
}

#[test]
fn a_claimed_key_needs_a_kmskey_that_lists_the_namespace() {
    let pair = TestKey::p256();
    let (key, fingerprint) = (&pair, pair.public().fingerprint());
    let known = json!({"keyId": "other-name", "publicKeySHA256": fingerprint.to_string(), "conditions": observed("Issued")});
    let listing = |namespaces| {
        Claim::of_key(
            &stored(
                "KMSKey",
                "k",
                json!({"aliasName": "alias/k", "allowedNamespaces": namespaces}),
                known.clone(),
            ),
            KeyLookupState::Answered,
            None,
        )
        .unwrap()
    };
    let (ours, theirs, nobody) = (
        listing(json!(["team"])),
        listing(json!(["other"])),
        listing(json!([])),
    );
    let held = cluster("alias/root", known.clone(), KeyLookupState::Answered);
    let pem = pair
        .root(&profile("ca"), during("2030-01-01", "2031-01-01"))
        .certificate()
        .to_pem();
    let root = Base64::of(&pem);
    let trusting = |name| {
        let spec = json!({"keyId": "alias/root", "commonName": name, "trustBundle": {"additionalRoots": pem}});
        Claim::of_cluster_issuer(
            &issuer("root", spec, json!({"conditions": observed("Issued")})),
            KeyLookupState::Answered,
        )
    };
    let (restored, partner) = (trusting("ca"), trusting("another CA"));
    let retired = cluster(
        "alias/root",
        json!({"retired": [{"certificate": root}], "conditions": observed("Issued")}),
        KeyLookupState::Answered,
    );
    let with_moved_alias = |namespaces| {
        let spec = json!({"aliasName": "alias/k", "allowedNamespaces": namespaces});
        let status = json!({"aliasTarget": {"publicKeySHA256": fingerprint.to_string()}});
        Claim::of_key(
            &stored("KMSKey", "k", spec, status),
            KeyLookupState::Answered,
            None,
        )
        .unwrap()
    };
    let (closing, not_granting) = (
        with_moved_alias(json!(["other"])),
        with_moved_alias(json!(["team"])),
    );

    for (index, (claims, ambient_allowed, reason)) in [
        (&[][..], true, ""),
        (&[], false, "KeyNotAllowed"),
        (&[&ours], false, ""),
        (&[&theirs], true, "KeyNotAllowed"),
        (&[&nobody], true, "KeyNotAllowed"),
        (&[&held], true, "KeyNotAllowed"),
        (&[&retired], true, "KeyNotAllowed"),
        (&[&restored], true, "KeyNotAllowed"),
        (&[&partner], true, ""),
        (&[&closing], true, "KeyNotAllowed"),
        (&[&not_granting], true, ""),
        (&[&not_granting, &held], true, "KeyNotAllowed"),
        (&[&held, &theirs, &ours], true, ""),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(
            verdict(
                json!({"keyId": "alias/mine"}),
                key,
                claims,
                ambient_allowed,
                true
            ),
            reason,
            "row {index}"
        );
        let own_secret = json!({"keyId": "alias/mine", "credentialsSecretRef": {"name": "aws"}});
        assert_eq!(
            verdict(own_secret, key, claims, ambient_allowed, true),
            "",
            "row {index} with its own Secret"
        );
    }
}

#[test]
fn a_claimant_that_has_not_found_its_key_holds_up_only_what_may_be_that_key() {
    let key = &TestKey::p256();
    for (key_id, lookup_state, if_new, if_established) in [
        ("alias/root", KeyLookupState::NotYet, "AwaitingClaims", ""),
        ("alias/root", KeyLookupState::Outage, "AwaitingClaims", ""),
        (
            "arn:aws:kms:us-east-1:111122223333:alias/root",
            KeyLookupState::Outage,
            "",
            "",
        ),
        ("5678", KeyLookupState::Outage, "", ""),
        ("alias/root", KeyLookupState::Answered, "", ""),
        (
            "alias/mine",
            KeyLookupState::Answered,
            "KeyNotAllowed",
            "KeyNotAllowed",
        ),
        (
            "1234",
            KeyLookupState::Answered,
            "KeyNotAllowed",
            "KeyNotAllowed",
        ),
    ] {
        let claim = cluster(key_id, json!({}), lookup_state);
        let when = |is_established| {
            verdict(
                json!({"keyId": "alias/mine"}),
                key,
                &[&claim],
                true,
                is_established,
            )
        };
        assert_eq!(
            (when(false), when(true)),
            (if_new, if_established),
            "{key_id} {lookup_state:?}"
        );
    }
}
