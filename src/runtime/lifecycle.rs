//! When controllers may work, and what they tell the probes.

use std::sync::atomic::AtomicBool;

use tokio_util::sync::CancellationToken;

use super::lease::Leadership;

/// Whether this replica leads, and whether it is shutting down.
#[derive(Clone, Default)]
pub struct Lifecycle {
    pub leadership: Leadership,
    pub shutdown: CancellationToken,
}

/// What the controllers tell the liveness and readiness probes.
#[derive(Default)]
pub struct ProbeState {
    /// Leading, but issuers and keys are not loaded yet.
    pub is_loading: AtomicBool,
    /// When the request loop last turned; None while it is not running.
    pub heartbeat: parking_lot::Mutex<Option<tokio::time::Instant>>,
}
