//! Vectors as plain arrays, which the compiler maps to what the target has, such as NEON.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use super::{Floats, Words};

const LANES: usize = 8;

#[derive(Clone, Copy)]
pub struct Lanes<T>([T; LANES]);

impl<T: Copy> Lanes<T> {
    #[inline(always)]
    fn each(lane: impl FnMut(usize) -> T) -> Self {
        Self(std::array::from_fn(lane))
    }

    #[inline(always)]
    fn bits(self, test: impl Fn(T) -> bool) -> u32 {
        (0..LANES).fold(0, |bits, i| bits | u32::from(test(self.0[i])) << i)
    }
}

impl Lanes<u32> {
    inlined! {
        fn halves(self) -> [u16; 2 * LANES] { bytemuck::cast(self.0) }
        fn from_halves(half: impl FnMut(usize) -> u16) -> Self {
            Self(bytemuck::cast::<[u16; 2 * LANES], _>(std::array::from_fn(half)))
        }
        fn byte_bits(self, test: impl Fn(u8) -> bool) -> u64 {
            let bytes: [u8; 4 * LANES] = bytemuck::cast(self.0.map(u32::to_le));
            (0..4 * LANES).fold(0, |bits, i| bits | u64::from(test(bytes[i])) << i)
        }
    }
}

macro_rules! operators {
    ($lane:ty: $($name:ident $method:ident $operation:expr;)*) => {$(
        impl $name for Lanes<$lane> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::each(|i| $operation(self.0[i], other.0[i]))
            }
        }
    )*};
}

operators! { f32: Add add f32::add; Sub sub f32::sub; Mul mul f32::mul; Div div f32::div; }
operators! { u32:
    Add add u32::wrapping_add; Sub sub u32::wrapping_sub; Mul mul u32::wrapping_mul;
    BitAnd bitand u32::bitand; BitOr bitor u32::bitor; BitXor bitxor u32::bitxor;
    Shl shl u32::unbounded_shl; Shr shr u32::unbounded_shr;
}

impl Shl<u32> for Lanes<u32> {
    type Output = Self;
    inlined! { fn shl(self, bits: u32) -> Self { Self::each(|i| self.0[i] << bits) } }
}

impl Shr<u32> for Lanes<u32> {
    type Output = Self;
    inlined! { fn shr(self, bits: u32) -> Self { Self::each(|i| self.0[i] >> bits) } }
}

impl Floats for Lanes<f32> {
    const LANES: usize = LANES;
    type Words = Lanes<u32>;

    inlined! {
        fn splat(value: f32) -> Self { Self([value; LANES]) }
        fn load(values: &[f32]) -> Self { Self(*values.first_chunk().expect("a whole vector")) }
        fn mul_add(self, factor: Self, term: Self) -> Self { self * factor + term }
        fn sqrt(self) -> Self { Self::each(|i| self.0[i].sqrt()) }
        fn min(self, other: Self) -> Self { (other - self).if_positive(self, other) }
        fn max(self, other: Self) -> Self { (self - other).if_positive(self, other) }
        fn with_sign_of(self, other: Self) -> Self { Self::each(|i| self.0[i].copysign(other.0[i])) }
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            Self::each(|i| if self.0[i] > 0.0 { then.0[i] } else { otherwise.0[i] })
        }
        fn positive_lanes(self) -> u32 { self.bits(|x| x > 0.0) }
        fn floor(self) -> Lanes<u32> { Lanes::each(|i| self.0[i].floor() as i32 as u32) }
        fn ceil(self) -> Lanes<u32> { Lanes::each(|i| self.0[i].ceil() as i32 as u32) }
        fn truncate(self) -> Lanes<u32> { Lanes::each(|i| self.0[i] as i32 as u32) }
    }
}

impl Words for Lanes<u32> {
    inlined! {
        fn splat(value: u32) -> Self { Self([value; LANES]) }
        fn load(values: &[u32]) -> Self { Self(*values.first_chunk().expect("a whole vector")) }
        fn store(self, values: &mut [u32]) { values[..LANES].copy_from_slice(&self.0) }
        fn and_not(self, other: Self) -> Self { Self::each(|i| self.0[i] & !other.0[i]) }
        fn max(self, other: Self) -> Self { Self::each(|i| (self.0[i] as i32).max(other.0[i] as i32) as u32) }
        fn select_from(self, table: &[u32]) -> Self { Self::each(|i| table[..4][self.0[i] as usize % 4]) }
        fn negative_lanes(self) -> u32 { self.bits(|x| (x as i32) < 0) }
        fn zero_lanes(self) -> u32 { self.bits(|x| x == 0) }
        fn gather(self, table: &[u32; 1024]) -> Self { Self::each(|i| table[self.0[i] as usize % 1024]) }
        fn mul_add_halves(self, factor: Self, term: Self) -> Self {
            let (x, y, z) = (self.halves(), factor.halves(), term.halves());
            Self::from_halves(|i| x[i].wrapping_mul(y[i]).wrapping_add(z[i]))
        }
        fn mul_high_halves(self, factor: Self) -> Self {
            let (x, y) = (self.halves(), factor.halves());
            Self::from_halves(|i| ((u32::from(x[i]) * u32::from(y[i])) >> 16) as u16)
        }
        fn bytes_in(self, set: &[u8; 16]) -> u64 { self.byte_bits(|x| set[usize::from(x % 16)] >> (x / 16 % 8) & 1 != 0) }
        fn zero_bytes(self) -> u64 { self.byte_bits(|x| x == 0) }
    }
}
