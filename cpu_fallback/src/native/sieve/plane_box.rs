//! A box of lattice points of a plane, and the points of it that lie in the polygon of the cover.

use martinet::native::{Geometry, SLABS, SLOPES};

use crate::native::cover::polygons::{Sides, greater, lesser};
use crate::simd::{Floats, LANE_NUMBERS, MAX_LANES, Words};

/// A rectangle of points of a plane, counted from its corner.
#[derive(Clone)]
pub(in crate::native) struct PlaneBox {
    /// a4, and a5 at the corner, less the anchor's.
    pub a4: [i32; 2],
    pub a5: [i32; 2],
    sides: Sides,
    /// The steps from the origin of the plane to the corner.
    pub corner: [i32; 2],
    /// The number of columns and of rows.
    pub size: [i32; 2],
}

impl PlaneBox {
    /// From the origin of a plane and the sides of its polygon.
    #[inline(always)]
    pub fn new(
        geometry: &Geometry,
        a4: [i32; 2],
        origin: [i32; 2],
        sides: &Sides,
        corner: [i32; 2],
        size: [i32; 2],
    ) -> Self {
        let (mut sides, [x, y]) = (*sides, corner.map(|n| n as f32));
        for k in 0..SLABS {
            let value = if k == 0 { x } else { y + SLOPES[k] * x };
            sides[k] -= value;
            sides[SLABS + k] += value;
        }
        Self { a4, a5: point(geometry, origin, corner), sides, corner, size }
    }

    /// The one box that holds a polygon of the plane whose origin has the anchor's a5.
    #[inline(always)]
    pub fn around<F: Floats>(geometry: &Geometry, a4: [i32; 2], sides: &Sides) -> Self {
        let [[x, x_end], [y, y_end]] = ends::<F>(sides);
        let size = if x < x_end && y < y_end { [x_end - x, y_end - y] } else { [0; 2] };
        Self::new(geometry, a4, [0; 2], sides, [x, y], size)
    }

    #[inline(always)]
    pub fn holds(&self, [x, y]: [i32; 2]) -> bool {
        let mut holds = (x < self.size[0]) & (y < self.size[1]);
        for (k, slope) in SLOPES.iter().enumerate().skip(1) {
            let value = y as f32 + slope * x as f32;
            holds &= (value <= self.sides[k]) & (-value <= self.sides[SLABS + k]);
        }
        holds
    }

    /// In each row from `y` on, the first point of the polygon and the one after its last.
    #[inline(always)]
    pub fn columns<F: Floats>(&self, y: i32) -> [F::Words; 2] {
        self.strips::<F>(y, 1)
    }

    /// The same for strips of so many rows.
    #[inline(always)]
    pub fn strips<F: Floats>(&self, y: i32, height: i32) -> [F::Words; 2] {
        let y = F::load(&LANE_NUMBERS) * F::splat(height as f32) + F::splat(y as f32);
        let (width, above) = (F::splat(self.size[0] as f32), (height - 1) as f32);
        let (mut low, mut high) = (F::splat(0.0), width - F::splat(1.0));
        for k in [1, 2, 3, 5, 6, 7] {
            let (least, most) = (-self.sides[SLABS + k] - above, self.sides[k]);
            let (first, last) = if SLOPES[k] > 0.0 { (least, most) } else { (most, least) };
            low = low.max((F::splat(first) - y) * F::splat(SLOPES[k].recip()));
            high = high.min((F::splat(last) - y) * F::splat(SLOPES[k].recip()));
        }
        let high = (F::splat(self.size[1] as f32) - y)
            .if_positive(high.max(F::splat(-1.0)), F::splat(-1.0));
        [low.min(width).ceil(), high.floor() + F::Words::splat(1)]
    }

    /// Bit 8y + x is set if the polygon holds that point, in a box with no side above 8.
    #[inline(always)]
    pub fn points<F: Floats>(&self) -> u64 {
        let ([first, end], ones, mut rows) =
            (self.columns::<F>(0), F::Words::splat(u32::MAX), [0; MAX_LANES]);
        (ones << first).and_not(ones << end).store(&mut rows);
        u64::from_le_bytes(std::array::from_fn(|y| rows[y] as u8))
    }

    /// The rows that hold the points of the polygon among `width` columns from `x` on.
    #[inline(always)]
    pub fn rows(&self, x: i32, width: i32) -> [i32; 2] {
        let (mut low, mut high) = (0.0, (self.size[1] - 1) as f32);
        for (k, slope) in SLOPES.iter().enumerate().skip(1) {
            let [left, right] = [x, (x + width).min(self.size[0]) - 1].map(|x| slope * x as f32);
            low = greater(low, -self.sides[SLABS + k] - greater(left, right));
            high = lesser(high, self.sides[k] - lesser(left, right));
        }
        [low as i32, high as i32 + 1]
    }
}

/// The first column of a polygon and the one after its last, and the same for its rows.
#[inline(always)]
pub(super) fn ends<F: Floats>(sides: &Sides) -> [[i32; 2]; 2] {
    let mut ends = [0; 2 * SLABS];
    for k in (0..2 * SLABS).step_by(F::LANES) {
        F::load(&sides[k..]).floor().store(&mut ends[k..]);
    }
    [0, SLABS / 2].map(|k| [-(ends[SLABS + k] as i32), ends[k] as i32 + 1])
}

#[inline(always)]
pub(in crate::native) fn point(
    geometry: &Geometry,
    origin: [i32; 2],
    [x, y]: [i32; 2],
) -> [i32; 2] {
    let [e1, e2] = geometry.a5_basis;
    [origin[0] + x * e1[0] + y * e2[0], origin[1] + x * e1[1] + y * e2[1]]
}
