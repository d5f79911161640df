//! Reads the `Sign` events out of CloudTrail's log files.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use walkdir::{DirEntry, WalkDir};

use crate::pki::time::Time;

/// The most bytes of an unpacked file. CloudTrail's own files have a few megabytes.
const LARGEST_FILE: u64 = 512 << 20;
/// A trail keeps these beside `CloudTrail`. They log no call that it lacks, and a network event
/// can show a `Sign` that KMS went on to refuse.
const OTHER_FOLDERS: [&str; 3] = [
    "CloudTrail-Aggregated",
    "CloudTrail-Insight",
    "CloudTrail-NetworkActivity",
];
const GZIP_START: [u8; 2] = [0x1f, 0x8b];

/// One call in which KMS signed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sign {
    pub time: Time,
    pub key_arn: Arc<str>,
    pub caller: Arc<str>,
    pub address: Arc<str>,
}

#[derive(Default)]
pub struct Trail {
    /// By request id, since a call from another account is logged in both.
    pub signs: HashMap<Box<str>, Sign>,
    /// The first and the last time of any event.
    pub span: Option<(Time, Time)>,
    /// Most events repeat the same few texts.
    texts: HashSet<Arc<str>>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "Records")]
    records: Option<Vec<Event>>,
    /// As `aws cloudtrail lookup-events` prints them.
    #[serde(rename = "Events")]
    looked_up: Option<Vec<LookedUp>>,
    /// Only a digest file has it.
    #[serde(rename = "digestStartTime")]
    digest_start: Option<String>,
}

#[derive(Deserialize)]
struct LookedUp {
    #[serde(rename = "CloudTrailEvent")]
    json: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    event_time: String,
    event_source: Option<String>,
    event_name: Option<String>,
    error_code: Option<String>,
    #[serde(rename = "requestID")]
    request_id: Option<String>,
    #[serde(rename = "sourceIPAddress")]
    address: Option<String>,
    user_identity: Option<Caller>,
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Caller {
    arn: Option<String>,
    /// All that the key's account is told of a caller in another.
    principal_id: Option<String>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(rename = "ARN")]
    arn: Option<String>,
}

impl Trail {
    /// The files that `path` names: itself, or the log files below it.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, String> {
        let mut files = Vec::new();
        let all = WalkDir::new(path).follow_links(true).sort_by_file_name();
        let is_wanted = |entry: &DirEntry| !OTHER_FOLDERS.iter().any(|it| entry.file_name() == *it);
        for entry in all.into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(|error| format!("--cloudtrail cannot be read: {error}"))?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            // macOS puts a hidden `._NAME` beside each file that it copies.
            let is_log =
                !name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".gz"));
            if !entry.file_type().is_dir() && (is_log || entry.depth() == 0) {
                files.push(entry.into_path());
            }
        }
        if files.is_empty() {
            return Err(format!(
                "{path:?} has no .json or .json.gz file; copy CloudTrail's log files there, as with aws s3 sync"
            ));
        }
        Ok(files)
    }

    pub fn read_file(&mut self, path: &Path) -> Result<(), String> {
        let bytes = std::fs::File::open(path).and_then(read_bounded);
        let added = bytes.map_err(|error| error.to_string());
        let added = added.and_then(|bytes| self.add_file(bytes));
        added.map_err(|why| format!("{path:?} cannot be read as a CloudTrail log file: {why}"))
    }

    pub(super) fn add_file(&mut self, mut bytes: Vec<u8>) -> Result<(), String> {
        if bytes.starts_with(&GZIP_START) {
            bytes = read_bounded(MultiGzDecoder::new(&*bytes)).map_err(|it| it.to_string())?;
        }
        // It follows a byte order mark, which PowerShell writes.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let file: File = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        if file.records.is_none() && file.looked_up.is_none() && file.digest_start.is_none() {
            return Err("it has no Records".to_owned());
        }
        for event in file.records.into_iter().flatten() {
            self.add(event)?;
        }
        for event in file.looked_up.into_iter().flatten() {
            self.add(serde_json::from_str(&event.json).map_err(|error| error.to_string())?)?;
        }
        Ok(())
    }

    fn add(&mut self, event: Event) -> Result<(), String> {
        let time = Time::parse(&event.event_time).ok_or("an event's time is not valid")?;
        let (first, last) = self.span.unwrap_or((time, time));
        self.span = Some((first.min(time), last.max(time)));
        // A call that failed signed nothing, and a dry run always fails.
        if event.event_source.as_deref() != Some("kms.amazonaws.com")
            || event.event_name.as_deref() != Some("Sign")
            || event.error_code.is_some()
        {
            return Ok(());
        }
        let mut resources = event.resources.into_iter().flatten();
        let (Some(key_arn), Some(id)) = (resources.find_map(|it| it.arn), event.request_id) else {
            return Err(format!(
                "the Sign at {time} has no requestID or no resources"
            ));
        };
        let caller = event
            .user_identity
            .and_then(|it| it.arn.or(it.principal_id));
        let sign = Sign {
            time,
            key_arn: self.shared(&key_arn),
            caller: self.shared(&caller.unwrap_or_default()),
            address: self.shared(&event.address.unwrap_or_default()),
        };
        let known = self.signs.get(&*id);
        if known.is_none_or(|known| !known.caller.starts_with("arn:")) {
            self.signs.insert(id.into(), sign);
        }
        Ok(())
    }

    fn shared(&mut self, text: &str) -> Arc<str> {
        let text = self.texts.get(text).cloned().unwrap_or_else(|| text.into());
        self.texts.insert(text.clone());
        text
    }
}

fn read_bounded(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(std::io::Error::other("it is over 512 MiB; split it"));
    }
    Ok(bytes)
}
