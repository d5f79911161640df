//! Reads and writes the files under an issuer's `trustBundle.s3URL`.

use std::time::Duration;

use tokio::time::Instant;

use crate::api::issuer_status::Base64;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::bundle_files;
use crate::authority::issuer::{BundleMap, Outcome};
use crate::authority::problem::Problem;
use crate::aws::sdk::Sdk;
use crate::kms::Access;
use crate::runtime::backoff::Backoff;
use crate::s3::{self, Class, Condition, Fetched, Location, S3Error, Upload};

/// S3 has no watch, so this is how soon a file that was changed or deleted is put right.
const READING_INTERVAL: Duration = Duration::from_mins(1);
/// Beside the roots. A larger file is overwritten unread.
const ROOM_FOR_INTERMEDIATES: usize = 256 << 10;

/// One issuer's bucket, between its reconciles.
pub struct BundleBucket {
    location: Location,
    client: Option<(Access, s3::Client)>,
    /// By path, for this reconcile's writes.
    read: Vec<(String, Stored)>,
    /// The roots that were last seen in both files. While S3 is down, these count as published.
    published: Option<Base64>,
    /// S3 is left alone until then, so that a bucket that hangs delays few reconciles.
    failure: Option<(Problem, Instant)>,
    backoff: Backoff,
}

/// What a write replaces.
enum Stored {
    Version(String),
    Nothing,
    /// Without s3:ListBucket, S3 says the same of a file that is missing.
    Denied(S3Error),
    TooLarge,
}

fn problem(error: &S3Error) -> Problem {
    let passes = error.class.is_transient() || error.class.is_conflict();
    Problem::of_api_call(Reason::TrustBundleConflict, error, passes)
}

impl BundleBucket {
    /// Keeps `known` while the spec names the same place.
    pub fn of(issuer: &Issuer, known: Option<Box<Self>>) -> Option<Box<Self>> {
        let location = bundle_files::location(issuer).ok()??;
        let known = known.filter(|known| known.location == location);
        let mut bucket = known.unwrap_or_else(|| {
            Box::new(Self {
                location,
                client: None,
                read: Vec::new(),
                published: None,
                failure: None,
                backoff: Backoff::default(),
            })
        });
        bucket.read.clear();
        bucket
            .failure
            .take_if(|(_, until)| *until <= Instant::now());
        Some(bucket)
    }

    /// The client is kept, since it knows the bucket's region.
    pub async fn connect(&mut self, sdk: &Sdk, access: Result<&Access, &Problem>) {
        match access {
            Err(problem) => self.fail(problem.clone()),
            Ok(access) if self.client.as_ref().is_some_and(|known| known.0 == *access) => {}
            Ok(access) => {
                let region = access.region.as_deref();
                let client = s3::Client::open(sdk, &self.location, region, &access.identity).await;
                self.client = Some((access.clone(), client));
            }
        }
    }

    fn fail(&mut self, problem: Problem) {
        let until = Instant::now() + self.backoff.next();
        self.failure = Some((problem, until));
    }

    /// A file that cannot be read is in need of a write, which then gives the cause.
    pub async fn read(&mut self, path: &str, issuer: &Issuer) -> BundleMap {
        let text = match self.fetch(path, issuer).await {
            Some((stored, text)) => {
                self.read.push((path.to_owned(), stored));
                text
            }
            None => self
                .published
                .as_ref()
                .map(Base64::decode)
                .unwrap_or_default(),
        };
        BundleMap::Ours {
            roots: String::from_utf8_lossy(&text).into_owned(),
            has_right_metadata: self.failure.is_none(),
        }
    }

    async fn fetch(&mut self, path: &str, issuer: &Issuer) -> Option<(Stored, Vec<u8>)> {
        let (_, client) = self.client.as_ref().filter(|_| self.failure.is_none())?;
        let roots = issuer.status.trust_bundle.as_ref();
        let limit = roots.map_or(0, |roots| roots.decode().len()) + ROOM_FOR_INTERMEDIATES;
        let without_text = match client.get(path, None, limit).await {
            Ok(Fetched::Found(file)) => {
                return Some((Stored::Version(file.etag), file.body.into()));
            }
            Ok(Fetched::Missing | Fetched::Unchanged) => Stored::Nothing,
            Err(error) if error.class == Class::TooLarge => Stored::TooLarge,
            Err(error) if error.class == Class::Denied => Stored::Denied(error),
            Err(error) => {
                self.fail(problem(&error));
                return None;
            }
        };
        Some((without_text, Vec::new()))
    }

    /// Only if the file is still as it was read, so that no other cluster's intermediate is lost.
    pub async fn write(&mut self, path: &str, pem: &str) -> Result<(), Problem> {
        let stored = self.read.iter_mut().find(|(read, _)| read == path);
        if let (None, Some((_, client)), Some((_, stored))) = (&self.failure, &self.client, stored)
        {
            let upload = Upload {
                body: pem.to_owned().into(),
                content_type: "application/x-pem-file",
                cache_control: Some("public, max-age=60"),
            };
            let condition = match &*stored {
                Stored::Version(etag) => Condition::Matches(etag),
                Stored::Nothing | Stored::Denied(_) => Condition::Absent,
                Stored::TooLarge => Condition::None,
            };
            let failure = match (client.put(path, &upload, condition).await, &*stored) {
                (Ok(etag), _) => {
                    *stored = Stored::Version(etag);
                    return Ok(());
                }
                (Err(error), Stored::Denied(cause)) if error.class.is_conflict() => problem(cause),
                (Err(error), _) => problem(&error),
            };
            self.fail(failure);
        }
        let unread = || Problem::new(Reason::TrustBundleConflict, "it was not read");
        Err((self.failure.as_ref()).map_or_else(unread, |failure| failure.0.clone()))
    }

    /// Gives the time until the files are read again.
    pub fn end_reconcile(&mut self, outcome: &Outcome) -> Duration {
        if let Some((_, until)) = &self.failure {
            return until.saturating_duration_since(Instant::now());
        }
        self.backoff = Backoff::default();
        if outcome.keyring.current.is_some() {
            self.published = outcome.status.trust_bundle.clone();
        }
        READING_INTERVAL
    }
}
