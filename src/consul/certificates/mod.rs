//! Keeps a Certificate for the pods that name an issuer. For the leader alone.

mod index;
mod reconcile;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use kube::api::DynamicObject;
use kube::{Api, Client};

use self::index::CertificateIndex;
use self::reconcile::{LabelledPod, PAGE_SIZE};
use super::identity::{ACCOUNT_LABEL, Account, CERTIFICATE_LABEL, Identity, certificate_resource};
use crate::runtime::events::Events;
use crate::runtime::kube_api::ApiError;
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::queue::{Key, Next, Queue, Reconciler};
use crate::runtime::watch::{Watch, WatchOptions};

/// Write conflicts with cert-manager are routine, so only trouble that lasts is reported.
const FAILURES_BEFORE_REPORT: u32 = 3;
/// While this many jobs wait, Certificates are not read. Pods are, so that new ones do not wait.
const MOST_WAITING: usize = 2000;
const PAUSE_WHEN_FULL: Duration = Duration::from_millis(100);

/// Runs until shutdown, then finishes what is in flight.
pub async fn run(client: Client, lifecycle: &Lifecycle) {
    let labelled = |label| {
        let mut options = WatchOptions::labelled(label);
        options.params.limit = Some(PAGE_SIZE);
        options
    };
    let pods = Api::<LabelledPod>::all(client.clone());
    let certificates = Api::<DynamicObject>::all_with(client.clone(), &certificate_resource());
    let mut pods = Watch::new(pods, "Consul pods", labelled(CERTIFICATE_LABEL));
    let mut certificates = Watch::new(certificates, "Consul Certificates", labelled(ACCOUNT_LABEL));

    let events = Events::start(client.clone());
    let (queue, mut index) = (Queue::default(), CertificateIndex::default());
    let watches = async {
        loop {
            let is_full = queue.waiting() >= MOST_WAITING;
            let jobs = tokio::select! {
                event = pods.next() => Vec::from_iter(index.on_pod(event)),
                event = certificates.next(), if !is_full => index.on_certificate(event),
                () = tokio::time::sleep(PAUSE_WHEN_FULL), if is_full => continue,
            };
            jobs.into_iter().for_each(|job| queue.wake(job));
        }
    };
    tokio::select! {
        () = watches => {}
        () = queue.run(Arc::new(Certificates { client, events }), lifecycle) => {}
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Job {
    Account(Account),
    /// Carries the account's UID, because the account and its Certificate may be gone by then.
    Secret(Identity, String),
}

impl Job {
    fn account(&self) -> &Account {
        let (Self::Account(account) | Self::Secret(Identity { account, .. }, _)) = self;
        account
    }
}

impl Key for Job {
    fn namespace(&self) -> Option<&str> {
        Some(&self.account().namespace)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Account { namespace, name } = self.account();
        write!(f, "ServiceAccount {namespace}/{name}")
    }
}

struct Certificates {
    client: Client,
    events: Events,
}

impl Reconciler for Certificates {
    type Key = Job;
    /// Failures in a row.
    type Memory = u32;

    /// Each may hold a page of pods.
    const MOST_AT_ONCE: usize = 4;

    async fn reconcile(&self, job: &Job, failures: &mut u32) -> Result<Next, ApiError> {
        let Self { client, events } = self;
        let outcome = match job {
            Job::Account(account) => reconcile::reconcile_account(client, account).await,
            Job::Secret(identity, uid) => {
                reconcile::tie_secret_to_account(client, identity, uid).await
            }
        };
        let Err(error) = outcome else {
            return Ok(Next::Done);
        };
        *failures = failures.saturating_add(1);
        if *failures >= FAILURES_BEFORE_REPORT {
            let Account { namespace, name } = job.account();
            tracing::warn!(namespace, account = name, %error, "cannot keep a Consul client Certificate");
        }
        if *failures == FAILURES_BEFORE_REPORT {
            reconcile::report(client, events, job.account(), &error).await;
        }
        Ok(Next::RetryWithin(Duration::MAX))
    }
}
