//! The intervals, grids and polygons that covers are made of.

use martinet::native::{Geometry, SLABS};

use crate::simd::Floats;

/// A polygon, as an intersection of slabs: for each slab the greatest value that it allows, and
/// then for each the negative of the least.
pub(in crate::native) type Sides = [f32; 2 * SLABS];

pub(in crate::native) type Interval = [f32; 2];
pub(in crate::native) type Rectangle = [Interval; 2];

/// Over a real field the values of e lie in a *staircase*, a union of rectangles. One such *step* is
/// a centre and a radius at each embedding.
pub(in crate::native) type Step = [[f32; 2]; 2];
pub(in crate::native) const STEPS: usize = 8;

const FAR: f32 = 1e30;
pub(in crate::native) const EMPTY: Interval = [FAR, -FAR];
pub(in crate::native) const NO_POLYGON: Sides = [-FAR; 2 * SLABS];

/// What a change in each coordinate of e adds to the sides.
#[derive(Clone, Copy, Default)]
pub(in crate::native) struct Directions(pub [Sides; 2]);

impl Directions {
    pub fn new(slabs_by_e: [[f32; SLABS]; 2]) -> Self {
        let signed = |slabs: [f32; SLABS], k: usize| {
            if k < SLABS { slabs[k] } else { -slabs[k - SLABS] }
        };
        Self(slabs_by_e.map(|slabs| std::array::from_fn(|k| signed(slabs, k))))
    }

    /// Makes a polygon hold the box with this centre and these radii.
    #[inline(always)]
    pub fn widen(&self, polygon: &mut Sides, [x, y]: [f32; 2], radii: [f32; 2]) {
        let [by_x, by_y] = &self.0;
        for k in 0..2 * SLABS {
            let reach = by_x[k].abs() * radii[0] + by_y[k].abs() * radii[1];
            polygon[k] = greater(polygon[k], by_x[k] * x + by_y[k] * y + reach);
        }
    }
}

/// What the search of a family costs, beside that of its cover.
#[derive(Clone, Copy)]
pub(in crate::native) struct Weight {
    /// The number of classes that would take as long, if all δ were taken together.
    pub classes: f32,
    /// The number of its classes of a4 if its sheets get layouts, and else 0.
    pub laid_out: f32,
}

/// The values of d and e that a back end searches in a family.
pub(in crate::native) trait Cover {
    /// Holds each value of d that has a polygon.
    fn rectangle(&self) -> Rectangle;

    /// What holds the values of e that go with d, if any do.
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides>;

    /// About how long the search of one class would take, from so many samples along each axis.
    #[inline(always)]
    fn nanoseconds<F: Floats>(&self, geometry: &Geometry, samples: usize) -> f32 {
        let ([x, y], mut sum) = (self.rectangle().map(|range| Axis::new(range, samples)), 0.0);
        for row in 0..samples {
            for column in 0..samples {
                if let Some(sides) = self.polygon::<F>([x.centre(column), y.centre(row)]) {
                    let points = 0.7
                        * (sides[0] + sides[SLABS])
                        * (sides[SLABS / 2] + sides[SLABS + SLABS / 2]);
                    sum += plane_nanoseconds(points);
                }
            }
        }
        sum * x.width * y.width * geometry.a4_density
    }
}

/// About how long a plane with so many points takes, if all δ are taken together.
#[inline(always)]
pub(in crate::native) fn plane_nanoseconds(points: f32) -> f32 {
    250.0 * (0.1 + 0.2 * points).min(1.0) + 0.06 * points
}

/// Equal cells along one axis of d.
#[derive(Clone, Copy, Default)]
pub(in crate::native) struct Axis {
    start: f32,
    pub width: f32,
    scale: f32,
    pub cells: usize,
}

impl Axis {
    #[inline(always)]
    pub fn new([start, end]: Interval, cells: usize) -> Self {
        let width = (end - start) / cells as f32;
        Self { start, width, scale: width.recip(), cells }
    }

    /// With each cell cut into so many parts.
    #[inline(always)]
    pub fn finer(&self, parts: usize) -> Self {
        let width = self.width / parts as f32;
        Self { start: self.start, width, scale: width.recip(), cells: self.cells * parts }
    }

    /// The cell that holds d, or the nearest.
    #[inline(always)]
    pub fn cell(&self, d: f32) -> usize {
        // By way of `i32`, to which a float converts in fewer instructions.
        ((((d - self.start) * self.scale) as i32).max(0) as usize).min(self.cells - 1)
    }

    #[inline(always)]
    pub fn centre(&self, cell: usize) -> f32 {
        self.start + (cell as f32 + 0.5) * self.width
    }

    #[inline(always)]
    pub fn interval(&self, cell: usize, margin: f32) -> Interval {
        let (centre, radius) = (self.centre(cell), 0.5 * self.width + margin);
        [centre - radius, centre + radius]
    }

    #[inline(always)]
    pub fn meeting(&self, [low, high]: Interval) -> std::ops::Range<usize> {
        self.cell(low)..self.cell(high) + 1
    }
}

/// Cuts an interval into `count` equal steps, and gives those from `first` to `last`.
#[inline(always)]
pub(in crate::native) fn subinterval(
    [low, high]: Interval,
    count: usize,
    [first, last]: [usize; 2],
) -> Interval {
    [first, last + 1].map(|k| low + k as f32 * ((high - low) / count as f32))
}

#[inline(always)]
pub(in crate::native) fn is_polygon(sides: &Sides) -> bool {
    sides[0] > -0.5 * FAR
}

#[inline(always)]
pub(in crate::native) fn is_empty(&[low, high]: &Interval) -> bool {
    low > high
}

#[inline(always)]
pub(in crate::native) fn hull(x: Interval, y: Interval) -> Interval {
    [lesser(x[0], y[0]), greater(x[1], y[1])]
}

/// Unlike `f32::max` this is one instruction. No number here is NaN.
#[inline(always)]
pub(in crate::native) fn greater(x: f32, y: f32) -> f32 {
    if x > y { x } else { y }
}

#[inline(always)]
pub(in crate::native) fn lesser(x: f32, y: f32) -> f32 {
    if x < y { x } else { y }
}

/// The centre and the radius.
#[inline(always)]
pub(in crate::native) fn centred([low, high]: Interval) -> [f32; 2] {
    [0.5 * (high + low), 0.5 * (high - low)]
}
