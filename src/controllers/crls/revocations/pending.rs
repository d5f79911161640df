//! Which of an issuer's KMSRevocations a reconcile must judge, so that one more costs the same however
//! many are stored. A reconcile takes the new and the pending ones. A review takes them all.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use crate::api::id::Id;
use crate::authority::revocation::plan::PlanInputs;

/// For each KMSRevocation, between two reviews. It keeps them under a hundredth of a core.
const SHORTEST_PAUSE_EACH: Duration = Duration::from_millis(10);
/// How long a status may lag an entry's leaving, or new room in a CRL.
const USUAL_PAUSE: Duration = Duration::from_mins(10);

/// The KMSRevocations that name one issuer.
#[derive(Default)]
pub struct PendingChecks {
    /// Every KMSRevocation that names the issuer.
    pub all: BTreeSet<Id>,
    /// Those that have no lasting verdict.
    pub open: BTreeSet<Id>,
    /// Those whose last verdict was not Ready.
    pub unpublished: BTreeSet<Id>,
    /// Something has changed that may bear on any of them, such as the cluster's certificates.
    pub wants_review: bool,
    last_review: Option<(PlanInputs, Instant)>,
}

impl PendingChecks {
    /// Opens them all, if a review is due.
    pub fn review(&mut self, inputs: PlanInputs, now: Instant) {
        let has_same_inputs = (self.last_review.as_ref()).is_some_and(|(last, _)| *last == inputs);
        if has_same_inputs && self.next_review().is_none_or(|due| now < due) {
            return;
        }
        (self.last_review, self.wants_review) = (Some((inputs, now)), false);
        self.open.clone_from(&self.all);
    }

    pub fn remove(&mut self, id: &Id) {
        for set in [&mut self.all, &mut self.open, &mut self.unpublished] {
            set.remove(id);
        }
    }

    /// None for an issuer with no CRL, where nothing changes unless the inputs do.
    pub fn next_review(&self) -> Option<Instant> {
        let (inputs, at) = self.last_review.as_ref()?;
        let usual = inputs.refresh_period?.min(USUAL_PAUSE);
        let shortest = SHORTEST_PAUSE_EACH * u32::try_from(self.all.len()).unwrap_or(u32::MAX);
        let pause = if self.wants_review {
            shortest
        } else {
            shortest.max(usual)
        };
        Some(*at + pause)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::id::Kind;
    use crate::authority::revocation::plan::IssuerCas;
    use crate::authority::testing::issuer;
    use crate::pki::testing::at;
    use crate::registry::Registry;

    #[test]
    fn reviews_follow_the_basis_and_the_clock_and_are_rarer_for_many() {
        let id = issuer("ca", json!({}), json!({})).id;
        let missing = PlanInputs::of(&IssuerCas::of(&id, &Registry::default(), at("2030-01-01")));
        let mut daily = missing.clone();
        daily.refresh_period = Some(Duration::from_hours(24));
        let (mut checks, start) = (PendingChecks::default(), Instant::now());
        for (second, inputs, count, is_asked, expected) in [
            (0, &missing, 10_000, false, true),
            (5000, &missing, 10_001, true, false),
            (5000, &daily, 10_000, false, true),
            (5599, &daily, 10_001, false, false),
            (5600, &daily, 10_000, false, true),
            (5699, &daily, 10_000, true, false),
            (5700, &daily, 10_000, false, true),
            (5701, &daily, 10, true, true),
        ] {
            checks.wants_review |= is_asked;
            let now = start + Duration::from_secs(second);
            let name = |number: u32| Id::new(Kind::Revocation, Some("a"), &number.to_string());
            (checks.all, checks.open) = ((0..count).map(name).collect(), BTreeSet::new());
            checks.review(inputs.clone(), now);
            assert_eq!(checks.open == checks.all, expected, "at {second}");
        }
    }
}
