//! The primes of a unit's sieve, in the form that the kernels read.

use bytemuck::Zeroable;
use martinet::Element;
use martinet::getdecics::{self, Region, SplitPrime};

use super::records::{Ideal, RowIdeal, RowPrime, SievePrimes, SmallModulus};

impl Ideal {
    fn new(prime: &SplitPrime, ideal: usize) -> Self {
        let p = prime.p as f32;
        Self { modulus: SmallModulus { p, reciprocal: 1.0 / p }, weights: prime.weights(ideal) }
    }
}

fn non_residue_bits(prime: &SplitPrime) -> [u32; 4] {
    let mut words = [0; 4];
    for (r, &symbol) in prime.non_residues.iter().enumerate() {
        words[r / 32] |= u32::from(symbol) << (r % 32);
    }
    words
}

impl SievePrimes {
    /// The primes of a region's sieve.
    pub fn new(region: &Region) -> Self {
        let getdecics::SievePrimes { rows, points } = region.sieve_primes();
        let [e1, e2] = region.lattice().basis;
        let mut all = Self {
            row_prime_count: rows.primes.len() as u32,
            row_class_count: rows.classes.len() as u32,
            point_prime_count: points.primes.len() as u32,
            point_class_count: points.classes.len() as u32,
            point_non_residues: points.non_residues,
            ..Self::zeroed()
        };
        for (k, prime) in rows.primes.iter().enumerate() {
            all.row_primes[k] = RowPrime {
                p: prime.p,
                along: prime.fraction(Element::ONE, 0, 1),
                classes: (0..).zip(&rows.classes).map(|(c, class)| (class >> k & 1) << c).sum(),
                non_residues: non_residue_bits(prime),
                ideals: [0, 1].map(|ideal| {
                    let inverse = prime.inverse(e1, ideal).expect("row primes do not divide e1");
                    RowIdeal {
                        ideal: Ideal::new(prime, ideal),
                        step: prime.residue(e1, ideal) as f32,
                        inverse: inverse as f32,
                        across: prime.fraction(e2, ideal, inverse),
                    }
                }),
            };
            for word in (0..8).filter(|word| word % 4 * 32 < prime.p) {
                all.table_words[all.table_word_count as usize] = 8 * k as u32 + word;
                all.table_word_count += 1;
            }
        }
        for (record, prime) in all.point_ideals.iter_mut().zip(&points.primes) {
            *record = [0, 1].map(|ideal| Ideal::new(prime, ideal));
        }
        all.point_classes[..points.classes.len()].copy_from_slice(&points.classes);
        all
    }
}
