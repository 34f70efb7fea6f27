//! The integers of a quintic field F = Q(u), and the short vectors of its lattices.
//!
//! Exact arithmetic is checked, and `None` stands for an overflow or a doubt.
//!
//! Proof: "The table" in docs/quintic.md.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::ops::ControlFlow::Continue;
use std::ops::RangeInclusive;

use num_complex::Complex64 as Complex;

use super::discriminant::Discriminant;
use super::embeddings::{Coordinates, Form, enclosed_roots};
use super::factors::{divide_by_square, factorise};
use super::reduction::Lattice;
use super::{Integers, canonical};
use crate::powers::Powers;
use crate::quintic::Coefficients;
use crate::{Element, QuadraticField, Quintic};

/// The numerators of the coefficients of 1, u, …, u⁴. Those of an integer are over the
/// `denominator` of its field.
pub(super) type Number = [i128; 5];

pub(super) struct QuinticField {
    /// The polynomial of u. If it is reducible, F is only an algebra.
    pub h: Coefficients,
    /// Its Δ.
    pub discriminant: i128,
    /// The primes of |dF|, with their exponents.
    pub factors: BTreeMap<u64, u32>,
    /// A triangular basis of the integers.
    pub basis: [Number; 5],
    pub denominator: i128,
    /// The values of u, each to within `radius`.
    roots: [Complex; 5],
    radius: f64,
    /// The traces of the powers of u.
    traces: Number,
}

/// A vector of a lattice.
#[derive(Clone, Copy)]
pub(super) struct Short {
    pub number: Number,
    /// Its coordinates modulo 2, as bits.
    pub class: usize,
    /// Bounds on its squared length.
    pub low: f64,
    pub high: f64,
}

/// A field K in which only 4091 ramifies. At all other primes the integers of F·K are a + b·w, for
/// integers a and b of F.
fn auxiliary() -> QuadraticField {
    QuadraticField::new(1, 1023).expect("−4091 is a discriminant")
}

fn over_auxiliary(h: &Coefficients) -> Option<(Quintic, Discriminant)> {
    let g = Quintic(h.map(|a| Element::new(a, 0)));
    h.iter().all(|a| a.unsigned_abs() < 1 << 28).then_some(())?;
    Some((g, Discriminant::new(auxiliary(), &g)?))
}

/// Δ, unless it is 0 or out of range.
pub(super) fn discriminant(h: &Coefficients) -> Option<i128> {
    Some(over_auxiliary(h)?.1.value.u)
}

/// pₖ + k·aₖ by Newton's identity, from the coefficients aᵢ of a monic polynomial and the power sums
/// pᵢ of its roots, for 0 < i < k.
pub(super) fn newton(coefficients: &[i64], sums: &[i128]) -> Option<i128> {
    let mut terms = coefficients.iter().zip(sums.iter().rev());
    terms.try_fold(0_i128, |sum, (&a, p)| sum.checked_sub(p.checked_mul(a.into())?))
}

/// x + `factor`·y.
pub(super) fn plus(mut x: Number, factor: i128, y: &Number) -> Option<Number> {
    for (x, y) in x.iter_mut().zip(y) {
        *x = x.checked_add(y.checked_mul(factor)?)?;
    }
    Some(x)
}

/// The sum of a basis with these factors.
pub(super) fn combined(basis: &[Number; 5], factors: Number) -> Option<Number> {
    factors.into_iter().zip(basis).try_fold([0; 5], |sum, (c, x)| plus(sum, c, x))
}

/// True only if the quintic is not that of a shortest generator of a field with such a |dF|.
pub(crate) fn is_ruled_out(h: &Coefficients, discriminants: RangeInclusive<u64>) -> bool {
    let is_ruled_out = |field: QuinticField| {
        let power = |(&p, &times): (&u64, &u32)| u128::from(p).pow(times);
        let size = u64::try_from(field.factors.iter().map(power).product::<u128>());
        !size.is_ok_and(|it| discriminants.contains(&it)) || field.has_shorter() == Some(true)
    };
    QuinticField::new(h).is_some_and(is_ruled_out)
}

impl QuinticField {
    /// `None` unless the coefficients are under 2²⁸.
    pub fn new(h: &Coefficients) -> Option<Self> {
        let (g, discriminant) = over_auxiliary(h)?;
        let mut factors = factorise(discriminant.value.u.unsigned_abs().into())?;
        factors.get(&4091).is_none_or(|&times| times < 2).then_some(())?;
        let integers = Integers::maximal(&g, &discriminant, &factors)?;
        let rational_parts = |x: &[Element; 5]| from_fn(|k| if k < 5 { 0 } else { x[k - 5].u });
        let lattice = Lattice::<5>::spanned(auxiliary(), &integers.fractions, rational_parts)?;
        let (basis, denominator) =
            (lattice.basis.each_ref().map(number), lattice.denominator.into());
        let index = lattice.index()?;
        (index.checked_pow(2)? == integers.index()).then_some(())?;
        divide_by_square(&mut factors, index);

        let (roots, radius) = enclosed_roots(&g, Complex::ZERO, 0.0)?;
        let mut traces = [5; 5];
        for k in 1..5 {
            // Under 2¹²⁰.
            traces[k] = newton(&h[..k - 1], &traces[1..k])? - k as i128 * i128::from(h[k - 1]);
        }
        let discriminant = discriminant.value.u;
        Some(Self { h: *h, discriminant, factors, basis, denominator, roots, radius, traces })
    }

    /// The numbers of real places at which u is positive, and negative.
    pub fn signs(&self) -> Option<[u32; 2]> {
        self.roots.iter().all(|z| z.norm_sqr() > 4.0 * self.radius * self.radius).then_some(())?;
        let real = self.roots.iter().filter(|z| z.im.abs() <= self.radius);
        Some([1.0, -1.0].map(|sign| real.clone().filter(|z| z.re * sign > 0.0).count() as u32))
    }

    pub fn times_u(&self, x: &Number) -> Option<Number> {
        plus([0, x[0], x[1], x[2], x[3]], x[4], &from_fn(|k| (-self.h[4 - k]).into()))
    }

    /// The product of the numerators, over a divisor of it.
    pub fn product(&self, x: &Number, y: &Number, divisor: i128) -> Option<Number> {
        let product = x.iter().try_rfold([0; 5], |sum, &c| plus(self.times_u(&sum)?, c, y))?;
        Some(product.map(|c| c / divisor))
    }

    /// The product of two integers.
    pub fn times(&self, x: &Number, y: &Number) -> Option<Number> {
        self.product(x, y, self.denominator)
    }

    /// The trace of an integer.
    pub fn trace(&self, x: &Number) -> Option<i128> {
        let mut terms = x.iter().zip(self.traces);
        let sum = terms.try_fold(0_i128, |sum, (c, trace)| sum.checked_add(c.checked_mul(trace)?));
        Some(sum? / self.denominator)
    }

    /// The coordinates of an integer in the basis.
    pub fn coordinates(&self, mut x: Number) -> Option<Number> {
        let mut coordinates = [0; 5];
        for k in (0..5).rev() {
            coordinates[k] = x[k] / self.basis[k][k];
            x = plus(x, coordinates[k].checked_neg()?, &self.basis[k])?;
        }
        Some(coordinates)
    }

    /// A bound, and one of ±x for each x ≠ 0 whose squared length is within it, with perhaps some
    /// more. That length is the sum of |x|², or of |u·x²| if it `is_weighted`. The bound is made
    /// from the squared lengths of the orthogonal vectors of a reduced basis.
    pub fn short(
        &self,
        (basis, denominator): (&[Number; 5], i128),
        is_weighted: bool,
        bound: impl FnOnce([f64; 5]) -> f64,
    ) -> Option<(f64, Vec<Short>)> {
        let form = Form::of_quintic(&self.roots, self.radius, is_weighted);
        basis.as_flattened().iter().all(|&c| i64::try_from(c).is_ok()).then_some(())?;
        let row =
            |i: usize| from_fn(|k| if k < 5 { (k == i).into() } else { basis[i][k - 5] as i64 });
        let mut lattice = Lattice::with_basis(from_fn(row), denominator.try_into().ok()?);
        let (share, bound) = (lattice.settle(&form)?, bound(lattice.heights));
        let mut all = Vec::new();
        let visit = |x: &Coordinates| {
            let [low, high] = form.length(x, lattice.denominator).map(|it| it * it);
            let class = (0..5).map(|i| (x[i] as usize & 1) << i).sum();
            all.push(Short { number: number(x), class, low, high });
            Continue(())
        };
        lattice
            .enumerate(bound * (1.0 + 3.0 * share), canonical::MAX_STEPS, visit)
            .continue_value()?;
        Some((bound, all))
    }

    /// True only if an irrational integer has a τ that is a millionth less than that of u.
    fn has_shorter(&self) -> Option<bool> {
        let tau = |t2: f64, trace: i128| t2 - trace as f64 * trace as f64 / 5.0;
        let least = |z: &Complex| (z.norm_sqr().sqrt() - self.radius).max(0.0).integer_power(2);
        let own = tau(self.roots.iter().map(least).sum(), self.traces[1]) * (1.0 - 1e-6);
        // An integer can be moved to a trace from −2 to 2.
        let (_, all) = self.short((&self.basis, self.denominator), false, |_| own + 0.8)?;
        let is_shorter = |it: &Short| self.trace(&it.number).is_some_and(|t| tau(it.high, t) < own);
        Some(all.iter().any(|it| it.is_irrational() && is_shorter(it)))
    }
}

impl Short {
    pub fn is_irrational(&self) -> bool {
        self.number[1..] != [0; 4]
    }
}

fn number(x: &Coordinates) -> Number {
    from_fn(|k| x[k + 5].into())
}
