//! Which points of a row pass the sieve at one ideal of norm p, for one residue of d. This
//! *pattern* has period p.

use martinet::native::{Ideal, RowIdeal};

use crate::simd::{Floats, MAX_LANES, Words};

/// Bit k is set if the quintic at position k passes, for k as far as p + 31.
pub(super) type Pattern = [u32; 5];

/// The positions that are worked out: whole vectors of bytes that hold a pattern.
const POSITIONS: usize = 192;

/// Fractions of 16 bits, two in a word: those of the even positions, and those of the odd ones.
type Fractions = [[u32; POSITIONS / 4]; 2];

/// Makes the patterns of one ideal.
pub(super) struct PatternMaker {
    p: u32,
    /// e, e², e³ and 3125e⁴ at each position. The last also holds half a residue, so that a sum
    /// with an error under 1/(2p) is cut to the right residue.
    powers: [Fractions; 4],
    /// The residues that agree with the first class δ, and those that do not. Zero is in both.
    sets: [[u8; 16]; 2],
}

impl PatternMaker {
    pub fn new(row: &RowIdeal, ideal: &Ideal) -> Self {
        let p = row.p;
        let (mut powers, mut sets) = ([[[0; POSITIONS / 4]; 2]; 4], [[0; 16]; 2]);
        let fractions: Vec<_> = (0..p).map(|r| fraction(p, r)).collect();
        for position in 0..(p as usize + 31).max((p as usize).next_multiple_of(4 * MAX_LANES)) {
            let e = i64::from(row.unit) * position as i64;
            for (k, power) in [e, e * e, e * e * e, 3125 * i64::from(ideal.reduce(e * e)).pow(2)]
                .into_iter()
                .enumerate()
            {
                let half = if k == 3 { 0x8000 / p } else { 0 };
                let word = &mut powers[k][position % 2][position / 4];
                *word |=
                    (fractions[ideal.reduce(power) as usize] + half) << (position / 2 % 2 * 16);
            }
        }
        for r in 0..p {
            let differs = u32::from(ideal.is_non_residue(r)) != row.character;
            for (set, wanted) in sets.iter_mut().zip([false, true]) {
                set[r as usize % 16] |= u8::from(r == 0 || differs == wanted) << (r / 16);
            }
        }
        Self { p, powers, sets }
    }

    /// The values of a quartic in e at the positions from 4·`start` on, one in each byte. Each is
    /// wrong by at most (3p + 2)/2 units of 2⁻¹⁶ before it is cut, which is under 1/(2p).
    #[inline(always)]
    fn values<W: Words>(&self, quartic: [u32; 4], start: usize) -> W {
        let both = |half: u32| half * 0x1_0001;
        let mut values = [W::splat(both(fraction(self.p, quartic[0]))); 2];
        for (parity, value) in values.iter_mut().enumerate() {
            *value = value.add_halves(W::load(&self.powers[3][parity][start..]));
            for k in 0..3 {
                let power = W::load(&self.powers[k][parity][start..]);
                *value = value.add_halves(power.mul_halves(W::splat(both(quartic[k + 1]))));
            }
            *value = value.mul_high_halves(W::splat(both(self.p)));
        }
        values[0] | values[1] << 8
    }

    /// The same positions, with bit 0 of each byte from the first pattern and bit 4 from the second.
    #[inline(always)]
    pub fn verdicts<W: Words>(&self, quartic: [u32; 4], start: usize) -> W {
        let values = self.values::<W>(quartic, start);
        let (low, high) = (values & W::splat(0x0f0f_0f0f), (values >> 4) & W::splat(0x0707_0707));
        let (bit, mut tops) = (high.look_up(std::array::from_fn(|k| 1 << (k % 8))), [low; 2]);
        for (top, set) in tops.iter_mut().zip(self.sets) {
            *top = ((low.look_up(set) & bit) + W::splat(0x7f7f_7f7f)) & W::splat(0x8080_8080);
        }
        tops[0] >> 7 | tops[1] >> 3
    }

    /// The two patterns of a quartic in e.
    #[inline(always)]
    pub fn patterns<F: Floats>(&self, quartic: [u32; 4]) -> [Pattern; 2] {
        let mut words = [[0; POSITIONS / 32]; 2];
        for start in (0..(self.p as usize + 31).div_ceil(4)).step_by(F::LANES) {
            let bytes = self.values::<F::Words>(quartic, start);
            for (words, set) in words.iter_mut().zip(&self.sets) {
                let bits = bytes.bytes_in(set);
                for k in 0..F::LANES / 8 {
                    words[start / 8 + k] = (bits >> (32 * k)) as u32;
                }
            }
        }
        words.map(|words| *words.first_chunk().expect("room for a pattern"))
    }
}

/// r/p, rounded to 16 bits.
#[inline(always)]
pub(super) fn fraction(p: u32, r: u32) -> u32 {
    ((r << 16) + p / 2) / p
}
