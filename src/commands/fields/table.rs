//! The table of fields, as TSV and as JSON.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use martinet::Decic;
use serde::Serialize;

use super::pari::Invariants;

const JSON_VERSION: u32 = 1;

/// One field.
#[derive(Serialize)]
pub struct Row {
    polredabs: String,
    /// A string, because JSON readers round large numbers.
    discriminant: String,
    factorisation: String,
    signature: [u32; 2],
    group: String,
    /// Every result that holds the field, in the order given.
    found_in: Vec<String>,
}

impl Row {
    pub fn new<'a>(
        field: Decic,
        invariants: Invariants,
        found_in: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let sign = if invariants.discriminant.starts_with('-') {
            "-"
        } else {
            ""
        };
        let powers = invariants.factors.iter().map(|(p, e)| match e {
            1 => p.clone(),
            _ => format!("{p}^{e}"),
        });
        Self {
            polredabs: field.to_string(),
            factorisation: format!("{sign}{}", powers.collect::<Vec<_>>().join(" * ")),
            discriminant: invariants.discriminant,
            signature: [invariants.real_places, (10 - invariants.real_places) / 2],
            group: format!("10T{}", invariants.group),
            found_in: found_in.map(|path| path.to_string_lossy().into()).collect(),
        }
    }

    /// A key that sorts by the size of the discriminant.
    pub fn order(&self) -> (usize, String, String) {
        let digits = self.discriminant.trim_start_matches('-');
        (digits.len(), digits.into(), self.polredabs.clone())
    }
}

/// How far a table covers the search of a manifest.
#[derive(Serialize)]
pub struct Coverage {
    /// No unit is outstanding, and no result was refused.
    pub complete: bool,
    /// What the table does and does not hold, in words.
    pub statement: String,
    pub units: usize,
    pub outstanding: Vec<String>,
}

pub fn write_tsv(out: &mut impl Write, rows: &[Row]) -> Result<()> {
    writeln!(
        out,
        "polredabs\tdiscriminant\tfactorisation\tsignature\tgroup\tresults\tfound_in"
    )?;
    for row in rows {
        writeln!(
            out,
            "{}\t{}\t{}\t{:?}\t{}\t{}\t{}",
            row.polredabs,
            row.discriminant,
            row.factorisation,
            row.signature,
            row.group,
            row.found_in.len(),
            path_cell(&row.found_in[0]),
        )?;
    }
    Ok(())
}

pub fn write_json(out: &mut impl Write, rows: &[Row], search: Option<&Coverage>) -> Result<()> {
    #[derive(Serialize)]
    struct Table<'a> {
        version: u32,
        fields: &'a [Row],
        search: Option<&'a Coverage>,
    }
    let table = Table {
        version: JSON_VERSION,
        fields: rows,
        search,
    };
    writeln!(out, "{}", serde_json::to_string_pretty(&table)?)?;
    Ok(())
}

/// A path as one TSV cell. Control characters and backslashes are escaped, and `./` goes before
/// a name that a spreadsheet could take for a formula, a quotation or a number.
fn path_cell(path: &str) -> String {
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
