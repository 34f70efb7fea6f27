//! A back end for either kind of unit, as the driver uses it.

use anyhow::Result;
use martinet::{Control, Counts, Stage, Verdict, native};

use super::batch::Batch;
use super::{Progress, Tally};

/// A batch under way. Calling it waits for the outcome, with the field tests applied.
pub type Pending<'a> = Box<dyn FnOnce() -> Result<Progress> + 'a>;

/// A back end. It searches units of its own kind only.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    GetDecics(&'a dyn martinet::Backend),
    Native(&'a dyn native::Backend),
}

/// Makes the same call on a back end of either kind.
macro_rules! on_either {
    ($backend:expr, $method:ident) => {
        match $backend {
            Backend::GetDecics(backend) => backend.$method(),
            Backend::Native(backend) => backend.$method(),
        }
    };
}

impl<'a> Backend<'a> {
    /// The back end and its device, for people to read.
    pub fn describe(self) -> String {
        on_either!(self, describe)
    }

    pub(super) fn batch_cost(self) -> f64 {
        on_either!(self, batch_cost)
    }

    pub(super) fn overlaps(self) -> bool {
        on_either!(self, overlaps)
    }

    /// The most threads that gain anything.
    pub fn most_threads(self) -> usize {
        on_either!(self, most_threads)
    }

    pub(super) fn start(self, batch: Batch, control: &'a Control) -> Result<Pending<'a>> {
        Ok(match (self, batch) {
            (Self::GetDecics(backend), Batch::GetDecics(batch)) => {
                let pending = backend.start(&batch, control)?;
                Box::new(move || judge(backend, control, &batch, pending).map(Progress::GetDecics))
            }
            (Self::Native(backend), Batch::Native(region, parts)) => {
                let count = parts.len();
                let pending = backend.start(&region, parts, control)?;
                Box::new(move || {
                    let outcomes = pending()?;
                    assert_eq!(outcomes.len(), count, "each part has one outcome");
                    Ok(Progress::Native(outcomes))
                })
            }
            _ => unreachable!("a back end is given units of its own kind"),
        })
    }
}

/// Waits for a batch of a GetDecics unit, and applies the irreducibility and field tests to its
/// harvest.
pub fn judge(
    backend: &dyn martinet::Backend,
    control: &Control,
    batch: &martinet::Batch,
    pending: martinet::Pending,
) -> Result<Tally> {
    let harvest = pending()?;
    Stage::FieldTests.enter();
    let mut outcome = Tally {
        next: batch.end(),
        next_a3: batch.end_a3(),
        counts: Counts::default(),
        decics: Vec::new(),
    };
    outcome.counts.inspected = harvest.inspected;
    for quintic in &harvest.passed {
        control.check()?;
        let verdict = backend.judge(batch.region(), quintic);
        outcome.counts.square_discriminant += 1;
        outcome.counts.irreducible += u64::from(verdict != Verdict::Reducible);
        if verdict == Verdict::Unramified {
            outcome.counts.unramified += 1;
            outcome
                .decics
                .push(quintic.decic(batch.region().unit().field));
        }
    }
    Ok(outcome)
}
