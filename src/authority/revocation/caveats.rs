//! Setups in which every CRL is published, and a peer that checks them may still refuse a certificate.

use super::{bucket, cas};
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::directory::Directory;
use crate::authority::tenancy::lineage;
use crate::pki::time::Time;
use crate::signer::Ca;

const ONLY_HERE: &str = "its revocations live only in this cluster, so other clusters do not see them \
                         and they are lost with it; set crl.s3URL to keep them in S3";

/// For the issuer's condition, and for `kms-issuer check`.
pub fn of(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Vec<String> {
    if issuer.spec.crl.is_none() {
        return Vec::new();
    }
    let caveats = [
        ancestor_without_crl(issuer, directory),
        two_keys_of_one_name(issuer, directory, now),
        bucket::url(issuer).is_none().then(|| ONLY_HERE.to_owned()),
    ];
    caveats.into_iter().flatten().collect()
}

fn ancestor_without_crl(issuer: &Issuer, directory: &dyn Directory) -> Option<String> {
    let ca = Ca::read(&issuer.status.current)?;
    let mut levels = ca.ancestors.iter().zip(ca.chain.above());
    levels.find_map(|(ancestor, certificate)| {
        let above = directory.issuer(&lineage::id_of(ancestor, &issuer.id))?;
        let fix = if !crls::has_crls(&above) {
            "set crl on it too"
        } else if !certificate.may_sign_crls() {
            "its certificate needs the key usage cRLSign"
        } else {
            return None;
        };
        Some(format!(
            "peers that check the whole chain's CRLs will refuse this issuer's certificates, since {}, \
             above it, publishes no CRL; {fix}",
            above.id
        ))
    })
}

fn two_keys_of_one_name(issuer: &Issuer, directory: &dyn Directory, now: Time) -> Option<String> {
    let cas = cas::of(issuer, directory, now);
    let certificates = || cas.iter().map(|ca| &ca.certificate);
    let shared = certificates().find(|one| {
        certificates().any(|other| other.subject == one.subject && other.key != one.key)
    })?;
    Some(format!(
        "Java cannot choose between two CRLs of one name, and {:?} has one for each of its keys; \
         if Java or rustls peers check CRLs, change commonName whenever keyId changes",
        shared.subject.to_string()
    ))
}
