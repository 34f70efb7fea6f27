//! Remainders of integers of three sizes, with no division where they are small.

use std::ops::{Add, Div, Mul, Sub};

use rug::Integer;

pub(super) trait Number:
    Clone
    + From<i64>
    + TryFrom<Integer>
    + TryInto<i64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// A number that is congruent to it, and smaller in size than the modulus.
    fn modulo(self, modulus: &Divisor<Self>) -> Self;
}

/// A modulus, with its reciprocal times 2⁶⁴, rounded down, if it fits 64 bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Divisor<N> {
    pub value: N,
    reciprocal: u64,
}

impl<N: Number> Divisor<N> {
    pub fn new(value: N) -> Self {
        let reciprocal = value.clone().try_into().map_or(0, |m: i64| u64::MAX / m as u64);
        Self { value, reciprocal }
    }
}

impl Number for i64 {
    /// The quotient is wrong by under 1/2 before it is rounded down. A multiple gives 0.
    #[inline]
    fn modulo(self, &Divisor { value, reciprocal }: &Divisor<Self>) -> Self {
        let rest = self - ((i128::from(self) * i128::from(reciprocal)) >> 64) as i64 * value;
        if rest >= value { rest - value } else { rest }
    }
}

impl Number for i128 {
    fn modulo(self, modulus: &Divisor<Self>) -> Self {
        match self.unsigned_abs() < 1 << 62 {
            true => {
                let value = modulus.value as i64;
                (self as i64).modulo(&Divisor { value, reciprocal: modulus.reciprocal }).into()
            }
            false => self % modulus.value,
        }
    }
}

impl Number for Integer {
    fn modulo(self, modulus: &Divisor<Self>) -> Self {
        self % &modulus.value
    }
}
