//! A back end for either kind of unit.

use anyhow::Result;
use martinet::{Control, getdecics, native};

use super::batch::AnyBatch;
use super::field_tests::apply_field_tests;
use super::progress::Progress;

/// A batch under way. Calling it waits for the outcome, with the field tests applied.
pub type Pending<'a> = Box<dyn FnOnce() -> Result<Progress> + 'a>;

/// A back end. It searches units of its own kind only.
#[derive(Clone, Copy)]
pub enum AnyBackend<'a> {
    GetDecics(&'a dyn getdecics::Backend),
    Native(&'a dyn native::Backend),
}

/// Makes the same call on a back end of either kind.
macro_rules! on_either {
    ($backend:expr, $method:ident) => {
        match $backend {
            AnyBackend::GetDecics(backend) => backend.$method(),
            AnyBackend::Native(backend) => backend.$method(),
        }
    };
}

impl<'a> AnyBackend<'a> {
    /// The back end and its device, for people to read.
    pub fn describe(self) -> String {
        on_either!(self, describe)
    }

    pub(super) fn batch_cost(self) -> f64 {
        on_either!(self, batch_cost)
    }

    pub(super) fn batches_per_thread(self) -> usize {
        match self {
            Self::GetDecics(backend) => 1 + usize::from(backend.overlaps()),
            Self::Native(backend) => backend.batches_per_thread(),
        }
    }

    /// The most threads that gain anything.
    pub fn most_threads(self) -> usize {
        on_either!(self, most_threads)
    }

    pub(super) fn start(self, batch: AnyBatch, control: &'a Control) -> Result<Pending<'a>> {
        Ok(match (self, batch) {
            (Self::GetDecics(backend), AnyBatch::GetDecics(batch)) => {
                let pending = backend.start(&batch, control)?;
                Box::new(move || {
                    apply_field_tests(backend, control, &batch, pending).map(Progress::GetDecics)
                })
            }
            (Self::Native(backend), AnyBatch::Native(region, parts)) => {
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
