//! Chooses the cover of each family by what its search would cost.

use martinet::native::{Family, Geometry};

use super::cells::CellCover;
use super::ellipsoid::EllipsoidCover;
use super::polygons::{Cover, Directions, NO_POLYGON, Rectangle, Sides, Step, is_empty};
use super::scaled::ScaledCover;
use crate::simd::{Floats, InstructionSet};

/// A family gets cells of its own if the search of its ellipsoid (over an imaginary field) or its
/// scaled cover (over a real one) would take more nanoseconds than this.
const LARGE: [f32; 2] = [1e7, 1.2e6];

/// A family is searched within the bounds in closed form if that takes at most this many
/// nanoseconds.
const TINY: f32 = 1e3;

/// Past so many nanoseconds within those bounds, a scaled cover is a fine one.
const FINE: f32 = 1e5;

/// The most steps in the staircase of a pair of cells.
const MOST_STEPS: usize = 8;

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

    /// Covers a family with so many classes. Returns whether anything is left of it.
    #[inline(always)]
    pub fn take<F: Floats>(&mut self, family: &Family, classes: f32) -> bool {
        let geometry = &self.geometry;
        self.cells.start(family, family.d_ranges, geometry.d_margin);
        let most = classes * self.cells.nanoseconds::<F>(geometry, 1);
        self.has_cells = false;
        match (&mut self.ellipsoid, &mut self.scaled) {
            (Some(ellipsoid), _) if most > TINY => ellipsoid.take(family),
            (_, Some(scaled)) if most > TINY => scaled.take(family, most > FINE),
            _ => self.has_cells = true,
        }
        let (rectangle, large) = (self.rectangle(), LARGE[geometry.is_real as usize]);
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
        !self.has_cells || self.cells.refine::<F>(geometry, family, classes)
    }

    /// Over a real field, lists a staircase that holds the values of e that go with d. Gives the
    /// polygon around it, unless it is empty.
    #[inline(always)]
    pub fn staircase<F: Floats>(&self, d: [f32; 2], steps: &mut Vec<Step>) -> Option<Sides> {
        steps.clear();
        match &self.scaled {
            Some(scaled) if !self.has_cells => scaled.each_step::<F>(d, |step| steps.push(step)),
            _ => self.cells.each_step(d, MOST_STEPS, |step| steps.push(step)),
        }
        let mut polygon = NO_POLYGON;
        for &[[x, x_radius], [y, y_radius]] in &*steps {
            self.directions.widen(&mut polygon, [x, y], [x_radius, y_radius]);
        }
        (!steps.is_empty()).then_some(polygon)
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
