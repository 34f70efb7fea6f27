//! Whether a prime outside S ramifies in the field of an irreducible quintic over K.
//!
//! Let m² be |N(Δ)| without the primes of S. Only a prime P that divides m can ramify, and it does
//! if v_P(Δ) is odd. Beyond that, an odd P is of one of three kinds.
//!
//! | g modulo P | P divides | P ramifies |
//! |---|---|---|
//! | one double root | Δ only | never |
//! | two double roots | E, but not T | exactly if v_P(E) is odd |
//! | a root of order 3 or more | E and T | at least if v_P(Δ) < 6 |
//!
//! E is the ideal of Δ and the coefficients of the linear subresultant, and T is the discriminant
//! of the quadratic one. The first two kinds take only gcds and square tests. The *deep* primes,
//! those of the third kind and 2, are found, and their index decides.
//!
//! Proofs: "Ramification at double roots" and "Ramification at deep primes" in docs/proofs.md.

use num_integer::{Integer, Roots};

use super::subresultants::Subresultants;
use super::wide::WideElement;
use crate::integers::Integers;
use crate::{QuadraticField, Quintic};

/// Whether a prime of m ramifies. `None` if a deep prime stays undecided.
pub fn some_prime_ramifies(
    field: QuadraticField,
    g: &Quintic,
    subresultants: &Subresultants,
    m: u64,
) -> Option<bool> {
    // As no prime of m ramifies in K, an ideal is a square at them exactly if its norm and its
    // content, the greatest rational integer that divides it, are squares.
    let discriminant = Residue::new(subresultants.discriminant, m);
    let content = discriminant.content(m);
    if !is_square(content) {
        return Some(true);
    }

    let [s1, s0] = subresultants.linear.map(|s| Residue::new(s, m));
    let t = Residue::new(subresultants.quadratic_discriminant(field), m);
    let generators = [s1, s0, discriminant, t];
    let norm = (1..=3).fold(m, |norm, k| norm_with_last(field, &generators[..k], norm));
    let deep = norm_with_last(field, &generators, norm);
    let shallow_part = coprime_part(m >> m.trailing_zeros(), deep);

    let content = s0.content(s1.content(content));
    if !(is_square(gcd(shallow_part, norm)) && is_square(gcd(shallow_part, content))) {
        return Some(true);
    }
    some_deep_prime_ramifies(field, g, m / shallow_part)
}

/// Whether a prime of `part`, the part of m that is made of deep primes, ramifies.
fn some_deep_prime_ramifies(field: QuadraticField, g: &Quintic, part: u64) -> Option<bool> {
    let Some(factors) = factors_if_cubeful(part) else {
        return Some(true);
    };
    // At these primes |N(Δ)| is part². It is also the square of the index exactly if none ramifies.
    let primes = Vec::from_iter(factors.iter().map(|&(p, _)| p as u32));
    Some(part > 1 && Integers::new(field, g, &primes)?.index() != u128::from(part))
}

/// The primes of n with their exponents. `None` if an odd one has an exponent below 3.
pub fn factors_if_cubeful(mut n: u64) -> Option<Vec<(u64, u32)>> {
    let mut factors = Vec::new();
    let mut p = 2u64;
    while p == 2 || p.checked_pow(6).is_some_and(|power| power <= n) {
        let mut exponent = 0;
        while n.is_multiple_of(p) {
            (n, exponent) = (n / p, exponent + 1);
        }
        match exponent {
            0 => {}
            1 | 2 if p != 2 => return None,
            _ => factors.push((p, exponent)),
        }
        p = (p + 1) | 1;
    }
    // What is left has at most five prime factors, so it is cubeful only as a power of one.
    if n > 1 {
        factors.push((3..=5).map(|e| (n.nth_root(e), e)).find(|&(p, e)| p.pow(e) == n)?);
    }
    Some(factors)
}

/// The norm of an ideal is the gcd of the N(x) and the Tr(x·ȳ) over its generators x and y. This
/// takes the gcd of n, a divisor of m, with those terms that involve the last generator.
fn norm_with_last(field: QuadraticField, generators: &[Residue], n: u64) -> u64 {
    let (&x, others) = generators.split_last().expect("there is a generator");
    let n = gcd(n, x.times_conjugate_part(x, field, n));
    others.iter().fold(n, |n, &y| {
        let half = |x: Residue, y| u128::from(x.times_conjugate_part(y, field, n));
        gcd(n, ((half(x, y) + half(y, x)) % u128::from(n)) as u64)
    })
}

/// An integer of K modulo m.
#[derive(Clone, Copy)]
struct Residue {
    u: u64,
    v: u64,
}

impl Residue {
    fn new(x: WideElement, m: u64) -> Self {
        let x = x.map(|c| c.rem_euclid(m.into()));
        Self { u: x.u as u64, v: x.v as u64 }
    }

    /// The gcd of both coordinates and n, a divisor of m.
    fn content(self, n: u64) -> u64 {
        gcd(gcd(n, self.u), self.v)
    }

    /// The rational coordinate of x·ȳ modulo n, a divisor of m. It is N(x) for y = x, and adds up
    /// with that of y·x̄ to Tr(x·ȳ).
    fn times_conjugate_part(self, y: Self, field: QuadraticField, n: u64) -> u64 {
        let product = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(n)) as i128;
        let sum = product(self.u, y.u)
            + product(self.u, y.v) * i128::from(field.t())
            + product(self.v, y.v) * i128::from(field.n());
        sum.rem_euclid(n.into()) as u64
    }
}

/// The gcd of n > 0 and x, quickly if they differ much in size or one divides the other.
fn gcd(n: u64, x: u64) -> u64 {
    match x % n {
        0 => n,
        x => x.gcd(&(n % x)),
    }
}

/// The greatest divisor of n that is prime to d.
fn coprime_part(mut n: u64, d: u64) -> u64 {
    loop {
        match gcd(n, d) {
            1 => return n,
            common => n /= common,
        }
    }
}

fn is_square(n: u64) -> bool {
    n.isqrt().pow(2) == n
}
