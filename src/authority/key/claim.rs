//! Which keys a KMSKey's `allowedNamespaces` claims: the recorded one, and the one that the alias names.

use super::{Caller, Facts, Flow, Halt, Need, OtherObjects, Planner, Request, recorded_key, spec};
use crate::api::given;
use crate::api::key::{AliasTarget, KeyStatus};
use crate::api::stored::Key;
use crate::authority::key_name::KeyLookupState;
use crate::authority::tenancy::key_use;
use crate::kms::{self, Call, Class, ReadCall, Reply};
use crate::pki::key::Fingerprint;

/// What came of one question, put to every identity that might answer it.
enum Lookup<'a> {
    Found(&'a Reply),
    /// There is no such key.
    Missing,
    /// A refusal is an answer, so that a broken KMSKey holds up no tenant.
    Refused,
    Unanswered,
}

/// What a reconcile has learned of the alias. The registry gets it even if status cannot.
#[derive(Debug, PartialEq, Eq)]
pub struct AliasLookup {
    pub lookup_state: KeyLookupState,
    /// A claimed key that the stored status lacks.
    pub unstored_target: Option<AliasTarget>,
}

/// None until KMS has answered, refused or failed.
pub fn alias_lookup(
    key: &Key,
    facts: &Facts,
    other_objects: &dyn OtherObjects,
) -> Option<AliasLookup> {
    let planner = Planner {
        key,
        facts,
        other_objects,
        now: facts.began,
    };
    let mut status = key.status.clone();
    let is_answered = planner.update_claims(&mut status).ok()?;
    let is_news = status.public_key_sha256 != key.status.public_key_sha256;
    let recorded = is_news.then_some(AliasTarget {
        key_id: status.key_id,
        public_key_sha256: status.public_key_sha256,
    });
    let target = status
        .alias_target
        .filter(|target| key.status.alias_target.as_ref() != Some(target));
    Some(AliasLookup {
        lookup_state: if is_answered {
            KeyLookupState::Answered
        } else {
            KeyLookupState::Outage
        },
        unstored_target: target.or(recorded),
    })
}

impl<'a> Planner<'a> {
    /// Brings the claimed keys in `status` up to date. False if KMS did not answer for one.
    /// It halts only for a call.
    pub(super) fn update_claims(&self, status: &mut KeyStatus) -> Flow<bool> {
        let mut is_answered = self.update_alias_target(status)?;
        let has_list = self.key.spec.allowed_namespaces.is_some();
        if let Some(recorded) = recorded_key(status)
            && has_list
            && status.public_key_sha256.is_none()
        {
            let public = self.look_up(recorded, ReadCall::PublicKey)?;
            status.public_key_sha256 = fingerprint(&public);
            is_answered &= !matches!(public, Lookup::Unanswered);
        }
        Ok(is_answered)
    }

    /// After an outage or a refusal, the earlier target stands.
    fn update_alias_target(&self, status: &mut KeyStatus) -> Result<bool, Need> {
        let alias = self.alias();
        if let Some(unstored) = &self.facts.unstored_target {
            status.alias_target = Some(unstored.clone());
        }
        if self.key.spec.allowed_namespaces.is_none() && self.key.unreadable.is_none() {
            status.alias_target = None;
            return Ok(true);
        }
        if spec::check_alias(alias).is_err() {
            return Ok(true);
        }
        // Whoever can sign with the key can read its public half, even without kms:DescribeKey.
        let found = match self.look_up(alias, ReadCall::Describe)? {
            Lookup::Refused => self.look_up(alias, ReadCall::PublicKey)?,
            described => described,
        };
        let arn = match found {
            Lookup::Found(Reply::Key(key)) => &key.arn,
            Lookup::Found(Reply::PublicKey(key)) => &key.arn,
            Lookup::Found(_) | Lookup::Missing => {
                status.alias_target = None;
                return Ok(true);
            }
            Lookup::Refused => return Ok(true),
            Lookup::Unanswered => return Ok(false),
        };
        let key_id = kms::short_name(arn);
        let known = status
            .alias_target
            .take()
            .filter(|earlier| earlier.key_id.as_deref() == Some(key_id));
        if given(&status.key_id) == Some(key_id) {
            return Ok(true);
        }
        let target = status
            .alias_target
            .insert(known.unwrap_or_else(|| AliasTarget {
                key_id: Some(key_id.to_owned()),
                public_key_sha256: fingerprint(&found),
            }));
        if target.public_key_sha256.is_some() {
            return Ok(true);
        }
        let public = self.look_up(arn, ReadCall::PublicKey)?;
        target.public_key_sha256 = fingerprint(&public);
        Ok(!matches!(public, Lookup::Unanswered))
    }

    /// Tenants sign on the controller's identity, which may reach the key when the role cannot.
    fn look_up(&self, key_id: &str, read_call: ReadCall) -> Result<Lookup<'a>, Need> {
        let request = self.request(key_id, Call::Ask(read_call));
        let role = given(&self.key.spec.role_arn);
        let arn =
            role.map(|role| key_use::in_account_of(Some(role), request.region.as_deref(), key_id));
        let by_role = self.put(request.clone(), arn.is_none())?;
        let (Some(key_id), Lookup::Refused | Lookup::Unanswered) = (arn, &by_role) else {
            return Ok(by_role);
        };
        let request = Request {
            caller: Caller::Controller,
            key_id,
            ..request
        };
        Ok(match (self.put(request, true)?, by_role) {
            (Lookup::Refused, by_role) => by_role,
            (by_controller, _) => by_controller,
        })
    }

    fn put(&self, request: Request, is_by_controller: bool) -> Result<Lookup<'a>, Need> {
        Ok(match self.reply(request) {
            Ok(Reply::Empty) => Lookup::Missing,
            Ok(reply) => Lookup::Found(reply),
            Err(Halt::Needs(need)) => return Err(need),
            Err(Halt::Kms(error)) if error.class == Class::NotFound => Lookup::Missing,
            Err(Halt::Kms(error)) if error.class.is_transient() => Lookup::Unanswered,
            // When the controller's own credentials come back, they come back for tenants too.
            Err(Halt::Kms(error)) if error.class == Class::NoCredentials && is_by_controller => {
                Lookup::Unanswered
            }
            Err(Halt::Kms(_) | Halt::Creating(_) | Halt::Problem(_)) => Lookup::Refused,
        })
    }
}

fn fingerprint(lookup: &Lookup<'_>) -> Option<String> {
    match lookup {
        Lookup::Found(Reply::PublicKey(key)) => Some(Fingerprint::of(&key.der).to_string()),
        _ => None,
    }
}
