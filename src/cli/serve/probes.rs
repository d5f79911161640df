//! What `/healthz` and `/readyz` answer.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use http::StatusCode;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::controllers::public::Public;
use crate::runtime::http::{Port, Reply, ServingCertificate, not_found, text};
use crate::runtime::lifecycle::ProbeState;

pub const PORT: Port = Port {
    name: "probes",
    most_connections: 64,
    largest_body: 0,
};
const LONGEST_STALL: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub struct Probes {
    pub probe_state: Arc<ProbeState>,
    pub lease_trouble: Arc<Mutex<Option<String>>>,
    pub webhook_certificate: Option<Arc<ServingCertificate>>,
    pub public: Option<Arc<Public>>,
    pub shutdown: CancellationToken,
}

impl Probes {
    pub fn route(&self, path: &str) -> Reply {
        let trouble = match path {
            "/healthz" => self.why_dead(),
            "/readyz" => self.why_not_ready(),
            _ => return not_found(),
        };
        match trouble {
            None => text(StatusCode::OK, "ok"),
            Some(why) => text(StatusCode::SERVICE_UNAVAILABLE, why),
        }
    }

    /// The request loop ends with the Lease. That is no stall, and a restart would lose the CRLs
    /// that are still to be put back.
    pub fn stop_leading(&self) {
        *self.probe_state.heartbeat.lock() = None;
    }

    /// Only what a restart would cure. An outage of KMS or the API server is not that.
    fn why_dead(&self) -> Option<String> {
        let is_stalled = self
            .probe_state
            .heartbeat
            .lock()
            .is_some_and(|last| last.elapsed() > LONGEST_STALL);
        is_stalled.then(|| "the request loop has stalled".to_owned())
    }

    fn why_not_ready(&self) -> Option<String> {
        let why = if self.shutdown.is_cancelled() {
            "shutting down"
        } else if let Some(trouble) = &*self.lease_trouble.lock() {
            return Some(format!("the Lease: {trouble}"));
        } else if self.probe_state.is_loading.load(Relaxed) {
            "issuers and keys are not loaded yet; see the log"
        } else if self
            .webhook_certificate
            .as_ref()
            .is_some_and(|certificate| !certificate.is_loaded())
        {
            "the webhook has no serving certificate yet"
        } else if self
            .public
            .as_ref()
            .is_some_and(|public| !public.is_loaded())
        {
            "CRLs and public bundles are not loaded yet; see the log"
        } else {
            return None;
        };
        Some(why.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_stalled_request_loop_fails_liveness_but_a_standby_or_a_former_leader_does_not() {
        let probes = Probes::default();
        let status = || probes.route("/healthz").status().as_u16();
        assert_eq!(status(), 200);
        *probes.probe_state.heartbeat.lock() = Some(tokio::time::Instant::now());
        tokio::time::advance(Duration::from_secs(59)).await;
        assert_eq!(status(), 200);
        tokio::time::advance(Duration::from_secs(2)).await;
        assert_eq!(status(), 503);
        probes.stop_leading();
        assert_eq!(status(), 200);
    }
}
