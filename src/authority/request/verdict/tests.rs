use serde_json::{Value, json};

use super::*;
use crate::api::GROUP;
use crate::api::request::{DURATION_ANNOTATION, IS_CA_ANNOTATION};
use crate::authority::request::triage;

fn request(kind: RequestKind, annotations: &Value, pending: Option<&str>) -> Request {
    let mut conditions = vec![json!({"type": "Approved", "status": "True"})];
    conditions.extend(pending.map(
        |message| json!({"type": "Ready", "status": "False", "reason": "Pending", "message": message}),
    ));
    let object = json!({
        "metadata": {"annotations": annotations},
        "spec": {"issuerRef": {"group": GROUP}, "signerName": format!("kmsclusterissuers.{GROUP}/ca")},
        "status": {"conditions": conditions},
    });
    triage(kind, serde_json::from_value(object).unwrap(), true).unwrap()
}

#[test]
fn a_message_that_changes_every_second_is_rewritten_ever_more_rarely() {
    for kind in [RequestKind::CertManager, RequestKind::Kubernetes] {
        let (request, start) = (request(kind, &json!({}), None), Instant::now());
        let (mut said, mut written_at) = (None, Vec::new());
        for second in 0..2000 {
            let now = start + Duration::from_secs(second);
            if let WhenToWrite::Now(new) = when_to_write(&request, &second.to_string(), said, now) {
                said = Some(new);
                written_at.push(second);
            }
        }
        assert_eq!(written_at, [0, 5, 15, 35, 75, 155, 315, 635, 1235, 1835]);
    }
}

#[test]
fn a_message_is_not_repeated_and_a_new_one_is_told_when_its_time_comes() {
    let now = Instant::now();
    let stored = request(RequestKind::CertManager, &json!({}), Some("why"));
    assert_eq!(
        when_to_write(&stored, "why", None, now),
        WhenToWrite::AlreadySaid
    );

    let csr = request(RequestKind::Kubernetes, &json!({}), None);
    let WhenToWrite::Now(said) = when_to_write(&csr, "why", None, now) else {
        panic!("the first message was held back");
    };
    let later = now + Duration::from_hours(1);
    assert_eq!(
        when_to_write(&csr, "why", Some(said), later),
        WhenToWrite::AlreadySaid
    );
    assert_eq!(
        when_to_write(&csr, "other", Some(said), now),
        WhenToWrite::NotBefore(now + Duration::from_secs(5))
    );
}

#[test]
fn an_edited_annotation_asks_for_another_certificate_only_if_it_shapes_one() {
    let before = request(RequestKind::Kubernetes, &json!({}), None);
    for (annotations, is_same) in [
        (json!({"note": "edited"}), true),
        (json!({DURATION_ANNOTATION: "1h"}), false),
        (json!({IS_CA_ANNOTATION: "true"}), false),
    ] {
        let after = request(RequestKind::Kubernetes, &annotations, None);
        let after = to_sign(&after).ok().unwrap();
        assert_eq!(asks_the_same(&before, after), is_same, "{annotations}");
    }
}

#[test]
fn a_bad_csr_fails_without_its_issuer_but_waits_for_one_that_is_undecided() {
    let request = request(RequestKind::CertManager, &json!({}), None);
    let approved = to_sign(&request).ok().unwrap();
    let decide = |availability| ready_signer::<()>(availability, approved).unwrap_err();
    let missing = decide(Availability::NotReady("missing".into()));
    assert!(matches!(missing.verdict, Some(Verdict::Failed { .. })));
    let undecided = decide(Availability::Undecided);
    assert!(undecided.verdict.is_none() && undecided.requeue == Requeue::AwaitIssuer);
}
