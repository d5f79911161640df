//! The Certificate that a request belongs to.

use std::cmp::Ordering;

use kube::core::ObjectMeta;

use super::{LONGEST_NAME, stamp};
use crate::api::certificate::CertificateObject;
use crate::api::request::{CERTIFICATE_ANNOTATION, REVISION_ANNOTATION};

/// The Certificate that cert-manager made a request for.
#[derive(Debug)]
pub struct OwningCertificate {
    pub name: Box<str>,
    pub uid: u64,
    pub revision: Option<i64>,
}

impl OwningCertificate {
    pub fn of(metadata: &ObjectMeta) -> Option<Self> {
        let annotation = |key| metadata.annotations.as_ref()?.get(key);
        let name = annotation(CERTIFICATE_ANNOTATION).filter(|name| name.len() <= LONGEST_NAME)?;
        let owner = metadata.owner_references.iter().flatten().next();
        Some(Self {
            name: name.as_str().into(),
            uid: stamp(owner.map(|owner| owner.uid.as_str())),
            revision: annotation(REVISION_ANNOTATION).and_then(|text| text.parse().ok()),
        })
    }

    /// Against the revision in that Certificate's Secret. None if it was made for another of that name.
    pub fn revision_against(&self, certificate: &CertificateObject) -> Option<Ordering> {
        let is_its_own = self.uid == stamp(certificate.metadata.uid.as_deref());
        (is_its_own && self.revision.is_some())
            .then(|| self.revision.cmp(&certificate.status.revision))
    }
}
