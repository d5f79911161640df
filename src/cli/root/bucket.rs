//! The root's CRL in S3, where clusters with the same `crl.s3URL` pick it up.

use bytes::Bytes;

use super::files::Signed;
use super::folder::layout::Settings;
use super::output::warn;
use super::store::Store;
use crate::cli::aws_flags::AwsFlags;
use crate::cli::flags::Flags;
use crate::kms;
use crate::pki::ca_id::CrlId;
use crate::s3::{self, Condition, Fetched, Location, Object, S3Error, Upload};

const LARGEST_OBJECT: usize = 1 << 20;
/// How often a write is tried again after someone else's came between.
const MOST_CONFLICTS: usize = 5;
const PEM: &str = "application/x-pem-file";
/// So that a CDN does not hold back a revocation.
const CACHE_CONTROL: &str = "max-age=60";

/// Does nothing for a root with no `s3URL`.
pub struct Bucket(Option<s3::Client>);

impl Bucket {
    pub async fn of(settings: &Settings, flags: &Flags, aws: &AwsFlags) -> Result<Self, String> {
        let Some(url) = &settings.s3_url else {
            return Ok(Self(None));
        };
        let location: Location = url
            .parse()
            .map_err(|error| format!("s3URL in root.json is not usable: {error}"))?;
        let (clients, access) = (crate::cli::try_kms_clients(flags).await?, aws.access());
        let region = kms::region_of(&settings.key_arn);
        let client = s3::Client::open(clients.sdk(), &location, region, &access.identity).await;
        Ok(Self(Some(client)))
    }

    /// Finds a misspelt bucket before a root remembers it.
    pub async fn check_readable(&self) -> Result<(), String> {
        let Some(client) = &self.0 else { return Ok(()) };
        let found = get(client, "crl/root.crl").await;
        found.map(drop).map_err(|error| error.to_string())
    }

    /// Refuses a stale folder. An outage of S3 must not hold up a revocation, so it only warns.
    pub async fn check(&self, store: &Store) -> Result<(), String> {
        let Some(client) = &self.0 else { return Ok(()) };
        let path = format!("crl/{}.crl", CrlId::of(&store.folder.root));
        match get(client, &path).await {
            Ok(stored) => refuse_stale(client, store, &path, stored.as_ref()),
            Err(error) => {
                warn(&format!(
                    "the folder is not checked against the bucket: {error}"
                ));
                Ok(())
            }
        }
    }

    pub async fn upload(&self, store: &Store) -> Result<(), String> {
        let Some(client) = &self.0 else { return Ok(()) };
        upload_all(client, store).await.map_err(|error| {
            format!("the CRL is in the folder, but not in the bucket: {error}; then run `kms-issuer root crl`")
        })?;
        eprintln!("Uploaded the CRL to {}.", client.location());
        Ok(())
    }
}

async fn upload_all(client: &s3::Client, store: &Store) -> Result<(), String> {
    let (root, crl) = (&store.folder.root, &store.folder.list().crl);
    let id = CrlId::of(root);
    // Clusters ignore a list until they have its CA's chain.
    for (path, body, content_type) in [
        (format!("ca/{id}.pem"), Bytes::from(root.to_pem()), PEM),
        (
            format!("crl/{id}.crl"),
            crl.der().clone(),
            "application/pkix-crl",
        ),
        (format!("crl/{id}.pem"), Bytes::from(crl.to_pem()), PEM),
    ] {
        let upload = Upload {
            body,
            content_type,
            cache_control: Some(CACHE_CONTROL),
        };
        replace(client, store, &path, &upload).await?;
    }
    Ok(())
}

/// A list that the folder has is no newer than its newest, and any other of this root is never replaced.
async fn replace(
    client: &s3::Client,
    store: &Store,
    path: &str,
    upload: &Upload<'_>,
) -> Result<(), String> {
    let mut conflicts = 0;
    loop {
        let stored = get(client, path).await.map_err(|error| error.to_string())?;
        refuse_stale(client, store, path, stored.as_ref())?;
        let condition = match &stored {
            Some(object) if object.body == upload.body => return Ok(()),
            Some(object) => Condition::Matches(&object.etag),
            None => Condition::Absent,
        };
        match s3::retrying(|| client.put(path, upload, condition)).await {
            Err(error) if error.class.is_conflict() && conflicts < MOST_CONFLICTS => conflicts += 1,
            outcome => return outcome.map(drop).map_err(|error| error.to_string()),
        }
    }
}

async fn get(client: &s3::Client, path: &str) -> Result<Option<Object>, S3Error> {
    match s3::retrying(|| client.get(path, None, LARGEST_OBJECT)).await? {
        Fetched::Found(object) => Ok(Some(object)),
        Fetched::Missing | Fetched::Unchanged => Ok(None),
    }
}

/// What is damaged, or not signed by the root, shows nothing.
fn refuse_stale(
    client: &s3::Client,
    store: &Store,
    path: &str,
    stored: Option<&Object>,
) -> Result<(), String> {
    match stored.map(|object| Signed::parse(&object.body)) {
        Some(Ok(seen)) => store.refuse_stale(&seen, &client.location().url_of(path)),
        Some(Err(_)) | None => Ok(()),
    }
}
