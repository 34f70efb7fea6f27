//! Checks a certificate, with nothing else at hand but the table that it may bind.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use log::info;
use martinet::Decic;

use super::sampling::{Extent, Sampling, require};
use super::{Blocks, Certificate, replanning, survey, tiling};
use crate::error::{Context, Error, Result};
use crate::fields::pari::Canonical;
use crate::fields::spool::{Sorter, Spool, batches};
use crate::fields::{Field, Pari, Sources, naming, table};
use crate::method::sample;
use crate::monitor::Monitor;
use crate::scope::{Scope, Subfield};
use crate::words::count;

/// What the check of a true certificate has shown. It displays as two lines, of which the last is
/// a sentence that a paper can quote.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// `None` if their table is not at hand.
    fields: Option<usize>,
    /// How many of them a survey has met, if one was made, and how many have a quadratic subfield.
    surveyed: Option<[usize; 2]>,
    extent: Extent,
    scope: String,
    citation: String,
}

impl Verdict {
    /// Whether all was searched again, so that the table is confirmed to be complete.
    pub fn is_exact(&self) -> bool {
        self.fields.is_some() && self.extent.searched == self.extent.all
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fields, surveyed, scope, citation, extent } = self;
        let Extent { cover, searched: some, all, bare } = extent;
        let verb = if cover.starts_with("1 ") { "covers" } else { "cover" };
        let covered = format!("{cover} {verb} the search");
        let sample = format!("{some} of {all} blocks searched again");
        let Some(fields) = fields else {
            let skipped = "the fields were skipped, and so was the survey";
            writeln!(f, "valid in part ({skipped}; {covered}; {sample})")?;
            return write!(
                f,
                "Nothing is proved of the {scope}, as their table is not at hand: name it with \
                 --table. The blocks that were searched again are as stated."
            );
        };
        let listed = count(*fields, "field");
        if self.is_exact() {
            let survey = surveyed.map_or(String::new(), |[met, _]| format!("; a survey met {met}"));
            let extent =
                format!("{listed} confirmed; {covered}; all of them searched again{survey}");
            return write!(f, "valid ({extent})\n{citation}");
        }
        writeln!(f, "valid by sample ({listed} confirmed; {covered}; {sample})")?;
        write!(
            f,
            "Proved: up to isomorphism, the number of {scope} is at least {fields}. Not proved, only \
             sampled: that there is no other. With {sample}, {}; but a field that was left out shows \
             only if its block is drawn",
            sample::bound(*some)
        )?;
        if let Some([met, quadratic]) = *surveyed {
            let kind = if quadratic < *fields { " with a quadratic subfield" } else { "" };
            let of = count(quadratic, "field");
            write!(
                f,
                ", or the survey meets it. The survey met {met} of the {of}{kind}, and no other."
            )?;
            if survey::falls_short(met, quadratic) {
                write!(f, " A longer one, by --survey, would meet more.")?;
            }
        } else {
            write!(f, ". No survey was made.")?;
        }
        if *bare >= 0.01 {
            write!(
                f,
                " {:.0} % of the work is in blocks with no witness, where a sample cannot tell a search from a guess.",
                100.0 * bare
            )?;
        }
        Ok(())
    }
}

impl Certificate {
    /// Has PARI/GP confirm the fields, checks that the blocks cover the search, searches some again, and
    /// makes a survey, on the threads of the current pool. A false certificate gives [`Error::Invalid`].
    pub fn check(&self, sampling: Sampling, monitor: &Monitor) -> Result<Verdict> {
        self.check_with_survey(sampling, None, monitor)
    }

    /// The same, with a survey of this time on one core. With zero there is none. By default it goes on
    /// until it has met 95 % of the fields, for up to two core-hours, unless all blocks are searched again.
    pub fn check_with_survey(
        &self,
        sampling: Sampling,
        time: Option<Duration>,
        monitor: &Monitor,
    ) -> Result<Verdict> {
        Pari::check_installed()?;
        let (bound, pari) = (self.bound_table(monitor)?, Pari::new(None, monitor));
        let names = self.fields.as_ref().or(bound.as_ref());
        let quadratic = names.map_or(Ok(0), |names| confirm_fields(self, names, &pari))?;
        info!("checking that the blocks cover the search");
        let (extent, decics) = match &self.blocks {
            Blocks::Tiling { blocks } => tiling::check(&self.search, blocks, sampling, monitor)?,
            Blocks::Digests(digests) => replanning::check(self, digests, sampling, monitor)?,
        };
        let mut surveyed = None;
        if let Some(names) = names {
            check_listed(self.scope(), names, decics, &pari)?;
            if extent.searched < extent.all || time.is_some() {
                let check = |decics| {
                    check_listed(self.scope(), names, decics, &pari).context(|| "by a survey")
                };
                let met = survey::met(self.scope(), quadratic, (time, sampling), check, monitor)?;
                surveyed = met.map(|met| [met, quadratic]);
            }
        }
        let (scope, citation) = (self.scope().to_string(), self.citation());
        Ok(Verdict { fields: names.map(Spool::len), surveyed, extent, scope, citation })
    }

    /// The polynomials of its table, if that is at hand.
    fn bound_table(&self, monitor: &Monitor) -> Result<Option<Spool<String>>> {
        let Some(path) = &self.table else {
            return Ok(None);
        };
        let table = Sources { unchecked: true, ..Sources::new([path]) }.read(monitor)?;
        let is_own = table.len() == self.len() && table.digest(monitor)? == self.table_sha256;
        require(is_own, || format!("{} is not the table that it binds", path.display()))?;
        Spool::of(table.fields().map(|field| Ok(field?.polynomial().to_string()))).map(Some)
    }
}

/// Has PARI/GP confirm that the fields are distinct, within the claim, and those of the table. Gives
/// the number that have a quadratic subfield.
fn confirm_fields(certificate: &Certificate, names: &Spool<String>, pari: &Pari) -> Result<usize> {
    let mut quadratic = 0;
    let step = pari.monitor.step("confirming", "fields", names.len() as u64);
    let (scope, mut fields, distinct) = (certificate.scope(), Spool::default(), Sorter::new());
    for batch in batches(polynomials(names), Pari::batch_size()) {
        let names = batch?;
        let described = described(&names, pari, certificate.binds_a_table())?;
        for (name, field) in names.iter().zip(described) {
            let field = field.filter(|field| field.polynomial() == *name);
            let field = field
                .ok_or_else(|| Error::Invalid(format!("{name} is not the polredabs of a field")))?;
            distinct.push(&name.to_string(), &())?;
            let cause = match scope.is_within_bound(field.discriminant()) {
                true => "whose signature or group is outside the claim",
                false => "whose discriminant is beyond the bound",
            };
            let beyond = || (!field.is_within(scope)).then(|| cause.into());
            if let Some(why) = field.foreign_to(scope).or_else(beyond) {
                return Err(Error::Invalid(format!("it lists the field of {name}, {why}")));
            }
            quadratic += usize::from(Subfield::Quadratic.has_group(field.group()));
            fields.push(&field)?;
        }
        step.advance(names.len() as u64)?;
    }
    for group in distinct.finish()? {
        let (name, times) = group?;
        require(times.len() == 1, || format!("{name} is listed twice"))?;
    }
    let cause = || "the digest of the table is not that of its fields".into();
    require(table::digest(&fields, &pari.monitor)? == certificate.table_sha256, cause)
        .and(Ok(quadratic))
}

/// The field of each decic, up to the first that has none. PARI/GP describes them all, unless they may be millions.
fn described(decics: &[Decic], pari: &Pari, are_many: bool) -> Result<Vec<Option<Field>>> {
    let mut fields = match are_many {
        true => naming::fields(decics, pari)?.into_iter().map_while(Result::ok).collect(),
        false => {
            let answers = pari.ask::<Canonical>(decics)?.into_iter().zip(decics);
            let names =
                Vec::from_iter(answers.map_while(|(answer, &decic)| answer.name(decic).ok()));
            Field::described(&names, pari.ask(&names)?, pari.ask(&names)?)
        }
    };
    naming::add_subfields(&mut fields, pari)?;
    Ok(fields.into_iter().map(Some).chain([None]).collect())
}

fn polynomials(names: &Spool<String>) -> impl Iterator<Item = Result<Decic>> {
    let bad = |text| Error::Invalid(format!("{text:?} is no monic polynomial of degree 10"));
    names.iter().map(move |text| text.and_then(|it| it.parse().map_err(|_| bad(it))))
}

/// Checks that every field that was found again is listed, unless it is outside the scope. Gives
/// the names of those that are.
fn check_listed(
    scope: &Scope,
    names: &Spool<String>,
    decics: HashSet<Decic>,
    pari: &Pari,
) -> Result<Vec<Decic>> {
    let (mut others, mut met) = (HashSet::new(), Vec::new());
    for batch in batches(decics.into_iter().map(Ok), Pari::batch_size()) {
        others.extend(naming::names(&batch?, pari)?);
    }
    polynomials(names).try_for_each(|name| name.map(|name| met.extend(others.take(&name))))?;
    for batch in batches(others.into_iter().map(Ok), Pari::batch_size()) {
        for field in naming::fields(&batch?, pari)? {
            let field = field.map_err(Error::Failed)?;
            let cause = || format!("the field of {} is missing", field.polynomial());
            require(!field.is_within(scope), cause)?;
        }
    }
    Ok(met)
}
