//! Leader election on a Lease, by compare-and-swap, with the timings and record that client-go
//! uses: we and the Go issuer exclude each other.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::Api;
use kube::api::PostParams;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::kube_api::{ApiError, describe};

pub const LEASE_NAME: &str = "dcb53387.skyscanner.net";

const LEASE_SECONDS: i32 = 15;
/// We stop this long after our last renewal began, well before anyone may take over.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_INTERVAL: Duration = Duration::from_secs(2);
/// The longest that a released Lease stays empty.
const STANDBY_INTERVAL: Duration = Duration::from_millis(500);
const CALL_DEADLINE: Duration = Duration::from_secs(3);

/// Checked before each signature, since a paused process can wake up long after its Lease ran out.
#[derive(Clone, Default)]
pub struct Leadership {
    /// None without leader election.
    until: Option<Arc<Mutex<Instant>>>,
}

impl Leadership {
    pub fn is_held(&self) -> bool {
        self.until
            .as_ref()
            .is_none_or(|until| Instant::now() < *until.lock())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Lost {
    #[error("the Lease was lost: {0:?} holds it now")]
    Taken(String),
    #[error("the Lease was lost: it could not be renewed for 10s")]
    Expired,
}

/// Acquires, renews and releases the Lease.
pub struct Elector {
    api: Api<Lease>,
    identity: String,
    /// The record last seen, and since when by our own clock; others' clocks are not trusted.
    seen: Option<(LeaseSpec, Instant)>,
    until: Arc<Mutex<Instant>>,
    /// Why the Lease could not be read or written the last time, for the readiness probe.
    trouble: Arc<Mutex<Option<String>>>,
}

/// Whether a record that has not changed for `unchanged_for` may be taken.
fn is_vacant(record: &LeaseSpec, unchanged_for: Duration) -> bool {
    let seconds = record.lease_duration_seconds.unwrap_or(LEASE_SECONDS);
    record
        .holder_identity
        .as_deref()
        .unwrap_or_default()
        .is_empty()
        || unchanged_for > Duration::from_secs(seconds.try_into().unwrap_or(0))
}

/// Whether `record` is from before the one that we saw last, as after a restore of etcd.
fn is_set_back(record: &LeaseSpec, last_seen: &LeaseSpec) -> bool {
    record.lease_transitions < last_seen.lease_transitions
        && record.renew_time < last_seen.renew_time
}

fn held_by(identity: &str, record: &LeaseSpec, now: &MicroTime) -> LeaseSpec {
    let mut next = LeaseSpec {
        lease_duration_seconds: Some(LEASE_SECONDS),
        renew_time: Some(now.clone()),
        ..record.clone()
    };
    if record.holder_identity.as_deref() != Some(identity) {
        next.holder_identity = Some(identity.to_owned());
        next.acquire_time = Some(now.clone());
        next.lease_transitions = Some(
            record
                .lease_transitions
                .map_or(0, |count| count.saturating_add(1)),
        );
    }
    next
}

impl Elector {
    pub fn new(client: kube::Client, namespace: &str, trouble: Arc<Mutex<Option<String>>>) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "kms-issuer".to_owned());
        *trouble.lock() = Some("it has not been read yet".to_owned());
        Self {
            api: Api::namespaced(client, namespace),
            identity: format!("{host}_{:016x}", fastrand::u64(..)),
            seen: None,
            until: Arc::new(Mutex::new(Instant::now())),
            trouble,
        }
    }

    pub async fn acquire(&mut self) -> Leadership {
        tracing::info!(
            identity = self.identity,
            "waiting for the Lease {LEASE_NAME}"
        );
        while !matches!(self.attempt(false).await, Some(Ok(()))) {
            sleep(STANDBY_INTERVAL).await;
        }
        tracing::info!(identity = self.identity, "acquired the Lease");
        Leadership {
            until: Some(self.until.clone()),
        }
    }

    /// Renews for as long as it can.
    pub async fn hold(&mut self) -> Lost {
        let mut pause = RENEW_INTERVAL;
        loop {
            let deadline = *self.until.lock();
            let renewal = async {
                sleep(pause).await;
                self.attempt(true).await
            };
            // Once the deadline has passed, workers have stopped; renewing would leave them so.
            pause = match timeout_at(deadline, renewal)
                .await
                .ok()
                .filter(|_| Instant::now() < deadline)
            {
                None => return Lost::Expired,
                Some(Some(Ok(()))) => RENEW_INTERVAL,
                Some(Some(Err(holder))) => {
                    *self.until.lock() = Instant::now();
                    return Lost::Taken(holder);
                }
                Some(None) => STANDBY_INTERVAL,
            };
        }
    }

    /// Lets a standby take over at once.
    pub async fn release(self) {
        *self.until.lock() = Instant::now();
        let release = async {
            loop {
                let mut lease = self.api.get(LEASE_NAME).await?;
                let Some(record) = lease
                    .spec
                    .as_mut()
                    .filter(|record| record.holder_identity.as_ref() == Some(&self.identity))
                else {
                    return Ok(());
                };
                (record.holder_identity, record.lease_duration_seconds) =
                    (Some(String::new()), Some(1));
                match self
                    .api
                    .replace(LEASE_NAME, &PostParams::default(), &lease)
                    .await
                {
                    // A renewal that we had stopped waiting for got there first.
                    Err(kube::Error::Api(status)) if status.code == 409 => {}
                    other => return other.map(drop),
                }
            }
        };
        match timeout(CALL_DEADLINE, release).await {
            Ok(Ok(())) => tracing::info!("released the Lease"),
            Ok(Err(_)) | Err(_) => {
                tracing::warn!("the Lease could not be released; it runs out in {LEASE_SECONDS}s")
            }
        }
    }

    /// None if there was no answer; otherwise success, or who holds the Lease.
    async fn attempt(&mut self, is_renewal: bool) -> Option<Result<(), String>> {
        let began = Instant::now();
        let (outcome, trouble) = match timeout(CALL_DEADLINE, self.swap(is_renewal)).await {
            Ok(Ok(outcome)) => (Some(outcome), None),
            Ok(Err(kube::Error::Api(status))) if status.code == 409 => (None, None),
            Ok(Err(error)) => (None, Some(describe(&error))),
            Err(_) => (None, Some(ApiError::Timeout.to_string())),
        };
        if outcome == Some(Ok(())) {
            *self.until.lock() = began + RENEW_DEADLINE;
        }
        let before = std::mem::replace(&mut *self.trouble.lock(), trouble.clone());
        if let Some(error) = trouble.filter(|error| Some(error) != before.as_ref()) {
            tracing::warn!(
                error,
                "the Lease could not be read or written; this is retried"
            );
        }
        outcome
    }

    async fn swap(&mut self, is_renewal: bool) -> kube::Result<Result<(), String>> {
        let found = self.api.get_opt(LEASE_NAME).await?;
        let exists = found.is_some();
        let mut lease = found.unwrap_or_default();
        // A Lease that was deleted or set back counts as unchanged: its holder signs on.
        let last_seen = self.seen.take();
        let is_old = |record: &LeaseSpec| {
            let seen = last_seen.as_ref();
            seen.is_some_and(|(seen, _)| is_set_back(record, seen))
        };
        let record = lease
            .spec
            .take()
            .filter(|record| !is_old(record))
            .or(last_seen.clone().map(|(record, _)| record))
            .unwrap_or_default();
        let since = last_seen
            .filter(|(seen, _)| *seen == record)
            .map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((record.clone(), since));
        let holder = record.holder_identity.clone().unwrap_or_default();
        if holder != self.identity && (is_renewal || !is_vacant(&record, since.elapsed())) {
            return Ok(Err(holder));
        }
        lease.metadata.name = Some(LEASE_NAME.to_owned());
        lease.spec = Some(held_by(
            &self.identity,
            &record,
            &MicroTime(jiff::Timestamp::now()),
        ));
        let written = if exists {
            self.api
                .replace(LEASE_NAME, &PostParams::default(), &lease)
                .await?
        } else {
            self.api.create(&PostParams::default(), &lease).await?
        };
        self.seen = written.spec.map(|record| (record, Instant::now()));
        Ok(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(holder: &str, seconds: i32) -> LeaseSpec {
        LeaseSpec {
            holder_identity: Some(holder.into()),
            lease_duration_seconds: Some(seconds),
            lease_transitions: Some(4),
            ..LeaseSpec::default()
        }
    }

    #[test]
    fn a_lease_is_vacant_when_released_or_unchanged_for_its_own_duration() {
        for (holder, seconds, unchanged, vacant) in [
            ("", 15, 0, true),
            ("go", 15, 15, false),
            ("go", 15, 16, true),
            ("go", 60, 16, false),
            ("go", -1, 1, true),
        ] {
            assert_eq!(
                is_vacant(&record(holder, seconds), Duration::from_secs(unchanged)),
                vacant,
                "{holder} {seconds} {unchanged}"
            );
        }
    }

    #[test]
    fn a_record_is_set_back_only_if_both_its_count_and_its_time_are() {
        let at = |transitions, second| LeaseSpec {
            lease_transitions: Some(transitions),
            renew_time: Some(MicroTime(jiff::Timestamp::from_second(second).unwrap())),
            ..LeaseSpec::default()
        };
        for (what, found, expected) in [
            ("restored", at(3, 50), true),
            ("deleted and made again", at(0, 101), false),
            ("taken by a slow clock", at(5, 50), false),
        ] {
            assert_eq!(is_set_back(&found, &at(4, 100)), expected, "{what}");
        }
    }

    #[test]
    fn only_a_new_holder_counts_a_transition() {
        let now = MicroTime(jiff::Timestamp::UNIX_EPOCH);
        let taken = held_by("us", &record("go", 60), &now);
        assert_eq!(
            (
                taken.holder_identity.as_deref(),
                taken.lease_transitions,
                taken.lease_duration_seconds
            ),
            (Some("us"), Some(5), Some(15))
        );
        assert_eq!(held_by("us", &taken, &now).lease_transitions, Some(5));
    }
}
