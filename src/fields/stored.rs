//! Reads back tables that were written as TSV or JSON, or downloaded from the LMFDB, and merges them.
//!
//! Every row is confirmed. Only a table whose digest is stated, by a certificate or by its own
//! member `search`, is taken as it stands: it is then just what a search has given.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use log::warn;
use martinet::table::Reader;
use martinet::{Decic, SyntaxError};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::column::{Column, unescaped};
use super::completeness::{Completeness, PARTIAL};
use super::download;
use super::field::Field;
use super::find::Wanted;
use super::format::JSON_VERSION;
use super::input::{Holds, Input};
use super::naming;
use super::pari::Pari;
use super::row::Row;
use super::spool::{Sorter, Spool};
use super::table::{About, Table};
use crate::directory::manifest::Header;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::durable;
use crate::words::count;

/// How stored tables are read.
pub struct Merge<'a> {
    /// Every row that has all its invariants is taken as it stands.
    pub unchecked: bool,
    /// Rows of other fields are only counted.
    pub wanted: Option<&'a Wanted>,
    pub monitor: &'a Monitor,
}

impl Merge<'_> {
    /// The fields of the tables, each once.
    pub fn of(&self, inputs: &[Input]) -> Result<Table> {
        let (sorter, mut about, mut searches) = (Sorter::new(), About::default(), Vec::new());
        for input in inputs {
            let mut stored = Stored::open(input)?;
            about.all += self.add(&mut stored, &sorter, &mut about)?;
            about
                .scopes
                .extend(stored.search.as_ref().and_then(Completeness::whole_scope).cloned());
            searches.extend(stored.search);
        }
        let fields = sorter.joined(|mut rows: Vec<Field>| {
            self.monitor.check()?;
            let label = rows.iter().find_map(|row| row.label.clone());
            let agrees = |row: &Field| {
                row.invariants == rows[0].invariants && (row.label.is_none() || row.label == label)
            };
            if !rows.iter().all(agrees) {
                let name = rows[0].polynomial();
                return Err(Error::BadInput(format!("the rows of {name} disagree")));
            }
            Ok(Some(Field { label, ..rows.swap_remove(0) }))
        })?;
        if self.wanted.is_none() {
            about.all = fields.len();
        }
        let noun = if self.wanted.is_some() && inputs.len() > 1 { "row" } else { "field" };
        about.origin = format!("{} in {}", count(about.all, noun), count(inputs.len(), "table"));
        about.completeness = Completeness::of_merge(searches, inputs.len());
        about.certificate.take_if(|_| inputs.len() > 1);
        Ok(Table { fields, about, evidence: None })
    }

    /// Sorts the fields of one table in, and gives the number of its rows.
    fn add(&self, stored: &mut Stored, sorter: &Sorter<Field>, about: &mut About) -> Result<usize> {
        let is_checked = !self.unchecked && self.wanted.is_none();
        let (input, mut total, mut as_it_stands) = (stored.input, 0, self.unchecked);
        let mut digest = (input.holds() != Holds::Download).then(Digester::new);
        // Otherwise the table is read only once.
        if let Some(mut digest) = digest.take_if(|_| is_checked) {
            stored.each_row(|row| {
                digest.add(&row);
                total += 1;
                self.monitor.check()
            })?;
            as_it_stands = stored.is_vouched_for(digest, about);
        }

        let activity = if as_it_stands || !is_checked { "reading" } else { "confirming" };
        let (step, batch) = (self.monitor.step(activity, "rows", total), Pari::batch_size());
        let (mut open, mut rows, mut reduced) = (Vec::new(), 0, 0);
        stored.each_row(|row| {
            digest.iter_mut().for_each(|digest| digest.add(&row));
            about.has_labels |= !row.label.is_empty();
            let decic = row.polynomial().map_err(|why| row.error(input, why))?;
            if self.wanted.map_or(Ok(true), |it| it.defined_by(decic).map(|it| !it.is_empty()))? {
                if as_it_stands && row.has_invariants() {
                    let field = row.invariants().and_then(|it| row.field(decic, it));
                    let field = field.map_err(|why| row.error(input, why))?;
                    sorter.push(&field.key(), &field)?;
                } else {
                    open.push((decic, row));
                }
            }
            rows += 1;
            if rows % batch == 0 {
                reduced += self.confirm(input, &std::mem::take(&mut open), sorter)?;
                step.advance(batch as u64)?;
            }
            Ok(())
        })?;
        reduced += self.confirm(input, &open, sorter)?;
        if let Some(digest) = digest {
            stored.is_vouched_for(digest, about);
        }
        if reduced > 0 {
            let polynomials = count(reduced, "polynomial");
            warn!("{}: reduced {polynomials} by polredabs", input.path.display());
        }
        Ok(rows)
    }

    /// Names the fields of rows, and gives the number that were not reduced.
    fn confirm(&self, input: &Input, open: &[(Decic, Row)], into: &Sorter<Field>) -> Result<usize> {
        let decics = Vec::from_iter(open.iter().map(|(decic, _)| *decic));
        let (fields, mut reduced) = (naming::fields(&decics, &Pari::new(None, self.monitor))?, 0);
        for (own, (decic, row)) in fields.into_iter().zip(open) {
            let field = own.and_then(|own| row.field(own.polynomial(), own.invariants));
            let field = field.and_then(|it| row.agrees_with(&it).and(Ok(it)));
            let field = field.map_err(|why| row.error(input, why))?;
            reduced += usize::from(field.polynomial() != *decic);
            into.push(&field.key(), &field)?;
        }
        Ok(reduced)
    }
}

/// What a certificate near a table claims.
#[derive(Deserialize)]
struct Claim {
    search: Header,
    table_sha256: String,
}

/// Those of `NAME.json` and `certificates/NAME.json`, and of `certificate.json` there or in a folder
/// beside the table. Each comes with its path, and with whether it has the table's name.
fn claims_near(table: &Path) -> impl Iterator<Item = (Claim, PathBuf, bool)> + use<> {
    let (folder, name) = (durable::folder(table), table.with_extension("json"));
    let name = name.file_name().unwrap_or_default();
    let beside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let searches = [folder.clone()].into_iter().chain(beside).map(|it| it.join("certificate.json"));
    let named = [folder.join(name), folder.join("certificates").join(name)];
    let paths = named.into_iter().chain(searches).enumerate().filter(|(_, path)| path.is_file());
    paths.filter_map(|(i, path)| {
        let claim = serde_json::from_reader(Input::file(path.clone()).open().ok()?).ok()?;
        Some((claim, path, i < 2))
    })
}

/// Gives the digest of a table from its rows, if they are spelt as they were written.
struct Digester(Sha256);

impl Digester {
    fn new() -> Self {
        let names = Vec::from_iter(Column::INVARIANTS.iter().map(|column| column.name()));
        Self(Sha256::new_with_prefix(names.join("\t") + "\n"))
    }

    fn add(&mut self, row: &Row) {
        self.0.update(row.cells[..Column::INVARIANTS.len()].join("\t") + "\n");
    }
}

/// A file of rows.
struct Stored<'a> {
    input: &'a Input,
    /// The rows, if it is JSON.
    objects: Option<Spool<HashMap<String, Value>>>,
    /// For TSV this is known once the rows have been read.
    search: Option<Completeness>,
}

impl<'a> Stored<'a> {
    fn open(input: &'a Input) -> Result<Self> {
        #[derive(Deserialize)]
        struct Json {
            fields: Spool<HashMap<String, Value>>,
            search: Option<Completeness>,
        }
        if !matches!(input.holds(), Holds::JsonTable | Holds::OtherJson) {
            return Ok(Self { input, objects: None, search: None });
        }
        let Json { fields, search } = input.json("table", JSON_VERSION)??;
        Ok(Self { input, objects: Some(fields), search })
    }

    /// Whether the table itself or a certificate states the digest of its rows. That settles what is
    /// known of its search.
    fn is_vouched_for(&mut self, rows: Digester, about: &mut About) -> bool {
        let digest = hex::encode(rows.0.finalize());
        if self.search.as_ref().is_some_and(|it| it.table_sha256.as_ref() == Some(&digest)) {
            return true;
        }
        // Rows may have been taken out.
        self.search.take_if(|search| search.complete);
        let mut contradicted = None;
        for (claim, path, is_named) in claims_near(&self.input.path) {
            let scope = claim.search.scope;
            if claim.table_sha256 == digest {
                let statement =
                    format!("By its certificate, the table is complete for the {scope}.");
                self.search.get_or_insert(Completeness {
                    scope: Some(scope),
                    table_sha256: Some(digest),
                    ..Completeness::complete(statement)
                });
                about.certificate = Some(path);
                return true;
            } else if is_named && self.search.is_none() {
                contradicted = Some((path, scope));
            }
        }
        if let Some((path, scope)) = contradicted {
            let table = self.input.path.display();
            warn!("{table}: it does not have the digest that {} states", path.display());
            about.promised.push(scope);
        }
        false
    }

    fn each_row(&mut self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        if self.input.holds() == Holds::Download {
            return download::each_row(self.input, visit);
        } else if let Some(objects) = &self.objects {
            for (number, object) in (1..).zip(objects.iter()) {
                let object = object?;
                let list = |name| object.get(name).map_or(Vec::new(), texts);
                let cell = |i: usize| match list(Column::ALL[i].1) {
                    texts if texts.len() > 1 => format!("[{}]", texts.join(", ")),
                    texts => texts.concat(),
                };
                let (cells, found_in) = (std::array::from_fn(cell), list(Column::FoundIn.name()));
                let label = cell(Column::LmfdbLabel as usize);
                visit(Row { place: (" field ", number), cells, found_in, label })?;
            }
            return Ok(());
        }
        let Self { input, search, .. } = self;
        let located = |error: SyntaxError| input.bad(format!("{}: {}", error.line, error.cause));
        let comment = |text: &str| {
            let text = text.trim_start_matches(['#', ' ']).trim_end_matches([',', ';', '"']);
            if text.starts_with(PARTIAL) {
                *search = Some(Completeness::partial(text.into()));
            }
        };
        let mut reader = Reader::new(input.open()?, comment).map_err(located)?;
        let places = Column::ALL.map(|(_, name)| reader.columns.iter().position(|own| own == name));
        while let Some(line) = reader.next_row().map_err(located)? {
            let cell = |i: usize| places[i].map_or("", |place| reader.cell(place));
            let path = Some(cell(Column::FoundIn as usize)).filter(|path| !path.is_empty());
            let cells = std::array::from_fn(|i| cell(i).into());
            let found_in = Vec::from_iter(path.map(unescaped));
            let label = cell(Column::LmfdbLabel as usize).into();
            visit(Row { place: ("", line), cells, found_in, label })?;
        }
        Ok(())
    }
}

/// The texts of a value, or of the items of a list.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}
