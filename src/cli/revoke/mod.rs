//! `kms-issuer revoke`: finds a certificate's issuer and serial, creates its KMSRevocation, and
//! waits until the CRL lists it.

mod advice;
mod found;
mod manifest;
mod revocation;
mod search;
mod signer;
mod subject;
mod submit;
mod target;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{ArgPredicate, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use futures::{StreamExt, stream};
use strum::VariantArray;

use self::found::VisibleObjects;
use self::manifest::Format;
use self::revocation::{IssuerNamespaces, Revocation};
use self::search::Search;
use self::target::{Named, Target};
use super::certificates::IssuerFilter;
use super::flags::{Flags, interval, namespace};
use crate::api::revocation::RevocationReason;
use crate::pki::key::Fingerprint;
use crate::pki::serial::Serial;
use crate::telemetry::text::one_line;

/// Each asks the API server ten times a second.
const WAITS_AT_ONCE: usize = 16;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("target").required(true).args(["name", "serial", "file", "key_sha256"])))]
pub struct Options {
    /// certificate/NAME or certificaterequest/NAME; for an intermediate, kmsissuer/NAME or kmsclusterissuer/NAME
    #[arg(value_name = "KIND/NAME")]
    name: Option<Named>,
    /// The certificate's serial number, in hex
    #[arg(long, value_name = "HEX")]
    serial: Option<Serial>,
    /// A file with the certificate, as PEM or DER; - reads standard input
    #[arg(short, long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Each valid certificate of this leaked key: the SHA-256 of its public key in DER. The reason is then keyCompromise, unless you give another
    #[arg(long, value_name = "HEX", value_parser = key_sha256)]
    key_sha256: Option<Fingerprint>,
    /// The namespace [default: the kubeconfig's; for --serial, --file and --key-sha256, all that you may see]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = namespace)]
    namespace: Option<String>,
    /// Look for --serial, --file or --key-sha256 in every namespace, and fail if that is not allowed
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "name"])]
    all_namespaces: bool,
    /// The issuer that signed it: NAME, kmsissuer/NAME or kmsclusterissuer/NAME [default: found from the certificate]
    #[arg(long, value_name = "ISSUER", value_parser = IssuerFilter::parse)]
    issuer: Option<IssuerFilter>,
    /// Why. After keyCompromise or cACompromise, the key is not certified again
    #[arg(long, default_value = "unspecified", default_value_if("key_sha256", ArgPredicate::IsPresent, "keyCompromise"), ignore_case = true, value_parser = reasons())]
    reason: RevocationReason,
    /// Say that it is a CA's certificate, whose revocation ends every certificate under it
    #[arg(long)]
    ca: bool,
    /// Revoke a serial that neither the record nor the cluster knows
    #[arg(long, requires = "serial")]
    force: bool,
    /// Create nothing, and say what a real run would do; with -o yaml, print the KMSRevocation for git
    #[arg(long, value_name = "client", num_args = 0..=1, require_equals = true, default_missing_value = "client", value_parser = ["client"], hide_possible_values = true)]
    dry_run: Option<String>,
    /// Print the KMSRevocation in this format
    #[arg(short, long, ignore_case = true)]
    output: Option<Format>,
    /// How long to wait for the CRL
    #[arg(long, default_value = "60s", value_name = "DURATION", value_parser = interval)]
    timeout: Duration,
}

pub fn reasons() -> impl TypedValueParser<Value = RevocationReason> {
    let all = RevocationReason::VARIANTS;
    PossibleValuesParser::new(all.iter().map(|reason| reason.name())).map(|text| {
        let is_it = |reason: &RevocationReason| reason.name().eq_ignore_ascii_case(&text);
        all.iter().copied().find(is_it).unwrap_or_default()
    })
}

fn key_sha256(text: &str) -> Result<Fingerprint, &'static str> {
    (text.parse())
        .map_err(|_| "write it as 64 hex digits, as `kms-issuer history -o json` shows keySHA256")
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    revoke(flags, options)
        .await
        .map_err(|error| one_line(&error))
}

/// One certificate that cannot be revoked does not spare the others.
async fn revoke(flags: &Flags, options: &Options) -> Result<(), String> {
    let target = Target::of(options)?;
    let record = flags.records_to_read()?;
    let client = &super::connect(flags).await?;
    let visible = Arc::new(VisibleObjects::for_user(client, options).await?);
    let search = Search {
        client,
        flags,
        options,
        visible,
        record,
    };
    let found = search.run(target).await?;

    let (mut prepared, mut homes, mut failures) = (Vec::new(), IssuerNamespaces::new(), Vec::new());
    for to_revoke in &found {
        match Revocation::prepare(client, flags, options, to_revoke, &mut homes).await {
            Ok(revocation) => prepared.push(revocation),
            Err(why) => failures.push((to_revoke.serial, why)),
        }
    }
    announce(client, flags, options, &prepared).await;

    // All are created before any is waited for, so that one CRL lists them.
    let mut submitted = Vec::new();
    for revocation in &prepared {
        match revocation.submit(client, options).await {
            Ok(()) => submitted.push(revocation),
            Err(why) => failures.push((revocation.manifest.serial, why)),
        }
    }
    let finished = stream::iter(&submitted).map(|one| one.finish(client, options));
    let finished: Vec<_> = finished.buffered(WAITS_AT_ONCE).collect().await;
    let (mut lines, mut for_git) = (Vec::new(), Vec::new());
    for (revocation, outcome) in submitted.iter().zip(finished) {
        match outcome {
            Ok(line) => {
                lines.push(line);
                for_git.push(&revocation.for_git);
            }
            Err(why) => failures.push((revocation.manifest.serial, why)),
        }
    }
    if !lines.is_empty() {
        let text =
            (options.output).map_or_else(|| lines.join("\n"), |format| format.text(&for_git));
        writeln!(std::io::stdout(), "{text}").map_err(|error| format!("cannot print: {error}"))?;
    }
    report(failures, found.len())
}

/// Says what is about to be revoked, and what that leaves to do.
async fn announce(client: &kube::Client, flags: &Flags, options: &Options, all: &[Revocation<'_>]) {
    all.iter().for_each(|one| eprintln!("{}", one.describe()));
    let Some(first) = all.first() else { return };
    let covered = all.iter().map(|one| one.manifest.serial).collect();
    let mut warnings =
        advice::warnings(client, first.to_revoke, &first.manifest, &covered, flags).await;
    if options.output.is_some() {
        let limited = |one: &Revocation<'_>| advice::for_git(&one.for_git, one.home.as_deref());
        warnings.extend(all.iter().find_map(limited));
    }
    for warning in warnings {
        eprintln!("Warning: {}", one_line(&warning));
    }
}

fn report(mut failures: Vec<(Serial, String)>, count: usize) -> Result<(), String> {
    if count == 1 || failures.is_empty() {
        return failures.pop().map_or(Ok(()), |(_, why)| Err(why));
    }
    for (serial, why) in &failures {
        eprintln!("Not revoked: the serial {serial}: {}", one_line(why));
    }
    Err(format!(
        "{} of {count} certificates are not revoked",
        failures.len()
    ))
}
