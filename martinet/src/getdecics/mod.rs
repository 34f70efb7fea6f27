//! The search by GetDecics' units, whose results are those of that program.
//!
//! A [`Unit`] describes a [`Region`] of monic quintics over a quadratic field K. It bounds their
//! roots, and lists *vectors*, each of which fixes a1 and the classes of a2 … a5 modulo an ideal. A
//! [`Backend`] inspects every quintic of the region, one [`Batch`] at a time. The [`Report`] counts
//! the quintics that pass each of the [three field tests](crate::FieldTests), and lists the decics
//! of those that pass all. [`generation`] makes the units of a whole search.
//!
//! The crate `getdecics-cpu` has back ends, with an example that searches a unit.

mod audit;
mod backend;
pub mod generation;
mod region;
mod report;
mod sieve_primes;
mod syntax;
mod unit;

pub use audit::FalseListing;
pub use backend::{Backend, BatchResult, Pending};
pub use region::{Batch, Batches, Position, RangeError, Region};
pub use report::{Counts, Report};
pub use unit::{Limits, Scale, StepRange, Unit, Vector};
// What a back end needs to sieve a region.
#[doc(hidden)]
pub use {
    region::{Band, Bands, Bound, Families, Family, Thresholds},
    sieve_primes::{PrimeSet, SievePrimes, SplitPrime},
};
