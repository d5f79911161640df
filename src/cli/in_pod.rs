//! Gives a subcommand that `kubectl exec` starts the flags of the controller in the same container.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use clap::Parser;

use super::flags::{Flags, with_two_dashes};

/// This process's flags. A subcommand's come after the controller's, and so win over them.
pub fn flags() -> Flags {
    let own = with_two_dashes(std::env::args_os());
    let flags = Flags::parse_from(&own);
    let controller = flags.command.as_ref().and_then(|_| controller_arguments());
    controller
        .and_then(|controller| joined(controller, &own))
        .unwrap_or(flags)
}

pub fn is_beside_controller() -> bool {
    controller_arguments().is_some()
}

/// Only process 1 counts: another on this machine may serve another cluster.
fn controller_arguments() -> Option<Vec<OsString>> {
    let program = |process: &str| std::fs::read_link(format!("/proc/{process}/exe")).ok();
    if program("1")? != program("self")? {
        return None;
    }
    of_controller(&std::fs::read("/proc/1/cmdline").ok()?)
}

/// None if that command line runs a subcommand. Each of its arguments ends with a zero byte.
fn of_controller(command_line: &[u8]) -> Option<Vec<OsString>> {
    let arguments = command_line.strip_suffix(&[0])?.split(|byte| *byte == 0);
    let arguments = with_two_dashes(arguments.map(|bytes| OsStr::from_bytes(bytes).to_owned()));
    let flags = Flags::try_parse_from(&arguments).ok()?;
    flags.command.is_none().then_some(arguments)
}

fn joined(controller: Vec<OsString>, own: &[OsString]) -> Option<Flags> {
    Flags::try_parse_from(controller.iter().chain(own.iter().skip(1))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONTROLLER: &[u8] = b"/kms-issuer\0-leader-elect\0--cluster-resource-namespace=home\0\
        --enable-approved-check=false\0--local-aws-endpoint\0http://127.0.0.1:1\0";

    fn run(line: &str) -> Flags {
        let own: Vec<_> = line.split(' ').map(OsString::from).collect();
        joined(of_controller(CONTROLLER).unwrap(), &own).unwrap()
    }

    #[test]
    fn a_subcommand_gets_the_controllers_flags() {
        let flags = run("/kms-issuer check");
        assert!(flags.command.is_some() && flags.leader_elect && !flags.enable_approved_check);
        assert_eq!(flags.cluster_resource_namespace.as_deref(), Some("home"));
        assert_eq!(flags.local_aws_endpoint().unwrap(), "http://127.0.0.1:1");
    }

    #[test]
    fn its_own_flags_win_on_either_side_of_its_name() {
        for line in [
            "/kms-issuer check --cluster-resource-namespace=mine",
            "/kms-issuer --cluster-resource-namespace mine check",
        ] {
            let namespace = run(line).cluster_resource_namespace;
            assert_eq!(namespace.unwrap(), "mine", "{line}");
        }
    }

    #[test]
    fn a_container_that_runs_a_subcommand_has_no_controller() {
        assert_eq!(of_controller(b"/kms-issuer\0check\0"), None);
        assert_eq!(of_controller(b""), None);
    }
}
