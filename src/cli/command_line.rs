//! The subcommands, and how a command line is read. Each subcommand's own flags are beside its code.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use super::flags::{Flags, with_two_dashes};
use super::{certificates, check, help, history, import, in_pod, revoke, root, status};

/// A cert-manager issuer whose CA keys never leave AWS KMS. With no subcommand, runs the controller.
#[derive(Debug, Parser)]
#[command(name = "kms-issuer", version, args_override_self = true)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten, next_help_heading = "The controller's options")]
    pub flags: Flags,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show each CA's health, and what ends next; exits with 1 if a CA is unhealthy, and 2 if it cannot tell
    Status(status::Options),
    /// Say what is wrong with the installation, a namespace or a Certificate, and how to fix it; changes nothing
    Check(check::Options),
    /// List the certificates that are valid now, with the CA and the root of each
    #[command(visible_alias = "certs")]
    Certificates(certificates::Options),
    /// List every certificate in the record, or the signatures that it does not explain
    History(history::Options),
    /// Put a certificate on its issuer's CRL, and wait until that is published
    #[command(after_help = "Examples:
  kms-issuer revoke certificate/web -n shop --reason keyCompromise
  kms-issuer revoke --file leaked.pem --dry-run")]
    Revoke(revoke::Options),
    /// Keep a root CA outside every cluster: make it, sign intermediates and revoke them
    Root(root::Options),
    /// Put an existing CA's key into KMS, and print an issuer that keeps its certificate
    Import(import::Options),
    /// Print the CRDs
    #[command(after_help = "Examples:
  kms-issuer crds | kubectl apply --server-side --force-conflicts -f -")]
    Crds,
    /// Print a script with which a shell completes commands and flags
    #[command(after_help = "Examples:
  source <(kms-issuer completion bash)
  kms-issuer completion fish >~/.config/fish/completions/kms-issuer.fish")]
    Completion {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

impl CommandLine {
    pub fn described() -> clap::Command {
        help::tidied(Self::command())
    }

    /// In the controller's container, a subcommand gets the controller's flags too. Its own win.
    pub fn of_this_process() -> Self {
        let own = respelled(std::env::args_os());
        let described = match own.first().is_some_and(|program| help::is_plugin(program)) {
            true => help::as_plugin(Self::described()),
            false => Self::described(),
        };
        let line = Self::from_arg_matches(&described.get_matches_from(&own));
        let line = line.unwrap_or_else(|error| error.exit());
        let controller = line
            .command
            .as_ref()
            .and_then(|_| in_pod::controller_arguments());
        controller
            .and_then(|controller| Self::joined(controller, &own))
            .unwrap_or(line)
    }

    fn joined(controller: Vec<OsString>, own: &[OsString]) -> Option<Self> {
        Self::try_parse_from(controller.iter().chain(own.iter().skip(1))).ok()
    }
}

fn respelled(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let all: Vec<_> = arguments.into_iter().collect();
    let mut words = all.iter().skip(1).filter_map(|argument| argument.to_str());
    // Unlike `has_subcommand`, this knows the aliases.
    let whole = CommandLine::command();
    match words.any(|word| whole.find_subcommand(word).is_some()) {
        true => with_namespace_after_command(all),
        false => with_two_dashes(all),
    }
}

/// kubectl also takes `-n` and `-A` before the command.
fn with_namespace_after_command(mut all: Vec<OsString>) -> Vec<OsString> {
    let length = match all.get(1).and_then(|first| first.to_str()) {
        Some("-n" | "--namespace") => 2,
        Some("-A" | "--all-namespaces") => 1,
        Some(joined) if joined.starts_with("-n") || joined.starts_with("--namespace=") => 1,
        _ => return all,
    };
    if let Some(up_to_command) = all.get_mut(1..length + 2) {
        up_to_command.rotate_right(1);
    }
    all
}

#[cfg(test)]
mod reference;

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;
    use crate::cli::flags::Address;
    use crate::cli::in_pod::of_controller;
    use crate::telemetry::logs::Format;

    fn parse(line: &[&str]) -> Result<CommandLine, String> {
        CommandLine::try_parse_from(respelled(
            ["manager"].iter().chain(line).map(OsString::from),
        ))
        .map_err(|error| error.to_string())
    }

    #[test]
    fn the_go_charts_arguments_work() {
        let CommandLine { flags, .. } = parse(&[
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
        let CommandLine { flags, .. } =
            parse(&["--metrics-bind-address=:1", "--metrics-addr=0"]).unwrap();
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
    fn the_namespace_may_come_before_the_command() {
        let parsed = |line: &str| {
            let words: Vec<_> = line.split(' ').collect();
            format!("{:?}", parse(&words).unwrap().command)
        };
        for (line, same_as) in [
            ("-n shop check cert/web", "check cert/web -n shop"),
            ("-n status check", "check -n status"),
            ("--namespace=shop status", "status -n shop"),
            ("-A certs -o json", "certs -A -o json"),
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
            ("--record-url=pki/record", "like s3://"),
            ("--cluster-name=a/b", "like prod-eu-1"),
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

    const CONTROLLER: &[u8] = b"/kms-issuer\0-leader-elect\0--cluster-resource-namespace=home\0\
        --enable-approved-check=false\0--local-aws-endpoint\0http://127.0.0.1:1\0";

    fn run(line: &str) -> CommandLine {
        let own: Vec<_> = line.split(' ').map(OsString::from).collect();
        CommandLine::joined(of_controller(CONTROLLER).unwrap(), &own).unwrap()
    }

    #[test]
    fn a_subcommand_gets_the_controllers_flags() {
        let CommandLine { command, flags } = run("/kms-issuer check");
        assert!(command.is_some() && flags.leader_elect && !flags.enable_approved_check);
        assert_eq!(flags.cluster_resource_namespace.as_deref(), Some("home"));
        assert_eq!(flags.local_aws_endpoint().unwrap(), "http://127.0.0.1:1");
    }

    #[test]
    fn its_own_flags_win_on_either_side_of_its_name() {
        for line in [
            "/kms-issuer check --cluster-resource-namespace=mine",
            "/kms-issuer --cluster-resource-namespace mine check",
        ] {
            let namespace = run(line).flags.cluster_resource_namespace;
            assert_eq!(namespace.unwrap(), "mine", "{line}");
        }
    }

    #[test]
    fn a_container_that_runs_a_subcommand_has_no_controller() {
        assert_eq!(of_controller(b"/kms-issuer\0check\0"), None);
        assert_eq!(of_controller(b""), None);
    }
}
