//! The norms of Δ on a plane, by loops that the compiler turns into vectors.
//!
//! Proof: "The index test" in docs/proofs.md.

use std::array::from_fn;

use martinet::QuadraticField;
use martinet::native::bands::Quartic;

use super::trials::Waiting;
use crate::native::columns::{Choice, Columns, lanes_up_to};
use crate::simd::{Floats, Words};

/// The points that are taken together.
const TOGETHER: usize = 8;

/// Doubles hold every integer under this exactly, and adding thrice this puts it in their low bits.
const EXACT: f64 = (1_u64 << 51) as f64;

/// Lets the points from `start` on wait with |N(Δ)| modulo 2⁶⁴, if that is from 1 to about `largest`.
/// Returns false, and does nothing, if Δ is too large for doubles.
#[inline(always)]
pub(super) fn add_norms<F: Floats>(
    (field, quartic): (QuadraticField, &Quartic),
    (points, start): (&Columns<u32, 2>, usize),
    largest: u64,
    waiting: &mut Waiting,
) -> bool {
    let (count, [t, n]) = (points.count - start, [field.t() as f64, field.n() as f64]);
    let (us, vs) = (&points.columns[0][start..], &points.columns[1][start..]);
    let (mut u, mut v) = (0, 0);
    for (&x, &y) in us[..count].iter().zip(vs) {
        (u, v) = (u | (x as i32).unsigned_abs(), v | (y as i32).unsigned_abs());
    }
    // No product by a point makes the larger coordinate grow by more than this factor.
    let reach = 1.0 + f64::from(u) + (1.0 + n.abs()) * f64::from(v);
    let terms = quartic.coefficients.map(|x| [x.u as f64, x.v as f64]);
    let size = terms.iter().fold(3125.0, |sum, [u, v]| sum * reach + u.abs() + v.abs());
    if size * (2.0 + n.abs()) >= EXACT {
        return false;
    }

    waiting.make_room(count);
    let (first, length) = (waiting.count, count.next_multiple_of(TOGETHER));
    let [lows, highs, numbers] = &mut waiting.columns;
    let range = first..first + length;
    write_norms(
        &terms,
        [t, n],
        [&us[..length], &vs[..length]],
        &mut lows[range.clone()],
        &mut highs[range.clone()],
    );
    for (k, own) in numbers[range].as_chunks_mut::<TOGETHER>().0.iter_mut().enumerate() {
        *own = from_fn(|i| (start + k * TOGETHER + i) as u32);
    }
    waiting.count += count;
    waiting.choose::<F>(first, first, &UpTo(largest));
    true
}

/// For the coefficients of a quartic, and a multiple of [`TOGETHER`] points.
#[inline(always)]
fn write_norms(
    terms: &[[f64; 2]; 4],
    [t, n]: [f64; 2],
    [us, vs]: [&[u32]; 2],
    lows: &mut [u32],
    highs: &mut [u32],
) {
    let whole = |x: f64| (x + 3.0 * EXACT).to_bits().wrapping_sub((3.0 * EXACT).to_bits());
    for ((&x, &y), (low, high)) in us.iter().zip(vs).zip(lows.iter_mut().zip(highs)) {
        let (x, y) = (f64::from(x as i32), f64::from(y as i32));
        let turned = [-n * y, x + t * y];
        let (mut u, mut v) = (3125.0 * x + terms[0][0], 3125.0 * y + terms[0][1]);
        for next in &terms[1..] {
            (u, v) = (u * x + (v * turned[0] + next[0]), u * y + (v * turned[1] + next[1]));
        }
        let (along, across) =
            (whole(u).wrapping_mul(whole(u + t * v)), whole(v).wrapping_mul(whole(n * v)));
        let norm = (along.wrapping_add(across) as i64).unsigned_abs();
        (*low, *high) = (norm as u32, (norm >> 32) as u32);
    }
}

/// The norms that are not 0, and whose high halves are at most that of this number.
struct UpTo(u64);

impl Choice<3> for UpTo {
    #[inline(always)]
    fn lanes<W: Words>(&self, &[low, high, _]: &[W; 3]) -> u32 {
        lanes_up_to(high, (self.0 >> 32) as u32) & !(low | high).zero_lanes()
    }
}
