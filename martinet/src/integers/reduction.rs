//! The lattice of an order modulo the integers of K, with the form τ₁ + τ₂: its basis, its
//! reduction after Lenstra, Lenstra and Lovász, and its short vectors after Fincke and Pohst.
//!
//! Floating point only chooses the steps. The elements of the basis are always exact.

use std::array::from_fn;
use std::ops::ControlFlow::{self, Break, Continue};

use num_integer::Integer as _;

use super::embeddings::{Coordinates, Form, Point, dot};
use super::polygons::Fraction;
use super::residues::{MAX_MODULUS, Ring};
use crate::field_tests::wide::WideElement;
use crate::roots::nearest;
use crate::{Element, QuadraticField, Quintic};

/// Ends a reduction that rounding has led astray.
const MAX_STEPS: usize = 4000;

/// Those of a quintic field have the rank 5. None has more than 8.
pub(super) struct Lattice<const RANK: usize = 8> {
    /// The numerators of a basis.
    pub basis: [Coordinates; RANK],
    pub denominator: i64,
    /// The coefficients of Gram and Schmidt, and the squared lengths of the orthogonal vectors.
    mu: [[f64; RANK]; RANK],
    pub heights: [f64; RANK],
}

impl Lattice {
    /// The span of the order of α and the fractions, in a triangular basis. `None` if their common
    /// denominator is too large. The roots of g must be under 2¹², so that traces fit 2¹²⁰.
    pub fn new(field: QuadraticField, g: &Quintic, fractions: &[Fraction]) -> Option<Self> {
        let Self { mut basis, denominator, .. } =
            Self::spanned(field, fractions, |x| from_fn(|k| [x[k / 2].u, x[k / 2].v][k % 2]))?;
        // The traces of the powers of α, by Newton's identities.
        let mut traces = [WideElement::from(Element::new(5, 0)); 5];
        for k in 1..5 {
            let term = |i: usize| traces[k - i].times(g.0[i - 1].into(), field);
            traces[k] = (1..k).fold((g.0[k - 1] * -(k as i64)).into(), |sum, i| sum - term(i));
        }
        for row in &mut basis {
            let term =
                |k: usize| traces[k].times(Element::new(row[2 * k], row[2 * k + 1]).into(), field);
            let WideElement { u, v } = (1..5).fold(term(0), |sum, k| sum + term(k));
            [row[0], row[1]] = [u, v].map(|c| (c / i128::from(denominator) % 5) as i64);
        }
        Some(Self::with_basis(basis, denominator))
    }
}

impl<const RANK: usize> Lattice<RANK> {
    pub fn with_basis(basis: [Coordinates; RANK], denominator: i64) -> Self {
        Self { basis, denominator, mu: [[0.0; RANK]; RANK], heights: [0.0; RANK] }
    }

    /// The span of all whole vectors and the fractions, whose numerators have these coordinates, in
    /// a basis that is triangular in the last ones. `None` if the common denominator is too large.
    pub fn spanned(
        field: QuadraticField,
        fractions: &[Fraction],
        coordinates: impl Fn(&[Element; 5]) -> Coordinates,
    ) -> Option<Self> {
        let denominator = fractions.iter().try_fold(1_i64, |d, x| {
            d.checked_mul(x.denominator / d.gcd(&x.denominator)).filter(|&d| d <= MAX_MODULUS)
        })?;
        let ring = Ring::new(field, denominator);
        let mix = |a: i64, x: i64, b: i64, y: i64| {
            ring.residue(i128::from(a) * i128::from(x) + i128::from(b) * i128::from(y))
        };
        let mut basis: [Coordinates; RANK] =
            from_fn(|i| from_fn(|k| i64::from(k + RANK == i + 10) * denominator));
        for fraction in fractions {
            let factor = denominator / fraction.denominator;
            let mut x = coordinates(&fraction.numerator).map(|c| mix(factor, c, 0, 0));
            for (top, row) in (10 - RANK..10).zip(&mut basis).rev() {
                if x[top] != 0 {
                    let bezout = row[top].extended_gcd(&x[top]);
                    let (a, b) = (row[top] / bezout.gcd, x[top] / bezout.gcd);
                    for k in 0..top {
                        (row[k], x[k]) =
                            (mix(bezout.x, row[k], bezout.y, x[k]), mix(a, x[k], -b, row[k]));
                    }
                    row[top] = bezout.gcd;
                }
            }
        }
        Some(Self::with_basis(basis, denominator))
    }

    /// The index of the whole vectors, while the basis is triangular.
    pub fn index(&self) -> Option<u128> {
        let factor = |i: usize| (self.denominator / self.basis[i][i + 10 - RANK]) as u128;
        (0..RANK).try_fold(1, |product: u128, i| product.checked_mul(factor(i)))
    }

    /// Works out the orthogonal vectors afresh, and returns the largest error of a point.
    pub fn orthogonalise(&mut self, form: &Form) -> f64 {
        let (mut points, mut error) = ([Point::default(); RANK], 0.0_f64);
        for (point, x) in points.iter_mut().zip(&self.basis) {
            let own = form.point(x, self.denominator);
            (*point, error) = (own.0, error.max(own.1));
        }
        for j in 0..RANK {
            let star = points[j];
            self.heights[j] = dot(&star, &star);
            let reciprocal = self.heights[j].recip();
            for (point, mu) in points.iter_mut().zip(&mut self.mu).skip(j + 1) {
                mu[j] = dot(point, &star) * reciprocal;
                *point = from_fn(|l| point[l] - mu[j] * star[l]);
            }
        }
        error
    }

    /// Reduces the basis, and shows `visit` the elements met that seem shorter than `bound`.
    /// Breaks with false if a coordinate overflows.
    pub fn reduce(
        &mut self,
        bound: f64,
        mut visit: impl FnMut(&Coordinates) -> ControlFlow<bool>,
    ) -> ControlFlow<bool> {
        let mut k = 1;
        for _ in 0..MAX_STEPS {
            let mut length = self.heights[k];
            for j in (0..k).rev() {
                if self.mu[k][j].abs() > 0.51 {
                    let factor = nearest(self.mu[k][j]);
                    self.basis[k] = plus_multiple(&self.basis[k], -factor, &self.basis[j])?;
                    // Entries on and above the diagonal are 0.
                    self.mu[k] = from_fn(|l| self.mu[k][l] - factor as f64 * self.mu[j][l]);
                    self.mu[k][j] -= factor as f64;
                }
                length += self.mu[k][j] * self.mu[k][j] * self.heights[j];
            }
            if length < bound {
                visit(&self.basis[k])?;
            }
            let mu = self.mu[k][k - 1];
            let height = self.heights[k] + mu * mu * self.heights[k - 1];
            if height < 0.75 * self.heights[k - 1] {
                self.swap(k, height);
                k = (k - 1).max(1);
            } else if k + 1 < RANK {
                k += 1;
            } else {
                return Continue(());
            }
        }
        Break(false)
    }

    /// Reduces the basis until that holds afresh. Gives a share by which no seeming length is off.
    pub fn settle(&mut self, form: &Form) -> Option<f64> {
        self.orthogonalise(form);
        (0..5).find_map(|_| {
            let _ = self.reduce(0.0, |_| Continue(()));
            let error = self.orthogonalise(form);
            let is_reduced = self.mu.as_flattened().iter().all(|mu| mu.abs() < 0.52)
                && self.heights.windows(2).all(|pair| pair[1] > 0.4 * pair[0]);
            // The factors of a vector add up to at most 25 times its length over the least height.
            let least = self.heights.into_iter().fold(f64::INFINITY, f64::min).sqrt();
            is_reduced.then_some(50.0 * error / least).filter(|&share| share < 0.01)
        })
    }

    /// Swaps the element k with the one before it, where it will have this height.
    fn swap(&mut self, k: usize, height: f64) {
        let (old, ratio) = (self.mu[k][k - 1], self.heights[k - 1] / height);
        let new = old * ratio;
        (self.heights[k - 1], self.heights[k]) = (height, self.heights[k] * ratio);
        self.basis.swap(k - 1, k);
        self.mu.swap(k - 1, k);
        (self.mu[k - 1][k - 1], self.mu[k][k - 1]) = (0.0, new);
        for row in &mut self.mu[k + 1..] {
            let rest = row[k - 1] - old * row[k];
            (row[k - 1], row[k]) = (row[k] + new * rest, rest);
        }
    }

    /// Shows `visit` one of ±x for each x ≠ 0 that seems no longer than `bound`.
    /// Breaks with false on an overflow, or after `steps` steps.
    pub fn enumerate(
        &self,
        bound: f64,
        mut steps: usize,
        mut visit: impl FnMut(&Coordinates) -> ControlFlow<bool>,
    ) -> ControlFlow<bool> {
        self.descend(RANK, &mut [0; RANK], bound, &mut steps, &mut visit)
    }

    /// The factors from `level` on are fixed, and leave `room`.
    fn descend(
        &self,
        level: usize,
        factors: &mut [i64; RANK],
        room: f64,
        steps: &mut usize,
        visit: &mut impl FnMut(&Coordinates) -> ControlFlow<bool>,
    ) -> ControlFlow<bool> {
        let is_zero = factors[level..].iter().all(|&c| c == 0);
        let Some(k) = level.checked_sub(1) else {
            let mut terms = factors.iter().zip(&self.basis);
            let sum = terms.try_fold([0; 10], |sum, (&c, x)| plus_multiple(&sum, c, x))?;
            return if is_zero { Continue(()) } else { visit(&sum) };
        };
        let centre = -(level..RANK).map(|i| factors[i] as f64 * self.mu[i][k]).sum::<f64>();
        let first = nearest(centre);
        for (mut factor, step) in
            [(first, 1), (first - 1, -1)].into_iter().take(2 - usize::from(is_zero))
        {
            loop {
                let offset = factor as f64 - centre;
                let left = room - offset * offset * self.heights[k];
                if left < 0.0 {
                    break;
                }
                *steps = steps.checked_sub(1).map_or(Break(false), Continue)?;
                factors[k] = factor;
                self.descend(k, factors, left, steps, visit)?;
                factor += step;
            }
        }
        Continue(())
    }
}

/// x + `factor`·y.
#[inline]
fn plus_multiple(x: &Coordinates, factor: i64, y: &Coordinates) -> ControlFlow<bool, Coordinates> {
    let mut fits = true;
    let sum = from_fn(|k| {
        let (product, first) = y[k].overflowing_mul(factor);
        let (sum, second) = x[k].overflowing_add(product);
        fits &= !(first | second);
        sum
    });
    if fits { Continue(sum) } else { Break(false) }
}
