//! Keeps one identity's credentials fresh. The SDK's caches do not serve: one renews only in the
//! last seconds, and after one failure the other goes on with a dead session for a minute or more.

pub(super) mod sources;

use std::sync::Arc;
use std::time::Duration;

use aws_credential_types::Credentials;
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_credential_types::provider::error::CredentialsError;
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;

pub use self::sources::secrets_of;
use super::clock;
use super::error::{Cause, Failure};

/// However many calls need credentials, their source is asked no more often than this.
const SHORTEST_GAP: Duration = Duration::from_secs(1);
/// Credentials with no expiry may come from a file that changes.
const REREAD_AFTER: Duration = Duration::from_mins(15);
/// Time for a call to reach AWS, and for clocks to differ.
const LONGEST_MARGIN: Duration = Duration::from_mins(1);

type Outcome = Result<Credentials, Failure>;

struct CachedCredentials {
    credentials: Credentials,
    renew_at: Instant,
    usable_until: Option<Instant>,
}

impl CachedCredentials {
    /// Renewal starts at half of the life, so that an outage has the other half to end in.
    fn new(credentials: Credentials, now: Instant) -> Self {
        let life = credentials.expiry().map(|expiry| {
            let left = expiry.duration_since(clock::now());
            // By a clock that is far ahead they have expired already, but only AWS can tell.
            left.unwrap_or(REREAD_AFTER).max(SHORTEST_GAP * 2)
        });
        Self {
            credentials,
            renew_at: now + life.map_or(REREAD_AFTER, |life| life / 2),
            usable_until: life.map(|life| now + life - (life / 4).min(LONGEST_MARGIN)),
        }
    }
}

#[derive(Default)]
struct State {
    cached: Option<CachedCredentials>,
    last_answer: Option<(Instant, Outcome)>,
}

impl State {
    fn usable(&self, now: Instant) -> Option<&CachedCredentials> {
        let cached = self.cached.as_ref()?;
        let is_usable = cached.usable_until.is_none_or(|end| now < end);
        is_usable.then_some(cached)
    }

    fn recent_answer(&self, now: Instant) -> Option<&Outcome> {
        let (time, outcome) = self.last_answer.as_ref()?;
        (now < *time + SHORTEST_GAP).then_some(outcome)
    }
}

/// One identity's credentials, and how to renew them.
pub struct Session {
    fetch: Box<dyn Fn() -> BoxFuture<'static, Outcome> + Send + Sync>,
    state: Mutex<State>,
    renewing: Arc<tokio::sync::Mutex<()>>,
}

impl Session {
    fn new<F>(fetch: impl Fn() -> F + Send + Sync + 'static) -> Arc<Self>
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        Arc::new(Self {
            fetch: Box::new(move || fetch().boxed()),
            state: Mutex::default(),
            renewing: Arc::default(),
        })
    }

    /// Waits for the source only when there are no usable credentials.
    pub async fn credentials(self: &Arc<Self>) -> Outcome {
        if let Some(credentials) = self.usable_credentials() {
            return Ok(credentials);
        }
        let _alone = self.renewing.lock().await;
        let recent = self.state.lock().recent_answer(Instant::now()).cloned();
        match recent {
            Some(outcome) => outcome,
            None => self.renew().await,
        }
    }

    /// Starts a renewal in the background when one is due.
    fn usable_credentials(self: &Arc<Self>) -> Option<Credentials> {
        let (state, now) = (self.state.lock(), Instant::now());
        let cached = state.usable(now)?;
        if now >= cached.renew_at
            && state.recent_answer(now).is_none()
            && let Ok(alone) = self.renewing.clone().try_lock_owned()
        {
            let session = self.clone();
            tokio::spawn(async move {
                if let Err(failure) = session.renew().await {
                    tracing::warn!(error = failure.detail, "an AWS session was not renewed");
                }
                drop(alone);
            });
        }
        Some(cached.credentials.clone())
    }

    async fn renew(&self) -> Outcome {
        let outcome = (self.fetch)().await;
        let (mut state, now) = (self.state.lock(), Instant::now());
        match (&outcome, &mut state.cached) {
            (Ok(credentials), cached) => {
                *cached = Some(CachedCredentials::new(credentials.clone(), now))
            }
            (Err(failure), cached) if failure.cause == Cause::Refusal => *cached = None,
            (Err(_), Some(cached)) => {
                let left = cached.usable_until.map_or(REREAD_AFTER, |end| end - now);
                cached.renew_at = now + left / 60;
            }
            (Err(_), None) => {}
        }
        state.last_answer = Some((now, outcome.clone()));
        outcome
    }

    /// For credentials that AWS has turned down, whatever their expiry says.
    pub fn discard(&self, rejected: &Credentials) {
        let is_rejected = |cached: &mut CachedCredentials| cached.credentials == *rejected;
        self.state.lock().cached.take_if(is_rejected);
    }

    pub fn provider(self: &Arc<Self>) -> SharedCredentialsProvider {
        let session = self.clone();
        SharedCredentialsProvider::new(provide_credentials_fn(move || {
            let session = session.clone();
            async move { (session.credentials().await).map_err(CredentialsError::provider_error) }
        }))
    }
}

#[cfg(test)]
mod tests;
