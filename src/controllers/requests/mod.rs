//! Signs CertificateRequests, Kubernetes CertificateSigningRequests and PodCertificateRequests. Only
//! unfinished requests of ours are kept here. The finished ones go to the registry's inventory,
//! which keeps little of each.

mod attempt;
mod backlog;
mod hold;
mod pod_watch;
mod status;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use kube::api::ListParams;
use kube::runtime::watcher::Event;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;
use tracing::Instrument;

use self::backlog::{Backlog, Job, Outcome};
pub use self::pod_watch::PodWatch;
use crate::api::GROUP;
use crate::api::id::Id;
use crate::api::request::{RequestKind, RequestObject};
use crate::authority::request::triage;
use crate::record::{self, Progress, Signing};
use crate::registry::{Change, Registry};
use crate::runtime::events::Events;
use crate::runtime::kube_api::{api, call};
use crate::runtime::lifecycle::{Lifecycle, ProbeState};
use crate::runtime::watch::{OptionalEvent, OptionalWatch, Watch, WatchOptions};
use crate::telemetry::logs::reconcile_span;
use crate::telemetry::metrics::METRICS;

/// The controller of requests, of all three kinds.
pub struct Requests {
    pub client: kube::Client,
    pub registry: Arc<Registry>,
    pub events: Arc<Events>,
    pub lifecycle: Lifecycle,
    pub probe_state: Arc<ProbeState>,
    pub needs_approval: bool,
}

impl Requests {
    /// Runs until shutdown, then finishes what is in flight.
    pub async fn run(self: Arc<Self>, mut pods: PodWatch) {
        let mut issuer_changes = self.issuer_changes();
        let mut cert_manager = self.watch(RequestKind::CertManager, self.only_ours().await);
        let mut kubernetes = self.watch(RequestKind::Kubernetes, None);
        let (mut backlog, mut running) = (Backlog::default(), JoinSet::new());
        let mut progress = record::current().map(|recorder| recorder.progress());
        let mut listed_at = Instant::now();
        let mut every_second = tokio::time::interval(Duration::from_secs(1));
        every_second.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = self.lifecycle.shutdown.cancelled() => break,
                shown = cert_manager.next() => self.follow(&mut backlog, RequestKind::CertManager, shown),
                shown = kubernetes.next() => self.follow(&mut backlog, RequestKind::Kubernetes, shown),
                (kind, event) = pods.next() => self.observe(&mut backlog, kind, event),
                Some(change) = issuer_changes.recv() => match change {
                    Some(issuer) => backlog.issuer_changed(&issuer),
                    None => backlog.any_issuer_changed(),
                },
                Some(now) = sleep_until(backlog.next_due()) => backlog.wake_due(now),
                Some(Ok((outcome, _))) = running.join_next() => backlog.finish(outcome, Instant::now()),
                Some(()) = changed(progress.as_mut()) => {}
                _ = every_second.tick() => {
                    *self.probe_state.heartbeat.lock() = Some(Instant::now().into());
                    backlog.continue_reviews();
                    if backlog.wants_list(listed_at.elapsed()) {
                        listed_at = Instant::now();
                        cert_manager.start_again();
                        kubernetes.start_again();
                        pods.start_again();
                    }
                }
            }
            if let Some(progress) = &progress {
                backlog.follow_record(&progress.borrow());
            }
            while let Some(job) = backlog.start() {
                self.spawn(&mut running, job);
            }
            backlog.keep_to_bound();
            let waiting = backlog.len().try_into().unwrap_or(i64::MAX);
            METRICS.backlog.set(waiting);
        }
        for (outcome, _) in running.join_all().await {
            backlog.finish(outcome, Instant::now());
        }
        // Or the next leader would sign them again.
        if let Some(recorder) = record::current() {
            recorder.flush().await;
            let mut running = JoinSet::new();
            for job in backlog.start_signed() {
                self.spawn(&mut running, job);
            }
            running.join_all().await;
        }
    }

    /// A task's `Signing` ends when its result is taken, so a backlog never seems to have none.
    fn spawn(self: &Arc<Self>, running: &mut JoinSet<(Outcome, Option<Signing>)>, job: Job) {
        let (kind, name) = (job.request.kind.name(), &job.request.name);
        let namespace = job.request.namespace.as_deref().unwrap_or_default();
        let span = reconcile_span(format_args!("{kind} {namespace}/{name}"));
        let recorder = record::current().filter(|_| job.signed.is_none());
        let signing = recorder.map(|recorder| recorder.begin_signing());
        let attempt = self.clone().attempt(job).instrument(span);
        running.spawn(attempt.map(|outcome| (outcome, signing)));
    }

    /// None stands for any issuer.
    fn issuer_changes(&self) -> mpsc::UnboundedReceiver<Option<Id>> {
        let (changed, changes) = mpsc::unbounded_channel();
        self.registry.subscribe(move |_, change| {
            let issuer = match change {
                Change::Signer(issuer) => Some((*issuer).clone()),
                Change::Lists => None,
                _ => return,
            };
            // Fails only at shutdown, when no request is left to wake.
            let _ = changed.send(issuer);
        });
        changes
    }

    fn watch(&self, kind: RequestKind, selector: Option<String>) -> OptionalWatch<RequestObject> {
        let all = api(&self.client, &kind, None);
        let options = WatchOptions::overlapping(selector);
        OptionalWatch::new(Watch::new(all, kind.name(), options))
    }

    /// cert-manager 1.20 and later let the API server filter by group. Older ones refuse to.
    async fn only_ours(&self) -> Option<String> {
        let selector = format!("spec.issuerRef.group={GROUP}");
        let api = api::<RequestObject>(&self.client, &RequestKind::CertManager, None);
        match call(api.list(&ListParams::default().fields(&selector).limit(1))).await {
            Ok(_) => Some(selector),
            Err(error) => {
                tracing::info!(%error, "the API server does not filter requests by group, so all are read");
                None
            }
        }
    }

    fn follow(
        &self,
        backlog: &mut Backlog,
        kind: RequestKind,
        shown: OptionalEvent<RequestObject>,
    ) {
        match shown {
            OptionalEvent::Event(event) => self.observe(backlog, kind, event),
            OptionalEvent::Forbidden(is_so) => {
                self.registry.inventory().set_forbidden(kind.into(), is_so)
            }
        }
    }

    fn observe(&self, backlog: &mut Backlog, kind: RequestKind, event: Event<RequestObject>) {
        self.registry.inventory().see_request(kind, &event);
        match event {
            Event::Init => backlog.begin_list(kind),
            Event::InitDone => backlog.end_list(kind),
            Event::Delete(object) => backlog.remove(&object.metadata.uid.unwrap_or_default()),
            Event::InitApply(object) | Event::Apply(object) => {
                let uid = object.metadata.uid.clone().unwrap_or_default();
                match triage(kind, object, self.needs_approval) {
                    Some(request) => backlog.put(request),
                    None => backlog.remove(&uid),
                }
            }
        }
    }
}

async fn changed(progress: Option<&mut watch::Receiver<Progress>>) -> Option<()> {
    progress?.changed().await.ok()
}

/// The time on waking.
async fn sleep_until(time: Option<Instant>) -> Option<Instant> {
    tokio::time::sleep_until(time?.into()).await;
    Some(Instant::now())
}
