//! Keeps each issuer's CRLs: plan, sign, store the ledger, then tell the KMSRevocations.

mod buckets;
mod config_map;
mod debounce;
mod metrics;
pub mod mirror;
mod others;
mod revocations;
mod signing;
mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::time::Instant;

use self::buckets::Buckets;
use self::config_map::{Files, KnownTexts};
use self::debounce::Debounce;
use self::revocations::Revocations;
use self::signing::Attempts;
pub use self::store::LedgerStore;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::api::stored::{Issuer, SpecVersion};
use crate::authority::ca::{crls, spec};
use crate::authority::directory::Directory;
use crate::authority::health;
use crate::authority::problem::Problem;
use crate::authority::revocation::cas;
use crate::authority::revocation::plan::{Facts, IssuerCas, Plan, PlanInputs, plan};
use crate::authority::settings::Settings;
use crate::cluster::access;
use crate::kms;
use crate::pki::ca_id::CrlId;
use crate::pki::time::Time;
use crate::registry::{Change, Registry, Store};
use crate::runtime::clock::{now, time_until};
use crate::runtime::kube_api::ApiError;
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Next, Queue, Reconciler};

/// For the lists that make a first reconcile better, but that it can do without.
const LONGEST_WAIT_AT_START: Duration = Duration::from_secs(10);

const READS_AT_ONCE: usize = 8;

/// The controller of CRLs.
pub struct Crls {
    store: Store,
    settings: Settings,
    kms: Arc<kms::Clients>,
    ledger_store: LedgerStore,
    revocations: Arc<Revocations>,
    wakes: Arc<Wakes>,
    /// How many unpublished KMSRevocations name each issuer that does not exist.
    strays: Mutex<BTreeMap<Id, usize>>,
}

/// The issuers that need a reconcile.
#[derive(Default)]
struct Wakes {
    queue: Queue<Id>,
    /// Those for which more has changed than their KMSRevocations.
    changed: Mutex<BTreeSet<Id>>,
}

impl Wakes {
    fn wake(&self, id: &Id) {
        self.changed.lock().insert(id.clone());
        self.queue.wake(id.clone());
    }
}

/// What one reconcile of an issuer's CRLs leaves for the next.
#[derive(Default)]
pub struct Memory {
    attempts: BTreeMap<CrlId, Attempts>,
    /// An edit or an annotation asks for a fresh try.
    edits: (SpecVersion, u64),
    debounce: Debounce,
    texts: KnownTexts,
    buckets: Buckets,
    has_read_files: bool,
    /// When a CRL is next due, if the last reconcile left nothing else to do.
    idle_until: Option<Time>,
}

impl Crls {
    /// Before the registry is filled, so that no issuer is missed.
    pub fn new(store: Store, settings: Settings, kms: Arc<kms::Clients>) -> Arc<Self> {
        let wakes = Arc::<Wakes>::default();
        let revocations = Arc::new(Revocations::new(store.clone(), wakes.queue.clone()));
        let (woken, named) = (wakes.clone(), revocations.clone());
        store
            .registry
            .subscribe(move |registry, change| notice(registry, change, &woken, &named));
        let namespace = &settings.cluster_resource_namespace;
        Arc::new(Self {
            ledger_store: LedgerStore::new(store.client.clone(), store.registry.clone(), namespace),
            store,
            settings,
            kms,
            revocations,
            wakes,
            strays: Mutex::default(),
        })
    }

    /// Never ends.
    pub async fn watch(&self) {
        tokio::join!(self.ledger_store.watch(), self.revocations.watch());
    }

    /// Nothing signs before this, or a revoked CA could.
    pub async fn loaded(&self) {
        self.ledger_store.loaded().await;
    }

    pub async fn run(self: Arc<Self>, lifecycle: &Lifecycle) {
        let registry = &self.store.registry;
        signing::record_found(&registry.ledgers());
        let lists = async {
            tokio::join!(registry.claims_looked_up(), self.recover_from_children());
            if self.revocations.loaded_with_work().await {
                registry.inventory().scanned().await;
            }
        };
        let lists = tokio::time::timeout(LONGEST_WAIT_AT_START, lists);
        lifecycle.shutdown.run_until_cancelled(lists).await;
        tokio::join!(
            self.wakes.queue.run(self.clone(), lifecycle),
            self.revocations.clone().write_statuses(lifecycle)
        );
    }

    /// A child's `ca.crl` may be the only copy of its parent's CRL, and counts only while it is the later one.
    async fn recover_from_children(&self) {
        let mut children = self.store.registry.issuers();
        children
            .retain(|issuer| !issuer.status.current.ancestors.is_empty() && crls::has_crls(issuer));
        futures::stream::iter(children)
            .for_each_concurrent(READS_AT_ONCE, |child| async move {
                let mut texts = KnownTexts::default();
                Files::new(self, &child, &mut texts).recover().await;
            })
            .await;
    }
}

fn is_revoked(issuer: &Issuer) -> bool {
    (issuer.ready()).is_some_and(|ready| ready.has_reason(Reason::Revoked))
}

/// Whether it has CRLs of its own, or an outside CA whose lists could stop it.
fn deals_with_crls(issuer: &Issuer) -> bool {
    crls::has_crls(issuer) || issuer.spec.external_ca.is_some()
}

/// Any other issuer gets a reconcile only if a KMSRevocation names it.
fn notice(registry: &Registry, change: &Change<'_>, wakes: &Wakes, named: &Revocations) {
    let wake_if_it_has_crl = |id: &Id| {
        if registry
            .issuer(id)
            .is_some_and(|issuer| deals_with_crls(&issuer))
        {
            wakes.wake(id);
        }
    };
    let wake_files_below = |id: &Id| {
        let below = registry.dependents(id).into_iter();
        let with_files = below.filter(|below| crls::config_map_names(below).next().is_some());
        with_files.for_each(|below| wakes.wake(&below.id));
    };
    match *change {
        Change::Issuer(ref update) => {
            let mut versions = update.before.into_iter().chain(update.after);
            let is_ours = versions.any(deals_with_crls);
            if is_ours || named.count_naming(update.id) > 0 {
                wakes.wake(update.id);
            }
            // A certificate that crossed the revocation of its key is for its parent to list.
            if let Some(parent) = update
                .after
                .filter(|one| is_revoked(one))
                .and_then(spec::parent)
            {
                named.ask_for_review(&parent);
                wake_if_it_has_crl(&parent);
            }
            // One with no CRLs of its own may have staged a CA under a parent that has them.
            let is_staging = update
                .after
                .is_some_and(|one| one.status.rotation.is_some());
            if is_ours || is_staging {
                wake_files_below(update.id);
            }
        }
        Change::Crl { issuer, .. } => {
            wake_if_it_has_crl(issuer);
            wake_files_below(issuer);
        }
        Change::Certificates(id) => {
            named.ask_for_review(id);
            wake_if_it_has_crl(id);
        }
        Change::Claim(id) | Change::ConfigMap(id) => wake_if_it_has_crl(id),
        _ => {}
    }
}

impl Reconciler for Crls {
    type Key = Id;
    type Memory = Memory;

    async fn reconcile(&self, id: &Id, memory: &mut Memory) -> Result<Next, ApiError> {
        if let Some(wait) = memory.debounce.wait(Instant::now()) {
            return Ok(Next::After(wait));
        }
        let registry = &*self.store.registry;
        let has_changed = self.wakes.changed.lock().remove(id);
        let is_routine = memory.idle_until.take().is_some_and(|due| now() < due) && !has_changed;
        self.recover(&IssuerCas::of(id, registry, now()), memory)
            .await;
        let issuer = registry.issuer(id);
        let untaken = self.take_lists(id, issuer.as_deref(), &mut memory.buckets, is_routine);
        let untaken = untaken.await?;
        // The issuer may have changed during those reads.
        let mut seen = IssuerCas::of(id, registry, now());
        if !seen.cas.is_empty() {
            seen.cas.extend(memory.buckets.former(&registry.ledgers()));
        }

        let issuer = seen.issuer.clone();
        let count = self.revocations.count_naming(id);
        let revocations = self.revocations.open_for(id, PlanInputs::of(&seen));
        let mut plan = self.plan(seen, &revocations, is_routine);
        if let Some(issuer) = &issuer {
            memory.buckets.hold_back_first_lists(issuer, &mut plan);
        }
        let has_drafts = !plan.drafts.is_empty();

        let (mut file_trouble, mut shortfall) = (None, None);
        if let Some(issuer) = issuer.as_ref().filter(|_| has_drafts || !is_routine) {
            let batch = plan.drafts.iter().map(|draft| draft.revocations.len());
            let batch = batch.max().unwrap_or(0);
            self.carry_out(issuer, &mut plan, memory).await?;
            if batch > 0 {
                let had_company = batch > 1 || self.revocations.count_naming(id) > count;
                memory.debounce.signed(had_company, Instant::now());
            }
            let mut files = Files::new(self, issuer, &mut memory.texts);
            file_trouble = files.keep().await?;
            shortfall = files.shortfall;
        }
        if let Some(issuer) = &issuer {
            memory.buckets.push(self, issuer).await;
        }

        let unwritten = health::worst(file_trouble.into_iter().chain(memory.buckets.failures()));
        let staged = (issuer.as_ref().filter(|_| unwritten.is_none()))
            .and_then(|issuer| cas::staged_with_crl(issuer, &registry.ledgers(), now()));
        let of_cas = plan.cas.iter().filter_map(|ca| plan.troubles.get(&ca.id));
        let of_others = [untaken, memory.buckets.fault(), shortfall];
        let all = of_cas.cloned().chain(unwritten);
        let trouble = health::worst(all.chain(of_others.into_iter().flatten()));
        let has_trouble = trouble.is_some();
        registry.change_crl_report(id, |report| {
            (report.trouble, report.staged) = (trouble, staged);
        });

        let ledgers = registry.ledgers();
        let verdicts = plan.verdicts(&ledgers, now());
        let unpublished = self.revocations.queue_statuses(id, &revocations, verdicts);
        let is_watched = issuer.is_some() && !(plan.cas.is_empty() && count == 0);
        self.report_strays(id, if issuer.is_none() { unpublished } else { 0 });
        metrics::report(id, &plan, is_watched.then_some(unpublished), &ledgers);
        metrics::report_outside(id, issuer.as_deref(), &ledgers);

        memory.idle_until = plan.deadline.filter(|_| !has_trouble && !has_drafts);
        // After a signature, the new ledger wakes its issuers.
        let pause = plan.deadline.map_or(Duration::MAX, time_until);
        let pause = pause.min(self.revocations.time_until_review(id));
        let reading = memory.buckets.time_until_reading();
        let pause = pause.min(reading.unwrap_or(Duration::MAX));
        Ok(if has_trouble {
            Next::RetryWithin(pause)
        } else if plan.cas.is_empty() && reading.is_none() {
            Next::Done
        } else {
            Next::After(pause)
        })
    }
}

impl Crls {
    /// CRLs are signed and stored with the same access as the issuer's certificates are signed with.
    async fn access(&self, issuer: &Issuer) -> Result<kms::Access, Problem> {
        let home = &self.settings.cluster_resource_namespace;
        let read = access::read(&self.store.client, issuer, home).await;
        read.map_err(|error| {
            Problem::of_api_call(Reason::CredentialsUnavailable, &error, error.is_outage())
        })?
    }

    /// Before a CRL is signed from a ledger that may be missing, or older than `ca.crl`.
    async fn recover(&self, seen: &IssuerCas, memory: &mut Memory) {
        let ledgers = self.store.registry.ledgers();
        let is_due =
            (seen.cas.iter()).any(|ca| !memory.has_read_files || ledgers.get(ca.id).is_none());
        let Some(issuer) = seen.issuer.as_ref().filter(|_| is_due) else {
            return;
        };
        Files::new(self, issuer, &mut memory.texts).recover().await;
        memory.has_read_files = true;
    }

    fn plan(&self, seen: IssuerCas, revocations: &[Arc<Revocation>], is_routine: bool) -> Plan {
        let registry = &*self.store.registry;
        let facts = Facts {
            settings: &self.settings,
            directory: registry,
            revocations,
            is_routine,
            find: &|serials: &BTreeSet<_>| registry.inventory().find(serials),
        };
        plan(seen, &facts, now())
    }

    /// As one series with empty labels, since anyone can name any number of missing issuers.
    fn report_strays(&self, id: &Id, count: usize) {
        let mut strays = self.strays.lock();
        let before = match count {
            0 => strays.remove(id),
            _ => strays.insert(id.clone(), count),
        };
        if before.unwrap_or(0) != count {
            let all = strays.values().sum::<usize>().try_into().ok();
            metrics::report_strays(all.filter(|all| *all > 0));
        }
    }

    /// Fails only if another writer came first, so that the plan is out of date.
    async fn carry_out(
        &self,
        issuer: &Arc<Issuer>,
        plan: &mut Plan,
        memory: &mut Memory,
    ) -> Result<(), ApiError> {
        let edits = (issuer.spec_version(), issuer.annotations_hash);
        let was_edited = std::mem::replace(&mut memory.edits, edits) != edits;
        let is_needed = |id: &CrlId| plan.cas.iter().any(|ca| ca.id == *id);
        memory.attempts.retain(|id, _| !was_edited && is_needed(id));

        let drafts = std::mem::take(&mut plan.drafts);
        let outcomes = join_all(drafts.iter().map(|draft| {
            let mut attempts = memory.attempts.remove(&draft.ca.id).unwrap_or_default();
            async move { (self.publish(issuer, draft, &mut attempts).await, attempts) }
        }));
        let mut overtaken = Ok(());
        for (draft, (outcome, attempts)) in drafts.iter().zip(outcomes.await) {
            memory.attempts.insert(draft.ca.id, attempts);
            match outcome {
                Ok(Ok(())) => {}
                Ok(Err(problem)) => plan.note_trouble(&draft.ca, &problem),
                Err(error) => overtaken = Err(error),
            }
        }
        overtaken?;
        for ca in plan.cas.clone() {
            if let Err(problem) = self.ledger_store.restore(ca.id).await? {
                let both = plan.troubles.remove(&ca.id).into_iter().chain([problem]);
                plan.troubles
                    .extend(health::worst(both).map(|worst| (ca.id, worst)));
            }
        }
        Ok(())
    }
}
