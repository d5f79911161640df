use proptest::prelude::*;

use super::*;
use crate::pki::policy::Rules;
use crate::pki::testing::{TestKey, at, csr_params, during, profile, seeded, strings, terms};
use crate::pki::time::{format_duration, parse_duration};

fn policy(rules: &Rules<'_>) -> Arc<Policy> {
    Arc::new(Policy::new("ca".to_owned(), rules).unwrap())
}

#[test]
fn a_pod_may_have_an_ml_dsa_key() {
    let key = TestKey::generate(&rcgen::PKCS_ML_DSA_65);
    let stub = csr_params(&[]).serialize_request(&key.pair).unwrap();
    let pod_key = PodKey::from_stub(stub.der()).unwrap();
    let terms = Terms {
        service_account: Some("web".to_owned()),
        ..terms(&[])
    };
    let csr = PodProfile::new(None, &[]).csr(&pod_key, &terms).unwrap();
    assert_eq!(&csr.key, key.public());
    assert_eq!(csr.key_kind.to_string(), "ML_DSA_65");
}

#[test]
fn placeholders_stand_for_whole_labels() {
    const BOTH: &str = "{serviceAccount}.{namespace}.svc";
    type Names = &'static [&'static str];
    let rows: [(Names, &str, Option<Names>); 6] = [
        (&[], "web.v2", Some(&[])),
        (&[BOTH], "web", Some(&["web.shop.svc"])),
        (
            &["*.{namespace}.Example.ORG."],
            "web.v2",
            Some(&["*.shop.example.org"]),
        ),
        (&[BOTH, "web.shop.svc"], "web", Some(&["web.shop.svc"])),
        (&[BOTH], "db.other", None),
        (&["a.test", "{serviceAccount}.test"], "server.dc1", None),
    ];
    for (templates, account, expected) in rows {
        let terms = Terms {
            namespace: Some("shop".to_owned()),
            service_account: Some(account.to_owned()),
            ..crate::pki::testing::terms(&[])
        };
        let names = PodProfile::new(None, &strings(templates)).alt_names(&terms);
        let uri = AltName::Uri(format!("spiffe://cluster.local/ns/shop/sa/{account}"));
        let hosts = expected.map(|hosts| strings(hosts).into_iter().map(AltName::Dns));
        assert_eq!(
            names.ok(),
            hosts.map(|hosts| std::iter::once(uri).chain(hosts).collect::<Vec<_>>()),
            "{templates:?} for {account}"
        );
    }
}

#[test]
fn usages_follow_the_names_and_fit_a_list_that_has_only_purposes() {
    let listed = strings(&["client auth"]);
    let strict = [policy(&Rules {
        allowed_usages: Some(&listed),
        ..Rules::default()
    })];
    let client = PodProfile::new(None, &[]);
    let server = PodProfile::new(None, &strings(&["a.test"]));
    assert_eq!(
        client.usages(&[]).names(),
        ["signing", "digital signature", "client auth"]
    );
    assert_eq!(client.usages(&strict).names(), ["client auth"]);
    assert_eq!(
        server.usages(&strict).names(),
        ["server auth", "client auth"]
    );
}

#[test]
fn life_is_the_shortest_that_the_request_and_each_policy_allow() {
    let chain = TestKey::p256().root(&profile("ca"), during("2030-01-01", "2031-01-01"));
    let (now, duration) = (at("2030-06-01"), |text| parse_duration(text).unwrap());
    let rows: [(&str, &[&str], &str, &str); 5] = [
        ("24h", &[], "0s", "24h from 2030-06-01T00:00:00Z"),
        ("24h", &["48h", "2h"], "0s", "2h from 2030-06-01T00:00:00Z"),
        ("24h", &["10m"], "0s", "1h from 2030-06-01T00:00:00Z"),
        ("1h", &[], "30s", "1h from 2030-05-31T23:59:30Z"),
        ("24h", &[], "1h", "24h from 2030-05-31T23:58:00Z"),
    ];
    for (asked, limits, backdate, expected) in rows {
        let limit = |most| {
            policy(&Rules {
                max_duration: Some(most),
                ..Rules::default()
            })
        };
        let policies: Vec<_> = limits.iter().copied().map(limit).collect();
        let given = validity(duration(asked), &policies, &chain, duration(backdate), now).unwrap();
        let life = format_duration(given.not_before.until(given.not_after));
        assert_eq!(format!("{life} from {}", given.not_before), expected);
    }
    let with_left = |left| {
        validity(
            SHORTEST_LIFE,
            &[],
            &chain,
            Duration::ZERO,
            at("2031-01-01").minus(duration(left)),
        )
    };
    assert!(with_left("1h").is_ok());
    assert!(matches!(with_left("59m59s"), Err(PodError::ChainEnding)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn times_meet_the_api_servers_rules(
        asked in 3600..=7_862_400_u64,
        backdate in 0..=3600_u64,
        chain_age in 0..400_u64,
    ) {
        let chain = TestKey::p256().root(&profile("ca"), during("2030-01-01", "2031-01-01"));
        let seconds = Duration::from_secs;
        let now = at("2030-01-01").plus(seconds(chain_age));
        let given = validity(seconds(asked), &[], &chain, seconds(backdate), now).unwrap();
        let (start, end) = (given.not_before.unix(), given.not_after.unix());
        prop_assert_eq!(end - start, asked.cast_signed());
        prop_assert!((now.unix() - 120..=now.unix()).contains(&start));
        prop_assert!((start + 600..=end - 600).contains(&refresh_time(given).unix()));
    }

    #[test]
    fn random_bytes_are_no_key(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        prop_assert!(PodKey::from_spki(&bytes).is_err() && PodKey::from_stub(&bytes).is_err());
    }
}
