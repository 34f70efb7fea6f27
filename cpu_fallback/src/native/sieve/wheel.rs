//! The first stage of the sieve for one δ at a time. Each coset of a5 meets only the δ that its labels
//! allow, with the spokes that the wheel leaves, and each such plane takes the blocks of its sheet's
//! layout. The blocks of small planes wait for each other, as short loops would cost more than their work.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use martinet::native::{Family, SLABS, Slice};
use martinet::{Control, Stopped};

use super::last_stage::LastStage;
use super::layouts::{Layout, Layouts};
use super::plane_box::point;
use super::planes::{Coset, add, moved};
use super::spokes::Spokes;
use super::tables::{BlockStart, IDEALS, MOST_NORM, PAIRS, SheetStart, Tables};
use crate::bits::bits;
use crate::native::cover::choice::ChosenCover;
use crate::simd::{Floats, MAX_LANES, Words};

/// At least so many blocks are sieved at once.
const WAITING: usize = 128;

/// A block saves as much by pairs as it costs to join so many bytes.
const BYTES_A_BLOCK: usize = 64;

/// Some blocks of a plane, which wait.
#[derive(Clone, Copy)]
struct Plane {
    /// The end of their starts, and their own end among the blocks of the layouts.
    ends: [usize; 2],
    /// a4, and a5 at the corner of the box, less the anchor's.
    a4: [i32; 2],
    a5: [i32; 2],
    delta: u32,
}

/// The sieve of a slice.
pub(super) struct WheelSieve<'a> {
    pub last_stage: LastStage<'a>,
    pub layouts: Layouts<'a>,
    tables: Tables,
    /// The columns of a lane.
    width: i32,
    /// The blocks of one δ on a sheet that repay pairs.
    pairs_repaying: usize,
    /// The blocks of the family so far.
    blocks: u64,
    waiting: Vec<Plane>,
    /// Those of the blocks that wait, and their number.
    starts: [BlockStart; 2 * WAITING],
    count: usize,
}

impl<'a> WheelSieve<'a> {
    /// For vectors of so many bytes.
    pub fn new(slice: &'a Slice, bytes: usize) -> Self {
        let mut first_stage = slice.row_sieve_of_first_class();
        first_stage.ideals.retain(|ideal| ideal.p <= MOST_NORM);
        first_stage.ideals.truncate(IDEALS);
        // The blocks of a typical plane, for each width of a lane.
        let [columns, rows] = [0, SLABS / 2].map(|k| 0.008 * slice.geometry.slab_lengths()[k]);
        let blocks = |&width: &i32| {
            ((columns / (bytes as i32 * width) as f32 + 1.0) * (rows * width as f32 + 7.0)) as u64
        };
        let width = [1, 2, 4, 8].into_iter().min_by_key(blocks).expect("four widths");
        let tables = Tables::new(slice, &first_stage.ideals, width as u32, bytes);
        Self {
            pairs_repaying: tables.pair_bytes.map_or(usize::MAX, |it| it as usize / BYTES_A_BLOCK),
            last_stage: LastStage::new(slice, &first_stage),
            layouts: Layouts::new(slice, [bytes as i32 * width, 8 / width]),
            tables,
            width,
            blocks: 0,
            waiting: Vec::new(),
            starts: [[0; _]; _],
            count: 0,
        }
    }

    /// To be called before each family, once it has its cover and no plane waits.
    pub fn take_family(&mut self, cover: &ChosenCover, family: &Family) {
        self.layouts.take_cover(cover);
        self.tables.take_family(self.last_stage.slice, family);
        self.blocks = 0;
    }

    /// Takes the sheet with this a4 and d, whose cosets fit only some δ. Each of its quintics in the cover
    /// is then kept if it passes the sieve with a δ that fits its coset and its signs, now or once no plane
    /// waits.
    #[inline(always)]
    pub fn take_sheet<F: Floats>(
        &mut self,
        cover: &ChosenCover,
        family: &Family,
        (a4, d): ([i32; 2], [f32; 2]),
        (cosets, deltas, spokes): (&[Coset], u32, &mut Spokes),
        control: &Control,
    ) -> Result<(), Stopped> {
        if self.layouts.is_full() {
            self.sieve_waiting::<F, IDEALS>(family, control)?;
            self.layouts.forget();
        }
        let Some((layout, centre)) = self.layouts.of_sheet::<F>(cover, family, d) else {
            return Ok(());
        };
        let Layout { corner, deltas: own, .. } = self.layouts.all[layout];
        if own & deltas == 0 {
            return Ok(());
        } else if self.tables.size() != self.layouts.blocks.size {
            self.tables.reach(self.layouts.blocks.size);
        }
        let (slice, sheet) = (self.last_stage.slice, self.tables.sheet::<F>(a4));
        let (geometry, [by_x, by_y]) = (&slice.geometry, &slice.geometry.slabs_by_e);
        let e = moved(family.scaled[3], &geometry.e_by_a4, a4);
        let e = [e[0] - centre[0], e[1] - centre[1]];
        spokes.take_sheet(slice, family, a4);
        for delta in bits(own & deltas) {
            let (blocks, spokes) = (self.layouts.range(layout, delta), spokes.of(delta));
            let fitting = cosets.iter().filter(|(_, fits)| fits >> delta & 1 == 1);
            let count = blocks.len() * spokes.len() * fitting.clone().count();
            self.blocks += count as u64;
            let by_pairs = self.tables.fill::<F>(&mut self.last_stage, family, self.blocks)
                == IDEALS
                && count >= self.pairs_repaying;
            let mut sheet = self.tables.for_delta(sheet, delta as usize);
            if by_pairs {
                self.sieve_waiting::<F, IDEALS>(family, control)?;
                sheet = self.tables.join::<F>(&sheet);
            }
            for &(coset, _) in fitting {
                for &spoke in spokes {
                    let (a5, mut steps) = (add(coset, spoke), corner);
                    let e = moved(e, &geometry.e_by_a5, a5);
                    for (steps, k) in steps.iter_mut().zip([0, SLABS / 2]) {
                        *steps -= nearest(by_x[k] * e[0] + by_y[k] * e[1]);
                    }
                    let plane = Plane {
                        ends: [0, blocks.start],
                        a4,
                        a5: point(geometry, a5, steps),
                        delta,
                    };
                    match by_pairs {
                        true => {
                            self.take_plane::<F, PAIRS>(family, &sheet, plane, blocks.end, control)?
                        }
                        false => self
                            .take_plane::<F, IDEALS>(family, &sheet, plane, blocks.end, control)?,
                    }
                }
            }
            if by_pairs {
                self.sieve_waiting::<F, PAIRS>(family, control)?;
            }
        }
        Ok(())
    }

    /// Takes its blocks from those that it has up to an end, in N tables.
    #[inline(always)]
    fn take_plane<F: Floats, const N: usize>(
        &mut self,
        family: &Family,
        sheet: &SheetStart,
        mut plane: Plane,
        end: usize,
        control: &Control,
    ) -> Result<(), Stopped> {
        while plane.ends[1] < end {
            let blocks =
                &self.layouts.blocks.corners()[plane.ends[1]..end.min(plane.ends[1] + WAITING)];
            self.tables.find::<F, N>(
                sheet,
                plane.a5,
                blocks,
                &mut self.starts[self.count..][..blocks.len()],
            );
            self.count += blocks.len();
            plane.ends = [self.count, plane.ends[1] + blocks.len()];
            self.waiting.push(plane);
            if self.count >= WAITING {
                self.sieve_waiting::<F, N>(family, control)?;
            }
        }
        Ok(())
    }

    /// For blocks that were found in N tables.
    #[inline(always)]
    pub fn sieve_waiting<F: Floats, const N: usize>(
        &mut self,
        family: &Family,
        control: &Control,
    ) -> Result<(), Stopped> {
        let (starts, mut held) =
            (&self.starts[..std::mem::take(&mut self.count)], [0; 2 * WAITING / 32]);
        // A store whose place depended on a verdict would make all later loads wait for it.
        for (held, starts) in held.iter_mut().zip(starts.chunks(32)) {
            let mut own = 0;
            for starts in starts.iter().rev() {
                let is_empty = (self.tables.left::<F, N>(starts).zero_lanes() + 1) >> F::LANES;
                own = 2 * own + (is_empty ^ 1);
            }
            *held = own;
        }
        for (first, held) in (0..starts.len()).step_by(32).zip(held) {
            for k in bits(held).map(|bit| first + bit as usize) {
                let plane = &self.waiting[self.waiting.partition_point(|it| it.ends[0] <= k)];
                let block = self.layouts.blocks.corners()[plane.ends[1] - (plane.ends[0] - k)];
                let (left, mut words) = (self.tables.left::<F, N>(&starts[k]), [0; MAX_LANES]);
                left.store(&mut words);
                let held = left.zero_lanes() ^ ((1 << F::LANES) - 1);
                hand_on(&mut self.last_stage, family, (plane, self.width), block, (&words, held));
            }
        }
        self.waiting.clear();
        control.check()
    }
}

/// The nearest integer to a number under 2²². Beside 1.5·2²³ there is no room for a fraction.
#[inline(always)]
fn nearest(x: f32) -> i32 {
    const LARGE: f32 = 12_582_912.0;
    (x + LARGE).to_bits() as i32 - LARGE.to_bits() as i32
}

/// Hands what is left of a block to the last stage. `held` has a bit for each word with any.
#[inline(never)]
fn hand_on(
    last_stage: &mut LastStage,
    family: &Family,
    (plane, width): (&Plane, i32),
    block: u32,
    (words, held): (&[u32], u32),
) {
    for word in bits(held) {
        for bit in bits(words[word as usize]).map(|bit| (32 * word + bit) as i32) {
            let (column, row) = (bit & (width - 1), (bit % 8) >> width.trailing_zeros());
            let place =
                [(block & 0xffff) as i32 + bit / 8 * width + column, (block >> 16) as i32 + row];
            let a5 = point(&last_stage.slice.geometry, plane.a5, place);
            last_stage.sieve(family, plane.a4, a5, 1 << plane.delta);
        }
    }
}
