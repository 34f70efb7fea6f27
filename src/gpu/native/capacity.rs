//! The sizes of the buffers.

use super::records::CELL_WORDS;

/// The entries of each buffer of one stream.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub slices: usize,
    pub families: usize,
    pub classes: usize,
    /// For the bands and their families.
    pub words: usize,
    pub cell_words: usize,
    pub further_chunks: usize,
    pub survivors: usize,
}

impl Capacity {
    /// For one of so many streams, which together take about 220 MB.
    pub fn shared_by(streams: usize, most: usize) -> Self {
        let share = |all: usize| (all / streams).min(most);
        let families = share(1 << 16);
        Self {
            slices: share(1 << 9),
            families,
            classes: (1 << 19) / streams,
            words: (1 << 22) / streams,
            cell_words: ((25 << 20) / streams)
                .min(most.saturating_mul(256))
                .max(families * CELL_WORDS),
            further_chunks: share(1 << 19),
            survivors: share(1 << 17),
        }
    }
}
