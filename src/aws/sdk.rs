//! The SDK's settings, and one session for each region and identity.

use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_sdk_sts::config::{IdentityCache, SharedHttpClient, StalledStreamProtectionConfig};

use super::clock::{CompareClocks, CorrectedTime};
use super::identity::Identity;
use super::in_use::InUse;
use super::session::{Session, sources};

const LOCAL_REGION: &str = "eu-west-1";

pub struct Settings {
    /// A stand-in for AWS, reached with dummy credentials.
    pub local_endpoint: Option<String>,
    pub timeout: Duration,
}

pub struct Sdk {
    settings: Settings,
    http: SharedHttpClient,
    base: SdkConfig,
    sessions: InUse<(String, Identity), Session>,
}

/// Loads the SDK's configuration for `region`, or else for the environment's region.
async fn load(settings: &Settings, http: &SharedHttpClient, region: Option<&str>) -> SdkConfig {
    let timeouts = TimeoutConfig::builder().operation_timeout(settings.timeout);
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .http_client(http.clone())
        .time_source(CorrectedTime)
        // Callers retry. A second layer would bypass the pacing, and repeat `CreateKey`.
        .retry_config(RetryConfig::disabled())
        .identity_cache(IdentityCache::no_cache())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
        .timeout_config(timeouts.build());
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

impl Sdk {
    pub async fn new(settings: Settings) -> Result<Self, String> {
        let http = super::http::client()?;
        Ok(Self {
            base: load(&settings, &http, None).await,
            settings,
            http,
            sessions: InUse::default(),
        })
    }

    /// How long to wait for one call.
    pub fn timeout(&self) -> Duration {
        self.settings.timeout
    }

    pub fn default_region(&self) -> Option<&str> {
        self.base.region().map(Region::as_ref)
    }

    /// Whether the SDK's default chain yields credentials, which says nothing of their rights.
    pub async fn find_own_credentials(&self) -> Result<(), String> {
        let region = self.default_region();
        let found = self.own_session(region).await.credentials().await;
        found.map(drop).map_err(|failure| match region {
            Some(_) => failure.detail,
            None => format!("{failure}; IRSA needs AWS_REGION, or an issuer's spec.region"),
        })
    }

    /// Roles are assumed in the key's region, so that no other region's outage matters.
    pub async fn session(&self, region: &str, identity: &Identity) -> Arc<Session> {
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

    pub fn config(&self, region: &str, caller: Option<&Arc<Session>>) -> SdkConfig {
        let mut config = self.base.to_builder();
        config.set_region(Region::new(region.to_owned()));
        config.set_credentials_provider(caller.map(Session::provider));
        config.build()
    }
}
