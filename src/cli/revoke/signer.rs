//! Which issuer to revoke a certificate at.

use super::found::{FoundCertificate, all_cas};
use crate::api::id::{Id, Kind};
use crate::authority::ca::crls;
use crate::authority::directory::Directory;
use crate::authority::revocation::named::LONGEST_CHAIN;
use crate::cli::certificates::IssuerFilter;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;

/// An issuer that may have signed the certificate, and the CA that it signed with.
#[derive(Clone)]
pub struct Signer {
    pub id: Id,
    /// None if the user may not read the issuer, and the cluster does not hold the certificate.
    pub ca: Option<Certificate>,
}

impl Signer {
    /// The certificate to revoke, if it is known.
    pub fn certificate<'a>(&self, to_revoke: &'a FoundCertificate) -> Option<&'a Certificate> {
        let is_its_own =
            |one: &&Certificate| self.ca.as_ref().is_none_or(|ca| one.is_issued_by(ca));
        to_revoke.candidates().into_iter().find(is_its_own)
    }

    /// Its CA and those above, as far as the user can see them, without the root.
    pub fn intermediates(&self, to_revoke: &FoundCertificate) -> Vec<Certificate> {
        let known = all_cas(&to_revoke.visible.issuers);
        let above = |below: &Certificate| {
            let found = known.iter().find(|(_, ca)| below.is_issued_by(ca));
            found.map(|(_, ca)| ca.clone())
        };
        let upwards = std::iter::successors(self.ca.clone(), above).take(LONGEST_CHAIN);
        upwards.take_while(|ca| !ca.is_root()).collect()
    }

    /// Whether the controller would take a KMSRevocation of this serial from `namespace`.
    pub fn check_namespace(
        &self,
        to_revoke: &FoundCertificate,
        namespace: &str,
        home: Option<&str>,
    ) -> Result<(), String> {
        // A team that cannot read the issuer has its CAs in the chains that it was given.
        let from_issuer = to_revoke.visible.readable();
        let from_issuer = from_issuer.filter(|(found, _)| found.issuer == self.id);
        let in_chains = from_issuer.filter_map(|(_, traced)| traced.above.first());
        let mut cas = self.ca.iter().chain(in_chains);
        let (serial, issuer) = (to_revoke.serial, &self.id);
        if home == Some(namespace) || cas.any(|ca| serial.went_to(namespace, CrlId::of(ca))) {
            return Ok(());
        }
        let fix = match home {
            Some(home) => format!("run this with -n {home}, where any serial may be named"),
            None => "run this in the cluster resource namespace, where any serial may be named, \
                     and give that with --cluster-resource-namespace too"
                .to_owned(),
        };
        Err(format!(
            "the serial {serial} is not known as that of a certificate from {issuer} for the namespace {namespace}, \
             so it would be refused; check it and --issuer, or {fix}"
        ))
    }
}

/// A signature shows it if the certificate is at hand, and otherwise the end of the serial may.
fn has_signed(to_revoke: &FoundCertificate, id: &Id, ca: &Certificate) -> bool {
    if let Some(certificate) = &to_revoke.certificate {
        return certificate.is_issued_by(ca);
    }
    to_revoke
        .candidates()
        .iter()
        .any(|one| one.is_issued_by(ca))
        || match &id.namespace {
            Some(namespace) => to_revoke.serial.went_to(namespace, CrlId::of(ca)),
            None => to_revoke.recipient(ca).is_some(),
        }
}

fn candidates(to_revoke: &FoundCertificate, wanted: Option<&IssuerFilter>) -> Vec<Signer> {
    let is_wanted = |signer: &Signer| wanted.is_none_or(|wanted| wanted.names(&signer.id));
    let cas = all_cas(&to_revoke.visible.issuers).into_iter();
    let all = cas.map(|(id, ca)| Signer { id, ca: Some(ca) });
    let (mut shown, mut others): (Vec<_>, Vec<_>) = (all.filter(is_wanted))
        .partition(|one| one.ca.iter().any(|ca| has_signed(to_revoke, &one.id, ca)));
    // A team may use cluster issuers that it cannot read.
    let is_hidden =
        |id: &Id| id.kind == Kind::ClusterIssuer && to_revoke.visible.issuers.issuer(id).is_none();
    if shown.is_empty() {
        let named = to_revoke.copies().map(|(found, traced)| Signer {
            id: found.issuer.clone(),
            ca: traced.above.first().cloned(),
        });
        shown.extend(named.filter(|one| is_hidden(&one.id) && is_wanted(one)));
    }
    let Some(wanted) = wanted.filter(|_| shown.is_empty()) else {
        return shown;
    };
    // The user's word is taken, unless a signature speaks against it.
    others.dedup_by(|one, other| one.id == other.id);
    others.retain(|_| to_revoke.candidates().is_empty());
    let hidden = wanted.cluster_issuer().filter(is_hidden);
    others.extend(hidden.map(|id| Signer { id, ca: None }));
    others
}

pub fn find(to_revoke: &FoundCertificate, wanted: Option<&IssuerFilter>) -> Result<Signer, String> {
    let issuers = &to_revoke.visible.issuers;
    let lacks_crl = |id: &Id| {
        issuers
            .issuer(id)
            .is_some_and(|issuer| !crls::has_crls(&issuer))
    };
    let was_asked = |id: &Id| to_revoke.copies().any(|(found, _)| found.issuer == *id);
    let mut all = candidates(to_revoke, wanted);
    all.sort_by_key(|one| (lacks_crl(&one.id), !was_asked(&one.id)));
    let Some(best) = all.first() else {
        return Err(none_found(to_revoke, wanted));
    };
    // Issuers that share a CA share its CRL, so any of them will do.
    let crl_of = |signer: &Signer| {
        signer
            .ca
            .as_ref()
            .map(|ca| CrlId::of(ca).with_same_key_and_name())
    };
    if let Some(other) = all
        .iter()
        .find(|one| one.id != best.id && crl_of(one) != crl_of(best))
    {
        return Err(format!(
            "both {} and {} may have signed the serial {}; choose with --issuer KIND/NAME and -n",
            best.id, other.id, to_revoke.serial
        ));
    }
    if lacks_crl(&best.id) {
        return Err(format!(
            "{} publishes no CRL; set its spec.crl, and run this again",
            best.id
        ));
    }
    Ok(best.clone())
}

fn none_found(to_revoke: &FoundCertificate, wanted: Option<&IssuerFilter>) -> String {
    let place = match &to_revoke.visible.scope {
        Some(namespace) => format!("from the namespace {namespace}"),
        None => "in the cluster".to_owned(),
    };
    match (wanted, &to_revoke.certificate) {
        (Some(_), _) => format!(
            "the issuer in --issuer was not found {place}, or did not sign this certificate; check its name, and -n"
        ),
        (None, Some(certificate)) => format!(
            "no issuer that you can see {place} has the CA {:?} that signed this certificate; check --context and -n, \
             or revoke it where that CA is run",
            certificate.issuer.to_string()
        ),
        (None, None) => format!(
            "no certificate with the serial {} was found {place}; check it, and name its issuer with --issuer",
            to_revoke.serial
        ),
    }
}
