use proptest::prelude::*;

use super::*;
use crate::pki::ca::CaProfile;
use crate::pki::certificate::to_pem;
use crate::pki::constraints::{NameConstraints, Subtrees};
use crate::pki::pem;
use crate::pki::testing::{TestKey, at, csr, csr_params, during, named, profile, seeded, strings};

const NOW: &str = "2030-06-01";

struct Family {
    keys: [TestKey; 3],
    root: Chain,
    middle: Chain,
    ours: Chain,
}

fn family(root: &CaProfile) -> Family {
    let keys = [TestKey::p256(), TestKey::p256(), TestKey::p256()];
    let root = keys[0].root(root, during("2030-01-01", "2040-01-01"));
    let middle = keys[0].child(
        &root,
        &profile("middle"),
        &keys[1],
        during("2030-01-01", "2032-01-01"),
    );
    let ours = keys[1].child(
        &middle,
        &profile("ours"),
        &keys[2],
        during("2030-02-01", "2035-01-01"),
    );
    Family {
        keys,
        root,
        middle,
        ours,
    }
}

impl Family {
    fn error(&self, pasted: &[&Chain], now: &str) -> String {
        let pasted: Vec<_> = pasted
            .iter()
            .map(|chain| chain.certificate().clone())
            .collect();
        Chain::assemble(&pasted, self.keys[2].public(), at(now))
            .unwrap_err()
            .to_string()
    }
}

#[test]
fn a_chain_too_long_for_cert_manager_has_a_caveat() {
    let key = TestKey::generate(&rcgen::PKCS_ML_DSA_87);
    let life = during("2030-01-01", "2040-01-01");
    let mut chain = key.root(&profile("root"), life);
    for level in 1..=9 {
        chain = key.child(&chain, &profile(&level.to_string()), &key, life);
        let is_too_long = matches!(chain.caveats()[..], [Caveat::TooLong(_)]);
        assert_eq!(is_too_long, level == 9, "{level}");
    }
}

#[test]
fn the_search_among_namesakes_is_cut_short() {
    let keys: Vec<_> = (0..=20).map(|_| TestKey::p256()).collect();
    let params = |year: i32| {
        let mut params = csr_params(&["CN:same"]);
        params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        params
    };
    // Each is signed by the next, which expires first among those that are left, and so is tried last.
    let years = [2090, 2040].into_iter().chain(2041..);
    let pasted = keys.windows(2).zip(years).map(|(pair, year)| {
        let issuer = rcgen::Issuer::new(params(year), &pair[1].pair);
        let signed = params(year).signed_by(&pair[0].pair, &issuer).unwrap();
        Certificate::from_der(signed.der().to_vec()).unwrap()
    });
    let found = Chain::assemble(&pasted.collect::<Vec<_>>(), keys[0].public(), at(NOW));
    assert_eq!(found.unwrap_err(), assemble::ChainError::TooAlike);
}

#[test]
fn a_chain_that_will_not_do_says_why() {
    let f = family(&profile("root"));
    let impostor = TestKey::p256().root(&profile("root"), during("2030-01-01", "2040-01-01"));
    let leaf = csr_params(&["CN:ours"])
        .self_signed(&f.keys[2].pair)
        .unwrap();
    let leaf = Chain::new(
        Certificate::from_der(leaf.der().to_vec()).unwrap(),
        Vec::new(),
    );
    for (pasted, now, words) in [
        (&[&f.middle, &f.root][..], NOW, "it is for another key"),
        (
            &[&f.ours, &f.root],
            NOW,
            "nothing in it signed \"CN=ours\"; add the certificate of its issuer, \"CN=middle\"",
        ),
        (
            &[&f.ours, &f.middle, &impostor],
            NOW,
            "nothing in it signed \"CN=middle\"",
        ),
        (
            &[&f.ours, &f.middle, &f.root],
            "2033-01-01",
            "\"CN=middle\" expired at 2032-01-01T00:00:00Z",
        ),
        (
            &[&f.ours, &f.middle, &f.root],
            "2030-01-15",
            "\"CN=ours\" is not valid until 2030-02-01",
        ),
        (
            &[&leaf, &f.root],
            NOW,
            "\"CN=ours\" is not a CA certificate",
        ),
    ] {
        assert!(
            f.error(pasted, now).contains(words),
            "{words}: {}",
            f.error(pasted, now)
        );
    }
    let f = family(&CaProfile::new(named("root"), Some(1), None));
    assert!(
        f.error(&[&f.ours, &f.middle, &f.root], NOW)
            .contains("the path length of \"CN=root\" (1)")
    );
}

#[test]
fn a_ca_with_another_key_identifier_is_another_ca() {
    let f = family(&profile("root"));
    let mut params = csr_params(&[]);
    let name = rcgen::DnValue::PrintableString("root".try_into().unwrap());
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, name);
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    params.key_identifier_method = rcgen::KeyIdMethod::PreSpecified(vec![1; 20]);
    let twin = params.self_signed(&f.keys[0].pair).unwrap();
    let twin = Certificate::from_der(twin.der().to_vec()).unwrap();
    let root = f.root.certificate();
    assert_eq!((&twin.key, &twin.subject), (&root.key, &root.subject));
    assert!(!twin.is_same_ca(root));
    assert!(!f.middle.certificate().is_issued_by(&twin));
    let error = f.error(&[&f.ours, &f.middle, &Chain::new(twin, Vec::new())], NOW);
    let words = "the authority key identifier of \"CN=middle\" does not fit";
    assert!(error.contains(words), "{error}");
}

#[test]
fn an_expired_copy_beside_its_renewal_is_passed_over() {
    let f = family(&profile("root"));
    let renewed = f.keys[0].child(
        &f.root,
        &profile("middle"),
        &f.keys[1],
        during("2031-01-01", "2034-01-01"),
    );
    let pasted: Vec<_> = f
        .ours
        .iter()
        .chain([renewed.certificate()])
        .cloned()
        .collect();
    let chain = Chain::assemble(&pasted, f.keys[2].public(), at("2033-01-01")).unwrap();
    assert_eq!(
        (chain.above().len(), chain.not_after()),
        (2, at("2034-01-01"))
    );
}

#[test]
fn cross_signed_cas_with_no_root_end_in_a_missing_link() {
    let f = family(&profile("root"));
    let crossed = f.keys[1].child(
        &f.middle,
        &profile("root"),
        &f.keys[0],
        during("2030-01-01", "2040-01-01"),
    );
    assert!(
        f.error(&[&f.ours, &f.middle, &crossed], NOW)
            .contains("missing link")
    );
}

#[test]
fn the_roots_constraints_bind_a_leaf_and_its_common_name() {
    let domains = strings(&["a.test"]);
    let limits = NameConstraints::new(
        true,
        &Subtrees {
            dns_domains: &domains,
            ..Subtrees::default()
        },
        &Subtrees::default(),
    );
    let f = family(&CaProfile::new(named("root"), None, limits.unwrap()));
    for (names, is_permitted) in [
        (&["DNS:x.a.test", "CN:b.test"][..], true),
        (&["DNS:x.a.test", "DNS:b.test"], false),
        (&["CN:b.test"], false),
        (&["CN:web"], true),
    ] {
        let csr = csr(names);
        assert_eq!(
            f.ours.permit_leaf(&csr.subject, &csr.alt_names).is_ok(),
            is_permitted,
            "{names:?}"
        );
    }
}

#[test]
fn under_constraints_every_name_must_be_comparable_and_their_product_is_bounded() {
    let subtrees = Subtrees {
        ip_ranges: &vec!["10.0.0.0/8".to_owned(); 1000],
        ..Subtrees::default()
    };
    let limits = NameConstraints::new(true, &subtrees, &Subtrees::default()).unwrap();
    let f = family(&CaProfile::new(named("root"), None, limits));
    for (names, words) in [
        (vec!["DNS:a.test", "URI:spiffe://a.test/b:c"], ""),
        (vec!["DNS:a.test."], "cannot be compared"),
        (vec!["URI:urn:uuid:1"], "cannot be compared"),
        (vec!["URI:https://10.0.0.1/"], "cannot be compared"),
        (vec!["E:utf8@a.test"], "cannot be compared"),
        (vec!["DNS:a.test"; 1000], ""),
        (vec!["DNS:a.test"; 1001], "limit of 1,000,000"),
    ] {
        let csr = csr(&names);
        let breach = f.ours.permit_leaf(&csr.subject, &csr.alt_names).err();
        let verdict = breach.map(|breach| breach.to_string()).unwrap_or_default();
        let fits = verdict.contains(words) && verdict.is_empty() == words.is_empty();
        assert!(fits, "{}: {verdict}", names[0]);
    }
}

#[test]
fn a_backdate_stops_at_a_tenth_of_the_life_and_at_the_chains_start() {
    let f = family(&profile("root"));
    for (now, life, start) in [
        ("2030-06-01T12:00:00Z", 86_400, "2030-06-01T11:00:00Z"),
        ("2030-06-01T12:00:00Z", 3600, "2030-06-01T11:54:00Z"),
        ("2030-06-01T12:00:00Z", 9, "2030-06-01T12:00:00Z"),
        ("2030-02-01T00:10:00Z", 86_400, "2030-02-01T00:00:00Z"),
        ("2030-01-31T23:59:59Z", 86_400, "2030-01-31T23:59:59Z"),
    ] {
        let end = at(now).plus(Duration::from_secs(life));
        let validity = f.ours.backdated(at(now), end, Duration::from_hours(1));
        assert_eq!((validity.not_before, validity.not_after), (at(start), end));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn a_chain_is_found_in_any_order_with_repeats_and_comments(
        order in Just(vec![0, 1, 2, 2, 3]).prop_shuffle(),
        comment in "[a-z =#]{0,20}",
        newline in prop::sample::select(vec!["\n", "\r\n"]),
    ) {
        let f = family(&profile("root"));
        let stranger = TestKey::p256().root(&profile("stranger"), during("2030-01-01", "2050-01-01"));
        let all: Vec<_> = f.ours.iter().chain([stranger.certificate()]).collect();
        let text: String = order.iter().map(|index| format!("{comment}\n{}", all[*index].to_pem())).collect();
        let pasted = Certificate::parse_all(text.replace('\n', newline).as_bytes()).unwrap();
        prop_assert_eq!(Chain::assemble(&pasted, f.keys[2].public(), at(NOW)), Ok(f.ours));
    }

    #[test]
    fn a_damaged_certificate_never_completes_a_chain(place in any::<prop::sample::Index>(), flip in 1..=255u8) {
        let f = family(&profile("root"));
        let mut der = pem::decode(f.middle.certificate().to_pem().as_bytes(), &["CERTIFICATE"]).unwrap().remove(0);
        let place = place.index(der.len());
        der[place] ^= flip;
        let text = to_pem(&[f.ours.certificate().clone(), f.root.certificate().clone()]) + &pem::encode("CERTIFICATE", &der);
        let chain = Certificate::parse_all(text.as_bytes()).ok().and_then(|pasted| Chain::assemble(&pasted, f.keys[2].public(), at(NOW)).ok());
        prop_assert_eq!(chain, None);
    }
}
