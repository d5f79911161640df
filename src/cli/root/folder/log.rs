//! The log: one line of JSON for each thing that the root's key signed.

use serde::{Deserialize, Serialize};

use super::layout::LOG;
use crate::cli::input::text;
use crate::pki::time::Time;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub time: String,
    /// Where in the folder the signed thing is.
    pub file: String,
    /// Of its DER, so that line endings do not matter.
    pub sha256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crl_number: Option<u64>,
    /// Both are left out for what `root crl --include` took in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_arn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kms_request_id: Option<String>,
}

/// Those that are not blank, whatever ends them.
pub fn lines(log: &[u8]) -> impl Iterator<Item = String> + use<> {
    let all: Vec<_> = text(log)
        .lines()
        .map(|line| line.trim().to_owned())
        .collect();
    all.into_iter().filter(|line| !line.is_empty())
}

impl Line {
    pub fn read(text: &str, number: usize) -> Result<(Self, Time), String> {
        let damaged =
            |cause| format!("entry {number} of {LOG} is damaged ({cause}); restore it from git");
        let line: Self = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
        let time = Time::parse(&line.time).ok_or_else(|| damaged("bad time".to_owned()))?;
        Ok((line, time))
    }
}
