//! Vectors in AVX2 and AVX-512 registers.
//!
//! Every intrinsic here is safe for one reason: the vector types are private, and are named only
//! by entry points that run after their extension was detected. Loads and stores go through
//! slices that were just cut to the vector's length, and gathers through indices just cut to the
//! table's.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use super::{Floats, Vectorised, Words};

/// An extension that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension {
    wide: bool,
}

impl Extension {
    pub fn detect() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        let avx512 = avx2
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512bw");
        [(avx2, false), (avx512, true)]
            .into_iter()
            .filter_map(|(has, wide)| has.then_some(Self { wide }))
    }

    pub fn name(self) -> &'static str {
        if self.wide { "avx512" } else { "avx2" }
    }

    pub fn run<W: Vectorised>(self, work: W) -> W::Output {
        // SAFETY: only `detect` makes an `Extension`, after checking all that its entry point enables.
        unsafe { if self.wide { run_avx512(work) } else { run_avx2(work) } }
    }
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
fn run_avx2<W: Vectorised>(work: W) -> W::Output {
    work.run::<F8>()
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,avx512f,avx512dq,avx512bw")]
fn run_avx512<W: Vectorised>(work: W) -> W::Output {
    work.run::<F16>()
}

/// Defines a vector type with its operators.
macro_rules! vector {
    ($vector:ident($register:ty): $($name:ident $method:ident $intrinsic:ident;)*) => {
        #[derive(Clone, Copy)]
        struct $vector($register);
        $(impl $name for $vector {
            type Output = Self;
            intrinsics! { fn $method(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) } }
        })*
    };
}

/// Defines functions that are one instruction each. The compiler lowers the intrinsics for these
/// to several, which costs the sieve a fifth of its speed.
macro_rules! instructions {
    ($feature:literal $class:ident $register:ty: $($name:ident $mnemonic:literal;)*) => {$(
        #[inline]
        #[target_feature(enable = $feature)]
        fn $name(x: $register, y: $register) -> $register {
            let result;
            // SAFETY: the instruction belongs to the feature, and touches only these registers.
            unsafe {
                asm!(
                    concat!($mnemonic, " {}, {}, {}"), lateout($class) result, in($class) x, in($class) y,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            result
        }
    )*};
}

instructions! { "avx2" ymm_reg __m256i:
    shift_left_8 "vpsllvd"; shift_right_8 "vpsrlvd"; multiply_high_8 "vpmulhuw";
}
instructions! { "avx512bw" zmm_reg __m512i:
    shift_left_16 "vpsllvd"; shift_right_16 "vpsrlvd"; multiply_high_16 "vpmulhuw";
}

/// Defines the shifts of all lanes by one count.
macro_rules! uniform_shifts {
    ($($vector:ident $name:ident $method:ident $intrinsic:ident;)*) => {$(
        impl $name<u32> for $vector {
            type Output = Self;
            intrinsics! {
                fn $method(self, bits: u32) -> Self { Self($intrinsic(self.0, _mm_cvtsi32_si128(bits as i32))) }
            }
        }
    )*};
}

uniform_shifts! {
    W8 Shl shl _mm256_sll_epi32; W8 Shr shr _mm256_srl_epi32;
    W16 Shl shl _mm512_sll_epi32; W16 Shr shr _mm512_srl_epi32;
}

vector! { F8(__m256):
    Add add _mm256_add_ps; Sub sub _mm256_sub_ps; Mul mul _mm256_mul_ps; Div div _mm256_div_ps;
}
vector! { W8(__m256i):
    Add add _mm256_add_epi32; Sub sub _mm256_sub_epi32; Mul mul _mm256_mullo_epi32;
    BitAnd bitand _mm256_and_si256; BitOr bitor _mm256_or_si256; BitXor bitxor _mm256_xor_si256;
    Shl shl shift_left_8; Shr shr shift_right_8;
}
vector! { F16(__m512):
    Add add _mm512_add_ps; Sub sub _mm512_sub_ps; Mul mul _mm512_mul_ps; Div div _mm512_div_ps;
}
vector! { W16(__m512i):
    Add add _mm512_add_epi32; Sub sub _mm512_sub_epi32; Mul mul _mm512_mullo_epi32;
    BitAnd bitand _mm512_and_si512; BitOr bitor _mm512_or_si512; BitXor bitxor _mm512_xor_si512;
    Shl shl shift_left_16; Shr shr shift_right_16;
}

/// Byte k has just bit k set.
const SINGLE_BITS: i64 = i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);

/// For each byte, the positions of its set bits in rising order, four bits to a position.
static SET_BITS: [u32; 256] = {
    let (mut table, mut byte) = ([0; 256], 1_usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 4 | byte.trailing_zeros();
        byte += 1;
    }
    table
};

impl Floats for F8 {
    const LANES: usize = 8;
    type Words = W8;

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm256_set1_ps(value)) }
        fn load(values: &[f32]) -> Self { Self(_mm256_loadu_ps(values[..8].as_ptr())) }
        fn store(self, values: &mut [f32]) { _mm256_storeu_ps(values[..8].as_mut_ptr(), self.0) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm256_fmadd_ps(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_ps(self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_ps(self.0, other.0)) }
        fn with_sign_of(self, other: Self) -> Self {
            Self(_mm256_or_ps(self.0, _mm256_and_ps(other.0, _mm256_set1_ps(-0.0))))
        }
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_ps(otherwise.0, then.0, _mm256_cmp_ps::<_CMP_GT_OQ>(self.0, _mm256_setzero_ps())))
        }
        fn positive_lanes(self) -> u32 {
            _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, _mm256_setzero_ps())) as u32
        }
        fn floor(self) -> W8 { Self(_mm256_floor_ps(self.0)).truncate() }
        fn ceil(self) -> W8 { Self(_mm256_ceil_ps(self.0)).truncate() }
        fn truncate(self) -> W8 { W8(_mm256_cvttps_epi32(self.0)) }
    }
}

impl Words for W8 {
    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn load(values: &[u32]) -> Self { Self(_mm256_loadu_si256(values[..8].as_ptr().cast())) }
        fn store(self, values: &mut [u32]) { _mm256_storeu_si256(values[..8].as_mut_ptr().cast(), self.0) }
        fn and_not(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_epi32(self.0, other.0)) }
        fn select_from(self, table: &[u32]) -> Self {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table[..4].as_ptr().cast()));
            Self(_mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(table), self.0)))
        }
        fn negative_lanes(self) -> u32 { _mm256_movemask_ps(_mm256_castsi256_ps(self.0)) as u32 }
        fn zero_lanes(self) -> u32 { Self(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256())).negative_lanes() }
        fn compress(self, lanes: u32) -> Self {
            let order = Self::splat(SET_BITS[lanes as usize % 256]) >> Self::load(&[0, 4, 8, 12, 16, 20, 24, 28]);
            Self(_mm256_permutevar8x32_epi32(self.0, order.0))
        }
        fn gather(self, table: &[u32; 1024]) -> Self {
            Self(_mm256_i32gather_epi32::<4>(table.as_ptr().cast(), (self & Self::splat(1023)).0))
        }
        fn mul_halves(self, factor: Self) -> Self { Self(_mm256_mullo_epi16(self.0, factor.0)) }
        fn add_halves(self, other: Self) -> Self { Self(_mm256_add_epi16(self.0, other.0)) }
        fn sub_halves(self, other: Self) -> Self { Self(_mm256_sub_epi16(self.0, other.0)) }
        fn reverse_halves(self) -> Self {
            let order = _mm256_broadcastsi128_si256(_mm_setr_epi8(14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1));
            Self(_mm256_permute4x64_epi64::<0b01_00_11_10>(_mm256_shuffle_epi8(self.0, order)))
        }
        fn mul_high_halves(self, factor: Self) -> Self { Self(multiply_high_8(self.0, factor.0)) }
        fn look_up(self, table: [u8; 16]) -> Self {
            Self(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytemuck::cast(table)), self.0))
        }
        fn bytes_in(self, set: &[u8; 16]) -> u64 {
            let set = _mm256_broadcastsi128_si256(_mm_loadu_si128(set.as_ptr().cast()));
            let high = (self >> 4) & Self::splat(0x0707_0707);
            let bit = _mm256_shuffle_epi8(_mm256_set1_epi64x(SINGLE_BITS), high.0);
            Self(_mm256_andnot_si256(_mm256_shuffle_epi8(set, self.0), bit)).zero_bytes()
        }
        fn zero_bytes(self) -> u64 {
            (_mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())) as u32).into()
        }
    }
}

impl Floats for F16 {
    const LANES: usize = 16;
    type Words = W16;

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm512_set1_ps(value)) }
        fn load(values: &[f32]) -> Self { Self(_mm512_loadu_ps(values[..16].as_ptr())) }
        fn store(self, values: &mut [f32]) { _mm512_storeu_ps(values[..16].as_mut_ptr(), self.0) }
        fn mul_add(self, factor: Self, term: Self) -> Self { Self(_mm512_fmadd_ps(self.0, factor.0, term.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_ps(self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_ps(self.0, other.0)) }
        fn with_sign_of(self, other: Self) -> Self {
            Self(_mm512_or_ps(self.0, _mm512_and_ps(other.0, _mm512_set1_ps(-0.0))))
        }
        fn if_positive(self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_ps(self.positive_lanes() as u16, otherwise.0, then.0))
        }
        fn positive_lanes(self) -> u32 { _mm512_cmp_ps_mask::<_CMP_GT_OQ>(self.0, _mm512_setzero_ps()).into() }
        fn floor(self) -> W16 { W16(_mm512_cvt_roundps_epi32::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(self.0)) }
        fn ceil(self) -> W16 { W16(_mm512_cvt_roundps_epi32::<{ _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC }>(self.0)) }
        fn truncate(self) -> W16 { W16(_mm512_cvttps_epi32(self.0)) }
    }
}

impl Words for W16 {
    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn load(values: &[u32]) -> Self { Self(_mm512_loadu_si512(values[..16].as_ptr().cast())) }
        fn store(self, values: &mut [u32]) { _mm512_storeu_si512(values[..16].as_mut_ptr().cast(), self.0) }
        fn and_not(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_epi32(self.0, other.0)) }
        fn select_from(self, table: &[u32]) -> Self {
            let table = _mm512_broadcast_i32x4(_mm_loadu_si128(table[..4].as_ptr().cast()));
            Self(_mm512_castps_si512(_mm512_permutevar_ps(_mm512_castsi512_ps(table), self.0)))
        }
        fn negative_lanes(self) -> u32 { _mm512_movepi32_mask(self.0).into() }
        fn zero_lanes(self) -> u32 { _mm512_testn_epi32_mask(self.0, self.0).into() }
        fn compress(self, lanes: u32) -> Self { Self(_mm512_mask_compress_epi32(self.0, lanes as u16, self.0)) }
        fn gather(self, table: &[u32; 1024]) -> Self {
            Self(_mm512_i32gather_epi32::<4>((self & Self::splat(1023)).0, table.as_ptr().cast()))
        }
        fn mul_halves(self, factor: Self) -> Self { Self(_mm512_mullo_epi16(self.0, factor.0)) }
        fn add_halves(self, other: Self) -> Self { Self(_mm512_add_epi16(self.0, other.0)) }
        fn sub_halves(self, other: Self) -> Self { Self(_mm512_sub_epi16(self.0, other.0)) }
        fn reverse_halves(self) -> Self {
            let order: [u32; 16] = std::array::from_fn(|lane| 0x1e_001f - 0x2_0002 * lane as u32);
            Self(_mm512_permutexvar_epi16(Self::load(&order).0, self.0))
        }
        fn mul_high_halves(self, factor: Self) -> Self { Self(multiply_high_16(self.0, factor.0)) }
        fn look_up(self, table: [u8; 16]) -> Self {
            Self(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(bytemuck::cast(table)), self.0))
        }
        fn bytes_in(self, set: &[u8; 16]) -> u64 {
            let set = _mm512_broadcast_i32x4(_mm_loadu_si128(set.as_ptr().cast()));
            let high = (self >> 4) & Self::splat(0x0707_0707);
            let bit = _mm512_shuffle_epi8(_mm512_set1_epi64(SINGLE_BITS), high.0);
            _mm512_test_epi8_mask(_mm512_shuffle_epi8(set, self.0), bit)
        }
        fn zero_bytes(self) -> u64 { _mm512_testn_epi8_mask(self.0, self.0) }
    }
}
