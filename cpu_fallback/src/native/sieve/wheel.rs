//! The first stage of the sieve for one δ at a time. It takes a *sheet* at once: the planes of a
//! family that share their a4. Each coset of a5 meets only the δ that its labels allow, and the
//! cosets that the wheel forbids are never listed. All cosets share one walk of the sheet, in strips
//! that are one lane high.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use martinet::native::{Family, SLABS, SLOPES, Slice};
use martinet::{Control, Stopped};

use super::last_stage::LastStage;
use super::plane_box::{PlaneBox, point};
use super::signs::runs;
use super::staircase::Staircase;
use super::tables::{IDEALS, Lookup, PerIdeal, STEP, Tables};
use crate::bits::bits;
use crate::native::cover::polygons::{Directions, EMPTY, Sides, centred, hull};
use crate::simd::{Floats, MAX_LANES, Words};

/// A family begins with 8 ideals, and repays the tables of four more after each of these numbers of
/// blocks.
const REPAYING: [u64; 2] = [40, 3000];

/// A block saves as much by pairs as it costs to join so many bytes.
const BYTES_A_BLOCK: u64 = 100;

/// The cosets of a5 that go with one class of a4, each once for each δ that it fits.
#[derive(Default)]
struct Cosets {
    /// An element of each, within half a step of zero along each basis vector, and the δ.
    origins: Vec<([i32; 2], usize)>,
    /// A bit for each δ among them.
    deltas: u32,
    /// By lookup, once they are needed.
    places: [Vec<PerIdeal>; 2],
}

/// Some blocks of a strip, from a corner on.
#[derive(Clone, Copy)]
struct Run {
    corner: [i32; 2],
    blocks: i32,
}

/// The sieve of a slice.
pub(super) struct WheelSieve<'a> {
    pub last_stage: LastStage<'a>,
    /// Over a real field, its steps are those of the next sheet.
    pub staircase: Staircase,
    tables: Tables,
    /// The columns and the rows of a lane.
    lane: [i32; 2],
    /// The number of a family, and about how many blocks it has had.
    blocks: (u64, u64),
    /// Along each axis, the centre and the radius of the steps from zero to the origin of a coset.
    offsets: [[f32; 2]; 2],
    /// How far each side must move out to serve all these origins.
    margins: Sides,
    /// For each δ, its signs as two bits.
    signs: Vec<usize>,
    /// By the signs of δ.
    cosets: [Cosets; 4],
    runs: [Vec<Run>; 4],
}

impl<'a> WheelSieve<'a> {
    pub fn new(slice: &'a Slice) -> Self {
        let mut first_stage = slice.row_sieve_of(&slice.ideals_of(0), 1, 0.0);
        first_stage.ideals.truncate(IDEALS);
        let signs = |j: usize| {
            let [first, second] = slice.negative.unwrap_or_default().map(|bits| bits >> j & 1);
            (first + 2 * second) as usize
        };
        // The blocks of a typical plane, for each width of a lane.
        let [columns, rows] = [0, SLABS / 2].map(|k| 0.008 * slice.geometry.slab_lengths()[k]);
        let blocks = |&width: &i32| {
            ((columns / (32 * width) as f32 + 1.0) * (rows * width as f32 + 7.0)) as u64
        };
        let width = [1, 2, 4, 8].into_iter().min_by_key(blocks).expect("four widths");
        Self {
            last_stage: LastStage::new(slice, &first_stage),
            staircase: Staircase::new(&slice.geometry, 8 / width),
            tables: Tables::new(slice, &first_stage.ideals, width as u32),
            lane: [width, 8 / width],
            blocks: (0, 0),
            offsets: Default::default(),
            margins: Default::default(),
            signs: (0..slice.square_classes).map(signs).collect(),
            cosets: Default::default(),
            runs: Default::default(),
        }
    }

    /// Takes the cosets of the next sheets, each with a bit for each δ that it fits.
    #[inline(always)]
    pub fn take_cosets(&mut self, cosets: &[([i32; 2], u32)]) {
        for own in &mut self.cosets {
            own.origins.clear();
            own.places.iter_mut().for_each(Vec::clear);
            own.deltas = 0;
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
            for j in bits(fits).map(|j| j as usize) {
                let own = &mut self.cosets[self.signs[j]];
                own.origins.push((origin, j));
                own.deltas |= 1 << j;
            }
        }
        self.offsets = offsets.map(centred);
        let [[x, x_radius], [y, y_radius]] = self.offsets;
        for (k, slope) in SLOPES.into_iter().enumerate() {
            let [by_x, by_y] = if k == 0 { [1.0, 0.0] } else { [slope, 1.0] };
            let reach = by_x.abs() * (x_radius + 1e-3) + by_y * (y_radius + 1e-3);
            let (margin, centre) = (geometry.slab_margins[k] + reach, by_x * x + by_y * y);
            (self.margins[k], self.margins[SLABS + k]) = (margin - centre, margin + centre);
        }
    }

    /// Keeps the quintics of a sheet that lie in its cover, and pass the sieve with a δ that fits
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
        let (slice, mut live) = (self.last_stage.slice, 0);
        for (signs, cosets) in self.cosets.iter().enumerate() {
            live |= u32::from(!cosets.origins.is_empty()) << signs;
        }
        if live == 0 {
            return Ok(());
        }
        // The steps from the origin of any coset to the points of the polygon.
        let (mut sides, [by_x, by_y]) = (*polygon, &directions.0);
        for k in 0..2 * SLABS {
            sides[k] += self.margins[k] - (by_x[k] * e[0] + by_y[k] * e[1]);
        }
        let plane_box = &PlaneBox::around::<F>(&slice.geometry, a4, &sides);
        if plane_box.size[0] == 0 {
            return Ok(());
        } else if slice.geometry.is_real == 1 {
            self.staircase.take::<F>(slice, family, plane_box, e, self.offsets);
            live &= (0..4).fold(0, |all, k| all | u32::from(self.staircase.allows(k)) << k);
            if live == 0 {
                return Ok(());
            }
        }
        self.list_runs::<F>(plane_box, live);
        let mut blocks = [0; 4];
        for signs in bits(live).map(|signs| signs as usize) {
            let in_a_plane: u64 = self.runs[signs].iter().map(|run| run.blocks as u64).sum();
            blocks[signs] = in_a_plane.saturating_mul(self.cosets[signs].origins.len() as u64);
        }
        if blocks == [0; 4] {
            return Ok(());
        }
        let number = self.last_stage.family_number;
        let before = if self.blocks.0 == number { self.blocks.1 } else { 0 };
        self.blocks = (number, blocks.into_iter().fold(before, u64::saturating_add));
        let count = 8 + 4 * REPAYING.iter().filter(|&&least| self.blocks.1 > least).count();
        self.tables.take_sheet::<F>(&mut self.last_stage, family, a4, count);
        for signs in (0..4).filter(|&signs| blocks[signs] > 0) {
            let cosets = &mut self.cosets[signs];
            let joining = u64::from(cosets.deltas.count_ones().min(3));
            let repays = |bytes: u32| blocks[signs] > joining * u64::from(bytes) / BYTES_A_BLOCK;
            let by_pairs = count == IDEALS && self.tables.pair_bytes.is_some_and(repays);
            if by_pairs {
                self.tables.join::<F>(cosets.deltas);
            }
            let lookup = &self.tables.lookups[usize::from(by_pairs)];
            let places = &mut cosets.places[usize::from(by_pairs)];
            for &(origin, delta) in &cosets.origins[places.len()..] {
                places.push(lookup.coset_places::<F>(origin, delta));
            }
            let mut planes = Planes {
                last_stage: &mut self.last_stage,
                family,
                plane_box,
                width: self.lane[0],
                bytes: &self.tables.bytes,
                lookup,
                origins: &cosets.origins,
                places,
            };
            for &run in &self.runs[signs] {
                control.check()?;
                planes.sieve::<F>(run);
            }
        }
        Ok(())
    }

    /// Lists the runs of a sheet, for the signs that have a bit in `live`.
    #[inline(always)]
    fn list_runs<F: Floats>(&mut self, plane_box: &PlaneBox, live: u32) {
        let [width, height] = self.lane;
        let shift = (4 * F::LANES).ilog2() + width.trailing_zeros();
        let strips = ((plane_box.size[1] - 1) >> height.trailing_zeros()) + 1;
        self.runs.iter_mut().for_each(Vec::clear);
        for first in (0..strips).step_by(F::LANES) {
            let count = (strips - first).min(F::LANES as i32) as u32;
            // Takes a strip from one column up to another, and gives the column that its blocks reach.
            let mut push = |signs: u32, strip: u32, [start, end]: [i32; 2]| {
                let blocks = ((end - start - 1) >> shift) + 1;
                if blocks > 0 {
                    let corner = [start, (first + strip as i32) * height];
                    self.runs[signs as usize].push(Run { corner, blocks });
                }
                start + (blocks.max(0) << shift)
            };
            if self.last_stage.slice.geometry.is_real == 0 {
                let mut ends = [[0; MAX_LANES]; 2];
                let [low, high] = plane_box.strips::<F>(first * height, height);
                low.store(&mut ends[0]);
                high.store(&mut ends[1]);
                for strip in 0..count {
                    push(0, strip, [0, 1].map(|end| ends[end][strip as usize].cast_signed()));
                }
                continue;
            }
            let (patches, columns) = (self.staircase.patches::<F>(first), self.staircase.width);
            for signs in bits(live) {
                let patches = &patches[signs as usize];
                for strip in bits(!F::Words::load(patches).zero_lanes() & ((1 << count) - 1)) {
                    let mut reached = 0;
                    for [start, end] in runs(patches[strip as usize]) {
                        reached = push(signs, strip, [reached.max(start * columns), end * columns]);
                    }
                }
            }
        }
    }
}

/// The planes of a sheet whose δ has some signs.
struct Planes<'a, 'b> {
    last_stage: &'b mut LastStage<'a>,
    family: &'b Family,
    plane_box: &'b PlaneBox,
    /// The columns of a lane.
    width: i32,
    bytes: &'b [u8],
    lookup: &'b Lookup,
    origins: &'b [([i32; 2], usize)],
    places: &'b [PerIdeal],
}

impl Planes<'_, '_> {
    #[inline(always)]
    fn sieve<F: Floats>(&mut self, Run { mut corner, mut blocks }: Run) {
        while blocks > 0 {
            let a5 = point(&self.last_stage.slice.geometry, self.plane_box.a5, corner);
            let places = self.lookup.corner_places::<F>(a5);
            match blocks {
                1 => self.step::<F, 1>(corner, &places),
                2 => self.step::<F, 2>(corner, &places),
                3 => self.step::<F, 3>(corner, &places),
                _ => self.step::<F, STEP>(corner, &places),
            }
            corner[0] += (4 * STEP * F::LANES) as i32 * self.width;
            blocks -= STEP as i32;
        }
    }

    /// Sieves N blocks in each plane.
    #[inline(always)]
    fn step<F: Floats, const N: usize>(&mut self, corner: [i32; 2], corner_places: &PerIdeal) {
        let (lookup, bytes) = (self.lookup, self.bytes);
        for (coset, places) in self.places.iter().enumerate() {
            let left = lookup.sieve::<F, N>(bytes, places, corner_places);
            let mut any = left[0];
            for &words in &left[1..] {
                any = any | words;
            }
            if any.zero_lanes() != (1 << F::LANES) - 1 {
                let (mut words, mut held) = ([0; STEP * MAX_LANES], 0);
                for (k, left) in left.into_iter().enumerate() {
                    left.store(&mut words[k * F::LANES..]);
                    held |= u64::from(left.zero_lanes() ^ ((1 << F::LANES) - 1)) << (k * F::LANES);
                }
                self.hand_on(coset, corner, &words, held);
            }
        }
    }

    /// Hands what is left in one plane to the last stage. `held` has a bit for each word with any.
    #[inline(never)]
    fn hand_on(&mut self, coset: usize, [x, y]: [i32; 2], words: &[u32], mut held: u64) {
        let (&PlaneBox { a4, a5, .. }, (origin, delta)) = (self.plane_box, self.origins[coset]);
        let (corner, width) = ([a5[0] + origin[0], a5[1] + origin[1]], self.width);
        while held != 0 {
            let word = held.trailing_zeros();
            for bit in bits(words[word as usize]).map(|bit| (32 * word + bit) as i32) {
                let (column, row) = (bit & (width - 1), (bit % 8) >> width.trailing_zeros());
                let place = [x + bit / 8 * width + column, y + row];
                if self.plane_box.holds(place) {
                    let a5 = point(&self.last_stage.slice.geometry, corner, place);
                    self.last_stage.sieve(self.family, a4, a5, 1 << delta);
                }
            }
            held &= held - 1;
        }
    }
}
