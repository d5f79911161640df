//! One try at one request: read it if need be, decide, sign, and write the status once.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReviewSpec};
use kube::api::{ListParams, VersionMatch};
use tokio::sync::Semaphore;

use super::backlog::{Job, Lane, NameHash, Outcome};
use super::{Requests, status};
use crate::api::pod_apis::Version;
use crate::api::request::{RequestKind, RequestObject};
use crate::authority::request::verdict::{
    self, Decision, Requeue, Signed, Verdict, WhenToWrite, asks_the_same,
};
use crate::authority::request::{Approved, Request, Task, triage};
use crate::kms::FairGate;
use crate::pki::time::Time;
use crate::registry::Availability;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, api, call, is_allowed};
use crate::signer::{Issued, Next, Purpose, Signer};
use crate::telemetry::metrics::METRICS;

/// Each write in flight is a connection to the API server. More only queue up there.
static WRITES: Semaphore = Semaphore::const_new(64);
/// A reply is held whole while it is parsed, and may have megabytes.
pub(super) static READS: Semaphore = Semaphore::const_new(8);
/// The KMS quota serves callers in order of arrival. Few of a lane or namespace are let into that
/// line at once, so that they take turns there too.
static LANES: FairGate<Lane> = FairGate::new(1);
/// More than one, since a namespace's issuers may wait for the quotas of different accounts.
static NAMESPACES: FairGate<NameHash> = FairGate::new(4);

impl Requests {
    pub(super) async fn attempt(self: Arc<Self>, mut job: Job) -> Outcome {
        let request = match self.with_key(&job.request).await {
            Ok(request) => request,
            Err(requeue) => return Outcome::of(job, requeue),
        };
        let Decision { verdict, requeue } = match self.sign(&request, &mut job).await {
            Ok(signed) => match self.prepare(&request, &signed.issued).await {
                Ok(()) => Decision::finish(Verdict::Issued(signed)),
                Err(decision) => {
                    job.signed = Some(signed);
                    decision
                }
            },
            Err(decision) => decision,
        };
        let mut outcome = Outcome::of(job, requeue);
        if let Some(verdict) = verdict {
            self.publish(&request, verdict, &mut outcome).await;
        }
        outcome
    }

    /// What must be stored before a certificate is published.
    async fn prepare(&self, request: &Request, issued: &Issued) -> Result<(), Decision> {
        verdict::recorded(&issued.receipt)?;
        self.hold_root(request, issued).await
    }

    /// A pod's key may be in a field that only the earlier version of the API shows.
    async fn with_key(&self, request: &Arc<Request>) -> Result<Arc<Request>, Requeue> {
        match (request.kind, &request.task) {
            (RequestKind::Pod(Version::V1), Task::FindKey) => {
                self.read_as(RequestKind::Pod(Version::V1Beta1), request)
                    .await
            }
            _ => Ok(request.clone()),
        }
    }

    /// By a list of one name, which the API server answers from its cache and which needs no
    /// permission beyond the watch's.
    async fn read_as(&self, kind: RequestKind, request: &Request) -> Result<Arc<Request>, Requeue> {
        let namespace = request.namespace.as_deref();
        let name = request.name.replace('\\', r"\\");
        let name = name.replace(',', r"\,").replace('=', r"\=");
        let params = ListParams::default()
            .fields(&format!("metadata.name={name}"))
            .at(&request.resource_version)
            .matching(VersionMatch::NotOlderThan);
        let api = api::<RequestObject>(&self.client, &kind, namespace);
        let _slot = READS.acquire().await;
        let mut found = call(api.list(&params)).await.map_err(|error| {
            let name = &request.name;
            tracing::warn!(namespace, name, %error, "a request could not be read; this is retried");
            Requeue::Retry
        })?;
        let found = found.items.pop();
        found
            .and_then(|object| triage(kind, object, self.needs_approval))
            .filter(|found| found.resource_version == request.resource_version)
            .map(Arc::new)
            .ok_or(Requeue::AwaitWatch)
    }

    async fn sign(&self, request: &Arc<Request>, job: &mut Job) -> Result<Box<Signed>, Decision> {
        let approved = verdict::to_sign(request)?;
        let signer = || {
            verdict::ready_signer(
                self.registry.signer_for_requests(&approved.issuer),
                approved,
            )
        };
        if let Some(earlier) = &job.signed
            && asks_the_same(&earlier.request, approved)
            && self.would_still_issue(&*signer()?, approved, &earlier.issued, now())
            && let Some(earlier) = job.signed.take()
        {
            return Ok(earlier);
        }
        job.signed = None;
        let answer = self.may_reference(request, approved).await;
        verdict::access(approved, answer.map_err(|error| error.to_string()))?;
        self.await_turn(&*signer()?, job).await?;
        // The wait can be long, and the issuer may have been edited meanwhile.
        let issued = self.issue(&*signer()?, request, approved).await?;
        let request = request.clone();
        Ok(Box::new(Signed { issued, request }))
    }

    /// A CertificateSigningRequest has no namespace, so its requester needs permission to use a KMSIssuer.
    async fn may_reference(
        &self,
        request: &Request,
        approved: &Approved,
    ) -> Result<bool, ApiError> {
        let (issuer, requester) = (&approved.issuer, &approved.requester);
        if request.kind != RequestKind::Kubernetes || issuer.namespace.is_none() {
            return Ok(true);
        }
        for name in [&*issuer.name, "*"] {
            let spec = SubjectAccessReviewSpec {
                user: Some(requester.username.clone()),
                uid: Some(requester.uid.clone()),
                groups: Some(requester.groups.clone()),
                extra: Some(requester.extra.clone()),
                resource_attributes: Some(ResourceAttributes {
                    verb: Some("reference".to_owned()),
                    group: Some("cert-manager.io".to_owned()),
                    version: Some("*".to_owned()),
                    resource: Some("signers".to_owned()),
                    namespace: issuer.namespace.as_deref().map(str::to_owned),
                    name: Some(name.to_owned()),
                    ..ResourceAttributes::default()
                }),
                ..SubjectAccessReviewSpec::default()
            };
            if is_allowed(&self.client, spec).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn await_turn(&self, signer: &Signer, job: &Job) -> Result<(), Decision> {
        let at_the_quota = async {
            // Parsing and policy follow, on the one thread. This lets the network, and so every other
            // namespace and the Lease, go between one namespace's costly requests.
            tokio::task::yield_now().await;
            signer.key.await_turn().await;
        };
        let turn = LANES.pass(job.lane, NAMESPACES.pass(job.lane.namespace, at_the_quota));
        let turn = self.lifecycle.shutdown.run_until_cancelled(turn).await;
        turn.filter(|()| self.lifecycle.leadership.is_held())
            .ok_or(Decision::say_nothing(Requeue::Retry))
    }

    /// The one KMS call.
    async fn issue(
        &self,
        signer: &Signer,
        request: &Request,
        approved: &Approved,
    ) -> Result<Issued, Decision> {
        let namespace = request.namespace.as_deref().unwrap_or_default();
        let pod = (request.pod.as_ref()).map(|pod| format!("{namespace}/{}", pod.name));
        let purpose = Purpose {
            request: &request.to_string(),
            namespace: request.namespace.as_deref(),
            certificate: request.made_for.as_ref().map(|made_for| &*made_for.name),
            pod: pod.as_deref(),
            requester: &approved.requester.username,
            issuer: &approved.issuer.to_string(),
        };
        let terms = (self.registry).with_labels(&self.client, &signer.ca, approved);
        let terms = (terms.await).map_err(|unknown| Decision::pend(unknown, Requeue::Retry))?;
        let start = Instant::now();
        let issuing = signer.issue(&approved.input, terms, purpose, now());
        let issued = issuing.await.map_err(|error| {
            if error.next() == Next::RetryAndCheckKey {
                self.registry.note_refusal(&approved.issuer, &error);
            }
            verdict::not_signed(approved, &error)
        })?;
        let seconds = start.elapsed().as_secs_f64();
        METRICS.signing_duration.observe(seconds);
        self.registry.clear_refusal(&approved.issuer);
        self.registry.inventory().expect(&issued);
        Ok(issued)
    }

    async fn publish(&self, request: &Request, verdict: Verdict, outcome: &mut Outcome) {
        let mut last_message = outcome.job.last_message;
        if let Verdict::Pending(message) = &verdict {
            match verdict::when_to_write(request, message, last_message, Instant::now()) {
                WhenToWrite::AlreadySaid => return,
                WhenToWrite::NotBefore(time) => return outcome.rewrite_at = Some(time),
                WhenToWrite::Now(new) => last_message = Some(new),
            }
        }
        outcome.requeue = match self.write(request, &verdict).await {
            Some(Ok(())) => {
                (outcome.job.last_message, outcome.has_written) = (last_message, true);
                return status::announce(&self.events, request, &verdict);
            }
            Some(Err(error)) if error.is_overtaken() => Requeue::AwaitWatch,
            Some(Err(error)) => {
                tracing::warn!(%request, %error, "the status could not be written; this is retried");
                status::announce_refused_write(&self.events, request, &error);
                Requeue::Retry
            }
            None => Requeue::Retry,
        };
        if let Verdict::Issued(signed) = verdict {
            outcome.job.signed = Some(signed);
        }
    }

    fn would_still_issue(
        &self,
        signer: &Signer,
        approved: &Approved,
        issued: &Issued,
        now: Time,
    ) -> bool {
        signer.would_still_issue(issued, now)
            && self.registry.still_selects(&signer.ca, approved, issued)
    }

    /// None if the Lease is lost, or the issuer no longer stands by the certificate.
    async fn write(&self, request: &Request, verdict: &Verdict) -> Option<Result<(), ApiError>> {
        let _slot = WRITES.acquire().await;
        let began = now();
        let is_vouched_for = || match (verdict, &request.task) {
            (Verdict::Issued(signed), Task::Sign(approved)) => matches!(
                self.registry.signer_for_requests(&approved.issuer),
                Availability::Ready(signer) if self.would_still_issue(&signer, approved, &signed.issued, began)
            ),
            _ => true,
        };
        let may_write = || self.lifecycle.leadership.is_held() && is_vouched_for();
        only_while(may_write, status::write(&self.client, request, verdict)).await
    }
}

/// Asks before every step of `work`, and so also before the client sends a write again after a
/// 429, 503 or 504, which it does by itself.
async fn only_while<T>(holds: impl Fn() -> bool, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| {
        if holds() {
            work.as_mut().poll(context).map(Some)
        } else {
            Poll::Ready(None)
        }
    })
    .await
}
