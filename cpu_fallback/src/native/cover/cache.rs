//! Covers of τ ≤ 1 at one real embedding, each of which serves many families.
//!
//! Once it is scaled, the region is the same in every slice. So the values of b and c are cut into
//! boxes, and the cover of a box is made when it is first wanted and kept for the life of the
//! process.
//!
//! Proof: "The covers of small families" in docs/proofs.md.

use std::sync::{LazyLock, OnceLock};

use martinet::native::{BUDGET, UNIT_RADII};

use super::polygons::{Axis, EMPTY, Interval, centred, hull, is_empty, subinterval};
use super::tiles::{Cell, Cuts, Tiles};
use crate::simd::{Floats, InstructionSet, Vectorised};

/// A cover also serves the b, c and d that lie within this distance of its box and its cells.
pub(super) const MARGIN: f32 = 1e-4;

/// The boxes along b, and along c, which is not negative.
const BOXES: [usize; 2] = [96, 64];
/// The cells of each round. Each is cut into so many tiles, and both into two parts.
const ROUNDS: [usize; 3] = [8, 16, CELLS / 2];
const TILES: usize = 8;
const CELLS: usize = 64;

/// Equal cells of d, each with an interval that holds its values of e.
pub(super) struct CachedCover {
    axis: Axis,
    /// Holds each d that has an interval, with the margin. It may be empty.
    pub d_range: Interval,
    /// As centres and radii. The radius of an empty one is negative.
    e_ranges: [[f32; 2]; CELLS],
}

impl CachedCover {
    /// The centre and the radius of the values of e that go with a d in `d_range`, and whether any
    /// do.
    #[inline(always)]
    pub fn e_range(&self, d: f32) -> ([f32; 2], bool) {
        let range = self.e_ranges[self.axis.cell(d) % CELLS];
        (range, range[1] >= 0.0)
    }
}

pub(super) struct CoverCache {
    axes: [Axis; 2],
    cached: Vec<OnceLock<Box<CachedCover>>>,
}

pub(super) static CACHE: LazyLock<CoverCache> = LazyLock::new(|| {
    let [b, c, ..] = UNIT_RADII;
    CoverCache {
        axes: [Axis::new([-b, b], BOXES[0]), Axis::new([0.0, c], BOXES[1])],
        cached: (0..BOXES[0] * BOXES[1]).map(|_| OnceLock::new()).collect(),
    }
});

impl CoverCache {
    /// The cover for b and c, or for the nearest values that are within their bounds.
    #[inline(always)]
    pub fn cover(&self, b: f32, c: f32, instructions: InstructionSet) -> &CachedCover {
        let place = [self.axes[0].cell(b), self.axes[1].cell(c)];
        let ranges = || [0, 1].map(|i| centred(self.axes[i].interval(place[i], MARGIN)));
        self.cached[place[0] * self.axes[1].cells + place[1]]
            .get_or_init(|| instructions.run(BuildCover(ranges())))
    }
}

/// Makes the cover of the box with these centres and radii of b and c.
struct BuildCover([[f32; 2]; 2]);

impl Vectorised for BuildCover {
    type Output = Box<CachedCover>;

    #[inline(always)]
    fn run<F: Floats>(self) -> Box<CachedCover> {
        let (Self([b, c]), [.., d_radius, e_radius]) = (self, UNIT_RADII);
        let mut d_range = [-d_radius - MARGIN, d_radius + MARGIN];
        let (mut axis, mut e_ranges, mut tiles) =
            (Axis::new(d_range, 1), vec![[-e_radius, e_radius]], Tiles::default());
        for cells in ROUNDS {
            let finer = Axis::new(d_range, cells);
            let cell = |i: usize| {
                let parents = &e_ranges[axis.meeting(finer.interval(i, 2.0 * MARGIN))];
                let e_range = parents.iter().copied().fold(EMPTY, hull);
                let ranges = [b, c, centred(finer.interval(i, MARGIN))];
                (!is_empty(&e_range)).then_some((i, Cell::real(ranges, e_range)))
            };
            let (places, left): (Vec<_>, Vec<_>) = (0..cells).filter_map(cell).unzip();
            tiles.bound::<F>(&left, Cuts { tiles: [TILES, 1], parts: [2, 1], margin: MARGIN });
            (axis, d_range, e_ranges) = (finer.finer(2), EMPTY, vec![EMPTY; 2 * cells]);
            for (k, part) in (0..left.len()).flat_map(|k| [(k, 0), (k, 1)]) {
                let (i, whole) = (2 * places[k] + part, left[k].e_ranges[0]);
                for (tile, _) in tiles.of(k, part).enumerate().filter(|it| it.1 <= BUDGET) {
                    e_ranges[i] = hull(e_ranges[i], subinterval(whole, 2 * TILES, [tile; 2]));
                    d_range = hull(d_range, axis.interval(i, MARGIN));
                }
            }
            if is_empty(&d_range) {
                break;
            }
        }
        let with_margin = |[centre, radius]: [f32; 2]| [centre, radius + 1e-7];
        let e_ranges =
            std::array::from_fn(|i| with_margin(centred(*e_ranges.get(i).unwrap_or(&EMPTY))));
        Box::new(CachedCover { axis, d_range, e_ranges })
    }
}
