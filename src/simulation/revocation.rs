//! Random histories of revocations among edits, deletions, outages, restarts and restores. None may
//! undo a revocation, lower a CRL's number, let a stranger revoke, leave a revoked CA signing, or
//! leave a peer without a CRL that it needs.

mod elsewhere;
mod peers;
mod restores;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

use super::aws::KEYS;
use super::world::{Cluster, World};
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledger;
use crate::authority::revocation::cas;
use crate::authority::revocation::named::NamedCertificate;
use crate::authority::revocation::plan::{Draft, Facts, Failure, IssuerCas, Plan, plan};
use crate::authority::settings::Settings;
use crate::authority::testing::{issuer, stored};
use crate::kms::Class;
use crate::pki::ca_id::CrlId;
use crate::pki::key::KeyMark;
use crate::pki::serial::{self, Serial};
use crate::pki::time::Time;
use crate::registry::Availability;
use crate::signer::{Ca, SignError, SigningCa};

const SEEDS: u64 = 120;
/// A later seed that found a fault: a ledger comes back after a restore, and revokes a CA that signs.
const SEED_OF_A_PAST_FAULT: u64 = 389;
const EVENTS_PER_HISTORY: usize = 20;

#[derive(Clone)]
struct Certificate {
    serial: Serial,
    issuer: Id,
    signer: CrlId,
    namespace: String,
    not_after: Time,
}

#[derive(Clone, Default)]
struct Records {
    config_maps: BTreeMap<CrlId, ConfigMap>,
    revocations: BTreeMap<Id, Arc<Revocation>>,
    certificates: BTreeMap<Serial, Certificate>,
    /// Someone with the right to has asked for these.
    allowed: BTreeSet<Serial>,
    /// The same for CAs' keys.
    revoked_keys: BTreeSet<KeyMark>,
    /// A status has said that these are revoked; true if it said that the CRL lists them.
    promised: BTreeMap<Serial, bool>,
    /// The highest that each CRL has had.
    numbers: BTreeMap<CrlId, u64>,
    snapshot: BTreeMap<CrlId, ConfigMap>,
    files: BTreeMap<Id, peers::File>,
    /// The current CA of each issuer, as it was seen last.
    cas: BTreeMap<Id, Ca>,
    /// Each CA that has been an issuer's current one.
    signers: BTreeSet<(Id, peers::Name)>,
    /// For each certificate that was signed under `crl`: its issuer, its CA and its end.
    signed_under_crl: Vec<(Id, crate::pki::certificate::Certificate, Time)>,
}

struct History {
    world: World,
    records: Records,
}

fn crl_spec() -> Value {
    json!({"url": "http://crl.test", "configMapName": "crls"})
}

impl History {
    /// The issuers of `World::founded` with `crl`, and a second issuer of the cluster's root CA.
    fn founded(cluster: Cluster) -> Self {
        let mut history = Self {
            world: World::founded(cluster),
            records: Records::default(),
        };
        let twin = json!({"keyId": "alias/0", "commonName": "root"});
        history.world.create(issuer("twin", twin, json!({})));
        for id in history.ids() {
            history.edit(&id, &json!({"crl": crl_spec()}));
        }
        history.settle();
        history.take_snapshot();
        history
    }

    fn ids(&self) -> Vec<Id> {
        self.world.cluster.issuers.keys().cloned().collect()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.world.rng.usize(..choices.len())].clone()
    }

    fn edit(&mut self, id: &Id, patch: &Value) {
        let what = self.world.patch(id, patch.clone());
        self.world.story.push(what);
    }

    fn signer(&self, id: &Id) -> Option<Arc<SigningCa>> {
        let controller = &self.world.controller;
        match controller.signers.find(id, &controller.registry) {
            Availability::Ready(signer) => Some(signer),
            Availability::NotReady(_) | Availability::Undecided => None,
        }
    }

    fn step(&mut self) {
        let (id, key) = (self.pick(&self.ids()), self.world.rng.usize(..KEYS));
        let overlap = json!({"overlap": self.pick(&[Some("0s"), None, None, Some("100h")])});
        match self.world.rng.u8(..27) {
            0..6 => self.issue_and_revoke(&id),
            6 => self.revoke_certificate_from_elsewhere(&id),
            7 => self.revoke_at_parent(&id),
            8 | 9 => self.edit(
                &id,
                &json!({"keyId": format!("alias/{key}"), "rotation": overlap}),
            ),
            10 => self.edit(
                &id,
                &json!({"commonName": format!("name {key}"), "rotation": overlap}),
            ),
            11 | 20 => {
                let brief = json!({"lifetime": "5h", "configMapName": "crls"});
                let crl = self.pick(&[Value::Null, Value::Null, brief, crl_spec()]);
                self.edit(&id, &json!({"crl": crl}));
            }
            12 => {
                self.world.story.push(format!("delete and apply {id}"));
                self.world.delete(&id);
                let deleted = self.world.cluster.deleted.remove(&id).unwrap();
                self.world.create(Issuer::clone(&deleted));
            }
            13 | 14 => {
                self.world
                    .story
                    .push("delete every KMSRevocation".to_owned());
                self.records.revocations.clear();
            }
            15 => {
                self.world.story.push("restart".to_owned());
                self.world.restart();
            }
            16 => {
                let faults = &mut self.world.cluster.kms.faults;
                *faults = [faults[0].xor(Some(Class::Unavailable)); KEYS];
                self.world.story.push(format!("KMS: {:?}", faults[0]));
            }
            21 => self.take_snapshot(),
            22 | 23 => self.restore(),
            _ => {
                let hours = self.pick(&[1, 30, 200]);
                self.world.now = self.world.now.plus(Duration::from_hours(hours));
                self.world.story.push(format!("{hours} hours pass"));
                self.world.wake_all();
            }
        }
        self.round();
        if self.world.rng.bool() {
            self.round();
        }
    }

    fn issue_and_revoke(&mut self, id: &Id) {
        let Some(signer) = self.signer(id) else {
            return;
        };
        let (ca, own) = (signer.chain.certificate(), id.namespace.as_deref());
        let (namespace, home) = (own.unwrap_or("a"), own.unwrap_or("system"));
        let names_crl = spec::crl_url(&self.world.cluster.issuers[id].spec, ca).is_some();
        let has_crl = self.records.config_maps.contains_key(&CrlId::of(ca));
        (self.world).require(has_crl || !names_crl, || {
            format!("{id} signs before its CRL exists")
        });

        let mut entropy = std::array::from_fn(|_| self.world.rng.u8(..));
        entropy[0] = 0x40;
        let life = Duration::from_hours(self.pick(&[2, 2000, 2000]));
        let certificate = Certificate {
            serial: hex::encode(serial::bind(entropy, Some(namespace), ca))
                .parse()
                .unwrap(),
            issuer: id.clone(),
            signer: CrlId::of(ca),
            namespace: namespace.to_owned(),
            not_after: self.world.now.plus(life).min(signer.chain.not_after()),
        };
        if self.world.cluster.issuers[id].spec.crl.is_some() {
            let signed = (id.clone(), ca.clone(), certificate.not_after);
            self.records.signed_under_crl.push(signed);
        }
        let by = self.pick(&[namespace, home, "stranger"]);
        self.revoke(certificate, by);
    }

    fn revoke_at_parent(&mut self, id: &Id) {
        let parent = crate::authority::ca::spec::parent(&self.world.cluster.issuers[id]);
        let Some((parent, chain)) = parent.zip(self.signer(id).map(|one| one.chain.clone())) else {
            return;
        };
        let certificate = Certificate {
            serial: Serial::of(chain.certificate()).unwrap(),
            issuer: parent,
            signer: CrlId::of(&chain.above()[0]),
            namespace: "a".to_owned(),
            not_after: chain.certificate().validity.not_after,
        };
        self.revoke(certificate, "a");
    }

    fn revoke(&mut self, certificate: Certificate, by: &str) {
        let spec = json!({"serialNumber": certificate.serial.to_string()});
        self.revoke_by(certificate, by, spec);
    }

    fn revoke_by(&mut self, certificate: Certificate, by: &str, mut spec: Value) {
        let (serial, issuer) = (certificate.serial, &certificate.issuer);
        spec["issuerRef"] = json!({"kind": issuer.kind.name(), "name": issuer.name});
        let revocation: Revocation =
            stored("KMSRevocation", &format!("{by}/{serial}"), spec, json!({}));
        self.world
            .story
            .push(format!("{by} revokes {serial} at {issuer}"));
        if [&*certificate.namespace, "system"].contains(&by) {
            self.records.allowed.insert(serial);
        }
        self.records.certificates.insert(serial, certificate);
        self.records
            .revocations
            .insert(revocation.id.clone(), Arc::new(revocation));
    }

    /// As a controller that has just started does, before all else.
    fn load(&self) {
        let registry = &self.world.controller.registry;
        if registry.ledgers().is_empty() {
            for (id, map) in &self.records.config_maps {
                registry.learn_ledger(*id, Ledger::read(map).unwrap());
            }
        }
    }

    /// The issuers settle, then each plans its CRLs before any is stored, so that they race. True if one had work.
    fn round(&mut self) -> bool {
        self.load();
        while self.world.run_one_pass() {
            self.load();
            self.check_switches();
        }
        self.allow_certificates_of_revoked_keys();
        let mut plans: Vec<_> = self.ids().iter().map(|id| self.plan(id)).collect();
        self.world.rng.shuffle(&mut plans);
        let has_work = plans.iter().any(|plan| !plan.drafts.is_empty());
        for plan in plans {
            if plan.drafts.iter().all(|draft| self.carry_out(draft)) {
                self.tell(&plan);
            }
            self.check();
        }
        self.write_files() || has_work
    }

    fn plan(&self, id: &Id) -> Plan {
        let all = self.records.revocations.values();
        let naming: Vec<_> = all.filter(|one| one.issuer() == *id).cloned().collect();
        let find = |serials: &BTreeSet<Serial>| {
            let known = serials
                .iter()
                .map(|serial| &self.records.certificates[serial]);
            // Each is out of sight at times: in another cluster, or behind in the watch.
            let turn = self.world.story.len() / 8;
            let here = known.filter(|one| {
                (usize::from(one.serial.to_string().as_bytes()[3]) + turn).is_multiple_of(2)
            });
            let as_known =
                |one: &Certificate| crate::authority::revocation::check::KnownCertificate {
                    signer: one.signer,
                    not_after: one.not_after,
                    key: KeyMark([0; 16]),
                    is_of_child: false,
                };
            here.map(|one| (one.serial, as_known(one))).collect()
        };
        let facts = Facts {
            settings: &Settings {
                issuer_ambient_credentials: self.world.cluster.has_ambient_credentials,
                cluster_resource_namespace: "system".to_owned(),
                default_region: None,
            },
            directory: &self.world.controller.registry,
            revocations: &naming,
            is_routine: false,
            find: &find,
        };
        let now = self.world.now;
        plan(IssuerCas::of(id, facts.directory, now), &facts, now)
    }

    /// False if the pass ends here.
    fn carry_out(&mut self, draft: &Draft) -> bool {
        let (id, unsigned) = (draft.ca.id, draft.unsigned().unwrap());
        let next = match self.world.cluster.kms.sign(&draft.key.arn, &unsigned) {
            Ok(signature) => Some(draft.signed(unsigned.into_crl(&signature).unwrap())),
            Err(error) => draft.unsigned_for(&Failure::from(SignError::from(error))),
        };
        let Some(next) = next else {
            return true;
        };
        let before = self.records.config_maps.get(&id).and_then(Ledger::read);
        if before.as_ref().map(Ledger::age) != draft.before.as_deref().map(Ledger::age) {
            self.world.situations.push("Overtaken");
            return false;
        }
        if let Some(before) = before {
            let rises =
                next.crl == before.crl || next.crl.edition.number > before.crl.edition.number;
            self.world
                .require(rises, || format!("the number of CRL {id} does not rise"));
            let has_left = before
                .listed
                .keys()
                .any(|one| !next.listed.contains_key(one));
            self.world
                .situations
                .extend(has_left.then_some("EntryLeft"));
        }
        self.world
            .situations
            .extend((!next.waiting.is_empty()).then_some("RecordedInOutage"));
        self.records.numbers.insert(id, next.crl.edition.number);
        self.records
            .config_maps
            .insert(id, next.to_config_map(id).unwrap());
        if self.world.rng.u8(..30) == 0 {
            self.world
                .story
                .push(format!("  crash once CRL {id} is stored"));
            self.world.restart();
            self.load();
            return false;
        }
        self.world.controller.registry.learn_ledger(id, next);
        true
    }

    fn tell(&mut self, plan: &Plan) {
        let ledgers = self.world.controller.registry.ledgers();
        for verdict in plan.verdicts(&ledgers, self.world.now) {
            let serial = NamedCertificate::read(&verdict.revocation).unwrap().serial;
            self.check_same_key(&verdict, plan);
            self.world
                .situations
                .push(verdict.readiness.reason.as_str());
            // The issuer's own namespace may name a serial at an issuer that has lost its CA since.
            let signer = self.records.certificates[&serial].signer;
            if verdict.status.revoked_at.is_some() && plan.cas.iter().any(|ca| ca.id == signer) {
                let is_listed = verdict.readiness.ready;
                if is_listed || ledgers.revokes(signer, &serial) {
                    *self.records.promised.entry(serial).or_default() |= is_listed;
                }
            }
            let revocation = Revocation {
                conditions: verdict.status.conditions.clone(),
                status: verdict.status,
                ..Revocation::clone(&verdict.revocation)
            };
            self.records
                .revocations
                .insert(revocation.id.clone(), Arc::new(revocation));
        }
    }

    fn check(&self) {
        let (world, records) = (&self.world, &self.records);
        let ledgers = world.controller.registry.ledgers();
        for (serial, is_listed) in &records.promised {
            let certificate = &records.certificates[serial];
            let listed = || {
                Ledger::crl_in(&records.config_maps[&certificate.signer])
                    .unwrap()
                    .1
            };
            let holds = certificate.not_after < world.now
                || (ledgers.revokes(certificate.signer, serial)
                    && (!is_listed || listed().iter().any(|one| one.serial == *serial)));
            world.require(holds, || format!("{serial} is no longer revoked"));
        }
        for (id, highest) in &records.numbers {
            let stored = records.config_maps.get(id).and_then(Ledger::crl_in);
            let holds = stored.is_some_and(|(crl, _)| crl.edition.number >= *highest);
            world.require(holds, || format!("the number of CRL {id} has fallen"));
        }
        for entry in ledgers.all().flat_map(|ledger| ledger.entries()) {
            let serial = entry.revoked.serial;
            world.require(records.allowed.contains(&serial), || {
                format!("a stranger revoked {serial}")
            });
        }
        for (id, signer) in self
            .ids()
            .iter()
            .filter_map(|id| Some((id, self.signer(id)?)))
        {
            let mut serials = signer.chain.iter().filter_map(Serial::of);
            let is_revoked = serials.any(|serial| records.promised.contains_key(&serial));
            world.require(!is_revoked, || {
                format!("{id} signs under a revoked certificate")
            });
        }
    }

    /// With KMS back, every CRL is soon fresh, and those of one name agree.
    fn settle(&mut self) {
        self.world.cluster.kms.faults = [None; KEYS];
        self.world.wake_all();
        let rounds = (0..20).take_while(|_| self.round()).count();
        let (world, registry) = (&self.world, &self.world.controller.registry);
        world.require(rounds < 20, || "the CRLs never settle".to_owned());
        let ledgers = registry.ledgers();
        let mut situations = Vec::new();
        for issuer in world.cluster.issuers.values() {
            let mut cas = cas::of(issuer, registry, world.now);
            cas.retain(|ca| !self.has_lost_key(&issuer.id, &ca.certificate));
            let valid = |id| {
                let ledger = ledgers.get(id).filter(|one| {
                    one.crl.edition.next_update > world.now && one.waiting.is_empty()
                });
                world.require(ledger.is_some(), || {
                    format!("{} has no valid CRL {id}", issuer.id)
                });
                let entries = ledger.into_iter().flat_map(|ledger| ledger.listed.values());
                let unexpired = entries.filter(|entry| entry.not_after > world.now);
                unexpired
                    .map(|entry| entry.revoked.serial)
                    .collect::<Vec<_>>()
            };
            for (one, other) in cas
                .iter()
                .flat_map(|one| cas.iter().map(move |other| (one, other)))
            {
                if one.certificate.subject == other.certificate.subject {
                    let listed = valid(one.id);
                    world.require(listed == valid(other.id), || {
                        format!("{}'s namesakes differ", issuer.id)
                    });
                    situations
                        .extend((one.id != other.id && !listed.is_empty()).then_some("Namesakes"));
                }
            }
            let is_revoked = issuer
                .ready()
                .is_some_and(|ready| ready.has_reason(Reason::Revoked));
            situations.extend(is_revoked.then_some("ChildRevoked"));
        }
        self.world.situations.append(&mut situations);
        self.check_renewals();
    }
}

#[test]
fn no_history_undoes_a_revocation_or_lowers_a_crl_number() {
    let by_default = History::founded(Cluster::default());
    let with_ambient = History::founded(Cluster::with_ambient_credentials());
    let mut seen = BTreeSet::new();
    let chosen = super::chosen_seeds();
    let past_fault = chosen.is_none().then_some(SEED_OF_A_PAST_FAULT);
    for seed in chosen.clone().unwrap_or(0..SEEDS).chain(past_fault) {
        let start = if seed.is_multiple_of(super::ONE_IN_SO_MANY_IS_AMBIENT) {
            &with_ambient
        } else {
            &by_default
        };
        let mut history = History {
            world: start.world.fork(seed),
            records: start.records.clone(),
        };
        history.load();
        (0..EVENTS_PER_HISTORY).for_each(|_| history.step());
        history.settle();
        seen.extend(history.world.situations);
    }
    for situation in [
        "ChildRevoked",
        "EntryLeft",
        "Namesakes",
        "NotAllowed",
        "Overtaken",
        "RecordedInOutage",
        "IntermediateWaited",
        "RootWaited",
        "SameKeyRevoked",
        "RenewedAfterRemoval",
        "the leader",
        "a standby",
        "each ca.crl",
    ] {
        assert!(
            chosen.is_some() || seen.contains(situation),
            "no history came to {situation}"
        );
    }
}
