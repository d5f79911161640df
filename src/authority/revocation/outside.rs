//! The outside CAs above an issuer, and their lists in `externalCA.crls`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::lists::Verified;
use crate::api::issuer_status::CaRecord;
use crate::api::stored::Issuer;
use crate::authority::ca::record;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::authority::tenancy::lineage;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::Crl;
use crate::pki::pem;
use crate::pki::time::Time;
use crate::signer::Keyring;

/// Each costs a signature check, and a tenant writes the text.
pub(super) const MOST_LISTS: usize = 32;

/// The CAs in the issuer's chains that are no issuer's. A peer that checks CRLs needs the list of each.
pub fn levels(issuer: &Issuer) -> Vec<Certificate> {
    let of_ca =
        |ca: &CaRecord| (record::certificates(&ca.chain).into_iter()).skip(ca.ancestors.len());
    distinct(record::live(&issuer.status).flat_map(of_ca))
}

/// The levels, then the other CAs whose lists it takes: those that it trusts, and those beside its own path in the pasted chain.
pub fn cas(issuer: &Issuer) -> Vec<Certificate> {
    let external = issuer.spec.external_ca.as_ref();
    let pasted = external.and_then(|external| external.chain.as_deref());
    let pasted = pasted.and_then(|text| Certificate::parse_all(text.as_bytes()).ok());
    let trusted = record::certificates(&issuer.status.trust_bundle);
    let others = pasted.into_iter().flatten().chain(trusted);
    let keyring = Keyring::read(&issuer.status);
    let is_own = |ca: &Certificate| keyring.certificates().any(|own| own.is_same_ca(ca));
    distinct((levels(issuer).into_iter()).chain(others.filter(|ca| !is_own(ca))))
}

fn distinct(cas: impl Iterator<Item = Certificate>) -> Vec<Certificate> {
    let mut seen = BTreeSet::new();
    cas.filter(|ca| seen.insert(CrlId::of(ca))).collect()
}

fn text(issuer: &Issuer) -> Option<&str> {
    let text = issuer.spec.external_ca.as_ref()?.crls.as_deref();
    text.filter(|text| !text.trim().is_empty())
}

/// What `externalCA.crls` holds. One bad list does not keep the others from counting.
#[derive(Default)]
pub struct ExternalCrls {
    pub lists: Vec<Verified>,
    /// The first thing that is wrong with it.
    pub problem: Option<Problem>,
}

impl ExternalCrls {
    pub fn of(issuer: &Issuer, now: Time) -> Self {
        let mut pasted = Self::default();
        let Some(text) = text(issuer) else {
            return pasted;
        };
        let blocks = Crl::split_pem(text).unwrap_or_else(|error| {
            pasted.refuse(&format!(
                "{error}; paste whole PEM CRLs, as `openssl crl -outform PEM` prints them"
            ));
            Vec::new()
        });
        if blocks.len() > MOST_LISTS {
            pasted.refuse(&format!(
                "holds over {MOST_LISTS} lists; keep only the latest of each CA"
            ));
        }
        let cas = cas(issuer);
        for (der, line) in (blocks.into_iter().zip(pem::first_lines(text))).take(MOST_LISTS) {
            let list = Verified::new(der, &cas).map_err(|why| why.to_string());
            match list.and_then(|list| list.early(now).map_or(Ok(list), Err)) {
                Ok(list) => pasted.lists.push(list),
                Err(why) => pasted.refuse(&format!(
                    "has a list at line {line} that {why}; paste the current CRL of each outside CA in externalCA.chain"
                )),
            }
        }
        pasted
    }

    fn refuse(&mut self, why: &str) {
        let problem = || Problem::invalid(format_args!("externalCA.crls {why}"));
        self.problem.get_or_insert_with(problem);
    }
}

/// The ledgers, with the lists that this issuer's spec and its ancestors' have. A pasted list counts
/// at once, before it is stored.
pub fn with_pasted(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Arc<Ledgers> {
    let mut ledgers = directory.ledgers();
    let above = lineage::dependencies(issuer).into_iter();
    let above: Vec<_> = above.filter_map(|id| directory.issuer(&id)).collect();
    for holder in above.iter().map(Arc::as_ref).chain([issuer]) {
        for list in ExternalCrls::of(holder, now).lists {
            if let Some(ledger) = list.if_latest(holder, &ledgers, now) {
                Arc::make_mut(&mut ledgers).put(list.id, ledger);
            }
        }
    }
    ledgers
}

/// Why peers that check the whole chain's CRLs refuse every certificate, if `crl` is all there is of `level`.
pub fn gap(level: &Certificate, crl: Option<&Crl>, now: Time) -> Option<String> {
    let name = level.subject.to_string();
    let cause = match crl.map(|crl| crl.edition.next_update) {
        Some(end) if end > now => return None,
        Some(end) => format!("the CRL of the outside CA {name:?} ended at {end}"),
        None => format!("the outside CA {name:?} has no CRL here"),
    };
    Some(format!(
        "{cause}, so peers that check the whole chain's CRLs refuse this issuer's certificates; put its current one in externalCA.crls"
    ))
}

/// For the issuer's condition: the levels with no valid list, and the pasted lists that a later one outranks.
pub fn notes(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Vec<String> {
    let ledgers = with_pasted(issuer, directory, now);
    let crl_of = |id| ledgers.get(id).map(|ledger| &ledger.crl);
    let mut notes = Vec::new();
    for level in levels(issuer) {
        let crl = crl_of(CrlId::of(&level));
        if issuer.spec.crl.is_some() || crl.is_some() {
            notes.extend(gap(&level, crl, now));
        }
    }
    for list in ExternalCrls::of(issuer, now).lists {
        if let Some(later) = crl_of(list.id).filter(|known| **known != list.crl) {
            notes.push(format!(
                "the CRL of {:?} from {} counts, and not the earlier one in externalCA.crls",
                list.ca.subject.to_string(),
                later.edition.this_update
            ));
        }
    }
    notes.dedup();
    notes
}

/// Of the levels' lists, the one that ends first.
pub fn first_to_end<'a>(issuer: &Issuer, ledgers: &'a Ledgers) -> Option<&'a Crl> {
    let found = (levels(issuer).into_iter()).filter_map(|level| ledgers.get(CrlId::of(&level)));
    (found.map(|ledger| &ledger.crl)).min_by_key(|crl| crl.edition.next_update)
}
