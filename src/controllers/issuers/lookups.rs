//! What KMS last said of an issuer's keys, so that most reconciles cost no call.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::api::stored::Issuer;
use crate::authority::issuer::Lookup;
use crate::kms::{self, Class, KmsError, PublicKey};
use crate::runtime::backoff::{Backoff, spread};

/// However many requests fail, their issuer asks KMS no more often than this.
const SHORTEST_GAP: Duration = Duration::from_secs(1);
/// A waiting request is tried more often than this, so after it none is left to lift a refusal.
pub const REFUSAL_INTERVAL: Duration = Duration::from_secs(45);

struct Remembered {
    lookup: Lookup,
    answer: Result<PublicKey, KmsError>,
    /// Held so that an assumed role's credentials last from one call to the next.
    client: Arc<kms::Client>,
    asked_at: Instant,
    expires: Instant,
    backoff: Backoff,
    is_used: bool,
    /// Whether a dry run has followed this answer.
    is_tried: bool,
    /// A key's ARN, and why it would not sign. Only a dry run that works takes this back.
    refusal: Option<Box<(String, KmsError)>>,
}

impl Remembered {
    fn has_found(&self, arn: &str) -> bool {
        !self.lookup.as_controller && self.answer.as_ref().is_ok_and(|found| found.arn == arn)
    }
}

/// One issuer's answers from KMS.
#[derive(Default)]
pub struct Lookups {
    /// The generation and annotations that the answers were for. An annotation asks for a fresh look.
    stamp: (Option<i64>, u64),
    remembered: Vec<Remembered>,
    rechecked_at: Option<Instant>,
}

impl Lookups {
    pub fn begin_reconcile(&mut self, issuer: &Issuer, must_recheck: bool) {
        let stamp = (issuer.metadata.generation, issuer.annotations_hash);
        let was_edited = std::mem::replace(&mut self.stamp, stamp) != stamp;
        if must_recheck {
            self.rechecked_at = Some(Instant::now());
        }
        for known in &mut self.remembered {
            if was_edited {
                (known.expires, known.backoff) = (known.asked_at, Backoff::default());
            } else if must_recheck {
                known.expires = known.expires.min(known.asked_at + SHORTEST_GAP);
            }
        }
    }

    /// An answer that another client got, as before an edit to the Secret, is not used.
    pub async fn ask(
        &mut self,
        client: Arc<kms::Client>,
        lookup: &Lookup,
        interval: Duration,
    ) -> Result<PublicKey, KmsError> {
        let is_it = |known: &&mut Remembered| {
            known.lookup == *lookup && Arc::ptr_eq(&known.client, &client)
        };
        let known = self.remembered.iter_mut().find(is_it);
        let mut backoff = known
            .as_ref()
            .map(|known| known.backoff)
            .unwrap_or_default();
        let refusal = known.as_ref().and_then(|known| known.refusal.clone());
        if let Some(known) = known.filter(|known| Instant::now() < known.expires) {
            known.is_used = true;
            return known.answer.clone();
        }
        let answer = client.public_key(&lookup.key_id).await;
        let refusal =
            refusal.filter(|refusal| !answer.as_ref().is_ok_and(|found| found.arn != refusal.0));
        let keep_for = if answer.is_ok() {
            if refusal.is_none() {
                backoff = Backoff::default();
            }
            spread(interval)
        } else {
            backoff.next()
        };
        let asked_at = Instant::now();
        self.remembered.retain(|known| known.lookup != *lookup);
        self.remembered.reserve_exact(1);
        self.remembered.push(Remembered {
            lookup: lookup.clone(),
            answer: answer.clone(),
            client,
            asked_at,
            expires: asked_at + keep_for,
            backoff,
            is_used: true,
            is_tried: false,
            refusal,
        });
        answer
    }

    /// Makes `dry_run` once for each look-up that found the key.
    pub async fn try_signing(
        &mut self,
        arn: &str,
        dry_run: impl Future<Output = Result<(), KmsError>>,
    ) {
        let is_due = |known: &Remembered| known.has_found(arn) && !known.is_tried;
        if !self.remembered.iter().any(is_due) {
            return;
        }
        let outcome = dry_run.await;
        for known in (self.remembered.iter_mut()).filter(|known| known.has_found(arn)) {
            known.is_tried = true;
            match &outcome {
                Ok(()) => known.refusal = None,
                Err(error) if matches!(error.class, Class::Refused | Class::Denied) => {
                    known.refusal = Some(Box::new((arn.to_owned(), error.clone())));
                }
                Err(_) => {}
            }
            if known.refusal.is_some() {
                known.expires = Instant::now() + known.backoff.next();
            }
        }
    }

    pub fn refusal(&self, arn: &str) -> Option<KmsError> {
        let mut refusals = self
            .remembered
            .iter()
            .filter_map(|known| known.refusal.as_deref());
        refusals
            .find(|(refused, _)| refused == arn)
            .map(|(_, error)| error.clone())
    }

    /// True once in each `REFUSAL_INTERVAL` in which no request has tried the key.
    pub fn is_dry_run_due(&mut self) -> bool {
        let is_due = (self.rechecked_at).is_none_or(|at| at.elapsed() >= REFUSAL_INTERVAL);
        if is_due {
            self.rechecked_at = Some(Instant::now());
        }
        is_due
    }

    /// Forgets keys that this reconcile had no use for, and says when the next look is due.
    pub fn end_reconcile(&mut self) -> Option<Duration> {
        self.remembered
            .retain_mut(|known| std::mem::take(&mut known.is_used));
        let next = self.remembered.iter().map(|known| known.expires).min()?;
        Some(next.saturating_duration_since(Instant::now()))
    }
}
