//! The KMS calls that a reconcile has under way, one for each region at most.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};

use crate::api::given;
use crate::api::key::KeySpec;
use crate::authority::key::{Caller, Request};
use crate::aws;
use crate::kms::{self, Access, Call, KmsError, Reply};

pub type Answered = (Request, Result<Reply, KmsError>);

pub struct Calls<'a> {
    kms: &'a kms::Clients,
    requests: Vec<Request>,
    running: FuturesUnordered<BoxFuture<'static, Answered>>,
    used: Vec<Arc<kms::Client>>,
}

impl<'a> Calls<'a> {
    pub fn new(kms: &'a kms::Clients) -> Self {
        Self {
            kms,
            requests: Vec::new(),
            running: FuturesUnordered::new(),
            used: Vec::new(),
        }
    }

    /// Does nothing if the call is under way.
    pub async fn start(&mut self, request: Request, spec: &KeySpec) {
        if self.requests.contains(&request) {
            return;
        }
        let role = given(&spec.role_arn).filter(|_| request.caller == Caller::Spec);
        let access = Access {
            region: request.region.clone(),
            identity: aws::Identity::Controller.assuming(role, None),
            ..Access::default()
        };
        let client = self.kms.client_for(&request.key_id, &access).await;
        let is_new = |client: &&Arc<_>| !self.used.iter().any(|used| Arc::ptr_eq(used, client));
        self.used
            .extend(client.as_ref().ok().filter(is_new).cloned());
        self.requests.push(request.clone());
        self.running.push(Box::pin(async move {
            let answer = async { client?.perform(&request.key_id, &request.call).await }.await;
            (request, answer)
        }));
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Option<Answered> {
        let answered = self.running.next().await?;
        self.requests.retain(|request| *request != answered.0);
        Some(answered)
    }

    pub fn is_changing_kms(&self) -> bool {
        self.requests
            .iter()
            .any(|request| matches!(request.call, Call::Change(_)))
    }

    /// Waits for the changes, so that none overtakes the next reconcile's. Gives the clients that were used.
    pub async fn finish(mut self) -> Box<[Arc<kms::Client>]> {
        while self.is_changing_kms() && self.next().await.is_some() {}
        self.used.into()
    }
}
