//! Sets the stored lists back to a snapshot, with one of three kinds of copy left that knows better.

use std::collections::BTreeMap;
use std::time::Duration;

use super::History;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledger;
use crate::authority::revocation::{cas, copies};
use crate::pki::ca_id::CrlId;
use crate::pki::crl::Crl;

impl History {
    pub(super) fn take_snapshot(&mut self) {
        self.world.story.push("snapshot".to_owned());
        self.records.snapshot = self.records.config_maps.clone();
    }

    pub(super) fn restore(&mut self) {
        let survivor = self.pick(&["the leader", "a standby", "each ca.crl"]);
        self.world
            .story
            .push(format!("restore; {survivor} is left"));
        self.world.now = self.world.now.plus(Duration::from_hours(1));
        self.world.wake_all();
        // They would order the same again, and hide a loss.
        self.records.revocations.clear();
        let known = self.world.controller.registry.ledgers();
        self.records.config_maps = self.records.snapshot.clone();
        match survivor {
            "the leader" => {}
            "a standby" => {
                self.lead_from_snapshot();
                for id in known.ids() {
                    let ledger = Ledger::clone(known.get(id).unwrap());
                    self.world.controller.registry.learn_ledger(id, ledger);
                }
            }
            _ => {
                self.world.restart();
                self.load();
                self.expect_only_what_files_hold();
                self.recover_from_files();
            }
        }
        self.put_back();
        self.finish_recovery();
        self.world.situations.push(survivor);
        self.check();
    }

    /// A new leader signs from the old lists before the standby has noticed.
    fn lead_from_snapshot(&mut self) {
        let promised = std::mem::take(&mut self.records.promised);
        let numbers = std::mem::take(&mut self.records.numbers);
        // The issuers' status is not set back here, so neither is what they have published.
        let files = self.records.files.clone();
        self.world.restart();
        self.round();
        self.records.files = files;
        // Until the next signature, what the standby adds is recorded and not listed.
        self.records.promised = promised.into_keys().map(|one| (one, false)).collect();
        self.records.numbers = numbers;
    }

    fn expect_only_what_files_hold(&mut self) {
        let ledgers = self.world.controller.registry.ledgers();
        let files = self.records.files.values();
        let lists = files.flat_map(|file| Crl::split_pem(&file.text).unwrap());
        let lists: Vec<_> = lists.map(|der| Crl::read(der).unwrap()).collect();
        let mut numbers: BTreeMap<CrlId, u64> = BTreeMap::new();
        let mut listed = Vec::new();
        for issuer in self.world.cluster.issuers.values() {
            for ca in cas::of(issuer, &self.world.controller.registry, self.world.now) {
                for (crl, revoked) in lists.iter().filter(|list| list.0.is_of(&ca.certificate)) {
                    let number = numbers.entry(ca.id).or_default();
                    *number = crl.edition.number.max(*number);
                    listed.extend(revoked.iter().map(|one| (ca.id, one.serial)));
                }
            }
        }
        let certificates = &self.records.certificates;
        self.records.promised.retain(|serial, is_listed| {
            let signer = certificates[serial].signer;
            *is_listed = listed.contains(&(signer, *serial));
            *is_listed || ledgers.revokes(signer, serial)
        });
        self.records.numbers = numbers;
    }

    fn recover_from_files(&self) {
        let (registry, now) = (&self.world.controller.registry, self.world.now);
        for (id, file) in &self.records.files {
            let issuer = &self.world.cluster.issuers[id];
            let cas = cas::of_chains(issuer, registry, now);
            for (id, ledger) in
                copies::read(&file.text, issuer, &cas, &registry.ledgers(), now).ledgers
            {
                registry.learn_ledger(id, ledger);
            }
        }
    }

    /// A copy that lacks an entry of the restored list is not adopted, and the pass that has read it
    /// signs a list past both. What was promised must hold again at the end of that pass.
    fn finish_recovery(&mut self) {
        let is_unsigned = |history: &Self| {
            let ledgers = history.world.controller.registry.ledgers();
            let mut all = ledgers.all();
            all.any(|one| one.highest_number() > one.crl.edition.number)
        };
        let promised = std::mem::take(&mut self.records.promised);
        let numbers = std::mem::take(&mut self.records.numbers);
        // A crash, or another issuer of the same CA, may cut a pass short.
        for _ in 0..3 {
            if is_unsigned(self) {
                self.world.story.push("  a copy is not adopted".to_owned());
                self.round();
            }
        }
        self.records.promised.extend(promised);
        for (id, number) in numbers {
            let highest = self.records.numbers.entry(id).or_default();
            *highest = number.max(*highest);
        }
    }

    /// As the watch of the ledgers' ConfigMaps does after a new list.
    fn put_back(&mut self) {
        let registry = &self.world.controller.registry;
        for (id, map) in &self.records.config_maps {
            registry.learn_ledger(*id, Ledger::read(map).unwrap());
        }
        let ledgers = registry.ledgers();
        for id in ledgers.ids() {
            let (known, stored) = (ledgers.get(id).unwrap(), self.records.config_maps.get(&id));
            if stored.and_then(Ledger::read).map(|one| one.age()) != Some(known.age()) {
                let map = known.to_config_map(id).unwrap();
                self.records.config_maps.insert(id, map);
            }
        }
    }
}
