//! Watches PodCertificateRequests in whichever version the cluster serves, if it serves any.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::runtime::watcher::Event;

use crate::api::pod_apis::{Obstacle, Version};
use crate::api::request::{RequestKind, RequestObject};
use crate::registry::Registry;
use crate::runtime::discovery;
use crate::runtime::kube_api::{ApiError, api};
use crate::runtime::watch::{Watch, WatchOptions};

/// How soon an API that was turned on is found.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(5);

type Found = Result<Option<Version>, ApiError>;

/// A watch that finds the served version first, and again after each break.
pub struct PodWatch {
    client: kube::Client,
    registry: Arc<Registry>,
    kind: RequestKind,
    watch: Option<Watch<RequestObject>>,
    /// The watch rests until this ends.
    looking: Option<BoxFuture<'static, Found>>,
    /// A list may have followed an upgrade of the cluster, so all but the first start with a look.
    looks_before_list: bool,
    /// `Init` is held back until the list succeeds, so that one we may not read holds up no counts.
    is_list_starting: bool,
    has_ended_a_list: bool,
    ready: VecDeque<Event<RequestObject>>,
}

impl PodWatch {
    /// Looks once, so that the issuers' first reconcile knows what is missing.
    pub async fn start(client: kube::Client, registry: Arc<Registry>) -> Self {
        let found = discovery::pod_apis(&client).await;
        let mut this = Self {
            client,
            registry,
            kind: RequestKind::Pod(Version::V1),
            watch: None,
            looking: None,
            looks_before_list: false,
            is_list_starting: false,
            has_ended_a_list: false,
            ready: VecDeque::new(),
        };
        this.follow(found.map(|apis| apis.requests));
        this
    }

    /// Safe to cancel. A cluster without the API counts as having no requests.
    pub async fn next(&mut self) -> (RequestKind, Event<RequestObject>) {
        loop {
            if let Some(event) = self.ready.pop_front() {
                self.has_ended_a_list |= matches!(event, Event::InitDone);
                return (self.kind, event);
            }
            if let Some(looking) = &mut self.looking {
                let found = looking.await;
                self.looking = None;
                self.follow(found);
            } else if let Some(watch) = &mut self.watch {
                let shown = watch.try_next().await;
                self.take(shown);
            } else {
                self.look_when_wanted();
            }
        }
    }

    pub fn start_again(&mut self) {
        self.watch.iter_mut().for_each(Watch::start_again);
    }

    fn take(&mut self, shown: Result<Event<RequestObject>, Option<u16>>) {
        match shown {
            Ok(Event::Init) => {
                self.is_list_starting = true;
                if std::mem::replace(&mut self.looks_before_list, true) {
                    self.look(std::future::ready(()));
                }
            }
            Ok(event) => {
                if std::mem::take(&mut self.is_list_starting) {
                    self.registry.set_pod_obstacle(None);
                    self.ready.push_back(Event::Init);
                }
                self.ready.push_back(event);
            }
            Err(Some(403)) if self.is_list_starting => {
                self.looks_before_list = false;
                self.registry.set_pod_obstacle(Some(Obstacle::Forbidden));
                self.end_first_list();
            }
            Err(Some(404)) => self.look(std::future::ready(())),
            Err(_) => {}
        }
    }

    fn follow(&mut self, found: Found) {
        match found {
            Ok(Some(version)) if self.watch.is_some() && self.kind == RequestKind::Pod(version) => {
            }
            Ok(Some(version)) => {
                tracing::info!(
                    version = version.name(),
                    "PodCertificateRequests are served"
                );
                (self.kind, self.looks_before_list) = (RequestKind::Pod(version), false);
                let all = api(&self.client, &self.kind, None);
                let options = WatchOptions::overlapping(None);
                self.watch = Some(Watch::new(all, self.kind.name(), options));
            }
            Ok(None) => {
                self.registry.set_pod_obstacle(Some(Obstacle::NotServed));
                match self.watch.take() {
                    Some(_) => self.ready.extend([Event::Init, Event::InitDone]),
                    None => self.end_first_list(),
                }
            }
            Err(error) => {
                tracing::warn!(%error, "the API server's versions could not be read; this is retried");
                if error.code() == Some(403) {
                    self.end_first_list();
                }
                self.look(tokio::time::sleep(LOOK_AGAIN_AFTER));
            }
        }
    }

    fn end_first_list(&mut self) {
        if !self.has_ended_a_list {
            self.ready.push_back(Event::InitDone);
        }
    }

    /// A cluster in which no issuer asks for the API costs no calls.
    fn look_when_wanted(&mut self) {
        let registry = self.registry.clone();
        self.look(async move {
            loop {
                tokio::time::sleep(LOOK_AGAIN_AFTER).await;
                if registry.any_issuer(|issuer| issuer.spec.pod_certificates.is_some()) {
                    break;
                }
            }
        });
    }

    fn look(&mut self, after: impl Future<Output = ()> + Send + 'static) {
        let client = self.client.clone();
        let looking = async move {
            after.await;
            Ok(discovery::pod_apis(&client).await?.requests)
        };
        self.looking = Some(looking.boxed());
    }
}
