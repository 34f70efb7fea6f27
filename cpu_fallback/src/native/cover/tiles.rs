//! A lower bound on τ over a *tile*: a box of values of b, c, d and e, at one embedding.
//!
//! Take any five points z. Rouché's theorem puts a root of every quintic of the tile in a small
//! disc about some of them, and these roots bound τ from below. The bound holds whatever the points
//! are, and is good when they are near the roots at the tile's centre. It is linear in d and e, so
//! one set of points gives a closer bound on each *part* of a tile.
//!
//! Proof: "The bound on a tile" in docs/proofs.md.

use martinet::native::tile::{MOST_STEPS, ROUNDING, SAFETY, SETTLED, START};

use super::complex::Complex;
use crate::simd::{Floats, MAX_LANES};

/// A box of values of b, c and d, with the box of values of e that is cut into tiles. Pairs are
/// real and imaginary parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub centres: [[f32; 2]; 3],
    pub radii: [[f32; 2]; 3],
    /// The least and the greatest value of each part of e.
    pub e_ranges: [[f32; 2]; 2],
}

impl Cell {
    /// A cell at a real embedding, from the centres and the radii of b, c and d.
    #[inline(always)]
    pub fn real(ranges: [[f32; 2]; 3], e_range: [f32; 2]) -> Self {
        Self {
            centres: ranges.map(|[centre, _]| [centre, 0.0]),
            radii: ranges.map(|[_, radius]| [radius, 0.0]),
            e_ranges: [e_range, [0.0; 2]],
        }
    }
}

/// How cells are cut. Pairs are for the real and the imaginary axis.
#[derive(Clone, Copy)]
pub(super) struct Cuts {
    pub tiles: [usize; 2],
    /// The parts of each cell along d, and of each tile along e.
    pub parts: [usize; 2],
    /// The parts of a cell reach so far into each other, as the cell does into its neighbours.
    pub margin: f32,
}

/// The bounds on the tiles of some cells.
#[derive(Default)]
pub(super) struct Tiles {
    /// The parts of a cell, and the parts of tiles in each of them.
    counts: [usize; 2],
    /// By group of [`MAX_LANES`] cells, part of the cell, part of a tile, and cell of the group.
    bounds: Vec<f32>,
}

impl Tiles {
    #[inline(always)]
    pub fn bound<F: Floats>(&mut self, cells: &[Cell], cuts: Cuts) {
        let Cuts { tiles: [columns, rows], parts: parts @ [across, up], margin } = cuts;
        self.counts = [across * up, across * up * columns * rows];
        let length = cells.len().next_multiple_of(MAX_LANES) * self.counts[0] * self.counts[1];
        self.bounds.resize(length, 0.0);
        for (chunk, cells) in cells.chunks(F::LANES).enumerate() {
            let mut lanes = [[0.0; MAX_LANES]; 16];
            for lane in 0..F::LANES {
                let cell = &cells[lane.min(cells.len() - 1)];
                let [[x0, x1], [y0, y1]] = cell.e_ranges;
                let radii = [(x1 - x0) / (2 * columns) as f32, (y1 - y0) / (2 * rows) as f32];
                let ([b, c, d], [b_radii, c_radii, d_radii]) = (cell.centres, cell.radii);
                let numbers = [b, c, d, [x0, y0], b_radii, c_radii, d_radii, radii];
                for (lanes, &number) in lanes.iter_mut().zip(numbers.as_flattened()) {
                    lanes[lane] = number;
                }
            }
            let mut pairs = [Complex::<F>::splat([0.0; 2]); 8];
            for k in 0..8 {
                pairs[k] = Complex(F::load(&lanes[2 * k]), F::load(&lanes[2 * k + 1]));
            }
            let [b, c, d, corner, radii @ ..] = pairs;
            let (e_radii, mut lengths) = (radii[3], [F::splat(0.0); 4]);
            for k in 0..4 {
                lengths[k] = radii[k].norm().sqrt();
            }
            let mut z = [b; 5];
            for i in 0..5 {
                z[i] = Complex::splat(START[i]);
            }
            let (start, shares) = (self.place(chunk * F::LANES), parts.map(|n| (n as f32).recip()));
            // The radii of a part, without the margin.
            let d_step = (radii[2] - Complex::splat([margin; 2])).scaled(Complex::splat(shares));
            let e_step = e_radii.scaled(Complex::splat(shares));
            for row in 0..rows {
                for k in 0..columns {
                    // Each tile is next to the one before, whose points it starts from.
                    let column = if row % 2 == 0 { k } else { columns - 1 - k };
                    let odd = Complex::<F>::splat([2 * column + 1, 2 * row + 1].map(|n| n as f32));
                    let e = corner + odd.scaled(e_radii);
                    improve(&mut z, &[b, c, d, e]);
                    let (centre, [by_d, by_e]) = lower_bound(&z, &[b, c, d, e], &radii, &lengths);
                    let least = centre
                        - by_d.dot_sizes(d_step + Complex::splat([margin; 2]))
                        - by_e.dot_sizes(e_step);
                    let (by_d, by_e) = (by_d.scaled(d_step), by_e.scaled(e_step));
                    let first = start + (row * up * columns + column) * across * MAX_LANES;
                    self.store(first, least, [by_d, by_e], cuts);
                }
            }
        }
    }

    /// Stores the bounds on the parts of a tile, from that on a part in its middle, and what the
    /// radius of a part adds along each axis of d and e.
    #[inline(always)]
    fn store<F: Floats>(&mut self, first: usize, least: F, steps: [Complex<F>; 2], cuts: Cuts) {
        let Cuts { tiles: [columns, _], parts: [across, up], .. } = cuts;
        let odd = |k: usize, count: usize| (2 * k as i32 + 1 - count as i32) as f32;
        for y in 0..up {
            for x in 0..across {
                let in_cell = steps[0].dot(Complex::splat([odd(x, across), odd(y, up)])) + least;
                let first = first + (y * across + x) * self.counts[1] * MAX_LANES;
                for y in 0..up {
                    let in_row = steps[1].1.mul_add(F::splat(odd(y, up)), in_cell);
                    let row = &mut self.bounds[first + y * columns * across * MAX_LANES..];
                    for x in 0..across {
                        let bound = steps[1].0.mul_add(F::splat(odd(x, across)), in_row);
                        bound.store(&mut row[x * MAX_LANES..]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn place(&self, cell: usize) -> usize {
        cell / MAX_LANES * MAX_LANES * self.counts[0] * self.counts[1] + cell % MAX_LANES
    }

    /// In one part of a cell, the bounds on the parts of its tiles. Both go row by row.
    #[inline(always)]
    pub fn of(&self, cell: usize, part: usize) -> impl Iterator<Item = f32> {
        let start = self.place(cell) + part * self.counts[1] * MAX_LANES;
        (0..self.counts[1]).map(move |tile| self.bounds[start + tile * MAX_LANES])
    }
}

/// Weierstrass' iteration. Every point stays finite.
#[inline(always)]
fn improve<F: Floats>(z: &mut [Complex<F>; 5], [b, c, d, e]: &[Complex<F>; 4]) {
    for i in 0..5 {
        z[i] = z[i] + Complex::splat(START[(2 * i + 1) % 5].map(|x| 0.01 * x));
    }
    for _ in 0..MOST_STEPS {
        let (slopes, mut largest) = (slopes(z), F::splat(0.0));
        for i in 0..5 {
            let x = z[i];
            let value = (((x * x + *b) * x + *c) * x + *d) * x + *e;
            let scale = F::splat(1.0) / (slopes[i].norm() + F::splat(1e-24));
            let step = (value * slopes[i].conjugate()).times(scale).clamped(0.25);
            // Adding and taking away leaves no tiny part, whose powers would be slow to work with.
            let coarse = Complex::splat([64.0; 2]);
            z[i] = (x - step).clamped(1.0) + coarse - coarse;
            largest = largest.max((z[i] - x).norm());
        }
        if (largest - F::splat(SETTLED * SETTLED)).positive_lanes() == 0 {
            break;
        }
    }
}

/// Z′ at each point, where Z has these points for its roots.
#[inline(always)]
fn slopes<F: Floats>(z: &[Complex<F>; 5]) -> [Complex<F>; 5] {
    let mut slopes = *z;
    for i in 0..5 {
        let x = z[i];
        slopes[i] = ((x - z[(i + 1) % 5]) * (x - z[(i + 2) % 5]))
            * ((x - z[(i + 3) % 5]) * (x - z[(i + 4) % 5]));
    }
    slopes
}

/// For the tile with the centres `g` and these radii, whose lengths are given too: the bound at
/// its central d and e, and what a unit along each axis of d and of e adds to it.
///
/// | Here | In the proof |
/// |---|---|
/// | `with_roots_z`, `m`, `lengths` | The coefficients of Z, M and H. |
/// | `distances`, `inverse` | dᵢⱼ, and the reciprocal of their product over j. |
/// | `radius`, `root_radius`, `linear_radius` | rᵢ, Rᵢ and Wᵢ. |
/// | `others`, `mean` | k and μ. |
/// | `gradient` | The term with the λᵢ, as a linear form in the coefficients of g − g₀. |
#[inline(always)]
fn lower_bound<F: Floats>(
    z: &[Complex<F>; 5],
    g: &[Complex<F>; 4],
    radii: &[Complex<F>; 4],
    lengths: &[F; 4],
) -> (F, [Complex<F>; 2]) {
    let (zero, one) = (F::splat(0.0), F::splat(1.0));
    let origin = Complex(zero, zero);

    // M bounds the coefficients of g − Z over the tile, from that of x⁴ down.
    let mut with_roots_z = [origin; 5];
    for (i, &root) in z.iter().enumerate() {
        for k in (1..=i).rev() {
            with_roots_z[k] = with_roots_z[k] - with_roots_z[k - 1] * root;
        }
        with_roots_z[0] = with_roots_z[0] - root;
    }
    let mut m = [zero; 5];
    for k in 0..5 {
        let difference = if k == 0 { with_roots_z[0] } else { with_roots_z[k] - g[k - 1] };
        m[k] = difference.dot_sizes(Complex(one, one))
            + F::splat(ROUNDING * [5.0, 10.0, 10.0, 5.0, 1.0][k]);
    }
    for k in 0..4 {
        m[k + 1] = m[k + 1] + lengths[k];
    }

    // Entry k of point i is its distance to point i + k + 1.
    let mut distances = [[zero; 4]; 5];
    for i in 0..5 {
        for k in 0..2 {
            let j = (i + k + 1) % 5;
            distances[i][k] = (z[i] - z[j]).norm().sqrt();
            distances[j][3 - k] = distances[i][k];
        }
    }

    // A point is isolated if Rouché's theorem puts one root in a disc about it.
    let (mut isolated, mut errors, mut sizes, mut inverses) =
        ([zero; 5], [zero; 5], [zero; 5], [zero; 5]);
    let (mut sum, mut squares, mut others, mut largest) = (origin, zero, F::splat(5.0), zero);
    for i in 0..5 {
        let ([s, t, u, v], size) = (distances[i], z[i].norm().sqrt());
        let product = (s * t * (u * v)).max(F::splat(1e-12));
        let inverse = one / product;
        let reciprocals = (s * t).mul_add(u + v, u * v * (s + t)).max(F::splat(1e-12)) * inverse;
        let first = majorant(&m, size) * inverse;
        let growth = first.mul_add(reciprocals, m[3] * inverse).min(one);
        let radius = (first * growth.mul_add(growth.mul_add(F::splat(12.0), one), F::splat(1.01)))
            .min(F::splat(0.49) * s.min(t).min(u.min(v)))
            .min(one / reciprocals);
        let root_radius = F::splat(SAFETY) * majorant(&m, size + radius)
            / ((s - radius) * (t - radius) * ((u - radius) * (v - radius)));
        let room = radius - root_radius;
        isolated[i] = room.if_positive(one, zero);
        let linear_radius = (lengths[0].mul_add(size, lengths[1]))
            .mul_add(size, lengths[2])
            .mul_add(size, lengths[3])
            * inverse;
        errors[i] = room.if_positive(root_radius - linear_radius, zero);
        inverses[i] = room.if_positive(inverse, zero);
        sizes[i] = size;
        largest = largest.max(size);
        sum = sum + z[i].times(isolated[i]);
        squares = (size * size).mul_add(isolated[i], squares);
        others = others - isolated[i];
    }

    // The other roots are least when they are equal, and the five add up to zero.
    let per_other = others.if_positive(one / others.max(one), zero);
    let (mean, slopes) = (sum.times(per_other), slopes(z));
    let (mut gradient, mut loss, mean_size) = ([origin; 4], zero, mean.norm().sqrt());
    for i in 0..5 {
        let mut term = ((z[i] + mean) * slopes[i]).conjugate().times(inverses[i] * inverses[i]);
        for k in (0..4).rev() {
            (gradient[k], term) = (gradient[k] + term, term * z[i]);
        }
        loss = (sizes[i] + mean_size).mul_add(errors[i], loss);
    }
    for k in 0..2 {
        loss = loss + gradient[k].dot_sizes(radii[k]);
    }
    let bound = sum.norm().mul_add(per_other, squares) * F::splat(1.0 - 1e-5)
        - F::splat(2.0 * SAFETY) * loss;
    let factor = (one - largest).if_positive(F::splat(-2.0), zero);
    let by_change = [gradient[2].conjugate().times(factor), gradient[3].conjugate().times(factor)];
    ((one - largest).if_positive(bound, zero), by_change)
}

#[inline(always)]
fn majorant<F: Floats>(m: &[F; 5], t: F) -> F {
    m[0].mul_add(t, m[1]).mul_add(t, m[2]).mul_add(t, m[3]).mul_add(t, m[4])
}
