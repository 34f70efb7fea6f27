//! The first stage of the sieve: whole segments of rows against tables of Legendre symbols.
//!
//! At a prime ideal, Δ depends only on i = a4/e1 modulo p, and a step along a row adds 1 to i.
//! So the symbols along a segment are 32 consecutive bits of a table with period p.

use martinet::{Element, Family, Lattice, PrimeSet, SievePrimes};

use super::discriminant::{Discriminant, Moduli};
use super::rows::Segments;
use crate::simd::{Floats, MAX_LANES, Words};

/// Bits 0 … p − 1 at least, and 32 at least, of a sequence with period p < 128; then zeros.
type Table = [u8; 20];

struct Prime<F> {
    p: u32,
    moduli: Moduli<F>,
    /// Bit 31 − (r mod 32) of word (r mod 128)/32 is set if r, with |r| < p/2, is a non-residue.
    symbols: [u8; 16],
    /// i … i⁵ for each vector of indices.
    powers: Vec<[F; 5]>,
    /// The index i is tracked as the fraction i/p in 32 bits, where reduction is free. This is
    /// what a step along e1 adds.
    along: u32,
    ideals: [Ideal; 2],
    /// Whether each class is a non-residue.
    classes: [usize; SievePrimes::ROW_CLASSES],
}

#[derive(Clone, Copy, Default)]
struct Ideal {
    /// 1/e1.
    inverse: u32,
    /// What a step along e2 adds to the fraction.
    across: u32,
    /// The fraction of the family's origin, plus half of 1/p. Steps are under 2¹⁷, so their
    /// rounding errors add up to far less than that half.
    origin: u32,
    non_residues: Table,
    zeros: Table,
}

pub struct RowSieve<'a, F> {
    set: &'a PrimeSet,
    primes: Vec<Prime<F>>,
    /// Δ at ideal j above prime k is in lane 2k + j.
    discriminants: Vec<Discriminant<F>>,
    origin: Option<Element>,
}

impl<'a, F: Floats> RowSieve<'a, F> {
    #[inline(always)]
    pub fn new(set: &'a PrimeSet, lattice: &Lattice) -> Self {
        let [e1, e2] = lattice.basis;
        let mut primes = Vec::new();
        for (k, prime) in set.primes.iter().enumerate() {
            let p = prime.p;
            let moduli = Moduli::new(F::splat(p as f32));
            let mut words = [0_u32; 4];
            for r in -(p as i32 / 2)..=p as i32 / 2 {
                let symbol = u32::from(prime.non_residues[r.rem_euclid(p as i32) as usize]);
                words[(r >> 5 & 3) as usize] |= symbol << (31 - (r & 31));
            }
            let mut powers = Vec::new();
            for first in (0..p.max(32)).step_by(F::LANES) {
                let indices: [f32; MAX_LANES] =
                    std::array::from_fn(|lane| (first + lane as u32) as f32);
                let mut power = [moduli.reduce(F::load(&indices)); 5];
                for k in 1..5 {
                    power[k] = moduli.reduce(power[k - 1] * power[0]);
                }
                powers.push(power);
            }
            let ideals = [0, 1].map(|ideal| {
                let inverse = prime
                    .inverse(e1, ideal)
                    .expect("row primes do not divide e1");
                Ideal {
                    inverse,
                    across: prime.fraction(e2, ideal, inverse),
                    ..Ideal::default()
                }
            });
            primes.push(Prime {
                p,
                moduli,
                symbols: bytemuck::cast(words.map(u32::to_le)),
                powers,
                along: u32::MAX / p,
                ideals,
                classes: std::array::from_fn(|c| {
                    set.classes
                        .get(c)
                        .map_or(0, |class| (class >> k & 1) as usize)
                }),
            });
        }
        let ideals: Vec<_> = set
            .primes
            .iter()
            .flat_map(|prime| [(prime, 0), (prime, 1)])
            .collect();
        let mut discriminants = Vec::new();
        for ideals in ideals.chunks(F::LANES) {
            discriminants.push(Discriminant::new(ideals, e1));
        }
        Self {
            set,
            primes,
            discriminants,
            origin: None,
        }
    }

    /// Whether there are any primes to sieve with.
    pub fn is_useful(&self) -> bool {
        !self.primes.is_empty()
    }

    /// Fills the tables for a tuple.
    #[inline(always)]
    pub fn tabulate(&mut self, family: &Family, a3: Element) {
        if self.origin != Some(family.a4_origin) {
            self.move_origin(family.a4_origin);
        }
        let mut coefficients = [[0.0; 2 * SievePrimes::ROW_PRIMES + MAX_LANES]; 6];
        for (vector, discriminant) in self.discriminants.iter_mut().enumerate() {
            for (lanes, coefficient) in coefficients
                .iter_mut()
                .zip(discriminant.coefficients(family, a3))
            {
                coefficient.store(&mut lanes[vector * F::LANES..]);
            }
        }
        let bytes = F::LANES / 8;
        for (k, prime) in self
            .primes
            .iter_mut()
            .take(SievePrimes::ROW_PRIMES)
            .enumerate()
        {
            for (j, ideal) in prime.ideals.iter_mut().enumerate() {
                let mut c = [F::splat(0.0); 6];
                for (c, lanes) in c.iter_mut().zip(&coefficients) {
                    *c = F::splat(lanes[2 * k + j]);
                }
                let tables = ideal
                    .non_residues
                    .chunks_exact_mut(bytes)
                    .zip(ideal.zeros.chunks_exact_mut(bytes));
                for (powers, (non_residues, zeros)) in prime.powers.iter().zip(tables) {
                    let even = c[4].mul_add(powers[3], c[2].mul_add(powers[1], c[0]));
                    let odd = c[5].mul_add(powers[4], c[3].mul_add(powers[2], c[1] * powers[0]));
                    let value = prime.moduli.reduce(even + odd).truncate();
                    let word = (value >> F::Words::splat(5)).select_from(&prime.symbols);
                    let symbols = (word << (value & F::Words::splat(31))).negative_lanes();
                    non_residues.copy_from_slice(&symbols.to_le_bytes()[..bytes]);
                    zeros.copy_from_slice(&value.zero_lanes().to_le_bytes()[..bytes]);
                }
            }
        }
    }

    fn move_origin(&mut self, origin: Element) {
        for (prime, split) in self.primes.iter_mut().zip(&self.set.primes) {
            for (j, ideal) in prime.ideals.iter_mut().enumerate() {
                ideal.origin = split.fraction(origin, j, ideal.inverse) + prime.along / 2;
            }
        }
        self.origin = Some(origin);
    }

    /// Clears the points whose symbols are those of no square class.
    #[inline(always)]
    pub fn sift(&self, segments: &mut Segments) {
        match self.set.classes.len() {
            ..=4 => self.sift_classes::<4>(segments),
            5..=8 => self.sift_classes::<8>(segments),
            _ => self.sift_classes::<{ SievePrimes::ROW_CLASSES }>(segments),
        }
    }

    #[inline(always)]
    fn sift_classes<const CLASSES: usize>(&self, segments: &mut Segments) {
        let splat = F::Words::splat;
        for at in (0..segments.len).step_by(F::LANES) {
            let (column, row) = (
                F::Words::load(&segments.columns[at..]),
                F::Words::load(&segments.rows[at..]),
            );
            let mut alive = [F::Words::load(&segments.masks[at..]); CLASSES];
            for prime in &self.primes {
                let (p, along) = (splat(prime.p), column * splat(prime.along));
                let (mut non_residue, mut zero) = (splat(0), splat(0));
                for ideal in &prime.ideals {
                    let fraction = along + row * splat(ideal.across) + splat(ideal.origin);
                    let index = ((fraction >> splat(8)) * p) >> splat(24);
                    non_residue = non_residue ^ window(&ideal.non_residues, index, p);
                    zero = zero | window(&ideal.zeros, index, p);
                }
                // What rules out a class of residues, and a class of non-residues.
                let against = [non_residue.and_not(zero), (non_residue | zero) ^ splat(!0)];
                for (alive, &symbol) in alive.iter_mut().zip(&prime.classes) {
                    *alive = alive.and_not(against[symbol & 1]);
                }
            }
            let mut any = alive[0];
            for &class in &alive[1..] {
                any = any | class;
            }
            any.store(&mut segments.masks[at..]);
        }
    }
}

/// The 32 bits of the sequence from `index` < p on.
#[inline(always)]
fn window<W: Words>(table: &Table, index: W, p: W) -> W {
    let (word, shift) = (index >> W::splat(5), index & W::splat(31));
    let start = W::splat(u32::from_le_bytes([table[0], table[1], table[2], table[3]]));
    (word.select_from(table) >> shift)
        | (word.select_from(&table[4..]) << (W::splat(32) - shift))
        | (start << (p - index))
}
