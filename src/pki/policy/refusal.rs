//! Why a request is refused, and how its sender is told.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// A name is outside the default list.
    DefaultName,
    /// A list of names applies, and no list allows this part of the subject.
    Subject,
    /// The issuer that the request names signs only for its children.
    ChildrenOnly,
    /// None of the CSR's extended usages would be left.
    Usage,
    /// A spec's `nameConstraints` or `maxPathLen`.
    Constraint,
    /// `allowedKeys`.
    KeyType,
    /// Any other rule of a policy.
    Rule,
}

/// A rule that a request breaks, and whose rule it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal {
    pub kind: RefusalKind,
    /// The field that refuses, or that would allow it.
    pub rule: &'static str,
    /// The issuer to edit, such as `KMSClusterIssuer shared`. Empty for `RefusalKind::Usage`.
    pub owner: String,
    /// Whether it comes from the default list of names.
    pub is_by_default: bool,
    pub(super) what: String,
}

/// The rule for a kind of name that only `allowAnyName` allows.
pub(super) const NO_LIST: &str = "allowed* (no list covers this kind of name)";

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rule, owner, what, ..
        } = self;
        match self.kind {
            RefusalKind::Usage => f.write_str(what),
            RefusalKind::Constraint => write!(f, "spec.{rule} refuses this certificate: {what}"),
            _ if self.is_by_default => {
                write!(f, "the default policy of {owner} refuses {what}; ")?;
                f.write_str("change the request, or allow it with ")?;
                if *rule != NO_LIST {
                    write!(f, "policy.grants, policy.{rule} or ")?;
                }
                f.write_str("policy.allowAnyName")
            }
            _ => write!(
                f,
                "policy.{rule} of {owner} refuses {what}; change the request, or that policy"
            ),
        }
    }
}

impl Refusal {
    /// A refusal that names no issuer yet.
    pub(super) fn new(kind: RefusalKind, rule: &'static str, what: impl Into<String>) -> Self {
        Self {
            kind,
            rule,
            owner: String::new(),
            is_by_default: false,
            what: what.into(),
        }
    }

    pub(super) fn by(mut self, owner: &str) -> Self {
        self.owner = owner.to_owned();
        self
    }
}

pub(super) fn refuse<T>(rule: &'static str, what: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(RefusalKind::Rule, rule, what))
}
