//! What a KMSKey's spec means for KMS: what to create, what to send after an edit, and what is unfit.

use std::collections::BTreeMap;

use super::Notice;
use crate::api::given;
use crate::api::key::{Applied, DEFAULT_KEY_SPEC, KeySpec, UID_TAG};
use crate::api::reason::Reason;
use crate::api::stored::Key;
use crate::authority::problem::Problem;
use crate::kms::{KeyInfo, KeyState, NewKey};
use crate::pki::key::{KeyKind, sha256};
use crate::pki::name::abridge;
use crate::pki::time::Time;

const MOST_TAGS: usize = 50;
const SHORTEST_WINDOW: i32 = 7;
const LONGEST_WINDOW: i32 = 30;

fn key_spec(spec: &KeySpec) -> &str {
    Some(spec.customer_master_key_spec.as_str())
        .filter(|name| !name.is_empty())
        .unwrap_or(DEFAULT_KEY_SPEC)
}

/// The days to ask KMS for, and a warning if an object from before the admission rules has others.
pub fn deletion_window(spec: &KeySpec) -> (i32, Option<Notice>) {
    let stored = match spec.deletion_pending_window_in_days {
        None | Some(0) => return (LONGEST_WINDOW, None),
        Some(days) => days,
    };
    let days = stored.clamp(SHORTEST_WINDOW.into(), LONGEST_WINDOW.into());
    let warning = (days != stored).then(|| {
        let message = format!("deletionPendingWindowInDays is {stored}, but AWS allows 7 to 30, so {days} is used; set a value in that range");
        Notice::warning("WindowAdjusted", message)
    });
    (days.try_into().unwrap_or(LONGEST_WINDOW), warning)
}

/// Admission refuses these now, but the Go issuer stored them.
pub fn check_alias(alias: &str) -> Result<(), Problem> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"/_-".contains(&byte);
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(is_allowed);
    if alias.len() <= 256
        && alias.strip_prefix("alias/").is_some_and(is_name)
        && !alias.starts_with("alias/aws/")
    {
        return Ok(());
    }
    Err(Problem::invalid(format_args!(
        "aliasName {:?} must be alias/ followed by letters, digits, /, _ or -, and not alias/aws/…; correct it",
        abridge(alias)
    )))
}

pub fn check_policy(spec: &KeySpec) -> Result<(), Problem> {
    let parsed = given(&spec.policy)
        .map(serde_json::from_str::<serde_json::Map<_, _>>)
        .transpose();
    parsed.map(drop).map_err(|error| {
        Problem::invalid(format_args!(
            "policy is not a JSON object ({error}); correct it"
        ))
    })
}

pub fn check_key_spec(spec: &KeySpec) -> Result<(), Problem> {
    let name = key_spec(spec);
    let specs = KeyKind::spec_names();
    specs.contains(&name).then_some(()).ok_or_else(|| {
        Problem::invalid(format_args!(
            "customerMasterKeySpec {:?} is not supported; use one of {}",
            abridge(name),
            specs.join(", ")
        ))
    })
}

pub fn check_adoptable(spec: &KeySpec, found: &KeyInfo) -> Result<(), Problem> {
    let (alias, wanted, KeyInfo { arn, usage, .. }) = (&spec.alias_name, key_spec(spec), found);
    let mismatch = |message: String| Err(Problem::new(Reason::KeyMismatch, message));
    if found.spec != wanted || usage != "SIGN_VERIFY" {
        return mismatch(format!(
            "{alias} already names {arn}, which is {} for {usage}, not {wanted} for SIGN_VERIFY; use another aliasName, or make the KMSKey again with that key's spec",
            found.spec
        ));
    }
    if let KeyState::PendingDeletion { .. } = found.state {
        let message = format!(
            "{alias} already names {arn}, which is pending deletion; cancel that, delete the alias, or use another aliasName"
        );
        return Err(Problem::new(Reason::KeyPendingDeletion, message));
    }
    Ok(())
}

pub fn check_state(key: &KeyInfo) -> Result<(), Problem> {
    let KeyInfo { arn, usage, .. } = key;
    let (reason, message) = match &key.state {
        KeyState::Enabled if usage == "SIGN_VERIFY" => return Ok(()),
        KeyState::Enabled => (
            Reason::KeyMismatch,
            format!(
                "{arn} has the usage {usage} and cannot sign; make a KMSKey with another alias"
            ),
        ),
        KeyState::Disabled => (
            Reason::KeyDisabled,
            format!(
                "{arn} is disabled; unless it was compromised, enable it with: aws kms enable-key --key-id {arn}"
            ),
        ),
        KeyState::PendingDeletion { unix_time } => {
            (Reason::KeyPendingDeletion, deletion_notice(arn, *unix_time))
        }
        KeyState::Creating => (Reason::Creating, format!("KMS is still making {arn}")),
        KeyState::Other(state) => (
            Reason::KeyUnavailable,
            format!("{arn} is in the state {state} and cannot sign yet; look at it in KMS"),
        ),
    };
    Err(Problem::new(reason, message))
}

pub fn deletion_notice(arn: &str, unix_time: Option<i64>) -> String {
    let when = unix_time.map_or("once its replicas are gone".to_owned(), |time| {
        format!("on {}", Time::from_unix(time))
    });
    format!(
        "{arn} is pending deletion, and KMS destroys it {when}; to cancel, run: aws kms cancel-key-deletion --key-id {arn} && aws kms enable-key --key-id {arn}"
    )
}

/// The spec's settings, in the form that status remembers.
pub fn settings(spec: &KeySpec) -> Applied {
    let hash = |text: &str| hex::encode(sha256(text.as_bytes()));
    let unformatted = |text: &str| {
        serde_json::from_str::<serde_json::Value>(text)
            .map_or(text.to_owned(), |json| json.to_string())
    };
    Applied {
        description: given(&spec.description).map(hash),
        policy: given(&spec.policy).map(|text| hash(&unformatted(text))),
        tags: spec.tags.clone(),
    }
}

/// With `uid`, a full set of tags gives up one place to it; `tag_edit` puts that right later.
fn creation_tags(spec: &KeySpec, uid: Option<&str>) -> BTreeMap<String, String> {
    let room = MOST_TAGS - usize::from(uid.is_some());
    let own = spec.tags.clone().into_iter().take(room);
    own.chain(uid.map(|uid| (UID_TAG.to_owned(), uid.to_owned())))
        .collect()
}

pub fn new_key(spec: &KeySpec, uid: Option<&str>) -> NewKey {
    NewKey {
        spec: key_spec(spec).to_owned(),
        description: given(&spec.description).map(str::to_owned),
        policy: given(&spec.policy).map(str::to_owned),
        tags: creation_tags(spec, uid),
    }
}

/// The part of `settings` that `new_key` sends.
pub fn settings_at_creation(spec: &KeySpec, tagged: bool) -> Applied {
    let sent = creation_tags(spec, tagged.then_some(""));
    let mut applied = settings(spec);
    applied.tags.retain(|tag, _| sent.contains_key(tag));
    applied
}

/// The tags to remove before the spec's are set, or None if they were not edited.
pub fn tag_edit(applied: &Applied, spec: &KeySpec) -> Option<Vec<String>> {
    let sent = applied.tags.keys();
    let removed = sent.filter(|tag| !spec.tags.contains_key(*tag)).cloned();
    let room = (spec.tags.len() >= MOST_TAGS).then(|| UID_TAG.to_owned());
    (applied.tags != spec.tags).then(|| removed.chain(room).collect())
}

/// An alias is unique in its account and region. No account stands for the controller's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AliasPlace {
    alias: String,
    region: Option<String>,
    account: Option<String>,
}

impl AliasPlace {
    pub fn of(spec: &KeySpec, default_region: Option<&str>) -> Self {
        let account = given(&spec.role_arn).and_then(|role| role.split(':').nth(4));
        Self {
            alias: spec.alias_name.clone(),
            region: given(&spec.region).or(default_region).map(str::to_owned),
            account: account.map(str::to_owned),
        }
    }
}

/// Whether the KMSKey has, or is making, a key for its alias.
pub fn holds_alias(key: &Key) -> bool {
    key.status.key_id.is_some() || key.status.creation.is_some()
}

#[cfg(test)]
mod tests;
