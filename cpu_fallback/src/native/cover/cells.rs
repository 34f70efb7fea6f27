//! The cover of a large family: a grid of cells of d, each with a polygon that holds its values of
//! e.
//!
//! Every quintic of the region whose d is within the margin of a cell has its e in that cell's
//! polygon. The first cover is one cell with the bounds in closed form. Each *round* lays a finer
//! grid over the cells that are left, and rounds go on for as long as they save time. After a round,
//! the parts of its cells and tiles take their place.
//!
//! Proof: "The cover by cells" in docs/proofs.md.

use std::ops::Range;

use martinet::native::{BUDGET, Family, Geometry, Round};

use super::ellipsoid::EllipsoidCover;
use super::polygons::{
    Axis, Cover, Directions, EMPTY, NO_POLYGON, Rectangle, Sides, Step, Weight, centred, greater,
    hull, is_empty, is_polygon, lesser, subinterval,
};
use super::tiles::{Cell, Cuts, Tiles};
use crate::simd::{Floats, MAX_LANES};

/// The nanoseconds of a tile and its parts on one core.
const TILE: f32 = 80.0;

/// The parts of a cell or a tile along each axis, over an imaginary and a real field.
const PARTS: [usize; 2] = [2, 3];

/// The rounds, before their cells and tiles are cut into parts. A row has at most 32 parts of tiles.
const IMAGINARY: &[Round] = &[
    Round { cells: 10, tiles: 8, gain: 0.5 },
    Round { cells: 20, tiles: 9, gain: 0.45 },
    Round { cells: 32, tiles: 11, gain: 0.3 },
    Round { cells: 56, tiles: 14, gain: 0.15 },
];

/// Here it has at most 255.
const REAL: &[Round] = &[
    Round { cells: 8, tiles: 8, gain: 0.8 },
    Round { cells: 16, tiles: 12, gain: 0.6 },
    Round { cells: 32, tiles: 20, gain: 0.35 },
    Round { cells: 64, tiles: 32, gain: 0.15 },
    Round { cells: 128, tiles: 48, gain: 0.06 },
];

/// The same if each pair of cells that has a sheet gets a layout.
const LAID_OUT: &[Round] = &[
    Round { cells: 6, tiles: 12, gain: 0.8 },
    Round { cells: 12, tiles: 20, gain: 0.35 },
    Round { cells: 22, tiles: 32, gain: 0.2 },
    Round { cells: 42, tiles: 48, gain: 0.12 },
    Round { cells: 96, tiles: 64, gain: 0.06 },
];

/// The nanoseconds of the layout of a cell.
const LAYOUT: f32 = 120.0;

const MOST_GRADES: usize = 48;

/// The cells along each axis of a first cover that is made from an ellipsoid.
const ELLIPSOID_CELLS: usize = 32;

/// A cover, with the memory that making one needs.
#[derive(Default)]
pub(super) struct CellCover {
    pub axes: [Axis; 2],
    rectangle: Rectangle,
    /// b and c.
    centres: [[f32; 2]; 2],
    is_real: bool,
    /// Over an imaginary field, the greatest |d|², and the polygon of each cell.
    d_norm: f32,
    pub polygons: Vec<Sides>,
    /// What holds e. Over an imaginary field there is one for each cell. Over a real one the first
    /// interval of entry i belongs to cell i of the first axis, and the second to that of the
    /// second.
    pub boxes: Vec<Rectangle>,
    directions: Directions,
    unit_disc: Sides,
    cells: Vec<Cell>,
    /// The place on the grid of each of `cells`.
    places: Vec<[usize; 2]>,
    tiles: Tiles,
    /// Over a real field, for each axis, cell and grade, the centre and the radius of the values of
    /// e in the tiles up to that grade.
    intervals: Vec<[f32; 2]>,
    grades: usize,
    /// For each cell of the two axes, the first grade that has a tile.
    lowest: Vec<[usize; 2]>,
}

impl Cover for CellCover {
    #[inline(always)]
    fn rectangle(&self) -> Rectangle {
        self.rectangle
    }

    #[inline(always)]
    fn polygon<F: Floats>(&self, d: [f32; 2]) -> Option<Sides> {
        if self.is_real {
            let (count, step) = self.steps([self.axes[0].cell(d[0]), self.axes[1].cell(d[1])]);
            let mut polygon = NO_POLYGON;
            for k in 0..count {
                let [[x, x_radius], [y, y_radius]] = step(k..k + 1);
                self.directions.widen(&mut polygon, [x, y], [x_radius, y_radius]);
            }
            return is_polygon(&polygon).then_some(polygon);
        }
        let polygon = self.cell_polygon([0, 1].map(|i| self.axes[i].cell(d[i])));
        polygon.filter(|_| d[0] * d[0] + d[1] * d[1] <= self.d_norm).copied()
    }
}

impl CellCover {
    pub fn new(directions: Directions, unit_disc: Sides, is_real: bool) -> Self {
        Self { unit_disc, directions, is_real, ..Self::default() }
    }

    /// Over an imaginary field, the polygon of a cell, if it has one.
    #[inline(always)]
    pub fn cell_polygon(&self, [x, y]: [usize; 2]) -> Option<&Sides> {
        Some(&self.polygons[y * self.axes[0].cells + x]).filter(|it| is_polygon(it))
    }

    /// Over a real field, the number of steps that hold the values of e of a cell, and what gives one step
    /// that holds a range of them. There is one, as the intervals of a cell are nested.
    #[inline(always)]
    pub fn steps(&self, [x, y]: [usize; 2]) -> (usize, impl Fn(Range<usize>) -> Step) {
        let (n, grades, lowest) =
            (self.axes[0].cells, self.grades, [self.lowest[x][0], self.lowest[y][1]]);
        let count = grades.saturating_sub(lowest[0] + lowest[1]);
        let (first, second) = (x * grades + lowest[0], (n + y) * grades + lowest[1] + count);
        (
            count,
            #[inline(always)]
            move |Range { start, end }| {
                [self.intervals[first + end - 1], self.intervals[second - 1 - start]]
            },
        )
    }

    /// The cover by the bounds in closed form, for the values of d in a rectangle.
    #[inline(always)]
    pub fn start(&mut self, family: &Family, rectangle: Rectangle, margin: f32) {
        let (d_radius, e_radii) = (family.d_ranges[0][1] + margin, family.e_radii);
        self.rectangle = rectangle;
        self.axes = self.rectangle.map(|range| Axis::new(range, 1));
        self.clear(1);
        self.boxes[0] = e_radii.map(|radius| [-radius, radius]);
        if self.is_real {
            (self.grades, self.lowest[0]) = (1, [0; 2]);
            self.intervals.clear();
            self.intervals.extend(e_radii.map(|radius| [0.0, radius]));
        } else {
            self.d_norm = d_radius * d_radius;
            self.polygons[0] = self.unit_disc.map(|side| side * e_radii[0]);
        }
    }

    /// Makes the first cover of a family over an imaginary field as close as its ellipsoid.
    #[inline(always)]
    pub fn narrow(&mut self, ellipsoid: &EllipsoidCover, margin: f32) {
        let (n, rectangle) = (ELLIPSOID_CELLS, ellipsoid.rectangle());
        let axes = rectangle.map(|[low, high]| Axis::new([low - margin, high + margin], n));
        let [x, y] = axes.map(|axis| 0.5 * axis.width + 2.0 * margin);
        self.clear(n);
        (self.axes, self.rectangle) =
            (axes, rectangle.map(|[low, high]| [low - margin, high + margin]));
        for i in 0..n * n {
            let d = [axes[0].centre(i % n), axes[1].centre(i / n)];
            if let Some(disc @ (centre, radius)) = ellipsoid.e_disc(d, (x * x + y * y).sqrt()) {
                self.boxes[i] = centre.map(|it| [it - radius, it + radius]);
                self.polygons[i] = ellipsoid.around(disc);
            }
        }
    }

    /// Takes the rounds that repay a family. Returns whether anything is left.
    #[inline(always)]
    pub fn refine<F: Floats>(
        &mut self,
        geometry: &Geometry,
        family: &Family,
        weight: Weight,
    ) -> bool {
        self.centres = [family.scaled[0], family.scaled[1]];
        let is_laid_out = self.is_real && weight.laid_out > 0.0;
        let real = if is_laid_out { LAID_OUT } else { REAL };
        for round in if self.is_real { real } else { IMAGINARY } {
            let nanoseconds =
                weight.classes * self.nanoseconds::<F>(geometry, self.axes[0].cells.min(6));
            let mut cost = TILE * round.tiles_in_all(self.is_real);
            if is_laid_out {
                let [[x0, x1], [y0, y1]] = self.rectangle;
                let sheets = weight.laid_out * (x1 - x0) * (y1 - y0) * geometry.a4_density;
                let layouts = |n: usize| (sheets.recip() + ((n * n) as f32).recip()).recip();
                cost += LAYOUT * (layouts(round.cells * PARTS[1]) - layouts(self.axes[0].cells));
            }
            // Such a family has given up its scaled cover, and so takes the first round in any case.
            if round.gain * nanoseconds < cost && !(is_laid_out && self.axes[0].cells == 1) {
                break;
            }
            if !self.round::<F>(round, family.least, geometry.d_margin) {
                return false;
            }
        }
        true
    }

    /// Lays a finer grid. Returns whether anything is left.
    #[inline(always)]
    fn round<F: Floats>(
        &mut self,
        &Round { cells, tiles, .. }: &Round,
        least: [f32; 2],
        margin: f32,
    ) -> bool {
        let axes = self.rectangle.map(|range| Axis::new(range, cells));
        self.cells.clear();
        self.places.clear();
        self.rectangle = [EMPTY; 2];
        if self.is_real {
            self.list_real_cells(axes, margin);
        } else {
            self.list_imaginary_cells(axes, margin);
        }
        let parts = PARTS[usize::from(self.is_real)];
        self.axes = axes.map(|axis| axis.finer(parts));
        self.clear(cells * parts);
        if self.is_real {
            self.tiles
                .bound::<F>(&self.cells, Cuts { tiles: [tiles, 1], parts: [parts, 1], margin });
            self.keep_real_tiles(least, tiles * parts, parts, margin);
        } else {
            let cuts = Cuts { tiles: [tiles; 2], parts: [parts; 2], margin };
            for first in (0..self.cells.len()).step_by(MAX_LANES) {
                let cells = first..self.cells.len().min(first + MAX_LANES);
                self.tiles.bound::<F>(&self.cells[cells.clone()], cuts);
                self.keep_imaginary_tiles(cells, tiles * parts, parts, margin);
            }
        }
        !self.rectangle.iter().any(is_empty)
    }

    #[inline(always)]
    fn list_imaginary_cells(&mut self, axes: [Axis; 2], margin: f32) {
        let n = axes[0].cells;
        for place in (0..n * n).map(|i| [i % n, i / n]) {
            let [columns, rows] =
                [0, 1].map(|i| self.axes[i].meeting(axes[i].interval(place[i], 2.0 * margin)));
            let mut e_ranges = [EMPTY; 2];
            for row in rows {
                for parent in &self.boxes[row * self.axes[0].cells..][columns.clone()] {
                    e_ranges = [0, 1].map(|i| hull(e_ranges[i], parent[i]));
                }
            }
            let nearest = |i: usize| {
                greater(axes[i].centre(place[i]).abs() - 0.5 * axes[i].width - margin, 0.0)
            };
            let [x, y] = [0, 1].map(nearest);
            if !is_empty(&e_ranges[0]) && x * x + y * y <= self.d_norm {
                self.places.push(place);
                self.cells.push(Cell {
                    centres: [
                        self.centres[0],
                        self.centres[1],
                        [0, 1].map(|i| axes[i].centre(place[i])),
                    ],
                    radii: [[0.0; 2], [0.0; 2], axes.map(|axis| 0.5 * axis.width + margin)],
                    e_ranges,
                });
            }
        }
    }

    #[inline(always)]
    fn keep_imaginary_tiles(
        &mut self,
        cells: Range<usize>,
        tiles: usize,
        parts: usize,
        margin: f32,
    ) {
        let (axes, n) = (self.axes, self.axes[0].cells);
        for (i, part) in (0..cells.len()).flat_map(|i| (0..parts * parts).map(move |k| (i, k))) {
            let (cell, [x, y]) = (&self.cells[cells.start + i], self.places[cells.start + i]);
            let place = [x * parts + part % parts, y * parts + part / parts];
            let (mut polygon, mut e_box) = (NO_POLYGON, [EMPTY; 2]);
            let mut bounds = self.tiles.of(i, part);
            for row in 0..tiles {
                let mut kept = 0_u32;
                for (column, bound) in bounds.by_ref().take(tiles).enumerate() {
                    kept |= u32::from(bound <= BUDGET) << column;
                }
                if kept != 0 {
                    let ends = [kept.trailing_zeros() as usize, kept.ilog2() as usize];
                    let x = subinterval(cell.e_ranges[0], tiles, ends);
                    let y = subinterval(cell.e_ranges[1], tiles, [row; 2]);
                    e_box = [hull(e_box[0], x), hull(e_box[1], y)];
                    let (x, y) = (centred(x), centred(y));
                    self.directions.widen(&mut polygon, [x[0], y[0]], [x[1], y[1]]);
                }
            }
            if is_polygon(&polygon) {
                let index = place[1] * n + place[0];
                (self.polygons[index], self.boxes[index]) = (polygon, e_box);
                self.rectangle =
                    [0, 1].map(|i| hull(self.rectangle[i], axes[i].interval(place[i], margin)));
            }
        }
    }

    #[inline(always)]
    fn list_real_cells(&mut self, axes: [Axis; 2], margin: f32) {
        let n = axes[0].cells;
        for (axis, cell) in (0..2 * n).map(|i| (i / n, i % n)) {
            let parents = self.axes[axis].meeting(axes[axis].interval(cell, 2.0 * margin));
            let e_range = self.boxes[parents].iter().map(|parent| parent[axis]).fold(EMPTY, hull);
            if !is_empty(&e_range) {
                let [b, c] = [0, 1].map(|k| self.centres[k][axis]);
                self.places.push([axis, cell]);
                let d = [axes[axis].centre(cell), 0.5 * axes[axis].width + margin];
                self.cells.push(Cell::real([[b, 0.0], [c, 0.0], d], e_range));
            }
        }
    }

    /// The embeddings share the budget. What is left of it above their least bounds is cut into
    /// grades, and two tiles go together only if their grades add up to less than the whole.
    #[inline(always)]
    fn keep_real_tiles(&mut self, known_least: [f32; 2], tiles: usize, parts: usize, margin: f32) {
        let (axes, n, grades) = (self.axes, self.axes[0].cells, tiles.min(MOST_GRADES));
        let all = (0..self.cells.len()).flat_map(|i| (0..parts).map(move |part| (i, part)));
        let mut least = [2.0; 2];
        for (i, part) in all.clone() {
            let axis = self.places[i][0];
            least[axis] = self.tiles.of(i, part).fold(least[axis], lesser);
        }
        let least = [0, 1].map(|axis| greater(least[axis], known_least[axis]));
        let rest = BUDGET - least[0] - least[1];
        if rest <= 0.0 {
            return;
        }

        let scale = grades as f32 / rest;
        self.grades = grades;
        self.intervals.resize(2 * n * grades, [0.0; 2]);
        for (i, part) in all {
            let (cell, [axis, place]) = (&self.cells[i], self.places[i]);
            let (place, mut ends) = (place * parts + part, [[u8::MAX, 0]; MOST_GRADES + 1]);
            for (tile, bound) in self.tiles.of(i, part).enumerate() {
                let [first, last] =
                    &mut ends[(((bound - least[axis]) * scale) as usize).min(grades)];
                (*first, *last) = ((*first).min(tile as u8), tile as u8);
            }
            let Some(first_grade) = ends[..grades].iter().position(|[first, last]| first <= last)
            else {
                continue;
            };
            let mut e_range = EMPTY;
            for (grade, ends) in ends.iter().enumerate().take(grades).skip(first_grade) {
                if ends[0] <= ends[1] {
                    e_range =
                        hull(e_range, subinterval(cell.e_ranges[0], tiles, ends.map(usize::from)));
                }
                self.intervals[(axis * n + place) * grades + grade] = centred(e_range);
            }
            (self.lowest[place][axis], self.boxes[place][axis]) = (first_grade, e_range);
            self.rectangle[axis] = hull(self.rectangle[axis], axes[axis].interval(place, margin));
        }
    }

    /// Empties a grid of n cells along each axis.
    #[inline(always)]
    fn clear(&mut self, n: usize) {
        self.boxes.clear();
        if self.is_real {
            self.boxes.resize(n, [EMPTY; 2]);
            self.lowest.clear();
            self.lowest.resize(n, [MOST_GRADES; 2]);
        } else {
            self.boxes.resize(n * n, [EMPTY; 2]);
            self.polygons.clear();
            self.polygons.resize(n * n, NO_POLYGON);
        }
    }
}
