//! Rule 7 over four clusters with one bucket. Two share a CA, two have an intermediate each, and the
//! root is outside them all. S3 fails, loses replies and is tampered with, and clusters are restarted
//! and rebuilt. The lists are read with x509-cert.

mod cluster;
mod s3;
mod stories;

use std::collections::{BTreeMap, BTreeSet};
use std::task::{Context, Waker};
use std::time::Duration;

use bytes::Bytes;
use der::Decode;
use fastrand::Rng;
use parking_lot::Mutex;
use rcgen::SigningKey as _;
use x509_cert::crl::CertificateList;

use self::cluster::Cluster;
use self::s3::Store;
use super::aws::{self, Kms};
use crate::authority::revocation::bucket::Object;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::crl::{CrlReason, Edition, Revoked};
use crate::pki::key::PublicKey;
use crate::pki::serial::Serial;
use crate::pki::testing::{TestKey, at, during, profile};
use crate::pki::time::Time;
use crate::pki::unsigned::{Issuer, SigningKey, Urls};
use crate::signer::Ca;

const SEEDS: u64 = 60;
const EVENTS_PER_HISTORY: usize = 16;
/// Of a CRL, rounded up for its backdating.
const HALF_A_LIFE: Duration = Duration::from_hours(85);
const ROOT_KEY: usize = 5;
/// Only a list with a bad signature has it.
const FORGED: &str = "666666";

/// What a verifier reads in one list.
#[derive(Clone)]
struct List {
    name: String,
    number: u64,
    ends: Time,
    serials: BTreeSet<String>,
}

impl List {
    fn read(der: &[u8]) -> Option<Self> {
        let list: CertificateList = CertificateList::from_der(der).ok()?;
        let list = list.tbs_cert_list;
        let number = list.crl_extensions?.pop()?.extn_value;
        let entries = list.revoked_certificates.into_iter().flatten();
        Some(Self {
            name: list.issuer.to_string(),
            number: u64::from_der(number.as_bytes()).ok()?,
            ends: Time::from_unix(list.next_update?.to_unix_duration().as_secs().cast_signed()),
            serials: (entries.map(|one| hex::encode(one.serial_number.as_bytes()))).collect(),
        })
    }

    /// None for what the history has damaged or forged.
    fn in_object(body: &[u8]) -> Option<Self> {
        let der = pem::parse(body).map_or(body.to_vec(), pem::Pem::into_contents);
        Self::read(&der).filter(|list| !list.serials.contains(FORGED))
    }

    fn in_file(text: &str) -> BTreeMap<String, Self> {
        let blocks = pem::parse_many(text).unwrap().into_iter();
        let lists = blocks.map(|block| Self::read(block.contents()).unwrap());
        lists.map(|list| (list.name.clone(), list)).collect()
    }

    fn follows(&self, earlier: &Self) -> bool {
        self.number >= earlier.number && self.serials.is_superset(&earlier.serials)
    }
}

fn signing_key(key: usize) -> SigningKey {
    let der = Kms::default().public_key(&aws::arn(key)).unwrap().der;
    SigningKey::new(&PublicKey::from_der(&der).unwrap(), None).unwrap()
}

fn intermediate(root: &Chain, key: usize) -> Ca {
    let issuer = Issuer {
        chain: root,
        key: &signing_key(ROOT_KEY),
        urls: &Urls::default(),
        backdate: Duration::ZERO,
    };
    let (public, life) = (signing_key(key).public, during("2029-06-01", "2035-01-01"));
    let profile = profile(&format!("ca {key}"));
    let unsigned = profile.intermediate(&public, life, issuer, &[key as u8 + 1; 20]);
    let unsigned = unsigned.unwrap();
    let signature = Kms::default().sign(&aws::arn(ROOT_KEY), &unsigned).unwrap();
    Ca {
        chain: root.extended(unsigned.into_certificate(&signature).unwrap()),
        key_arn: Some(aws::arn(key)),
        ancestors: Vec::new(),
    }
}

struct History {
    clusters: Vec<Cluster>,
    root: Certificate,
    store: Mutex<Store>,
    /// Every version that an object has had.
    versions: Vec<(String, Bytes)>,
    /// What each cluster's `ca.crl` has shown, or must show once it publishes.
    shown: Vec<BTreeMap<String, List>>,
    revoked_at_root: Vec<Serial>,
    /// The bucket has lost a list, and the clusters have not settled since.
    has_lost_data: bool,
    /// A cluster was rebuilt meanwhile, so that no signer may know of some entries any more.
    has_lost_entries: bool,
    /// The CA that the last cluster has replaced.
    former: Certificate,
    now: Time,
    rng: Rng,
    story: Vec<String>,
}

impl History {
    fn new(seed: u64) -> Self {
        let root = Certificate::parse_all(aws::self_signed("root", ROOT_KEY).as_bytes());
        let root = Chain::new(root.unwrap().remove(0), Vec::new());
        let ca = |key| intermediate(&root, key);
        let layout = [(0, None), (0, None), (1, None), (2, Some(3))];
        let clusters = layout.map(|(key, retired)| Cluster::new(ca(key), retired.map(ca)));
        let mut history = Self {
            shown: vec![BTreeMap::new(); clusters.len()],
            clusters: clusters.into(),
            root: root.certificate().clone(),
            store: Mutex::new(Store {
                objects: BTreeMap::new(),
                writes: Vec::new(),
                failures: 0,
                situations: Vec::new(),
                rng: Rng::with_seed(!seed),
            }),
            versions: Vec::new(),
            revoked_at_root: Vec::new(),
            has_lost_data: false,
            has_lost_entries: false,
            former: ca(3).chain.certificate().clone(),
            now: at("2030-01-01"),
            rng: Rng::with_seed(seed),
            story: vec![format!("seed {seed}")],
        };
        history.upload_root_list();
        history.settle();
        history
    }

    fn require(&self, holds: bool, what: impl Fn() -> String) {
        assert!(holds, "{}, after:\n{}", what(), self.story.join("\n"));
    }

    fn edition(&self, number: u64) -> Edition {
        Edition {
            number,
            this_update: self.now,
            next_update: self.now.plus(Duration::from_hours(8760)),
        }
    }

    fn put(&self, path: String, body: impl Into<Bytes>) {
        self.store.lock().objects.insert(path, body.into());
    }

    fn upload_root_list(&self) {
        let revoked = self
            .revoked_at_root
            .iter()
            .map(|serial| self.entry(*serial));
        let edition = self.edition(1 + self.revoked_at_root.len() as u64);
        let unsigned = edition.listing(revoked, &self.root, &signing_key(ROOT_KEY));
        let unsigned = unsigned.unwrap();
        let signature = Kms::default().sign(&aws::arn(ROOT_KEY), &unsigned).unwrap();
        let crl = unsigned.into_crl(&signature).unwrap();
        self.put(Object::Der.path(CrlId::of(&self.root)), crl.der().clone());
    }

    fn entry(&self, serial: Serial) -> Revoked {
        Revoked {
            serial,
            date: self.now,
            reason: CrlReason::Superseded,
        }
    }

    fn step(&mut self) {
        let index = self.rng.usize(..self.clusters.len());
        let what = match self.rng.u8(..20) {
            0..4 => self.revoke(index),
            4..6 => self.revoke(0) + " and " + &self.revoke(1),
            6 => {
                self.clusters[index].revocations.clear();
                self.clusters[index].restart();
                format!("{index} loses its KMSRevocations and restarts")
            }
            7..9 => self.rebuild(index),
            9..11 => {
                self.clusters[index].is_cut_off ^= true;
                format!("{index} is cut off: {}", self.clusters[index].is_cut_off)
            }
            11..13 => {
                let failures = [0, 5, 30, 100][self.rng.usize(..4)];
                self.store.lock().failures = failures;
                format!("{failures}% of calls fail")
            }
            13..16 => self.tamper(index),
            16 if self.revoked_at_root.is_empty() => {
                let serial = Serial::of(self.clusters[2].certificate()).unwrap();
                self.revoked_at_root.push(serial);
                self.upload_root_list();
                self.settle();
                self.store.lock().situations.push("RevokedAtRoot");
                "the root revokes the CA of 2".to_owned()
            }
            _ => {
                let seconds = [1, 20, 100_000, 400_000][self.rng.usize(..4)];
                self.now = self.now.plus(Duration::from_secs(seconds));
                format!("{seconds} seconds pass")
            }
        };
        self.story.push(what);
        self.round();
    }

    fn revoke(&mut self, index: usize) -> String {
        let serial = format!("40{:08x}", self.rng.u32(..));
        self.clusters[index].revoke(serial.parse().unwrap());
        format!("{index} revokes {serial}")
    }

    /// It must never publish less than the bucket has of its CA now.
    fn rebuild(&mut self, index: usize) -> String {
        let old = &self.clusters[index];
        let (id, is_cut_off) = (CrlId::of(old.certificate()), old.is_cut_off);
        let mut store = self.store.lock();
        let stored = [Object::Der, Object::Pem].map(|object| store.objects.get(&object.path(id)));
        let lists = (stored.into_iter().flatten()).filter_map(|body| List::in_object(body));
        let latest = lists.max_by_key(|list| list.number);
        // With no copy of these left, no rule says what the cluster publishes.
        let former = CrlId::of(&self.former);
        let notes = [Object::Former.path(id), Object::Chain.path(former)];
        let has_notes = notes.iter().all(|path| store.objects.contains_key(path));
        let has_former = (store.objects.get(&Object::Pem.path(former)))
            .is_some_and(|body| List::in_object(body).is_some());
        if latest.is_none() || (index == 3 && !(has_notes && has_former)) {
            return "nothing".to_owned();
        }
        store
            .situations
            .push(if index == 3 { "FormerKey" } else { "Rebuilt" });
        self.shown[index] = (latest.map(|list| (list.name.clone(), list)).into_iter()).collect();
        self.clusters[index] = Cluster::new(old.ca.clone(), None);
        self.has_lost_entries |= self.has_lost_data;
        self.clusters[index].is_cut_off = is_cut_off;
        format!("{index} is rebuilt from its manifests")
    }

    /// Only while every cluster has its lists, since one that is rebuilt has no other copy.
    fn tamper(&mut self, index: usize) -> String {
        let has_all = |(cluster, shown): (&Cluster, &BTreeMap<_, _>)| {
            !cluster.file.is_empty() && shown.len() > 2
        };
        if !self.clusters.iter().zip(&self.shown).all(has_all) {
            return "nothing".to_owned();
        }
        let ca = self.clusters[index].certificate().clone();
        let path = Object::Der.path(CrlId::of(&ca));
        self.has_lost_data = true;
        match self.rng.u8(..4) {
            0 => {
                self.story.push("the bucket is being emptied".to_owned());
                self.store.lock().objects.clear();
                // A cluster that restarted now would lose the last note of its former key.
                self.settle();
                "the bucket is emptied".to_owned()
            }
            1 => {
                let (path, body) = self.versions[self.rng.usize(..self.versions.len())].clone();
                self.put(path.clone(), body);
                format!("{path} is set back")
            }
            2 => {
                let thief = TestKey::generate(&rcgen::PKCS_ED25519);
                let entry = self.entry(FORGED.parse().unwrap());
                let unsigned = self.edition(1 << 62).listing([entry], &ca, &thief.signing);
                let unsigned = unsigned.unwrap();
                let signature = thief.pair.sign(unsigned.bytes()).unwrap();
                self.put(path, unsigned.into_crl(&signature).unwrap().der().clone());
                format!("the list of {index} is forged")
            }
            _ => {
                self.put(path, "damaged");
                format!("the list of {index} is damaged")
            }
        }
    }

    /// Every cluster reconciles once, and their calls to S3 interleave.
    fn round(&mut self) {
        let (store, now) = (&self.store, self.now);
        let all = self.clusters.iter_mut();
        let mut running: Vec<_> = all.map(|one| Box::pin(one.reconcile(store, now))).collect();
        while !running.is_empty() {
            let index = self.rng.usize(..running.len());
            let polled = (running[index].as_mut()).poll(&mut Context::from_waker(Waker::noop()));
            if polled.is_ready() {
                drop(running.swap_remove(index));
            }
        }
        drop(running);
        self.check();
    }

    fn check(&mut self) {
        let writes = std::mem::take(&mut self.store.lock().writes);
        for (path, before, after) in writes {
            let before = before.and_then(|before| List::in_object(&before));
            let holds = before.is_none_or(|before| {
                List::in_object(&after).is_some_and(|after| after.follows(&before))
            });
            self.require(holds, || format!("a write to {path} undid something"));
            self.versions.push((path, after));
        }
        for (index, cluster) in self.clusters.iter().enumerate() {
            let lists = List::in_file(&cluster.file);
            for (name, list) in &lists {
                // Only a CA's own clusters can merge its lists. Any other may have to choose between two.
                let is_own = *name == cluster.certificate().subject.to_string();
                let holds = self.shown[index].get(name).is_none_or(|earlier| {
                    let is_needed = !list.serials.is_subset(&earlier.serials)
                        || earlier.ends <= self.now.plus(HALF_A_LIFE);
                    let must_choose = self.has_lost_data && !is_own && is_needed;
                    list.follows(earlier) || (must_choose && list.number > earlier.number)
                });
                self.require(holds && !list.serials.contains(FORGED), || {
                    format!("the list of {name} in cluster {index} went back, or is forged")
                });
            }
            let own = lists.get(&cluster.certificate().subject.to_string());
            let has_published = !cluster.config_maps.is_empty() && cluster.would_sign();
            self.require(
                !has_published || own.is_some_and(|own| own.ends > self.now),
                || format!("cluster {index} signs, and has no valid list"),
            );
            self.shown[index].extend(lists);
        }
    }

    /// With S3 back, every cluster soon has a valid list of every CA, with all that any has shown.
    fn settle(&mut self) {
        self.store.lock().failures = 0;
        self.clusters
            .iter_mut()
            .for_each(|one| one.is_cut_off = false);
        (0..4).for_each(|_| self.round());
        if std::mem::take(&mut self.has_lost_entries) {
            self.now = self.now.plus(HALF_A_LIFE);
            (0..4).for_each(|_| self.round());
        }
        let signatures =
            |history: &Self| -> usize { history.clusters.iter().map(|one| one.signatures).sum() };
        let (signed, written) = (signatures(self), self.versions.len());
        self.round();
        let is_quiet = signatures(self) == signed && self.versions.len() == written;
        self.require(is_quiet, || "the clusters never agree".to_owned());

        let is_lost = !self.revoked_at_root.is_empty();
        self.require(self.clusters[2].would_sign() != is_lost, || {
            "cluster 2 does not go by the root's list".to_owned()
        });
        let names = ["root", "ca 0", "ca 1", "ca 2", "ca 3"].map(|name| format!("CN={name}"));
        for name in names.iter().filter(|name| !is_lost || *name != "CN=ca 1") {
            for (index, cluster) in self.clusters.iter().enumerate() {
                let holds = List::in_file(&cluster.file).get(name).is_some_and(|list| {
                    let mut shown = self.shown.iter().filter_map(|lists| lists.get(name));
                    list.ends > self.now && shown.all(|one| list.follows(one))
                });
                self.require(holds, || format!("cluster {index} is behind on {name}"));
            }
        }
        self.has_lost_data = false;
    }
}

#[test]
fn no_cluster_undoes_a_revocation_of_another_or_lowers_a_crl_number() {
    let chosen = super::chosen_seeds();
    let mut seen = BTreeSet::new();
    for seed in chosen.clone().unwrap_or(0..SEEDS) {
        let mut history = History::new(seed);
        (0..EVENTS_PER_HISTORY).for_each(|_| history.step());
        history.settle();
        seen.extend(history.store.into_inner().situations);
    }
    for situation in [
        "Conflict",
        "ReplyLost",
        "Rebuilt",
        "FormerKey",
        "RevokedAtRoot",
    ] {
        assert!(
            chosen.is_some() || seen.contains(situation),
            "no history came to {situation}"
        );
    }
}
