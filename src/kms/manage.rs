//! The calls that manage keys.

mod call;

use std::collections::BTreeMap;

use aws_sdk_kms::types::{self, KeyMetadata, KeyUsageType, Tag};

pub use self::call::{Call, Change, Question, Reply};
use super::error::{Class, KmsError};
use super::region::RegionClient;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyInfo {
    pub id: String,
    pub arn: String,
    pub spec: String,
    pub usage: String,
    pub state: KeyState,
    /// A Unix time.
    pub made_at: Option<i64>,
    pub description: String,
    /// For a multi-Region key, the ARN of the member that can be replicated.
    pub primary_arn: Option<String>,
}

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
    let key = key.ok_or_else(|| {
        KmsError::new(
            Class::Unavailable,
            operation,
            subject,
            "the reply names no key",
        )
    })?;
    let state = match key.key_state().map_or("", types::KeyState::as_str) {
        "Enabled" | "Updating" => KeyState::Enabled,
        "Disabled" => KeyState::Disabled,
        "Creating" => KeyState::Creating,
        "PendingDeletion" | "PendingReplicaDeletion" => KeyState::PendingDeletion {
            unix_time: key.deletion_date().map(|date| date.secs()),
        },
        other => KeyState::Other(other.to_owned()),
    };
    Ok(KeyInfo {
        id: key.key_id().to_owned(),
        arn: key.arn().unwrap_or_default().to_owned(),
        spec: key.key_spec().map(ToString::to_string).unwrap_or_default(),
        usage: key.key_usage().map(ToString::to_string).unwrap_or_default(),
        state,
        made_at: key.creation_date().map(|date| date.secs()),
        description: key.description().unwrap_or_default().to_owned(),
        primary_arn: key
            .multi_region_configuration()
            .and_then(|members| members.primary_key()?.arn())
            .map(str::to_owned),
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

impl RegionClient {
    pub async fn describe(&self, key_id: &str) -> Result<Option<KeyInfo>, KmsError> {
        let reply = self
            .call("DescribeKey", key_id, || {
                self.sdk.describe_key().key_id(key_id).send()
            })
            .await;
        unless_not_found(reply)?
            .map(|reply| key_info("DescribeKey", key_id, reply.key_metadata))
            .transpose()
    }

    async fn create_key(&self, key: &NewKey, multi_region: bool) -> Result<KeyInfo, KmsError> {
        const SUBJECT: &str = "a new key";
        let call = self
            .sdk
            .create_key()
            .key_spec(key.spec.as_str().into())
            .key_usage(KeyUsageType::SignVerify)
            .set_description(key.description.clone())
            .set_policy(key.policy.clone())
            .set_multi_region(multi_region.then_some(true))
            .set_tags(sdk_tags(&key.tags));
        key_info(
            "CreateKey",
            SUBJECT,
            self.call("CreateKey", SUBJECT, || call.send())
                .await?
                .key_metadata,
        )
    }

    /// The policy goes with the call, so that the replica never has the default one.
    async fn replicate(
        &self,
        primary: &str,
        key: &NewKey,
        region: &str,
    ) -> Result<KeyInfo, KmsError> {
        let send = || {
            self.sdk
                .replicate_key()
                .key_id(primary)
                .replica_region(region)
                .set_description(key.description.clone())
                .set_policy(key.policy.clone())
                .set_tags(sdk_tags(&key.tags))
                .send()
        };
        let reply = self.call("ReplicateKey", primary, send).await?;
        key_info("ReplicateKey", primary, reply.replica_key_metadata)
    }

    async fn policy(&self, key_id: &str) -> Result<Option<String>, KmsError> {
        let send = || {
            self.sdk
                .get_key_policy()
                .key_id(key_id)
                .policy_name("default")
                .send()
        };
        Ok(self.call("GetKeyPolicy", key_id, send).await?.policy)
    }

    /// Scans the account for a key with this tag, made after `since`, a Unix time. None only if no key
    /// can be it; a key that cannot be read does not hide one that can.
    async fn find_tagged(
        &self,
        tag: &str,
        value: &str,
        since: i64,
    ) -> Result<Option<KeyInfo>, KmsError> {
        let (mut marker, mut uncertainty, mut failures_in_a_row) = (None, None, 0);
        loop {
            let list = || {
                self.sdk
                    .list_keys()
                    .limit(1000)
                    .set_marker(marker.take())
                    .send()
            };
            let page = self.call("ListKeys", "the account", list).await?;
            for key_id in page.keys().iter().filter_map(|key| key.key_id()) {
                match self.has_tag(key_id, tag, value).await {
                    Ok(true) => {
                        let unseen = KmsError::new(
                            Class::Unavailable,
                            "DescribeKey",
                            key_id,
                            "the key is not visible yet",
                        );
                        return self.describe(key_id).await?.ok_or(unseen).map(Some);
                    }
                    Ok(false) => failures_in_a_row = 0,
                    Err(error) if error.class == Class::NotFound => {}
                    Err(error) if error.class == Class::Denied => {
                        if uncertainty.is_none() && self.may_be_newer(key_id, since).await {
                            uncertainty = Some(error);
                        }
                    }
                    Err(error) => {
                        failures_in_a_row += 1;
                        if failures_in_a_row == OUTAGE_AFTER {
                            return Err(error);
                        }
                        uncertainty.get_or_insert(error);
                    }
                }
            }
            marker = page.next_marker.filter(|_| page.truncated);
            if marker.is_none() {
                return uncertainty.map_or(Ok(None), Err);
            }
        }
    }

    /// False for a key that we may not describe, since ours would be of no use so.
    async fn may_be_newer(&self, key_id: &str, since: i64) -> bool {
        match self.describe(key_id).await {
            Ok(found) => found.is_some_and(|key| key.made_at.is_none_or(|time| time >= since)),
            Err(error) => error.class != Class::Denied,
        }
    }

    /// A key has at most 50 tags, which is one page.
    async fn has_tag(&self, key_id: &str, tag: &str, value: &str) -> Result<bool, KmsError> {
        let list = || {
            self.sdk
                .list_resource_tags()
                .key_id(key_id)
                .limit(50)
                .send()
        };
        let reply = self.call("ListResourceTags", key_id, list).await?;
        Ok(reply
            .tags()
            .iter()
            .any(|found| found.tag_key() == tag && found.tag_value() == value))
    }

    async fn create_alias(&self, alias: &str, key_id: &str) -> Result<(), KmsError> {
        let send = || {
            self.sdk
                .create_alias()
                .alias_name(alias)
                .target_key_id(key_id)
                .send()
        };
        self.call("CreateAlias", alias, send).await.map(drop)
    }

    async fn delete_alias(&self, alias: &str) -> Result<(), KmsError> {
        let reply = self
            .call("DeleteAlias", alias, || {
                self.sdk.delete_alias().alias_name(alias).send()
            })
            .await;
        unless_not_found(reply).map(drop)
    }

    /// The Unix time at which KMS destroys the key, if it gives one.
    async fn schedule_deletion(&self, key_id: &str, days: i32) -> Result<Option<i64>, KmsError> {
        let send = || {
            self.sdk
                .schedule_key_deletion()
                .key_id(key_id)
                .pending_window_in_days(days)
                .send()
        };
        Ok(self
            .call("ScheduleKeyDeletion", key_id, send)
            .await?
            .deletion_date()
            .map(|date| date.secs()))
    }

    async fn set_description(&self, key_id: &str, description: &str) -> Result<(), KmsError> {
        let send = || {
            self.sdk
                .update_key_description()
                .key_id(key_id)
                .description(description)
                .send()
        };
        self.call("UpdateKeyDescription", key_id, send)
            .await
            .map(drop)
    }

    async fn set_policy(&self, key_id: &str, policy: &str) -> Result<(), KmsError> {
        let send = || {
            self.sdk
                .put_key_policy()
                .key_id(key_id)
                .policy_name("default")
                .policy(policy)
                .send()
        };
        self.call("PutKeyPolicy", key_id, send).await.map(drop)
    }

    async fn tag(&self, key_id: &str, tags: &BTreeMap<String, String>) -> Result<(), KmsError> {
        let send = || {
            self.sdk
                .tag_resource()
                .key_id(key_id)
                .set_tags(sdk_tags(tags))
                .send()
        };
        self.call("TagResource", key_id, send).await.map(drop)
    }

    async fn untag(&self, key_id: &str, tags: &[String]) -> Result<(), KmsError> {
        let send = || {
            self.sdk
                .untag_resource()
                .key_id(key_id)
                .set_tag_keys(Some(tags.to_vec()))
                .send()
        };
        self.call("UntagResource", key_id, send).await.map(drop)
    }
}
