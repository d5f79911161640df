//! Sorts KMS's errors by what the caller must do.

use crate::aws::error::{Cause, Failure, Fault, quotable};

/// The kind of a failure, which decides whether the call is tried again.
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
    pub(super) fn of(operation: &str, fault: &Fault) -> Self {
        match fault {
            Fault::Throttled => Self::Throttled,
            Fault::Unavailable => Self::Unavailable,
            Fault::NoCredentials => Self::NoCredentials,
            Fault::Malformed => Self::Invalid,
            Fault::Refused { code } => match code.as_str() {
                "KMSInternal" | "DependencyTimeout" | "KeyUnavailable" => Self::Unavailable,
                "NotFound" => Self::NotFound,
                "AlreadyExists" => Self::AlreadyExists,
                "AccessDenied" => Self::Denied,
                "UnsupportedOperation" if operation == "GetPublicKey" => Self::Symmetric,
                "InvalidKeyUsage"
                | "UnsupportedOperation"
                | "InvalidArn"
                | "InvalidAliasName"
                | "Tag"
                | "Validation" => Self::Invalid,
                _ => Self::Refused,
            },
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
#[error("{}; {}", self.cause(), .class.advice(.operation))]
pub struct KmsError {
    pub class: Class,
    operation: &'static str,
    subject: String,
    detail: String,
}

impl KmsError {
    pub fn new(class: Class, operation: &'static str, subject: &str, detail: &str) -> Self {
        Self {
            class,
            operation,
            subject: quotable(subject).to_owned(),
            detail: detail.to_owned(),
        }
    }

    /// What failed and why, with no advice.
    pub fn cause(&self) -> String {
        let (operation, subject, detail) = (self.operation, &self.subject, &self.detail);
        format!("KMS {operation} on {subject} failed: {detail}")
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
            let fault = Fault::of_reply(code, status);
            assert_eq!(Class::of("Sign", &fault), class, "{code} {status}");
        }
        let fault = Fault::of_reply("UnsupportedOperationException", 400);
        let unsupported = |operation| Class::of(operation, &fault);
        assert_eq!(unsupported("GetPublicKey"), Class::Symmetric);
        assert_eq!(unsupported("CreateKey"), Class::Invalid);
    }
}
