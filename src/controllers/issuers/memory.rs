//! What one reconcile of an issuer leaves for the next.

use super::bundle_bucket::BundleBucket;
use super::lookups::Lookups;
use crate::api::stored::Issuer;
use crate::authority::issuer::Signature;
use crate::pki::certificate::Certificate;
use crate::signer::AwaitingRecord;

#[derive(Default)]
pub struct Memory {
    pub lookups: Lookups,
    /// CA certificates that were being signed when a new claim made the issuer wait.
    pub unused_certificates: Vec<Signature<Certificate>>,
    /// The UID of the issuer that saved the first keyring of this name, until its status has a CA.
    pub first_saved_by: Option<String>,
    pub bucket: Option<Box<BundleBucket>>,
    pub unrecorded_certificate: AwaitingRecord<Certificate>,
    pub unrecorded_csr: AwaitingRecord<String>,
}

impl Memory {
    pub fn begin_reconcile(&mut self, issuer: &Issuer, must_recheck_keys: bool) {
        self.lookups.begin_reconcile(issuer, must_recheck_keys);
        let has_ca = issuer.status.current.certificate.is_some();
        if has_ca || self.first_saved_by != issuer.metadata.uid {
            self.first_saved_by = None;
        }
        self.bucket = BundleBucket::of(issuer, self.bucket.take());
    }
}
