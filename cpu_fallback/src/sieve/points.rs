//! The second stage of the sieve: one quintic at many primes.

use martinet::{Element, Family, PrimeSet};

use super::discriminant::Discriminant;
use crate::simd::{Floats, MAX_LANES, Words};

pub struct PointSieve<'a, F> {
    set: &'a PrimeSet,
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
        Self { set, groups }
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
            let mut residues = [0; MAX_LANES];
            let norm = moduli.reduce(norm).truncate();
            norm.store(&mut residues);
            let first = group * F::LANES;
            let primes = &self.set.primes[first..self.set.primes.len().min(first + F::LANES)];
            for (lane, (prime, &residue)) in primes.iter().zip(&residues).enumerate() {
                let least = residue.wrapping_add(if (residue as i32) < 0 { prime.p } else { 0 });
                non_residues |= u32::from(prime.non_residues[least as usize]) << (first + lane);
            }
            known |= (!norm.zero_lanes() & ((1 << primes.len()) - 1)) << first;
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
