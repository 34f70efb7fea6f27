//! Over a real field, the parts of a sheet that meet the staircase of its cover, and in which Δ can
//! have the signs of a δ. Neither set is convex. So the box of the sheet is cut into strips of rows,
//! and each strip into 32 *patches*, with a bit for each.
//!
//! Bit i of `signs` is set if δ is negative at embedding i.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use martinet::native::{Family, Geometry, Slice};

use super::plane_box::PlaneBox;
use super::signs;
use crate::native::cover::polygons::{EMPTY, Step, centred, greater, hull, lesser};
use crate::simd::{Floats, LANE_NUMBERS, MAX_LANES, Words};

/// More than any |e| of the region.
const LARGEST: f32 = 0.018;
/// Far more than rounding moves the range of a staircase.
const RANGE_MARGIN: f32 = 1e-5;

pub(super) struct Staircase {
    pub steps: Vec<Step>,
    /// The columns of a patch.
    pub width: i32,
    /// The patches that begin in the box.
    in_box: u32,
    height: i32,
    /// More steps along each axis of a plane than all rounding is worth.
    margin: f32,
    embeddings: [Embedding; 2],
}

/// One embedding of a sheet. Its values of e are measured in patches along a strip.
#[derive(Clone, Copy, Default)]
struct Embedding {
    /// What a column and a row add to e.
    e_by_step: [f32; 2],
    /// The patches in a unit of e.
    scale: f32,
    /// The centre of the first patch less 1, and what each strip adds to it.
    first: f32,
    by_strip: f32,
    /// How far from its centre a point of a patch can lie, in any coset.
    reach: f32,
    /// The centre and the radius of the staircase's e.
    range: [f32; 2],
    /// The cells of that range where Δ can be positive, and where it can be negative.
    cells: [u32; 2],
}

impl Staircase {
    /// For strips of so many rows.
    pub fn new(geometry: &Geometry, height: i32) -> Self {
        let [by_u, by_v] = geometry.e_by_a5.map(|image| image.map(f64::from));
        let embedding = |i: usize| {
            let image = |[u, v]: [i32; 2]| (f64::from(u) * by_u[i] + f64::from(v) * by_v[i]) as f32;
            Embedding { e_by_step: geometry.a5_basis.map(image), ..Default::default() }
        };
        let (margin, embeddings) = (4.0 * geometry.slab_margins[0], [0, 1].map(embedding));
        Self { steps: Vec::new(), width: 1, in_box: 0, height, margin, embeddings }
    }

    /// Takes the sheet of the steps. `e` belongs to the a5 of the anchor, and `offsets` are the
    /// centre and the radius of the steps from there to the origins of the cosets, along each axis.
    #[inline(always)]
    pub fn take<F: Floats>(
        &mut self,
        slice: &Slice,
        family: &Family,
        plane_box: &PlaneBox,
        e: [f32; 2],
        offsets: [[f32; 2]; 2],
    ) {
        self.width = (plane_box.size[0] + 31) / 32;
        self.in_box = u32::MAX >> (31 - (plane_box.size[0] - 1) / self.width);
        let halves = [self.width, self.height].map(|count| 0.5 * (count - 1) as f32);
        let [x, y] = [0, 1].map(|k| plane_box.corner[k] as f32 + halves[k] + offsets[k][0]);
        let [x_radius, y_radius] = [0, 1].map(|k| halves[k] + offsets[k][1] + self.margin);
        for (i, own) in self.embeddings.iter_mut().enumerate() {
            let [by_x, by_y] = own.e_by_step;
            own.scale = (self.width as f32 * by_x).recip();
            own.first = (e[i] + x * by_x + y * by_y) * own.scale - 1.0;
            own.by_strip = self.height as f32 * by_y * own.scale;
            own.reach = x_radius * by_x.abs() + y_radius * by_y.abs();
            let ends =
                self.steps.iter().map(|step| [step[i][0] - step[i][1], step[i][0] + step[i][1]]);
            let ends = ends.fold(EMPTY, hull).map(|e| lesser(greater(e, -LARGEST), LARGEST));
            own.range = centred([ends[0] - RANGE_MARGIN, ends[1] + RANGE_MARGIN]);
            own.cells = [u32::MAX >> 1; 2];
        }
        if slice.negative.is_some() {
            let quartics = slice.quartics(family, plane_box.a4, self.embeddings.map(|it| it.range));
            for (own, quartic) in self.embeddings.iter_mut().zip(quartics) {
                own.cells = signs::cells::<F>(quartic);
            }
        }
    }

    /// Whether Δ can have these signs anywhere.
    #[inline(always)]
    pub fn allows(&self, signs: usize) -> bool {
        self.embeddings[0].cells[signs & 1] != 0 && self.embeddings[1].cells[signs >> 1] != 0
    }

    /// For each pair of signs, the patches of as many strips as a vector has lanes.
    #[inline(always)]
    pub fn patches<F: Floats>(&self, first_strip: i32) -> [[u32; MAX_LANES]; 4] {
        let (zero, [first, second]) = (F::Words::splat(0), &self.embeddings);
        let strips = F::load(&LANE_NUMBERS) + F::splat(first_strip as f32);
        let (mut starts, mut signed) = ([strips; 2], [[zero; 2]; 2]);
        for (i, own) in self.embeddings.iter().enumerate() {
            starts[i] = strips.mul_add(F::splat(own.by_strip), F::splat(own.first));
            let [centre, radius] = own.range;
            for (patches, &cells) in signed[i].iter_mut().zip(&own.cells) {
                for [t, t_radius] in signs::intervals(cells) {
                    let interval = [centre + t * radius, t_radius * radius];
                    *patches = *patches | between(own.ends(interval, starts[i]));
                }
            }
        }
        let mut covered = zero;
        for step in &self.steps {
            let (x, y) = (first.ends(step[0], starts[0]), second.ends(step[1], starts[1]));
            covered = covered | between([x[0].max(y[0]), x[1].min(y[1])]);
        }
        let (covered, mut patches) = (covered & F::Words::splat(self.in_box), [[0; MAX_LANES]; 4]);
        for (signs, patches) in patches.iter_mut().enumerate() {
            (covered & signed[0][signs & 1] & signed[1][signs >> 1]).store(patches);
        }
        patches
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
