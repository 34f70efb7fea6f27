//! The blocks that cover the values of e of a sheet. Each plane takes for its origin the point nearest
//! to one *centre*, and so the same blocks serve them all. Such a *layout* depends on neither the
//! lattice of a4 nor the cosets. So it also serves all the sheets of a cell of the cover, and that of a
//! disc serves the whole slice.
//!
//! Proof: "The first stage for one δ" in docs/proofs.md.

use std::ops::Range;

use martinet::native::{Family, SLABS, SLOPES, Slice, UNIT_RADII};

use super::block_list::BlockList;
use super::plane_box::PlaneBox;
use super::signs::Signs;
use super::staircase::{Frame, OFFSET};
use crate::native::cover::choice::ChosenCover;
use crate::native::cover::polygons::{Axis, Cover, Sides};
use crate::simd::{Floats, MAX_LANES, Words};

/// The radius of a disc is rounded up to a multiple of this power of 2. The last disc holds the region.
const RADIUS_STEP: f32 = 1.0 / 8192.0;
const DISCS: usize = (UNIT_RADII[3] / RADIUS_STEP) as usize + 1;

/// Past so many blocks, the layouts are forgotten.
const MOST_BLOCKS: usize = 1 << 20;

/// The most cells along an axis that keep their layouts. Finer ones are seldom met twice.
const KEPT_CELLS: usize = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// It is forgotten unless this is that of all the layouts.
    generation: u64,
    /// The steps from an origin to the corner of the box.
    pub corner: [i32; 2],
    /// A bit for each δ that has any block.
    pub deltas: u32,
    /// By the signs of δ, the start and the end of its blocks.
    ranges: [[u32; 2]; 4],
}

pub(super) struct Layouts<'a> {
    slice: &'a Slice,
    frame: Frame,
    /// For each pair of signs, a bit for each δ that has them.
    deltas: [u32; 4],
    pub blocks: BlockList,
    /// One that serves once, those of the discs, and those of the cells of the cover.
    pub all: Vec<Layout>,
    generation: u64,
    /// Whether the cells of the cover keep their layouts.
    keeps_cells: bool,
    /// Over a real field: those of each embedding at each cell of its axis, once they are needed.
    signs: Vec<[Option<Signs>; 2]>,
    /// Room for the patches of each vector of strips and each pair of signs.
    patches: Vec<[[u32; MAX_LANES]; 4]>,
}

impl<'a> Layouts<'a> {
    /// Whether the boxes of a slice have sides under 2¹⁶. The margin is over 10⁻⁷ for each step in a
    /// unit of e, and no cover is wider than 0.04. It also keeps the steps to any origin under 2²².
    pub fn can_serve(slice: &Slice) -> bool {
        slice.geometry.slab_margins[0] < 0.1
    }

    /// For blocks of so many columns and rows.
    pub fn new(slice: &'a Slice, block: [i32; 2]) -> Self {
        let (all, [first, second]) =
            (u32::MAX >> (32 - slice.square_classes), slice.negative.unwrap_or_default());
        Self {
            slice,
            frame: Frame::new(&slice.geometry, block[1]),
            deltas: [!first & !second, first & !second, !first & second, first & second]
                .map(|deltas| deltas & all),
            blocks: BlockList::new(block),
            all: vec![Layout::default(); 1 + DISCS],
            generation: 1,
            keeps_cells: false,
            signs: Vec::new(),
            patches: Vec::new(),
        }
    }

    /// To be called before each family, once it has its cover.
    pub fn take_cover(&mut self, cover: &ChosenCover) {
        let cells = cover.grid().map_or(0, |[axis, _]| axis.cells);
        if std::mem::replace(&mut self.keeps_cells, (1..=KEPT_CELLS).contains(&cells)) {
            self.forget();
        }
        if self.keeps_cells {
            self.all.resize(self.all.len().max(1 + DISCS + cells * cells), Layout::default());
        }
        self.signs.clear();
        self.signs.resize(cells, [None; 2]);
    }

    /// Whether it is time to forget the layouts. Those that serve only once should stay in the cache.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        let are_kept = self.keeps_cells || self.slice.geometry.is_real == 0;
        self.blocks.list.count > if are_kept { MOST_BLOCKS } else { MOST_BLOCKS >> 9 }
    }

    pub fn forget(&mut self) {
        self.generation += 1;
        self.blocks.list.count = 0;
    }

    /// The places of the blocks of a layout for a δ.
    #[inline(always)]
    pub fn range(&self, layout: usize, delta: u32) -> Range<usize> {
        let [_, first, second, both] = self.deltas;
        let signs = ((first | both) >> delta & 1) + 2 * ((second | both) >> delta & 1);
        let [start, end] = self.all[layout].ranges[signs as usize];
        start as usize..end as usize
    }

    /// Brings the layouts of some sheets into the cache together, which is quicker than one by one.
    #[inline(always)]
    pub fn fetch(&self, cover: &ChosenCover, values: impl Iterator<Item = [f32; 2]>) {
        if let Some(axes) = cover.grid().filter(|_| self.keeps_cells) {
            let first_block = |d| {
                let Layout { generation, ranges, .. } = self.all[cell_of(axes, d).1];
                generation as u32 ^ self.blocks.corners().get(ranges[1][0] as usize).unwrap_or(&0)
            };
            std::hint::black_box(values.map(first_block).fold(0, |all, own| all ^ own));
        }
    }

    /// The place of the layout of the sheet with this d, and its centre. `None` only if it has no block.
    #[inline(always)]
    pub fn of_sheet<F: Floats>(
        &mut self,
        cover: &ChosenCover,
        family: &Family,
        d: [f32; 2],
    ) -> Option<(usize, [f32; 2])> {
        let mut best = None;
        if self.slice.geometry.is_real == 0 {
            let (centre, radius) = cover.disc(d)?;
            let disc = ((radius / RADIUS_STEP) as i32 as usize + 1).min(DISCS);
            if self.all[disc].generation != self.generation {
                let radius = disc as f32 * RADIUS_STEP;
                let lengths = self.slice.geometry.slab_lengths().map(|length| radius * length);
                self.lay_out_polygon::<F>(disc, &bytemuck::cast([lengths; 2]));
            }
            best = Some((disc, if disc == DISCS { [0.0; 2] } else { centre }));
        }
        if let Some(axes) = cover.grid() {
            let (cell, own) = cell_of(axes, d);
            let own = if self.keeps_cells { own } else { 0 };
            if own == 0 || self.all[own].generation != self.generation {
                match best {
                    Some(_) => self.lay_out_polygon::<F>(own, cover.cell_polygon(cell)?),
                    None => self.lay_out_staircase::<F>(own, cover, family, cell)?,
                }
            }
            let length = |place: usize| self.all[place].ranges[0][1] - self.all[place].ranges[0][0];
            best = best.filter(|&(disc, _)| length(disc) < length(own)).or(Some((own, [0.0; 2])));
        } else if best.is_none() {
            self.lay_out_polygon::<F>(0, &cover.polygon::<F>(d)?);
            best = Some((0, [0.0; 2]));
        }
        best
    }

    /// For a polygon around the centre.
    #[inline(always)]
    fn lay_out_polygon<F: Floats>(&mut self, place: usize, polygon: &Sides) {
        let (geometry, mut sides, start) =
            (&self.slice.geometry, *polygon, self.blocks.list.count as u32);
        for (k, side) in sides.iter_mut().enumerate() {
            *side += geometry.slab_margins[k % SLABS] + OFFSET * (1.0 + SLOPES[k % SLABS].abs());
        }
        let (plane_box, height) =
            (PlaneBox::around::<F>(geometry, [0; 2], &sides), self.blocks.block[1]);
        self.blocks.reach(plane_box.size);
        let mut top = 0;
        while top < plane_box.size[1] {
            self.blocks.add_between::<F>(top, plane_box.strips::<F>(top, height));
            top += F::LANES as i32 * height;
        }
        let end = self.blocks.list.count as u32;
        let (generation, deltas) = (self.generation, if start == end { 0 } else { u32::MAX });
        self.all[place] =
            Layout { generation, corner: plane_box.corner, deltas, ranges: [[start, end]; 4] };
    }

    /// For a cell over a real field. `None` if it has no staircase.
    #[inline(always)]
    fn lay_out_staircase<F: Floats>(
        &mut self,
        place: usize,
        cover: &ChosenCover,
        family: &Family,
        cell: [usize; 2],
    ) -> Option<()> {
        let steps = cover.staircase(cell)?;
        for (i, &cell) in cell.iter().enumerate() {
            if self.signs[cell][i].is_none() {
                self.signs[cell][i] =
                    Some(Signs::of_cell::<F>(self.slice, family, i, cover.axis_cell(i, cell)));
            }
        }
        let signs = [self.signs[cell[0]][0].as_ref()?, self.signs[cell[1]][1].as_ref()?];
        let (staircase, height) = (self.frame.around(&steps), self.blocks.block[1]);
        let vectors = (staircase.strips as usize).div_ceil(F::LANES);
        self.patches.resize(self.patches.len().max(vectors), Default::default());
        for (k, own) in self.patches[..vectors].iter_mut().enumerate() {
            let patches = staircase.patches::<F>(&steps, signs, (k * F::LANES) as i32);
            for (patches, own) in patches.into_iter().zip(own) {
                patches.store(own);
            }
        }
        self.blocks.reach([34 * staircase.width, staircase.strips * height]);
        let layout = &mut self.all[place];
        (layout.generation, layout.corner, layout.deltas) = (self.generation, staircase.corner, 0);
        for (signs, &deltas) in self.deltas.iter().enumerate().filter(|it| *it.1 != 0) {
            let start = self.blocks.list.count;
            for (k, patches) in self.patches[..vectors].iter().enumerate() {
                let top = (k * F::LANES) as i32 * height;
                self.blocks.add_patches::<F>(top, F::Words::load(&patches[signs]), staircase.width);
            }
            layout.ranges[signs] = [start as u32, self.blocks.list.count as u32];
            layout.deltas |= if start == self.blocks.list.count { 0 } else { deltas };
        }
        Some(())
    }
}

/// The cell that holds d, and the place of its layout if that is kept.
#[inline(always)]
fn cell_of([first, second]: &[Axis; 2], d: [f32; 2]) -> ([usize; 2], usize) {
    let [x, y] = [first.cell(d[0]), second.cell(d[1])];
    ([x, y], 1 + DISCS + y * first.cells + x)
}
