//! What `crl` and the ledgers ask of an issuer's own CA.

use std::time::Duration;

use super::{Action, Draft, Halt, Signatory, settled};
use crate::api::condition::{Condition, READY, STALLED};
use crate::api::crl::CrlStatus;
use crate::api::given;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::ca::rotation::{self, Schedule};
use crate::authority::problem::Problem;
use crate::authority::revocation::outside::{self, ExternalCrls};
use crate::authority::revocation::{bucket, cas, caveats, file, snapshot};
use crate::authority::tenancy::lineage;
use crate::kms::Class;
use crate::pki::ca::CaProfile;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::time::Time;
use crate::signer::{Ca, KeyRef, Keyring};

/// A CRL is signed anew every day by default, so peers that check it read it at least about that often.
const DEFAULT_CRL_OVERLAP: Duration = Duration::from_hours(24);
/// Each costs a read whenever a CRL is signed.
const MOST_CONFIG_MAPS: usize = 16;

/// Longer than it takes to create a parent again, or for an edit in IAM to be put right.
const LASTING: Duration = Duration::from_mins(10);

/// Whether a CA that `cause` has stopped is given up. The issuer's conditions say since when it has not signed.
fn is_for_good(cause: Reason, conditions: &[Condition], now: Time) -> bool {
    const DEFINITE: [Reason; 3] = [Reason::Revoked, Reason::KeyDistrusted, Reason::Expired];
    const OUTAGES: [Reason; 4] = [
        Reason::ApiOutage,
        Reason::KmsUnavailable,
        Reason::CredentialsUnavailable,
        Reason::AwaitingClaims,
    ];
    let says_so = |one: &&Condition| match one.type_.as_str() {
        READY => !one.is_true(),
        STALLED => one.has_reason(Reason::SigningRefused),
        _ => false,
    };
    let since = |one: &Condition| Time::parse(one.last_transition_time.as_deref()?);
    let mut starts = conditions.iter().filter(says_so).filter_map(since);
    let has_lasted = starts.any(|start| start.plus(LASTING) <= now);
    DEFINITE.contains(&cause) || (has_lasted && !OUTAGES.contains(&cause))
}

/// Puts `name` last among the latest `most`.
fn remember(names: &mut Vec<String>, name: &str, most: usize) {
    names.retain(|former| former != name);
    names.push(name.to_owned());
    names.drain(..names.len().saturating_sub(most));
}

impl Draft<'_> {
    pub(super) fn refuse_revoked(&self, chain: &Chain) -> Result<(), Problem> {
        let ledgers = outside::with_pasted(self.issuer, self.facts.directory, self.now);
        snapshot::refuse_revoked(chain, &ledgers)
    }

    fn lacks_crl_sign(&self, ca: &Certificate) -> bool {
        self.issuer.spec.crl.is_some() && !ca.may_sign_crls()
    }

    /// The Go issuer's roots may not sign CRLs. One is made again with nothing else changed.
    pub(super) fn with_crl_sign(
        &self,
        root: Certificate,
        key: &KeyRef,
    ) -> Result<Certificate, Halt> {
        if !self.lacks_crl_sign(&root) {
            return Ok(root);
        }
        let unsigned = CaProfile::of(&root).root(&key.signing, root.validity)?;
        self.certify(Signatory::Own(key.clone().into()), unsigned)
    }

    /// Why `crl` cannot be followed, though the CA can sign.
    pub(super) fn crl_obstacle(&self) -> Option<Problem> {
        let mut live = self.keyring.live();
        if live.any(|ca| self.lacks_crl_sign(ca.chain.certificate())) {
            let message = "its certificate lacks the key usage cRLSign, so it has no CRL and revokes nothing; \
                           have the outside CA sign status.csr with that usage, or remove crl";
            return Some(Problem::new(Reason::InvalidChain, message));
        }
        (crls::lifetime(self.issuer).err())
            .or_else(|| bucket::location(self.issuer).err())
            .or_else(|| ExternalCrls::of(self.issuer, self.now).problem)
    }

    /// A verifier that finds no CRL refuses the certificate, so the CRL comes first.
    pub(super) fn require_first_crl(&self, ca: &Certificate) -> Result<(), Problem> {
        let ledgers = || self.facts.directory.ledgers();
        let has_crls = self.issuer.spec.crl.is_some() && ca.may_sign_crls();
        if has_crls && ledgers().get(CrlId::of(ca)).is_none() {
            // The bucket must be read first, so waiting would not help.
            bucket::location(self.issuer)?;
            let message = "requests wait for this CA's first CRL";
            return Err(Problem::new(Reason::AwaitingCrl, message));
        }
        Ok(())
    }

    /// How long the CRLs of `next` must be published before it replaces the current CA.
    pub(super) fn crl_overlap(
        &mut self,
        next: &Ca,
        named: &KeyRef,
        schedule: Schedule,
    ) -> Result<Duration, Action> {
        if !self.needs_new_crls(next) || !self.current_ca_can_sign(named)? {
            return Ok(Duration::ZERO);
        }
        self.note_staged_crl();
        let rotation = self.issuer.spec.rotation.as_ref();
        match rotation.and_then(|rotation| given(&rotation.overlap)) {
            Some(_) => Ok(schedule.overlap),
            None => Ok(DEFAULT_CRL_OVERLAP),
        }
    }

    /// Whether a peer with the CRLs from before this rotation would lack one for the chain of `next`.
    fn needs_new_crls(&self, next: &Ca) -> bool {
        let has_crls = self.issuer.spec.crl.is_some() || self.status.crl.is_some();
        let Some(current) = self.keyring.current.as_ref().filter(|_| has_crls) else {
            return false;
        };
        let has_crl = |ca: &Ca| ca.chain.certificate().may_sign_crls();
        if rotation::has_same_crls(current, next) || !has_crl(current) || !has_crl(next) {
            return false;
        }
        let mut before = self.as_planned(&Keyring {
            staged: None,
            ..self.keyring.clone()
        });
        before.spec.parent_ref = None;
        let directory = self.facts.directory;
        let published = cas::of_chains(&before, directory, self.now);
        let is_new = |link: &Certificate| published.iter().all(|ca| ca.id != CrlId::of(link));
        // A parent does the waiting for its children, and a CA with no CRL gives nothing to wait for.
        let has_new_parent = current.ancestors.first() != next.ancestors.first();
        let ledgers = directory.ledgers();
        let above = next.chain.above().iter();
        let mut above = above.filter(|link| ledgers.get(CrlId::of(link)).is_some());
        is_new(next.chain.certificate()) || (has_new_parent && above.any(is_new))
    }

    /// Waiting beside a CA that cannot sign would be an outage. But a switch cannot be taken back,
    /// so trouble that may pass does not count.
    fn current_ca_can_sign(&mut self, named: &KeyRef) -> Result<bool, Action> {
        let stopped = match settled(self.current_ca(Ok(named), false))? {
            Ok(current) => {
                lineage::accepting_ancestors(&self.issuer.id, &current.ca, self.facts.directory)
                    .err()
            }
            Err(problem) => Some(problem),
        };
        let refused = self.facts.refusal.as_ref().map(|_| Reason::SigningRefused);
        let Some(cause) = stopped.map(|problem| problem.cause).or(refused) else {
            return Ok(true);
        };
        Ok(!self.is_current_key_gone() && !is_for_good(cause, &self.issuer.conditions, self.now))
    }

    /// Whether KMS has said in this reconcile that it is disabled or deleted. A denial says neither.
    fn is_current_key_gone(&self) -> bool {
        let current = self.keyring.current.as_ref();
        let arn = current.and_then(|ca| ca.key_arn.as_ref());
        let answers = self.facts.answers;
        let lookups =
            (answers.keys.iter()).map(|(asked, answer)| (&asked.key_id, answer.as_ref().err()));
        let dry_runs =
            (answers.dry_runs.iter()).map(|(key, _, answer)| (key, answer.as_ref().err()));
        let mut errors =
            (lookups.chain(dry_runs)).filter_map(|(key, error)| error.filter(|_| Some(key) == arn));
        errors.any(|error| matches!(error.class, Class::NotFound | Class::Refused))
    }

    /// Starts the staged CA's wait once its CRL is out.
    fn note_staged_crl(&mut self) {
        let ledgers = self.facts.directory.ledgers();
        let report = ledgers.reports.get(&self.issuer.id);
        let published = report.and_then(|report| report.staged.as_ref());
        let stored = self.status.rotation.as_ref();
        let is_published = published.is_some()
            && published == stored.and_then(|staged| staged.ca.certificate.as_ref());
        if let Some(staged) = self.keyring.staged.as_ref().filter(|_| is_published) {
            // Older CRDs prune the time, and the wait would never end.
            let is_kept = self.can_store("status.rotation.crlPublishedAt");
            let since = if is_kept { self.now } else { staged.since };
            self.keyring.staged_crl_since.get_or_insert(since);
        }
    }

    /// The issuer as it would be stored with this keyring.
    fn as_planned(&self, keyring: &Keyring) -> Issuer {
        let mut issuer = self.issuer.clone();
        issuer.status = self.status.clone();
        keyring.write(&mut issuer.status);
        issuer
    }

    /// Brings `status.crl` up to date, and adds what the condition says of CRLs.
    pub(super) fn record_crls(&mut self) {
        let recorded = self.status.crl.take();
        self.status.crl = match self.issuer.spec.crl {
            Some(_) => self.record_of_spec(recorded),
            None => recorded.and_then(|recorded| self.record_after_removal(recorded)),
        };
        // Older CRDs prune them, and each reconcile would write them again.
        if self.status.crl.is_some() && self.can_store("status.crl") {
            self.record_addresses();
        }
        if self.issuer.spec.crl.is_some() || self.issuer.spec.external_ca.is_some() {
            let (planned, directory) = (self.as_planned(&self.keyring), self.facts.directory);
            self.notes
                .extend(outside::notes(&planned, directory, self.now));
            self.notes
                .extend(caveats::of(&planned, directory, self.now));
            let ledgers = directory.ledgers();
            let first = outside::first_to_end(&planned, &ledgers);
            let end = first.map(|crl| crl.edition.next_update);
            self.deadlines.extend(end.filter(|end| *end > self.now));
        }
        let note = |trouble: Problem| format!("a CRL is not published: {}", trouble.message);
        self.notes.extend(self.crl_trouble().map(note));
    }

    fn record_addresses(&mut self) {
        let Some(record) = &mut self.status.crl else {
            return;
        };
        let current = self.keyring.current.as_ref();
        record.url = current.map(|ca| bucket::address(self.issuer, ca.chain.certificate()));
        if let Ok(Some(location)) = bucket::location(self.issuer) {
            remember(
                &mut record.s3_urls,
                &location.to_string(),
                crls::MOST_BUCKETS,
            );
        }
        let others = file::other_cas(self.issuer, &self.facts.directory.ledgers());
        record.other_cas = others.iter().map(CrlId::to_string).collect();
    }

    /// None until a CRL exists, since nothing is signed under `crl` before that.
    fn record_of_spec(&self, recorded: Option<Box<CrlStatus>>) -> Option<Box<CrlStatus>> {
        let ledgers = self.facts.directory.ledgers();
        let has_ledger = |ca| ledgers.get(CrlId::of(ca)).is_some();
        // Older CRDs prune it, and each reconcile would write it again.
        let is_due =
            self.can_store("status.crl.lifetime") && self.keyring.certificates().any(has_ledger);
        let mut record = recorded.or_else(|| is_due.then(Box::default))?;
        if let Some(name) = crls::config_map_name(&self.issuer.spec) {
            remember(&mut record.config_map_names, name, MOST_CONFIG_MAPS);
        }
        record.lifetime = self.issuer.spec.crl.as_ref()?.lifetime.clone();
        record.renewed_until = None;
        Some(record)
    }

    /// No certificate outlasts its CA's, so the last of those to end at the removal bounds them all.
    fn record_after_removal(&mut self, mut record: Box<CrlStatus>) -> Option<Box<CrlStatus>> {
        let ends = self.keyring.certificates().map(|ca| ca.validity.not_after);
        let recorded = record.renewed_until.as_deref().and_then(Time::parse);
        let until = recorded
            .or(ends.max())
            .filter(|until| *until > self.expiry_time())?;
        self.notes.push(format!(
            "crl was removed, and the CRLs are renewed until {until}, since certificates that were signed under it may be valid until then"
        ));
        record.renewed_until = Some(until.to_string());
        Some(record)
    }

    pub(super) fn crl_trouble(&self) -> Option<Problem> {
        let ledgers = self.facts.directory.ledgers();
        let report = ledgers.reports.get(&self.issuer.id);
        let is_external = self.issuer.spec.external_ca.is_some();
        let report = report.filter(|_| crls::has_crls(self.issuer) || is_external);
        report?.trouble.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::testing::at;

    #[test]
    fn only_a_definite_or_lasting_cause_gives_up_the_current_ca() {
        let (refused, orphaned) = (Reason::SigningRefused, Reason::ParentNotReady);
        for (cause, type_, status, minutes, expected) in [
            (Reason::Revoked, READY, "True", 0, true),
            (Reason::KeyDistrusted, READY, "True", 0, true),
            (Reason::Expired, READY, "True", 0, true),
            (orphaned, READY, "True", 60, false),
            (orphaned, READY, "False", 9, false),
            (orphaned, READY, "False", 10, true),
            (refused, STALLED, "True", 9, false),
            (refused, STALLED, "True", 10, true),
            (Reason::KmsUnavailable, READY, "False", 60, false),
        ] {
            let start = at("2030-01-01");
            let condition = Condition {
                type_: type_.to_owned(),
                status: status.to_owned(),
                reason: Some(cause.to_string()),
                last_transition_time: Some(start.to_string()),
                ..Condition::default()
            };
            let now = start.plus(Duration::from_mins(minutes));
            assert_eq!(
                is_for_good(cause, &[condition], now),
                expected,
                "{cause} {minutes}"
            );
        }
    }
}
