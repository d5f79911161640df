//! Prints lists so that users' text stays text: in a terminal, in a spreadsheet and in a script.

use std::io::{self, Write};

use clap::ValueEnum;
use serde::Serialize;
use tabwriter::TabWriter;

use crate::telemetry::text::{comma_list, hex_escaped, one_line};

const SCREEN_WIDTH: usize = 120;
const PADDING: usize = 3;
const CUT_MARK: &str = "...";
const MOST_NAMES_IN_CELL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Csv,
}

impl Format {
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::Wide)
    }
}

/// One line of a list. A cell that is None has no value.
pub trait Listed: Serialize {
    const CSV_HEADER: &[&str];
    /// That of `-o wide`.
    const TABLE_HEADER: &[&str];
    /// The columns that the plain table leaves out.
    const ONLY_WIDE: &[&str];

    fn csv_cells(&self) -> Vec<Option<String>>;
    fn table_cells(&self) -> Vec<Option<String>>;
}

pub fn print<Row: Listed>(rows: &[Row], format: Format) -> Result<(), String> {
    to_stdout(|output| write(rows, format, output))
}

pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        // A closed pipe is the reader's choice.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn write<Row: Listed>(rows: &[Row], format: Format, output: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => {
            serde_json::to_writer_pretty(&mut *output, rows)?;
            writeln!(output)
        }
        Format::Csv => {
            let mut csv = csv::Writer::from_writer(Vec::new());
            csv.write_record(Row::CSV_HEADER)?;
            for row in rows {
                csv.write_record(row.csv_cells().into_iter().map(as_text))?;
            }
            output.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
        }
        Format::Table | Format::Wide => {
            let mut table = TabWriter::new(output).padding(PADDING);
            for cells in table_lines(rows, format == Format::Wide) {
                writeln!(table, "{}", cells.join("\t"))?;
            }
            table.flush()
        }
    }
}

fn table_lines<Row: Listed>(rows: &[Row], is_wide: bool) -> Vec<Vec<String>> {
    let shown = |cells: Vec<Option<String>>| {
        let cells = cells.iter().zip(Row::TABLE_HEADER);
        let cells = cells.filter(|(_, title)| is_wide || !Row::ONLY_WIDE.contains(title));
        cells
            .map(|(cell, _)| one_line(cell.as_deref().unwrap_or("-")))
            .collect()
    };
    let header = Row::TABLE_HEADER.iter();
    let header = header.map(|title| Some((*title).to_owned())).collect();
    let all = std::iter::once(header).chain(rows.iter().map(Row::table_cells));
    let mut lines: Vec<Vec<String>> = all.map(shown).collect();
    if !is_wide {
        fit_screen(&mut lines);
    }
    lines
}

/// Cuts the longest cells. It counts bytes, since no text is wider than that.
fn fit_screen(lines: &mut [Vec<String>]) {
    let mut widths = vec![0; lines.first().map_or(0, Vec::len)];
    for line in lines.iter() {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.len().max(*width);
        }
    }
    let fits = |most: &usize| {
        let columns = widths.iter().map(|width| width.min(most) + PADDING);
        columns.sum::<usize>() <= SCREEN_WIDTH + PADDING
    };
    let most = (CUT_MARK.len()..SCREEN_WIDTH).rev().find(fits);
    let most = most.unwrap_or(CUT_MARK.len());
    for cell in lines.iter_mut().flatten().filter(|cell| cell.len() > most) {
        cell.truncate(cell.floor_char_boundary(most - CUT_MARK.len()));
        cell.push_str(CUT_MARK);
    }
}

/// A certificate's first few names, or its subject if it has none.
pub fn names_cell(names: &[String], subject: Option<&str>) -> Option<String> {
    match names.split_at_checked(MOST_NAMES_IN_CELL) {
        _ if names.is_empty() => subject.map(str::to_owned),
        Some((first, rest @ [_, ..])) => {
            Some(format!("{} + {} more", comma_list(first), rest.len()))
        }
        _ => Some(comma_list(names)),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct Row([String; 3]);

    impl Listed for Row {
        const CSV_HEADER: &[&str] = &["a", "b", "c"];
        const TABLE_HEADER: &[&str] = &["A", "B", "C"];
        const ONLY_WIDE: &[&str] = &["B"];

        fn csv_cells(&self) -> Vec<Option<String>> {
            self.0.iter().cloned().map(Some).collect()
        }

        fn table_cells(&self) -> Vec<Option<String>> {
            self.csv_cells()
        }
    }

    fn last_line(cells: [&str; 3], format: Format) -> String {
        let mut output = Vec::new();
        write(&[Row(cells.map(str::to_owned))], format, &mut output).unwrap();
        let text = String::from_utf8(output).unwrap();
        assert_eq!(text.lines().count(), 2, "{text}");
        text.lines().last().unwrap().to_owned()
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
        let names = ["URI:a:b,DNS:c".into(), "DNS:d\t\u{1b}[2J".into()];
        let names = names_cell(&names, None).unwrap();
        let cells = ["=HYPERLINK(\"x\")", "CN=a\nb", &names];
        assert_eq!(
            last_line(cells, Format::Csv),
            r#""'=HYPERLINK(""x"")",CN=a\0ab,"URI:a:b\2cDNS:c,DNS:d\09\1b[2J""#
        );
        assert_eq!(
            last_line(cells, Format::Wide),
            r#"=HYPERLINK("x")   CN=a\nb   URI:a:b\2cDNS:c,DNS:d\09\1b[2J"#
        );
    }

    #[test]
    fn the_plain_table_cuts_only_its_longest_cells_to_fit_the_screen() {
        let long = "é".repeat(200);
        assert_eq!(last_line(["aa", "b", "c"], Format::Table), "aa   c");
        assert_eq!(
            last_line(["short", "b", &long], Format::Table),
            format!("short   {}...", "é".repeat(54))
        );
        assert!(last_line([&long, "b", &long], Format::Table).len() <= SCREEN_WIDTH);
        assert!(last_line(["a", "b", &long], Format::Wide).ends_with(&long));
    }
}
