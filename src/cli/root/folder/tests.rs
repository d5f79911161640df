use proptest::prelude::*;
use rcgen::SigningKey as _;

use super::*;
use crate::pki::chain::Chain;
use crate::pki::crl::CrlReason;
use crate::pki::testing::{TestKey, at, during, profile, seeded};
use crate::pki::unsigned::{Issuer, Urls};

const YEAR: Duration = Duration::from_hours(8760);

fn now() -> Time {
    at("2030-06-01")
}

fn signature() -> Signature {
    Signature {
        bytes: Vec::new(),
        request_id: "request".to_owned(),
        key_arn: "arn".to_owned(),
    }
}

/// Runs commands on copies of a folder.
struct Root {
    key: TestKey,
    chain: Chain,
}

impl Root {
    fn create() -> (Self, Files) {
        let key = TestKey::p256();
        let chain = key.root(&profile("root"), during("2030-01-01", "2050-01-01"));
        let root = Self { key, chain };
        let settings = Settings {
            format: layout::FORMAT,
            key_arn: "arn".to_owned(),
            signature_algorithm: "ECDSA_SHA_256".to_owned(),
            crl_duration: "8760h".to_owned(),
            crl_url: None,
            s3_url: None,
        };
        let certificate = root.chain.certificate().clone();
        let list = root.list(first_edition(&certificate, YEAR, now()), Vec::new());
        let (certificate, list) = ((certificate, signature()), (list, signature()));
        (
            root,
            Folder::new(settings, certificate, list, now()).take_changes(),
        )
    }

    fn list(&self, edition: Edition, revoked: Vec<Revoked>) -> List {
        let unsigned = edition.listing(revoked.clone(), self.chain.root(), &self.key.signing);
        let unsigned = unsigned.unwrap();
        let signature = self.key.pair.sign(unsigned.bytes()).unwrap();
        let crl = unsigned.into_crl(&signature).unwrap();
        List { crl, revoked }
    }

    fn change(files: &Files, change: impl FnOnce(&mut Folder)) -> Files {
        let mut folder = Folder::read(files).unwrap();
        change(&mut folder);
        files
            .clone()
            .into_iter()
            .chain(folder.take_changes())
            .collect()
    }

    fn sign(&self, files: &Files, serial: u8) -> Files {
        let issuer = Issuer {
            chain: &self.chain,
            key: &self.key.signing,
            urls: &Urls::default(),
            backdate: Duration::ZERO,
        };
        let (key, validity) = (TestKey::p256(), during("2030-01-01", "2035-01-01"));
        let unsigned = profile("child").intermediate(key.public(), validity, issuer, &[serial; 20]);
        let certificate = self.key.certify(unsigned.unwrap());
        Self::change(files, |folder| {
            folder.add_certificate(certificate, Some(signature()), now())
        })
    }

    fn revoke(&self, files: &Files, index: usize) -> Files {
        Self::change(files, |folder| {
            let mut revoked: Vec<_> = folder.revoked().into_values().collect();
            revoked.push(Revoked {
                serial: Serial::of(&folder.certificates[index]).unwrap(),
                date: now(),
                reason: CrlReason::CaCompromise,
            });
            let list = self.list(folder.next_edition(YEAR, now()), revoked);
            folder.add_list(list, Some(signature()), now());
        })
    }
}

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
