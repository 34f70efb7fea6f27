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
use crate::scope::Scope;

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
        self.lookups(&Wanted::new(polynomials, monitor)?, monitor)
    }

    pub(super) fn lookups(&self, wanted: &Wanted, monitor: &Monitor) -> Result<Vec<Lookup>> {
        let rows = wanted.rows(self, monitor)?.into_iter().enumerate();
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
        self.scopes.iter().chain(&self.promised)
    }

    fn absence(&self, field: Option<Field>) -> Lookup {
        let Some(field) = field else {
            let why =
                "Whether it is within the scope is open, as its discriminant was not factored";
            return Lookup::Absent(why.into());
        };
        let failures = self.claims().map(|scope| failure(&field, scope).ok_or(scope));
        let all = match failures.collect::<Result<Vec<_>, _>>() {
            Ok(all) => all,
            Err(scope) => return Lookup::Missed(scope.clone()),
        };
        if all.iter().all(|why| why.clause == all[0].clause) {
            return Lookup::Absent(format!(
                "It is outside the scope, as a field {}",
                all[0].clause
            ));
        }
        // One clause serves for all the tables of other primes.
        let ramified = field.ramified();
        let by_primes = match &Vec::from_iter(ramified.iter().map(ToString::to_string))[..] {
            [first @ .., last] if !first.is_empty() => {
                format!("where {} and {last} ramify", first.join(", "))
            }
            one => format!("where {} ramifies", one.concat()),
        };
        let clause = |why: Failure| if why.is_of_primes { by_primes.clone() } else { why.clause };
        let mut all = Vec::from_iter(all.into_iter().map(clause));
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
            self.claims().any(|scope| {
                let is_allowed = |(p, _)| scope.primes().iter().any(|q| *q == p);
                (scope.primes().is_empty() || field.factors().all(is_allowed))
                    && scope.admits(field.discriminant(), field.signature()[0], field.group())
            })
        };
        let fields = others.fields().map(|field| monitor.check().and(field));
        for batch in
            batches(fields.filter(|it| it.as_ref().map_or(true, is_near)), Pari::batch_size())
        {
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
struct Failure {
    clause: String,
    is_of_primes: bool,
}

fn failure(field: &Field, scope: &Scope) -> Option<Failure> {
    let (discriminant, signature, group) = (field.discriminant(), field.signature(), field.group());
    // A bound also limits the base fields, and is the better reason.
    let beyond = || {
        (!scope.is_within_bound(discriminant)).then(|| format!("of discriminant {discriminant}"))
    };
    let by_group = || match scope.groups().is_empty() || scope.groups().contains(&group) {
        true => format!("of signature {signature:?}"),
        false => format!("with the Galois group 10T{group}"),
    };
    let failure = |is_of_primes| move |clause| Failure { clause, is_of_primes };
    let others =
        || field.foreign_subfields(scope).or_else(|| (!field.is_within(scope)).then(by_group));
    (beyond().map(failure(false)))
        .or_else(|| scope.excludes_primes(&field.ramified()).map(failure(true)))
        .or_else(|| others().map(failure(false)))
}
