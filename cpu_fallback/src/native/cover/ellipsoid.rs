//! The cover of a family over an imaginary field, which needs no roots. With b and c fixed, one of
//! the [inequalities](super::inequalities) confines d to a disc. The other confines (d, e) to an
//! ellipsoid, so that e lies in a disc that moves with d.
//!
//! Proof: "The covers of small families" in docs/proofs.md.

use martinet::native::{Family, SLABS};
use num_complex::Complex64;

use super::inequalities::{INEQUALITIES, forms};
use super::polygons::{Cover, Directions, EMPTY, Rectangle, Sides, greater, lesser};
use crate::simd::Floats;

/// The points x with `weight`·|x − `centre`|² ≤ `rest`.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Disc {
    pub centre: [f32; 2],
    pub weight: f32,
    pub rest: f32,
}

impl Disc {
    /// What is left of `rest` at a point that may first move by `reach`.
    #[inline(always)]
    fn left(&self, [x, y]: [f32; 2], reach: f32) -> f32 {
        let (x, y) = (x - self.centre[0], y - self.centre[1]);
        let square = x * x + y * y;
        let nearer = greater(square.sqrt() - reach, 0.0);
        self.rest - self.weight * if reach == 0.0 { square } else { nearer * nearer }
    }
}

/// What the two inequalities leave of a family over an imaginary field.
#[derive(Default)]
pub struct Ellipsoid {
    /// The values of d that each inequality allows. What the second leaves is the square of the
    /// radius of e.
    pub d_discs: [Disc; 2],
    /// The centre of e at d = 0, and its factor of d.
    pub e_centre: [[f32; 2]; 2],
    /// Holds the family's values of d that lie in both discs. If there are none, a side may end
    /// before it begins.
    pub rectangle: [[f32; 2]; 2],
}

#[derive(Default)]
pub(super) struct EllipsoidCover {
    directions: Directions,
    unit_disc: Sides,
    d_margin: f32,
    ellipsoid: Ellipsoid,
}

/// The lower half of the form in 1, d and e that is the left side of inequality I.
#[inline(always)]
fn hermitian_form<const I: usize>(b_and_c: [Complex64; 2]) -> [[Complex64; 3]; 3] {
    let mut form = [[Complex64::ZERO; 3]; 3];
    for row in &forms(INEQUALITIES[I], b_and_c)[..INEQUALITIES[I].len()] {
        for j in 0..I + 2 {
            form[j][j].re += row[j].norm_sqr();
            for k in 0..j {
                form[j][k] += row[j].conj() * row[k];
            }
        }
    }
    form
}

impl Ellipsoid {
    /// For a slice with this margin of d.
    #[inline(always)]
    pub fn of(family: &Family, d_margin: f32) -> Self {
        let [b, c, ..] = family.scaled.map(|[x, y]| Complex64::new(x.into(), y.into()));
        let single = |z: Complex64| [z.re as f32, z.im as f32];
        let mut this = Self { rectangle: family.d_ranges, ..Self::default() };
        let all = [hermitian_form::<0>([b, c]), hermitian_form::<1>([b, c])];
        for (i, mut form) in all.into_iter().enumerate() {
            // Its squares are completed from e down.
            let bound = 1.0 + 1.5 * f64::from(d_margin) * form[1][1].re.sqrt();
            let scale = if i == 0 { 1.0 } else { form[2][2].re.recip() };
            for (j, k) in [(0, 0), (1, 0), (1, 1)] {
                form[j][k] -= form[2][j].conj() * form[2][k] * scale;
            }
            let weight = form[1][1].re;
            let rest = bound * bound - form[0][0].re + form[1][0].norm_sqr() / weight;
            if rest < 0.0 {
                return Self { rectangle: [EMPTY; 2], ..this };
            }
            let (centre, radius) = (single(-form[1][0] / weight), (rest / weight).sqrt() as f32);
            let [weight, rest] = [weight, rest].map(|x| (x * scale) as f32);
            this.d_discs[i] = Disc { centre, weight, rest };
            this.e_centre = [0, 1].map(|k| single(-form[2][k] * scale));
            for ([low, high], centre) in this.rectangle.iter_mut().zip(centre) {
                (*low, *high) = (greater(*low, centre - radius), lesser(*high, centre + radius));
            }
        }
        this
    }
}

impl EllipsoidCover {
    pub fn new(directions: Directions, unit_disc: Sides, d_margin: f32) -> Self {
        Self { directions, unit_disc, d_margin, ..Self::default() }
    }

    #[inline(always)]
    pub fn take(&mut self, family: &Family) {
        self.ellipsoid = Ellipsoid::of(family, self.d_margin);
    }

    /// The centre and the radius of a disc that holds e for each d within `reach`, if any has one.
    #[inline(always)]
    pub fn e_disc(&self, d @ [x, y]: [f32; 2], reach: f32) -> Option<([f32; 2], f32)> {
        let Ellipsoid { d_discs: [first, second], e_centre: [[u, v], [s, t]], .. } = self.ellipsoid;
        let (first, square) = (first.left(d, reach), second.left(d, reach));
        (lesser(first, square) >= 0.0).then(|| {
            let moved = if reach == 0.0 { 0.0 } else { reach * (s * s + t * t).sqrt() };
            ([u + (s * x - t * y), v + (s * y + t * x)], square.sqrt() + moved)
        })
    }

    /// The polygon around a disc.
    #[inline(always)]
    pub fn around(&self, ([x, y], radius): ([f32; 2], f32)) -> Sides {
        let (mut sides, [by_x, by_y]) = (self.unit_disc, &self.directions.0);
        for k in 0..2 * SLABS {
            sides[k] = sides[k] * radius + (by_x[k] * x + by_y[k] * y);
        }
        sides
    }
}

impl Cover for EllipsoidCover {
    #[inline(always)]
    fn rectangle(&self) -> Rectangle {
        self.ellipsoid.rectangle
    }

    #[inline(always)]
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides> {
        Some(self.around(self.e_disc(d, 0.0)?))
    }
}
