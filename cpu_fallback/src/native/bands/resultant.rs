//! The points of a plane that the resultant bound leaves.
//!
//! Proof: "The resultant bound" in docs/proofs.md.

use martinet::native::bands::Resultant;
use martinet::native::{Family, Geometry};
use num_complex::Complex32;

use crate::native::columns::Columns;
use crate::native::sieve::plane_box::{PlaneBox, point};
use crate::native::sieve::planes::moved;
use crate::simd::{Floats, LANE_NUMBERS, MAX_LANES, Words};

/// A real and an imaginary part for each node of each half.
type AtNodes = [[[f32; Resultant::HALF]; 2]; 2];

pub(super) struct ResultantTest {
    geometry: Geometry,
    resultant: &'static Resultant,
    margin: f32,
    /// Whether every point is left. Real roots give τ itself, so the bound would show nothing.
    leaves_all: bool,
    nodes: AtNodes,
    /// The terms of g without d and e in the family, and without e in the plane, with their scale.
    of_family: AtNodes,
    of_plane: AtNodes,
    /// The e of the plane at the anchor's a5, likewise.
    e: [f32; 2],
    /// The values of a5, less the anchor's, that wait for the test.
    listed: Columns<f32, 2>,
}

impl ResultantTest {
    pub fn new(geometry: &Geometry, leaves_all: bool) -> Self {
        let resultant = Resultant::of(geometry);
        let nodes = resultant.nodes.map(|half| [0, 1].map(|i| half.map(|z| z[i])));
        let (of_family, of_plane, e, listed) = Default::default();
        let margin = resultant.margin(geometry);
        Self {
            geometry: *geometry,
            resultant,
            margin,
            leaves_all,
            nodes,
            of_family,
            of_plane,
            e,
            listed,
        }
    }

    /// A coefficient at the embedding of a half of the nodes.
    #[inline(always)]
    fn at(&self, half: usize, x: [f32; 2]) -> Complex32 {
        if self.geometry.is_real == 1 { x[half].into() } else { Complex32::new(x[0], x[1]) }
    }

    #[inline(always)]
    pub fn take_family(&mut self, family: &Family) {
        for half in 0..2 {
            let [b, c] = [0, 1].map(|k| self.at(half, family.scaled[k]));
            for k in 0..Resultant::HALF {
                let z = Complex32::new(self.nodes[half][0][k], self.nodes[half][1][k]);
                let value = ((z * z + b) * z + c) * (z * z) * self.resultant.scale;
                (self.of_family[half][0][k], self.of_family[half][1][k]) = (value.re, value.im);
            }
        }
    }

    #[inline(always)]
    pub fn take_plane(&mut self, family: &Family, a4: [i32; 2]) {
        let scaled =
            |k: usize, by_a4| moved(family.scaled[k], by_a4, a4).map(|x| x * self.resultant.scale);
        let (d, e) = (scaled(2, &self.geometry.d_by_a4), scaled(3, &self.geometry.e_by_a4));
        self.e = e;
        for half in 0..if self.leaves_all { 0 } else { 2 } {
            let (d, [x, y], [u, v]) = (self.at(half, d), &self.nodes[half], &self.of_family[half]);
            for k in 0..Resultant::HALF {
                self.of_plane[half][0][k] = u[k] + (d.re * x[k] - d.im * y[k]);
                self.of_plane[half][1][k] = v[k] + (d.re * y[k] + d.im * x[k]);
            }
        }
    }

    /// Lists the points of a vector of rows of the plane, and gives the number that wait.
    #[inline(always)]
    pub fn list_rows<F: Floats>(&mut self, plane: &PlaneBox, top: i32) -> usize {
        let (mut ends, columns) = ([[0; MAX_LANES]; 2], plane.columns::<F>(top));
        columns[0].store(&mut ends[0]);
        columns[1].store(&mut ends[1]);
        self.listed.make_room(plane.size[0] as usize * F::LANES);
        let (Columns { columns: coordinates, count }, step) =
            (&mut self.listed, self.geometry.a5_basis[0]);
        for (lane, y) in (top..plane.size[1]).take(F::LANES).enumerate() {
            let [first, end] = [ends[0][lane], ends[1][lane]].map(|x| x as i32);
            let (start, length) =
                (point(&self.geometry, plane.a5, [first, y]), (end - first).max(0));
            // Every coordinate is far under 2²⁴, and so exact.
            for x in (0..length).step_by(2 * F::LANES) {
                for i in 0..2 {
                    let (own, step) = (
                        &mut coordinates[i][*count + x as usize..][..2 * F::LANES],
                        step[i] as f32,
                    );
                    let values = F::load(&LANE_NUMBERS)
                        .mul_add(F::splat(step), F::splat(start[i] as f32 + x as f32 * step));
                    values.store(own);
                    (values + F::splat(step * F::LANES as f32)).store(&mut own[F::LANES..]);
                }
            }
            *count += length as usize;
        }
        *count
    }

    /// Tests the points that wait, and adds those that are left to a list.
    #[inline(always)]
    pub fn test<F: Floats>(&mut self, left: &mut Columns<u32, 2>) {
        let count = std::mem::take(&mut self.listed.count);
        for first in (0..count).step_by(2 * F::LANES) {
            let mut a5 = [[F::splat(0.0); 2]; 2];
            for j in 0..4 {
                a5[j / 2][j % 2] = F::load(&self.listed.columns[j % 2][first + j / 2 * F::LANES..]);
            }
            let beyond = match (self.leaves_all, self.geometry.is_real) {
                (true, _) => 0,
                (_, 0) => self.beyond::<F, false>(&a5),
                _ => self.beyond::<F, true>(&a5),
            };
            let kept = !beyond & u32::MAX >> (32 - (count - first).min(2 * F::LANES));
            for (j, a5) in a5.iter().enumerate() {
                let lanes = kept >> (j * F::LANES) & ((1 << F::LANES) - 1);
                left.push([a5[0].truncate(), a5[1].truncate()], lanes);
            }
        }
    }

    /// A bit for each point of two vectors that is proved to lie outside the region.
    #[inline(always)]
    fn beyond<F: Floats, const IS_REAL: bool>(&self, a5: &[[F; 2]; 2]) -> u32 {
        let (&Resultant { scale, limit, .. }, [by_u, by_v]) =
            (self.resultant, self.geometry.e_by_a5);
        let (zero, margin) = (F::splat(0.0), F::splat(-self.margin));
        let (mut e, mut products) = ([[zero; 2]; 2], [[F::splat(1.0); 2]; 2]);
        for (j, i) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let change =
                a5[j][0].mul_add(F::splat(by_u[i] * scale), a5[j][1] * F::splat(by_v[i] * scale));
            e[j][i] = F::splat(self.e[i]) + change;
        }
        for k in 0..Resultant::HALF {
            for (half, [x, y]) in self.of_plane.iter().enumerate() {
                for j in 0..2 {
                    let x = F::splat(x[k]) + e[j][if IS_REAL { half } else { 0 }];
                    let y = if IS_REAL { F::splat(y[k]) } else { F::splat(y[k]) + e[j][1] };
                    let factor = x.mul_add(x, y.mul_add(y, margin)).max(zero);
                    products[j][half] =
                        products[j][half].mul_add(factor, F::splat(-Resultant::TINY));
                }
            }
        }
        let mut beyond = 0;
        for (j, &[first, second]) in products.iter().enumerate() {
            let (product, most) = (first * second, F::splat(Resultant::TINY.recip()));
            let lanes = first.positive_lanes() & (product - F::splat(limit)).positive_lanes();
            beyond |= (lanes & (most - product).positive_lanes()) << (j * F::LANES);
        }
        beyond
    }
}
