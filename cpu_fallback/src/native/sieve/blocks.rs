//! The first stage of the sieve. A *block* holds a bit for each of 32 points in each of as many
//! rows as a vector has lanes. An ideal of norm p clears the bits of the quintics that it rules
//! out.
//!
//! In a small box of a plane, each block is cut from the patterns of the ideal. For a large box
//! there is first a table of the first 32 points of each row. It has period p, and every other
//! block is a stretch of it.
//!
//! Proof: "The first stage of the sieve" in docs/proofs.md.

use martinet::native::{Family, RowIdeal, RowSieve, Slice, limbs};

use super::last_stage::LastStage;
use super::patterns::{Pattern, PatternMaker, fraction};
use super::plane_box::{PlaneBox, point};
use crate::bits::bits_from;
use crate::simd::{Floats, MAX_LANES, Words};

/// The share of all quintics that the first stage should pass.
const RATE: f64 = 1.0 / 32768.0;
/// A box with more rows of 32 points than this gets tables.
const TABLE_WORDS: i32 = 400;
/// The blocks that one step takes from the tables.
const STEP: usize = 4;

/// One number for each ideal of the first stage, in whole vectors.
type PerIdeal = [u32; RowSieve::MAX_IDEALS.next_multiple_of(MAX_LANES)];
const IDEALS: usize = RowSieve::MAX_IDEALS;

/// The constants of the ideals, as [`RowIdeal::fraction`]s but for the norms.
#[derive(Default)]
struct Forms {
    norms: PerIdeal,
    /// What a step along a row, and one to the next row, add to the position.
    position_by_step: [PerIdeal; 2],
    /// What they add to the place in a table.
    place_by_step: [PerIdeal; 2],
    d_by_a4: [PerIdeal; 4],
    position_by_a4: [PerIdeal; 4],
    position_by_a5: [PerIdeal; 4],
    /// Half a residue.
    halves: PerIdeal,
}

/// The sieve of a slice.
pub(super) struct BlockSieve<'a> {
    pub last_stage: LastStage<'a>,
    /// A bit for each δ that the box in hand fits.
    deltas: u32,
    first_stage: RowSieve,
    forms: Forms,
    makers: Vec<PatternMaker>,
    /// For each ideal, what the rows of a block add to the position, in 16 bits.
    position_by_lane: [[u32; MAX_LANES]; IDEALS],
    /// The number of a family, and the d and the position of its anchor.
    anchor: (u64, [PerIdeal; 2]),
    /// By ideal and residue of d, with the number of their family.
    patterns: Vec<[(u64, [Pattern; 2]); 128]>,
    /// By ideal and pattern.
    tables: Vec<[BitTable; 2]>,
}

#[derive(Clone)]
#[repr(align(64))]
struct BitTable([u32; 128 + (STEP + 1) * MAX_LANES]);

impl<'a> BlockSieve<'a> {
    pub fn new(slice: &'a Slice) -> Self {
        let first_stage = slice.row_sieve(RATE);
        let (mut forms, mut position_by_lane) = (Forms::default(), [[0; MAX_LANES]; IDEALS]);
        for (i, ideal) in first_stage.ideals.iter().enumerate() {
            let (p, step) = (ideal.p, ideal.step);
            let inverse =
                slice.ideals[ideal.index as usize].inverse(step).expect("a step that is not zero");
            (forms.norms[i], forms.halves[i]) = (p, (1 << 31) / p);
            for k in 0..2 {
                forms.position_by_step[k][i] = RowIdeal::fraction(p, [1, step][k]);
                forms.place_by_step[k][i] = RowIdeal::fraction(p, [inverse, 1][k]);
            }
            for k in 0..4 {
                forms.d_by_a4[k][i] = ideal.d_by_a4[k];
                forms.position_by_a4[k][i] = ideal.position_by_a4[k];
                forms.position_by_a5[k][i] = ideal.position_by_a5[k];
            }
            position_by_lane[i] = std::array::from_fn(|lane| fraction(p, lane as u32 * step % p));
        }
        let maker =
            |ideal: &RowIdeal| PatternMaker::new(ideal, &slice.ideals[ideal.index as usize]);
        let count = first_stage.ideals.len();
        Self {
            last_stage: LastStage::new(slice, &first_stage),
            deltas: 0,
            forms,
            makers: first_stage.ideals.iter().map(maker).collect(),
            position_by_lane,
            anchor: Default::default(),
            patterns: vec![[Default::default(); 128]; count],
            tables: vec![[(); 2].map(|()| BitTable([0; _])); count],
            first_stage,
        }
    }

    /// Keeps the quintics of a box's polygon that pass the sieve with one of some δ.
    #[inline(always)]
    pub fn sieve<F: Floats>(&mut self, family: &Family, plane_box: &PlaneBox, deltas: u32) {
        self.deltas = deltas;
        let [width, height] = plane_box.size;
        if self.anchor.0 != self.last_stage.family_number {
            self.find_anchor(family);
        }
        let (forms, [d, corner]) = (&self.forms, &self.anchor.1);
        let d = self.cut::<F>(&linear::<F, 4, _>(d, &forms.d_by_a4, limbs(plane_box.a4)));
        let corner = linear::<F, 4, _>(corner, &forms.position_by_a4, limbs(plane_box.a4));
        let corner = linear::<F, 4, _>(&corner, &forms.position_by_a5, limbs(plane_box.a5));
        if (width + 31) / 32 * height > TABLE_WORDS {
            self.sieve_by_tables::<F>(family, plane_box, &d, &corner);
        } else {
            self.sieve_by_patterns::<F>(family, plane_box, &d, &corner);
        }
    }

    fn find_anchor(&mut self, family: &Family) {
        self.anchor.0 = self.last_stage.family_number;
        for (i, row) in self.first_stage.ideals.iter().enumerate() {
            let ideal = &self.last_stage.slice.ideals[row.index as usize];
            let [d, e] = [2, 3].map(|k| ideal.residue(family.centred[k]));
            for (fractions, residue) in self.anchor.1.iter_mut().zip([d, e * row.inverse]) {
                let fraction = residue.wrapping_mul(self.forms.position_by_step[0][i]);
                fractions[i] = fraction.wrapping_add(self.forms.halves[i]);
            }
        }
    }

    /// The residues that fractions stand for.
    #[inline(always)]
    fn cut<F: Floats>(&self, fractions: &PerIdeal) -> PerIdeal {
        let mut residues = PerIdeal::default();
        for i in (0..IDEALS).step_by(F::LANES) {
            let high = F::Words::load(&fractions[i..]) >> 16;
            high.mul_high_halves(F::Words::load(&self.forms.norms[i..])).store(&mut residues[i..]);
        }
        residues
    }

    /// The patterns of ideal i for a residue of d.
    #[inline(always)]
    fn patterns<F: Floats>(&mut self, family: &Family, i: usize, d: u32) -> &[Pattern; 2] {
        let (number, patterns) = &mut self.patterns[i][d as usize % 128];
        if *number != self.last_stage.family_number {
            *number = self.last_stage.family_number;
            let (ideal, discriminant) =
                self.last_stage.discriminant(family, self.first_stage.ideals[i].index as usize);
            *patterns = self.makers[i].patterns::<F>(discriminant.quartic(ideal, d));
        }
        patterns
    }

    /// The positions of the rows of a block at ideal i, from the fraction of its first.
    #[inline(always)]
    fn positions<W: Words>(&self, i: usize, first: u32) -> W {
        let fractions = W::load(&self.position_by_lane[i]).add_halves(W::splat(first >> 16));
        fractions.mul_high_halves(W::splat(self.forms.norms[i]))
    }

    #[inline(always)]
    fn sieve_by_patterns<F: Floats>(
        &mut self,
        family: &Family,
        plane_box: &PlaneBox,
        d: &PerIdeal,
        corner: &PerIdeal,
    ) {
        let (zero, ones) = (F::Words::splat(0), F::Words::splat(u32::MAX));
        for y in (0..plane_box.size[1]).step_by(F::LANES) {
            let [first, end] = plane_box.columns::<F>(y);
            'blocks: for x in (0..plane_box.size[0]).step_by(32) {
                let start = F::Words::splat(x as u32);
                let mut left =
                    (ones << (first - start).max(zero)).and_not(ones << (end - start).max(zero));
                let fractions =
                    linear::<F, 2, _>(corner, &self.forms.position_by_step, [x as u32, y as u32]);
                let mut ideals = 0..0;
                for kind in 0..self.first_stage.ends.len() {
                    if is_zero::<F>(left) {
                        continue 'blocks;
                    }
                    ideals = ideals.end..self.first_stage.ends[kind];
                    let mut differing = if kind == 0 { zero } else { left };
                    for i in ideals.clone() {
                        let positions = self.positions(i, fractions[i]);
                        let patterns = self.patterns::<F>(family, i, d[i]);
                        left = left & bits_from(&patterns[0], positions);
                        if kind > 0 {
                            differing = differing & bits_from(&patterns[1], positions);
                        } else if i % 4 == 3 && is_zero::<F>(left) {
                            continue 'blocks;
                        }
                    }
                    left = left | differing;
                }
                self.sieve_block::<F>(family, plane_box, [x, y], left);
            }
        }
    }

    #[inline(always)]
    fn sieve_by_tables<F: Floats>(
        &mut self,
        family: &Family,
        plane_box: &PlaneBox,
        d: &PerIdeal,
        corner: &PerIdeal,
    ) {
        for i in 0..self.tables.len() {
            let patterns = *self.patterns::<F>(family, i, d[i]);
            for y in (0..self.forms.norms[i] as usize + STEP * F::LANES - 1).step_by(F::LANES) {
                let first = corner[i]
                    .wrapping_add(self.forms.position_by_step[1][i].wrapping_mul(y as u32));
                let positions: F::Words = self.positions(i, first);
                bits_from(&patterns[0], positions).store(&mut self.tables[i][0].0[y..]);
                if i >= self.first_stage.ends[0] {
                    bits_from(&patterns[1], positions).store(&mut self.tables[i][1].0[y..]);
                }
            }
        }
        for x in (0..plane_box.size[0]).step_by(32) {
            let [mut y, end] = plane_box.rows(x, 32);
            while y < end {
                match ((end - y) as usize).div_ceil(F::LANES) {
                    1 => self.step::<F, 1>(family, plane_box, [x, y]),
                    2 => self.step::<F, 2>(family, plane_box, [x, y]),
                    3 => self.step::<F, 3>(family, plane_box, [x, y]),
                    _ => self.step::<F, STEP>(family, plane_box, [x, y]),
                }
                y += (STEP * F::LANES) as i32;
            }
        }
    }

    /// Sieves N blocks, one above the other, by the tables.
    #[inline(always)]
    fn step<F: Floats, const N: usize>(
        &mut self,
        family: &Family,
        plane_box: &PlaneBox,
        [x, y]: [i32; 2],
    ) {
        let places = self.cut::<F>(&linear::<F, 2, _>(
            &self.forms.halves,
            &self.forms.place_by_step,
            [x as u32, y as u32],
        ));
        let (mut left, mut start) = ([F::Words::splat(u32::MAX); N], self.first_stage.ends[0]);
        for (tables, &place) in self.tables[..start].iter().zip(&places) {
            tables[0].strike::<F, N>(place, &mut left);
        }
        for &end in &self.first_stage.ends[1..] {
            let mut differing = left;
            for (tables, &place) in self.tables[start..end].iter().zip(&places[start..end]) {
                tables[0].strike::<F, N>(place, &mut left);
                tables[1].strike::<F, N>(place, &mut differing);
            }
            for k in 0..N {
                left[k] = left[k] | differing[k];
            }
            start = end;
        }
        let mut any = left[0];
        for &words in &left[1..] {
            any = any | words;
        }
        if !is_zero::<F>(any) {
            for (k, words) in left.into_iter().enumerate() {
                self.sieve_block::<F>(family, plane_box, [x, y + (k * F::LANES) as i32], words);
            }
        }
    }

    /// Hands what is left of a block to the last stage.
    #[inline(always)]
    fn sieve_block<F: Floats>(
        &mut self,
        family: &Family,
        plane_box: &PlaneBox,
        [x, y]: [i32; 2],
        left: F::Words,
    ) {
        let (mut rows, mut words) = (left.zero_lanes() ^ ((1 << F::LANES) - 1), [0; MAX_LANES]);
        left.store(&mut words);
        while rows != 0 {
            let row = rows.trailing_zeros();
            self.sieve_points(family, plane_box, [x, y + row as i32], words[row as usize]);
            rows &= rows - 1;
        }
    }

    #[inline(never)]
    fn sieve_points(
        &mut self,
        family: &Family,
        plane_box: &PlaneBox,
        [x, y]: [i32; 2],
        mut bits: u32,
    ) {
        while bits != 0 {
            let place = [x + bits.trailing_zeros() as i32, y];
            if plane_box.holds(place) {
                let a5 = point(&self.last_stage.slice.geometry, plane_box.a5, place);
                self.last_stage.sieve(family, plane_box.a4, a5, self.deltas);
            }
            bits &= bits - 1;
        }
    }
}

impl BitTable {
    #[inline(always)]
    fn strike<F: Floats, const N: usize>(&self, place: u32, left: &mut [F::Words; N]) {
        for (k, words) in left.iter_mut().enumerate() {
            *words = *words & F::Words::load(&self.0[place as usize % 128 + k * F::LANES..]);
        }
    }
}

#[inline(always)]
fn is_zero<F: Floats>(words: F::Words) -> bool {
    words.zero_lanes() == (1 << F::LANES) - 1
}

/// At each ideal, a constant plus a linear form.
#[inline(always)]
pub(super) fn linear<F: Floats, const N: usize, const COUNT: usize>(
    constant: &[u32; COUNT],
    form: &[[u32; COUNT]; N],
    values: [u32; N],
) -> [u32; COUNT] {
    let mut sums = [0; COUNT];
    for i in (0..IDEALS.min(COUNT)).step_by(F::LANES) {
        let mut sum = F::Words::load(&constant[i..]);
        for k in 0..N {
            sum = sum + F::Words::load(&form[k][i..]) * F::Words::splat(values[k]);
        }
        sum.store(&mut sums[i..]);
    }
    sums
}
