//! The tables of masks, and how an ideal of a slice finds its own.
//!
//! Multiplying the roots by λ multiplies b, c, d and e by λ², λ³, λ⁴ and λ⁵, and Δ by a square. So
//! one table serves all steps along a row that differ by a fifth power.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use std::sync::LazyLock;

use martinet::Element;
use martinet::native::Ideal;
use rustc_hash::FxHashMap;

use super::kernels::Kernels;
use super::records::{Divisor, LIMB_BITS, MaskTable, MaskedIdeal, NativePrime, WIDE_NORM};
use crate::gpu::api::{Buffer, Gpu, Result};

/// The norms that have tables. The narrow masks take 18 MB, and the wide ones 172 MB.
const NORMS: [u32; 22] =
    [3, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89];

#[derive(Default)]
struct Layout {
    tables: Vec<MaskTable>,
    /// By norm and by the residue of a step, which is not zero: the place of a table, and the λ
    /// that turns the step into that of the table.
    by_step: FxHashMap<[u32; 2], (u32, u32)>,
    /// The words of the narrow masks, and of all.
    words: [u32; 2],
}

static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    let mut layout = Layout::default();
    for p in NORMS {
        let (ideal, is_wide) = (Ideal::new([p, 0], 0), p >= WIDE_NORM);
        let non_residues = *ideal.non_residues.first_chunk().expect("a norm under 2⁷");
        for unit in 1..p {
            if !layout.by_step.contains_key(&[p, unit]) {
                let place = layout.words[1];
                for x in 1..p {
                    let scale = ideal.inverse(x).expect("a residue that is not zero");
                    layout.by_step.insert([p, x.pow(4) % p * x * unit % p], (place, scale));
                }
                layout.tables.push(MaskTable { non_residues, p: divisor(p), unit, place });
                layout.words[usize::from(is_wide)..]
                    .fill(place + ((2 * p.pow(3)) << u32::from(is_wide)));
            }
        }
    }
    layout
});

fn divisor(p: u32) -> Divisor {
    Divisor { value: p, reciprocal: (u32::MAX / p).cast_signed() }
}

/// The length of the tables, with or without the wide ones.
pub fn mask_words(has_wide: bool) -> usize {
    LAYOUT.words[usize::from(has_wide)] as usize
}

/// Has the card make the tables, with or without the wide ones, and waits for it.
pub fn make_masks(
    gpu: &Gpu,
    Kernels { make_masks, .. }: &Kernels,
    has_wide: bool,
) -> Result<Buffer<u64>> {
    let words = mask_words(has_wide);
    let (masks, stream) = (gpu.buffer(words)?, gpu.stream()?);
    for table in LAYOUT.tables.iter().filter(|table| (table.place as usize) < words) {
        make_masks.launch(&stream, make_masks.shape(table.p.value.pow(3).into()), table, &masks)?;
    }
    stream.take_timings()?;
    Ok(masks)
}

pub fn prime_record(ideal: &Ideal) -> NativePrime {
    let (p, high) = (ideal.p.cast_signed(), 1 << LIMB_BITS);
    let limbs = [Element::new(high, 0), Element::new(0, 1), Element::new(0, high)];
    let limbs = limbs.map(|limb| (ideal.residue(limb).cast_signed() + p / 2) % p - p / 2);
    NativePrime { p: divisor(ideal.p), limbs, characters: ideal.characters }
}

/// For quintics with this a1, and rows that run along the first vector of a basis of values of a5.
/// `None` if the ideal has no table, or holds that vector.
pub fn masked_record(ideal: &Ideal, a1: Element, basis: [Element; 2]) -> Option<MaskedIdeal> {
    let (p, [along, across]) = (ideal.p, basis.map(|vector| ideal.residue(vector * 3125)));
    let (place, scale) = *LAYOUT.by_step.get(&[p, along])?;
    let scales = [scale.pow(2) % p, scale.pow(3) % p, scale.pow(4) % p, ideal.inverse(along)?];
    let fraction =
        |residue: u32| ((u64::from(residue % p) << 33) / u64::from(p)).div_ceil(2) as u32;
    let form = |factor: Element, scale: u32| {
        [1, ideal.root].map(|coordinate| fraction(coordinate * ideal.residue(factor) * scale))
    };
    Some(MaskedIdeal {
        prime: prime_record(ideal),
        place,
        scales,
        d_by_a4: form(Element::new(625, 0), scales[2]),
        position_by_a4: form(a1 * -625, scales[3]),
        position_by_a5: form(Element::new(3125, 0), scales[3]),
        step: across * scales[3] % p,
    })
}
