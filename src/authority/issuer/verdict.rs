//! Words an issuer's `Ready` condition and Events.

use super::Draft;
use crate::api::condition::Readiness;
use crate::api::notice::Notice;
use crate::api::reason::Reason;
use crate::authority::ca::rotation::{Change, Schedule};
use crate::authority::ca::spec;
use crate::authority::problem::Problem;
use crate::authority::tenancy::policy::{self, NAMESPACES_FORBIDDEN};
use crate::signer::{Keyring, Staged};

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

impl Draft<'_> {
    /// `stopped` is why the signing CA cannot sign. `blocked` is why the CA that the spec asks for is
    /// neither signing nor staged.
    pub(super) fn readiness(
        &self,
        stopped: Option<&Problem>,
        blocked: Option<&Problem>,
    ) -> Readiness {
        let mut readiness = self.readiness_of_cas(stopped, blocked);
        if let Some((why, mut message)) = self.why_requests_wait().filter(|_| readiness.ready) {
            if readiness.reason != Reason::Issued {
                message = format!("{message}. Also, {}", readiness.message);
            }
            readiness = Readiness::yes(why, message);
        }
        for note in &self.notes {
            readiness.message = format!("{}. Note: {note}", readiness.message);
        }
        readiness
    }

    fn readiness_of_cas(&self, stopped: Option<&Problem>, blocked: Option<&Problem>) -> Readiness {
        let schedule = spec::schedule(&self.issuer.spec).ok();
        let staged = self.keyring.staged.as_ref();
        let staging = staged.map(|staged| staging(&self.keyring, staged, schedule));
        match (stopped, blocked, staging) {
            (Some(stopped), Some(blocked), _)
                if self.keyring.current.is_none()
                    || stopped.reason == blocked.reason
                    || stopped.reason == Reason::AwaitingRotation =>
            {
                blocked.clone().into()
            }
            (Some(stopped), Some(blocked), _) => {
                let message = format!("{}. Also, {}", stopped.message, blocked.message);
                Readiness::no(stopped.reason, message).caused_by(stopped.cause)
            }
            (Some(stopped), None, Some(staging)) => {
                let why = &stopped.message;
                let message =
                    format!("the old CA cannot sign ({why}), so requests wait: {staging}");
                Readiness::no(Reason::AwaitingRotation, message).caused_by(stopped.cause)
            }
            (Some(stopped), None, None) => stopped.clone().into(),
            (None, Some(blocked), _) => {
                let message = format!("the current CA still signs, but {}", blocked.message);
                Readiness::yes(Reason::ChangeBlocked, message).caused_by(blocked.cause)
            }
            (None, None, Some(staging)) => {
                let message = format!("the old CA still signs; {staging}");
                Readiness::yes(Reason::Rotating, message)
            }
            (None, None, None) => Readiness::yes(Reason::Issued, "the CA is ready to sign"),
        }
    }

    /// Why requests wait though the CA can sign.
    fn why_requests_wait(&self) -> Option<(Reason, String)> {
        if let Some(why) = &self.facts.refusal {
            let message = format!("requests wait, since {why}");
            return Some((Reason::SigningRefused, message));
        }
        let lacks_labels =
            policy::has_selector(self.issuer) && self.facts.directory.are_namespaces_forbidden();
        lacks_labels.then(|| (Reason::NamespacesForbidden, NAMESPACES_FORBIDDEN.to_owned()))
    }
}

pub(super) fn notice(change: Change) -> Notice {
    let (reason, message) = match change {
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
                "the rotation to the key with SHA-256 {key} is off; its root stays trusted unless it has expired, is distrusted or goes by rotation.retireAfter"
            ),
        ),
    };
    Notice::normal(reason, message)
}
