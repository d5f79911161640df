//! What one reconcile of a KMSKey has learned so far.

use std::time::Duration;

use crate::api::crds::CrdAge;
use crate::api::id::Id;
use crate::api::key::{AliasTarget, KeyStatus};
use crate::api::stored::Key;
use crate::kms::{self, Call, Change, Class, KmsError, ReadCall, Reply};
use crate::pki::time::Time;

/// The other objects in the cluster. Each plan asks afresh, so that a key is destroyed on the latest word.
pub trait OtherObjects {
    /// The issuers that sign with the key, are about to, or name it.
    fn users(&self, key: &Key) -> Vec<Id>;
    /// Whether an issuer knows the key by its id.
    fn is_known_by_id(&self, key: &Key) -> bool;
    /// An issuer whose alias KMS has not resolved yet, and that may turn out to use this key.
    fn unresolved_issuer(&self, key_arn: &str) -> Option<Id>;
    /// Another KMSKey that stands for the same key, and is not being deleted.
    fn sharer(&self, key: &Key) -> Option<Id>;
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub default_region: Option<String>,
    /// How long KMS may hide a new key.
    pub settle_time: Duration,
    pub crds: CrdAge,
}

/// The identity that a call to KMS is made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The KMSKey's `roleArn`, or the controller if it has none.
    Spec,
    /// The controller, whatever the spec says.
    Controller,
}

/// A call to KMS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub caller: Caller,
    pub region: Option<String>,
    /// The key or alias that it is about.
    pub key_id: String,
    pub call: Call,
}

/// A call that makes a key, recorded in status before it is made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attempt {
    Key,
    Replica {
        region: String,
        /// Whether an earlier attempt may still turn out to have made the replica.
        is_repeat: bool,
    },
}

/// The answers that a reconcile has got, and the steps that it has taken.
pub struct Facts {
    pub(super) settings: Settings,
    pub(super) began: Time,
    pub(super) has_outdated_crds: bool,
    /// What an earlier reconcile found the alias to name, and could not store.
    pub(super) unstored_target: Option<AliasTarget>,
    /// Whether the object came from the API server in this reconcile, and not from the cache.
    pub(super) is_fresh: bool,
    /// Once asked: the other KMSKey that has the alias, if any.
    pub(super) alias_holder: Option<Option<Id>>,
    pub(super) attempts: Vec<Attempt>,
    answers: Vec<(Request, Result<Reply, KmsError>)>,
}

impl Facts {
    pub fn new(settings: Settings, unstored_target: Option<AliasTarget>, began: Time) -> Self {
        Self {
            has_outdated_crds: settings.crds == CrdAge::GoIssuers,
            settings,
            began,
            unstored_target,
            is_fresh: false,
            alias_holder: None,
            attempts: Vec::new(),
            answers: Vec::new(),
        }
    }

    pub fn object_was_read(&mut self) {
        self.is_fresh = true;
    }

    pub fn alias_is_held_by(&mut self, other: Option<Id>) {
        self.alias_holder = Some(other);
    }

    /// A CRD that prunes what we record could turn an adopted key into one that we may delete.
    pub fn status_was_stored(
        &mut self,
        sent: &KeyStatus,
        kept: &KeyStatus,
        attempts: Vec<Attempt>,
    ) {
        self.is_fresh = true;
        let mut kept = kept.clone();
        kept.alias_target.clone_from(&sent.alias_target);
        self.has_outdated_crds |= *sent != kept;
        self.attempts.extend(attempts);
    }

    pub fn kms_answered(&mut self, request: Request, answer: Result<Reply, KmsError>) {
        let describe = |region: Option<&str>, key_id: &str| Request {
            caller: request.caller,
            region: region.map(str::to_owned),
            key_id: key_id.to_owned(),
            call: Call::Ask(ReadCall::Describe),
        };
        let is_taken = |error: &KmsError| error.class == Class::AlreadyExists;
        if let Call::Change(Change::CreateAlias(alias)) = &request.call
            && answer.as_ref().err().is_none_or(is_taken)
        {
            let outdated = describe(request.region.as_deref(), alias);
            self.answers.retain(|(asked, _)| *asked != outdated);
        }
        // A reply that describes a key spares the question, which KMS may not answer yet for a new one.
        if let Ok(reply @ Reply::Key(key)) = &answer {
            let by_arn = describe(kms::region_of(&key.arn), &key.arn);
            self.answers.push((by_arn, Ok(reply.clone())));
        }
        self.answers.push((request, answer));
    }

    pub(super) fn answer(&self, request: &Request) -> Option<&Result<Reply, KmsError>> {
        let latest = self.answers.iter().rfind(|(asked, _)| asked == request);
        latest.map(|(_, answer)| answer)
    }
}
