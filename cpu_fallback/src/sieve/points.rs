//! The second stage of the sieve: one quintic at many primes.

use martinet::{Element, Family, PrimeSet};

use super::discriminant::Discriminant;
use crate::simd::{Floats, Words};

/// The shift that moves each bit of a word to the top.
const TO_SIGN_BIT: [u32; 32] = [
    31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8,
    7, 6, 5, 4, 3, 2, 1, 0,
];

pub struct PointSieve<'a, F> {
    set: &'a PrimeSet,
    /// A bit for each prime.
    present: u32,
    /// For each vector of primes, Δ at the first ideals above them and at the second.
    groups: Vec<[Discriminant<F>; 2]>,
}

impl<'a, F: Floats> PointSieve<'a, F> {
    #[inline(always)]
    pub fn new(set: &'a PrimeSet) -> Self {
        let mut groups = Vec::new();
        for primes in set.primes.chunks(F::LANES) {
            let ideals = [0, 1].map(|ideal| {
                primes
                    .iter()
                    .map(|prime| (prime, ideal))
                    .collect::<Vec<_>>()
            });
            groups.push([
                Discriminant::new(&ideals[0], Element::ONE),
                Discriminant::new(&ideals[1], Element::ONE),
            ]);
        }
        Self {
            set,
            present: !u32::MAX.unbounded_shl(set.primes.len() as u32),
            groups,
        }
    }

    /// False only if the symbols of N(Δ) are those of no square class.
    #[inline(always)]
    pub fn may_pass(&mut self, family: &Family, a3: Element, a4: Element) -> bool {
        let (mut non_residues, mut known) = (0, 0);
        for (group, pair) in self.groups.iter_mut().enumerate() {
            let moduli = pair[0].moduli;
            let mut norm = F::splat(1.0);
            for discriminant in pair {
                let x = discriminant.residue(a4);
                let coefficients = discriminant.coefficients(family, a3);
                // In powers of x², which shortens the chain of reductions.
                let square = moduli.reduce(x * x);
                let high = moduli.reduce(coefficients[5].mul_add(x, coefficients[4]));
                let middle = moduli
                    .reduce(high.mul_add(square, coefficients[3].mul_add(x, coefficients[2])));
                norm = norm
                    * moduli.reduce(
                        middle.mul_add(square, coefficients[1].mul_add(x, coefficients[0])),
                    );
            }
            let norm = moduli.reduce(norm).truncate();
            let first = group * F::LANES;
            let symbols =
                norm.gather(&self.set.non_residues) << F::Words::load(&TO_SIGN_BIT[first..]);
            non_residues |= symbols.negative_lanes() << first;
            known |= (!norm.zero_lanes() & ((1 << F::LANES) - 1)) << first & self.present;
            if self
                .set
                .classes
                .iter()
                .all(|class| (class ^ non_residues) & known != 0)
            {
                return false;
            }
        }
        true
    }
}
