//! Revoking a CA's certificate revokes its key, and so each certificate that this cluster has of that key.

use std::collections::BTreeMap;

use super::cas::CrlCa;
use super::check::{AllowedRevocation, RevocationCheck};
use crate::authority::ca::record;
use crate::authority::directory::{CaCertificate, Directory};
use crate::authority::ledger::Entry;
use crate::pki::certificate::Certificate;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;

/// The certificates that the issuer has given to some CAs' keys.
#[derive(Default)]
pub(super) struct SameKey(BTreeMap<KeyMark, BTreeMap<Serial, CaCertificate>>);

/// Every certificate in the status of an issuer below this one.
pub(super) fn of_children(
    check: &RevocationCheck<'_>,
    directory: &dyn Directory,
) -> Vec<Certificate> {
    let mut all = Vec::new();
    for child in directory.dependents(&check.issuer.id) {
        let live = record::live(&child.status).map(|ca| &ca.certificate);
        let retired = child.status.retired.iter().map(|ca| &ca.certificate);
        all.extend(live.chain(retired).flat_map(record::certificates));
    }
    all
}

impl SameKey {
    pub fn find(
        revoked: &[Certificate],
        check: &RevocationCheck<'_>,
        directory: &dyn Directory,
    ) -> Self {
        if revoked.is_empty() {
            return Self::default();
        }
        let no_certificates = |ca: &Certificate| (KeyMark::of(&ca.key), BTreeMap::new());
        let mut by_key: BTreeMap<_, _> = revoked.iter().map(no_certificates).collect();
        let mut found = directory.certificates_of_cas(revoked);
        for certificate in of_children(check, directory) {
            let key = KeyMark::of(&certificate.key);
            if by_key.contains_key(&key)
                && let Some(serial) = Serial::of(&certificate)
                && let Some(signer) = check.signer_of(&certificate)
            {
                found.push(CaCertificate {
                    key,
                    serial,
                    signer: signer.id,
                    not_after: Some(certificate.validity.not_after),
                });
            }
        }
        // Those whose end is known come last, and so are kept.
        found.sort_by_key(|one| one.not_after);
        for one in found {
            by_key.entry(one.key).or_default().insert(one.serial, one);
        }
        Self(by_key)
    }

    /// What `allowed`, from a KMSRevocation in `namespace`, revokes beside the certificate that it names.
    pub fn others(
        &self,
        allowed: &AllowedRevocation,
        namespace: &str,
        check: &RevocationCheck<'_>,
    ) -> Vec<AllowedRevocation> {
        let named = allowed.entry;
        let key = allowed.ca.as_ref().map(|ca| KeyMark::of(&ca.key));
        let all = key.and_then(|key| self.0.get(&key)).into_iter();
        let also_revoked = |other: &CaCertificate| {
            let has_signed_it =
                |ca: &&CrlCa| ca.id.with_same_key_and_name().contains(&other.signer);
            let signer = check.cas.iter().find(has_signed_it)?;
            let may_name_it = named.tenant.is_none() || other.serial.went_to(namespace, signer.id);
            let mut entry = Entry {
                not_after: (other.not_after)
                    .unwrap_or_else(|| signer.last_end(check.ledgers, check.now)),
                is_unseen: other.not_after.is_none(),
                ..named
            };
            entry.revoked.serial = other.serial;
            entry.revoked.date = check.date;
            let is_other = other.serial != named.revoked.serial;
            (is_other && may_name_it && entry.not_after > check.now)
                .then(|| AllowedRevocation::new(entry, vec![signer.id]))
        };
        (all.flat_map(BTreeMap::values).filter_map(also_revoked)).collect()
    }
}
