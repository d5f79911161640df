//! `root sign`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::bucket::Bucket;
use super::files::{Form, Signed, Subject};
use super::folder::Folder;
use super::key::RootKey;
use super::limits::LimitFlags;
use super::output::{Output, describe, warn};
use super::plan::{Asked, Plan, lifetime};
use super::store::Store;
use crate::cli::aws_flags::AwsFlags;
use crate::cli::confirm::Confirm;
use crate::cli::flags::Flags;
use crate::cli::input::is_stdin;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::constraints::NameConstraints;
use crate::pki::unsigned::{Issuer, Urls};
use crate::runtime::clock::now;
use crate::signer::entropy;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer root sign cluster.csr --dir root --permit-dns cluster.local,svc
  # Between kubectl get -o yaml and kubectl patch
  kms-issuer root sign - --dir root --yes -o patch
  # Cross-sign the next root
  kms-issuer root sign next/root.pem --dir root --max-path-len 1")]
pub struct Options {
    /// A CSR, an issuer as kubectl prints it, or a CA certificate to cross-sign; - reads standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// How long it lasts [default: 5 years, or as long as the certificate that is cross-signed]
    #[arg(long, value_name = "DURATION", value_parser = lifetime)]
    duration: Option<Duration>,
    /// End the chain at this root, though the issuer's present chain goes on to an earlier one
    #[arg(long, conflicts_with = "via")]
    direct: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    confirm: Confirm,
    #[command(flatten)]
    aws: AwsFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

pub async fn run(flags: &Flags, dir: &Path, options: &Options) -> Result<(), String> {
    let limits = options.limits.read()?;
    let subject = Subject::read(&options.file)?;
    let via = Signed::read(&options.output.via)?;
    let mut store = Store::open(dir)?;
    store.refuse_stale(&subject.beside, "the file")?;
    store.refuse_stale(&via, "--via")?;
    let asked = Asked {
        subject: &subject,
        limits,
        duration: options.duration,
        via: path_to_keep(&store.folder, &subject, &via).filter(|_| !options.direct),
    };
    let plan = Plan::new(&store.folder, &asked, now())?;
    let crl_url = store.folder.settings.crl_url.as_slice();
    let urls = Urls::new(crl_url, &[], &[]).map_err(|error| format!("root.json: {error}"))?;

    let key = RootKey::of(&store.folder, flags, &options.aws).await?;
    let bucket = Bucket::of(&store.folder.settings, flags, &options.aws).await?;
    bucket.check(&store).await?;
    key.check_can_sign().await?;
    store.check_writable()?;
    eprint!("{}", summary(&store.folder, &plan));
    plan.warnings.iter().for_each(|warning| warn(warning));
    let stdin_is_input = is_stdin(&options.file) || options.output.reads_stdin();
    options.confirm.ask("Sign it?", stdin_is_input)?;

    let issuer = Issuer {
        chain: &Chain::new(store.folder.root.clone(), Vec::new()),
        key: &key.key.signing,
        urls: &urls,
        backdate: Duration::ZERO,
    };
    let serial = entropy().map_err(|error| error.to_string())?;
    let build = || {
        plan.profile
            .intermediate(&plan.key, plan.validity, issuer, &serial)
    };
    let (certificate, signature) = key.certify(build).await?;
    store
        .folder
        .add_certificate(certificate.clone(), Some(signature), now());
    store.save()?;
    eprintln!(
        "Signed, with the serial {}.",
        hex::encode(&certificate.serial)
    );
    store.remind_to_commit();

    let chain: Vec<_> = plan.above.extended(certificate).iter().cloned().collect();
    let earlier_crls = match (asked.via, &via.crls[..]) {
        (Some(_), []) => &subject.beside.crls[..],
        (_, given) => given,
    };
    options
        .output
        .print(&store.folder, Some(&chain), earlier_crls)
}

/// A renewal keeps an issuer's path to an earlier root, since some clients may trust only that one.
fn path_to_keep<'a>(
    folder: &Folder,
    subject: &'a Subject,
    via: &'a Signed,
) -> Option<&'a [Certificate]> {
    let present = &subject.beside.certificates;
    let is_cross = |one: &Certificate| !one.is_root() && one.is_same_ca(&folder.root);
    if !via.certificates.is_empty() {
        Some(&via.certificates)
    } else if matches!(subject.form, Form::Csr(_)) && present.iter().any(is_cross) {
        Some(present)
    } else {
        None
    }
}

fn summary(folder: &Folder, plan: &Plan) -> String {
    let constraints = plan.limits.name_constraints.as_ref();
    let [permitted, excluded] = constraints
        .map(NameConstraints::describe)
        .unwrap_or_default();
    let permitted = match permitted.is_empty() {
        true => "any name".to_owned(),
        false => format!("{}, and any name of another kind", permitted.join(", ")),
    };
    let mut fields = vec![
        ("Subject", plan.profile.subject().to_string()),
        ("Key SHA-256", plan.key.fingerprint().to_string()),
        ("Signed by", folder.root.subject.to_string()),
        ("Expires", plan.validity.not_after.to_string()),
        (
            "Path length",
            plan.limits.path_len.unwrap_or_default().to_string(),
        ),
        ("Permitted", permitted),
    ];
    if !excluded.is_empty() {
        fields.push(("Excluded", excluded.join(", ")));
    }
    if let Some(url) = &folder.settings.crl_url {
        fields.push(("CRL URL", url.clone()));
    }
    if *plan.above.root() != folder.root {
        fields.push(("Chains to", plan.above.root().subject.to_string()));
    }
    describe("To sign, as a CA:", &fields)
}
