//! `kms-issuer import`: puts an existing CA's key into KMS, and prints the objects that go on with its certificate.

mod manifests;
mod source;
mod upload;

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use self::manifests::Manifests;
use self::source::{ExistingCa, Source};
use self::upload::Upload;
use super::aws_flags::AwsFlags;
use super::confirm::Confirm;
use super::flags::{self, Flags};
use super::input;
use crate::authority::key::spec::check_alias;
use crate::kms;
use crate::runtime::clock;
use crate::telemetry::text::one_line;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  # The key of a cert-manager CA issuer
  kms-issuer import secret/shop-ca -n shop --alias alias/kms-issuer/shop-ca
  # An intermediate CA in files, for the whole cluster
  kms-issuer import --cert ca.pem --key ca.key --chain root.pem --alias alias/kms-issuer/corporate --kind KMSClusterIssuer")]
pub struct Options {
    /// The Secret with the CA's tls.crt and tls.key
    #[arg(value_name = "secret/NAME", value_parser = secret_name, required_unless_present = "cert", conflicts_with_all = ["cert", "key"])]
    secret: Option<String>,
    /// In place of a Secret: the CA's certificate, and any above it
    // With no hyphens allowed, a key that was given in place of a file would be quoted in the error.
    #[arg(
        long,
        value_name = "FILE",
        requires = "key",
        allow_hyphen_values = true
    )]
    cert: Option<PathBuf>,
    /// The CA's private key, not encrypted; - is standard input
    #[arg(
        long,
        value_name = "FILE",
        requires = "cert",
        allow_hyphen_values = true
    )]
    key: Option<PathBuf>,
    /// More of an intermediate CA's chain, up to the root; may be repeated
    #[arg(long, value_name = "FILE")]
    chain: Vec<PathBuf>,
    /// The alias to give the key in KMS, such as alias/kms-issuer/shop-ca
    #[arg(long, value_name = "ALIAS", value_parser = alias)]
    alias: String,
    /// The namespace of the Secret, and of the KMSIssuer [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = flags::namespace)]
    namespace: Option<String>,
    /// The kind of issuer to print
    #[arg(
        long,
        value_name = "KIND",
        default_value = "KMSIssuer",
        ignore_case = true
    )]
    kind: IssuerKind,
    /// The issuer's name [default: the Secret's, or else the alias]
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    name: Option<String>,
    /// How to print the KMSKey and the issuer
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "yaml",
        ignore_case = true
    )]
    output: manifests::Format,
    #[command(flatten)]
    aws: AwsFlags,
    #[command(flatten)]
    confirm: Confirm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum IssuerKind {
    #[value(name = "KMSIssuer")]
    Issuer,
    #[value(name = "KMSClusterIssuer")]
    ClusterIssuer,
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let (source, namespace) = read(flags, options).await?;
    let ca = ExistingCa::checked(source, clock::now())?;
    let namespace = namespace.filter(|_| options.kind == IssuerKind::Issuer);

    let client = options.aws.kms(flags, &options.alias).await?;
    let upload = Upload::plan(&client, &options.alias, &ca).await?;
    let subject = ca.chain.certificate().subject.to_string();
    eprintln!(
        "The CA {} has a key of type {}.",
        one_line(&subject),
        ca.spec
    );
    if let Some(question) = upload.question() {
        let mut files = (options.cert.iter().chain(&options.key)).chain(&options.chain);
        let reads_stdin = files.any(|file| input::is_stdin(file));
        options.confirm.ask(&question, reads_stdin)?;
    }
    let arn = upload.finish().await?;
    eprintln!(
        "The key is in KMS as {arn}, with the alias {}.",
        options.alias
    );
    upload.sign_once(&arn).await?;

    let manifests = Manifests {
        ca: &ca,
        alias: &options.alias,
        region: kms::region_of(&arn),
        name: options.name.as_deref().or(options.secret.as_deref()),
        namespace: namespace.as_deref(),
    };
    for warning in manifests.warnings() {
        eprintln!("Warning: {}.", one_line(&warning));
    }
    let text = manifests.text(options.output)?;
    (std::io::stdout().write_all(text.as_bytes()))
        .map_err(|error| format!("cannot print the objects ({error}); run the command again"))
}

/// Also gives the namespace, which is known if the issuer needs one.
async fn read(flags: &Flags, options: &Options) -> Result<(Source, Option<String>), String> {
    let mut namespace = options.namespace.clone();
    let mut source = match (&options.secret, &options.cert, &options.key) {
        (Some(name), ..) => {
            let client = super::connect(flags).await?;
            let namespace = namespace.get_or_insert_with(|| client.default_namespace().to_owned());
            Source::of_secret(&client, namespace, name).await?
        }
        (None, Some(cert), Some(key)) => Source::of_files(cert, key)?,
        _ => return Err("name a Secret, or give --cert and --key".to_owned()),
    };
    for chain in &options.chain {
        source.add_chain(chain)?;
    }
    if namespace.is_none() && options.kind == IssuerKind::Issuer {
        let client = super::connect(flags).await.map_err(
            |_| "a KMSIssuer needs a namespace; add -n NAMESPACE, or --kind KMSClusterIssuer",
        )?;
        namespace = Some(client.default_namespace().to_owned());
    }
    Ok((source, namespace))
}

/// With kubectl's spellings of the kind.
fn secret_name(text: &str) -> Result<String, &'static str> {
    const FORM: &str = "write it as secret/NAME, and give the namespace with -n";
    let (kind, name) = text.trim().split_once('/').ok_or(FORM)?;
    match kind.to_ascii_lowercase().as_str() {
        "secret" | "secrets" => object_name(name).map_err(|_| FORM),
        _ => Err(FORM),
    }
}

fn object_name(text: &str) -> Result<String, &'static str> {
    let is_label = |label: &str| {
        flags::namespace(label).is_ok() && !label.starts_with('-') && !label.ends_with('-')
    };
    (text.len() <= manifests::LONGEST_NAME && text.split('.').all(is_label))
        .then(|| text.to_owned())
        .ok_or("write a name of lower-case letters and digits, with dashes or dots between them")
}

/// The prefix may be left out.
fn alias(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let alias = format!("alias/{}", text.strip_prefix("alias/").unwrap_or(text));
    check_alias(&alias).map(|()| alias).map_err(
        |_| "write it like alias/kms-issuer/shop-ca, with letters, digits, /, _ or -, and not alias/aws/…",
    )
}
