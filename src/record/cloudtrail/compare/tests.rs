use rcgen::SigningKey as _;
use serde_json::{Value, json};

use super::*;
use crate::pki::testing::{TestKey, during, profile};

const ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/mrk-1";
const TODAY: &str = "date=2030-01-01/a.jsonl";
const NOW: &str = "2030-01-01T00:00:10Z";

fn event(id: &str, arn: &str) -> Value {
    json!({
        "eventTime": NOW, "eventSource": "kms.amazonaws.com", "eventName": "Sign",
        "requestID": id, "resources": [{"ARN": arn}],
    })
}

fn line(message: Event, id: &str, key: &TestKey, pem: String) -> Line {
    let mut line = Line::new(message, None, "ca").signed(key.public(), ARN, id);
    line.pem = Some(pem);
    line.timestamp = NOW.parse().unwrap();
    line
}

/// A line with a new certificate that starts on `day`.
fn certificate(id: &str, key: &TestKey, day: &str) -> Line {
    let validity = during(day, "2031-01-01");
    let root = key.root(&profile("root"), validity);
    let child = key.child(&root, &profile("child"), &TestKey::p256(), validity);
    line(Event::Certificate, id, key, child.certificate().to_pem())
}

fn compared(events: &[Value], lines: &[Line]) -> Comparison {
    let (mut trail, file) = (Trail::default(), json!({"Records": events}));
    trail.add_file(file.to_string().into()).unwrap();
    let mut comparison = Comparison::new(trail);
    lines.iter().for_each(|line| comparison.see(line, TODAY));
    comparison
}

fn findings(comparison: Comparison) -> Vec<String> {
    let findings = comparison.finish(Period::default()).findings.into_iter();
    let text = |it: Finding| format!("{} {}: {}", it.request_id, it.verdict, it.reason);
    findings.map(text).collect()
}

fn with_id(line: &Line, id: &str) -> Line {
    let mut line = line.clone();
    line.kms_request_id = Some(id.to_owned());
    line
}

/// The same ECDSA signature with the other `s` that verifies.
fn negated(line: &Line, key: &TestKey) -> Line {
    use der::asn1::{Any, BitString, Uint};
    use der::{Decode, Encode};
    let order = hex::decode("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
    let mut parts = Vec::<Any>::from_der(line.parse_certificate().unwrap().der()).unwrap();
    let signature: BitString = parts[2].decode_as().unwrap();
    let mut numbers = Vec::<Uint>::from_der(signature.raw_bytes()).unwrap();
    let (mut s, mut borrow) = (order.unwrap(), 0);
    let digits = numbers[1]
        .as_bytes()
        .iter()
        .rev()
        .chain(std::iter::repeat(&0));
    for (digit, less) in s.iter_mut().rev().zip(digits) {
        let difference = i16::from(*digit) - i16::from(*less) - borrow;
        (*digit, borrow) = (difference.to_le_bytes()[0], i16::from(difference < 0));
    }
    numbers[1] = Uint::new(&s).unwrap();
    let signature = BitString::from_bytes(&numbers.to_der().unwrap()).unwrap();
    parts[2] = Any::encode_from(&signature).unwrap();
    let pem = pem::encode("CERTIFICATE", &parts.to_der().unwrap());
    self::line(Event::Certificate, "b", key, pem)
}

#[test]
fn no_made_up_line_explains_a_sign() {
    let key = TestKey::p256();
    let ours = certificate("a", &key, "2030-01-01");
    let outside_the_trail = certificate("z", &key, "2030-01-01");
    let theirs = certificate("b", &key, "2030-01-01");
    let changed = |change: &dyn Fn(&mut Line)| {
        let mut line = theirs.clone();
        change(&mut line);
        line
    };
    let other = certificate("b", &TestKey::p256(), "2030-01-01");
    let as_kind = |message, label: &str| {
        let pem = theirs.pem.as_ref().unwrap().replace("CERTIFICATE", label);
        line(message, "b", &key, pem)
    };
    let (repeated, unsigned) = (
        "repeats a signature that another Sign made",
        "has no signature that verifies",
    );
    for (made_up, reason) in [
        (with_id(&ours, "b"), repeated),
        (with_id(&outside_the_trail, "b"), repeated),
        (negated(&ours, &key), repeated),
        (changed(&|line| line.pem.clone_from(&other.pem)), unsigned),
        (changed(&|line| line.pem = None), unsigned),
        (as_kind(Event::Crl, "X509 CRL"), unsigned),
        (as_kind(Event::Csr, CSR_LABEL), unsigned),
        (as_kind(Event::Other, "CERTIFICATE"), unsigned),
        (
            changed(&|line| line.key_arn = Some("x".into())),
            "is of another key",
        ),
        (
            changed(&|line| line.timestamp = Default::default()),
            "is of another time",
        ),
        (
            certificate("b", &key, "2029-12-31"),
            "holds something that was signed earlier",
        ),
    ] {
        let lines = [made_up, ours.clone(), outside_the_trail.clone()];
        let comparison = compared(&[event("a", ARN), event("b", ARN)], &lines);
        assert_eq!(
            findings(comparison),
            [format!("b unexplained: its line {reason}")]
        );
    }
}

#[test]
fn a_true_line_that_is_filed_under_another_day_explains_nothing() {
    let line = certificate("a", &TestKey::p256(), "2030-01-01");
    for path in ["date=2020-01-01/a.jsonl", "date=2030-01-01x/a", "date=z"] {
        let mut comparison = compared(&[event("a", ARN)], &[]);
        comparison.see(&line, path);
        let expected = "a unexplained: its line is stored under another day";
        assert_eq!(findings(comparison), [expected], "{path}");
    }
}

#[test]
fn a_copy_of_a_whole_trail_gives_only_the_logs_of_calls() {
    let trail = tempfile::tempdir().unwrap();
    for end in ["", "-Aggregated", "-Insight", "-NetworkActivity"] {
        let folder = trail.path().join(format!("1111/CloudTrail{end}/eu-west-1"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("a.json.gz"), "").unwrap();
    }
    let expected = trail.path().join("1111/CloudTrail/eu-west-1/a.json.gz");
    assert_eq!(Trail::files(trail.path()), Ok(vec![expected]));
}

#[test]
fn a_line_that_brings_its_own_key_explains_nothing() {
    let key = TestKey::p256();
    let lines = [
        certificate("b", &TestKey::p256(), "2030-01-01"),
        certificate("a", &key, "2030-01-01"),
    ];
    let compare = || compared(&[event("a", ARN), event("b", ARN)], &lines);
    assert_eq!(findings(compare()).len(), 2);
    let mut settled = compare();
    assert_eq!(settled.disputed_keys(), [ARN]);
    settled.settle(ARN, key.public().fingerprint());
    assert_eq!(
        findings(settled),
        ["b unexplained: its line was signed by another key"]
    );
}

#[test]
fn the_same_bytes_signed_twice_explain_two_calls_and_a_copied_line_does_no_harm() {
    let key = TestKey::p256();
    let csr = |id| {
        let unsigned = profile("ca").csr(&key.signing).unwrap();
        let signature = key.pair.sign(unsigned.bytes()).unwrap();
        line(
            Event::Csr,
            id,
            &key,
            unsigned.into_csr_pem(&signature).unwrap(),
        )
    };
    let (first, second) = (csr("a"), csr("b"));
    let events = [event("a", ARN), event("a", ARN), event("b", ARN)];
    let lines = [first.clone(), first, second, csr("c")];
    let report = compared(&events, &lines).finish(Period::default());
    assert_eq!(
        (report.findings.len(), report.explained, report.not_in_trail),
        (0, 2, 1)
    );
}

#[test]
fn replicas_count_and_one_lost_reply_stands_for_one_call() {
    let mut lost = line(Event::Unconfirmed, "", &TestKey::p256(), String::new());
    lost.pem = None;
    let mut dry_run = event("d", ARN);
    dry_run["errorCode"] = json!("DryRunOperationException");
    let events = [
        event("a", ARN),
        event("b", &ARN.replace("eu-west-1", "us-east-1")),
        event("c", &ARN.replace("mrk-1", "another")),
        dry_run,
    ];
    assert_eq!(
        findings(compared(&events, &[lost])),
        [
            "a unconfirmed: a controller's call got no signature",
            "b unexplained: the record has no line for it"
        ]
    );
}

#[test]
fn a_log_file_opens_as_people_save_it_or_names_its_fault() {
    use std::io::Write;
    let plain = json!({"Records": [event("a", ARN)]}).to_string();
    let looked_up = json!({"Events": [{"CloudTrailEvent": event("a", ARN).to_string()}]});
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(plain.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    let marked = format!("\u{feff}{plain}\r\n");
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, signs) in [
        (packed[..packed.len() - 9].to_vec(), None),
        (packed, Some(1)),
        (wide, Some(1)),
        (marked.into_bytes(), Some(1)),
        (looked_up.to_string().into_bytes(), Some(1)),
        (br#"{"digestStartTime": ""}"#.to_vec(), Some(0)),
        (plain.replace("resources", "other").into_bytes(), None),
        (b"{}".to_vec(), None),
        (Vec::new(), None),
    ] {
        let (mut trail, text) = (
            Trail::default(),
            String::from_utf8_lossy(&file).into_owned(),
        );
        assert_eq!(
            trail.add_file(file).ok().map(|()| trail.signs.len()),
            signs,
            "{text}"
        );
    }
}
