//! Polynomials with integer coefficients, and their arithmetic modulo an integer.

use rug::Integer;
use rug::ops::RemRounding;

use crate::Decic;

/// A polynomial: constant term first, and no zero in the leading place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(Vec<Integer>);

impl From<&Decic> for Polynomial {
    fn from(decic: &Decic) -> Self {
        Self::new(decic.0.iter().rev().map(|&b| b.into()).collect())
    }
}

impl Polynomial {
    pub fn new(mut coefficients: Vec<Integer>) -> Self {
        while coefficients.pop_if(|c| *c == 0).is_some() {}
        Self(coefficients)
    }

    /// The polynomial c·xᵏ.
    pub fn monomial(c: impl Into<Integer>, k: usize) -> Self {
        let mut coefficients = vec![Integer::new(); k];
        coefficients.push(c.into());
        Self::new(coefficients)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The degree, taken as 0 for the zero polynomial.
    pub fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    pub fn coefficients(&self) -> &[Integer] {
        &self.0
    }

    /// The coefficient of xᵏ.
    pub fn coefficient(&self, k: usize) -> &Integer {
        static ZERO: Integer = Integer::ZERO;
        self.0.get(k).unwrap_or(&ZERO)
    }

    /// Applies a function to each coefficient.
    pub fn map(self, function: impl FnMut(Integer) -> Integer) -> Self {
        Self::new(self.0.into_iter().map(function).collect())
    }

    /// self + c·other.
    pub fn plus_multiple(mut self, c: &Integer, other: &Self) -> Self {
        let length = self.0.len().max(other.0.len());
        self.0.resize(length, Integer::new());
        for (sum, term) in self.0.iter_mut().zip(&other.0) {
            *sum += c * term;
        }
        Self::new(self.0)
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = vec![Integer::new(); self.0.len() + other.0.len()];
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in other.0.iter().enumerate() {
                product[i + j] += a * b;
            }
        }
        Self::new(product)
    }

    /// The quotient and the remainder by a monic divisor.
    pub fn divide(self, divisor: &Self) -> (Self, Self) {
        let degree = divisor.degree();
        let mut rest = self.0;
        for top in (degree..rest.len()).rev() {
            let (lower, upper) = rest.split_at_mut(top);
            for (coefficient, term) in lower[top - degree..].iter_mut().zip(&divisor.0) {
                *coefficient -= &upper[0] * term;
            }
        }
        let quotient = rest.split_off(degree.min(rest.len()));
        (Self::new(quotient), Self::new(rest))
    }

    /// The remainder by a monic divisor.
    pub fn remainder(self, divisor: &Self) -> Self {
        self.divide(divisor).1
    }

    /// The polynomial with each coefficient reduced to the range 0..m.
    pub fn modulo(self, m: &Integer) -> Self {
        self.map(|c| c.rem_euc(m))
    }

    /// self^exponent modulo the monic f and the integer m.
    pub fn power_modulo(&self, exponent: &Integer, f: &Self, m: &Integer) -> Self {
        let mut power = Self::monomial(1, 0);
        for bit in (0..exponent.significant_bits()).rev() {
            power = power.times(&power);
            if exponent.get_bit(bit) {
                power = power.times(self);
            }
            power = power.remainder(f).modulo(m);
        }
        power
    }

    /// The monic greatest common divisor, modulo the prime p, of a monic polynomial and another.
    pub fn gcd_modulo(self, other: Self, p: &Integer) -> Self {
        let other = other.modulo(p);
        let Some(lead) = other.0.last() else {
            return self;
        };
        let inverse = lead.clone().invert(p).expect("p is prime");
        let monic = other.map(|c| c * &inverse).modulo(p);
        let remainder = self.remainder(&monic);
        monic.gcd_modulo(remainder, p)
    }
}
