//! A family: the quintics that share a vector, a5 and a2. It is the record a back end works from.

use bytemuck::{Pod, Zeroable};

use super::lattice::quadratic_form;
use super::{Bound, Lattice, Region, Thresholds};
use crate::{Element, QuadraticField, Quintic};

/// The quintics with one a1, a2 and a5. Fixing a3 too gives a *tuple*, whose a4 lie in a plane
/// with the coordinates X and Y of [`Lattice`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Family {
    /// a1.
    pub a1: Element,
    /// a2.
    pub a2: Element,
    /// a5.
    pub a5: Element,
    /// The corner of a box of lattice points that holds every a3.
    pub a3_corner: Element,
    /// An a4 of the right class with |X| and |Y| about ½ at most. Lattice steps count from it.
    pub a4_origin: Element,
    /// The conditions on a3 and a4.
    pub thresholds: Thresholds,
    /// The index of the vector.
    pub vector: u64,
    /// The number of points of the box of a3 along e1 and along e2, each from 1 to 2¹⁵.
    pub a3_box: [u32; 2],
    /// X and Y of `a4_origin`.
    pub origin: [f32; 2],
    /// How far X and Y can be from the point at which p4 vanishes.
    pub(super) p4_reach: [f32; 2],
    /// How far X and Y can be from zero.
    pub(super) size_reach: [f32; 2],
    /// The coefficients of X², XY and Y² in s₋₂·b10².
    pub(super) inverse_square_form: [f32; 3],
    /// The greatest |s₋₂·b10²|.
    pub(super) inverse_square_bound: f32,
}

impl Family {
    /// The quintic whose a4 lies these steps along e1 and e2 from the origin.
    #[inline]
    pub fn quintic(&self, lattice: &Lattice, a3: Element, column: i32, row: i32) -> Quintic {
        let a4 = lattice.point(self.a4_origin, column.into(), row.into());
        Quintic([self.a1, self.a2, a3, a4, self.a5])
    }

    /// A bound on the number of points along e1 (for 0) or e2 (for 1) in the box of any tuple.
    pub fn longest_side(&self, axis: usize) -> i32 {
        // A box is widened at both ends by the margin of its centre, which is under 2¹⁸.
        2 * (self.p4_reach[axis].min(self.size_reach[axis]) as i32) + 8
    }

    /// Replaces `values` by every a3 of the family.
    #[inline(always)]
    pub fn list_a3(&self, field: QuadraticField, lattice: &Lattice, values: &mut Vec<Element>) {
        values.clear();
        for y in 0..self.a3_box[1] {
            for x in 0..self.a3_box[0] {
                let a3 = lattice.point(self.a3_corner, x.into(), y.into());
                if self.thresholds.admits_a3(field, [self.a1, self.a2, a3]) {
                    values.push(a3);
                }
            }
        }
    }
}

/// What the families with one a1 and one a5 share.
#[derive(Clone, Copy)]
pub(super) struct Stem {
    /// A family with nothing yet that depends on the vector or on a2.
    template: Family,
    /// How far X and Y of a3 can be from the point at which p3 vanishes, and from zero.
    p3_reach: [f64; 2],
    a3_reach: [f64; 2],
}

impl Stem {
    /// `None` if a5 is not in the region.
    fn new(bound: &Bound, lattice: &Lattice, a5: Element) -> Option<Self> {
        let field = bound.field;
        let thresholds = Thresholds::new(bound, a5)?;
        let size_reach = |sizes: [i64; 2]| {
            lattice.reach_of_sizes(
                field,
                sizes.map(|size| size as f64 / Thresholds::UNIT as f64),
            )
        };
        let single = |pair: [f64; 2]| pair.map(|x| x as f32);
        // s₋₂·b10² = Tr (a4·ā5)² − 2·b10·Tr (a3·ā5).
        let products = lattice.basis.map(|e| field.mul(e, field.conjugate(a5)));
        let trace_of_product = |x: Element, y: Element| {
            let traces = i128::from(field.trace(x)) * i128::from(field.trace(y));
            (traces + i128::from(field.discriminant()) * i128::from(x.v) * i128::from(y.v)) as f32
                / 2.0
        };
        Some(Self {
            template: Family {
                a1: bound.a1,
                a5,
                thresholds,
                p4_reach: single(lattice.reach_of_length(thresholds.p4_length as f64 / 16.0)),
                size_reach: single(size_reach(thresholds.a4_size)),
                inverse_square_form: quadratic_form(products, trace_of_product),
                inverse_square_bound: thresholds.inverse_square_bound() as f32,
                ..Family::zeroed()
            },
            p3_reach: lattice.reach_of_length(thresholds.p3_length as f64 / 9.0),
            a3_reach: size_reach(thresholds.a3_size),
        })
    }

    /// The family with this a2, unless its box of a3 is empty. `origins` are the a3 and a4 of
    /// the vector that are nearest to zero.
    #[inline]
    pub(super) fn family(
        &self,
        region: &Region,
        vector: usize,
        a2: Element,
        origins: [Element; 2],
    ) -> Option<Family> {
        let (field, lattice, a1) = (region.unit().field, region.lattice(), self.template.a1);
        // p3 = 3·a1·a2 − a1³ − 3·a3.
        let centre = lattice.coordinates(field.mul(a1, a2 * 3 - field.mul(a1, a1)));
        let offset = lattice.coordinates(origins[0]);
        let side = |i: usize| {
            let low = (centre[i] / 3.0 - self.p3_reach[i]).max(-self.a3_reach[i]);
            let high = (centre[i] / 3.0 + self.p3_reach[i]).min(self.a3_reach[i]);
            (
                (low - offset[i]).ceil() as i64,
                (high - offset[i]).floor() as i64,
            )
        };
        let ((left, right), (bottom, top)) = (side(0), side(1));
        (left <= right && bottom <= top).then(|| Family {
            a2,
            vector: vector as u64,
            a3_corner: lattice.point(origins[0], left, bottom),
            a3_box: [right - left, top - bottom].map(|steps| steps as u32 + 1),
            a4_origin: origins[1],
            origin: lattice.coordinates(origins[1]).map(|x| x as f32),
            ..self.template
        })
    }
}

/// The stems last computed. In sparse units the same a5 recur from vector to vector, and Pohst's
/// bounds would cost as much as the search.
pub(super) struct Stems {
    /// By a hash of a1 and a5, one more than an index into `stems`.
    places: Vec<u16>,
    stems: Vec<([Element; 2], Option<Stem>)>,
}

impl Default for Stems {
    fn default() -> Self {
        Self {
            places: vec![0; 1 << Self::BITS],
            stems: Vec::new(),
        }
    }
}

impl Stems {
    const BITS: u32 = 10;

    #[inline]
    pub(super) fn get(&mut self, region: &Region, vector: usize, a5: Element) -> Option<&Stem> {
        let key = [region.unit().vectors[vector][0], a5];
        let mix = |hash: u64, x: i64| (hash ^ x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = [key[0].u, key[0].v, a5.u, a5.v].into_iter().fold(0, mix);
        let place = &mut self.places[(hash >> (64 - Self::BITS)) as usize];
        let compute = || (key, Stem::new(region.bound(vector), region.lattice(), a5));
        if *place == 0 {
            self.stems.push(compute());
            *place = self.stems.len() as u16;
        }
        let entry = &mut self.stems[usize::from(*place) - 1];
        if entry.0 != key {
            *entry = compute();
        }
        entry.1.as_ref()
    }
}
