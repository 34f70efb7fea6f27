//! The integers of the field L of one quintic g over K, whose root is α.
//!
//! Everything here needs |dK| ≤ 4096, primes under 2²⁸, and a discriminant Δ of g that is not 0.
//!
//! ```
//! use martinet::integers::{Integers, is_maximal_at};
//! use martinet::{Element, QuadraticField, Quintic};
//!
//! // x⁵ − 96 over Q(i), whose root is twice a fifth root of 3.
//! let field = QuadraticField::new(0, 1).unwrap();
//! let g = Quintic([0, 0, 0, 0, -96].map(|u| Element::new(u, 0)));
//! assert!(is_maximal_at(field, &g, 3) && !is_maximal_at(field, &g, 2));
//! let integers = Integers::new(field, &g, &[2, 3, 5]).unwrap();
//! assert_eq!(integers.index(), 1 << 20);
//! assert!(integers.has_shorter());
//! ```
//!
//! Proofs: "The integers of a field" and "Shorter integers" in docs/proofs.md.

mod canonical;
mod discriminant;
mod divisor;
mod embeddings;
mod even;
mod factors;
mod galois;
mod halves;
mod naming;
pub(crate) mod polygons;
mod quintic_field;
mod reduction;
pub(crate) mod residues;
pub(crate) mod round_two;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};

use self::discriminant::Discriminant;
use self::embeddings::{Coordinates, Embeddings};
pub use self::halves::quadratic_subfield;
pub use self::naming::{Name, Subfield};
use self::polygons::{Fraction, Local};
pub(crate) use self::quintic_field::is_ruled_out;
use self::reduction::Lattice;
use self::residues::{MAX_MODULUS, Prime, Ring};
use crate::{QuadraticField, Quintic};

/// The primes must be less than this.
pub const MAX_PRIME: u32 = 1 << 28;

/// The greatest |dK|.
const MAX_DISCRIMINANT: i64 = 1 << 12;

fn is_in_range(field: QuadraticField, primes: &[u32]) -> bool {
    field.discriminant().abs() <= MAX_DISCRIMINANT
        && primes.iter().all(|p| (2..MAX_PRIME).contains(p))
}

/// Whether the prime p does not divide the index of α. The quintic may be reducible.
///
/// # Panics
///
/// Outside the ranges of this module, or perhaps if a coordinate of Δ does not fit 128 bits.
pub fn is_maximal_at(field: QuadraticField, g: &Quintic, p: u32) -> bool {
    assert!(is_in_range(field, &[p]), "{p} or {field:?} is out of range");
    // For a small prime that does not split, Δ would cost more than it saves.
    if p < 8 {
        let ring = Ring::new(field, p.into());
        let w = ring.residue_of_w();
        if w.is_none() || ring.is_ramified() {
            return Local::new(Prime::new(ring, w), g, 2).is_maximal();
        }
    }
    let discriminant = Discriminant::new(field, g).expect("a discriminant in range");
    let at = discriminant.at(p.into());
    discriminant.is_maximal(&at).unwrap_or_else(|| {
        at.squared_primes().all(|(prime, _)| Local::new(prime, g, 2).is_maximal())
    })
}

/// An order of L that holds α and the integers of K.
#[derive(Clone, Debug)]
pub struct Integers {
    field: QuadraticField,
    g: Quintic,
    index: u128,
    /// With the order of α, these span it over Z.
    fractions: Vec<Fraction>,
}

impl Integers {
    /// The least such order that is maximal at the distinct `primes`. The quintic may be reducible.
    ///
    /// `None` outside the ranges of this module, and perhaps if |N(Δ)| ≥ 2⁹² or a coordinate of Δ
    /// does not fit 128 bits.
    pub fn new(field: QuadraticField, g: &Quintic, primes: &[u32]) -> Option<Self> {
        Self::while_possible(field, g, primes, |_, _| true)?
    }

    /// The same, with an inner `None` once `is_possible` fails for a prime and its power in the index.
    pub(crate) fn while_possible(
        field: QuadraticField,
        g: &Quintic,
        primes: &[u32],
        is_possible: impl Fn(u64, u128) -> bool,
    ) -> Option<Option<Self>> {
        let discriminant = is_in_range(field, primes).then(|| Discriminant::new(field, g))??;
        Self::at_primes(g, &discriminant, primes.iter().map(|&p| p.into()), is_possible)
    }

    /// The order that is maximal at the primes whose squares divide a number with these factors.
    fn maximal(
        g: &Quintic,
        discriminant: &Discriminant,
        factors: &BTreeMap<u64, u32>,
    ) -> Option<Self> {
        let squared = factors.iter().filter(|&(_, &times)| times > 1).map(|(&p, _)| p);
        Self::at_primes(g, discriminant, squared, |_, _| true)?
    }

    fn at_primes(
        g: &Quintic,
        discriminant: &Discriminant,
        primes: impl Iterator<Item = u64>,
        is_possible: impl Fn(u64, u128) -> bool,
    ) -> Option<Option<Self>> {
        let (mut index, mut fractions) = (1_u128, Vec::new());
        for p in primes {
            let (at, mut power) = ((p <= MAX_MODULUS as u64).then(|| discriminant.at(p))?, 1);
            if let Some(fraction) = discriminant.lone_fraction(g, &at) {
                fractions.push(fraction);
                power = p.into();
            } else if discriminant.is_maximal(&at) != Some(true) {
                for (prime, valuation) in (p < u64::from(MAX_PRIME)).then(|| at.squared_primes())? {
                    let exponent = Local::new(prime, g, valuation).enlarge(g, &mut fractions)?;
                    power = u128::from(prime.norm()).checked_pow(exponent)?.checked_mul(power)?;
                }
            }
            index = index.checked_mul(power)?;
            if !is_possible(p, power) {
                return Some(None);
            }
        }
        Some(Some(Self { field: discriminant.field, g: *g, index, fractions }))
    }

    /// The index of the order of α in this one. If that is maximal, D = |N(Δ)|/index².
    pub fn index(&self) -> u128 {
        self.index
    }

    /// True only if the order holds an integer outside K with a smaller τ₁ + τ₂ than α. Ties and
    /// doubts give false, and every platform gives the same answer.
    pub fn has_shorter(&self) -> bool {
        let Some((embeddings, mut lattice)) = self.lattice() else {
            return false;
        };
        let denominator = lattice.denominator;
        let root = [0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
        let own = embeddings.form.length(&root, 1)[0] * (1.0 - 1e-9);
        let visit = |x: &Coordinates| match embeddings.form.length(x, denominator)[1] < own {
            true => Break(true),
            false => Continue(()),
        };
        let mut search = || {
            lattice.orthogonalise(&embeddings.form);
            lattice.reduce(own * own, visit)?;
            lattice.orthogonalise(&embeddings.form);
            lattice.enumerate(own * own, 10_000, visit)
        };
        search() == Break(true)
    }

    fn lattice(&self) -> Option<(Embeddings, Lattice)> {
        let embeddings = Embeddings::new(self.field, &self.g)?;
        let lattice = Lattice::new(self.field, &self.g, &self.fractions)?;
        // The fractions are proved to be integers, and this shows that they span the order.
        (lattice.index()? == self.index).then_some((embeddings, lattice))
    }
}
