use proptest::prelude::*;

use super::*;
use crate::api::issuer_status::{Ancestor, IssuerStatus};
use crate::pki::chain::Chain;
use crate::pki::testing::{TestKey, at, during, profile, seeded};

const TEN_DAYS: Schedule = Schedule {
    overlap: Duration::from_hours(240),
    sign_after: None,
};
const AT_ONCE: Schedule = Schedule {
    overlap: Duration::ZERO,
    sign_after: None,
};

fn ca(chain: Chain) -> Ca {
    Ca {
        chain,
        key_arn: Some("arn".into()),
        ancestors: Vec::new(),
    }
}

fn root(name: &str) -> Ca {
    ca(TestKey::p256().root(&profile(name), during("2030-01-01", "2033-01-01")))
}

/// Every step goes through status, as it would across a restart.
fn step(keyring: &mut Keyring, wanted: &Ca, schedule: Schedule, now: Time) -> Vec<Change> {
    keyring.prune(&[], schedule.sign_after, now);
    let changes = keyring.adopt(wanted.clone(), schedule, Duration::ZERO, now);
    let mut status = IssuerStatus::default();
    keyring.write(&mut status);
    let restarted =
        Keyring::read(&serde_json::from_value(serde_json::to_value(status).unwrap()).unwrap());
    assert_eq!(&restarted, keyring);
    changes
}

/// The signer's name, then the names in the bundle.
fn summary(keyring: &Keyring) -> String {
    let name = |certificate: &Certificate| certificate.subject.to_string().replace("CN=", "");
    let bundle: Vec<_> = keyring.roots().map(|(root, _)| name(root)).collect();
    format!(
        "{} [{}]",
        name(keyring.current.as_ref().unwrap().chain.certificate()),
        bundle.join(" ")
    )
}

fn run(script: &[(&Ca, Schedule, &str, &str)]) -> Keyring {
    let mut keyring = Keyring::default();
    for (index, (wanted, schedule, now, expected)) in script.iter().enumerate() {
        step(&mut keyring, wanted, *schedule, at(now));
        assert_eq!(summary(&keyring), *expected, "step {index}");
    }
    keyring
}

#[test]
fn a_new_root_is_trusted_at_once_and_signs_after_the_overlap() {
    let (a, b) = (
        root("a"),
        ca(TestKey::p256().root(&profile("b"), during("2030-01-01", "2035-01-01"))),
    );
    let keyring = run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, TEN_DAYS, "2030-02-01", "a [a b]"),
        (&b, TEN_DAYS, "2030-02-10T23:59:59Z", "a [a b]"),
        (&b, TEN_DAYS, "2030-02-11", "b [b a]"),
        (&b, TEN_DAYS, "2033-01-01", "b [b]"),
    ]);
    assert_eq!(keyring.retired, []);
}

#[test]
fn a_second_rotation_starts_its_own_overlap_and_an_edit_back_loses_no_root() {
    let (a, b, c) = (root("a"), root("b"), root("c"));
    run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, TEN_DAYS, "2030-02-01", "a [a b]"),
        (&c, TEN_DAYS, "2030-02-09", "a [a c b]"),
        (&c, TEN_DAYS, "2030-02-12", "a [a c b]"),
        (&a, TEN_DAYS, "2030-02-13", "a [a b c]"),
        (&b, AT_ONCE, "2030-02-14", "b [b c a]"),
        (&a, TEN_DAYS, "2030-02-15", "a [a c b]"),
    ]);
}

#[test]
fn sign_after_sets_the_time_once_and_is_then_spent() {
    let (a, b, c) = (root("a"), root("b"), root("c"));
    let march = Schedule {
        sign_after: Some(at("2030-03-01")),
        ..TEN_DAYS
    };
    run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, march, "2030-02-01", "a [a b]"),
        (&b, march, "2030-02-28", "a [a b]"),
        (&b, march, "2030-03-01", "b [b a]"),
        (&c, march, "2030-06-01", "b [b c a]"),
        (&c, march, "2030-06-11", "c [c a b]"),
    ]);
    // A cluster that gets the edit late catches up with the others.
    run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, march, "2030-03-02", "b [b a]"),
    ]);
}

#[test]
fn a_renewed_root_replaces_its_older_self_unless_that_lives_longer() {
    let key = TestKey::p256();
    let until = |end| ca(key.root(&profile("a"), during("2030-01-01", end)));
    run(&[
        (&until("2033-01-01"), TEN_DAYS, "2030-01-01", "a [a]"),
        (&until("2034-01-01"), TEN_DAYS, "2031-01-01", "a [a]"),
        (&until("2032-01-01"), TEN_DAYS, "2031-01-02", "a [a a]"),
        (&until("2035-01-01"), TEN_DAYS, "2031-01-03", "a [a]"),
    ]);
}

#[test]
fn an_intermediate_waits_only_for_a_root_from_another_parent() {
    let under = |parent: &str, key: &TestKey, root: &Chain, name: &str| Ca {
        ancestors: vec![Ancestor {
            kind: "KMSIssuer".into(),
            name: parent.into(),
            uid: parent.into(),
        }],
        ..ca(key.child(
            root,
            &profile(name),
            &TestKey::p256(),
            during("2030-01-01", "2031-01-01"),
        ))
    };
    let keys = [TestKey::p256(), TestKey::p256(), TestKey::p256()];
    let roots: Vec<_> = keys
        .iter()
        .zip(["r", "s", "t"])
        .map(|(key, name)| key.root(&profile(name), during("2030-01-01", "2033-01-01")))
        .collect();
    run(&[
        (
            &under("p", &keys[0], &roots[0], "a"),
            TEN_DAYS,
            "2030-01-01",
            "a [r]",
        ),
        (
            &under("p", &keys[0], &roots[0], "b"),
            TEN_DAYS,
            "2030-01-02",
            "b [r]",
        ),
        (
            &under("p", &keys[1], &roots[1], "c"),
            TEN_DAYS,
            "2030-01-03",
            "c [s r]",
        ),
        (
            &under("q", &keys[2], &roots[2], "d"),
            TEN_DAYS,
            "2030-01-04",
            "c [s t r]",
        ),
    ]);
}

#[test]
fn a_distrusted_root_leaves_for_good_and_calls_off_its_rotation() {
    let (a, b, c) = (root("a"), root("b"), root("c"));
    let mut keyring = run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, AT_ONCE, "2030-01-02", "b [b a]"),
        (&c, TEN_DAYS, "2030-01-03", "b [b c a]"),
    ]);
    let change = keyring.prune(&[a.fingerprint(), c.fingerprint()], None, at("2030-01-04"));
    assert_eq!(
        change,
        Some(Change::Cancelled {
            key: c.fingerprint()
        })
    );
    assert_eq!(summary(&keyring), "b [b]");
}

#[test]
fn an_outside_intermediate_keeps_every_root_that_it_was_moved_through() {
    let (life, own) = (during("2030-01-01", "2033-01-01"), root("intermediate"));
    let under = |name| {
        let root = TestKey::p256().root(&profile(name), life);
        ca(root.extended(own.chain.certificate().clone()))
    };
    run(&[
        (&under("r1"), AT_ONCE, "2030-01-01", "intermediate [r1]"),
        (&under("r2"), AT_ONCE, "2030-01-02", "intermediate [r2 r1]"),
        (
            &under("r3"),
            AT_ONCE,
            "2030-01-03",
            "intermediate [r3 r1 r2]",
        ),
    ]);
}

#[test]
fn sign_after_that_passed_during_an_abandoned_rotation_does_not_hurry_the_next() {
    let (a, b, c) = (root("a"), root("b"), root("c"));
    let march = Schedule {
        sign_after: Some(at("2030-03-01")),
        ..TEN_DAYS
    };
    run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b, march, "2030-02-01", "a [a b]"),
        (&c, march, "2030-03-02", "a [a c b]"),
    ]);
}

#[test]
fn sign_after_does_not_hurry_the_root_that_replaces_a_distrusted_staged_one() {
    let (a, b, c) = (root("a"), root("b"), root("c"));
    let march = Schedule {
        sign_after: Some(at("2030-03-01")),
        ..TEN_DAYS
    };
    for (distrusted, replaced, signs_at) in [
        ("2030-03-02", "2030-03-02", "2030-03-12"),
        ("2030-02-15", "2030-03-02", "2030-03-12"),
        ("2030-02-15", "2030-02-27", "2030-03-01"),
    ] {
        let mut keyring = run(&[
            (&a, TEN_DAYS, "2030-01-01", "a [a]"),
            (&b, march, "2030-02-01", "a [a b]"),
        ]);
        keyring.prune(&[b.fingerprint()], march.sign_after, at(distrusted));
        step(&mut keyring, &c, march, at(replaced));
        let staged = keyring.staged.as_ref().map(|staged| staged.signs_at);
        assert_eq!(staged, Some(at(signs_at)), "{distrusted} {replaced}");
        step(&mut keyring, &c, march, at(signs_at));
        assert_eq!(summary(&keyring), "c [c a]", "{distrusted} {replaced}");
    }
}

#[test]
fn sign_after_does_not_hurry_the_renewal_of_a_staged_root_that_expired() {
    let (a, key) = (root("a"), TestKey::p256());
    let b_until = |end| ca(key.root(&profile("b"), during("2030-01-01", end)));
    let march = Schedule {
        sign_after: Some(at("2030-03-01")),
        ..TEN_DAYS
    };
    let mut keyring = run(&[
        (&a, TEN_DAYS, "2030-01-01", "a [a]"),
        (&b_until("2030-04-01"), march, "2030-02-01", "a [a b]"),
    ]);
    let now = at("2030-05-01");
    assert!(keyring.call_off_expired(march.sign_after, now).is_some());
    step(&mut keyring, &b_until("2033-01-01"), march, now);
    assert_eq!(keyring.staged.unwrap().signs_at, at("2030-05-11"));
}

#[test]
fn an_intermediate_signs_an_overlap_after_its_crl_was_published() {
    let (key, life) = (TestKey::p256(), during("2030-01-01", "2033-01-01"));
    let above = key.root(&profile("r"), life);
    let [a, b, c] =
        ["a", "b", "c"].map(|name| ca(key.child(&above, &profile(name), &TestKey::p256(), life)));
    let mut keyring = run(&[(&a, TEN_DAYS, "2030-01-01", "a [r]")]);
    for (wanted, now, is_published, expected) in [
        (&b, "2030-02-01", false, "a [r r]"),
        (&b, "2030-02-05", false, "a [r r]"),
        (&b, "2030-02-06", true, "a [r r]"),
        (&c, "2030-02-07", false, "a [r r]"),
        (&c, "2030-02-08", true, "a [r r]"),
        (&c, "2030-02-08T23:59:59Z", true, "a [r r]"),
        (&c, "2030-02-09", true, "c [r]"),
    ] {
        if is_published {
            keyring.staged_crl_since.get_or_insert(at(now));
        }
        keyring.adopt(wanted.clone(), TEN_DAYS, Duration::from_hours(24), at(now));
        assert_eq!(summary(&keyring), expected, "{now}");
    }
    let signed: Vec<_> = keyring.retired.iter().map(|ca| ca.signed).collect();
    assert_eq!(signed, [false, true]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn whatever_the_edits_a_root_is_trusted_before_it_signs_and_after(edits in prop::collection::vec((0..4usize, 0..15u64), 1..25)) {
        let cas = ["a", "b", "c", "d"].map(root);
        let (mut keyring, mut now) = (Keyring::default(), at("2030-01-01"));
        let mut trusted_since = [None; 4];
        let first = edits[0].0;
        for (wanted, days) in edits {
            now = now.plus(Duration::from_hours(24 * days));
            step(&mut keyring, &cas[wanted], TEN_DAYS, now);
            prop_assert_eq!(step(&mut keyring, &cas[wanted], TEN_DAYS, now), []);
            trusted_since[wanted].get_or_insert(now);
            let bundle = keyring.roots().map(|(root, _)| root.clone()).collect::<Vec<_>>();
            for (index, (ca, since)) in cas.iter().zip(trusted_since).enumerate() {
                prop_assert_eq!(bundle.contains(ca.chain.root()), since.is_some());
                if keyring.current.as_ref() == Some(ca) && index != first {
                    prop_assert!(since.unwrap().until(now) >= TEN_DAYS.overlap);
                }
            }
        }
    }
}
