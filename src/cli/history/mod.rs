//! `kms-issuer history`: every certificate in the record, from all clusters, with no cluster.

mod cloudtrail;
mod printer;
mod row;
mod scan;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use self::printer::Printer;
use self::row::Row;
use self::scan::Scan;
use super::aws_flags::AwsFlags;
use super::filters::{Filters, span};
use super::flags::{self, Flags};
use super::listing::Format;
use crate::kms::Access;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::record::{Period, Recorded};
use crate::runtime::clock::now;
use crate::s3::Location;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer history --record-url s3://example-pki/record --since 30d
  kms-issuer history --record-url s3://example-pki/record --name api.example.com -o csv
  # Show that the keys signed nothing else
  kms-issuer history --record-url s3://example-pki/record --cloudtrail ./trail")]
pub struct Options {
    /// Only what was signed from then on: a day in UTC, a time, or how long ago, such as 30d
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, Duration::ZERO))]
    since: Option<Time>,
    /// Only what was signed up to then; a day counts to its end
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, END_OF_DAY))]
    until: Option<Time>,
    #[command(flatten)]
    filters: Filters,
    /// Only those for the public key with this SHA-256
    #[arg(long, value_name = "HEX", value_parser = fingerprint)]
    key_sha256: Option<Fingerprint>,
    /// Only those of the cluster with this --cluster-name
    #[arg(long, value_name = "NAME", value_parser = flags::cluster_name)]
    cluster: Option<String>,
    /// Only this namespace [default: all]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = flags::namespace)]
    namespace: Option<String>,
    /// Every namespace, which is the default
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// List the Sign calls in this file or folder of CloudTrail logs that the record does not explain
    #[arg(long, value_name = "PATH", conflicts_with_all = ["name", "serial", "key_sha256", "cluster", "namespace"])]
    cloudtrail: Option<PathBuf>,
    /// The format
    #[arg(
        short,
        long,
        default_value = "table",
        value_name = "FORMAT",
        ignore_case = true
    )]
    output: Format,
    #[command(flatten)]
    aws: AwsFlags,
}

const END_OF_DAY: Duration = Duration::from_secs(24 * 60 * 60 - 1);

/// `into_day` is the time that a day alone stands for.
fn moment(text: &str, into_day: Duration) -> Result<Time, &'static str> {
    let text = text.trim();
    let day = || Some(Time::parse(&format!("{text}T00:00:00Z"))?.plus(into_day));
    let ago = || Some(now().minus(span(text).ok()?));
    (Time::parse(text).or_else(day).or_else(ago))
        .ok_or("write it like 2026-03-01, 2026-03-01T14:00:00Z or 30d")
}

fn fingerprint(text: &str) -> Result<Fingerprint, &'static str> {
    text.parse()
        .map_err(|_| "write 64 hex digits, the SHA-256 of the public key in DER")
}

impl Options {
    fn period(&self) -> Period {
        Period {
            since: self.since,
            until: self.until,
        }
    }

    fn keeps(&self, row: &Row) -> bool {
        let fits = |wanted: &Option<String>, found: Option<&String>| {
            wanted.is_none() || wanted.as_ref() == found
        };
        let listed = &row.listed;
        let (serial, subject) = (listed.serial.as_deref(), listed.subject.as_deref());
        fits(&self.cluster, Some(&row.cluster))
            && fits(&self.namespace, listed.namespace.as_ref())
            && (self.key_sha256).is_none_or(|wanted| wanted.to_string() == row.key_sha256)
            && (self.filters).keep(
                serial,
                &listed.names,
                subject,
                listed.certificate.as_deref(),
            )
    }
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let locations = flags.records_to_read()?;
    if locations.is_empty() {
        return Err(format!(
            "no record is named; add --record-url s3://BUCKET/PREFIX, or set {}",
            flags::RECORD_VARIABLE
        ));
    }
    if let (Some(since), Some(until)) = (options.since, options.until)
        && since > until
    {
        return Err("--since is after --until; swap them".to_owned());
    }
    let (access, period) = (options.aws.access(), options.period());
    if let Some(path) = &options.cloudtrail {
        return cloudtrail::run(flags, &locations, &access, path, period, options.output).await;
    }
    let mut scan = Scan::begin(flags, &locations, &access, period).await?;
    let (mut printer, now) = (Printer::new(options.output, scan.bar()), now());
    let print = |recorded| match Row::new(recorded, now) {
        row if options.keeps(&row) => printer.print(row),
        _ => ControlFlow::Continue(()),
    };
    scan.certificates(print).await;
    let is_empty = printer.finish()?;
    scan.finish()?;
    if is_empty && options.output.is_table() {
        eprintln!("No certificates were found.");
    }
    Ok(())
}

/// Gives `each` every certificate in the record. Fails if any part of it cannot be read.
pub async fn certificates(
    flags: &Flags,
    locations: &[Location],
    mut each: impl FnMut(Recorded),
) -> Result<(), String> {
    let mut scan = Scan::begin(flags, locations, &Access::default(), Period::default()).await?;
    let each = |recorded| {
        each(recorded);
        ControlFlow::Continue(())
    };
    scan.certificates(each).await;
    scan.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_day_an_instant_or_an_age() {
        for (text, into_day, expected) in [
            ("2026-03-01", Duration::ZERO, "2026-03-01T00:00:00Z"),
            (" 2026-03-01\n", END_OF_DAY, "2026-03-01T23:59:59Z"),
            (
                "2026-03-01T14:00:00+02:00",
                END_OF_DAY,
                "2026-03-01T12:00:00Z",
            ),
        ] {
            assert_eq!(moment(text, into_day).unwrap().to_string(), expected);
        }
        let ago = moment("2d", END_OF_DAY).unwrap().until(now());
        assert_eq!(ago.as_secs() / 3600, 48);
        for text in ["", "30", "2026-02-30", "01/03/2026", "2026-03-01 14:00"] {
            assert!(moment(text, Duration::ZERO).is_err(), "{text}");
        }
    }
}
