//! Vectors in pairs of NEON registers, on 64-bit ARM. The first register holds lanes 0 to 3.
//!
//! Every intrinsic here is safe because every operating system for 64-bit ARM requires NEON.
//! Loads and stores go through arrays of the vector's length.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use bytemuck::cast;

use super::{Floats, Vectorised, Words};

pub fn run<W: Vectorised>(work: W) -> W::Output {
    work.run::<F8>()
}

#[derive(Clone, Copy)]
struct F8([float32x4_t; 2]);

#[derive(Clone, Copy)]
struct W8([uint32x4_t; 2]);

/// Calls an intrinsic on the first registers of the vectors, and then on the second ones. The
/// registers are read as whatever type the intrinsic takes.
macro_rules! on_both {
    ($intrinsic:path: $($vector:expr),*) => {
        [cast($intrinsic($(cast($vector.0[0])),*)), cast($intrinsic($(cast($vector.0[1])),*))]
    };
}

macro_rules! operators {
    ($vector:ident: $($name:ident $method:ident $intrinsic:ident;)*) => {$(
        impl $name for $vector {
            type Output = Self;
            intrinsics! { fn $method(self, other: Self) -> Self { Self(on_both!($intrinsic: self, other)) } }
        }
    )*};
}

operators! { F8: Add add vaddq_f32; Sub sub vsubq_f32; Mul mul vmulq_f32; Div div vdivq_f32; }
operators! { W8:
    Add add vaddq_u32; Sub sub vsubq_u32; Mul mul vmulq_u32;
    BitAnd bitand vandq_u32; BitOr bitor vorrq_u32; BitXor bitxor veorq_u32;
}

// NEON shifts left by the low byte of a lane, read with a sign. So counts are first cut to 32, and
// a shift to the right is one by the negative count.
impl Shl for W8 {
    type Output = Self;
    inlined! { fn shl(self, counts: Self) -> Self { self.shift(counts.at_most(32)) } }
}

impl Shr for W8 {
    type Output = Self;
    inlined! { fn shr(self, counts: Self) -> Self { self.shift(Self::splat(0).sub(counts.at_most(32))) } }
}

impl Shl<u32> for W8 {
    type Output = Self;
    inlined! { fn shl(self, count: u32) -> Self { self.shift(Self::splat(count)) } }
}

impl Shr<u32> for W8 {
    type Output = Self;
    inlined! { fn shr(self, count: u32) -> Self { self.shift(Self::splat(count.wrapping_neg())) } }
}

/// Bytes k and 8 + k have just bit k set.
const SINGLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];

/// For each set of lanes, the places of their bytes in rising order.
static PLACES: [[u8; 32]; 256] = {
    let (mut table, mut lanes) = ([[0; 32]; 256], 0);
    while lanes < 256 {
        let (mut place, mut count) = (0, 0);
        while place < 32 {
            table[lanes][count] = place as u8;
            count += lanes >> (place / 4) & 1;
            place += 1;
        }
        lanes += 1;
    }
    table
};

impl W8 {
    intrinsics! {
        fn shift(self, counts: Self) -> Self { Self(on_both!(vshlq_u32: self, counts)) }
        fn at_most(self, most: u32) -> Self { Self(on_both!(vminq_u32: self, Self::splat(most))) }
        // One bit for each lane of a comparison's outcome, in which a lane has all bits or none.
        fn lane_bits(self) -> u32 {
            let halves = vuzp1q_u16(cast(self.0[0]), cast(self.0[1]));
            vaddvq_u16(vandq_u16(halves, cast([1_u16, 2, 4, 8, 16, 32, 64, 128]))).into()
        }
        // The same for each byte.
        fn byte_bits(self) -> u64 {
            let bits = self & Self(cast([SINGLE_BITS; 2]));
            let pairs = vpaddq_u8(cast(bits.0[0]), cast(bits.0[1]));
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u32::<0>(cast(vpaddq_u8(fours, fours))).into()
        }
    }
}

impl Floats for F8 {
    const LANES: usize = 8;
    type Words = W8;

    inlined! {
        fn splat(value: f32) -> Self { Self(cast([value; 8])) }
        fn load(values: &[f32]) -> Self { Self(cast(*values.first_chunk::<8>().expect("a whole vector"))) }
        fn store(self, values: &mut [f32]) { values[..8].copy_from_slice(&cast::<_, [f32; 8]>(self.0)) }
    }
    intrinsics! {
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(on_both!(vfmaq_f32: term, self, factor)) }
        fn sqrt(self) -> Self { Self(on_both!(vsqrtq_f32: self)) }
        fn min(self, other: Self) -> Self { Self(on_both!(vminq_f32: self, other)) }
        fn max(self, other: Self) -> Self { Self(on_both!(vmaxq_f32: self, other)) }
        fn with_sign_of(self, other: Self) -> Self { Self(on_both!(vbslq_f32: W8::splat(1 << 31), other, self)) }
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            let positive = W8(on_both!(vcgtzq_f32: self));
            Self(on_both!(vbslq_f32: positive, then, otherwise))
        }
        fn positive_lanes(self) -> u32 { W8(on_both!(vcgtzq_f32: self)).lane_bits() }
        fn floor(self) -> W8 { W8(on_both!(vcvtmq_s32_f32: self)) }
        fn ceil(self) -> W8 { W8(on_both!(vcvtpq_s32_f32: self)) }
        fn truncate(self) -> W8 { W8(on_both!(vcvtq_s32_f32: self)) }
    }
}

impl Words for W8 {
    inlined! {
        fn splat(value: u32) -> Self { Self(cast([value; 8])) }
        fn load(values: &[u32]) -> Self { Self(cast(*values.first_chunk::<8>().expect("a whole vector"))) }
        fn store(self, values: &mut [u32]) { values[..8].copy_from_slice(&cast::<_, [u32; 8]>(self.0)) }
        fn select_from(self, table: &[u32]) -> Self {
            let places = (self & Self::splat(3)) * Self::splat(0x0404_0404) + Self::splat(0x0302_0100);
            places.look_up(cast(*table.first_chunk::<4>().expect("four words")))
        }
        fn mul_high_halves(self, factor: Self) -> Self { Self(on_both!(multiply_high: self, factor)) }
        fn gather(self, table: &[u32; 1024]) -> Self {
            let places: [u32; 8] = cast((self & Self::splat(1023)).0);
            Self(cast(places.map(|place| table[place as usize % 1024])))
        }
    }
    intrinsics! {
        fn and_not(self, other: Self) -> Self { Self(on_both!(vbicq_u32: self, other)) }
        fn max(self, other: Self) -> Self { Self(on_both!(vmaxq_s32: self, other)) }
        fn negative_lanes(self) -> u32 { Self(on_both!(vcltzq_s32: self)).lane_bits() }
        fn zero_lanes(self) -> u32 { Self(on_both!(vceqzq_u32: self)).lane_bits() }
        fn compress(self, lanes: u32) -> Self {
            let table = uint8x16x2_t(cast(self.0[0]), cast(self.0[1]));
            let [first, second]: [uint8x16_t; 2] = cast(PLACES[lanes as usize % 256]);
            Self(cast([vqtbl2q_u8(table, first), vqtbl2q_u8(table, second)]))
        }
        fn mul_halves(self, factor: Self) -> Self { Self(on_both!(vmulq_u16: self, factor)) }
        fn add_halves(self, other: Self) -> Self { Self(on_both!(vaddq_u16: self, other)) }
        fn sub_halves(self, other: Self) -> Self { Self(on_both!(vsubq_u16: self, other)) }
        fn reverse_halves(self) -> Self {
            let order: [u8; 16] = [14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1];
            Self(on_both!(vqtbl1q_u8: Self([self.0[1], self.0[0]]), Self(cast([order; 2]))))
        }
        fn look_up(self, table: [u8; 16]) -> Self {
            Self(on_both!(vqtbl1q_u8: Self(cast([table; 2])), self))
        }
        fn bytes_in(self, set: &[u8; 16]) -> u64 {
            let bit = Self(on_both!(vshrq_n_u8::<4>: self)).look_up(SINGLE_BITS);
            let byte = (self & Self::splat(0x0f0f_0f0f)).look_up(*set);
            Self(on_both!(vtstq_u8: byte, bit)).byte_bits()
        }
        fn zero_bytes(self) -> u64 { Self(on_both!(vceqzq_u8: self)).byte_bits() }
    }
}

intrinsics! {
    fn multiply_high(x: uint16x8_t, y: uint16x8_t) -> uint16x8_t {
        let (low, high) = (vmull_u16(vget_low_u16(x), vget_low_u16(y)), vmull_high_u16(x, y));
        vuzp2q_u16(cast(low), cast(high))
    }
}
