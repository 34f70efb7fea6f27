//! Polynomials with integer coefficients.

use rug::Integer;
use rug::ops::RemRounding;

/// A polynomial: constant term first, and no zero in the leading place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial(Vec<Integer>);

impl Polynomial {
    fn new(mut coefficients: Vec<Integer>) -> Self {
        while coefficients.pop_if(|c| *c == 0).is_some() {}
        Self(coefficients)
    }

    /// From the leading coefficient down.
    pub fn descending<C: Copy + Into<Integer>>(coefficients: &[C]) -> Self {
        Self::new(coefficients.iter().rev().map(|&c| c.into()).collect())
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

    /// The remainder by a monic divisor.
    pub fn remainder(self, divisor: &Self) -> Self {
        let degree = divisor.degree();
        let mut rest = self.0;
        while rest.len() > degree {
            let lead = rest.pop().expect("a coefficient");
            let first = rest.len() - degree;
            for (coefficient, term) in rest[first..].iter_mut().zip(&divisor.0) {
                *coefficient -= &lead * term;
            }
        }
        Self::new(rest)
    }

    /// The polynomial with each coefficient reduced to the range 0..m.
    pub fn modulo(self, m: &Integer) -> Self {
        self.map(|c| c.rem_euc(m))
    }
}
