//! Flags, subcommands, wiring and shutdown.

mod aws_flags;
mod certificates;
mod check;
mod cluster;
mod command_line;
mod confirm;
mod environment;
mod filters;
mod flags;
mod help;
mod history;
mod import;
mod in_pod;
mod input;
mod listing;
mod published;
mod revoke;
mod root;
mod serve;
mod status;

use std::process::ExitCode;

use kube::config::{Config, KubeConfigOptions, Kubeconfig};

use self::command_line::{Command, CommandLine};
use self::flags::Flags;
use crate::api::crds;
use crate::api::id::Kind;
use crate::runtime::connections;
use crate::{kms, telemetry};

const POD_NAMESPACE_FILE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

pub fn main() -> ExitCode {
    let CommandLine { command, flags } = CommandLine::of_this_process();
    let outcome = match &command {
        Some(Command::Crds) => print_crds(),
        Some(Command::Completion { shell }) => {
            help::print_completions(*shell, CommandLine::described())
        }
        Some(Command::Status(options)) => block_on(status::run(&flags, options)),
        Some(Command::Check(options)) => block_on(check::run(&flags, options)),
        Some(Command::Certificates(options)) => block_on(certificates::run(&flags, options)),
        Some(Command::History(options)) => block_on(history::run(&flags, options)),
        Some(Command::Revoke(options)) => block_on(revoke::run(&flags, options)),
        Some(Command::Import(options)) => block_on(import::run(&flags, options)),
        Some(Command::Root(options)) => block_on(root::run(&flags, options)),
        None => {
            let (level, format) = flags.logging();
            telemetry::logs::init(level, format);
            block_on(serve::run(&flags))
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("kms-issuer: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn print_crds() -> Result<(), String> {
    let all = Kind::ALL.map(crds::yaml).concat();
    listing::to_stdout(|output| output.write_all(all.as_bytes()))
}

fn block_on(work: impl Future<Output = Result<(), String>>) -> Result<(), String> {
    environment::tidy()?;
    // A task that panicked would leave its issuer unattended in a process that looks healthy.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        std::process::exit(2);
    }));
    // Fails only if a provider is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    // One thread keeps up with the KMS quota, and each further one costs memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| format!("cannot start: {error}"))?;
    let outcome = runtime.block_on(Box::pin(work));
    runtime.shutdown_background();
    outcome
}

async fn connect(flags: &Flags) -> Result<kube::Client, String> {
    let options = KubeConfigOptions {
        context: flags.context.clone(),
        ..KubeConfigOptions::default()
    };
    let config = match &flags.kubeconfig {
        Some(path) => {
            let unusable =
                |error| format!("the kubeconfig {} is unusable: {error}", path.display());
            Config::from_custom_kubeconfig(Kubeconfig::read_from(path).map_err(unusable)?, &options)
                .await
                .map_err(unusable)?
        }
        None if options.context.is_some() => {
            Config::from_kubeconfig(&options).await.map_err(|error| {
                format!("--context cannot be used ({error}); see: kubectl config get-contexts")
            })?
        }
        None => Config::infer().await.map_err(|error| {
            format!("no cluster was found; set KUBECONFIG or --kubeconfig ({error})")
        })?,
    };
    // kube's own refusal would quote the proxy's password.
    if let Some(proxy) = &config.proxy_url
        && !matches!(proxy.scheme_str(), Some("http" | "https"))
    {
        return Err(
            "the proxy in HTTPS_PROXY or the kubeconfig's proxy-url must be an http or https URL"
                .to_owned(),
        );
    }
    connections::client(config).map_err(|error| format!("the kubeconfig is unusable: {error}"))
}

fn cluster_resource_namespace(flags: &Flags) -> String {
    let of_pod = || {
        std::fs::read_to_string(POD_NAMESPACE_FILE)
            .ok()
            .map(|name| name.trim().to_owned())
    };
    flags
        .cluster_resource_namespace
        .clone()
        .or_else(of_pod)
        .unwrap_or_else(|| "kube-system".to_owned())
}

async fn try_kms_clients(flags: &Flags) -> Result<kms::Clients, String> {
    let settings = kms::Settings {
        local_endpoint: flags.local_aws_endpoint(),
        timeout: flags.kms_timeout,
    };
    let sign_rate = Some(flags.kms_sign_rate).filter(|rate| *rate > 0.0);
    Box::pin(kms::Clients::new(settings, sign_rate)).await
}
