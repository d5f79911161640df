//! Reaches one issuer's multi-Region keys in whichever of its regions answers.

mod route;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use parking_lot::Mutex;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use self::route::{Attempt, Call, Route};
use super::error::{Class, KmsError};
use super::region::{Key, Message, PublicKey, RegionClient, Signature};
use super::{in_region, is_alias, is_multi_region, region_of};

/// How often the preferred regions are tried while another signs. No request waits for this.
const PROBE_INTERVAL: Duration = Duration::from_secs(3);
/// The pauses between inspections. A new replica, or a new right to one, takes a while to work.
const REINSPECT_AFTER_SECONDS: [u64; 5] = [2, 5, 15, 45, 120];

/// Where a key signs, and where it could not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    pub own: String,
    pub signing: String,
    pub faults: Vec<ReplicaFault>,
}

impl Regions {
    pub fn failed_over_to(&self) -> Option<&str> {
        (self.signing != self.own).then_some(&self.signing)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplicaFault {
    #[error(
        "{0} is not a multi-Region key, so failoverRegions does nothing for it; rotate to one that is"
    )]
    SingleRegion(String),
    #[error("there is no replica {0}; make it, as a KMSKey's replicaRegions does")]
    Missing(String),
    #[error(
        "{0} is missing or may not be read, which KMS does not tell apart for another account's key; make the replica, \
         or allow kms:GetPublicKey on it in the IAM policy and the key policy"
    )]
    Unreadable(String),
    #[error("the replica {0} has another public key than the CA, and never signs")]
    OtherKey(String),
    #[error("the replica in {0} cannot sign: {1}")]
    Failed(String, KmsError),
}

#[derive(Default)]
struct Inspection {
    faults: Vec<ReplicaFault>,
    /// The task that inspects the replicas. None when another inspection is due.
    task: Option<AbortOnDropHandle<()>>,
}

pub struct Failover {
    /// The key's own region comes first.
    clients: Vec<Arc<RegionClient>>,
    route: Route,
    /// The ARNs of replicas that have shown the CA's public key.
    compared: Mutex<HashSet<String>>,
    /// By key ARN.
    inspections: Mutex<HashMap<String, Inspection>>,
    probe: Mutex<Option<AbortOnDropHandle<()>>>,
    on_change: Mutex<Box<dyn Fn() + Send>>,
}

/// The call that tests whether a preferred region is back. It is like the one that went unanswered.
#[derive(Clone)]
enum Probe {
    LookUp(String),
    Sign(Key),
}

impl Failover {
    pub(super) fn new(clients: Vec<Arc<RegionClient>>) -> Arc<Self> {
        Arc::new(Self {
            route: Route::new(clients.len()),
            clients,
            compared: Mutex::default(),
            inspections: Mutex::default(),
            probe: Mutex::default(),
            on_change: Mutex::new(Box::new(|| {})),
        })
    }

    pub(super) fn signing_client(&self, key_arn: &str) -> &RegionClient {
        match is_multi_region(key_arn) {
            true => &self.clients[self.route.current()],
            false => &self.clients[0],
        }
    }

    pub(super) async fn public_key(self: &Arc<Self>, key_id: &str) -> Result<PublicKey, KmsError> {
        for inspection in self.inspections.lock().values_mut() {
            inspection.task = None;
        }
        let own = &self.clients[0];
        if !is_alias(key_id) && !is_multi_region(key_id) {
            return own.public_key(key_id).await;
        }
        let ask = |index: usize| async move {
            let client = &self.clients[index];
            match client.public_key(&in_region(key_id, &client.region)).await {
                Ok(found) if index > 0 && !is_multi_region(&found.arn) => Attempt::NoReplica,
                Err(error) if index > 0 && self.means_no_replica(client, &error) => {
                    Attempt::NoReplica
                }
                answer => Attempt::Made(answer),
            }
        };
        let before = self.route.current();
        let (index, answer) = self.route.send(Call::LookUp, key_id, ask).await;
        self.follow_move(before, || Probe::LookUp(key_id.to_owned()));
        if let Ok(found) = &answer {
            self.route
                .found_usable(index, &in_region(&found.arn, &own.region));
        }
        if index == 0 {
            return answer;
        }
        // A replica's refusal may be about another key of the same alias. Signing will tell.
        let detail = format!("{} does not answer", own.region);
        let outage = KmsError::new(Class::Unavailable, "GetPublicKey", key_id, &detail);
        let found = answer.map_err(|_| outage.clone())?;
        Ok(PublicKey {
            arn: in_region(&found.arn, &own.region),
            outage: Some(outage),
            ..found
        })
    }

    pub(super) async fn sign(
        self: &Arc<Self>,
        key: &Key,
        message: &Message,
        on_unanswered: &(dyn Fn(&str) + Sync),
    ) -> Result<Signature, KmsError> {
        let sign = |index: usize| self.clients[index].sign(key, message, on_unanswered);
        self.send_sign(key, sign).await
    }

    pub(super) async fn try_signing(self: &Arc<Self>, key: &Key) -> Result<(), KmsError> {
        let dry_run = |index: usize| self.clients[index].try_signing(key);
        self.send_sign(key, dry_run).await
    }

    async fn send_sign<T, F: Future<Output = Result<T, KmsError>>>(
        self: &Arc<Self>,
        key: &Key,
        sign: impl Fn(usize) -> F,
    ) -> Result<T, KmsError> {
        if !is_multi_region(&key.arn) {
            return sign(0).await;
        }
        let sign = &sign;
        let ask = |index: usize| async move {
            match self.compare(index, key).await {
                Ok(()) => Attempt::Made(sign(index).await),
                Err(ReplicaFault::Failed(_, error)) => Attempt::Made(Err(error)),
                Err(_) => Attempt::NoReplica,
            }
        };
        let before = self.route.current();
        let (_, answer) = self.route.send(Call::Sign, &key.arn, ask).await;
        self.follow_move(before, || Probe::Sign(key.clone()));
        answer
    }

    /// KMS denies access to another account's key that does not exist. Where a replica has been
    /// seen, a denial is someone's decision.
    fn means_no_replica(&self, client: &RegionClient, error: &KmsError) -> bool {
        let is_there = |arn: &String| region_of(arn) == Some(&client.region);
        match error.class {
            Class::Denied => !self.compared.lock().iter().any(is_there),
            class => class == Class::NotFound,
        }
    }

    /// Makes sure, once, that a replica is the CA's key.
    async fn compare(&self, index: usize, key: &Key) -> Result<(), ReplicaFault> {
        let client = &self.clients[index];
        let arn = in_region(&key.arn, &client.region);
        if index == 0 || self.compared.lock().contains(&arn) {
            return Ok(());
        }
        let found = client.public_key(&arn).await;
        let found = found.map_err(|error| match error.class {
            Class::Denied => ReplicaFault::Unreadable(arn.clone()),
            _ => fault(client, key, error),
        })?;
        if hex::encode(digest(&SHA256, &found.der)) != key.public_key_sha256 {
            return Err(ReplicaFault::OtherKey(arn));
        }
        self.compared.lock().insert(arn);
        Ok(())
    }

    fn follow_move(self: &Arc<Self>, before: usize, probe: impl FnOnce() -> Probe) {
        let mut task = self.probe.lock();
        let now = self.route.current();
        if now > 0 && task.as_ref().is_none_or(AbortOnDropHandle::is_finished) {
            let probing = return_when_answered(Arc::downgrade(self), probe());
            *task = Some(AbortOnDropHandle::new(tokio::spawn(probing)));
        }
        if now != before {
            self.on_change.lock()();
        }
    }

    /// Asks nothing of KMS itself: replicas are inspected in the background after each look-up, and
    /// `on_change` is called when this would give another answer.
    pub fn regions(self: &Arc<Self>, key: &Key, on_change: impl Fn() + Send + 'static) -> Regions {
        *self.on_change.lock() = Box::new(on_change);
        let mut inspections = self.inspections.lock();
        let inspection = inspections.entry(key.arn.clone()).or_default();
        inspection.task.get_or_insert_with(|| {
            let inspecting = inspect_until_sound(Arc::downgrade(self), key.clone());
            AbortOnDropHandle::new(tokio::spawn(inspecting))
        });
        Regions {
            own: self.clients[0].region.clone(),
            signing: self.signing_client(&key.arn).region.clone(),
            faults: inspection.faults.clone(),
        }
    }

    /// Tries each replica, and gives the faults of those that cannot sign.
    pub async fn inspect(&self, key: &Key) -> Vec<ReplicaFault> {
        if !is_multi_region(&key.arn) {
            return vec![ReplicaFault::SingleRegion(key.arn.clone())];
        }
        let each = (1..self.clients.len()).map(|index| async move {
            let client = &self.clients[index];
            self.compare(index, key).await?;
            let tried = client.try_signing(key).await;
            tried.map_err(|error| fault(client, key, error))
        });
        let outcomes = futures::future::join_all(each).await;
        outcomes.into_iter().filter_map(Result::err).collect()
    }
}

fn fault(client: &RegionClient, key: &Key, error: KmsError) -> ReplicaFault {
    match error.class {
        Class::NotFound => ReplicaFault::Missing(in_region(&key.arn, &client.region)),
        _ => ReplicaFault::Failed(client.region.clone(), error),
    }
}

async fn inspect_until_sound(failover: Weak<Failover>, key: Key) {
    for seconds in std::iter::once(0).chain(REINSPECT_AFTER_SECONDS) {
        sleep(Duration::from_secs(seconds)).await;
        let Some(failover) = failover.upgrade() else {
            return;
        };
        let faults = failover.inspect(&key).await;
        let mut inspections = failover.inspections.lock();
        let known = &mut inspections.entry(key.arn.clone()).or_default().faults;
        if *known != faults {
            *known = faults;
            failover.on_change.lock()();
        }
        if matches!(known[..], [] | [ReplicaFault::SingleRegion(_)]) {
            return;
        }
    }
}

/// Probes the preferred regions, and moves back to the first that answers. A refusal from the key's
/// own region is an answer too: the CA has been stopped there.
async fn return_when_answered(failover: Weak<Failover>, probe: Probe) {
    loop {
        sleep(PROBE_INTERVAL).await;
        let Some(failover) = failover.upgrade() else {
            return;
        };
        let preferred = &failover.clients[..failover.route.current()];
        for (index, client) in preferred.iter().enumerate() {
            let answer = match &probe {
                Probe::Sign(key) => client.try_signing(key).await,
                Probe::LookUp(key_id) => {
                    let key_id = in_region(key_id, &client.region);
                    client.public_key(&key_id).await.map(drop)
                }
            };
            let is_refused = matches!(&answer, Err(error) if error.class != Class::Unavailable);
            if answer.is_ok() || (index == 0 && is_refused) {
                failover.route.move_to(index);
                failover.on_change.lock()();
                break;
            }
        }
        if failover.route.current() == 0 {
            return;
        }
    }
}
