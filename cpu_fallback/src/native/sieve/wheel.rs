//! The first stage of the sieve for one δ at a time. It takes a *sheet* at once: the planes of a
//! family that share their a4. Each coset of a5 meets only the δ that its labels allow, and the
//! cosets that the wheel forbids are never listed.
//!
//! Planes are then small, so each lane of a block holds [`WIDTH`] points of two rows. The lanes lie
//! one above the other, or side by side if the planes are flat, as they are when |dK| is large. For
//! an ideal of norm p the lanes repeat with period p. So one table serves every block of every plane
//! with the same residue of d.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use martinet::native::{Family, Geometry, Ideal, RowIdeal, SLABS, SLOPES, Slice, limbs};
use martinet::{Control, Element, Stopped};

use super::last_stage::LastStage;
use super::patterns::PatternMaker;
use super::plane_box::{PlaneBox, point};
use super::signs::SignPieces;
use crate::bits::{bits, bits_from};
use crate::native::cover::polygons::{Directions, EMPTY, Sides, centred, hull};
use crate::simd::{Floats, MAX_LANES, Words};

/// The columns of a lane.
const WIDTH: i32 = 16;
/// The most blocks in a line that share the places in the tables.
const STEP: usize = 4;
const IDEALS: usize = 16;
/// The blocks of a sheet that repay finding the signs of Δ.
const SIGN_BLOCKS: f32 = if cfg!(test) { 0.0 } else { 300.0 };

/// A family that has had so many sheets gets all its tables at once.
const MANY_SHEETS: u32 = if cfg!(test) { 3 } else { 100 };

/// One number for each ideal. Where there are fewer ideals, the rest are zero.
type PerIdeal = [u32; IDEALS];

/// The tables of one ideal. The *place* of a quintic is its position divided by what a lane adds.
struct IdealTables {
    row: RowIdeal,
    /// The residue that turns 3125e into the place.
    factor: u32,
    maker: PatternMaker,
    /// At each place, the positions of the two rows.
    positions: [Vec<u32>; 2],
    /// The number of characters that the δ have. Each residue of d has a table for each.
    characters: usize,
    /// The least multiple of the norm that is no shorter than any vector.
    period: usize,
    /// For each residue of d, the number of the family whose tables are there.
    families: [u64; 128],
}

/// The cosets of a5 that go with one class of a4, each once for each δ that it fits.
#[derive(Default)]
struct Cosets {
    /// An element of each, within half a step of zero along each basis vector.
    origins: Vec<[i32; 2]>,
    /// In the high half, the fraction that the element adds to the place. In the low half, the
    /// distance to the table for the character of δ.
    places: Vec<PerIdeal>,
}

/// The sieve of a slice.
pub(super) struct WheelSieve<'a> {
    pub last_stage: LastStage<'a>,
    ideals: Vec<IdealTables>,
    /// They begin with one that passes everything, for the lanes that have no ideal.
    tables: Vec<u32>,
    /// The columns and the rows from one lane to the next.
    lane: [i32; 2],
    norms: PerIdeal,
    /// Where the tables of each ideal begin, and the distance from one residue of d to the next.
    starts: PerIdeal,
    strides: PerIdeal,
    d_by_a4: [PerIdeal; 4],
    place_by_a4: [PerIdeal; 4],
    place_by_a5: [PerIdeal; 4],
    /// The number of a family, and the fractions of the d and the place of its anchor.
    anchor: (u64, [PerIdeal; 2]),
    /// The sheets of that family so far.
    sheets: u32,
    /// How far each side must move out to serve the origins of all the cosets.
    margins: Sides,
    /// For each δ, its signs as two bits, and the distances to its tables.
    deltas: Vec<(usize, PerIdeal)>,
    /// By the signs of δ.
    cosets: [Cosets; 4],
    pieces: SignPieces,
}

impl<'a> WheelSieve<'a> {
    pub fn new(slice: &'a Slice) -> Self {
        let mut first_stage = slice.row_sieve_of(&slice.ideals_of(0), 1, 0.0);
        first_stage.ideals.truncate(IDEALS);
        let signs = |j: usize| {
            let [first, second] = slice.negative.unwrap_or_default().map(|bits| bits >> j & 1);
            (first + 2 * second) as usize
        };
        // The blocks of a typical plane, in each of the two shapes.
        let [columns, rows] = [0, SLABS / 2].map(|k| {
            let [x, y] = slice.geometry.slabs_by_e.map(|slabs| slabs[k]);
            0.012 * (x * x + y * y).sqrt()
        });
        let blocks = |width: f32, height: f32| (columns / width + 0.9) * (rows / height + 0.9);
        let is_flat = blocks(128.0, 2.0) < blocks(16.0, 16.0);
        let mut this = Self {
            last_stage: LastStage::new(slice, &first_stage),
            ideals: Vec::new(),
            tables: vec![u32::MAX; STEP * MAX_LANES],
            lane: if is_flat { [WIDTH, 0] } else { [0, 2] },
            norms: [0; IDEALS],
            starts: [0; IDEALS],
            strides: [0; IDEALS],
            d_by_a4: Default::default(),
            place_by_a4: Default::default(),
            place_by_a5: Default::default(),
            anchor: Default::default(),
            sheets: 0,
            margins: Default::default(),
            deltas: (0..slice.square_classes).map(|j| (signs(j), [0; IDEALS])).collect(),
            cosets: Default::default(),
            pieces: SignPieces::new(&slice.geometry),
        };
        let mut end = STEP * MAX_LANES;
        for (i, &row) in first_stage.ideals.iter().enumerate() {
            let ideal = &slice.ideals[row.index as usize];
            let tables = IdealTables::new(row, ideal, slice.square_classes, this.lane);
            let form = |x: Element| ideal.form(ideal.residue(x) * tables.factor);
            let [by_a4, by_a5] = [slice.a1 * -625, Element::new(3125, 0)].map(form);
            for k in 0..4 {
                this.d_by_a4[k][i] = row.d_by_a4[k];
                (this.place_by_a4[k][i], this.place_by_a5[k][i]) = (by_a4[k], by_a5[k]);
            }
            for (j, (_, distances)) in this.deltas.iter_mut().enumerate() {
                distances[i] = (ideal.characters >> j & 1 ^ row.character) * tables.length() as u32;
            }
            (this.norms[i], this.starts[i]) = (row.p, end as u32);
            this.strides[i] = (tables.characters * tables.length()) as u32;
            end += (row.p * this.strides[i]) as usize;
            this.ideals.push(tables);
        }
        this.tables.resize(end, 0);
        this
    }

    /// Takes the cosets of the next sheets, each with a bit for each δ that it fits.
    #[inline(always)]
    pub fn take_cosets<F: Floats>(&mut self, cosets: &[([i32; 2], u32)]) {
        for own in &mut self.cosets {
            own.origins.clear();
            own.places.clear();
        }
        let geometry = &self.last_stage.slice.geometry;
        let [[a, b], [c, d]] = geometry.a5_basis.map(|vector| vector.map(f64::from));
        let scale = (a * d - b * c).recip();
        // The least and the greatest steps from zero to an origin.
        let mut offsets = [EMPTY; 2];
        for &(a5, fits) in cosets {
            // A sum of lifts is under four steps from zero.
            let [u, v] = a5.map(f64::from);
            let exact = [u * d - v * c, v * a - u * b].map(|x| x * scale);
            let steps = exact.map(|x| 8 - (x + 8.5) as i32);
            offsets =
                [0, 1].map(|i| hull(offsets[i], [(exact[i] + f64::from(steps[i])) as f32; 2]));
            let origin = point(geometry, a5, steps);
            let fractions = linear::<F>(&[0; IDEALS], &self.place_by_a5, origin);
            for j in bits(fits) {
                let ((signs, distances), mut places) = (&self.deltas[j as usize], fractions);
                for i in 0..IDEALS {
                    places[i] = places[i] & !0xffff | distances[i];
                }
                self.cosets[*signs].origins.push(origin);
                self.cosets[*signs].places.push(places);
            }
        }
        let [[x, x_radius], [y, y_radius]] = offsets.map(centred);
        for (k, slope) in SLOPES.into_iter().enumerate() {
            let [by_x, by_y] = if k == 0 { [1.0, 0.0] } else { [slope, 1.0] };
            let reach = by_x.abs() * (x_radius + 1e-3) + by_y * (y_radius + 1e-3);
            let (margin, centre) = (geometry.slab_margins[k] + reach, by_x * x + by_y * y);
            (self.margins[k], self.margins[SLABS + k]) = (margin - centre, margin + centre);
        }
    }

    /// Keeps the quintics of a sheet that lie in a polygon, and pass the sieve with a δ that fits
    /// their coset and their signs. `e` belongs to the a5 of the anchor.
    #[inline(always)]
    pub fn sieve<F: Floats>(
        &mut self,
        family: &Family,
        a4: [i32; 2],
        e: [f32; 2],
        polygon: &Sides,
        directions: &Directions,
        control: &Control,
    ) -> Result<(), Stopped> {
        let slice = self.last_stage.slice;
        let geometry = &slice.geometry;
        let count: usize = self.cosets.iter().map(|cosets| cosets.origins.len()).sum();
        if count == 0 {
            return Ok(());
        }
        // What turns a polygon into the steps from the origin of any coset to its points.
        let (mut shift, [by_x, by_y]) = (self.margins, &directions.0);
        for k in 0..2 * SLABS {
            shift[k] -= by_x[k] * e[0] + by_y[k] * e[1];
        }
        let whole = shifted_box::<F>(geometry, a4, *polygon, &shift);
        if whole.size[0] == 0 {
            return Ok(());
        }
        let (starts, sheet) = self.take_sheet::<F>(family, a4);
        let [columns, rows] = whole.size.map(|side| side as f32 / WIDTH as f32 + 0.5);
        let has_signs = slice.negative.is_some() && count as f32 * columns * rows >= SIGN_BLOCKS;
        if has_signs {
            self.pieces.take(slice, family, a4, polygon);
        }
        let (mut boxes, blocks) = (std::mem::take(&mut self.pieces.boxes), PlaneBox::blocks::<F>);
        for signs in 0..4 {
            if self.cosets[signs].origins.is_empty() {
                continue;
            }
            if has_signs {
                boxes.clear();
                let Some(hull) = self.pieces.hull(signs, polygon, directions) else {
                    continue;
                };
                let hull = shifted_box::<F>(geometry, a4, hull, &shift);
                if self.pieces.is_split(signs) && hull.size[0].max(hull.size[1]) > WIDTH {
                    for piece in self.pieces.each(signs, polygon, directions) {
                        boxes.push(shifted_box::<F>(geometry, a4, piece, &shift));
                    }
                }
                let in_pieces: u64 = boxes.iter().map(|piece| blocks(piece, WIDTH)).sum();
                if boxes.is_empty() || blocks(&hull, WIDTH) <= in_pieces {
                    boxes.clear();
                    boxes.push(hull);
                }
            }
            for plane_box in if has_signs { &boxes } else { std::slice::from_ref(&whole) } {
                let (corner, fractions) = ([0; 2], sheet);
                let run = Run { family, plane_box, corner, signs, starts: &starts, fractions };
                self.sieve_box::<F>(run, control)?;
            }
        }
        self.pieces.boxes = boxes;
        Ok(())
    }

    /// Makes the tables for an a4. Gives their starts, and the fraction of the place at the a5 of
    /// the anchor, with half a residue added.
    #[inline(always)]
    fn take_sheet<F: Floats>(&mut self, family: &Family, a4: [i32; 2]) -> (PerIdeal, PerIdeal) {
        let number = self.last_stage.family_number;
        if self.anchor.0 != number {
            (self.anchor.0, self.sheets) = (number, 0);
            for (i, IdealTables { row, factor, .. }) in self.ideals.iter().enumerate() {
                let ideal = &self.last_stage.slice.ideals[row.index as usize];
                let [d, e] = [2, 3].map(|k| ideal.residue(family.centred[k]));
                let one = (ideal.reciprocal >> 32) as u32;
                for (fractions, residue) in self.anchor.1.iter_mut().zip([d, e * factor]) {
                    fractions[i] = residue.wrapping_mul(one).wrapping_add(one / 2);
                }
            }
        }
        let mut starts = linear::<F>(&self.anchor.1[0], &self.d_by_a4, a4);
        let mut d = starts;
        for i in (0..IDEALS).step_by(F::LANES) {
            let high = F::Words::load(&d[i..]) >> 16;
            let residue = high.mul_high_halves(F::Words::load(&self.norms[i..]));
            let distance = residue.mul_halves(F::Words::load(&self.strides[i..]));
            (F::Words::load(&self.starts[i..]) + distance).store(&mut starts[i..]);
            residue.store(&mut d[i..]);
        }
        if self.sheets <= MANY_SHEETS {
            for (i, own) in self.ideals.iter_mut().enumerate() {
                for d in if self.sheets < MANY_SHEETS { d[i]..d[i] + 1 } else { 0..own.row.p } {
                    if std::mem::replace(&mut own.families[d as usize % 128], number) != number {
                        let (ideal, discriminant) =
                            self.last_stage.discriminant(family, own.row.index as usize);
                        let start = (self.starts[i] + d * self.strides[i]) as usize;
                        own.fill::<F>(discriminant.quartic(ideal, d), &mut self.tables[start..]);
                    }
                }
            }
            self.sheets += 1;
        }
        (starts, linear::<F>(&self.anchor.1[1], &self.place_by_a4, a4))
    }

    /// Sieves a box in each coset whose δ has the signs. The run is at the a5 of the anchor.
    #[inline(always)]
    fn sieve_box<F: Floats>(&mut self, mut run: Run, control: &Control) -> Result<(), Stopped> {
        let (Run { plane_box, fractions: sheet, .. }, is_flat) = (run, self.lane[1] == 0);
        // A line of lanes is two rows, or `WIDTH` columns. A lane is 2^`along` points long in it.
        let (lines, along) = match is_flat {
            true => ((plane_box.size[1] + 1) / 2, WIDTH.ilog2()),
            false => ((plane_box.size[0] + WIDTH - 1) / WIDTH, 1),
        };
        let mut ends = [[0; MAX_LANES]; 2];
        for line in 0..lines {
            control.check()?;
            let [mut at, end] = if is_flat {
                let row = 2 * line as usize % F::LANES;
                if row == 0 {
                    let [first, end] = plane_box.columns::<F>(2 * line);
                    first.store(&mut ends[0]);
                    end.store(&mut ends[1]);
                }
                [ends[0][row].min(ends[0][row + 1]), ends[1][row].max(ends[1][row + 1])]
                    .map(u32::cast_signed)
            } else {
                plane_box.rows(WIDTH * line, WIDTH)
            };
            let block = (F::LANES as i32) << along;
            while at < end {
                run.corner = if is_flat { [at, 2 * line] } else { [WIDTH * line, at] };
                let corner = point(&self.last_stage.slice.geometry, plane_box.a5, run.corner);
                run.fractions = linear::<F>(&sheet, &self.place_by_a5, corner);
                run.fractions.iter_mut().for_each(|it| *it &= !0xffff);
                match ((end - at - 1) >> along) as usize / F::LANES {
                    0 => self.step::<F, 1>(&run),
                    1 => self.step::<F, 2>(&run),
                    2 => self.step::<F, 3>(&run),
                    _ => self.step::<F, STEP>(&run),
                }
                at += STEP as i32 * block;
            }
        }
        Ok(())
    }

    /// Sieves N blocks of a line in each coset.
    #[inline(always)]
    fn step<F: Floats, const N: usize>(&mut self, run: &Run) {
        let (cosets, tables) = (&self.cosets[run.signs], &*self.tables);
        for (coset, own) in cosets.places.iter().enumerate() {
            let mut places = [0; IDEALS];
            for i in (0..IDEALS).step_by(F::LANES) {
                let sum = F::Words::load(&own[i..]) + F::Words::load(&run.fractions[i..]);
                let place = (sum >> 16).mul_high_halves(F::Words::load(&self.norms[i..]));
                let start = (sum & F::Words::splat(0xffff)) + F::Words::load(&run.starts[i..]);
                (start + place).store(&mut places[i..]);
            }
            let mut left = [F::Words::splat(u32::MAX); N];
            // Loads from memory are quicker than the moves out of a vector that would replace them.
            for &place in std::hint::black_box(&places) {
                let table = &tables[place as usize..place as usize + N * F::LANES];
                for (k, words) in left.iter_mut().enumerate() {
                    *words = *words & F::Words::load(&table[k * F::LANES..]);
                }
            }
            let mut any = left[0];
            for &words in &left[1..] {
                any = any | words;
            }
            if any.zero_lanes() != (1 << F::LANES) - 1 {
                let mut words = [0; STEP * MAX_LANES];
                for (k, left) in left.into_iter().enumerate() {
                    left.store(&mut words[k * F::LANES..]);
                }
                let (origin, words) = (cosets.origins[coset], &words[..N * F::LANES]);
                run.hand_on(&mut self.last_stage, origin, self.lane, words);
            }
        }
    }
}

/// Some blocks of a box, in a line.
#[derive(Clone, Copy)]
struct Run<'a> {
    family: &'a Family,
    plane_box: &'a PlaneBox,
    corner: [i32; 2],
    signs: usize,
    starts: &'a PerIdeal,
    /// The fraction of the place at the corner, in the high half. With that of a coset it is wrong
    /// by under 2⁻¹², which is far from the half of a residue that it holds besides.
    fractions: PerIdeal,
}

impl Run<'_> {
    /// Hands what is left in one coset to the last stage.
    #[inline(never)]
    fn hand_on(
        &self,
        last_stage: &mut LastStage,
        origin: [i32; 2],
        [right, up]: [i32; 2],
        words: &[u32],
    ) {
        let (&PlaneBox { a4, a5, .. }, [x, y]) = (self.plane_box, self.corner);
        for (lane, &word) in (0..).zip(words).filter(|(_, word)| **word != 0) {
            for bit in bits(word).map(|bit| bit as i32) {
                let place = [x + right * lane + bit % WIDTH, y + up * lane + bit / WIDTH];
                if self.plane_box.holds(place) {
                    let corner = [a5[0] + origin[0], a5[1] + origin[1]];
                    last_stage.sieve(
                        self.family,
                        a4,
                        point(&last_stage.slice.geometry, corner, place),
                    );
                }
            }
        }
    }
}

impl IdealTables {
    fn new(row: RowIdeal, ideal: &Ideal, classes: usize, [right, up]: [i32; 2]) -> Self {
        let (p, lane) = (row.p, right as u32 + up as u32 * row.step);
        let inverse = ideal.inverse(lane).expect("a step that is not zero");
        let length = (p + (STEP * MAX_LANES) as u32).next_multiple_of(MAX_LANES as u32);
        let position =
            |place: u32, second: u32| ideal.reduce((place * lane + second * row.step).into());
        Self {
            row,
            factor: row.inverse * inverse % p,
            maker: PatternMaker::new(&row, ideal),
            positions: [0, 1].map(|second| (0..length).map(|it| position(it, second)).collect()),
            characters: 1 + usize::from(
                (0..classes).any(|j| ideal.characters >> j & 1 != row.character),
            ),
            period: MAX_LANES.next_multiple_of(p as usize),
            families: [0; 128],
        }
    }

    /// Makes the tables of a quartic in e.
    #[inline(always)]
    fn fill<F: Floats>(&self, quartic: [u32; 4], tables: &mut [u32]) {
        let patterns = self.maker.patterns::<F>(quartic);
        let tables = tables.chunks_exact_mut(self.length()).take(self.characters);
        let (p, period) = (self.row.p as usize, self.period);
        let worked = period.next_multiple_of(F::LANES);
        for (pattern, table) in patterns.iter().zip(tables) {
            for place in (0..worked).step_by(F::LANES) {
                let lower = bits_from(pattern, F::Words::load(&self.positions[0][place..]));
                let upper = bits_from(pattern, F::Words::load(&self.positions[1][place..]));
                (lower & F::Words::splat(0xffff) | upper << 16).store(&mut table[place..]);
            }
            // The rest is copied.
            for place in (worked..p + STEP * F::LANES - 1).step_by(F::LANES) {
                F::Words::load(&table[place - period..]).store(&mut table[place..]);
            }
        }
    }

    /// The words of a table.
    #[inline(always)]
    fn length(&self) -> usize {
        self.positions[0].len()
    }
}

#[inline(always)]
fn shifted_box<F: Floats>(
    geometry: &Geometry,
    a4: [i32; 2],
    mut sides: Sides,
    shift: &Sides,
) -> PlaneBox {
    for k in 0..2 * SLABS {
        sides[k] += shift[k];
    }
    PlaneBox::around::<F>(geometry, a4, &sides)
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
