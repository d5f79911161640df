//! The conditions that each of our kinds has.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reason::Reason;
use crate::pki::time::Time;
use crate::telemetry::text::one_line;

pub const READY: &str = "Ready";
pub const RECONCILING: &str = "Reconciling";
pub const STALLED: &str = "Stalled";

pub type Conditions = Arc<[Condition]>;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// `Ready`; and while the object is not what its spec asks for, `Reconciling` if it is on its way there, or `Stalled` if someone has to act.
    #[serde(rename = "type")]
    pub type_: String,
    /// `True` or `False`.
    pub status: String,
    /// The cause in one word.
    pub reason: Option<String>,
    /// The cause, and what to do about it.
    pub message: Option<String>,
    /// When `status` last changed.
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: Option<String>,
    /// The `metadata.generation` that this describes.
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub fn has_reason(&self, reason: Reason) -> bool {
        self.reason.as_deref() == Some(reason.as_str())
    }
}

pub fn find<'a>(conditions: &'a [Condition], type_: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == type_)
}

/// What `Ready` is to say. Whatever `message` holds, the condition gets one bounded line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Readiness {
    pub ready: bool,
    pub reason: Reason,
    /// The reason behind `reason`, which tells whether it will pass. It is not stored.
    pub cause: Reason,
    pub message: String,
}

impl Readiness {
    pub fn yes(reason: Reason, message: impl ToString) -> Self {
        Self {
            ready: true,
            reason,
            cause: reason,
            message: message.to_string(),
        }
    }

    pub fn no(reason: Reason, message: impl ToString) -> Self {
        Self {
            ready: false,
            ..Self::yes(reason, message)
        }
    }

    pub fn caused_by(self, cause: Reason) -> Self {
        Self { cause, ..self }
    }

    pub fn is_said_by(&self, condition: Option<&Condition>) -> bool {
        condition.is_some_and(|condition| {
            condition.is_true() == self.ready
                && condition.has_reason(self.reason)
                && condition.message == Some(one_line(&self.message))
        })
    }

    /// Whether `note`, a part of the message, is missing from the condition that this replaces.
    pub fn adds(&self, note: &str, before: Option<&Condition>) -> bool {
        let said = before.and_then(|before| before.message.as_deref());
        // A long message is cut, so an unchanged one may lack the note.
        !self.is_said_by(before) && !said.is_some_and(|said| said.contains(&one_line(note)))
    }

    pub fn to_condition(
        &self,
        before: Option<&Condition>,
        generation: Option<i64>,
        now: Time,
    ) -> Condition {
        let status = if self.ready { "True" } else { "False" };
        let since = before.filter(|before| before.status == status);
        let since = since.and_then(|before| before.last_transition_time.clone());
        Condition {
            type_: READY.to_owned(),
            status: status.to_owned(),
            reason: Some(self.reason.as_str().to_owned()),
            message: Some(one_line(&self.message)),
            last_transition_time: Some(since.unwrap_or_else(|| now.to_string())),
            observed_generation: generation,
        }
    }

    /// `conditions` with `Ready` replaced, and other writers' left as they are.
    pub fn merged_into(
        &self,
        conditions: &[Condition],
        generation: Option<i64>,
        now: Time,
    ) -> Vec<Condition> {
        let ready = self.to_condition(find(conditions, READY), generation, now);
        let others = conditions
            .iter()
            .filter(|condition| condition.type_ != READY)
            .cloned();
        std::iter::once(ready).chain(others).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_holds_one_bounded_line_and_is_not_written_again() {
        let readiness = Readiness::no(Reason::Pending, "no issuer a\nb".repeat(1000));
        let condition =
            readiness.to_condition(None, None, crate::pki::testing::at("2030-01-01T00:00:00Z"));
        let message = condition.message.as_ref().unwrap();
        assert!(message.starts_with(r"no issuer a\nb") && message.len() <= 2048);
        assert!(readiness.is_said_by(Some(&condition)));
        assert!(!Readiness::no(Reason::Pending, "other").is_said_by(Some(&condition)));
    }

    #[test]
    fn a_note_is_added_once_whatever_else_changes() {
        let long = "x".repeat(3000) + "replica";
        for (before, after, is_added) in [
            ("2 outdated", "1 outdated. Note: replica", true),
            (
                "2 outdated. Note: replica",
                "1 outdated. Note: replica",
                false,
            ),
            ("ready", &long, true),
            (&long, &long, false),
        ] {
            let now = crate::pki::testing::at("2030-01-01T00:00:00Z");
            let said = Readiness::yes(Reason::Issued, before).to_condition(None, None, now);
            let adds = Readiness::yes(Reason::Issued, after).adds("replica", Some(&said));
            assert_eq!(adds, is_added, "{before}, then {after}");
        }
    }
}
