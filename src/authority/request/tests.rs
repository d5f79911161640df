use serde_json::{Value, json};

use super::*;
use crate::pki::csr::CSR_LABEL;
use crate::pki::pem;

fn task(
    kind: RequestKind,
    metadata: Value,
    spec: Value,
    status: Value,
    needs_approval: bool,
) -> String {
    let object = json!({"metadata": metadata, "spec": spec, "status": status});
    let Ok(object) = serde_json::from_value(object) else {
        return "unreadable".to_owned();
    };
    match triage(kind, object, needs_approval).map(|request| request.task) {
        None => "nothing".to_owned(),
        Some(Task::Sign(approved)) => format!(
            "{} for {} CA {}",
            approved.issuer,
            format_duration(approved.terms.duration),
            approved.terms.is_ca
        ),
        Some(other) => format!("{other:?}"),
    }
}

fn having(types: &[&str]) -> Value {
    let condition = |name: &&str| match name.split_once('/') {
        Some((type_, reason)) => {
            json!({"type": type_, "status": "False", "reason": reason, "lastTransitionTime": "then"})
        }
        None => json!({"type": name, "status": "True"}),
    };
    json!({"conditions": types.iter().map(condition).collect::<Vec<_>>()})
}

#[test]
fn a_certificate_request_follows_cert_managers_contract() {
    const SIGN: &str = "KMSIssuer team/ca for 2160h CA false";
    let spec = json!({"issuerRef": {"group": GROUP, "kind": "KMSIssuer", "name": "ca"}});
    let mut dated = having(&["Approved", "Ready/Failed"]);
    dated["failureTime"] = "then".into();
    for (status, needs_approval, wanted) in [
        (Value::Null, true, "nothing"),
        (Value::Null, false, SIGN),
        (having(&["Approved"]), true, SIGN),
        (having(&["Approved", "Ready/Pending"]), true, SIGN),
        (having(&["Approved", "Ready"]), true, "nothing"),
        (having(&["Approved", "InvalidRequest"]), true, "nothing"),
        (having(&["Denied"]), false, "Deny"),
        (having(&["Denied", "Ready/Denied"]), true, "nothing"),
        (
            having(&["Approved", "Ready/Failed"]),
            true,
            "AddFailureTime(Some(\"then\"))",
        ),
        (dated, true, "nothing"),
        (json!({"conditions": 5}), true, "unreadable"),
    ] {
        assert_eq!(
            task(
                RequestKind::CertManager,
                json!({"namespace": "team"}),
                spec.clone(),
                status.clone(),
                needs_approval
            ),
            wanted,
            "{status}"
        );
    }
}

#[test]
fn a_request_that_cannot_be_approved_is_told_so_once() {
    for (group, kind, conditions, start) in [
        (GROUP, "ClusterIssuer", &[][..], "Fail(\"issuerRef.kind"),
        (GROUP, "ClusterIssuer", &["Denied"], "Deny"),
        (GROUP, "", &[], "SayKindIsMissing"),
        (GROUP, "", &["Ready/Pending"], "nothing"),
        (
            GROUP,
            "",
            &["Ready/Pending", "Approved"],
            "KMSIssuer team/ca",
        ),
        ("cert-manager.io", "Vault", &[], "nothing"),
        ("", "", &[], "nothing"),
    ] {
        let spec = json!({"issuerRef": {"group": group, "kind": kind, "name": "ca"}});
        let (metadata, status) = (json!({"namespace": "team"}), having(conditions));
        let found = task(RequestKind::CertManager, metadata, spec, status, true);
        assert!(
            found.starts_with(start),
            "{group} {kind} {conditions:?}: {found}"
        );
    }
}

#[test]
fn a_certificate_requests_spec_is_checked() {
    let to = |group: &str, kind: &str| json!({"group": group, "kind": kind, "name": "ca"});
    for (spec, start) in [
        (json!({"issuerRef": to("", "KMSIssuer")}), "nothing"),
        (
            json!({"issuerRef": to("cert-manager.io", "Issuer")}),
            "nothing",
        ),
        (
            json!({"issuerRef": to(GROUP, "KMSClusterIssuer"), "duration": "90m", "isCA": true}),
            "KMSClusterIssuer ca for 1h30m CA true",
        ),
        (
            json!({"issuerRef": to(GROUP, "Issuer")}),
            "Fail(\"issuerRef.kind",
        ),
        (
            json!({"issuerRef": to(GROUP, ""), "duration": "90d"}),
            "Fail(\"duration",
        ),
        (
            json!({"issuerRef": to(GROUP, ""), "usages": ["flying"]}),
            "Fail(\"the usage",
        ),
        (
            json!({"issuerRef": to(GROUP, ""), "request": "A".repeat(400_000)}),
            "Fail(\"the CSR is oversized",
        ),
    ] {
        let found = task(
            RequestKind::CertManager,
            json!({"namespace": "team"}),
            spec,
            having(&["Approved"]),
            true,
        );
        assert!(found.starts_with(start), "{start}: {found}");
    }
}

#[test]
fn a_kubernetes_request_names_its_issuer_by_signer_name() {
    let approved = &["Approved"][..];
    for (signer, annotations, conditions, start) in [
        (
            "kmsissuers.GROUP/team.my.ca",
            json!({}),
            approved,
            "KMSIssuer team/my.ca for 1h CA false",
        ),
        (
            "kmsclusterissuers.GROUP/my.ca",
            json!({DURATION_ANNOTATION: "10m", IS_CA_ANNOTATION: "true"}),
            approved,
            "KMSClusterIssuer my.ca for 10m CA true",
        ),
        (
            "kmsclusterissuers.GROUP/ca",
            json!({DURATION_ANNOTATION: "599s"}),
            approved,
            "Fail(\"the duration 9m59s",
        ),
        (
            "kmsissuers.GROUP/ca",
            json!({}),
            approved,
            "Fail(\"signerName has no namespace",
        ),
        ("kmsclusterissuers.GROUP/ca", json!({}), &[], "nothing"),
        (
            "kmsclusterissuers.GROUP/ca",
            json!({}),
            &["Approved", "Failed"],
            "nothing",
        ),
        ("other.GROUP/ca", json!({}), approved, "nothing"),
        (
            "kubernetes.io/kubelet-serving",
            json!({}),
            approved,
            "nothing",
        ),
    ] {
        let spec = json!({"signerName": signer.replace("GROUP", GROUP), "expirationSeconds": 3600});
        let found = task(
            RequestKind::Kubernetes,
            json!({"annotations": annotations}),
            spec,
            having(conditions),
            false,
        );
        assert!(found.starts_with(start), "{signer}: {found}");
    }
}

#[test]
fn a_large_field_is_either_dropped_or_counted() {
    let large = "x".repeat(100_000);
    let ready = json!({"type": "Ready", "status": "False", "message": large});
    let other = json!({"type": "Other", "status": "True", "message": large});
    let csr = STANDARD.encode(pem::encode(CSR_LABEL, large.as_bytes()));
    for (part, field, value, is_held) in [
        ("spec", "request", json!(csr), true),
        ("spec", "request", json!(large), false),
        ("spec", "username", json!(large), true),
        ("status", "conditions", json!([ready]), true),
        ("status", "conditions", json!([other]), false),
        ("spec", "usages", json!(vec!["any"; 20_000]), false),
        ("spec", "usages", json!([large]), false),
        ("spec", "duration", json!(large), false),
        (
            "spec",
            "issuerRef",
            json!({"group": GROUP, "name": large}),
            false,
        ),
        ("metadata", "annotations", json!({"note": large}), false),
    ] {
        let mut object = json!({"metadata": {}, "spec": {"issuerRef": {"group": GROUP}}});
        object[part][field] = value;
        let object = serde_json::from_value(object).unwrap();
        let request = triage(RequestKind::CertManager, object, false).unwrap();
        assert_eq!(request.bytes() > 75_000, is_held, "{field}");
        assert_eq!(format!("{request:?}").len() > 2_000, is_held, "{field}");
    }
}
