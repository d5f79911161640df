//! Prints rows so that users' text stays text: in a terminal, in a spreadsheet and in a script.

use std::io::{self, Write};

use clap::ValueEnum;
use tabwriter::TabWriter;

use super::row::{Ca, Row, State};
use crate::telemetry::text::{comma_list, hex_escaped, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

const CSV_HEADER: [&str; 14] = [
    "namespace",
    "certificate",
    "request",
    "subject",
    "names",
    "serial",
    "notAfter",
    "issuer",
    "signingCA",
    "signingCAKeySHA256",
    "root",
    "rootKeySHA256",
    "state",
    "reason",
];
const TABLE_HEADER: &str =
    "NAMESPACE\tCERTIFICATE\tNAMES\tSERIAL\tEXPIRES\tISSUER\tSIGNING CA\tROOT\tSTATE";
const MOST_NAMES_IN_TABLE: usize = 3;

pub fn rows(rows: &[Row], format: Format, mut output: impl Write) -> io::Result<()> {
    match format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut output, rows)?;
            writeln!(output)
        }
        Format::Csv => {
            let mut csv = csv::Writer::from_writer(Vec::new());
            csv.write_record(CSV_HEADER)?;
            rows.iter()
                .try_for_each(|row| csv.write_record(csv_cells(row).map(as_text)))?;
            output.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
        }
        Format::Table => {
            let mut table = TabWriter::new(output).padding(3);
            writeln!(table, "{TABLE_HEADER}")?;
            for row in rows {
                let cells = table_cells(row).map(|cell| one_line(cell.as_deref().unwrap_or("-")));
                writeln!(table, "{}", cells.join("\t"))?;
            }
            table.flush()
        }
    }
}

fn name_of(state: State) -> Option<String> {
    Some(state.to_possible_value()?.get_name().to_owned())
}

fn csv_cells(row: &Row) -> [Option<String>; 14] {
    let subject = |ca: &Option<Ca>| ca.as_ref().map(|ca| ca.subject.clone());
    let key = |ca: &Option<Ca>| ca.as_ref().map(|ca| ca.key_sha256.clone());
    [
        row.namespace.clone(),
        row.certificate.clone(),
        row.request.clone(),
        row.subject.clone(),
        Some(comma_list(&row.names)),
        row.serial.clone(),
        row.not_after.clone(),
        Some(row.issuer.clone()),
        subject(&row.signing_ca),
        key(&row.signing_ca),
        subject(&row.root),
        key(&row.root),
        name_of(row.state),
        row.reason.clone(),
    ]
}

/// A spreadsheet would run a cell that starts like a formula. Where a comma marks decimals, it also
/// starts a cell after each `;`.
fn as_text(cell: Option<String>) -> String {
    let cell = hex_escaped(&cell.unwrap_or_default());
    let guarded = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    cell.split_inclusive(';').map(guarded).collect()
}

fn table_cells(row: &Row) -> [Option<String>; 9] {
    let ca = |ca: &Option<Ca>| {
        ca.as_ref()
            .map(|ca| format!("{} ({:.8})", ca.subject, ca.key_sha256))
    };
    let names = match row.names.split_at_checked(MOST_NAMES_IN_TABLE) {
        _ if row.names.is_empty() => row.subject.clone(),
        Some((first, rest @ [_, ..])) => {
            Some(format!("{} + {} more", comma_list(first), rest.len()))
        }
        _ => Some(comma_list(&row.names)),
    };
    let request = row.request.as_ref().map(|name| format!("request/{name}"));
    [
        row.namespace.clone(),
        row.certificate.clone().or(request),
        names,
        row.serial.clone(),
        row.not_after.clone(),
        Some(row.issuer.clone()),
        ca(&row.signing_ca),
        ca(&row.root),
        name_of(row.state),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(format: Format) -> String {
        let row = Row {
            namespace: Some("team".into()),
            certificate: Some("=HYPERLINK(\"x\")".into()),
            request: None,
            subject: Some("CN=a\nb".into()),
            names: vec!["URI:a:b,DNS:c".into(), "DNS:d\t\u{1b}[2J".into()],
            serial: Some("4a".into()),
            not_after: None,
            issuer: "KMSIssuer/ca".into(),
            signing_ca: None,
            root: None,
            state: State::Valid,
            reason: None,
        };
        let mut output = Vec::new();
        rows(&[row], format, &mut output).unwrap();
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn no_formula_starts_after_a_semicolon() {
        for (cell, expected) in [
            ("a;=1+1", "a;'=1+1"),
            ("=a; @b;\"-c", "'=a;' @b;'\"-c"),
            ("it is revoked; renew it", "it is revoked; renew it"),
        ] {
            assert_eq!(as_text(Some(cell.to_owned())), expected);
        }
    }

    #[test]
    fn users_text_is_no_formula_and_adds_no_line_or_column() {
        assert_eq!(
            printed(Format::Csv).lines().skip(1).collect::<Vec<_>>(),
            [
                r#"team,"'=HYPERLINK(""x"")",,CN=a\0ab,"URI:a:b\2cDNS:c,DNS:d\09\1b[2J",4a,,KMSIssuer/ca,,,,,valid,"#
            ]
        );
        let table = printed(Format::Table);
        assert_eq!(
            table
                .lines()
                .skip(1)
                .flat_map(str::split_whitespace)
                .collect::<Vec<_>>(),
            [
                "team",
                r#"=HYPERLINK("x")"#,
                r"URI:a:b\2cDNS:c,DNS:d\09\1b[2J",
                "4a",
                "-",
                "KMSIssuer/ca",
                "-",
                "-",
                "valid"
            ]
        );
    }
}
