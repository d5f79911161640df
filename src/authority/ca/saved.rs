//! An issuer's keyring as it is saved in the cluster resource namespace, where no tenant can write
//! and where it outlives the issuer.

use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::core::ObjectMeta;
use serde::{Deserialize, Serialize};

use super::certified::{self, Certified};
use crate::api::config_map::{OWNER, owner_of, owner_text};
use crate::api::id::Id;
use crate::api::issuer_status::IssuerStatus;
use crate::api::stored::Issuer;
use crate::pki::key::sha256;
use crate::pki::time::Time;
use crate::signer::Keyring;

pub const LABEL: &str = "cert-manager.skyscanner.net/saved-keyring";
const HEADER_KEY: &str = "header.json";
const STATUS_KEY: &str = "status.json";
const LONGEST_NAME: usize = 253;

/// What an issuer's keyring ConfigMap holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedKeyring {
    pub issuer: Id,
    /// When the issuer that saved it was created.
    pub issuer_created_at: Option<Time>,
    /// When the last of its certificates ends, roots included.
    pub not_after: Time,
    /// Also those whose certificate has left the keyring, as one does when it is renewed.
    pub certified: Vec<Certified>,
    /// What the status says of the CAs, as JSON.
    pub(in crate::authority) status: String,
}

/// What stays in memory of a saved keyring.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub digest: [u8; 32],
    pub bytes: usize,
    pub not_after: Time,
    pub certified: Vec<Certified>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    issuer_created_at: Option<String>,
    not_after: String,
    certified: Vec<CertifiedText>,
}

#[derive(Deserialize, Serialize)]
struct CertifiedText {
    #[serde(rename = "keySHA256")]
    key: String,
    under: Option<Arc<str>>,
    until: String,
}

/// The CAs of `cas`, with the fields that describe one object and its spec taken from `own`.
/// A field that is added to the status is saved unless it is named here.
pub fn combine(cas: &IssuerStatus, own: &IssuerStatus) -> IssuerStatus {
    IssuerStatus {
        conditions: own.conditions.clone(),
        observed_generation: own.observed_generation,
        trust_bundle: own.trust_bundle.clone(),
        csr: own.csr.clone(),
        public_key_sha256: own.public_key_sha256.clone(),
        failover_region: own.failover_region.clone(),
        certificates: own.certificates,
        ..cas.clone()
    }
}

pub fn created_at(metadata: &ObjectMeta) -> Option<Time> {
    let created = metadata.creation_timestamp.as_ref()?;
    Some(Time::from_unix(created.0.as_second()))
}

/// A name that would be too long ends in a hash, and is longer than any other.
pub fn config_map_name(issuer: &Id) -> String {
    let mut name = match &issuer.namespace {
        Some(namespace) => format!("kms-issuer-keyring.{namespace}.{}", issuer.name),
        None => format!("kms-issuer-cluster-keyring.{}", issuer.name),
    };
    if name.len() >= LONGEST_NAME {
        let hash = hex::encode(&sha256(name.as_bytes())[..16]);
        name = name.chars().take(LONGEST_NAME - hash.len()).collect();
        name.push_str(&hash);
    }
    name
}

/// The issuer whose keyring this ConfigMap is, whole or damaged.
pub fn issuer_of(map: &ConfigMap) -> Option<Id> {
    owner_of(&map.metadata).filter(|id| map.metadata.name == Some(config_map_name(id)))
}

impl SavedKeyring {
    /// None for a status with no CA. `earlier` is what is saved now. With no time, nothing of it has ended.
    pub fn new(
        issuer: &Issuer,
        status: &IssuerStatus,
        earlier: Option<&Summary>,
        now: Option<Time>,
    ) -> Option<Self> {
        let mut saved = Self::of(&issuer.id, status)?;
        saved.issuer_created_at = created_at(&issuer.metadata);
        let earlier = earlier.iter().flat_map(|earlier| &earlier.certified);
        let still_valid = earlier.filter(|one| Some(one.until) > now).cloned();
        saved.certified = certified::longest(saved.certified.into_iter().chain(still_valid));
        let ends = saved.certified.iter().map(|one| one.until);
        saved.not_after = ends.fold(saved.not_after, Time::max);
        Some(saved)
    }

    pub(in crate::authority) fn of(issuer: &Id, status: &IssuerStatus) -> Option<Self> {
        let keyring = Keyring::read(status);
        let roots = keyring.roots().map(|(root, _)| root);
        let ends = keyring.certificates().chain(roots);
        Some(Self {
            issuer: issuer.clone(),
            issuer_created_at: None,
            not_after: ends.map(|one| one.validity.not_after).max()?,
            certified: certified::in_status(issuer, status),
            status: serde_json::to_string(&combine(status, &IssuerStatus::default())).ok()?,
        })
    }

    /// None if it is damaged.
    pub fn status(&self) -> Option<IssuerStatus> {
        let status: IssuerStatus = serde_json::from_str(&self.status).ok()?;
        let keyring = Keyring::read(&status);
        let stored = usize::from(status.current.certificate.is_some())
            + usize::from(status.rotation.is_some())
            + status.retired.len();
        (stored > 0 && keyring.certificates().count() == stored).then_some(status)
    }

    pub fn summary(&self) -> Summary {
        let text = self.header() + &self.status;
        Summary {
            digest: sha256(text.as_bytes()),
            bytes: text.len(),
            not_after: self.not_after,
            certified: self.certified.clone(),
        }
    }

    fn header(&self) -> String {
        let text = |one: &Certified| CertifiedText {
            key: one.key.to_string(),
            under: one.under.clone(),
            until: one.until.to_string(),
        };
        let header = Header {
            issuer_created_at: self.issuer_created_at.map(|time| time.to_string()),
            not_after: self.not_after.to_string(),
            certified: self.certified.iter().map(text).collect(),
        };
        serde_json::json!(header).to_string()
    }

    pub fn to_config_map(&self) -> ConfigMap {
        let data = [
            (HEADER_KEY.to_owned(), self.header()),
            (STATUS_KEY.to_owned(), self.status.clone()),
        ];
        ConfigMap {
            metadata: ObjectMeta {
                name: Some(config_map_name(&self.issuer)),
                labels: Some([(LABEL.to_owned(), "true".to_owned())].into()),
                annotations: Some([(OWNER.to_owned(), owner_text(&self.issuer))].into()),
                ..ObjectMeta::default()
            },
            data: Some(data.into()),
            ..ConfigMap::default()
        }
    }

    /// None if it is damaged. No certificate is parsed, since every keyring is read at each start.
    pub fn read(issuer: &Id, map: &ConfigMap) -> Option<Self> {
        let data = map.data.as_ref()?;
        let header: Header = serde_json::from_str(data.get(HEADER_KEY)?).ok()?;
        let certified = header.certified.iter().map(|text| {
            Some(Certified {
                key: text.key.parse().ok()?,
                under: text.under.clone(),
                until: Time::parse(&text.until)?,
            })
        });
        Some(Self {
            issuer: issuer.clone(),
            issuer_created_at: header.issuer_created_at.as_deref().and_then(Time::parse),
            not_after: Time::parse(&header.not_after)?,
            certified: certified.collect::<Option<_>>()?,
            status: data.get(STATUS_KEY)?.clone(),
        })
    }
}

#[cfg(test)]
mod tests;
