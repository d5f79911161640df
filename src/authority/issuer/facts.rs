//! What the issuer's planner is told, and what it may ask for.

use std::fmt;
use std::sync::Arc;

use crate::api::crds::CrdAge;
use crate::api::id::Id;
use crate::api::issuer_status::IssuerStatus;
use crate::authority::ca::bundle_files::BundleFile;
use crate::authority::ca::saved::SavedKeyring;
use crate::authority::directory::Directory;
use crate::authority::inventory::counts::CountsState;
use crate::authority::problem::Problem;
use crate::authority::settings::Settings;
use crate::aws::clock::ClockState;
use crate::kms::{KmsError, PublicKey, Regions};
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;
use crate::pki::unsigned::{Entropy, Unsigned};
use crate::signer::availability::Availability;
use crate::signer::{KeyRef, SigningCa};

/// All that the planner knows beside the issuer itself.
pub struct Facts<'a> {
    pub settings: &'a Settings,
    pub directory: &'a dyn Directory,
    /// What another issuer signs with now.
    pub signer_of: &'a dyn Fn(&Id) -> Availability<SigningCa>,
    pub crds: CrdAge,
    pub clock: ClockState,
    /// Why the issuer's own credentials cannot be read.
    pub no_credentials: Option<&'a Problem>,
    /// Why KMS refused the latest request's signature, though the key looks usable.
    pub refusal: Option<String>,
    pub certificates: CountsState,
    /// Random, and the same throughout a reconcile.
    pub entropy: Entropy,
    pub answers: &'a Answers,
}

/// A call that the controller makes for the planner.
#[derive(Debug)]
pub enum Action {
    LookUp(Lookup),
    TrySigning(Box<KeyRef>, DryRun),
    ReadBundle(BundleTarget),
    Certify(Signatory, Box<Unsigned>),
    SignCsr(Box<KeyRef>, Box<Unsigned>),
    /// The roots, as PEM.
    Publish(BundleTarget, Arc<str>),
    ReadKeyring,
    /// When the issuer's namespace was created.
    ReadNamespace,
    /// A dry run of `SaveKeyring`.
    TrySavingKeyring(Box<SavedKeyring>),
    SaveKeyring(Box<SavedKeyring>),
    /// What is known of a key's replicas. It waits for no call.
    AskRegions(Box<KeyRef>),
}

/// The results of this reconcile's actions.
#[derive(Default)]
pub struct Answers {
    pub keys: Vec<(Lookup, Result<PublicKey, KmsError>)>,
    /// By key ARN.
    pub dry_runs: Vec<(String, DryRun, Result<(), KmsError>)>,
    /// By key ARN.
    pub regions: Vec<(String, Option<Regions>)>,
    pub bundles: Vec<(BundleTarget, BundleMap)>,
    pub certificates: Vec<Signature<Certificate>>,
    /// PEM.
    pub csrs: Vec<Signature<String>>,
    pub publications: Vec<(BundleTarget, Arc<str>, Result<(), Problem>)>,
    pub keyring: KeyringAnswers,
}

/// The results of the actions on the saved keyring.
#[derive(Default)]
pub struct KeyringAnswers {
    pub read: Option<Result<Option<(SavedKeyring, IssuerStatus)>, Problem>>,
    pub namespace_created_at: Option<Result<Time, Problem>>,
    /// This very object saved the first keyring of its name, and no status of it has had a CA since.
    pub is_own_first: bool,
    pub is_tried: bool,
    /// The digest of what was last sent to be saved.
    pub written: Option<[u8; 32]>,
    /// Of a write or of its dry run.
    pub failure: Option<Problem>,
}

/// A call to `GetPublicKey`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub key_id: String,
    /// With the controller's identity in place of the issuer's. Such a key is claimed, never used.
    pub as_controller: bool,
}

/// Why a key is tried with a `Sign` that signs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DryRun {
    /// Its answer lasts as long as the look-up's.
    AfterLookup,
    BeforeSwitch,
}

/// Whose key signs a CA certificate.
#[derive(Debug)]
pub enum Signatory {
    Own(Box<KeyRef>),
    Parent(Id),
}

/// What came of signing these bytes.
pub struct Signature<T> {
    pub of_bytes: Vec<u8>,
    pub result: Result<T, Problem>,
}

/// An object in which peers find an issuer's roots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BundleTarget {
    ConfigMap { namespace: String, name: String },
    ClusterTrustBundle,
    S3(BundleFile),
}

impl BundleTarget {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::ConfigMap { .. } => "ConfigMap",
            Self::ClusterTrustBundle => "ClusterTrustBundle",
            Self::S3(_) => "bucket",
        }
    }
}

impl fmt::Display for BundleTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ConfigMap { namespace, name } => write!(f, "{} {namespace}/{name}", self.kind()),
            Self::ClusterTrustBundle | Self::S3(_) => f.write_str(self.kind()),
        }
    }
}

/// A `BundleTarget`, as it was found.
#[derive(Clone, Debug)]
pub enum BundleMap {
    Missing,
    /// The cluster has no such API, so nothing can mount one.
    NotServed,
    Unreadable(String),
    /// Somebody else's.
    Foreign,
    Ours {
        roots: String,
        /// It has our label and annotation, and no keyring of an earlier release.
        has_right_metadata: bool,
    },
}

impl<T: Clone> Signature<T> {
    pub(super) fn find(all: &[Self], unsigned: &Unsigned) -> Option<Result<T, Problem>> {
        let found = all
            .iter()
            .find(|signature| signature.of_bytes == unsigned.bytes());
        found.map(|signature| signature.result.clone())
    }
}
