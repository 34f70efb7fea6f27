//! Complex numbers in single precision: one at a time, or one in each lane of a vector.

use std::ops::{Add, Mul, Sub};

use crate::simd::Floats;

/// The real and the imaginary parts of a complex number in each lane.
#[derive(Clone, Copy)]
pub(super) struct Complex<F>(pub F, pub F);

impl<F: Floats> Complex<F> {
    #[inline(always)]
    pub fn splat([x, y]: [f32; 2]) -> Self {
        Self(F::splat(x), F::splat(y))
    }

    #[inline(always)]
    pub fn norm(self) -> F {
        self.0.mul_add(self.0, self.1 * self.1)
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self(self.0, F::splat(0.0) - self.1)
    }

    #[inline(always)]
    pub fn times(self, factor: F) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    /// The product of the real parts, and that of the imaginary parts.
    #[inline(always)]
    pub fn scaled(self, factors: Self) -> Self {
        Self(self.0 * factors.0, self.1 * factors.1)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F {
        self.0.mul_add(other.0, self.1 * other.1)
    }

    #[inline(always)]
    pub fn clamped(self, limit: f32) -> Self {
        let (low, high) = (F::splat(-limit), F::splat(limit));
        Self(self.0.max(low).min(high), self.1.max(low).min(high))
    }

    /// The greatest real part of its product with a number of the box with these radii.
    #[inline(always)]
    pub fn dot_sizes(self, radii: Self) -> F {
        let zero = F::splat(0.0);
        (self.0.max(zero - self.0)).mul_add(radii.0, self.1.max(zero - self.1) * radii.1)
    }
}

impl<F: Floats> Add for Complex<F> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<F: Floats> Sub for Complex<F> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<F: Floats> Mul for Complex<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0.mul_add(other.1, self.1 * other.0))
    }
}
