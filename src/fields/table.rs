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
use super::spool::{Spool, batches};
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
    /// The number of rows before any was dropped.
    pub(super) all: usize,
    /// Such as `5 fields in 12 results`.
    pub(super) origin: String,
    pub(super) refused: usize,
    /// What is said if the completeness is not known.
    pub(super) doubt: Option<&'static str>,
    pub(super) completeness: Option<Completeness>,
    /// What a certificate is made of, if the table is all that one search has found.
    pub(crate) evidence: Option<Evidence>,
    pub(super) certificate: Option<PathBuf>,
    /// Those of which it holds every field. A merge has that of each complete table.
    pub(super) scopes: Vec<Scope>,
    /// Those of certificates that have the name of one of its tables, and another digest. A row that
    /// was lost from these must not pass for a field that does not exist.
    pub(super) promised: Vec<Scope>,
    /// Whether some rows came with the LMFDB's labels.
    pub(super) has_labels: bool,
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
        self.completeness.as_ref()
    }

    /// That in words, or that results are not known to make it complete.
    pub fn statement(&self) -> Option<String> {
        self.completeness().map(Completeness::comment).or(self.doubt.map(String::from))
    }

    /// The certificate that was found beside a stored table, unless rows have been dropped since.
    pub fn certificate_path(&self) -> Option<&Path> {
        self.certificate.as_deref()
    }

    /// The number of results that were refused. The log names each, and none has added a row.
    pub fn refused(&self) -> usize {
        self.refused
    }

    /// Such as `1 of 5 fields in 12 results`.
    pub fn origin(&self) -> String {
        let kept = (self.len() < self.all).then(|| format!("{} of ", self.len()));
        kept.unwrap_or_default() + &self.origin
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
        filter.within(&self.scopes).filter(|_| self.completeness.is_none())
    }

    /// Keeps the fields that meet the conditions.
    pub fn select(mut self, filter: &Filter, monitor: &Monitor) -> Result<Self> {
        if *filter == Filter::default() {
            return Ok(self);
        }
        let quadratics = filter.quadratics()?;
        if let Some(scope) = self.covers(filter) {
            let statement = format!("Together the tables are complete for the {scope}.");
            self.completeness = Some(Completeness {
                complete: true,
                selected: true,
                statement,
                ..Completeness::default()
            });
        } else if !self.scopes.is_empty() {
            self.doubt = Some("The tables are not known to be complete for this filter.");
        }
        let keeps_minima =
            filter.keeps_minima() && self.completeness().is_some_and(Completeness::proves_minima);
        self = self.retain(monitor, |field| Ok(filter.admits(field)))?;
        self.completeness.iter_mut().for_each(|it| it.keeps_minima |= keeps_minima);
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
        let mut keys = other.fields().map(|it| Ok(monitor.check().and(it)?.key())).peekable();
        self.retain(monitor, |field| {
            let (key, mut last) = (field.key(), None);
            let is_next = |it: &Result<String>| !it.as_ref().is_ok_and(|it| *it > key);
            while let Some(next) = keys.next_if(is_next) {
                last = Some(next?);
            }
            Ok(last != Some(key))
        })
    }

    /// Another table of the same fields. Only the first can make a certificate.
    pub fn copy(&self, monitor: &Monitor) -> Result<Self> {
        Ok(Self {
            fields: Spool::of(self.fields().map(|field| monitor.check().and(field)))?,
            origin: self.origin.clone(),
            completeness: self.completeness.clone(),
            evidence: None,
            certificate: self.certificate.clone(),
            scopes: self.scopes.clone(),
            promised: self.promised.clone(),
            ..*self
        })
    }

    /// The field of an irreducible polynomial of degree 10, if it is in the table. The polynomial
    /// may be of any size, and spelt as PARI/GP, SageMath, Magma, Oscar or the LMFDB print it.
    pub fn find(&self, polynomial: &str, monitor: &Monitor) -> Result<Option<Field>> {
        Ok(Wanted::new(&[polynomial.into()], monitor)?.rows(self, monitor)?.remove(0))
    }

    /// Writes the table with these columns, or with the default ones if none is given.
    pub fn write(
        &self,
        out: impl Write,
        format: Format,
        columns: &[Column],
        monitor: &Monitor,
    ) -> Result<()> {
        let label = (columns.is_empty() && self.has_labels).then_some(Column::LmfdbLabel);
        let columns = &Vec::from_iter(format.columns(columns)?.into_iter().chain(label));
        let mut out = BufWriter::new(out);
        let is_subfield = |it| matches!(it, &Column::QuadraticSubfield | &Column::QuinticSubfield);
        let described = match columns.iter().any(is_subfield) {
            true => with_subfields(&self.fields, monitor)?,
            false => None,
        };
        let fields = described.as_ref().unwrap_or(&self.fields);
        Sheet { fields, columns, search: self.completeness(), monitor }.write(format, &mut out)?;
        Ok(out.flush()?)
    }

    pub(super) fn retain(
        mut self,
        monitor: &Monitor,
        mut keep: impl FnMut(&Field) -> Result<bool>,
    ) -> Result<Self> {
        let kept = |field| {
            let field = monitor.check().and(field)?;
            Ok(keep(&field)?.then_some(field))
        };
        self.fields = Spool::of(self.fields().map(kept).filter_map(Result::transpose))?;
        let (kept, all) = (self.len(), self.all);
        if kept < all {
            (self.evidence, self.certificate, self.scopes, self.promised) = Default::default();
            if let Some(search) = &mut self.completeness {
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
    let step = monitor.step("finding the subfields of", "fields", fields.len() as u64);
    let (pari, mut described) = (Pari::new(None, monitor), Spool::default());
    for batch in batches(fields.iter(), Pari::batch_size()) {
        let mut batch = batch?;
        naming::add_subfields(&mut batch, &pari)?;
        step.advance(batch.len() as u64)?;
        batch.iter().try_for_each(|field| described.push(field))?;
    }
    Ok(Some(described))
}
