//! Sequences of bits, in which both sieves hold one bit for each point of a row.

use crate::simd::Words;

/// The positions of the bits that are set.
pub fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}

/// In each lane, the 32 bits of a sequence from an index under 128 on.
#[inline(always)]
pub fn bits_from<W: Words>(sequence: &[u32; 5], index: W) -> W {
    let (word, shift) = (index >> 5, index & W::splat(31));
    word.select_from(sequence) >> shift | word.select_from(&sequence[1..]) << (W::splat(32) - shift)
}
