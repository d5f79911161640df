//! The flags of the controller, some of which every subcommand has too. They take one dash or two, as the Go issuer's did.

use std::ffi::OsString;
use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use clap::{Arg, ArgAction, Parser};
use tracing::Level;

use crate::pki::time::parse_duration;
use crate::s3::Location;
use crate::telemetry::logs::Format;

/// Stands for `--record-url` in the commands that read the record.
pub const RECORD_VARIABLE: &str = "KMS_ISSUER_RECORD_URL";

// What the controller and every subcommand may be given. A doc comment here would replace the help's first line.
#[derive(Debug, Parser)]
#[command(args_override_self = true)]
pub struct Flags {
    /// The kubeconfig to use [default: KUBECONFIG, ~/.kube/config, or the pod's account]
    #[arg(long, global = true, value_name = "PATH")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use [default: its current one]
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub context: Option<String>,
    /// Where to serve /metrics; 0 turns it off
    #[arg(long, alias = "metrics-addr", default_value = ":8080", value_name = "ADDRESS", value_parser = address)]
    pub metrics_bind_address: Address,
    /// Where to serve /healthz and /readyz; 0 turns them off
    #[arg(long, default_value = ":8081", value_name = "ADDRESS", value_parser = address)]
    pub health_probe_bind_address: Address,
    /// Where to serve the Consul webhook, at /mutate-consul; 0 turns it off
    #[arg(long, default_value = "0", value_name = "ADDRESS", value_parser = address)]
    pub webhook_bind_address: Address,
    /// Where to serve CRLs and public trust bundles, over plain HTTP; 0 turns it off
    #[arg(long, default_value = "0", value_name = "ADDRESS", value_parser = address)]
    pub public_bind_address: Address,
    /// The folder with the webhook's tls.crt and tls.key
    #[arg(
        long,
        default_value = "/tmp/k8s-webhook-server/serving-certs",
        value_name = "PATH"
    )]
    pub webhook_cert_dir: PathBuf,

    /// Sign only while holding a Lease, so that several replicas can run
    #[arg(
        long,
        alias = "enable-leader-election",
        default_value = "false",
        go_boolean()
    )]
    pub leader_elect: bool,
    /// The Lease's namespace [default: the pod's, or the kubeconfig's]
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    pub leader_election_namespace: Option<String>,
    /// Wait for a CertificateRequest to be approved
    #[arg(long, global = true, default_value = "true", go_boolean())]
    pub enable_approved_check: bool,
    /// Where KMSClusterIssuers' Secrets and ConfigMaps are, and all CRLs [default: the pod's namespace, or kube-system]
    #[arg(long, global = true, value_name = "NAMESPACE", value_parser = namespace)]
    pub cluster_resource_namespace: Option<String>,
    /// Watch ConfigMaps only in these namespaces, for a controller with no rights to others [default: all]
    #[arg(long, value_name = "NAMESPACE,...", value_delimiter = ',', value_parser = listed_namespace)]
    pub config_map_namespaces: Vec<String>,
    /// Let a KMSIssuer use the controller's AWS identity also for keys that no KMSKey gives to its namespace
    #[arg(long, global = true, default_value = "false", go_boolean())]
    pub issuer_ambient_credentials: bool,
    /// Where the record of all that is signed or revoked is kept; repeat it for further buckets
    #[arg(
        long,
        global = true,
        value_name = "s3://BUCKET/PREFIX",
        value_delimiter = ','
    )]
    pub record_url: Vec<Location>,
    /// This cluster's name in the record
    #[arg(long, global = true, value_name = "NAME", value_parser = cluster_name)]
    pub cluster_name: Option<String>,

    /// The most signatures a second, across all issuers; 0 leaves it to KMS's throttling
    #[arg(long, default_value = "0", value_name = "RATE", value_parser = rate)]
    pub kms_sign_rate: f64,
    /// How long to wait for one KMS call
    #[arg(long, global = true, default_value = "5s", value_name = "DURATION", value_parser = interval)]
    pub kms_timeout: Duration,
    /// How often a healthy issuer or KMSKey looks for a moved alias or a disabled key
    #[arg(long, default_value = "5m", value_name = "DURATION", value_parser = interval)]
    pub key_check_interval: Duration,
    /// How long to look for a key whose CreateKey got no answer, before making another
    #[arg(long, default_value = "3m", value_name = "DURATION", value_parser = interval)]
    pub kms_settle_time: Duration,
    /// A stand-in for AWS, reached in eu-west-1 with dummy credentials
    #[arg(long, global = true, value_name = "URL", value_parser = endpoint)]
    local_aws_endpoint: Option<String>,

    /// debug, info, warn, error, or a verbosity above 0 for debug [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    zap_log_level: Option<Level>,
    /// json or console [default: json]
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    zap_encoder: Option<Format>,
    /// Make debug and console the defaults
    #[arg(long, default_value = "false", go_boolean())]
    zap_devel: bool,
    /// Accepted for the Go issuer's sake, with no effect
    #[arg(long, value_name = "LEVEL")]
    zap_stacktrace_level: Option<String>,
    /// Accepted for the Go issuer's sake; times are RFC 3339
    #[arg(long, value_name = "ENCODING")]
    zap_time_encoding: Option<String>,
}

trait GoBoolean {
    /// Reads the flag as Go does: `--flag` alone is true, and a value must follow `=`.
    fn go_boolean(self) -> Self;
}

impl GoBoolean for Arg {
    fn go_boolean(self) -> Self {
        self.value_name("BOOL")
            .action(ArgAction::Set)
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(BoolishValueParser::new())
            .hide_possible_values(true)
    }
}

/// Where a server listens. None when it is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub Option<SocketAddr>);

fn address(text: &str) -> Result<Address, &'static str> {
    let found = match text.strip_prefix(':').map(str::parse) {
        _ if text == "0" => return Ok(Address(None)),
        Some(Ok(port)) => Some(SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), port)),
        _ => text.to_socket_addrs().ok().and_then(|mut all| all.next()),
    };
    found
        .map(|found| Address(Some(found)))
        .ok_or("write it like :8080 or 127.0.0.1:8080, or 0 for off")
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    Some(text.to_owned())
        .filter(|name| !name.is_empty() && name.chars().all(is_allowed))
        .ok_or("write a namespace's name, which has lower-case letters, digits and dashes")
}

/// It becomes part of the names of the record's objects.
pub fn cluster_name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    Some(text.trim().to_owned())
        .filter(|name| (1..=100).contains(&name.len()) && name.chars().all(is_allowed))
        .ok_or("write up to 100 letters, digits, dots, dashes and underscores, like prod-eu-1")
}

fn listed_namespace(text: &str) -> Result<String, &'static str> {
    namespace(text.trim())
        .map_err(|_| "write the namespaces' names with commas between them, like pki,shop")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let is_usable = |rate: &f64| *rate == 0.0 || (0.001..=1e9).contains(rate);
    text.parse()
        .ok()
        .filter(is_usable)
        .ok_or("write a number of signatures a second, such as 100, or 0 for no cap")
}

pub fn interval(text: &str) -> Result<Duration, String> {
    let duration = parse_duration(text).map_err(|error| error.to_string())?;
    if duration.is_zero() {
        Err("it must be above zero, such as 30s".to_owned())
    } else {
        Ok(duration)
    }
}

/// It may be empty, since the Go issuer's chart passes that for none.
fn endpoint(text: &str) -> Result<String, &'static str> {
    let is_http = url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    (is_http || text.is_empty())
        .then(|| text.to_owned())
        .ok_or("write it like http://127.0.0.1:8080")
}

fn level(text: &str) -> Result<Level, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "debug" => Ok(Level::DEBUG),
        "info" | "0" => Ok(Level::INFO),
        "warn" => Ok(Level::WARN),
        "error" | "panic" => Ok(Level::ERROR),
        other => other
            .parse::<u8>()
            .map(|_| Level::DEBUG)
            .map_err(|_| "use debug, info, warn, error or a number"),
    }
}

fn format(text: &str) -> Result<Format, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "json" => Ok(Format::Json),
        "console" => Ok(Format::Text),
        _ => Err("use json or console"),
    }
}

impl Flags {
    pub fn local_aws_endpoint(&self) -> Option<String> {
        self.local_aws_endpoint
            .clone()
            .filter(|url| !url.is_empty())
    }

    /// Empty if neither the flag nor the variable names one.
    pub fn records_to_read(&self) -> Result<Vec<Location>, String> {
        if !self.record_url.is_empty() {
            return Ok(self.record_url.clone());
        }
        let text = std::env::var_os(RECORD_VARIABLE).unwrap_or_default();
        let text = text.to_string_lossy();
        let urls = text.split([',', ' ', '\t', '\r', '\n']);
        let parse = |url: &str| {
            let location = url.parse();
            location.map_err(|error| format!("{RECORD_VARIABLE} has {url:?}, and {error}"))
        };
        urls.filter(|url| !url.is_empty()).map(parse).collect()
    }

    pub fn logging(&self) -> (Level, Format) {
        let (level, format) = if self.zap_devel {
            (Level::DEBUG, Format::Text)
        } else {
            (Level::INFO, Format::Json)
        };
        (
            self.zap_log_level.unwrap_or(level),
            self.zap_encoder.unwrap_or(format),
        )
    }
}

/// Gives Go's `-flag` a second dash. Only for the controller's line: in a subcommand's, `-fcert.pem`
/// is a short flag with its value.
pub fn with_two_dashes(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let is_go_flag = |text: &&str| {
        let name = text.strip_prefix('-').unwrap_or_default();
        name.len() > 1 && name.starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let respell = |argument: OsString| match argument.to_str().filter(is_go_flag) {
        Some(flag) => format!("-{flag}").into(),
        None => argument,
    };
    arguments.into_iter().map(respell).collect()
}
