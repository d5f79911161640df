//! Prints a list of any length, a part at a time.

use std::io::{self, Write};
use std::ops::ControlFlow;

use indicatif::ProgressBar;

use crate::cli::listing::{self, Format, Listed};

/// A table's columns line up within each part.
const ROWS_AT_ONCE: usize = 1000;

pub struct Printer<Row> {
    format: Format,
    bar: ProgressBar,
    rows: Vec<Row>,
    has_begun: bool,
    outcome: io::Result<()>,
}

impl<Row: Listed> Printer<Row> {
    pub fn new(format: Format, bar: ProgressBar) -> Self {
        Self {
            format,
            bar,
            rows: Vec::new(),
            has_begun: false,
            outcome: Ok(()),
        }
    }

    /// Breaks once nobody reads the output.
    pub fn print(&mut self, row: Row) -> ControlFlow<()> {
        // The latest row is held back, so that the last part is never empty.
        if self.rows.len() == ROWS_AT_ONCE {
            self.write(false);
        }
        self.rows.push(row);
        match self.outcome {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    /// Gives whether the list was empty.
    pub fn finish(mut self) -> Result<bool, String> {
        let is_empty = self.rows.is_empty();
        if self.outcome.is_ok() && !(is_empty && self.format.is_table()) {
            self.write(true);
        }
        listing::to_stdout(|_| self.outcome).map(|()| is_empty)
    }

    fn write(&mut self, is_last: bool) {
        let text = part(&self.rows, self.format, !self.has_begun, is_last);
        self.outcome = text.and_then(|text| self.bar.suspend(|| io::stdout().write_all(&text)));
        self.rows.clear();
        self.has_begun = true;
    }
}

/// The rows as a list of their own, less the start or the end that other parts have.
fn part<Row: Listed>(
    rows: &[Row],
    format: Format,
    is_first: bool,
    is_last: bool,
) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    listing::write(rows, format, &mut text)?;
    if !is_first {
        let header = text.split_inclusive(|byte| *byte == b'\n').next();
        text.drain(..header.map_or(0, <[u8]>::len));
    }
    if format == Format::Json && !is_last {
        text.truncate(text.len() - "\n]\n".len());
        text.extend_from_slice(b",\n");
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Listed for u8 {
        const CSV_HEADER: &[&str] = &["n"];
        const TABLE_HEADER: &[&str] = &["N"];
        const ONLY_WIDE: &[&str] = &[];

        fn csv_cells(&self) -> Vec<Option<String>> {
            vec![Some(self.to_string())]
        }

        fn table_cells(&self) -> Vec<Option<String>> {
            self.csv_cells()
        }
    }

    #[test]
    fn the_parts_make_one_list() {
        for (format, expected) in [
            (Format::Json, "[\n  1,\n  2,\n  3,\n  4\n]\n"),
            (Format::Csv, "n\n1\n2\n3\n4\n"),
            (Format::Table, "N\n1\n2\n3\n4\n"),
        ] {
            let parts = [
                part(&[1u8, 2], format, true, false),
                part(&[3u8], format, false, false),
                part(&[4u8], format, false, true),
            ];
            assert_eq!(parts.map(Result::unwrap).concat(), expected.as_bytes());
        }
    }
}
