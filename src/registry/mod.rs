//! The issuers, keys, claims and signers known now. It announces each change to whoever has
//! subscribed, and knows none of them.

mod admission;
mod cost;
mod holds;
mod index;
mod inventory;
mod keyrings;
mod known;
mod ledgers;
mod mirror;
mod namespaces;
mod object;
mod outdated;
mod signer_cache;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::slice::from_ref;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

pub use self::holds::Hold;
pub use self::inventory::{COUNT_INTERVAL, Inventory, Trigger};
use self::known::Known;
pub use self::known::Source;
pub use self::mirror::follow;
pub use self::object::{Object, Store};
pub use self::signer_cache::{Availability, SignerCache};
use crate::api::crds::{CrdAge, MissingFields};
use crate::api::id::{Id, Kind};
use crate::api::inventory::RootHolds;
use crate::api::key::AliasTarget;
use crate::api::pod_apis::Obstacle;
use crate::api::request::ListedKind;
use crate::api::stored::{Issuer, Key, Stored};
use crate::authority::ca::certified::Certified;
use crate::authority::ca::saved::Summary;
use crate::authority::claim::Claim;
use crate::authority::directory::{CaCertificate, Directory};
use crate::authority::issuer::cached_signer::CachedSigner;
use crate::authority::key::AliasLookup;
use crate::authority::key_name::{KeyLookupState, KeyName};
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::policy::{Labels, Policy};
use crate::pki::time::Time;
use crate::signer::Signer;

/// After this, a claimant that KMS keeps waiting holds up only KMSIssuers that are new to their key.
const LONGEST_WAIT_FOR_CLAIMS: Duration = Duration::from_secs(10);

impl crate::runtime::queue::Key for Id {
    fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }
}

/// An object as it was and as it is.
pub struct Update<'a, T> {
    pub id: &'a Id,
    pub before: Option<&'a T>,
    pub after: Option<&'a T>,
    /// Its own controller made this change, and need not look at it again.
    pub is_own_write: bool,
}

/// What the registry tells its listeners.
pub enum Change<'a> {
    Issuer(Update<'a, Issuer>),
    Key(Update<'a, Key>),
    /// A claim on a key that this issuer uses has changed.
    Claim(&'a Id),
    /// A claimant has found its key, and no other has yet to look.
    ClaimsSettled,
    /// What `signer` gives for this issuer may be different now.
    Signer(&'a Id),
    /// What `signer_for_requests` gives may be different for any issuer, also one that does not exist.
    Lists,
    /// KMS refused a signature to this issuer.
    Refused(&'a Id),
    /// The count of this issuer's certificates calls for a reconcile.
    Certificates(&'a Id),
    /// A CRL of one of this issuer's keys has changed, or what keeps one from being published.
    Crl {
        issuer: &'a Id,
        /// It only follows an earlier CRL.
        is_routine: bool,
    },
    /// A ConfigMap that this issuer keeps was written or deleted.
    ConfigMap(&'a Id),
    Crds,
    /// This issuer's condition may be out of date, as when KMS signs for it again, or when we lose
    /// or gain access to namespaces' labels or to pods' requests.
    Condition(&'a Id),
}

type Listener = Box<dyn Fn(&Registry, &Change<'_>) + Send + Sync>;

/// What the controllers know of the cluster, and share with each other.
#[derive(Default)]
pub struct Registry {
    known: RwLock<Known>,
    signer_cache: SignerCache<Signer>,
    /// Why KMS refused each issuer a signature, if it did.
    refusals: Mutex<BTreeMap<Id, String>>,
    inventory: inventory::Shared,
    holds: holds::Holds,
    ledgers: Mutex<Arc<Ledgers>>,
    crl_copies_notes: Mutex<BTreeMap<Id, String>>,
    keyrings: RwLock<keyrings::Keyrings>,
    /// Only those that are outdated.
    crds: Mutex<BTreeMap<Kind, MissingFields>>,
    pod_obstacle: Mutex<Option<Obstacle>>,
    namespaces: RwLock<namespaces::Namespaces>,
    /// Objects that their controller is writing. The watch can show a write before its reply does.
    being_written: Mutex<HashSet<Id>>,
    /// Kinds whose watch broke, until they have been listed again. One that takes long has the reason.
    outdated: Mutex<BTreeMap<Kind, Option<String>>>,
    listeners: RwLock<Vec<Listener>>,
    loaded: tokio::sync::watch::Sender<BTreeSet<Kind>>,
    has_claims_awaiting_kms: tokio::sync::watch::Sender<bool>,
}

impl Registry {
    /// The listener runs inside the change, so it only queues work.
    pub fn subscribe(&self, listener: impl Fn(&Self, &Change<'_>) + Send + Sync + 'static) {
        self.listeners.write().push(Box::new(listener));
    }

    fn announce(&self, change: &Change<'_>) {
        for listener in self.listeners.read_recursive().iter() {
            listener(self, change);
        }
    }

    /// Nothing signs before this, since a claim on a key may still be on its way.
    pub async fn loaded(&self) {
        let mut loaded = self.loaded.subscribe();
        // Fails only if the sender is gone, and `self` holds it.
        let _ = loaded
            .wait_for(|kinds| kinds.len() == Kind::ESSENTIAL.len())
            .await;
    }

    pub fn any_issuer(&self, is_wanted: impl Fn(&Issuer) -> bool) -> bool {
        self.known.read().issuers.values().any(|one| is_wanted(one))
    }

    /// Of both kinds.
    pub fn issuers(&self) -> Vec<Arc<Issuer>> {
        self.known.read().issuers.values().cloned().collect()
    }

    /// At start-up, KMSIssuers also wait for the claims that were made while no controller ran.
    pub async fn claims_looked_up(&self) {
        self.loaded().await;
        let mut awaiting = self.has_claims_awaiting_kms.subscribe();
        let _ = tokio::time::timeout(LONGEST_WAIT_FOR_CLAIMS, awaiting.wait_for(|any| !any)).await;
    }

    pub fn key(&self, id: &Id) -> Option<Arc<Key>> {
        self.known.read().keys.get(id).cloned()
    }

    pub fn ids(&self, kind: Kind) -> Vec<Id> {
        let known = self.known.read();
        let all = known.issuers.keys().chain(known.keys.keys());
        all.filter(|id| id.kind == kind).cloned().collect()
    }

    /// The issuers that name or hold a key by one of these names.
    pub fn issuers_with_key(&self, names: &[KeyName]) -> Vec<Arc<Issuer>> {
        let known = self.known.read();
        known.issuers_by_key.look_up(names, &known.issuers)
    }

    /// The KMSKeys that have one of these names.
    pub fn keys_named(&self, names: &[KeyName]) -> Vec<Arc<Key>> {
        let known = self.known.read();
        known.keys_by_name.look_up(names, &known.keys)
    }

    /// An issuer that has yet to learn which key its alias names, and that is `wanted`.
    pub fn find_unresolved_issuer(&self, wanted: impl Fn(&Issuer) -> bool) -> Option<Id> {
        let known = self.known.read();
        let is_wanted = |id: &&Id| known.issuers.get(id).is_some_and(|issuer| wanted(issuer));
        known.unresolved_issuers.iter().find(is_wanted).cloned()
    }

    /// Whether an issuer that was set aside would fit now.
    pub fn has_room_for(&self, issuer: &Issuer) -> bool {
        self.known.read().admission.has_room_for(&issuer.id)
    }

    pub fn crd_age(&self, kind: Kind) -> CrdAge {
        let outdated = self.crds.lock();
        outdated.get(&kind).map_or(CrdAge::Current, |crd| crd.age)
    }

    /// False if nothing changed.
    pub fn set_outdated_crds(&self, outdated: BTreeMap<Kind, MissingFields>) -> bool {
        let is_news = std::mem::replace(&mut *self.crds.lock(), outdated.clone()) != outdated;
        if is_news {
            self.announce(&Change::Crds);
        }
        is_news
    }

    /// What keeps pods' requests from being answered at all, if anything.
    pub fn set_pod_obstacle(&self, obstacle: Option<Obstacle>) {
        if std::mem::replace(&mut *self.pod_obstacle.lock(), obstacle) != obstacle {
            self.review_conditions(|issuer| issuer.spec.pod_certificates.is_some());
        }
    }

    fn review_conditions(&self, is_affected: impl Fn(&Issuer) -> bool) {
        for issuer in self.issuers().iter().filter(|issuer| is_affected(issuer)) {
            self.announce(&Change::Condition(&issuer.id));
        }
    }

    /// None removes the issuer.
    pub fn set_issuer(&self, id: &Id, issuer: Option<Arc<Issuer>>, source: Source) {
        let changed = self.known.write().set_issuer(id, issuer, source);
        for (id, (before, after)) in &changed {
            // The signer holds the policy and chains, which an issuer that is set aside has not paid for.
            let is_kept = |issuer: &Arc<Issuer>| !issuer.is_set_aside();
            let has_gone =
                before.as_ref().is_some_and(is_kept) && !after.as_ref().is_some_and(is_kept);
            if has_gone || after.is_none() {
                self.signer_cache.forget(id);
                self.refusals.lock().remove(id);
                self.announce(&Change::Signer(id));
            }
            self.reconsider(id);
            self.note_certified(id, before.as_deref(), after.as_deref());
            self.holds.issuer_changed(id, after.is_some());
            self.inventory
                .issuer_changed(id, before.as_deref(), after.as_deref());
            self.announce(&Change::Issuer(self.update(id, before, after)));
        }
    }

    /// None removes the key.
    pub fn set_key(&self, id: &Id, key: Option<Arc<Key>>, source: Source) {
        let Some((before, after)) = self.known.write().set_key(id, key, source) else {
            return;
        };
        self.reconsider(id);
        self.announce(&Change::Key(self.update(id, &before, &after)));
    }

    fn update<'a, Spec, Status>(
        &self,
        id: &'a Id,
        before: &'a Option<Arc<Stored<Spec, Status>>>,
        after: &'a Option<Arc<Stored<Spec, Status>>>,
    ) -> Update<'a, Stored<Spec, Status>> {
        let (before, after) = (before.as_deref(), after.as_deref());
        let is_unedited = before
            .zip(after)
            .is_some_and(|(before, after)| !after.was_edited_since(before));
        Update {
            id,
            before,
            after,
            is_own_write: is_unedited && self.being_written.lock().contains(id),
        }
    }

    /// Records how KMS answered for the key that `object` names. Call it once the status is stored.
    pub fn set_lookup_state<Spec, Status>(
        &self,
        object: &Stored<Spec, Status>,
        lookup_state: KeyLookupState,
    ) {
        self.known.write().set_lookup_state(object, lookup_state);
        self.reconsider(&object.id);
    }

    /// Records what KMS has said of a KMSKey's alias, stored or not.
    pub fn set_finding(&self, key: &Key, alias_lookup: AliasLookup) {
        let is_news = self.known.write().set_finding(key, alias_lookup);
        if is_news {
            self.reconsider(&key.id);
        }
    }

    pub fn unstored_target(&self, id: &Id) -> Option<AliasTarget> {
        self.known.read().unstored_targets.get(id).cloned()
    }

    /// Brings the object's claim up to date, and tells only those whom that bears on.
    fn reconsider(&self, id: &Id) {
        let (effect, awaits_kms) = {
            let mut known = self.known.write();
            (known.reconsider(id), !known.claims_awaiting_kms.is_empty())
        };
        self.has_claims_awaiting_kms.send_replace(awaits_kms);
        for issuer in &effect.affected {
            self.announce(&Change::Claim(issuer));
            self.announce(&Change::Signer(issuer));
        }
        if effect.was_uncertain && !awaits_kms {
            self.announce(&Change::ClaimsSettled);
        }
    }

    /// An edit, such as a tighter policy, or a claim on its key stops a signer the moment that we see it.
    pub fn signer(&self, id: &Id) -> Availability<Signer> {
        self.signer_cache.find(id, self)
    }

    pub fn set_signer(&self, id: &Id, cached: CachedSigner<Signer>) {
        if cached.signer.is_err() {
            self.refusals.lock().remove(id);
        }
        if self.signer_cache.set(id, cached, self) {
            self.announce(&Change::Signer(id));
        }
    }

    /// Only a request finds out that a key may be read but not signed with. The first refusal
    /// stands, so that a message that varies does not churn the issuer's status.
    pub fn note_refusal(&self, issuer: &Id, why: impl ToString) {
        let (id, why) = (issuer.clone(), why.to_string());
        self.refusals.lock().entry(id).or_insert(why);
        self.announce(&Change::Refused(issuer));
    }

    pub fn clear_refusal(&self, issuer: &Id) {
        if self.refusals.lock().remove(issuer).is_some() {
            self.announce(&Change::Condition(issuer));
        }
    }

    pub fn refusal(&self, issuer: &Id) -> Option<String> {
        self.refusals.lock().get(issuer).cloned()
    }
}

impl Directory for Registry {
    fn issuer(&self, id: &Id) -> Option<Arc<Issuer>> {
        self.known.read().issuers.get(id).cloned()
    }

    fn dependents(&self, id: &Id) -> Vec<Arc<Issuer>> {
        let known = self.known.read();
        known.dependents.look_up(from_ref(id), &known.issuers)
    }

    fn policy(&self, issuer: &Issuer) -> Result<Arc<Policy>, Problem> {
        self.known.write().policy(issuer)
    }

    fn is_making_key(&self, alias: &str) -> bool {
        let keys = self.keys_named(&[KeyName::of(alias)]);
        keys.iter().any(|key| !key.was_ready() && !key.is_stalled())
    }

    fn is_imported(&self, key: Fingerprint) -> bool {
        let keys = self.keys_named(&[KeyName::PublicKey(key)]);
        keys.iter().any(|key| key.status.imported == Some(true))
    }

    fn are_namespaces_forbidden(&self) -> bool {
        self.namespaces.read().is_forbidden
    }

    fn labels(&self, namespace: &str) -> Option<Arc<Labels>> {
        let known = self.namespaces.read();
        known.labels.get(namespace).filter(|_| !known.is_forbidden)
    }

    fn is_forbidden(&self, list: ListedKind) -> bool {
        self.inventory.forbidden.lock().contains(&list)
    }

    fn crd_keeps(&self, kind: Kind, field: &str) -> bool {
        let outdated = self.crds.lock();
        outdated.get(&kind).is_none_or(|crd| crd.keeps(field))
    }

    fn pod_obstacle(&self) -> Option<Obstacle> {
        *self.pod_obstacle.lock()
    }

    fn ledgers(&self) -> Arc<Ledgers> {
        self.ledgers.lock().clone()
    }

    fn certificates_of_cas(&self, cas: &[Certificate]) -> Vec<CaCertificate> {
        self.inventory().certificates_of_cas(cas)
    }

    fn crl_copies_note(&self, issuer: &Id) -> Option<String> {
        self.crl_copies_notes.lock().get(issuer).cloned()
    }

    fn saved_keyring(&self, issuer: &Id) -> Option<Arc<Summary>> {
        self.keyrings.read().saved.get(issuer).cloned()
    }

    fn certifications(&self, key: Fingerprint) -> Vec<(Id, Certified)> {
        self.keyrings.read().certifications(key)
    }

    fn wanted_holds(&self, issuer: &Id) -> RootHolds {
        let wanted = self.holds.wanted.lock();
        wanted.get(issuer).cloned().unwrap_or_default()
    }

    fn held_until(&self, root: &Certificate) -> Option<Time> {
        let known = self.known.read();
        let stored = known.issuers.values();
        let stored = stored.filter_map(|issuer| issuer.status.root_holds.as_ref());
        let running = stored.filter(|holds| !holds.roots.is_empty());
        running.filter_map(|holds| holds.until(root)).max()
    }

    fn claims_on(&self, names: &[KeyName]) -> Vec<Arc<Claim>> {
        let known = self.known.read();
        known.claims_by_key.look_up(names, &known.claims)
    }

    fn find_uncertain_claim(&self, wanted: &dyn Fn(&Claim) -> bool) -> Option<Arc<Claim>> {
        let known = self.known.read();
        let ids = known.uncertain_claims.iter();
        let mut claims = ids.filter_map(|id| known.claims.get(id));
        claims.find(|claim| wanted(claim)).cloned()
    }
}

#[cfg(test)]
mod tests;
