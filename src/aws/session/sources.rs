//! Where each kind of identity gets its credentials.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_sts::config::http::HttpResponse;
use aws_sdk_sts::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sts::operation::assume_role::AssumeRoleError;
use aws_sdk_sts::operation::assume_role_with_web_identity::AssumeRoleWithWebIdentityError;

use super::{Outcome, Session};
use crate::aws::error::{Cause, Failure, Fault, causes, chain, sort};
use crate::aws::identity::{StaticCredentials, TokenSource};

const SESSION_NAME: &str = "kms-issuer";
const ASSUME_ROLE: &str = "AssumeRole";
const ASSUME_WITH_TOKEN: &str = "AssumeRoleWithWebIdentity";

pub fn fixed(secret: &StaticCredentials) -> Arc<Session> {
    let credentials = Credentials::new(
        &secret.access_key_id,
        &secret.secret_access_key,
        secret.session_token.clone(),
        None,
        "Secret",
    );
    Session::new(move || std::future::ready(Ok(credentials.clone())))
}

/// The SDK's default chain, once for each region whose STS may be asked. An outage leads to the next.
pub fn default_chains(chains: Vec<SharedCredentialsProvider>, timeout: Duration) -> Arc<Session> {
    Session::new(move || {
        let chains = chains.clone();
        async move {
            let none = "the SDK has no source of credentials";
            let mut outcome = Err(Failure::new(Cause::NoneFound, none));
            for provider in chains {
                outcome = from_default_chain(&provider, timeout).await;
                let cause = outcome.as_ref().err().map(|failure| failure.cause);
                if !matches!(cause, Some(Cause::Outage | Cause::TokenRejected)) {
                    break;
                }
            }
            outcome
        }
    })
}

async fn from_default_chain(provider: &SharedCredentialsProvider, timeout: Duration) -> Outcome {
    let Ok(outcome) = tokio::time::timeout(timeout, provider.provide_credentials()).await else {
        let why = "STS, or the node's agent, did not give the controller its credentials in time";
        return Err(Failure::new(Cause::Outage, why));
    };
    outcome.map_err(|error| {
        const ROLE: &str = "the controller's role";
        // A reply may quote the token, which the SDK read from this file.
        let file = std::env::var_os("AWS_WEB_IDENTITY_TOKEN_FILE");
        let token = file.and_then(|file| std::fs::read_to_string(file).ok());
        let token = token.unwrap_or_default();
        let of_sts = |cause: &(dyn Error + 'static)| {
            if let Some(error) = cause.downcast_ref() {
                let failure = sts_failure::<AssumeRoleWithWebIdentityError>;
                return Some(failure(ASSUME_WITH_TOKEN, ROLE, error, &[token.trim()]));
            }
            let failure = sts_failure::<AssumeRoleError>;
            Some(failure(ASSUME_ROLE, ROLE, cause.downcast_ref()?, &[]))
        };
        let found = chain(&error).find_map(of_sts);
        found.unwrap_or_else(|| Failure::new(Cause::NoneFound, causes(&error)))
    })
}

/// `sts` signs as `caller`.
pub fn role(
    sts: aws_sdk_sts::Client,
    caller: Arc<Session>,
    arn: String,
    external_id: Option<String>,
) -> Arc<Session> {
    Session::new(move || {
        let call = sts
            .assume_role()
            .role_arn(&arn)
            .role_session_name(SESSION_NAME)
            .set_external_id(external_id.clone());
        let (caller, arn) = (caller.clone(), arn.clone());
        async move {
            let own = caller.credentials().await?;
            let reply = call.send().await;
            let reply =
                reply.map_err(|error| sts_failure(ASSUME_ROLE, &arn, &error, &secrets_of(&own)))?;
            granted(reply.credentials)
        }
    })
}

pub fn web_identity(sts: aws_sdk_sts::Client, arn: String, tokens: TokenSource) -> Arc<Session> {
    Session::new(move || {
        let call = sts
            .assume_role_with_web_identity()
            .role_arn(&arn)
            .role_session_name(SESSION_NAME);
        let (token, role) = ((tokens.make)(), format!("{arn} as {}", tokens.subject));
        async move {
            let token = token.await?;
            let reply = call.web_identity_token(&token).send().await;
            let reply =
                reply.map_err(|error| sts_failure(ASSUME_WITH_TOKEN, &role, &error, &[&token]))?;
            granted(reply.credentials)
        }
    })
}

pub fn secrets_of(credentials: &Credentials) -> [&str; 3] {
    [
        credentials.access_key_id(),
        credentials.secret_access_key(),
        credentials.session_token().unwrap_or_default(),
    ]
}

fn granted(session: Option<aws_sdk_sts::types::Credentials>) -> Outcome {
    let missing = || Failure::new(Cause::Outage, "the reply from STS holds no credentials");
    let session = session.ok_or_else(missing)?;
    Ok(Credentials::new(
        session.access_key_id,
        session.secret_access_key,
        Some(session.session_token),
        SystemTime::try_from(session.expiration).ok(),
        "STS",
    ))
}

fn sts_failure<E: Error + ProvideErrorMetadata + 'static>(
    operation: &str,
    role: &str,
    error: &SdkError<E, HttpResponse>,
    secrets: &[&str],
) -> Failure {
    let (fault, detail) = sort(error, secrets);
    let cause = match fault {
        Fault::Throttled | Fault::Unavailable => Cause::Outage,
        Fault::Refused { code } if code == "IDPCommunicationError" => Cause::Outage,
        Fault::Refused { code } if code == "InvalidIdentityToken" => Cause::TokenRejected,
        Fault::Refused { .. } | Fault::NoCredentials | Fault::Malformed => Cause::Refusal,
    };
    Failure::new(cause, format!("STS {operation} for {role}: {detail}"))
}
