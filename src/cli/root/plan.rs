//! Decides what `root sign` signs, or why it refuses.

use std::time::Duration;

use super::files::{Form, Subject};
use super::folder::Folder;
use crate::pki::ca::{CaLimits, CaProfile};
use crate::pki::ca_request::CaRequest;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::constraints::BadConstraints;
use crate::pki::crl::most_entries;
use crate::pki::key::PublicKey;
use crate::pki::time::{DEFAULT_BACKDATE, Time, Validity, format_duration, parse_duration};
use crate::pki::unsigned::SigningKey;

const FIVE_YEARS: Duration = Duration::from_hours(43_830);
const CRL_NOTICE: Duration = Duration::from_hours(90 * 24);

/// Reads the value of a flag that says how long something lasts.
pub fn lifetime(text: &str) -> Result<Duration, String> {
    match parse_duration(text.trim()).map_err(|error| error.to_string())? {
        duration if duration.as_secs() == 0 => {
            Err("it must be above zero, such as 8760h".to_owned())
        }
        duration => Ok(duration),
    }
}

/// What the operator asks for.
pub struct Asked<'a> {
    pub subject: &'a Subject,
    pub limits: CaLimits,
    pub duration: Option<Duration>,
    /// Certificates through which the root chains on to an earlier one. None for the root alone.
    pub via: Option<&'a [Certificate]>,
}

#[derive(Debug)]
pub struct Plan {
    pub profile: CaProfile,
    pub key: PublicKey,
    pub limits: CaLimits,
    pub validity: Validity,
    /// What follows the new certificate in its chain.
    pub above: Chain,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(folder: &Folder, asked: &Asked<'_>, now: Time) -> Result<Self, String> {
        let request = match &asked.subject.form {
            Form::Csr(csr) => CaRequest::from_csr(csr),
            Form::Certificate(certificate) => {
                CaRequest::from_certificate(certificate, &asked.subject.beside.certificates)
            }
        };
        let request = request.map_err(|why| format!("the file {why}"))?;
        check_subject(folder, &request)?;
        check_crl(folder, now)?;
        let limits = request.limits_within(&asked.limits).map_err(|error| match error {
            BadConstraints::Disjoint => "the CA's own name constraints and the --permit flags have no name of some kind in common; change one of them".to_owned(),
            other => format!("the name constraints are not usable: {other}"),
        })?;
        let above = above(folder, asked.via, now)?;
        above.permit_ca(&request.subject, &[]).map_err(|breach| {
            format!("the cross-certificate does not allow this CA: {breach}; cross-sign the root again with wider limits, such as --max-path-len 1")
        })?;

        let new = CaProfile::new(
            request.subject,
            limits.path_len,
            limits.name_constraints.clone(),
        );
        // What it has issued must go on linking to it, so its key identifier stays.
        let mut known = asked
            .subject
            .beside
            .certificates
            .iter()
            .chain(&folder.certificates);
        let profile = match known.find(|earlier| new.names(earlier, &request.key)) {
            Some(earlier) => new.succeeding(earlier),
            None => new,
        };
        let mut plan = Self {
            profile,
            key: request.key,
            limits,
            validity: validity(folder, asked, now)?,
            above,
            warnings: Vec::new(),
        };
        plan.warnings = plan.warnings(folder, asked, now);
        Ok(plan)
    }

    fn warnings(&self, folder: &Folder, asked: &Asked<'_>, now: Time) -> Vec<String> {
        let mut all = Vec::new();
        if let Some(last) = folder.certificates_of(&self.key).last()
            && !self.profile.has_limits_of(last)
        {
            let serial = hex::encode(&last.serial);
            all.push(format!(
                "these limits differ from those of this key's last certificate, {serial}"
            ));
        }
        if let Form::Certificate(certificate) = &asked.subject.form
            && certificate.is_root()
            && self.limits.path_len == Some(0)
        {
            all.push("with a path length of 0, no intermediate of that root verifies through this certificate; if it has any, add --max-path-len 1".to_owned());
        }
        if self.validity.not_after == folder.root.validity.not_after {
            all.push(
                "the certificate ends with the root; plan the move to the next root".to_owned(),
            );
        }
        let crl = folder.list().crl.edition;
        let notice = CRL_NOTICE.min(crl.this_update.until(crl.next_update) / 2);
        if now.until(crl.next_update) < notice {
            all.push(format!(
                "the root's CRL expires at {}; run `kms-issuer root crl`",
                crl.next_update
            ));
        }
        all
    }
}

fn check_subject(folder: &Folder, request: &CaRequest) -> Result<(), String> {
    if request.key == folder.root.key {
        return Err("the file has the root's own key; give the intermediate a key of its own, in its cluster's account".to_owned());
    }
    if request.is_named_like(&folder.root) {
        return Err("the file has the root's own name, so verifiers would confuse the two; give that CA another common name".to_owned());
    }
    let earlier = folder.certificates_of(&request.key);
    match earlier
        .into_iter()
        .find_map(|one| folder.revocation_of(one))
    {
        Some(revoked) => Err(format!(
            "this key was revoked at {}, so it is not certified again; give the issuer a new key",
            revoked.date
        )),
        None => Ok(()),
    }
}

/// The patch carries the CRL, and whatever is signed must have room on it.
fn check_crl(folder: &Folder, now: Time) -> Result<(), String> {
    const FIX: &str = "run `kms-issuer root crl` first";
    let end = folder.root.validity.not_after;
    if end <= now {
        return Err(format!("the root expired at {end}; make a new one"));
    }
    let end = folder.list().crl.edition.next_update;
    if end <= now {
        return Err(format!("the root's CRL expired at {end}; {FIX}"));
    }
    if !folder.is_crl_complete() {
        return Err(format!(
            "root.crl lacks a revocation that the folder knows of, as after a merge; {FIX}"
        ));
    }
    let key = SigningKey::new(&folder.root.key, Some(&folder.settings.signature_algorithm));
    match key.and_then(|key| most_entries(&folder.root, &key)) {
        Some(most) if folder.revoked().len() + folder.valid(now).len() >= most => Err(format!(
            "the CRL of an Ed25519 root holds {most} entries, so one more certificate could not be revoked; \
             wait until one expires, or move to a root with an ECDSA or RSA key"
        )),
        _ => Ok(()),
    }
}

fn validity(folder: &Folder, asked: &Asked<'_>, now: Time) -> Result<Validity, String> {
    let root_end = folder.root.validity.not_after;
    let not_after = match (asked.duration, &asked.subject.form) {
        (Some(duration), _) if now.plus(duration) > root_end => {
            let most = Duration::from_hours(now.until(root_end).as_secs() / 3600);
            return Err(format!(
                "--duration {} goes past the root, which expires at {root_end}; ask for at most {}, or leave it out",
                format_duration(duration),
                format_duration(most)
            ));
        }
        (Some(duration), _) => now.plus(duration),
        (None, Form::Csr(_)) => now.plus(FIVE_YEARS),
        (None, Form::Certificate(given)) if given.has_expired(now) => {
            let end = given.validity.not_after;
            return Err(format!(
                "the certificate expired at {end}; to certify its key anew, add --duration"
            ));
        }
        (None, Form::Certificate(given)) => given.validity.not_after,
    };
    let root = Chain::new(folder.root.clone(), Vec::new());
    Ok(root.backdated(now, not_after.min(root_end), DEFAULT_BACKDATE))
}

/// The path from this root to the earliest root in `via`.
fn above(folder: &Folder, via: Option<&[Certificate]>, now: Time) -> Result<Chain, String> {
    let root = &folder.root;
    let Some(via) = via else {
        return Ok(Chain::new(root.clone(), Vec::new()));
    };
    let others: Vec<_> = via.iter().filter(|one| !one.is_issued_by(root)).collect();
    let is_cross_signed = |ca: &Certificate| {
        others
            .iter()
            .any(|one| !one.is_root() && one.is_same_ca(ca))
    };
    if !is_cross_signed(root) {
        return Err("--via has no cross-certificate for this root; have the earlier root sign root.pem, and give the result".to_owned());
    }
    // The path would end at the first root that signs itself.
    let path = others
        .iter()
        .filter(|one| !(one.is_root() && is_cross_signed(one)));
    let path: Vec<_> = path.map(|one| (*one).clone()).collect();
    Chain::assemble(&path, &root.key, now).map_err(|error| {
        format!("the chain to the earlier root is not usable: {error}; to end the chain at this root, use --direct")
    })
}

#[cfg(test)]
mod tests {
    use super::super::files::Signed;
    use super::super::folder::testing::{Root, now};
    use super::*;
    use crate::pki::testing::{TestKey, at, csr};

    /// The warnings, or the refusal.
    fn said(folder: &Folder, now: Time) -> String {
        let subject = Subject {
            form: Form::Csr(Box::new(csr(&["CN:new"]))),
            beside: Signed::default(),
        };
        let asked = Asked {
            subject: &subject,
            limits: CaLimits::default(),
            duration: None,
            via: None,
        };
        Plan::new(folder, &asked, now).map_or_else(|why| why, |plan| plan.warnings.concat())
    }

    #[test]
    fn a_crl_near_its_end_gets_a_warning_and_a_lapsed_one_stops_the_signing() {
        let folder = Folder::read(&Root::create().1).unwrap();
        assert_eq!(said(&folder, at("2031-03-01")), "");
        for (day, expected) in [
            ("2031-03-04", "the root's CRL expires at 2031-06-01"),
            ("2031-06-01", "the root's CRL expired at 2031-06-01"),
            ("2050-01-01", "the root expired at 2050-01-01"),
        ] {
            let said = said(&folder, at(day));
            assert!(said.starts_with(expected), "{day}: {said}");
        }
    }

    #[test]
    fn an_ed25519_root_signs_no_more_than_it_could_revoke() {
        let (root, files) = Root::with(TestKey::generate(&rcgen::PKCS_ED25519));
        let mut folder = Folder::read(&files).unwrap();
        for serial in 1..70 {
            root.sign_into(&mut folder, serial);
        }
        assert_eq!(said(&folder, now()), "");
        root.sign_into(&mut folder, 70);
        assert!(said(&folder, now()).contains("holds 70 entries"));
    }
}
