//! One pass over the record, with a progress bar. What cannot be read is reported, stops nothing
//! else, and fails the command at its end.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::flags::Flags;
use crate::kms::Access;
use crate::record::{Event, Line, Period, Reader, Recorded, Revocations};
use crate::s3::{self, Location};
use crate::telemetry::text::one_line;

/// Past these, faults are only counted.
const MOST_FAULTS_SHOWN: usize = 20;

/// It draws on standard error, and only if that is a terminal.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

#[derive(Default)]
struct Faults {
    shown: HashSet<String>,
    has_more: bool,
}

impl Faults {
    /// The survey and the reading may both meet one fault.
    fn add(&mut self, bar: &ProgressBar, fault: &str) {
        if self.shown.len() >= MOST_FAULTS_SHOWN {
            self.has_more |= !self.shown.contains(fault);
        } else if self.shown.insert(fault.to_owned()) {
            bar.suspend(|| eprintln!("Error: {}", one_line(fault)));
        }
    }
}

pub struct Scan {
    reader: Reader,
    period: Period,
    revocations: Revocations,
    bar: ProgressBar,
    faults: Faults,
}

impl Scan {
    pub async fn begin(
        flags: &Flags,
        locations: &[Location],
        access: &Access,
        period: Period,
    ) -> Result<Self, String> {
        let kms = crate::cli::try_kms_clients(flags).await?;
        let mut buckets = Vec::new();
        for location in locations {
            let region = access.region.as_deref();
            buckets.push(s3::Client::open(kms.sdk(), location, region, &access.identity).await);
        }
        let (reader, mut faults) = (Reader::new(buckets, period), Faults::default());
        let spinner = progress_bar(0, "{spinner} Listing the record");
        spinner.enable_steady_tick(Duration::from_millis(100));
        let survey = reader.survey(|fault| faults.add(&spinner, &fault)).await;
        spinner.finish_and_clear();
        if survey.bytes == 0 && !faults.shown.is_empty() {
            return Err("the record cannot be read".to_owned());
        }
        // A mistyped prefix must not pass for a record with nothing in it.
        let empty = Vec::from_iter(survey.empty.iter().map(Location::to_string)).join(" or ");
        if survey.empty.len() == locations.len() {
            return Err(format!(
                "there is no record at {empty}; give the controller's --record-url, with its prefix"
            ));
        }
        if !survey.empty.is_empty() {
            eprintln!(
                "Warning: there is no record at {empty}; check its prefix, unless it is a spare bucket that was never needed"
            );
        }
        let template = "Reading the record {wide_bar} {bytes}/{total_bytes}, {eta} left";
        Ok(Self {
            reader,
            period,
            revocations: survey.revocations,
            bar: progress_bar(survey.bytes, template),
            faults,
        })
    }

    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub async fn certificates(&mut self, mut each: impl FnMut(Recorded) -> ControlFlow<()>) {
        let (revocations, period) = (std::mem::take(&mut self.revocations), self.period);
        let each = |line: Line, _: &str| {
            if line.message != Event::Certificate || !period.contains(line.time()) {
                return Ok(ControlFlow::Continue(()));
            }
            revocations.judge(line).map(&mut each)
        };
        self.lines(each).await;
    }

    /// `each` is also given the path of the line's object, and may say why it cannot read the line.
    pub async fn lines(
        &mut self,
        mut each: impl FnMut(Line, &str) -> Result<ControlFlow<()>, String>,
    ) {
        let mut objects = pin!(self.reader.objects());
        while let Some(object) = objects.next().await {
            let object = match object {
                Ok(object) => object,
                Err(error) => {
                    self.faults.add(&self.bar, &error.to_string());
                    continue;
                }
            };
            self.bar.inc(object.body.len() as u64);
            if object.is_copy {
                continue;
            }
            for line in Line::decode_all(&object.body) {
                match line.and_then(|line| each(line, &object.path)) {
                    Ok(ControlFlow::Continue(())) => {}
                    Ok(ControlFlow::Break(())) => return,
                    Err(why) => self
                        .faults
                        .add(&self.bar, &format!("{}: {why}", object.url)),
                }
            }
        }
    }

    pub fn finish(self) -> Result<(), String> {
        self.bar.finish_and_clear();
        let more = if self.faults.has_more { "over " } else { "" };
        match self.faults.shown.len() {
            0 => Ok(()),
            count => Err(format!(
                "the result is incomplete, since {more}{count} of the record's parts could not be read"
            )),
        }
    }
}
