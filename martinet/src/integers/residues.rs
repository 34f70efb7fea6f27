//! The integers of K modulo a power of p, and modulo a prime above p.

use num_integer::Integer as _;

use super::divisor::{Divisor, Number};
use crate::field_tests::wide::WideElement;
use crate::powers::power;
use crate::{Element, QuadraticField};

/// The largest modulus. The norm of w is at most 2¹⁰, so products stay under 2¹²³.
pub(super) const MAX_MODULUS: i64 = 1 << 56;

/// The integers of K modulo a rational integer. Coordinates are smaller than it in size, and those
/// of its multiples are 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub field: QuadraticField,
    modulus: Divisor<i64>,
}

impl Ring {
    pub fn new(field: QuadraticField, modulus: i64) -> Self {
        Self { field, modulus: Divisor::new(modulus) }
    }

    pub fn modulus(&self) -> i64 {
        self.modulus.value
    }

    #[inline(always)]
    pub fn residue(&self, n: impl Into<i128>) -> i64 {
        let n = n.into();
        match n.unsigned_abs() < 1 << 62 {
            true => (n as i64).modulo(&self.modulus),
            false => (n % i128::from(self.modulus())) as i64,
        }
    }

    #[inline(always)]
    pub fn reduce(&self, x: Element) -> Element {
        Element::new(self.residue(x.u), self.residue(x.v))
    }

    /// `sum` + x·y, for coordinates up to twice the modulus.
    #[inline(always)]
    pub fn add_product(&self, sum: Element, x: Element, y: Element) -> Element {
        if self.modulus.value < 1 << 24 {
            let Element { u, v } = sum + self.field.mul(x, y);
            return Element::new(u.modulo(&self.modulus), v.modulo(&self.modulus));
        }
        self.add_wide_product(sum, x, y)
    }

    fn add_wide_product(&self, sum: Element, x: Element, y: Element) -> Element {
        let WideElement { u, v } = WideElement::from(x).times(y.into(), self.field) + sum.into();
        Element::new(self.residue(u), self.residue(v))
    }

    #[inline(always)]
    pub fn mul(&self, x: Element, y: Element) -> Element {
        self.add_product(Element::ZERO, x, y)
    }

    /// Divides f by the monic polynomial with the further coefficients `tail`. The lowest
    /// coefficients of f become the remainder, and the others the quotient. Lowest come first.
    #[inline]
    pub fn divide(&self, f: &mut [Element], tail: &[Element]) {
        for top in (tail.len()..f.len()).rev() {
            for (k, &c) in (top - tail.len()..).zip(tail) {
                f[k] = self.add_product(f[k], -f[top], c);
            }
        }
    }

    /// The inverse of a rational integer that is prime to the modulus.
    pub fn inverse(&self, n: i64) -> i64 {
        n.rem_euclid(self.modulus()).extended_gcd(&self.modulus()).x
    }

    /// Whether the modulus, a prime, ramifies in K.
    pub fn is_ramified(&self) -> bool {
        self.residue(self.field.discriminant()) == 0
    }

    /// For a prime modulus under 2²⁸: the residue of w at a prime above it, unless it is inert.
    pub fn residue_of_w(self) -> Option<i64> {
        let (field, p) = (self.field, self.modulus());
        if p < 32 {
            return (0..p).find(|w| self.residue(w * (w - field.t()) + field.n()) == 0);
        }
        let discriminant = Element::new(self.residue(field.discriminant()), 0);
        let root = Prime::new(self, Some(0)).square_root(discriminant)?;
        Some(self.residue((root.u + field.t()) * (p / 2 + 1)))
    }
}

/// A polynomial of degree up to 5, lowest coefficient first.
pub(super) type Polynomial = [Element; 6];

/// The repeated irreducible factors of a polynomial of degree up to 5.
pub(super) enum Repeated {
    /// They are linear, with these roots.
    Roots([Option<Element>; 2]),
    /// There is one, x² + b·x + c, given as [c, b].
    Quadratic([Element; 2]),
}

/// A prime P above a p < 2²⁸, with its field of residues. If P has degree 1 they are rational.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prime {
    /// Modulo p.
    pub ring: Ring,
    /// The residue of w, if P has degree 1.
    pub w: Option<i64>,
    /// v(p).
    pub ramification: u32,
    /// An element of valuation 1. If P has degree 1, p divides its norm once.
    pub uniformiser: Element,
    /// γ, such that p/γ has the valuation 1, and p divides x·γ exactly if x lies in P.
    pub cofactor: Element,
}

impl Prime {
    /// Up to this norm roots are found by trial. Beyond it p exceeds 5.
    const TRIED: u64 = 25;

    pub fn new(ring: Ring, w: Option<i64>) -> Self {
        let (field, p) = (ring.field, ring.modulus());
        let (uniformiser, cofactor) = w.map_or((Element::new(p, 0), Element::ONE), |w| {
            let z = Element::new(-w, 1);
            let z = if field.norm(z) % (p * p) == 0 { z + Element::new(p, 0) } else { z };
            (z, field.conjugate(z))
        });
        Self { ring, w, ramification: 1 + u32::from(ring.is_ramified()), uniformiser, cofactor }
    }

    pub fn p(&self) -> i64 {
        self.ring.modulus()
    }

    pub fn norm(&self) -> u64 {
        (self.p() as u64).pow(if self.w.is_some() { 1 } else { 2 })
    }

    /// Each residue, if they are few enough to be tried.
    pub fn all(&self) -> Option<impl Iterator<Item = Element> + use<>> {
        let (p, norm) = (self.p(), self.norm());
        let all = (0..norm as i64 / p).flat_map(move |v| (0..p).map(move |u| Element::new(u, v)));
        (norm <= Self::TRIED).then_some(all)
    }

    #[inline]
    pub fn of(&self, x: Element) -> Element {
        let rational = |w| self.ring.residue(i128::from(x.u) + i128::from(x.v) * i128::from(w));
        self.w.map_or_else(|| self.ring.reduce(x), |w| Element::new(rational(w), 0))
    }

    /// Whether x lies in P.
    #[inline]
    pub fn divides(&self, x: Element) -> bool {
        self.of(x) == Element::ZERO
    }

    fn inverse(&self, x: Element) -> Element {
        let conjugate = if x.v == 0 { Element::ONE } else { self.ring.field.conjugate(x) };
        self.ring.reduce(conjugate * self.ring.inverse(self.ring.mul(x, conjugate).u))
    }

    fn ratio(&self, x: Element, n: usize) -> Element {
        if n == 1 { x } else { self.ring.reduce(x * self.ring.inverse(n as i64)) }
    }

    /// For odd p, by the method of Tonelli and Shanks.
    fn square_root(&self, x: Element) -> Option<Element> {
        let mul = |x, y| self.ring.mul(x, y);
        let is_one = |x| self.ring.reduce(x - Element::ONE) == Element::ZERO;
        let is_square = |x| x == Element::ZERO || is_one(power(x, self.norm() / 2, mul));
        if x == Element::ZERO || !is_square(x) {
            return (x == Element::ZERO).then_some(x);
        }
        let mut twos = (self.norm() - 1).trailing_zeros();
        let odd = (self.norm() - 1) >> twos;
        let (mut root, mut rest) = (power(x, odd / 2 + 1, mul), power(x, odd, mul));
        if !is_one(rest) {
            let mut others = (2..).map(|u| Element::new(u, self.w.is_none().into()));
            let mut unit = power(others.find(|&y| !is_square(self.ring.reduce(y)))?, odd, mul);
            // root² = x·rest, where the order of `rest` is less than that of `unit`, 2^twos.
            while twos > 1 {
                twos -= 1;
                if !is_one(power(rest, 1 << (twos - 1), mul)) {
                    (root, rest) = (mul(root, unit), mul(rest, mul(unit, unit)));
                }
                unit = mul(unit, unit);
            }
        }
        Some(root)
    }

    /// The monic gcd of f ≠ 0 and its derivative, with its degree.
    fn common_part(&self, f: &Polynomial) -> (Polynomial, usize) {
        let length =
            |f: &[Element]| f.iter().rposition(|&c| c != Element::ZERO).map_or(0, |k| k + 1);
        let (mut a, mut b) = (*f, [Element::ZERO; 6]);
        for k in 1..6 {
            b[k - 1] = self.ring.reduce(f[k] * k as i64);
        }
        let (mut m, mut n) = (length(&a), length(&b));
        while n > 1 {
            while m >= n {
                for k in 0..m - 1 {
                    let other = if k + n >= m { b[k + n - m] } else { Element::ZERO };
                    a[k] = self.ring.add_product(self.ring.mul(a[k], b[n - 1]), -a[m - 1], other);
                }
                m = length(&a[..m - 1]);
            }
            (a, b, m, n) = (b, a, n, m);
        }
        let mut gcd = [Element::ZERO; 6];
        let degree = if n == 1 { 0 } else { m - 1 };
        let inverse = self.inverse(if n == 1 { Element::ONE } else { a[degree] });
        for k in 0..degree {
            gcd[k] = self.ring.mul(a[k], inverse);
        }
        gcd[degree] = Element::ONE;
        (gcd, degree)
    }

    /// For an f with a coefficient outside P.
    pub(super) fn repeated(&self, f: &Polynomial) -> Repeated {
        let (gcd, degree) = self.common_part(&f.map(|c| self.of(c)));
        let ring = &self.ring;
        if degree < 2 {
            return Repeated::Roots([(degree == 1).then(|| -gcd[0]), None]);
        }
        if let Some(all) = self.all() {
            let value = |&x: &Element| {
                gcd[..degree].iter().rfold(Element::ONE, |sum, &c| ring.add_product(c, sum, x))
            };
            let mut roots = all.filter(|x| value(x) == Element::ZERO);
            return match (roots.next(), degree) {
                (None, 2) => Repeated::Quadratic([gcd[0], gcd[1]]),
                // Modulo 2 the gcd is the square of the factor, and x² is a square root of x.
                (None, _) => Repeated::Quadratic([gcd[0], gcd[2]].map(|c| ring.mul(c, c))),
                (first, _) => Repeated::Roots([first, roots.next()]),
            };
        }
        let (inner, times) = self.common_part(&gcd);
        if times > 0 {
            // A root of multiplicity 3 or more, and perhaps a double one.
            let root = -self.ratio(inner[times - 1], times);
            let other = (degree > times + 1).then(|| ring.reduce(-gcd[2] - root * 2));
            return Repeated::Roots([Some(root), other]);
        }
        let middle = -self.ratio(gcd[1], 2);
        match self.square_root(ring.add_product(-gcd[0], middle, middle)) {
            Some(root) => Repeated::Roots([root, -root].map(|x| Some(ring.reduce(middle + x)))),
            None => Repeated::Quadratic([gcd[0], gcd[1]]),
        }
    }
}
