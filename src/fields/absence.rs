//! What it means that a field is not in a table.

use std::cmp::Reverse;
use std::fmt;

use super::field::Field;
use super::find::Wanted;
use super::naming;
use super::pari::Pari;
use super::spool::batches;
use super::table::Table;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::scope::{Scope, allows};

/// What a table says of a field. It displays as a sentence or two.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Lookup {
    /// It has this row.
    Present(Field),
    /// It has none. This says which condition of the scope the field fails, or why that is open.
    Absent(String),
    /// It has none, though it claims to be complete for this scope, which holds the field.
    Missed(Scope),
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Present(field) => {
                write!(f, "The field, whose polredabs is {}, is in the table.", field.polynomial())
            }
            Self::Absent(why) => write!(f, "The field is not in the table. {why}."),
            Self::Missed(scope) => {
                write!(f, "The field is not in the table, BUT IS ONE of the {scope}.")
            }
        }
    }
}

impl Table {
    /// What it says of the field of each polynomial, spelt as for [`Self::find`]. Unlike that, it
    /// has to factor the discriminant of a field that is absent.
    pub fn look_up(&self, polynomials: &[String], monitor: &Monitor) -> Result<Vec<Lookup>> {
        self.lookups(&Wanted::new(polynomials, monitor)?)
    }

    pub(super) fn lookups(&self, wanted: &Wanted) -> Result<Vec<Lookup>> {
        let rows = wanted.rows(self)?.into_iter().enumerate();
        let lookup = |(index, row): (usize, Option<Field>)| match (row, self.completeness()) {
            (Some(field), _) => Ok(Lookup::Present(field)),
            _ if self.claims().next().is_some() => Ok(self.absence(wanted.field(index)?)),
            (_, Some(it)) if !it.complete => Ok(Lookup::Absent("The table is partial".into())),
            _ => Ok(Lookup::Absent("The table is not known to be complete".into())),
        };
        rows.map(lookup).collect()
    }

    /// The scopes for which it is said to be complete.
    fn claims(&self) -> impl Iterator<Item = &Scope> {
        self.about.scopes.iter().chain(&self.about.promised)
    }

    fn absence(&self, field: Option<Field>) -> Lookup {
        let Some(field) = field else {
            let why =
                "Whether it is within the scope is open, as its discriminant was not factored";
            return Lookup::Absent(why.into());
        };
        let failures = self.claims().map(|scope| failure(&field, scope).ok_or(scope));
        let mut all = match failures.collect::<Result<Vec<_>, _>>() {
            Ok(all) => all,
            Err(scope) => return Lookup::Missed(scope.clone()),
        };
        if all.iter().all(|why| *why == all[0]) {
            return Lookup::Absent(format!("It is outside the scope, as a field {}", all[0]));
        }
        // One clause serves for all the tables of other primes.
        let ramified = field.ramified();
        let by_primes = match &Vec::from_iter(ramified.iter().map(ToString::to_string))[..] {
            [first @ .., last] if !first.is_empty() => {
                format!("where {} and {last} ramify", first.join(", "))
            }
            one => format!("where {} ramifies", one.concat()),
        };
        for (why, scope) in all.iter_mut().zip(self.claims()) {
            if scope.excludes_primes(&ramified).as_ref() == Some(why) {
                why.clone_from(&by_primes);
            }
        }
        all.sort_unstable();
        let mut alike = Vec::from_iter(all.chunk_by(|x, y| x == y));
        alike.sort_by_key(|it| Reverse(it.len()));
        let clauses = alike.iter().map(|it| format!("of {} as a field {}", it.len(), it[0]));
        Lookup::Absent(format!(
            "It is outside the scope of each of the {} complete tables: {}",
            all.len(),
            Vec::from_iter(clauses).join("; ")
        ))
    }

    /// Fails with [`Error::Invalid`] if one of these fields, which it lacks, is within a scope for
    /// which it claims to be complete.
    pub fn may_lack(&self, others: &Self, monitor: &Monitor) -> Result<()> {
        if self.claims().next().is_none() {
            return Ok(());
        }
        // Subfields are dear, and most fields fail without them.
        let is_near = |field: &Field| {
            let is_in = |scope: &Scope| {
                field.is_unramified_outside(scope.primes()) && field.is_within(scope)
            };
            self.claims().any(is_in)
        };
        let near = others.fields.watched(monitor).filter(|it| it.as_ref().map_or(true, is_near));
        for batch in batches(near, Pari::batch_size()) {
            let mut batch = batch?;
            naming::add_subfields(&mut batch, &Pari::new(None, monitor))?;
            for field in batch {
                let name = field.polynomial();
                if let Lookup::Missed(scope) = self.absence(Some(field)) {
                    return Err(Error::Invalid(format!(
                        "the table claims to be complete for the {scope}, but lacks that of {name}"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// A condition of a scope that a field fails.
fn failure(field: &Field, scope: &Scope) -> Option<String> {
    // A bound also limits the base fields, and is the better reason.
    if !scope.is_within_bound(field.discriminant()) {
        return Some(format!("of discriminant {}", field.discriminant()));
    }
    let by_group = || match allows(scope.groups(), &field.group()) {
        true => format!("of signature {:?}", field.signature()),
        false => format!("with the Galois group 10T{}", field.group()),
    };
    field.foreign_to(scope).or_else(|| (!field.is_within(scope)).then(by_group))
}
