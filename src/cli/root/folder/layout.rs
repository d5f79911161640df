//! The names of the folder's files, and its settings. This is a stored format: only add to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cli::input::text;

pub const SETTINGS: &str = "root.json";
pub const ROOT: &str = "root.pem";
pub const CRL: &str = "root.crl";
pub const BUNDLE: &str = "bundle.pem";
pub const LOG: &str = "log.jsonl";
pub const TOP_FILES: [&str; 5] = [SETTINGS, ROOT, CRL, BUNDLE, LOG];

pub const CERTIFICATES: &str = "certificates";
pub const CRLS: &str = "crls";
pub const SUBFOLDERS: [&str; 2] = [CERTIFICATES, CRLS];

pub const FORMAT: u32 = 1;

/// Contents by their paths in the folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What `root create` was told, for the later commands. A misspelt field is an error.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub format: u32,
    pub key_arn: String,
    pub signature_algorithm: String,
    pub crl_duration: String,
    #[serde(rename = "crlURL", skip_serializing_if = "Option::is_none")]
    pub crl_url: Option<String>,
    #[serde(rename = "s3URL", skip_serializing_if = "Option::is_none")]
    pub s3_url: Option<String>,
}

impl Settings {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |error| format!("{SETTINGS} is damaged ({error}); correct it");
        let value: serde_json::Value = serde_json::from_str(&text(bytes)).map_err(damaged)?;
        match value["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(format!(
                "{SETTINGS} has the format {format}, which a later kms-issuer wrote; upgrade this one"
            )),
            _ => serde_json::from_value(value).map_err(damaged),
        }
    }
}
