//! Takes revocations back from a `ca.crl` that knows more than the stored ledgers do, as when those
//! were deleted or restored while no replica ran. Nothing in it is believed without its signature.

use super::bucket;
use super::cas::CrlCa;
use super::lists::{Unusable, Verified};
use super::outside::{self, MOST_LISTS};
use crate::api::stored::Issuer;
use crate::authority::ledger::{Ledger, Ledgers};
use crate::pki::ca_id::CrlId;
use crate::pki::crl::Crl;
use crate::pki::pem;
use crate::pki::time::Time;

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
    let outside = outside::cas(issuer);
    // Any other is renewed by an issuer here, whose entries a later list must not push aside.
    let may_keep = |id| {
        ledgers
            .get(id)
            .is_none_or(|one| one.header.is_kept_for_others)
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
        let signers = cas.iter().map(|ca| &ca.certificate).chain(&outside);
        let fault = match Verified::new(der, signers) {
            Ok(list) => {
                let taken = match cas.iter().find(|ca| ca.id == list.id) {
                    Some(ca) => list.merge(issuer, ca, false, ledgers, now),
                    None if may_keep(list.id) => list.keep(issuer, ledgers, now),
                    None => continue,
                };
                let ledger = taken.ledger.map(|ledger| (list.id, ledger));
                findings.ledgers.extend(ledger);
                taken.fault
            }
            // We put other clusters' lists there ourselves, and the bucket has their CAs.
            Err(Unusable::OtherCa) if !bucket::places(issuer).is_empty() => None,
            Err(why) => Some(why.to_string()),
        };
        let fault = fault.map(|why| format!("the list at line {line} {why}"));
        findings.faults.extend(fault);
    }
    findings
}
