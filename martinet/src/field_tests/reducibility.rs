//! Proofs of reducibility: floating point guesses a factor, and exact division confirms it.
//!
//! Proof: "Irreducibility" in docs/proofs.md.

use num_complex::Complex64 as Complex;

use super::subresultants::RADIUS;
use crate::roots::{close_integer, roots, values_of_w};
use crate::{Element, QuadraticField, Quintic};

/// True only if g, which lies within the radius, has a factor of degree 1 or 2 over K.
pub fn finds_factor(field: QuadraticField, g: &Quintic) -> bool {
    let images_of_w = values_of_w(field);
    let [first, second] = images_of_w.map(|w| roots(g.0.map(|a| a.u as f64 + a.v as f64 * w)));

    // The integer of K with these two images, if it is below the bound and there seems to be one.
    let reciprocal = (images_of_w[0] - images_of_w[1]).inv();
    let recognise = |z1: Complex, z2: Complex, bound: i64| {
        let v = (z1 - z2) * reciprocal;
        let x = Element::new(close_integer(z1 - v * images_of_w[0])?, close_integer(v)?);
        (z1.norm_sqr().max(z2.norm_sqr()) <= (bound * bound) as f64).then_some(x)
    };
    let bound = 2 * RADIUS;
    let linear = |z1: Complex, z2: Complex| recognise(-z1, -z2, bound).map(|c| [c]);
    let quadratic = |(x1, y1): (Complex, Complex), (x2, y2): (Complex, Complex)| {
        let b = recognise(-x1 - y1, -x2 - y2, 2 * bound)?;
        Some([b, recognise(x1 * y1, x2 * y2, bound * bound)?])
    };
    let mut linears = first.iter().flat_map(|&x| second.iter().filter_map(move |&y| linear(x, y)));
    let mut quadratics =
        pairs(first).flat_map(|x| pairs(second).filter_map(move |y| quadratic(x, y)));
    linears.any(|tail| divides(field, &tail, g)) || quadratics.any(|tail| divides(field, &tail, g))
}

/// Whether the monic polynomial with the further coefficients `tail` divides g.
///
/// Under the bounds of `finds_factor` no term exceeds 2⁴⁸.
fn divides(field: QuadraticField, tail: &[Element], g: &Quintic) -> bool {
    let mut rest = g.coefficients();
    let steps = rest.len() - tail.len();
    for i in 0..steps {
        for (j, &c) in tail.iter().enumerate() {
            rest[i + j + 1] = rest[i + j + 1] - field.mul(rest[i], c);
        }
    }
    rest[steps..].iter().all(|&c| c == Element::ZERO)
}

fn pairs(roots: [Complex; 5]) -> impl Iterator<Item = (Complex, Complex)> {
    (0..5).flat_map(move |i| (0..i).map(move |j| (roots[i], roots[j])))
}
