//! `kms-issuer root`: a root CA that no cluster can sign with. Its key is in KMS, and its state in a folder.

mod bucket;
mod create;
mod crl;
mod files;
mod folder;
mod key;
mod limits;
mod output;
mod plan;
mod revoke;
mod show;
mod sign;
mod store;

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::flags::Flags;
use crate::telemetry::text::one_line;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer root create --dir root --key-id alias/company-root --common-name Example
  kms-issuer root sign cluster.csr --dir root
  kms-issuer root show --dir root")]
pub struct Options {
    /// The root's folder, which holds only public files
    #[arg(long, global = true, default_value = "root", value_name = "PATH")]
    dir: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Make the root and its first CRL
    Create(create::Options),
    /// Sign or renew an intermediate, or cross-sign another CA, and print its chain
    Sign(Box<sign::Options>),
    /// Revoke every certificate of an intermediate's key, and print the new CRL
    Revoke(revoke::Options),
    /// Sign a fresh CRL, and print it
    Crl(crl::Options),
    /// Show the root, each intermediate, and what ends next
    Show(show::Options),
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let dir = &options.dir;
    let outcome = match &options.command {
        Command::Create(options) => create::run(flags, dir, options).await,
        Command::Sign(options) => sign::run(flags, dir, options).await,
        Command::Revoke(options) => revoke::run(flags, dir, options).await,
        Command::Crl(options) => crl::run(flags, dir, options).await,
        Command::Show(options) => show::run(flags, dir, options).await,
    };
    outcome.map_err(|error| one_line(&error))
}
