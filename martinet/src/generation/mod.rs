//! Complete searches: from a set of primes to units that hold a generator of every field.
//!
//! An [`Outline`] lists the base fields and sizes their searches in closed form, however large.
//! A [`Plan`] works out the congruences over one base field and picks a modulus for each
//! [`Target`]. A target's [`Layout`] divides its vectors into [`Draft`]s of about equal cost,
//! which become units independently of each other.
//!
//! Estimates decide only the moduli and the boundaries between units. Completeness never rests on
//! them: `docs/generating.md` has its proof, and its gap for fields with a quintic subfield.

pub(crate) mod classes;
mod cut;
pub(crate) mod ideal;
mod layout;
mod outline;
mod plan;
mod plane;
pub(crate) mod structure;
mod trace;
mod volume;
mod work;

pub use layout::{Draft, Layout};
pub use outline::Outline;
pub use plan::{Plan, Target};
pub use work::{Estimate, Work};

#[cfg(test)]
mod tests;
