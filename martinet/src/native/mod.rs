//! The native search, which asks only for the fields.
//!
//! A [`Plan`] divides the search over one base field into [`Slice`]s, each with one relative
//! discriminant and one a1, and cuts them into parts, which [`Unit`]s list. A [`Backend`] covers
//! the parts of a [`Region`] in any way it likes, and hands the quintics that pass the sieve to a
//! [`Span`], which alone decides the [`Outcome`] of each part.
//!
//! `docs/native-method.md` explains the method, and `docs/native-proofs.md` proves each step.

mod bounds;
mod centring;
mod congruences;
mod embedding;
mod families;
mod geometry;
mod ideals;
mod judge;
mod limits;
mod outcome;
mod plan;
mod power_sieve;
mod region;
mod report;
mod rounds;
mod row_sieve;
mod slice;
mod square_planes;
mod symmetry;
#[cfg(test)]
mod tests;
pub mod tile;
mod unit;

pub use bounds::UNIT_RADII;
pub use congruences::Lift;
pub use families::Family;
pub use geometry::{BUDGET, Geometry, SLABS, SLOPES};
pub use ideals::{Discriminant, Ideal, Verdicts};
pub use limits::{MAX_CONGRUENCES, MAX_IDEALS, OutOfReach};
pub use outcome::{Backend, Outcome, Pending, Span};
pub use plan::{CANDIDATES_A_SECOND, Estimate, Plan};
pub use region::Region;
pub use report::Report;
pub use rounds::Round;
pub use row_sieve::{RowIdeal, RowSieve, split};
pub use slice::Slice;
pub use unit::Unit;
