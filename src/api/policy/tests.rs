use proptest::prelude::*;
use regex_lite::Regex;

use super::form::Form;
use crate::pki::pattern::{AllowedHosts, DeniedHosts, Emails, IpRanges, List, Texts, Uris};
use crate::pki::testing::seeded;

/// Joins some of `bits`, with now and then any other character among them.
fn made_of(bits: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    let bit = prop_oneof![
        12 => prop::sample::select(bits).prop_map(str::to_owned),
        1 => "[\\x00-\\xa1]",
    ];
    prop::collection::vec(bit, 0..=most).prop_map(|bits| bits.concat())
}

const BITS: &[&str] = &[
    "a",
    "Z9",
    ".",
    ".",
    "a.",
    "*",
    "*.",
    "**",
    "{namespace}",
    "{serviceAccount}",
    "{Namespace}",
    "{",
    "}",
    "$",
];
const SEGMENTS: &[&str] = &["/a", "/*", "/**", "/{namespace}", "/", ".", "a", "*", ":1"];

/// Also checks that the texts fall on both sides.
fn assert_agree<L: List>(form: &Form, texts: impl Strategy<Value = String>) {
    let admission = Regex::new(&form.pattern).unwrap();
    let counts = [0, 0].map(std::cell::Cell::new);
    let config = ProptestConfig {
        cases: 4000,
        ..seeded()
    };
    proptest!(config, |(text in texts)| {
        let is_admitted = admission.is_match(&text);
        prop_assert_eq!(is_admitted, L::entry(&text).is_some());
        counts[usize::from(is_admitted)].update(|count| count + 1);
    });
    assert!(counts.iter().all(|count| count.get() > 50), "{counts:?}");
}

#[test]
fn admission_takes_the_dns_patterns_and_texts_that_the_parser_takes() {
    assert_agree::<AllowedHosts>(&Form::allowed_host(), made_of(BITS, 5));
    assert_agree::<DeniedHosts>(&Form::denied_host(), made_of(BITS, 5));
    assert_agree::<Texts>(&Form::text(), made_of(BITS, 5));
}

#[test]
fn admission_takes_the_uris_and_emails_that_the_parser_takes() {
    let host = || prop_oneof![made_of(BITS, 3), Just("*.a".to_owned())];
    let scheme = prop_oneof![4 => Just("x://".to_owned()), 1 => made_of(&["urn", ":", "://"], 3)];
    let uris = (scheme, host(), made_of(SEGMENTS, 4));
    let uris = uris.prop_map(|(scheme, host, path)| scheme + &host + &path);
    assert_agree::<Uris>(&Form::uri(), uris);
    let emails = (made_of(BITS, 2), made_of(&["@"], 2), host());
    let emails = emails.prop_map(|(mailbox, at, host)| mailbox + &at + &host);
    assert_agree::<Emails>(&Form::email(), emails);
}

#[test]
fn admission_takes_the_ip_ranges_that_the_parser_takes() {
    let v4 = "((0|9|10|199|249|255|256)\\.){2,4}(0|99|250|260)(/(0|8|32|33|))?";
    let v6 = "((0|a|Fd00|12345):){0,8}:?(:(1|ffff)){0,4}(/(0|64|119|128|129|))?";
    assert_agree::<IpRanges>(&Form::ip_range(), prop_oneof![v4, v6]);
    let admission = Regex::new(&Form::ip_range().pattern).unwrap();
    for text in ["1:2:3:4:5:6:7:8/128", "::ffff:10.0.0.0/104", "::/0"] {
        assert!(admission.is_match(text), "{text}");
        assert!(IpRanges::entry(text).is_some(), "{text}");
    }
}

const TEXT_BITS: &[&str] = &["a", "-", ".", ":", "*", "{namespace}", "{serviceAccount}"];
const PARTS: &[&str] = &["a", "*", "**", "**", "{namespace}", "{serviceAccount}"];

fn joined(bits: &'static [&'static str], joint: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(bits), 1..7).prop_map(|bits| bits.join(joint))
}

fn assert_agree_on_sharing<L: List>(form: &Form, texts: impl Strategy<Value = String>) {
    let admission = Regex::new(form.apart.as_ref().unwrap()).unwrap();
    let counts = [0, 0].map(std::cell::Cell::new);
    proptest!(ProptestConfig { cases: 2000, ..seeded() }, |(text in texts)| {
        let is_admitted = admission.is_match(&text);
        prop_assert_eq!(is_admitted, L::why_shared(&L::entry(&text).unwrap()).is_none());
        counts[usize::from(is_admitted)].update(|count| count + 1);
    });
    assert!(counts.iter().all(|count| count.get() > 50), "{counts:?}");
}

#[test]
fn admission_refuses_the_shared_patterns_that_the_parser_refuses() {
    assert_agree_on_sharing::<Texts>(&Form::text(), joined(TEXT_BITS, ""));
    assert_agree_on_sharing::<AllowedHosts>(&Form::allowed_host(), joined(PARTS, "."));
    let uris = (joined(PARTS, "."), prop::option::of(joined(PARTS, "/")));
    let uris = uris.prop_map(|(host, path)| match path {
        Some(path) => format!("x://{host}/{path}"),
        None => format!("x://{host}"),
    });
    assert_agree_on_sharing::<Uris>(&Form::uri(), uris);
}
