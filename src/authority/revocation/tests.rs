mod by_certificate;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rcgen::SigningKey as _;
use serde_json::{Value, json};

use super::capacity::EntryQuota;
use super::check::KnownCertificate;
use super::plan::{Facts, IssuerCas, Plan, plan};
use super::{cas, copies};
use crate::api::id::Id;
use crate::api::revocation::Revocation;
use crate::authority::directory::Directory;
use crate::authority::ledger::{Ledger, Ledgers};
use crate::authority::settings::Settings;
use crate::authority::testing::{issuer, stored};
use crate::pki::ca_id::CrlId;
use crate::pki::chain::Chain;
use crate::pki::crl::CrlReason;
use crate::pki::key::KeyMark;
use crate::pki::serial::{self, Serial};
use crate::pki::testing::{TestKey, at, during, profile};
use crate::pki::time::Time;
use crate::registry::{Registry, Source};
use crate::signer::{Ca, Keyring};

/// The cluster issuer `ca`, whose own namespace is `system`.
struct Cluster {
    registry: Registry,
    key: TestKey,
    ca: Ca,
    id: CrlId,
    held: BTreeMap<Serial, KnownCertificate>,
    revocations: Vec<Arc<Revocation>>,
    now: Time,
}

impl Cluster {
    fn new(key: TestKey) -> Self {
        let chain = key.root(&profile("ca"), during("2030-01-01", "2033-01-01"));
        Self::with_chain(key, chain)
    }

    fn with_chain(key: TestKey, chain: Chain) -> Self {
        let cluster = Self {
            id: CrlId::of(chain.certificate()),
            ca: Ca {
                chain,
                key_arn: Some("arn:aws:kms:eu-west-1:111122223333:key/1".to_owned()),
                ancestors: Vec::new(),
            },
            registry: Registry::default(),
            held: BTreeMap::new(),
            revocations: Vec::new(),
            now: at("2030-06-01"),
            key,
        };
        cluster.add_issuer("ca", json!({"crl": {}}));
        cluster
    }

    fn add_issuer(&self, path: &str, spec: Value) -> Id {
        let (mut issuer, current) = (issuer(path, spec, json!({})), Some(self.ca.clone()));
        let keyring = Keyring {
            current,
            ..Keyring::default()
        };
        keyring.write(&mut issuer.status);
        let id = issuer.id.clone();
        self.registry
            .set_issuer(&id, Some(Arc::new(issuer)), Source::Watch);
        id
    }

    fn serial_for(&self, namespace: &str, number: u32) -> Serial {
        let mut entropy = [0x40; 20];
        entropy[1..5].copy_from_slice(&number.to_be_bytes());
        let bound = serial::bind(entropy, Some(namespace), self.ca.chain.certificate());
        hex::encode(bound).parse().unwrap()
    }

    fn revoke(&mut self, namespace: &str, serial: impl ToString, reason: &str) {
        let reference = json!({"kind": "KMSClusterIssuer", "name": "ca"});
        let spec =
            json!({"issuerRef": reference, "serialNumber": serial.to_string(), "reason": reason});
        let path = format!("{namespace}/{}", self.revocations.len());
        let revocation = stored("KMSRevocation", &path, spec, json!({}));
        self.revocations.push(Arc::new(revocation));
    }

    fn hold(&mut self, serial: Serial, not_after: Time) -> KeyMark {
        let held = KnownCertificate {
            signer: self.id,
            not_after,
            key: KeyMark(crate::pki::ca_id::short_hash(&[serial
                .to_string()
                .as_bytes()])),
            is_of_child: false,
        };
        self.held.insert(serial, held);
        held.key
    }

    fn plan(&self, id: &Id) -> Plan {
        let facts = Facts {
            settings: &Settings {
                issuer_ambient_credentials: true,
                cluster_resource_namespace: "system".to_owned(),
                default_region: None,
            },
            directory: &self.registry,
            revocations: &self.revocations,
            is_routine: false,
            find: &|_| self.held.clone().into_iter().collect(),
        };
        plan(
            IssuerCas::of(id, &self.registry, self.now),
            &facts,
            self.now,
        )
    }

    /// Gives each KMSRevocation's reason.
    fn reconcile(&mut self) -> Vec<&'static str> {
        let plan = self.plan(&issuer("ca", json!({}), json!({})).id);
        for draft in &plan.drafts {
            let unsigned = draft.unsigned().unwrap();
            let signature = self.key.pair.sign(unsigned.bytes()).unwrap();
            let ledger = draft.signed(unsigned.into_crl(&signature).unwrap());
            assert!(self.registry.learn_ledger(self.id, ledger));
        }
        let (ledgers, mut reasons) = (self.registry.ledgers(), Vec::new());
        for verdict in plan.verdicts(&ledgers, self.now) {
            let index: usize = verdict.revocation.id.name.parse().unwrap();
            let revocation = Arc::make_mut(&mut self.revocations[index]);
            revocation.conditions = verdict.status.conditions.clone();
            revocation.status = verdict.status;
            reasons.push(verdict.readiness.reason.as_str());
        }
        reasons
    }

    /// As if `text` were in the `ca.crl` of an issuer at or below `ca`. Gives the faults.
    fn paste(&self, path: &str, text: &str) -> Vec<String> {
        let [own, holder] = ["ca", path].map(|path| issuer(path, json!({}), json!({})));
        let cas = IssuerCas::of(&own.id, &self.registry, self.now).cas;
        let found = copies::read(text, &holder, &cas, &self.registry.ledgers(), self.now);
        for (id, ledger) in found.ledgers {
            self.registry.learn_ledger(id, ledger);
        }
        found.faults
    }

    fn ledger(&self) -> Arc<Ledger> {
        self.registry.ledgers().get(self.id).unwrap().clone()
    }
}

fn count(reasons: &[&str], wanted: &str) -> usize {
    reasons.iter().filter(|reason| **reason == wanted).count()
}

#[test]
fn a_tenant_revokes_only_what_was_issued_to_it() {
    let mut cluster = Cluster::new(TestKey::p256());
    let [own, others] = ["a", "b"].map(|namespace| cluster.serial_for(namespace, 1));
    cluster.hold(others, at("2030-07-01"));
    let root = Serial::of(cluster.ca.chain.certificate()).unwrap();
    let rows = [
        ("a", own.to_string(), "Revoked"),
        ("a", others.to_string(), "NotAllowed"),
        ("a", "1234".to_owned(), "NotAllowed"),
        ("system", "5678".to_owned(), "Revoked"),
        ("system", root.to_string(), "NotAllowed"),
        ("system", "xyz".to_owned(), "InvalidSpec"),
    ];
    for (namespace, serial, _) in &rows {
        cluster.revoke(namespace, serial, "unspecified");
    }
    assert_eq!(cluster.reconcile(), rows.map(|row| row.2));
    let listed: Vec<_> = cluster.ledger().listed.keys().copied().collect();
    assert_eq!(listed, ["5678".parse().unwrap(), own]);
}

#[test]
fn a_tenant_that_has_a_claimed_cas_certificate_gets_no_draft() {
    let mut cluster = Cluster::new(TestKey::p256());
    cluster.reconcile();
    let thief = cluster.add_issuer("a/ca", json!({"crl": {}}));
    cluster.revoke("a", "1234", "unspecified");
    let plan = cluster.plan(&thief);
    assert!(plan.drafts.is_empty());
    assert_eq!(plan.troubles[&cluster.id].reason.as_str(), "KeyNotAllowed");
}

#[test]
fn an_entry_leaves_after_one_crl_from_past_its_end_and_its_key_stays_barred() {
    let mut cluster = Cluster::new(TestKey::p256());
    let serial = cluster.serial_for("a", 1);
    let key = cluster.hold(serial, at("2030-06-02T12:00:00Z"));
    cluster.revoke("a", serial, "keyCompromise");
    let mut history = Vec::new();
    for _ in 0..6 {
        cluster.reconcile();
        let reason = cluster.revocations[0].ready().unwrap().reason.clone();
        let reason = reason.unwrap();
        history.push((cluster.ledger().listed.len(), reason));
        cluster.now = cluster.now.plus(Duration::from_hours(24));
    }
    let history: Vec<_> = history
        .iter()
        .map(|(count, reason)| (*count, reason.as_str()))
        .collect();
    let (listed, left) = ((1, "Revoked"), (0, "Expired"));
    assert_eq!(
        history,
        [listed, listed, listed, (0, "Revoked"), left, left]
    );
    assert!(cluster.ledger().barred_keys.contains(&key));
}

#[test]
fn a_certificate_that_turns_up_after_its_revocation_gives_the_entry_its_end() {
    let mut cluster = Cluster::new(TestKey::p256());
    let serial = cluster.serial_for("a", 1);
    cluster.revoke("a", serial, "superseded");
    let end_after_a_pass = |cluster: &mut Cluster| {
        assert_eq!(cluster.reconcile(), ["Revoked"]);
        let stored = cluster.ledger().to_config_map(cluster.id).unwrap();
        assert!(Ledger::read(&stored).as_ref() == Some(&*cluster.ledger()));
        cluster.ledger().listed[&serial].not_after
    };
    assert_eq!(end_after_a_pass(&mut cluster), at("2033-01-01"));
    cluster.hold(serial, at("2030-07-01"));
    assert_eq!(end_after_a_pass(&mut cluster), at("2030-07-01"));
    cluster.held.clear();
    assert_eq!(end_after_a_pass(&mut cluster), at("2030-07-01"));
}

#[test]
fn a_later_compromise_amends_the_entry_and_nothing_takes_that_back() {
    let mut cluster = Cluster::new(TestKey::p256());
    let serial = cluster.serial_for("a", 1);
    cluster.hold(serial, at("2031-01-01"));
    for (reason, listed, barred) in [
        ("superseded", CrlReason::Superseded, 0),
        ("keyCompromise", CrlReason::KeyCompromise, 1),
        ("unspecified", CrlReason::KeyCompromise, 1),
    ] {
        cluster.revoke("a", serial, reason);
        assert_eq!(
            count(&cluster.reconcile(), "Revoked"),
            cluster.revocations.len()
        );
        let ledger = cluster.ledger();
        let found = (
            ledger.listed[&serial].revoked.reason,
            ledger.barred_keys.len(),
        );
        assert_eq!(found, (listed, barred), "{reason}");
    }
}

#[test]
fn under_ed25519_tenants_leave_room_and_a_full_crl_stays_fresh() {
    let mut cluster = Cluster::new(TestKey::generate(&rcgen::PKCS_ED25519));
    let mut taken = Vec::new();
    for namespace in ["a", "b", "c", "system"] {
        for number in 0..80 {
            let serial = cluster.serial_for(namespace, number);
            cluster.hold(serial, at("2031-01-01"));
            cluster.revoke(namespace, serial, "superseded");
        }
        let reasons = cluster.reconcile();
        let new = &reasons[reasons.len() - 80..];
        assert_eq!(count(new, "Revoked") + count(new, "LimitExceeded"), 80);
        taken.push(count(new, "Revoked"));
    }
    assert_eq!(taken, [13, 10, 8, 39]);
    cluster.now = at("2030-06-03");
    cluster.reconcile();
    assert_eq!(cluster.ledger().crl.edition.next_update, at("2030-06-10"));
}

#[test]
fn made_up_serials_from_many_namespaces_leave_room_for_a_real_one() {
    let mut cluster = Cluster::new(TestKey::generate(&rcgen::PKCS_ED25519));
    for number in 0..200 {
        let namespace = format!("preview-{number}");
        cluster.revoke(
            &namespace,
            cluster.serial_for(&namespace, number),
            "superseded",
        );
    }
    let real = cluster.serial_for("a", 1);
    cluster.hold(real, at("2031-01-01"));
    cluster.revoke("a", real, "keyCompromise");
    let reasons = cluster.reconcile();
    assert_eq!((count(&reasons, "Revoked"), reasons[200]), (36, "Revoked"));
}

#[test]
fn an_unseen_entry_under_an_intermediate_outlasts_its_copies_in_other_clusters() {
    let (key, root) = (TestKey::p256(), TestKey::p256());
    let above = root.root(&profile("root"), during("2030-01-01", "2040-01-01"));
    let validity = during("2030-05-01", "2030-06-10");
    let chain = root.child(&above, &profile("ca"), &key, validity);
    let mut cluster = Cluster::with_chain(key, chain);
    cluster.revoke("system", "1234", "superseded");
    assert_eq!(cluster.reconcile(), ["Revoked"]);
    let entry = cluster.ledger().listed[&"1234".parse().unwrap()];
    assert_eq!(entry.not_after, at("2030-07-11"));
}

#[test]
fn a_namespace_with_long_crls_cannot_have_them_refreshed_every_few_seconds() {
    let mut cluster = Cluster::new(TestKey::p256());
    cluster.reconcile();
    for (entries, seconds) in [(0, 0), (1000, 32), (10_000, 512)] {
        let mut ledger = Ledger::clone(&cluster.ledger());
        ledger.header.namespace = Some("a".to_owned());
        ledger.spent_keys = vec![KeyMark([0; 16]); entries];
        let mut ledgers = Ledgers::default();
        ledgers.put(cluster.id, ledger);
        let shortest = |namespace| {
            EntryQuota::of(namespace, &ledgers)
                .shortest_lifetime()
                .as_secs()
        };
        assert_eq!([Some("a"), Some("b"), None].map(shortest), [seconds, 0, 0]);
    }
}

#[test]
fn ten_thousand_entries_fit_a_config_map_and_read_back() {
    let mut cluster = Cluster::new(TestKey::p256());
    for number in 0..10_001 {
        let namespace = ["a", "b", "c"]
            .get(number as usize / 1000)
            .unwrap_or(&"system");
        let serial = cluster.serial_for(namespace, number);
        cluster.hold(serial, at("2031-01-01"));
        cluster.revoke(namespace, serial, "keyCompromise");
    }
    let reasons = cluster.reconcile();
    assert_eq!(
        (count(&reasons, "Revoked"), reasons[10_000]),
        (10_000, "LimitExceeded")
    );
    let map = cluster.ledger().to_config_map(cluster.id).unwrap();
    let parts = map.binary_data.iter().flatten();
    let bytes: usize = parts.map(|(_, part)| part.0.len()).sum();
    assert!(bytes < 950_000, "{bytes}");
    assert!(Ledger::read(&map).as_ref() == Some(&*cluster.ledger()));
}

#[test]
fn of_two_issuers_that_share_a_ca_the_second_steps_in_a_day_late() {
    let mut cluster = Cluster::new(TestKey::p256());
    cluster.reconcile();
    let twin = cluster.add_issuer("twin", json!({"crl": {}}));
    let first = issuer("ca", json!({}), json!({})).id;
    let due = [first, twin].map(|id| cluster.plan(&id).deadline);
    assert_eq!(due, [Some(at("2030-06-02")), Some(at("2030-06-03"))]);
}

/// Revokes `numbers` in a cluster that has just been restored to `snapshot`, and gives its ledger.
fn after_restore(
    cluster: &mut Cluster,
    snapshot: &Ledger,
    numbers: std::ops::Range<u32>,
) -> Arc<Ledger> {
    cluster.registry.forget_ledger(cluster.id);
    cluster.registry.learn_ledger(cluster.id, snapshot.clone());
    cluster.revocations.clear();
    cluster.now = cluster.now.plus(Duration::from_mins(1));
    for number in numbers {
        let serial = cluster.serial_for("a", number);
        cluster.hold(serial, at("2031-01-01"));
        cluster.revoke("system", serial, "keyCompromise");
    }
    cluster.reconcile();
    cluster.revocations.clear();
    cluster.ledger()
}

#[test]
fn two_ledgers_that_grew_from_one_snapshot_merge_in_either_order_as_far_as_the_key_can_sign() {
    let ed25519 = || TestKey::generate(&rcgen::PKCS_ED25519);
    for (key, expected) in [(TestKey::p256(), (100, 0)), (ed25519(), (70, 30))] {
        let mut cluster = Cluster::new(key);
        cluster.reconcile();
        let snapshot = cluster.ledger();
        let lost = after_restore(&mut cluster, &snapshot, 0..50);
        let later = after_restore(&mut cluster, &snapshot, 50..100);
        for (first, second) in [(&lost, &later), (&later, &lost)] {
            after_restore(&mut cluster, first, 0..0);
            (cluster.registry).learn_ledger(cluster.id, Ledger::clone(second));
            cluster.reconcile();
            let merged = cluster.ledger();
            assert_eq!((merged.listed.len(), merged.waiting.len()), expected);
            assert_eq!(merged.barred_keys.len(), 100);
            assert!(merged.crl.edition.number > later.crl.edition.number);
            let id = issuer("ca", json!({}), json!({})).id;
            assert!(cluster.plan(&id).drafts.is_empty());
            assert!(!(cluster.registry).learn_ledger(cluster.id, Ledger::clone(first)));
        }
    }
}

#[test]
fn a_copy_counts_if_its_ca_signed_it_and_it_is_later_or_offered_by_its_signer() {
    let mut cluster = Cluster::new(TestKey::p256());
    cluster.reconcile();
    let snapshot = cluster.ledger();
    let copy = after_restore(&mut cluster, &snapshot, 0..1);
    let later = after_restore(&mut cluster, &snapshot, 1..2);
    let own = issuer("ca", json!({}), json!({})).id;
    let twin = cluster.add_issuer("twin", json!({"crl": {}}));

    let life = during("2030-01-01", "2033-01-01");
    let of = |key: &TestKey, name: &str| {
        let chain = key.root(&profile(name), life);
        let unsigned = (later.crl.edition).listing([], chain.certificate(), &key.signing);
        let unsigned = unsigned.unwrap();
        let signature = key.pair.sign(unsigned.bytes()).unwrap();
        unsigned.into_crl(&signature).unwrap().to_pem()
    };
    let genuine = copy.crl.to_pem();
    for (row, text, holder, stored, expected) in [
        ("no ledger", &genuine, &twin, None, 1),
        ("later", &genuine, &twin, Some(&snapshot), 1),
        ("earlier, from its signer", &genuine, &own, Some(&later), 1),
        ("earlier, from another", &genuine, &twin, Some(&later), 0),
        ("the stored one", &genuine, &own, Some(&copy), 0),
        ("another key", &of(&TestKey::p256(), "ca"), &own, None, 0),
        ("another name", &of(&cluster.key, "other"), &own, None, 0),
        ("no PEM", &"text".to_owned(), &own, None, 0),
    ] {
        let mut ledgers = Ledgers::default();
        stored.map(|stored| ledgers.put(cluster.id, Ledger::clone(stored)));
        let holder = cluster.registry.issuer(holder).unwrap();
        let cas = cas::of_chains(&holder, &cluster.registry, cluster.now);
        let found = copies::read(text, &holder, &cas, &ledgers, cluster.now).ledgers;
        assert_eq!(found.len(), expected, "{row}");
    }
}

#[test]
fn a_crl_from_the_future_is_replaced_at_once_and_loses_no_entry() {
    let mut cluster = Cluster::new(TestKey::p256());
    let (serial, today) = (cluster.serial_for("a", 1), cluster.now);
    cluster.hold(serial, at("2031-01-01"));
    cluster.revoke("a", serial, "superseded");
    cluster.now = at("2030-12-01");
    cluster.reconcile();
    let mut future = Ledger::clone(&cluster.ledger());
    future.crl.edition.this_update = at("2032-01-01");
    cluster.registry.forget_ledger(cluster.id);
    cluster.registry.learn_ledger(cluster.id, future.clone());

    cluster.now = today;
    cluster.reconcile();
    let (ledger, backdated) = (cluster.ledger(), today.minus(Duration::from_mins(5)));
    assert_eq!(ledger.crl.edition.this_update, backdated);
    assert_eq!(ledger.listed[&serial].revoked.date, backdated);
    assert!(ledger.crl.edition.number > future.crl.edition.number);
    assert!(
        cluster
            .plan(&issuer("ca", json!({}), json!({})).id)
            .drafts
            .is_empty()
    );
}

#[test]
fn another_clusters_crl_unpublishes_nothing_and_takes_only_the_share_of_who_pasted_it() {
    for (path, listed, faults) in [("a/child", 14, 1), ("ca", 41, 0)] {
        let mut cluster = Cluster::new(TestKey::generate(&rcgen::PKCS_ED25519));
        cluster.reconcile();
        let empty = cluster.ledger();
        let ours = after_restore(&mut cluster, &empty, 0..1);
        let theirs = after_restore(&mut cluster, &empty, 1..41);
        cluster.now = at("2030-06-01");
        after_restore(&mut cluster, &ours, 0..0);

        assert_eq!(cluster.paste(path, &theirs.crl.to_pem()).len(), faults);
        let kept = cluster.ledger();
        assert!(kept.crl == ours.crl);
        assert!(Ledger::read(&kept.to_config_map(cluster.id).unwrap()).as_ref() == Some(&*kept));
        cluster.paste(path, &theirs.crl.to_pem());
        assert_eq!(cluster.ledger().age(), kept.age());

        cluster.reconcile();
        assert_eq!(cluster.ledger().listed.len(), listed, "{path}");
        assert!(cluster.ledger().crl.edition.number > theirs.crl.edition.number);
    }
}

#[test]
fn what_is_passed_over_in_a_copy_is_named_by_its_line() {
    let [mut cluster, mut other] = [(); 2].map(|()| Cluster::new(TestKey::p256()));
    cluster.reconcile();
    other.reconcile();
    let (good, foreign) = (cluster.ledger().crl.to_pem(), other.ledger().crl.to_pem());
    let line = format!("at line {} ", good.lines().count() + 1);
    for (block, expected) in [
        (good.replace("-----END", ""), "no -----END line"),
        (good.replacen("\nM", "\n!", 1), "not valid base64"),
        (good.replacen("\nM", "\nA", 1), "is damaged, or has no"),
        (foreign, "not signed by a CA of this issuer"),
    ] {
        let faults = cluster.paste("ca", &format!("{good}{block}")).concat();
        assert!(
            faults.contains(&line) && faults.contains(expected),
            "{faults}"
        );
    }
    assert!(cluster.paste("ca", &good).is_empty() && cluster.paste("ca", "\n").is_empty());
}

#[test]
fn made_up_serials_in_two_namespaces_leave_memory_for_real_revocations() {
    let mut cluster = Cluster::new(TestKey::p256());
    cluster.revoke("system", "1234", "superseded");
    cluster.reconcile();
    let entry = *cluster.ledger().entries().next().unwrap();
    let mut ledgers = Ledgers::default();
    for namespace in ["a", "b"] {
        let mut allowance = EntryQuota::of(Some(namespace), &ledgers);
        let mut ledger = Ledger::clone(&cluster.ledger());
        ledger.header.namespace = Some(namespace.to_owned());
        let fitting = (1..).take_while(|_| allowance.spend(1, true).is_ok());
        let made_up = fitting.map(|number: u32| (format!("{number:08x}").parse().unwrap(), entry));
        ledger.listed = made_up.collect();
        assert!(ledger.listed.len() > 5000);
        ledgers.put(Cluster::new(TestKey::p256()).id, ledger);
    }
    for namespace in ["a", "c"] {
        let mut allowance = EntryQuota::of(Some(namespace), &ledgers);
        assert!(allowance.spend(1000, true).is_err());
        assert_eq!(allowance.spend(10_000, false), Ok(()));
    }
}
