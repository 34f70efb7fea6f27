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
use crate::bits::bits;
use crate::simd::{Floats, MAX_LANES, Words};

/// The most blocks in a line that share the places in the tables.
pub(super) const STEP: usize = 4;
pub(super) const IDEALS: usize = 16;
const PAIRS: usize = IDEALS / 2;
/// The longest period of a pair. A place is known to less than half of its reciprocal.
const MOST_PERIOD: u32 = 4096;
/// The bytes of the longest vector.
const LONGEST: usize = 4 * MAX_LANES;

/// One number for each ideal. Where there are fewer ideals, the rest are zero.
pub(super) type PerIdeal = [u32; IDEALS];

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
    /// For each residue of d, the number of the family whose tables are there.
    families: [u64; 128],
}

/// How to find a quintic in the tables of the single ideals, or in those of the pairs.
#[derive(Default)]
pub(super) struct Lookup {
    /// How many tables serve the sheet in hand. It is 8, 12 or 16.
    count: usize,
    periods: PerIdeal,
    place_by_a5: [PerIdeal; 4],
    /// For each δ, the distances to its tables.
    distances: Vec<PerIdeal>,
    /// Where the tables of the sheet begin, and the fraction of its place at the a5 of the anchor,
    /// with half a residue added.
    starts: PerIdeal,
    places: PerIdeal,
}

#[derive(Default)]
pub(super) struct Tables {
    /// They begin with one that passes everything, for where there is no ideal.
    pub bytes: Vec<u8>,
    /// For single ideals and for pairs. The place of a pair counts from the a5 of the anchor.
    pub lookups: [Lookup; 2],
    /// The sum of the periods of the pairs, if there are pairs.
    pub pair_bytes: Option<u32>,
    ideals: Vec<IdealTables>,
    /// Where the tables of each ideal begin, and the distance from one residue of d to the next.
    starts: PerIdeal,
    strides: PerIdeal,
    d_by_a4: [PerIdeal; 4],
    place_by_a4: [PerIdeal; 4],
    /// The number of a family, and the fractions of the d and the place of its anchor.
    anchor: (u64, [PerIdeal; 2]),
    pairs: [[usize; 2]; PAIRS],
    /// A bit for each δ whose pairs are joined on the sheet in hand.
    joined: u32,
}

impl Tables {
    /// For lanes of so many columns, and ideals in the order of their norms.
    pub fn new(slice: &Slice, rows: &[RowIdeal], columns: u32) -> Self {
        let (mut this, mut end) = (Self::default(), STEP * LONGEST);
        let singles = &mut this.lookups[0];
        singles.distances = vec![[0; IDEALS]; slice.square_classes];
        for (i, &row) in rows.iter().enumerate() {
            let ideal = &slice.ideals[row.index as usize];
            let tables = IdealTables::new(row, ideal, slice.square_classes, columns);
            let form = |x: Element| ideal.form(ideal.residue(x) * tables.factor);
            let [by_a4, by_a5] = [slice.a1 * -625, Element::new(3125, 0)].map(form);
            for k in 0..4 {
                this.d_by_a4[k][i] = row.d_by_a4[k];
                (this.place_by_a4[k][i], singles.place_by_a5[k][i]) = (by_a4[k], by_a5[k]);
            }
            for (j, distances) in singles.distances.iter_mut().enumerate() {
                distances[i] = (ideal.characters >> j & 1 ^ row.character) * tables.length as u32;
            }
            (singles.periods[i], this.starts[i]) = (row.p, end as u32);
            this.strides[i] = (tables.characters * tables.length) as u32;
            end += (row.p * this.strides[i]) as usize;
            this.ideals.push(tables);
        }
        let end = this.pair_up(end).unwrap_or(end);
        this.bytes = vec![0; end];
        this.bytes[..STEP * LONGEST].fill(u8::MAX);
        this
    }

    /// Places the tables of the pairs from a byte on, and gives their end. Each pair has one for each
    /// choice of two characters.
    fn pair_up(&mut self, mut end: usize) -> Option<usize> {
        let [singles, pairs] = &mut self.lookups;
        // At most two ideals have one norm, so those of a pair differ.
        self.pairs = [[0, 15], [1, 14], [2, 13], [3, 12], [4, 11], [5, 10], [6, 8], [7, 9]];
        pairs.distances = vec![[0; IDEALS]; singles.distances.len()];
        for (i, members) in self.pairs.into_iter().enumerate() {
            let [p, q] = members.map(|it| singles.periods[it]);
            let period = Some(p * q).filter(|it| (1..=MOST_PERIOD).contains(it))?;
            for (form, single) in pairs.place_by_a5.iter_mut().zip(&singles.place_by_a5) {
                let residue =
                    |it: usize, p: u32| (u64::from(single[it]) * u64::from(p)).div_ceil(1 << 32);
                let [x, y] = [residue(members[0], p), residue(members[1], q)].map(|it| it as u32);
                form[i] = RowIdeal::fraction(
                    period,
                    (y..period).step_by(q as usize).find(|z| z % p == x)?,
                );
            }
            let length = (period as usize + 2 * STEP * LONGEST).next_multiple_of(LONGEST);
            for (distances, single) in pairs.distances.iter_mut().zip(&singles.distances) {
                let [x, y] = members.map(|it| u32::from(single[it] != 0));
                distances[i] = (x + 2 * y) * length as u32;
            }
            (pairs.periods[i], pairs.places[i]) = (period, (1 << 31) / period);
            (pairs.starts[i], end) = (end as u32, end + 4 * length);
        }
        (pairs.count, self.pair_bytes) = (PAIRS, Some(pairs.periods.iter().sum()));
        Some(end)
    }

    /// Makes the tables of the first ideals for an a4. They are 8, 12 or 16.
    #[inline(always)]
    pub fn take_sheet<F: Floats>(
        &mut self,
        last_stage: &mut LastStage,
        family: &Family,
        a4: [i32; 2],
        count: usize,
    ) {
        let number = last_stage.family_number;
        if self.anchor.0 != number {
            self.anchor.0 = number;
            for (i, own) in self.ideals.iter().enumerate() {
                let ideal = &last_stage.slice.ideals[own.index];
                let [d, e] = [2, 3].map(|k| ideal.residue(family.centred[k]));
                let one = (ideal.reciprocal >> 32) as u32;
                for (fractions, residue) in self.anchor.1.iter_mut().zip([d, e * own.factor]) {
                    fractions[i] = residue.wrapping_mul(one).wrapping_add(one / 2);
                }
            }
        }
        let ([singles, _], mut starts) = (&mut self.lookups, [0; IDEALS]);
        let d = singles.residues::<F>(&linear::<F>(&self.anchor.1[0], &self.d_by_a4, a4));
        for i in (0..IDEALS).step_by(F::LANES) {
            let distance = F::Words::load(&d[i..]) * F::Words::load(&self.strides[i..]);
            (F::Words::load(&self.starts[i..]) + distance).store(&mut starts[i..]);
        }
        for (i, own) in self.ideals.iter_mut().enumerate().take(count.min(IDEALS)) {
            if own.families[d[i] as usize % 128] != number {
                own.families[d[i] as usize % 128] = number;
                let (ideal, discriminant) = last_stage.discriminant(family, own.index);
                let quartic = discriminant.quartic(ideal, d[i]);
                own.fill::<F>(quartic, &mut self.bytes[starts[i] as usize..]);
            }
        }
        singles.places = linear::<F>(&self.anchor.1[1], &self.place_by_a4, a4);
        (singles.count, singles.starts, self.joined) = (count, starts, 0);
    }

    /// Joins the pairs for some δ, on a sheet that has all the ideals.
    #[inline(always)]
    pub fn join<F: Floats>(&mut self, deltas: u32) {
        let ([singles, pairs], bytes) = (&self.lookups, 4 * F::LANES);
        let (single_bytes, pair_bytes) = self.bytes.split_at_mut(pairs.starts[0] as usize);
        let places = singles.residues::<F>(&singles.places);
        for j in bits(deltas & !self.joined).map(|j| j as usize) {
            for (i, members) in self.pairs.iter().enumerate() {
                let distance = pairs.distances[j][i];
                if bits(self.joined).any(|other| pairs.distances[other as usize][i] == distance) {
                    continue;
                }
                let start = (pairs.starts[i] - pairs.starts[0] + distance) as usize;
                let length = pairs.periods[i] as usize + 2 * STEP * bytes - 2;
                let sources = members.map(|it| singles.starts[it] + singles.distances[j][it]);
                let (p, mut at) =
                    (members.map(|it| singles.periods[it]), members.map(|it| places[it]));
                let advances = p.map(|p| (STEP * bytes) as u32 % p);
                for table in pair_bytes[start..][..length].chunks_exact_mut(STEP * bytes) {
                    let first = &single_bytes[(sources[0] + at[0]) as usize..][..STEP * bytes];
                    let second = &single_bytes[(sources[1] + at[1]) as usize..][..STEP * bytes];
                    for k in (0..STEP * bytes).step_by(bytes) {
                        store::<F>(
                            load::<F>(&first[k..]) & load::<F>(&second[k..]),
                            &mut table[k..],
                        );
                    }
                    for k in 0..2 {
                        at[k] = (at[k] + advances[k]).min((at[k] + advances[k]).wrapping_sub(p[k]));
                    }
                }
            }
            self.joined |= 1 << j;
        }
    }
}

impl Lookup {
    #[inline(always)]
    fn residues<F: Floats>(&self, fractions: &PerIdeal) -> PerIdeal {
        let mut residues = [0; IDEALS];
        for i in (0..IDEALS).step_by(F::LANES) {
            let high = F::Words::load(&fractions[i..]) >> 16;
            high.mul_high_halves(F::Words::load(&self.periods[i..])).store(&mut residues[i..]);
        }
        residues
    }

    /// In the high half, the fraction that the origin of a coset adds to the place. In the low half,
    /// the distance to the table for the character of a δ.
    #[inline(always)]
    pub fn coset_places<F: Floats>(&self, origin: [i32; 2], delta: usize) -> PerIdeal {
        let mut places = linear::<F>(&[0; IDEALS], &self.place_by_a5, origin);
        for (place, distance) in places.iter_mut().zip(&self.distances[delta]) {
            *place = *place & !0xffff | distance;
        }
        places
    }

    /// In the high half, the fraction of the place at an a5 of the sheet. With that of a coset it is
    /// wrong by less than the half of a residue that it holds besides.
    #[inline(always)]
    pub fn corner_places<F: Floats>(&self, a5: [i32; 2]) -> PerIdeal {
        let mut places = linear::<F>(&self.places, &self.place_by_a5, a5);
        places.iter_mut().for_each(|place| *place &= !0xffff);
        places
    }

    /// What passes of N blocks in a line, from the places of a coset and of their corner.
    #[inline(always)]
    pub fn sieve<F: Floats, const N: usize>(
        &self,
        bytes: &[u8],
        coset: &PerIdeal,
        corner: &PerIdeal,
    ) -> [F::Words; N] {
        let mut places = [0; IDEALS];
        for i in (0..IDEALS).step_by(F::LANES) {
            if i > 0 && i == self.count {
                break;
            }
            let sum = F::Words::load(&coset[i..]) + F::Words::load(&corner[i..]);
            let place = (sum >> 16).mul_high_halves(F::Words::load(&self.periods[i..]));
            let start = (sum & F::Words::splat(0xffff)) + F::Words::load(&self.starts[i..]);
            (start + place).store(&mut places[i..]);
        }
        // Loads from memory are quicker than the moves out of a vector that would replace them.
        let places = std::hint::black_box(&places);
        let mut left = [F::Words::splat(u32::MAX); N];
        strike::<F, N>(&mut left, bytes, &places[..8]);
        if self.count > 8 {
            strike::<F, N>(&mut left, bytes, &places[8..12]);
        }
        if self.count > 12 {
            strike::<F, N>(&mut left, bytes, &places[12..]);
        }
        left
    }
}

#[inline(always)]
fn strike<F: Floats, const N: usize>(left: &mut [F::Words; N], bytes: &[u8], places: &[u32]) {
    let last = bytes.len().checked_sub(4 * N * F::LANES).expect("the first table");
    for &place in places {
        // One comparison, which spares the others.
        assert!(place as usize <= last);
        let table = &bytes[place as usize..][..4 * N * F::LANES];
        for (k, words) in left.iter_mut().enumerate() {
            *words = *words & load::<F>(&table[4 * k * F::LANES..]);
        }
    }
}

impl IdealTables {
    fn new(row: RowIdeal, ideal: &Ideal, classes: usize, columns: u32) -> Self {
        let (p, inverse) = (row.p, ideal.inverse(columns).expect("an odd norm"));
        let offset = |bit: u32| (bit % columns + bit / columns * row.step) * inverse % p;
        Self {
            index: row.index as usize,
            p: p as usize,
            factor: row.inverse * inverse % p,
            maker: PatternMaker::new(&RowIdeal { unit: row.unit * columns % p, ..row }, ideal),
            offsets: std::array::from_fn(|bit| offset(bit as u32) as u8),
            characters: 1 + usize::from(
                (0..classes).any(|j| ideal.characters >> j & 1 != row.character),
            ),
            length: (p as usize + (STEP + 1) * LONGEST).next_multiple_of(LONGEST),
            families: [0; 128],
        }
    }

    /// Makes the tables of a quartic in e.
    #[inline(always)]
    fn fill<F: Floats>(&self, quartic: [u32; 4], tables: &mut [u8]) {
        let (p, bytes, mut verdicts) = (self.p % 128, 4 * F::LANES, [0; 256 + LONGEST]);
        let mut place = 0;
        while place < p {
            let own = self.maker.verdicts(quartic, place / 4);
            store::<F>(own, &mut verdicts[place..]);
            store::<F>(own, &mut verdicts[place + p..]);
            place += bytes;
        }
        // A multiple of the norm that these vectors reach.
        let period = p << (place.ilog2() - p.ilog2()).saturating_sub(1);
        let nibble = F::Words::splat(0x0f0f_0f0f);
        while place > 0 {
            place -= bytes;
            // Each byte of a half has four bits from each pattern.
            let mut halves = [F::Words::splat(0); 2];
            for bit in (0..8).rev() {
                let own = load::<F>(&verdicts[place + usize::from(self.offsets[bit] % 128)..]);
                halves[bit / 4] = halves[bit / 4] + halves[bit / 4] + own;
            }
            let [low, high] = halves;
            let lanes =
                [low & nibble | (high & nibble) << 4, (low >> 4) & nibble | high.and_not(nibble)];
            let mut at = place;
            while at < p + STEP * bytes - 1 {
                store::<F>(lanes[0], &mut tables[at..]);
                if self.characters == 2 {
                    store::<F>(lanes[1], &mut tables[at + self.length..]);
                }
                at += period;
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
