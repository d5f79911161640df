//! One client per region and identity, shared for as long as something uses it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_sdk_kms::config::{IdentityCache, SharedHttpClient, StalledStreamProtectionConfig};
use parking_lot::Mutex;

use super::client::Client;
use super::clock::{CompareClocks, CorrectedTime};
use super::error::{Class, KmsError};
use super::failover::Failover;
use super::identity::Identity;
use super::pace::Pacer;
use super::region::RegionClient;
use super::session::{Session, sources};

const LOCAL_REGION: &str = "eu-west-1";

pub struct Settings {
    /// A stand-in for AWS, reached with dummy credentials.
    pub local_endpoint: Option<String>,
    pub timeout: Duration,
    pub most_signatures_per_second: Option<f64>,
}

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

/// Values that are shared for as long as something else holds them.
struct InUse<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K: Eq + Hash, V> InUse<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0.lock().get(key)?.upgrade()
    }

    /// Gives the value that another caller made meanwhile, if one did.
    fn share(&self, key: K, made: Arc<V>) -> Arc<V> {
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let slot = all.entry(key).or_default();
        slot.upgrade().unwrap_or_else(|| {
            *slot = Arc::downgrade(&made);
            made
        })
    }
}

pub struct Clients {
    settings: Settings,
    http: SharedHttpClient,
    base: SdkConfig,
    cap: Option<Arc<Pacer>>,
    sessions: InUse<(String, Identity), Session>,
    regions: InUse<(String, Identity), RegionClient>,
    /// Each key has its region filled in.
    clients: InUse<Access, Client>,
}

/// With no region, the environment's.
async fn load(settings: &Settings, http: &SharedHttpClient, region: Option<&str>) -> SdkConfig {
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .http_client(http.clone())
        .time_source(CorrectedTime)
        // Callers retry. A second layer would bypass the pacing, and repeat `CreateKey`.
        .retry_config(RetryConfig::disabled())
        .identity_cache(IdentityCache::no_cache())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
        .timeout_config(
            TimeoutConfig::builder()
                .operation_timeout(settings.timeout)
                .build(),
        );
    if let Some(region) = region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    if let Some(endpoint) = &settings.local_endpoint {
        loader = loader
            .endpoint_url(endpoint)
            .region(LOCAL_REGION)
            .credentials_provider(Credentials::new("test", "test", None, None, "local"));
    }
    Box::pin(loader.load()).await
}

impl Clients {
    pub async fn new(settings: Settings) -> Result<Self, String> {
        let http = super::http::client()?;
        Ok(Self {
            base: load(&settings, &http, None).await,
            cap: settings
                .most_signatures_per_second
                .map(|rate| Arc::new(Pacer::fixed(rate))),
            settings,
            http,
            sessions: InUse::new(),
            regions: InUse::new(),
            clients: InUse::new(),
        })
    }

    pub fn default_region(&self) -> Option<&str> {
        self.base.region().map(Region::as_ref)
    }

    /// Whether the SDK's default chain yields any, which says nothing of their rights. STS is asked
    /// in `region` if the controller has none.
    pub async fn find_own_credentials(&self) -> Result<(), String> {
        let region = self.default_region();
        let found = self.own_session(region).await.credentials().await;
        found.map(drop).map_err(|failure| match region {
            Some(_) => failure.detail,
            None => format!("{failure}; IRSA needs AWS_REGION, or an issuer's spec.region"),
        })
    }

    /// The client for `key_id`, whose region wins if it is an ARN.
    pub async fn reach(&self, key_id: &str, access: &Access) -> Result<Arc<Client>, KmsError> {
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
        if !super::is_region(region) && Some(region) != self.default_region() {
            let detail = "its region is malformed";
            return Err(KmsError::new(Class::Invalid, "access", key_id, detail));
        }
        let key = (region.to_owned(), identity.clone());
        if let Some(client) = self.regions.get(&key) {
            return Ok(client);
        }
        let session = Box::pin(self.session(region, identity)).await;
        let config = aws_sdk_kms::config::Builder::from(&self.config(region, Some(&session)));
        let sdk = aws_sdk_kms::Client::from_conf(config.interceptor(CompareClocks).build());
        let client = RegionClient::new(sdk, region, session);
        Ok(self.regions.share(key, Arc::new(client)))
    }

    /// Roles are assumed in the key's region, so that no other region's outage matters.
    async fn session(&self, region: &str, identity: &Identity) -> Arc<Session> {
        let key = (region.to_owned(), identity.clone());
        if let Some(session) = self.sessions.get(&key) {
            return session;
        }
        let session = match identity {
            Identity::Controller => self.own_session(Some(region)).await,
            Identity::Secret(credentials) => sources::fixed(credentials),
            Identity::Role {
                arn,
                external_id,
                assumed_by,
            } => {
                let caller = Box::pin(self.session(region, assumed_by)).await;
                let sts = self.sts(region, Some(&caller));
                sources::role(sts, caller, arn.clone(), external_id.clone())
            }
            Identity::Web { role_arn, tokens } => {
                let sts = self.sts(region, None);
                sources::web_identity(sts, role_arn.clone(), tokens.clone())
            }
        };
        self.sessions.share(key, session)
    }

    /// IRSA asks STS in the controller's region, and in the key's if that is down or there is none.
    async fn own_session(&self, region: Option<&str>) -> Arc<Session> {
        let mut chains = Vec::new();
        if self.default_region().is_some() || region.is_none() {
            chains.extend(self.base.credentials_provider());
        }
        if region != self.default_region() {
            let there = load(&self.settings, &self.http, region).await;
            chains.extend(there.credentials_provider());
        }
        sources::default_chains(chains, self.settings.timeout)
    }

    /// Its replies are read for the time too, since with a wrong clock no call gets as far as KMS.
    fn sts(&self, region: &str, caller: Option<&Arc<Session>>) -> aws_sdk_sts::Client {
        let config = aws_sdk_sts::config::Builder::from(&self.config(region, caller));
        aws_sdk_sts::Client::from_conf(config.interceptor(CompareClocks).build())
    }

    fn config(&self, region: &str, caller: Option<&Arc<Session>>) -> SdkConfig {
        let mut config = self.base.to_builder();
        config.set_region(Region::new(region.to_owned()));
        config.set_credentials_provider(caller.map(Session::provider));
        config.build()
    }
}
