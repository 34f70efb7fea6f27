//! Lists the blocks that cover some columns of each strip of a box, a vector of strips at a time.

use crate::native::columns::Columns;
use crate::simd::{Floats, LANE_NUMBERS, Words};

pub(super) struct BlockList {
    /// The columns and the rows of a block.
    pub block: [i32; 2],
    /// For each block, the columns from the corner of its box to its own, plus 2¹⁶ times the rows.
    pub list: Columns<u32, 1>,
    /// Every corner lies within so many columns and rows.
    pub size: [usize; 2],
}

impl BlockList {
    pub fn new(block: [i32; 2]) -> Self {
        Self { block, list: Columns::default(), size: [0; 2] }
    }

    #[inline(always)]
    pub fn corners(&self) -> &[u32] {
        &self.list.columns[0]
    }

    /// To be called for each box.
    #[inline(always)]
    pub fn reach(&mut self, size: [i32; 2]) {
        for (most, side) in self.size.iter_mut().zip(size) {
            *most = usize::from(u16::try_from(side).expect("a box in range")).max(*most);
        }
    }

    /// The rows of the strips from this one on, times 2¹⁶.
    #[inline(always)]
    fn rows<F: Floats>(&self, top: i32) -> F::Words {
        F::load(&LANE_NUMBERS)
            .mul_add(F::splat(self.block[1] as f32), F::splat(top as f32))
            .truncate()
            << 16
    }

    /// In each strip, from one column up to another.
    #[inline(always)]
    pub fn add_between<F: Floats>(&mut self, top: i32, [mut x, end]: [F::Words; 2]) {
        let (rows, columns) = (self.rows::<F>(top), F::Words::splat(self.block[0] as u32));
        while let lanes @ 1.. = (x - end).negative_lanes() {
            self.list.push([x | rows], lanes);
            x = x + columns;
        }
    }

    /// In each strip, the patches of so many columns that have a bit. No corner is 34 patches along.
    #[inline(always)]
    pub fn add_patches<F: Floats>(&mut self, top: i32, mut patches: F::Words, width: i32) {
        let (rows, columns) = (self.rows::<F>(top), F::Words::splat(self.block[0] as u32));
        let (one, reciprocal) = (F::Words::splat(1), F::Words::splat((1 << 19) / width as u32));
        let mut reached = F::Words::splat(0);
        while let lanes @ 1.. = patches.zero_lanes() ^ ((1 << F::LANES) - 1) {
            let first = count_ones((patches - one).and_not(patches));
            let x = reached.max(first * F::Words::splat(width as u32));
            self.list.push([x | rows], lanes);
            reached = x + columns;
            // At most the number of patches that lie wholly before that column, and at least one fewer. In a
            // lane with any patch the product is under 2³².
            let behind = ((reached + reached + one) * reciprocal) >> 20;
            patches = patches & (F::Words::splat(u32::MAX) << behind);
        }
    }
}

#[inline(always)]
fn count_ones<W: Words>(words: W) -> W {
    const OF_NIBBLE: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
    let low = W::splat(0x0f0f_0f0f);
    let of_bytes = (words & low).look_up(OF_NIBBLE) + ((words >> 4) & low).look_up(OF_NIBBLE);
    (of_bytes * W::splat(0x0101_0101)) >> 24
}
