//! The calls that manage keys, as values: a planner names one, and a client makes it.

use std::collections::BTreeMap;

use super::{KeyInfo, NewKey};
use crate::kms::PublicKey;

/// A call that only reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadCall {
    Describe,
    /// What `Describe` tells of a key that can sign, from `GetPublicKey` and a dry run of `Sign`.
    Probe,
    PublicKey,
    Policy,
    HasTag {
        tag: &'static str,
        value: String,
    },
    /// Which key in the region has this tag. `since`, a Unix time, is the earliest that it was made.
    FindTagged {
        tag: &'static str,
        value: String,
        since: i64,
    },
}

/// A call that changes a key or an alias.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    CreateKey { key: NewKey, multi_region: bool },
    Replicate { key: NewKey, region: String },
    CreateAlias(String),
    DeleteAlias(String),
    SetDescription(String),
    SetPolicy(String),
    Tag(BTreeMap<String, String>),
    Untag(Vec<String>),
    ScheduleDeletion { days: i32 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    Ask(ReadCall),
    Change(Change),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Done, with nothing to tell; or nothing was found.
    Empty,
    Key(KeyInfo),
    PublicKey(PublicKey),
    Policy(String),
    HasTag,
    /// A Unix time.
    DeletionDate(i64),
}

impl Reply {
    pub fn key(&self) -> Option<&KeyInfo> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }
}

#[cfg(test)]
impl crate::kms::KmsError {
    pub fn of_class(class: crate::kms::Class) -> Self {
        Self::new(class, "Call", "a key", "it failed")
    }
}
