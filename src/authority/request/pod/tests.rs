//! The objects here are written from Kubernetes' API types for each release.

use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use serde_json::{Value, json};

use super::*;
use crate::api::GROUP;
use crate::api::pod_apis::Version;
use crate::api::request::{RequestKind, RequestObject};
use crate::authority::request::triage;

fn object(spec: &Value, status: &Value) -> RequestObject {
    let mut object = json!({
        "metadata": {"namespace": "shop", "name": "req-1", "ownerReferences": [
            {"apiVersion": "core/v1", "kind": "Pod", "name": "web-1", "uid": "p"},
        ]},
        "spec": {
            "signerName": format!("kmsclusterissuers.{GROUP}/ca"),
            "podName": "web-1", "podUID": "p", "nodeName": "node1", "nodeUID": "n",
            "serviceAccountName": "web", "serviceAccountUID": "s", "maxExpirationSeconds": 7200,
        },
        "status": status,
    });
    // Not a merge patch, which would drop the nulls.
    for (field, value) in spec.as_object().unwrap() {
        object["spec"][field] = value.clone();
    }
    serde_json::from_value(object).unwrap()
}

fn task_of(version: Version, spec: &Value, status: &Value) -> Option<Task> {
    Some(triage(RequestKind::Pod(version), object(spec, status), true)?.task)
}

#[test]
fn each_releases_form_of_the_key_is_read() {
    let key = KeyPair::generate().unwrap();
    let der = key.subject_public_key_info();
    let stub = CertificateParams::new(["not.copied.test".to_owned()]).unwrap();
    let stub = STANDARD.encode(stub.serialize_request(&key).unwrap().der());
    let spki = STANDARD.encode(&der);
    for (release, version, spec) in [
        (
            "1.34",
            Version::V1Alpha1,
            json!({"pkixPublicKey": spki, "proofOfPossession": "AA=="}),
        ),
        (
            "1.35",
            Version::V1Beta1,
            json!({"pkixPublicKey": spki, "proofOfPossession": "AA==", "unverifiedUserAnnotations": {}}),
        ),
        (
            "1.36, old kubelet",
            Version::V1Beta1,
            json!({"pkixPublicKey": spki, "proofOfPossession": "AA==", "stubPKCS10Request": null}),
        ),
        (
            "1.36",
            Version::V1Beta1,
            json!({"pkixPublicKey": null, "proofOfPossession": null, "stubPKCS10Request": stub}),
        ),
        ("1.37", Version::V1, json!({"stubPKCS10Request": stub})),
    ] {
        let Some(Task::Sign(approved)) = task_of(version, &spec, &json!({})) else {
            panic!("{release} is not signed");
        };
        let expected = Input::PodKey(Box::new(PodKey::from_spki(&der).unwrap()));
        assert_eq!(approved.input, expected, "{release}");
        let terms = approved.terms;
        assert_eq!(terms.namespace.as_deref(), Some("shop"), "{release}");
        assert_eq!(terms.service_account.as_deref(), Some("web"), "{release}");
        assert_eq!(terms.duration, Duration::from_hours(2), "{release}");
    }
}

#[test]
fn only_an_open_request_to_a_signer_that_it_may_use_is_signed() {
    let spki = STANDARD.encode(KeyPair::generate().unwrap().subject_public_key_info());
    let to = |signer: &str| json!({"signerName": signer.replace("GROUP", GROUP)});
    let ended = |type_| json!({"conditions": [{"type": type_, "status": "True"}]});
    let open = json!({});
    for (mut spec, status, expected) in [
        (to("kmsissuers.GROUP/shop.my.ca"), &open, "Sign"),
        (to("kmsissuers.GROUP/other.ca"), &open, "DeniedReference"),
        (to("kmsissuers.GROUP/ca"), &open, "InvalidSignerName"),
        (to("example.com/ca"), &open, "None"),
        (
            json!({"unverifiedUserAnnotations": {"a.test/b": "c"}}),
            &open,
            "InvalidUnverifiedUserAnnotations",
        ),
        (json!({"stubPKCS10Request": "AAAA"}), &open, "Fail"),
        (json!({}), &ended("Issued"), "None"),
        (json!({}), &ended("Denied"), "None"),
        (json!({}), &ended("Failed"), "None"),
    ] {
        spec["pkixPublicKey"] = spki.clone().into();
        let found = match task_of(Version::V1Beta1, &spec, status) {
            Some(Task::Sign(_)) => "Sign",
            Some(Task::Refuse { reason, .. }) => reason.as_str(),
            Some(Task::Fail(_)) => "Fail",
            Some(other) => panic!("{spec}: {other:?}"),
            None => "None",
        };
        assert_eq!(found, expected, "{spec} {status}");
    }
}

#[test]
fn a_key_that_v1_hides_is_looked_for() {
    let task = task_of(Version::V1, &json!({"stubPKCS10Request": null}), &json!({}));
    assert!(matches!(task, Some(Task::FindKey)), "{task:?}");
}

#[test]
fn an_issued_chain_reads_like_that_of_any_other_request() {
    let status = object(&json!({}), &json!({"certificateChain": "-----BEGIN"})).status;
    assert_eq!(
        status.unwrap().certificate.as_deref(),
        Some("LS0tLS1CRUdJTg==")
    );
}
