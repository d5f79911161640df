//! Finds the flags of the controller in the same container, for a subcommand that `kubectl exec` starts.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use clap::Parser;

use super::flags::{Flags, with_two_dashes};

pub fn is_beside_controller() -> bool {
    controller_arguments().is_some()
}

/// Only process 1 counts: another on this machine may serve another cluster.
pub fn controller_arguments() -> Option<Vec<OsString>> {
    let program = |process: &str| std::fs::read_link(format!("/proc/{process}/exe")).ok();
    if program("1")? != program("self")? {
        return None;
    }
    of_controller(&std::fs::read("/proc/1/cmdline").ok()?)
}

/// None if that command line runs a subcommand. Each of its arguments ends with a zero byte.
pub(super) fn of_controller(command_line: &[u8]) -> Option<Vec<OsString>> {
    let arguments = command_line.strip_suffix(&[0])?.split(|byte| *byte == 0);
    let arguments = with_two_dashes(arguments.map(|bytes| OsStr::from_bytes(bytes).to_owned()));
    Flags::try_parse_from(&arguments)
        .is_ok()
        .then_some(arguments)
}
