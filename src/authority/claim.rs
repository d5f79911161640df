//! The keys that a KMSClusterIssuer or a KMSKey reserves.

use super::ca::spec::{self, DesiredCa};
use super::key_name::{self, KeyLookupState, KeyName, fingerprint};
use crate::api::given;
use crate::api::id::Id;
use crate::api::key::AliasTarget;
use crate::api::stored::{Issuer, Key};
use crate::kms;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::signer::Keyring;

/// A way of naming a key. Equal names are one key; different names may be one key too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Name {
    KeyId(String),
    Alias {
        spelled: String,
        region: Option<String>,
        role: Option<String>,
    },
}

impl Name {
    pub(super) fn new(key_id: &str, region: &Option<String>, role: &Option<String>) -> Self {
        match kms::short_name(key_id) {
            alias if alias.starts_with("alias/") => Self::Alias {
                spelled: key_id.to_owned(),
                region: kms::region_of(key_id).or(given(region)).map(str::to_owned),
                role: given(role).map(str::to_owned),
            },
            id => Self::KeyId(id.to_owned()),
        }
    }

    pub(super) fn short(&self) -> KeyName {
        let (Self::KeyId(spelled) | Self::Alias { spelled, .. }) = self;
        KeyName::of(spelled)
    }

    pub(super) fn of_issuer(issuer: &Issuer) -> Option<Self> {
        let spec = &issuer.spec;
        let name = Self::new(given(&spec.key_id)?, &spec.region, &spec.role_arn);
        // With other credentials, the same alias may be another account's.
        (spec::uses_controllers_credentials(spec) || matches!(name, Self::KeyId(_))).then_some(name)
    }
}

/// Where a claimant's key may be, while KMS has not said which it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum UnresolvedKey {
    None,
    NotLookedUp,
    Anywhere,
    In(String),
}

impl UnresolvedKey {
    fn of(
        knows_key: bool,
        lookup_state: KeyLookupState,
        key_id: &str,
        region: &Option<String>,
    ) -> Self {
        match lookup_state {
            _ if knows_key => Self::None,
            KeyLookupState::NotYet => Self::NotLookedUp,
            KeyLookupState::Outage if kms::is_alias(key_id) => kms::region_of(key_id)
                .or(given(region))
                .map_or(Self::Anywhere, |region| Self::In(region.to_owned())),
            KeyLookupState::Outage | KeyLookupState::NoCredentials | KeyLookupState::Answered => {
                Self::None
            }
        }
    }
}

/// The keys that a KMSClusterIssuer keeps for itself, or that a KMSKey keeps for its listed namespaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub(super) owner: Id,
    pub(super) keys: Box<[Fingerprint]>,
    pub(super) names: Box<[Name]>,
    pub(super) namespaces: Vec<String>,
    /// The one key that those namespaces are given. A moved alias must not open another to them.
    pub(super) granted: Option<Fingerprint>,
    pub(super) unresolved: UnresolvedKey,
}

/// After a restore, these are all that is known of its retired keys. Others' roots have other names.
fn own_additional_roots(issuer: &Issuer) -> Vec<Certificate> {
    let (Ok(desired), Ok(mut roots)) = (
        DesiredCa::read(&issuer.spec),
        spec::additional_roots(&issuer.spec),
    ) else {
        return Vec::new();
    };
    roots.retain(|root| root.subject.reads_like(desired.profile.subject()));
    roots
}

impl Claim {
    pub fn of_cluster_issuer(issuer: &Issuer, lookup_state: KeyLookupState) -> Self {
        let key_id = given(&issuer.spec.key_id).unwrap_or_default();
        let knows_key = key_name::resolved_key(issuer).is_some();
        Self {
            owner: issuer.id.clone(),
            keys: Keyring::read(&issuer.status)
                .certificates()
                .chain(&own_additional_roots(issuer))
                .map(|ca| ca.key.fingerprint())
                .chain(fingerprint(&issuer.status.public_key_sha256))
                .collect(),
            names: Name::of_issuer(issuer).into_iter().collect(),
            namespaces: Vec::new(),
            granted: None,
            unresolved: UnresolvedKey::of(knows_key, lookup_state, key_id, &issuer.spec.region),
        }
    }

    /// None for a key with no list. One whose spec cannot be read may have had one.
    pub fn of_key(
        key: &Key,
        lookup_state: KeyLookupState,
        unstored: Option<&AliasTarget>,
    ) -> Option<Self> {
        let (spec, status) = (&key.spec, &key.status);
        let unknown = key.unreadable.as_ref().map(|_| Vec::new());
        let namespaces = spec.allowed_namespaces.clone().or(unknown)?;
        let targets = || status.alias_target.iter().chain(unstored);
        let granted = fingerprint(&status.public_key_sha256);
        let keys: Box<[_]> = granted
            .into_iter()
            .chain(targets().filter_map(|target| fingerprint(&target.public_key_sha256)))
            .collect();
        let names = std::iter::once(&spec.alias_name)
            .chain(&status.key_id)
            .chain(targets().flat_map(|target| &target.key_id));
        // A multi-Region key may have replicas in regions that this spec does not list.
        let has_one_region = spec.replica_regions.is_empty();
        let only_region = spec.region.clone().filter(|_| has_one_region);
        let knows_key = !keys.is_empty() || key.unreadable.is_some();
        Some(Self {
            owner: key.id.clone(),
            keys,
            names: names
                .map(|name| Name::new(name, &spec.region, &spec.role_arn))
                .collect(),
            namespaces,
            granted,
            unresolved: UnresolvedKey::of(knows_key, lookup_state, &spec.alias_name, &only_region),
        })
    }

    pub fn names(&self) -> Vec<KeyName> {
        let keys = self.keys.iter().copied().map(KeyName::PublicKey);
        keys.chain(self.names.iter().map(Name::short)).collect()
    }

    /// Whether KMS has yet to say which key it is for.
    pub fn is_uncertain(&self) -> bool {
        self.unresolved != UnresolvedKey::None
    }

    pub fn awaits_lookup(&self) -> bool {
        self.unresolved == UnresolvedKey::NotLookedUp
    }

    pub(super) fn lists(&self, namespace: &str) -> bool {
        self.namespaces.iter().any(|listed| listed == namespace)
    }
}
