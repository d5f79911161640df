//! Words an issuer's `Ready` condition and Events.

use crate::api::condition::Readiness;
use crate::api::reason::Reason;
use crate::authority::ca::rotation::{Change, Schedule};
use crate::authority::problem::Problem;
use crate::authority::tenancy::policy::NAMESPACES_FORBIDDEN;
use crate::signer::{Keyring, Staged};

/// What a pass over an issuer found.
pub struct Findings<'a> {
    pub keyring: &'a Keyring,
    pub schedule: Option<Schedule>,
    /// Why the CA that the spec asks for is neither signing nor staged.
    pub blocked: Option<&'a Problem>,
    /// Why the signing CA cannot sign.
    pub stopped: Option<&'a Problem>,
    /// Why KMS refused the latest request's signature, though the key looks usable.
    pub refusal: Option<&'a str>,
    /// Its policy selects namespaces by labels that we may not see.
    pub lacks_labels: bool,
    /// Things to know that stop nothing.
    pub notes: &'a [String],
}

fn staging(keyring: &Keyring, staged: &Staged, schedule: Option<Schedule>) -> String {
    let by_sign_after =
        schedule.is_some_and(|schedule| schedule.sign_after == Some(staged.signs_at));
    let first = if by_sign_after {
        "remove rotation.signAfter and "
    } else {
        ""
    };
    let what = if keyring.must_stage(&staged.ca) {
        "a new root is in the trust bundle and signs"
    } else if keyring.staged_crl_since.is_some() {
        "peers are given time to get the new CA's CRL, and it signs"
    } else {
        "the new CA's CRL is not published yet, and at the earliest it signs"
    };
    format!(
        "{what} from {}; to switch now, {first}set rotation.overlap: 0s",
        staged.signs_at
    )
}

pub fn readiness(findings: &Findings<'_>) -> Readiness {
    let Findings {
        keyring,
        schedule,
        blocked,
        stopped,
        refusal,
        lacks_labels,
        notes,
    } = *findings;
    let mut readiness = match (stopped, blocked, &keyring.staged) {
        (Some(stopped), Some(blocked), _)
            if keyring.current.is_none() || stopped.reason == blocked.reason =>
        {
            blocked.clone().into()
        }
        (Some(stopped), Some(blocked), _) if stopped.reason == Reason::AwaitingRotation => {
            blocked.clone().into()
        }
        (Some(stopped), Some(blocked), _) => Readiness::no(
            stopped.reason,
            format_args!("{}. Also, {}", stopped.message, blocked.message),
        )
        .caused_by(stopped.cause),
        (Some(stopped), None, Some(staged)) => Readiness::no(
            Reason::AwaitingRotation,
            format_args!(
                "the old CA cannot sign ({}), so requests wait: {}",
                stopped.message,
                staging(keyring, staged, schedule)
            ),
        )
        .caused_by(stopped.cause),
        (Some(stopped), None, None) => stopped.clone().into(),
        (None, Some(blocked), _) => Readiness::yes(
            Reason::ChangeBlocked,
            format_args!("the current CA still signs, but {}", blocked.message),
        )
        .caused_by(blocked.cause),
        (None, None, Some(staged)) => Readiness::yes(
            Reason::Rotating,
            format_args!(
                "the old CA still signs; {}",
                staging(keyring, staged, schedule)
            ),
        ),
        (None, None, None) => Readiness::yes(Reason::Issued, "the CA is ready to sign"),
    };
    let refused = refusal.map(|why| {
        (
            Reason::SigningRefused,
            format!("requests wait, since {why}"),
        )
    });
    let unlabelled =
        lacks_labels.then(|| (Reason::NamespacesForbidden, NAMESPACES_FORBIDDEN.to_owned()));
    if let Some((why, mut message)) = refused.or(unlabelled).filter(|_| readiness.ready) {
        if readiness.reason != Reason::Issued {
            message = format!("{message}. Also, {}", readiness.message);
        }
        readiness = Readiness::yes(why, message);
    }
    for note in notes {
        readiness.message = format!("{}. Note: {note}", readiness.message);
    }
    readiness
}

/// An Event's reason and message.
pub fn describe(change: Change) -> (&'static str, String) {
    match change {
        Change::Issued { not_after } => ("CAIssued", format!("the CA is valid until {not_after}")),
        Change::Inherited { roots } => (
            "RootsInherited",
            format!(
                "an earlier issuer of this name left {roots} roots in its saved keyring; they stay trusted until they expire, are distrusted or are retired"
            ),
        ),
        Change::Renewed { not_after } => (
            "CARenewed",
            format!("the CA was renewed, and is valid until {not_after}"),
        ),
        Change::Staged { key, signs_at } => (
            "RotationStaged",
            format!(
                "the CA with the key of SHA-256 {key} has its root in the trust bundle, and signs from {signs_at}"
            ),
        ),
        Change::Completed { key } => (
            "RotationCompleted",
            format!(
                "the key with SHA-256 {key} signs now; an old root stays trusted until it expires, is distrusted or goes by rotation.retireAfter"
            ),
        ),
        Change::Cancelled { key } => (
            "RotationCancelled",
            format!(
                "the rotation to the key with SHA-256 {key} is off; its root stays trusted until it expires, is distrusted or goes by rotation.retireAfter"
            ),
        ),
    }
}
