//! AWS for the commands that call it with the user's own credentials, and need no cluster.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::flags::Flags;
use crate::aws::Identity;
use crate::kms::{self, Class, KmsError};

/// Before each further try of a call that was throttled or got no answer.
const PAUSES: [Duration; 3] = [
    Duration::from_millis(250),
    Duration::from_secs(1),
    Duration::from_secs(2),
];

#[derive(Debug, Args)]
pub struct AwsFlags {
    /// The AWS region [default: that of an ARN, or else AWS_REGION or the profile's]
    #[arg(long, value_name = "REGION", value_parser = NonEmptyStringValueParser::new())]
    pub region: Option<String>,
    /// A role to assume with your AWS credentials
    #[arg(long, value_name = "ARN", value_parser = NonEmptyStringValueParser::new())]
    pub role_arn: Option<String>,
    /// The external id that the role asks for
    #[arg(long, value_name = "ID", requires = "role_arn")]
    pub external_id: Option<String>,
}

impl AwsFlags {
    pub fn access(&self) -> kms::Access {
        let own = Identity::default();
        kms::Access {
            region: self.region.clone(),
            identity: own.assuming(self.role_arn.as_deref(), self.external_id.clone()),
            failover: None,
        }
    }

    /// The client for `key_id`, whose region wins if it is an ARN.
    pub async fn kms(&self, flags: &Flags, key_id: &str) -> Result<Arc<kms::Client>, String> {
        let clients = super::try_kms_clients(flags).await?;
        let region = kms::region_of(key_id).or(self.region.as_deref());
        if region.or(clients.default_region()).is_none() {
            return Err("no AWS region is known; add --region, or set AWS_REGION".to_owned());
        }
        let client = clients.client_for(key_id, &self.access()).await;
        client.map_err(|error| explain(&error))
    }
}

/// Only for a call that may be made twice.
pub async fn retrying<T>(call: impl AsyncFn() -> Result<T, KmsError>) -> Result<T, KmsError> {
    retrying_while(|error: &KmsError| error.class.is_transient(), call).await
}

pub async fn retrying_while<T, E>(
    may_pass: impl Fn(&E) -> bool,
    call: impl AsyncFn() -> Result<T, E>,
) -> Result<T, E> {
    for pause in PAUSES {
        match call().await {
            Err(error) if may_pass(&error) => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    call().await
}

/// The error with advice for someone at a terminal, who has no spec and whom nothing retries.
pub fn explain(error: &KmsError) -> String {
    let advice = match error.class {
        Class::Throttled | Class::Unavailable => "check the network, and run the command again",
        Class::NoCredentials => "sign in to AWS, or choose a profile with AWS_PROFILE",
        Class::AlreadyExists | Class::Refused => "fix this in AWS, and run the command again",
        Class::Invalid => "correct the command's flags",
        Class::NotFound | Class::Denied | Class::Symmetric => return error.to_string(),
    };
    format!("{}; {advice}", error.cause())
}
