//! `root crl`, and the signing of a list, which `root revoke` shares.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::bucket::Bucket;
use super::files::Signed;
use super::folder::{Folder, List};
use super::key::RootKey;
use super::output::{Output, describe, reason_name};
use super::plan::lifetime;
use super::store::Store;
use crate::cli::aws_flags::AwsFlags;
use crate::cli::confirm::Confirm;
use crate::cli::flags::Flags;
use crate::cli::input::is_stdin;
use crate::pki::certificate::Certificate;
use crate::pki::crl::{CrlReason, Revoked};
use crate::pki::serial::Serial;
use crate::runtime::clock::now;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer root crl --dir root
  kms-issuer root crl --dir root --yes -o patch")]
pub struct Options {
    /// First take into the folder what this root signed and no copy of the folder has: certificates and CRLs
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    #[command(flatten)]
    list: ListFlags,
}

/// What both commands that sign a CRL take.
#[derive(Debug, Args)]
pub struct ListFlags {
    /// How long the CRL lasts [default: the --crl-duration of root create]
    #[arg(long, value_name = "DURATION", value_parser = lifetime)]
    duration: Option<Duration>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    aws: AwsFlags,
}

pub async fn run(flags: &Flags, dir: &Path, options: &Options) -> Result<(), String> {
    let found = Signed::read(&options.include)?;
    let mut store = Store::open(dir)?;
    if !options.include.is_empty() {
        include(&mut store.folder, found)?;
    }
    let change = Change {
        new: Some(Vec::new()),
        stdin_is_input: options.include.iter().any(|path| is_stdin(path)),
    };
    publish(flags, store, change, &options.list).await
}

fn include(folder: &mut Folder, found: Signed) -> Result<(), String> {
    let root = folder.root.clone();
    let lists: Vec<_> = found
        .crls
        .iter()
        .filter_map(|der| List::of(&root, der))
        .collect();
    if lists.is_empty() && !found.certificates.iter().any(|one| one.is_issued_by(&root)) {
        return Err(
            "--include has nothing that this root signed; check the file and --dir".to_owned(),
        );
    }
    for certificate in found.certificates {
        if folder.lacks_certificate(&certificate) {
            let subject = certificate.subject.to_string();
            eprintln!(
                "To take in: the certificate {} of {subject:?}",
                hex::encode(&certificate.serial)
            );
            folder.add_certificate(certificate, None, now());
        }
    }
    for list in lists {
        if folder.lacks_list(&list) {
            eprintln!(
                "To take in: a CRL with the number {}",
                list.crl.edition.number
            );
            folder.add_list(list, None, now());
        }
    }
    Ok(())
}

/// What a command does to the CRL.
pub struct Change {
    /// What to add to a new list. None keeps the present list.
    pub new: Option<Vec<(Certificate, CrlReason)>>,
    pub stdin_is_input: bool,
}

/// Makes the change, and then prints and uploads the newest list.
pub async fn publish(
    flags: &Flags,
    mut store: Store,
    change: Change,
    options: &ListFlags,
) -> Result<(), String> {
    let via = Signed::read(&options.output.via)?;
    store.refuse_stale(&via, "--via")?;
    let key = RootKey::of(&store.folder, flags, &options.aws).await?;
    let bucket = Bucket::of(&store.folder.settings, flags, &options.aws).await?;
    bucket.check(&store).await?;
    if let Some(new) = change.new {
        let stdin_is_input = change.stdin_is_input || options.output.reads_stdin();
        sign_list(&mut store, &key, new, options, stdin_is_input).await?;
    }
    // Neither way to the clusters waits for the other to work.
    let printed = options.output.print(&store.folder, None, &via.crls);
    bucket.upload(&store).await.and(printed)
}

/// Asks, and then signs and stores a CRL with all earlier entries and the `new` ones.
async fn sign_list(
    store: &mut Store,
    key: &RootKey,
    mut new: Vec<(Certificate, CrlReason)>,
    flags: &ListFlags,
    stdin_is_input: bool,
) -> Result<(), String> {
    let folder = &store.folder;
    let usual = lifetime(&folder.settings.crl_duration);
    let usual =
        usual.map_err(|error| format!("crlDuration in root.json is not usable: {error}"))?;
    if folder.root.has_expired(now()) {
        let end = folder.root.validity.not_after;
        return Err(format!(
            "the root expired at {end}, so verifiers refuse all under it already"
        ));
    }
    key.check_can_sign().await?;
    store.check_writable()?;

    let edition = folder.next_edition(flags.duration.unwrap_or(usual), now());
    for (certificate, reason) in folder.unlisted() {
        if new.iter().all(|(named, _)| named != certificate) {
            new.push((certificate.clone(), reason));
        }
    }
    let mut revoked = folder.revoked();
    for (certificate, reason) in new {
        eprint!("{}", summary(&certificate, reason));
        let serial = Serial::of(&certificate)
            .ok_or("that certificate's serial is not one that a CRL can list")?;
        let entry = Revoked {
            serial,
            date: edition.this_update,
            reason,
        };
        revoked.insert(serial, entry);
    }
    let fields = [
        ("Root", folder.root.subject.to_string()),
        ("Number", edition.number.to_string()),
        ("Entries", revoked.len().to_string()),
        ("Expires", edition.next_update.to_string()),
    ];
    eprint!("{}", describe("To sign, as a CRL:", &fields));
    flags.confirm.ask("Sign it?", stdin_is_input)?;

    let revoked = revoked.into_values().collect();
    let (list, signature) = key.sign_list(&folder.root, edition, revoked).await?;
    store.folder.add_list(list, Some(signature), now());
    store.save()?;
    match store.folder.settings.s3_url {
        Some(_) => eprintln!("Signed."),
        None => eprintln!("Signed. Give the new CRL to each issuer under this root."),
    }
    store.remind_to_commit();
    Ok(())
}

fn summary(certificate: &Certificate, reason: CrlReason) -> String {
    let fields = [
        ("Subject", certificate.subject.to_string()),
        ("Serial", hex::encode(&certificate.serial)),
        ("Expires", certificate.validity.not_after.to_string()),
        ("Reason", reason_name(reason).unwrap_or("other").to_owned()),
    ];
    describe(
        "To revoke for good, with every certificate under it:",
        &fields,
    )
}
