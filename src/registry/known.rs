//! The stored objects, and what is derived from them once instead of at every use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::admission::Admission;
use super::index::Index;
use crate::api::id::{Id, Kind};
use crate::api::key::AliasTarget;
use crate::api::stored::{Issuer, Key, SpecVersion, Stored, is_later_version};
use crate::authority::claim::Claim;
use crate::authority::key::AliasLookup;
use crate::authority::key_name::{KeyLookupState, KeyName};
use crate::authority::problem::Problem;
use crate::authority::tenancy::{key_use, lineage, policy};
use crate::pki::policy::Policy;

/// Where a version of an object came from, which decides whether it may replace the one we have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Newer than anything that we know, even with a lower version, as after a restore of etcd.
    FreshList,
    /// It lags our own writes.
    Watch,
    /// The API server's reply to us. The watch may be further on.
    Reply,
}

/// An object as it was and as it is.
type Replaced<T> = (Option<Arc<T>>, Option<Arc<T>>);
/// A value that holds for one spec of an object.
type ForSpec<T> = (SpecVersion, T);

/// The issuers and keys, with their indexes, policies and claims.
#[derive(Default)]
pub struct Known {
    pub issuers: BTreeMap<Id, Arc<Issuer>>,
    pub keys: BTreeMap<Id, Arc<Key>>,
    lookup_states: BTreeMap<Id, ForSpec<KeyLookupState>>,
    /// Claimed keys that are not in their KMSKey's status, as under a CRD that prunes them.
    pub unstored_targets: BTreeMap<Id, AliasTarget>,
    policies: BTreeMap<Id, ForSpec<Result<Arc<Policy>, Problem>>>,
    pub claims: BTreeMap<Id, Arc<Claim>>,
    pub dependents: Index<Id>,
    pub issuers_by_key: Index<KeyName>,
    pub keys_by_name: Index<KeyName>,
    pub claims_by_key: Index<KeyName>,
    pub uncertain_claims: BTreeSet<Id>,
    pub claims_awaiting_kms: BTreeSet<Id>,
    pub unresolved_issuers: BTreeSet<Id>,
    pub admission: Admission,
}

/// What a change to a claim means for others.
#[derive(Default)]
pub struct ClaimEffect {
    pub affected: Vec<Id>,
    pub was_uncertain: bool,
}

fn supersedes<Spec, Status: PartialEq>(
    new: Option<&Stored<Spec, Status>>,
    known: Option<&Stored<Spec, Status>>,
    source: Source,
) -> bool {
    let same_object = new
        .zip(known)
        .filter(|(new, known)| new.uid() == known.uid());
    let Some((new, known)) = same_object else {
        // A late reply must not bring back what has been deleted.
        return source != Source::Reply && (new.is_some() || known.is_some());
    };
    if new.metadata.resource_version == known.metadata.resource_version {
        // After a restore of etcd, a version is given out again for other contents.
        let differs = || new.was_edited_since(known) || new.status != known.status;
        return known.is_set_aside() || (source == Source::FreshList && differs());
    }
    source == Source::FreshList
        || is_later_version(
            &new.metadata.resource_version,
            &known.metadata.resource_version,
        )
}

fn put<T>(map: &mut BTreeMap<Id, T>, id: &Id, value: Option<T>) -> Option<T> {
    match value {
        Some(value) => map.insert(id.clone(), value),
        None => map.remove(id),
    }
}

fn mark(set: &mut BTreeSet<Id>, id: &Id, is_member: bool) {
    if is_member {
        set.insert(id.clone());
    } else {
        set.remove(id);
    }
}

impl Known {
    /// The issuers that changed: any that were set aside to make room, and then this one.
    pub fn set_issuer(
        &mut self,
        id: &Id,
        new: Option<Arc<Issuer>>,
        source: Source,
    ) -> Vec<(Id, Replaced<Issuer>)> {
        let known = self.issuers.get(id).map(Arc::as_ref);
        if !supersedes(new.as_deref(), known, source) {
            return Vec::new();
        }
        let mut changed = Vec::new();
        let after = match new {
            Some(new) if id.namespace.is_some() => self.admit(new, &mut changed),
            Some(new) => Some(new),
            None => {
                self.admission.remove(id);
                None
            }
        };
        if after.is_some() || self.issuers.contains_key(id) {
            changed.push(self.replace_issuer(id, after));
        }
        changed
    }

    /// As much of the issuer as there is room for.
    fn admit(
        &mut self,
        issuer: Arc<Issuer>,
        changed: &mut Vec<(Id, Replaced<Issuer>)>,
    ) -> Option<Arc<Issuer>> {
        let cost = self.admission.cost_of(&issuer);
        while let Err(full) = self.admission.check(&issuer, &cost)
            && let Some(id) = self.admission.who_gives_way(&issuer, &cost)
            && let Some(other) = self.issuers.get(&id).cloned()
        {
            let its_cost = self.admission.cost_of(&other);
            let rest = self.admission.set_aside(&other, its_cost, full);
            changed.push(self.replace_issuer(&id, rest.map(Arc::new)));
        }
        if let Err(full) = self.admission.check(&issuer, &cost) {
            return self.admission.set_aside(&issuer, cost, full).map(Arc::new);
        }
        self.admission.keep(&issuer, cost);
        Some(issuer)
    }

    fn replace_issuer(&mut self, id: &Id, after: Option<Arc<Issuer>>) -> (Id, Replaced<Issuer>) {
        let before = put(&mut self.issuers, id, after.clone());
        let (was, is) = (before.as_deref(), after.as_deref());
        self.dependents.update(id, was, is, lineage::dependencies);
        self.issuers_by_key
            .update(id, was, is, key_use::names_of_issuer);
        self.forget_if_replaced(id, was, is);
        (id.clone(), (before, after))
    }

    /// None if nothing changed.
    pub fn set_key(
        &mut self,
        id: &Id,
        after: Option<Arc<Key>>,
        source: Source,
    ) -> Option<Replaced<Key>> {
        if !supersedes(after.as_deref(), self.keys.get(id).map(Arc::as_ref), source) {
            return None;
        }
        let before = put(&mut self.keys, id, after.clone());
        let (was, is) = (before.as_deref(), after.as_deref());
        self.keys_by_name.update(id, was, is, key_use::names_of_key);
        self.forget_if_replaced(id, was, is);
        Some((before, after))
    }

    fn forget_if_replaced<Spec, Status>(
        &mut self,
        id: &Id,
        was: Option<&Stored<Spec, Status>>,
        is: Option<&Stored<Spec, Status>>,
    ) {
        let is_same = was
            .zip(is)
            .is_some_and(|(was, is)| was.uid() == is.uid() && !is.is_set_aside());
        if !is_same {
            self.lookup_states.remove(id);
            self.unstored_targets.remove(id);
        }
        if !is_same || was.map(Stored::spec_version) != is.map(Stored::spec_version) {
            self.policies.remove(id);
        }
    }

    fn is_current<Spec, Status>(&self, object: &Stored<Spec, Status>) -> bool {
        let issuer = self.issuers.get(&object.id);
        let issuer = issuer.map(|one| (one.uid(), one.spec_version(), one.set_aside));
        let key = self.keys.get(&object.id);
        let key = key.map(|one| (one.uid(), one.spec_version(), one.set_aside));
        issuer.or(key) == Some((object.uid(), object.spec_version(), object.set_aside))
    }

    pub fn set_lookup_state<Spec, Status>(
        &mut self,
        object: &Stored<Spec, Status>,
        lookup_state: KeyLookupState,
    ) {
        if self.is_current(object) {
            self.lookup_states
                .insert(object.id.clone(), (object.spec_version(), lookup_state));
        }
    }

    /// False if nothing changed.
    pub fn set_finding(&mut self, key: &Key, alias_lookup: AliasLookup) -> bool {
        let is_known = self.lookup_state(key) == alias_lookup.lookup_state
            && self.unstored_targets.get(&key.id) == alias_lookup.unstored_target.as_ref();
        if is_known || !self.is_current(key) {
            return false;
        }
        self.set_lookup_state(key, alias_lookup.lookup_state);
        put(
            &mut self.unstored_targets,
            &key.id,
            alias_lookup.unstored_target,
        );
        true
    }

    fn lookup_state<Spec, Status>(&self, object: &Stored<Spec, Status>) -> KeyLookupState {
        match self.lookup_states.get(&object.id) {
            Some((version, state)) if *version == object.spec_version() => *state,
            _ => KeyLookupState::NotYet,
        }
    }

    /// Compiled once for each spec, and shared by all the issuers below.
    pub fn policy(&mut self, issuer: &Issuer) -> Result<Arc<Policy>, Problem> {
        let (version, is_current) = (issuer.spec_version(), self.is_current(issuer));
        if is_current
            && let Some((compiled_for, policy)) = self.policies.get(&issuer.id)
            && *compiled_for == version
        {
            return policy.clone();
        }
        let policy = policy::read(issuer).map(Arc::new);
        if is_current {
            self.policies
                .insert(issuer.id.clone(), (version, policy.clone()));
        }
        policy
    }

    /// Derives again what depends on both an object and how KMS answered it.
    pub fn reconsider(&mut self, id: &Id) -> ClaimEffect {
        let issuer = self.issuers.get(id);
        let is_unresolved =
            issuer.is_some_and(|issuer| key_use::is_unresolved(issuer, self.lookup_state(issuer)));
        let claim = match id.kind {
            Kind::ClusterIssuer => {
                issuer.map(|issuer| Claim::of_cluster_issuer(issuer, self.lookup_state(issuer)))
            }
            Kind::Key => self.keys.get(id).and_then(|key| {
                Claim::of_key(key, self.lookup_state(key), self.unstored_targets.get(id))
            }),
            Kind::Issuer | Kind::Revocation => None,
        };
        mark(&mut self.unresolved_issuers, id, is_unresolved);
        if self.claims.get(id).map(Arc::as_ref) == claim.as_ref() {
            return ClaimEffect::default();
        }

        let after = claim.map(Arc::new);
        let before = put(&mut self.claims, id, after.clone());
        let (was, is) = (before.as_deref(), after.as_deref());
        self.claims_by_key.update(id, was, is, Claim::names);
        let is_uncertain = is.is_some_and(Claim::is_uncertain);
        mark(&mut self.uncertain_claims, id, is_uncertain);
        let awaits_kms = is.is_some_and(Claim::awaits_lookup);
        mark(&mut self.claims_awaiting_kms, id, awaits_kms);
        let names: Vec<_> = was.into_iter().chain(is).flat_map(Claim::names).collect();
        let users = self.issuers_by_key.find(&names).into_iter();
        ClaimEffect {
            affected: users
                .filter(|user| user.kind == Kind::Issuer)
                .cloned()
                .collect(),
            was_uncertain: was.is_some_and(Claim::is_uncertain),
        }
    }
}
