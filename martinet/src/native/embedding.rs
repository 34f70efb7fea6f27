//! K ⊗ R in floating point, scaled to the region, and the points of a lattice in a rectangle.

use crate::{Element, QuadraticField};

/// An element of K ⊗ R: its two embeddings if K is real, else its real and imaginary parts.
pub(super) type Point = [f64; 2];

/// The least and the greatest value of each coordinate of a [`Point`].
pub(super) type Rectangle = [[f64; 2]; 2];

/// A linear map of the plane, as the images of the two coordinate vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinearMap(pub [Point; 2]);

impl LinearMap {
    /// The map from the coordinates (u, v) of an element to its point.
    pub fn embedding(field: QuadraticField) -> Self {
        let half_trace = field.t() as f64 / 2.0;
        let half_root = (field.discriminant().abs() as f64).sqrt() / 2.0;
        Self(if field.is_real() {
            [[1.0, 1.0], [half_trace + half_root, half_trace - half_root]]
        } else {
            [[1.0, 0.0], [half_trace, half_root]]
        })
    }

    #[inline]
    pub fn apply(self, [x, y]: [f64; 2]) -> Point {
        [0, 1].map(|i| x * self.0[0][i] + y * self.0[1][i])
    }

    #[inline]
    pub fn of(self, z: Element) -> Point {
        self.apply([z.u as f64, z.v as f64])
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|point| point.map(|x| x * factor)))
    }

    /// The map from coordinates in this basis.
    pub fn in_basis(self, basis: [Element; 2]) -> Self {
        Self(basis.map(|z| self.of(z)))
    }

    pub fn inverse(self) -> Self {
        let [[a, b], [c, d]] = self.0;
        Self([[d, -b], [-c, a]]).scaled((a * d - b * c).recip())
    }

    pub fn single(self) -> [[f32; 2]; 2] {
        self.0.map(|point| point.map(|x| x as f32))
    }
}

/// Lists the points of a lattice's cosets that lie in rectangles, and perhaps a few that miss
/// them by under 10⁻⁶ of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct EmbeddedLattice {
    /// The reciprocals of the coordinates of the first basis vector, none of them infinite.
    reciprocals: Point,
    second: Point,
    inverse: LinearMap,
}

impl EmbeddedLattice {
    pub fn new(basis: LinearMap) -> Self {
        Self {
            reciprocals: basis.0[0].map(|x| x.recip().clamp(-1e30, 1e30)),
            second: basis.0[1],
            inverse: basis.inverse(),
        }
    }

    /// The coordinates of the lattice point nearest to `point`, coordinate by coordinate.
    #[inline]
    pub fn nearest(&self, point: Point) -> [i64; 2] {
        self.inverse.apply(point).map(|x| floor(x + 0.5))
    }

    /// Each y, with the values of x for which `origin` + x·e1 + y·e2 lies in the rectangle.
    #[inline]
    pub fn rows(
        &self,
        origin: Point,
        rectangle: Rectangle,
    ) -> impl Iterator<Item = (i64, std::ops::Range<i64>)> + use<> {
        let embedded = *self;
        // Wider by far more than rounding, which also keeps a row along an edge.
        let ends = [0, 1].map(|i| {
            let [low, high] = rectangle[i].map(|end| end - origin[i]);
            let margin = 1e-12 * (1.0 + origin[i].abs() + low.abs() + high.abs());
            [low - margin, high + margin]
        });
        let [first, second] =
            [0, 1].map(|i| ordered(ends[i].map(|x| x * embedded.inverse.0[i][1])));
        integers(first[0] + second[0], first[1] + second[1]).map(move |y| {
            let along = |i: usize| {
                let (start, scale) = (y as f64 * embedded.second[i], embedded.reciprocals[i]);
                ordered([(ends[i][0] - start) * scale, (ends[i][1] - start) * scale])
            };
            let [first, second] = [along(0), along(1)];
            (y, integers(first[0].max(second[0]), first[1].min(second[1])))
        })
    }
}

#[inline]
fn ordered([x, y]: [f64; 2]) -> [f64; 2] {
    if x < y { [x, y] } else { [y, x] }
}

#[inline]
fn integers(low: f64, high: f64) -> std::ops::Range<i64> {
    -floor(1e-6 - low)..floor(high + 1e-6) + 1
}

/// ⌊x⌋, held within ±10¹⁵. Unlike `f64::floor` it needs no call on any processor.
#[inline]
fn floor(x: f64) -> i64 {
    let whole = x.clamp(-1e15, 1e15) as i64;
    whole - i64::from(x < whole as f64)
}
