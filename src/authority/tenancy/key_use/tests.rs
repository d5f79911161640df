use serde_json::json;

use super::*;
use crate::authority::testing::{issuer, observed, stored};

#[test]
fn an_issuer_uses_the_key_that_it_signs_with_stages_or_names() {
    const ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/1234";
    let key = stored(
        "KMSKey",
        "k",
        json!({"aliasName": "alias/ca"}),
        json!({"keyId": "1234", "publicKeySHA256": "aa".repeat(32)}),
    );
    let resolved =
        |byte: &str| json!({"publicKeySHA256": byte.repeat(32), "conditions": observed("Issued")});
    for (key_id, status, is_user) in [
        ("alias/ca", json!({}), true),
        ("1234", json!({}), true),
        ("alias/next", json!({"keyArn": ARN}), true),
        (
            "alias/next",
            json!({"rotation": {"keyArn": ARN, "stagedAt": "", "signsAt": ""}}),
            true,
        ),
        ("alias/other-name", resolved("aa"), true),
        ("alias/ca", resolved("bb"), false),
        ("alias/next", json!({"retired": [{"keyArn": ARN}]}), false),
    ] {
        assert_eq!(
            uses(
                &issuer("team/ca", json!({"keyId": key_id}), status.clone()),
                &key
            ),
            is_user,
            "{key_id} {status}"
        );
    }
}

#[test]
fn an_alias_is_unresolved_until_kms_answers_or_refuses() {
    let (alias, nothing) = (json!({"keyId": "alias/other"}), json!({}));
    let resolved =
        json!({"conditions": observed("KMSUnavailable"), "publicKeySHA256": "bb".repeat(32)});
    let from_go = json!({"certificate": "Cg=="});
    for (spec, status, lookup_state, expected) in [
        (&alias, &nothing, KeyLookupState::NotYet, true),
        (&alias, &nothing, KeyLookupState::Outage, true),
        (&alias, &resolved, KeyLookupState::Outage, false),
        (&alias, &nothing, KeyLookupState::NoCredentials, false),
        (&alias, &from_go, KeyLookupState::NoCredentials, true),
        (&alias, &from_go, KeyLookupState::Answered, false),
        (
            &json!({"keyId": "5678"}),
            &nothing,
            KeyLookupState::NotYet,
            false,
        ),
    ] {
        let issuer = issuer("team/ca", spec.clone(), status.clone());
        assert_eq!(
            is_unresolved(&issuer, lookup_state),
            expected,
            "{spec} {status} {lookup_state:?}"
        );
    }
}

#[test]
fn an_unresolved_alias_may_be_any_key_of_its_region() {
    const ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/1234";
    for (spec, default_region, may_use) in [
        (json!({"keyId": "alias/other"}), Some("eu-west-1"), true),
        (json!({"keyId": "alias/other"}), None, true),
        (json!({"keyId": "alias/other"}), Some("us-east-1"), false),
        (
            json!({"keyId": "alias/other", "region": "us-east-1"}),
            Some("eu-west-1"),
            false,
        ),
        (
            json!({"keyId": "arn:aws:kms:us-east-1:111122223333:alias/other"}),
            Some("eu-west-1"),
            false,
        ),
    ] {
        let issuer = issuer("team/ca", spec.clone(), json!({}));
        assert_eq!(
            may_turn_out_to_use(&issuer, ARN, default_region),
            may_use,
            "{spec} {default_region:?}"
        );
    }
}

#[test]
fn the_controller_looks_for_a_roles_key_in_the_roles_account() {
    let role = Some("arn:aws-cn:iam::444455556666:role/ca");
    for (role, key_id, expected) in [
        (
            role,
            "alias/ca",
            "arn:aws-cn:kms:cn-north-1:444455556666:alias/ca",
        ),
        (
            role,
            "1234",
            "arn:aws-cn:kms:cn-north-1:444455556666:key/1234",
        ),
        (
            role,
            "arn:aws:kms:eu-west-1:1:key/1234",
            "arn:aws:kms:eu-west-1:1:key/1234",
        ),
        (None, "alias/ca", "alias/ca"),
    ] {
        assert_eq!(in_account_of(role, Some("cn-north-1"), key_id), expected);
    }
}
