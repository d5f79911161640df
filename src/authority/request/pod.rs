//! What a PodCertificateRequest needs from us. Nobody approves one: the API server has checked
//! that the node which asks runs this pod.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Approved, Requester, Task, is};
use crate::api::given;
use crate::api::id::Id;
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::reason::Reason;
use crate::api::request::{RequestSpec, RequestStatus};
use crate::api::stored::Issuer;
use crate::pki::name::abridge;
use crate::pki::policy::Terms;
use crate::pki::policy::pod::{PodError, PodKey, SHORTEST_LIFE};
use crate::pki::time::parse_duration;
use crate::pki::usage::Usages;
use crate::signer::Input;

/// Kubernetes' default for `maxExpirationSeconds`.
const DEFAULT_DURATION: Duration = Duration::from_hours(24);

/// The pod that a request is for.
#[derive(Debug)]
pub struct Pod {
    pub name: String,
    pub uid: String,
}

/// What in this issuer's spec keeps every pod from its certificate, or every pod with this kind of key.
pub fn why_never_signed(issuer: &Issuer, key_spec: Option<&str>) -> Option<String> {
    let (id, policy) = (&issuer.id, issuer.spec.policy.as_ref());
    let is_short = |text: &Option<String>| {
        let duration = given(text).and_then(|text| parse_duration(text).ok());
        duration.is_some_and(|duration| duration < SHORTEST_LIFE)
    };
    let too_short =
        |field| format!("{field} is under 1h, the least that Kubernetes takes; raise it");
    let listed_keys = policy.and_then(|policy| policy.allowed_keys.as_ref());
    let unlisted =
        key_spec.filter(|spec| listed_keys.is_some_and(|all| !all.iter().any(|one| one == spec)));
    let why = match policy {
        Some(policy) if policy.is_children_only() => {
            "policy.childrenOnly is set, as allowedChildren does by default; use an issuer below it"
                .to_owned()
        }
        Some(policy) if is_short(&policy.max_duration) => too_short("policy.maxDuration"),
        _ if issuer.spec.external_ca.is_none() && is_short(&issuer.spec.duration) => {
            too_short("duration")
        }
        _ => format!("policy.allowedKeys lacks {}; add it", unlisted?),
    };
    Some(format!("{id} can sign no pod's certificate, since {why}"))
}

pub(super) fn task(
    namespace: Option<&str>,
    spec: RequestSpec,
    status: &RequestStatus,
) -> Option<Task> {
    let issuer = issuer_of_signer(&spec.signer_name)?;
    if is(status, "Issued") || is(status, "Denied") || is(status, "Failed") {
        return None;
    }
    let issuer = issuer.map_err(|message| refuse(Reason::InvalidSignerName, message));
    let read = issuer.and_then(|issuer| read_request(issuer, namespace.unwrap_or_default(), spec));
    Some(read.map_or_else(|task| task, |approved| Task::Sign(Box::new(approved))))
}

fn refuse(reason: Reason, message: String) -> Task {
    Task::Refuse { reason, message }
}

fn read_request(issuer: Id, namespace: &str, spec: RequestSpec) -> Result<Approved, Task> {
    // Kubernetes lets a pod name any signer.
    let home = issuer.namespace.as_deref();
    if home.is_some_and(|home| home != namespace) {
        let message = format!(
            "{issuer} signs only for pods of its own namespace; name a KMSIssuer in {namespace}, or a KMSClusterIssuer"
        );
        return Err(refuse(Reason::DeniedReference, message));
    }
    if let Some(key) = spec.unverified_user_annotations.iter().flatten().next() {
        let message = format!(
            "this signer takes no userAnnotations; remove {:?} from the pod's podCertificate volume",
            abridge(key.0)
        );
        return Err(refuse(Reason::InvalidUnverifiedUserAnnotations, message));
    }
    let key = key(&spec)?;
    let seconds = spec.max_expiration_seconds.map(u64::from);
    let account = spec.service_account_name;
    Ok(Approved {
        issuer,
        input: Input::PodKey(Box::new(key)),
        requester: Requester {
            username: format!("system:serviceaccount:{namespace}:{account}"),
            ..Requester::default()
        },
        terms: Terms {
            namespace: Some(namespace.to_owned()),
            namespace_labels: None,
            service_account: Some(account),
            is_pod: true,
            duration: seconds.map_or(DEFAULT_DURATION, Duration::from_secs),
            is_ca: false,
            // The issuer chooses them.
            usages: Usages::for_tls(false, &[]),
        },
    })
}

fn key(spec: &RequestSpec) -> Result<PodKey, Task> {
    let decode = |text: &str| STANDARD.decode(text).unwrap_or_default();
    let key = if let Some(stub) = given(&spec.stub_pkcs10_request) {
        PodKey::from_stub(&decode(stub))
    } else if let Some(spki) = given(&spec.pkix_public_key) {
        PodKey::from_spki(&decode(spki))
    } else {
        return Err(Task::FindKey);
    };
    key.map_err(|error| match error {
        PodError::Key(_) => refuse(Reason::UnsupportedKeyType, error.to_string()),
        _ => Task::Fail(error.to_string()),
    })
}

#[cfg(test)]
mod tests;
