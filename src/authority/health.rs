//! Whether an object is what its spec asks for, by the conventions of kstatus, which Flux follows.
//! `Ready` cannot say that, since it stays true for as long as the old CA or key signs.

use super::problem::Problem;
use crate::api::condition::{self, Condition, Conditions, RECONCILING, Readiness, STALLED};
use crate::api::crds::CrdAge;
use crate::api::reason::Reason;
use crate::api::stored::Stored;
use crate::pki::time::Time;

/// Whether it is a step on the usual way, or passes with nobody's help.
pub fn is_transient(problem: &Problem) -> bool {
    match problem.cause {
        Reason::ApiOutage
        | Reason::KmsUnavailable
        | Reason::RecordUnavailable
        | Reason::AwaitingClaims
        | Reason::AwaitingChain
        | Reason::ParentNotReady
        | Reason::Creating
        | Reason::InUse
        | Reason::Deleting
        | Reason::AwaitingCrl
        | Reason::Pending => true,
        Reason::Issued
        | Reason::Rotating
        | Reason::ChangeBlocked
        | Reason::NamespacesForbidden
        | Reason::SigningRefused
        | Reason::UpdateFailed
        | Reason::InvalidSpec
        | Reason::KeyUnavailable
        | Reason::CredentialsUnavailable
        | Reason::ClockSkew
        | Reason::LimitExceeded
        | Reason::StatusUnwritable
        | Reason::OutdatedCrds
        | Reason::KeyUnusable
        | Reason::KeyNotAllowed
        | Reason::KeyDistrusted
        | Reason::ParentRefused
        | Reason::InvalidChain
        | Reason::TrustBundleUnpublished
        | Reason::KeyringUnsaved
        | Reason::CrlUnpublished
        | Reason::PodCertificatesUnavailable
        | Reason::Revoked
        | Reason::TrustBundleConflict
        | Reason::Expired
        | Reason::AwaitingRotation
        | Reason::KeyDisabled
        | Reason::KeyPendingDeletion
        | Reason::KeyMismatch
        | Reason::AliasInUse
        | Reason::AliasConflict
        | Reason::ReplicaNotReady
        | Reason::NotMultiRegion
        | Reason::NotListed
        | Reason::DeletionFailed
        | Reason::IssuerNotFound
        | Reason::NoCrl
        | Reason::NotAllowed
        | Reason::OtherCa
        | Reason::InvalidUnverifiedUserAnnotations
        | Reason::UnsupportedKeyType
        | Reason::InvalidSignerName
        | Reason::DeniedReference
        | Reason::PolicyRefused
        | Reason::SigningError
        | Reason::Failed
        | Reason::Denied => false,
    }
}

/// The first that needs someone, so that an outage does not hide it, or else the first.
pub fn worst(problems: impl IntoIterator<Item = Problem>) -> Option<Problem> {
    problems.into_iter().min_by_key(is_transient)
}

/// Whether an object has reached its spec, and if not, why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Current,
    Reconciling(Problem),
    /// Someone has to act. The controller still tries again.
    Stalled(Problem),
}

/// What an issuer's `Ready` does not tell by its reason alone.
#[derive(Default)]
pub struct Blockers {
    /// Why its trust bundle, a CRL or pods' certificates are not as the spec asks.
    pub unmet: Vec<Problem>,
    /// A KMSKey is still making the key that the spec names.
    pub is_key_coming: bool,
}

impl Health {
    pub fn of(readiness: &Readiness) -> Self {
        Self::of_issuer(readiness, &Blockers::default())
    }

    pub fn of_issuer(readiness: &Readiness, blockers: &Blockers) -> Self {
        let settled = [
            Reason::Issued,
            Reason::Rotating,
            Reason::Revoked,
            Reason::Expired,
            Reason::OtherCa,
        ];
        let is_settled = readiness.ready && settled.contains(&readiness.reason);
        let of_ready = (!is_settled)
            .then(|| Problem::new(readiness.reason, &readiness.message).caused_by(readiness.cause));
        let Some(problem) = worst(of_ready.into_iter().chain(blockers.unmet.clone())) else {
            return Self::Current;
        };
        // A KMSKey gives its key to namespaces only once it has recorded that key.
        let awaits_key = blockers.is_key_coming
            && [Reason::KeyUnavailable, Reason::KeyNotAllowed].contains(&problem.cause);
        if awaits_key || is_transient(&problem) {
            Self::Reconciling(problem)
        } else {
            Self::Stalled(problem)
        }
    }

    /// The object's conditions: `Ready`, then `Stalled` or `Reconciling` while it is true, then other writers'.
    pub fn conditions<Spec, Status>(
        &self,
        readiness: &Readiness,
        object: &Stored<Spec, Status>,
        now: Time,
    ) -> Conditions {
        let (before, generation) = (&object.conditions, object.metadata.generation);
        let mut all = readiness.merged_into(before, generation, now);
        all.retain(|one| ![STALLED, RECONCILING].contains(&one.type_.as_str()));
        let (type_, problem) = match self {
            Self::Current => return all.into(),
            _ if !takes_other_conditions(object) => return all.into(),
            Self::Reconciling(problem) => (RECONCILING, problem),
            Self::Stalled(problem) => (STALLED, problem),
        };
        let said = Readiness::yes(problem.reason, &problem.message);
        let said = said.to_condition(condition::find(before, type_), generation, now);
        let type_ = type_.to_owned();
        all.insert(1, Condition { type_, ..said });
        all.into()
    }
}

/// The Go issuer's CRDs refuse any condition but `Ready`. They also prune these fields, which tells
/// them apart even where the CRDs cannot be read.
fn takes_other_conditions<Spec, Status>(object: &Stored<Spec, Status>) -> bool {
    let of_ready = object.ready().and_then(|ready| ready.observed_generation);
    object.observed_generation.or(of_ready).is_some()
}

/// None where the CRD would prune it, since each reconcile would then write it again.
pub fn observed_generation<Spec, Status>(
    object: &Stored<Spec, Status>,
    crds: CrdAge,
) -> Option<i64> {
    let is_kept = crds == CrdAge::Current || object.observed_generation.is_some();
    object.metadata.generation.filter(|_| is_kept)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::api::stored::Issuer;
    use crate::pki::testing::at;

    fn issuer(status: &Value) -> Issuer {
        let object = json!({"kind": "KMSIssuer", "metadata": {"generation": 2}, "status": status});
        serde_json::from_value(object).unwrap()
    }

    fn types(conditions: &[Condition]) -> Vec<&str> {
        conditions.iter().map(|one| &*one.type_).collect()
    }

    #[test]
    fn an_issuer_is_stalled_when_someone_has_to_act() {
        for (ready, said, cause, is_key_coming, expected) in [
            (true, Reason::Issued, None, false, "Current"),
            (true, Reason::Rotating, None, false, "Current"),
            (true, Reason::SigningRefused, None, false, "Stalled"),
            (
                true,
                Reason::ChangeBlocked,
                Some(Reason::KeyUnavailable),
                false,
                "Stalled",
            ),
            (
                true,
                Reason::ChangeBlocked,
                Some(Reason::KeyUnavailable),
                true,
                "Reconciling",
            ),
            (
                true,
                Reason::ChangeBlocked,
                Some(Reason::InvalidSpec),
                true,
                "Stalled",
            ),
            (
                true,
                Reason::ChangeBlocked,
                Some(Reason::KmsUnavailable),
                false,
                "Reconciling",
            ),
            (
                false,
                Reason::KeyUnavailable,
                Some(Reason::KeyUnavailable),
                true,
                "Reconciling",
            ),
            (false, Reason::KeyNotAllowed, None, true, "Reconciling"),
            (false, Reason::KeyNotAllowed, None, false, "Stalled"),
            (false, Reason::Expired, None, false, "Stalled"),
            (false, Reason::ParentNotReady, None, false, "Reconciling"),
            (
                false,
                Reason::ParentNotReady,
                Some(Reason::InvalidSpec),
                false,
                "Stalled",
            ),
            (false, Reason::AwaitingChain, None, false, "Reconciling"),
        ] {
            let readiness = Readiness {
                ready,
                ..Readiness::no(said, "why").caused_by(cause.unwrap_or(said))
            };
            let blockers = Blockers {
                unmet: Vec::new(),
                is_key_coming,
            };
            let found = format!("{:?}", Health::of_issuer(&readiness, &blockers));
            assert!(found.starts_with(expected), "{said:?} {cause:?}: {found}");
        }
    }

    #[test]
    fn an_outage_of_the_api_server_stalls_nothing_and_hides_nothing() {
        let unwritten = |is_outage| Problem::of_api_call(Reason::CrlUnpublished, "why", is_outage);
        for (outages, expected) in [
            (vec![true], Health::Reconciling(unwritten(true))),
            (vec![false], Health::Stalled(unwritten(false))),
            (vec![true, false], Health::Stalled(unwritten(false))),
        ] {
            let blockers = Blockers {
                unmet: outages.into_iter().map(unwritten).collect(),
                is_key_coming: false,
            };
            let ready = Readiness::yes(Reason::Issued, "ok");
            assert_eq!(Health::of_issuer(&ready, &blockers), expected);
        }
    }

    #[test]
    fn waiting_for_a_crl_that_cannot_be_stored_is_stalled() {
        let refused = Problem::of_api_call(Reason::CrlUnpublished, "why", false);
        let blockers = Blockers {
            unmet: vec![refused.clone()],
            is_key_coming: false,
        };
        let waiting = Readiness::no(Reason::AwaitingCrl, "why");
        let health = Health::of_issuer(&waiting, &blockers);
        assert_eq!(health, Health::Stalled(refused));
    }

    #[test]
    fn a_condition_is_written_once_and_goes_with_its_cause() {
        let conditions = |readiness: Readiness, before: Value, time| {
            let object = issuer(&json!({"observedGeneration": 1, "conditions": before}));
            Health::of(&readiness).conditions(&readiness, &object, at(time))
        };
        let (early, late) = ("2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z");
        let broken = || Readiness::no(Reason::InvalidSpec, "why");
        let first = conditions(
            broken(),
            json!([{"type": "Other", "status": "True"}]),
            early,
        );
        assert_eq!(types(&first), ["Ready", "Stalled", "Other"]);
        assert_eq!(conditions(broken(), json!(first), late), first);
        let waiting = conditions(Readiness::no(Reason::Creating, "why"), json!(first), late);
        assert_eq!(types(&waiting), ["Ready", "Reconciling", "Other"]);
        let well = conditions(Readiness::yes(Reason::Issued, "ok"), json!(waiting), late);
        assert_eq!(types(&well), ["Ready", "Other"]);
    }

    #[test]
    fn older_crds_get_only_what_they_keep() {
        let broken = Readiness::no(Reason::InvalidSpec, "why");
        let of_go = issuer(&json!({"conditions": [{"type": "Ready", "status": "True"}]}));
        let now = at("2030-01-01T00:00:00Z");
        assert_eq!(
            types(&Health::of(&broken).conditions(&broken, &of_go, now)),
            ["Ready"]
        );
        assert_eq!(observed_generation(&of_go, CrdAge::Outdated), None);
        assert_eq!(observed_generation(&of_go, CrdAge::Current), Some(2));
        let kept = issuer(&json!({"observedGeneration": 1}));
        assert_eq!(observed_generation(&kept, CrdAge::Outdated), Some(2));
    }
}
