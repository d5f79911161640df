//! The calls that manage keys.

mod call;
mod probe;

use std::collections::BTreeMap;

use aws_sdk_kms::types::{self, KeyMetadata, KeyUsageType, OriginType, Tag};

pub use self::call::{Call, Change, ReadCall, Reply};
use super::error::{Class, KmsError};
use super::region::{RegionClient, text_of};

/// When this many keys in a row fail, the fault is KMS's and not theirs, and a scan gives up.
const OUTAGE_AFTER: u32 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyState {
    Enabled,
    Disabled,
    /// A replica's first seconds.
    Creating,
    /// A multi-Region primary has no date until its replicas are gone.
    PendingDeletion {
        unix_time: Option<i64>,
    },
    Other(String),
}

/// A key, as `DescribeKey` gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyInfo {
    pub id: String,
    pub arn: String,
    pub spec: String,
    pub usage: String,
    pub state: KeyState,
    pub is_imported: bool,
    /// A Unix time.
    pub made_at: Option<i64>,
    pub description: String,
    /// For a multi-Region key, the ARN of the member that can be replicated.
    pub primary_arn: Option<String>,
}

/// What a new key or replica is made with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewKey {
    pub spec: String,
    pub description: Option<String>,
    pub policy: Option<String>,
    pub tags: BTreeMap<String, String>,
}

fn key_info(
    operation: &'static str,
    subject: &str,
    key: Option<KeyMetadata>,
) -> Result<KeyInfo, KmsError> {
    let missing = "the reply names no key";
    let key = key.ok_or_else(|| KmsError::new(Class::Unavailable, operation, subject, missing))?;
    let state = match key.key_state().map_or("", types::KeyState::as_str) {
        "Enabled" | "Updating" => KeyState::Enabled,
        "Disabled" => KeyState::Disabled,
        "Creating" => KeyState::Creating,
        "PendingDeletion" | "PendingReplicaDeletion" => KeyState::PendingDeletion {
            unix_time: key.deletion_date().map(|date| date.secs()),
        },
        other => KeyState::Other(other.to_owned()),
    };
    let members = key.multi_region_configuration();
    let primary_arn = members.and_then(|members| members.primary_key()?.arn());
    Ok(KeyInfo {
        id: key.key_id().to_owned(),
        arn: key.arn().unwrap_or_default().to_owned(),
        spec: text_of(key.key_spec()),
        usage: text_of(key.key_usage()),
        state,
        is_imported: key.origin() == Some(&OriginType::External),
        made_at: key.creation_date().map(|date| date.secs()),
        description: key.description().unwrap_or_default().to_owned(),
        primary_arn: primary_arn.map(str::to_owned),
    })
}

fn sdk_tags(tags: &BTreeMap<String, String>) -> Option<Vec<Tag>> {
    // `build` fails only for a missing field, and both are given.
    let build = |(key, value)| Tag::builder().tag_key(key).tag_value(value).build().ok();
    (!tags.is_empty()).then(|| tags.iter().filter_map(build).collect())
}

fn unless_not_found<T>(result: Result<T, KmsError>) -> Result<Option<T>, KmsError> {
    match result {
        Err(error) if error.class == Class::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The result of a call. None if it found nothing, or has nothing to tell.
type Answer = Result<Option<Reply>, KmsError>;

impl RegionClient {
    pub(super) async fn answer(&self, key_id: &str, read_call: &ReadCall) -> Answer {
        Ok(match read_call {
            ReadCall::Describe => self.describe(key_id).await?.map(Reply::Key),
            ReadCall::Probe => Some(Reply::Key(self.probe(key_id).await?)),
            ReadCall::PublicKey => Some(Reply::PublicKey(self.public_key(key_id).await?)),
            ReadCall::Policy => {
                let call = self.sdk.get_key_policy().key_id(key_id);
                let call = call.policy_name("default");
                let reply = self.call("GetKeyPolicy", key_id, || call.send()).await?;
                reply.policy.map(Reply::Policy)
            }
            ReadCall::HasTag { tag, value } => {
                let has_it = self.has_tag(key_id, tag, value).await?;
                has_it.then_some(Reply::HasTag)
            }
            ReadCall::FindTagged { tag, value, since } => {
                self.find_tagged(tag, value, *since).await?.map(Reply::Key)
            }
        })
    }

    pub(super) async fn apply(&self, key_id: &str, change: &Change) -> Answer {
        let sdk = &self.sdk;
        match change {
            Change::CreateKey { key, multi_region } => {
                let made = self.create_key(key, *multi_region, None).await?;
                return Ok(Some(Reply::Key(made)));
            }
            Change::Replicate { key, region } => {
                return Ok(Some(Reply::Key(self.replicate(key_id, key, region).await?)));
            }
            Change::ScheduleDeletion { days } => {
                let call = sdk.schedule_key_deletion().key_id(key_id);
                let send = || call.pending_window_in_days(*days).send();
                let reply = self.call("ScheduleKeyDeletion", key_id, send).await?;
                let date = reply.deletion_date;
                return Ok(date.map(|date| Reply::DeletionDate(date.secs())));
            }
            Change::CreateAlias(alias) => {
                let call = sdk.create_alias().alias_name(alias).target_key_id(key_id);
                self.call("CreateAlias", alias, || call.send()).await?;
            }
            Change::DeleteAlias(alias) => {
                let call = sdk.delete_alias().alias_name(alias);
                unless_not_found(self.call("DeleteAlias", alias, || call.send()).await)?;
            }
            Change::SetDescription(text) => {
                let call = sdk.update_key_description().key_id(key_id);
                let send = || call.description(text).send();
                self.call("UpdateKeyDescription", key_id, send).await?;
            }
            Change::SetPolicy(policy) => {
                let call = sdk.put_key_policy().key_id(key_id);
                let call = call.policy_name("default").policy(policy);
                self.call("PutKeyPolicy", key_id, || call.send()).await?;
            }
            Change::Tag(tags) => {
                let call = sdk.tag_resource().key_id(key_id).set_tags(sdk_tags(tags));
                self.call("TagResource", key_id, || call.send()).await?;
            }
            Change::Untag(tags) => {
                let call = sdk.untag_resource().key_id(key_id);
                let call = call.set_tag_keys(Some(tags.clone()));
                self.call("UntagResource", key_id, || call.send()).await?;
            }
        }
        Ok(None)
    }

    async fn describe(&self, key_id: &str) -> Result<Option<KeyInfo>, KmsError> {
        let call = self.sdk.describe_key().key_id(key_id);
        let reply = self.call("DescribeKey", key_id, || call.send()).await;
        unless_not_found(reply)?
            .map(|reply| key_info("DescribeKey", key_id, reply.key_metadata))
            .transpose()
    }

    pub(super) async fn create_key(
        &self,
        key: &NewKey,
        multi_region: bool,
        origin: Option<OriginType>,
    ) -> Result<KeyInfo, KmsError> {
        const SUBJECT: &str = "a new key";
        let call = self
            .sdk
            .create_key()
            .key_spec(key.spec.as_str().into())
            .key_usage(KeyUsageType::SignVerify)
            .set_description(key.description.clone())
            .set_policy(key.policy.clone())
            .set_origin(origin)
            .set_multi_region(multi_region.then_some(true))
            .set_tags(sdk_tags(&key.tags));
        let reply = self.call("CreateKey", SUBJECT, || call.send()).await?;
        key_info("CreateKey", SUBJECT, reply.key_metadata)
    }

    /// The policy goes with the call, so that the replica never has the default one.
    async fn replicate(
        &self,
        primary: &str,
        key: &NewKey,
        region: &str,
    ) -> Result<KeyInfo, KmsError> {
        let call = self
            .sdk
            .replicate_key()
            .key_id(primary)
            .replica_region(region)
            .set_description(key.description.clone())
            .set_policy(key.policy.clone())
            .set_tags(sdk_tags(&key.tags));
        let reply = self.call("ReplicateKey", primary, || call.send()).await?;
        key_info("ReplicateKey", primary, reply.replica_key_metadata)
    }

    /// Scans the account for a key with this tag, made after `since`, a Unix time. None only if no key
    /// can be it; a key that cannot be read does not hide one that can.
    async fn find_tagged(
        &self,
        tag: &str,
        value: &str,
        since: i64,
    ) -> Result<Option<KeyInfo>, KmsError> {
        let (mut marker, mut read_error, mut failures_in_a_row) = (None, None, 0);
        loop {
            let call = self.sdk.list_keys().limit(1000).set_marker(marker.take());
            let page = self.call("ListKeys", "the account", || call.send()).await?;
            for key_id in page.keys().iter().filter_map(|key| key.key_id()) {
                match self.has_tag(key_id, tag, value).await {
                    Ok(true) => {
                        let why = "the key is not visible yet";
                        let unseen = KmsError::new(Class::Unavailable, "DescribeKey", key_id, why);
                        return self.describe(key_id).await?.ok_or(unseen).map(Some);
                    }
                    Ok(false) => failures_in_a_row = 0,
                    Err(error) if error.class == Class::NotFound => {}
                    Err(error) if error.class == Class::Denied => {
                        if read_error.is_none() && self.may_be_newer(key_id, since).await {
                            read_error = Some(error);
                        }
                    }
                    Err(error) => {
                        failures_in_a_row += 1;
                        if failures_in_a_row == OUTAGE_AFTER {
                            return Err(error);
                        }
                        read_error.get_or_insert(error);
                    }
                }
            }
            marker = page.next_marker.filter(|_| page.truncated);
            if marker.is_none() {
                return read_error.map_or(Ok(None), Err);
            }
        }
    }

    /// Whether the key may have been made after `since`. False if we may not describe it, since we
    /// could not use such a key even if it were ours.
    async fn may_be_newer(&self, key_id: &str, since: i64) -> bool {
        match self.describe(key_id).await {
            Ok(found) => found.is_some_and(|key| key.made_at.is_none_or(|time| time >= since)),
            Err(error) => error.class != Class::Denied,
        }
    }

    /// A key has at most 50 tags, which is one page.
    async fn has_tag(&self, key_id: &str, tag: &str, value: &str) -> Result<bool, KmsError> {
        let call = self.sdk.list_resource_tags().key_id(key_id);
        let send = || call.limit(50).send();
        let reply = self.call("ListResourceTags", key_id, send).await?;
        let is_it = |found: &Tag| found.tag_key() == tag && found.tag_value() == value;
        Ok(reply.tags().iter().any(is_it))
    }
}
