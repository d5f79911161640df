//! Takes revocations back from a `ca.crl` that knows more than the stored ledgers do, as when those
//! were deleted or restored while no replica ran. Nothing in it is believed without its signature.

use super::capacity::{self, CrlCapacity, EntryQuota};
use super::cas::CrlCa;
use crate::api::stored::Issuer;
use crate::authority::ledger::{Entries, Entry, Header, Ledger, Ledgers, MOST_ENTRIES, Tenant};
use crate::pki::ca_id::CrlId;
use crate::pki::crl::{self, Crl, Revoked};
use crate::pki::pem;
use crate::pki::time::Time;
use crate::pki::unsigned::SigningKey;

/// Each costs a signature check for every CA, and a tenant writes the text.
const MOST_LISTS: usize = 32;

/// What the text of a `ca.crl` adds to what we know.
#[derive(Default)]
pub struct Findings {
    /// To merge with ours.
    pub ledgers: Vec<(CrlId, Ledger)>,
    /// What was passed over and why, each with its line.
    pub faults: Vec<String>,
}

/// `text` is `issuer`'s `ca.crl`, and `cas` are those of its chains.
pub fn read(text: &str, issuer: &Issuer, cas: &[CrlCa], ledgers: &Ledgers, now: Time) -> Findings {
    let mut findings = Findings::default();
    let lists = match Crl::split_pem(text) {
        Ok(lists) => lists,
        Err(_) if text.trim().is_empty() => return findings,
        Err(error) => {
            let fault = format!("it {error}, so none of its lists was read");
            findings.faults.push(fault);
            return findings;
        }
    };
    let is_stored = |der: &[u8]| ledgers.all().any(|ledger| ledger.crl.der() == der);
    let unknown = lists.into_iter().zip(pem::first_lines(text));
    for (count, (der, line)) in unknown.filter(|(der, _)| !is_stored(der)).enumerate() {
        if count == MOST_LISTS {
            let fault = format!(
                "only {MOST_LISTS} new lists are read, so those from line {line} on were not"
            );
            findings.faults.push(fault);
            break;
        }
        let mut note = |why: &str| {
            findings
                .faults
                .push(format!("the list at line {line} {why}"))
        };
        let Ok((crl, revoked)) = Crl::read(der) else {
            note("is damaged, or was not made by kms-issuer");
            continue;
        };
        let Some(ca) = cas.iter().find(|ca| crl.is_of(&ca.certificate)) else {
            note("is damaged, or was not signed by a CA of this issuer or of one above it");
            continue;
        };
        let known = ledgers.get(ca.id);
        let is_later = known.is_none_or(|known| crl.edition.number > known.crl.edition.number);
        // An earlier list may bring back entries that have expired, so only the CRL's signer may supply one.
        if !is_later && known.is_some_and(|known| known.header.signed_by != issuer.uid()) {
            continue;
        }
        if revoked.len() > MOST_ENTRIES {
            note(&format!("has more than {MOST_ENTRIES} entries"));
            continue;
        }
        let mut ledger = ledger_of(crl, &revoked, ca, ledgers, now);
        let is_kept =
            |one: &&Revoked| known.is_some_and(|known| known.entry(&one.serial).is_some());
        let mut growth =
            capacity::size(&ledger).saturating_sub(revoked.iter().filter(is_kept).count());
        if let Some(ours) = known.filter(|ours| is_later && would_unrevoke(&ledger, ours, now)) {
            let (kept, left_out) = beside(ours, &ledger, ca, issuer);
            if left_out > 0 {
                note(&format!(
                    "has {left_out} entries that do not fit this namespace's share of the CA's CRL"
                ));
            }
            let Some(kept) = kept else { continue };
            growth = kept.waiting.len() - ours.waiting.len();
            ledger = kept;
        }
        match EntryQuota::of(ca.namespace.as_deref(), ledgers).spend(growth, true) {
            Ok(()) => findings.ledgers.push((ca.id, ledger)),
            Err(problem) => note(&format!("does not fit, since {}", problem.message)),
        }
    }
    findings
}

/// As the list of another cluster that shares the CA would, and anyone can download that.
fn would_unrevoke(theirs: &Ledger, ours: &Ledger, now: Time) -> bool {
    let mut live = ours.listed.values().filter(|entry| entry.not_after >= now);
    live.any(|entry| !theirs.listed.contains_key(&entry.revoked.serial))
}

/// Our ledger and CRL, with the number of `theirs` to pass and its entries to wait for the next
/// signature. None if that adds nothing. Also gives the count of entries that found no room.
fn beside(ours: &Ledger, theirs: &Ledger, ca: &CrlCa, issuer: &Issuer) -> (Option<Ledger>, usize) {
    let namespace = issuer.id.namespace.as_deref();
    let tenant = namespace
        .filter(|_| namespace != ca.namespace.as_deref())
        .map(Tenant::of);
    // The CA's owner may add more than the key can sign. The rest waits for room.
    let key = tenant.and_then(|_| SigningKey::new(&ca.certificate.key, None));
    let limit = key.and_then(|key| crl::most_entries(&ca.certificate, &key));
    let mut crl_capacity = CrlCapacity::new(limit.unwrap_or(MOST_ENTRIES), Some(ours));

    let (mut kept, mut left_out) = (ours.clone(), 0);
    for (serial, entry) in &theirs.listed {
        let entry = match ours.entry(serial) {
            Some(known) if known.amended_by(entry) == *known => continue,
            Some(known) => known.amended_by(entry),
            None => Entry { tenant, ..*entry },
        };
        if crl_capacity.check(&entry).is_ok() {
            crl_capacity.take(&entry);
            kept.waiting.insert(*serial, entry);
        } else {
            left_out += 1;
        }
    }
    let their_number = Some(theirs.crl.edition.number);
    kept.header.number_floor = ours.header.number_floor.max(their_number);
    let is_news = kept != *ours;
    kept.header.revision = kept.header.revision.saturating_add(1);
    (is_news.then_some(kept), left_out)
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
