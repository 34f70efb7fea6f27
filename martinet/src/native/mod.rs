//! The native search, which finds every decic field that contains a given quadratic field K and is
//! unramified outside a set S of primes.
//!
//! A [`Plan`] makes [`Unit`]s, and a [`Backend`] searches each and gives its [`Report`]. The crate
//! `getdecics-cpu` has back ends, with an example of a whole search.
//!
//! ```
//! use martinet::QuadraticField;
//! use martinet::native::{Plan, Unit};
//!
//! let field = QuadraticField::new(1, -1).expect("w² = w + 1 gives Q(√5)");
//! let plan = Plan::new(field, &[5], None)?;
//! assert!(plan.estimate(60.0).seconds < 60.0);
//!
//! // A unit can be saved as text, and searched on another machine.
//! let units: Vec<Unit> = plan.units(60.0).collect();
//! assert_eq!(Unit::parse(&units[0].to_string())?, units[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Terms
//!
//! Let g = x⁵ + a1·x⁴ + … + a5 be a quintic over the integers of K, with the discriminant Δ. Moving
//! its roots by a1/5 gives the *centred* quintic x⁵ + b·x³ + c·x² + d·x + e. At each of the two
//! embeddings of K, τ is the sum of the squared absolute values of the centred roots. By Martinet's
//! theorem, a field whose relative discriminant has the norm D has a generator with τ₁ + τ₂ ≤ B =
//! 2·(D·dK⁴/25)^(1/8). The quintics that meet this inequality form the *region*.
//!
//! | Term | Meaning |
//! |---|---|
//! | Target | An exponent of the relative discriminant at each prime of K above S. |
//! | Slice | A target with one value of a1. |
//! | Candidate | A quintic of a slice's region that meets the congruences of its target. |
//! | Family | The quintics of a slice with one a2 and one a3. |
//! | Plane | The quintics of a family with one a4, and with a5 in one congruence class. |
//! | Part | A range of the quintics of a slice. A unit is a list of parts. |
//! | Sieve | The test that Δ has quadratic characters that its target allows. |
//! | Power test | A further test, on the few planes where the sieve may remove nothing. |
//! | Witness | A candidate that passes both. Each takes the [field tests](crate::FieldTests). |

mod audit;
mod backend;
pub mod bands;
mod bounds;
mod centring;
mod choices;
mod classes;
mod congruences;
mod cover;
mod embedding;
mod limits;
mod local_tests;
mod membership;
mod outcome;
mod plan;
pub(crate) mod rational;
mod region;
pub(crate) mod report;
mod sieve;
mod slice;
mod span;
mod square_planes;
mod stored;
mod symmetry;
#[cfg(test)]
mod tests;
mod tuning;
mod unit;
pub mod v2;

pub use backend::{Backend, Pending};
pub use limits::OutOfReach;
pub use outcome::Outcome;
pub use plan::{Estimate, Plan};
pub use region::Region;
pub use report::Report;
pub use tuning::Tuning;
pub use unit::Unit;
pub(crate) use unit::syntax_error;
// What the back ends and the program need besides. It may change in any release.
#[doc(hidden)]
pub use {
    bounds::{BUDGET, UNIT_RADII},
    congruences::{Lift, widen},
    cover::geometry::{Geometry, SLABS, SLOPES},
    cover::rounds::Round,
    cover::tile,
    limits::{MAX_CONGRUENCES, MAX_IDEALS},
    plan::CANDIDATES_A_SECOND,
    sieve::discriminant::{Discriminant, PossibleClasses},
    sieve::ideals::Ideal,
    sieve::rows::{RowIdeal, RowSieve, limbs},
    slice::Slice,
    slice::families::Family,
    slice::wheel::MAX_WHEEL_NORM,
    span::Span,
};
