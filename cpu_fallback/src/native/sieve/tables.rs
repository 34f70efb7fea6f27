//! The tables of the first stage for one δ at a time. A *lane* is a byte with a bit for each of eight
//! points, in one column or, if the planes are flat, in several. A *block* is a vector of lanes, side
//! by side. For an ideal of norm p the lanes repeat with period p. So one table serves every block of
//! every plane with the same residue of d.
//!
//! The time goes into loading these. So a large sheet first joins its tables in *pairs*, whose period
//! is the product of two norms, and then needs half the loads.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use martinet::Element;
use martinet::native::{Family, Ideal, RowIdeal, Slice, limbs};

use super::last_stage::LastStage;
use super::patterns::PatternMaker;
use crate::simd::{Floats, MAX_LANES, Words};

pub(super) const IDEALS: usize = 16;
pub(super) const PAIRS: usize = IDEALS / 2;
/// The largest norm, for which all tables of an ideal and of a pair fit in one area.
pub(super) const MOST_NORM: u32 = 97;
/// The longest period of a pair. A place is known to less than half of its reciprocal.
const MOST_PERIOD: u32 = 4096;
/// At most two ideals have one norm, so those of a pair differ.
const MEMBERS: [[usize; 2]; PAIRS] =
    [[0, 15], [1, 14], [2, 13], [3, 12], [4, 11], [5, 10], [6, 8], [7, 9]];

/// The bytes of the longest vector, and of a line of the cache.
const LINE: usize = 4 * MAX_LANES;
/// Each ideal has an *area*, in which 16 bits name any block. It begins with one that passes everything.
/// The lines beyond keep the areas apart in the cache.
const AREA: usize = (1 << 16) + 5 * LINE;
/// Where the table of a pair lies in an area.
const PAIR_START: usize = (1 << 16) - MOST_PERIOD as usize - 2 * LINE;

/// The nanoseconds of a vector of a table, and of a point that is left for the last stage.
const FILLING: f64 = 20.0;
const SURVIVOR: f64 = 50.0;

/// One number for each ideal or pair. Where there are fewer, the rest are zero.
type PerIdeal = [u32; IDEALS];
type Halves = [u16; IDEALS];

/// The tables of one ideal. The *place* of a quintic is its position divided by what a lane adds.
struct IdealTables {
    index: usize,
    p: usize,
    /// The residue that turns 3125e into the place.
    factor: u32,
    maker: PatternMaker,
    /// What each bit of a lane adds to the place.
    offsets: [u8; 8],
    /// The number of characters that the δ have. Each residue of d has a table for each.
    characters: usize,
    /// The bytes of a table.
    length: usize,
    /// The blocks of a family that repay them.
    repaying: u64,
}

/// How to find a block in the tables of the single ideals, or in those of the pairs. Places are
/// fractions of the periods.
#[derive(Default)]
struct Lookup {
    periods: Halves,
    by_a5: [PerIdeal; 4],
    /// What a column and a row add, and each multiple of that.
    by_step: [PerIdeal; 2],
    by_steps: [Vec<Halves>; 2],
}

/// Where the tables of a sheet begin, and the place of the anchor's a5 with half a residue added.
#[derive(Clone, Copy, Default)]
pub(super) struct SheetStart {
    tables: Halves,
    places: PerIdeal,
}

/// Where a block lies in each area. Loads are the limit, so four of these halves share one.
pub(super) type BlockStart = [u64; IDEALS / 4];

#[derive(Default)]
pub(super) struct Tables {
    /// The areas, from `first_byte` on, which begins a line.
    bytes: Vec<u8>,
    first_byte: usize,
    /// For single ideals and for pairs.
    lookups: [Lookup; 2],
    /// The sum of the periods of the pairs, if there are pairs.
    pub pair_bytes: Option<u32>,
    ideals: Vec<IdealTables>,
    /// The distance from one residue of d to the next, and from there to the table of each δ.
    strides: Halves,
    distances: Vec<Halves>,
    d_by_a4: [PerIdeal; 4],
    place_by_a4: [PerIdeal; 4],
    /// The fractions of the d and the place of the family's anchor.
    anchor: [PerIdeal; 2],
    /// The number of ideals whose tables are the family's, and all ones at those.
    filled: (usize, Halves),
}

impl Tables {
    /// For lanes of so many columns in vectors of so many bytes, and ideals in the order of their norms.
    pub fn new(slice: &Slice, rows: &[RowIdeal], columns: u32, bytes: usize) -> Self {
        let (mut this, mut passing) = (Self::default(), 8.0 * bytes as f64);
        let singles = &mut this.lookups[0];
        this.distances = vec![[0; IDEALS]; slice.square_classes];
        for (i, &row) in rows.iter().enumerate() {
            let (ideal, p) = (&slice.ideals[row.index as usize], row.p);
            let inverse = ideal.inverse(columns).expect("an odd norm");
            let (factor, length) = (row.inverse * inverse % p, p as usize + bytes);
            let form = |x: Element| ideal.form(ideal.residue(x) * factor);
            let [by_a4, by_a5] = [slice.a1 * -625, Element::new(3125, 0)].map(form);
            for k in 0..4 {
                this.d_by_a4[k][i] = row.d_by_a4[k];
                (this.place_by_a4[k][i], singles.by_a5[k][i]) = (by_a4[k], by_a5[k]);
            }
            for (by_step, step) in singles.by_step.iter_mut().zip([1, row.step]) {
                by_step[i] = RowIdeal::fraction(p, step * inverse % p);
            }
            let (length, mut characters) = (length.next_multiple_of(LINE), 1);
            for (j, distances) in this.distances.iter_mut().enumerate() {
                let character = (ideal.characters >> j & 1 ^ row.character) as usize;
                distances[i] = (character * length) as u16;
                characters = characters.max(character + 1);
            }
            assert!(LINE + p as usize * characters * length <= PAIR_START);
            (singles.periods[i], this.strides[i]) = (p as u16, (characters * length) as u16);
            let offset = |bit: u32| (bit % columns + bit / columns * row.step) * inverse % p;
            let cost = FILLING * f64::from(3 + p * p.div_ceil(bytes as u32));
            this.ideals.push(IdealTables {
                index: row.index as usize,
                p: p as usize,
                factor,
                maker: PatternMaker::new(&RowIdeal { unit: row.unit * columns % p, ..row }, ideal),
                offsets: std::array::from_fn(|bit| offset(bit as u32) as u8),
                characters,
                length,
                repaying: (cost / (SURVIVOR * passing * (1.0 - Ideal::passing(p)))) as u64,
            });
            passing *= Ideal::passing(p);
        }
        this.pair_bytes = this.pair_up();
        this.bytes = vec![0; IDEALS * AREA + LINE];
        this.first_byte = this.bytes.as_ptr().addr().wrapping_neg() % LINE;
        let areas = this.bytes[this.first_byte..].chunks_exact_mut(AREA);
        areas.for_each(|area| area[..LINE].fill(u8::MAX));
        this
    }

    fn pair_up(&mut self) -> Option<u32> {
        let [singles, pairs] = &mut self.lookups;
        for (i, members) in MEMBERS.into_iter().enumerate() {
            let [p, q] = members.map(|it| u32::from(singles.periods[it]));
            let period = Some(p * q).filter(|it| (1..=MOST_PERIOD).contains(it))?;
            let forms = pairs.by_a5.iter_mut().chain(&mut pairs.by_step);
            for (form, single) in forms.zip(singles.by_a5.iter().chain(&singles.by_step)) {
                let residue =
                    |it: usize, p: u32| (u64::from(single[it]) * u64::from(p)).div_ceil(1 << 32);
                let [x, y] = [residue(members[0], p), residue(members[1], q)].map(|it| it as u32);
                let joint = (y..period).step_by(q as usize).find(|z| z % p == x)?;
                form[i] = RowIdeal::fraction(period, joint);
            }
            pairs.periods[i] = period as u16;
        }
        Some(pairs.periods.iter().map(|&period| u32::from(period)).sum())
    }

    /// The columns and the rows that they reach.
    #[inline(always)]
    pub fn size(&self) -> [usize; 2] {
        self.lookups[0].by_steps.each_ref().map(Vec::len)
    }

    /// Makes ready for the blocks of a box with up to so many columns and rows, at most 2¹⁶.
    #[inline(never)]
    pub fn reach(&mut self, size: [usize; 2]) {
        for Lookup { by_step, by_steps, .. } in &mut self.lookups {
            for ((step, multiples), count) in by_step.iter().zip(by_steps).zip(size) {
                let multiple = |k: usize| step.map(|it| (it.wrapping_mul(k as u32) >> 16) as u16);
                multiples.extend((multiples.len()..count).map(multiple));
            }
        }
    }

    /// Begins a family, with no table.
    pub fn take_family(&mut self, slice: &Slice, family: &Family) {
        self.filled = Default::default();
        for (i, own) in self.ideals.iter().enumerate() {
            let ideal = &slice.ideals[own.index];
            let (d, e) = (ideal.residue(family.centred[2]), ideal.residue(family.centred[3]));
            let one = (ideal.reciprocal >> 32) as u32;
            for (fractions, residue) in self.anchor.iter_mut().zip([d, e * own.factor]) {
                fractions[i] = residue.wrapping_mul(one).wrapping_add(one / 2);
            }
        }
    }

    /// Makes the tables that a family with so many blocks repays, and gives the number of their ideals.
    #[inline(always)]
    pub fn fill<F: Floats>(
        &mut self,
        last_stage: &mut LastStage,
        family: &Family,
        blocks: u64,
    ) -> usize {
        let (count, mask) = &mut self.filled;
        while let Some(own) = self.ideals.get(*count).filter(|own| own.repaying <= blocks) {
            let (ideal, discriminant) = last_stage.discriminant(family, own.index);
            let area = &mut self.bytes[self.first_byte + *count * AREA..][LINE..AREA];
            own.fill::<F>(|d| discriminant.quartic(ideal, d), area);
            (mask[*count], *count) = (u16::MAX, *count + 1);
        }
        *count
    }

    /// For the first δ.
    #[inline(always)]
    pub fn sheet<F: Floats>(&self, a4: [i32; 2]) -> SheetStart {
        let mut tables = self.lookups[0].residues(&linear::<F>(&self.anchor[0], &self.d_by_a4, a4));
        for (table, stride) in tables.iter_mut().zip(self.strides) {
            *table = *table * stride + LINE as u16;
        }
        SheetStart { tables, places: linear::<F>(&self.anchor[1], &self.place_by_a4, a4) }
    }

    #[inline(always)]
    pub fn for_delta(&self, mut sheet: SheetStart, delta: usize) -> SheetStart {
        for (table, distance) in sheet.tables.iter_mut().zip(self.distances[delta]) {
            *table += distance;
        }
        sheet
    }

    /// Joins the tables of a sheet that has them all, and gives its start in the pairs.
    #[inline(always)]
    pub fn join<F: Floats>(&mut self, sheet: &SheetStart) -> SheetStart {
        let ([singles, pairs], bytes) = (&self.lookups, 4 * F::LANES);
        let (places, mut start) = (singles.residues(&sheet.places), SheetStart::default());
        let areas = &mut self.bytes[self.first_byte..];
        for (i, [first, second]) in MEMBERS.into_iter().enumerate() {
            let (own, later) = areas[first * AREA..].split_at_mut(AREA);
            let (own, pair) = own.split_at_mut(PAIR_START);
            let sources = [
                &own[sheet.tables[first].into()..][..128 + LINE],
                &later[(second - first - 1) * AREA + usize::from(sheet.tables[second])..]
                    [..128 + LINE],
            ];
            let p = [singles.periods[first], singles.periods[second]].map(u32::from);
            let (mut at, period) =
                ([places[first], places[second]].map(u32::from), pairs.periods[i]);
            let advances = [bytes as u32 % p[0], bytes as u32 % p[1]];
            for table in pair[..usize::from(period) + 2 * bytes - 2].chunks_exact_mut(bytes) {
                let [x, y] = [at[0] as usize % 128, at[1] as usize % 128];
                store::<F>(load::<F>(&sources[0][x..]) & load::<F>(&sources[1][y..]), table);
                for k in 0..2 {
                    at[k] = (at[k] + advances[k]).min((at[k] + advances[k]).wrapping_sub(p[k]));
                }
            }
            (start.tables[i], start.places[i]) = (PAIR_START as u16, (1 << 31) / u32::from(period));
        }
        start
    }

    /// Finds some blocks of a sheet in N tables, the singles or the pairs. Each is named by the steps from
    /// this a5 to its corner.
    #[inline(always)]
    pub fn find<F: Floats, const N: usize>(
        &self,
        sheet: &SheetStart,
        a5: [i32; 2],
        blocks: &[u32],
        starts: &mut [BlockStart],
    ) {
        let Lookup { periods, by_a5, by_steps: [columns, rows], .. } =
            &self.lookups[usize::from(N == PAIRS)];
        let (columns, rows, filled) = (&columns[..], &rows[..], halves::<F>(&self.filled.1));
        let (tables, periods) =
            (halves::<F>(&sheet.tables) & filled, halves::<F>(periods) & filled);
        let corner = halves::<F>(&high_halves(&linear::<F>(&sheet.places, by_a5, a5)));
        for (&block, starts) in blocks.iter().zip(starts) {
            let steps = halves::<F>(&columns[block as usize & 0xffff])
                .add_halves(halves::<F>(&rows[block as usize >> 16]));
            let mut words = [0; MAX_LANES];
            steps.add_halves(corner).mul_high_halves(periods).add_halves(tables).store(&mut words);
            bytemuck::cast_slice_mut(starts).copy_from_slice(&words[..IDEALS / 2]);
        }
    }

    /// What passes N tables of the block with these starts.
    #[inline(always)]
    pub fn left<F: Floats, const N: usize>(&self, starts: &BlockStart) -> F::Words {
        let (areas, mut left) =
            (&self.bytes[self.first_byte..][..IDEALS * AREA], F::Words::splat(u32::MAX));
        for i in 0..N {
            let half = if cfg!(target_endian = "big") { 3 - i % 4 } else { i % 4 };
            let start = usize::from((starts[i / 4] >> (16 * half)) as u16);
            left = left & load::<F>(&areas[i * AREA + start..]);
        }
        left
    }
}

/// In a wider vector, zeros follow them.
#[inline(always)]
fn halves<F: Floats>(halves: &Halves) -> F::Words {
    let mut words = [0; MAX_LANES];
    bytemuck::cast_slice_mut(&mut words[..IDEALS / 2]).copy_from_slice(halves);
    F::Words::load(&words)
}

#[inline(always)]
fn high_halves(fractions: &PerIdeal) -> Halves {
    let mut halves = [0; IDEALS];
    for i in 0..IDEALS {
        halves[i] = (fractions[i] >> 16) as u16;
    }
    halves
}

impl Lookup {
    #[inline(always)]
    fn residues(&self, fractions: &PerIdeal) -> Halves {
        let mut residues = high_halves(fractions);
        for (residue, &period) in residues.iter_mut().zip(&self.periods) {
            *residue = ((u32::from(*residue) * u32::from(period)) >> 16) as u16;
        }
        residues
    }
}

impl IdealTables {
    /// Makes the tables from the quartic in e of each residue of d.
    #[inline(always)]
    fn fill<F: Floats>(&self, quartic: impl Fn(u32) -> [u32; 4], area: &mut [u8]) {
        let (p, bytes, nibble) = (self.p % 128, 4 * F::LANES, F::Words::splat(0x0f0f_0f0f));
        // Bytes that have just been stored are slow to load from other places, so rows go in groups.
        let mut group = [[0; 256 + LINE]; 4];
        for first in (0..p).step_by(group.len()) {
            for (d, verdicts) in (first..p).zip(&mut group) {
                let quartic = quartic(d as u32);
                for place in (0..p).step_by(bytes) {
                    let own = self.maker.verdicts(quartic, place / 4);
                    store::<F>(own, &mut verdicts[place..]);
                    store::<F>(own, &mut verdicts[place + p..]);
                }
            }
            for (d, verdicts) in (first..p).zip(&group) {
                let tables = &mut area[d * self.characters * self.length..];
                for place in (0..p).step_by(bytes) {
                    // Each byte of a half has four bits from each pattern.
                    let mut halves = [F::Words::splat(0); 2];
                    for bit in (0..8).rev() {
                        let own = &verdicts[place % 128 + usize::from(self.offsets[bit] % 128)..];
                        halves[bit / 4] = halves[bit / 4] + halves[bit / 4] + load::<F>(own);
                    }
                    let [low, high] = halves;
                    let lanes = [
                        low & nibble | (high & nibble) << 4,
                        (low >> 4) & nibble | high.and_not(nibble),
                    ];
                    for (k, &lanes) in lanes[..self.characters].iter().enumerate() {
                        store::<F>(lanes, &mut tables[k * self.length + place..]);
                        if place == 0 {
                            store::<F>(lanes, &mut tables[k * self.length + p..]);
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn load<F: Floats>(bytes: &[u8]) -> F::Words {
    let mut words = [0; MAX_LANES];
    bytemuck::cast_slice_mut(&mut words[..F::LANES]).copy_from_slice(&bytes[..4 * F::LANES]);
    F::Words::load(&if cfg!(target_endian = "big") { words.map(u32::from_le) } else { words })
}

#[inline(always)]
fn store<F: Floats>(vector: F::Words, bytes: &mut [u8]) {
    let mut words = [0; MAX_LANES];
    vector.store(&mut words);
    let words = if cfg!(target_endian = "big") { words.map(u32::to_le) } else { words };
    bytes[..4 * F::LANES].copy_from_slice(bytemuck::cast_slice(&words[..F::LANES]));
}

/// At each ideal, a constant plus a linear form in the limbs of an element.
#[inline(always)]
fn linear<F: Floats>(constant: &PerIdeal, form: &[PerIdeal; 4], element: [i32; 2]) -> PerIdeal {
    use super::blocks::linear;
    // A small coordinate is its own limb, whatever its sign.
    match element.iter().all(|x| x.unsigned_abs() < 1 << 15) {
        true => {
            linear::<F, 2, IDEALS>(constant, &[form[0], form[2]], element.map(i32::cast_unsigned))
        }
        false => linear::<F, 4, IDEALS>(constant, form, limbs(element)),
    }
}
