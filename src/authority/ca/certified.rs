//! Which of an issuer's keys were certified, under which cluster issuer, and until when.

use std::sync::Arc;

use super::record;
use crate::api::id::{Id, Kind};
use crate::api::issuer_status::{Ancestor, IssuerStatus};
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;

/// A key that one of an issuer's CA certificates has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Certified {
    pub key: Fingerprint,
    /// The name of the nearest KMSClusterIssuer above the key's certificate. None for a
    /// KMSIssuer's CA that has none above it.
    pub under: Option<Arc<str>>,
    pub until: Time,
}

/// The names of the KMSClusterIssuers among `ancestors`, the nearest first.
pub fn cluster_issuers(ancestors: &[Ancestor]) -> impl Iterator<Item = &str> {
    let is_cluster_issuer = |above: &&Ancestor| above.kind == Kind::ClusterIssuer.name();
    ancestors
        .iter()
        .filter(is_cluster_issuer)
        .map(|above| above.name.as_str())
}

/// A grandchild's key counts too, since its chain also leads through the cluster issuer.
pub fn in_status(issuer: &Id, status: &IssuerStatus) -> Vec<Certified> {
    let live = record::live(status).map(|ca| (&ca.certificate, ca.ancestors.as_slice()));
    let retired = status.retired.iter();
    let retired = retired.map(|ca| (&ca.certificate, ca.parent.as_slice()));
    let all = live.chain(retired).filter_map(|(certificate, ancestors)| {
        let under = cluster_issuers(ancestors).next();
        if under.is_none() && issuer.kind == Kind::ClusterIssuer {
            return None;
        }
        let certificate = record::certificates(certificate).into_iter().next()?;
        Some(Certified {
            key: certificate.key.fingerprint(),
            under: under.map(Arc::from),
            until: certificate.validity.not_after,
        })
    });
    longest(all)
}

/// For each key and cluster issuer, the one that ends last.
pub fn longest(all: impl Iterator<Item = Certified>) -> Vec<Certified> {
    let mut all: Vec<_> = all.collect();
    all.sort_by(|one, other| other.cmp(one));
    all.dedup_by(|shorter, kept| shorter.key == kept.key && shorter.under == kept.under);
    all
}
