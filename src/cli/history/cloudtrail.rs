//! `history --cloudtrail`: the calls to `Sign` that the record does not explain.

use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;

use super::scan::{Scan, progress_bar};
use crate::cli::aws_flags::{explain, retrying};
use crate::cli::flags::Flags;
use crate::cli::listing::{self, Format, Listed};
use crate::kms::{Access, KmsError};
use crate::pki::key::Fingerprint;
use crate::record::Period;
use crate::record::cloudtrail::{Comparison, Finding, Report, Trail, Verdict};
use crate::s3::Location;
use crate::telemetry::text::one_line;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    time: String,
    state: Verdict,
    #[serde(rename = "requestID")]
    request_id: &'a str,
    #[serde(rename = "keyARN")]
    key_arn: &'a str,
    caller: &'a str,
    #[serde(rename = "sourceIPAddress")]
    address: &'a str,
    reason: &'a str,
}

impl<'a> Row<'a> {
    fn of(finding: &'a Finding) -> Self {
        Self {
            time: finding.sign.time.to_string(),
            state: finding.verdict,
            request_id: &finding.request_id,
            key_arn: &finding.sign.key_arn,
            caller: &finding.sign.caller,
            address: &finding.sign.address,
            reason: finding.reason,
        }
    }
}

impl Listed for Row<'_> {
    const CSV_HEADER: &'static [&'static str] = &[
        "time",
        "state",
        "requestID",
        "keyARN",
        "caller",
        "sourceIPAddress",
        "reason",
    ];
    const TABLE_HEADER: &'static [&'static str] = &[
        "TIME",
        "STATE",
        "REQUEST ID",
        "KEY",
        "CALLER",
        "ADDRESS",
        "REASON",
    ];
    const ONLY_WIDE: &'static [&'static str] = &[];

    fn csv_cells(&self) -> Vec<Option<String>> {
        let state = self.state.to_string();
        let (id, key) = (self.request_id, self.key_arn);
        let cells: [&str; 7] = [
            &self.time,
            &state,
            id,
            key,
            self.caller,
            self.address,
            self.reason,
        ];
        cells.map(|cell| Some(cell.to_owned())).into()
    }

    fn table_cells(&self) -> Vec<Option<String>> {
        self.csv_cells()
    }
}

pub async fn run(
    flags: &Flags,
    locations: &[Location],
    access: &Access,
    path: &Path,
    period: Period,
    format: Format,
) -> Result<(), String> {
    let mut comparison = Comparison::new(read_trail(path)?);
    let mut scan = Scan::begin(flags, locations, access, Period::default()).await?;
    scan.lines(|line, path| {
        comparison.see(&line, path);
        Ok(ControlFlow::Continue(()))
    })
    .await;
    let read = scan.finish();
    settle_keys(flags, access, &mut comparison).await?;
    let report = comparison.finish(period);

    let rows: Vec<_> = report.findings.iter().map(Row::of).collect();
    match format {
        _ if rows.is_empty() && format.is_table() => {}
        // A request id or an ARN that is cut short is of no use.
        Format::Table => listing::print(&rows, Format::Wide)?,
        _ => listing::print(&rows, format)?,
    }
    summarise(&report);
    read?;
    match rows.len() {
        0 => Ok(()),
        count => Err(format!(
            "the record does not explain {count} of the {} calls to Sign",
            count + report.explained
        )),
    }
}

fn read_trail(path: &Path) -> Result<Trail, String> {
    let (files, mut trail) = (Trail::files(path)?, Trail::default());
    let template = "Reading CloudTrail {wide_bar} {pos}/{len} files";
    for file in progress_bar(files.len() as u64, template).wrap_iter(files.iter()) {
        trail.read_file(file)?;
    }
    let (first, last) = trail.span.ok_or_else(|| {
        format!("{path:?} has no events; give CloudTrail's log files, and not only its digests")
    })?;
    eprintln!("CloudTrail's events run from {first} to {last}.");
    Ok(trail)
}

/// A key whose public half stays in dispute has no call explained.
async fn settle_keys(
    flags: &Flags,
    access: &Access,
    comparison: &mut Comparison,
) -> Result<(), String> {
    let kms = crate::cli::try_kms_clients(flags).await?;
    for arn in comparison.disputed_keys() {
        let ask = async || kms.client_for(&arn, access).await?.public_key(&arn).await;
        let answer: Result<_, KmsError> = retrying(ask).await;
        let outcome = match answer {
            Ok(found) => {
                comparison.settle(&arn, Fingerprint::of(&found.der));
                "KMS has said which is right".to_owned()
            }
            Err(error) => explain(&error),
        };
        let text = format!("lines give {arn} several public keys, so some are made up: {outcome}");
        eprintln!("Warning: {}", one_line(&text));
    }
    Ok(())
}

fn summarise(report: &Report) {
    eprintln!(
        "The record explains {} calls to Sign. It has these keys:",
        report.explained
    );
    for arn in &report.keys {
        eprintln!("  {}", one_line(arn));
    }
    if report.not_in_trail > 0 {
        eprintln!(
            "Warning: {} of the record's signatures from that time are not in these files, so other calls may \
             be missing too; add the files of each key's account and region, from a trail that logs KMS's read events.",
            report.not_in_trail
        );
    }
}
