//! The grids that a cover takes in turn. They bear on its time alone.

/// One refinement of a cover.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// The number of cells along each axis of d.
    pub cells: usize,
    /// The number of tiles of a cell along each axis of e.
    pub tiles: usize,
    /// The share of the remaining time that the round is expected to save.
    pub gain: f32,
}

const fn round(cells: usize, tiles: usize, gain: f32) -> Round {
    Round { cells, tiles, gain }
}

/// None has more than 32 tiles in a row.
const IMAGINARY: &[Round] = &[
    round(8, 7, 0.4),
    round(16, 8, 0.5),
    round(32, 8, 0.5),
    round(48, 12, 0.35),
    round(72, 16, 0.2),
    round(128, 20, 0.12),
];

const REAL: &[Round] = &[
    round(8, 8, 0.8),
    round(16, 16, 0.8),
    round(32, 24, 0.55),
    round(64, 32, 0.35),
    round(128, 64, 0.3),
    round(256, 96, 0.2),
    round(512, Round::MOST_TILES, 0.12),
];

impl Round {
    /// The most tiles along an axis.
    pub const MOST_TILES: usize = 128;

    /// The rounds over a real or an imaginary field, from the coarsest.
    #[inline]
    pub fn all(is_real: bool) -> &'static [Self] {
        if is_real { REAL } else { IMAGINARY }
    }

    /// About how many tiles it bounds in one family.
    #[inline]
    pub fn tiles_in_all(&self, is_real: bool) -> f32 {
        let across = (self.cells * self.tiles) as f32;
        across * if is_real { 2.0 } else { 0.7 * across }
    }
}
