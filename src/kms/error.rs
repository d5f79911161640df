//! Sorts the SDK's errors by what the caller must do, and words them without secrets.

use std::error::Error;

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_kms::config::http::HttpResponse;
use aws_sdk_kms::error::{ProvideErrorMetadata, SdkError};

use super::session::{Cause, Failure};

/// AWS makes none shorter. A dummy such as `test` is also a word in names.
const SHORTEST_SECRET: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Throttled,
    /// A timeout, a lost reply or a server fault: the call may have taken effect.
    Unavailable,
    NoCredentials,
    NotFound,
    AlreadyExists,
    Denied,
    /// Any other refusal that someone can lift in AWS, such as a disabled key.
    Refused,
    /// The key has no public half.
    Symmetric,
    /// Will be refused until the spec changes.
    Invalid,
}

impl Class {
    fn of(operation: &str, code: &str, http_status: u16) -> Self {
        match code.strip_suffix("Exception").unwrap_or(code) {
            "Throttling" => Self::Throttled,
            _ if http_status == 429 => Self::Throttled,
            "KMSInternal"
            | "DependencyTimeout"
            | "KeyUnavailable"
            | "IDPCommunicationError"
            | "RequestTimeout" => Self::Unavailable,
            _ if http_status == 408 => Self::Unavailable,
            _ if !(400..500).contains(&http_status) || code.is_empty() => Self::Unavailable,
            "NotFound" => Self::NotFound,
            "AlreadyExists" => Self::AlreadyExists,
            "AccessDenied" => Self::Denied,
            "ExpiredToken" | "UnrecognizedClient" | "InvalidSignature" | "IncompleteSignature" => {
                Self::NoCredentials
            }
            "UnsupportedOperation" if operation == "GetPublicKey" => Self::Symmetric,
            "InvalidKeyUsage"
            | "UnsupportedOperation"
            | "InvalidArn"
            | "InvalidAliasName"
            | "Tag"
            | "Validation" => Self::Invalid,
            _ => Self::Refused,
        }
    }

    /// Whether it passes with nobody's help, and so says nothing about the key.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Throttled | Self::Unavailable)
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Throttled => "throttled",
            Self::Unavailable => "unavailable",
            Self::NoCredentials
            | Self::NotFound
            | Self::AlreadyExists
            | Self::Denied
            | Self::Refused => "refused",
            Self::Symmetric | Self::Invalid => "invalid",
        }
    }

    fn advice(self, operation: &str) -> String {
        match self {
            Self::Throttled | Self::Unavailable => "this is retried".to_owned(),
            Self::NoCredentials => "check the AWS credentials and role".to_owned(),
            Self::NotFound => {
                "the key was not found: check its id or alias, the region and the account"
                    .to_owned()
            }
            Self::Denied => format!("allow kms:{operation} in the IAM policy and the key policy"),
            Self::AlreadyExists | Self::Refused => {
                "fix this in AWS or in the spec; it is retried".to_owned()
            }
            Self::Symmetric => "the key is symmetric and cannot sign; use an asymmetric key with the usage SIGN_VERIFY".to_owned(),
            Self::Invalid => "correct the spec".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("KMS {operation} on {subject} failed: {detail}; {}", .class.advice(.operation))]
pub struct KmsError {
    pub class: Class,
    operation: &'static str,
    subject: String,
    detail: String,
}

impl KmsError {
    pub fn new(class: Class, operation: &'static str, subject: &str, detail: &str) -> Self {
        let (subject, detail) = (quotable(subject).to_owned(), detail.to_owned());
        Self {
            class,
            operation,
            subject,
            detail,
        }
    }

    /// Also tells why the next region was no help.
    pub(super) fn add(&mut self, next: &Self) {
        self.detail = format!("{}, and on {}: {}", self.detail, next.subject, next.detail);
    }

    /// Also tells why no other region was tried.
    pub(super) fn add_earlier_refusal(&mut self) {
        self.detail += ", and no later region is tried, since this one last refused the key";
    }

    pub(super) fn from_session(operation: &'static str, subject: &str, failure: &Failure) -> Self {
        let class = match failure.cause {
            Cause::Outage => Class::Unavailable,
            Cause::Refusal | Cause::TokenRejected | Cause::NoneFound => Class::NoCredentials,
        };
        Self::new(class, operation, subject, &failure.detail)
    }
}

/// The class of an error from KMS or STS, and its words with none of `secrets` in them.
pub(super) fn sort<E>(
    operation: &str,
    error: &SdkError<E, HttpResponse>,
    secrets: &[&str],
) -> (Class, String)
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
            for secret in secrets
                .iter()
                .filter(|secret| secret.len() >= SHORTEST_SECRET)
            {
                detail = detail.replace(secret, "[redacted]");
            }
            (
                Class::of(operation, code.unwrap_or_default(), status),
                quotable(&detail).to_owned(),
            )
        }
        SdkError::TimeoutError(_) => (Class::Unavailable, "it timed out".to_owned()),
        SdkError::ConstructionFailure(_) => (Class::Invalid, causes(error)),
        _ if chain(error).any(<dyn Error>::is::<CredentialsError>) => {
            (Class::NoCredentials, causes(error))
        }
        _ if chain(error).any(is_untrusted_server) => (
            Class::Unavailable,
            format!(
                "{}; behind a proxy that opens TLS, set AWS_CA_BUNDLE to its CA",
                causes(error)
            ),
        ),
        _ => (Class::Unavailable, causes(error)),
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
fn quotable(message: &str) -> &str {
    const LONGEST: usize = 500;
    let start = message.lines().next().unwrap_or_default();
    let start = start
        .split("The Canonical String")
        .next()
        .unwrap_or_default();
    start[..start.floor_char_boundary(LONGEST)].trim_end_matches([' ', '.', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_sorted_by_code_and_status() {
        for (code, status, class) in [
            ("ThrottlingException", 400, Class::Throttled),
            ("KMSInternalException", 500, Class::Unavailable),
            ("KeyUnavailableException", 400, Class::Unavailable),
            ("RequestTimeoutException", 400, Class::Unavailable),
            ("RequestTimeout", 400, Class::Unavailable),
            ("NeverHeardOfException", 408, Class::Unavailable),
            ("", 502, Class::Unavailable),
            ("", 200, Class::Unavailable),
            ("NotFoundException", 400, Class::NotFound),
            ("AccessDeniedException", 400, Class::Denied),
            ("ExpiredTokenException", 400, Class::NoCredentials),
            ("DisabledException", 400, Class::Refused),
            ("LimitExceededException", 400, Class::Refused),
            ("NeverHeardOfException", 400, Class::Refused),
            ("ValidationException", 400, Class::Invalid),
            ("AlreadyExistsException", 400, Class::AlreadyExists),
        ] {
            assert_eq!(Class::of("Sign", code, status), class, "{code} {status}");
        }
        let unsupported = |operation| Class::of(operation, "UnsupportedOperationException", 400);
        assert_eq!(unsupported("GetPublicKey"), Class::Symmetric);
        assert_eq!(unsupported("CreateKey"), Class::Invalid);
    }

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
