//! Δ, and the primes of K whose squares divide it.

use rug::Integer;

use super::polygons::Fraction;
use super::residues::{Prime, Ring};
use crate::field_tests::subresultants::Subresultants;
use crate::field_tests::wide::WideElement;
use crate::ramification::discriminant::by_terms;
use crate::{Element, QuadraticField, Quintic};

/// A Δ that is not 0.
pub(super) struct Discriminant {
    pub field: QuadraticField,
    pub value: WideElement,
    /// |N(Δ)|, if it and its terms fit.
    norm: Option<u128>,
    /// a·x + b, as [a, b]. Modulo a prime of Δ it is a gcd of g and g′, unless a is 0.
    subresultant: Option<[WideElement; 2]>,
}

/// Δ as p^`content` times a `rest` that p does not divide, whose norm p divides `times` times.
pub(super) struct AtPrime {
    ring: Ring,
    content: u32,
    rest: Element,
    times: u32,
}

impl Discriminant {
    /// `None` if Δ is 0, or does not fit.
    pub fn new(field: QuadraticField, g: &Quintic) -> Option<Self> {
        let (value, subresultant) = match Subresultants::new(field, g) {
            Some(all) => (all.discriminant, Some(all.linear)),
            None => {
                let [u, v] = by_terms(field, g);
                (WideElement { u: u.to_i128()?, v: v.to_i128()? }, None)
            }
        };
        let WideElement { u, v } = value;
        let fits = (u.unsigned_abs() | v.unsigned_abs()) < 1 << 58;
        let [t, n] = [field.t(), field.n()].map(i128::from);
        let norm = fits.then(|| (u * (u + t * v) + n * v * v).unsigned_abs());
        (!value.is_zero()).then_some(Self { field, value, norm, subresultant })
    }

    pub fn norm(&self) -> Integer {
        self.value.norm(self.field)
    }

    /// For p ≤ 2⁵⁶.
    pub fn at(&self, p: u64) -> AtPrime {
        let ring = Ring::new(self.field, p as i64);
        let residue = |x: WideElement| Element::new(ring.residue(x.u), ring.residue(x.v));
        let (mut rest, mut content) = (self.value, 0);
        let quotient =
            |c| i64::try_from(c).map_or_else(|_| c / i128::from(p), |c| (c / p as i64).into());
        while residue(rest) == Element::ZERO {
            (rest, content) = (rest.map(quotient), content + 1);
        }
        let times = match self.norm {
            Some(norm) => multiplicity(norm, p),
            None => self.norm().remove_factor_mut(&p.into()),
        };
        AtPrime { ring, content, rest: residue(rest), times: times - 2 * content }
    }

    /// Whether the order of g is maximal above p, if the usual cases decide it.
    pub fn is_maximal(&self, at: &AtPrime) -> Option<bool> {
        match (at.content, at.times) {
            (0, 0 | 1) => Some(true),
            (1, 0) if !at.ring.is_ramified() => Some(true),
            (0, _) if at.ring.modulus() > 2 => {
                let has_more = self.subresultant_at(at)?[0] == 0;
                (!has_more || at.times == 2).then_some(has_more)
            }
            _ => None,
        }
    }

    /// A multiple of the subresultant by a unit, modulo the one prime above p that divides Δ.
    fn subresultant_at(&self, AtPrime { ring, rest, .. }: &AtPrime) -> Option<[i64; 2]> {
        let times = |c: i128, d: i64| i128::from(ring.residue(c)) * i128::from(d);
        Some(self.subresultant?.map(|c| ring.residue(times(c.u, rest.v) - times(c.v, rest.u))))
    }

    /// The usual case, in which g has one double root, and p divides the index once: the integer
    /// that makes the order maximal above p.
    pub fn lone_fraction(&self, g: &Quintic, at: &AtPrime) -> Option<Fraction> {
        let (ring, denominator) = (&at.ring, at.ring.modulus());
        (at.content == 0 && (2..4).contains(&at.times) && denominator > 2).then_some(())?;
        let [a, b] = self.subresultant_at(at).filter(|&[a, _]| a != 0)?;
        let root = Element::new(ring.residue(-i128::from(b) * i128::from(ring.inverse(a))), 0);
        // The quotient by x − root, times an element of the other prime above p.
        let mut numerator = [ring.reduce(self.field.conjugate(at.rest)); 5];
        for k in (0..4).rev() {
            let term = ring.mul(ring.reduce(g.0[3 - k]), numerator[4]);
            numerator[k] = ring.add_product(term, numerator[k + 1], root);
        }
        Some(Fraction { numerator, denominator })
    }
}

/// How often p divides n ≠ 0.
fn multiplicity(mut n: u128, p: u64) -> u32 {
    let mut times = 0;
    loop {
        let quotient = u64::try_from(n).map_or_else(|_| n / u128::from(p), |n| (n / p).into());
        if quotient * u128::from(p) != n {
            return times;
        }
        (n, times) = (quotient, times + 1);
    }
}

impl AtPrime {
    /// For p < 2²⁸: the primes above p whose squares divide Δ, each with its exponent in Δ.
    pub fn squared_primes(&self) -> impl Iterator<Item = (Prime, u32)> + use<> {
        let (ring, is_ramified) = (self.ring, self.ring.is_ramified());
        let common = self.content * if is_ramified { 2 } else { 1 };
        // A residue of w. If a prime divides the rest, it is the residue at that prime.
        let w = match self.times {
            0 => (common > 1).then(|| ring.residue_of_w()).flatten(),
            _ => Some(ring.residue(-self.rest.u * ring.inverse(self.rest.v))),
        };
        let other =
            w.filter(|_| !is_ramified).map(|w| (Some(ring.residue(ring.field.t() - w)), common));
        let primes = [(w, common + self.times)].into_iter().chain(other);
        primes.filter(|prime| prime.1 > 1).map(move |(w, times)| (Prime::new(ring, w), times))
    }
}
