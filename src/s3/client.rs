//! Reads and writes the objects below one location, as one identity.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use aws_sdk_s3::config::Region;
use aws_sdk_s3::config::http::HttpResponse;
use aws_sdk_s3::config::timeout::TimeoutConfig;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_s3::operation::get_object::GetObjectOutput;
use aws_sdk_s3::types::ChecksumAlgorithm;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::error::{Class, S3Error};
use super::location::Location;
use crate::aws::error::{quotable, sort};
use crate::aws::sdk::Sdk;
use crate::aws::session::{Session, secrets_of};
use crate::aws::{Identity, is_region};

/// Where to ask first when no region is known. S3 answers with the bucket's.
const FALLBACK_REGION: &str = "us-east-1";
/// A call's deadline grows by a second for each this many bytes of its body.
const SLOWEST_BYTES_A_SECOND: usize = 256 * 1024;

/// Each call has a deadline, and is tried once.
pub struct Client {
    pub(super) location: Location,
    /// For the bucket's region, as far as we know it.
    sdk: Mutex<aws_sdk_s3::Client>,
    session: Arc<Session>,
    timeout: Duration,
}

pub struct Object {
    pub body: Bytes,
    pub etag: String,
}

pub enum Fetched {
    Found(Object),
    /// It still has the ETag that the caller knows.
    Unchanged,
    Missing,
}

pub struct Upload<'a> {
    pub body: Bytes,
    pub content_type: &'a str,
    pub cache_control: Option<&'a str>,
}

/// What must hold of the stored object for a write to take effect.
#[derive(Clone, Copy)]
pub enum Condition<'a> {
    None,
    Absent,
    /// It has this ETag.
    Matches(&'a str),
}

/// A call that is to be made, for its deadline and its errors.
pub(super) struct Call<'a> {
    pub(super) operation: &'static str,
    pub(super) path: &'a str,
    pub(super) bytes_sent: usize,
}

impl<'a> Call<'a> {
    pub(super) fn without_body(operation: &'static str, path: &'a str) -> Self {
        Self {
            operation,
            path,
            bytes_sent: 0,
        }
    }
}

impl Client {
    /// Roles are assumed in `region`, or else the controller's. The bucket may be in any other.
    pub async fn open(
        sdk: &Sdk,
        location: &Location,
        region: Option<&str>,
        identity: &Identity,
    ) -> Self {
        let region = region.filter(|region| is_region(region));
        let region = region.or(sdk.default_region()).unwrap_or(FALLBACK_REGION);
        let session = Box::pin(sdk.session(region, identity)).await;
        let shared = sdk.config(region, Some(&session));
        // Only AWS is known to give each bucket a host name.
        let has_other_endpoint =
            shared.endpoint_url().is_some() || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some();
        let config = aws_sdk_s3::config::Builder::from(&shared)
            .force_path_style(has_other_endpoint)
            // The SDK's deadline would not grow with the body.
            .timeout_config(TimeoutConfig::disabled());
        Self {
            location: location.clone(),
            sdk: Mutex::new(aws_sdk_s3::Client::from_conf(config.build())),
            session,
            timeout: sdk.timeout(),
        }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Refuses an object of over `limit` bytes.
    pub async fn get(
        &self,
        path: &str,
        known_etag: Option<&str>,
        limit: usize,
    ) -> Result<Fetched, S3Error> {
        let call = Call::without_body("GetObject", path);
        let send = |sdk: aws_sdk_s3::Client| async move {
            let request = sdk.get_object().bucket(self.location.bucket());
            let request = request.key(self.location.key_of(path));
            let request = request.set_if_none_match(known_etag.map(str::to_owned));
            match request.send().await {
                Ok(reply) => Ok(Ok(reply)),
                Err(error) if status_of(&error) == Some(304) => Ok(Err(Fetched::Unchanged)),
                Err(error) if error.code() == Some("NoSuchKey") => Ok(Err(Fetched::Missing)),
                Err(error) => Err(error),
            }
        };
        match self.perform(&call, send).await? {
            Ok(reply) => self.read(&call, reply, limit).await.map(Fetched::Found),
            Err(without_body) => Ok(without_body),
        }
    }

    /// Gives the new ETag.
    pub async fn put(
        &self,
        path: &str,
        upload: &Upload<'_>,
        condition: Condition<'_>,
    ) -> Result<String, S3Error> {
        let call = Call {
            operation: "PutObject",
            path,
            bytes_sent: upload.body.len(),
        };
        let send = |sdk: aws_sdk_s3::Client| {
            let request = sdk
                .put_object()
                .bucket(self.location.bucket())
                .key(self.location.key_of(path))
                .content_type(upload.content_type)
                .set_cache_control(upload.cache_control.map(str::to_owned))
                // Object Lock needs one, whatever the environment says of checksums.
                .checksum_algorithm(ChecksumAlgorithm::Crc32)
                .body(upload.body.clone().into());
            match condition {
                Condition::None => request.send(),
                Condition::Absent => request.if_none_match("*").send(),
                Condition::Matches(etag) => request.if_match(etag).send(),
            }
        };
        Ok(self.perform(&call, send).await?.e_tag.unwrap_or_default())
    }

    /// Tests the right to create an object, and stores none: its checksum is wrong, which S3 finds
    /// only after it has allowed the call.
    pub async fn try_creating(&self, path: &str) -> Result<(), S3Error> {
        const AFTER_ALLOWING: [&str; 3] = ["BadDigest", "InvalidDigest", "PreconditionFailed"];
        let call = Call::without_body("PutObject", path);
        let send = |sdk: aws_sdk_s3::Client| async move {
            let request = sdk.put_object().bucket(self.location.bucket());
            let request = request.key(self.location.key_of(path)).if_none_match("*");
            // Those of an empty body. Some servers check only the older one.
            let request = request.checksum_crc32("AAAAAA==");
            let request = request.content_md5("1B2M2Y8AsgTpgAmY7PhCfg==");
            match request.body(b"\n".to_vec().into()).send().await {
                Err(error) if AFTER_ALLOWING.contains(&error.code().unwrap_or_default()) => Ok(()),
                outcome => outcome.map(drop),
            }
        };
        self.perform(&call, send).await
    }

    pub(super) async fn read(
        &self,
        call: &Call<'_>,
        mut reply: GetObjectOutput,
        limit: usize,
    ) -> Result<Object, S3Error> {
        let too_large = || self.error(call, Class::TooLarge, &format!("it is over {limit} bytes"));
        let length = reply.content_length.and_then(|n| usize::try_from(n).ok());
        if length > Some(limit) {
            return Err(too_large());
        }
        let mut body = Vec::with_capacity(length.unwrap_or_default());
        let reading = async {
            while let Some(chunk) = reply.body.next().await {
                let chunk = chunk.map_err(|error| {
                    let detail = format!("its body broke off: {}", quotable(&error.to_string()));
                    self.error(call, Class::Unavailable, &detail)
                })?;
                if body.len() + chunk.len() > limit {
                    return Err(too_large());
                }
                body.extend_from_slice(&chunk);
            }
            Ok(())
        };
        self.in_time(call, length.unwrap_or(limit), reading)
            .await??;
        Ok(Object {
            body: body.into(),
            etag: reply.e_tag.unwrap_or_default(),
        })
    }

    /// Makes the call, and once more if S3 says that the bucket is in another region.
    pub(super) async fn perform<T, E, F>(
        &self,
        call: &Call<'_>,
        send: impl Fn(aws_sdk_s3::Client) -> F,
    ) -> Result<T, S3Error>
    where
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
        E: Error + ProvideErrorMetadata + 'static,
    {
        // Asked for first, so that trouble with STS is told from trouble with S3.
        let credentials = self.session.credentials().await;
        let credentials = credentials
            .map_err(|failure| self.error(call, Class::of_session(&failure), &failure.detail))?;
        let attempt = |sdk| self.in_time(call, call.bytes_sent, Box::pin(send(sdk)));
        let sdk = self.sdk.lock().clone();
        let mut outcome = attempt(sdk.clone()).await?;
        if let Some(moved) = outcome.as_ref().err().and_then(|e| redirected(&sdk, e)) {
            *self.sdk.lock() = moved.clone();
            outcome = attempt(moved).await?;
        }
        outcome.map_err(|error| {
            let (fault, detail) = sort(&error, &secrets_of(&credentials));
            let class = Class::of(call.operation, &fault, status_of(&error));
            if class == Class::NoCredentials {
                self.session.discard(&credentials);
            }
            self.error(call, class, &detail)
        })
    }

    async fn in_time<T>(
        &self,
        call: &Call<'_>,
        bytes: usize,
        work: impl Future<Output = T>,
    ) -> Result<T, S3Error> {
        let extra = Duration::from_secs((bytes / SLOWEST_BYTES_A_SECOND) as u64);
        let outcome = timeout(self.timeout + extra, work).await;
        outcome.map_err(|_| self.error(call, Class::Unavailable, "it timed out"))
    }

    pub(super) fn error(&self, call: &Call<'_>, class: Class, detail: &str) -> S3Error {
        let url = self.location.url_of(call.path);
        S3Error::new(class, call.operation, &url, detail)
    }
}

fn status_of<E>(error: &SdkError<E, HttpResponse>) -> Option<u16> {
    error.raw_response().map(|reply| reply.status().as_u16())
}

/// A client for the region that a reply names as the bucket's, if that is not the one we asked.
fn redirected<E>(
    sdk: &aws_sdk_s3::Client,
    error: &SdkError<E, HttpResponse>,
) -> Option<aws_sdk_s3::Client> {
    let region = error.raw_response()?.headers().get("x-amz-bucket-region")?;
    let region = is_region(region).then(|| Region::new(region.to_owned()))?;
    (sdk.config().region() != Some(&region))
        .then(|| aws_sdk_s3::Client::from_conf(sdk.config().to_builder().region(region).build()))
}
