//! The one place that writes a request's status, and tells of it in Events and metrics.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::Resource;
use serde_json::{Value, json};

use crate::api::condition::Readiness;
use crate::api::reason::Reason;
use crate::api::request::{RequestKind, RequestObject};
use crate::authority::request::Request;
use crate::authority::request::verdict::Verdict;
use crate::pki::adjustment::Adjustment;
use crate::pki::policy::pod;
use crate::pki::time::Time;
use crate::runtime::clock::now;
use crate::runtime::events::{Events, Notice, Subject};
use crate::runtime::kube_api::{ApiError, api};
use crate::runtime::status;
use crate::signer::Issued;
use crate::telemetry::metrics::METRICS;
use crate::telemetry::text::one_line;

/// Refused if the request has changed at all, so a certificate is published once, and only to the
/// request that it was signed for.
pub async fn write(
    client: &kube::Client,
    request: &Request,
    verdict: &Verdict,
) -> Result<(), ApiError> {
    let fields = match request.kind {
        RequestKind::CertManager => Some(cert_manager_fields(request, verdict, now())),
        RequestKind::Kubernetes => kubernetes_fields(verdict, &now().to_string()),
        RequestKind::Pod(_) => pod_fields(verdict, &now().to_string()),
    };
    let Some(fields) = fields else {
        return Ok(());
    };
    let api = api::<RequestObject>(client, &request.kind, request.namespace.as_deref());
    let (name, version) = (&request.name, &request.resource_version);
    status::apply(api, &request.kind, name, version, fields).await
}

fn cert_manager_fields(request: &Request, verdict: &Verdict, now: Time) -> Value {
    let before = request.ready.as_deref();
    let ready = |readiness: Readiness| [readiness.to_condition(before, None, now)];
    let failed =
        |readiness| json!({"conditions": ready(readiness), "failureTime": now.to_string()});
    match verdict {
        Verdict::Issued(signed) => json!({
            "conditions": ready(Readiness::yes(Reason::Issued, issued_message(&signed.issued))),
            "certificate": STANDARD.encode(&signed.issued.chain_pem),
            "ca": STANDARD.encode(signed.issued.trust_bundle.as_bytes()),
        }),
        Verdict::Pending(message) => {
            json!({"conditions": ready(Readiness::no(Reason::Pending, message))})
        }
        Verdict::Failed { message, .. } | Verdict::Refused { message, .. } => {
            failed(Readiness::no(Reason::Failed, message))
        }
        Verdict::Denied => failed(Readiness::no(
            Reason::Denied,
            "the request was denied by an approver",
        )),
        // cert-manager replaces only a request that failed before its current attempt began.
        Verdict::FailedEarlier { at } => {
            json!({"failureTime": at.clone().unwrap_or_else(|| now.to_string())})
        }
    }
}

/// With the adjustments, since their Events may be dropped in a backlog.
fn issued_message(issued: &Issued) -> String {
    let notes = issued
        .adjustments
        .iter()
        .map(|adjustment| format!(". Note: {adjustment}"));
    std::iter::once("the certificate was signed in KMS".to_owned())
        .chain(notes)
        .collect()
}

/// A CertificateSigningRequest has no way to say that it waits.
fn kubernetes_fields(verdict: &Verdict, now: &str) -> Option<Value> {
    match verdict {
        Verdict::Issued(signed) => {
            Some(json!({"certificate": STANDARD.encode(&signed.issued.chain_pem)}))
        }
        Verdict::Failed { reason, message } | Verdict::Refused { reason, message } => {
            Some(json!({"conditions": [{
                "type": "Failed", "status": "True", "reason": reason.as_str(), "message": one_line(message),
                "lastUpdateTime": now, "lastTransitionTime": now,
            }]}))
        }
        Verdict::Pending(_) | Verdict::Denied | Verdict::FailedEarlier { .. } => None,
    }
}

/// Nor has a pod's request, and its first answer is final: the kubelet never asks again after a no.
fn pod_fields(verdict: &Verdict, now: &str) -> Option<Value> {
    let only = |type_: &str, reason: &Reason, message: &str| {
        json!([{
            "type": type_, "status": "True", "reason": reason.as_str(), "message": one_line(message),
            "lastTransitionTime": now,
        }])
    };
    match verdict {
        Verdict::Issued(signed) => {
            let (issued, validity) = (&signed.issued, signed.issued.validity);
            Some(json!({
                "conditions": only("Issued", &Reason::Issued, &issued_message(issued)),
                "certificateChain": issued.chain_pem,
                "notBefore": validity.not_before.to_string(),
                "beginRefreshAt": pod::refresh_time(validity).to_string(),
                "notAfter": validity.not_after.to_string(),
            }))
        }
        Verdict::Failed { reason, message } => {
            Some(json!({"conditions": only("Failed", reason, message)}))
        }
        Verdict::Refused { reason, message } => {
            Some(json!({"conditions": only("Denied", reason, message)}))
        }
        Verdict::Pending(_) | Verdict::Denied | Verdict::FailedEarlier { .. } => None,
    }
}

pub fn announce(events: &Events, request: &Request, verdict: &Verdict) {
    let (outcome, notices) = match verdict {
        Verdict::Issued(signed) => ("issued", adjustments(&signed.issued)),
        Verdict::Pending(message) => ("pending", vec![Notice::warning("Pending", message)]),
        Verdict::Failed { message, .. } => ("failed", vec![Notice::warning("Failed", message)]),
        Verdict::Refused { message, .. } => ("denied", vec![Notice::warning("Denied", message)]),
        Verdict::Denied => ("denied", Vec::new()),
        Verdict::FailedEarlier { .. } => return,
    };
    METRICS.count_request(request.kind.name(), outcome);
    if let Verdict::Pending(message) = verdict {
        send_pod_event(events, request, message);
    }
    for notice in notices {
        send_request_event(events, request, notice);
    }
}

/// The API server answers 422 to a signer that lacks the verb `sign`, or whose clock is off.
pub fn announce_refused_write(events: &Events, request: &Request, error: &ApiError) {
    if matches!(error.code(), Some(403 | 422)) {
        let message =
            format!("the API server refused the issuer's answer ({error}); this is retried");
        send_pod_event(events, request, &message);
        send_request_event(events, request, Notice::warning("Pending", &message));
    }
}

fn send_request_event(events: &Events, request: &Request, notice: Notice) {
    let subject = Subject {
        api_version: &RequestObject::api_version(&request.kind),
        kind: request.kind.name(),
        namespace: request.namespace.as_deref(),
        name: &request.name,
        uid: &request.uid,
    };
    events.send_later(&subject, notice);
}

/// Its owner looks at the pod, where the kubelet says only that nothing is issued yet.
fn send_pod_event(events: &Events, request: &Request, message: &str) {
    if let Some(pod) = &request.pod {
        let subject = Subject {
            api_version: "v1",
            kind: "Pod",
            namespace: request.namespace.as_deref(),
            name: &pod.name,
            uid: &pod.uid,
        };
        events.send_later(&subject, Notice::warning("CertificatePending", message));
    }
}

fn adjustments(issued: &Issued) -> Vec<Notice> {
    let notice = |adjustment: &Adjustment| Notice::warning(adjustment.into(), adjustment);
    issued.adjustments.iter().map(notice).collect()
}
