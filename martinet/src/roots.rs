//! From polynomials to their complex roots and back, in floating point. Nothing here is proved.

use std::array::from_fn;

use num_complex::Complex64 as Complex;

use crate::powers::Powers;
use crate::{Element, QuadraticField, Quintic};

/// Guesses at the roots of a monic polynomial, by the iteration of Weierstrass.
pub fn roots<const N: usize>(tail: [Complex; N]) -> [Complex; N] {
    let sizes = tail.iter().zip(1..).map(|(a, k)| a.l1_norm().real_power(1.0 / f64::from(k)));
    let size = sizes.fold(1.0, f64::max);
    // A spiral, which has none of the symmetries that the roots may have.
    let mut roots = from_fn(|k| size * Complex::new(0.3, 0.9).powi(k as i32 + 1));
    for _ in 0..100 {
        let mut movement = 0.0;
        for i in 0..N {
            let z: Complex = roots[i];
            let value = tail.iter().fold(Complex::ONE, |sum, a| sum * z + a);
            let slope: Complex = (1..N).map(|j| z - roots[(i + j) % N]).product();
            let step = value / slope;
            roots[i] -= step;
            movement += step.norm_sqr();
        }
        if movement < 1e-12 {
            break;
        }
    }
    roots
}

pub fn values_of_w(field: QuadraticField) -> [Complex; 2] {
    let half_root = (field.discriminant().abs() as f64).sqrt() / 2.0;
    let half = if field.is_real() { half_root.into() } else { Complex::new(0.0, half_root) };
    [half, -half].map(|half| half + field.t() as f64 / 2.0)
}

/// The further coefficients of the monic polynomial with these roots.
pub fn from_roots(roots: [Complex; 5]) -> [Complex; 5] {
    roots.into_iter().fold([Complex::ZERO; 5], |tail, z| {
        from_fn(|k| tail[k] - z * if k == 0 { Complex::ONE } else { tail[k - 1] })
    })
}

/// The quintic over K with these roots at the two embeddings, if they give its coefficients to
/// within 0.2.
pub fn nearest_quintic(field: QuadraticField, roots: [[Complex; 5]; 2]) -> Quintic {
    let [first, second] = roots.map(from_roots);
    let w = values_of_w(field);
    let reciprocal = (w[0] - w[1]).inv();
    Quintic(from_fn(|k| {
        let v = nearest(((first[k] - second[k]) * reciprocal).re);
        Element::new(nearest((first[k].re + second[k].re - (v * field.t()) as f64) / 2.0), v)
    }))
}

/// A nearest integer, held within ±10¹⁸.
pub fn nearest(x: f64) -> i64 {
    (x + 0.5_f64.copysign(x)).clamp(-1e18, 1e18) as i64
}

/// The rational integer close to z, if there is one.
pub fn close_integer(z: Complex) -> Option<i64> {
    Some(nearest(z.re)).filter(|&n| (z - n as f64).norm_sqr() < 1e-4)
}
