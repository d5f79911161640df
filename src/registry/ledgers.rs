//! What each CA has revoked, for the issuers, the requests and the inventory to go by.

use std::sync::Arc;

use super::{Change, Registry};
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::key_name::KeyName;
use crate::authority::ledger::{Ledger, Report};
use crate::authority::revocation::cas::{self, CrlCa};
use crate::authority::revocation::lists::Verified;
use crate::pki::ca_id::CrlId;
use crate::pki::time::Time;

impl Registry {
    /// False if it tells us nothing new. What we knew is never lost.
    pub fn learn_ledger(&self, id: CrlId, ledger: Ledger) -> bool {
        let users = self.users_of(&ledger);
        let is_routine = self.ledgers().get(id).is_some();
        if !Arc::make_mut(&mut self.ledgers.lock()).put(id, ledger) {
            return false;
        }
        for user in users {
            let issuer = &user.id;
            self.announce(&Change::Crl { issuer, is_routine });
        }
        let ledgers = self.ledgers();
        for issuer in ledgers.readers(id) {
            // An outside CA's list may stop the issuer, and its condition names that list.
            let is_routine = !ledgers.reports[issuer].outside.contains(&id);
            self.announce(&Change::Crl { issuer, is_routine });
        }
        true
    }

    /// Takes in a list that `issuer` has found. `own` is its CA, if that is one of the issuer's own
    /// chains in this cluster. The error says why it was not taken whole.
    pub fn take_crl(
        &self,
        list: &Verified,
        issuer: &Issuer,
        own: Option<&CrlCa>,
        now: Time,
    ) -> Result<(), String> {
        let ledgers = self.ledgers();
        let is_signed_here =
            (ledgers.get(list.id)).is_some_and(|one| !one.header.is_kept_for_others);
        let of_another = || {
            let holder = self.holders_of(list.id, now).into_iter().next();
            holder.filter(|_| is_signed_here).map(|(_, ca)| ca)
        };
        // A tenant writes its own bucket, and can call any CA a former one there.
        let may_claim = |ledger: &Arc<Ledger>| {
            let namespace = issuer.id.namespace.as_deref();
            namespace.is_none()
                || ledger.header.namespace.as_deref() == namespace
                || ledger.is_former_of(&issuer.id)
        };
        let own = own.filter(|ca| !ca.is_from_bucket || ledgers.get(ca.id).is_none_or(may_claim));
        let renewed = own.cloned().or_else(of_another);
        let taken = list.take(issuer, renewed.as_ref(), &ledgers, now);
        if let Some(ledger) = taken.ledger {
            self.learn_ledger(list.id, ledger);
        }
        taken.fault.map_or(Ok(()), Err)
    }

    /// The issuers that renew this CRL, each with its CA.
    pub fn holders_of(&self, id: CrlId, now: Time) -> Vec<(Arc<Issuer>, CrlCa)> {
        let ledgers = self.ledgers();
        let users = ledgers.get(id).map(|ledger| self.users_of(ledger));
        let with_ca = |user: Arc<Issuer>| {
            let ca = cas::of(&user, self, now).into_iter().find(|ca| ca.id == id);
            Some((user, ca?))
        };
        users.into_iter().flatten().filter_map(with_ca).collect()
    }

    pub fn forget_ledger(&self, id: CrlId) {
        Arc::make_mut(&mut self.ledgers.lock()).remove(id);
    }

    /// The issuers that have its key.
    fn users_of(&self, ledger: &Ledger) -> Vec<Arc<Issuer>> {
        let key = ledger.header.public_key_sha256.parse().ok();
        self.issuers_with_key(key.map(KeyName::PublicKey).as_slice())
    }

    pub fn change_crl_report(&self, issuer: &Id, change: impl FnOnce(&mut Report)) {
        let known = self.ledgers().reports.get(issuer).cloned();
        let mut report = known.unwrap_or_default();
        change(&mut report);
        let report = Some(report).filter(|report| *report != Report::default());
        if self.ledgers().reports.get(issuer) == report.as_ref() {
            return;
        }
        let mut ledgers = self.ledgers.lock();
        let reports = &mut Arc::make_mut(&mut ledgers).reports;
        match report {
            Some(report) => reports.insert(issuer.clone(), report),
            None => reports.remove(issuer),
        };
        drop(ledgers);
        let is_routine = false;
        self.announce(&Change::Crl { issuer, is_routine });
    }

    pub fn set_crl_copies_note(&self, issuer: &Id, note: Option<String>) {
        let before = match note.clone() {
            Some(note) => self.crl_copies_notes.lock().insert(issuer.clone(), note),
            None => self.crl_copies_notes.lock().remove(issuer),
        };
        if before != note {
            self.announce(&Change::Condition(issuer));
        }
    }

    pub fn note_config_map(&self, owner: &Id) {
        self.announce(&Change::ConfigMap(owner));
    }
}
