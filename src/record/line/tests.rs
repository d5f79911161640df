use proptest::prelude::*;

use super::*;
use crate::pki::testing::{TestKey, during, profile, seeded};
use crate::record::testing::line;

#[test]
fn a_line_that_cannot_be_read_is_named_and_stops_no_other() {
    let known = r#""timestamp":"2030-01-01T00:00:00Z","cluster":"a""#;
    let object = format!(
        "{{\"version\":1,{known},\"message\":\"CSR signed\",\"added\":[]}}\r\n\n\
         {{\"version\":1,{known},\"message\":\"key made\"}}\n\
         {{\"version\":2,\"cluster\":{{}}}}\n\
         {{\"version\":1,{known}"
    );
    let read: Vec<_> = Line::decode_all(object.as_bytes())
        .map(|line| line.map_or_else(|why| why[..29].to_owned(), |it| format!("{:?}", it.message)))
        .collect();
    let (newer, cut) = (
        "line 4 has version 2; upgrade",
        "line 5 is not a line of the r",
    );
    assert_eq!(read, ["Csr", "Other", newer, cut]);
}

#[test]
fn a_certificate_is_revoked_only_by_the_list_of_a_ca_above_it() {
    let ([one, two, three], year) = (
        [(); 3].map(|()| TestKey::p256()),
        during("2030-01-01", "2031-01-01"),
    );
    let root = one.root(&profile("root"), year);
    let team = one.child(&root, &profile("team"), &two, year);
    let leaf = two.child(&team, &profile("leaf"), &three, year);
    let signed = Line {
        pem: Some(leaf.certificate().to_pem()),
        chain: team.iter().map(Link::of).collect(),
        ..line(Event::Certificate, "")
    };
    for (list, expected) in [
        (&team, Some("it was revoked: superseded")),
        (&root, Some("its CA CN=team was revoked: superseded")),
        (&leaf, None),
    ] {
        let mut revocations = Revocations::default();
        // The two certificates below the root have the same serial.
        revocations
            .see(Line {
                crl: Some(CrlId::of(list.certificate()).to_string()),
                reason: text("superseded"),
                ..line(Event::Revocation, &hex::encode(&leaf.certificate().serial))
            })
            .unwrap();
        let recorded = revocations.judge(signed.clone()).unwrap();
        assert_eq!(recorded.revoked.as_deref(), expected);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn users_text_stays_within_its_line(text in "(?s).{0,40}") {
        let line = line(Event::Certificate, &text);
        let read: Vec<_> = Line::decode_all(&line.encode()).collect();
        prop_assert_eq!(read, vec![Ok(line)]);
    }
}

/// The controller wrote these objects. Never edit them.
#[test]
fn the_first_format_opens_whole() {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/e2e/testdata/record-v1/date=2026-12-31"
    );
    let files = std::fs::read_dir(folder).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.sort();
    let (mut lines, mut revocations) = (Vec::new(), Revocations::default());
    for file in files {
        let object = std::fs::read(&file).unwrap();
        for (line, text) in Line::decode_all(&object).zip(object.split(|byte| *byte == b'\n')) {
            let line = line.unwrap();
            let stored: serde_json::Value = serde_json::from_slice(text).unwrap();
            assert_eq!(serde_json::to_value(&line).unwrap(), stored);
            if crate::record::path::has_revocations(file.to_str().unwrap()) {
                revocations.see(line.clone()).unwrap();
            }
            lines.push(line);
        }
    }
    let certificates = lines
        .into_iter()
        .filter(|line| line.message == Event::Certificate);
    let certificates = certificates.map(|line| revocations.judge(line).unwrap());
    let read: Vec<_> = certificates
        .map(|one| format!("{:?} {:?}", one.certificate.alt_name_texts(), one.revoked))
        .collect();
    let (ca, api) = ("[] None", r#"["DNS:api.test"] None"#);
    let other = r#"["DNS:other.test"] Some("it was revoked: keyCompromise")"#;
    assert_eq!(read, [ca, ca, api, api, other]);
}
