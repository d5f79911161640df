//! What one KMSRevocation asks for, whether it may, and what its status says.

mod other_ca;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use self::other_ca::{OtherCa, TrustedCas};
use super::cas::CrlCa;
use super::named::NamedCertificate;
use crate::api::condition::Readiness;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::revocation::{Revocation, RevocationReason, RevocationStatus};
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::directory::Directory;
use crate::authority::health::Health;
use crate::authority::ledger::{Entry, Ledgers, Tenant, is_compromise};
use crate::authority::limits;
use crate::authority::problem::Problem;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::{CrlReason, Revoked};
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// How far a CRL's dates are set back at most, for verifiers whose clocks are slow.
pub(super) const LONGEST_BACKDATE: Duration = Duration::from_mins(5);

/// A certificate that this cluster or a KMSRevocation holds, with its signature checked.
#[derive(Clone, Copy, Debug)]
pub struct KnownCertificate {
    pub signer: CrlId,
    pub not_after: Time,
    pub key: KeyMark,
    /// It is a child issuer's own, or a CA's that a KMSRevocation holds. Revoking it revokes its key.
    pub is_of_child: bool,
}

/// A KMSRevocation that is allowed.
#[derive(Clone, Debug)]
pub(super) struct AllowedRevocation {
    pub entry: Entry,
    /// The CAs that may have signed the certificate. Each must list it.
    pub signers: Vec<CrlId>,
    /// `spec.certificate`, if that is a CA's.
    pub ca: Option<Certificate>,
    /// This cluster's other certificates of that CA's key.
    pub same_key: Vec<Self>,
    /// It signed the certificate, so none of ours lists that.
    pub other_ca: Option<OtherCa>,
}

/// What is to become of a KMSRevocation.
#[derive(Clone, Debug)]
pub(super) enum RevocationDecision {
    Allowed(AllowedRevocation),
    /// The certificate has expired. Adding it again would bring it back to a CRL that it has left.
    Leaving,
    /// Its entry has left every CRL.
    Expired(Time),
    Refused(Problem),
}

/// The issuer that KMSRevocations name, as one reconcile finds it.
pub(super) struct RevocationCheck<'a> {
    pub issuer: &'a Issuer,
    /// Where a KMSRevocation may name any serial.
    pub home: &'a str,
    pub cas: &'a [CrlCa],
    pub directory: &'a dyn Directory,
    pub ledgers: &'a Ledgers,
    /// Read only if a KMSRevocation needs them.
    pub trusted: OnceCell<TrustedCas>,
    /// The date of new entries.
    pub date: Time,
    pub now: Time,
}

pub fn code(reason: RevocationReason) -> CrlReason {
    match reason {
        RevocationReason::Unspecified => CrlReason::Unspecified,
        RevocationReason::KeyCompromise => CrlReason::KeyCompromise,
        RevocationReason::CaCompromise => CrlReason::CaCompromise,
        RevocationReason::AffiliationChanged => CrlReason::AffiliationChanged,
        RevocationReason::Superseded => CrlReason::Superseded,
        RevocationReason::CessationOfOperation => CrlReason::CessationOfOperation,
        RevocationReason::PrivilegeWithdrawn => CrlReason::PrivilegeWithdrawn,
    }
}

/// Why nothing can be revoked at this issuer, if that is so.
pub(super) fn obstacle(id: &Id, issuer: Option<&Issuer>, cas: &[CrlCa]) -> Option<Problem> {
    let Some(issuer) = issuer else {
        let message =
            format!("{id} was not found; check issuerRef, whose kind defaults to KMSIssuer");
        return Some(Problem::new(Reason::IssuerNotFound, message));
    };
    if !crls::has_crls(issuer) && limits::why_unread(issuer).is_none() {
        let message = format!("{id} publishes no CRL; set its spec.crl, and this takes effect");
        return Some(Problem::new(Reason::NoCrl, message));
    }
    let message = format!("{id} has no CA that can sign a CRL; see its Ready condition");
    cas.is_empty()
        .then(|| Problem::new(Reason::Pending, message))
}

fn was_forged(revocation: &Revocation) -> bool {
    (revocation.ready()).is_some_and(|one| one.has_reason(Reason::InvalidSpec))
}

fn forged(certificate: &Certificate) -> Problem {
    let name = certificate.issuer.to_string();
    Problem::invalid(format!(
        "certificate names the CA {name:?}, which did not sign it as it is; copy it again from its source"
    ))
}

impl RevocationCheck<'_> {
    /// The CAs whose ledger has this serial, with the entry.
    pub fn recorded(&self, serial: &Serial) -> impl Iterator<Item = (&CrlCa, &Entry)> {
        let entry = |ca: &CrlCa| self.ledgers.get(ca.id)?.entry(serial);
        self.cas.iter().filter_map(move |ca| Some((ca, entry(ca)?)))
    }

    pub fn decision(
        &self,
        revocation: &Revocation,
        known: &BTreeMap<Serial, KnownCertificate>,
    ) -> RevocationDecision {
        let named = match NamedCertificate::read(revocation) {
            Ok(named) => named,
            Err(problem) => return RevocationDecision::Refused(problem),
        };
        let serial = named.serial;
        let ended = revocation.status.not_after.as_deref().and_then(Time::parse);
        match ended.filter(|time| *time <= self.now) {
            Some(time) if self.recorded(&serial).next().is_none() => {
                RevocationDecision::Expired(time)
            }
            Some(_) if revocation.was_ready() => RevocationDecision::Leaving,
            _ => match self.allow(revocation, &named, known.get(&serial)) {
                Ok(allowed) => RevocationDecision::Allowed(allowed),
                // Git keeps a revocation for longer than a rebuilt cluster has its CA.
                Err(problem) => match named.certificate.map(|one| one.validity.not_after) {
                    Some(end) if end <= self.now && problem.reason == Reason::NotAllowed => {
                        RevocationDecision::Expired(end)
                    }
                    _ => RevocationDecision::Refused(problem),
                },
            },
        }
    }

    fn allow(
        &self,
        revocation: &Revocation,
        named: &NamedCertificate,
        known: Option<&KnownCertificate>,
    ) -> Result<AllowedRevocation, Problem> {
        let serial = named.serial;
        let namespace = revocation.id.namespace.as_deref().unwrap_or_default();
        let tenant = (namespace != self.home).then(|| Tenant::of(namespace));
        // A stored certificate proves nothing, since anyone can copy one into a Secret.
        let issued_here = |ca: &&CrlCa| serial.went_to(namespace, ca.id);
        let signer = self.cas.iter().find(issued_here);
        if tenant.is_some() && signer.is_none() {
            return Err(self.not_allowed(serial, namespace));
        }
        self.refuse_own(named)?;
        if tenant.is_none()
            && let Some(allowed) = self.of_other_ca(revocation, named)?
        {
            return Ok(allowed);
        }
        let given = named.certificate.as_ref();
        let given = given.map(|certificate| self.verify(certificate, revocation, signer));
        let given = given.transpose()?;
        let known = given.as_ref().or(known);

        let has_signed_it = |ca: &&CrlCa| {
            known.is_some_and(|known| ca.id.with_same_key_and_name().contains(&known.signer))
        };
        let signer = signer.or(self.cas.iter().find(has_signed_it));
        let known = known.filter(|_| signer.is_some_and(|ca| has_signed_it(&ca)));
        let mut signers: Vec<_> = match signer {
            Some(signer) => vec![signer],
            None => self.cas.iter().filter(|ca| !ca.is_staged).collect(),
        };
        // What was known of it when it was published may be forgotten by now.
        let recorded: Vec<_> = self.recorded(&serial).collect();
        if signer.is_none() && revocation.was_ready() && !recorded.is_empty() {
            let was_lost = |ca: &CrlCa| self.ledgers.get(ca.id).is_none();
            signers.retain(|ca| was_lost(ca) || recorded.iter().any(|(by, _)| by.id == ca.id));
        }

        let last_end = (signers.iter().map(|ca| ca.last_end(self.ledgers, self.now))).max();
        let not_after = known.map(|known| known.not_after).or(last_end);
        let reason = code(revocation.spec.reason);
        let barred = known.filter(|known| known.is_of_child || is_compromise(reason));
        let entry = Entry {
            revoked: Revoked {
                serial,
                date: recorded.first().map_or(self.date, |one| one.1.revoked.date),
                reason,
            },
            not_after: not_after
                .ok_or_else(|| Problem::new(Reason::Pending, "no CA has signed yet"))?,
            is_unseen: known.is_none(),
            tenant,
            key: barred.map(|known| known.key),
        };
        let signers = signers.iter().map(|ca| ca.id).collect();
        Ok(AllowedRevocation {
            ca: named.certificate.clone().filter(|one| one.is_ca),
            ..AllowedRevocation::new(entry, signers)
        })
    }

    pub fn signer_of(&self, certificate: &Certificate) -> Option<&CrlCa> {
        (self.cas.iter()).find(|ca| certificate.is_issued_by(&ca.certificate))
    }

    /// `expected` is the CA that its serial names. The status remembers the outcome, or a namespace
    /// could have thousands of signatures checked at each review.
    fn verify(
        &self,
        certificate: &Certificate,
        revocation: &Revocation,
        expected: Option<&CrlCa>,
    ) -> Result<KnownCertificate, Problem> {
        let is_expected = |ca: &&CrlCa| {
            expected.is_none_or(|one| one.id.with_same_key_and_name().contains(&ca.id))
        };
        let is_named = |ca: &&CrlCa| certificate.names_as_issuer(&ca.certificate);
        let named: Vec<_> = (self.cas.iter().filter(is_expected).filter(is_named)).collect();
        let (issuer, name) = (&self.issuer.id, certificate.issuer.to_string());
        let signer = match named[..] {
            [] => {
                let message = format!(
                    "{issuer} does not have the CA {name:?} with the key that signed this certificate; \
                     check issuerRef, or if that CA is another cluster's under the same root, put its chain after the certificate"
                );
                return Err(Problem::new(Reason::NotAllowed, message));
            }
            _ if was_forged(revocation) => None,
            [only] if revocation.status.serial_number.is_some() => Some(only),
            _ => (named.iter().copied()).find(|ca| certificate.is_issued_by(&ca.certificate)),
        };
        let signer = signer.ok_or_else(|| forged(certificate))?;
        Ok(KnownCertificate {
            signer: signer.id,
            not_after: certificate.validity.not_after,
            key: KeyMark::of(&certificate.key),
            is_of_child: certificate.is_ca,
        })
    }

    fn not_allowed(&self, serial: Serial, namespace: &str) -> Problem {
        let (issuer, home) = (&self.issuer.id, self.home);
        let message = format!(
            "the serial {serial} is not known as that of a certificate from {issuer} for the namespace {namespace}; \
             check it and issuerRef, or have this created in the namespace {home}, where any serial may be named"
        );
        Problem::new(Reason::NotAllowed, message)
    }

    fn refuse_own(&self, named: &NamedCertificate) -> Result<(), Problem> {
        let (serial, key) = (named.serial, named.certificate.as_ref().map(|one| &one.key));
        let mut own = self.cas.iter().map(|ca| &ca.certificate);
        let fix = match own.find(|ca| Serial::of(ca) == Some(serial) || Some(&ca.key) == key) {
            None => return Ok(()),
            Some(ca) if ca.issuer == ca.subject => {
                "a root cannot be revoked, so rotate and put its key in trustBundle.distrustedKeys"
            }
            Some(_) => "revoke it at its parent",
        };
        let issuer = &self.issuer.id;
        let message = format!("{serial} is the serial of {issuer}'s own certificate; {fix}");
        Err(Problem::new(Reason::NotAllowed, message))
    }
}

/// What a KMSRevocation's status is to be.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub revocation: Arc<Revocation>,
    pub readiness: Readiness,
    pub status: RevocationStatus,
    /// It is allowed, and a CRL has yet to list it.
    pub is_under_way: bool,
}

impl Verdict {
    pub fn refusal(revocation: Arc<Revocation>, problem: Problem, now: Time) -> Self {
        Self::new(revocation, problem.into(), None, now)
    }

    fn new(
        revocation: Arc<Revocation>,
        readiness: Readiness,
        entry: Option<&Entry>,
        now: Time,
    ) -> Self {
        let mut status = revocation.status.clone();
        status.conditions = Health::of(&readiness).conditions(&readiness, &revocation, now);
        status.observed_generation = revocation
            .observed_generation
            .and(revocation.metadata.generation);
        if let Some(entry) = entry {
            let recorded = now.min(entry.revoked.date.plus(LONGEST_BACKDATE));
            status.revoked_at.get_or_insert(recorded.to_string());
            status.not_after = Some(entry.not_after.to_string());
        }
        Self {
            revocation,
            readiness,
            status,
            is_under_way: false,
        }
    }

    /// None if its status is to stay as it is.
    pub(super) fn of(
        revocation: Arc<Revocation>,
        decision: &RevocationDecision,
        ledgers: &Ledgers,
        troubles: &BTreeMap<CrlId, Problem>,
        now: Time,
    ) -> Option<Self> {
        let (readiness, entry) = match decision {
            // It is on the list for good, whatever has become of the issuer.
            RevocationDecision::Refused(_) if revocation.was_ready() => return None,
            RevocationDecision::Leaving => return None,
            RevocationDecision::Refused(problem) => (problem.clone().into(), None),
            RevocationDecision::Expired(time) => {
                let message =
                    format!("the certificate had expired by {time}, so no CRL needs to list it");
                (Readiness::yes(Reason::Expired, message), None)
            }
            RevocationDecision::Allowed(allowed) => allowed.progress(ledgers, troubles),
        };
        let is_allowed = matches!(decision, RevocationDecision::Allowed(_));
        // Room is looked for only after all checks have passed.
        let is_verified = is_allowed || readiness.reason == Reason::LimitExceeded;
        let mut verdict = Self::new(revocation, readiness, entry, now);
        verdict.is_under_way = is_allowed && !verdict.readiness.ready;
        let lacks_serial = verdict.status.serial_number.is_none();
        if is_verified && lacks_serial && verdict.revocation.spec.certificate.is_some() {
            let named = NamedCertificate::read(&verdict.revocation).ok();
            verdict.status.serial_number = named.map(|named| named.serial.to_string());
        }
        Some(verdict)
    }
}

impl AllowedRevocation {
    pub fn new(entry: Entry, signers: Vec<CrlId>) -> Self {
        Self {
            entry,
            signers,
            ca: None,
            same_key: Vec::new(),
            other_ca: None,
        }
    }

    /// Each entry that it asks for, with a CA that must list it.
    pub fn entries(&self) -> impl Iterator<Item = (CrlId, &Entry)> {
        let all = std::iter::once(self).chain(&self.same_key);
        all.flat_map(|one| one.signers.iter().map(|signer| (*signer, &one.entry)))
    }

    fn progress<'a>(
        &'a self,
        ledgers: &'a Ledgers,
        troubles: &BTreeMap<CrlId, Problem>,
    ) -> (Readiness, Option<&'a Entry>) {
        let serial = &self.entry.revoked.serial;
        let recorded = |id: &CrlId| ledgers.get(*id)?.entry(serial);
        let is_listed = |(id, entry): &(CrlId, &Entry)| {
            let listed = (ledgers.get(*id)).and_then(|one| one.listed.get(&entry.revoked.serial));
            listed.is_some_and(|listed| listed.amended_by(entry).revoked == listed.revoked)
        };
        let other_ca = self.other_ca.as_ref();
        let unrecorded = other_ca.filter(|other| !other.is_recorded(&self.entry, ledgers));
        let unlisted = self.entries().find(|one| !is_listed(one)).map(|one| one.0);
        let readiness = match (unlisted.or(unrecorded.map(|other| other.keeper)), other_ca) {
            (None, Some(other)) => {
                return (other.readiness(&self.entry, ledgers), Some(&self.entry));
            }
            (None, None) => Readiness::yes(
                Reason::Revoked,
                format_args!("the published CRL lists {serial}"),
            ),
            (Some(id), _) => {
                let why = troubles.get(&id).map(|problem| problem.message.as_str());
                let why = why.unwrap_or("it is about to be signed");
                Readiness::no(
                    Reason::Pending,
                    format_args!("a CRL does not list it yet: {why}"),
                )
            }
        };
        (readiness, self.signers.iter().find_map(recorded))
    }
}
