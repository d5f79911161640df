//! Which lists go into an issuer's `ca.crl`.

use std::collections::BTreeSet;

use super::cas::CrlCa;
use super::outside;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::pki::ca_id::CrlId;
use crate::pki::time::Time;
use crate::signer::Ca;

/// A ConfigMap holds 1 MiB, and its metadata needs some of that.
const ROOM: usize = (1 << 20) - (16 << 10);
const MOST_NAMED: usize = 10;

/// The text of `ca.crl`.
#[derive(Default)]
pub struct File {
    pub text: String,
    /// The CAs whose lists found no room.
    left_out: Vec<String>,
}

/// The other CAs that were found in the issuer's bucket. The status has them across a restart.
pub fn other_cas(issuer: &Issuer, ledgers: &Ledgers) -> Vec<CrlId> {
    let report = ledgers.reports.get(&issuer.id);
    let found = report.and_then(|report| report.others.clone());
    found.unwrap_or_else(|| {
        let recorded = issuer.status.crl.iter().flat_map(|crl| &crl.other_cas);
        recorded.filter_map(|id| id.parse().ok()).collect()
    })
}

impl File {
    /// The lists of the issuer's own chains always go in, and the others while they fit. `cas` are
    /// those of its chains that are renewed in this cluster.
    pub fn of(issuer: &Issuer, cas: &[CrlCa], ledgers: &Ledgers, now: Time) -> Self {
        let mut taken = BTreeSet::new();
        let mut find = |id| ledgers.get(id).filter(|_| taken.insert(id));

        // An issuer above that was deleted leaves its last list.
        let current = Ca::read(&issuer.status.current);
        let above = current.iter().flat_map(|ca| ca.chain.above());
        let is_valid = |id: &CrlId| {
            (ledgers.get(*id)).is_some_and(|ledger| ledger.crl.edition.next_update > now)
        };
        let needed = (cas.iter().map(|ca| ca.id))
            .chain(above.map(CrlId::of).filter(is_valid))
            .chain(outside::levels(issuer).into_iter().map(|ca| CrlId::of(&ca)));
        let needed = needed.filter_map(&mut find);
        let mut file = Self {
            text: needed.map(|ledger| ledger.crl.to_pem()).collect(),
            left_out: Vec::new(),
        };

        let is_of_others =
            |id: &CrlId| (ledgers.get(*id)).is_some_and(|ledger| ledger.header.is_kept_for_others);
        let trusted = outside::cas(issuer).into_iter().map(|ca| CrlId::of(&ca));
        let others = trusted
            .filter(is_of_others)
            .chain(other_cas(issuer, ledgers));
        let mut others: Vec<_> = others.filter_map(|id| Some((id, find(id)?))).collect();
        // So that one long list does not keep out many short ones.
        others.sort_by_key(|(_, ledger)| ledger.listed.len());
        // It may share its ConfigMap with the trust bundle.
        let bundle = issuer.status.trust_bundle.as_ref();
        let room = ROOM.saturating_sub(bundle.map_or(0, |bundle| bundle.decode().len()));
        for (id, ledger) in others {
            let pem = ledger.crl.to_pem();
            if file.text.len() + pem.len() <= room {
                file.text.push_str(&pem);
            } else {
                let name = ledger.crl.issuer_name();
                file.left_out.push(format!("{name:?} ({id})"));
            }
        }
        file
    }

    pub fn shortfall(&self) -> Option<Problem> {
        let count = self.left_out.len();
        let names = self.left_out[..count.min(MOST_NAMED)].join(", ");
        let more = match count.saturating_sub(MOST_NAMED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let message = format!(
            "ca.crl is at a ConfigMap's limit of 1 MiB, so it leaves out the CRLs of {names}{more}; \
             peers of those CAs must take them from the bucket"
        );
        (count > 0).then(|| Problem::new(Reason::LimitExceeded, message))
    }
}
