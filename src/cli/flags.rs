//! The command line. The controller's flags take one dash or two, as the Go issuer's did.

use std::ffi::OsString;
use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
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
    #[arg(long, alias = "enable-leader-election", default_value = "false", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub leader_elect: bool,
    /// The Lease's namespace [default: the pod's, or the kubeconfig's]
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    pub leader_election_namespace: Option<String>,
    /// Wait for a CertificateRequest to be approved
    #[arg(long, global = true, default_value = "true", value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub enable_approved_check: bool,
    /// Where KMSClusterIssuers' Secrets and ConfigMaps are, and all CRLs [default: the pod's namespace, or kube-system]
    #[arg(long, global = true, value_name = "NAMESPACE", value_parser = namespace)]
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
    local_aws_endpoint: Option<String>,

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
        .filter(|name| !name.is_empty() && name.chars().all(is_allowed))
        .ok_or("write a namespace's name, which has lower-case letters, digits and dashes")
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

/// Gives Go's `-flag` a second dash, on a line that runs the controller. A subcommand's line is
/// left as it is, since `-fcert.pem` is a short flag with its value there.
pub fn with_two_dashes(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let all: Vec<_> = arguments.into_iter().collect();
    let mut words = all.iter().skip(1).filter_map(|argument| argument.to_str());
    if words.any(Command::has_subcommand) {
        return all;
    }
    let is_go_flag = |text: &&str| {
        let name = text.strip_prefix('-').unwrap_or_default();
        name.len() > 1 && name.starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let respell = |argument: OsString| match argument.to_str().filter(is_go_flag) {
        Some(flag) => format!("-{flag}").into(),
        None => argument,
    };
    all.into_iter().map(respell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &[&str]) -> Result<Flags, String> {
        Flags::try_parse_from(with_two_dashes(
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
        assert_eq!(flags.local_aws_endpoint(), None);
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
            ("-Ao csv", "--all-namespaces --output csv"),
        ] {
            assert_eq!(parsed(line), parsed(same_as), "{line}");
        }
    }

    #[test]
    fn an_empty_value_never_turns_a_flag_off() {
        for line in [
            &["--leader-elect", ""][..],
            &["--leader-elect="],
            &["--cluster-resource-namespace="],
            &["revoke", "--serial=1", "--dry-run", ""],
            &["revoke", "--serial=1", "--dry-run="],
            &["revoke", "--serial=1", "-n", ""],
            &["revoke", "--serial=1", "--context", ""],
            &["revoke", "--serial=1", "--kubeconfig="],
            &["revoke", "--serial=1", "--issuer="],
        ] {
            assert!(parse(line).is_err(), "{line:?}");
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
