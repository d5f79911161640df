//! Answers one AdmissionReview.

use bytes::Bytes;
use kube::Client;
use kube::core::admission::{AdmissionRequest, AdmissionResponse, AdmissionReview, Operation};
use serde::Deserialize;
use serde::de::Error;
use serde_json::json;

use super::lookups;
use super::mutation::{Outcome, mutate};
use super::pod::Pod;
use crate::consul::annotations::Refusal;
use crate::telemetry::text::one_line;

/// The most keys and values in a review. Once parsed, a value takes hundreds of times the two bytes
/// that it needs in JSON.
const MOST_VALUES: usize = 50_000;
/// The most containers in a pod. Each may grow by a dozen variables and mounts.
const MOST_CONTAINERS: usize = 256;

/// Fails only if `body` is no review.
pub async fn answer(client: &Client, body: Bytes) -> serde_json::Result<AdmissionResponse> {
    let (mut response, outcome) = decide(&body)?;
    drop(body);
    let mut warnings = outcome.warnings;
    let warning = match (&outcome.identity, &outcome.needs) {
        (Some(identity), _) => lookups::warning_for(client, identity).await,
        (None, Some(needs)) => lookups::warning_for_kubelet(client, needs).await,
        (None, None) => Ok(None),
    };
    match warning {
        Ok(warning) => warnings.extend(warning),
        Err(refusal) => return Ok(denial(response.uid, refusal)),
    }
    response.warnings = Some(warnings.iter().map(|warning| one_line(warning)).collect());
    Ok(response)
}

fn decide(body: &[u8]) -> serde_json::Result<(AdmissionResponse, Outcome)> {
    let refuse = |uid, why: String| Ok((denial(uid, why), Outcome::default()));
    if count_values(body) > MOST_VALUES {
        let why = format!(
            "the pod has more than {MOST_VALUES} keys and values, which is kms-issuer's limit"
        );
        return refuse(uid_of(body)?, why);
    }
    let review: AdmissionReview<Pod> = serde_json::from_slice(body)?;
    let request: AdmissionRequest<Pod> = review.try_into().map_err(serde_json::Error::custom)?;
    let response = AdmissionResponse::from(&request);
    // A stored pod's containers cannot change, whatever a hand-written configuration sends us.
    let is_new_pod = request.operation == Operation::Create && request.kind.kind == "Pod";
    let Some(pod) = request.object.filter(|_| is_new_pod) else {
        return Ok((response, Outcome::default()));
    };
    if pod.spec.all_containers().count() > MOST_CONTAINERS {
        let why = format!(
            "the pod has more than {MOST_CONTAINERS} containers, which is kms-issuer's limit"
        );
        return refuse(request.uid, why);
    }
    match patch_for(pod, &request.namespace.unwrap_or_default()) {
        Ok((patch, outcome)) if patch.is_empty() => Ok((response, outcome)),
        Ok((patch, outcome)) => {
            let patched = response.with_patch(patch);
            Ok((patched.map_err(serde_json::Error::custom)?, outcome))
        }
        Err(refusal) => refuse(request.uid, refusal.to_string()),
    }
}

pub fn patch_for(mut pod: Pod, namespace: &str) -> Result<(json_patch::Patch, Outcome), Refusal> {
    let before = json!(pod);
    let outcome = mutate(&mut pod, namespace)?;
    Ok((json_patch::diff(&before, &json!(pod)), outcome))
}

fn denial(uid: String, why: impl ToString) -> AdmissionResponse {
    let mut response = AdmissionResponse::invalid(one_line(&why.to_string()));
    (response.uid, response.result.code) = (uid, 400);
    response.result.reason = "BadRequest".to_owned();
    response
}

/// About how many keys and values `json` has, by the marks that come before them.
fn count_values(json: &[u8]) -> usize {
    let (mut bytes, mut is_in_string, mut count) = (json.iter(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' | b',' | b':' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Keeps nothing else of the review, unlike kube's type.
fn uid_of(body: &[u8]) -> serde_json::Result<String> {
    #[derive(Deserialize)]
    struct Review {
        request: Request,
    }
    #[derive(Deserialize)]
    struct Request {
        uid: String,
    }
    Ok(serde_json::from_slice::<Review>(body)?.request.uid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_inside_strings_are_not_values() {
        for (json, expected) in [
            (r#"{"a":[1,2],"b":3}"#, 6),
            (r#"["{[,:"]"#, 1),
            (r#"["\",",1]"#, 2),
            (r#"["\\",1]"#, 2),
        ] {
            assert_eq!(count_values(json.as_bytes()), expected, "{json}");
        }
    }
}
