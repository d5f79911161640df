//! Which keys a KMSIssuer may use on the controller's identity. Naming a key is not enough.

use std::sync::Arc;

use super::certified::Placement;
use super::key_use::{self, Hearing, KeyName, fingerprint};
use crate::api::given;
use crate::api::key::AliasTarget;
use crate::api::stored::{Id, Issuer, Key, Kind};
use crate::authority::ca::spec::{self, Goal};
use crate::authority::directory::Directory;
use crate::authority::problem::{Problem, reason};
use crate::kms;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::signer::{KeyRef, Keyring};

/// A way of naming a key. Equal names are one key; different names may be one key too.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Name {
    KeyId(String),
    Alias {
        spelled: String,
        region: Option<String>,
        role: Option<String>,
    },
}

impl Name {
    fn new(key_id: &str, region: &Option<String>, role: &Option<String>) -> Self {
        match kms::short_name(key_id) {
            alias if alias.starts_with("alias/") => Self::Alias {
                spelled: key_id.to_owned(),
                region: kms::region_of(key_id).or(given(region)).map(str::to_owned),
                role: given(role).map(str::to_owned),
            },
            id => Self::KeyId(id.to_owned()),
        }
    }

    fn short(&self) -> KeyName {
        let (Self::KeyId(spelled) | Self::Alias { spelled, .. }) = self;
        KeyName::of(spelled)
    }

    fn of_issuer(issuer: &Issuer) -> Option<Self> {
        let spec = &issuer.spec;
        let name = Self::new(given(&spec.key_id)?, &spec.region, &spec.role_arn);
        // With other credentials, the same alias may be another account's.
        (spec::uses_controllers_credentials(spec) || matches!(name, Self::KeyId(_))).then_some(name)
    }
}

/// Where a claimant's key may be, while KMS has not said which it is.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Doubt {
    None,
    Unheard,
    Anywhere,
    In(String),
}

impl Doubt {
    fn of(knows_key: bool, hearing: Hearing, key_id: &str, region: &Option<String>) -> Self {
        match hearing {
            _ if knows_key => Self::None,
            Hearing::NotYet => Self::Unheard,
            Hearing::Outage if kms::is_alias(key_id) => kms::region_of(key_id)
                .or(given(region))
                .map_or(Self::Anywhere, |region| Self::In(region.to_owned())),
            Hearing::Outage | Hearing::NoCredentials | Hearing::Answered => Self::None,
        }
    }
}

/// A KMSClusterIssuer's hold on its keys, or a KMSKey's list of namespaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    owner: Id,
    keys: Box<[Fingerprint]>,
    names: Box<[Name]>,
    namespaces: Vec<String>,
    /// The one key that those namespaces are given. A moved alias must not open another to them.
    granted: Option<Fingerprint>,
    doubt: Doubt,
}

/// After a restore, these are all that is known of its retired keys. Others' roots have other names.
fn own_additional_roots(issuer: &Issuer) -> Vec<Certificate> {
    let (Ok(goal), Ok(mut roots)) = (
        Goal::read(&issuer.spec),
        spec::additional_roots(&issuer.spec),
    ) else {
        return Vec::new();
    };
    roots.retain(|root| root.subject.reads_like(goal.profile.subject()));
    roots
}

impl Claim {
    pub fn of_cluster_issuer(issuer: &Issuer, hearing: Hearing) -> Self {
        let key_id = given(&issuer.spec.key_id).unwrap_or_default();
        let knows_key = key_use::resolved_key(issuer).is_some();
        Self {
            owner: issuer.id.clone(),
            keys: Keyring::read(&issuer.status)
                .certificates()
                .chain(&own_additional_roots(issuer))
                .map(|held| held.key.fingerprint())
                .chain(fingerprint(&issuer.status.public_key_sha256))
                .collect(),
            names: Name::of_issuer(issuer).into_iter().collect(),
            namespaces: Vec::new(),
            granted: None,
            doubt: Doubt::of(knows_key, hearing, key_id, &issuer.spec.region),
        }
    }

    /// None for a key with no list. One whose spec cannot be read may have had one.
    pub fn of_key(key: &Key, hearing: Hearing, unstored: Option<&AliasTarget>) -> Option<Self> {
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
        let only_region = spec
            .region
            .clone()
            .filter(|_| spec.replica_regions.is_empty());
        let knows_key = !keys.is_empty() || key.unreadable.is_some();
        Some(Self {
            owner: key.id.clone(),
            keys,
            names: names
                .map(|name| Name::new(name, &spec.region, &spec.role_arn))
                .collect(),
            namespaces,
            granted,
            doubt: Doubt::of(knows_key, hearing, &spec.alias_name, &only_region),
        })
    }

    pub fn names(&self) -> Vec<KeyName> {
        let keys = self.keys.iter().copied().map(KeyName::PublicKey);
        keys.chain(self.names.iter().map(Name::short)).collect()
    }

    pub fn is_doubtful(&self) -> bool {
        self.doubt != Doubt::None
    }

    pub fn is_unheard(&self) -> bool {
        self.doubt == Doubt::Unheard
    }

    fn lists(&self, namespace: &str) -> bool {
        self.namespaces.iter().any(|listed| listed == namespace)
    }
}

/// A key that a KMSIssuer wants to sign with on the controller's identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    namespace: Arc<str>,
    key: Fingerprint,
    names: Vec<Name>,
    may_use_unclaimed_keys: bool,
    /// Set for a signer, which must stop if its key is certified under another cluster issuer.
    placement: Option<Placement>,
}

impl Use {
    /// None for an issuer that these rules do not bind. `is_named_by_spec` is false for the outgoing key of a rotation.
    pub fn new(
        issuer: &Issuer,
        key: &KeyRef,
        is_named_by_spec: bool,
        may_use_unclaimed_keys: bool,
    ) -> Option<Self> {
        let namespace = issuer
            .id
            .namespace
            .clone()
            .filter(|_| spec::uses_controllers_credentials(&issuer.spec))?;
        let by_spec = Name::of_issuer(issuer).filter(|_| is_named_by_spec);
        Some(Self {
            namespace,
            key: key.fingerprint(),
            names: std::iter::once(Name::new(&key.arn, &None, &None))
                .chain(by_spec)
                .collect(),
            may_use_unclaimed_keys,
            placement: None,
        })
    }

    pub fn placed(self, placement: Option<Placement>) -> Self {
        Self { placement, ..self }
    }
}

/// On what ground a tenant may use a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Listed,
    Unclaimed,
}

pub fn admit(wanted: &Use, directory: &dyn Directory) -> Result<Admission, Problem> {
    if let Some(placement) = &wanted.placement {
        placement.check(directory)?;
    }
    let namespace = &wanted.namespace;
    let mut names: Vec<_> = wanted.names.iter().map(Name::short).collect();
    names.push(KeyName::PublicKey(wanted.key));
    let claims = directory.claims_on(&names);
    if claims
        .iter()
        .any(|claim| claim.granted == Some(wanted.key) && claim.lists(namespace))
    {
        return Ok(Admission::Listed);
    }

    let is_against = |claim: &&Arc<Claim>| {
        let holds_it = claim.keys.contains(&wanted.key)
            || claim.names.iter().any(|name| wanted.names.contains(name));
        holds_it && !claim.lists(namespace)
    };
    const FIX: &str = "list the namespace in a KMSKey's allowedNamespaces, or set credentialsSecretRef or serviceAccountRef";
    let why = match claims.iter().find(is_against).map(|claim| &claim.owner) {
        Some(owner) if owner.kind == Kind::Key => {
            format!(
                "{owner} does not list it in allowedNamespaces; add it there, or use another key"
            )
        }
        Some(owner) => format!("{owner} holds it; use another key, {FIX}"),
        None if wanted.may_use_unclaimed_keys => return Ok(Admission::Unclaimed),
        None => format!(
            "no KMSKey gives it to that namespace, and --issuer-ambient-credentials is off; {FIX}"
        ),
    };
    Err(Problem::new(
        reason::KEY_NOT_ALLOWED,
        format_args!("the namespace {namespace} may not use this key: {why}"),
    ))
}

/// As `admit`, for a key that the issuer has no CA with yet. Only that waits for claims in doubt.
/// A key with no known ARN may be in any region.
pub fn admit_new(
    wanted: &Use,
    key_arn: Option<&str>,
    directory: &dyn Directory,
) -> Result<(), Problem> {
    if admit(wanted, directory)? == Admission::Listed {
        return Ok(());
    }
    let may_hold_it = |claim: &Claim| {
        !claim.lists(&wanted.namespace)
            && match &claim.doubt {
                Doubt::None => false,
                Doubt::Unheard | Doubt::Anywhere => true,
                Doubt::In(region) => key_arn.is_none_or(|arn| kms::may_be_in(arn, region)),
            }
    };
    directory.find_doubtful_claim(&may_hold_it).map_or(Ok(()), |claim| {
        let message = format!(
            "waiting to learn which key {} holds, since it may be this one; see its Ready condition",
            claim.owner
        );
        Err(Problem::new(reason::AWAITING_CLAIMS, message))
    })
}

#[cfg(test)]
mod tests;
