//! The real roots of a quintic over a real field. At an embedding it has three if Δ is negative.
//! Otherwise it has five if its three other minors of Hermite's form are positive, and else one.
//!
//! Proof: "The signature" in docs/proofs.md.

use rug::Integer;

use crate::native::congruences::widen;
use crate::native::embedding::Point;
use crate::native::local_tests::signs;
use crate::native::slice::Slice;
use crate::native::slice::families::Family;
use crate::ramification::discriminant::{Large, times};
use crate::{Element, QuadraticField};

/// Up to positive factors, the minors of sizes 2, 3 and 4: a factor and the exponents of b, c, d and
/// e for each term.
#[rustfmt::skip]
const MINORS: [&[(i64, [u32; 4])]; 3] = [
    &[(-1, [1, 0, 0, 0])],
    &[(40, [1, 0, 1, 0]), (-12, [3, 0, 0, 0]), (-45, [0, 2, 0, 0])],
    &[
        (125, [1, 0, 0, 2]), (-40, [2, 1, 0, 1]), (-300, [0, 1, 1, 1]), (12, [4, 0, 1, 0]),
        (-4, [3, 2, 0, 0]), (117, [1, 2, 1, 0]), (-88, [2, 0, 2, 0]), (-27, [0, 4, 0, 0]),
        (160, [0, 0, 3, 0]),
    ],
];

/// More than rounding can move the scaled minors, and the ends of the intervals that they give.
const SLACK: f64 = 1e-9;
/// The same for the scaled Δ.
const DISCRIMINANT_SLACK: f64 = 1e-14;

/// The number of real roots at both embeddings together, for a Δ that is not zero.
pub(super) fn count(field: QuadraticField, centred: &[Element; 4], discriminant: Element) -> u32 {
    let add = |[u, v]: Large, &(factor, exponents): &(i64, [u32; 4])| {
        let factors = centred.iter().zip(exponents).flat_map(|(&x, k)| (0..k).map(move |_| x));
        let [x, y] = factors.fold([factor.into(), Integer::new()], |x, y| times(field, x, y));
        [u + x, v + y]
    };
    let minors = MINORS.map(|terms| terms.iter().fold(Large::default(), add));
    let is_positive = |i: usize| minors.iter().all(|x| *x != [0, 0] && !signs(field, x)[i]);
    let is_negative = signs(field, &[discriminant.u.into(), discriminant.v.into()]);
    (0..2)
        .map(|i| {
            if is_negative[i] {
                3
            } else if is_positive(i) {
                5
            } else {
                1
            }
        })
        .sum()
}

/// The values of d that five real roots allow, for the scaled b and c at one embedding.
fn d_range(b: f64, c: f64) -> Option<[f64; 2]> {
    let [low, high] = [0.4 * c * c / b - SLACK, 0.3 * b * b + 1.125 * c * c / b + SLACK];
    (b < 0.0 && low <= high).then_some([low, high])
}

/// The centre and the radius of the values of e that they allow.
#[inline]
fn e_range(b: f64, c: f64, d: f64) -> Option<[f64; 2]> {
    let (b2, c2) = (b * b, c * c);
    let half_linear = c * (20.0 * b2 + 150.0 * d);
    let constant = ((160.0 * d - 88.0 * b2) * d + b * (12.0 * b2 * b + 117.0 * c2)) * d
        - c2 * (4.0 * b2 * b + 27.0 * c2);
    let square = half_linear * half_linear - 125.0 * b * (constant + SLACK);
    (square >= 0.0).then(|| [half_linear, -square.sqrt()].map(|x| x / (125.0 * b)))
}

/// Narrows an interval of e within the bound in closed form to where Δ may be positive.
#[inline(always)]
fn where_positive(b: f64, c: f64, d: f64, ends: [f64; 2]) -> Option<[f64; 2]> {
    const CELLS: usize = 16;
    let (b2, c2, b3) = (b * b, c * c, b * b * b);
    let quintic = c2 * (4.0 * b3 + 27.0 * c2);
    let cubic = -3750.0 * b * c;
    let quadratic =
        (2000.0 * b * d + (2250.0 * c2 - 900.0 * b3)) * d + b2 * (108.0 * b3 + 825.0 * c2);
    let linear =
        c * (((560.0 * b2 - 1600.0 * d) * d - b * (72.0 * b3 + 630.0 * c2)) * d + 4.0 * quintic);
    let constant =
        d * d * (((256.0 * d - 128.0 * b2) * d + b * (16.0 * b3 + 144.0 * c2)) * d - quintic);
    (0..2).try_fold(ends, |[low, high], _| {
        let (width, mut kept) = ((high - low) / CELLS as f64, 0_u32);
        let radius = 0.5 * width + 1e-15;
        for k in 0..CELLS {
            // Taylor's series about the centre of the cell.
            let e = low + (k as f64 + 0.5) * width;
            let third = 12_500.0 * e + cubic;
            let second = (18_750.0 * e + 3.0 * cubic) * e + quadratic;
            let first = ((12_500.0 * e + 3.0 * cubic) * e + 2.0 * quadratic) * e + linear;
            let value = (((3125.0 * e + cubic) * e + quadratic) * e + linear) * e + constant;
            let rise = (((3125.0 * radius + third.abs()) * radius + second.abs()) * radius
                + first.abs())
                * radius;
            kept |= u32::from(value + rise > -DISCRIMINANT_SLACK) << k;
        }
        (kept != 0)
            .then(|| [kept.trailing_zeros(), kept.ilog2() + 1].map(|k| low + f64::from(k) * width))
    })
}

/// About the share of the totally real quintics that have this scaled b, and this c if it is given.
pub(in crate::native) fn totally_real_weight(b: Point, c: Option<Point>) -> f64 {
    let at = |i: usize| {
        let size = (-b[i]).max(1e-3);
        let cube = size * size * size;
        c.map_or(cube * cube, |c| (1.0 - 3.5 * c[i] * c[i] / cube).max(1e-2))
    };
    let product = at(0) * at(1);
    if c.is_some() { product * product * product } else { product }
}

impl Slice {
    /// At each real embedding, an interval that holds the d of each quintic of the family with five
    /// real roots there. `None` if there is no such quintic.
    #[inline]
    pub fn d_ranges_of_real_roots(&self, family: &Family) -> [Option<[f32; 2]>; 2] {
        let [b, c] = [0, 1].map(|k| self.bounds.of_centred[k].of(family.centred[k]));
        let margin = self.geometry.d_margin;
        [0, 1].map(|i| {
            d_range(b[i], c[i]).map(|[low, high]| [low as f32 - margin, high as f32 + margin])
        })
    }

    /// Likewise for a plane and embedding i, the centre and the radius of an interval that holds e.
    #[inline(always)]
    pub fn e_range_of_real_roots(
        &self,
        family: &Family,
        a4: [i32; 2],
        i: usize,
    ) -> Option<[f32; 2]> {
        let [b, c] = [0, 1].map(|k| self.bounds.of_centred[k].of(family.centred[k])[i]);
        let d = self.bounds.of_centred[2].of(family.centred[2] + widen(a4) * 625)[i];
        d_range(b, c).filter(|&[low, high]| low <= d && d <= high)?;
        let ([centre, radius], most) = (e_range(b, c, d)?, f64::from(family.e_radii[i]));
        let ends = Some([(centre - radius).max(-most), (centre + radius).min(most)])
            .filter(|[low, high]| low <= high)?;
        let [low, high] = where_positive(b, c, d, ends)?;
        Some([(0.5 * (high + low)) as f32, (0.5 * (high - low) + 1e-8) as f32])
    }
}
