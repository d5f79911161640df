//! Plans an issuer. `plan` either asks for one action, whose result joins the facts before it is
//! called again, or gives the outcome. It never waits, and the same input gives the same step.

mod bundle;
pub mod cached_signer;
mod clock;
mod current_ca;
mod dry_run;
mod facts;
mod keys;
pub mod migration;
mod next_ca;
mod progress;
mod publishing;
pub mod regions;
mod retirement;
mod revocation;
mod saving;
mod verdict;

use std::sync::Arc;

use self::cached_signer::{CachedSigner, IssuerVersion};
pub use self::facts::{
    Action, Answers, BundleMap, BundleTarget, DryRun, Facts, Lookup, Signatory, Signature,
};
use super::ca::rotation::Change;
use super::ca::trust::TrustWarnings;
use super::ca::{record, renewal, spec};
use super::health::{self, Blockers, Health};
use super::key_name::KeyLookupState;
use super::problem::Problem;
use super::request::pod;
use super::revocation::snapshot::RevocationSnapshot;
use super::tenancy::lineage;
use crate::api::condition::Readiness;
use crate::api::crds::CrdAge;
use crate::api::issuer_status::{Base64, IssuerStatus};
use crate::api::notice::Notice;
use crate::api::pod_apis::Obstacle;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::kms::Regions;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::signer::{Keyring, SigningCa};

/// What the controller is to do next.
pub enum Step {
    Do(Action),
    Finish(Box<Outcome>),
}

/// What is to be stored, and what may sign once it is.
pub struct Outcome {
    pub status: IssuerStatus,
    pub readiness: Readiness,
    pub keyring: Keyring,
    pub cached: CachedSigner<SigningCa>,
    pub lookup_state: KeyLookupState,
    /// For an issuer with `failoverRegions` that can sign.
    pub regions: Option<Regions>,
    /// The Events to send once the status is stored.
    pub notices: Vec<Notice>,
    /// Why the trust bundle's ConfigMap or ClusterTrustBundle is not as it should be.
    pub unpublished: Option<Problem>,
    /// Something is wrong that may pass with no change that we would hear of.
    pub is_troubled: bool,
    pub awaits_claims: bool,
    /// The next time at which the outcome could differ.
    pub deadline: Option<Time>,
}

/// Why a part of the plan got no further.
enum Halt {
    Needs(Action),
    Problem(Problem),
}

impl From<Action> for Halt {
    fn from(action: Action) -> Self {
        Self::Needs(action)
    }
}

impl<T: Into<Problem>> From<T> for Halt {
    fn from(problem: T) -> Self {
        Self::Problem(problem.into())
    }
}

/// An action ends the plan for now. A problem is something to plan around.
fn settled<T>(result: Result<T, Halt>) -> Result<Result<T, Problem>, Action> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Halt::Problem(problem)) => Ok(Err(problem)),
        Err(Halt::Needs(action)) => Err(action),
    }
}

/// `issuer` is the spec and the status.
pub fn plan(issuer: &Issuer, facts: &Facts<'_>, now: Time) -> Step {
    let outcome = Draft::new(issuer, facts, now).complete();
    let save =
        |outcome: Outcome| saving::save(issuer, &outcome.status, facts, now).map(|()| outcome);
    match outcome.and_then(save) {
        Ok(outcome) => Step::Finish(Box::new(outcome)),
        Err(action) => Step::Do(action),
    }
}

/// The outcome so far.
struct Draft<'a> {
    issuer: &'a Issuer,
    facts: &'a Facts<'a>,
    now: Time,
    distrusted: Vec<Fingerprint>,
    keyring: Keyring,
    /// This reconcile has put a CA certificate into the keyring.
    has_new_ca: bool,
    status: IssuerStatus,
    lookup_state: KeyLookupState,
    regions: Option<Regions>,
    changes: Vec<Change>,
    /// Things to know that stop nothing.
    notes: Vec<String>,
    notices: Vec<Notice>,
    /// What a rotation waits for.
    waits: Vec<String>,
    /// When an old root is due to leave, or a switch stops waiting for Certificates.
    deadlines: Vec<Time>,
}

impl<'a> Draft<'a> {
    fn new(issuer: &'a Issuer, facts: &'a Facts<'a>, now: Time) -> Self {
        Self {
            issuer,
            facts,
            now,
            distrusted: lineage::distrusted_keys(issuer, facts.directory),
            keyring: Keyring::read(&issuer.status),
            has_new_ca: false,
            status: issuer.status.clone(),
            lookup_state: KeyLookupState::Answered,
            regions: None,
            changes: Vec::new(),
            notes: Vec::new(),
            notices: Vec::new(),
            waits: Vec::new(),
            deadlines: Vec::new(),
        }
    }

    fn complete(mut self) -> Result<Outcome, Action> {
        let bundle_targets = self.bundle_targets()?;
        let inherited = settled(self.inherit())?;
        self.prune();

        let named = settled(self.named_key())?;
        let blocked = match (inherited, &named) {
            (Ok(()), Ok(key)) => settled(self.advance_if_safe(key))?.err(),
            (_, Err(problem)) => Some(problem.clone()),
            (Err(problem), Ok(_)) => Some(problem),
        };
        if blocked.is_some() {
            let (sign_after, now) = (self.sign_after(), self.expiry_time());
            let change = self.keyring.call_off_expired(sign_after, now);
            self.changes.extend(change);
        }
        let is_outgoing = blocked.is_some() || self.keyring.staged.is_some();
        let current = settled(self.current_ca(named.as_ref(), is_outgoing))?;

        let signing = current.as_ref().ok().map(|current| &current.key);
        self.regions = self.regions(signing, named.as_ref().ok())?;
        if self.is_clock_right() {
            self.retire_roots();
        }

        if !bundle_targets.is_empty() {
            self.try_saving()?;
        }
        // Before the status is stored, so that a root is published before it signs.
        let bundle = self.bundle();
        let unpublished = self.publish(&bundle_targets, &bundle)?;
        let caveats = (current.iter()).flat_map(|current| current.ca.chain.caveats());
        self.notes.extend(caveats.map(|caveat| caveat.to_string()));
        self.warn_of_trust();
        let cached = current.and_then(|current| self.signer(current, &bundle));
        let blocked = blocked.or_else(|| self.crl_obstacle());
        self.record_crls();
        Ok(self.into_outcome(&bundle, cached, blocked, unpublished))
    }

    fn sign_after(&self) -> Option<Time> {
        spec::schedule(&self.issuer.spec).ok()?.sign_after
    }

    fn warn_of_trust(&mut self) {
        let is_imported = |key| self.facts.directory.is_imported(key);
        let warnings = TrustWarnings::of(self.issuer, &self.keyring, is_imported, self.now);
        self.notes
            .extend(warnings.all.iter().map(ToString::to_string));
        self.deadlines.extend(warnings.deadline);
    }

    fn signer(
        &self,
        current: current_ca::Current,
        bundle: &Arc<str>,
    ) -> Result<CachedSigner<SigningCa>, Problem> {
        let (issuer, directory) = (self.issuer, self.facts.directory);
        let ancestors = lineage::accepting_ancestors(&issuer.id, &current.ca, directory)?;
        let lineage = std::iter::once(issuer).chain(ancestors.iter().map(Arc::as_ref));
        let ca = current.ca.chain.certificate().clone();
        self.require_first_crl(&ca)?;
        let snapshot =
            RevocationSnapshot::of(&self.keyring, &current.ca.chain, &directory.ledgers());
        let barred_keys = snapshot.barred_keys.clone();
        Ok(CachedSigner {
            revocation_snapshot: Some(Box::new(snapshot)),
            versions: lineage.map(IssuerVersion::of).collect(),
            tenant: current.tenant.map(Box::new),
            signer: Ok(Arc::new(SigningCa {
                key: current.key,
                chain: current.ca.chain,
                policies: lineage::policies(issuer, &ancestors, directory)?,
                urls: spec::urls(&issuer.spec, &ca)?,
                barred_keys,
                backdate: spec::backdate(&issuer.spec)?,
                pods: spec::pod_profile(&issuer.spec).map(Box::new),
                trust_bundle: bundle.clone(),
            })),
        })
    }

    fn pod_trouble(&self) -> Option<Problem> {
        self.issuer.spec.pod_certificates.as_ref()?;
        let of_cluster = self.facts.directory.pod_obstacle().map(Obstacle::note);
        let of_spec = || pod::why_never_signed(self.issuer, None);
        let why = of_cluster.or_else(of_spec)?;
        Some(Problem::new(Reason::PodCertificatesUnavailable, why))
    }

    fn health(&self, readiness: &Readiness, unpublished: Option<Problem>) -> Health {
        let key_id = spec::key_id(&self.issuer.spec);
        let mut unmet = Vec::from_iter(unpublished);
        unmet.extend(self.crl_trouble());
        unmet.extend(self.pod_trouble());
        unmet.extend(self.saving_trouble());
        let blockers = Blockers {
            unmet,
            is_key_coming: key_id.is_ok_and(|alias| self.facts.directory.is_making_key(alias)),
        };
        Health::of_issuer(readiness, &blockers)
    }

    fn into_outcome(
        mut self,
        bundle: &str,
        cached: Result<CachedSigner<SigningCa>, Problem>,
        blocked: Option<Problem>,
        unpublished: Option<Problem>,
    ) -> Outcome {
        let (issuer, now) = (self.issuer, self.now);
        self.notes
            .extend(unpublished.iter().map(|problem| problem.message.clone()));
        self.note_saving_trouble(blocked.as_ref());
        // Any selected namespace can cause this, so it does not count against the issuer's health.
        self.notes
            .extend(self.facts.directory.crl_copies_note(&issuer.id));
        let of_pods = self.pod_trouble();
        self.notes.extend(of_pods.map(|problem| problem.message));
        if self.facts.crds != CrdAge::Current {
            self.notes
                .push(Problem::outdated_crds("newer fields are pruned").message);
        }
        // Waiting requests repeat the message of an issuer that is not ready, so that has no counts.
        let of_certificates = self.count_certificates();
        self.notes
            .extend(of_certificates.into_iter().filter(|_| cached.is_ok()));
        let readiness = self.readiness(cached.as_ref().err(), blocked.as_ref());
        let health = self.health(&readiness, unpublished.clone());

        let backdate = self.ca_backdate(spec::parent(issuer).as_ref());
        let backdate = backdate.unwrap_or_default();

        let is_unwritten = unpublished.is_some() || self.saving_trouble().is_some();
        // Older CRDs prune them, and each reconcile would write them again.
        let can_show_fingerprints = self.can_store("status.keySHA256");
        let mut status = self.status;
        self.keyring.write(&mut status);
        if can_show_fingerprints {
            record::show_fingerprints(&mut status);
        }
        let unmatched = progress::unmatched_distrust(issuer, &status, self.facts.directory);
        let changes = self.changes.iter().copied().map(verdict::notice);
        let notices = changes.chain(self.notices).chain(unmatched).collect();
        let failed_over_to = self.regions.as_ref().and_then(Regions::failed_over_to);
        status.failover_region = failed_over_to.map(str::to_owned);
        status.trust_bundle = Base64::of(bundle);
        status.csr.take_if(|_| issuer.spec.external_ca.is_none());
        status.conditions = health.conditions(&readiness, issuer, now);
        status.observed_generation = health::observed_generation(issuer, self.facts.crds);
        let schedule = spec::schedule(&issuer.spec).ok();
        let sign_after = schedule.and_then(|schedule| schedule.sign_after);
        let lifetime = spec::lifetime(&issuer.spec).ok();
        let renewal = renewal::next_deadline(&self.keyring, lifetime, backdate, sign_after, now);
        Outcome {
            status,
            cached: cached.unwrap_or_else(|_| CachedSigner::none(issuer, &readiness.message)),
            lookup_state: self.lookup_state,
            regions: self.regions,
            notices,
            is_troubled: blocked.is_some() || !readiness.ready || is_unwritten,
            awaits_claims: blocked.is_some_and(|problem| problem.reason == Reason::AwaitingClaims),
            deadline: self.deadlines.into_iter().chain(renewal).min(),
            unpublished,
            readiness,
            keyring: self.keyring,
        }
    }
}
