use serde_json::json;

use super::*;
use crate::authority::testing::{issuer, stored};

fn at_version(mut issuer: Issuer, version: u32) -> Option<Arc<Issuer>> {
    issuer.metadata.resource_version = Some(version.to_string());
    Some(Arc::new(issuer))
}

fn add(registry: &Registry, issuer: Issuer) -> Id {
    let id = issuer.id.clone();
    registry.set_issuer(&id, at_version(issuer, 1), Source::Watch);
    id
}

#[test]
fn an_older_version_never_replaces_a_newer_one_unless_a_fresh_list_has_it() {
    let (registry, ca) = (Registry::default(), issuer("a/ca", json!({}), json!({})));
    for (version, source, expected) in [
        (Some(5), Source::Reply, None),
        (Some(9), Source::Watch, Some("9")),
        (Some(11), Source::Reply, Some("11")),
        (Some(10), Source::Watch, Some("11")),
        (Some(3), Source::FreshList, Some("3")),
        (None, Source::Watch, None),
        (Some(12), Source::Reply, None),
    ] {
        registry.set_issuer(
            &ca.id,
            version.and_then(|version| at_version(ca.clone(), version)),
            source,
        );
        let known = registry
            .issuer(&ca.id)
            .and_then(|known| known.metadata.resource_version.clone());
        assert_eq!(known.as_deref(), expected, "{version:?} {source:?}");
    }
}

#[test]
fn a_claim_wakes_only_the_issuers_of_its_key() {
    let (registry, woken) = (Registry::default(), Arc::new(Mutex::new(Vec::new())));
    for n in 0..400 {
        add(
            &registry,
            issuer(
                &format!("a/{n}"),
                json!({"keyId": format!("alias/{n}")}),
                json!({}),
            ),
        );
    }
    let heard = woken.clone();
    registry.subscribe(move |_, change| {
        if let Change::Claim(id) = change {
            heard.lock().push(id.path());
        }
    });
    let spec = json!({"aliasName": "alias/7", "allowedNamespaces": ["b"]});
    let key: Key = stored("KMSKey", "k", spec, json!({}));
    registry.set_key(&key.id.clone(), Some(Arc::new(key)), Source::Watch);
    assert_eq!(*woken.lock(), ["a/7"]);
}

#[test]
fn children_share_one_compiled_policy() {
    let registry = Registry::default();
    let id = add(
        &registry,
        issuer(
            "root",
            json!({"policy": {"deniedDNSNames": ["a.test"]}}),
            json!({}),
        ),
    );
    let policy = || registry.policy(&registry.issuer(&id).unwrap()).unwrap();
    assert!(Arc::ptr_eq(&policy(), &policy()));
}

#[test]
fn a_version_and_a_generation_that_a_restore_gave_out_again_bring_their_own_policy() {
    let registry = Registry::default();
    let denying = |name| {
        issuer(
            "ca",
            json!({"policy": {"deniedDNSNames": [name]}}),
            json!({}),
        )
    };
    let id = add(&registry, denying("before.test"));
    let policy = || registry.policy(&registry.issuer(&id).unwrap()).unwrap();
    let before = policy();
    registry.set_issuer(&id, at_version(denying("after.test"), 1), Source::FreshList);
    assert_ne!(policy(), before);
}

/// An issuer that is charged about this much.
fn costing(path: &str, kib: usize, is_ready: bool) -> Issuer {
    let status = if is_ready { "True" } else { "False" };
    let conditions = json!([{"type": "Ready", "status": status}]);
    let mut issuer = issuer(path, json!({}), json!({"conditions": conditions}));
    issuer.bytes = (kib << 10) / 2;
    issuer
}

fn set_aside(registry: &Registry) -> Vec<String> {
    let ids = registry.ids(Kind::Issuer).into_iter();
    let ids = ids.filter(|id| registry.issuer(id).unwrap().is_set_aside());
    ids.map(|id| id.path()).collect()
}

#[test]
fn an_issuer_past_its_namespaces_room_is_set_aside_until_there_is_room() {
    let registry = Registry::default();
    let large = |path| costing(path, 20_000, false);
    let ids = ["a/1", "a/2", "a/3"].map(|path| add(&registry, large(path)));
    let third = || registry.issuer(&ids[2]).unwrap();
    assert_eq!(set_aside(&registry), ["a/3"]);
    assert!(!registry.has_room_for(&third()));

    registry.set_issuer(&ids[0], None, Source::Watch);
    assert!(registry.has_room_for(&third()));
    registry.set_issuer(&ids[2], at_version(large("a/3"), 1), Source::Reply);
    assert!(!third().is_set_aside());
}

#[test]
fn at_the_cap_an_issuer_that_works_keeps_its_place_in_whichever_order_they_come() {
    const FLOOD: (&str, usize, bool) = ("flood/1", 50_000, false);
    const WORKING: (&str, usize, bool) = ("team/ca", 30_000, true);
    const ALSO_WORKING: (&str, usize, bool) = ("other/ca", 41_620, true);
    for (arrivals, expected) in [
        (vec![FLOOD, WORKING], vec!["flood/1"]),
        (vec![WORKING, FLOOD], vec!["flood/1"]),
        (vec![WORKING, ALSO_WORKING], vec![]),
        (
            vec![ALSO_WORKING, WORKING, ("flood/1", 1000, true)],
            vec!["flood/1"],
        ),
        (
            vec![ALSO_WORKING, WORKING, ("small/ca", 100, false)],
            vec!["other/ca"],
        ),
        (vec![FLOOD, ("cluster", 900_000, false)], vec![]),
        (vec![FLOOD, ("flood/ca", 10_000, true)], vec!["flood/1"]),
    ] {
        let registry = Registry::default();
        for (path, kib, is_ready) in &arrivals {
            add(&registry, costing(path, *kib, *is_ready));
        }
        assert_eq!(set_aside(&registry), expected, "{arrivals:?}");
    }
}

#[test]
fn issuers_for_whose_names_there_is_no_room_are_left_to_a_later_list() {
    let registry = Registry::default();
    for n in 0..3000 {
        add(&registry, costing(&format!("a/{n}"), 100_000, false));
    }
    add(&registry, costing("b/ca", 100_000, false));
    let known = set_aside(&registry);
    assert!(known.len() < 1000 && known.contains(&"b/ca".to_owned()));
    let wants_list = |seconds| {
        let known = registry.known.read();
        known.admission.wants_list(Duration::from_secs(seconds))
    };
    assert_eq!([wants_list(14), wants_list(15)], [false, true]);
}

#[test]
fn a_client_of_kms_is_charged_once_however_many_issuers_share_it() {
    for (roles, expected) in [(1, 0..1), (2000, 500..1500)] {
        let registry = Registry::default();
        for n in 0..2000 {
            let spec = json!({"roleArn": format!("role/{}", n % roles)});
            add(&registry, issuer(&format!("a/{n}"), spec, json!({})));
        }
        let kept = registry.ids(Kind::Issuer).len() - set_aside(&registry).len();
        assert!(expected.contains(&(2000 - kept)), "{roles} roles: {kept}");
    }
}

#[test]
fn a_deny_list_is_charged_for_its_compiled_form() {
    let patterns: Vec<_> = (0..1000)
        .map(|n| format!("{}{n}", "a.".repeat(500)))
        .collect();
    let issuer = issuer(
        "a/ca",
        json!({"policy": {"deniedDNSNames": patterns}}),
        json!({}),
    );
    // A million bytes of text, and twice 1.5 million in the index.
    assert!(cost::Cost::of(&issuer).bytes > 4_000_000);
}
