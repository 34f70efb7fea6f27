//! Chooses the cover of each family by what its search would cost.

use martinet::native::{Family, Geometry};

use super::cells::Cells;
use super::discs::Discs;
use super::shapes::{Covering, Directions, Rectangle, Sides, is_empty};
use super::shares::Shares;
use crate::simd::{Floats, InstructionSet};

/// The nanoseconds in the cover of a small family above which cells of its own are better, over an
/// imaginary and over a real field.
const LARGE: [f32; 2] = [6e5, 4e5];

/// The nanoseconds within the bounds in closed form up to which no better cover repays its time.
const TINY: f32 = 1e3;

pub(super) struct Covers {
    geometry: Geometry,
    pub directions: Directions,
    discs: Option<Discs>,
    shares: Option<Shares>,
    cells: Cells,
    has_cells: bool,
}

impl Covers {
    pub fn new(geometry: &Geometry, instructions: InstructionSet) -> Self {
        let (directions, is_real) = (Directions::new(geometry.slabs_by_e), geometry.is_real == 1);
        Self {
            geometry: *geometry,
            directions,
            discs: (!is_real).then(|| Discs::new(directions, geometry.d_margin)),
            shares: Shares::new(directions, geometry.d_margin, instructions).filter(|_| is_real),
            cells: Cells::new(directions, is_real),
            has_cells: false,
        }
    }

    /// Covers a family with so many classes. Returns whether anything is left of it.
    #[inline(always)]
    pub fn take<F: Floats>(&mut self, family: &Family, classes: f32) -> bool {
        let geometry = &self.geometry;
        self.cells.start(family, family.d_ranges, geometry.d_margin);
        let most = classes * self.cells.nanoseconds::<F>(geometry, 1);
        self.has_cells = false;
        match (&mut self.discs, &mut self.shares) {
            (Some(discs), _) if most > TINY => discs.take(family),
            (_, Some(shares)) if most > TINY => shares.take(family),
            _ => self.has_cells = true,
        }
        let (rectangle, large) = (self.rectangle(), LARGE[geometry.is_real as usize]);
        if rectangle.iter().any(is_empty) {
            return false;
        } else if !self.has_cells
            && most > large
            && classes * self.nanoseconds::<F>(geometry, 5) > large
        {
            self.cells.start(family, rectangle, geometry.d_margin);
            self.has_cells = true;
        }
        !self.has_cells || self.cells.refine::<F>(geometry, family, classes)
    }
}

impl Covering for Covers {
    #[inline(always)]
    fn rectangle(&self) -> Rectangle {
        match (self.has_cells, &self.discs, &self.shares) {
            (false, Some(discs), _) => discs.rectangle(),
            (false, _, Some(shares)) => shares.rectangle(),
            _ => self.cells.rectangle(),
        }
    }

    #[inline(always)]
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides> {
        match (self.has_cells, &self.discs, &self.shares) {
            (false, Some(discs), _) => discs.polygon::<F>(d),
            (false, _, Some(shares)) => shares.polygon::<F>(d),
            _ => self.cells.polygon::<F>(d),
        }
    }
}
