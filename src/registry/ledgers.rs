//! What each CA has revoked, for the issuers, the requests and the inventory to go by.

use std::sync::Arc;

use super::{Change, Registry};
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::key_name::KeyName;
use crate::authority::ledger::{Ledger, Report};
use crate::pki::ca_id::CrlId;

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
        true
    }

    pub fn forget_ledger(&self, id: CrlId) {
        Arc::make_mut(&mut self.ledgers.lock()).remove(id);
    }

    /// The issuers that have its key.
    pub fn users_of(&self, ledger: &Ledger) -> Vec<Arc<Issuer>> {
        let key = ledger.header.public_key_sha256.parse().ok();
        self.issuers_with_key(key.map(KeyName::PublicKey).as_slice())
    }

    pub fn set_crl_report(&self, issuer: &Id, report: Report) {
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

    pub fn note_config_map(&self, owner: &Id) {
        self.announce(&Change::ConfigMap(owner));
    }
}
