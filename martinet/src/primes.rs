//! Rational primes.

use rug::Integer;

/// By trial division, so it is meant for small numbers.
pub(crate) fn is_prime(n: u32) -> bool {
    n > 1 && (2..=n.isqrt()).all(|d| !n.is_multiple_of(d))
}

/// |n| without its factors in `primes`.
pub(crate) fn without(n: Integer, primes: &[u32]) -> Integer {
    let mut rest = n.abs();
    for &p in primes {
        if rest.is_divisible_u(p) {
            rest.remove_factor_mut(&p.into());
        }
    }
    rest
}
