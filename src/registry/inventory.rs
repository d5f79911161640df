//! The certificates that our issuers have given out: fed by the watches, scanned now and then, and
//! read by the issuers' planner and by whoever works through the lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Availability, Change, Registry};
use crate::api::certificate::{CertificateObject, TlsSecret};
use crate::api::id::Id;
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::request::{ListedKind, RequestKind, RequestObject};
use crate::api::stored::Issuer;
use crate::authority::directory::{CaCertificate, Directory};
use crate::authority::inventory::cache::CertificateCache;
use crate::authority::inventory::counts::{Counts, CountsState};
use crate::authority::inventory::leaf::{Leaf, Reader};
use crate::authority::inventory::outdated::{CaId, Outdated};
use crate::authority::inventory::reissue::queue::{Moment, ReissueQueue};
use crate::authority::inventory::scan::{Due, Scanner};
use crate::authority::inventory::tracked::{Reply, Tracked};
use crate::authority::inventory::{CertificateName, issuer_named};
use crate::authority::revocation::check::KnownCertificate;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::runtime::clock::now;
use crate::signer::Issued;

/// Between two writes of an issuer's counts.
pub const COUNT_INTERVAL: Duration = Duration::from_secs(5);

/// What the lines count their moments from.
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// What the registry stores for `Inventory`. Its locks are taken before the registry's own, never after.
#[derive(Default)]
pub(super) struct Shared {
    state: Mutex<State>,
    reader: Mutex<Reader>,
    /// What the API server does not let us list or watch. It may be locked at any time.
    pub(super) forbidden: Mutex<BTreeSet<ListedKind>>,
    /// When each issuer's counts were last seen to change.
    counted_at: Mutex<HashMap<Id, Instant>>,
    changed: Notify,
    has_due: Notify,
    has_unread: Notify,
}

#[derive(Default)]
struct State {
    cache: CertificateCache,
    /// None until the lists are whole and scanned.
    all_counted: Option<BTreeMap<Id, Counts>>,
    roots_in_cluster: Arc<BTreeSet<CaId>>,
    /// By the issuer whose pace applies.
    due: BTreeMap<Id, ReissueQueue<Due>>,
    unread: ReissueQueue<Arc<str>>,
}

/// The part of the registry that knows the certificates.
#[derive(Clone, Copy)]
pub struct Inventory<'a> {
    registry: &'a Registry,
    shared: &'a Shared,
}

/// A Certificate whose turn has come to be issued again.
pub struct Trigger {
    pub certificate: CertificateName,
    pub issuer: Id,
    pub version: Box<str>,
    pub generation: Option<i64>,
    pub why: Outdated,
}

/// A Certificate whose turn has come to have its Secret read.
pub struct Unread {
    pub certificate: CertificateName,
    pub secret: Box<str>,
    issuer: Id,
    contents: u64,
}

impl Shared {
    pub(super) fn issuer_changed(&self, id: &Id, before: Option<&Issuer>, after: Option<&Issuer>) {
        let counts = |issuer: &Issuer| issuer.status.certificates;
        if before.is_some() && before.and_then(counts) != after.and_then(counts) {
            self.counted_at.lock().insert(id.clone(), Instant::now());
        }
        self.changed.notify_one();
    }
}

impl State {
    fn begin_list(&mut self, list: ListedKind) {
        self.cache.begin_list(list);
        self.all_counted = None;
    }
}

impl Registry {
    pub fn inventory(&self) -> Inventory<'_> {
        Inventory {
            registry: self,
            shared: &self.inventory,
        }
    }
}

impl Inventory<'_> {
    /// `change` says whether it changed anything.
    fn update(self, change: impl FnOnce(&mut State) -> bool) {
        if change(&mut self.shared.state.lock()) {
            self.ask_for_scan();
        }
    }

    fn always_update(self, change: impl FnOnce(&mut State)) {
        change(&mut self.shared.state.lock());
        self.ask_for_scan();
    }

    pub fn ask_for_scan(self) {
        self.shared.changed.notify_one();
    }

    pub async fn wants_scan(self) {
        self.shared.changed.notified().await;
    }

    /// Before its request's status is written.
    pub fn expect(self, issued: &Issued) {
        let mut reader = self.shared.reader.lock();
        reader.expect(
            &issued.chain_pem,
            &issued.leaf,
            issued.chain().certificate(),
        );
    }

    pub fn see_request(self, kind: RequestKind, event: &Event<RequestObject>) {
        match event {
            Event::Init => self.always_update(|state| state.begin_list(kind.into())),
            Event::InitDone => self.always_update(|state| state.cache.end_list(kind.into())),
            Event::Delete(object) => {
                self.update(|state| state.cache.remove_request(&object.metadata));
            }
            Event::InitApply(object) | Event::Apply(object) => drop(self.add_request(kind, object)),
        }
    }

    fn add_request(self, kind: RequestKind, object: &RequestObject) -> Option<()> {
        let metadata = &object.metadata;
        let spec = object.spec.as_ref()?;
        let status = object.status.as_ref()?;
        let chain = status.certificate.as_deref()?;
        let issuer = match kind {
            RequestKind::CertManager => {
                issuer_named(&spec.issuer_ref, metadata.namespace.as_deref())
            }
            RequestKind::Kubernetes | RequestKind::Pod(_) => {
                issuer_of_signer(&spec.signer_name)?.ok()
            }
        }?;
        if self.shared.state.lock().cache.keep_request(metadata) {
            return None;
        }
        let ca = status.ca.as_deref();
        let leaf = self.shared.reader.lock().read(
            issuer,
            metadata.namespace.as_deref(),
            chain,
            ca,
            self.registry,
        )?;
        self.always_update(|state| {
            state
                .cache
                .add_request(kind.into(), metadata, leaf, self.registry);
        });
        Some(())
    }

    pub fn see_certificate(self, event: &Event<CertificateObject>) {
        let put = |object, was_listed| {
            self.update(|state| {
                state
                    .cache
                    .put_certificate(object, was_listed, self.registry, now())
            });
        };
        match event {
            Event::Init => self.always_update(|state| state.begin_list(ListedKind::Certificates)),
            Event::InitDone => {
                self.always_update(|state| state.cache.end_list(ListedKind::Certificates));
            }
            Event::InitApply(object) => put(object, true),
            Event::Apply(object) => put(object, false),
            Event::Delete(object) => {
                self.update(|state| state.cache.remove_certificate(&object.metadata));
            }
        }
    }

    /// Wakes every issuer if that is news, since each says so in its condition.
    pub fn set_forbidden(self, list: ListedKind, is_forbidden: bool) {
        let is_news = match is_forbidden {
            true => self.shared.forbidden.lock().insert(list),
            false => self.shared.forbidden.lock().remove(&list),
        };
        if is_news {
            self.always_update(|state| state.all_counted = None);
            for issuer in self.registry.issuers() {
                self.announce(&issuer.id);
            }
        }
    }

    fn may_not_list(self) -> bool {
        self.registry.is_forbidden(ListedKind::Certificates)
    }

    /// Brings the counts and the lines up to date. Gives the time until which they hold if nothing changes.
    pub fn scan(self, scanner: &mut Scanner) -> Option<Time> {
        let recent = |_: &Id, at: &mut Instant| at.elapsed() < COUNT_INTERVAL;
        self.shared.counted_at.lock().retain(recent);
        let state = &mut *self.shared.state.lock();
        if !state.cache.is_whole() || self.may_not_list() {
            return None;
        }
        let can_sign = |id: &Id| self.can_sign(id);
        let rotating = self.rotating();
        let scan = scanner.scan(&mut state.cache, self.registry, &can_sign, &rotating, now());
        state.all_counted = Some(scan.all_counted);
        state.roots_in_cluster = Arc::new(scan.roots_in_cluster);
        state.unread.waiting = scan.unread;
        state.due.retain(|_, line| {
            line.waiting.clear();
            !line.is_idle(START.elapsed())
        });
        for (id, waiting) in scan.due {
            state.due.entry(id).or_default().waiting = waiting;
        }
        self.shared.has_due.notify_one();
        self.shared.has_unread.notify_one();
        scan.good_until
    }

    /// The certificates with these serials. Anyone can make a certificate with any serial, under a CA of their own.
    pub fn find(self, serials: &BTreeSet<Serial>) -> Vec<(Serial, KnownCertificate)> {
        let cache = &self.shared.state.lock().cache;
        let all = cache.leaves().filter_map(Leaf::known_certificate);
        all.filter(|(serial, _)| serials.contains(serial)).collect()
    }

    /// The certificates for these CAs' keys, each once.
    pub fn certificates_of_cas(self, cas: &[Certificate]) -> Vec<CaCertificate> {
        let with_key = |ca: &Certificate| (CrlId::of(ca), KeyMark::of(&ca.key));
        let by_id: BTreeMap<_, _> = cas.iter().map(with_key).collect();
        let keys: BTreeSet<_> = by_id.values().copied().collect();
        let mut found = BTreeMap::new();
        for leaf in self.shared.state.lock().cache.leaves() {
            let certificates =
                leaf.certificates(|id| Some(*by_id.range(id.with_same_key_and_name()).next()?.1));
            for one in certificates.filter(|one| keys.contains(&one.key)) {
                found.insert((one.signer, one.serial, one.not_after), one);
            }
        }
        found.into_values().collect()
    }

    /// Once the lists are whole, or cannot be had.
    pub async fn scanned(self) {
        let is_over = |state: &State| state.all_counted.is_some() || self.may_not_list();
        while !is_over(&self.shared.state.lock()) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// False if there is no such Certificate, as far as the watch has shown.
    pub fn certificate_is(self, name: &CertificateName, wanted: impl Fn(&Tracked) -> bool) -> bool {
        let cache = &mut self.shared.state.lock().cache;
        cache.certificate(name).is_some_and(|found| wanted(found))
    }

    fn rotating(self) -> Vec<Id> {
        let known = self.registry.known.read();
        let all = known.issuers.values();
        let rotating = all.filter(|issuer| issuer.status.rotation.is_some());
        rotating.map(|issuer| issuer.id.clone()).collect()
    }

    fn can_sign(self, id: &Id) -> bool {
        matches!(self.registry.signer(id), Availability::Ready(_))
    }

    /// What the issuer's planner is to go by now.
    pub fn counts_state(self, id: &Id) -> CountsState {
        let is_too_soon = self.counts_rest_until(id).is_some();
        let state = self.shared.state.lock();
        match &state.all_counted {
            Some(all) => {
                let mut counted = all.get(id).cloned().unwrap_or_default();
                counted.withholds_counts |= is_too_soon;
                counted.roots_in_cluster = state.roots_in_cluster.clone();
                CountsState::Whole(counted)
            }
            None if self.may_not_list() => CountsState::Forbidden,
            None => CountsState::Loading,
        }
    }

    /// None if its counts may be written now.
    pub fn counts_rest_until(self, id: &Id) -> Option<Instant> {
        let written = self.shared.counted_at.lock().get(id).copied();
        Some(written? + COUNT_INTERVAL).filter(|until| Instant::now() < *until)
    }

    pub fn announce(self, id: &Id) {
        self.registry.announce(&Change::Certificates(id));
    }

    /// Safe to cancel. Each must be followed by `end_trigger`.
    pub async fn next_trigger(self) -> Trigger {
        wait_for_turn(&self.shared.has_due, |moment| self.take_trigger(moment)).await
    }

    fn take_trigger(self, moment: Moment) -> Result<Trigger, Option<Moment>> {
        let State { cache, due, .. } = &mut *self.shared.state.lock();
        loop {
            let lines = due.iter_mut();
            let waiting = lines.filter_map(|(id, line)| Some((line.next_turn(moment)?, id, line)));
            let (turn, id, line) = waiting.min_by_key(|(turn, ..)| *turn).ok_or(None)?;
            if turn > moment {
                return Err(Some(turn));
            }
            let pacer = self.registry.issuer(id);
            let is_still_set = pacer.is_some_and(|issuer| issuer.spec.reissue.is_some());
            let taken = line.take(moment, |namespace, due: Due| {
                let certificate = CertificateName {
                    namespace,
                    name: due.name,
                };
                let tracked = cache.certificate(&certificate).filter(|tracked| {
                    (due.why.is_urgent() || (is_still_set && tracked.may_renew(now())))
                        && tracked.contents == due.contents
                        && tracked.due_at(due.change).is_some_and(|time| time <= now())
                        && self.can_sign(&tracked.issuer)
                })?;
                tracked.begin_attempt(due.change, now());
                Some(Trigger {
                    certificate,
                    issuer: tracked.issuer.clone(),
                    version: tracked.version.clone(),
                    generation: tracked.generation,
                    why: due.why,
                })
            });
            if let Some(trigger) = taken {
                return Ok(trigger);
            }
        }
    }

    pub fn end_trigger(self, trigger: &Trigger, reply: Reply) {
        self.always_update(|state| {
            if let Some(tracked) = state.cache.certificate(&trigger.certificate) {
                tracked.end_attempt(reply);
            }
        });
    }

    /// Each must be followed by `end_read`, before the next.
    pub async fn next_unread(self) -> Unread {
        let take = |moment| {
            let State { cache, unread, .. } = &mut *self.shared.state.lock();
            let taken = unread.take(moment, |namespace, name| {
                let certificate = CertificateName { namespace, name };
                let tracked = cache.certificate(&certificate)?;
                tracked.pending_read.filter(|read| read.read_at <= now())?;
                Some(Unread {
                    certificate,
                    secret: tracked.secret.clone(),
                    issuer: tracked.issuer.clone(),
                    contents: tracked.contents,
                })
            });
            taken.ok_or_else(|| unread.next_turn(moment))
        };
        wait_for_turn(&self.shared.has_unread, take).await
    }

    /// None if the read failed. A Secret that is missing is an empty one.
    pub fn end_read(self, unread: &Unread, secret: Option<TlsSecret>) {
        let leaf = secret.map(|secret| {
            let mut reader = self.shared.reader.lock();
            reader.read_secret(secret, &unread.certificate, &unread.issuer, self.registry)
        });
        self.always_update(|state| {
            let tracked = state.cache.certificate(&unread.certificate);
            let same =
                tracked.filter(|now| now.contents == unread.contents && now.pending_read.is_some());
            match (same, leaf) {
                (Some(_), Some(leaf)) => {
                    state.cache.learn(&unread.certificate, leaf, self.registry)
                }
                (Some(tracked), None) => tracked.fail_to_read(now()),
                (None, _) => {}
            }
        });
    }
}

/// `take` fails with the time of the next turn, if anyone waits.
async fn wait_for_turn<T>(
    refilled: &Notify,
    take: impl Fn(Moment) -> Result<T, Option<Moment>>,
) -> T {
    loop {
        match take(START.elapsed()) {
            Ok(taken) => return taken,
            Err(Some(turn)) => {
                drop(tokio::time::timeout_at((*START + turn).into(), refilled.notified()).await)
            }
            Err(None) => refilled.notified().await,
        }
    }
}
