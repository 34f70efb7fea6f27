//! Finds a subfield from a decic alone. Floating point guesses, and exact arithmetic confirms.

use std::array::from_fn;

use num_complex::Complex64 as Complex;

use super::MAX_DISCRIMINANT;
use crate::quintic::Coefficients;
use crate::roots::{close_integer, from_roots, nearest, nearest_quintic, roots};
use crate::{Decic, QuadraticField, Quintic};

/// The quadratic subfield of the field of an irreducible decic. `None` proves nothing.
pub fn quadratic_subfield(decic: &Decic) -> Option<QuadraticField> {
    half(decic).map(|(field, _)| field)
}

/// A field K, and a quintic over it that is not rational and has this decic, if one turns up.
pub(super) fn half(decic: &Decic) -> Option<(QuadraticField, Quintic)> {
    let roots: [Complex; 10] = roots(from_fn(|k| (decic.0[k + 1] as f64).into()));
    let total: Complex = roots.iter().sum();
    // The sum of each set of the first nine roots.
    let mut sums = [Complex::ZERO; 512];
    (1..512_usize).find_map(|set| {
        sums[set] = sums[set & (set - 1)] + roots[set.trailing_zeros() as usize];
        (set.count_ones() == 5).then(|| integer_square(sums[set] * 2.0 - total))??;
        let halves = [1, 0].map(|side| {
            let mut members = (0..10).filter(|i| set >> i & 1 == side);
            from_fn(|_| roots[members.next().expect("five roots")])
        });
        with_roots(decic, halves)
    })
}

/// A guess at the polynomial of the (α − α′)², where a quintic subfield pairs the roots α and α′.
pub(super) fn differences(decic: &Decic) -> Option<Coefficients> {
    paired(roots(from_fn(|k| (decic.0[k + 1] as f64).into())), 0, Complex::ZERO)
}

/// The roots before `next` are paired with their neighbours, and their squares have this sum.
fn paired(mut roots: [Complex; 10], next: usize, sum: Complex) -> Option<Coefficients> {
    let square = |roots: &[Complex; 10], i: usize| (roots[i] - roots[i + 1]).powi(2);
    if next < 10 {
        return (next + 1..10).find_map(|other| {
            roots.swap(next + 1, other);
            paired(roots, next + 2, sum + square(&roots, next))
        });
    }
    let is_near = |&z: &Complex| close_integer(z).is_some();
    let tail = is_near(&sum).then(|| from_roots(from_fn(|i| square(&roots, 2 * i))))?;
    tail.iter().all(is_near).then(|| tail.map(|z| nearest(z.re)))
}

/// The rational integer that z² seems to be.
fn integer_square(z: Complex) -> Option<i64> {
    close_integer(z * z).filter(|square| square.abs() < 1 << 50)
}

fn with_roots(
    decic: &Decic,
    [first, second]: [[Complex; 5]; 2],
) -> Option<(QuadraticField, Quintic)> {
    // A sum of powers less its conjugate is a multiple of √dK.
    let difference = |k| (0..5).map(|i| first[i].powi(k) - second[i].powi(k)).sum();
    let square = (1..6).map(|k| integer_square(difference(k))).find(|&it| it != Some(0))??;
    let is_square = |n: i64| n.isqrt() * n.isqrt() == n;
    let discriminant = (3..=MAX_DISCRIMINANT.min(square.abs()))
        .map(|size| size * square.signum())
        .find(|&d| d & 2 == 0 && square % d == 0 && is_square(square / d))?;
    let field = QuadraticField::new(discriminant & 1, ((discriminant & 1) - discriminant) / 4)?;
    let g = nearest_quintic(field, [first, second]);
    // This keeps the decic inside 64 bits.
    let most_v = (1 << 28) / discriminant.abs().isqrt();
    let fits = g.0.iter().all(|a| a.u.abs() < 1 << 28 && a.v.abs() < most_v);
    (fits && !g.is_rational() && g.decic(field) == *decic).then_some((field, g))
}
