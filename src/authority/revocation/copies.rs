//! Takes revocations back from a `ca.crl` that knows more than the stored ledgers do, as when those
//! were deleted or restored while no replica ran. Nothing in it is believed without its signature.

use super::cas::CrlCa;
use super::ledger::{Entries, Entry, Header, Ledger, Ledgers, MOST_ENTRIES};
use super::room::{self, Allowance};
use crate::api::stored::Issuer;
use crate::pki::crl::{Crl, CrlId, Revoked};
use crate::pki::time::Time;

/// Each costs a signature check for every CA, and a tenant writes the text.
const MOST_LISTS: usize = 32;

/// The ledgers to merge with ours, from the text of `issuer`'s `ca.crl`. `cas` are those of its chains.
pub fn ledgers_in(
    text: &str,
    issuer: &Issuer,
    cas: &[CrlCa],
    ledgers: &Ledgers,
    now: Time,
) -> Vec<(CrlId, Ledger)> {
    let is_stored = |der: &Vec<u8>| {
        let mut stored = cas.iter().filter_map(|ca| ledgers.get(ca.id));
        stored.any(|ledger| ledger.crl.der() == der)
    };
    let recover = |der: Vec<u8>| {
        let (crl, revoked) = Crl::read(der).ok()?;
        let ca = cas.iter().find(|ca| crl.is_of(&ca.certificate))?;
        let known = ledgers.get(ca.id);
        // An earlier list may bring back entries that have expired, so only the CRL's signer may offer one.
        let is_wanted = known.is_none_or(|known| {
            crl.edition.number > known.crl.edition.number || known.header.signed_by == issuer.uid()
        });
        if !is_wanted || revoked.len() > MOST_ENTRIES {
            return None;
        }
        let ledger = ledger_of(crl, &revoked, ca, ledgers, now);
        let is_kept =
            |one: &&Revoked| known.is_some_and(|known| known.entry(&one.serial).is_some());
        let growth = room::size(&ledger).saturating_sub(revoked.iter().filter(is_kept).count());
        let mut allowance = Allowance::of(ca.namespace.as_deref(), ledgers);
        allowance.spend(growth).ok()?;
        Some((ca.id, ledger))
    };
    let lists = Crl::split_pem(text).unwrap_or_default().into_iter();
    let unknown = lists.filter(|der| !is_stored(der)).take(MOST_LISTS);
    unknown.filter_map(recover).collect()
}

/// What a CRL does not say comes from our ledger, where that has it.
fn ledger_of(crl: Crl, revoked: &[Revoked], ca: &CrlCa, ledgers: &Ledgers, now: Time) -> Ledger {
    let (known, last_end) = (ledgers.get(ca.id), ca.last_end(ledgers, now));
    let entry = |revoked: &Revoked| {
        let unseen = Entry {
            revoked: *revoked,
            not_after: last_end,
            is_unseen: true,
            tenant: None,
            key: None,
        };
        let noted = known.and_then(|known| known.entry(&revoked.serial));
        let entry = Entry {
            revoked: *revoked,
            ..*noted.unwrap_or(&unseen)
        };
        (revoked.serial, entry)
    };
    let fresh = || Header {
        public_key_sha256: ca.certificate.key.fingerprint().to_string(),
        ca_not_after: ca.not_after.unix(),
        namespace: ca.namespace.as_deref().map(str::to_owned),
        ..Header::default()
    };
    let header = Header {
        signed_at: crl.edition.this_update.min(now).unix(),
        ..known.map_or_else(fresh, |known| known.header.clone())
    };
    let listed = revoked.iter().map(entry).collect();
    Ledger::new(header, crl, listed, Entries::new(), Vec::new())
}
