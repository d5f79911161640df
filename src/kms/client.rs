//! A caller's way to KMS: one region or several, and the turns at the quota.

use std::sync::Arc;
use std::time::Duration;

use super::error::{Class, KmsError};
use super::failover::Failover;
use super::manage::{Call, Reply};
use super::pace::Pacer;
use super::region::{Key, Message, PublicKey, RegionClient, Signature};

/// How long requests pause before each further try at a CA or CRL that KMS has throttled. The
/// quota is counted by the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(1100)];

/// KMS as one identity reaches it.
pub struct Client {
    /// The client for the key's own region.
    pub(super) own: Arc<RegionClient>,
    /// Look-ups and signatures go through it. Calls that manage a key stay in its own region.
    pub(super) failover: Option<Arc<Failover>>,
    /// The pacer for `--kms-sign-rate`, which all clients share.
    pub(super) cap: Option<Arc<Pacer>>,
}

impl Client {
    pub fn failover(&self) -> Option<&Arc<Failover>> {
        self.failover.as_ref()
    }

    /// `key_id` is the key or alias that the call is about.
    pub async fn perform(&self, key_id: &str, call: &Call) -> Result<Reply, KmsError> {
        let reply = match call {
            Call::Ask(read_call) => self.own.answer(key_id, read_call).await?,
            Call::Change(change) => self.own.apply(key_id, change).await?,
        };
        Ok(reply.unwrap_or(Reply::Empty))
    }

    pub async fn public_key(&self, key_id: &str) -> Result<PublicKey, KmsError> {
        match &self.failover {
            Some(failover) => Box::pin(failover.public_key(key_id)).await,
            None => self.own.public_key(key_id).await,
        }
    }

    /// `on_unanswered` is given the ARN in each region that may have signed without telling us.
    pub async fn sign(
        &self,
        key: &Key,
        message: &Message,
        on_unanswered: &(dyn Fn(&str) + Sync),
    ) -> Result<Signature, KmsError> {
        match &self.failover {
            Some(failover) => Box::pin(failover.sign(key, message, on_unanswered)).await,
            None => self.own.sign(key, message, on_unanswered).await,
        }
    }

    /// A dry run, in which KMS checks the key's state and our rights and signs nothing.
    /// `GetPublicKey` cannot tell, since it answers for a disabled key too.
    pub async fn try_signing(&self, key: &Key) -> Result<(), KmsError> {
        match &self.failover {
            Some(failover) => Box::pin(failover.try_signing(key)).await,
            None => self.own.try_signing(key).await,
        }
    }

    /// Waits until a request's signature is within the quota and `--kms-sign-rate`.
    pub async fn await_turn(&self, key_arn: &str) {
        self.pacer_of(key_arn).await_turn().await;
        if let Some(cap) = &self.cap {
            cap.await_turn().await;
        }
    }

    /// Makes a call for a CA or CRL of `namespace`, which a backlog of requests must not hold up.
    pub async fn ahead_of_requests<T, F: Future<Output = Result<T, KmsError>>>(
        &self,
        key_arn: &str,
        namespace: Option<&str>,
        call: impl Fn() -> F,
    ) -> Result<T, KmsError> {
        if let Some(cap) = &self.cap {
            cap.await_ca_turn(namespace, Duration::ZERO).await;
        }
        let (mut pause, mut later) = (Duration::ZERO, PAUSES.into_iter());
        loop {
            self.pacer_of(key_arn).await_ca_turn(namespace, pause).await;
            match (call().await, later.next()) {
                (Err(error), Some(longer)) if error.class == Class::Throttled => pause = longer,
                (outcome, _) => return outcome,
            }
        }
    }

    /// Whether KMS has just throttled a signature.
    pub fn is_quota_used_up(&self, key_arn: &str) -> bool {
        self.pacer_of(key_arn).is_quota_used_up()
    }

    /// The pacer of the region in which the key signs now.
    fn pacer_of(&self, key_arn: &str) -> &Pacer {
        match &self.failover {
            Some(failover) => &failover.signing_client(key_arn).pacer,
            None => &self.own.pacer,
        }
    }
}
