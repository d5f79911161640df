//! KMS in one region: the calls that signing needs, and the measuring of every call.

use std::error::Error;
use std::sync::Arc;

use aws_sdk_kms::config::http::HttpResponse;
use aws_sdk_kms::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_kms::operation::RequestId;
use aws_sdk_kms::operation::sign::SignError;
use aws_sdk_kms::operation::sign::builders::SignFluentBuilder;
use aws_sdk_kms::types::MessageType;
use tokio::time::Instant;

use super::error::{Class, KmsError};
use super::pace::Pacer;
use crate::aws::clock::Reading;
use crate::aws::error::sort;
use crate::aws::session::{Session, secrets_of};
use crate::telemetry::metrics::METRICS;

pub struct RegionClient {
    pub(super) sdk: aws_sdk_kms::Client,
    pub(super) region: String,
    /// Follows this account's quota.
    pub(super) pacer: Pacer,
    session: Arc<Session>,
}

/// What `GetPublicKey` answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    pub arn: String,
    /// A DER SubjectPublicKeyInfo.
    pub der: Vec<u8>,
    pub spec: String,
    pub usage: String,
    /// Set when a replica answered in place of the key's own region. `arn` is still in that region.
    pub outage: Option<KmsError>,
}

/// A key to sign with.
#[derive(Clone)]
pub struct Key {
    pub arn: String,
    pub algorithm: &'static str,
    /// The hash, in hex, of the SubjectPublicKeyInfo that a replica must have too.
    pub public_key_sha256: String,
    /// Any message that fits the algorithm, for dry runs.
    pub sample: Message,
}

/// What KMS is given to sign.
#[derive(Clone)]
pub enum Message {
    Digest(Vec<u8>),
    Raw(Vec<u8>),
    ExternalMu(Vec<u8>),
}

pub struct Signature {
    pub bytes: Vec<u8>,
    pub request_id: String,
    /// The ARN of the key that signed, which may be a replica.
    pub key_arn: String,
}

/// A field of a reply as text, which is empty if KMS left the field out.
pub(super) fn text_of(field: Option<&impl ToString>) -> String {
    field.map(ToString::to_string).unwrap_or_default()
}

impl RegionClient {
    pub(super) fn new(sdk: aws_sdk_kms::Client, region: &str, session: Arc<Session>) -> Self {
        Self {
            sdk,
            region: region.to_owned(),
            pacer: Pacer::adaptive(),
            session,
        }
    }

    pub(super) async fn call<T, E, F>(
        &self,
        operation: &'static str,
        subject: &str,
        send: impl FnOnce() -> F,
    ) -> Result<T, KmsError>
    where
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
        E: Error + ProvideErrorMetadata + 'static,
    {
        let began = Reading::now();
        let counted = |mut error: KmsError| {
            // AWS refused the call for its date, and the reply has told us the time.
            if error.class == Class::NoCredentials && began.has_jumped() {
                error.class = Class::Unavailable;
            }
            METRICS.count_kms_error(operation, error.class.label());
            error
        };
        // Asked for first, so that trouble with STS is told from trouble with KMS.
        let credentials = self.session.credentials().await;
        let credentials = credentials
            .map_err(|failure| counted(KmsError::from_session(operation, subject, &failure)))?;
        let start = Instant::now();
        // The SDK's futures take kilobytes; boxed, they cost that only while the call runs.
        let result = Box::pin(send()).await;
        METRICS.time_kms_call(operation, start.elapsed());
        result.map_err(|error| {
            let (fault, detail) = sort(&error, &secrets_of(&credentials));
            let class = Class::of(operation, &fault);
            if class == Class::NoCredentials {
                self.session.discard(&credentials);
            }
            counted(KmsError::new(class, operation, subject, &detail))
        })
    }

    pub(super) async fn public_key(&self, key_id: &str) -> Result<PublicKey, KmsError> {
        let send = || self.sdk.get_public_key().key_id(key_id).send();
        let reply = self.call("GetPublicKey", key_id, send).await?;
        Ok(PublicKey {
            outage: None,
            arn: reply.key_id().unwrap_or(key_id).to_owned(),
            spec: text_of(reply.key_spec()),
            usage: text_of(reply.key_usage()),
            der: reply.public_key.unwrap_or_default().into_inner(),
        })
    }

    pub(super) async fn sign(
        &self,
        key: &Key,
        message: &Message,
        on_unanswered: &(dyn Fn(&str) + Sync),
    ) -> Result<Signature, KmsError> {
        let key_arn = super::in_region(&key.arn, &self.region);
        let send = || self.sign_call(&key_arn, key, message).send();
        let result = self.call("Sign", &key_arn, send).await;
        let is_throttled = matches!(&result, Err(error) if error.class == Class::Throttled);
        self.pacer.record(is_throttled);
        if matches!(&result, Err(error) if error.class == Class::Unavailable) {
            on_unanswered(&key_arn);
        }
        let reply = result?;
        Ok(Signature {
            request_id: reply.request_id().unwrap_or_default().to_owned(),
            bytes: reply.signature.unwrap_or_default().into_inner(),
            key_arn,
        })
    }

    pub(super) async fn try_signing(&self, key: &Key) -> Result<(), KmsError> {
        let key_arn = super::in_region(&key.arn, &self.region);
        let call = self.sign_call(&key_arn, key, &key.sample);
        self.dry_run(&key_arn, call).await
    }

    pub(super) async fn dry_run(
        &self,
        key_arn: &str,
        call: SignFluentBuilder,
    ) -> Result<(), KmsError> {
        let would_have_signed = SignError::is_dry_run_operation_exception;
        let send = || async {
            match call.dry_run(true).send().await {
                Err(SdkError::ServiceError(reply)) if would_have_signed(reply.err()) => Ok(()),
                other => other.map(drop),
            }
        };
        let result = self.call("Sign", key_arn, send).await;
        if matches!(&result, Err(error) if error.class == Class::Throttled) {
            self.pacer.record(true);
        }
        result
    }

    fn sign_call(&self, key_arn: &str, key: &Key, message: &Message) -> SignFluentBuilder {
        let (message_type, message) = match message {
            Message::Digest(digest) => (MessageType::Digest, digest),
            Message::Raw(bytes) => (MessageType::Raw, bytes),
            Message::ExternalMu(mu) => (MessageType::ExternalMu, mu),
        };
        self.sdk
            .sign()
            .key_id(key_arn)
            .signing_algorithm(key.algorithm.into())
            .message_type(message_type)
            .message(message.clone().into())
    }
}
