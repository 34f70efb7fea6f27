//! The mathematics of the targeted Martinet search for decic fields with a quadratic subfield.
//!
//! A [`Unit`] describes a region of monic quintics over a quadratic field. A back end inspects
//! that region batch by batch, and the quintics whose decics pass three tests make the
//! [`Report`]. Nothing here opens a file or starts a thread.

// Tests may use the system's mathematical library.
#![cfg_attr(test, allow(clippy::disallowed_methods))]

mod audit;
mod backend;
mod control;
mod field_tests;
pub mod generation;
mod modulus;
#[doc(hidden)]
pub mod native;
mod polynomial;
mod powers;
mod quadratic;
mod region;
mod report;
mod residues;
mod stages;
mod syntax;
#[cfg(test)]
mod testing;
mod unit;

pub use audit::FalseListing;
pub use backend::{Backend, Harvest, Pending};
pub use control::{Control, Stopped};
pub use field_tests::{FieldTests, Verdict, plain};
pub use modulus::Modulus;
pub use polynomial::{Decic, Quintic};
pub use quadratic::{Element, QuadraticField};
pub use region::{
    Band, Bands, Batch, Batches, Bound, Families, Family, Lattice, Position, RangeError, Region,
    Thresholds,
};
pub use report::{Counts, Report};
pub use residues::{PrimeSet, SievePrimes, SplitPrime};
pub use stages::Stage;
pub use syntax::{SyntaxError, Warning};
pub use unit::{Limits, Scale, StepRange, Unit, Vector};
