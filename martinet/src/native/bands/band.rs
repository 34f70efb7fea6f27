//! Which quintics of a slice are witnesses of its band.
//!
//! Proofs: "The bands" and "The witnesses of a band" in docs/proofs.md.

use std::cmp::Reverse;
use std::sync::Arc;

use super::index_primes::IndexPrimes;
use super::index_test::{IndexTest, wide_size};
use super::quartic::{Quartic, Quartics, norm_and_negatives};
use super::real_roots;
use super::roots::Roots;
use super::trial_division::{square_root, squared_primes};
use crate::integers::Integers;
use crate::native::bounds::Bounds;
use crate::native::centring::{centred, generator};
use crate::native::membership;
use crate::native::slice::families::Family;
use crate::{Element, FieldTests, QuadraticField, Quintic};

/// A band, for the quintics with one a1.
#[derive(Clone, Debug)]
pub struct Band {
    pub(super) field: QuadraticField,
    pub(super) bounds: Bounds,
    /// Its index test.
    pub test: Arc<IndexTest>,
    pub(super) index_primes: Arc<IndexPrimes>,
    /// Bit r is set if a field may have r real places.
    pub(super) real_places: u32,
    /// Whether N(Δ) must be a square in K.
    pub square_norm: bool,
    /// The primes that may ramify. Empty for all.
    pub(super) primes: Vec<u32>,
    /// What is most often a root of a quintic of the region.
    pub roots: Roots,
}

/// Bits 2, 6 and 10, bits 4 and 8, and bit 6: the real places for each number of negative Δ.
const BY_SIGNS: [u32; 3] = [0b100_0100_0100, 0b1_0001_0000, 0b100_0000];

/// |Δ| is at most τ¹⁰ times the first, or times the second if all roots are real.
pub(super) const DISCRIMINANT_FACTORS: [f64; 2] = [3.613e-4, 8.438e-6];

impl Band {
    /// Bit k is set if Δ may be negative at k embeddings. Over an imaginary field any k may be taken.
    #[inline]
    pub fn signs(&self) -> u32 {
        (0..3).map(|k| u32::from(self.real_places & BY_SIGNS[k] != 0) << k).sum()
    }

    /// Whether no signs of Δ are ruled out.
    #[inline]
    pub fn takes_every_sign(&self) -> bool {
        self.signs() == 0b111
    }

    /// The number of embeddings at which every witness has five real roots.
    pub fn real_embeddings(&self) -> u32 {
        self.real_places.trailing_zeros().saturating_sub(6) / 2
    }

    /// No quintic of the region in this family has a greater |N(Δ)|.
    pub fn largest_in(&self, family: &Family) -> u128 {
        // The b at both embeddings together, as a share of the most that τ₁ + τ₂ may be.
        let [x, y] = self.bounds.of_centred[0].of(family.centred[0]);
        let b = if self.bounds.is_real { x.abs() + y.abs() } else { (x * x + y * y).sqrt() };
        let factor = libm::pow(1.0 - 0.9999 * b * b, 12.0);
        let is_lower = self.real_embeddings() < 2;
        if is_lower { (factor * self.test.largest as f64) as u128 } else { self.test.largest }
    }

    /// |N(Δ)|. `None` only if it is above `largest` or Δ shows that the quintic is no witness.
    #[inline(always)]
    pub fn norm(&self, discriminant: Element, largest: u128) -> Option<u128> {
        let (norm, negatives) = norm_and_negatives(self.field, discriminant);
        let signed = if negatives == 1 { -(norm as i128) } else { norm as i128 };
        ((1..=largest).contains(&norm)
            && self.signs() >> negatives & 1 == 1
            && (!self.square_norm || self.is_square(signed)))
        .then_some(norm)
    }

    /// Whether a rational integer under 2¹⁰⁰ is a square in K.
    fn is_square(&self, n: i128) -> bool {
        [n, n * i128::from(self.field.discriminant())]
            .iter()
            .any(|&x| x > 0 && square_root(x as u128).is_some())
    }

    /// False only if a quintic of a family is no witness with this D. It lies on the plane of the quartic,
    /// with this change in a5. That takes a small part of the time of the whole test.
    pub fn may_be_witness(&self, g: &Quintic, own: u64, quartic: &Quartic, a5: Element) -> bool {
        self.test.holds(own) && self.index_of(g, own, quartic.with_slope(a5)).is_some()
    }

    /// The index that goes with a D of the band, and its primes, for this Δ and its derivative by e.
    /// `None` only if the field has another D.
    fn index_of(&self, g: &Quintic, own: u64, values: [Element; 2]) -> Option<(u32, Vec<u32>)> {
        let norm = norm_and_negatives(self.field, values[0]).0;
        let index = ((wide_size(norm) / own as f64).sqrt() + 0.5) as u32;
        (u128::from(u64::from(index).pow(2)) * u128::from(own) == norm).then_some(())?;
        Some((index, self.index_primes.of(g, index, own, values)?))
    }

    /// The integers of its field, if a quintic of a family is a witness.
    pub(in crate::native) fn integers(&self, g: &Quintic, tests: &FieldTests) -> Option<Integers> {
        let (field, centred) = (self.field, centred(self.field, g));
        let quartic = Quartics::new(field, g.0[0], &centred).plane(Element::ZERO);
        let values @ [discriminant, _] = quartic.with_slope(Element::ZERO);
        let norm = self.norm(discriminant, self.test.largest)?;
        let quotients = self.test.quotients(norm).into_iter();
        let mut indices = Vec::from_iter(quotients.filter_map(|it| self.index_of(g, it, values)));
        // One index and its D have all the primes whose squares divide the norm. The dearest come last.
        let (index, primes) = indices.last_mut()?;
        let mut primes = std::mem::take(primes);
        primes.extend(squared_primes((norm / u128::from(*index).pow(2)) as u64));
        primes.sort_unstable_by_key(|&p| Reverse(p));
        primes.dedup();

        if !membership::accepts(field, &self.bounds, &centred)
            || !tests.has_irreducible_decic(&generator(field, g))
        {
            return None;
        }
        let is_possible = |p: u64, part: u128| {
            let has_part = |index: u128| {
                index.is_multiple_of(part) && !(index / part).is_multiple_of(p.into())
            };
            indices.iter().any(|&(index, _)| has_part(index.into()))
        };
        let integers = Integers::while_possible(field, g, &primes, is_possible)
            .expect("a band is in range")?;
        let relative = u64::try_from(norm / integers.index().pow(2)).ok()?;
        (self.test.holds(relative)
            && self.has_only_its_primes(relative)
            && (self.real_places == u32::MAX
                || self.real_places >> real_roots::count(field, &centred, discriminant) & 1 == 1))
            .then_some(integers)
    }

    fn has_only_its_primes(&self, norm: u64) -> bool {
        self.primes.is_empty() || crate::primes::without(norm.into(), &self.primes) == 1
    }
}
