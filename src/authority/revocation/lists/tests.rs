use std::time::Duration;

use proptest::prelude::*;
use rcgen::SigningKey as _;
use serde_json::json;

use super::*;
use crate::authority::testing::issuer;
use crate::pki::crl::{CrlReason, Edition};
use crate::pki::testing::{TestKey, at, during, profile, seeded};

struct Signer {
    key: TestKey,
    ca: Certificate,
}

impl Signer {
    fn new() -> Self {
        let key = TestKey::p256();
        let chain = key.root(&profile("ca"), during("2030-01-01", "2040-01-01"));
        let ca = chain.certificate().clone();
        Self { key, ca }
    }

    fn list(&self, number: u64, serials: &[u8]) -> Verified {
        self.list_of(at("2030-06-01"), number, serials)
    }

    fn list_of(&self, this_update: Time, number: u64, serials: &[u8]) -> Verified {
        let edition = Edition {
            number,
            this_update,
            next_update: this_update.plus(Duration::from_hours(168)),
        };
        let revoked = serials.iter().map(|serial| Revoked {
            serial: format!("{serial:x}").parse().unwrap(),
            date: this_update,
            reason: CrlReason::Superseded,
        });
        let unsigned = edition.listing(revoked, &self.ca, &self.key.signing);
        let unsigned = unsigned.unwrap();
        let signature = self.key.pair.sign(unsigned.bytes()).unwrap();
        let crl = unsigned.into_crl(&signature).unwrap();
        Verified::new(crl.der().to_vec(), [&self.ca]).unwrap()
    }
}

/// Takes the lists in one after another, and gives the ledger as its ConfigMap has it.
fn after(lists: &[Verified], renewed: Option<&CrlCa>) -> Ledger {
    let (mut ledgers, issuer) = (Ledgers::default(), issuer("ca", json!({}), json!({})));
    for list in lists {
        let taken = list.take(&issuer, renewed, &ledgers, at("2030-06-02"));
        assert_eq!(taken.fault, None);
        if let Some(ledger) = taken.ledger {
            ledgers.put(list.id, ledger);
        }
    }
    let id = lists[0].id;
    Ledger::read(&ledgers.get(id).unwrap().to_config_map(id).unwrap()).unwrap()
}

fn serials(entries: &Entries) -> String {
    entries.keys().map(ToString::to_string).collect()
}

#[test]
fn a_list_of_a_shared_ca_replaces_ours_only_if_it_is_later_and_has_all() {
    let signer = Signer::new();
    let ca = CrlCa::new(&signer.ca, String::new(), None);
    // Ours has the number 5 and the serial 01.
    for (number, theirs, listed, waiting, must_sign, may_overwrite) in [
        (6, &[1, 2][..], "0102", "", false, false),
        (6, &[2], "01", "02", true, false),
        (6, &[], "01", "", true, false),
        (5, &[], "01", "", true, false),
        (4, &[2], "01", "02", false, false),
        (4, &[], "01", "", false, true),
    ] {
        let lists = [signer.list(5, &[1]), signer.list(number, theirs)];
        let ours = after(&lists, Some(&ca));
        assert_eq!(
            (&*serials(&ours.listed), &*serials(&ours.waiting)),
            (listed, waiting),
            "{number} {theirs:?}"
        );
        assert_eq!(
            (ours.is_outranked(), lists[1].gives_way_to(&ours)),
            (must_sign, may_overwrite),
            "{number} {theirs:?}"
        );
    }
}

#[test]
fn other_cas_lists_take_only_so_much_memory() {
    let (mut ledgers, issuer) = (Ledgers::default(), issuer("ca", json!({}), json!({})));
    let serials = Vec::from_iter(1..=255);
    let mut is_taken = || {
        let list = Signer::new().list(1, &serials);
        let taken = list.take(&issuer, None, &ledgers, at("2030-06-02"));
        taken.ledger.is_some_and(|one| ledgers.put(list.id, one))
    };
    // Each counts as its 255 entries and 12 more.
    assert_eq!((0..200).take_while(|_| is_taken()).count(), 187);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn of_another_cas_lists_the_highest_is_kept_in_any_order(
        numbers in Just(vec![1u8, 2, 3, 4]).prop_shuffle(),
    ) {
        let signer = Signer::new();
        // Its entries are in no order, and one comes twice.
        let list = |number: &u8| signer.list((*number).into(), &[9, *number, 9]);
        let kept = after(&Vec::from_iter(numbers.iter().map(list)), None);
        prop_assert_eq!(kept.crl.edition.number, 4);
        prop_assert_eq!(serials(&kept.listed) + &serials(&kept.waiting), "0409");
    }

    #[test]
    fn a_damaged_list_is_refused_or_says_the_same(place: prop::sample::Index, flip in 1u8.., is_cut: bool) {
        let signer = Signer::new();
        let whole = signer.list(7, &[1, 2]);
        let mut der = whole.crl.der().to_vec();
        let place = place.index(der.len());
        der[place] ^= flip;
        der.truncate(if is_cut { place } else { der.len() });
        if let Ok(read) = Verified::new(der, [&signer.ca]) {
            prop_assert_eq!((read.crl.edition, read.revoked), (whole.crl.edition, whole.revoked));
        }
    }
}

#[test]
fn a_later_date_with_the_same_number_drops_no_entry_of_an_outside_ca() {
    let signer = Signer::new();
    for (later, expected) in [([1, 3].as_slice(), "0102"), (&[1, 2, 3], "010203")] {
        let lists = [
            signer.list(5, &[1, 2]),
            signer.list_of(at("2030-06-02"), 5, later),
        ];
        assert_eq!(serials(&after(&lists, None).listed), expected);
    }
}
