//! The ten complex values of an element of L, with bounds on their errors.
//!
//! Proof: "Shorter integers" in docs/proofs.md.

use std::array::from_fn;

use num_complex::Complex64 as Complex;

use crate::roots::{nearest_quintic, roots, values_of_w};
use crate::{Element, QuadraticField, Quintic};

/// 90 roundings. No value here is off by more than 40 of them, times the sum of its terms' sizes.
const ROUNDING: f64 = 1e-14;

/// An integer of L modulo those of K, over some denominator. From k = 1 on, entry 2k + j belongs to
/// αᵏ·wʲ. The first two entries are its trace down to K, modulo 5.
pub(super) type Coordinates = [i64; 10];

/// Five values above each embedding of K, less their mean. Each is given by the sum of its real
/// and imaginary parts, so that the square of the point's length is τ₁ + τ₂.
pub(super) type Point = [f64; 10];

pub(super) fn dot(x: &Point, y: &Point) -> f64 {
    let halves: [f64; 2] = from_fn(|i| (0..5).map(|k| x[2 * k + i] * y[2 * k + i]).sum());
    halves[0] + halves[1]
}

/// The length of a vector, from the points of the elements to which its coordinates belong.
#[derive(Default)]
pub(super) struct Form {
    points: [Point; 10],
    /// No value of such an element is off by more, even after the rounding of a sum of such terms.
    errors: [f64; 10],
}

impl Form {
    /// For an element x of a quintic field, where entry 5 + k belongs to the k-th power of u, which
    /// has these values. The squared length is the sum of |x|², or of |u·x²| if it `is_weighted`.
    pub fn of_quintic(roots: &[Complex; 5], radius: f64, is_weighted: bool) -> Self {
        let mut this = Self::default();
        for (i, root) in roots.iter().enumerate() {
            let size = root.norm_sqr().sqrt();
            let weight = if is_weighted { size.sqrt() } else { 1.0 };
            // The error of the weight, and then that of each power times it.
            let mut error = if is_weighted { radius / weight } else { 0.0 } + ROUNDING * weight;
            let (mut value, mut reach) = (Complex::from(weight), weight);
            for k in 5..10 {
                this.points[k][2 * i..][..2].copy_from_slice(&[value.re, value.im]);
                this.errors[k] = this.errors[k].max(error);
                error = error * (size + radius) + reach * radius;
                (value, reach) = (value * root, reach * size);
            }
        }
        this
    }

    /// The point of x/`denominator`, and a bound on the length of its error.
    pub fn point(&self, x: &Coordinates, denominator: i64) -> (Point, f64) {
        let (mut point, mut error, scale) = ([0.0; 10], 0.0, (denominator as f64).recip());
        for (i, &c) in x.iter().enumerate().skip(2) {
            let c = c as f64 * scale;
            point = from_fn(|l| point[l] + c * self.points[i][l]);
            error += c.abs() * self.errors[i];
        }
        // Ten entries, each within √2 times the error of a value. Centring shortens an error.
        (point, 4.5 * error)
    }

    /// Bounds on √(τ₁ + τ₂) for x/`denominator`.
    pub fn length(&self, x: &Coordinates, denominator: i64) -> [f64; 2] {
        let (point, error) = self.point(x, denominator);
        let length = dot(&point, &point).sqrt();
        [(length - error).max(0.0), length + error]
    }
}

/// The embeddings of L.
pub(super) struct Embeddings {
    field: QuadraticField,
    /// The two values of w, and those of α above each, to within `radius`.
    w: [Complex; 2],
    roots: [[Complex; 5]; 2],
    radius: f64,
    pub form: Form,
}

impl Embeddings {
    /// `None` unless the roots of g were told apart, and are under 2¹².
    pub fn new(field: QuadraticField, g: &Quintic) -> Option<Self> {
        let w = values_of_w(field);
        let size_of_w = w[0].l1_norm() + 1.0;
        let first = enclosed_roots(g, w[0], size_of_w)?;
        let second = match field.is_real() {
            true => enclosed_roots(g, w[1], size_of_w)?,
            false => (first.0.map(|z| z.conj()), first.1),
        };
        let (roots, radius) = ([first.0, second.0], first.1.max(second.1));
        let largest = roots.as_flattened().iter().map(Complex::norm_sqr).fold(0.0, f64::max);
        let reach = largest.sqrt() + radius;
        let mut this = Self { field, w, roots, radius, form: Form::default() };
        let (mut powers, mut size) = (roots, 1.0);
        for k in 1..5 {
            let error = size * (k as f64 * radius + ROUNDING * reach);
            (this.form.errors[2 * k], this.form.errors[2 * k + 1]) = (error, error * size_of_w);
            for i in 0..2 {
                let mean = powers[i].iter().sum::<Complex>() / 5.0;
                for l in 0..5 {
                    let z = powers[i][l] - mean;
                    for (j, value) in [z, z * w[i]].into_iter().enumerate() {
                        this.form.points[2 * k + j][5 * i + l] = value.re + value.im;
                    }
                    powers[i][l] *= roots[i][l];
                }
            }
            size *= reach;
        }
        (reach < 4096.0).then_some(this)
    }

    /// The polynomial over K of the integer with these coordinates and this trace. `None` unless
    /// the errors are small enough to tell it, and then its coefficients are under 2²⁶.
    pub fn quintic(&self, x: &Coordinates, denominator: i64, trace: Element) -> Option<Quintic> {
        let scale = (denominator as f64).recip();
        let values = [0, 1].map(|i| {
            let value = |c: &[i64]| c[0] as f64 + c[1] as f64 * self.w[i];
            let at =
                |z| x[2..].rchunks(2).fold(Complex::ZERO, |sum, c| (sum + value(c) * scale) * z);
            let values = self.roots[i].map(at);
            let shift = (value(&[trace.u, trace.v]) - values.iter().sum::<Complex>()) / 5.0;
            values.map(|z| z + shift)
        });
        // No value is off by more than half the error of the point, but for its last roundings.
        let error = self.form.point(x, denominator).1 / 2.0;
        let size = |values: [Complex; 5]| -> f64 {
            values.iter().map(|z| 1.0 + z.norm_sqr().sqrt() + error).product()
        };
        let size = size(values[0]).max(size(values[1]));
        (size < f64::from(1 << 26) && (5.0 * error + 1e-12) * size < 0.2)
            .then(|| nearest_quintic(self.field, values))
    }

    /// The number of real embeddings. Roots are over four radii apart, so one that is within a
    /// radius of the real line is its own conjugate.
    pub fn real_places(&self) -> u32 {
        let is_real = |z: &&Complex| self.field.is_real() && z.im.abs() <= self.radius;
        self.roots.as_flattened().iter().filter(is_real).count() as u32
    }
}

/// The roots of g at an embedding of K, each within the given distance of a root of its own.
pub(super) fn enclosed_roots(
    g: &Quintic,
    w: Complex,
    size_of_w: f64,
) -> Option<([Complex; 5], f64)> {
    let tail = g.0.map(|a| a.u as f64 + a.v as f64 * w);
    let sizes = g.0.map(|Element { u, v }| u.abs() as f64 + v.abs() as f64 * size_of_w);
    let value = |z: Complex| tail.iter().fold(Complex::ONE, |sum, a| sum * z + a);
    let slope =
        |z: &[Complex; 5], i: usize| (1..5).map(|j| z[i] - z[(i + j) % 5]).product::<Complex>();
    let z = roots(tail);
    let z: [Complex; 5] = from_fn(|i| z[i] - value(z[i]) / slope(&z, i));
    let radii = (0..5).map(|i| {
        let reach = z[i].norm_sqr().sqrt();
        let rounding = ROUNDING * sizes.iter().fold(1.0, |sum, a| sum * reach + a);
        2.25 * (value(z[i]).l1_norm() + rounding) / slope(&z, i).norm_sqr().sqrt()
    });
    // The excess over √5 takes up the rounding of this sum.
    let radius: f64 = radii.sum();
    let is_apart = |i: usize| (0..i).all(|j| (z[i] - z[j]).norm_sqr() > 17.0 * radius * radius);
    (1..5).all(is_apart).then_some((z, radius))
}
