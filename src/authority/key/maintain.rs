//! Keeps a key's alias and settings in step with its KMSKey, and sees whether it can sign.

use super::{Draft, Flow, Halt, Need, Notice, Planner, recorded_key, spec};
use crate::api::condition::Readiness;
use crate::api::given;
use crate::api::key::{Applied, Creation, Origin};
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::kms::{Call, Change, Class, KeyInfo, KeyState, ReadCall, Reply};
use crate::pki::key::Fingerprint;

pub(super) fn not_visible_yet() -> Halt {
    Halt::Creating("waiting for KMS to show the new key and its alias".to_owned())
}

impl<'a> Planner<'a> {
    /// For a KMSKey that is not being deleted. Replicas do not wait for the `claims`, since the key's
    /// own region may be the one that is lost.
    pub(super) fn keep(&self, claims: Flow<()>, draft: &mut Draft) -> Flow<Readiness> {
        spec::check_alias(self.alias())
            .or_else(|problem| claims.clone().and(Err(problem.into())))?;
        let key = claims.and_then(|()| self.keep_key(draft));
        let edits = key.clone().and_then(|key| {
            let applied = draft.status.applied.get_or_insert_default();
            self.send_edits(&key.arn, applied, &mut draft.notes)
        });
        let replicas = self.keep_replicas(&key, draft);
        let of_replicas = replicas.iter().map(|(_, halt)| halt);
        if let Err(mut need) = Need::of_all(edits.as_ref().err().into_iter().chain(of_replicas)) {
            // What one region has done is recorded at once, since another may keep the reconcile waiting.
            if !draft.status.replicas.is_empty() && !draft.notes.is_empty() {
                need = need.and(Need::Store(Vec::new()));
            }
            return Err(need.into());
        }

        let key = key?;
        if let Err(halt) = edits {
            let Problem { cause, message, .. } = halt.into_problem()?;
            let message = format!("the key signs, but an edit has not reached KMS: {message}");
            return Ok(Readiness::yes(Reason::UpdateFailed, message).caused_by(cause));
        }
        self.replica_readiness(key, replicas)
    }

    /// Returns the key once it can sign under its alias.
    fn keep_key(&self, draft: &mut Draft) -> Flow<&'a KeyInfo> {
        let status = &mut draft.status;
        if let Some(arn) = &status.key_arn {
            self.remember_new_alias(arn, &mut status.aliases);
        }
        let aliased = self.look_at(self.alias())?;
        let key = match (recorded_key(status), aliased) {
            (None, _) => self.acquire(draft, aliased)?,
            (Some(recorded), Some(aliased))
                if recorded == aliased.arn || recorded == aliased.id =>
            {
                aliased
            }
            (Some(recorded), _) => self
                .look_at(recorded)?
                .ok_or_else(|| self.missing(recorded, &status.creation))?,
        };
        // All that the Go issuer recorded is the id. Its spec may differ from KMS, and stays unsent.
        let status = &mut draft.status;
        status.key_arn = Some(key.arn.clone());
        status.imported = key.is_imported.then_some(true);
        status.origin.get_or_insert(Origin::Inherited);
        status
            .applied
            .get_or_insert_with(|| spec::settings(&self.key.spec));

        self.bind_alias(draft, key, aliased)?;
        spec::check_state(key)?;
        let status = &mut draft.status;
        if status.public_key_sha256.is_none() {
            let reply = self.ask(&key.arn, ReadCall::PublicKey);
            if let Reply::PublicKey(public) =
                reply.map_err(|halt| self.unless_new(halt, &status.creation))?
            {
                status.public_key_sha256 = Some(Fingerprint::of(&public.der).to_string());
            }
        }
        status.creation = None;
        Ok(key)
    }

    /// A role that may only sign can still adopt a key. Replicas need all that `DescribeKey` tells.
    fn look_at(&self, key_id: &str) -> Flow<Option<&'a KeyInfo>> {
        match self.describe(key_id) {
            Err(Halt::Kms(denial))
                if denial.class == Class::Denied && self.key.spec.replica_regions.is_empty() =>
            {
                match self.ask(key_id, ReadCall::Probe) {
                    // Making the key would take the right that was denied.
                    Err(Halt::Kms(error)) if error.class == Class::NotFound => Err(denial.into()),
                    probed => probed.map(Reply::key),
                }
            }
            described => described,
        }
    }

    fn missing(&self, recorded: &str, creation: &Option<Creation>) -> Halt {
        if self.unsettled_until(creation).is_some() {
            return not_visible_yet();
        }
        let message = format!(
            "the key {recorded} was not found; check the region and account, or delete this KMSKey and apply it again for a new key"
        );
        Problem::new(Reason::KeyUnavailable, message).into()
    }

    pub(super) fn unless_new(&self, halt: Halt, creation: &Option<Creation>) -> Halt {
        match halt {
            Halt::Kms(error)
                if error.class == Class::NotFound && self.unsettled_until(creation).is_some() =>
            {
                not_visible_yet()
            }
            other => other,
        }
    }

    fn bind_alias(&self, draft: &mut Draft, key: &KeyInfo, aliased: Option<&KeyInfo>) -> Flow<()> {
        let status = &mut draft.status;
        match aliased {
            Some(aliased) if aliased.arn == key.arn => {
                self.remember_alias(&mut status.aliases);
                Ok(())
            }
            // Made by us, never given a name, and not found by an issuer through its id.
            Some(other)
                if status.creation.is_some()
                    && status.aliases.is_empty()
                    && !self.other_objects.is_known_by_id(self.key) =>
            {
                Err(self.yield_to(draft, other, key))
            }
            Some(other) => Err(self.alias_conflict(other, &key.arn)),
            None if matches!(key.state, KeyState::PendingDeletion { .. }) => Ok(()),
            None => {
                self.check_alias_may_return(key, status.origin, &status.aliases)?;
                if status.creation.is_none() {
                    self.reserve_alias()?;
                }
                let halt = self.create_alias(key, &mut status.aliases);
                Err(self.unless_new(halt, &status.creation))
            }
        }
    }

    pub(super) fn alias_conflict(&self, other: &KeyInfo, ours: &str) -> Halt {
        let message = format!(
            "{} names {} now, but this KMSKey stands for {ours}; point the alias back, or use another aliasName",
            self.alias(),
            other.arn
        );
        Problem::new(Reason::AliasConflict, message).into()
    }

    pub(super) fn check_alias_may_return(
        &self,
        key: &KeyInfo,
        origin: Option<Origin>,
        aliases: &[String],
    ) -> Flow<()> {
        let alias = self.alias();
        let was_deleted = aliases.iter().any(|had| had == alias) && !self.has_made_alias(&key.arn);
        if origin == Some(Origin::Adopted) && was_deleted {
            let message = format!(
                "{alias} was deleted, and an adopted key is left as it is; give {} that alias again, or use another aliasName",
                key.arn
            );
            return Err(Problem::new(Reason::AliasConflict, message).into());
        }
        Ok(())
    }

    /// After the call the alias is looked up again, so a plan gets past it only if KMS hides the alias.
    pub(super) fn create_alias(&self, key: &KeyInfo, aliases: &mut Vec<String>) -> Halt {
        self.remember_new_alias(&key.arn, aliases);
        match self.change(&key.arn, Change::CreateAlias(self.alias().to_owned())) {
            Ok(_) => not_visible_yet(),
            Err(Halt::Kms(error)) if error.class == Class::AlreadyExists => not_visible_yet(),
            Err(halt) => halt,
        }
    }

    fn has_made_alias(&self, key_arn: &str) -> bool {
        let change = Change::CreateAlias(self.alias().to_owned());
        let request = self.request(key_arn, Call::Change(change));
        self.facts.answer(&request).is_some_and(Result::is_ok)
    }

    /// Even if KMS does not show the alias yet, so that `Delete` frees it.
    pub(super) fn remember_new_alias(&self, key_arn: &str, aliases: &mut Vec<String>) {
        if self.has_made_alias(key_arn) {
            self.remember_alias(aliases);
        }
    }

    pub(super) fn remember_alias(&self, aliases: &mut Vec<String>) {
        if !aliases.contains(&self.key.spec.alias_name) {
            aliases.push(self.alias().to_owned());
        }
    }

    /// Another cluster made the alias first.
    fn yield_to(&self, draft: &mut Draft, other: &KeyInfo, ours: &KeyInfo) -> Halt {
        let scheduled = spec::check_adoptable(&self.key.spec, other)
            .map_err(Halt::from)
            .and_then(|()| self.schedule_deletion(ours, &mut draft.notes));
        scheduled.err().unwrap_or_else(|| {
            self.adopt(draft, other);
            Need::Store(Vec::new()).into()
        })
    }

    /// Sends only what was edited since it was last sent.
    pub(super) fn send_edits(
        &self,
        arn: &str,
        applied: &mut Applied,
        notes: &mut Vec<Notice>,
    ) -> Flow<()> {
        let mut sent = Vec::new();
        let outcome = self.send_each_edit(arn, applied, &mut sent);
        if !sent.is_empty() {
            let message = format!("sent to KMS: {}, for {arn}", sent.join(", "));
            notes.push(Notice::normal("KeyUpdated", message));
        }
        outcome
    }

    fn send_each_edit(&self, arn: &str, applied: &mut Applied, sent: &mut Vec<&str>) -> Flow<()> {
        let spec = &self.key.spec;
        let wanted = spec::settings(spec);
        if applied.description != wanted.description {
            let description = spec.description.clone().unwrap_or_default();
            self.change(arn, Change::SetDescription(description))?;
            applied.description = wanted.description;
            sent.push("description");
        }
        if let Some(removed) = spec::tag_edit(applied, spec) {
            if !removed.is_empty() {
                self.change(arn, Change::Untag(removed))?;
            }
            if !wanted.tags.is_empty() {
                self.change(arn, Change::Tag(wanted.tags.clone()))?;
            }
            applied.tags = wanted.tags;
            sent.push("tags");
        }
        // Going back to AWS's default policy could widen access, so a removed one stays.
        if let Some(policy) = given(&spec.policy).filter(|_| applied.policy != wanted.policy) {
            spec::check_policy(spec)?;
            self.change(arn, Change::SetPolicy(policy.to_owned()))?;
            sent.push("policy");
        }
        applied.policy = wanted.policy;
        Ok(())
    }
}
