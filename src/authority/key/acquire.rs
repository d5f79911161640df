//! Gets a KMSKey exactly one key. `CreateKey` cannot be repeated safely, so the attempt is recorded
//! first, and the key is tagged so that it can be found if we never hear back.

use super::{Attempt, Draft, Flow, Halt, Need, Notice, Planner, Request, spec};
use crate::api::key::{Creation, KeyStatus, Origin, UID_TAG};
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::kms::{Call, Change, Class, KeyInfo, ReadCall};
use crate::pki::time::Time;

/// AWS refuses calls from a clock that is further off.
const CLOCK_SKEW_SECONDS: i64 = 300;

/// How the search for the key of an earlier attempt ended, if not with the key.
pub(super) enum Search {
    NoKey,
    Impossible(Problem),
}

impl<'a> Planner<'a> {
    /// `aliased` is the key that the alias names now.
    pub(super) fn acquire(
        &self,
        draft: &mut Draft,
        aliased: Option<&'a KeyInfo>,
    ) -> Flow<&'a KeyInfo> {
        if let Some(Creation { tagged, .. }) = draft.status.creation
            && self.facts.attempts.contains(&Attempt::Key)
        {
            return Err(self.create(draft, tagged));
        }
        // With an alias, someone has looked for the key in our place, as the condition asked.
        if let (Search::Impossible(problem), None) = (self.recover(draft)?, aliased) {
            return Err(problem.into());
        }
        draft.status.creation = None;
        spec::check_policy(&self.key.spec)?;
        if let Some(aliased) = aliased {
            spec::check_adoptable(&self.key.spec, aliased)?;
            self.reserve_alias()?;
            self.adopt(draft, aliased);
            return Ok(aliased);
        }
        spec::check_key_spec(&self.key.spec)?;
        let tagged = self.is_next_attempt_tagged()?;
        self.reserve_alias()?;
        draft.status.creation = Some(self.creation(tagged));
        draft.status.applied = Some(spec::settings_at_creation(&self.key.spec, tagged));
        Err(Need::Store(vec![Attempt::Key]).into())
    }

    pub(super) fn creation(&self, tagged: bool) -> Creation {
        Creation {
            attempted_at: self.now.to_string(),
            tagged,
        }
    }

    fn create_key(&self, tagged: bool) -> Request {
        let change = Change::CreateKey {
            key: spec::new_key(&self.key.spec, tagged.then(|| self.key.uid())),
            multi_region: !self.key.spec.replica_regions.is_empty(),
        };
        self.request(self.alias(), Call::Change(change))
    }

    /// Fails with KMS's refusal once this reconcile has nothing left to try.
    fn is_next_attempt_tagged(&self) -> Flow<bool> {
        let refusal = |tagged| self.facts.answer(&self.create_key(tagged))?.as_ref().err();
        match (refusal(true), refusal(false)) {
            (None, _) => Ok(true),
            // A role made for the Go issuer may lack kms:TagResource.
            (Some(error), None)
                if error.class == Class::Denied && self.key.spec.tags.is_empty() =>
            {
                Ok(false)
            }
            (Some(error), None) | (_, Some(error)) => Err(error.clone().into()),
        }
    }

    /// Whatever comes of the call is stored before anything else is done.
    fn create(&self, draft: &mut Draft, tagged: bool) -> Halt {
        match self.reply(self.create_key(tagged)).map(|reply| reply.key()) {
            Ok(Some(created)) => record_creation(draft, created),
            Ok(None) => super::maintain::not_visible_yet(),
            Err(Halt::Kms(error)) if error.class != Class::Unavailable => {
                (draft.status.creation, draft.status.applied) = (None, None);
                // The next attempt may lose to an edit, and this one would then pass for a lost reply.
                self.is_next_attempt_tagged()
                    .err()
                    .unwrap_or(Need::Store(Vec::new()).into())
            }
            Err(halt) => halt,
        }
    }

    /// Settles an attempt whose outcome we never learned. Halts to store the key if it finds one.
    pub(super) fn recover(&self, draft: &mut Draft) -> Flow<Search> {
        let Some(creation) = &draft.status.creation else {
            return Ok(Search::NoKey);
        };
        let impossible = |why: &str| {
            let message = format!(
                "a key may have been made at {}, but we cannot look for it: {why}. Or find it in KMS and give it the alias {}; \
                 if there is none, set deletionPolicy: Retain, then delete this KMSKey and apply it again",
                creation.attempted_at,
                self.alias()
            );
            let problem = Problem::new(Reason::KeyUnavailable, message);
            Ok(Search::Impossible(problem))
        };
        if !creation.tagged {
            return impossible(
                "it has no tag, since kms:TagResource was denied; allow that for next time",
            );
        }
        let read_call = ReadCall::FindTagged {
            tag: UID_TAG,
            value: self.key.uid().to_owned(),
            since: Time::parse(&creation.attempted_at)
                .map_or(0, |time| time.unix() - CLOCK_SKEW_SECONDS),
        };
        match self.ask(self.alias(), read_call).map(|reply| reply.key()) {
            Ok(Some(found)) => Err(record_creation(draft, found)),
            Ok(None) => self.unsettled_until(&draft.status.creation).map_or(Ok(Search::NoKey), |until| {
                Err(Halt::Creating(format!(
                    "the outcome of CreateKey is unknown; looking for the key until {until}, so that no second one is made"
                )))
            }),
            Err(Halt::Kms(error)) if error.class == Class::Denied => impossible("allow kms:ListKeys and kms:ListResourceTags"),
            Err(halt) => Err(halt),
        }
    }

    /// The spec counts as applied, so an adopted key is left as it is until an edit.
    pub(super) fn adopt(&self, draft: &mut Draft, found: &KeyInfo) {
        let target = draft.status.alias_target.take();
        let target = target.filter(|target| target.key_id.as_ref() == Some(&found.id));
        draft.status = KeyStatus {
            conditions: std::mem::take(&mut draft.status.conditions),
            key_id: Some(found.id.clone()),
            key_arn: Some(found.arn.clone()),
            public_key_sha256: target.and_then(|target| target.public_key_sha256),
            origin: Some(Origin::Adopted),
            aliases: vec![self.alias().to_owned()],
            applied: Some(spec::settings(&self.key.spec)),
            ..KeyStatus::default()
        };
        let message = format!(
            "adopted the key {}, which {} already named; it is never deleted",
            found.arn,
            self.alias()
        );
        draft.notes.push(Notice::normal("KeyAdopted", message));
    }

    pub(super) fn reserve_alias(&self) -> Flow<()> {
        match &self.facts.alias_holder {
            None => Err(Need::Alias.into()),
            Some(None) => Ok(()),
            Some(Some(holder)) => {
                let message = format!(
                    "{holder} already has the alias {}; use another aliasName, or delete one of the two",
                    self.alias()
                );
                Err(Problem::new(Reason::AliasInUse, message).into())
            }
        }
    }
}

fn record_creation(draft: &mut Draft, created: &KeyInfo) -> Halt {
    draft.status.key_id = Some(created.id.clone());
    draft.status.key_arn = Some(created.arn.clone());
    draft.status.origin = Some(Origin::Created);
    let message = format!("made the key {}", created.arn);
    draft.notes.push(Notice::normal("KeyCreated", message));
    Need::Store(Vec::new()).into()
}
