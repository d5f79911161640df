//! Which of an issuer's CAs have a CRL, and where it is published.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::api::issuer_status::Base64;
use crate::api::stored::Issuer;
use crate::authority::ca::crls::{has_crls, retired};
use crate::authority::ca::record;
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledgers;
use crate::authority::tenancy::lineage;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring};

/// A CA that verifiers may ask a CRL of.
#[derive(Clone, Debug)]
pub struct CrlCa {
    pub id: CrlId,
    pub certificate: Certificate,
    pub key_arn: String,
    /// The last end among its certificates.
    pub not_after: Time,
    /// It has signed nothing here yet.
    pub is_staged: bool,
    /// The issuer's keyring does not have it, and only the bucket says that it was the issuer's.
    pub is_from_bucket: bool,
    /// That of the KMSIssuer that has it.
    pub namespace: Option<Arc<str>>,
}

impl CrlCa {
    pub fn new(certificate: &Certificate, key_arn: String, namespace: Option<Arc<str>>) -> Self {
        Self {
            id: CrlId::of(certificate),
            certificate: certificate.clone(),
            key_arn,
            not_after: certificate.validity.not_after,
            is_staged: false,
            is_from_bucket: false,
            namespace,
        }
    }

    /// No certificate that it has signed so far lasts longer.
    pub(super) fn last_end(&self, ledgers: &Ledgers, now: Time) -> Time {
        let ends = ledgers.with_same_key_and_name(self.id);
        let ends = ends.map(|ledger| Time::from_unix(ledger.header.ca_not_after));
        // Unlike a root, an intermediate has its own dates in each cluster that shares its key.
        let validity = self.certificate.validity;
        let elsewhere = now.plus(validity.not_before.until(validity.not_after));
        let elsewhere = (!self.certificate.is_root()).then_some(elsewhere);
        ends.chain(elsewhere).fold(self.not_after, Time::max)
    }
}

/// The current one first. None for an issuer that has no CRLs.
pub fn of(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Vec<CrlCa> {
    if !has_crls(issuer) {
        return Vec::new();
    }
    let keyring = Keyring::read(&issuer.status);
    let distrusted = lineage::distrusted_keys(issuer, directory);
    let live = keyring.live().enumerate();
    let live = live.map(|(place, ca)| (ca.chain.certificate(), &ca.key_arn, place > 0));
    let retired = retired(issuer, &keyring).into_iter();
    let all = live
        .filter(|(ca, ..)| ca.may_sign_crls())
        .chain(retired.map(|ca| (&ca.certificate, &ca.key_arn, false)));

    let mut cas: Vec<CrlCa> = Vec::new();
    for (certificate, key_arn, is_staged) in all {
        if certificate.has_expired(now) || distrusted.contains(&certificate.key.fingerprint()) {
            continue;
        }
        let (id, not_after) = (CrlId::of(certificate), certificate.validity.not_after);
        if let Some(same) = cas.iter_mut().find(|ca| ca.id == id) {
            same.not_after = same.not_after.max(not_after);
            same.is_staged &= is_staged;
        } else if let Some(key_arn) = key_arn.clone() {
            let ca = CrlCa::new(certificate, key_arn, issuer.id.namespace.clone());
            cas.push(CrlCa { is_staged, ..ca });
        }
    }
    cas
}

/// The CAs of ours whose CRLs a verifier of this issuer's chains needs, now or after a staged
/// rotation here or above. Its own come first.
pub fn of_chains(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Vec<CrlCa> {
    let keyring = Keyring::read(&issuer.status);
    let chains = keyring.live().flat_map(|ca| ca.chain.iter());
    let links = chains.chain(keyring.certificates());
    let mut names: Vec<_> = links.map(|link| link.issuer.clone()).collect();
    // A child follows its parent's switch at once, so it needs that CA's CRL beforehand.
    for ancestor in keyring.live().flat_map(|ca| &ca.ancestors) {
        let above = directory.issuer(&lineage::id_of(ancestor, &issuer.id));
        let staged = above.and_then(|above| Ca::read(&above.status.rotation.as_ref()?.ca));
        let links = staged.iter().flat_map(|ca| ca.chain.iter());
        names.extend(links.map(|link| link.subject.clone()));
    }

    let mut seen = BTreeSet::from([issuer.id.clone()]);
    let mut next = lineage::dependencies(issuer);
    let mut above = Vec::new();
    while let Some(id) = next.pop() {
        if let Some(parent) = directory.issuer(&id).filter(|_| seen.insert(id)) {
            above.extend(of(&parent, directory, now));
            next.extend(lineage::dependencies(&parent));
        }
    }
    let mut needed = of(issuer, directory, now);
    while let Some(name) = names.pop() {
        for ca in above.extract_if(.., |ca| ca.certificate.subject == name) {
            names.push(ca.certificate.issuer.clone());
            needed.push(ca);
        }
    }
    let mut taken = BTreeSet::new();
    needed.retain(|ca| taken.insert(ca.id));
    needed
}

/// The staged CA's certificate, as the status has it, if that CA has a valid CRL.
pub fn staged_with_crl(issuer: &Issuer, ledgers: &Ledgers, now: Time) -> Option<Base64> {
    let stored = &issuer.status.rotation.as_ref()?.ca.certificate;
    let ledger = ledgers.get(CrlId::of(record::certificates(stored).first()?))?;
    stored
        .clone()
        .filter(|_| ledger.crl.edition.next_update > now)
}
