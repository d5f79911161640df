//! Why an issuer or a key is not what its spec asks for.

use std::fmt::Display;

use crate::api::condition::Readiness;
use crate::aws::clock::ClockError;
use crate::kms::{Class, KmsError};
use crate::pki::unsigned::EncodeError;
use crate::signer::{SignError, UnusableKey};

/// The `reason` of a `Ready` condition. Users' alerts match on these.
pub mod reason {
    pub const ISSUED: &str = "Issued";
    pub const ROTATING: &str = "Rotating";
    pub const CHANGE_BLOCKED: &str = "ChangeBlocked";
    pub const NAMESPACES_FORBIDDEN: &str = "NamespacesForbidden";
    pub const SIGNING_REFUSED: &str = "SigningRefused";
    pub const UPDATE_FAILED: &str = "UpdateFailed";

    pub const INVALID_SPEC: &str = "InvalidSpec";
    pub const KMS_UNAVAILABLE: &str = "KMSUnavailable";
    pub const KEY_UNAVAILABLE: &str = "KeyUnavailable";
    pub const CREDENTIALS_UNAVAILABLE: &str = "CredentialsUnavailable";
    pub const CLOCK_SKEW: &str = "ClockSkew";
    pub const LIMIT_EXCEEDED: &str = "LimitExceeded";
    pub const STATUS_UNWRITABLE: &str = "StatusUnwritable";
    pub const OUTDATED_CRDS: &str = "OutdatedCRDs";

    pub const KEY_UNUSABLE: &str = "KeyUnusable";
    pub const KEY_NOT_ALLOWED: &str = "KeyNotAllowed";
    pub const AWAITING_CLAIMS: &str = "AwaitingClaims";
    pub const KEY_DISTRUSTED: &str = "KeyDistrusted";
    pub const PARENT_NOT_READY: &str = "ParentNotReady";
    pub const PARENT_REFUSED: &str = "ParentRefused";
    pub const AWAITING_CHAIN: &str = "AwaitingChain";
    pub const INVALID_CHAIN: &str = "InvalidChain";
    pub const BUNDLE_UNPUBLISHED: &str = "TrustBundleUnpublished";
    pub const KEYRING_UNSAVED: &str = "KeyringUnsaved";
    pub const AWAITING_CRL: &str = "AwaitingCRL";
    pub const CRL_UNPUBLISHED: &str = "CRLUnpublished";
    pub const PODS_UNSERVED: &str = "PodCertificatesUnavailable";
    pub const REVOKED: &str = "Revoked";
    pub const BUNDLE_CONFLICT: &str = "TrustBundleConflict";
    pub const EXPIRED: &str = "Expired";
    pub const AWAITING_ROTATION: &str = "AwaitingRotation";

    pub const CREATING: &str = "Creating";
    pub const KEY_DISABLED: &str = "KeyDisabled";
    pub const KEY_PENDING_DELETION: &str = "KeyPendingDeletion";
    pub const KEY_MISMATCH: &str = "KeyMismatch";
    pub const ALIAS_IN_USE: &str = "AliasInUse";
    pub const ALIAS_CONFLICT: &str = "AliasConflict";
    pub const IN_USE: &str = "InUse";
    pub const DELETING: &str = "Deleting";
    pub const REPLICA_NOT_READY: &str = "ReplicaNotReady";
    pub const NOT_MULTI_REGION: &str = "NotMultiRegion";
    pub const NOT_LISTED: &str = "NotListed";
    pub const DELETION_FAILED: &str = "DeletionFailed";
}

/// A cause that is never a reason, so users do not see it.
pub const API_OUTAGE: &str = "APIOutage";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: &'static str,
    /// As in [`Readiness`].
    pub cause: &'static str,
    pub message: String,
}

impl Problem {
    pub fn new(reason: &'static str, message: impl Display) -> Self {
        Self {
            reason,
            cause: reason,
            message: message.to_string(),
        }
    }

    pub fn caused_by(self, cause: &'static str) -> Self {
        Self { cause, ..self }
    }

    /// For a failed call to the API server. An outage passes with nobody's help; a refusal does not.
    pub fn of_api_call(reason: &'static str, message: impl Display, is_outage: bool) -> Self {
        let cause = if is_outage { API_OUTAGE } else { reason };
        Self::new(reason, message).caused_by(cause)
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(reason::INVALID_SPEC, message)
    }

    pub fn in_field(field: &str, error: impl Display) -> Self {
        Self::invalid(format_args!("{field}: {error}"))
    }

    pub fn outdated_crds(what: &str) -> Self {
        let command = crate::api::crds::UPDATE_COMMAND;
        Self::new(
            reason::OUTDATED_CRDS,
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
            Class::Throttled | Class::Unavailable => reason::KMS_UNAVAILABLE,
            Class::NoCredentials => reason::CREDENTIALS_UNAVAILABLE,
            Class::NotFound | Class::AlreadyExists | Class::Denied | Class::Refused => {
                reason::KEY_UNAVAILABLE
            }
            Class::Symmetric => reason::KEY_UNUSABLE,
            Class::Invalid => reason::INVALID_SPEC,
        };
        Self::new(reason, error)
    }
}

impl From<SignError> for Problem {
    fn from(error: SignError) -> Self {
        match error {
            SignError::Kms(error) => error.into(),
            SignError::Clock(error) => error.into(),
            SignError::BadSignature(_) | SignError::NoEntropy => {
                Self::new(reason::KMS_UNAVAILABLE, error)
            }
        }
    }
}

impl From<ClockError> for Problem {
    fn from(error: ClockError) -> Self {
        match error {
            ClockError::Ahead | ClockError::Behind => Self::new(reason::CLOCK_SKEW, error),
            ClockError::Jumped => Self::new(reason::KMS_UNAVAILABLE, error),
        }
    }
}

impl From<UnusableKey> for Problem {
    fn from(error: UnusableKey) -> Self {
        Self::new(reason::KEY_UNUSABLE, error)
    }
}

impl From<EncodeError> for Problem {
    fn from(error: EncodeError) -> Self {
        Self::invalid(error)
    }
}
