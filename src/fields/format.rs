//! The formats in which a table is written.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::column::{Cell, Column};
use super::completeness::Completeness;
use super::field::Field;
use super::spool::{Spool, serialize_all};
use crate::error::{Error, Result};
use crate::monitor::Monitor;

pub const JSON_VERSION: u64 = 1;

/// How a table is written. Each format says so if the table is partial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tab-separated values.
    #[default]
    Tsv,
    /// An object with `version`, `fields` and `search`.
    Json,
    /// For `read` in PARI/GP.
    Gp,
    /// For `load` in SageMath.
    Sage,
    /// For `load` in Magma.
    Magma,
    /// A vector of `[polynomial, [ramified primes]]` for PARI/GP, as the LMFDB takes new fields.
    Lmfdb,
    /// The number of fields for each group and base field, as TSV.
    Summary,
    /// The number of fields for each group and signature, as TSV.
    Counts,
    /// The smallest fields of each group and signature, as TSV. A last column, `smallest`, says
    /// `proved` if no decic field of that group and signature is smaller.
    Minima,
    /// The number of fields of each group against the discriminant, as SVG.
    Plot,
}

impl Format {
    /// The columns that are written if these are chosen. None means the default ones.
    pub fn columns(self, chosen: &[Column]) -> Result<Vec<Column>> {
        let twice = (1..chosen.len()).find(|&i| chosen[..i].contains(&chosen[i]));
        match (self, chosen, twice) {
            (.., Some(i)) => Err(Error::BadInput(format!("{} is listed twice", chosen[i].name()))),
            (Self::Summary, [], _) => Ok(vec![Column::QuadraticSubfield]),
            (Self::Lmfdb | Self::Summary | Self::Counts | Self::Plot, [_, ..], _) => {
                Err(Error::BadInput("this format has its own columns".into()))
            }
            (Self::Minima, [], _) => Ok(Column::INVARIANTS.to_vec()),
            (Self::Json, [], _) => Ok([Column::INVARIANTS, &[Column::FoundIn]].concat()),
            (_, [], _) => Ok([Column::INVARIANTS, &[Column::Results, Column::FoundIn]].concat()),
            _ => Ok(chosen.to_vec()),
        }
    }
}

/// What is written.
pub struct Sheet<'a> {
    pub fields: &'a Spool<Field>,
    pub columns: &'a [Column],
    pub search: Option<&'a Completeness>,
    pub monitor: &'a Monitor,
}

impl Sheet<'_> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        let comment = match format {
            Format::Json | Format::Plot => None,
            Format::Tsv | Format::Summary | Format::Counts | Format::Minima => {
                self.search.filter(|it| !it.complete).and(Some("#"))
            }
            Format::Gp | Format::Lmfdb => Some(r"\\"),
            Format::Sage => Some("#"),
            Format::Magma => Some("//"),
        };
        if let Some((comment, search)) = comment.zip(self.search) {
            writeln!(out, "{comment} {}", search.comment())?;
        }
        match format {
            Format::Tsv => self.tsv(out),
            Format::Json => self.json(out),
            Format::Gp | Format::Sage | Format::Magma => self.program(format, out),
            Format::Lmfdb => self.lmfdb(out),
            Format::Summary => self.summary(out),
            Format::Counts => self.counts(out),
            Format::Minima => self.minima(out),
            Format::Plot => self.plot(out),
        }
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name()).collect()
    }

    fn tsv(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "{}", self.names().join("\t"))?;
        let line = |field: Field| {
            let mut line = Vec::with_capacity(200);
            for (i, column) in (1..).zip(self.columns) {
                let end = if i < self.columns.len() { '\t' } else { '\n' };
                write!(line, "{}{end}", column.of(&field))?;
            }
            self.monitor.check().and(Ok(line))
        };
        self.fields.map(line).try_for_each(|line| Ok(out.write_all(&line?)?))
    }

    fn json(&self, out: &mut dyn Write) -> Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            version: u64,
            #[serde(serialize_with = "objects")]
            fields: &'a Sheet<'a>,
            search: Option<&'a Completeness>,
        }
        fn objects<S: Serializer>(sheet: &Sheet, serializer: S) -> Result<S::Ok, S::Error> {
            let fields = sheet.fields.watched(sheet.monitor);
            serialize_all(fields.map(|field| Ok(Object(field?, sheet.columns))), serializer)
        }
        struct Object<'a>(Field, &'a [Column]);
        impl Serialize for Object<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.1.iter().map(|it| (it.name(), json(it.of(&self.0)))))
            }
        }
        let whole = Whole { version: JSON_VERSION, fields: self, search: self.search };
        let written = serde_json::to_writer_pretty(&mut *out, &whole);
        self.monitor.check()?;
        Ok(written.map_err(io::Error::from).and_then(|()| writeln!(out))?)
    }

    /// Assigns a list to `fields`. The user's x, and other names, keep their values.
    fn program(&self, system: Format, out: &mut dyn Write) -> Result<()> {
        let names = self.names();
        let (opening, (left, right), closing) = match system {
            Format::Gp => {
                let opening =
                    format!("columns = {names:?};\nfields = vector({});", self.fields.len());
                (opening, ("[", "];"), String::new())
            }
            Format::Sage => {
                ("fields = (lambda x: [".into(), ("{", "}"), "])(polygen(QQ, \"x\"))\n".into())
            }
            _ => {
                let closing = format!(
                    "] where x is PolynomialRing(Rationals()).1\n  where Decic is recformat<{}>;\n",
                    names.join(", ")
                );
                ("fields := [".into(), ("rec<Decic | ", ">"), closing)
            }
        };
        write!(out, "{opening}")?;
        for (i, field) in self.fields.watched(self.monitor).enumerate() {
            let field = field?;
            let members = self.columns.iter().filter_map(|column| {
                let (name, value) = (column.name(), expression(column.of(&field), system));
                match system {
                    Format::Gp => Some(value.unwrap_or("0".into())),
                    Format::Sage => Some(format!("{name:?}: {}", value.unwrap_or("None".into()))),
                    _ => value.map(|value| format!("{name} := {value}")),
                }
            });
            let before = match system {
                // One long statement would overflow the stack with which `gp` starts.
                Format::Gp => &format!("\nmy(x = 'x); fields[{}] = ", i + 1),
                _ if i > 0 => ",\n  ",
                _ => "\n  ",
            };
            write!(out, "{before}{left}{}{right}", Vec::from_iter(members).join(", "))?;
        }
        Ok(write!(out, "\n{closing}")?)
    }

    /// The argument of `doall1` in the LMFDB's `scripts/number_fields/prep.gp`, as the value of `read`.
    fn lmfdb(&self, out: &mut dyn Write) -> Result<()> {
        write!(out, "{{[")?;
        for (i, field) in self.fields.watched(self.monitor).enumerate() {
            let (field, comma) = (field?, if i > 0 { "," } else { "" });
            write!(out, "{comma}\n[{}, {:?}]", field.polynomial(), field.ramified())?;
        }
        Ok(writeln!(out, "\n]}}")?)
    }
}

fn json(cell: Cell) -> Value {
    match cell {
        Cell::Count(count) => json!(count),
        Cell::Real(digits) => json!(digits.parse::<f64>().ok()),
        Cell::Pair(pair) => json!(pair),
        Cell::Paths(paths) => json!(paths),
        Cell::Absent => Value::Null,
        // A discriminant too, because JSON readers round large numbers.
        text => json!(text.to_string()),
    }
}

fn expression(cell: Cell, system: Format) -> Option<String> {
    let text = cell.to_string();
    Some(match cell {
        // This needs no preparser, so the file may end in `.py` as well as in `.sage`.
        Cell::Polynomial(_) if system == Format::Sage => text.replace('^', "**"),
        // No control character is left, and all three escape the other two in the same way.
        Cell::Text(_) | Cell::Paths(_) => {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
        }
        Cell::Absent => return None,
        _ => text,
    })
}
