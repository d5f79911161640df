use serde_json::{Value, json};

use super::*;
use crate::api::issuer_status::Base64;
use crate::authority::testing::{Listed, issuer};
use crate::pki::testing::{TestKey, during, profile};

fn under(kind: &str, name: &str) -> Value {
    json!({"parentRef": {"kind": kind, "name": name}})
}

fn signing(ancestors: Value) -> Value {
    let root = TestKey::p256().root(&profile("ca"), during("2030-01-01", "2031-01-01"));
    json!({"certificate": Base64::of(&root.certificate().to_pem()), "ancestors": ancestors})
}

fn outcome(child: &Issuer, all: &[Issuer]) -> String {
    let directory = Listed {
        issuers: all.to_vec(),
        ..Listed::default()
    };
    match parent(child, spec::parent(child).unwrap(), &directory) {
        Ok(parent) => parent
            .ancestors
            .iter()
            .map(|above| above.uid.as_str())
            .collect::<Vec<_>>()
            .join(" < "),
        Err(problem) => format!("{}: {}", problem.reason, problem.message),
    }
}

#[test]
fn a_parent_must_exist_be_ready_and_accept_the_child() {
    let root = json!([{"kind": "KMSClusterIssuer", "name": "root", "uid": "root"}]);
    let all = vec![
        issuer(
            "root",
            json!({"policy": {"allowedChildren": ["a/mid", "sub"]}}),
            signing(json!([])),
        ),
        issuer(
            "a/mid",
            under("KMSClusterIssuer", "root"),
            signing(root.clone()),
        ),
        issuer("b/mid", under("KMSClusterIssuer", "root"), signing(root)),
        issuer("a/new", json!({}), json!({})),
        issuer("a/x", under("KMSIssuer", "y"), json!({})),
        issuer("a/y", under("KMSIssuer", "x"), json!({})),
    ];
    for (path, spec, start) in [
        ("a/leaf", under("KMSIssuer", "mid"), "a/mid < root"),
        ("sub", json!({"parentRef": {"name": "root"}}), "root"),
        (
            "a/sub",
            under("KMSClusterIssuer", "root"),
            "ParentRefused: KMSClusterIssuer root does not allow KMSIssuer a/sub",
        ),
        (
            "b/leaf",
            under("KMSIssuer", "mid"),
            "ParentRefused: KMSClusterIssuer root does not allow KMSIssuer b/mid",
        ),
        (
            "c/leaf",
            under("KMSIssuer", "mid"),
            "ParentNotReady: KMSIssuer c/mid, above this issuer, was not found",
        ),
        (
            "a/leaf",
            under("KMSIssuer", "new"),
            "ParentNotReady: the parent KMSIssuer a/new has no CA",
        ),
        (
            "a/x",
            under("KMSIssuer", "y"),
            "ParentRefused: parentRef makes a cycle (a/x -> a/y -> a/x)",
        ),
        (
            "a/me",
            under("KMSIssuer", "me"),
            "ParentRefused: parentRef makes a cycle (a/me -> a/me)",
        ),
        (
            "a/leaf",
            under("KMSIssuer", "x"),
            "ParentNotReady: the parent KMSIssuer a/x has no CA",
        ),
    ] {
        let outcome = outcome(&issuer(path, spec, json!({})), &all);
        assert!(outcome.starts_with(start), "{path}: {outcome}");
    }
}

#[test]
fn an_edit_that_closes_a_cycle_is_refused_and_spares_the_child() {
    let all = vec![
        issuer("a/root", under("KMSIssuer", "child"), signing(json!([]))),
        issuer(
            "a/child",
            under("KMSIssuer", "root"),
            signing(json!([{"kind": "KMSIssuer", "name": "root", "uid": "a/root"}])),
        ),
    ];
    assert!(outcome(&all[0], &all).contains("cycle"));
    assert_eq!(outcome(&all[1], &all), "a/root");
}

#[test]
fn the_eleventh_level_is_refused_before_any_above_it_has_a_ca() {
    let level = |n: usize| {
        let spec = n
            .checked_sub(1)
            .map_or(json!({}), |above| under("KMSIssuer", &above.to_string()));
        issuer(&format!("a/{n}"), spec, json!({}))
    };
    let all: Vec<_> = (0..60).map(level).collect();
    for (index, start) in [
        (9, "ParentNotReady"),
        (10, "LimitExceeded: a hierarchy has at most 10 levels"),
        (59, "LimitExceeded"),
    ] {
        let outcome = outcome(&all[index], &all);
        assert!(outcome.starts_with(start), "{index}: {outcome}");
    }
}
