//! Vectors of the `wide` crate, which uses what the target always has: SSE2 on x86-64, for one,
//! and at the worst plain arrays.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use bytemuck::cast;
use wide::{f32x8, i32x8, u8x32, u16x16, u32x8};

use super::{Floats, Words};

const LANES: usize = 8;

#[derive(Clone, Copy)]
pub struct Lanes<V>(V);

macro_rules! operators {
    ($vector:ty: $($name:ident<$other:ty> $method:ident $operation:expr;)*) => {$(
        impl $name<$other> for Lanes<$vector> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: $other) -> Self {
                let operation: fn($vector, $other) -> $vector = $operation;
                Self(operation(self.0, other))
            }
        }
    )*};
}

operators! { f32x8:
    Add<Self> add |x, y| x + y.0; Sub<Self> sub |x, y| x - y.0;
    Mul<Self> mul |x, y| x * y.0; Div<Self> div |x, y| x / y.0;
}
operators! { u32x8:
    Add<Self> add |x, y| x + y.0; Sub<Self> sub |x, y| x - y.0; Mul<Self> mul |x, y| x * y.0;
    BitAnd<Self> bitand |x, y| x & y.0; BitOr<Self> bitor |x, y| x | y.0; BitXor<Self> bitxor |x, y| x ^ y.0;
    Shl<Self> shl |x, y| x.unbounded_shl(y.0); Shr<Self> shr |x, y| x.unbounded_shr(y.0);
    Shl<u32> shl |x, bits| x << bits; Shr<u32> shr |x, bits| x >> bits;
}

impl Floats for Lanes<f32x8> {
    const LANES: usize = LANES;
    type Words = Lanes<u32x8>;

    inlined! {
        fn splat(value: f32) -> Self { Self(f32x8::splat(value)) }
        fn load(values: &[f32]) -> Self { Self(f32x8::new(*values.first_chunk().expect("a whole vector"))) }
        fn store(self, values: &mut [f32]) { values[..LANES].copy_from_slice(&self.0.to_array()) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(self.0.mul_add(factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(self.0.sqrt()) }
        fn min(self, other: Self) -> Self { Self(self.0.fast_min(other.0)) }
        fn max(self, other: Self) -> Self { Self(self.0.fast_max(other.0)) }
        fn with_sign_of(self, other: Self) -> Self { Self(self.0.copysign(other.0)) }
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            Self(self.0.simd_gt(f32x8::ZERO).select(then.0, otherwise.0))
        }
        fn positive_lanes(self) -> u32 { self.0.simd_gt(f32x8::ZERO).to_bitmask() }
        fn floor(self) -> Lanes<u32x8> {
            // A comparison that holds gives −1.
            let whole = self.0.fast_trunc_int();
            Lanes(cast(whole + cast::<_, i32x8>(whole.round_float().simd_gt(self.0))))
        }
        fn ceil(self) -> Lanes<u32x8> { Lanes(u32x8::ZERO) - Self(-self.0).floor() }
        fn truncate(self) -> Lanes<u32x8> { Lanes(cast(self.0.fast_trunc_int())) }
    }
}

impl Lanes<u32x8> {
    inlined! {
        fn signed(self) -> i32x8 { cast(self.0) }
        fn halves(self) -> u16x16 { cast(self.0) }
        fn bytes(self) -> u8x32 {
            if cfg!(target_endian = "big") { cast(self.0.to_array().map(u32::to_le)) } else { cast(self.0) }
        }
    }
}

impl Words for Lanes<u32x8> {
    inlined! {
        fn splat(value: u32) -> Self { Self(u32x8::splat(value)) }
        fn load(values: &[u32]) -> Self { Self(u32x8::new(*values.first_chunk().expect("a whole vector"))) }
        fn store(self, values: &mut [u32]) { values[..LANES].copy_from_slice(&self.0.to_array()) }
        fn and_not(self, other: Self) -> Self { Self(self.0 & !other.0) }
        fn max(self, other: Self) -> Self { Self(cast(self.signed().max(other.signed()))) }
        fn select_from(self, table: &[u32]) -> Self {
            let (odd, high): (u32x8, u32x8) = (cast(self.signed() << 31 >> 31), cast(self.signed() << 30 >> 31));
            let low_pair = odd.select(u32x8::splat(table[1]), u32x8::splat(table[0]));
            Self(high.select(odd.select(u32x8::splat(table[3]), u32x8::splat(table[2])), low_pair))
        }
        fn negative_lanes(self) -> u32 { self.signed().is_negative().to_bitmask() }
        fn zero_lanes(self) -> u32 { self.0.simd_eq(u32x8::ZERO).to_bitmask() }
        fn compress(self, lanes: u32) -> Self {
            let (mut kept, mut count) = ([0; LANES], 0);
            for (lane, word) in self.0.to_array().into_iter().enumerate() {
                kept[count % LANES] = word;
                count += lanes as usize >> lane & 1;
            }
            Self(u32x8::new(kept))
        }
        fn gather(self, table: &[u32; 1024]) -> Self {
            Self(u32x8::new(self.0.to_array().map(|index| table[index as usize % 1024])))
        }
        fn mul_halves(self, factor: Self) -> Self { Self(cast(self.halves() * factor.halves())) }
        fn add_halves(self, other: Self) -> Self { Self(cast(self.halves() + other.halves())) }
        fn sub_halves(self, other: Self) -> Self { Self(cast(self.halves() - other.halves())) }
        fn reverse_halves(self) -> Self {
            let mut halves = self.halves().to_array();
            halves.reverse();
            Self(cast(halves))
        }
        fn mul_high_halves(self, factor: Self) -> Self { Self(cast(self.halves().mul_keep_high(factor.halves()))) }
        fn look_up(self, table: [u8; 16]) -> Self {
            Self(cast(cast::<_, u8x32>([table; 2]).swizzle_half_relaxed(cast(self.0))))
        }
        fn bytes_in(self, set: &[u8; 16]) -> u64 {
            let (set, bits): (u8x32, u8x32) = (cast([*set; 2]), cast([[1_u8, 2, 4, 8, 16, 32, 64, 128]; 4]));
            let (low, high) = (self & Self::splat(0x0f0f_0f0f), (self >> 4) & Self::splat(0x0707_0707));
            let bit = bits.swizzle_half_relaxed(high.bytes());
            (set.swizzle_half_relaxed(low.bytes()) & bit).simd_eq(bit).to_bitmask().into()
        }
        fn zero_bytes(self) -> u64 { self.bytes().simd_eq(u8x32::ZERO).to_bitmask().into() }
    }
}
