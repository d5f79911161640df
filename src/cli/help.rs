//! The command line as users see it: each command's help, completions, and the name as kubectl's plugin.

use std::ffi::OsStr;
use std::path::Path;

use clap::Command;
use clap_complete::Shell;

const KUBERNETES: [&str; 2] = ["kubeconfig", "context"];
const AWS: [&str; 2] = ["kms_timeout", "local_aws_endpoint"];
const RECORD: &str = "record_url";
const HOME: &str = "cluster_resource_namespace";

/// Every command takes the global flags, since in the controller's pod it is given them. These are the ones that it reads.
fn global_flags_of(command: &str) -> Vec<&'static str> {
    match command {
        "check" => [
            &KUBERNETES[..],
            &AWS,
            &[HOME, RECORD, "enable_approved_check"],
        ]
        .concat(),
        "status" | "certificates" => [&KUBERNETES[..], &[HOME]].concat(),
        "revoke" => [&KUBERNETES[..], &[HOME, RECORD, "cluster_name"], &AWS].concat(),
        "import" => [KUBERNETES, AWS].concat(),
        "history" => [&[RECORD][..], &AWS].concat(),
        "root" => AWS.to_vec(),
        _ => Vec::new(),
    }
}

/// Has each command list its own flags, then the global ones that it reads, and no others.
pub fn tidied(whole: Command) -> Command {
    let globals = whole.get_arguments().filter(|flag| flag.is_global_set());
    let globals: Vec<_> = globals.cloned().collect();
    whole.mut_subcommands(|command| {
        let read = global_flags_of(command.get_name());
        command.args(globals.iter().map(|flag| {
            let is_read = read.contains(&flag.get_id().as_str());
            flag.clone().help_heading("Shared options").hide(!is_read)
        }))
    })
}

/// kubectl runs `kubectl kms-issuer` as the program `kubectl-kms_issuer`.
pub fn is_plugin(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"kubectl-")
}

/// Nobody means to start the controller from kubectl.
pub fn as_plugin(whole: Command) -> Command {
    whole
        .bin_name("kubectl kms-issuer")
        .about("A cert-manager issuer whose CA keys never leave AWS KMS")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .mut_args(|flag| {
            let is_shown = KUBERNETES.contains(&flag.get_id().as_str());
            flag.hide(!is_shown)
        })
}

pub fn print_completions(shell: Shell, mut whole: Command) -> Result<(), String> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole, "kms-issuer", &mut script);
    // For bash it spells the dash in our name in two ways, and no command's flags would complete.
    let script = String::from_utf8_lossy(&script).replace("kms__subcmd__issuer", "kms__issuer");
    super::listing::to_stdout(|output| output.write_all(script.as_bytes()))
}
