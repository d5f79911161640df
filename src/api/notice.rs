//! What a Kubernetes Event says. Planners give these, and controllers send them.

use crate::telemetry::text::one_line;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub is_warning: bool,
    pub reason: &'static str,
    pub message: String,
}

impl Notice {
    pub fn new(is_warning: bool, reason: &'static str, message: impl ToString) -> Self {
        Self {
            is_warning,
            reason,
            message: one_line(&message.to_string()),
        }
    }

    pub fn normal(reason: &'static str, message: impl ToString) -> Self {
        Self::new(false, reason, message)
    }

    pub fn warning(reason: &'static str, message: impl ToString) -> Self {
        Self::new(true, reason, message)
    }
}
