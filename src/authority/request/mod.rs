//! Whether a request is ours and unfinished, and what it needs from us.

pub mod issuer_ref;
pub mod pod;
pub mod verdict;

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::inventory::made_for::OwningCertificate;
use crate::api::GROUP;
use crate::api::condition::{self, Condition, READY};
use crate::api::id::{Id, Kind};
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::reason::Reason;
use crate::api::request::{
    DURATION_ANNOTATION, IS_CA_ANNOTATION, RequestKind, RequestObject, RequestSpec, RequestStatus,
};
use crate::pki::csr::{CsrError, MAX_CSR_BYTES, UncheckedCsr};
use crate::pki::name::abridge;
use crate::pki::policy::Terms;
use crate::pki::time::{format_duration, parse_duration};
use crate::pki::usage::Usages;
use crate::signer::Input;

const DEFAULT_DURATION: Duration = Duration::from_hours(2160);
/// Kubernetes' own minimum for `expirationSeconds`.
const SHORTEST_KUBERNETES_DURATION: Duration = Duration::from_secs(600);

/// A request that is ours and unfinished, with only what its task needs.
#[derive(Debug)]
pub struct Request {
    pub kind: RequestKind,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    /// The Certificate that it says it is for.
    pub made_for: Option<Box<OwningCertificate>>,
    pub ready: Option<Box<Condition>>,
    pub pod: Option<Box<pod::Pod>>,
    pub task: Task,
}

/// What a request needs from us.
#[derive(Debug)]
pub enum Task {
    Sign(Box<Approved>),
    Deny,
    /// It cannot be approved while cert-manager's webhook validates it.
    SayKindIsMissing,
    Fail(String),
    /// A pod asks for what we never give.
    Refuse {
        reason: Reason,
        message: String,
    },
    /// `v1` hides the key of a kubelet from before 1.36, which `v1beta1` shows.
    FindKey,
    /// Failed by the Go issuer at this time. cert-manager retries only once it has `failureTime`.
    AddFailureTime(Option<String>),
}

/// Made only by `triage`: ours, approved and unfinished.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Approved {
    pub issuer: Id,
    pub input: Input,
    pub terms: Terms,
    pub requester: Requester,
}

/// Who made a request, as the API server recorded it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Requester {
    pub username: String,
    pub uid: String,
    pub groups: Vec<String>,
    pub extra: BTreeMap<String, Vec<String>>,
}

impl Request {
    /// About what it takes of the heap. Every field whose length a user chooses counts.
    pub fn bytes(&self) -> usize {
        /// The structs, and what the allocator adds to each of their short texts.
        const FIXED: usize = 640;
        const EACH_LISTED_TEXT: usize = 56;
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let ready = self.ready.as_ref().map_or(0, |ready| {
            let texts = [&ready.reason, &ready.message, &ready.last_transition_time];
            2 * size_of::<Condition>() + texts.map(length).iter().sum::<usize>()
        });
        let task = match &self.task {
            Task::Sign(approved) => {
                let input = match &approved.input {
                    Input::Csr(csr) => csr.bytes(),
                    Input::PodKey(key) => key.bytes(),
                };
                let asker = &approved.requester;
                let extra = asker.extra.keys().chain(asker.extra.values().flatten());
                let listed = extra.chain(&asker.groups);
                listed
                    .map(|text| EACH_LISTED_TEXT + text.len())
                    .sum::<usize>()
                    + (asker.username.len() + asker.uid.len())
                    + length(&approved.terms.service_account)
                    + (input + approved.issuer.name.len())
            }
            Task::Fail(message) | Task::Refuse { message, .. } => message.len(),
            Task::AddFailureTime(at) => length(at),
            Task::Deny | Task::SayKindIsMissing | Task::FindKey => 0,
        };
        let made_for = self.made_for.as_deref();
        let certificate = made_for.map_or(0, |made_for| {
            size_of::<OwningCertificate>() + made_for.name.len()
        });
        let pod = self.pod.as_ref();
        let pod = pod.map_or(0, |pod| {
            2 * EACH_LISTED_TEXT + pod.name.len() + pod.uid.len()
        });
        FIXED + self.name.len() + self.uid.len() + certificate + ready + pod + task
    }
}

impl std::fmt::Display for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind.name(), self.name),
            None => write!(f, "{} {}", self.kind.name(), self.name),
        }
    }
}

/// None if there is nothing for us to do.
pub fn triage(kind: RequestKind, object: RequestObject, needs_approval: bool) -> Option<Request> {
    let RequestObject {
        metadata,
        spec,
        status,
    } = object;
    let mut spec = spec.unwrap_or_default();
    let status = status.unwrap_or_default();
    let made_for = OwningCertificate::of(&metadata).map(Box::new);
    let pod = matches!(kind, RequestKind::Pod(_)).then(|| pod::Pod {
        name: std::mem::take(&mut spec.pod_name),
        uid: std::mem::take(&mut spec.pod_uid),
    });
    let task = match kind {
        RequestKind::CertManager => {
            cert_manager_task(metadata.namespace.as_deref(), spec, &status, needs_approval)
        }
        RequestKind::Kubernetes => {
            kubernetes_task(&metadata.annotations.unwrap_or_default(), spec, &status)
        }
        RequestKind::Pod(_) => pod::task(metadata.namespace.as_deref(), spec, &status),
    };
    task.map(|task| Request {
        kind,
        namespace: metadata.namespace,
        name: metadata.name.unwrap_or_default(),
        uid: metadata.uid.unwrap_or_default(),
        resource_version: metadata.resource_version.unwrap_or_default(),
        made_for,
        ready: condition::find(&status.conditions, READY)
            .cloned()
            .map(Box::new),
        pod: pod.map(Box::new),
        task,
    })
}

fn is(status: &RequestStatus, type_: &str) -> bool {
    condition::find(&status.conditions, type_).is_some_and(Condition::is_true)
}

fn cert_manager_task(
    namespace: Option<&str>,
    spec: RequestSpec,
    status: &RequestStatus,
    needs_approval: bool,
) -> Option<Task> {
    if spec.issuer_ref.group != GROUP
        || status.certificate.is_some()
        || is(status, "InvalidRequest")
    {
        return None;
    }
    if let Some(ready) = condition::find(&status.conditions, READY) {
        if ready.has_reason(Reason::Failed) && status.failure_time.is_none() {
            return Some(Task::AddFailureTime(ready.last_transition_time.clone()));
        }
        let last_reasons = [Reason::Issued, Reason::Failed, Reason::Denied];
        if ready.is_true() || last_reasons.iter().any(|one| ready.has_reason(*one)) {
            return None;
        }
    }
    if is(status, "Denied") {
        return Some(Task::Deny);
    }
    if needs_approval && !is(status, "Approved") {
        // cert-manager's webhook lets nobody approve for a kind that does not exist.
        let is_untold = condition::find(&status.conditions, READY).is_none();
        return match spec.issuer_ref.kind.as_str() {
            "" => is_untold.then_some(Task::SayKindIsMissing),
            name => issuer_kind(name).err().map(Task::Fail),
        };
    }
    let approved = read_certificate_request(namespace, spec).map(Box::new);
    Some(approved.map_or_else(Task::Fail, Task::Sign))
}

fn issuer_kind(name: &str) -> Result<Kind, String> {
    Kind::of_issuer(name).ok_or_else(|| {
        let name = abridge(name);
        format!("issuerRef.kind {name:?} is unknown; use KMSIssuer or KMSClusterIssuer")
    })
}

fn read_certificate_request(
    namespace: Option<&str>,
    spec: RequestSpec,
) -> Result<Approved, String> {
    let kind = match spec.issuer_ref.kind.as_str() {
        "" => Kind::Issuer,
        name => issuer_kind(name)?,
    };
    let duration = match &spec.duration {
        Some(text) => parse_duration(text).map_err(|error| format!("duration: {error}"))?,
        None => DEFAULT_DURATION,
    };
    let usages = Usages::parse(&spec.usages).map_err(|error| error.to_string())?;
    Ok(Approved {
        issuer: Id::new(kind, namespace, &abridge(&spec.issuer_ref.name)),
        input: csr(&spec.request)?,
        terms: Terms {
            namespace: namespace.map(str::to_owned),
            namespace_labels: None,
            service_account: super::tenancy::policy::service_account(&spec.username, namespace),
            is_pod: false,
            duration,
            is_ca: spec.is_ca,
            usages: if spec.is_ca {
                usages.with_cert_sign()
            } else {
                usages
            },
        },
        requester: Requester {
            username: spec.username,
            ..Requester::default()
        },
    })
}

fn kubernetes_task(
    annotations: &BTreeMap<String, String>,
    spec: RequestSpec,
    status: &RequestStatus,
) -> Option<Task> {
    let issuer = issuer_of_signer(&spec.signer_name)?;
    let is_open = is(status, "Approved")
        && !is(status, "Denied")
        && !is(status, "Failed")
        && status.certificate.is_none();
    is_open.then(|| {
        issuer
            .and_then(|issuer| read_signing_request(issuer, annotations, spec))
            .map(Box::new)
            .map_or_else(Task::Fail, Task::Sign)
    })
}

fn read_signing_request(
    issuer: Id,
    annotations: &BTreeMap<String, String>,
    spec: RequestSpec,
) -> Result<Approved, String> {
    let annotated = annotations.get(DURATION_ANNOTATION);
    let duration = match (annotated, spec.expiration_seconds) {
        (Some(text), _) => parse_duration(text)
            .map_err(|error| format!("the annotation {DURATION_ANNOTATION}: {error}"))?,
        (None, Some(seconds)) => Duration::from_secs(seconds.try_into().unwrap_or(0)),
        (None, None) => DEFAULT_DURATION,
    };
    if duration < SHORTEST_KUBERNETES_DURATION {
        return Err(format!(
            "the duration {} is under the minimum of 600s; raise {DURATION_ANNOTATION}",
            format_duration(duration)
        ));
    }
    Ok(Approved {
        issuer,
        input: csr(&spec.request)?,
        terms: Terms {
            namespace: None,
            namespace_labels: None,
            service_account: None,
            is_pod: false,
            duration,
            is_ca: annotations
                .get(IS_CA_ANNOTATION)
                .is_some_and(|value| value == "true"),
            usages: Usages::parse(&spec.usages).map_err(|error| error.to_string())?,
        },
        requester: Requester {
            username: spec.username,
            uid: spec.uid,
            groups: spec.groups,
            extra: spec.extra,
        },
    })
}

/// An oversized CSR is refused here already, whatever the state of its issuer.
fn csr(base64: &str) -> Result<Input, String> {
    let bytes = STANDARD
        .decode(base64)
        .map_err(|_| "spec.request is not base64; encode the PEM CSR with base64".to_owned())?;
    if bytes.len() > MAX_CSR_BYTES {
        Err(CsrError::Oversized.to_string())
    } else {
        Ok(Input::Csr(UncheckedCsr::from_pem(&bytes)))
    }
}

#[cfg(test)]
mod tests;
