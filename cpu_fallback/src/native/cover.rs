//! The cover of a family: a grid of cells of d, each with a polygon that holds its values of e.
//!
//! Every quintic of the region whose d is within the margin of a cell has its e in that cell's
//! polygon. The first cover is one cell with the bounds in closed form. Each *round* lays a finer
//! grid over the cells that are left, and rounds go on for as long as they save time.

use martinet::native::{BUDGET, Family, Geometry, Round, SLABS};

use super::tiles::{Cell, Tiles};
use crate::simd::Floats;

/// For each slab the greatest value that it allows, and then for each the negative of the least.
pub(super) type Sides = [f32; 2 * SLABS];

type Interval = [f32; 2];
type Rectangle = [Interval; 2];

const FAR: f32 = 1e30;
const EMPTY: Interval = [FAR, -FAR];
const NO_POLYGON: Sides = [-FAR; 2 * SLABS];

// Nanoseconds on one core.
const TILE: f32 = 35.0;
const PLANE: f32 = 250.0;
const CANDIDATE: f32 = 0.06;

/// Equal cells along one axis of d.
#[derive(Clone, Copy, Default)]
struct Axis {
    start: f32,
    width: f32,
    scale: f32,
    cells: usize,
}

impl Axis {
    #[inline(always)]
    fn new([start, end]: Interval, cells: usize) -> Self {
        let width = (end - start) / cells as f32;
        Self {
            start,
            width,
            scale: width.recip(),
            cells,
        }
    }

    /// The cell that holds d, or the nearest.
    #[inline(always)]
    fn cell(&self, d: f32) -> usize {
        (((d - self.start) * self.scale) as usize).min(self.cells - 1)
    }

    #[inline(always)]
    fn centre(&self, cell: usize) -> f32 {
        self.start + (cell as f32 + 0.5) * self.width
    }

    #[inline(always)]
    fn interval(&self, cell: usize, margin: f32) -> Interval {
        let (centre, radius) = (self.centre(cell), 0.5 * self.width + margin);
        [centre - radius, centre + radius]
    }

    #[inline(always)]
    fn meeting(&self, [low, high]: Interval) -> std::ops::Range<usize> {
        self.cell(low)..self.cell(high) + 1
    }
}

/// A cover, with the memory that making one needs.
#[derive(Default)]
pub(super) struct Cover {
    axes: [Axis; 2],
    /// The values of d that the cells with a polygon span.
    pub rectangle: Rectangle,
    is_real: bool,
    /// Over an imaginary field, the greatest |d|², and the polygon of each cell.
    d_norm: f32,
    polygons: Vec<Sides>,
    /// What holds e. Over an imaginary field there is one for each cell. Over a real one the first
    /// interval of entry i belongs to cell i of the first axis, and the second to that of the second.
    boxes: Vec<Rectangle>,
    /// What a change in each coordinate of e adds to the sides.
    pub sides_by_e: [Sides; 2],
    cells: Vec<Cell>,
    /// The place on the grid of each of `cells`.
    places: Vec<[usize; 2]>,
    tiles: Tiles,
    /// Over a real field, for each axis, cell and level, the centre and the radius of the values of
    /// e in the tiles up to that level.
    intervals: Vec<[f32; 2]>,
    levels: usize,
    /// For each cell of the two axes, the first level that has a tile.
    lowest: Vec<[usize; 2]>,
}

impl Cover {
    pub fn new(geometry: &Geometry) -> Self {
        let signed = |slabs: [f32; SLABS]| {
            std::array::from_fn(|k| {
                if k < SLABS {
                    slabs[k]
                } else {
                    -slabs[k - SLABS]
                }
            })
        };
        Self {
            sides_by_e: geometry.slabs_by_e.map(signed),
            is_real: geometry.is_real == 1,
            ..Self::default()
        }
    }

    /// The polygon of the cell that holds d, if it has one.
    #[inline(always)]
    pub fn polygon(&self, d: [f32; 2]) -> Option<Sides> {
        let (n, [x, y]) = (self.axes[0].cells, [0, 1].map(|i| self.axes[i].cell(d[i])));
        if !self.is_real {
            let polygon = self.polygons[y * n + x];
            return (is_polygon(&polygon) && d[0] * d[0] + d[1] * d[1] <= self.d_norm)
                .then_some(polygon);
        }
        let (levels, lowest) = (self.levels, [self.lowest[x][0], self.lowest[y][1]]);
        let count = levels
            .checked_sub(lowest[0] + lowest[1])
            .filter(|&count| count > 0)?;
        let first = &self.intervals[x * levels + lowest[0]..][..count];
        let second = &self.intervals[(n + y) * levels + lowest[1]..][..count];
        let (mut polygon, [by_x, by_y]) = (NO_POLYGON, &self.sides_by_e);
        for ([x, x_radius], [y, y_radius]) in first.iter().zip(second.iter().rev()) {
            for k in 0..2 * SLABS {
                let reach = by_x[k].abs() * x_radius + by_y[k].abs() * y_radius;
                polygon[k] = greater(polygon[k], by_x[k] * x + by_y[k] * y + reach);
            }
        }
        Some(polygon)
    }

    /// Covers a family with so many classes. Returns whether anything is left of it.
    #[inline(always)]
    pub fn make<F: Floats>(&mut self, geometry: &Geometry, family: &Family, classes: f32) -> bool {
        self.start(family, geometry.d_margin);
        let is_real = self.is_real;
        for round in Round::all(is_real) {
            if round.gain * classes * self.nanoseconds(geometry)
                < TILE * round.tiles_in_all(is_real)
            {
                break;
            }
            let axes = self.rectangle.map(|range| Axis::new(range, round.cells));
            self.cells.clear();
            self.places.clear();
            self.rectangle = [EMPTY; 2];
            if is_real {
                self.refine_real::<F>(family, axes, round.tiles, geometry.d_margin);
            } else {
                self.refine_imaginary::<F>(family, axes, round.tiles, geometry.d_margin);
            }
            self.axes = axes;
            if self.rectangle.iter().any(is_empty) {
                return false;
            }
        }
        true
    }

    /// The cover by the bounds in closed form.
    #[inline(always)]
    fn start(&mut self, family: &Family, margin: f32) {
        self.rectangle = family.d_ranges;
        self.axes = self.rectangle.map(|range| Axis::new(range, 1));
        self.clear(1);
        self.boxes[0] = family.e_radii.map(|radius| [-radius, radius]);
        if self.is_real {
            (self.levels, self.lowest[0]) = (1, [0; 2]);
            self.intervals.clear();
            self.intervals
                .extend(family.e_radii.map(|radius| [0.0, radius]));
        } else {
            self.d_norm = (family.d_ranges[0][1] + margin).powi(2);
            let [by_x, by_y] = &self.sides_by_e;
            for (k, side) in self.polygons[0].iter_mut().enumerate() {
                *side = family.e_radii[0] * (by_x[k] * by_x[k] + by_y[k] * by_y[k]).sqrt();
            }
        }
    }

    /// About how long the search of one class in the present cover would take.
    #[inline(always)]
    fn nanoseconds(&self, geometry: &Geometry) -> f32 {
        let samples = self.axes[0].cells.min(6);
        let ([x, y], mut sum) = (self.rectangle.map(|range| Axis::new(range, samples)), 0.0);
        for (row, column) in
            (0..samples).flat_map(|row| (0..samples).map(move |column| (row, column)))
        {
            if let Some(sides) = self.polygon([x.centre(column), y.centre(row)]) {
                let points =
                    0.7 * (sides[0] + sides[SLABS]) * (sides[SLABS / 2] + sides[SLABS + SLABS / 2]);
                sum += PLANE * (0.1 + 0.2 * points).min(1.0) + CANDIDATE * points;
            }
        }
        sum * x.width * y.width * geometry.a4_density
    }

    /// What an interval of one coordinate of e adds to the sides.
    #[inline(always)]
    fn sides(&self, axis: usize, interval: Interval) -> Sides {
        let mut sides = NO_POLYGON;
        if !is_empty(&interval) {
            for (side, slope) in sides.iter_mut().zip(self.sides_by_e[axis]) {
                *side = greater(slope * interval[0], slope * interval[1]);
            }
        }
        sides
    }

    #[inline(always)]
    fn refine_imaginary<F: Floats>(
        &mut self,
        family: &Family,
        axes: [Axis; 2],
        tiles: usize,
        margin: f32,
    ) {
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
                greater(
                    axes[i].centre(place[i]).abs() - 0.5 * axes[i].width - margin,
                    0.0,
                )
            };
            if !is_empty(&e_ranges[0]) && nearest(0).powi(2) + nearest(1).powi(2) <= self.d_norm {
                self.places.push(place);
                self.cells.push(Cell {
                    coefficients: [
                        family.scaled[0],
                        family.scaled[1],
                        [0, 1].map(|i| axes[i].centre(place[i])),
                    ],
                    d_radii: axes.map(|axis| 0.5 * axis.width + margin),
                    e_ranges,
                });
            }
        }
        self.tiles.bound::<F>(&self.cells, [tiles; 2]);
        self.clear(n);
        for (i, (cell, &place)) in self.cells.iter().zip(&self.places).enumerate() {
            let (mut polygon, mut e_box) = (NO_POLYGON, [EMPTY; 2]);
            let mut bounds = self.tiles.of(i);
            for row in 0..tiles {
                let mut kept = 0_u32;
                for (column, bound) in bounds.by_ref().take(tiles).enumerate() {
                    kept |= u32::from(bound <= BUDGET) << column;
                }
                if kept != 0 {
                    let x = piece(
                        cell.e_ranges[0],
                        tiles,
                        [kept.trailing_zeros() as usize, kept.ilog2() as usize],
                    );
                    let y = piece(cell.e_ranges[1], tiles, [row; 2]);
                    raise(&mut polygon, &sum(&self.sides(0, x), &self.sides(1, y)));
                    e_box = [hull(e_box[0], x), hull(e_box[1], y)];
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

    /// The embeddings share the budget. What is left of it above their least bounds is cut into
    /// levels, and two tiles go together only if their levels add up to less than the whole.
    #[inline(always)]
    fn refine_real<F: Floats>(
        &mut self,
        family: &Family,
        axes: [Axis; 2],
        tiles: usize,
        margin: f32,
    ) {
        let (n, levels) = (axes[0].cells, tiles);
        for (axis, cell) in (0..2 * n).map(|i| (i / n, i % n)) {
            let parents = self.axes[axis].meeting(axes[axis].interval(cell, 2.0 * margin));
            let e_range = self.boxes[parents]
                .iter()
                .map(|parent| parent[axis])
                .fold(EMPTY, hull);
            if !is_empty(&e_range) {
                let [b, c] = [0, 1].map(|k| family.scaled[k][axis]);
                self.places.push([axis, cell]);
                self.cells.push(Cell {
                    coefficients: [b, c, axes[axis].centre(cell)].map(|x| [x, 0.0]),
                    d_radii: [0.5 * axes[axis].width + margin, 0.0],
                    e_ranges: [e_range, [0.0; 2]],
                });
            }
        }
        self.tiles.bound::<F>(&self.cells, [tiles, 1]);
        self.clear(n);
        let mut least = [2.0; 2];
        for (i, &[axis, _]) in self.places.iter().enumerate() {
            least[axis] = self.tiles.of(i).fold(least[axis], lesser);
        }
        let least = [0, 1].map(|axis| greater(least[axis], family.least[axis]));
        let rest = BUDGET - least[0] - least[1];
        if rest <= 0.0 {
            return;
        }

        let scale = levels as f32 / rest;
        self.levels = levels;
        self.intervals.resize(2 * n * levels, [0.0; 2]);
        for (i, (cell, &[axis, place])) in self.cells.iter().zip(&self.places).enumerate() {
            let mut ends = [[u8::MAX, 0]; Round::MOST_TILES + 1];
            for (tile, bound) in self.tiles.of(i).enumerate() {
                let [first, last] =
                    &mut ends[(((bound - least[axis]) * scale) as usize).min(levels)];
                (*first, *last) = ((*first).min(tile as u8), tile as u8);
            }
            let Some(first_level) = ends[..levels]
                .iter()
                .position(|[first, last]| first <= last)
            else {
                continue;
            };
            let mut e_range = EMPTY;
            for (level, ends) in ends.iter().enumerate().take(levels).skip(first_level) {
                if ends[0] <= ends[1] {
                    e_range = hull(
                        e_range,
                        piece(cell.e_ranges[0], tiles, ends.map(usize::from)),
                    );
                }
                let [low, high] = e_range;
                self.intervals[(axis * n + place) * levels + level] =
                    [0.5 * (high + low), 0.5 * (high - low)];
            }
            (self.lowest[place][axis], self.boxes[place][axis]) = (first_level, e_range);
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
            self.lowest.resize(n, [Round::MOST_TILES; 2]);
        } else {
            self.boxes.resize(n * n, [EMPTY; 2]);
            self.polygons.clear();
            self.polygons.resize(n * n, NO_POLYGON);
        }
    }
}

/// The pieces from the first to the last, of so many equal pieces of an interval.
#[inline(always)]
fn piece([low, high]: Interval, count: usize, [first, last]: [usize; 2]) -> Interval {
    [first, last + 1].map(|k| low + k as f32 * ((high - low) / count as f32))
}

#[inline(always)]
fn is_polygon(sides: &Sides) -> bool {
    sides[0] > -0.5 * FAR
}

#[inline(always)]
fn is_empty(&[low, high]: &Interval) -> bool {
    low > high
}

#[inline(always)]
fn hull(x: Interval, y: Interval) -> Interval {
    [lesser(x[0], y[0]), greater(x[1], y[1])]
}

/// Unlike `f32::max` this is one instruction. No number here is NaN.
#[inline(always)]
pub(super) fn greater(x: f32, y: f32) -> f32 {
    if x > y { x } else { y }
}

#[inline(always)]
pub(super) fn lesser(x: f32, y: f32) -> f32 {
    if x < y { x } else { y }
}

#[inline(always)]
fn sum(x: &Sides, y: &Sides) -> Sides {
    let mut sum = *x;
    for k in 0..2 * SLABS {
        sum[k] += y[k];
    }
    sum
}

#[inline(always)]
fn raise(sides: &mut Sides, other: &Sides) {
    for k in 0..2 * SLABS {
        sides[k] = greater(sides[k], other[k]);
    }
}
