//! Exact discriminants on a card, and the first field test: whether a discriminant is a square once
//! the primes of S are removed from it.

mod kernels;
mod self_test;
#[cfg(test)]
mod tests;

pub use kernels::{PrimeSet, SquareTest, discriminants};
pub use self_test::self_test;
