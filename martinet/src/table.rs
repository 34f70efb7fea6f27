//! Reads a table of fields that was stored as tab-separated values.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Chain, Read};

use crate::{Decic, SyntaxError};

/// The column that names each field by its canonical polynomial, as PARI/GP's `polredabs` gives it.
const POLYNOMIAL_COLUMN: &str = "polredabs";
/// The columns in which a field may have nothing, and those with no name.
const MAY_BE_EMPTY: [&str; 6] =
    ["results", "found_in", "quadratic_subfield", "quintic_subfield", "lmfdb_label", ""];
/// The names of the columns must come within so many bytes.
const MOST_TITLE: u64 = 1 << 20;

/// A table with one field in each row, such as the program `getdecics` prints.
///
/// ```
/// use martinet::table::Table;
///
/// let table = Table::parse(&std::fs::read_to_string("../tables/5.tsv")?)?;
/// assert_eq!(table.columns[..2], ["polredabs", "discriminant"]);
///
/// let first = &table.rows[0];
/// assert_eq!(first.polynomial, "x^10 - x^5 - 1".parse()?);
/// assert_eq!(first.cells["factorisation"], "5^15");
///
/// let totally_real = table.rows.iter().filter(|row| row.cells["signature"] == "[10, 0]");
/// assert_eq!(totally_real.count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// The names of the columns, in lower case and with `_` for each space.
    pub columns: Vec<String>,
    /// The rows, in the order of the text.
    pub rows: Vec<Row>,
}

/// One field of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The number of the row's line in the text, from 1.
    pub line: usize,
    /// The polynomial in the column `polredabs`.
    pub polynomial: Decic,
    /// The text of each cell, by the name of its column.
    pub cells: HashMap<String, String>,
}

impl Table {
    /// Reads a table. Its first line names the columns, of which one must be `polredabs`. Blank
    /// lines and lines that start with `#` are skipped, and a spreadsheet may have saved the text.
    ///
    /// Only the form of the table is checked, and not that its cells are true of its fields.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut reader = Reader::new(text.trim_start_matches('\u{feff}').as_bytes(), |_| ())?;
        let mut rows = Vec::new();
        while let Some(line) = reader.next_row()? {
            let cell = |(i, name): (usize, &String)| (name.clone(), reader.cell(i).to_owned());
            let cells: HashMap<_, _> = reader.columns.iter().enumerate().map(cell).collect();
            let in_column = |error: SyntaxError| format!("{POLYNOMIAL_COLUMN}: {}", error.cause);
            let polynomial = cells[POLYNOMIAL_COLUMN].parse().map_err(in_column);
            let polynomial = polynomial.map_err(|cause| SyntaxError::of_line(line, cause))?;
            rows.push(Row { line, polynomial, cells });
        }
        Ok(Self { columns: reader.columns, rows })
    }
}

/// Reads a table one row at a time, and gives each comment to a function.
#[doc(hidden)]
pub struct Reader<R, F> {
    pub columns: Vec<String>,
    records: csv::Reader<BufReader<LineFeeds<R>>>,
    record: csv::StringRecord,
    comment: F,
    /// The lines before the names of the columns.
    skipped: usize,
}

impl<R: Read, F: FnMut(&str)> Reader<R, F> {
    /// Passes over any title. The names of the columns show what stands between the cells.
    pub fn new(text: R, mut comment: F) -> Result<Self, SyntaxError> {
        let mut text = BufReader::new(LineFeeds(text.chain(&b"\n"[..]), false));
        let name = |title: &str| title.trim().trim_matches('"').to_lowercase().replace(' ', "_");
        let opening = (&mut text).take(MOST_TITLE).lines().map_while(Result::ok).enumerate();
        let mut opening = opening.inspect(|(_, line)| comment(line.trim().trim_matches('"')));
        let found = opening.find_map(|(skipped, line)| {
            let is_parted_by =
                |c: char| line.split(c).any(|title| name(title) == POLYNOMIAL_COLUMN);
            let separator = ['\t', ',', ';'].into_iter().find(|&c| is_parted_by(c))?;
            (!line.trim_start().starts_with('#'))
                .then(|| (skipped, separator, line.split(separator).map(name).collect()))
        });
        let missing = || {
            SyntaxError::of_line(1, format!("expected a table with the column {POLYNOMIAL_COLUMN}"))
        };
        let (skipped, separator, columns) = found.ok_or_else(missing)?;
        let mut csv = csv::ReaderBuilder::new();
        let records =
            csv.delimiter(separator as u8).has_headers(false).flexible(true).from_reader(text);
        Ok(Self { columns, records, record: csv::StringRecord::new(), comment, skipped })
    }

    /// Goes to the next row, and gives the number of its line.
    pub fn next_row(&mut self) -> Result<Option<usize>, SyntaxError> {
        loop {
            let read = self.records.read_record(&mut self.record);
            let line = self.skipped + self.records.position().line() as usize;
            if !read.map_err(|cause| SyntaxError::of_line(line, cause.to_string()))? {
                return Ok(None);
            }
            let (wanted, found) = (self.columns.len(), self.record.len());
            // Editors drop empty cells at the end of a line, and spreadsheets add some.
            let is_blank_from = |first| (first..found).all(|i| self.cell(i).is_empty());
            let may_be_empty = |name: &String| MAY_BE_EMPTY.contains(&name.as_str());
            if self.cell(0).starts_with('#') {
                (self.comment)(self.record[0].trim());
            } else if is_blank_from(0) {
                continue;
            } else if is_blank_from(wanted) && self.columns.iter().skip(found).all(may_be_empty) {
                return Ok(Some(line));
            } else {
                return Err(SyntaxError::of_line(
                    line,
                    format!("expected {wanted} cells, found {found}"),
                ));
            }
        }
    }

    /// The text of the row in the column of this number.
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or_default().trim()
    }
}

/// Begins each line end with a line feed, as only those are counted. It notes a carriage return.
struct LineFeeds<R>(Chain<R, &'static [u8]>, bool);

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        for byte in &mut buffer[..count] {
            *byte = match (std::mem::replace(&mut self.1, *byte == b'\r'), *byte) {
                (_, b'\r') => b'\n',
                (true, b'\n') => b'\r',
                (_, other) => other,
            };
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "polredabs\tgroup_order\nx^10 - 5\t20\nx^10 + 2\t40\n";

    #[test]
    fn a_table_is_read_however_a_spreadsheet_saved_it() {
        let table = Table::parse(TEXT).unwrap();
        assert_eq!(table.rows[1].line, 3);
        assert_eq!(table.rows[1].polynomial, Decic([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]));
        assert_eq!(table.rows[1].cells["group_order"], "40");
        for saved in [
            TEXT.replace('\n', "\r\n"),
            TEXT.replace('\n', "\r"),
            TEXT.replace("group_order", "\"Group Order\" "),
            TEXT.replace('\t', ";"),
            TEXT.replace('\t', ",").replace("20", "20,,").trim_end().into(),
            format!("\u{feff}{TEXT}\n# a note\n"),
        ] {
            assert_eq!(Table::parse(&saved).as_ref(), Ok(&table), "{saved:?}");
        }
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (from, to, message) in [
            (TEXT, "", "1:1: expected a table with the column polredabs"),
            ("\t", " ", "1:1: expected a table with the column polredabs"),
            ("\t40", "", "3:1: expected 2 cells, found 1"),
            ("\nx^10 + 2\t40", "\r\n\r\n# a note\r\nx^10 + 2", "5:1: expected 2 cells"),
            ("x^10 - 5", "", "2:1: polredabs: expected one polynomial"),
            ("x^10 + 2", "x^9 + 2", "3:1: polredabs: expected a monic"),
        ] {
            let error = Table::parse(&TEXT.replace(from, to)).unwrap_err();
            assert!(error.to_string().starts_with(message), "{error}");
        }
    }
}
