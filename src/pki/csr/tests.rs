use der::Encode;
use proptest::prelude::*;
use rcgen::CustomExtension;

use super::*;
use crate::pki::testing::{TestKey, csr_params, csr_pem, seeded};

fn sample() -> String {
    csr_pem(
        &csr_params(&["CN:web", "DNS:web.example.com"]),
        &TestKey::p256(),
    )
}

fn der_of(text: &str) -> Vec<u8> {
    pem::decode(text.as_bytes(), &[CSR_LABEL])
        .unwrap()
        .remove(0)
}

/// Its signature is void, but is looked at only later.
fn with_extension_lists(tag: Tag, count: usize) -> String {
    let mut signed = Signed::from_der(&der_of(&sample())).unwrap();
    let mut info: CsrInfo = signed.body.decode_as().unwrap();
    let request = &mut info.attributes.as_mut().unwrap()[0];
    request.values = der::Any::new(tag, request.values.value().repeat(count)).unwrap();
    signed.body = der::Any::encode_from(&info).unwrap();
    pem::encode(CSR_LABEL, &signed.to_der().unwrap())
}

fn error_of(text: &str) -> String {
    VerifiedCsr::parse(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_waiting_csr_holds_only_its_der() {
    let text = sample();
    let held = |text: &str| UncheckedCsr::from_pem(text.as_bytes()).bytes();
    let padding = "a note\n".repeat(10_000);
    assert_eq!(held(&format!("{padding}{text}")), der_of(&text).len());
    assert!(held(&padding) < 1000);
    assert!(held(&format!("-----BEGIN {padding}-----")) < 1000);
}

#[test]
fn a_csr_is_read_however_it_was_saved() {
    let text = sample();
    for (how, variant) in [
        ("CRLF", text.replace('\n', "\r\n")),
        ("CR", text.replace('\n', "\r")),
        ("a byte order mark", format!("\u{feff}{text}")),
        (
            "text around it",
            format!("Request for web:\n{text}\nThanks\n"),
        ),
        (
            "the older label",
            text.replace("CERTIFICATE REQUEST", "NEW CERTIFICATE REQUEST"),
        ),
        ("indented", text.replace('\n', "\n    ")),
        ("on one line", text.replace('\n', " ")),
    ] {
        let csr =
            VerifiedCsr::parse(variant.as_bytes()).unwrap_or_else(|error| panic!("{how}: {error}"));
        assert_eq!(csr.subject.to_string(), "CN=web", "{how}");
        assert_eq!(
            csr.alt_names,
            [AltName::Dns("web.example.com".into())],
            "{how}"
        );
    }
}

#[test]
fn a_bad_csr_says_which_way_it_is_bad() {
    let (text, key) = (sample(), TestKey::p256());
    let mut forged = der_of(&text);
    let name = forged.windows(3).position(|bytes| bytes == b"web").unwrap();
    forged[name] = b'W';
    let mut twice = csr_params(&["DNS:a.test"]);
    twice
        .custom_extensions
        .push(CustomExtension::from_oid_content(
            &[2, 5, 29, 17],
            b"\x30\x03\x82\x01b".to_vec(),
        ));
    for (variant, words) in [
        (String::new(), "is not PEM"),
        ("hello".to_owned(), "is not PEM"),
        (text[..text.len() / 2].to_owned(), "cut short"),
        (pem::encode(CSR_LABEL, &der_of(&text)[..90]), "cut short"),
        (text.replacen("\nM", "\n!", 1), "not valid base64"),
        (
            text.replace("CERTIFICATE REQUEST", "CERTIFICATE"),
            "of type \"CERTIFICATE\"",
        ),
        (
            format!("{text}{}", key.pair.serialize_pem()),
            "of type \"PRIVATE KEY\"",
        ),
        (format!("{text}{}", " ".repeat(MAX_CSR_BYTES)), "oversized"),
        (pem::encode(CSR_LABEL, &forged), "bad signature"),
        (csr_pem(&csr_params(&[]), &key), "names nothing"),
        (
            csr_pem(&csr_params(&["DNS:"]), &key),
            "empty subject alternative name",
        ),
        (csr_pem(&twice, &key), "one extension twice"),
        (
            text.replace("CERTIFICATE REQUEST", "FOO") + &text,
            "of type \"FOO\" at line 1",
        ),
        (format!("  {text}{text}"), "more than one PEM block"),
        (with_extension_lists(Tag::Set, 2), "not a set of one list"),
        (
            with_extension_lists(Tag::Sequence, 1),
            "not a set of one list",
        ),
    ] {
        assert!(
            error_of(&variant).contains(words),
            "{words}: {}",
            error_of(&variant)
        );
    }
}

#[test]
fn two_thousand_names_are_the_most() {
    let with = |count| csr_pem(&csr_params(&vec!["DNS:a.test"; count]), &TestKey::p256());
    assert!(VerifiedCsr::parse(with(2000).as_bytes()).is_ok());
    let words = "2001 subject alternative names, and the limit is 2,000";
    assert!(error_of(&with(2001)).contains(words));
}

#[test]
fn an_other_name_is_shown_with_its_type_and_value() {
    let csr = crate::pki::testing::csr(&["other:a@a.test"]);
    let shown = r#"otherName:1.3.6.1.4.1.311.20.2.3="a@a.test""#;
    assert_eq!(csr.alt_names[0].to_string(), shown);
}

#[test]
fn an_extension_with_an_oid_too_long_for_us_is_dropped() {
    let mut params = csr_params(&["DNS:a.test"]);
    params
        .custom_extensions
        .push(CustomExtension::from_oid_content(
            &[[2, 25].as_slice(), &[u64::MAX; 6]].concat(),
            vec![5, 0],
        ));
    let csr = VerifiedCsr::parse(csr_pem(&params, &TestKey::p256()).as_bytes()).unwrap();
    assert_eq!(csr.alt_names, [AltName::Dns("a.test".into())]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_change_to_the_signed_bytes_is_accepted(place in any::<prop::sample::Index>(), flip in 1..=255u8) {
        let mut der = der_of(&sample());
        let body = Signed::from_der(&der).unwrap().body.to_der().unwrap();
        let start = der.windows(body.len()).position(|bytes| bytes == body).unwrap();
        der[start + place.index(body.len())] ^= flip;
        prop_assert!(VerifiedCsr::parse(pem::encode(CSR_LABEL, &der).as_bytes()).is_err());
    }

    #[test]
    fn noise_is_refused_with_or_without_armour(bytes in prop::collection::vec(any::<u8>(), 0..300)) {
        prop_assert!(VerifiedCsr::parse(&bytes).is_err());
        prop_assert!(VerifiedCsr::parse(pem::encode(CSR_LABEL, &bytes).as_bytes()).is_err());
    }
}
