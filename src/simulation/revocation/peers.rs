//! What a peer that reads `ca.crl` finds there: a new CA's CRL an overlap before that CA signs, and
//! a valid CRL for as long as a certificate needs it. The lists are read with x509-cert.

use std::collections::BTreeMap;
use std::time::Duration;

use der::Decode;
use x509_cert::crl::CertificateList;
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectKeyIdentifier};

use super::History;
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::directory::Directory;
use crate::authority::revocation::{cas, file};
use crate::authority::tenancy::lineage;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::{Time, parse_duration};
use crate::signer::{Ca, Keyring};
use crate::simulation::aws;

/// What a verifier finds a CA's CRL by: the CA's name and key identifier.
pub type Name = (String, Vec<u8>);

/// One issuer's `ca.crl`.
#[derive(Clone)]
pub struct File {
    pub text: String,
    /// When peers could first read it.
    created: Time,
    /// Since when it has held each CA's CRL, and when that CRL ends.
    lists: BTreeMap<Name, (Time, Time)>,
}

fn name_of(ca: &Certificate) -> Name {
    let parsed = x509_cert::Certificate::from_der(ca.der()).unwrap();
    let tbs = parsed.tbs_certificate();
    let (_, identifier) = tbs
        .get_extension::<SubjectKeyIdentifier>()
        .unwrap()
        .unwrap();
    (tbs.subject().to_string(), identifier.0.as_bytes().to_vec())
}

fn read(text: &str) -> impl Iterator<Item = (Name, Time)> {
    pem::parse_many(text).unwrap().into_iter().map(|block| {
        let list: CertificateList = CertificateList::from_der(block.contents()).unwrap();
        let list = list.tbs_cert_list;
        let authority = list.crl_extensions.unwrap().remove(0).extn_value;
        let authority = AuthorityKeyIdentifier::from_der(authority.as_bytes()).unwrap();
        let identifier = authority.key_identifier.unwrap().as_bytes().to_vec();
        let end = list.next_update.unwrap().to_unix_duration().as_secs();
        let end = Time::from_unix(end.try_into().unwrap());
        ((list.issuer.to_string(), identifier), end)
    })
}

fn overlap_of(issuer: &Issuer) -> Duration {
    let rotation = issuer.spec.rotation.as_ref();
    let given = rotation.and_then(|rotation| rotation.overlap.as_deref());
    parse_duration(given.unwrap_or("24h")).unwrap()
}

impl History {
    /// As the end of each issuer's pass does. True if an issuer has news from it.
    pub(super) fn write_files(&mut self) -> bool {
        let (registry, now) = (&self.world.controller.registry, self.world.now);
        let before = registry.ledgers();
        for (id, issuer) in &self.world.cluster.issuers {
            let cas = cas::of_chains(issuer, registry, now);
            let text = file::File::of(issuer, &cas, &before, now).text;
            if crls::config_map_names(issuer).next().is_some() && !text.is_empty() {
                let earlier = self.records.files.remove(id);
                let since = |name: &Name| Some(earlier.as_ref()?.lists.get(name)?.0);
                let lists = read(&text).map(|(name, end)| {
                    let since = since(&name).unwrap_or(now);
                    (name, (since, end))
                });
                let file = File {
                    lists: lists.collect(),
                    created: earlier.map_or(now, |file| file.created),
                    text,
                };
                self.records.files.insert(id.clone(), file);
            }
            let staged = cas::staged_with_crl(issuer, &before, now);
            registry.change_crl_report(id, |report| report.staged = staged);
        }
        before.reports != registry.ledgers().reports
    }

    /// After each pass over an issuer.
    pub(super) fn check_switches(&mut self) {
        for issuer in Vec::from_iter(self.world.cluster.issuers.values().cloned()) {
            let Some(new) = Ca::read(&issuer.status.current) else {
                continue;
            };
            let old = self.records.cas.insert(issuer.id.clone(), new.clone());
            let is_other =
                |old: &Ca| CrlId::of(old.chain.certificate()) != CrlId::of(new.chain.certificate());
            if let Some(old) = old.filter(is_other).filter(|_| issuer.spec.crl.is_some()) {
                self.check_switch(&issuer, &old, &new);
            }
        }
    }

    fn check_switch(&mut self, issuer: &Issuer, old: &Ca, new: &Ca) {
        let overlap = overlap_of(issuer);
        // A peer has had the CRL of a CA that signed before for as long as it has needed it.
        let name = name_of(new.chain.certificate());
        let has_signed = !(self.records.signers).insert((issuer.id.clone(), name.clone()));
        let old_name = name_of(old.chain.certificate());
        self.records.signers.insert((issuer.id.clone(), old_name));
        if overlap.is_zero() || self.could_not_sign(&issuer.id, old) {
            return;
        }
        let world = &self.world;
        let is_at_or_below = |other: &Issuer| {
            let mut above = other.status.current.ancestors.iter();
            other.id == issuer.id || above.any(|one| lineage::id_of(one, &other.id) == issuer.id)
        };
        for (id, file) in &self.records.files {
            let since = file.lists.get(&name).map(|(since, _)| *since);
            let is_early = since.is_some_and(|since| {
                has_signed || since == file.created || since.plus(overlap) <= world.now
            });
            world.require(is_early || !is_at_or_below(&world.cluster.issuers[id]), || {
                format!(
                    "{} signs with a CA whose CRL has been in the ca.crl of {id} since {since:?}",
                    issuer.id
                )
            });
        }
        self.world.situations.push(match new.ancestors.len() {
            0 => "RootWaited",
            _ => "IntermediateWaited",
        });
    }

    /// Its chain is revoked, or its key has been taken from it.
    fn could_not_sign(&self, id: &Id, ca: &Ca) -> bool {
        let ledgers = self.world.controller.registry.ledgers();
        let mut links = ca.chain.iter().zip(ca.chain.above());
        let is_revoked = links.any(|(link, above)| {
            let mut of_signer = ledgers.with_same_key_and_name(CrlId::of(above));
            ledgers.revokes(CrlId::of(above), &Serial::of(link).unwrap())
                || of_signer.any(|ledger| ledger.barred_keys.contains(&KeyMark::of(&link.key)))
        });
        is_revoked || self.has_lost_key(id, ca.chain.certificate())
    }

    /// It is a tenant's that was never given the key, and a cluster issuer has that key now.
    pub(super) fn has_lost_key(&self, id: &Id, ca: &Certificate) -> bool {
        let key = &ca.key;
        let has_key = |other: &Issuer| {
            let named = self
                .world
                .cluster
                .kms
                .resolve(other.spec.key_id.as_ref().unwrap());
            aws::fingerprint(named) == key.fingerprint()
                || Keyring::read(&other.status)
                    .certificates()
                    .any(|own| own.key == *key)
        };
        let cluster = &self.world.cluster;
        let is_given = |namespace: &str| {
            cluster.given.iter().any(|(given, listed)| {
                aws::fingerprint(*given) == key.fingerprint() && listed.contains(&namespace)
            })
        };
        let mut all = cluster.issuers.values();
        let is_taken = all.any(|other| other.id.namespace.is_none() && has_key(other));
        is_taken && id.namespace.as_deref().is_some_and(|own| !is_given(own))
    }

    /// Once all has settled, whatever has become of `crl` since.
    pub(super) fn check_renewals(&mut self) {
        let world = &self.world;
        let mut was_removed = false;
        for (id, ca, not_after) in &self.records.signed_under_crl {
            if *not_after <= world.now || self.has_lost_key(id, ca) {
                continue;
            }
            let file = self.records.files.get(id);
            let list = file.and_then(|file| file.lists.get(&name_of(ca)));
            world.require(list.is_some_and(|(_, end)| *end > world.now), || {
                format!("{id} has no valid CRL for a certificate of {}", ca.subject)
            });
            was_removed |= world.cluster.issuers[id].spec.crl.is_none();
        }
        self.world
            .situations
            .extend(was_removed.then_some("RenewedAfterRemoval"));
    }
}
