use serde_json::{Value, json};

use super::*;
use crate::api::id::Kind;
use crate::api::issuer_status::Base64;
use crate::authority::issuer::migration;
use crate::authority::testing::{Listed, issuer, observed};
use crate::pki::testing::{TestKey, at, during, profile};

fn root_until(key: &TestKey, end: &str) -> String {
    let chain = key.root(&profile("ca"), during("2030-01-01", end));
    chain.certificate().to_pem()
}

fn under_root(pem: &str) -> Value {
    let above = json!({"kind": "KMSClusterIssuer", "name": "root", "uid": "1"});
    json!({"certificate": Base64::of(pem), "chain": Base64::of(pem), "ancestors": [above]})
}

#[test]
fn a_config_map_gives_back_the_cas_and_nothing_of_the_object() {
    let pem = root_until(&TestKey::p256(), "2031-01-01");
    let cas = json!({"certificate": Base64::of(&pem), "keyArn": "arn", "spentSignAfter": "2030-02-01T00:00:00Z"});
    let mut status = cas.clone();
    status["conditions"] = observed("Issued");
    status["trustBundle"] = json!(Base64::of(&pem));
    let issuer = issuer("a/ca", json!({}), status);
    let saved = SavedKeyring::new(&issuer, &issuer.status, None, None).unwrap();

    let map = saved.to_config_map();
    assert_eq!(issuer_of(&map), Some(issuer.id.clone()));
    let read = SavedKeyring::read(&issuer.id, &map).unwrap();
    assert_eq!((&read, read.not_after), (&saved, at("2031-01-01")));
    assert_eq!(json!(read.status()), cas);

    for damaged in ["", "{}", r#"{"certificate": "bm8="}"#] {
        let status = damaged.to_owned();
        let damaged = SavedKeyring {
            status,
            ..saved.clone()
        };
        assert_eq!(damaged.status(), None, "{damaged:?}");
    }
}

#[test]
fn a_key_stays_certified_after_a_shorter_certificate_replaces_a_longer_one() {
    let key = TestKey::p256();
    let save = |end, earlier: Option<&Summary>, now| {
        let issuer = issuer("a/ca", json!({}), under_root(&root_until(&key, end)));
        let saved = SavedKeyring::new(&issuer, &issuer.status, earlier, Some(at(now)));
        saved.unwrap().summary()
    };
    let long = save("2035-01-01", None, "2030-01-01");
    let short = save("2031-01-01", Some(&long), "2030-01-02");
    assert_eq!(short.certified, long.certified);
    assert_eq!(short.not_after, at("2035-01-01"));
}

#[test]
fn every_issuer_has_a_name_of_its_own_that_kubernetes_takes() {
    let long = "n".repeat(252);
    let names = [
        Id::new(Kind::Issuer, Some("a"), "b.c"),
        Id::new(Kind::ClusterIssuer, None, "a.b.c"),
        Id::new(Kind::Issuer, Some("a"), &format!("{long}1")),
        Id::new(Kind::Issuer, Some("a"), &format!("{long}2")),
    ];
    let names = names.map(|id| config_map_name(&id));
    assert_eq!(names[0], "kms-issuer-keyring.a.b.c");
    assert_eq!(names[1], "kms-issuer-cluster-keyring.a.b.c");
    assert_eq!((names[2].len(), names[3].len()), (253, 253));
    assert_ne!(names[2], names[3]);
}

#[test]
fn an_annotation_is_migrated_only_for_an_issuer_that_needs_it() {
    let has_ca = json!({"certificate": Base64::of("any")});
    let directory = Listed {
        issuers: vec![
            issuer("a/new", json!({}), json!({})),
            issuer("a/old", json!({}), has_ca.clone()),
            issuer("old", json!({}), has_ca),
        ],
        ..Listed::default()
    };
    for (path, expected) in [
        ("a/new", true),
        ("a/old", false),
        ("a/gone", false),
        ("old", false),
        ("gone", true),
    ] {
        let id = issuer(path, json!({}), json!({})).id;
        assert_eq!(migration::is_wanted(&id, &directory), expected, "{path}");
    }
}

#[test]
fn a_tenants_annotation_cannot_tie_a_key_to_a_parent_that_never_certified_it() {
    let [real, forged] = [(); 2].map(|()| root_until(&TestKey::p256(), "2031-01-01"));
    let tenant = issuer("a/ca", json!({}), json!({}));
    let accepting = json!({"policy": {"allowedChildren": ["a/ca"]}});
    let root = issuer("root", accepting, json!({"certificate": Base64::of(&real)}));
    let directory = Listed {
        issuers: vec![tenant.clone(), root],
        ..Listed::default()
    };
    let as_retired = json!({
        "certificate": Base64::of(&forged),
        "retired": [{"certificate": Base64::of(&forged), "parent": under_root(&forged)["ancestors"][0]}],
    });
    for annotation in [under_root(&forged), as_retired] {
        let text = annotation.to_string();
        let saved = migration::keyring(&tenant.id, Some(&text), "", &directory).unwrap();
        let is_tied = saved.certified.iter().any(|one| one.under.is_some());
        assert!(!is_tied, "{annotation}");
        assert_eq!(Keyring::read(&saved.status().unwrap()).roots().count(), 1);
    }
}
