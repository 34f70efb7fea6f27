//! A family: the quintics that share a vector, a5 and a2. It is the record a back end works from.

use bytemuck::{Pod, Zeroable};

use super::thresholds::Thresholds;
use crate::{Element, Lattice, QuadraticField, Quintic};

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
