//! `root show`.

use std::io::Write;
use std::path::Path;

use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::json;
use tabwriter::TabWriter;

use super::bucket::Bucket;
use super::folder::Folder;
use super::key::{KeyError, RootKey};
use super::output::{describe, print, reason_name, warn};
use super::store::Store;
use crate::cli::aws_flags::AwsFlags;
use crate::cli::flags::Flags;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer root show --dir root")]
pub struct Options {
    /// The format
    #[arg(
        short,
        long,
        default_value = "table",
        ignore_case = true,
        value_name = "FORMAT"
    )]
    output: Format,
    #[command(flatten)]
    aws: AwsFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Table,
    Json,
}

/// One certificate of the folder.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    subject: String,
    serial: String,
    #[serde(rename = "keySHA256")]
    key_sha256: String,
    not_after: String,
    state: &'static str,
    reason: Option<&'static str>,
}

/// What ends first, and what to do about it.
struct Next {
    at: Time,
    what: String,
    fix: &'static str,
}

pub async fn run(flags: &Flags, dir: &Path, options: &Options) -> Result<(), String> {
    let store = Store::open(dir)?;
    let folder = &store.folder;
    // Someone with no access to the root's account may still read the folder.
    match RootKey::of(folder, flags, &options.aws).await {
        Ok(_) => {
            let bucket = Bucket::of(&folder.settings, flags, &options.aws).await?;
            bucket.check(&store).await?;
        }
        Err(KeyError::Unreachable(why)) => {
            warn(&format!("the folder is not checked against its key: {why}"));
        }
        Err(KeyError::Mismatch(why)) => return Err(why),
    }
    if !folder.is_crl_complete() {
        warn(
            "root.crl lacks a revocation that the folder knows of, as after a merge; run `kms-issuer root crl`",
        );
    }
    print(&match options.output {
        Format::Table => as_table(folder, now()),
        Format::Json => as_json(folder, now()),
    })
}

fn row(folder: &Folder, certificate: &Certificate, now: Time) -> Row {
    let revoked = folder.revocation_of(certificate);
    Row {
        subject: certificate.subject.to_string(),
        serial: hex::encode(&certificate.serial),
        key_sha256: certificate.key.fingerprint().to_string(),
        not_after: certificate.validity.not_after.to_string(),
        state: match revoked {
            Some(_) => "revoked",
            None if certificate.has_expired(now) => "expired",
            None => "valid",
        },
        reason: revoked.and_then(|entry| reason_name(entry.reason)),
    }
}

fn next(folder: &Folder, now: Time) -> Next {
    let end = |one: &Certificate| one.validity.not_after;
    let root = Next {
        at: end(&folder.root),
        what: "the root".to_owned(),
        fix: "move to the next root",
    };
    let crl = Next {
        at: folder.list().crl.edition.next_update,
        what: "the CRL".to_owned(),
        fix: "run `kms-issuer root crl`",
    };
    let valid = folder.valid(now);
    let is_renewed = |one: &Certificate| {
        valid
            .iter()
            .any(|other| other.key == one.key && end(other) > end(one))
    };
    let intermediates = valid.iter().filter(|one| !is_renewed(one)).map(|one| Next {
        at: end(one),
        what: one.subject.to_string(),
        fix: "renew it with `kms-issuer root sign`",
    });
    let earlier = |first: Next, other: Next| std::cmp::min_by_key(first, other, |next| next.at);
    intermediates.chain([crl]).fold(root, earlier)
}

fn as_table(folder: &Folder, now: Time) -> String {
    let (root, list, settings) = (&folder.root, folder.list(), &folder.settings);
    let mut fields = vec![
        ("Subject", root.subject.to_string()),
        ("Key", settings.key_arn.clone()),
        ("Key SHA-256", root.key.fingerprint().to_string()),
        ("Expires", root.validity.not_after.to_string()),
        ("CRL number", list.crl.edition.number.to_string()),
        ("CRL entries", list.revoked.len().to_string()),
        ("CRL expires", list.crl.edition.next_update.to_string()),
    ];
    fields.extend(settings.crl_url.clone().map(|url| ("CRL URL", url)));
    fields.extend(settings.s3_url.clone().map(|url| ("S3 URL", url)));

    let mut lines = "INTERMEDIATE\tSERIAL\tKEY\tEXPIRES\tSTATE\n".to_owned();
    for certificate in &folder.certificates {
        let Row {
            subject,
            serial,
            key_sha256,
            not_after,
            state,
            reason,
        } = row(folder, certificate, now);
        let reason = reason
            .map(|reason| format!(" ({reason})"))
            .unwrap_or_default();
        let subject = one_line(&subject);
        lines += &format!("{subject}\t{serial}\t{key_sha256:.8}\t{not_after}\t{state}{reason}\n");
    }
    let mut table = TabWriter::new(Vec::new()).padding(3);
    // Writing to memory does not fail.
    let _ = table.write_all(lines.as_bytes());
    let table = table.into_inner().unwrap_or_default();

    let Next { at, what, fix } = next(folder, now);
    let (what, days) = (one_line(&what), now.until(at).as_secs() / 86_400);
    let next = match at <= now {
        true => format!("Expired: {what}, at {at}. Now {fix}."),
        false => format!("Next to expire: {what}, at {at}, in {days} days. Before then, {fix}."),
    };
    format!(
        "{}\n{}\n{next}\n",
        describe("Root:", &fields),
        String::from_utf8_lossy(&table)
    )
}

fn as_json(folder: &Folder, now: Time) -> String {
    let (list, next) = (folder.list(), next(folder, now));
    let rows: Vec<_> = folder
        .certificates
        .iter()
        .map(|one| row(folder, one, now))
        .collect();
    let all = json!({
        "root": row(folder, &folder.root, now),
        "settings": folder.settings,
        "crl": {
            "number": list.crl.edition.number,
            "entries": list.revoked.len(),
            "nextUpdate": list.crl.edition.next_update.to_string(),
        },
        "intermediates": rows,
        "next": { "what": next.what, "expires": next.at.to_string() },
    });
    format!("{all:#}\n")
}
