//! A KMS and a cluster in memory, for tests of the planner. The KMS refuses what AWS refuses, and
//! hides what is new for a while.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::*;
use crate::api::crds::CrdAge;
use crate::api::id::{Id, Kind};
use crate::authority::testing::stored;
use crate::kms::{Class, KeyState, NewKey, PublicKey};

pub const HOME: &str = "eu-west-1";
pub const ALIAS: &str = "alias/ca";
pub const P256: &str = "ECC_NIST_P256";
pub const DEFAULT_POLICY: &str = "default";
pub const SETTLE_TIME: Duration = Duration::from_secs(180);

#[derive(Clone, Debug)]
pub struct ModelKey {
    pub info: KeyInfo,
    pub policy: String,
    pub tags: BTreeMap<String, String>,
    pub is_ours: bool,
    visible_at: Time,
    tags_visible_at: Time,
}

impl ModelKey {
    pub fn region(&self) -> &str {
        kms::region_of(&self.info.arn).unwrap()
    }

    pub fn is_scheduled(&self) -> bool {
        matches!(self.info.state, KeyState::PendingDeletion { .. })
    }
}

#[derive(Debug)]
pub struct Kms {
    pub keys: Vec<ModelKey>,
    /// By region and name: the index of its key, and when it shows.
    pub aliases: BTreeMap<(String, String), (usize, Time)>,
    pub now: Time,
    pub hides_for: Duration,
    pub hides_tags_for: Duration,
}

impl Kms {
    fn add(&mut self, id: &str, region: &str, new: &NewKey, is_ours: bool) -> usize {
        let arn = |region| format!("arn:aws:kms:{region}:111122223333:key/{id}");
        let info = KeyInfo {
            id: id.to_owned(),
            arn: arn(region),
            spec: new.spec.clone(),
            usage: "SIGN_VERIFY".to_owned(),
            state: KeyState::Enabled,
            is_imported: false,
            made_at: Some(self.now.unix()),
            description: new.description.clone().unwrap_or_default(),
            primary_arn: id.starts_with("mrk-").then(|| arn(HOME)),
        };
        self.keys.push(ModelKey {
            info,
            policy: new.policy.as_deref().unwrap_or(DEFAULT_POLICY).to_owned(),
            tags: new.tags.clone(),
            is_ours,
            tags_visible_at: self.now.plus(self.hides_tags_for),
            visible_at: if is_ours {
                self.now.plus(self.hides_for)
            } else {
                self.now
            },
        });
        self.keys.len() - 1
    }

    /// Someone else makes a key or a replica, unless it exists, and points the alias at it.
    pub fn add_theirs(&mut self, id: &str, region: &str, alias: &str) -> usize {
        let new = NewKey {
            spec: P256.to_owned(),
            description: None,
            policy: Some("theirs".to_owned()),
            tags: BTreeMap::new(),
        };
        let index = self
            .position(region, id)
            .unwrap_or_else(|| self.add(id, region, &new, false));
        self.aliases
            .insert((region.to_owned(), alias.to_owned()), (index, self.now));
        index
    }

    fn position(&self, region: &str, id: &str) -> Option<usize> {
        self.keys
            .iter()
            .position(|key| key.region() == region && key.info.id == id)
    }

    pub fn find(&self, region: &str, key_id: &str) -> Option<usize> {
        let name = kms::short_name(key_id);
        let alias = self.aliases.get(&(region.to_owned(), name.to_owned()));
        let aliased = alias
            .filter(|(_, visible_at)| *visible_at <= self.now)
            .map(|(index, _)| *index);
        aliased
            .or(self.position(region, name))
            .filter(|index| self.keys[*index].visible_at <= self.now)
    }

    fn perform(&mut self, request: &Request) -> Result<Reply, Class> {
        let region = request.region.as_deref().unwrap();
        let found = self.find(region, &request.key_id).ok_or(Class::NotFound);
        match &request.call {
            Call::Ask(read_call) => {
                self.answer(region, found.map(|index| &self.keys[index]), read_call)
            }
            Call::Change(change) => self.apply(region, found, change),
        }
    }

    fn answer(
        &self,
        region: &str,
        key: Result<&ModelKey, Class>,
        read_call: &ReadCall,
    ) -> Result<Reply, Class> {
        let describe =
            |key: Option<&ModelKey>| key.map_or(Reply::Empty, |key| Reply::Key(key.info.clone()));
        Ok(match read_call {
            ReadCall::Describe => describe(key.ok()),
            ReadCall::Probe if key?.info.state != KeyState::Enabled => return Err(Class::Refused),
            ReadCall::Probe => describe(Some(key?)),
            ReadCall::PublicKey if key?.is_scheduled() => {
                return Err(Class::Refused);
            }
            ReadCall::PublicKey => {
                let KeyInfo {
                    id,
                    arn,
                    spec,
                    usage,
                    ..
                } = key?.info.clone();
                Reply::PublicKey(PublicKey {
                    outage: None,
                    arn,
                    der: id.into_bytes(),
                    spec,
                    usage,
                })
            }
            ReadCall::Policy => Reply::Policy(key?.policy.clone()),
            ReadCall::HasTag { .. } if key?.tags_visible_at > self.now => Reply::Empty,
            ReadCall::HasTag { tag, value } if key?.tags.get(*tag) == Some(value) => Reply::HasTag,
            ReadCall::HasTag { .. } => Reply::Empty,
            ReadCall::FindTagged { tag, value, .. } => describe(self.keys.iter().find(|key| {
                key.region() == region
                    && key.visible_at.max(key.tags_visible_at) <= self.now
                    && key.tags.get(*tag) == Some(value)
            })),
        })
    }

    fn apply(
        &mut self,
        region: &str,
        found: Result<usize, Class>,
        change: &Change,
    ) -> Result<Reply, Class> {
        let live = found.and_then(|index| {
            (!self.keys[index].is_scheduled())
                .then_some(index)
                .ok_or(Class::Refused)
        });
        match change {
            Change::CreateKey { key, multi_region } => {
                let id = format!(
                    "{}{}",
                    if *multi_region { "mrk-" } else { "" },
                    self.keys.len()
                );
                let made = self.add(&id, region, key, true);
                return Ok(Reply::Key(self.keys[made].info.clone()));
            }
            Change::Replicate { key, region } => {
                let primary = self.keys[live?].info.clone();
                primary.primary_arn.ok_or(Class::Invalid)?;
                if self.position(region, &primary.id).is_some() {
                    return Err(Class::AlreadyExists);
                }
                let made = self.add(&primary.id, region, key, true);
                return Ok(Reply::Key(self.keys[made].info.clone()));
            }
            Change::CreateAlias(alias) => {
                let (name, target) = ((region.to_owned(), alias.clone()), live?);
                if self.aliases.contains_key(&name) {
                    return Err(Class::AlreadyExists);
                }
                self.aliases
                    .insert(name, (target, self.now.plus(self.hides_for)));
            }
            Change::DeleteAlias(alias) => {
                self.aliases.remove(&(region.to_owned(), alias.clone()));
            }
            Change::SetDescription(text) => self.keys[live?].info.description = text.clone(),
            Change::SetPolicy(policy) => self.keys[found?].policy = policy.clone(),
            Change::Tag(tags) => self.keys[live?].tags.extend(tags.clone()),
            Change::Untag(tags) => self.keys[live?].tags.retain(|tag, _| !tags.contains(tag)),
            Change::ScheduleDeletion { .. } => {
                self.keys[live?].info.state = KeyState::PendingDeletion { unix_time: None }
            }
        }
        Ok(Reply::Empty)
    }
}

/// The issuers around the KMSKey.
#[derive(Debug, Default)]
pub struct Issuers {
    pub use_the_key: bool,
    pub are_unresolved: bool,
}

impl OtherObjects for Issuers {
    fn users(&self, _: &Key) -> Vec<Id> {
        Vec::from_iter(
            self.use_the_key
                .then(|| Id::new(Kind::ClusterIssuer, None, "user")),
        )
    }

    fn is_known_by_id(&self, _: &Key) -> bool {
        self.use_the_key
    }

    fn unresolved_issuer(&self, _: &str) -> Option<Id> {
        self.are_unresolved
            .then(|| Id::new(Kind::ClusterIssuer, None, "unresolved"))
    }

    fn sharer(&self, _: &Key) -> Option<Id> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    Refused(Class),
    ReplyLost,
}

/// One reconcile of the controller.
pub struct Reconcile {
    pub key: Arc<Key>,
    pub facts: Facts,
}

pub struct World {
    pub kms: Kms,
    pub issuers: Issuers,
    pub alias_holder: Option<Id>,
    pub has_outdated_crds: bool,
    /// Every version of the KMSKey, the current one last.
    pub versions: Vec<Arc<Key>>,
    pub is_gone: bool,
    /// Each call that reached KMS, whatever came of it.
    pub calls: Vec<Request>,
    pub api_calls: usize,
    pub notes: Vec<&'static str>,
}

impl World {
    pub fn new(mut spec: Value) -> Self {
        let fields = spec.as_object_mut().unwrap();
        fields.entry("aliasName").or_insert(ALIAS.into());
        fields.entry("customerMasterKeySpec").or_insert(P256.into());
        Self {
            kms: Kms {
                keys: Vec::new(),
                aliases: BTreeMap::new(),
                now: Time::from_unix(1_800_000_000),
                hides_for: Duration::ZERO,
                hides_tags_for: Duration::ZERO,
            },
            issuers: Issuers::default(),
            alias_holder: None,
            has_outdated_crds: false,
            versions: vec![Arc::new(stored("KMSKey", "ca", spec, json!({})))],
            is_gone: false,
            calls: Vec::new(),
            api_calls: 0,
            notes: Vec::new(),
        }
    }

    pub fn key(&self) -> Arc<Key> {
        self.versions.last().unwrap().clone()
    }

    pub fn write(&mut self, change: impl FnOnce(&mut Key)) {
        let mut key = Key::clone(&self.key());
        change(&mut key);
        key.conditions = key.status.conditions.clone();
        self.versions.push(Arc::new(key));
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut crate::api::key::KeySpec)) {
        self.write(|key| {
            change(&mut key.spec);
            *key.metadata.generation.get_or_insert(0) += 1;
        });
    }

    pub fn delete(&mut self) {
        self.edit(|_| {});
        self.write(|key| {
            key.metadata.deletion_timestamp =
                serde_json::from_value(json!("2027-01-01T00:00:00Z")).unwrap()
        });
        self.is_gone |= self.key().metadata.finalizers.is_none();
    }

    pub fn begin(&self, key: Arc<Key>) -> Reconcile {
        let settings = Settings {
            default_region: Some(HOME.to_owned()),
            settle_time: SETTLE_TIME,
            crds: if self.has_outdated_crds {
                CrdAge::GoIssuers
            } else {
                CrdAge::Current
            },
        };
        Reconcile {
            key,
            facts: Facts::new(settings, None, self.kms.now),
        }
    }

    pub fn plan(&self, reconcile: &Reconcile) -> Step {
        plan(
            &reconcile.key,
            &reconcile.facts,
            &self.issuers,
            self.kms.now,
        )
    }

    pub fn call(&mut self, reconcile: &mut Reconcile, request: Request, mishap: Option<Mishap>) {
        let answer = match mishap {
            None => self.kms.perform(&request),
            Some(Mishap::Refused(class)) => Err(class),
            Some(Mishap::ReplyLost) => self.kms.perform(&request).and(Err(Class::Unavailable)),
        };
        self.calls.push(request.clone());
        reconcile
            .facts
            .kms_answered(request, answer.map_err(KmsError::of_class));
    }

    /// Does what the controller and the API server do. False once the reconcile is over.
    pub fn carry_out(
        &mut self,
        reconcile: &mut Reconcile,
        step: Step,
        mishap: &mut dyn FnMut(&Request) -> Option<Mishap>,
    ) -> bool {
        let is_current = Arc::ptr_eq(&reconcile.key, &self.key());
        match step {
            Step::Call(mut requests) => {
                let request = requests.remove(0);
                let mishap = mishap(&request);
                self.call(reconcile, request, mishap);
                return true;
            }
            Step::ReserveAlias => {
                reconcile.facts.alias_is_held_by(self.alias_holder.clone());
                return true;
            }
            _ if self.is_gone => return false,
            Step::AddFinalizer | Step::RemoveFinalizer(_) if !is_current => return false,
            Step::Store { write, .. } | Step::Finish { write, .. }
                if write.only_if_unchanged && !is_current =>
            {
                return false;
            }
            Step::Report(_) => return false,
            Step::Reread => {}
            Step::AddFinalizer => {
                self.write(|key| key.metadata.finalizers = Some(vec![FINALIZER.to_owned()]))
            }
            Step::RemoveFinalizer(notes) => {
                self.notes.extend(notes.iter().map(|note| note.reason));
                self.is_gone = true;
                return false;
            }
            Step::Store { write, attempts } => {
                reconcile
                    .facts
                    .status_was_stored(&write.status, &write.status, attempts);
                self.store(write);
            }
            Step::Finish { write, .. } => {
                self.api_calls += usize::from(write.status != reconcile.key.status);
                self.store(write);
                return false;
            }
        }
        self.api_calls += 1;
        reconcile.facts.object_was_read();
        let before = std::mem::replace(&mut reconcile.key, self.key());
        before.metadata.generation == reconcile.key.metadata.generation
    }

    fn store(&mut self, write: Write) {
        self.notes
            .extend(write.notes.iter().map(|note| note.reason));
        self.write(|key| key.status = write.status);
    }

    /// Runs one whole reconcile, and gives the reason that `Ready` then has.
    pub fn pass_with(&mut self, mut mishap: impl FnMut(&Request) -> Option<Mishap>) -> String {
        let mut reconcile = self.begin(self.key());
        for _ in 0..200 {
            let step = self.plan(&reconcile);
            if !self.carry_out(&mut reconcile, step, &mut mishap) {
                return self
                    .key()
                    .ready()
                    .and_then(|ready| ready.reason.clone())
                    .unwrap_or_default();
            }
        }
        panic!("the pass does not end: {:?}", self.plan(&reconcile));
    }

    pub fn reconcile(&mut self) -> String {
        self.pass_with(|_| None)
    }

    pub fn wait(&mut self, time: Duration) {
        self.kms.now = self.kms.now.plus(time);
    }
}
