//! *Square planes*, on which Δ is five times the square of a polynomial in e. The quintics x⁵ + e
//! form one. The sieve can pass the whole of such a plane, so covers leave it out, and it has a
//! test of its own.
//!
//! Each kind of square plane has an element q whose norm, apart from a few primes, is a square, a
//! cube or a fifth power if the quintic gives a field.

pub(super) mod kinds;
pub(super) mod power_sieve;
pub(super) mod power_test;
