//! The ranges within which the integers and the rounding margins of the native search hold.
//!
//! With |dK| and B at most 2¹², and coordinates of a1 at most 2⁶, the roots less their mean are at
//! most 64 in size, and a1/5 is at most 16. So the coordinates of a2 … a5 are under 2²⁸, those of
//! the scaled coefficients under 2⁴⁰, and the coefficients of a decic under 2⁵⁸. Version 2 allows
//! a larger B, and states its ranges in `v2/targets.rs`.
//!
//! Proof: "From a cover to lattice points" in docs/proofs.md.

use crate::QuadraticField;

/// The largest |dK|.
pub(super) const MAX_DISCRIMINANT: i64 = 1 << 12;
/// The largest Martinet bound B.
pub(super) const MAX_BOUND: f64 = 4096.0;
/// The largest |a1| under an embedding. A plan's a1 has |v| ≤ 2 and a trace of at most 5 in size,
/// so it stays under √|dK| + 3.
pub(super) const MAX_TRACE_SIZE: f64 = 80.0;
/// The largest prime of S.
pub(super) const MAX_PRIME: u32 = 1 << 16;
/// The largest product of the primes of S, which bounds the norm equations that a plan solves.
pub(super) const MAX_PRODUCT: u128 = 1 << 34;
/// The largest norm of the modulus of a coefficient.
pub(super) const MAX_MODULUS: f64 = (1 << 20) as f64;
/// The most pairs of classes of a4 and a5 in one family.
pub(super) const MAX_FAMILY_CLASSES: f64 = (1 << 24) as f64;
/// The norm of a sieve ideal is less than this, which keeps the terms of Δ under 2⁶¹.
pub(super) const IDEAL_NORMS: u32 = 1 << 9;
/// The most classes of K*/K*² in a slice.
pub(super) const MAX_CHARACTERS: usize = 32;
/// The most primes of K at which a slice has congruences.
pub const MAX_CONGRUENCES: usize = 6;
/// The most sieve ideals.
pub const MAX_IDEALS: usize = 48;

/// A search that is beyond these ranges, with the figure that is too large.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct OutOfReach(pub(super) String);

/// Checks the base field and S, whose primes are distinct and in rising order.
pub(super) fn check_field(field: QuadraticField, primes: &[u32]) -> Result<(), OutOfReach> {
    let discriminant = field.discriminant();
    let product = (primes.iter()).fold(1, |product: u128, &p| product.saturating_mul(p.into()));
    let cause = if discriminant.abs() > MAX_DISCRIMINANT {
        format!("|dK| is {}, and the most is {MAX_DISCRIMINANT}", discriminant.abs())
    } else if let Some(p) = primes.iter().find(|&&p| p > MAX_PRIME) {
        format!("the prime {p} is above {MAX_PRIME}")
    } else if product > MAX_PRODUCT {
        format!("the product of the primes is above {MAX_PRODUCT}")
    } else {
        return Ok(());
    };
    Err(OutOfReach(cause))
}

/// Checks Martinet's bound.
pub(super) fn check_bound(bound: f64, most: f64) -> Result<(), OutOfReach> {
    let cause = || format!("Martinet's bound is {bound:.0}, and the most is {most}");
    if bound <= most { Ok(()) } else { Err(OutOfReach(cause())) }
}
