//! A cert-manager issuer whose CA keys never leave AWS KMS.

#![forbid(unsafe_code)]

mod api;
mod authority;
mod aws;
mod cli;
mod cluster;
mod consul;
mod controllers;
mod fair;
#[cfg(test)]
mod import_order;
mod kms;
mod pki;
mod record;
mod registry;
mod runtime;
mod s3;
mod signer;
#[cfg(test)]
mod simulation;
mod telemetry;

/// A backlog costs about 7% less CPU time than with glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
