//! A table of fields, with what is known of its sources and of its completeness.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use martinet::integers::quadratic_subfield;
use rug::Integer;
use sha2::{Digest, Sha256};

use super::column::Column;
use super::completeness::Completeness;
use super::expected::Evidence;
use super::field::{Field, Subfields};
use super::filter::Filter;
use super::find::Wanted;
use super::format::{Format, Sheet};
use super::naming;
use super::pari::Pari;
use super::spool::{Spool, seeker};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::scope::pasted::PastedPolynomial;
use crate::scope::{Scope, Subfield};

/// Distinct fields, in the order of the absolute values of their discriminants. All but a short
/// table lies in a temporary file, so its length is limited by the disk alone.
///
/// ```
/// use getdecics::{Column, Filter, Format, Monitor, Table};
///
/// let monitor = Monitor::default();
/// let table = Table::read(["tables/5.tsv", "tables/11.tsv"], &monitor)?;
/// let field = table.find("x^10 - 5120", &monitor)?.unwrap();
/// assert_eq!(field.polynomial().to_string(), "x^10 - 5");
///
/// let cyclic = table.select(&Filter { groups: vec![1], ..Filter::default() }, &monitor)?;
/// let mut text = Vec::new();
/// cyclic.write(&mut text, Format::Tsv, &[Column::Factorisation], &monitor)?;
/// assert_eq!(text, b"factorisation\n-11^9\n5^17\n");
/// # Ok::<(), getdecics::Error>(())
/// ```
pub struct Table {
    pub(super) fields: Spool<Field>,
    pub(super) about: About,
    /// What a certificate is made of, if the table is all that one search has found.
    pub(crate) evidence: Option<Evidence>,
}

/// What is known of a table besides its rows.
#[derive(Clone, Default)]
pub(super) struct About {
    /// The number of rows before any was dropped.
    pub all: usize,
    /// Such as `5 fields in 12 results`.
    pub origin: String,
    pub refused: usize,
    /// What is said if the completeness is not known.
    pub doubt: Option<&'static str>,
    pub completeness: Option<Completeness>,
    pub certificate: Option<PathBuf>,
    /// Those of which it holds every field. A merge has that of each complete table.
    pub scopes: Vec<Scope>,
    /// Those of certificates that have the name of one of its tables, and another digest. A row that
    /// was lost from these must not pass for a field that does not exist.
    pub promised: Vec<Scope>,
    /// Whether some rows came with the LMFDB's labels.
    pub has_labels: bool,
}

impl Table {
    /// The fields, in order. Reading the temporary file can fail.
    pub fn fields(&self) -> impl Iterator<Item = Result<Field>> + '_ {
        self.fields.iter()
    }

    /// The number of fields.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the table is complete or partial, if that is known.
    pub fn completeness(&self) -> Option<&Completeness> {
        self.about.completeness.as_ref()
    }

    /// That in words, or that results are not known to make it complete.
    pub fn statement(&self) -> Option<String> {
        self.completeness().map(Completeness::comment).or(self.about.doubt.map(String::from))
    }

    /// The certificate that was found beside a stored table, unless rows have been dropped since.
    pub fn certificate_path(&self) -> Option<&Path> {
        self.about.certificate.as_deref()
    }

    /// The number of results that were refused. The log names each, and none has added a row.
    pub fn refused(&self) -> usize {
        self.about.refused
    }

    /// Such as `1 of 5 fields in 12 results`.
    pub fn origin(&self) -> String {
        let kept = (self.len() < self.about.all).then(|| format!("{} of ", self.len()));
        kept.unwrap_or_default() + &self.about.origin
    }

    /// Fails unless the table is complete, with nothing taken on trust.
    pub fn require_complete(&self) -> Result<()> {
        let lack = match self.completeness() {
            Some(Completeness { complete: true, on_trust: 0, .. }) => return Ok(()),
            Some(Completeness { complete: true, .. }) => "complete only on trust",
            Some(_) => "not complete",
            None => "not known to be complete",
        };
        Err(Error::Failed(format!("the table is {lack}")))
    }

    /// The SHA-256 of the table as TSV, with the five columns that depend on the fields alone.
    pub fn digest(&self, monitor: &Monitor) -> Result<String> {
        digest(&self.fields, monitor)
    }

    /// For a merge of tables, the scope of the conditions if its complete tables together hold that.
    pub fn covers(&self, filter: &Filter) -> Option<Scope> {
        filter.within(&self.about.scopes).filter(|_| self.about.completeness.is_none())
    }

    /// Keeps the fields that meet the conditions.
    pub fn select(mut self, filter: &Filter, monitor: &Monitor) -> Result<Self> {
        if *filter == Filter::default() {
            return Ok(self);
        }
        let quadratics = filter.quadratics()?;
        if let Some(scope) = self.covers(filter) {
            let statement = format!("Together the tables are complete for the {scope}.");
            self.about.completeness =
                Some(Completeness { selected: true, ..Completeness::complete(statement) });
        } else if !self.about.scopes.is_empty() {
            self.about.doubt = Some("The tables are not known to be complete for this filter.");
        }
        let keeps_minima =
            filter.keeps_minima() && self.completeness().is_some_and(Completeness::proves_minima);
        self = self.retain(monitor, |field| Ok(filter.admits(field)))?;
        self.about.completeness.iter_mut().for_each(|it| it.keeps_minima |= keeps_minima);
        if quadratics.is_empty() { Ok(self) } else { self.containing(&quadratics, monitor) }
    }

    /// Keeps the fields that contain the field of one of these.
    fn containing(self, quadratics: &[PastedPolynomial<2>], monitor: &Monitor) -> Result<Self> {
        let is_wanted = |own: Integer| {
            quadratics.iter().any(|it| (it.discriminant() * &own).is_perfect_square())
        };
        // PARI/GP gets the few whose subfield does not turn up.
        let mut open = Vec::new();
        let table = self.retain(monitor, |field| {
            let mut is_kept = || {
                let own = quadratic_subfield(&field.polynomial());
                open.extend(own.is_none().then(|| field.polynomial()));
                own.is_none_or(|own| is_wanted(own.discriminant().into()))
            };
            Ok(Subfield::Quadratic.has_group(field.group()) && is_kept())
        })?;
        let answers = open.iter().zip(Pari::new(None, monitor).ask::<Subfields>(&open)?);
        let others =
            answers.filter(|(_, own)| !own.quadratic_discriminant().is_some_and(is_wanted));
        let others = HashSet::<_>::from_iter(others.map(|(&decic, _)| decic));
        table.retain(monitor, |field| Ok(!others.contains(&field.polynomial())))
    }

    /// Keeps the fields that are not in the other table.
    pub fn without(self, other: &Self, monitor: &Monitor) -> Result<Self> {
        // Both are in the order of their keys.
        let keys = other.fields.watched(monitor).map(|field| Ok((field?.key(), ())));
        let mut in_other = seeker(keys);
        self.retain(monitor, |field| Ok(in_other(&field.key())?.is_none()))
    }

    /// Another table of the same fields. Only the first can make a certificate.
    pub fn copy(&self, monitor: &Monitor) -> Result<Self> {
        let fields = Spool::of(self.fields.watched(monitor))?;
        Ok(Self { fields, about: self.about.clone(), evidence: None })
    }

    /// The field of an irreducible polynomial of degree 10, if it is in the table. The polynomial
    /// may be of any size, and spelt as PARI/GP, SageMath, Magma, Oscar or the LMFDB print it.
    pub fn find(&self, polynomial: &str, monitor: &Monitor) -> Result<Option<Field>> {
        Ok(Wanted::new(&[polynomial.into()], monitor)?.rows(self)?.remove(0))
    }

    /// Writes the table with these columns, or with the default ones if none is given.
    pub fn write(
        &self,
        out: impl Write,
        format: Format,
        columns: &[Column],
        monitor: &Monitor,
    ) -> Result<()> {
        let label = (columns.is_empty() && self.about.has_labels).then_some(Column::LmfdbLabel);
        let columns = &Vec::from_iter(format.columns(columns)?.into_iter().chain(label));
        let mut out = BufWriter::new(out);
        let has = |column| columns.contains(&column);
        let needs_subfields = has(Column::QuadraticSubfield) || has(Column::QuinticSubfield);
        let described = if needs_subfields { with_subfields(&self.fields, monitor)? } else { None };
        let fields = described.as_ref().unwrap_or(&self.fields);
        Sheet { fields, columns, search: self.completeness(), monitor }.write(format, &mut out)?;
        Ok(out.flush()?)
    }

    pub(super) fn retain(
        mut self,
        monitor: &Monitor,
        mut keep: impl FnMut(&Field) -> Result<bool>,
    ) -> Result<Self> {
        let mut fields = Spool::default();
        for field in self.fields.watched(monitor) {
            let field = field?;
            if keep(&field)? {
                fields.push(&field)?;
            }
        }
        self.fields = fields;
        let (kept, all, about) = (self.len(), self.about.all, &mut self.about);
        if kept < all {
            (self.evidence, about.certificate, about.scopes, about.promised) = Default::default();
            if let Some(search) = &mut about.completeness {
                let whole = search.statement.split(" Only ").next().unwrap_or_default();
                search.statement = format!("{whole} Only {kept} of its {all} rows are selected.");
                (search.selected, search.scope, search.table_sha256) = (true, None, None);
                search.keeps_minima = false;
            }
        }
        Ok(self)
    }
}

pub(crate) fn digest(fields: &Spool<Field>, monitor: &Monitor) -> Result<String> {
    let mut hasher = Sha256::new();
    let sheet = Sheet { fields, columns: Column::INVARIANTS, search: None, monitor };
    sheet.write(Format::Tsv, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}

/// The fields with their subfields, unless they have them. Either all do or none.
fn with_subfields(fields: &Spool<Field>, monitor: &Monitor) -> Result<Option<Spool<Field>>> {
    if fields.iter().next().transpose()?.is_none_or(|first| first.subfields.is_some()) {
        return Ok(None);
    }
    let (pari, mut described) = (Pari::new(None, monitor), Spool::default());
    pari.in_batches(fields, ["finding the subfields of", "fields"], |batch| {
        naming::add_subfields(batch, &pari)?;
        batch.iter().try_for_each(|field| described.push(field))
    })?;
    Ok(Some(described))
}
