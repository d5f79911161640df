//! One walk over the cache of certificates. It gives each issuer's count, and the Certificates that
//! are due to be triggered or to have their Secret read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::cache::CertificateCache;
use super::counts::Counts;
use super::evidence::{OwnCas, is_shut_out};
use super::leaf::Leaf;
use super::outdated::{CaId, ExpectedChain, Outdated};
use super::records::NamespaceRecords;
use super::reissue::queue::Waiting;
use super::tracked::Tracked;
use super::{ReissueSettings, reissue, stamp};
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledgers;
use crate::authority::tenancy::lineage::{self, above};
use crate::pki::crl::CrlReason;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::signer::Ca;

const SECRET_READS_PER_MINUTE: u32 = 3000;
/// Reading a Certificate's renewal windows is slow, so the rest wait for the next scan.
const MOST_RENEWALS_READ: usize = 256;
/// Of those, for one namespace. Each gets one even if none is left.
const MOST_RENEWALS_READ_HERE: usize = 32;

/// What one scan found.
pub struct Scan {
    /// An issuer that is not here has no certificates.
    pub all_counted: BTreeMap<Id, Counts>,
    /// That any certificate chains to, whether or not its issuer still exists.
    pub roots_in_cluster: BTreeSet<CaId>,
    /// By the issuer whose pace applies.
    pub due: BTreeMap<Id, Waiting<Due>>,
    /// By the Certificate's name.
    pub unread: Waiting<Arc<str>>,
    /// When it could come out differently though nothing has changed.
    pub good_until: Option<Time>,
}

/// A Certificate to trigger, if it still holds the certificate that the scan saw.
#[derive(Debug)]
pub struct Due {
    pub name: Arc<str>,
    pub contents: u64,
    /// Stands for what its issuer gives now.
    pub change: u64,
    pub why: Outdated,
}

/// Keeps what is parsed from each issuer's status until that changes.
#[derive(Default)]
pub struct Scanner {
    parsed: HashMap<Id, Arc<Parsed>>,
}

struct Parsed {
    versions: u64,
    own_cas: OwnCas,
    expected: Option<ExpectedChain>,
    change: u64,
    staged_root: Option<CaId>,
}

/// One issuer's own certificates.
struct IssuerCounts {
    issuer: Arc<Issuer>,
    parsed: Arc<Parsed>,
    /// Otherwise a trigger would leave a request waiting.
    can_sign: bool,
    /// None with no `reissue`.
    pace: Option<ReissueSettings>,
    counted: Counts,
    /// Some Certificate is worth waiting for before a switch.
    has_healthy: bool,
    /// A healthy Certificate lacks its bundle.
    is_behind: bool,
}

/// What is wrong with a valid certificate.
#[derive(Clone, Copy, Default)]
struct Faults {
    /// Why it is itself revoked.
    revoked: Option<CrlReason>,
    otherwise: Option<Outdated>,
}

struct RunningScan<'a> {
    ledgers: Arc<Ledgers>,
    directory: &'a dyn Directory,
    can_sign: &'a dyn Fn(&Id) -> bool,
    last_progress: Option<Time>,
    now: Time,
    renewals_read: usize,
    renewals_read_here: usize,
    /// The namespace that it has come to.
    namespace: Arc<str>,
    /// Whether each issuer's policy shuts that namespace out.
    shut_out: BTreeMap<Id, bool>,
    /// What is counted in that namespace, since a certificate can be copied.
    counted: BTreeSet<Serial>,
    earlier: HashMap<Id, Arc<Parsed>>,
    tallies: BTreeMap<Id, IssuerCounts>,
    scan: Scan,
}

impl Scanner {
    /// Each issuer in `rotating` gets a count even if it has no certificates.
    pub fn scan(
        &mut self,
        cache: &mut CertificateCache,
        directory: &dyn Directory,
        can_sign: &dyn Fn(&Id) -> bool,
        rotating: &[Id],
        now: Time,
    ) -> Scan {
        cache.change_each_namespace(NamespaceRecords::drop_unused_origins);
        let mut walk = RunningScan {
            ledgers: directory.ledgers(),
            directory,
            can_sign,
            last_progress: cache.last_progress,
            now,
            renewals_read: 0,
            renewals_read_here: 0,
            namespace: "".into(),
            shut_out: BTreeMap::new(),
            counted: BTreeSet::new(),
            earlier: std::mem::take(&mut self.parsed),
            tallies: BTreeMap::new(),
            scan: Scan {
                all_counted: BTreeMap::new(),
                roots_in_cluster: BTreeSet::new(),
                due: BTreeMap::new(),
                unread: Waiting::new(SECRET_READS_PER_MINUTE),
                good_until: None,
            },
        };
        for (namespace, records) in &mut cache.by_namespace {
            walk.count_namespace(namespace, records);
        }
        for id in rotating {
            walk.tally(id);
        }
        walk.add_up();
        let tallies = walk.tallies.into_iter();
        self.parsed = tallies.map(|(id, tally)| (id, tally.parsed)).collect();
        walk.scan
    }
}

impl Parsed {
    fn of(issuer: &Issuer, earlier: Option<Arc<Self>>, directory: &dyn Directory) -> Arc<Self> {
        let all_ancestors = lineage::all_ancestors(issuer, directory);
        let all = all_ancestors.iter().map(Arc::as_ref).chain([issuer]);
        let versions: Vec<_> = all.map(|one| &one.metadata.resource_version).collect();
        let versions = stamp(versions);
        let unchanged = earlier.filter(|earlier| earlier.versions == versions);
        unchanged.unwrap_or_else(|| {
            let expected = ExpectedChain::of(issuer, directory);
            let staged = issuer.status.rotation.as_ref();
            let staged = staged.and_then(|staged| Ca::read(&staged.ca));
            Arc::new(Self {
                versions,
                change: stamp(&expected),
                expected,
                own_cas: OwnCas::of(issuer),
                staged_root: staged.map(|ca| CaId::of(ca.chain.root())),
            })
        })
    }
}

impl RunningScan<'_> {
    /// None for an issuer that does not exist, so that made-up names take no memory.
    fn tally(&mut self, id: &Id) -> Option<&mut IssuerCounts> {
        if !self.tallies.contains_key(id) {
            let issuer = self.directory.issuer(id)?;
            let tally = IssuerCounts {
                parsed: Parsed::of(&issuer, self.earlier.remove(id), self.directory),
                can_sign: (self.can_sign)(id),
                pace: ReissueSettings::of(&issuer, self.directory),
                counted: Counts::default(),
                has_healthy: false,
                is_behind: false,
                issuer,
            };
            self.tallies.insert(id.clone(), tally);
        }
        self.tallies.get_mut(id)
    }

    fn is_shut_out(&mut self, id: &Id) -> bool {
        let Some(issuer) = self.tally(id).map(|tally| tally.issuer.clone()) else {
            return true;
        };
        let ask = || is_shut_out(&issuer, &self.namespace, self.directory);
        !self.namespace.is_empty() && *self.shut_out.entry(id.clone()).or_insert_with(ask)
    }

    /// Whether the issuer that it names gave it to this namespace.
    fn is_given(&mut self, leaf: &Leaf) -> bool {
        let is_shut_out = self.is_shut_out(&leaf.issuer);
        let tally = self.tally(&leaf.issuer);
        tally.is_some_and(|tally| tally.parsed.own_cas.has_issued(leaf.evidence, is_shut_out))
    }

    /// True if `time` has come. If not, the scan is good only until then.
    fn has_come(&mut self, time: Time) -> bool {
        if time > self.now {
            let until = self.scan.good_until.get_or_insert(time);
            *until = time.min(*until);
        }
        time <= self.now
    }

    fn count_namespace(&mut self, namespace: &Arc<str>, records: &mut NamespaceRecords) {
        self.namespace = namespace.clone();
        self.shut_out.clear();
        self.counted.clear();
        self.renewals_read_here = 0;
        for request in records.requests.values().map(|entry| &entry.record) {
            match request.certificate_in(&mut records.certificates) {
                None => self.count(&request.leaf),
                Some((tracked, true)) if tracked.pending_read.is_some() => {
                    tracked.learn(Some(request.leaf.clone()));
                }
                Some((tracked, _)) if request.is_next_for(tracked) => {
                    self.keep_root_of(&request.leaf);
                    // A first certificate that was signed just before the staging lacks the new root.
                    if tracked.leaf.is_none() {
                        self.wait_for(tracked, &request.leaf);
                    }
                }
                Some(_) => {}
            }
        }
        for (name, entry) in &mut records.certificates {
            self.count_unread(name, &entry.record);
            self.count_certificate(name, &mut entry.record);
        }
        for (_, issuer) in &records.uncounted {
            if !self.is_shut_out(issuer)
                && let Some(IssuerCounts { counted, .. }) = self.tally(issuer)
            {
                counted.has_unknowns = true;
                counted.lacks_room = true;
            }
        }
    }

    /// Gives its issuer's count, if it is valid and to be counted there.
    fn keep_root_of(&mut self, leaf: &Leaf) -> Option<&mut Counts> {
        let is_given = self.is_given(leaf);
        // The mark shows that this namespace got it, even if its issuer is gone.
        if !(is_given || leaf.evidence.is_marked) || self.has_come(leaf.end()) {
            return None;
        }
        self.scan.roots_in_cluster.extend(leaf.origin.root);
        if !is_given || leaf.serial.is_some_and(|one| !self.counted.insert(one)) {
            return None;
        }
        let counted = &mut self.tally(&leaf.issuer)?.counted;
        if let Some(root) = leaf.origin.root {
            *counted.roots_in_use.entry(root).or_default() += 1;
        }
        Some(counted)
    }

    fn count(&mut self, leaf: &Leaf) {
        let faults = self.faults(leaf);
        if let Some(Counts { counts, .. }) = self.keep_root_of(leaf) {
            counts.total += 1;
            counts.outdated += u64::from(faults.revoked.is_some() || faults.otherwise.is_some());
            counts.untrusted += u64::from(faults.otherwise == Some(Outdated::Untrusted));
        }
    }

    /// None are known while its issuer has no CA.
    fn faults(&mut self, leaf: &Leaf) -> Faults {
        let tally = self.tally(&leaf.issuer);
        let Some(expected) = tally.and_then(|tally| tally.parsed.expected.as_ref()) else {
            return Faults::default();
        };
        let otherwise = match expected.why_outdated(&leaf.origin) {
            why @ Some(Outdated::Untrusted) => why,
            _ if leaf.has_revoked_ca(&self.ledgers) => Some(Outdated::Revoked),
            why => why,
        };
        let revoked = leaf.revocation(&self.ledgers);
        Faults { revoked, otherwise }
    }

    fn count_unread(&mut self, name: &Arc<str>, tracked: &Tracked) {
        let Some(pending_read) = tracked.pending_read else {
            return;
        };
        let (last_progress, now) = (self.last_progress, self.now);
        let has_failed = pending_read.failed_reads > 0;
        let awaits_first_read = pending_read.was_listed && !has_failed;
        // Even if its issuer no longer serves this namespace, it may hold a certificate from before,
        // so it counts until its Secret has been read once.
        let is_counted = awaits_first_read || !self.is_shut_out(&tracked.issuer);
        let Some(tally) = self.tally(&tracked.issuer) else {
            return;
        };
        if is_counted {
            tally.counted.has_unknowns = true;
            tally.counted.withholds_counts |= awaits_first_read;
            tally.counted.counts.unknown += u64::from(has_failed);
            if tracked.is_healthy(tally.parsed.change, last_progress, now) {
                (tally.has_healthy, tally.is_behind) = (true, true);
            }
        }
        if self.has_come(pending_read.read_at) {
            let unread = &mut self.scan.unread;
            unread.push(&self.namespace, !has_failed, name.clone());
        }
    }

    fn count_certificate(&mut self, name: &Arc<str>, tracked: &mut Tracked) {
        let Some(leaf) = tracked.leaf.clone() else {
            return;
        };
        self.count(&leaf);
        // cert-manager itself replaces one that has expired, or is from another issuer.
        if leaf.not_after <= self.now || leaf.issuer != tracked.issuer {
            return tracked.forget_attempt();
        }
        let faults = self.faults(&leaf);
        let Some(why) = reissue::cause(faults.revoked, faults.otherwise, tracked.keeps_key) else {
            tracked.forget_attempt();
            if faults.revoked.is_none() {
                self.wait_for(tracked, &leaf);
            }
            return;
        };
        // One that is not counted is replaced all the same, as after a restore into another namespace.
        let is_given = self.is_given(&leaf);
        if !is_given && self.is_shut_out(&tracked.issuer) {
            return;
        }
        let pace = self.tally(&tracked.issuer).and_then(|of| of.pace.clone());
        let pace = pace.or_else(|| {
            why.is_urgent()
                .then(|| ReissueSettings::default_for(&tracked.issuer))
        });
        if pace.is_some() && !why.is_urgent() && self.is_deferred(tracked) {
            if let Some(tally) = self.tally(&tracked.issuer) {
                tally.counted.counts.deferred += u64::from(is_given);
            }
            return;
        }
        self.wait_for(tracked, &leaf);
        if let Some(pace) = pace {
            self.enqueue(name, tracked, why, pace);
        }
    }

    /// Has a switch wait until a Certificate that holds `leaf` has the bundle, if it is healthy.
    fn wait_for(&mut self, tracked: &Tracked, leaf: &Leaf) {
        let (last_progress, now) = (self.last_progress, self.now);
        if let Some(time) = tracked.stuck_at(last_progress) {
            self.has_come(time);
        }
        if self.is_given(leaf)
            && let Some(tally) = self.tally(&tracked.issuer)
            && tracked.is_healthy(tally.parsed.change, last_progress, now)
        {
            let expected = tally.parsed.expected.as_ref();
            tally.has_healthy = true;
            tally.is_behind |=
                expected.is_some_and(|expected| !expected.has_the_bundle(&leaf.origin));
        }
    }

    /// Whether its `renewal` is known to forbid a routine trigger now.
    fn is_deferred(&mut self, tracked: &mut Tracked) -> bool {
        let Some(renewal) = &mut tracked.renewal else {
            return false;
        };
        let is_stale = renewal.state.is_none_or(|state| state.until <= self.now);
        let share = match self.renewals_read {
            ..MOST_RENEWALS_READ => MOST_RENEWALS_READ_HERE,
            _ => 1,
        };
        if is_stale && self.renewals_read_here < share {
            self.renewals_read_here += 1;
            self.renewals_read += 1;
            renewal.state = Some(renewal.windows.state(self.now));
        }
        let soon = self.now.plus(Duration::from_secs(1));
        self.has_come(renewal.state.map_or(soon, |state| state.until.max(soon)));
        renewal.state.is_some_and(|state| !state.is_open)
    }

    fn enqueue(
        &mut self,
        name: &Arc<str>,
        tracked: &Tracked,
        why: Outdated,
        pace: ReissueSettings,
    ) {
        let Some(tally) = self.tally(&tracked.issuer) else {
            return;
        };
        tally.counted.is_refused |= tracked.was_refused();
        let change = tally.parsed.change;
        let due_at = tracked.due_at(change).filter(|_| tally.can_sign);
        if due_at.is_some_and(|time| self.has_come(time)) {
            let due = Due {
                name: name.clone(),
                contents: tracked.contents,
                change,
                why,
            };
            let waiting = self.scan.due.entry(pace.set_by);
            waiting
                .or_insert_with(|| Waiting::new(pace.per_minute))
                .push(&self.namespace, why.is_urgent(), due);
        }
    }

    /// Adds each issuer's own certificates to its count, and to those of the issuers above it.
    fn add_up(&mut self) {
        let issuers = self.tallies.values().map(|tally| &tally.issuer);
        let parents: BTreeSet<_> = issuers.flat_map(|issuer| above(issuer)).collect();
        for id in &parents {
            self.tally(id);
        }
        let (all_counted, mut not_ready) = (&mut self.scan.all_counted, BTreeSet::new());
        for (id, tally) in &self.tallies {
            let own = &tally.counted;
            let issuer = &*tally.issuer;
            let mut lineage = BTreeSet::from([id.clone()]);
            lineage.extend(above(issuer));
            // An issuer that cannot sign cannot bring its Certificates up to date.
            let has_healthy = tally.has_healthy && issuer.was_ready();
            for id in &lineage {
                let counted = all_counted.entry(id.clone()).or_default();
                counted.counts += own.counts;
                counted.withholds_counts |= own.withholds_counts;
                counted.is_refused |= own.is_refused;
                counted.lacks_room |= own.lacks_room;
                let staged = self.tallies.get(id).and_then(|of| of.parsed.staged_root);
                if has_healthy && !staged.is_some_and(|root| tally.has_handed_out(root)) {
                    not_ready.insert(id.clone());
                }
            }
            lineage.extend(formerly_above(issuer, self.directory));
            for id in lineage {
                let counted = all_counted.entry(id).or_default();
                counted.has_unknowns |= own.has_unknowns;
                for (root, count) in &own.roots_in_use {
                    *counted.roots_in_use.entry(*root).or_default() += count;
                }
            }
        }
        for (id, counted) in all_counted {
            if !not_ready.contains(id) {
                counted.ready_for = self.tallies.get(id).and_then(|of| of.parsed.staged_root);
            }
        }
    }
}

impl IssuerCounts {
    fn has_handed_out(&self, root: CaId) -> bool {
        let expected = self.parsed.expected.as_ref();
        !self.is_behind && expected.is_some_and(|expected| expected.trusts(root))
    }
}

/// The issuers that its retired CAs came through. Its older certificates keep their roots in use.
fn formerly_above(issuer: &Issuer, directory: &dyn Directory) -> Vec<Id> {
    let mut all = Vec::new();
    for id in lineage::former_parents(issuer) {
        if let Some(parent) = directory.issuer(&id) {
            all.extend(above(&parent));
        }
        all.push(id);
    }
    all
}
