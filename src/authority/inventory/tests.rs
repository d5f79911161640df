use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::cache::CertificateCache;
use super::counts::{Counts, CountsState};
use super::leaf::Reader;
use super::outdated::{CaId, ExpectedChain, Outdated, VerifiedChain};
use super::scan::{Scan, Scanner};
use super::tracked::Reply;
use super::{made_for, *};
use crate::api::issuer_status::{Ancestor, Base64, IssuerStatus};
use crate::api::request::{ListedKind, RequestObject};
use crate::authority::testing::{Listed, issuer};
use crate::fair::Quota;
use crate::pki::certificate::{Certificate, to_pem};
use crate::pki::chain::Chain;
use crate::pki::testing::{TestKey, at, during, profile};
use crate::pki::time::Time;
use crate::pki::{serial, unsigned};
use crate::signer::{Ca, Keyring, Staged};

struct TestCa {
    key: TestKey,
    chain: Chain,
}

impl TestCa {
    /// All have one name, so only signatures tell them apart.
    fn root() -> Self {
        let key = TestKey::p256();
        let chain = key.root(&profile("root"), during("2030-01-01", "2040-01-01"));
        Self { key, chain }
    }

    fn certify(&self, key: &TestKey, until: &str) -> Chain {
        let validity = during("2030-01-01", until);
        self.key
            .child(&self.chain, &profile("below"), key, validity)
    }

    fn child(&self) -> Self {
        let key = TestKey::p256();
        let chain = self.certify(&key, "2035-01-01");
        Self { key, chain }
    }

    /// As in `tls.crt`.
    fn leaf(&self) -> String {
        self.leaf_for("team")
    }

    fn leaf_for(&self, namespace: &str) -> String {
        let issuer = unsigned::Issuer {
            chain: &self.chain,
            key: &self.key.signing,
            urls: &Default::default(),
            backdate: Default::default(),
        };
        let entropy = crate::signer::entropy().unwrap();
        let serial = serial::bind(entropy, Some(namespace), self.chain.certificate());
        let (key, validity) = (TestKey::p256(), during("2030-01-01", "2031-01-01"));
        let leaf = profile("leaf").intermediate(key.public(), validity, issuer, &serial);
        let chain = self.chain.extended(self.key.certify(leaf.unwrap()));
        chain.intermediates().map(Certificate::to_pem).collect()
    }

    fn ca(&self, parent: Option<&str>) -> Ca {
        let ancestor = |name: &str| Ancestor {
            kind: "KMSClusterIssuer".to_owned(),
            name: name.to_owned(),
            uid: name.to_owned(),
        };
        Ca {
            chain: self.chain.clone(),
            key_arn: None,
            ancestors: parent.map(ancestor).into_iter().collect(),
        }
    }
}

fn bundle(roots: &[&TestCa]) -> String {
    let roots: Vec<_> = roots.iter().map(|ca| ca.chain.root().clone()).collect();
    to_pem(&roots)
}

fn signing(
    name: &str,
    spec: Value,
    current: Ca,
    staged: Option<&TestCa>,
    roots: &[&TestCa],
) -> Issuer {
    let mut status = IssuerStatus::default();
    let keyring = Keyring {
        current: Some(current),
        staged: staged.map(|staged| Staged {
            ca: staged.ca(None),
            since: at("2030-01-01"),
            signs_at: at("2030-01-02"),
        }),
        ..Keyring::default()
    };
    keyring.write(&mut status);
    status.trust_bundle = Base64::of(&bundle(roots));
    status.root_holds = Some(Default::default());
    let mut status = json!(status);
    status["conditions"] = json!([{"type": "Ready", "status": "True"}]);
    issuer(name, spec, status)
}

/// The issuer `ca`, after its switch from `old` to `new`.
fn switched(spec: Value, old: &TestCa, new: &TestCa, roots: &[&TestCa]) -> Issuer {
    let mut issuer = signing("ca", spec, old.ca(None), None, roots);
    let mut keyring = Keyring::read(&issuer.status);
    keyring.activate(new.ca(None));
    keyring.write(&mut issuer.status);
    issuer
}

#[test]
fn a_certificate_is_judged_by_its_chain_and_its_bundle() {
    use Outdated::{OldBundle, OldChain, Untrusted};
    let (old, new, dropped) = (TestCa::root(), TestCa::root(), TestCa::root());
    let (current, replaced, stolen) = (new.child(), new.child(), new.child());
    let renewed = Ca {
        chain: new.certify(&current.key, "2036-01-01"),
        ..current.ca(None)
    };
    let spec =
        json!({"trustBundle": {"distrustedKeys": [stolen.key.public().fingerprint().to_string()]}});
    let issuer = signing("ca", spec, renewed, None, &[&new, &old]);
    let expected_chain = ExpectedChain::of(&issuer, &Listed::default()).unwrap();

    let both = Some(bundle(&[&old, &new]));
    let forged = dropped.child().certify(&TestKey::p256(), "2031-01-01");
    let forged = forged.certificate().to_pem() + &current.chain.certificate().to_pem();
    for (row, chain, ca, expected) in [
        ("before a renewal", current.leaf(), both.clone(), None),
        (
            "with CRLF",
            current.leaf().replace('\n', "\r\n"),
            both.clone(),
            None,
        ),
        (
            "with its root",
            current.leaf() + &bundle(&[&new]),
            both.clone(),
            None,
        ),
        ("of a CSR", current.leaf(), None, None),
        (
            "lacks a root",
            current.leaf(),
            Some(bundle(&[&new])),
            Some(OldBundle),
        ),
        (
            "has a dropped root",
            current.leaf(),
            Some(bundle(&[&old, &new, &dropped])),
            Some(OldBundle),
        ),
        (
            "has junk",
            current.leaf(),
            Some("junk".to_owned()),
            Some(OldBundle),
        ),
        (
            "of another intermediate",
            replaced.leaf(),
            both.clone(),
            Some(OldChain),
        ),
        ("of the old root", old.leaf(), both.clone(), Some(OldChain)),
        (
            "of a dropped root",
            dropped.leaf(),
            Some(bundle(&[&dropped])),
            Some(Untrusted),
        ),
        (
            "of a distrusted key",
            stolen.leaf(),
            both.clone(),
            Some(Untrusted),
        ),
        ("forged", forged, both.clone(), Some(Untrusted)),
    ] {
        let traced = VerifiedChain::read(
            chain.as_bytes(),
            ca.as_deref().map(str::as_bytes),
            Some(&issuer),
        );
        assert_eq!(
            expected_chain.why_outdated(&traced.unwrap().origin()),
            expected,
            "{row}"
        );
    }
}

/// A cluster whose lists are whole.
struct Cluster {
    directory: Listed,
    cache: CertificateCache,
    reader: Reader,
    now: Time,
    versions: u32,
    /// Of the Certificates that are made next.
    namespace: &'static str,
}

const READY: &str = r#"{"type": "Ready", "status": "True"}"#;
const ISSUING: &str = r#"{"type": "Issuing", "status": "True"}"#;

fn status(revision: i64, conditions: &[&str]) -> Value {
    let conditions = conditions.iter().map(|text| text.parse::<Value>().unwrap());
    json!({"revision": revision, "conditions": conditions.collect::<Vec<_>>()})
}

fn place(name: &str) -> CertificateName {
    CertificateName {
        namespace: "team".into(),
        name: name.into(),
    }
}

fn id(name: &str) -> Id {
    Id::new(Kind::ClusterIssuer, None, name)
}

impl Cluster {
    fn of(issuers: impl Into<Vec<Issuer>>) -> Self {
        Self::with(issuers, CertificateCache::default())
    }

    fn with(issuers: impl Into<Vec<Issuer>>, mut cache: CertificateCache) -> Self {
        for list in [
            ListedKind::Certificates,
            ListedKind::CertificateRequests,
            ListedKind::SigningRequests,
            ListedKind::PodRequests,
        ] {
            assert!(!cache.is_whole());
            cache.end_list(list);
        }
        Self {
            directory: Listed {
                issuers: issuers.into(),
                ..Listed::default()
            },
            cache,
            reader: Reader::default(),
            now: at("2030-06-01"),
            versions: 0,
            namespace: "team",
        }
    }

    fn wait(&mut self, seconds: i64) {
        self.now = Time::from_unix(self.now.unix() + seconds);
    }

    fn certificate(&mut self, name: &str, issuer: &str, status: Value) {
        self.certificate_with(name, issuer, &json!({}), status);
    }

    fn certificate_with(&mut self, name: &str, issuer: &str, spec: &Value, status: Value) {
        self.versions += 1;
        let mut object = json!({
            "metadata": {"name": name, "namespace": self.namespace, "uid": name, "resourceVersion": self.versions.to_string()},
            "spec": {"secretName": name, "issuerRef": {"group": GROUP, "kind": "KMSClusterIssuer", "name": issuer}},
            "status": status,
        });
        json_patch::merge(&mut object["spec"], spec);
        let object = serde_json::from_value(object).unwrap();
        self.cache
            .put_certificate(&object, false, &self.directory, self.now);
    }

    fn request(
        &mut self,
        (name, revision): (&str, i64),
        issuer: &str,
        chain: &str,
        ca: &str,
    ) -> RequestObject {
        let object: RequestObject = serde_json::from_value(json!({"metadata": {
            "namespace": "team",
            "uid": format!("{name}-{revision}"),
            "ownerReferences": [{"kind": "Certificate", "uid": name}],
            "annotations": {"cert-manager.io/certificate-name": name, "cert-manager.io/certificate-revision": revision.to_string()},
        }}))
        .unwrap();
        let (chain, ca) = (STANDARD.encode(chain), STANDARD.encode(ca));
        let leaf = self
            .reader
            .read(id(issuer), Some("team"), &chain, Some(&ca), &self.directory);
        self.cache.add_request(
            ListedKind::CertificateRequests,
            &object.metadata,
            leaf.unwrap(),
            &self.directory,
        );
        object
    }

    fn issue(
        &mut self,
        made_for: (&str, i64),
        issuer: &str,
        ca: &TestCa,
        roots: &[&TestCa],
    ) -> RequestObject {
        self.certificate(made_for.0, issuer, status(made_for.1, &[READY]));
        self.request(made_for, issuer, &ca.leaf(), &bundle(roots))
    }

    fn scan(&mut self) -> Scan {
        Scanner::default().scan(
            &mut self.cache,
            &self.directory,
            &|_| true,
            &[id("ca")],
            self.now,
        )
    }

    fn counted(&mut self, issuer: &str) -> Counts {
        self.scan()
            .all_counted
            .remove(&id(issuer))
            .unwrap_or_default()
    }

    fn holds_the_switch(&mut self) -> bool {
        self.counted("ca").ready_for.is_none()
    }

    fn counts(&mut self, issuer: &str) -> [u64; 4] {
        let counts = self.counted(issuer).counts;
        [
            counts.total,
            counts.outdated,
            counts.untrusted,
            counts.unknown,
        ]
    }

    /// Triggers one that is due under this issuer's `reissue`, if any is.
    fn trigger(&mut self, issuer: &str, reply: Reply) -> Option<String> {
        let mut line = reissue::queue::ReissueQueue::default();
        line.waiting = self.scan().due.remove(&id(issuer))?;
        let due = line.take(reissue::queue::Moment::ZERO, |_, due| Some(due))?;
        let tracked = self.cache.certificate(&place(&due.name))?;
        tracked.begin_attempt(due.change, self.now);
        tracked.end_attempt(reply);
        Some(due.name.to_string())
    }
}

fn root_id(ca: &TestCa) -> CaId {
    CaId::of(ca.chain.root())
}

/// `ca` has `reissue`, signs with the first root and has staged the second. `web` has only the first.
fn rotating() -> (Cluster, TestCa, TestCa) {
    let (old, new) = (TestCa::root(), TestCa::root());
    let issuer = signing(
        "ca",
        json!({"reissue": {}}),
        old.ca(None),
        Some(&new),
        &[&old, &new],
    );
    let mut cluster = Cluster::of([issuer]);
    cluster.issue(("web", 1), "ca", &old, &[&old]);
    (cluster, old, new)
}

#[test]
fn only_the_current_certificate_of_a_certificate_counts_until_it_expires() {
    let (old, new) = (TestCa::root(), TestCa::root());
    let mut cluster = Cluster::of([switched(json!({}), &old, &new, &[&new, &old])]);
    cluster.issue(("web", 1), "ca", &old, &[&old]);
    assert_eq!(cluster.counts("ca"), [1, 1, 0, 0]);
    assert!(cluster.scan().due.is_empty(), "reissue is not set");

    let current = cluster.issue(("web", 2), "ca", &new, &[&new, &old]);
    cluster.request(("gone", 1), "ca", &new.leaf(), &bundle(&[&new]));
    cluster.cache.remove_request(&current.metadata);
    assert_eq!(cluster.counts("ca"), [2, 1, 0, 0]);
    assert!(
        !cluster.counted("ca").has_unknowns,
        "it outlives its request"
    );
    assert_eq!(
        cluster.counted("ca").roots_in_use,
        [(root_id(&new), 2)].into()
    );

    cluster.request(("web", 3), "ca", &old.leaf(), &bundle(&[&old]));
    assert_eq!(cluster.counts("ca"), [2, 1, 0, 0]);
    assert_eq!(
        cluster.counted("ca").roots_in_use[&root_id(&old)],
        1,
        "it is on its way"
    );

    assert_eq!(cluster.scan().good_until, Some(at("2031-01-01")));
    cluster.now = at("2031-01-01");
    assert_eq!(cluster.counted("ca"), Counts::default());
}

#[test]
fn a_forgery_keeps_no_root_in_use_though_its_text_was_seen_before() {
    let (mut cluster, old, _) = rotating();
    cluster.request(
        ("forged", 1),
        "ca",
        &TestCa::root().leaf(),
        &bundle(&[&old]),
    );
    assert_eq!(
        cluster.counted("ca").roots_in_use,
        [(root_id(&old), 1)].into()
    );
}

#[test]
fn an_expected_certificate_counts_only_for_the_ca_that_signed_it() {
    let (mut cluster, old, _) = rotating();
    let stranger = TestCa::root();
    let (own, strangers) = (old.leaf(), stranger.leaf());
    for (pem, ca) in [(&own, &old), (&strangers, &stranger)] {
        let chain = crate::pki::certificate::Certificate::parse_all(pem.as_bytes()).unwrap();
        (cluster.reader).expect(pem, &chain[0], ca.chain.certificate());
    }
    cluster.request(("replayed", 1), "ca", &strangers, &bundle(&[&old]));
    cluster.request(("own", 1), "ca", &own, &bundle(&[&old]));
    assert_eq!(
        cluster.counted("ca").roots_in_use,
        [(root_id(&old), 2)].into()
    );
}

#[test]
fn a_new_list_drops_what_it_does_not_show() {
    let (mut cluster, old, _) = rotating();
    let kept = cluster.request(("kept", 1), "ca", &old.leaf(), "");
    cluster.cache.begin_list(ListedKind::Certificates);
    cluster.cache.begin_list(ListedKind::CertificateRequests);
    assert!(cluster.cache.keep_request(&kept.metadata));
    cluster.cache.end_list(ListedKind::Certificates);
    assert!(!cluster.cache.is_whole());
    cluster.cache.end_list(ListedKind::CertificateRequests);
    assert_eq!(cluster.counts("ca"), [1, 1, 0, 0]);
}

#[test]
fn a_certificate_with_no_request_is_unknown_until_its_secret_is_read() {
    let (mut cluster, old, _) = rotating();
    let is_due = |cluster: &mut Cluster| {
        let mut line = reissue::queue::ReissueQueue::default();
        line.waiting = cluster.scan().unread;
        line.next_turn(reissue::queue::Moment::ZERO).is_some()
    };
    let never_issued = json!({"conditions": [{"type": "Ready", "status": "False"}]});
    cluster.certificate("new", "ca", never_issued);
    assert!(!cluster.counted("ca").has_unknowns);

    cluster.certificate("restored", "ca", json!({}));
    assert!(cluster.counted("ca").has_unknowns && !is_due(&mut cluster));
    cluster.wait(30);
    assert!(is_due(&mut cluster));

    let now = cluster.now;
    cluster
        .cache
        .certificate(&place("restored"))
        .unwrap()
        .fail_to_read(now);
    assert_eq!(cluster.counts("ca"), [1, 1, 0, 1]);
    assert!(cluster.counted("ca").has_unknowns && !is_due(&mut cluster));
    cluster.wait(10);
    assert!(is_due(&mut cluster));

    let stranger = TestCa::root();
    for (annotations, ca, is_its_own) in [
        (json!({}), &old, true),
        (json!({}), &stranger, false),
        (
            json!({"cert-manager.io/issuer-name": "ca"}),
            &stranger,
            true,
        ),
        (
            json!({"cert-manager.io/certificate-name": "restored"}),
            &old,
            true,
        ),
        (
            json!({"cert-manager.io/certificate-name": "other"}),
            &old,
            false,
        ),
        (
            json!({"cert-manager.io/issuer-group": "cert-manager.io"}),
            &old,
            false,
        ),
    ] {
        let secret = json!({"metadata": {"annotations": annotations}, "data": {"tls.crt": STANDARD.encode(ca.leaf())}});
        let secret = serde_json::from_value(secret).unwrap();
        let leaf =
            cluster
                .reader
                .read_secret(secret, &place("restored"), &id("ca"), &cluster.directory);
        assert_eq!(leaf.is_some(), is_its_own, "{annotations}");
    }
}

#[test]
fn a_certificate_is_triggered_once_and_the_switch_waits_for_it() {
    let (mut cluster, old, new) = rotating();
    assert_eq!(cluster.trigger("ca", Reply::Accepted).unwrap(), "web");
    cluster.wait(3600);
    assert_eq!(
        cluster.trigger("ca", Reply::Accepted),
        None,
        "before the echo"
    );
    cluster.certificate("web", "ca", status(1, &[READY, ISSUING]));
    cluster.wait(3600);
    assert_eq!(
        cluster.trigger("ca", Reply::Accepted),
        None,
        "while it is issued"
    );
    cluster.certificate("web", "ca", status(2, &[READY]));
    assert_eq!(
        cluster.trigger("ca", Reply::Accepted),
        None,
        "before its request shows"
    );
    let counted = cluster.counted("ca");
    assert_eq!(counted.ready_for, None);

    cluster.issue(("web", 2), "ca", &old, &[&old, &new]);
    assert_eq!(
        cluster.trigger("ca", Reply::Accepted),
        None,
        "once it is up to date"
    );
    assert_eq!(cluster.counted("ca").ready_for, Some(root_id(&new)));
}

#[test]
fn a_trigger_that_is_refused_or_overtaken_still_holds_the_switch() {
    let (mut cluster, ..) = rotating();
    cluster.trigger("ca", Reply::Overtaken).unwrap();
    cluster.certificate("web", "ca", status(1, &[READY]));
    assert!(cluster.holds_the_switch());
    cluster.trigger("ca", Reply::Refused).unwrap();
    let counted = cluster.counted("ca");
    assert!(counted.ready_for.is_none() && counted.is_refused);
    assert_eq!(cluster.trigger("ca", Reply::Refused), None);
    cluster.wait(10);
    cluster.trigger("ca", Reply::Accepted).unwrap();
    assert!(!cluster.counted("ca").is_refused);
}

#[test]
fn a_failing_certificate_backs_off_by_its_own_status_and_holds_nothing() {
    for (failures, pause) in [(1, 10), (2, 20), (5, 160), (10, 3600), (i64::MAX, 3600)] {
        let (mut cluster, ..) = rotating();
        let mut failed = status(1, &[READY]);
        failed["failedIssuanceAttempts"] = json!(failures);
        failed["lastFailureTime"] = json!(cluster.now.to_string());
        cluster.certificate("web", "ca", failed);
        assert!(!cluster.holds_the_switch());
        cluster.wait(pause - 1);
        assert_eq!(cluster.trigger("ca", Reply::Accepted), None, "{failures}");
        cluster.wait(1);
        assert!(
            cluster.trigger("ca", Reply::Accepted).is_some(),
            "{failures}"
        );
    }
}

#[test]
fn an_issuance_that_hangs_stops_holding_the_switch_unless_cert_manager_is_down() {
    for (next_key, holds) in [(json!("web-x1"), false), (json!(null), true)] {
        let (mut cluster, ..) = rotating();
        let mut issuing = status(1, &[READY, ISSUING]);
        issuing["nextPrivateKeySecretName"] = next_key;
        cluster.certificate("web", "ca", issuing);
        cluster.wait(59);
        assert!(cluster.holds_the_switch());
        cluster.wait(1);
        assert_eq!(cluster.holds_the_switch(), holds);
    }
}

#[test]
fn a_parent_counts_moves_and_waits_for_its_childrens_certificates() {
    let (old, new) = (TestCa::root(), TestCa::root());
    let below = old.child();
    let child = |spec, roots: &[&TestCa]| signing("child", spec, below.ca(Some("ca")), None, roots);
    let parent = signing(
        "ca",
        json!({"reissue": {}}),
        old.ca(None),
        Some(&new),
        &[&old, &new],
    );
    let mut cluster = Cluster::of([parent, child(json!({}), &[&old])]);
    cluster.issue(("web", 1), "child", &below, &[&old]);
    assert_eq!(cluster.counts("ca"), [1, 0, 0, 0]);
    assert_eq!(
        cluster.counted("ca").ready_for,
        None,
        "the child lacks the new root"
    );

    cluster.directory.issuers[1] = child(json!({"reissue": {}}), &[&old, &new]);
    assert_eq!(
        cluster.scan().due.keys().collect::<Vec<_>>(),
        [&id("child")]
    );
    cluster.directory.issuers[1] = child(json!({}), &[&old, &new]);
    assert_eq!(cluster.trigger("ca", Reply::Accepted).unwrap(), "web");
    cluster.issue(("web", 2), "child", &below, &[&old, &new]);
    assert_eq!(cluster.counted("ca").ready_for, Some(root_id(&new)));
    assert_eq!(
        cluster.counted("ca").roots_in_use,
        [(root_id(&old), 1)].into()
    );
}

#[test]
fn a_flood_stops_at_its_share_and_gives_way_to_a_smaller_namespace() {
    let root = TestCa::root();
    let issuer = signing("ca", json!({}), root.ca(None), None, &[&root]);
    let mut cache = CertificateCache::default();
    cache.quota = Quota::new(80_000, 100_000);
    let mut cluster = Cluster::with([issuer], cache);
    let never_issued = json!({"conditions": [{"type": "Ready", "status": "False"}]});
    for (namespace, count) in [("flood", 200), ("team", 20)] {
        cluster.namespace = namespace;
        for index in 0..count {
            cluster.certificate(&index.to_string(), "ca", never_issued.clone());
        }
    }
    let by_namespace = &cluster.cache.by_namespace;
    assert_eq!(by_namespace["team"].certificates.len(), 20);
    assert!(by_namespace["team"].bytes + by_namespace["flood"].bytes <= 80_000);
    let counted = cluster.counted("ca");
    assert!(counted.has_unknowns && counted.lacks_room);

    cluster.cache.begin_list(ListedKind::Certificates);
    cluster.cache.end_list(ListedKind::Certificates);
    assert_eq!(cluster.counted("ca"), Counts::default(), "after a clean-up");
    assert!(cluster.cache.by_namespace.is_empty());
}

#[test]
fn what_a_secret_holds_is_paid_for_once_and_until_nothing_has_it() {
    let (mut cluster, old, _) = rotating();
    let others: Vec<_> = (0..50).map(|_| TestCa::root()).collect();
    let large = STANDARD.encode(bundle(&others.iter().collect::<Vec<_>>()));
    let learn = |cluster: &mut Cluster, name, ca: &str| {
        cluster.certificate(name, "ca", status(1, &[READY]));
        let bytes = |cluster: &mut Cluster| {
            cluster.scan();
            cluster.cache.by_namespace["team"].bytes.cast_signed()
        };
        let (before, chain) = (bytes(cluster), STANDARD.encode(old.leaf()));
        let leaf =
            (cluster.reader).read(id("ca"), Some("team"), &chain, Some(ca), &cluster.directory);
        (cluster.cache).learn(&place(name), leaf, &cluster.directory);
        bytes(cluster) - before
    };
    let cost = learn(&mut cluster, "first", &large);
    assert!(cost > 50 * 8, "{cost}");
    let usual = STANDARD.encode(bundle(&[&old]));
    assert_eq!(learn(&mut cluster, "second", &large), 0);
    assert_eq!(learn(&mut cluster, "second", &usual), 0);
    assert_eq!(learn(&mut cluster, "first", &usual), -cost);
}

#[test]
fn only_what_the_issuer_gave_to_the_namespace_is_counted_or_keeps_a_root() {
    let (old, new, stranger) = (TestCa::root(), TestCa::root(), TestCa::root());
    let (own, copied) = (old.leaf(), old.leaf_for("other"));
    let shut_out = json!({"policy": {"allowedNamespaces": ["other"]}});
    let (open, upgraded) = (json!({}), Some("2030-02-01T00:00:00Z"));
    for (row, spec, upgraded_at, chain, is_counted) in [
        ("its own", &open, None, &own, true),
        (
            "its own, from before it was shut out",
            &shut_out,
            None,
            &own,
            true,
        ),
        ("another's", &open, None, &copied, false),
        (
            "from a CA of its own",
            &open,
            upgraded,
            &stranger.leaf(),
            false,
        ),
        ("the root itself", &open, upgraded, &bundle(&[&old]), false),
        ("from before marks", &open, upgraded, &copied, true),
        (
            "from before marks, and shut out",
            &shut_out,
            upgraded,
            &copied,
            false,
        ),
        (
            "since marks",
            &open,
            Some("2029-01-01T00:00:00Z"),
            &copied,
            false,
        ),
    ] {
        let mut issuer = switched(spec.clone(), &old, &new, &[&new, &old]);
        issuer.status.root_holds.as_mut().unwrap().upgraded_at = upgraded_at.map(str::to_owned);
        let mut cluster = Cluster::of([issuer]);
        let seen = cluster.request(("seen", 1), "ca", &own, &bundle(&[&old, &stranger]));
        cluster.cache.remove_request(&seen.metadata);
        for name in ["first", "again"] {
            cluster.request((name, 1), "ca", chain, &bundle(&[&old, &stranger]));
        }
        let count = u64::from(is_counted);
        assert_eq!(cluster.counts("ca"), [count, count, 0, 0], "{row}");
        let roots = cluster.scan().roots_in_cluster;
        assert_eq!(roots.contains(&root_id(&old)), is_counted, "{row}");
    }
}

#[test]
fn a_namespace_that_is_shut_out_adds_no_unknowns() {
    let root = TestCa::root();
    let spec = json!({"policy": {"allowedNamespaces": ["other"]}});
    let mut cluster = Cluster::of([signing("ca", spec, root.ca(None), None, &[&root])]);
    cluster.certificate("unreadable", "ca", status(1, &[READY]));
    assert_eq!(cluster.counted("ca"), Counts::default());
    let tracked = cluster.cache.certificate(&place("unreadable")).unwrap();
    tracked.fail_to_read(cluster.now);
    assert_eq!(cluster.counted("ca"), Counts::default());
}

#[test]
fn a_root_stays_in_use_when_the_issuer_of_its_certificates_is_gone() {
    let (old, new) = (TestCa::root(), TestCa::root());
    let mut cluster = Cluster::of([signing("ca", json!({}), new.ca(None), None, &[&new, &old])]);
    cluster.issue(("web", 1), "deleted", &old.child(), &[&old]);
    assert_eq!(cluster.scan().roots_in_cluster, [root_id(&old)].into());
}

#[test]
fn a_count_from_before_the_staging_does_not_vouch_for_the_new_root() {
    let (old, new) = (TestCa::root(), TestCa::root());
    let ca = |staged| signing("ca", json!({}), old.ca(None), staged, &[&old, &new]);
    let mut cluster = Cluster::of([ca(None)]);
    assert!(!CountsState::Whole(cluster.counted("ca")).is_ready_for(root_id(&new)));
    cluster.directory.issuers[0] = ca(Some(&new));
    assert!(CountsState::Whole(cluster.counted("ca")).is_ready_for(root_id(&new)));

    let first_issuance = json!({"conditions": [{"type": "Ready", "status": "False"}, {"type": "Issuing", "status": "True"}]});
    cluster.certificate("new", "ca", first_issuance);
    cluster.request(("new", 1), "ca", &old.leaf(), &bundle(&[&old]));
    assert!(cluster.holds_the_switch());
}

#[test]
fn a_distrusted_root_is_replaced_with_no_reissue_whatever_renewal_says() {
    let (stolen, new) = (TestCa::root(), TestCa::root());
    let key = stolen.key.public().fingerprint().to_string();
    let spec = json!({"trustBundle": {"distrustedKeys": [key]}});
    for signer in [&stolen, &new] {
        let mut cluster = Cluster::of([signing("ca", spec.clone(), new.ca(None), None, &[&new])]);
        cluster.issue(("web", 1), "ca", signer, &[&stolen, &new]);
        let disabled = json!({"renewal": {"policy": "Disabled"}});
        cluster.certificate_with("web", "ca", &disabled, status(1, &[READY]));
        assert_eq!(cluster.trigger("ca", Reply::Accepted).unwrap(), "web");
    }
}

#[test]
fn an_outdated_certificate_waits_for_its_window_and_keeps_its_root() {
    let (mut cluster, old, _) = rotating();
    let windows = json!({"renewal": {"windows": [{"cron": "0 2 * * *", "windowDuration": "1h"}]}});
    cluster.certificate_with("web", "ca", &windows, status(1, &[READY]));
    let scan = cluster.scan();
    assert!(scan.due.is_empty() && !cluster.holds_the_switch());
    assert_eq!(scan.all_counted[&id("ca")].counts.deferred, 1);
    assert_eq!(scan.roots_in_cluster, [root_id(&old)].into());
    assert_eq!(scan.good_until, Some(at("2030-06-01T02:00:00Z")));

    cluster.wait(2 * 3600);
    assert_eq!(cluster.counted("ca").counts.deferred, 0);
    assert_eq!(cluster.trigger("ca", Reply::Accepted).unwrap(), "web");
}

#[test]
fn a_certificate_awaits_only_its_own_next_request_while_it_is_issued() {
    let (mut cluster, ..) = rotating();
    for row @ (conditions, uid, revision, issuer, expected) in [
        (&[READY, ISSUING][..], "web", 2, "ca", true),
        (&[READY], "web", 2, "ca", false),
        (&[READY, ISSUING], "other", 2, "ca", false),
        (&[READY, ISSUING], "web", 1, "ca", false),
        (&[READY, ISSUING], "web", 3, "ca", false),
        (&[READY, ISSUING], "web", 2, "other", false),
    ] {
        cluster.certificate("web", "ca", status(1, conditions));
        let request = made_for::OwningCertificate {
            name: "web".into(),
            uid: stamp(Some(uid)),
            revision: Some(revision),
        };
        let tracked = cluster.cache.certificate(&place("web")).unwrap();
        assert_eq!(tracked.awaits(&request, &id(issuer)), expected, "{row:?}");
    }
}
