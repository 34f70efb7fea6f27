//! Seeded property tests: the plain tests against PARI/GP, and the fast ones against the plain.

mod against_pari;
mod against_plain;
mod known_fields;

use rug::Integer;

use crate::primes::without;

/// The greatest divisor of n that is made of `primes`.
fn part(n: &Integer, primes: &[u32]) -> Integer {
    n.clone().abs() / without(n.clone(), primes)
}
