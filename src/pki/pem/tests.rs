use proptest::prelude::*;

use super::*;
use crate::pki::testing::seeded;

/// Four lines: BEGIN, two of base64, and END.
fn block(label: &str, byte: u8) -> String {
    encode(label, &[byte; 96])
}

fn read(text: &str) -> Result<Vec<u8>, String> {
    let contents = decode(text.as_bytes(), &["CERTIFICATE"]).map_err(|error| error.to_string())?;
    Ok(contents.iter().map(|bytes| bytes[0]).collect())
}

#[test]
fn blocks_are_read_however_they_were_saved() {
    let (one, two) = (block("CERTIFICATE", 200), block("CERTIFICATE", 201));
    let both = format!("{one}{two}");
    for text in [
        format!("\u{feff}{}", both.replace('\n', "\r\n")),
        both.replace('\n', " \n\n    "),
        both.replace('\n', " "),
        both.replace('\n', ""),
        format!("# --- Begin our front-end roots ---\n{one}subject=/C=GB/CN=a\n{two}--- end ---"),
        format!("# SHA-256: {}\n{both}", "3f9a".repeat(16)),
    ] {
        assert_eq!(read(&text), Ok(vec![200, 201]), "{text}");
    }
}

#[test]
fn a_block_that_is_damaged_or_not_understood_is_named() {
    let (one, two) = (block("CERTIFICATE", 200), block("CERTIFICATE", 201));
    for (text, message) in [
        (
            format!("{}{two}", &one[1..]),
            "at line 1 has no whole -----BEGIN",
        ),
        (
            format!("{one}{}", &two[1..]),
            "at line 5 has no whole -----BEGIN",
        ),
        (
            format!("{}{two}", &one[100..]),
            "at line 2 has no whole -----BEGIN",
        ),
        (
            format!("{one}{}", &two[..8]),
            "at line 5 has no whole -----BEGIN",
        ),
        (
            one.replace("-----", "\u{2014}\u{2013}") + &two,
            "at line 2 has no whole -----BEGIN",
        ),
        (
            one.to_lowercase() + &two,
            "at line 2 has no whole -----BEGIN",
        ),
        (
            one.replacen("TE-----", "TE----", 1) + &two,
            "at line 1 has no whole -----BEGIN",
        ),
        (
            one.replace("-----END", "----END") + &two,
            "at line 1 has no -----END",
        ),
        (
            format!("{one}{}", two.replacen('y', "!", 1)),
            "at line 5 is not valid base64",
        ),
        (
            block("TRUSTED CERTIFICATE", 200) + &two,
            "type \"TRUSTED CERTIFICATE\" at line 1, not CERTIFICATE",
        ),
        (
            format!("{one}{}", block("PRIVATE KEY", 7)),
            "type \"PRIVATE KEY\" at line 5",
        ),
    ] {
        let error = read(&text).expect_err(&text);
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn a_damaged_private_key_is_not_quoted() {
    let key = block("PRIVATE KEY", 200).replacen("KEY-----", "KEY--", 1);
    let error = read(&key).unwrap_err();
    assert!(!error.contains("yMjI"), "{error}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_slip_of_the_keyboard_hides_a_block(
        at in 0..368_usize,
        removed in 0..100_usize,
        typed in "[-A-Za-z \n]{0,3}",
    ) {
        let mut text = block("CERTIFICATE", 200) + &block("CERTIFICATE", 201);
        let end = text.len().min(at + removed);
        // A cut from inside one body to inside the next leaves one block, which its DER gives away.
        prop_assume!(!(at < 160 && end > 208));
        text.replace_range(at..end, &typed);
        if let Ok(blocks) = decode(text.as_bytes(), &["CERTIFICATE"]) {
            prop_assert_eq!(blocks.len(), 2, "{}", text);
        }
    }
}
