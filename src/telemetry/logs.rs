//! Log set-up, and the layout of a line.
//!
//! tracing-subscriber's own layouts bound nothing, and pass on line breaks or bidirectional
//! controls, so a user's value could pose as another field or line.

use std::fmt::{self, Write};

use serde_json::Value;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Span, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields, MakeWriter};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use super::audit;
use super::text::{escaped, is_hidden, shortened};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Text,
}

/// `level` is ours alone. Libraries stay silent: they can log credentials, and we report their
/// errors ourselves. The audit line is written at every level.
pub fn init(level: Level, format: Format) {
    subscriber(level, format, std::io::stdout).init();
}

/// Adds the field `reconcile`, which names `object`, to the lines that are logged inside it.
pub fn reconcile_span(object: impl fmt::Display) -> Span {
    // At a lower level it would be missing from errors whenever that level is off.
    tracing::error_span!("reconcile", %object)
}

fn subscriber(
    level: Level,
    format: Format,
    output: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) -> impl Subscriber + Send + Sync {
    let filter = Targets::new()
        .with_default(LevelFilter::OFF)
        .with_target(env!("CARGO_CRATE_NAME"), level)
        .with_target(audit::TARGET, Level::INFO);
    // A span has one field, which `format_event` escapes.
    let span_value = debug_fn(|output, _, value| write!(output, "{value:?}"));
    let lines = tracing_subscriber::fmt::layer()
        .fmt_fields(span_value)
        .event_format(format);
    tracing_subscriber::registry()
        .with(lines.with_writer(output))
        .with(filter)
}

impl<S, N> FormatEvent<S, N> for Format
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut output: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut line = Line {
            time: String::new(),
            level: *event.metadata().level(),
            target: event.metadata().target(),
            fields: Vec::new(),
        };
        SystemTime.format_time(&mut Writer::new(&mut line.time))?;
        event.record(&mut line);
        // The audit line's fields are a contract.
        if let Some(span) = context
            .parent_span()
            .filter(|_| line.target != audit::TARGET)
            && let Some(value) = span.extensions().get::<FormattedFields<N>>()
        {
            line.fields.push((span.name(), shortened(value).into()));
        }
        match self {
            Self::Json => line.write_json(&mut output),
            Self::Text => line.write_text(&mut output),
        }
    }
}

struct Line {
    time: String,
    level: Level,
    target: &'static str,
    fields: Vec<(&'static str, Value)>,
}

impl Line {
    fn write_json(&self, output: &mut Writer<'_>) -> fmt::Result {
        let Self { time, level, .. } = self;
        write!(output, r#"{{"timestamp":"{time}","level":"{level}""#)?;
        for (name, value) in &self.fields {
            write!(output, r#","{name}":{}"#, json(value))?;
        }
        writeln!(output, r#","target":"{}"}}"#, self.target)
    }

    fn write_text(&self, output: &mut Writer<'_>) -> fmt::Result {
        write!(output, "{} {:>5} {}:", self.time, self.level, self.target)?;
        let needs_quotes = |c| is_hidden(c) || "\"\\=".contains(c);
        for (name, value) in &self.fields {
            match (*name, value.as_str()) {
                ("message", Some(text)) if !text.contains(needs_quotes) => {
                    write!(output, " {text}")?;
                }
                ("message", _) => write!(output, " {}", json(value))?,
                _ => write!(output, " {name}={}", json(value))?,
            }
        }
        writeln!(output)
    }
}

/// JSON itself requires only ASCII's controls to be escaped.
fn json(value: &Value) -> String {
    escaped(&value.to_string(), is_hidden, |c, safe| {
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(safe, "\\u{unit:04x}");
        }
    })
}

impl Visit for Line {
    /// An audit line is never cut: the limits on a certificate bound it.
    fn record_str(&mut self, field: &Field, value: &str) {
        let value = match self.target {
            audit::TARGET => value.into(),
            _ => shortened(value).into(),
        };
        self.fields.push((field.name(), value));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.fields.push((field.name(), value.into()));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::sync::Arc;

    use super::*;

    const ODD: &str = "x\" a=1\n INFO audit: \u{1b}[1m\u{202e}\u{e0041}\\";

    fn logged(format: Format, log: impl FnOnce()) -> String {
        let path = std::env::temp_dir().join(format!("kms-issuer-{}", fastrand::u64(..)));
        let writer = Arc::new(std::fs::File::create(&path).unwrap());
        let mut reader = std::fs::File::open(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        tracing::subscriber::with_default(subscriber(Level::INFO, format, writer), log);
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        text
    }

    #[test]
    fn a_console_line_quotes_whatever_could_pass_for_a_field_or_a_line() {
        let text = logged(Format::Text, || {
            tracing::info!(name = "ca", count = 2, "it is ready");
            tracing::warn!(error = %ODD, "no issuer {ODD}");
            tracing::warn!("no issuer ca kind=KMSKey");
        });
        let after_target = text
            .lines()
            .map(|line| line.split_once("tests: ").unwrap().1);
        let odd = r#"x\" a=1\n INFO audit: \u001b[1m\u202e\udb40\udc41\\"#;
        assert_eq!(
            after_target.collect::<Vec<_>>(),
            [
                r#"it is ready name="ca" count=2"#,
                &format!(r#""no issuer {odd}" error="{odd}""#),
                r#""no issuer ca kind=KMSKey""#,
            ]
        );
    }

    #[test]
    fn a_json_line_hides_nothing_and_reads_back_whole() {
        let text = logged(Format::Json, || {
            tracing::warn!(name = ODD, is_ca = true, "{ODD}");
        });
        assert!(text.trim_end().bytes().all(|b| (b' '..=b'~').contains(&b)));
        let line: Value = serde_json::from_str(&text).unwrap();
        assert_eq!([&line["message"], &line["name"]], [ODD, ODD]);
        assert_eq!(line["level"], "WARN");
        assert_eq!(line["is_ca"], true);
        let time = line["timestamp"].as_str().unwrap();
        assert!(time.parse::<jiff::Timestamp>().is_ok(), "{time}");
    }

    #[test]
    fn a_line_names_the_object_that_is_reconciled_unless_it_is_the_audit_line() {
        let text = logged(Format::Json, || {
            let _entered = reconcile_span(ODD).entered();
            tracing::warn!("it failed");
            tracing::info!(target: "audit", "it is signed");
        });
        let named = |line| serde_json::from_str::<Value>(line).unwrap()["reconcile"].clone();
        assert_eq!(
            text.lines().map(named).collect::<Vec<_>>(),
            [ODD.into(), Value::Null]
        );
    }

    #[test]
    fn long_values_are_cut_except_in_the_audit_line() {
        let long = "a".repeat(100_000);
        for format in [Format::Json, Format::Text] {
            let warning = logged(format, || tracing::warn!(name = long, "{long}"));
            assert!(warning.len() < 4300, "{format:?}");
            assert_eq!(warning.matches("[…cut…]").count(), 2);
            let audit = logged(format, || tracing::info!(target: "audit", names = long));
            assert!(audit.contains(&long), "{format:?}");
        }
    }
}
