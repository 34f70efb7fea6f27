//! From a base field and a set of primes to units that hold a generator of every field.
//!
//! [`targets`] lists the possible relative discriminants, and [`selmer`] the square classes of Δ in
//! each. [`slices`] gives each target its values of a1, and picks by [`cost`] among the congruences
//! up to the level of [`local`]. [`parts`] cuts each slice, and [`units`] gathers the parts.
//!
//! Certificates refer to the units of a plan, so no cost or cut here may change by one bit. Only
//! [`estimate`] and its [`sample`], which give the figures that users see, are free to.

pub(super) mod cost;
mod estimate;
pub(super) mod local;
pub(super) mod parts;
mod sample;
pub(super) mod selmer;
pub(super) mod slices;
pub(super) mod targets;
pub(super) mod units;

pub use cost::CANDIDATES_A_SECOND;
pub use estimate::Estimate;
pub use targets::Plan;
