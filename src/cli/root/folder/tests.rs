use proptest::prelude::*;

use super::testing::{Root, YEAR, now};
use super::*;
use crate::pki::testing::{at, seeded};

fn error_of(files: &Files) -> String {
    Folder::read(files).err().unwrap_or_default()
}

#[test]
fn a_file_that_is_stale_lost_or_of_another_root_is_named() {
    let (root, first) = Root::create();
    let signed = root.sign(&first, 1);
    let last = root.revoke(&signed, 0);
    let other = Root::create().1;
    let certificate = format!("certificates/41{}.pem", "01".repeat(19));
    for (name, content, expected) in [
        (
            CRL,
            signed.get(CRL),
            "root.crl is stale: it is the CRL number 1",
        ),
        (CRL, other.get(CRL), "root.crl is not signed by the root"),
        (BUNDLE, signed.get(BUNDLE), "bundle.pem is stale"),
        (
            LOG,
            signed.get(LOG),
            "log.jsonl has no line for crls/000002-",
        ),
        (
            LOG,
            first.get(LOG),
            "log.jsonl has no line for certificates/41",
        ),
        (LOG, None, "log.jsonl is missing"),
        (
            ROOT,
            other.get(ROOT),
            "root.pem is not the one that log.jsonl names",
        ),
        (
            &certificate,
            other.get(ROOT),
            ".pem is not signed by the root",
        ),
        (&certificate, None, ".pem is missing"),
        (
            SETTINGS,
            Some(&b"{\"format\": 2}".to_vec()),
            "upgrade this one",
        ),
    ] {
        let mut files = last.clone();
        files.remove(name);
        files.extend(content.map(|content| (name.to_owned(), content.clone())));
        let error = error_of(&files);
        assert!(error.contains(expected), "{name}: {error:?}");
    }
}

#[test]
fn two_copies_that_are_merged_keep_both_revocations() {
    let (root, first) = Root::create();
    let shared = root.sign(&root.sign(&first, 1), 2);
    let (ours, theirs) = (root.revoke(&shared, 0), root.revoke(&shared, 1));
    let mut merged: Files = ours.clone().into_iter().chain(theirs.clone()).collect();
    assert!(error_of(&merged).contains("a merge lost a line"));

    merged.insert(LOG.to_owned(), [&ours[LOG][..], &theirs[LOG]].concat());
    merged.retain(|name, _| name != CRL && name != BUNDLE);
    let folder = Folder::read(&merged).unwrap();
    assert_eq!(
        (folder.revoked().len(), folder.is_crl_complete()),
        (2, false)
    );
    assert_eq!(folder.valid(now()).len(), 0);
    assert_eq!(folder.next_edition(YEAR, now()).number, 3);
}

#[test]
fn each_list_is_dated_after_the_last_and_ends_with_the_root() {
    let folder = Folder::read(&Root::create().1).unwrap();
    let expected = Edition {
        number: 2,
        this_update: at("2030-05-31T23:55:01Z"),
        next_update: at("2050-01-01"),
    };
    assert_eq!(folder.next_edition(YEAR * 30, now()), expected);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_is_refused_or_changes_nothing(
        which: prop::sample::Index,
        place: prop::sample::Index,
        byte in prop::option::of(any::<u8>()),
    ) {
        let (root, first) = Root::create();
        let whole = root.revoke(&root.sign(&root.sign(&first, 1), 2), 0);
        let mut files = whole.clone();
        let content = files.values_mut().nth(which.index(whole.len())).unwrap();
        let place = place.index(content.len());
        match byte {
            Some(byte) => content[place] = byte,
            None => content.truncate(place),
        }
        if let Ok(folder) = Folder::read(&files) {
            let whole = Folder::read(&whole).unwrap();
            prop_assert_eq!(folder.revoked(), whole.revoked());
            prop_assert_eq!(folder.certificates, whole.certificates);
            prop_assert_eq!(folder.root, whole.root);
        }
    }
}
