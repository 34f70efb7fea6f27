//! What a cover needs to know of a slice, in single precision.
//!
//! Proof: "From a cover to lattice points" in docs/proofs.md.

use bytemuck::{Pod, Zeroable};

use crate::native::bounds::Bounds;
use crate::native::congruences::{Congruences, narrow};
use crate::native::embedding::LinearMap;
use crate::native::limits::MAX_CONGRUENCES;
use crate::{Element, QuadraticField};

/// The part of a plane that is searched is a polygon, the intersection of this many *slabs*. A slab
/// is the strip between two parallel lines.
pub const SLABS: usize = 8;

/// The first slab bounds x, and slab k bounds y + `SLOPES[k]`·x.
pub const SLOPES: [f32; SLABS] = [0.0, 2.5, 1.0, 0.4375, 0.0, -0.4375, -1.0, -2.5];

/// The relative error of 33 operations in single precision. The proof needs 27.
const ROUNDING: f64 = 2e-6;

/// More than the width of the values of a coordinate of d in the region, which is 2·0.1125.
const D_WIDTH: f64 = 0.25;

/// The same for e, where it is 2·0.0179.
const E_WIDTH: f64 = 0.05;

/// More steps along a basis vector than lead from zero to the origin of a coset: half a step to the
/// anchor, and half a step for the lift at each prime.
const STEPS_TO_COSET: f64 = 4.0;
const _: () = assert!((1 + MAX_CONGRUENCES) as f64 / 2.0 < STEPS_TO_COSET);

/// The lattices of a4 and a5 in the scaled coordinates d and e, with the margins for rounding.
///
/// The scaled d and e are pairs: the two embeddings, or the real and the imaginary part. A matrix
/// holds the images of two coordinate vectors, and an element of K is its coordinates (u, v).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Geometry {
    /// 1 if K is real, else 0.
    pub is_real: u32,
    /// The number of primes with congruences.
    pub primes: u32,
    /// A reduced basis of the lattice of a4.
    pub a4_basis: [[i32; 2]; 2],
    /// The basis e1, e2 of the lattice of a5. A plane is its origin plus all x·e1 + y·e2.
    pub a5_basis: [[i32; 2]; 2],
    /// From a change in a4 to the change in d.
    pub d_by_a4: [[f32; 2]; 2],
    /// From a change in d to the coordinates of that in a4, in its basis.
    pub steps_by_d: [[f32; 2]; 2],
    /// From a change in a4 to the change in e.
    pub e_by_a4: [[f32; 2]; 2],
    /// From a change in a5 to the change in e.
    pub e_by_a5: [[f32; 2]; 2],
    /// From a change in e to the change in what each slab bounds.
    pub slabs_by_e: [[f32; SLABS]; 2],
    /// More than rounding can move a coordinate of d.
    pub d_margin: f32,
    /// The same for e.
    pub e_margin: f32,
    /// More than rounding can move the side of each slab.
    pub slab_margins: [f32; SLABS],
    /// The number of points of the lattice of a4 in a unit of area of d.
    pub a4_density: f32,
    /// The same for a5 and e.
    pub a5_density: f32,
}

impl Geometry {
    /// What each slab bounds on the unit disc.
    pub fn slab_lengths(&self) -> [f32; SLABS] {
        let [by_x, by_y] = self.slabs_by_e;
        std::array::from_fn(|k| (by_x[k] * by_x[k] + by_y[k] * by_y[k]).sqrt())
    }

    /// At each real embedding, what a column and a row of a plane add to e.
    pub fn e_by_step(&self) -> [[f32; 2]; 2] {
        let [by_u, by_v] = self.e_by_a5.map(|image| image.map(f64::from));
        let image = |i: usize, [u, v]: [i32; 2]| f64::from(u) * by_u[i] + f64::from(v) * by_v[i];
        [0, 1].map(|i| self.a5_basis.map(|step| image(i, step) as f32))
    }

    pub(in crate::native) fn new(
        field: QuadraticField,
        bounds: &Bounds,
        congruences: &Congruences,
        a1: Element,
    ) -> Self {
        let [.., d_by_a4, e_by_a5] = bounds.of_change;
        let [.., a4_basis, a5_basis] = congruences.lattices.map(|lattice| lattice.basis);
        let a1_times = [a1, field.mul(a1, Element::new(0, 1))];
        let e_by_a4 = e_by_a5.in_basis(a1_times).scaled(-0.2);
        let (d_basis, e_basis) = (d_by_a4.in_basis(a4_basis), e_by_a5.in_basis(a5_basis));
        let size = |map: LinearMap| map.0.as_flattened().iter().map(|x| x.abs()).sum::<f64>();
        let density = |LinearMap([[a, b], [c, d]])| (a * d - b * c).abs().recip() as f32;

        // No term or sum on the way to d or e is larger than these, the proof's A₄ and A₅. A change
        // in a4 moves e by up to `shift` times as much as d, in two terms.
        let d_reach = D_WIDTH + STEPS_TO_COSET * size(d_basis);
        let shift = size(LinearMap([e_by_a4.0[0], [0.0; 2]])) / d_by_a4.0[0][0];
        let e_reach = E_WIDTH + STEPS_TO_COSET * size(e_basis) + 2.0 * shift * d_reach;
        let slabs_by_e = e_basis.inverse().0.map(|[x, y]| {
            std::array::from_fn(|k| (if k == 0 { x } else { y + f64::from(SLOPES[k]) * x }) as f32)
        });
        let steps = size(e_basis.inverse());
        Self {
            is_real: bounds.is_real.into(),
            primes: congruences.len() as u32,
            a4_basis: a4_basis.map(narrow),
            a5_basis: a5_basis.map(narrow),
            d_by_a4: d_by_a4.single(),
            steps_by_d: d_basis.inverse().single(),
            e_by_a4: e_by_a4.single(),
            e_by_a5: e_by_a5.single(),
            slabs_by_e,
            d_margin: (ROUNDING * d_reach) as f32,
            e_margin: (ROUNDING * e_reach) as f32,
            slab_margins: SLOPES
                .map(|slope| (1.0 + slope.abs()) * (ROUNDING * e_reach * steps) as f32 + 1e-3),
            a4_density: density(d_basis),
            a5_density: density(e_basis),
        }
    }
}
