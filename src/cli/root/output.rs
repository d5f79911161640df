//! What the commands print: results to standard output, and all else to standard error.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use strum::VariantArray;

use super::folder::{Folder, List};
use crate::api::revocation::RevocationReason;
use crate::authority::revocation::check::code;
use crate::cli::input::is_stdin;
use crate::pki::certificate::{self, Certificate};
use crate::pki::crl::CrlReason;
use crate::pki::pem;
use crate::telemetry::text::{hex_escaped, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    Pem,
    Patch,
}

#[derive(Debug, Args)]
pub struct Output {
    /// Print PEM, or a merge patch for an issuer
    #[arg(
        short,
        long,
        default_value = "pem",
        ignore_case = true,
        value_name = "FORMAT"
    )]
    output: Format,
    /// For issuers that chain on to an earlier root: its cross-certificate for this root, its own certificate and its CRL
    #[arg(long, value_name = "FILE")]
    pub via: Vec<PathBuf>,
}

impl Output {
    pub fn reads_stdin(&self) -> bool {
        self.via.iter().any(|path| is_stdin(path))
    }

    /// `crls` may hold those of earlier roots. This root's is always the folder's newest.
    pub fn print(
        &self,
        folder: &Folder,
        chain: Option<&[Certificate]>,
        crls: &[Vec<u8>],
    ) -> Result<(), String> {
        let own = folder.list().crl.to_pem();
        let chain = chain.map(certificate::to_pem);
        if self.output == Format::Pem {
            return print(&chain.unwrap_or(own));
        }
        let others = crls
            .iter()
            .filter(|der| List::of(&folder.root, der).is_none());
        let others: String = others.map(|der| pem::encode("X509 CRL", der)).collect();
        let mut external = json!({ "crls": own + &others });
        if let Some(chain) = chain {
            external["chain"] = chain.into();
        }
        print(&format!(
            "{}\n",
            json!({ "spec": { "externalCA": external } })
        ))
    }
}

pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = std::io::stdout();
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    written.map_err(|error| format!("cannot print: {error}"))
}

/// A title, and under it a line for each field.
pub fn describe(title: &str, fields: &[(&str, String)]) -> String {
    let mut text = format!("{title}\n");
    for (label, value) in fields {
        text += &format!("  {:<13}{}\n", format!("{label}:"), hex_escaped(value));
    }
    text
}

/// As `--reason` spells it. None for one that only another program's CRL can have.
pub fn reason_name(reason: CrlReason) -> Option<&'static str> {
    let mut all = RevocationReason::VARIANTS.iter().copied();
    let found = all.find(|one| code(*one) == reason);
    found.map(RevocationReason::name)
}

pub fn warn(warning: &str) {
    eprintln!("Warning: {}.", one_line(warning));
}
