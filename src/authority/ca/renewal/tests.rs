use rcgen::{BasicConstraints, IsCa, KeyIdMethod, date_time_ymd};
use serde_json::{Value, json};

use super::*;
use crate::pki::testing::{TestKey, at, csr_params, during, profile};
use crate::pki::time::DEFAULT_BACKDATE;
use crate::signer::Ca;

fn desired(spec: Value) -> DesiredCa {
    DesiredCa::read(&serde_json::from_value(spec).unwrap()).unwrap()
}

fn holding(chain: Chain) -> Keyring {
    Keyring {
        current: Some(Ca {
            chain,
            key_arn: None,
            ancestors: Vec::new(),
        }),
        ..Keyring::default()
    }
}

fn made(step: Result<Renewal<Unsigned>, Problem>, key: &TestKey) -> Option<Certificate> {
    match step.unwrap() {
        Renewal::Keep(_) => None,
        Renewal::Make(unsigned) => Some(key.certify(unsigned)),
    }
}

/// Not ours: a UTF8String name, an odd key identifier, and a serial of 21 octets.
fn foreign_root(key: &TestKey, names: &[&str]) -> Certificate {
    let mut params = csr_params(names);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_identifier_method = KeyIdMethod::PreSpecified(b"foreign".to_vec());
    params.serial_number = Some(vec![0xff; 20].into());
    (params.not_before, params.not_after) = (date_time_ymd(2029, 1, 1), date_time_ymd(2032, 1, 1));
    Certificate::parse_all(params.self_signed(&key.pair).unwrap().pem().as_bytes())
        .unwrap()
        .remove(0)
}

#[test]
fn clusters_make_the_same_root_throughout_a_window() {
    let (key, desired) = (
        TestKey::generate(&rcgen::PKCS_ED25519),
        desired(json!({"commonName": "ca", "duration": "87600h", "renewBefore": "4380h"})),
    );
    let on = |now| {
        made(
            root(&desired, &key.signing, &Keyring::default(), &[], at(now)),
            &key,
        )
        .unwrap()
    };
    assert_eq!(on("2013-08-31T00:00:25Z"), on("2022-06-03"));
    assert_ne!(on("2013-08-31T00:00:25Z").serial, on("2023-06-03").serial);
}

#[test]
fn a_stored_root_is_kept_while_it_fits_and_is_not_due() {
    let key = TestKey::p256();
    let keyring = holding(Chain::new(foreign_root(&key, &["CN:ca"]), Vec::new()));
    for (spec, now, is_kept) in [
        (json!({"commonName": "ca"}), "2029-12-31", true),
        (
            json!({"commonName": "ca", "renewBefore": "24h"}),
            "2031-12-30",
            true,
        ),
        (json!({"commonName": "ca"}), "2031-01-01", false),
        (json!({"commonName": "other"}), "2029-06-01", false),
        (
            json!({"commonName": "ca", "duration": "87600h"}),
            "2029-06-01",
            false,
        ),
        (
            json!({"commonName": "ca", "maxPathLen": 1}),
            "2029-06-01",
            false,
        ),
        (
            json!({"commonName": "ca", "nameConstraints": {"permitted": {"dnsDomains": ["a.test"]}}}),
            "2029-06-01",
            false,
        ),
    ] {
        let step = root(&desired(spec.clone()), &key.signing, &keyring, &[], at(now));
        assert_eq!(made(step, &key).is_none(), is_kept, "{spec} {now}");
    }
}

#[test]
fn a_renewed_root_keeps_the_bytes_that_leaves_chain_by() {
    let (key, desired) = (TestKey::p256(), desired(json!({"commonName": "ca"})));
    let old = foreign_root(&key, &["CN:ca"]);
    let stored = holding(Chain::new(old.clone(), Vec::new()));
    for (keyring, additional, is_successor) in [
        (&stored, &[][..], true),
        (&Keyring::default(), std::slice::from_ref(&old), true),
        (&Keyring::default(), &[], false),
    ] {
        let new = made(
            root(
                &desired,
                &key.signing,
                keyring,
                additional,
                at("2031-06-01"),
            ),
            &key,
        )
        .unwrap();
        assert_eq!(
            (
                new.subject == old.subject,
                CaProfile::of(&new) == CaProfile::of(&old)
            ),
            (is_successor, is_successor)
        );
    }
}

#[test]
fn a_nameless_root_is_renewed_but_never_started() {
    let (key, desired) = (TestKey::p256(), desired(json!({})));
    let keyring = holding(Chain::new(foreign_root(&key, &[]), Vec::new()));
    assert!(
        made(
            root(&desired, &key.signing, &keyring, &[], at("2031-06-01")),
            &key
        )
        .unwrap()
        .subject
        .is_empty()
    );
    let problem = root(
        &desired,
        &key.signing,
        &Keyring::default(),
        &[],
        at("2031-06-01"),
    )
    .unwrap_err();
    assert_eq!(
        problem.message,
        "the CA has no name; set commonName or subject"
    );
}

#[test]
fn a_root_may_start_before_1970() {
    let (key, desired) = (
        TestKey::p256(),
        desired(json!({"commonName": "ca", "duration": "1664400h", "renewBefore": "24h"})),
    );
    let first = made(
        root(
            &desired,
            &key.signing,
            &Keyring::default(),
            &[],
            at("2030-01-01"),
        ),
        &key,
    )
    .unwrap();
    assert!(first.validity.not_before < at("1970-01-01"));
    assert_eq!(
        made(
            root(
                &desired,
                &key.signing,
                &holding(Chain::new(first, Vec::new())),
                &[],
                at("2030-01-01")
            ),
            &key
        ),
        None
    );
}

#[test]
fn an_intermediate_is_renewed_only_when_that_gains_time() {
    let (parent_key, key) = (TestKey::p256(), TestKey::p256());
    let desired =
        desired(json!({"commonName": "child", "duration": "240h", "renewBefore": "120h"}));
    for (parent_end, stored_end, now, wanted_end) in [
        ("2031-01-01", "2030-01-11", "2030-01-05", None),
        ("2031-01-01", "2030-01-11", "2030-01-06", Some("2030-01-16")),
        ("2030-01-12", "2030-01-11", "2030-01-06", Some("2030-01-12")),
        ("2030-01-04", "2030-01-04", "2030-01-03", None),
        ("2031-01-01", "2030-01-04", "2030-01-02", Some("2030-01-12")),
    ] {
        let parent = parent_key.root(&profile("parent"), during("2029-01-01", parent_end));
        let keyring = holding(parent_key.child(
            &parent,
            &desired.profile,
            &key,
            during("2030-01-01", stored_end),
        ));
        let (public, backdate) = (key.public(), Duration::ZERO);
        let renewed =
            match intermediate(&desired, public, &parent, &keyring, backdate, at(now)).unwrap() {
                Renewal::Keep(_) => None,
                Renewal::Make(validity) => Some(validity),
            };
        assert_eq!(
            renewed,
            wanted_end.map(|end| during(now, end)),
            "{parent_end} {stored_end} {now}"
        );
    }
}

#[test]
fn a_backdated_intermediate_is_kept_until_it_is_due() {
    let (parent_key, key) = (TestKey::p256(), TestKey::p256());
    let desired =
        desired(json!({"commonName": "child", "duration": "240h", "renewBefore": "120h"}));
    let parent = parent_key.root(&profile("parent"), during("2029-01-01", "2031-01-01"));
    let plan = |keyring: &Keyring, now| {
        let backdate = Duration::from_hours(1);
        match intermediate(&desired, key.public(), &parent, keyring, backdate, at(now)).unwrap() {
            Renewal::Keep(_) => None,
            Renewal::Make(validity) => Some(validity),
        }
    };
    let first = plan(&Keyring::default(), "2030-01-02").unwrap();
    assert_eq!(first, during("2030-01-01T23:00:00Z", "2030-01-12"));
    let keyring = holding(parent_key.child(&parent, &desired.profile, &key, first));
    assert_eq!(plan(&keyring, "2030-01-02"), None);
    assert_eq!(plan(&keyring, "2030-01-06T23:59:59Z"), None);
    let second = during("2030-01-06T23:00:00Z", "2030-01-17");
    assert_eq!(plan(&keyring, "2030-01-07"), Some(second));
}

#[test]
fn the_default_backdate_renews_no_intermediate_that_was_stored_without_one() {
    let (parent_key, key) = (TestKey::p256(), TestKey::p256());
    let desired =
        desired(json!({"commonName": "child", "duration": "240h", "renewBefore": "120h"}));
    for (parent_end, stored_end) in [("2031-01-01", "2030-01-11"), ("2030-01-08", "2030-01-08")] {
        let parent = parent_key.root(&profile("parent"), during("2029-01-01", parent_end));
        let stored = during("2030-01-01", stored_end);
        let keyring = holding(parent_key.child(&parent, &desired.profile, &key, stored));
        for now in [at("2030-01-01"), at("2030-01-02")] {
            let plan = intermediate(
                &desired,
                key.public(),
                &parent,
                &keyring,
                DEFAULT_BACKDATE,
                now,
            );
            assert!(matches!(plan, Ok(Renewal::Keep(_))), "{stored_end} {now}");
        }
    }
}

#[test]
fn the_next_deadline_is_the_renewal() {
    let keyring = holding(TestKey::p256().root(&profile("ca"), during("2029-01-01", "2032-01-01")));
    assert_eq!(
        next_deadline(&keyring, None, Duration::ZERO, None, at("2029-06-01")),
        Some(at("2030-01-01"))
    );
    assert_eq!(
        next_deadline(
            &keyring,
            None,
            Duration::ZERO,
            Some(at("2029-07-01")),
            at("2029-06-01")
        ),
        Some(at("2029-07-01"))
    );
}
