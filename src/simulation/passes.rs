//! Stands in for the controllers: carries out the planner's actions against the models.

use std::sync::atomic::Ordering::Relaxed;

use super::aws;
use super::world::{World, key_id};
use crate::api::id::Id;
use crate::api::key::AliasTarget;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::saved::SavedKeyring;
use crate::authority::inventory::counts::CountsState;
use crate::authority::issuer::{
    Action, Answers, BundleMap, Facts, Outcome, Signatory, Signature, Step, plan,
};
use crate::authority::key_name::KeyLookupState;
use crate::authority::problem::Problem;
use crate::authority::settings::Settings;
use crate::kms::Class;
use crate::pki::testing::at;
use crate::pki::unsigned::Unsigned;
use crate::registry::{Availability, Change};
use crate::signer::KeyRef;

/// Far more than any event should cause.
const MOST_PASSES: usize = 100;

impl World {
    pub fn settle(&mut self) {
        let mut passes = 0;
        while self.run_one_pass() || self.reissue_next() {
            passes += 1;
            self.require(passes < MOST_PASSES, || {
                "the issuers never settle".to_owned()
            });
        }
        self.check_settled();
        self.check_all_have_looked();
        self.check_secrets();
    }

    /// False if nothing is woken.
    pub fn run_one_pass(&mut self) -> bool {
        self.controller.collect_woken();
        let Some(id) = self.rng.choice(&self.controller.woken).cloned() else {
            return false;
        };
        self.pass_over(&id);
        true
    }

    fn pass_over(&mut self, id: &Id) {
        self.controller.woken.remove(id);
        if *id == key_id() {
            self.pass_over_key();
        } else if let Some(issuer) = self.cluster.issuers.get(id).cloned() {
            self.pass_over_issuer(&issuer);
        }
        self.check_signers();
    }

    /// The KMSKey's planner has a simulation of its own. This stores what it would, for a key that fits or one that does not.
    fn pass_over_key(&mut self) {
        let Some(mut key) = self.cluster.key.as_deref().cloned() else {
            return;
        };
        let found = self.cluster.kms.public_key(&key.spec.alias_name);
        let target = self.cluster.kms.resolve(&key.spec.alias_name);
        if found.is_ok() {
            let public_key_sha256 = Some(aws::fingerprint(target).to_string());
            if key.status.public_key_sha256.is_none() && self.rng.bool() {
                key.status.public_key_sha256 = public_key_sha256;
            } else {
                key.status.alias_target = Some(AliasTarget {
                    key_id: None,
                    public_key_sha256,
                });
            }
        }
        let lookup_state = found.as_ref().map_or_else(
            |error| KeyLookupState::of_failure(error.class),
            |_| KeyLookupState::Answered,
        );
        self.store_key(Some(key.clone()));
        self.controller
            .registry
            .set_lookup_state(&key, lookup_state);
        self.promises
            .note_look(&key.id, target, self.cluster.kms.faults[target]);
    }

    fn pass_over_issuer(&mut self, issuer: &Issuer) {
        let id = &issuer.id;
        let counts = self.counts(id);
        self.controller.triggers.awaiting_claims.lock().remove(id);
        let (outcome, answers) = self.run_plan(issuer, &counts);
        let crashes = !self.is_saving && self.rng.u8(..40) == 0;
        self.story.push(format!(
            "  {id}: {}: {:.150}",
            outcome.readiness.reason, outcome.readiness.message
        ));
        self.check_roots(issuer, &outcome, &counts, !crashes);
        self.check_failover(issuer, &outcome);
        self.check_forgery(issuer, &outcome);
        if crashes {
            self.story
                .push(format!("  crash before the status of {id} is stored"));
            return self.restart();
        }
        self.situations.push(outcome.readiness.reason.as_str());
        self.situations
            .extend(outcome.notices.iter().map(|notice| notice.reason));
        self.note_certified(id, &outcome);

        let triggers = self.controller.triggers.clone();
        if outcome.awaits_claims {
            triggers.awaiting_claims.lock().insert(id.clone());
        }
        if outcome.status != issuer.status {
            let (conditions, status) = (outcome.status.conditions.clone(), outcome.status);
            self.controller.is_own_write.store(true, Relaxed);
            self.store(Issuer {
                status,
                conditions,
                ..issuer.clone()
            });
            self.controller.is_own_write.store(false, Relaxed);
        }
        let controller = &mut self.controller;
        let registry = &controller.registry;
        registry.set_lookup_state(issuer, outcome.lookup_state);
        if controller.signers.set(id, outcome.cached, registry) {
            triggers.notice(registry, &Change::Signer(id));
        }
        if matches!(
            controller.signers.find(id, registry),
            Availability::Undecided
        ) {
            triggers.wake(id.clone());
        }
        controller.deadlines.remove(id);
        controller
            .deadlines
            .extend(outcome.deadline.map(|deadline| (id.clone(), deadline)));
        controller.troubled.remove(id);
        if outcome.is_troubled || outcome.lookup_state == KeyLookupState::Outage {
            controller.troubled.insert(id.clone());
        }
        let key_id = issuer.spec.key_id.as_ref().unwrap();
        if answers
            .keys
            .iter()
            .all(|(asked, _)| asked.key_id != *key_id)
        {
            return;
        }
        let named = self.cluster.kms.resolve(key_id);
        let is_region_lost = (self.cluster.kms.failover).is_some_and(|lost| lost.key == named);
        let is_unanswered = self.stray_key(issuer).is_some()
            || (is_region_lost && outcome.lookup_state == KeyLookupState::Outage);
        let unanswered = is_unanswered.then_some(Class::Unavailable);
        let fault = self.cluster.kms.faults[named].or(unanswered);
        self.promises.note_look(id, named, fault);
    }

    pub fn run_plan(&mut self, issuer: &Issuer, counts: &CountsState) -> (Box<Outcome>, Answers) {
        let settings = Settings {
            issuer_ambient_credentials: self.cluster.has_ambient_credentials,
            cluster_resource_namespace: "system".to_owned(),
            default_region: None,
        };
        let is_secret_missing =
            issuer.spec.credentials_secret_ref.is_some() && self.cluster.is_secret_missing;
        let no_credentials =
            is_secret_missing.then(|| Problem::new(Reason::CredentialsUnavailable, "no Secret"));
        let refusal = self
            .cluster
            .are_requests_refused
            .then(|| "KMS refused".to_owned());
        let (mut answers, entropy) = (Answers::default(), std::array::from_fn(|_| self.rng.u8(..)));
        loop {
            let (registry, signers) = (&self.controller.registry, &self.controller.signers);
            let facts = Facts {
                settings: &settings,
                directory: registry,
                signer_of: &|id| signers.find(id, registry),
                crds: registry.crd_age(issuer.id.kind),
                clock: self.cluster.kms.clock,
                no_credentials: no_credentials.as_ref(),
                refusal: refusal.clone(),
                certificates: counts.clone(),
                entropy,
                answers: &answers,
            };
            match plan(issuer, &facts, self.now) {
                Step::Finish(outcome) => return (outcome, answers),
                Step::Do(action) => self.carry_out(&issuer.id, action, &mut answers),
            }
        }
    }

    fn carry_out(&mut self, id: &Id, action: Action, answers: &mut Answers) {
        match action {
            Action::LookUp(lookup) => {
                let answer = self.look_up(id, &lookup);
                answers.keys.push((lookup, answer));
            }
            Action::TrySigning(key, when) => {
                let outcome = self.cluster.kms.try_signing(&key.arn).map(drop);
                answers.dry_runs.push((key.arn, when, outcome));
            }
            Action::AskRegions(key) => {
                let regions = self.regions_of(&key.arn);
                answers.regions.push((key.arn, Some(regions)));
            }
            Action::ReadKeyring => {
                let saved = self.cluster.keyrings.get(id);
                let read = |saved: &SavedKeyring| (saved.clone(), saved.status().unwrap());
                answers.keyring.read = Some(Ok(saved.map(read)));
            }
            Action::ReadNamespace => {
                answers.keyring.namespace_created_at = Some(Ok(at("2029-01-01")));
            }
            Action::TrySavingKeyring(_) | Action::SaveKeyring(_)
                if self.cluster.are_keyrings_frozen =>
            {
                answers.keyring.failure = Some(Problem::new(Reason::KeyringUnsaved, "frozen"));
                self.situations.push("Unsaved");
            }
            Action::TrySavingKeyring(_) => answers.keyring.is_tried = true,
            Action::SaveKeyring(wanted) => {
                self.controller.registry.begin_saving(&wanted);
                self.overtake(id);
                let registry = &self.controller.registry;
                registry.set_saved_keyring(id, Some(wanted.summary()));
                registry.end_saving(id);
                self.cluster.keyrings.insert(id.clone(), *wanted);
            }
            Action::ReadBundle(target) => {
                let stored = self.cluster.published_in(&target).bundles.get(id);
                let found = stored.map_or(BundleMap::Missing, |roots| BundleMap::Ours {
                    roots: roots.to_string(),
                    has_right_metadata: true,
                });
                answers.bundles.push((target, found));
            }
            Action::Publish(target, wanted) => {
                let published = self.cluster.published_in(&target);
                let written = if published.is_frozen {
                    Err(Problem::new(Reason::TrustBundleConflict, "frozen"))
                } else {
                    published.bundles.insert(id.clone(), wanted.clone());
                    Ok(())
                };
                answers.publications.push((target, wanted, written));
            }
            Action::Certify(Signatory::Own(key), unsigned) => {
                answers
                    .certificates
                    .push(self.sign(id, &key, *unsigned, |unsigned, bytes| {
                        unsigned.into_certificate(bytes).unwrap()
                    }));
            }
            Action::Certify(Signatory::Parent(parent), unsigned) => {
                let Availability::Ready(signer) = self
                    .controller
                    .signers
                    .find(&parent, &self.controller.registry)
                else {
                    panic!("{id} asks {parent} to sign, which it cannot");
                };
                answers.certificates.push(self.sign(
                    &parent,
                    &signer.key,
                    *unsigned,
                    |unsigned, bytes| unsigned.into_certificate(bytes).unwrap(),
                ));
            }
            Action::SignCsr(key, unsigned) => {
                answers
                    .csrs
                    .push(self.sign(id, &key, *unsigned, |unsigned, bytes| {
                        unsigned.into_csr_pem(bytes).unwrap()
                    }));
            }
        }
    }

    /// Passes run side by side, so at times another issuer of the same key gets through a whole one
    /// while this issuer's keyring is being written.
    fn overtake(&mut self, saving: &Id) {
        self.controller.collect_woken();
        let cluster = &self.cluster;
        let key_of = |id: &Id| {
            Some(
                cluster
                    .kms
                    .resolve(cluster.issuers.get(id)?.spec.key_id.as_ref()?),
            )
        };
        let mut woken = self.controller.woken.iter();
        let rival = woken
            .find(|id| *id != saving && key_of(id) == key_of(saving))
            .cloned();
        if let Some(rival) = rival.filter(|_| !self.is_saving && self.rng.bool()) {
            self.story
                .push(format!("  while the keyring of {saving} is written:"));
            self.situations.push("Overtaken");
            self.is_saving = true;
            self.pass_over(&rival);
            self.is_saving = false;
        }
    }

    fn sign<T>(
        &self,
        by: &Id,
        key: &KeyRef,
        unsigned: Unsigned,
        attach: fn(Unsigned, &[u8]) -> T,
    ) -> Signature<T> {
        self.check_key_use(by, key);
        let (of_bytes, signed) = (
            unsigned.bytes().to_vec(),
            self.cluster.kms.sign(&key.arn, &unsigned),
        );
        Signature {
            of_bytes,
            result: signed
                .map(|bytes| attach(unsigned, &bytes))
                .map_err(Problem::from),
        }
    }
}
