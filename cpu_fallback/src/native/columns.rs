//! Lists that vectors read and write whole.

use crate::simd::{Floats, MAX_LANES, Words};

/// A list of rows with N entries each, by column. The first `count` are meant.
pub(super) struct Columns<T, const N: usize> {
    pub columns: [Vec<T>; N],
    pub count: usize,
}

impl<T, const N: usize> Default for Columns<T, N> {
    fn default() -> Self {
        Self { columns: [(); N].map(|()| Vec::new()), count: 0 }
    }
}

impl<T: Copy + Default, const N: usize> Columns<T, N> {
    /// For so many more, and for vectors that reach beyond them.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize) {
        let length = self.count + more + 2 * MAX_LANES;
        if self.columns[0].len() < length {
            self.columns.iter_mut().for_each(|own| own.resize(2 * length, T::default()));
        }
    }
}

/// Chooses rows, a vector at a time.
pub(super) trait Choice<const N: usize> {
    /// A bit for each row that is chosen.
    fn lanes<W: Words>(&self, rows: &[W; N]) -> u32;
}

impl<const N: usize> Columns<u32, N> {
    /// Adds the rows of a vector that have a bit in `lanes`.
    #[inline(always)]
    pub fn push<W: Words>(&mut self, rows: [W; N], lanes: u32) {
        self.make_room(0);
        for (own, values) in self.columns.iter_mut().zip(rows) {
            values.compress(lanes).store(&mut own[self.count..]);
        }
        self.count += lanes.count_ones() as usize;
    }

    /// Copies the chosen rows from `start` on, so that they end the list from `place` on. That is
    /// `start`, or the end of the list.
    #[inline(always)]
    pub fn choose<F: Floats>(&mut self, start: usize, mut place: usize, choice: &impl Choice<N>) {
        let end = self.count;
        self.make_room(end - start);
        let length = place + (end - start) + F::LANES;
        let mut columns = self.columns.each_mut().map(|own| &mut own[..length]);
        for first in (start..end).step_by(F::LANES) {
            let mut rows = [F::Words::splat(0); N];
            for k in 0..N {
                rows[k] = F::Words::load(&columns[k][first..]);
            }
            let lanes = choice.lanes(&rows) & ((1 << (end - first).min(F::LANES)) - 1);
            for (own, values) in columns.iter_mut().zip(rows) {
                values.compress(lanes).store(&mut own[place..]);
            }
            place += lanes.count_ones() as usize;
        }
        self.count = place;
    }
}

/// A bit for each lane that is at most this number, both without a sign.
#[inline(always)]
pub(super) fn lanes_up_to<W: Words>(values: W, most: u32) -> u32 {
    let most = W::splat(most ^ 1 << 31);
    ((values ^ W::splat(1 << 31)).max(most) - most).zero_lanes()
}
