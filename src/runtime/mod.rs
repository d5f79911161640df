//! What every controller needs from Kubernetes, with no knowledge of our kinds.

pub mod backoff;
pub mod clock;
pub mod connections;
pub mod discovery;
pub mod events;
pub mod http;
pub mod kube_api;
pub mod lease;
pub mod lifecycle;
pub mod queue;
pub mod status;
pub mod watch;
