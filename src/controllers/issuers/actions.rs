//! Carries out what the planner asks for, until it has an outcome.

use super::Issuers;
use super::cluster_bundle::ClusterBundle;
use super::config_map::BundleConfigMap;
use super::memory::Memory;
use crate::api::FIELD_MANAGER;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::issuer::{
    Action, Answers, Facts, Lookup, Outcome, Signatory, Signature, Step, plan,
};
use crate::authority::problem::Problem;
use crate::aws;
use crate::aws::clock::Reading;
use crate::kms::{Access, KmsError, PublicKey, Regions};
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::time::Time;
use crate::pki::unsigned::{Entropy, Unsigned};
use crate::registry::Availability;
use crate::runtime::clock;
use crate::runtime::kube_api::ApiError;
use crate::signer::{CaKey, KeyRef, Purpose, Unrecorded};

pub(super) struct Actions<'a> {
    pub issuers: &'a Issuers,
    pub issuer: &'a Issuer,
    pub access: Result<Access, Problem>,
    pub memory: &'a mut Memory,
    /// The trust bundle's objects, once this reconcile has read them.
    pub config_map: Option<BundleConfigMap>,
    pub cluster_bundle: Option<ClusterBundle>,
}

impl Actions<'_> {
    pub async fn run(&mut self, entropy: Entropy) -> Result<Box<Outcome>, ApiError> {
        let id = &self.issuer.id;
        let keyrings = &self.issuers.keyrings;
        let mut answers = Answers {
            certificates: std::mem::take(&mut self.memory.unused_certificates),
            ..Answers::default()
        };
        answers.keyring.is_own_first = self.memory.first_saved_by.is_some();
        let (mut began, mut now) = (Reading::now(), clock::now());
        loop {
            // One time serves the whole reconcile, unless a reply from KMS corrects it.
            if began.has_jumped() {
                (began, now) = (Reading::now(), clock::now());
            }
            match self.next_step(&answers, entropy, now) {
                Step::Finish(outcome) => {
                    if outcome.awaits_claims {
                        answers.certificates.retain(|signed| signed.result.is_ok());
                        self.memory.unused_certificates = answers.certificates;
                    }
                    return Ok(outcome);
                }
                Step::Do(Action::LookUp(lookup)) => {
                    let answer = self.look_up(&lookup).await;
                    answers.keys.push((lookup, answer));
                }
                Step::Do(Action::TrySigning(key, when)) => {
                    let arn = key.arn.clone();
                    let outcome = self.try_signing(*key, when).await;
                    answers.dry_runs.push((arn, when, outcome));
                }
                Step::Do(Action::Certify(signatory, unsigned)) => {
                    answers.certificates.push(Signature {
                        of_bytes: unsigned.bytes().to_vec(),
                        result: self.certify(signatory, *unsigned).await,
                    })
                }
                Step::Do(Action::SignCsr(key, unsigned)) => answers.csrs.push(Signature {
                    of_bytes: unsigned.bytes().to_vec(),
                    result: self.sign_csr(*key, *unsigned).await,
                }),
                Step::Do(Action::AskRegions(key)) => {
                    let regions = self.regions(&key).await;
                    answers.regions.push((key.arn, regions));
                }
                Step::Do(Action::ReadKeyring) => {
                    answers.keyring.read = Some(keyrings.read(id).await)
                }
                Step::Do(Action::ReadNamespace) => {
                    let created_at = keyrings.namespace_created_at(id).await;
                    answers.keyring.namespace_created_at = Some(created_at);
                }
                Step::Do(Action::TrySavingKeyring(wanted)) => {
                    answers.keyring.failure = keyrings.write(&wanted, true).await?.err();
                    answers.keyring.is_tried = true;
                }
                Step::Do(Action::SaveKeyring(wanted)) => {
                    if matches!(answers.keyring.read, Some(Ok(None))) {
                        self.memory.first_saved_by = self.issuer.metadata.uid.clone();
                    }
                    let registry = &self.issuers.store.registry;
                    registry.begin_saving(&wanted);
                    let written = keyrings.write(&wanted, false).await;
                    registry.end_saving(id);
                    answers.keyring.failure = written?.err();
                    answers.keyring.written = Some(wanted.summary().digest);
                }
                Step::Do(Action::ReadBundle(target)) => {
                    let found = self.read_bundle(&target).await?;
                    answers.bundles.push((target, found));
                }
                Step::Do(Action::Publish(target, wanted)) => {
                    let written = self.write_bundle(&target, &wanted).await?;
                    answers.publications.push((target, wanted, written));
                }
            }
        }
    }

    /// The registry is read afresh for each step, so the last one sees what changed during the others.
    fn next_step(&self, answers: &Answers, entropy: Entropy, now: Time) -> Step {
        let registry = &*self.issuers.store.registry;
        let facts = Facts {
            settings: &self.issuers.settings,
            directory: registry,
            signer_of: &|id| registry.signer(id).map(|signer| signer.ca.clone()),
            crds: registry.crd_age(self.issuer.id.kind),
            clock: aws::clock::state(),
            no_credentials: self.access.as_ref().err(),
            refusal: registry.refusal(&self.issuer.id),
            certificates: registry.inventory().counts_state(&self.issuer.id),
            entropy,
            answers,
        };
        plan(self.issuer, &facts, now)
    }

    async fn look_up(&mut self, lookup: &Lookup) -> Result<PublicKey, KmsError> {
        let controllers = crate::cluster::access::of_controller(self.issuer);
        let own = self.access.as_ref().ok().filter(|_| !lookup.as_controller);
        let client = self
            .issuers
            .kms
            .client_for(&lookup.key_id, own.unwrap_or(&controllers))
            .await?;
        self.memory
            .lookups
            .ask(client, lookup, self.issuers.key_check_interval)
            .await
    }

    async fn regions(&self, key: &KeyRef) -> Option<Regions> {
        let access = self.access.as_ref().ok()?;
        let client = self.issuers.kms.client_for(&key.arn, access).await.ok()?;
        let (triggers, id) = (self.issuers.triggers.clone(), self.issuer.id.clone());
        let wake = move || triggers.wake(id.clone());
        Some(client.failover()?.regions(&key.in_kms(), wake))
    }

    pub async fn ca_key(&self, key: KeyRef) -> Result<CaKey, Problem> {
        let access = self.access.as_ref().map_err(Problem::clone)?;
        Ok(CaKey::new(
            self.issuers.kms.client_for(&key.arn, access).await?,
            key,
        ))
    }

    /// Ends once the certificate is in the record.
    async fn certify(
        &mut self,
        signatory: Signatory,
        unsigned: Unsigned,
    ) -> Result<Certificate, Problem> {
        let mut awaiting = std::mem::take(&mut self.memory.unrecorded_certificate);
        let sign = |unsigned| self.sign_certificate(signatory, unsigned);
        let outcome = awaiting.sign(unsigned, sign).await;
        self.memory.unrecorded_certificate = awaiting;
        outcome
    }

    async fn sign_certificate(
        &self,
        signatory: Signatory,
        unsigned: Unsigned,
    ) -> Result<Unrecorded<Certificate>, Problem> {
        match signatory {
            Signatory::Own(key) => {
                self.certify_with(&self.ca_key(*key).await?, None, &self.issuer.id, unsigned)
                    .await
            }
            Signatory::Parent(id) => match self.issuers.store.registry.signer(&id) {
                Availability::Ready(parent) => {
                    self.certify_with(&parent.key, Some(&parent.ca.chain), &id, unsigned)
                        .await
                }
                Availability::NotReady(_) | Availability::Undecided => Err(Problem::new(
                    Reason::ParentNotReady,
                    format_args!("waiting for the parent {id}"),
                )),
            },
        }
    }

    async fn certify_with(
        &self,
        key: &CaKey,
        chain: Option<&Chain>,
        signer: &Id,
        unsigned: Unsigned,
    ) -> Result<Unrecorded<Certificate>, Problem> {
        let purpose = Purpose {
            namespace: self.issuer.id.namespace.as_deref(),
            request: &self.issuer.id.to_string(),
            certificate: None,
            pod: None,
            requester: FIELD_MANAGER,
            issuer: &signer.to_string(),
        };
        let key = key.ahead_of_requests(self.issuer.id.namespace.as_deref());
        Ok(key.certify(unsigned, chain, purpose).await?)
    }

    async fn sign_csr(&mut self, key: KeyRef, unsigned: Unsigned) -> Result<String, Problem> {
        let key = self.ca_key(key).await?;
        let key = key.ahead_of_requests(self.issuer.id.namespace.as_deref());
        let issuer = self.issuer.id.to_string();
        let sign = |unsigned| key.sign_csr(unsigned, &issuer);
        Ok(self.memory.unrecorded_csr.sign(unsigned, sign).await?)
    }
}
