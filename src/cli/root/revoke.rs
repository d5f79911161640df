//! `root revoke`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::crl::{Change, ListFlags, publish};
use super::files::{Form, Subject};
use super::folder::Folder;
use super::store::Store;
use crate::api::revocation::RevocationReason;
use crate::authority::revocation::check::code;
use crate::cli::flags::Flags;
use crate::cli::input::is_stdin;
use crate::cli::revoke::reasons;
use crate::pki::certificate::Certificate;
use crate::pki::key::PublicKey;
use crate::pki::serial::Serial;
use crate::runtime::clock::now;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("target").required(true).args(["file", "serial"])))]
#[command(after_help = "Examples:
  kms-issuer root revoke cluster.pem --dir root --reason cACompromise
  kms-issuer root revoke --serial 5d1f8c --dir root --yes -o patch")]
pub struct Options {
    /// The intermediate's certificate, its CSR, or its issuer as kubectl prints it; - reads standard input
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The serial number of one of its certificates, as root show lists it; repeat it for several keys
    #[arg(long, value_name = "HEX")]
    serial: Vec<Serial>,
    /// Why. Whatever the reason, the key is not certified again
    #[arg(long, default_value = "unspecified", ignore_case = true, value_name = "REASON", value_parser = reasons())]
    reason: RevocationReason,
    #[command(flatten)]
    list: ListFlags,
}

pub async fn run(flags: &Flags, dir: &Path, options: &Options) -> Result<(), String> {
    let subject = options.file.as_deref().map(Subject::read).transpose()?;
    let store = Store::open(dir)?;
    let folder = &store.folder;
    let mut keys = Vec::new();
    if let Some(subject) = &subject {
        store.refuse_stale(&subject.beside, "the file")?;
        keys.push(key_in(folder, subject)?);
    }
    for serial in &options.serial {
        keys.push(key_with_serial(folder, *serial)?);
    }
    let mut to_revoke = folder.valid(now());
    to_revoke.retain(|one| keys.contains(&&one.key));
    for key in keys {
        let has_ended =
            |one: &&Certificate| !to_revoke.contains(one) && folder.revocation_of(one).is_none();
        if folder.certificates_of(key).iter().all(has_ended) {
            return Err(format!(
                "every certificate of the key {} has expired, so verifiers refuse them already",
                key.fingerprint()
            ));
        }
    }
    let new: Vec<_> = (to_revoke.into_iter())
        .map(|one| (one.clone(), code(options.reason)))
        .collect();

    let is_listed = new.is_empty() && folder.is_crl_complete();
    if is_listed {
        eprintln!("That key is revoked already, so nothing is signed.");
    }
    let change = Change {
        new: (!is_listed).then_some(new),
        stdin_is_input: options.file.as_deref().is_some_and(is_stdin),
    };
    publish(flags, store, change, &options.list).await
}

fn key_in<'a>(folder: &Folder, subject: &'a Subject) -> Result<&'a PublicKey, String> {
    let key = subject.key();
    if *key == folder.root.key {
        return Err(
            "this is the root itself, which cannot be revoked; take it out of every trust store"
                .to_owned(),
        );
    }
    let is_other = |one: &Certificate| one.key != *key && folder.certificates.contains(one);
    if matches!(subject.form, Form::Csr(_)) && subject.beside.certificates.iter().any(is_other) {
        return Err("the issuer's status.csr and its chain are for two keys; name the one that you mean with --serial, from `kms-issuer root show`".to_owned());
    }
    if folder.certificates_of(key).is_empty() {
        return Err(format!(
            "this root has signed no certificate for the key in the file (SHA-256 {}); `kms-issuer \
             root show` lists those that it has signed, and a leaf is revoked in its cluster, with \
             `kms-issuer revoke`",
            key.fingerprint()
        ));
    }
    Ok(key)
}

fn key_with_serial(folder: &Folder, serial: Serial) -> Result<&PublicKey, String> {
    let mut all = folder.certificates.iter();
    let found = all
        .find(|one| Serial::of(one) == Some(serial))
        .map(|one| &one.key);
    found.ok_or_else(|| {
        format!("no certificate in the folder has the serial {serial}; see `kms-issuer root show`, and check that this is the newest copy")
    })
}
