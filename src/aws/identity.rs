//! Who we are to AWS.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::error::Failure;

/// Who makes a call. Neither it nor its parts have `Debug`, so that it cannot be logged.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Identity {
    /// Whatever the SDK's default chain finds.
    #[default]
    Controller,
    Secret(StaticCredentials),
    Role {
        arn: String,
        external_id: Option<String>,
        assumed_by: Box<Identity>,
    },
    Web {
        role_arn: String,
        tokens: TokenSource,
    },
}

impl Identity {
    /// The role as this identity assumes it, or with no role, this identity.
    pub fn assuming(self, role_arn: Option<&str>, external_id: Option<String>) -> Self {
        match role_arn {
            Some(arn) => Self::Role {
                arn: arn.to_owned(),
                external_id,
                assumed_by: Box::new(self),
            },
            None => self,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StaticCredentials {
    pub access_key_id: String,
    pub secret_access_key: String,
    pub session_token: Option<String>,
}

/// Makes tokens for one subject. Sources with the same subject share their sessions.
#[derive(Clone)]
pub struct TokenSource {
    pub(super) subject: String,
    pub(super) make: Arc<dyn Fn() -> BoxFuture<'static, Result<String, Failure>> + Send + Sync>,
}

impl TokenSource {
    /// The only audience that a token may have: one for another would open other doors.
    pub const AUDIENCE: &str = "sts.amazonaws.com";

    pub fn new<F>(subject: String, make: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, Failure>> + Send + 'static,
    {
        Self {
            subject,
            make: Arc::new(move || make().boxed()),
        }
    }
}

impl PartialEq for TokenSource {
    fn eq(&self, other: &Self) -> bool {
        self.subject == other.subject
    }
}

impl Eq for TokenSource {}

impl Hash for TokenSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.subject.hash(state);
    }
}
