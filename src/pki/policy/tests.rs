use proptest::prelude::*;

use super::*;
use crate::pki::testing::{TestKey, csr, csr_params, csr_pem, seeded, strings, terms};

/// The rule that refuses, or "" if none does.
fn verdict(rules: &Rules<'_>, names: &[&str], terms: Terms) -> &'static str {
    let policy = Policy::new("KMSIssuer team/ca".into(), rules).unwrap();
    Allowed::by([&policy], csr(names), terms).map_or_else(|refusal| refusal.rule, |_| "")
}

#[test]
fn one_allow_list_closes_every_kind_of_name_without_one() {
    let list = strings(&["*.a.test"]);
    let rules = Rules {
        allowed: AllowedRules {
            dns_names: Some(&list),
            ..AllowedRules::default()
        },
        ..Rules::default()
    };
    for (names, rule) in [
        (&["DNS:x.a.test"][..], ""),
        (&["DNS:x.a.test", "DNS:x.b.test"], "allowedDNSNames"),
        (&["IP:10.0.0.1"], "allowedIPRanges"),
        (&["URI:spiffe://a.test/x"], "allowedURIs"),
        (&["email:x@a.test"], "allowedEmailAddresses"),
        (&["DNS:x.a.test", "E:x@a.test"], "allowedEmailAddresses"),
        (
            &["other:x@a.test"],
            "allowed* (no list covers this kind of name)",
        ),
        (&["CN:x.a.test"], ""),
        (&["CN:x.b.test", "DNS:x.a.test"], "allowedDNSNames"),
        (&["CN:10.0.0.1"], "allowedIPRanges"),
        (&["CN:localhost"], "allowedDNSNames"),
        (&["CN:web", "DNS:x.a.test"], "allowedCommonNames"),
        (&["CN:Payments v1.2"], "allowedCommonNames"),
        (
            &["DNS:x.a.test", "O:system:masters"],
            "allowedOrganizations",
        ),
        (&["DNS:x.a.test", "OU:admins"], "allowedOrganizationalUnits"),
        (&["DNS:x.a.test", "O:", "OU:"], ""),
        (&["CN:b.test\0.a.test"], "allowedDNSNames"),
    ] {
        assert_eq!(verdict(&rules, names, terms(&[])), rule, "{names:?}");
        assert_eq!(
            verdict(&Rules::default(), names, terms(&[])),
            "",
            "{names:?} with no policy"
        );
    }
    let nothing = Rules {
        allowed: AllowedRules {
            dns_names: Some(&[]),
            ..AllowedRules::default()
        },
        ..Rules::default()
    };
    for name in ["DNS:x.a.test", "CN:localhost"] {
        assert_eq!(
            verdict(&nothing, &[name], terms(&[])),
            "allowedDNSNames",
            "{name}"
        );
    }
}

#[test]
fn ca_powers_are_off_by_default_cluster_wide_or_under_a_list() {
    let list = strings(&["b.test"]);
    for (is_cluster_wide, has_list, allow_ca, rule) in [
        (false, false, None, ""),
        (false, false, Some(false), "allowCA"),
        (false, true, None, "allowCA"),
        (true, false, None, "allowCA"),
        (true, true, Some(true), ""),
    ] {
        let rules = Rules {
            is_cluster_wide,
            allow_ca,
            allow_any_name: true,
            denied_dns_names: has_list.then_some(&list),
            ..Rules::default()
        };
        let asks = [
            Terms {
                is_ca: true,
                ..terms(&[])
            },
            terms(&["cert sign"]),
            terms(&["crl sign"]),
            terms(&["ocsp signing"]),
        ];
        for ask in asks {
            assert_eq!(
                verdict(&rules, &["DNS:a.test"], ask),
                rule,
                "{is_cluster_wide} {has_list} {allow_ca:?}"
            );
        }
    }
}

#[test]
fn namespaces_and_duration_are_limited() {
    let list = strings(&["team"]);
    let rules = Rules {
        allowed_namespaces: Some(&list),
        max_duration: Some("24h"),
        ..Rules::default()
    };
    for (namespace, seconds, rule) in [
        (Some("team"), 86_400, ""),
        (Some("team"), 86_401, "maxDuration"),
        (Some("other"), 60, "allowedNamespaces"),
        (None, 60, "allowedNamespaces"),
    ] {
        let terms = Terms {
            namespace: namespace.map(str::to_owned),
            duration: Duration::from_secs(seconds),
            ..terms(&[])
        };
        assert_eq!(
            verdict(&rules, &["DNS:a.test"], terms),
            rule,
            "{namespace:?} {seconds}"
        );
    }
}

#[test]
fn a_refusal_names_the_rule_its_owner_and_the_value() {
    let list = strings(&["server.*.consul"]);
    let child = Policy::new("KMSIssuer team/ca".into(), &Rules::default()).unwrap();
    let parent = Policy::new(
        "KMSClusterIssuer root".into(),
        &Rules {
            denied_dns_names: Some(&list),
            ..Rules::default()
        },
    )
    .unwrap();
    assert_eq!(
        Allowed::by([&child, &parent], csr(&["DNS:*.dc1.consul"]), terms(&[]))
            .unwrap_err()
            .to_string(),
        "policy.deniedDNSNames of KMSClusterIssuer root refuses the DNS name \"*.dc1.consul\", which matches \
         \"server.*.consul\"; change the request, or that policy"
    );
}

fn policy(rules: &Rules<'_>) -> Policy {
    Policy::new("KMSClusterIssuer ca".into(), rules).unwrap()
}

fn asked_by(namespace: Option<&str>, account: Option<&str>) -> Terms {
    Terms {
        namespace: namespace.map(str::to_owned),
        service_account: account.map(str::to_owned),
        ..terms(&[])
    }
}

#[test]
fn placeholders_stand_for_the_requester_and_an_unknown_one_for_nothing() {
    let dns = strings(&["{serviceAccount}.{namespace}.pod", "*.{namespace}.svc"]);
    let uris = strings(&["spiffe://td/ns/{namespace}/sa/{serviceAccount}"]);
    let rules = Rules {
        allowed: AllowedRules {
            dns_names: Some(&dns),
            uris: Some(&uris),
            ..AllowedRules::default()
        },
        ..Rules::default()
    };
    let (a, web, dotted) = (Some("a"), Some("web"), Some("x.y"));
    for (namespace, account, name, rule) in [
        (a, None, "DNS:x.A.svc", ""),
        (a, None, "DNS:*.a.svc", ""),
        (a, None, "DNS:x.b.svc", "allowedDNSNames"),
        (a, None, "CN:x.b.svc", "allowedDNSNames"),
        (None, None, "DNS:x.a.svc", "allowedDNSNames"),
        (a, web, "DNS:web.a.pod", ""),
        (a, web, "DNS:*.a.pod", "allowedDNSNames"),
        (a, None, "DNS:web.a.pod", "allowedDNSNames"),
        (a, dotted, "DNS:x.y.a.pod", "allowedDNSNames"),
        (a, dotted, "URI:spiffe://td/ns/a/sa/x.y", ""),
        (a, web, "URI:spiffe://td/ns/a/sa/db", "allowedURIs"),
        (a, web, "URI:spiffe://td/ns/b/sa/web", "allowedURIs"),
    ] {
        let found = verdict(&rules, &[name], asked_by(namespace, account));
        assert_eq!(found, rule, "{namespace:?} {account:?} {name}");
    }
}

#[test]
fn common_names_and_organizations_are_bound_by_their_own_lists() {
    let own = strings(&["{namespace}:*"]);
    let subject = Rules {
        allowed: AllowedRules {
            common_names: Some(&own),
            organizations: Some(&own),
            ..AllowedRules::default()
        },
        ..Rules::default()
    };
    for (names, rule) in [
        (&["DNS:a.test"][..], ""),
        (&["CN:team:web", "O:team:readers", "DNS:a.test"], ""),
        (&["CN:other:web"], "allowedCommonNames"),
        (&["CN:team:web", "O:system:masters"], "allowedOrganizations"),
    ] {
        assert_eq!(verdict(&subject, names, terms(&[])), rule, "{names:?}");
    }
    let ca = terms(&["cert sign"]);
    assert_eq!(verdict(&subject, &["CN:team:ca"], ca), "allowCA");
}

#[test]
fn usages_are_limited_and_leaving_them_out_is_no_way_round() {
    const SIGNING: &str = "digital signature";
    const CLIENT: &str = "client auth";
    // The list, the request, and the usages that the certificate gets beside signing.
    for (listed, asked, given) in [
        (
            &["signing", CLIENT][..],
            &[SIGNING, CLIENT][..],
            Some(&[CLIENT][..]),
        ),
        (&[SIGNING, CLIENT], &[SIGNING, "server auth"], None),
        (&[SIGNING, CLIENT], &[SIGNING, "any"], None),
        (&[SIGNING, CLIENT], &[], None),
        (
            &[SIGNING, CLIENT, "ocsp signing"],
            &[SIGNING],
            Some(&[CLIENT]),
        ),
        (&[SIGNING, "code signing"], &[SIGNING], None),
        (&[SIGNING, "any"], &[SIGNING], Some(&[])),
        (&[SIGNING], &[SIGNING], Some(&[])),
        (&[], &[], None),
    ] {
        let list = strings(listed);
        let policy = policy(&Rules {
            allowed_usages: Some(&list),
            ..Rules::default()
        });
        let found = Allowed::by([&policy], csr(&["DNS:a.test"]), terms(asked));
        let found = found.map(|allowed| allowed.terms.usages.names());
        let given = given.map(|given| [&["signing", SIGNING], given].concat());
        assert_eq!(
            found.map_err(|refusal| refusal.rule),
            given.ok_or("allowedUsages"),
            "{listed:?} {asked:?}"
        );
    }
}

#[test]
fn keys_are_limited_by_their_kms_names() {
    let list = strings(&["ECC_NIST_P384", "RSA_4096"]);
    let policy = policy(&Rules {
        allowed_keys: Some(&list),
        ..Rules::default()
    });
    let ask = |algorithm| {
        let pem = csr_pem(&csr_params(&["DNS:a.test"]), &TestKey::generate(algorithm));
        let csr = VerifiedCsr::parse(pem.as_bytes()).unwrap();
        Allowed::by([&policy], csr, terms(&[]))
    };
    assert!(ask(&rcgen::PKCS_ECDSA_P384_SHA384).is_ok());
    assert_eq!(
        ask(&rcgen::PKCS_ED25519).unwrap_err().what,
        r#"a key of type ECC_NIST_EDWARDS25519, and allows only ["RSA_4096", "ECC_NIST_P384"]"#
    );
}

#[test]
fn children_only_binds_the_named_issuer_alone() {
    let child = policy(&Rules::default());
    let root = policy(&Rules {
        children_only: true,
        ..Rules::default()
    });
    let ask = |policies: &[&Policy]| {
        Allowed::by(policies.iter().copied(), csr(&["DNS:a.test"]), terms(&[]))
    };
    assert!(ask(&[&child, &root]).is_ok());
    assert_eq!(ask(&[&root]).unwrap_err().rule, "childrenOnly");
}

#[test]
fn a_list_past_the_limit_is_refused_by_name() {
    let list = vec!["a.test".to_owned(); 10_001];
    let read = |list| {
        let rules = Rules {
            denied_dns_names: Some(list),
            ..Rules::default()
        };
        Policy::new(String::new(), &rules)
    };
    assert!(read(&list[1..]).is_ok());
    assert_eq!(
        read(&list).unwrap_err().to_string(),
        "policy.deniedDNSNames: it has 10001 entries, and the limit is 10000; shorten it, such as with wildcards"
    );
}

#[test]
fn patterns_built_to_be_slow_are_given_up_on() {
    // Each name fits every pattern up to its last label.
    let label = |number: usize, bit: usize| ["a", "*"][number >> bit & 1];
    let labels = |number| (0..13).map(|bit| label(number, bit)).collect::<Vec<_>>();
    let list: Vec<_> = (0..8192)
        .map(|number| format!("x.{}", labels(number).join(".")))
        .collect();
    let names: Vec<_> = (0..100)
        .map(|number| format!("DNS:y{number}.{}", labels(0).join(".")))
        .collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let policy = policy(&Rules {
        denied_dns_names: Some(&list),
        ..Rules::default()
    });
    assert!(Allowed::by([&policy], csr(&names[..2]), terms(&[])).is_ok());
    let refusal = Allowed::by([&policy], csr(&names), terms(&[])).unwrap_err();
    assert!(refusal.what.contains("the limit is 4000000 steps"));
}

#[test]
fn a_stored_entry_with_an_unknown_placeholder_is_refused_by_name() {
    let list = strings(&["spiffe://td/ns/{{namespace}}/**", "spiffe://td/shared"]);
    let rules = Rules {
        allowed: AllowedRules {
            uris: Some(&list),
            ..AllowedRules::default()
        },
        ..Rules::default()
    };
    let error = Policy::new(String::new(), &rules).unwrap_err().to_string();
    assert!(error.starts_with(r#"policy.allowedURIs: "spiffe://td/ns/{{namespace}}/**" is not"#));
}

#[test]
fn only_a_rule_for_namespaces_shuts_one_out() {
    let (shop, bank) = (["shop".to_owned()], ["bank".to_owned()]);
    for (allowed_namespaces, expected) in [
        (None, false),
        (Some(&shop[..]), false),
        (Some(&bank[..]), true),
        (Some(&[][..]), true),
    ] {
        let policy = policy(&Rules {
            allowed_namespaces,
            max_duration: Some("24h"),
            ..Rules::default()
        });
        let found = policy.shuts_out("shop", None);
        assert_eq!(found, expected, "{allowed_namespaces:?}");
    }
}

#[test]
fn an_empty_policy_holds_nothing_but_its_owner() {
    let policy = policy(&Rules::default());
    assert_eq!((policy.names, policy.limits), (None, None));
    assert!(size_of::<Policy>() <= 40);
}

/// A pattern's part, and labels that it stands for.
fn part() -> impl Strategy<Value = (String, Vec<String>)> {
    let label = "[a-c][a-c0-9-]{0,3}";
    prop_oneof![
        3 => label.prop_map(|label| (label.clone(), vec![label])),
        1 => label.prop_map(|label| ("*".to_owned(), vec![label])),
        1 => prop::collection::vec(label, 1..4).prop_map(|labels| ("**".to_owned(), labels)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn no_spelling_of_a_denied_name_slips_past(
        parts in prop::collection::vec(part(), 1..5),
        wildcard in prop::option::of((0..3usize, 0..3usize)),
        upper in any::<u64>(),
        ending in prop::sample::select(vec!["", "", ".", "..", " ", "\0.ok.test"]),
        place in prop::sample::select(vec!["DNS", "CN"]),
        has_allow_list in any::<bool>(),
    ) {
        let denied = vec![parts.iter().map(|part| part.0.as_str()).collect::<Vec<_>>().join(".")];
        let mut labels: Vec<_> = parts.into_iter().flat_map(|part| part.1).collect();
        if let Some((prefix, suffix)) = wildcard {
            let (kept, rest) = labels[0].split_at(prefix.min(labels[0].len()));
            labels[0] = format!("{kept}*{}", &rest[rest.len().saturating_sub(suffix)..]);
        }
        let recase = |(index, c): (usize, char)| if upper >> (index % 64) & 1 == 1 { c.to_ascii_uppercase() } else { c };
        let name: String = labels.join(".").char_indices().map(recase).collect();

        let everything = strings(&["**"]);
        let rules = Rules { allowed: AllowedRules { dns_names: has_allow_list.then_some(&everything), ..AllowedRules::default() }, denied_dns_names: Some(&denied), ..Rules::default() };
        let names = ["DNS:z.z.z.z.z.z.z.z.z.z.z.z.z.z".to_owned(), format!("{place}:{name}{ending}")];
        let alone = verdict(&rules, &[&names[1]], terms(&[]));
        prop_assert_eq!((alone, verdict(&rules, &[&names[0], &names[1]], terms(&[]))), ("deniedDNSNames", "deniedDNSNames"));
    }

    #[test]
    fn an_allow_pattern_takes_its_own_names_and_none_from_another_domain(parts in prop::collection::vec(part(), 1..5)) {
        let allowed = vec![format!("{}.test", parts.iter().map(|part| part.0.as_str()).collect::<Vec<_>>().join("."))];
        let name = parts.into_iter().flat_map(|part| part.1).collect::<Vec<_>>().join(".");
        let rules = Rules { allowed: AllowedRules { dns_names: Some(&allowed), ..AllowedRules::default() }, ..Rules::default() };
        for (suffix, rule) in [(".test", ""), ("test", "allowedDNSNames"), (".test.evil", "allowedDNSNames"), (".*", "allowedDNSNames")] {
            prop_assert_eq!(verdict(&rules, &[&format!("DNS:{name}{suffix}")], terms(&[])), rule);
        }
    }

    #[test]
    fn no_request_from_one_namespace_gets_a_name_bound_to_another(
        (owner, stranger) in ("[ab](-?[ab])?", "[ab](-?[ab])?").prop_filter("two namespaces", |(a, b)| a != b),
        (template, place) in prop::sample::select(BOUND.as_slice()),
        // The stranger picks its own account's name, and what goes where the patterns leave a choice.
        (account, free) in ("[ab]([.-]?[ab]){0,2}", "[ab]([./:-]?[ab]){0,2}"),
        is_known in any::<[bool; 2]>(),
    ) {
        let of = |place| strings(&BOUND.iter().filter(|row| row.1 == place).map(|row| row.0).collect::<Vec<_>>());
        let (dns, uris, texts) = (of("DNS"), of("URI"), of(place));
        let rules = Rules { allowed: AllowedRules { dns_names: Some(&dns), uris: Some(&uris), common_names: (place == "CN").then_some(&texts), organizations: (place == "O").then_some(&texts), ..AllowedRules::default() },
            ..Rules::default()
        };
        let free = if place == "DNS" { free.replace(['/', ':'], ".") } else { free };
        let name = template.replace("{namespace}", &owner).replace("{serviceAccount}", &account).replace("**", &free);
        let name = format!("{place}:{name}");
        let fits_dns = !(place == "DNS" && template.contains("{serviceAccount}") && account.contains('.'));
        prop_assert_eq!(verdict(&rules, &[&name], asked_by(Some(&owner), Some(&account))).is_empty(), fits_dns);
        let asks = asked_by(is_known[0].then_some(&stranger), is_known[1].then_some(&account));
        prop_assert_ne!(verdict(&rules, &[&name], asks), "");
    }
}

const BOUND: [(&str, &str); 7] = [
    ("**.{namespace}.svc", "DNS"),
    ("{serviceAccount}.{namespace}.pod", "DNS"),
    ("spiffe://td/ns/{namespace}/sa/{serviceAccount}", "URI"),
    ("spiffe://td/ns/{namespace}/**", "URI"),
    ("https://{namespace}.apps/**", "URI"),
    ("{namespace}:{serviceAccount}", "CN"),
    ("team:{namespace}:**", "O"),
];
