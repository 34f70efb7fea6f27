//! The back ends that search GetDecics' units.
//!
//! ```
//! use getdecics_cpu::getdecics::Sieve;
//! use martinet::getdecics::{Backend, Position, Region, Report, Unit};
//! use martinet::{Control, Verdict};
//!
//! let (unit, _warnings) = Unit::parse(&std::fs::read_to_string("../test_wus/real.dat")?)?;
//! let (region, sieve, control) = (Region::new(unit)?, Sieve::default(), Control::default());
//!
//! let (mut batches, mut decics) = (region.batches(Position::START), Vec::new());
//! while let Some(batch) = batches.next(sieve.batch_cost()) {
//!     let wait = sieve.start(&batch, &control)?;
//!     for quintic in wait()?.passed {
//!         if sieve.judge(&region, &quintic) == Verdict::Unramified {
//!             decics.push(quintic.decic(region.unit().field));
//!         }
//!     }
//! }
//!
//! let stored = Report::parse(&std::fs::read_to_string("../test_wus/real.out")?)?;
//! assert_eq!(decics, stored.decics);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod reference;
mod sieve;

pub use reference::Reference;
pub use sieve::Sieve;
#[doc(hidden)]
pub use sieve::StageCounts;
