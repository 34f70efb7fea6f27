//! Where Δ can have each sign, in a range of e at one embedding of a real field.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use martinet::native::{Family, Slice};

use crate::native::cover::polygons::{EMPTY, Rectangle, centred, greater, hull, lesser};
use crate::simd::{Floats, LANE_NUMBERS};

/// More than any |d| and any |e| of the region.
const LARGEST: [f32; 2] = [0.113, 0.018];
/// Far more than rounding moves the range of a cell.
const RANGE_MARGIN: f32 = 1e-5;
/// More than it moves the ends of a half of that, or of an interval.
const MARGIN: f32 = 1e-7;

/// Intervals of e, each as a centre and a radius. Those at the even places hold where Δ is positive, and
/// the others where it is negative. The radius of an empty one is far below zero.
#[derive(Clone, Copy)]
pub(super) struct Signs(pub [[f32; 2]; 5]);

impl Signs {
    /// For the ranges of d and of e of a cell of one embedding.
    #[inline(always)]
    pub fn of_cell<F: Floats>(
        slice: &Slice,
        family: &Family,
        embedding: usize,
        [d, e]: Rectangle,
    ) -> Self {
        let within = |ends: [f32; 2], most: f32| ends.map(|x| lesser(greater(x, -most), most));
        let (d, ends) = (within(d, LARGEST[0]), within(e, LARGEST[1]));
        let [centre, radius] = centred([ends[0] - RANGE_MARGIN, ends[1] + RANGE_MARGIN]);
        let mut all = [if slice.negative.is_some() { 0 } else { u64::MAX >> 2 }, 0];
        for half in (0..2).filter(|_| slice.negative.is_some()) {
            let range = [centre + (half as f32 - 0.5) * radius, 0.5 * radius + MARGIN];
            for quartic in slice.quartics(family, embedding, d, range) {
                for (all, own) in all.iter_mut().zip(cells::<F>(quartic)) {
                    *all |= u64::from(own) << (31 * half);
                }
            }
        }
        Self::of_cells(all, [centre, radius])
    }

    /// From the cells of both halves of a range. The last interval of a sign takes any further runs.
    pub fn of_cells(all: [u64; 2], [centre, radius]: [f32; 2]) -> Self {
        let mut intervals = [EMPTY; 5];
        for (sign, mut cells) in all.into_iter().enumerate() {
            let mut place = sign;
            while cells != 0 {
                let (first, carried) =
                    (cells.trailing_zeros(), cells + (cells & cells.wrapping_neg()));
                let ends = [first, carried.trailing_zeros()]
                    .map(|k| centre + (k as f32 - 31.0) * (0.5 * CELL * radius));
                intervals[place] =
                    hull(intervals[place], [ends[0] - 2.0 * MARGIN, ends[1] + 2.0 * MARGIN]);
                (cells, place) = (cells & carried, if place < 3 { place + 2 } else { place });
            }
        }
        Self(intervals.map(centred).map(|[centre, radius]| [centre, greater(radius, -1e3)]))
    }
}

/// The range of t from −1 to 1 is cut into 31 cells of this length.
const CELL: f32 = 2.0 / 31.0;

/// In a cell, a function differs from its chord by less than this times its second derivative.
const SAG: f32 = 0.126 * CELL * CELL;

/// The cells in which a quartic in t can be positive, and those in which it can be negative.
#[inline(always)]
pub(super) fn cells<F: Floats>(quartic: [f64; 5]) -> [u32; 2] {
    let mut k = [0.0; 5];
    for j in 0..5 {
        k[j] = quartic[j] as f32;
    }
    let size = k[0].abs() + k[1].abs() + k[2].abs() + k[3].abs() + k[4];
    let least_error = 2e-6 * size + 2e-14 + SAG * 12.0 * CELL * CELL * k[4];
    let (zero, mut ends) = (F::splat(0.0), [0; 2]);
    for first in (0..32).step_by(F::LANES) {
        let t = (F::load(&LANE_NUMBERS) + F::splat(first as f32 - 15.5)) * F::splat(CELL);
        let mut value = F::splat(k[4]);
        for j in (0..4).rev() {
            value = value.mul_add(t, F::splat(k[j]));
        }
        let second = (t.mul_add(F::splat(12.0 * k[4]), F::splat(6.0 * k[3])))
            .mul_add(t, F::splat(2.0 * k[2]));
        let third = t.mul_add(F::splat(24.0 * CELL * k[4]), F::splat(6.0 * CELL * k[3]));
        let error = (second.max(zero - second) + third.max(zero - third))
            .mul_add(F::splat(SAG), F::splat(least_error));
        ends[0] |= (error + value).positive_lanes() << first;
        ends[1] |= (error - value).positive_lanes() << first;
    }
    [(ends[0] | ends[0] >> 1) & u32::MAX >> 1, (ends[1] | ends[1] >> 1) & u32::MAX >> 1]
}
