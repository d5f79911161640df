//! The calls that manage keys, as values: a planner names one, and a client makes it.

use std::collections::BTreeMap;

use super::{KeyInfo, NewKey};
use crate::kms::region::RegionClient;
use crate::kms::{KmsError, PublicKey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Describe,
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
    Ask(Question),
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

impl RegionClient {
    pub async fn perform(&self, key_id: &str, call: &Call) -> Result<Reply, KmsError> {
        let reply = match call {
            Call::Ask(question) => self.answer(key_id, question).await,
            Call::Change(change) => self.apply(key_id, change).await,
        };
        Ok(reply?.unwrap_or(Reply::Empty))
    }

    async fn answer(&self, key_id: &str, question: &Question) -> Result<Option<Reply>, KmsError> {
        Ok(match question {
            Question::Describe => self.describe(key_id).await?.map(Reply::Key),
            Question::PublicKey => Some(Reply::PublicKey(self.public_key(key_id).await?)),
            Question::Policy => self.policy(key_id).await?.map(Reply::Policy),
            Question::HasTag { tag, value } => {
                let has_it = self.has_tag(key_id, tag, value).await?;
                has_it.then_some(Reply::HasTag)
            }
            Question::FindTagged { tag, value, since } => {
                self.find_tagged(tag, value, *since).await?.map(Reply::Key)
            }
        })
    }

    async fn apply(&self, key_id: &str, change: &Change) -> Result<Option<Reply>, KmsError> {
        match change {
            Change::CreateKey { key, multi_region } => {
                return Ok(Some(Reply::Key(self.create_key(key, *multi_region).await?)));
            }
            Change::Replicate { key, region } => {
                return Ok(Some(Reply::Key(self.replicate(key_id, key, region).await?)));
            }
            Change::ScheduleDeletion { days } => {
                let date = self.schedule_deletion(key_id, *days).await?;
                return Ok(date.map(Reply::DeletionDate));
            }
            Change::CreateAlias(alias) => self.create_alias(alias, key_id).await?,
            Change::DeleteAlias(alias) => self.delete_alias(alias).await?,
            Change::SetDescription(text) => self.set_description(key_id, text).await?,
            Change::SetPolicy(policy) => self.set_policy(key_id, policy).await?,
            Change::Tag(tags) => self.tag(key_id, tags).await?,
            Change::Untag(tags) => self.untag(key_id, tags).await?,
        }
        Ok(None)
    }
}

#[cfg(test)]
impl KmsError {
    pub fn of_class(class: crate::kms::Class) -> Self {
        Self::new(class, "Call", "a key", "it failed")
    }
}
