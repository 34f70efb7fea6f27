//! The three tests that decide whether a quintic g over K gives a field that is wanted. They are
//! tests of its decic f = g·ḡ:
//!
//! 1. The discriminant of f is not zero, and is a square apart from the primes of S.
//! 2. f is irreducible over Q.
//! 3. No prime outside S ramifies in the field of f.
//!
//! [`FieldTests`] works on g itself, in machine integers. Each of its shortcuts either proves its
//! answer or gives none, and what is left goes to [`plain`].
//!
//! Proofs: "The field tests" and "The discriminant" in docs/proofs.md.

pub(crate) mod irreducibility;
pub mod plain;
mod ramification;
mod reducibility;
pub(crate) mod subresultants;
#[cfg(test)]
mod tests;
pub(crate) mod wide;

use rug::Integer;

use self::irreducibility::{SmallSplitPrime, prove_irreducible};
use self::subresultants::{Subresultants, nearer, resultant_of_parts};
use crate::primes::{is_prime, without};
use crate::{QuadraticField, Quintic};

/// The answer of the second and third field tests: irreducibility and ramification.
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
///
/// They give the same answers as [`plain`] on every quintic whose decic has 64-bit coefficients.
#[derive(Clone, Debug)]
pub struct FieldTests {
    field: QuadraticField,
    primes: Vec<u32>,
    split_primes: Vec<SmallSplitPrime>,
}

impl FieldTests {
    /// How many split primes try to prove a quintic irreducible before a factor is looked for.
    const FIRST_PRIMES: usize = 10;

    /// The tests over `field` for the set S of `primes`.
    ///
    /// # Panics
    ///
    /// If a prime of dK is not among `primes`.
    pub fn new(field: QuadraticField, primes: &[u32]) -> Self {
        let outside = without(field.discriminant().into(), primes);
        assert!(outside == 1, "S must hold the primes of dK");
        Self {
            field,
            primes: primes.to_vec(),
            split_primes: irreducibility::split_primes(field, primes).collect(),
        }
    }

    /// The tests for the primes of dK, which serve where only irreducibility is wanted.
    pub(crate) fn of_field(field: QuadraticField) -> Self {
        let size = field.discriminant().unsigned_abs() as u32;
        let primes = Vec::from_iter((2..=size).filter(|&p| size.is_multiple_of(p) && is_prime(p)));
        Self::new(field, &primes)
    }

    /// The first test: the discriminant of the decic is not zero, and a square apart from S.
    pub fn has_square_discriminant(&self, g: &Quintic) -> bool {
        // disc f = N(Δ)·dK⁵·r², where g = U + w·V and r = Res(U, V). So it is 0 if g is rational.
        if g.is_rational() {
            return false;
        }
        if let Some(subresultants) = Subresultants::new(self.field, &nearer(self.field, g)) {
            if self.root_of_norm(&subresultants).is_none() {
                return false;
            }
            if resultant_of_parts(g) != 0 {
                return true;
            }
        }
        plain::is_square_apart_from(&plain::discriminant(&g.decic(self.field)), &self.primes)
    }

    /// The second and third tests. Tuned for quintics that passed the first, but right for all.
    pub fn judge(&self, g: &Quintic) -> Verdict {
        self.judge_by_shortcuts(g)
            .unwrap_or_else(|| plain::judge(&g.decic(self.field), &self.primes))
    }

    /// The second test alone.
    pub(crate) fn has_irreducible_decic(&self, g: &Quintic) -> bool {
        let near = &nearer(self.field, g);
        let by_shortcuts = || self.is_irreducible(near, &Subresultants::new(self.field, near)?);
        let plainly = || {
            let decic = g.decic(self.field);
            plain::is_irreducible(&decic, &plain::discriminant(&decic))
        };
        !g.is_rational() && by_shortcuts().unwrap_or_else(plainly)
    }

    fn judge_by_shortcuts(&self, g: &Quintic) -> Option<Verdict> {
        // Apart from these, the decic is irreducible over Q exactly if g is so over K.
        if g.is_rational() {
            return Some(Verdict::Reducible);
        }
        let g = &nearer(self.field, g);
        let subresultants = Subresultants::new(self.field, g)?;
        if !self.is_irreducible(g, &subresultants)? {
            return Some(Verdict::Reducible);
        }
        // N(Δ) is the norm of the relative discriminant times a square.
        let ramified = match self.root_of_norm(&subresultants) {
            Some(m) => {
                ramification::some_prime_ramifies(self.field, g, &subresultants, m.to_u64()?)?
            }
            None => true,
        };
        Some(if ramified { Verdict::Ramified } else { Verdict::Unramified })
    }

    /// Whether g is irreducible over K, if a proof either way turns up.
    fn is_irreducible(&self, g: &Quintic, subresultants: &Subresultants) -> Option<bool> {
        let discriminant = subresultants.discriminant;
        let mut primes = self.split_primes.iter();
        if discriminant.is_zero() {
            Some(false)
        } else if prove_irreducible(g, discriminant, primes.by_ref().take(Self::FIRST_PRIMES)) {
            Some(true)
        } else if reducibility::finds_factor(self.field, g) {
            Some(false)
        } else {
            prove_irreducible(g, discriminant, primes).then_some(true)
        }
    }

    /// The square root of |N(Δ)| without the primes of S, if it is a positive integer.
    fn root_of_norm(&self, subresultants: &Subresultants) -> Option<Integer> {
        let norm = subresultants.discriminant.norm(self.field);
        let (root, rest) = without(norm, &self.primes).sqrt_rem(Integer::new());
        (root != 0 && rest == 0).then_some(root)
    }
}
