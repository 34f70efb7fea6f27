//! The result of one of GetDecics' units.

use std::ops::AddAssign;

use crate::Decic;

/// How many polynomials reached each stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Candidates in the region.
    pub inspected: u64,
    /// Those whose discriminant is not zero, and a square apart from the primes of S.
    pub square_discriminant: u64,
    /// Those that are also irreducible.
    pub irreducible: u64,
    /// Those whose field is also unramified outside S.
    pub unramified: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.inspected += other.inspected;
        self.square_discriminant += other.square_discriminant;
        self.irreducible += other.irreducible;
        self.unramified += other.unramified;
    }
}

/// The result of a unit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Every decic that passed all three tests, in search order, repeats included.
    pub decics: Vec<Decic>,
    /// The four counters.
    pub counts: Counts,
    /// Whole seconds spent, summed over restarts.
    pub seconds: u64,
}
