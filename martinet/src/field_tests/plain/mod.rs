//! The three tests from the decic alone, by textbook methods in multiprecision arithmetic.
//!
//! They hold for every monic decic with 64-bit coefficients, and are the reference for the faster
//! [`FieldTests`](crate::FieldTests).

mod discriminant;
mod irreducibility;
mod kernel;
mod order;
mod polynomial;
mod ramification;

use rug::Integer;

use super::Verdict;
use crate::Decic;
use crate::primes::without;
pub use discriminant::discriminant;
pub(super) use irreducibility::is_irreducible;
pub(crate) use kernel::relations;
pub(super) use ramification::some_prime_ramifies;

/// Whether `n` is not zero, and |n| without its factors in `primes` is a square.
pub fn is_square_apart_from(n: &Integer, primes: &[u32]) -> bool {
    *n != 0 && without(n.clone(), primes).is_perfect_square()
}

/// Whether the monic decic is irreducible and, if so, whether its field is unramified outside
/// `primes`. The decic need not have passed the first test.
pub fn judge(decic: &Decic, primes: &[u32]) -> Verdict {
    let discriminant = discriminant(decic);
    if !is_irreducible(decic, &discriminant) {
        Verdict::Reducible
    } else if some_prime_ramifies(decic, &without(discriminant, primes)) {
        Verdict::Ramified
    } else {
        Verdict::Unramified
    }
}
