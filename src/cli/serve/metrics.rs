//! What `/metrics` answers.

use http::StatusCode;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::runtime::http::{Port, Reply, Request, not_found, reply, text};
use crate::telemetry::metrics::{CONTENT_TYPE, METRICS};

pub const PORT: Port = Port {
    name: "metrics",
    most_connections: 64,
    largest_body: 0,
};

/// With thousands of issuers a scrape takes a while on our one thread. A rest as long as the last
/// one took leaves half of the time to signing and probes, however many clients ask.
static RESTED_AT: Mutex<Option<Instant>> = Mutex::const_new(None);

pub async fn route(request: Request) -> Reply {
    if request.uri().path() != "/metrics" {
        return not_found();
    }
    let mut rested_at = RESTED_AT.lock().await;
    if let Some(time) = *rested_at {
        tokio::time::sleep_until(time).await;
    }
    let start = Instant::now();
    let rendered = METRICS.render();
    *rested_at = Some(Instant::now() + start.elapsed());
    match rendered {
        Ok(body) => reply(StatusCode::OK, CONTENT_TYPE, body),
        Err(error) => text(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}
