//! The cover of a small family over a real field, made of scaled copies of cached covers.
//!
//! The region is τ₁ + τ₂ ≤ 1. It lies in the union of a few sets τ₁ ≤ T₁, τ₂ ≤ T₂. Scaling the
//! roots at an embedding turns τ ≤ T into τ ≤ 1, which the cache covers.
//!
//! Proof: "The covers of small families" in docs/proofs.md.

use martinet::native::Family;

use super::cache::{CACHE, CachedCover, MARGIN};
use super::polygons::{
    Cover, Directions, EMPTY, NO_POLYGON, Rectangle, Sides, Step, hull, is_empty, is_polygon,
};
use crate::bits::bits;
use crate::simd::{Floats, InstructionSet};

/// The bounds T rise in equal steps from `LEAST_BOUND` to 1 less that, and the last is 1. If τ₁
/// lies between bounds k − 1 and k, then τ₂ is at most bound k from the end. A coarse and a fine
/// cover have so many bounds.
const BOUNDS: [usize; 2] = [14, MOST_PAIRS];
const MOST_PAIRS: usize = 32;
const LEAST_BOUND: f32 = 0.2;

/// One embedding with one bound.
#[derive(Clone, Copy)]
struct Scaled {
    cover: &'static CachedCover,
    /// From d to that of the cached cover, and from its e back.
    d_factor: f32,
    e_factor: f32,
}

pub(super) struct ScaledCover {
    instructions: InstructionSet,
    directions: Directions,
    /// For each bound T: T, 1/T, T^(−3/2), and T^(5/2).
    powers: [Vec<[f32; 4]>; 2],
    /// Each pair of bounds that leaves anything of the family.
    pairs: Vec<[Scaled; 2]>,
    /// By embedding, the least and the greatest d of each pair.
    d_ranges: [[[f32; MOST_PAIRS]; 2]; 2],
    rectangle: Rectangle,
}

impl ScaledCover {
    /// `None` if d is known too roughly for the cached covers.
    pub fn new(
        directions: Directions,
        d_margin: f32,
        instructions: InstructionSet,
    ) -> Option<Self> {
        let powers = |count: usize, k: usize| {
            let step = (1.0 - 2.0 * LEAST_BOUND) / (count - 2) as f32;
            let bound = if k == count - 1 { 1.0 } else { LEAST_BOUND + k as f32 * step };
            [bound, bound.recip(), (bound * bound.sqrt()).recip(), bound * bound * bound.sqrt()]
        };
        (d_margin < 0.9 * MARGIN * LEAST_BOUND * LEAST_BOUND).then(|| Self {
            instructions,
            directions,
            powers: BOUNDS.map(|count| (0..count).map(|k| powers(count, k)).collect()),
            d_ranges: Default::default(),
            pairs: Vec::new(),
            rectangle: [EMPTY; 2],
        })
    }

    #[inline(always)]
    pub fn take(&mut self, family: &Family, is_fine: bool) {
        let (cache, [b, c, ..]) = (&*CACHE, family.scaled);
        self.pairs.clear();
        self.rectangle = [EMPTY; 2];
        let all = &self.powers[usize::from(is_fine)];
        for powers in all.iter().zip(all.iter().rev()).map(|(&first, &second)| [first, second]) {
            if (0..2).any(|i| family.least[i] > 1.0001 * powers[i][0]) {
                continue;
            }
            // Changing the sign of the roots changes those of c and e.
            let scaled = |i: usize| {
                let [_, b_factor, c_factor, e_factor] = powers[i];
                Scaled {
                    cover: cache.cover(b[i] * b_factor, c[i].abs() * c_factor, self.instructions),
                    d_factor: b_factor * b_factor,
                    e_factor: e_factor.copysign(c[i]),
                }
            };
            let pair = [scaled(0), scaled(1)];
            if !pair.iter().any(|scaled| is_empty(&scaled.cover.d_range)) {
                for i in 0..2 {
                    let ([low, high], square) =
                        (pair[i].cover.d_range, powers[i][0] * powers[i][0]);
                    let range = [low * square, high * square];
                    (0..2).for_each(|end| self.d_ranges[i][end][self.pairs.len()] = range[end]);
                    self.rectangle[i] = hull(self.rectangle[i], range);
                }
                self.pairs.push(pair);
            }
        }
    }

    /// Visits steps that hold the values of e that go with d.
    #[inline(always)]
    fn each_step<F: Floats>(&self, d: [f32; 2], mut visit: impl FnMut(Step)) {
        let mut holding = 0;
        for k in (0..self.pairs.len()).step_by(F::LANES) {
            let mut room = F::splat(1.0);
            for ([low, high], d) in self.d_ranges.iter().zip(d) {
                let d = F::splat(d);
                room = room.min((d - F::load(&low[k..])).min(F::load(&high[k..]) - d));
            }
            holding |= room.positive_lanes() << k;
        }
        for k in bits(holding) {
            let Some([first, second]) = self.pairs.get(k as usize) else {
                break;
            };
            let ([x, x_radius], has_x) = first.cover.e_range(d[0] * first.d_factor);
            let ([y, y_radius], has_y) = second.cover.e_range(d[1] * second.d_factor);
            if has_x & has_y {
                visit([
                    [x * first.e_factor, x_radius * first.e_factor.abs()],
                    [y * second.e_factor, y_radius * second.e_factor.abs()],
                ]);
            }
        }
    }
}

impl Cover for ScaledCover {
    #[inline(always)]
    fn rectangle(&self) -> Rectangle {
        self.rectangle
    }

    #[inline(always)]
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides> {
        let mut polygon = NO_POLYGON;
        self.each_step::<F>(d, |[[x, x_radius], [y, y_radius]]| {
            self.directions.widen(&mut polygon, [x, y], [x_radius, y_radius]);
        });
        is_polygon(&polygon).then_some(polygon)
    }
}
