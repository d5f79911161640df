//! Sorts the SDK's errors as far as all services agree, and words them without secrets.

use std::error::Error;

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_sts::config::http::HttpResponse;
use aws_sdk_sts::error::{ProvideErrorMetadata, SdkError};

/// A shorter secret is not redacted: AWS makes none, and a dummy such as `test` is also a word in names.
const SHORTEST_SECRET: usize = 16;

/// What went wrong with a call, in terms that all services share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Throttled,
    /// A timeout, a lost reply or a server fault: the call may have taken effect.
    Unavailable,
    NoCredentials,
    /// The SDK could not build the call.
    Malformed,
    /// With the service's own code, less any `Exception` at its end.
    Refused {
        code: String,
    },
}

impl Fault {
    pub fn of_reply(code: &str, http_status: u16) -> Self {
        match (code.strip_suffix("Exception").unwrap_or(code), http_status) {
            ("Throttling", _) | (_, 429) => Self::Throttled,
            ("" | "RequestTimeout", _) | (_, ..400 | 408 | 500..) => Self::Unavailable,
            (
                "ExpiredToken" | "UnrecognizedClient" | "InvalidSignature" | "IncompleteSignature",
                _,
            ) => Self::NoCredentials,
            (code, _) => Self::Refused {
                code: code.to_owned(),
            },
        }
    }
}

/// The kind of a `Failure`, which decides what becomes of cached credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// STS, or whoever makes the token, does not answer.
    Outage,
    /// The right to the session is gone, so what is left of it is not used either.
    Refusal,
    /// STS could not verify the token. It says so of a wrong set-up, but also in outages of its own.
    TokenRejected,
    /// The SDK found no credentials, for a reason that it does not sort.
    NoneFound,
}

/// Why an identity has no credentials.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    pub cause: Cause,
    pub detail: String,
}

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { cause, detail }
    }
}

/// What an error from any service means, and its words with none of `secrets` in them.
pub fn sort<E>(error: &SdkError<E, HttpResponse>, secrets: &[&str]) -> (Fault, String)
where
    E: Error + ProvideErrorMetadata + 'static,
{
    match error {
        SdkError::ServiceError(service) => {
            let (status, code) = (service.raw().status().as_u16(), service.err().code());
            let mut detail = match code {
                Some(code) => format!("{code}: {}", service.err().message().unwrap_or_default()),
                None => format!("HTTP status {status}"),
            };
            // Before the text is cut, which could leave a part of one.
            for secret in secrets.iter().filter(|one| one.len() >= SHORTEST_SECRET) {
                detail = detail.replace(secret, "[redacted]");
            }
            let fault = Fault::of_reply(code.unwrap_or_default(), status);
            (fault, quotable(&detail).to_owned())
        }
        SdkError::TimeoutError(_) => (Fault::Unavailable, "it timed out".to_owned()),
        SdkError::ConstructionFailure(_) => (Fault::Malformed, causes(error)),
        _ if chain(error).any(<dyn Error>::is::<CredentialsError>) => {
            (Fault::NoCredentials, causes(error))
        }
        _ if chain(error).any(is_untrusted_server) => {
            let fix = "behind a proxy that opens TLS, set AWS_CA_BUNDLE to its CA";
            (Fault::Unavailable, format!("{}; {fix}", causes(error)))
        }
        _ => (Fault::Unavailable, causes(error)),
    }
}

/// An I/O error does not give what it wraps as its source.
fn is_untrusted_server(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref().and_then(std::io::Error::get_ref) {
        Some(wrapped) => is_untrusted_server(wrapped),
        None => matches!(
            error.downcast_ref(),
            Some(rustls::Error::InvalidCertificate(_))
        ),
    }
}

pub(super) fn chain<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// The two innermost causes; the outer ones only say which layer of the SDK noticed.
pub(super) fn causes(error: &(dyn Error + 'static)) -> String {
    let mut texts: Vec<_> = chain(error)
        .map(|cause| quotable(&cause.to_string()).to_owned())
        .collect();
    texts.dedup();
    texts[texts.len().saturating_sub(2)..].join(": ")
}

/// After a bad signature AWS goes on to quote the whole request, session token included.
pub fn quotable(message: &str) -> &str {
    const LONGEST: usize = 500;
    let line = message.lines().next().unwrap_or_default();
    let mut parts = line.split("The Canonical String");
    let start = parts.next().unwrap_or_default();
    start[..start.floor_char_boundary(LONGEST)].trim_end_matches([' ', '.', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_request_never_reaches_a_message() {
        for message in [
            "Signature mismatch.\n\nThe Canonical String was\nx-amz-security-token:hush",
            "Signature mismatch. The Canonical String was 'x-amz-security-token:hush'",
        ] {
            assert_eq!(quotable(message), "Signature mismatch");
        }
    }
}
