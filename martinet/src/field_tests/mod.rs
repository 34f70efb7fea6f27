//! The three tests that an inspected polynomial must pass.

pub mod plain;

use crate::{QuadraticField, Quintic};

/// The outcome of the second and third tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// The decic is reducible over Q.
    Reducible,
    /// The decic is irreducible, and a prime outside S ramifies in its field.
    Ramified,
    /// The decic is irreducible, and its field is unramified outside S.
    Unramified,
}

/// The three tests for one base field and one set of primes, worked on the quintic.
#[derive(Clone, Debug)]
pub struct FieldTests {
    field: QuadraticField,
    primes: Vec<u32>,
}

impl FieldTests {
    /// The tests over `field` for the set S of `primes`, which must hold those of dK.
    pub fn new(field: QuadraticField, primes: &[u32]) -> Self {
        let primes = primes.to_vec();
        Self { field, primes }
    }

    /// The first test: the discriminant of the decic is not zero, and a square apart from S.
    pub fn has_square_discriminant(&self, g: &Quintic) -> bool {
        plain::is_square_apart_from(&plain::discriminant(&g.decic(self.field)), &self.primes)
    }

    /// The second and third tests, for a quintic that passed the first.
    pub fn judge(&self, g: &Quintic) -> Verdict {
        plain::judge(&g.decic(self.field), &self.primes)
    }
}
