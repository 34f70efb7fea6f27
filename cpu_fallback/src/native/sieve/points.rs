//! The first stage of the sieve for a plane with few points, which would not repay patterns. Each
//! lane of a vector works at one ideal.
//!
//! Residues are integers in single precision, and exact. Norms are under 256, a reduced residue is
//! at most 130 in size, e is the sum of two of them, and so no sum reaches 131·261² < 2²⁴.

use std::ops::Range;

use martinet::Element;
use martinet::native::{Family, Ideal, Slice, widen};

use super::last_stage::LastStage;
use super::plane_box::{PlaneBox, point};
use crate::simd::{Floats, MAX_LANES, Words};

/// The coordinates of a4 and a5, less the anchor's, must be smaller than this.
const MAX_COORDINATE: u32 = 1 << 14;

const IDEALS: usize = MAX_LANES;
type PerIdeal = [f32; IDEALS];

pub(super) struct PointSieve {
    /// The slice's first so many ideals serve. At the other lanes every residue counts as zero.
    count: usize,
    norms: PerIdeal,
    reciprocals: PerIdeal,
    /// What the coordinates of a4 add to 625d, and what those of a4 and a5 add to 3125e.
    d_by_a4: [PerIdeal; 2],
    e_by_change: [PerIdeal; 4],
    /// What each point of a box adds to 3125e, reduced.
    e_by_point: Box<[PerIdeal; 64]>,
    /// 256 and 3125.
    leading: [PerIdeal; 2],
    /// No reduced residue is larger than this in size: half the norm, and 3 for rounding.
    largest: PerIdeal,
    /// For each ideal a string of bits, from the top of the first word on. Bit `largest` + r is set if
    /// r is no square. Shifting these is quicker than a gather on many processors.
    non_residues: Vec<[u32; IDEALS]>,
    /// For each class, a bit for each ideal. The last class is repeated.
    characters: [u32; 32],
    /// The 625d and 3125e of the anchor of a family, and the terms of its discriminant.
    family: ([PerIdeal; 2], [PerIdeal; 11]),
    /// At the first ideal of each vector, the number of that family.
    families: [u64; IDEALS],
}

impl PointSieve {
    pub fn new(slice: &Slice) -> Self {
        let count = slice.ideals.iter().take(IDEALS).take_while(|ideal| ideal.p < 256).count();
        let ideals = &slice.ideals[..count];
        let per_ideal = |z: Element| {
            std::array::from_fn(|i| {
                ideals.get(i).map_or(0.0, |ideal| least(ideal.residue(z), ideal.p))
            })
        };
        let both = |z: Element| [z, slice.field.mul(z, Element::new(0, 1))].map(per_ideal);
        let norms: PerIdeal =
            std::array::from_fn(|i| ideals.get(i).map_or(1.0, |ideal| ideal.p as f32));
        let ([by_u, by_v], [by_x, by_y]) = (both(slice.a1 * -625), both(Element::new(3125, 0)));
        let [e1, e2] = (slice.geometry.a5_basis).map(|step| widen(step) * 3125);
        let largest = norms.map(|p| p as u32 / 2 + 3);
        let words = largest.iter().map(|r| r / 16 + 1).max().unwrap_or(0);
        let mut non_residues = vec![[0; IDEALS]; words as usize];
        for (i, ideal) in ideals.iter().enumerate() {
            for bit in 0..=2 * largest[i] {
                let r = ideal.reduce(i64::from(bit) - i64::from(largest[i]));
                let is_set = r != 0 && ideal.is_non_residue(r);
                non_residues[bit as usize / 32][i] |= u32::from(is_set) << (31 - bit % 32);
            }
        }
        let character = |class: usize| {
            let bit = |bits: u32, ideal: &Ideal| {
                bits << 1 | ideal.characters >> class.min(slice.square_classes - 1) & 1
            };
            ideals.iter().rev().fold(0, bit)
        };
        Self {
            count,
            norms,
            reciprocals: norms.map(f32::recip),
            d_by_a4: both(Element::new(625, 0)),
            e_by_change: [by_u, by_v, by_x, by_y],
            e_by_point: Box::new(std::array::from_fn(|bit| {
                let [x, y] = [bit % 8, bit / 8].map(|n| n as i64);
                per_ideal(e1 * x + e2 * y)
            })),
            leading: [256, 3125].map(|n| per_ideal(Element::new(n, 0))),
            largest: largest.map(|r| r as f32),
            non_residues,
            characters: std::array::from_fn(character),
            family: Default::default(),
            families: [0; IDEALS],
        }
    }

    fn take_family(&mut self, last_stage: &mut LastStage, family: &Family, ideals: Range<usize>) {
        let (anchor, terms) = &mut self.family;
        self.families[ideals.start] = last_stage.family_number;
        for i in ideals.start..ideals.end.min(self.count) {
            let (ideal, discriminant) = last_stage.discriminant(family, i);
            for (anchor, &x) in anchor.iter_mut().zip(&family.centred[2..]) {
                anchor[i] = least(ideal.residue(x), ideal.p);
            }
            for (terms, &term) in terms.iter_mut().zip(&discriminant.0) {
                terms[i] = least(term, ideal.p);
            }
        }
    }

    /// Keeps the quintics of a box's polygon that pass the sieve with one of some δ, if the box is
    /// small enough. Returns whether it is.
    #[inline(always)]
    pub fn sieve<F: Floats>(
        &mut self,
        last_stage: &mut LastStage,
        family: &Family,
        plane_box: &PlaneBox,
        deltas: u32,
    ) -> bool {
        let &PlaneBox { a4, a5, size: [columns, rows], .. } = plane_box;
        let change = [a4[0], a4[1], a5[0], a5[1]];
        if columns.max(rows) > 8 || change.iter().any(|x| x.unsigned_abs() >= MAX_COORDINATE) {
            return false;
        }
        let mut points = plane_box.points::<F>();
        // With few δ, one vector of ideals leaves next to nothing.
        let end = if deltas.count_ones() > 4 { IDEALS } else { F::LANES };
        for first in (0..end).step_by(F::LANES) {
            if points == 0 {
                return true;
            } else if self.families[first] != last_stage.family_number {
                self.take_family(last_stage, family, first..first + F::LANES);
            }
            points = self.passing::<F>(first, change, points, deltas);
        }
        while points != 0 {
            let bit = points.trailing_zeros() as i32;
            let a5 = point(&last_stage.slice.geometry, a5, [bit % 8, bit / 8]);
            last_stage.sieve(family, a4, a5, deltas);
            points &= points - 1;
        }
        true
    }

    /// Which of some points pass at the ideals of one vector. Bit 8y + x stands for the point x·e1 + y·e2 from `change`, the
    /// coordinates of a4 and a5 less the anchor's.
    #[inline(always)]
    fn passing<F: Floats>(&self, first: usize, change: [i32; 4], points: u64, deltas: u32) -> u64 {
        let (at, (anchor, terms)) = (IdealLanes::<F>::new(self, first), &self.family);
        let (mut d, mut e) = (at.load(&anchor[0]), at.load(&anchor[1]));
        for (k, &x) in change.iter().enumerate() {
            e = at.load(&self.e_by_change[k]).mul_add(F::splat(x as f32), e);
            if k < 2 {
                d = at.load(&self.d_by_a4[k]).mul_add(F::splat(x as f32), d);
            }
        }
        let (d, corner) = (at.reduce(d), at.reduce(e));
        let mut k = [d; 11];
        for j in 0..11 {
            k[j] = at.load(&terms[j]);
        }
        let cubic =
            at.reduce(at.quadratic([at.load(&self.leading[0]), k[2], k[1]], d).mul_add(d, k[0]));
        // The coefficients of the quartic in e, from the highest.
        let upper = [at.load(&self.leading[1]), k[10], at.quadratic([k[9], k[8], k[7]], d)];
        let linear = at.reduce(at.quadratic([k[6], k[5], k[4]], d).mul_add(d, k[3]));
        let constant = at.reduce(cubic * (d * d));

        // The norms rise.
        let words = self.largest[(first + F::LANES).min(self.count).max(1) - 1] as usize / 16 + 1;
        let (non_residues, classes) = (&self.non_residues[..words], deltas.ilog2() as usize + 1);
        let (mut rest, mut passed) = (points, 0);
        while rest != 0 {
            let bit = rest.trailing_zeros();
            let e = corner + at.load(&self.e_by_point[bit as usize % 64]);
            let value = at.quadratic([at.quadratic(upper, e), linear, constant], e);
            let mut place = (value + at.load(&self.largest)).truncate();
            let mut symbols = F::Words::splat(0);
            // Only the word that holds the bit is shifted by less than 32, and so not cleared.
            for words in non_residues {
                symbols = symbols | F::Words::load(&words[first..]) << place;
                place = place - F::Words::splat(32);
            }
            // A multiple of the norm is zero, or at least the norm in size.
            let square = value * value;
            let non_zero = square.min(at.norms * at.norms - square).positive_lanes() << first;
            let (symbols, mut agreeing) = (symbols.negative_lanes() << first, 0);
            for class in (0..classes).step_by(F::LANES) {
                let differing =
                    F::Words::load(&self.characters[class..]) ^ F::Words::splat(symbols);
                agreeing |= (differing & F::Words::splat(non_zero)).zero_lanes() << class;
            }
            passed |= u64::from(agreeing & deltas != 0) << bit;
            rest &= rest - 1;
        }
        passed
    }
}

/// The residue of least size.
#[inline(always)]
fn least(residue: u32, p: u32) -> f32 {
    (residue as i32 - if 2 * residue > p { p as i32 } else { 0 }) as f32
}

/// The ideals of one vector.
struct IdealLanes<F> {
    first: usize,
    norms: F,
    reciprocals: F,
}

impl<F: Floats> IdealLanes<F> {
    #[inline(always)]
    fn new(points: &PointSieve, first: usize) -> Self {
        Self {
            first,
            norms: F::load(&points.norms[first..]),
            reciprocals: F::load(&points.reciprocals[first..]),
        }
    }

    #[inline(always)]
    fn load(&self, values: &PerIdeal) -> F {
        F::load(&values[self.first..])
    }

    #[inline(always)]
    fn reduce(&self, x: F) -> F {
        // Beside 1.5·2²³ there is no room for a fraction.
        let large = F::splat(12_582_912.0);
        (large - x.mul_add(self.reciprocals, large)).mul_add(self.norms, x)
    }

    /// Reduced, for reduced coefficients and an x that is at most the sum of two reduced residues.
    #[inline(always)]
    fn quadratic(&self, [a, b, c]: [F; 3], x: F) -> F {
        self.reduce(a.mul_add(x, b).mul_add(x, c))
    }
}
