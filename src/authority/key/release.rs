//! What happens in KMS when a KMSKey is deleted. Every step can be repeated.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::acquire::Search;
use super::{Draft, Flow, Halt, Need, Notice, Planner, recorded_key, spec};
use crate::api::given;
use crate::api::id::Id;
use crate::api::key::{Creation, KeyStatus, Origin, Replica};
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::kms::{Change, KeyInfo, KeyState, Reply};

const MOST_NAMED: usize = 10;

fn failed(cause: impl Display) -> Halt {
    let message =
        format!("{cause}. To leave the key in KMS and finish now, set deletionPolicy: Retain");
    Problem::new(Reason::DeletionFailed, message).into()
}

fn in_use(users: &[Id]) -> Halt {
    let mut names: Vec<_> = users.iter().take(MOST_NAMED).map(Id::to_string).collect();
    names.extend((users.len() > MOST_NAMED).then(|| format!("{} more", users.len() - MOST_NAMED)));
    let message = format!(
        "deletion waits, since the key is used by {}; delete them, or rotate them to another key. \
         With crl, a retired key stays in use until its CA expires or the key is distrusted",
        names.join(", ")
    );
    Problem::new(Reason::InUse, message).into()
}

fn replica_arns(status: &KeyStatus) -> impl Iterator<Item = &str> {
    status.replicas.iter().map(|one| one.key_arn.as_str())
}

fn is_scheduled(key: &KeyInfo) -> bool {
    matches!(key.state, KeyState::PendingDeletion { .. })
}

fn kept(key: &str, why: impl Display) -> Notice {
    let message = format!(
        "the key {key} and its alias stay in KMS despite deletionPolicy: Delete, since {why}"
    );
    Notice::warning("KeyRetained", message)
}

impl Planner<'_> {
    /// Succeeds once the finalizer may come off.
    pub(super) fn release(&self, draft: &mut Draft) -> Flow<()> {
        // A stale status may lack the key, and a stale spec may say Delete.
        if !self.facts.is_fresh {
            return Err(Need::Reread.into());
        }
        self.release_all(draft).map_err(|halt| match halt {
            Halt::Kms(error) => failed(error),
            other => other,
        })
    }

    fn release_all(&self, draft: &mut Draft) -> Flow<()> {
        const ADOPTED: &str =
            "it was adopted and may serve other clusters; delete it in AWS if it does not";
        let wants_deletion = given(&self.key.spec.deletion_policy) == Some("Delete");
        let stored = &self.key.status;
        let Some(recorded) = recorded_key(stored) else {
            return match wants_deletion.then(|| self.recover(draft)).transpose()? {
                Some(Search::Impossible(problem)) => Err(failed(problem.message)),
                Some(Search::NoKey) | None => Ok(()),
            };
        };
        self.wait_for_users(recorded, stored)?;
        let Draft { status, notes } = draft;
        if !wants_deletion {
            let message = format!("the key {recorded} and its alias are left as they are in KMS");
            notes.push(Notice::normal("KeyRetained", message));
            return Ok(());
        }
        if let Some(other) = self.other_objects.sharer(self.key) {
            notes.push(kept(recorded, format_args!("{other} stands for it too")));
            return Ok(());
        }

        // Replicas go first, as the key's own window starts only when the last of them is gone.
        let halts: Vec<_> = (status.replicas.iter_mut())
            .filter_map(|replica| self.release_replica(replica, notes).err())
            .collect();
        Need::of_all(&halts)?;
        halts.into_iter().next().map_or(Ok(()), Err)?;
        if status.origin == Some(Origin::Adopted) {
            notes.push(kept(recorded, ADOPTED));
        } else {
            self.destroy(recorded, &status.aliases, &status.creation, notes)?;
        }
        for replica in &status.replicas {
            if replica.origin == Some(Origin::Adopted) {
                notes.push(kept(&replica.key_arn, ADOPTED));
            }
        }
        Ok(())
    }

    fn release_replica(&self, replica: &mut Replica, notes: &mut Vec<Notice>) -> Flow<()> {
        if replica.may_be_ours() {
            self.find_replica(replica, notes)?;
        }
        if replica.may_be_ours() {
            self.destroy(&replica.key_arn, &replica.aliases, &replica.creation, notes)?;
        }
        Ok(())
    }

    /// Under `Retain` too, since the KMSKey carries the list of who may use the key.
    fn wait_for_users(&self, recorded: &str, status: &KeyStatus) -> Flow<()> {
        let users = self.other_objects.users(self.key);
        if users.is_empty() {
            return Ok(());
        }
        for key_id in std::iter::once(recorded).chain(replica_arns(status)) {
            match self.describe(key_id) {
                Ok(found) if found.is_none_or(is_scheduled) => {}
                Err(need @ Halt::Needs(_)) => return Err(need),
                Ok(_) | Err(_) => return Err(in_use(&users)),
            }
        }
        Ok(())
    }

    /// Such as the Go issuer's just after a take-over, which may know the key by another alias.
    fn wait_for_unresolved_issuers(&self, key_arn: &str) -> Flow<()> {
        let status = &self.key.status;
        let mut arns = std::iter::once(key_arn)
            .chain(given(&status.key_arn))
            .chain(replica_arns(status));
        if let Some(issuer) = arns.find_map(|arn| self.other_objects.unresolved_issuer(arn)) {
            let message = format!(
                "deletion waits to learn which key {issuer} uses; see its Ready condition. Repair or delete that issuer, \
                 or set deletionPolicy: Retain to leave the key in KMS and finish now"
            );
            return Err(Problem::new(Reason::InUse, message).into());
        }
        // One may have found its key between the two looks.
        let users = self.other_objects.users(self.key);
        if users.is_empty() {
            Ok(())
        } else {
            Err(in_use(&users))
        }
    }

    /// Schedules one key or replica of ours, and frees its aliases.
    fn destroy(
        &self,
        key_id: &str,
        aliases: &[String],
        creation: &Option<Creation>,
        notes: &mut Vec<Notice>,
    ) -> Flow<()> {
        let unsettled_until = self.unsettled_until(creation);
        let Some(key) = self.describe(key_id)? else {
            if let Some(until) = unsettled_until {
                return Err(Halt::Creating(format!(
                    "waiting until {until} for KMS to show the new key, so that it can be deleted"
                )));
            }
            let message = format!("the key {key_id} is gone already");
            notes.push(Notice::normal("KeyGone", message));
            return Ok(());
        };
        if !is_scheduled(key) {
            self.wait_for_unresolved_issuers(&key.arn)?;
        }
        let notice = self.schedule_deletion(key, notes)?;
        self.free_aliases(key, aliases, unsettled_until.is_some()).map_err(|halt| match halt {
            Halt::Kms(error) => {
                let message = format!("{error}. To leave the alias and finish now, set deletionPolicy: Retain. Either way, {notice}");
                Problem::new(Reason::DeletionFailed, message).into()
            }
            other => other,
        })
    }

    /// Returns the date and the way to cancel, in words.
    pub(super) fn schedule_deletion(&self, key: &KeyInfo, notes: &mut Vec<Notice>) -> Flow<String> {
        let date = if let KeyState::PendingDeletion { unix_time } = key.state {
            unix_time
        } else {
            let (days, warning) = spec::deletion_window(&self.key.spec);
            let reply = self.change(&key.arn, Change::ScheduleDeletion { days })?;
            notes.extend(warning);
            match reply {
                Reply::DeletionDate(date) => Some(*date),
                _ => None,
            }
        };
        let notice = spec::deletion_notice(&key.arn, date);
        notes.push(Notice::warning("DeletionScheduled", notice.clone()));
        Ok(notice)
    }

    /// An alias outlives the deletion window, and would stop the same manifest from working again.
    fn free_aliases(&self, key: &KeyInfo, had: &[String], is_new: bool) -> Flow<()> {
        let mut aliases: BTreeSet<_> = had.iter().chain([&self.key.spec.alias_name]).collect();
        aliases.retain(|alias| spec::check_alias(alias).is_ok());
        for alias in aliases {
            let is_ours = match self.describe_alias_beside(&key.arn, alias)? {
                Some(aliased) => aliased.arn == key.arn,
                // We made it a moment ago, and KMS may not show it yet.
                None => is_new && had.contains(alias),
            };
            if is_ours {
                self.change(&key.arn, Change::DeleteAlias(alias.clone()))?;
            }
        }
        Ok(())
    }
}
