//! One client per region and identity, shared for as long as something uses it.

use std::sync::Arc;

use super::client::Client;
use super::error::{Class, KmsError};
use super::failover::Failover;
use super::pace::Pacer;
use super::region::RegionClient;
use crate::aws::clock::CompareClocks;
use crate::aws::sdk::Sdk;
pub use crate::aws::sdk::Settings;
use crate::aws::{Identity, InUse, is_region};

/// Where KMS is, and who we are to it. What is left out is the controller's own.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub region: Option<String>,
    pub identity: Identity,
    pub failover: Option<FailoverRegions>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FailoverRegions {
    /// Each issuer moves by itself, so that one key's trouble does not move another's signing.
    pub issuer: String,
    pub in_order: Vec<String>,
}

/// Hands out the client for each key and identity.
pub struct Clients {
    sdk: Arc<Sdk>,
    cap: Option<Arc<Pacer>>,
    regions: InUse<(String, Identity), RegionClient>,
    /// In these keys, `region` is always set.
    clients: InUse<Access, Client>,
}

impl Clients {
    /// `sign_rate` is the most signatures a second, across all clients.
    pub async fn new(settings: Settings, sign_rate: Option<f64>) -> Result<Self, String> {
        Ok(Self {
            sdk: Arc::new(Sdk::new(settings).await?),
            cap: sign_rate.map(|rate| Arc::new(Pacer::fixed(rate))),
            regions: InUse::default(),
            clients: InUse::default(),
        })
    }

    /// The SDK for other services, which share its sessions and connections.
    pub fn sdk(&self) -> &Arc<Sdk> {
        &self.sdk
    }

    pub fn default_region(&self) -> Option<&str> {
        self.sdk.default_region()
    }

    pub async fn find_own_credentials(&self) -> Result<(), String> {
        self.sdk.find_own_credentials().await
    }

    /// The client for `key_id`, whose region wins if it is an ARN.
    pub async fn client_for(&self, key_id: &str, access: &Access) -> Result<Arc<Client>, KmsError> {
        let region = super::region_of(key_id)
            .or(access.region.as_deref())
            .or(self.default_region());
        let region = region.ok_or_else(|| {
            let fix = "no region is known; set spec.region, or AWS_REGION on the controller";
            KmsError::new(Class::Invalid, "access", key_id, fix)
        })?;
        let key = Access {
            region: Some(region.to_owned()),
            ..access.clone()
        };
        if let Some(client) = self.clients.get(&key) {
            return Ok(client);
        }
        let own = self.in_region(key_id, region, &access.identity).await?;
        let mut failover = None;
        if let Some(regions) = &access.failover {
            let mut all = vec![own.clone()];
            // Clusters in several regions can then share one list.
            for other in regions.in_order.iter().filter(|other| *other != region) {
                all.push(self.in_region(key_id, other, &access.identity).await?);
            }
            failover = Some(Failover::new(all));
        }
        let cap = self.cap.clone();
        let client = Client { own, failover, cap };
        Ok(self.clients.share(key, Arc::new(client)))
    }

    async fn in_region(
        &self,
        key_id: &str,
        region: &str,
        identity: &Identity,
    ) -> Result<Arc<RegionClient>, KmsError> {
        // It becomes part of the name of the hosts that are sent tokens.
        if !is_region(region) && Some(region) != self.default_region() {
            let detail = "its region is malformed";
            return Err(KmsError::new(Class::Invalid, "access", key_id, detail));
        }
        let key = (region.to_owned(), identity.clone());
        if let Some(client) = self.regions.get(&key) {
            return Ok(client);
        }
        let session = Box::pin(self.sdk.session(region, identity)).await;
        let config = aws_sdk_kms::config::Builder::from(&self.sdk.config(region, Some(&session)));
        let sdk = aws_sdk_kms::Client::from_conf(config.interceptor(CompareClocks).build());
        let client = RegionClient::new(sdk, region, session);
        Ok(self.regions.share(key, Arc::new(client)))
    }
}
