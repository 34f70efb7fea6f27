//! The conditions on a4 as bands in the plane of a tuple, in single precision with a proved margin.
//!
//! `cuda/getdecics/tuples.cu` builds the same bands on a GPU. The two need not agree to the bit: a point
//! inside every band by the margin is in the region, one outside a band by the margin is not,
//! and [`Thresholds::admits_a4`] decides the rest.

use super::expansion::Expansion;
use super::family::Family;
use super::thresholds::{Thresholds, power_sums};
use crate::lattice::quadratic_form;
use crate::{Element, Lattice, QuadraticField, Quintic};

/// The condition |F| ≤ `bound`, where F = xx·X² + xy·XY + yy·Y² + x·X + y·Y + `constant`.
///
/// It is scaled so that, on the tuple's box, `bound` and the absolute values of the six terms
/// add up to at most 1. The coefficient of the highest power of X is positive.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the fields are the coefficients named above")]
pub struct Band {
    pub xx: f32,
    pub xy: f32,
    pub yy: f32,
    pub x: f32,
    pub y: f32,
    pub constant: f32,
    pub bound: f32,
}

impl Band {
    /// Twice what building a band and solving it for X can change F by: under 64 roundings of
    /// 2⁻²⁴, with square roots and quotients as inexact as OpenCL allows.
    pub const MARGIN: f32 = 1.0 / (1 << 17) as f32;
}

/// The region of one tuple.
#[derive(Clone, Debug, Default)]
pub struct Bands {
    /// The least and greatest step from `Family::a4_origin` along e1, under 2¹⁷.
    pub columns: [i32; 2],
    /// The same along e2.
    pub rows: [i32; 2],
    strips: [Band; 8],
    strip_count: usize,
    conics: [Band; 5],
    conic_count: usize,
    /// The least and greatest X of the box, and the same for Y.
    box_ranges: [[f32; 2]; 2],
    /// Bounds on |X| + 1 and |Y| + 1 in the box.
    extent: [f32; 2],
    expansion: Expansion,
}

impl Bands {
    /// The bands with linear F.
    #[inline]
    pub fn strips(&self) -> &[Band] {
        &self.strips[..self.strip_count]
    }

    /// The bands with quadratic F.
    #[inline]
    pub fn conics(&self) -> &[Band] {
        &self.conics[..self.conic_count]
    }

    /// Describes the tuple of `family` with this a3. Returns false if its box is empty.
    #[inline(always)]
    pub fn describe(
        &mut self,
        field: QuadraticField,
        lattice: &Lattice,
        family: &Family,
        a3: Element,
    ) -> bool {
        let Family { a1, a2, a5, ref thresholds, .. } = *family;
        let p: [Element; 4] = power_sums(field, &Quintic([a1, a2, a3, Element::ZERO, a5]));
        if !self.enclose(lattice, family, p[3]) {
            return false;
        }
        (self.strip_count, self.conic_count) = (0, 0);
        let basis = lattice.basis;

        // ‖p4‖² with p4 = p[3] − 4·a4.
        self.conic(
            lattice.length_form.map(|c| 16.0 * c),
            basis.map(|e| (-8 * field.inner_product(p[3], e)) as f32),
            field.length_squared(p[3]) as f32,
            thresholds.p4_length as f32,
        );
        let sizes = thresholds.a4_size.map(|size| size as f32 / Thresholds::UNIT as f32);
        if field.is_real() {
            self.strip(lattice.embeddings[0], 0.0, sizes[0]);
            self.strip(lattice.embeddings[1], 0.0, sizes[1]);
        } else {
            self.conic(lattice.length_form, [0.0; 2], 0.0, 2.0 * sizes[0] * sizes[0]);
        }

        // Beside its tangent, p8 has the term 4·a4², and p9 the term −9·a1·a4².
        for (k, tangent) in (4..).zip(self.expansion.tangents(field, lattice, family, a3)) {
            let linear = tangent.slopes.map(|slope| slope as f32);
            let (constant, bound) = (tangent.value as f32, thresholds.power_sums[k - 3] as f32);
            if k == 8 {
                self.conic(lattice.square_form.map(|c| 4.0 * c), linear, constant, bound);
            } else if k == 9 && a1 != Element::ZERO {
                let form = quadratic_form(basis, |x, y| {
                    field.trace(field.mul(a1 * -9, field.mul(x, y))) as f32
                });
                self.conic(form, linear, constant, bound);
            } else {
                self.strip(linear, constant, bound);
            }
        }

        let conjugate = field.conjugate(a5);
        let gradient = basis.map(|e| field.trace(field.mul(conjugate, e)) as f32);
        self.strip(gradient, 0.0, thresholds.inverse_sum as f32);
        let constant = -2.0 * field.norm(a5) as f32 * field.trace(field.mul(a3, conjugate)) as f32;
        self.conic(family.inverse_square_form, [0.0; 2], constant, family.inverse_square_bound);
        true
    }

    /// After [`Self::describe`] has returned true, describes the same tuple for another class of
    /// a4, given by its `Family::origin`. Returns false if the box has no point of that class.
    #[inline(always)]
    pub fn move_origin(&mut self, origin: [f32; 2]) -> bool {
        let mut sides = [[0; 2]; 2];
        for (i, [low, high]) in self.box_ranges.into_iter().enumerate() {
            sides[i] = [(low - origin[i]).ceil() as i32, (high - origin[i]).floor() as i32];
        }
        [self.columns, self.rows] = sides;
        sides.iter().all(|[low, high]| low <= high)
    }

    /// Finds a box around the points that meet the conditions on ‖p4‖ and |a4|.
    #[inline(always)]
    fn enclose(&mut self, lattice: &Lattice, family: &Family, p4: Element) -> bool {
        let centre = lattice.scaled_coordinates(p4);
        for i in 0..2 {
            let centre = centre[i] as f32 * lattice.inverse_determinant / 4.0;
            let slack = (centre.abs() + 1.0) * Band::MARGIN;
            let low = (centre - family.p4_reach[i]).max(-family.size_reach[i]) - slack;
            let high = (centre + family.p4_reach[i]).min(family.size_reach[i]) + slack;
            self.box_ranges[i] = [low, high];
            self.extent[i] = low.abs().max(high.abs()) + 1.0;
        }
        self.move_origin(family.origin)
    }

    /// Adds a linear band, unless the whole box is inside it.
    #[inline(always)]
    fn strip(&mut self, [x, y]: [f32; 2], constant: f32, bound: f32) {
        let [width, height] = self.extent;
        let terms = x.abs() * width + y.abs() * height + constant.abs();
        if terms * (1.0 + Band::MARGIN) > bound {
            let scale = (1.0 / (terms + bound)).copysign(x);
            self.strips[self.strip_count] = Band {
                x: (x * scale).max(NEGLIGIBLE),
                y: y * scale,
                constant: constant * scale,
                bound: bound * scale.abs(),
                ..Band::default()
            };
            self.strip_count += 1;
        }
    }

    /// Adds a quadratic band, unless the whole box is inside it.
    #[inline(always)]
    fn conic(&mut self, [xx, xy, yy]: [f32; 3], [x, y]: [f32; 2], constant: f32, bound: f32) {
        let [width, height] = self.extent;
        let terms = (xx.abs() * width + xy.abs() * height + x.abs()) * width
            + (yy.abs() * height + y.abs()) * height
            + constant.abs();
        if terms * (1.0 + Band::MARGIN) > bound {
            let scale = (1.0 / (terms + bound)).copysign(xx);
            self.conics[self.conic_count] = Band {
                xx: (xx * scale).max(NEGLIGIBLE),
                xy: xy * scale,
                yy: yy * scale,
                x: x * scale,
                y: y * scale,
                constant: constant * scale,
                bound: bound * scale.abs(),
            };
            self.conic_count += 1;
        }
    }
}

/// Stands in for a leading coefficient of zero. With |X| < 2¹⁷ it changes F by under 2⁻²⁴.
const NEGLIGIBLE: f32 = 1.0 / (1_u64 << 58) as f32;
