//! Whether the certificates that are out there are still trusted, and what to do with a distrusted key.

use super::Check;
use super::findings::Status;
use crate::api::inventory::CertificateCounts;
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::spec;
use crate::authority::ca::trust::TrustWarnings;
use crate::authority::key_name::fingerprint;
use crate::runtime::clock;
use crate::signer::Keyring;

impl Check<'_> {
    pub(super) fn certificates_of(&mut self, issuer: &Issuer) {
        let CertificateCounts {
            total,
            outdated,
            untrusted,
            unknown,
            ..
        } = issuer.status.certificates.unwrap_or_default();
        let what = format!("certificates of {}", issuer.id);
        let listing = "kms-issuer certificates -A --state outdated lists them";
        if untrusted > 0 {
            let text = format_args!(
                "{untrusted} certificates chain to a root or key that is no longer trusted, so peers refuse them; {listing}. \
                 Their Certificates are issued again by themselves, so look for ones that fail or were revoked. \
                 Restart pods that have their own, and delete the stored requests that belong to no Certificate"
            );
            self.fail(&what, text);
        } else if outdated > 0 {
            self.warn(
                &what,
                format_args!("{outdated} of {total} are outdated; {listing}"),
            );
        }
        if unknown > 0 {
            let text = format_args!(
                "{unknown} Certificates have no stored request and a Secret that cannot be read; \
                 grant the controller get on those Secrets, or renew them"
            );
            let status = Status::fail_if(spec::retires_roots(&issuer.spec));
            self.findings.add(status, &what, text);
        }
    }

    /// Its condition has these too, in a line that is marked `ok`.
    pub(super) fn trust_in(&mut self, issuer: &Issuer, keys: &[Key]) {
        let is_imported = |wanted| {
            let mut imported = keys.iter().filter(|key| key.status.imported == Some(true));
            imported.any(|key| fingerprint(&key.status.public_key_sha256) == Some(wanted))
        };
        let keyring = Keyring::read(&issuer.status);
        for warning in TrustWarnings::of(issuer, &keyring, is_imported, clock::now()).all {
            self.warn(format_args!("trust in {}", issuer.id), warning);
        }
    }

    /// In place of its condition, which would say how to enable it again.
    pub(super) fn distrusted_key(&mut self, key: &Key, by: &Issuer) {
        let is_enabled = key.ready().is_some_and(|ready| ready.is_true());
        let advice = match &key.status.key_arn {
            Some(arn) if is_enabled => format!(
                "if it was compromised, disable it and any replica with: aws kms disable-key --key-id {arn}"
            ),
            _ => "never enable it again".to_owned(),
        };
        let text = format_args!(
            "{} distrusts its key; {advice}. Delete this KMSKey once no issuer names the key",
            by.id
        );
        self.warn(&key.id, text);
    }
}
