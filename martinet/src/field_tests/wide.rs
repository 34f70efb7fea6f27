//! Integers of K with 128-bit coordinates.
//!
//! Arithmetic wraps, that is, it works modulo 2¹²⁸. So the value of a polynomial expression is
//! exact whenever that value fits, however large the terms on the way.

use std::ops::{Add, Sub};

use rug::Integer;

use crate::{Element, QuadraticField};

/// The integer u + v·w.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WideElement {
    pub u: i128,
    pub v: i128,
}

impl From<Element> for WideElement {
    fn from(x: Element) -> Self {
        Self { u: x.u.into(), v: x.v.into() }
    }
}

impl Add for WideElement {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { u: self.u.wrapping_add(other.u), v: self.v.wrapping_add(other.v) }
    }
}

impl Sub for WideElement {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { u: self.u.wrapping_sub(other.u), v: self.v.wrapping_sub(other.v) }
    }
}

impl WideElement {
    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// Applies a function to both coordinates.
    pub fn map(self, function: impl Fn(i128) -> i128) -> Self {
        Self { u: function(self.u), v: function(self.v) }
    }

    /// The product with a rational integer.
    pub fn scaled(self, factor: i128) -> Self {
        self.map(|c| c.wrapping_mul(factor))
    }

    pub fn times(self, other: Self, field: QuadraticField) -> Self {
        let w_squared = Self::from(Element::new(-field.n(), field.t()));
        let times_w = Self { u: 0, v: self.u } + w_squared.scaled(self.v);
        self.scaled(other.u) + times_w.scaled(other.v)
    }

    /// The exact norm.
    pub fn norm(self, field: QuadraticField) -> Integer {
        let (u, v) = (Integer::from(self.u), Integer::from(self.v));
        let mut norm = Integer::with_capacity(320);
        norm += &v * field.t();
        norm += &u;
        norm *= &u;
        norm + v.square() * field.n()
    }
}
