//! The command line. The Go issuer's flags work, with one dash or two.

use std::ffi::OsString;
use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Parser, Subcommand};
use tracing::Level;

use crate::pki::time::parse_duration;
use crate::telemetry::logs::Format;

/// A cert-manager issuer whose CA keys never leave AWS KMS. With no subcommand, runs the controller.
#[derive(Debug, Parser)]
#[command(name = "kms-issuer", version, args_override_self = true)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The kubeconfig to use [default: KUBECONFIG, ~/.kube/config, or the pod's account]
    #[arg(long, global = true, value_name = "PATH")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use [default: its current one]
    #[arg(long, global = true, value_name = "NAME")]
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
    #[arg(long, alias = "enable-leader-election", default_value = "false", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub leader_elect: bool,
    /// The Lease's namespace [default: the pod's, or the kubeconfig's]
    #[arg(long, value_name = "NAMESPACE")]
    pub leader_election_namespace: Option<String>,
    /// Wait for a CertificateRequest to be approved
    #[arg(long, global = true, default_value = "true", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub enable_approved_check: bool,
    /// Where KMSClusterIssuers' Secrets and ConfigMaps are, and all CRLs [default: the pod's namespace, or kube-system]
    #[arg(long, global = true, value_name = "NAMESPACE")]
    pub cluster_resource_namespace: Option<String>,
    /// Watch ConfigMaps only in these namespaces, for a controller with no rights to others [default: all]
    #[arg(long, value_name = "NAMESPACE,...", value_delimiter = ',', value_parser = listed_namespace)]
    pub config_map_namespaces: Vec<String>,
    /// Let a KMSIssuer use the controller's AWS identity also for keys that no KMSKey gives to its namespace
    #[arg(long, global = true, default_value = "false", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub issuer_ambient_credentials: bool,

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
    pub local_aws_endpoint: Option<String>,

    /// debug, info, warn, error, or a verbosity above 0 for debug [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    zap_log_level: Option<Level>,
    /// json or console [default: json]
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    zap_encoder: Option<Format>,
    /// Make debug and console the defaults
    #[arg(long, default_value = "false", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    zap_devel: bool,
    /// Accepted for the Go issuer's sake, with no effect
    #[arg(long, value_name = "LEVEL")]
    zap_stacktrace_level: Option<String>,
    /// Accepted for the Go issuer's sake; times are RFC 3339
    #[arg(long, value_name = "ENCODING")]
    zap_time_encoding: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the CRDs
    Crds,
    /// Say what is wrong with the installation and how to fix it; changes nothing
    Check(super::check::Options),
    /// List the certificates that are valid now, with the CA and the root of each
    #[command(visible_alias = "certs")]
    Certificates(super::certificates::Options),
    /// Put a certificate on its issuer's CRL, and wait until that is published
    Revoke(super::revoke::Options),
}

/// None when the server is off.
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
        .filter(|name| name.chars().all(is_allowed))
        .ok_or("a namespace's name has only lower-case letters, digits and dashes")
}

fn listed_namespace(text: &str) -> Result<String, &'static str> {
    let name = namespace(text.trim()).ok().filter(|name| !name.is_empty());
    name.ok_or("write the namespaces' names with commas between them, like pki,shop")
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

fn endpoint(text: &str) -> Result<String, &'static str> {
    let url = url::Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(|_| text.to_owned())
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

/// kubectl's `-ojson`, `-o=json`, `-nshop` and `-Ao json`. No flag of the Go issuer starts like them.
fn is_short_with_value(argument: &str) -> bool {
    let name = argument.split('=').next().unwrap_or_default();
    ["-n", "-o", "-A"]
        .iter()
        .any(|short| name.starts_with(short))
        && !["-namespace", "-output"].contains(&name)
}

/// Gives Go's `-flag` a second dash, and drops a flag whose value is empty: the Go chart passes one.
pub fn normalise(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut all: Vec<OsString> = Vec::new();
    for argument in arguments {
        let text = argument.to_str().unwrap_or("not text");
        let name = text.trim_start_matches('-');
        let is_flag = name.len() < text.len()
            && name.len() > 1
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !is_short_with_value(text);
        if text.is_empty() {
            all.pop_if(|flag| {
                flag.to_str()
                    .is_some_and(|flag| flag.starts_with("--") && !flag.contains('='))
            });
        } else if !is_flag {
            all.push(argument);
        } else if name
            .split_once('=')
            .is_none_or(|(_, value)| !value.is_empty())
        {
            all.push(format!("--{name}").into());
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &[&str]) -> Result<Flags, String> {
        Flags::try_parse_from(normalise(
            ["manager"].iter().chain(line).map(OsString::from),
        ))
        .map_err(|error| error.to_string())
    }

    #[test]
    fn the_go_charts_arguments_work() {
        let flags = parse(&[
            "-metrics-bind-address=127.0.0.1:8080",
            "--health-probe-bind-address",
            ":9",
            "-leader-elect",
            "--local-aws-endpoint=",
            "-kubeconfig",
            "",
            "-enable-approved-check=f",
            "-zap-log-level=2",
            "--zap-time-encoding=iso8601",
        ])
        .unwrap();
        assert_eq!(
            flags.metrics_bind_address.0.unwrap().to_string(),
            "127.0.0.1:8080"
        );
        assert_eq!(
            flags.health_probe_bind_address.0.unwrap().to_string(),
            "[::]:9"
        );
        assert_eq!(
            (flags.leader_elect, flags.enable_approved_check),
            (true, false)
        );
        assert_eq!(flags.logging(), (Level::DEBUG, Format::Json));
        assert_eq!((flags.local_aws_endpoint, flags.kubeconfig), (None, None));
    }

    #[test]
    fn defaults_are_safe_and_the_last_value_wins() {
        let flags = parse(&["--metrics-bind-address=:1", "--metrics-addr=0"]).unwrap();
        assert_eq!(
            (
                flags.leader_elect,
                flags.enable_approved_check,
                flags.issuer_ambient_credentials
            ),
            (false, true, false)
        );
        assert_eq!(
            (flags.metrics_bind_address, flags.webhook_bind_address),
            (Address(None), Address(None))
        );
    }

    #[test]
    fn kubectls_short_flags_work_however_they_are_joined() {
        let parsed = |line: &str| {
            let words: Vec<_> = ["certificates"]
                .into_iter()
                .chain(line.split(' '))
                .collect();
            format!("{:?}", parse(&words).unwrap().command)
        };
        for (line, same_as) in [
            ("-nshop -ojson", "--namespace shop --output json"),
            ("-n=shop -o=JSON", "--namespace shop --output json"),
            (
                "-namespace shop -output=csv",
                "--namespace shop --output csv",
            ),
            ("-Ao csv", "--all-namespaces --output csv"),
        ] {
            assert_eq!(parsed(line), parsed(same_as), "{line}");
        }
    }

    #[test]
    fn a_bad_value_names_its_flag_and_the_fix() {
        for (argument, fix) in [
            ("--metrics-bind-address=8080", "like :8080"),
            ("--config-map-namespaces=pki shop", "like pki,shop"),
            ("--config-map-namespaces=pki,", "like pki,shop"),
            ("--kms-sign-rate=-1", "signatures a second"),
            ("--kms-sign-rate=NaN", "signatures a second"),
            ("--kms-timeout=5", "has no unit"),
            ("--key-check-interval=0s", "above zero"),
            ("--local-aws-endpoint=localhost:80", "like http://"),
        ] {
            let error = parse(&[argument]).unwrap_err();
            assert!(
                error.contains(fix) && error.contains(argument.split('=').next().unwrap()),
                "{argument}: {error}"
            );
        }
    }
}
