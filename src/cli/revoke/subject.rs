//! What is about to be revoked, and whether the user meant that.

use super::Options;
use super::target::Named;
use crate::pki::certificate::Certificate;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::telemetry::text::{comma_list, one_line};

pub fn refuse_root(certificate: &Certificate) -> Result<(), String> {
    let fix = "rotate to a new key, and put the old one in trustBundle.distrustedKeys";
    match certificate.is_root() {
        true => Err(format!("this is a root, which cannot be revoked; {fix}")),
        false => Ok(()),
    }
}

/// Refuses a certificate that no CRL should list, and a CA that the user did not call one.
pub fn check(certificate: &Certificate, options: &Options, now: Time) -> Result<(), String> {
    refuse_root(certificate)?;
    if certificate.has_expired(now) {
        let end = certificate.validity.not_after;
        return Err(format!(
            "the certificate expired at {end}, so verifiers refuse it already"
        ));
    }
    let means_ca = options.ca || matches!(options.name, Some(Named::Issuer(..)));
    let subject = certificate.subject.to_string();
    match (certificate.is_ca, means_ca) {
        (true, false) => Err(format!(
            "this is the CA {subject:?}, and revoking it ends every certificate under it for good; \
             if you mean that, add --ca"
        )),
        (false, true) => Err(format!(
            "--ca is given, but this certificate, for {}, is no CA; leave --ca out, or give the CA's own certificate alone",
            names(certificate).unwrap_or(subject)
        )),
        _ => Ok(()),
    }
}

fn names(certificate: &Certificate) -> Option<String> {
    let names = certificate.alt_name_texts();
    (!names.is_empty()).then(|| comma_list(&names))
}

/// Lines for the user to compare with what they meant. With no `certificate`, only the serial is known.
pub fn describe(certificate: Option<&Certificate>, serial: Serial) -> String {
    let Some(certificate) = certificate else {
        return format!("To revoke: the serial {serial}, of a certificate that is not known here");
    };
    let kind = if certificate.is_ca {
        "CA"
    } else {
        "certificate"
    };
    let subject = Some(certificate.subject.to_string()).filter(|text| !text.is_empty());
    let fields = [
        ("Subject:", subject),
        ("Names:", names(certificate)),
        ("Issuer:", Some(certificate.issuer.to_string())),
        ("Expires:", Some(certificate.validity.not_after.to_string())),
    ];
    let mut text = format!("To revoke: the {kind} with the serial {serial}");
    for (label, value) in fields {
        let value = one_line(value.as_deref().unwrap_or("none"));
        text += &format!("\n  {label:<9}{value}");
    }
    text
}
