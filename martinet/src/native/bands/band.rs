//! Which quintics of a slice are witnesses of its band.
//!
//! Proofs: "The bands" and "The witnesses of a band" in docs/proofs.md.

use std::sync::Arc;

use super::index_test::{IndexTest, wide_size};
use super::quartic::{Quartic, Quartics, norm_and_negatives};
use super::real_roots;
use super::roots::Roots;
use super::trial_division::{primes_of, square_root, squared_primes};
use crate::integers::{Integers, is_maximal_at};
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
        self.test.holds(own)
            && !self.roots.has_one_of(self.field, g)
            && self.primes_of_index(g, own, [quartic.at(a5), quartic.slope(a5)]).is_some()
    }

    /// The primes of the index that goes with a D of the band, for this Δ and its derivative by e. `None`
    /// only if the field has another D.
    fn primes_of_index(
        &self,
        g: &Quintic,
        own: u64,
        [discriminant, slope]: [Element; 2],
    ) -> Option<Vec<u32>> {
        let norm = norm_and_negatives(self.field, discriminant).0;
        let size = wide_size(norm);
        let index = ((size / own as f64).sqrt() + 0.5) as u32;
        (u128::from(u64::from(index).pow(2)) * u128::from(own) == norm).then_some(())?;
        let primes = primes_of(index);
        // Each prime of the index shows in Dedekind's criterion, but most have a quicker test.
        let may_divide = |&p: &u32| {
            let is_once = !(index / p).is_multiple_of(p);
            if is_once && p != 2 && p != 5 && !own.is_multiple_of(p.into()) {
                self.may_divide_once(p, discriminant, slope)
            } else {
                p > 7 || self.may_divide(g, p, index)
            }
        };
        primes.iter().rev().all(may_divide).then_some(primes)
    }

    /// The integers of its field, if a quintic of a family is a witness.
    pub(in crate::native) fn integers(&self, g: &Quintic, tests: &FieldTests) -> Option<Integers> {
        let (field, centred) = (self.field, centred(self.field, g));
        let quartic = Quartics::new(field, g.0[0], &centred).plane(Element::ZERO);
        let values @ [discriminant, _] = [quartic.at(Element::ZERO), quartic.slope(Element::ZERO)];
        let norm = self.norm(discriminant, self.test.largest)?;
        let mut quotients = self.test.quotients(norm).into_iter();
        let (own, mut primes) =
            quotients.find_map(|own| Some((own, self.primes_of_index(g, own, values)?)))?;
        // With these it has all the primes whose squares divide the norm.
        primes.extend(squared_primes(own));
        primes.sort_unstable();
        primes.dedup();

        if !membership::accepts(field, &self.bounds, &centred)
            || !tests.has_irreducible_decic(&generator(field, g))
        {
            return None;
        }
        let integers =
            Integers::new(field, g, &primes).expect("the ranges of a band are within its own");
        let relative = u64::try_from(norm / integers.index().pow(2)).ok()?;
        (self.test.holds(relative)
            && self.has_only_its_primes(relative)
            && (self.real_places == u32::MAX
                || self.real_places >> real_roots::count(field, &centred, discriminant) & 1 == 1))
            .then_some(integers)
    }

    /// False only if a prime other than 2 and 5 that does not divide D cannot divide the index exactly
    /// once, for this Δ and its derivative by e.
    fn may_divide_once(&self, p: u32, discriminant: Element, slope: Element) -> bool {
        let (field, p) = (self.field, i64::from(p));
        let [x, y] = [discriminant, slope].map(|z| Element::new(z.u % p, z.v % p));
        if field.discriminant() % p == 0 {
            return field.norm(y) % p != 0;
        }
        let terms =
            [2 * x.u + field.t() * x.v, field.t() * x.u + 2 * field.n() * x.v].map(|it| it % p);
        (terms[0] * y.u + terms[1] * y.v) % p != 0
    }

    /// False only if this is not the index, of which p ≤ 7 is a prime. By Dedekind's criterion, a prime P
    /// of the index has a double root r with g(r) in P², or else a repeated quadratic factor, which
    /// leaves no room for a double root and puts P² in the index.
    fn may_divide(&self, g: &Quintic, prime: u32, index: u32) -> bool {
        let (field, p) = (self.field, prime as i32);
        let norm = |x: Element| field.norm(x) as i32;
        let primes = (0..p).filter(|&u| norm(Element::new(u.into(), 1)) % p == 0).count();
        // As |dK| ≤ 4096, a value is under 2⁴⁵, and the norm of its residue under 2²². Each p² divides 210².
        let reduced = |x: Element| {
            let [u, v] = [x.u, x.v].map(|c| i64::from((c % 44_100) as i32 % (p * p)));
            Element::new(u, v)
        };
        let (mut has_double_root, others) = (false, if primes == 0 { p } else { 1 });
        for r in (0..others).flat_map(|v| (0..p).map(move |u| Element::new(u.into(), v.into()))) {
            let step = |[value, slope]: [Element; 2], &a| {
                [field.mul(value, r) + a, field.mul(slope, r) + value]
            };
            let [value, slope] = g.0[1..].iter().fold([r + g.0[0], Element::ONE], step);
            let value = reduced(value);
            if norm(value) % p == 0 && norm(reduced(slope)) % p == 0 {
                if value == Element::ZERO || primes > 0 && norm(value) % (p * p) == 0 {
                    return true;
                }
                has_double_root = true;
            }
        }
        (if primes == 2 { index.is_multiple_of(prime * prime) } else { !has_double_root })
            && !is_maximal_at(field, g, prime)
    }

    fn has_only_its_primes(&self, norm: u64) -> bool {
        self.primes.is_empty() || crate::primes::without(norm.into(), &self.primes) == 1
    }
}
