//! From a set of primes to units that hold a generator of every field.
//!
//! A [`Plan`] works out the congruences over one base field, and picks a modulus for each
//! [`Target`], that is, for each possible relative discriminant. A target's [`Partition`] divides
//! its vectors into [`PlannedUnit`]s of about equal cost, which become units independently of each
//! other.
//!
//! Estimates decide only the moduli and the boundaries between units, and completeness never rests
//! on them. These units may miss a field that has a quintic subfield, which the [native
//! search](crate::native) does not.
//!
//! ```
//! use martinet::QuadraticField;
//! use martinet::getdecics::generation::Plan;
//!
//! let field = QuadraticField::new(0, 1).expect("w² = −1 gives Q(i)");
//! let plan = Plan::new(field, &[2]);
//! let largest = plan.target(plan.target_count() - 1).partition(1_000_000);
//! let (unit, _) = largest.planned_units().find_map(|unit| unit.build()).unwrap();
//! assert!(unit.to_string().starts_with("x^2 + 1\n[2]\n"));
//! ```

mod cut;
mod local_targets;
mod minkowski;
mod partition;
mod plan;
mod rough_estimate;
mod slice;
#[cfg(test)]
mod tests;
mod trace;
mod volume;
mod workload;

pub use partition::{Partition, PlannedUnit};
pub use plan::{Plan, Target};
pub use workload::{Estimate, Workload};
