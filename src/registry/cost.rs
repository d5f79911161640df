//! What a KMSIssuer costs in memory, with all that the controller makes from it. It is worked out
//! before anything is compiled or parsed, so each figure is an upper bound.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::api::given;
use crate::api::issuer_status::{Ancestor, IssuerStatus};
use crate::api::stored::Issuer;
use crate::authority::ca::bundle_files;
use crate::authority::ca::{certified, record};
use crate::authority::revocation::bucket;
use crate::kms;

/// Its place in the indexes and the work queue, its signer, its key's lookup and its metrics.
const PER_ISSUER: usize = 3 << 10;
/// The object itself, and then its certificates parsed and its bundle as PEM.
const COPIES: usize = 2;
/// Each of its metrics repeats its name when they are scraped.
const METRICS: usize = 12;
/// A CA's places in the index of certified keys, from the status and from the saved keyring.
pub(super) const PER_CERTIFIED_KEY: usize = 512;
/// The controller's own client of KMS in one region, with its chain of credentials. 82 KiB was measured.
const PER_REGION: usize = 88 << 10;
/// A client with an issuer's own credentials. 38 KiB was measured.
const PER_IDENTITY: usize = 44 << 10;
/// A client of S3, and what is remembered of the objects of 64 CAs.
const PER_BUCKET: usize = 128 << 10;

/// A client of KMS, which issuers share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Client {
    hash: u64,
    pub bytes: usize,
}

/// What one KMSIssuer is charged.
#[derive(Clone)]
pub struct Cost {
    pub bytes: usize,
    /// Each is charged once, to the first issuer that needs it.
    pub clients: Box<[Client]>,
}

impl Cost {
    pub fn of(issuer: &Issuer) -> Self {
        let bundle = issuer.spec.trust_bundle.as_ref();
        let is_public = bundle.is_some_and(|bundle| bundle.public == Some(true));
        let copies = COPIES + usize::from(is_public || issuer.spec.crl.is_some());
        Self {
            bytes: PER_ISSUER
                + copies * issuer.bytes
                + compiled_bytes(&json!(issuer.spec.policy))
                + certified_bytes(&issuer.status)
                + bundle_files::s3_url(issuer).map_or(0, |_| PER_BUCKET)
                + PER_BUCKET * bucket::places(issuer).len()
                + METRICS * issuer.id.path().len(),
            clients: clients(issuer),
        }
    }
}

/// Both of a CA's places also hold the name of the cluster issuer above it.
fn certified_bytes(status: &IssuerStatus) -> usize {
    let live = record::live(status).map(|ca| ca.ancestors.as_slice());
    let retired = status.retired.iter().map(|ca| ca.parent.as_slice());
    let bytes = |above: &[Ancestor]| {
        let name = certified::cluster_issuers(above).next().unwrap_or_default();
        PER_CERTIFIED_KEY + 2 * name.len()
    };
    live.chain(retired).map(bytes).sum()
}

/// Deny patterns grow the most: each label gains a byte, and each pattern is indexed twice.
fn compiled_bytes(policy: &Value) -> usize {
    const PER_TABLE: usize = 512;
    const PER_FIELD: usize = 128;
    let text = |text: &str| 3 * text.len() + 16;
    match policy {
        Value::String(pattern) => text(pattern),
        Value::Array(entries) => entries.iter().map(compiled_bytes).sum(),
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| !value.is_null());
            let each = set.map(|(name, value)| PER_FIELD + text(name) + compiled_bytes(value));
            PER_TABLE + each.sum::<usize>()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}

fn clients(issuer: &Issuer) -> Box<[Client]> {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let spec = &issuer.spec;
    let identity = (
        given(&spec.role_arn),
        spec.credentials_secret_ref.as_ref().map(|one| &one.name),
        spec.service_account_ref.as_ref().map(|one| &one.name),
    );
    let own = given(&spec.key_id).and_then(kms::region_of);
    let own = own.or(given(&spec.region));
    let others = spec.failover_regions.iter().map(|one| Some(one.as_str()));
    let mut clients = Vec::new();
    for region in std::iter::once(own).chain(others) {
        // The client for the controller's own region is there anyway.
        if region.is_some() {
            clients.push(Client {
                hash: HASHER.hash_one(region),
                bytes: PER_REGION,
            });
        }
        if identity != (None, None, None) {
            clients.push(Client {
                hash: HASHER.hash_one((&issuer.id.namespace, identity, region)),
                bytes: PER_IDENTITY,
            });
        }
    }
    clients.into()
}
