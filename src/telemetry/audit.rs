//! One line per signed certificate, revocation and CRL. `kms_request_id` is CloudTrail's `requestID`.

use super::text::{comma_list, hex_escaped};

pub const TARGET: &str = "audit";

pub struct Signed<'a> {
    pub serial: &'a str,
    /// As RFC 4514 writes it.
    pub subject: &'a str,
    pub names: &'a [String],
    pub not_before: &'a str,
    pub not_after: &'a str,
    pub is_ca: bool,
    pub request: &'a str,
    /// The Certificate that the request says it is for, or empty.
    pub certificate: &'a str,
    pub pod: Option<&'a str>,
    pub requester: &'a str,
    pub issuer: &'a str,
    pub key_arn: &'a str,
    /// Of the signing CA's certificate.
    pub ca_sha256: &'a str,
    pub root_sha256: &'a str,
    /// Of the certified public key (SPKI).
    pub subject_key_sha256: &'a str,
    pub kms_request_id: &'a str,
}

impl Signed<'_> {
    pub fn log(&self) {
        tracing::info!(
            target: TARGET,
            serial = self.serial,
            subject = hex_escaped(self.subject),
            names = comma_list(self.names),
            not_before = self.not_before,
            not_after = self.not_after,
            is_ca = self.is_ca,
            request = self.request,
            certificate = hex_escaped(self.certificate),
            pod = self.pod,
            requester = self.requester,
            issuer = self.issuer,
            key_arn = self.key_arn,
            ca_sha256 = self.ca_sha256,
            root_sha256 = self.root_sha256,
            subject_key_sha256 = self.subject_key_sha256,
            kms_request_id = self.kms_request_id,
            "certificate signed"
        );
    }
}
