//! Why an issuer or a key is not what its spec asks for.

use std::fmt::Display;

use crate::api::condition::Readiness;
use crate::api::reason::Reason;
use crate::aws::clock::ClockError;
use crate::kms::{Class, KmsError};
use crate::pki::unsigned::EncodeError;
use crate::signer::{SignError, UnusableKey};

/// A condition's reason and message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: Reason,
    /// As in [`Readiness`].
    pub cause: Reason,
    pub message: String,
}

impl Problem {
    pub fn new(reason: Reason, message: impl Display) -> Self {
        Self {
            reason,
            cause: reason,
            message: message.to_string(),
        }
    }

    pub fn caused_by(self, cause: Reason) -> Self {
        Self { cause, ..self }
    }

    /// For a failed call to the API server. An outage passes with nobody's help; a refusal does not.
    pub fn of_api_call(reason: Reason, message: impl Display, is_outage: bool) -> Self {
        let cause = if is_outage { Reason::ApiOutage } else { reason };
        Self::new(reason, message).caused_by(cause)
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(Reason::InvalidSpec, message)
    }

    pub fn in_field(field: &str, error: impl Display) -> Self {
        Self::invalid(format_args!("{field}: {error}"))
    }

    pub fn outdated_crds(what: &str) -> Self {
        let command = crate::api::crds::UPDATE_COMMAND;
        Self::new(
            Reason::OutdatedCrds,
            format_args!("the cluster's CRDs are outdated, so {what}; update them with: {command}"),
        )
    }
}

impl From<Problem> for Readiness {
    fn from(problem: Problem) -> Self {
        Self::no(problem.reason, problem.message).caused_by(problem.cause)
    }
}

impl From<KmsError> for Problem {
    fn from(error: KmsError) -> Self {
        let reason = match error.class {
            Class::Throttled | Class::Unavailable => Reason::KmsUnavailable,
            Class::NoCredentials => Reason::CredentialsUnavailable,
            Class::NotFound | Class::AlreadyExists | Class::Denied | Class::Refused => {
                Reason::KeyUnavailable
            }
            Class::Symmetric => Reason::KeyUnusable,
            Class::Invalid => Reason::InvalidSpec,
        };
        Self::new(reason, error)
    }
}

impl From<SignError> for Problem {
    fn from(error: SignError) -> Self {
        match error {
            SignError::Kms(error) => error.into(),
            SignError::Clock(error) => error.into(),
            SignError::Record(error) => Self::new(Reason::RecordUnavailable, error),
            SignError::BadSignature(_) | SignError::NoEntropy => {
                Self::new(Reason::KmsUnavailable, error)
            }
        }
    }
}

impl From<ClockError> for Problem {
    fn from(error: ClockError) -> Self {
        match error {
            ClockError::Ahead | ClockError::Behind => Self::new(Reason::ClockSkew, error),
            ClockError::Jumped => Self::new(Reason::KmsUnavailable, error),
        }
    }
}

impl From<UnusableKey> for Problem {
    fn from(error: UnusableKey) -> Self {
        Self::new(Reason::KeyUnusable, error)
    }
}

impl From<EncodeError> for Problem {
    fn from(error: EncodeError) -> Self {
        Self::invalid(error)
    }
}
