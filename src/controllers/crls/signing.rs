//! Signs one CRL and stores it.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::time::Instant;

use super::Crls;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ledger::{Ledger, Ledgers};
use crate::authority::problem::Problem;
use crate::authority::revocation::plan::{Draft, Failure};
use crate::kms;
use crate::pki::crl::Crl;
use crate::pki::key::Fingerprint;
use crate::record::{self, Event, Line, Receipt};
use crate::runtime::backoff::Backoff;
use crate::runtime::kube_api::ApiError;
use crate::signer::{CaKey, SignError};
use crate::telemetry::audit;

/// How signing has gone for one CA, so that a dead key is not asked at every revocation.
#[derive(Default)]
pub struct Attempts {
    failed: Option<(Failure, Instant)>,
    backoff: Backoff,
    /// The ARN that KMS has said is this CA's key.
    confirmed: Option<String>,
    /// Kept between CRLs, since it remembers the region that answers, and those that have refused the key.
    client: Option<Arc<kms::Client>>,
    /// The KMSRevocations that have their audit line, and whose entries are not stored yet.
    logged: HashSet<Id>,
}

impl Attempts {
    fn fail(&mut self, failure: Failure) {
        self.failed = Some((failure, Instant::now() + self.backoff.next()));
    }
}

/// The last leader may have published these during an outage of the record, and then crashed.
pub(super) fn record_found(ledgers: &Ledgers) {
    let Some(recorder) = record::current() else {
        return;
    };
    let mut found: Vec<_> = ledgers.ids().zip(ledgers.all().cloned()).collect();
    found.retain(|(_, ledger)| !ledger.header.is_kept_for_others && !ledger.listed.is_empty());
    tokio::spawn(async move {
        for (id, ledger) in found {
            let line = Line::of_crl(Event::CrlFound, id, &ledger.crl);
            recorder.add_when_there_is_room(line).await;
        }
    });
}

impl Crls {
    /// The outer error means that another writer came first.
    pub(super) async fn publish(
        &self,
        issuer: &Arc<Issuer>,
        draft: &Draft,
        attempts: &mut Attempts,
    ) -> Result<Result<(), Problem>, ApiError> {
        let resting = attempts.failed.as_ref();
        let resting = resting.filter(|(_, until)| Instant::now() < *until);
        let signed = match resting.map(|(failure, _)| failure.clone()) {
            Some(failure) => Err(failure),
            None => {
                let signed = self.sign(issuer, draft, attempts).await;
                signed.inspect_err(|failure| attempts.fail(failure.clone()))
            }
        };
        let failure = match signed {
            Ok(crl) => {
                let stored = self
                    .store_next(issuer, draft, draft.signed(crl), attempts)
                    .await?;
                match &stored {
                    Ok(()) => (attempts.failed, attempts.backoff) = Default::default(),
                    Err(problem) => attempts.fail(problem.clone().into()),
                }
                return Ok(stored);
            }
            Err(failure) => failure,
        };
        let recorded = match draft.unsigned_for(&failure) {
            Some(ledger) => self.store_next(issuer, draft, ledger, attempts).await?,
            None => Ok(()),
        };
        Ok(recorded.and(Err(failure.problem)))
    }

    async fn sign(
        &self,
        issuer: &Arc<Issuer>,
        draft: &Draft,
        attempts: &mut Attempts,
    ) -> Result<Crl, Failure> {
        self.ledger_store.refuse_damaged(draft.ca.id)?;
        let (arn, unsigned) = (&draft.key.arn, draft.unsigned()?);
        let access = self.access(issuer).await?;
        let client = self
            .kms
            .client_for(arn, &access)
            .await
            .map_err(Problem::from)?;
        attempts.client = Some(client.clone());
        if draft.must_confirm_key && attempts.confirmed.as_ref() != Some(arn) {
            let found = client.public_key(arn).await.map_err(SignError::from)?;
            if Fingerprint::of(&found.der) != draft.key.fingerprint() {
                let message = format!("the key {arn} is not this CA's");
                return Err(Problem::new(Reason::KeyMismatch, message).into());
            }
            attempts.confirmed = Some(arn.clone());
        }
        let key = CaKey::new(client, draft.key.clone());
        let key = key.ahead_of_requests(issuer.id.namespace.as_deref());
        Ok(key
            .sign_crl(unsigned, draft.ca.id, &issuer.id.to_string())
            .await?)
    }

    /// The audit lines and the record's come first. A crash in between then repeats a line, and cannot lose one.
    async fn store_next(
        &self,
        issuer: &Issuer,
        draft: &Draft,
        ledger: Ledger,
        attempts: &mut Attempts,
    ) -> Result<Result<(), Problem>, ApiError> {
        let ids = draft.revocations.iter().map(|(one, _)| one.id.clone());
        let logged = std::mem::replace(&mut attempts.logged, ids.collect());
        let (all, mut last) = (draft.revocations.iter(), Receipt::default());
        for (revocation, serial) in all.filter(|(one, _)| !logged.contains(&one.id)) {
            tracing::info!(
                target: audit::TARGET,
                serial = serial.to_string(),
                reason = revocation.spec.reason.name(),
                revocation = revocation.id.to_string(),
                issuer = issuer.id.to_string(),
                crl = draft.ca.id.to_string(),
                "certificate revoked"
            );
            let namespace = revocation.id.namespace.as_deref();
            last = record::add(|| Line {
                serial: Some(serial.to_string()),
                reason: Some(revocation.spec.reason.name().to_owned()),
                revocation: Some(revocation.id.to_string()),
                crl: Some(draft.ca.id.to_string()),
                ..Line::new(Event::Revocation, namespace, &issuer.id.to_string())
            });
        }
        last.wait_briefly().await;
        let stored = (self.ledger_store).write(draft.ca.id, draft.before.as_deref(), ledger);
        let stored = stored.await?;
        if stored.is_ok() {
            attempts.logged.clear();
        }
        Ok(stored)
    }
}
