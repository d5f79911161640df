//! What a chain of policies does with nothing set, and how that is opened.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rcgen::ExtendedKeyUsagePurpose::{Any, ClientAuth, Other, ServerAuth};

use super::RefusalKind::{ChildrenOnly, Constraint, DefaultName, Rule, Subject, Usage};
use super::pod::PodProfile;
use super::*;
use crate::pki::constraints::{NameConstraints, Subtrees};
use crate::pki::pattern::{List, Requester, Texts};
use crate::pki::testing::{TestKey, csr, csr_params, csr_pem, seeded, strings, terms};

/// Lives as long as the test, so that a row can be written in one line.
fn list(texts: &[&str]) -> Option<&'static [String]> {
    Some(strings(texts).leak())
}

fn tenant(edit: impl FnOnce(&mut Rules<'static>)) -> Policy {
    let mut rules = Rules::default();
    edit(&mut rules);
    Policy::new("KMSIssuer team/ca".into(), &rules).unwrap()
}

fn cluster(edit: impl FnOnce(&mut Rules<'static>)) -> Policy {
    let mut rules = Rules {
        is_cluster_wide: true,
        ..Rules::default()
    };
    edit(&mut rules);
    Policy::new("KMSClusterIssuer shared".into(), &rules).unwrap()
}

fn grant(namespace: &str, host: &str) -> GrantRules<'static> {
    let mut grant = GrantRules::default();
    (grant.namespaces, grant.allowed.dns_names) = (list(&[namespace]), list(&[host]));
    grant
}

fn refusal(chain: &[&Policy], names: &str, terms: &Terms) -> Option<Refusal> {
    let csr = csr(&names.split(' ').collect::<Vec<_>>());
    check(chain, &Asked::of(&csr), terms).err()
}

fn kind(chain: &[&Policy], names: &str) -> Option<RefusalKind> {
    refusal(chain, names, &terms(&[])).map(|refusal| refusal.kind)
}

#[test]
fn a_namespace_gets_only_its_own_names_by_default() {
    let shared = cluster(|_| {});
    let of_kubernetes = Terms {
        namespace: None,
        ..terms(&[])
    };
    for (names, expected) in [
        ("DNS:web.team.svc DNS:*.db.team.svc.cluster.local", None),
        ("URI:spiffe://cluster.local/ns/team/sa/web", None),
        ("CN:web.team.svc O: OU:", None),
        ("CN:spiffe://cluster.local/ns/team/sa/web", None),
        ("DNS:team.svc", Some(DefaultName)),
        ("DNS:web.team.other.svc", Some(DefaultName)),
        ("DNS:server.dc1.consul", Some(DefaultName)),
        ("URI:spiffe://cluster.local/ns/b/sa/web", Some(DefaultName)),
        ("IP:10.0.0.1", Some(DefaultName)),
        ("other:a@b.test", Some(DefaultName)),
        ("DNS:web.team.svc E:a@b.test", Some(DefaultName)),
        ("DNS:web.team.svc CN:web.b.svc", Some(DefaultName)),
        ("DNS:web.team.svc CN:admin", Some(Subject)),
        ("CN:system:kube-scheduler", Some(Subject)),
        ("DNS:web.team.svc O:system:masters", Some(Subject)),
        ("DNS:web.team.svc OU:admins", Some(Subject)),
    ] {
        assert_eq!(kind(&[&shared], names), expected, "{names}");
        assert_eq!(refusal(&[&shared], names, &of_kubernetes), None, "{names}");
    }
}

#[test]
fn only_a_cluster_issuer_opens_the_default_list() {
    type Edit = fn(&mut Rules<'static>);
    let rows: [(&str, Edit); 6] = [
        ("DNS:a.test O:x", |rules| rules.allow_any_name = true),
        ("DNS:a.test", |r| r.allowed.dns_names = list(&["a.test"])),
        ("CN:a.test", |r| r.grants = vec![grant("team", "a.test")]),
        ("CN:app-1", |r| r.allowed.common_names = list(&["app-*"])),
        ("O:x", |r| r.allowed.organizations = list(&["x"])),
        ("OU:x", |r| r.allowed.organizational_units = list(&["x"])),
    ];
    let plain = cluster(|_| {});
    for (names, edit) in rows {
        assert_eq!(kind(&[&cluster(edit), &plain], names), None, "{names}");
        assert_eq!(kind(&[&plain, &cluster(edit)], names), None, "{names}");
        assert_eq!(kind(&[&tenant(edit)], names), None, "{names}");
        assert_ne!(kind(&[&tenant(edit), &plain], names), None, "{names}");
    }
}

#[test]
fn a_pod_also_gets_what_a_cluster_issuer_names_for_pods() {
    let for_pods = |rules: &mut Rules<'static>| {
        let hosts = strings(&["{serviceAccount}.pods.test"]);
        rules.pods = Some(PodProfile::new(Some("td"), &hosts));
    };
    let (shared, plain, own) = (cluster(for_pods), cluster(|_| {}), tenant(for_pods));
    let passes = |chain: &[&Policy], is_pod| {
        let terms = Terms {
            service_account: Some("web".into()),
            is_pod,
            ..terms(&[])
        };
        let names = "URI:spiffe://td/ns/team/sa/web DNS:web.pods.test";
        refusal(chain, names, &terms).is_none()
    };
    assert!(passes(&[&shared], true) && passes(&[&own, &shared], true));
    assert!(!passes(&[&shared], false) && !passes(&[&own, &plain], true));
}

#[test]
fn a_grant_widens_its_own_issuer_for_its_own_namespaces() {
    let granting = |rules: &mut Rules<'static>| {
        rules.grants = vec![grant("team", "*.pay.test"), grant("other", "b.test")];
        rules.denied_dns_names = list(&["db.pay.test"]);
    };
    let by_default = cluster(granting);
    let listing = cluster(|rules| {
        granting(rules);
        rules.allowed.dns_names = list(&["all.test"]);
    });
    let strict = cluster(|rules| rules.allowed.dns_names = list(&["all.test"]));
    for (chain, names, expected) in [
        (&[&by_default][..], "DNS:a.pay.test DNS:a.team.svc", None),
        (&[&by_default], "DNS:b.test", Some(DefaultName)),
        (&[&by_default], "DNS:db.pay.test", Some(Rule)),
        (&[&listing], "DNS:a.pay.test DNS:all.test", None),
        (&[&listing], "DNS:a.team.svc", Some(Rule)),
        (&[&listing, &strict], "DNS:a.pay.test", Some(Rule)),
        (&[&strict, &listing], "DNS:a.pay.test", Some(Rule)),
    ] {
        assert_eq!(kind(chain, names), expected, "{names}");
    }
}

#[test]
fn a_grant_by_label_needs_the_label_to_be_known() {
    let mut by_label = grant("other", "a.test");
    by_label.namespace_selector = Some(vec![Requirement::lacks("outside", None)]);
    let shared = cluster(|rules| rules.grants = vec![by_label]);
    for (label, is_granted) in [(None, false), (Some("outside"), false), (Some("x"), true)] {
        let labels = |key: &str| Arc::new(BTreeMap::from([(key.into(), String::new())]).into());
        let terms = Terms {
            namespace_labels: label.map(labels),
            ..terms(&[])
        };
        let found = refusal(&[&shared], "DNS:a.test", &terms);
        assert_eq!(found.is_none(), is_granted, "{label:?}");
    }
}

#[test]
fn a_common_name_like_a_host_needs_a_list_of_names_or_an_entry_in_full() {
    let shared = cluster(|rules| {
        rules.allowed.common_names = list(&["*", "jane.doe", "vault.test"]);
        rules.denied_dns_names = list(&["vault.test"]);
    });
    for (names, expected) in [
        ("CN:jane.doe", None),
        ("CN:jane", None),
        ("CN:web.b.svc", Some(DefaultName)),
        ("CN:10.0.0.1", Some(DefaultName)),
        ("CN:vault.test", Some(Rule)),
    ] {
        assert_eq!(kind(&[&shared], names), expected, "{names}");
    }
}

#[test]
fn a_refusal_lists_what_the_namespace_may_have() {
    let said = |policy: Policy, names| refusal(&[&policy], names, &terms(&[])).unwrap().to_string();
    let grants = vec![grant("team", "pay.test"), grant("other", "secret.test")];
    assert_eq!(
        said(cluster(|rules| rules.grants = grants), "DNS:web.b.svc"),
        "the default policy of KMSClusterIssuer shared refuses the DNS name \"web.b.svc\" to the namespace \"team\", \
         which may have \"**.team.svc\", \"**.team.svc.cluster.local\", \"pay.test\", \"spiffe://cluster.local/ns/team/sa/*\"; \
         change the request, or allow it with policy.grants, policy.allowedDNSNames or policy.allowAnyName"
    );
    let hosts = list(&["{serviceAccount}.pod", "*.{namespace}.svc"]);
    assert_eq!(
        said(cluster(|r| r.allowed.dns_names = hosts), "DNS:web.pod"),
        "policy.allowedDNSNames of KMSClusterIssuer shared refuses the DNS name \"web.pod\" to the namespace \"team\", \
         for a requester that is none of its service accounts, and may have \"*.team.svc\"; change the request, or that policy"
    );
    let many: Vec<_> = (0..100).map(|number| format!("h{number}.test")).collect();
    let long = cluster(|rules| rules.allowed.dns_names = Some(many.leak()));
    assert!(said(long, "DNS:a.test").contains("\"h7.test\" and 92 more;"));
}

#[test]
fn the_specs_constraints_bind_requests_at_every_level() {
    let domains = strings(&["corp.test"]);
    let permitted = Subtrees {
        dns_domains: &domains,
        ..Subtrees::default()
    };
    let limited = tenant(|rules| {
        rules.ca_limits = CaLimits {
            path_len: Some(1),
            name_constraints: NameConstraints::new(true, &permitted, &Subtrees::default()).unwrap(),
        };
    });
    let child = tenant(|_| {});
    for (chain, names, is_ca, rule) in [
        (&[&limited][..], "DNS:a.corp.test", true, None),
        (&[&limited], "DNS:a.test", false, Some("nameConstraints")),
        (
            &[&child, &limited],
            "CN:a.test",
            false,
            Some("nameConstraints"),
        ),
        (&[&child, &limited], "CN:a", false, None),
        (&[&child, &limited], "CN:a", true, Some("maxPathLen")),
        (
            &[&child, &child, &limited],
            "CN:a",
            false,
            Some("maxPathLen"),
        ),
    ] {
        let found = refusal(
            chain,
            names,
            &Terms {
                is_ca,
                ..terms(&[])
            },
        );
        let found = found.map(|refusal| (refusal.kind, refusal.rule));
        assert_eq!(found, rule.map(|rule| (Constraint, rule)), "{names}");
    }
    let parent = cluster(|rules| rules.children_only = true);
    assert_eq!(kind(&[&parent], "DNS:a.team.svc"), Some(ChildrenOnly));
}

#[test]
fn a_request_fails_if_none_of_its_csrs_extended_usages_is_left() {
    const SERVER: &str = "server auth";
    const CLIENT: &str = "client auth";
    let private = || Other(vec![1, 3, 6, 1, 4, 1, 32473, 2]);
    let open = tenant(|_| {});
    let tls = tenant(|r| r.allowed_usages = list(&["signing", SERVER, CLIENT]));
    for (policy, in_csr, asked, given) in [
        (&open, vec![private()], "signing", None),
        (&open, vec![private()], SERVER, None),
        (&open, vec![ClientAuth], "any", None),
        (&open, vec![private(), ServerAuth], SERVER, Some(SERVER)),
        (&open, vec![Any], SERVER, Some(SERVER)),
        (&tls, vec![private()], "signing", None),
        (&tls, vec![ClientAuth], "signing", Some(CLIENT)),
    ] {
        let mut params = csr_params(&["DNS:a.test"]);
        params.extended_key_usages = in_csr.clone();
        let csr = VerifiedCsr::parse(csr_pem(&params, &TestKey::p256()).as_bytes()).unwrap();
        let found = check(&[policy], &Asked::of(&csr), &terms(&[asked]));
        let found = found.map(|usages| usages.purposes().to_vec());
        let given = given.map(|name| Usages::parse(&[name]).unwrap().purposes().to_vec());
        assert_eq!(
            found.map_err(|refusal| refusal.kind),
            given.ok_or(Usage),
            "{in_csr:?} {asked}"
        );
    }
}

#[test]
fn a_pattern_that_namespaces_would_share_is_refused() {
    for (pattern, is_shared) in [
        ("{namespace}-*", true),
        ("*{namespace}", true),
        ("*:{namespace}:*", true),
        ("{namespace}-{serviceAccount}", true),
        ("{serviceAccount}.{namespace}.*", true),
        ("{namespace}-svc", false),
        ("{namespace}-svc:*", false),
        ("*.{namespace}.svc", false),
        ("{serviceAccount}.{namespace}", false),
        ("system:serviceaccount:{namespace}:{serviceAccount}", false),
        ("**.{namespace}.**", true),
        ("*.{namespace}.**", false),
        ("x://td/**/{namespace}/**", true),
        ("x://**.td/ns/{namespace}/**", false),
    ] {
        let mut by_grant = grant("team", "a.test");
        let allowed = &mut by_grant.allowed;
        *match pattern {
            _ if pattern.contains("://") => &mut allowed.uris,
            _ if pattern.contains("**") => &mut allowed.dns_names,
            _ => &mut allowed.organizational_units,
        } = list(&[pattern]);
        let rules = Rules {
            grants: vec![by_grant],
            ..Rules::default()
        };
        let error = Policy::new(String::new(), &rules).err();
        let is_refused = matches!(&error, Some(BadRule::SharedPattern { rule, .. }) if rule.starts_with("grants[0].allowed"));
        assert_eq!(
            (error.is_some(), is_refused),
            (is_shared, is_shared),
            "{pattern}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..seeded() })]

    #[test]
    fn no_text_that_is_accepted_gives_one_name_to_two_namespaces(
        bits in prop::collection::vec(prop::sample::select(vec!["a", "-", ".", ":", "*", "{serviceAccount}"]), 0..5),
        at in 0..5usize,
        (owner, account, free) in ("a(-?a)?", "a([.-]?a)?", "[-a.:]{0,3}"),
    ) {
        let mut bits = bits;
        bits.insert(at.min(bits.len()), "{namespace}");
        let pattern = bits.concat();
        let entry = Texts::entry(&pattern).unwrap();
        if Texts::why_shared(&entry).is_some() {
            return Ok(());
        }
        let texts = Texts::new(vec![entry]);
        let name = pattern.replace("{namespace}", &owner).replace("{serviceAccount}", &account).replace('*', &free);
        for namespace in ["a", "aa", "a-a", "aaa", "a-aa", "aa-a", "a-a-a"] {
            let gets = ["a", "aa", "a-a", "a.a", "a.a.a"].into_iter().any(|account| {
                let requester = Requester { namespace: Some(namespace), service_account: Some(account) };
                texts.contain(&name, requester, &mut Budget::default()).unwrap()
            });
            prop_assert_eq!(gets, namespace == owner, "{} gives {} to {}", pattern, name, namespace);
        }
    }
}
