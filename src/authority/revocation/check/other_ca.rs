//! A KMSRevocation from git also reaches the clusters whose CAs did not sign its certificate. Only
//! the signer's CRL can list that, but each cluster under the same root refuses the key.

use super::{AllowedRevocation, RevocationCheck, code, forged, was_forged};
use crate::api::condition::Readiness;
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::authority::ca::record;
use crate::authority::ledger::{Entry, Ledgers, is_compromise};
use crate::authority::problem::Problem;
use crate::authority::revocation::file;
use crate::authority::revocation::named::NamedCertificate;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::Revoked;
use crate::pki::key::KeyMark;
use crate::signer::Keyring;

/// The CAs that are known to lead to one of the issuer's roots.
pub struct TrustedCas {
    /// Those above the issuer's own.
    above: Vec<Certificate>,
    /// Its roots, and the other CAs in its bucket.
    beside: Vec<Certificate>,
}

/// The CA of another cluster, which signed a KMSRevocation's certificate.
#[derive(Clone, Debug)]
pub struct OtherCa {
    id: CrlId,
    name: String,
    /// Its list comes through the bucket, so we see what it revokes.
    is_followed: bool,
    /// Our own CA, whose ledger keeps the key.
    pub keeper: CrlId,
}

impl TrustedCas {
    fn of(check: &RevocationCheck<'_>) -> Self {
        let (issuer, keyring) = (check.issuer, Keyring::read(&check.issuer.status));
        let above = keyring.live().flat_map(|ca| ca.chain.above()).cloned();
        let mut beside = record::certificates(&issuer.status.trust_bundle);
        if let Some(report) = check.ledgers.reports.get(&issuer.id) {
            beside.extend(report.other_certificates.iter().cloned());
        }
        Self {
            above: above.collect(),
            beside,
        }
    }

    /// From the certificate up to one of these, by names alone.
    fn path<'a>(
        &'a self,
        certificate: &'a Certificate,
        given: &'a [Certificate],
    ) -> Option<Vec<&'a Certificate>> {
        let (mut path, mut top) = (vec![certificate], certificate);
        loop {
            let mut trusted = self.above.iter().chain(&self.beside);
            if let Some(signer) = trusted.find(|ca| top.names_as_issuer(ca)) {
                path.push(signer);
                return Some(path);
            }
            let mut unused = given.iter().filter(|ca| ca.is_ca && !path.contains(ca));
            top = unused.find(|ca| top.names_as_issuer(ca))?;
            path.push(top);
        }
    }
}

impl RevocationCheck<'_> {
    /// None unless another cluster's CA under one of the issuer's roots signed it. Not for tenants,
    /// since one with a CA of its own can make a certificate for anyone's key.
    pub(super) fn of_other_ca(
        &self,
        revocation: &Revocation,
        named: &NamedCertificate,
    ) -> Result<Option<AllowedRevocation>, Problem> {
        let (Some(certificate), Some(keeper)) = (&named.certificate, self.cas.first()) else {
            return Ok(None);
        };
        let is_ours = (self.cas.iter()).any(|ca| certificate.names_as_issuer(&ca.certificate));
        if is_ours || certificate.issuer == certificate.subject {
            return Ok(None);
        }
        let trusted = self.trusted.get_or_init(|| TrustedCas::of(self));
        let Some(path) = trusted.path(certificate, &named.chain) else {
            return Ok(None);
        };
        let Some(signer) = path.get(1).filter(|ca| self.is_elsewhere(ca, trusted)) else {
            return Ok(None);
        };
        let is_genuine = || (path.iter().zip(&path[1..])).all(|(one, ca)| one.is_issued_by(ca));
        let was_verified = revocation.status.serial_number.is_some();
        if was_forged(revocation) || !(was_verified || is_genuine()) {
            return Err(forged(certificate));
        }
        let (id, reason) = (CrlId::of(signer), code(revocation.spec.reason));
        let entry = Entry {
            revoked: Revoked {
                serial: named.serial,
                date: self.date,
                reason,
            },
            not_after: certificate.validity.not_after,
            is_unseen: false,
            tenant: None,
            key: (certificate.is_ca || is_compromise(reason))
                .then(|| KeyMark::of(&certificate.key)),
        };
        let other_ca = OtherCa {
            id,
            name: signer.subject.to_string(),
            is_followed: file::other_cas(self.issuer, self.ledgers).contains(&id),
            keeper: keeper.id,
        };
        Ok(Some(AllowedRevocation {
            ca: Some(certificate.clone()).filter(|one| one.is_ca),
            other_ca: Some(other_ca),
            ..AllowedRevocation::new(entry, Vec::new())
        }))
    }

    /// For a CA above the issuer or in this cluster, `issuerRef` is wrong, and no CRL would list it.
    fn is_elsewhere(&self, ca: &Certificate, trusted: &TrustedCas) -> bool {
        let ledger = self.ledgers.get(CrlId::of(ca));
        ledger.is_none_or(|ledger| ledger.header.is_kept_for_others)
            && trusted.above.iter().all(|above| above.key != ca.key)
            && (self.directory.certifications(ca.key.fingerprint())).is_empty()
    }
}

impl OtherCa {
    /// Whether the key is refused by now, if it is to be.
    pub fn is_recorded(&self, entry: &Entry, ledgers: &Ledgers) -> bool {
        let ledger = ledgers.get(self.keeper);
        (entry.key).is_none_or(|key| ledger.is_some_and(|one| one.barred_keys.contains(&key)))
    }

    /// Once it is recorded.
    pub fn readiness(&self, entry: &Entry, ledgers: &Ledgers) -> Readiness {
        let (name, serial) = (&self.name, entry.revoked.serial);
        let here = match entry.key {
            Some(_) => "this issuer refuses its key, and ",
            None => "",
        };
        if ledgers.revokes(self.id, &serial) {
            let message = format!("{here}the published CRL of {name:?} lists {serial}");
            return Readiness::yes(Reason::Revoked, message);
        }
        let fix = "apply this in the cluster that has that CA too";
        if self.is_followed {
            let message = format!("{here}the CRL of {name:?} does not list it yet; {fix}");
            return Readiness::no(Reason::Pending, message);
        }
        let message = format!("{here}only the CRL of {name:?} can list it; {fix}");
        Readiness::yes(Reason::OtherCa, message)
    }
}
