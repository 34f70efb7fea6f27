//! The flags that say how a table is printed, and its plain forms: TSV and JSON.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::column::{Cell, Column};
use super::systems::{self, System};
use super::{Coverage, Row, summary};
use crate::failure::BadInput;

pub const JSON_VERSION: u64 = 1;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Tab-separated values
    Tsv,
    /// JSON
    Json,
    /// For `read` in PARI/GP
    Gp,
    /// For `load` in SageMath
    Sage,
    /// For `load` in Magma
    Magma,
    /// A data file with the columns of the LMFDB's table nf_fields
    Lmfdb,
}

/// The flags that say how a table is printed.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Layout {
    /// The format of the table
    #[arg(long, value_enum, default_value = "tsv")]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// The columns to print, in order [default: the first seven]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "NAMES")]
    columns: Vec<Column>,

    /// Print the number of fields for each group and base field, in place of the table
    #[arg(long, conflicts_with_all = ["format", "json", "columns"])]
    summary: bool,
}

impl Layout {
    /// The names of the flags, for clap's rules.
    pub const FLAGS: [&str; 4] = ["format", "json", "columns", "summary"];

    /// Checks the flags against each other.
    pub fn check(&self) -> Result<()> {
        let columns = &self.columns;
        if self.format == Format::Lmfdb && !columns.is_empty() {
            bail!(BadInput(
                "--format lmfdb has its own columns: leave out --columns".into()
            ));
        }
        match (1..columns.len()).find(|&i| columns[..i].contains(&columns[i])) {
            Some(i) => bail!(BadInput(format!(
                "--columns: {} is listed twice",
                columns[i].name()
            ))),
            None => Ok(()),
        }
    }

    pub fn needs_subfields(&self) -> bool {
        self.summary || self.columns.iter().any(|column| column.needs_subfields())
    }

    /// Prints the table on stdout.
    pub fn print(&self, rows: &[Row], search: Option<&Coverage>) -> io::Result<()> {
        let format = if self.json { Format::Json } else { self.format };
        let columns = match (&self.columns[..], format) {
            ([], Format::Json) => [Column::INVARIANTS, &[Column::FoundIn]].concat(),
            ([], _) => [Column::INVARIANTS, &[Column::Results, Column::FoundIn]].concat(),
            (chosen, _) => chosen.to_vec(),
        };
        let statement = search.map(|search| search.statement.as_str());
        let out = &mut BufWriter::new(io::stdout().lock());
        match format {
            _ if self.summary => summary::write(out, rows),
            Format::Tsv => tsv(out, rows, &columns),
            Format::Json => json(out, rows, &columns, search),
            Format::Gp => System::Gp.write(out, rows, &columns, statement),
            Format::Sage => System::Sage.write(out, rows, &columns, statement),
            Format::Magma => System::Magma.write(out, rows, &columns, statement),
            Format::Lmfdb => systems::lmfdb(out, rows),
        }?;
        out.flush()
    }
}

pub fn tsv(out: &mut impl Write, rows: &[Row], columns: &[Column]) -> io::Result<()> {
    let names: Vec<_> = columns.iter().map(|column| column.name()).collect();
    writeln!(out, "{}", names.join("\t"))?;
    for row in rows {
        let cells = columns.iter().map(|column| match column.of(row) {
            Cell::Polynomial(text) | Cell::Real(text) | Cell::Text(text) => text,
            Cell::Integer(value) => value.to_string(),
            Cell::Count(count) => count.to_string(),
            Cell::Pair(pair) => format!("{pair:?}"),
            Cell::Paths(paths) => path_cell(&paths[0]),
            Cell::Absent => String::new(),
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}

fn json(
    out: &mut impl Write,
    rows: &[Row],
    columns: &[Column],
    search: Option<&Coverage>,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Table<'a> {
        version: u64,
        fields: Vec<Object<'a>>,
        search: Option<&'a Coverage>,
    }
    struct Object<'a>(&'a Row, &'a [Column]);
    impl Serialize for Object<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let member = |column: &Column| (column.name(), json_value(column.of(self.0)));
            serializer.collect_map(self.1.iter().map(member))
        }
    }
    let table = Table {
        version: JSON_VERSION,
        fields: rows.iter().map(|row| Object(row, columns)).collect(),
        search,
    };
    writeln!(out, "{}", serde_json::to_string_pretty(&table)?)
}

fn json_value(cell: Cell) -> Value {
    match cell {
        Cell::Polynomial(text) | Cell::Text(text) => json!(text),
        // A string, because JSON readers round large numbers.
        Cell::Integer(value) => json!(value.to_string()),
        Cell::Count(count) => json!(count),
        Cell::Real(digits) => json!(digits.parse::<f64>().ok()),
        Cell::Pair(pair) => json!(pair),
        Cell::Paths(paths) => json!(paths),
        Cell::Absent => Value::Null,
    }
}

/// A path as one TSV cell. Control characters and backslashes are escaped, and `./` goes before
/// a name that a spreadsheet could take for a formula, a quotation or a number.
pub fn path_cell(path: &str) -> String {
    let plain = path.starts_with(|c: char| c.is_alphabetic() || c == '/' || c == '.');
    let mut cell = String::from(if plain { "" } else { "./" });
    for c in path.chars() {
        if c.is_control() || c == '\\' {
            cell.extend(c.escape_default());
        } else {
            cell.push(c);
        }
    }
    cell
}
