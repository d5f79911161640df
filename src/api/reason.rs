//! The `reason` of each condition that we write.

/// Users' alerts match on these texts, and docs/how-to/troubleshooting.md has a row for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
pub enum Reason {
    // Of an issuer or a key that signs.
    Issued,
    Rotating,
    ChangeBlocked,
    NamespacesForbidden,
    SigningRefused,
    UpdateFailed,

    // Of any of our kinds.
    InvalidSpec,
    #[strum(serialize = "KMSUnavailable")]
    KmsUnavailable,
    KeyUnavailable,
    CredentialsUnavailable,
    ClockSkew,
    LimitExceeded,
    StatusUnwritable,
    #[strum(serialize = "OutdatedCRDs")]
    OutdatedCrds,

    // Of an issuer.
    KeyUnusable,
    KeyNotAllowed,
    AwaitingClaims,
    KeyDistrusted,
    ParentNotReady,
    ParentRefused,
    AwaitingChain,
    InvalidChain,
    TrustBundleUnpublished,
    KeyringUnsaved,
    RecordUnavailable,
    #[strum(serialize = "AwaitingCRL")]
    AwaitingCrl,
    #[strum(serialize = "CRLUnpublished")]
    CrlUnpublished,
    PodCertificatesUnavailable,
    Revoked,
    TrustBundleConflict,
    Expired,
    AwaitingRotation,

    // Of a KMSKey.
    Creating,
    KeyDisabled,
    KeyPendingDeletion,
    KeyMismatch,
    AliasInUse,
    AliasConflict,
    InUse,
    Deleting,
    ReplicaNotReady,
    NotMultiRegion,
    NotListed,
    DeletionFailed,

    // Of a KMSRevocation. A request may be `Pending` too.
    Pending,
    IssuerNotFound,
    #[strum(serialize = "NoCRL")]
    NoCrl,
    NotAllowed,
    #[strum(serialize = "OtherCA")]
    OtherCa,

    // Of a request. Kubernetes defines the first two.
    InvalidUnverifiedUserAnnotations,
    UnsupportedKeyType,
    InvalidSignerName,
    DeniedReference,
    PolicyRefused,
    SigningError,
    Failed,
    Denied,

    // Only ever a cause, so users do not see it.
    #[strum(serialize = "APIOutage")]
    ApiOutage,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
