//! `kms-issuer revoke`: finds a certificate's issuer and serial, creates its KMSRevocation, and
//! waits until the CRL lists it.

mod advice;
mod found;
mod manifest;
mod signer;
mod subject;
mod submit;
mod target;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use strum::VariantArray;

use self::found::FoundCertificate;
use self::manifest::{Format, Manifest};
use self::signer::Signer;
use self::target::{Named, Target};
use super::certificates::IssuerFilter;
use super::flags::{Flags, interval, namespace};
use super::published::Published;
use crate::api::revocation::{LONGEST_CERTIFICATE, RevocationReason};
use crate::authority::ledger::is_compromise;
use crate::authority::revocation::check::code;
use crate::pki::certificate::Certificate;
use crate::pki::serial::Serial;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("target").required(true).args(["name", "serial", "file"])))]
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
    /// The namespace [default: the kubeconfig's; for --serial and --file, all that you may see]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = namespace)]
    namespace: Option<String>,
    /// Look for --serial or --file in every namespace, and fail if that is not allowed
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "name"])]
    all_namespaces: bool,
    /// The issuer that signed it: NAME, kmsissuer/NAME or kmsclusterissuer/NAME [default: found from the certificate]
    #[arg(long, value_name = "ISSUER", value_parser = IssuerFilter::parse)]
    issuer: Option<IssuerFilter>,
    /// Why. After keyCompromise or cACompromise, the key is not certified again
    #[arg(long, default_value = "unspecified", ignore_case = true, value_parser = reasons())]
    reason: RevocationReason,
    /// Say that it is a CA's certificate, whose revocation ends every certificate under it
    #[arg(long)]
    ca: bool,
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

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    revoke(flags, options)
        .await
        .map_err(|error| one_line(&error))
}

async fn revoke(flags: &Flags, options: &Options) -> Result<(), String> {
    let target = Target::of(options)?;
    let client = super::connect(flags).await?;
    let to_revoke = FoundCertificate::of(&client, target, options).await?;
    if let Some(certificate) = &to_revoke.certificate {
        subject::refuse_root(certificate)?;
    }
    let signer = signer::find(&to_revoke, options.issuer.as_ref())?;
    let certificate = signer.certificate(&to_revoke);
    if let Some(certificate) = certificate {
        subject::check(certificate, options, now())?;
    }
    let home = home(&client, &signer, flags).await;
    let mut manifest = Manifest {
        namespace: namespace_for(&to_revoke, &signer, home.as_deref(), options),
        issuer: signer.id.clone(),
        serial: to_revoke.serial,
        certificate: certificate
            .filter(|one| is_given_whole(one, &to_revoke, &signer, options))
            .cloned(),
        reason: options.reason,
        has_second_name: false,
    };
    let mut for_git = for_git(&manifest, home.as_deref(), options);
    submit::choose_name(&client, &mut for_git).await;
    match options.dry_run.is_some() && options.output.is_some() {
        true => manifest = for_git.clone(),
        false => submit::choose_name(&client, &mut manifest).await,
    }
    eprintln!("{}", subject::describe(certificate, manifest.serial));
    if manifest.certificate.as_ref().is_some_and(|one| one.is_ca) {
        eprintln!("Each other certificate that this cluster has of that key is revoked with it.");
    }
    let mut warnings = advice::warnings(&client, &to_revoke, &manifest, flags).await;
    warnings.extend(
        options
            .output
            .and_then(|_| advice::for_git(&for_git, home.as_deref())),
    );
    for warning in warnings {
        eprintln!("Warning: {}", one_line(&warning));
    }

    let (id, serial, issuer) = (manifest.id(), manifest.serial, &manifest.issuer);
    let mut outcome = if options.dry_run.is_some() {
        signer.check_namespace(&to_revoke, &manifest.namespace, home.as_deref())?;
        match submit::try_out(&client, &manifest).await {
            // Whoever applies the printed object has rights of their own.
            Err(refusal) if refusal.is_forbidden && options.output.is_some() => {
                eprintln!("Warning: {}", one_line(&refusal.message));
            }
            tried => tried.map_err(|refusal| refusal.message)?,
        }
        format!("{id} would revoke the serial {serial} at {issuer} (dry run).")
    } else {
        submit::create(&client, &manifest).await?;
        eprintln!("Waiting for {id}.");
        submit::wait(&client, &id, options.timeout).await?;
        format!("Revoked: the CRL of {issuer} lists the serial {serial}.")
    };
    if certificate.is_none() {
        outcome +=
            " No certificate that you can see has this serial, so check that it is the right one.";
    }
    let text = options
        .output
        .map_or(outcome, |format| for_git.text(format));
    writeln!(std::io::stdout(), "{text}").map_err(|error| format!("cannot print: {error}"))
}

/// Whether the KMSRevocation holds the certificate, and not only its serial.
fn is_given_whole(
    certificate: &Certificate,
    to_revoke: &FoundCertificate,
    signer: &Signer,
    options: &Options,
) -> bool {
    // Anyone can store a certificate with some serial, so only its CA's signature tells.
    let is_genuine = to_revoke.certificate.is_some() || signer.ca.is_some();
    // The serial of a certificate from before a CA's renewal does not stand for its key.
    let is_earlier_ca =
        certificate.is_ca && options.serial.is_some() && !to_revoke.is_of_an_issuer();
    let spares_key = is_earlier_ca && !is_compromise(code(options.reason));
    is_genuine && !spares_key && certificate.to_pem().len() <= LONGEST_CERTIFICATE
}

/// In the issuer's own namespace, which every cluster has, unless the user chose another.
fn for_git(manifest: &Manifest, home: Option<&str>, options: &Options) -> Manifest {
    let is_chosen = options.namespace.is_some() && options.name.is_none();
    let namespace = home.filter(|_| !is_chosen).unwrap_or(&manifest.namespace);
    Manifest {
        namespace: namespace.to_owned(),
        ..manifest.clone()
    }
}

/// The namespace in which a KMSRevocation may name any serial of this issuer, if the user can learn it.
async fn home(client: &kube::Client, signer: &Signer, flags: &Flags) -> Option<String> {
    let named = signer.id.namespace.as_deref();
    if let Some(namespace) = named.or(flags.cluster_resource_namespace.as_deref()) {
        return Some(namespace.to_owned());
    }
    // The CA's CRL is stored in the cluster resource namespace.
    let published = Published::read(client, None).await.ok()?;
    let stored: Vec<_> = published.of(signer.ca.as_ref()?).collect();
    match stored[..] {
        [only] => Some(only.namespace.clone()),
        _ => None,
    }
}

/// Where a KMSRevocation has the right to name this serial. If that is not known, the controller's refusal says.
fn namespace_for(
    to_revoke: &FoundCertificate,
    signer: &Signer,
    home: Option<&str>,
    options: &Options,
) -> String {
    let asked_for = options
        .namespace
        .as_deref()
        .filter(|_| options.name.is_none());
    let known = signer.id.namespace.as_deref().or(asked_for);
    let known = known.or_else(|| to_revoke.recipient(signer.ca.as_ref()?));
    known.or(home).unwrap_or(&to_revoke.namespace).to_owned()
}
