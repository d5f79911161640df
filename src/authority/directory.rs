//! What a planner may ask about the rest of the cluster. No answer involves I/O.

use std::sync::Arc;

use super::ca::certified::Certified;
use super::ca::saved::Summary;
use super::claim::Claim;
use super::key_name::KeyName;
use super::ledger::Ledgers;
use super::problem::Problem;
use crate::api::id::{Id, Kind};
use crate::api::inventory::RootHolds;
use crate::api::pod_apis::Obstacle;
use crate::api::request::ListedKind;
use crate::api::stored::Issuer;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::{Fingerprint, KeyMark};
use crate::pki::policy::{Labels, Policy};
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// A certificate for a CA's key that is in use in the cluster, with its signature checked.
#[derive(Clone, Copy, Debug)]
pub struct CaCertificate {
    pub key: KeyMark,
    pub serial: Serial,
    pub signer: CrlId,
    /// None if it is known only as a link in other certificates' chains.
    pub not_after: Option<Time>,
}

/// The controller's view of the cluster. Tests and commands have their own.
pub trait Directory {
    fn issuer(&self, id: &Id) -> Option<Arc<Issuer>>;
    /// The issuers that name this one as their parent, or have a CA from below it.
    fn dependents(&self, id: &Id) -> Vec<Arc<Issuer>>;
    fn policy(&self, issuer: &Issuer) -> Result<Arc<Policy>, Problem>;
    /// Whether the API server keeps namespaces' labels from us.
    fn are_namespaces_forbidden(&self) -> bool {
        false
    }
    /// None if they are not known.
    fn labels(&self, _namespace: &str) -> Option<Arc<Labels>> {
        None
    }
    /// Whether the API server keeps us from listing or watching these.
    fn is_forbidden(&self, _list: ListedKind) -> bool {
        false
    }
    /// Whether the cluster's CRD keeps this field, such as `status.rootHolds`, with all that is in it.
    fn crd_keeps(&self, _kind: Kind, _field: &str) -> bool {
        true
    }
    /// Why no pod's request can be answered, if so.
    fn pod_obstacle(&self) -> Option<Obstacle> {
        None
    }
    /// What each CA has revoked.
    fn ledgers(&self) -> Arc<Ledgers> {
        Arc::default()
    }
    /// The certificates for these CAs' keys that Certificates and requests hold, also in their chains.
    fn certificates_of_cas(&self, _cas: &[Certificate]) -> Vec<CaCertificate> {
        Vec::new()
    }
    /// Why some namespaces lack this issuer's `ca.crl`.
    fn crl_copies_note(&self, _issuer: &Id) -> Option<String> {
        None
    }
    /// What requests wait for this issuer to store.
    fn wanted_holds(&self, _issuer: &Id) -> RootHolds {
        RootHolds::default()
    }
    /// The end of the last hold that any issuer has stored on this root.
    fn held_until(&self, _root: &Certificate) -> Option<Time> {
        None
    }
    /// Whether a KMSKey with this alias is on its way to having a key.
    fn is_making_key(&self, _alias: &str) -> bool {
        false
    }
    /// Whether a KMSKey says that this key's material was imported.
    fn is_imported(&self, _key: Fingerprint) -> bool {
        false
    }
    fn saved_keyring(&self, _issuer: &Id) -> Option<Arc<Summary>> {
        None
    }
    /// Each time that this key was certified under a cluster issuer, and for which issuer, deleted or not.
    /// Of its CAs under none, only the one that ends last.
    fn certifications(&self, _key: Fingerprint) -> Vec<(Id, Certified)> {
        Vec::new()
    }
    /// At least the claims on a key by any of these names.
    fn claims_on(&self, names: &[KeyName]) -> Vec<Arc<Claim>>;
    /// Searches the claims whose key is not known yet.
    fn find_uncertain_claim(&self, wanted: &dyn Fn(&Claim) -> bool) -> Option<Arc<Claim>>;
}
