//! Chooses the cover of each family by what its search would cost.

use martinet::native::{Family, Geometry, SLABS};

use super::cells::CellCover;
use super::ellipsoid::EllipsoidCover;
use super::polygons::{Axis, Cover, Directions, Rectangle, STEPS, Sides, Step, Weight, is_empty};
use super::scaled::ScaledCover;
use crate::simd::{Floats, InstructionSet};

/// A family gets cells of its own if the search of its ellipsoid (over an imaginary field) or its
/// scaled cover (over a real one) would take more nanoseconds than this.
const LARGE: [f32; 2] = [1e7, 1.2e6];
/// The same if its sheets get layouts.
const LARGE_LAID_OUT: [f32; 2] = [1e7, 1e5];

/// A family without layouts is searched within the bounds in closed form if that takes at most this many
/// nanoseconds.
const TINY: f32 = 1e3;

/// Past so many nanoseconds within those bounds, a scaled cover is a fine one.
const FINE: f32 = 1e5;

/// The three kinds of cover, of which one holds the current family.
pub(in crate::native) struct ChosenCover {
    geometry: Geometry,
    pub directions: Directions,
    ellipsoid: Option<EllipsoidCover>,
    scaled: Option<ScaledCover>,
    cells: CellCover,
    has_cells: bool,
}

impl ChosenCover {
    pub fn new(geometry: &Geometry, instructions: InstructionSet) -> Self {
        let (directions, is_real) = (Directions::new(geometry.slabs_by_e), geometry.is_real == 1);
        let unit_disc: Sides = bytemuck::cast([geometry.slab_lengths(); 2]);
        Self {
            geometry: *geometry,
            directions,
            ellipsoid: (!is_real)
                .then(|| EllipsoidCover::new(directions, unit_disc, geometry.d_margin)),
            scaled: ScaledCover::new(directions, geometry.d_margin, instructions)
                .filter(|_| is_real),
            cells: CellCover::new(directions, unit_disc, is_real),
            has_cells: false,
        }
    }

    /// Covers a family. Returns whether anything is left of it.
    #[inline(always)]
    pub fn take<F: Floats>(&mut self, family: &Family, weight: Weight) -> bool {
        let (geometry, classes, is_laid_out) =
            (&self.geometry, weight.classes, weight.laid_out > 0.0);
        self.cells.start(family, family.d_ranges, geometry.d_margin);
        let most = classes * self.cells.nanoseconds::<F>(geometry, 1);
        self.has_cells = false;
        match (&mut self.ellipsoid, &mut self.scaled) {
            (Some(ellipsoid), _) if most > TINY || is_laid_out => ellipsoid.take(family),
            (_, Some(scaled)) if most > TINY || is_laid_out => scaled.take(family, most > FINE),
            _ => self.has_cells = true,
        }
        let large = if is_laid_out { LARGE_LAID_OUT } else { LARGE };
        let (rectangle, large) = (self.rectangle(), large[geometry.is_real as usize]);
        if rectangle.iter().any(is_empty) {
            return false;
        } else if !self.has_cells
            && most > large
            && classes * self.nanoseconds::<F>(geometry, 5) > large
        {
            match &self.ellipsoid {
                Some(ellipsoid) => self.cells.narrow(ellipsoid, geometry.d_margin),
                None => self.cells.start(family, rectangle, geometry.d_margin),
            }
            self.has_cells = true;
        }
        !self.has_cells || self.cells.refine::<F>(geometry, family, weight)
    }

    /// Turns a polygon into one that holds the steps from the origin of a plane, whose e this is.
    #[inline(always)]
    pub fn measure_from(&self, e: [f32; 2], mut sides: Sides) -> Sides {
        let [by_x, by_y] = &self.directions.0;
        for k in 0..2 * SLABS {
            sides[k] += self.geometry.slab_margins[k % SLABS] - (by_x[k] * e[0] + by_y[k] * e[1]);
        }
        sides
    }

    /// The axes of its cells, if it has any.
    #[inline(always)]
    pub fn grid(&self) -> Option<&[Axis; 2]> {
        self.has_cells.then_some(&self.cells.axes)
    }

    /// Over an imaginary field, if the sheets get layouts: the centre and the radius of a disc that holds
    /// the values of e that go with d, if any do.
    #[inline(always)]
    pub fn disc(&self, d: [f32; 2]) -> Option<([f32; 2], f32)> {
        self.ellipsoid.as_ref().expect("an imaginary field").e_disc(d, 0.0)
    }

    /// Over an imaginary field, the polygon of a cell, if it has one.
    #[inline(always)]
    pub fn cell_polygon(&self, cell: [usize; 2]) -> Option<&Sides> {
        self.cells.cell_polygon(cell)
    }

    /// At a real embedding, the values of d of a cell of its axis with the margin, and what holds its e.
    #[inline(always)]
    pub fn axis_cell(&self, embedding: usize, cell: usize) -> Rectangle {
        let CellCover { axes, boxes, .. } = &self.cells;
        [axes[embedding].interval(cell, self.geometry.d_margin), boxes[cell][embedding]]
    }

    /// Over a real field, a staircase that holds the values of e of a cell, if it has any.
    #[inline(always)]
    pub fn staircase(&self, cell: [usize; 2]) -> Option<[Step; STEPS]> {
        let (count, step) = self.cells.steps(cell);
        (count > 0).then_some(())?;
        let mut steps = [Step::default(); STEPS];
        for (k, own) in steps.iter_mut().enumerate() {
            *own = step(k * count / STEPS..((k + 1) * count).div_ceil(STEPS));
        }
        Some(steps)
    }
}

impl Cover for ChosenCover {
    #[inline(always)]
    fn rectangle(&self) -> Rectangle {
        match (self.has_cells, &self.ellipsoid, &self.scaled) {
            (false, Some(ellipsoid), _) => ellipsoid.rectangle(),
            (false, _, Some(scaled)) => scaled.rectangle(),
            _ => self.cells.rectangle(),
        }
    }

    #[inline(always)]
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides> {
        match (self.has_cells, &self.ellipsoid, &self.scaled) {
            (false, Some(ellipsoid), _) => ellipsoid.polygon::<F>(d),
            (false, _, Some(scaled)) => scaled.polygon::<F>(d),
            _ => self.cells.polygon::<F>(d),
        }
    }
}
