//! `root create`.

use std::path::Path;
use std::time::Duration;

use clap::Args;

use super::bucket::Bucket;
use super::folder::disk::Disk;
use super::folder::layout::{FORMAT, Settings};
use super::folder::{Folder, first_edition};
use super::key::RootKey;
use super::limits::trimmed;
use super::output::{describe, print};
use super::plan::lifetime;
use super::store::{Store, unusable};
use crate::cli::aws_flags::AwsFlags;
use crate::cli::flags::Flags;
use crate::pki::ca::CaProfile;
use crate::pki::ca_id::CrlId;
use crate::pki::name::{DistinguishedName, Field};
use crate::pki::time::{DEFAULT_BACKDATE, Validity, format_duration};
use crate::pki::unsigned::Urls;
use crate::runtime::clock::now;
use crate::s3::Location;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer root create --dir root --key-id alias/company-root --common-name Example")]
pub struct Options {
    /// The root's key in KMS: its id, ARN or alias
    #[arg(long, value_name = "KEY", value_parser = trimmed)]
    key_id: String,
    /// The root's common name
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    common_name: String,
    /// The organization in its subject
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    organization: Option<String>,
    /// The organizational unit in its subject
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    organizational_unit: Option<String>,
    /// The country in its subject, as two letters
    #[arg(long, value_name = "CODE", value_parser = trimmed)]
    country: Option<String>,
    /// How long the root lasts; the default is 20 years
    #[arg(long, default_value = "175320h", value_name = "DURATION", value_parser = lifetime)]
    duration: Duration,
    /// How long each of its CRLs lasts; the default is a year
    #[arg(long, default_value = "8760h", value_name = "DURATION", value_parser = lifetime)]
    crl_duration: Duration,
    /// The URL of its CRL, which goes into each intermediate. One that ends in / gets crl/<id>.crl added
    #[arg(long, value_name = "URL", value_parser = crl_url)]
    crl_url: Option<String>,
    /// Where each CRL is uploaded, for clusters with the same crl.s3URL
    #[arg(long, value_name = "s3://BUCKET/PREFIX")]
    s3_url: Option<Location>,
    /// One of KMS's signing algorithms for the key [default: as for an issuer]
    #[arg(long, value_name = "ALGORITHM", value_parser = trimmed)]
    signature_algorithm: Option<String>,
    /// It never asks, but a script may give this to every command
    #[arg(short = 'y', long = "yes", hide = true)]
    _yes: bool,
    #[command(flatten)]
    aws: AwsFlags,
}

fn crl_url(text: &str) -> Result<String, &'static str> {
    let url = text.trim().to_owned();
    let has_host = url::Url::parse(&url).is_ok_and(|url| url.has_host() && url.scheme() != "s3");
    match has_host && Urls::new(std::slice::from_ref(&url), &[], &[]).is_ok() {
        true => Ok(url),
        false => Err("write it like http://pki.example.com/root.crl"),
    }
}

impl Options {
    fn subject(&self) -> Result<DistinguishedName, String> {
        let mut fields = Vec::new();
        for (field, value) in [
            (Field::Country, self.country.as_deref()),
            (Field::Organization, self.organization.as_deref()),
            (
                Field::OrganizationalUnit,
                self.organizational_unit.as_deref(),
            ),
            (Field::CommonName, Some(self.common_name.as_str())),
        ] {
            let Some(value) = value else { continue };
            if let Some(objection) = field.objection(value) {
                return Err(objection);
            }
            if value.contains(char::is_control) {
                return Err(format!("{value:?} has a control character; remove it"));
            }
            fields.push((field, value));
        }
        DistinguishedName::build(&fields)
            .map_err(|error| format!("the subject is not usable: {error}"))
    }
}

pub async fn run(flags: &Flags, dir: &Path, options: &Options) -> Result<(), String> {
    let profile = CaProfile::new(options.subject()?, None, None);
    let algorithm = options.signature_algorithm.as_deref();
    let key = RootKey::find(flags, &options.aws, &options.key_id, algorithm).await?;
    let mut settings = Settings {
        format: FORMAT,
        key_arn: key.key.arn.clone(),
        signature_algorithm: key.key.signing.algorithm.kms_name().to_owned(),
        crl_duration: format_duration(options.crl_duration),
        crl_url: options.crl_url.clone(),
        s3_url: options.s3_url.as_ref().map(Location::to_string),
    };
    let bucket = Bucket::of(&settings, flags, &options.aws).await?;
    bucket.check_readable().await?;
    key.check_can_sign().await?;
    let disk = lock_empty(dir)?;

    let now = now();
    let validity = Validity {
        not_before: now.minus(DEFAULT_BACKDATE),
        not_after: now.plus(options.duration),
    };
    let (root, signature) = key
        .certify(|| profile.root(&key.key.signing, validity))
        .await?;
    let edition = first_edition(&root, options.crl_duration, now);
    let list = key.sign_list(&root, edition, Vec::new()).await?;
    if let Some(url) = settings.crl_url.as_mut().filter(|url| url.ends_with('/')) {
        url.push_str(CrlId::of(&root).path().trim_start_matches('/'));
    }
    let folder = Folder::new(settings, (root.clone(), signature), list, now);
    let mut store = Store::new(dir, disk, folder);
    // Another folder may have this root already, and the bucket its certificate and revocations.
    bucket.check(&store).await.map_err(|_| {
        "the bucket has a CRL of a root with this key and name, and a root is never replaced; use that root's folder"
    })?;
    store.save()?;

    let fields = [
        ("Subject", root.subject.to_string()),
        ("Key", key.key.arn.clone()),
        ("Expires", validity.not_after.to_string()),
        ("CRL expires", edition.next_update.to_string()),
    ];
    eprint!("{}", describe("Made the root:", &fields));
    store.remind_to_commit();
    print(&root.to_pem())?;
    bucket.upload(&store).await
}

fn lock_empty(dir: &Path) -> Result<Disk, String> {
    let unusable = |error| unusable(dir, &error);
    std::fs::create_dir_all(dir).map_err(unusable)?;
    let disk = Disk::lock(dir).map_err(unusable)?;
    if let Some(name) = disk.read().map_err(unusable)?.keys().next_back() {
        return Err(format!(
            "the folder {} already has {name}, and a root is never replaced; see that root with \
             `kms-issuer root show`, or choose another --dir",
            dir.display()
        ));
    }
    disk.check_writable().map_err(unusable)?;
    Ok(disk)
}
