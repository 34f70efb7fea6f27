//! Over a real field, the parts of a plane that meet the staircase of a cell, and in which Δ can
//! have the signs of a δ. Neither set is convex. So the box of the cell is cut into strips of rows,
//! and each strip into 32 *patches*, with a bit for each. Loops have fixed lengths, as a wrong guess at
//! the end of one costs more than its spare turns.
//!
//! Bit i of `signs` is set if δ is negative at embedding i.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use martinet::native::{Geometry, SLABS};

use super::signs::Signs;
use crate::native::cover::polygons::{STEPS, Step, greater};
use crate::simd::{Floats, LANE_NUMBERS, Words};

/// An origin lies within so many steps of its centre along each axis, with a margin.
pub(super) const OFFSET: f32 = 0.501;

/// The frame of the patches of a slice.
pub(super) struct Frame {
    /// The rows of a strip.
    height: i32,
    /// What e adds to X, Y, −X and −Y, and how far a box reaches beyond those.
    by_e: [[f32; 4]; 2],
    margins: [f32; 4],
    /// At each embedding, what a column and a row add to e.
    e_by_step: [[f32; 2]; 2],
}

pub(super) struct Staircase {
    /// The steps from an origin to the corner of the box, and its strips.
    pub corner: [i32; 2],
    pub strips: i32,
    /// The patches that begin in the box.
    in_box: u32,
    /// The columns of a patch.
    pub width: i32,
    embeddings: [Embedding; 2],
}

/// One embedding of a cell. Its values of e are measured in patches along a strip.
#[derive(Clone, Copy, Default)]
struct Embedding {
    /// The patches in a unit of e.
    scale: f32,
    /// The centre of the first patch less 1, and what each strip adds to it.
    first: f32,
    by_strip: f32,
    /// How far from its centre a point of a patch can lie, in any plane.
    reach: f32,
}

impl Frame {
    pub fn new(geometry: &Geometry, height: i32) -> Self {
        let e_by_step = geometry.e_by_step();
        let by_e = geometry.slabs_by_e.map(|it| [it[0], it[SLABS / 2], -it[0], -it[SLABS / 2]]);
        Self { height, by_e, margins: [geometry.slab_margins[0] + OFFSET; 4], e_by_step }
    }

    #[inline(always)]
    pub fn around(&self, steps: &[Step; STEPS]) -> Staircase {
        let ([by_x, by_y], mut sides) = (self.by_e, [f32::MIN; 4]);
        for &[[x, x_radius], [y, y_radius]] in steps {
            for k in 0..4 {
                let reach = by_x[k].abs() * x_radius + by_y[k].abs() * y_radius;
                sides[k] = greater(sides[k], by_x[k] * x + by_y[k] * y + reach);
            }
        }
        let mut ends = [0; 4];
        for k in 0..4 {
            ends[k] = (sides[k] + self.margins[k]).floor() as i32;
        }
        let (corner, last) = ([-ends[2], -ends[3]], [ends[0] + ends[2], ends[1] + ends[3]]);
        let width = last[0] / 32 + 1;
        let halves = [0.5 * (width - 1) as f32, 0.5 * (self.height - 1) as f32];
        let [x, y] = [corner[0] as f32 + halves[0], corner[1] as f32 + halves[1]];
        // More steps along each axis than the offset and all rounding are worth.
        let margin = 4.0 * self.margins[0] - 3.0 * OFFSET;
        let mut embeddings = [Embedding::default(); 2];
        for (own, [by_x, by_y]) in embeddings.iter_mut().zip(self.e_by_step) {
            own.scale = (width as f32 * by_x).recip();
            own.first = (x * by_x + y * by_y) * own.scale - 1.0;
            own.by_strip = self.height as f32 * by_y * own.scale;
            own.reach = (halves[0] + margin) * by_x.abs() + (halves[1] + margin) * by_y.abs();
        }
        let (strips, in_box) =
            ((last[1] >> self.height.trailing_zeros()) + 1, u32::MAX >> (31 - last[0] / width));
        Staircase { corner, strips, in_box, width, embeddings }
    }
}

impl Staircase {
    /// For each pair of signs, the patches of as many strips as a vector has lanes.
    #[inline(always)]
    pub fn patches<F: Floats>(
        &self,
        steps: &[Step; STEPS],
        signs: [&Signs; 2],
        first_strip: i32,
    ) -> [F::Words; 4] {
        let (zero, [first, second]) = (F::Words::splat(0), &self.embeddings);
        let strips = F::load(&LANE_NUMBERS) + F::splat(first_strip as f32);
        let (mut starts, mut signed) = ([strips; 2], [[zero; 2]; 2]);
        for (i, own) in self.embeddings.iter().enumerate() {
            starts[i] = strips.mul_add(F::splat(own.by_strip), F::splat(own.first));
            for (k, &interval) in signs[i].0.iter().enumerate() {
                signed[i][k % 2] = signed[i][k % 2] | between(own.ends(interval, starts[i]));
            }
        }
        let mut covered = zero;
        for step in steps {
            let (x, y) = (first.ends(step[0], starts[0]), second.ends(step[1], starts[1]));
            covered = covered | between([x[0].max(y[0]), x[1].min(y[1])]);
        }
        let is_in_box = (strips.truncate() - F::Words::splat(self.strips as u32)) >> 31;
        covered = covered & (zero - is_in_box) & F::Words::splat(self.in_box);
        let ([x, minus_x], [y, minus_y]) =
            ([covered & signed[0][0], covered & signed[0][1]], signed[1]);
        [x & y, minus_x & y, x & minus_y, minus_x & minus_y]
    }
}

impl Embedding {
    /// A patch can meet the interval with this centre and radius only if its number plus 1 lies
    /// strictly between these.
    #[inline(always)]
    fn ends<F: Floats>(&self, [centre, radius]: [f32; 2], starts: F) -> [F; 2] {
        let centre = F::splat(centre * self.scale) - starts;
        let radius = F::splat((radius + self.reach) * self.scale.abs());
        [centre - radius, centre + radius]
    }
}

/// The bits from the whole part of one number up to that of another, which is left out.
#[inline(always)]
fn between<F: Floats>([low, high]: [F; 2]) -> F::Words {
    let (least, most, ones) = (F::splat(0.0), F::splat(32.0), F::Words::splat(u32::MAX));
    (ones << low.max(least).min(most).truncate())
        .and_not(ones << high.max(least).min(most).truncate())
}
