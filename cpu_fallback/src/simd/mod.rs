//! The vector operations that both sieves are written in, and the choice of an instruction set.
//!
//! Code that is generic over [`Floats`] must be `#[inline(always)]` and keep vectors out of
//! closures: only what is inlined into an entry point is compiled for its instruction set.

/// Marks each of the functions `#[inline(always)]`.
macro_rules! inlined {
    ($($function:item)*) => {$(
        #[inline(always)]
        $function
    )*};
}

/// The same for functions whose bodies call intrinsics.
#[allow(unused_macros, reason = "some targets have only the portable form")]
macro_rules! intrinsics {
    ($(fn $name:ident $parameters:tt $(-> $output:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name $parameters $(-> $output)? {
            // SAFETY: see the top of the file that uses this macro.
            unsafe { $body }
        }
    )*};
}

mod instruction_set;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

pub use self::instruction_set::InstructionSet;

/// The most lanes of any vector. Lane counts are multiples of 8 that divide it.
pub const MAX_LANES: usize = 16;

/// The number of each lane.
pub const LANE_NUMBERS: [f32; MAX_LANES] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// A vector of `f32`.
pub trait Floats:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const LANES: usize;
    type Words: Words;

    fn splat(value: f32) -> Self;
    /// The first `LANES` values.
    fn load(values: &[f32]) -> Self;
    fn store(self, values: &mut [f32]);
    /// self·factor + term, fused or not.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    /// For operands that are not NaN, as is `max`.
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// A value that is not negative, with the sign of `other`.
    fn with_sign_of(self, other: Self) -> Self;
    fn if_positive(self, then: Self, otherwise: Self) -> Self;
    /// Bit i is set if lane i is positive.
    fn positive_lanes(self) -> u32;
    /// For values inside the range of an `i32`, as are `ceil` and `truncate`.
    fn floor(self) -> Self::Words;
    fn ceil(self) -> Self::Words;
    fn truncate(self) -> Self::Words;
}

/// A vector of 32-bit words. Arithmetic wraps. A shift by a lane of 32 or more gives zero, and a
/// count for all lanes must be under 32.
pub trait Words:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn splat(value: u32) -> Self;
    fn load(values: &[u32]) -> Self;
    fn store(self, values: &mut [u32]);
    fn and_not(self, other: Self) -> Self;
    /// The larger as an `i32`.
    fn max(self, other: Self) -> Self;
    /// The one of the first four words that the two low bits of each lane name.
    fn select_from(self, table: &[u32]) -> Self;
    /// Bit i is set if lane i is negative as an `i32`.
    fn negative_lanes(self) -> u32;
    /// Bit i is set if lane i is zero.
    fn zero_lanes(self) -> u32;
    /// The lanes whose bits are set, moved to the front in order. The rest are arbitrary.
    fn compress(self, lanes: u32) -> Self;
    /// The entries that the ten low bits of each lane name.
    fn gather(self, table: &[u32; 1024]) -> Self;

    /// The product in each half of 16 bits.
    fn mul_halves(self, factor: Self) -> Self;
    fn add_halves(self, other: Self) -> Self;
    fn sub_halves(self, other: Self) -> Self;
    /// The halves of the whole vector in the opposite order. Each lane has its low half first.
    fn reverse_halves(self) -> Self;
    /// The high 16 bits of the unsigned product in each half.
    fn mul_high_halves(self, factor: Self) -> Self;
    /// Bit i is set if byte i, which must be under 128, is in the set. The set holds 16·b + k if
    /// bit b of its byte k is set. Each lane has its least significant byte first.
    fn bytes_in(self, set: &[u8; 16]) -> u64;
    /// Each byte, which must be under 16, becomes the entry of the table that it names.
    fn look_up(self, table: [u8; 16]) -> Self;
    /// Bit i is set if byte i is zero.
    fn zero_bytes(self) -> u64;
}

/// Work that is written once for all instruction sets.
pub trait Vectorised {
    type Output;
    fn run<F: Floats>(self) -> Self::Output;
}
