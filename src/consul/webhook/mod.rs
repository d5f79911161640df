//! The mutating webhook for pods that call Consul.

mod address;
mod admission;
mod command;
mod layout;
mod lookups;
mod mutation;
mod pod;
mod pod_certificate;
mod restart;

use http::{Method, StatusCode};
use kube::Client;

use crate::runtime::http::{Port, Reply, Request, reply, text};
use crate::telemetry::text::one_line;

pub const PORT: Port = Port {
    name: "webhook",
    // The API server opens one for each review in flight, and by default admits 200 writes at once.
    most_connections: 256,
    // The API server takes objects of up to 3 MiB.
    largest_body: 4 << 20,
};
const PATH: &str = "/mutate-consul";

pub async fn route(client: Client, request: Request) -> Reply {
    let usage = |status| text(status, format_args!("POST an AdmissionReview to {PATH}"));
    if request.uri().path() != PATH {
        return usage(StatusCode::NOT_FOUND);
    }
    if request.method() != Method::POST {
        return usage(StatusCode::METHOD_NOT_ALLOWED);
    }
    let answer = admission::answer(&client, request.into_body()).await;
    match answer.and_then(|response| serde_json::to_vec(&response.into_review())) {
        Ok(review) => reply(StatusCode::OK, "application/json", review),
        Err(error) => text(
            StatusCode::BAD_REQUEST,
            one_line(&format!("not an AdmissionReview for a pod: {error}")),
        ),
    }
}
