//! Where Δ can have each sign, in a range of e at one embedding of a real field.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use crate::simd::{Floats, LANE_NUMBERS};

/// The range of t from −1 to 1 is cut into 31 cells of this length.
const CELL: f32 = 2.0 / 31.0;

/// In a cell, a function differs from its chord by less than this times its second derivative.
const SAG: f32 = 0.126 * CELL * CELL;

/// The cells in which a quartic in t can be positive, and those in which it can be negative.
#[inline(always)]
pub(super) fn cells<F: Floats>(quartic: [f64; 5]) -> [u32; 2] {
    let k = quartic.map(|k| k as f32);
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
    ends.map(|ends| (ends | ends >> 1) & u32::MAX >> 1)
}

/// The centre and the radius in t of each run of cells.
#[inline(always)]
pub(super) fn intervals(cells: u32) -> impl Iterator<Item = [f32; 2]> {
    let halves = |[first, end]: [i32; 2]| [first + end - 31, end - first];
    runs(cells).map(move |run| halves(run).map(|count| count as f32 * (0.5 * CELL)))
}

/// The first bit of each run of ones, and the bit after its last.
#[inline(always)]
pub(super) fn runs(mut cells: u32) -> impl Iterator<Item = [i32; 2]> {
    std::iter::from_fn(move || {
        let first = (cells != 0).then(|| cells.trailing_zeros())?;
        let carried = cells.wrapping_add(1 << first);
        cells &= carried;
        Some([first, carried.trailing_zeros()].map(u32::cast_signed))
    })
}
