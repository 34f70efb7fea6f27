//! An ideal of K as a lattice with a reduced basis, in which the coefficients of a quintic are
//! walked.

use bytemuck::{Pod, Zeroable};

use crate::quadratic::absolute_values;
use crate::{Element, Modulus, QuadraticField};

/// The modulus with a Gauss-reduced basis e1, e2. A row runs along the shortest vector e1, which
/// makes rows as long and as few as they can be. X and Y are the coordinates of X·e1 + Y·e2.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lattice {
    /// e1 and e2, with ‖e1‖ ≤ ‖e2‖ ≤ 2²⁴.
    pub basis: [Element; 2],
    /// The coefficients of X², XY and Y² in ‖X·e1 + Y·e2‖².
    pub(crate) length_form: [f32; 3],
    /// The same for Tr (X·e1 + Y·e2)².
    pub(crate) square_form: [f32; 3],
    /// In a real field, e1 and e2 under the first embedding, then under the second.
    pub(crate) embeddings: [[f32; 2]; 2],
    /// The reciprocal of the determinant of the basis.
    pub(crate) inverse_determinant: f32,
    padding: u32,
}

impl Lattice {
    /// The greatest ‖e2‖².
    const MAX_LENGTH: i128 = 1 << 48;

    /// `None` if the reduced basis is longer than 2²⁴.
    pub(crate) fn new(field: QuadraticField, modulus: Modulus) -> Option<Self> {
        // The Hermite basis has squared lengths up to 2⁸³, and reduction only shortens it.
        let inner = |x: Element, y: Element| {
            let traces = i128::from(field.trace(x)) * i128::from(field.trace(y));
            (traces + i128::from(field.discriminant().abs()) * i128::from(x.v) * i128::from(y.v))
                / 2
        };
        let [mut e1, mut e2] = modulus.basis();
        loop {
            let steps = (2 * inner(e1, e2) + inner(e1, e1)).div_euclid(2 * inner(e1, e1));
            e2 = e2 - e1 * steps as i64;
            if inner(e2, e2) >= inner(e1, e1) {
                break;
            }
            (e1, e2) = (e2, e1);
        }
        if inner(e2, e2) > Self::MAX_LENGTH {
            return None;
        }
        let embed = |i: usize, e: Element| {
            let root = (field.discriminant().abs() as f64).sqrt() * [1.0, -1.0][i];
            absolute_values(field, e)[i].copysign(field.trace(e) as f64 + root * e.v as f64) as f32
        };
        let basis = [e1, e2];
        Some(Self {
            basis,
            length_form: quadratic_form(basis, |x, y| field.inner_product(x, y) as f32),
            square_form: quadratic_form(basis, |x, y| field.trace(field.mul(x, y)) as f32),
            embeddings: [0, 1].map(|i| basis.map(|e| embed(i, e))),
            inverse_determinant: (1.0 / cross(e1, e2) as f64) as f32,
            padding: 0,
        })
    }

    /// `origin` + x·e1 + y·e2.
    #[inline]
    pub fn point(&self, origin: Element, x: i64, y: i64) -> Element {
        origin + self.basis[0] * x + self.basis[1] * y
    }

    /// X and Y of an element whose coordinates are under 2³², times the determinant.
    #[inline]
    pub(crate) fn scaled_coordinates(&self, z: Element) -> [i64; 2] {
        [cross(z, self.basis[1]), cross(self.basis[0], z)]
    }

    /// X and Y of an element whose coordinates are under 2³².
    #[inline]
    pub(crate) fn coordinates(&self, z: Element) -> [f64; 2] {
        let determinant = cross(self.basis[0], self.basis[1]) as f64;
        self.scaled_coordinates(z).map(|c| c as f64 / determinant)
    }

    /// The element congruent to z with |X| and |Y| at most ½, up to rounding.
    pub(crate) fn nearest_to_zero(&self, z: Element) -> Element {
        let [x, y] = self.coordinates(z).map(|c| -c.round() as i64);
        self.point(z, x, y)
    }

    /// Upper bounds on |X| and |Y| where ‖z‖² ≤ `length`.
    #[inline]
    pub(crate) fn reach_of_length(&self, length: f64) -> [f64; 2] {
        let [xx, xy, yy] = self.length_form.map(f64::from);
        let scale = length / (xx * yy - xy * xy / 4.0);
        [yy, xx].map(|other| (scale * other).sqrt() * SLACK)
    }

    /// Upper bounds on |X| and |Y| where |z|ᵢ ≤ `sizes[i]`.
    #[inline]
    pub(crate) fn reach_of_sizes(&self, field: QuadraticField, sizes: [f64; 2]) -> [f64; 2] {
        if !field.is_real() {
            return self.reach_of_length(2.0 * sizes[0] * sizes[0]);
        }
        let [first, second] = self.embeddings.map(|pair| pair.map(f64::from));
        let scale = SLACK / (first[0] * second[1] - first[1] * second[0]).abs();
        [1, 0].map(|other| (sizes[0] * second[other].abs() + sizes[1] * first[other].abs()) * scale)
    }
}

/// Covers the single-precision rounding of a reduced basis, whose determinant does not cancel.
const SLACK: f64 = 1.0 + 1e-5;

#[inline]
fn cross(x: Element, y: Element) -> i64 {
    x.u * y.v - x.v * y.u
}

/// The coefficients of X², XY and Y² in b(z, z), for z = X·e1 + Y·e2 and a symmetric bilinear b.
#[inline]
pub(crate) fn quadratic_form(
    [e1, e2]: [Element; 2],
    b: impl Fn(Element, Element) -> f32,
) -> [f32; 3] {
    [b(e1, e1), 2.0 * b(e1, e2), b(e2, e2)]
}
