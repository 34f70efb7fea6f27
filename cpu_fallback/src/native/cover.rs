//! The cover of a family: a grid of cells of d, each with a polygon that holds its values of e.
//!
//! Every quintic of the region whose d is within the margin of a cell has its e in that cell's
//! polygon. The first cover is one cell with the bounds in closed form. Each *round* lays a finer
//! grid over the cells that are left, and rounds go on for as long as they save time.

use martinet::native::{BUDGET, Family, Geometry, SLABS};

use super::tiles::{Cell, Tiles};
use crate::simd::Floats;

/// For each slab the greatest value that it allows, and then for each the negative of the least.
pub(super) type Sides = [f32; 2 * SLABS];

type Interval = [f32; 2];
type Rectangle = [Interval; 2];

const FAR: f32 = 1e30;
const EMPTY: Interval = [FAR, -FAR];
const NO_POLYGON: Sides = [-FAR; 2 * SLABS];

struct Round {
    /// Along each axis of d.
    cells: usize,
    /// Along each axis of e.
    tiles: usize,
    /// The share of the remaining time that the round is expected to save.
    gain: f32,
}

const fn round(cells: usize, tiles: usize, gain: f32) -> Round {
    Round { cells, tiles, gain }
}

/// Over an imaginary and over a real field.
const ROUNDS: [[Round; 6]; 2] = [
    [
        round(4, 6, 0.5),
        round(8, 8, 0.6),
        round(16, 8, 0.45),
        round(32, 8, 0.25),
        round(40, 16, 0.15),
        round(80, 24, 0.08),
    ],
    [
        round(8, 8, 0.7),
        round(16, 16, 0.6),
        round(32, 24, 0.35),
        round(64, 32, 0.18),
        round(128, 64, 0.1),
        round(256, 128, 0.05),
    ],
];

// Nanoseconds with 8 lanes.
const TILE: f32 = 40.0;
const PLANE: f32 = 150.0;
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
    /// Over a real field, by axis, cell and level.
    levels: Vec<Sides>,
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
            ..Self::default()
        }
    }

    /// The polygon of the cell that holds d, if it has one.
    #[inline(always)]
    pub fn polygon(&self, d: [f32; 2]) -> Option<&Sides> {
        let [x, y] = &self.axes;
        Some(&self.polygons[y.cell(d[1]) * x.cells + x.cell(d[0])])
            .filter(|sides| is_polygon(sides))
    }

    /// Covers a family with so many classes. Returns whether anything is left of it.
    #[inline(always)]
    pub fn make<F: Floats>(&mut self, geometry: &Geometry, family: &Family, classes: f32) -> bool {
        let is_real = geometry.is_real == 1;
        let e_box = family.e_radii.map(|radius| [-radius, radius]);
        self.rectangle = family.d_ranges;
        self.axes = self.rectangle.map(|range| Axis::new(range, 1));
        self.boxes.clear();
        self.boxes.push(e_box);
        self.polygons.clear();
        self.polygons
            .push(sum(&self.sides(0, e_box[0]), &self.sides(1, e_box[1])));
        for round in &ROUNDS[usize::from(is_real)] {
            let across = (round.cells * round.tiles) as f32;
            let tiles = if is_real {
                2.5 * across
            } else {
                0.7 * across * across
            };
            if round.gain * classes * self.nanoseconds(geometry) < TILE * tiles {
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

    /// About how long the search of one class in the present cover would take.
    #[inline(always)]
    fn nanoseconds(&self, geometry: &Geometry) -> f32 {
        let plane = |sides: &Sides| {
            let width = |k: usize| sides[k] + sides[SLABS + k];
            let points = 0.7 * width(0) * width(SLABS / 2);
            PLANE * (0.1 + points).min(1.0) + CANDIDATE * points
        };
        let planes = self
            .polygons
            .iter()
            .filter(|sides| is_polygon(sides))
            .map(plane);
        planes.sum::<f32>() * self.axes[0].width * self.axes[1].width * geometry.a4_density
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
            if !is_empty(&e_ranges[0]) {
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
        self.clear(n * n, n * n);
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
        self.clear(n * n, n);
        let mut least = [2.0; 2];
        for (i, &[axis, _]) in self.places.iter().enumerate() {
            least[axis] = self.tiles.of(i).fold(least[axis], lesser);
        }
        let least = [0, 1].map(|axis| greater(least[axis], family.least[axis]));
        let rest = BUDGET - least[0] - least[1];
        if rest <= 0.0 {
            return;
        }

        let (mut lowest, scale) = ([[levels; MOST_CELLS]; 2], levels as f32 / rest);
        self.levels.resize(2 * n * levels, NO_POLYGON);
        for (i, (cell, &[axis, place])) in self.cells.iter().zip(&self.places).enumerate() {
            let mut ends = [[u8::MAX, 0]; MOST_LEVELS + 1];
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
                self.levels[(axis * n + place) * levels + level] = self.sides(axis, e_range);
            }
            (lowest[axis][place], self.boxes[place][axis]) = (first_level, e_range);
            self.rectangle[axis] = hull(self.rectangle[axis], axes[axis].interval(place, margin));
        }
        for (y, x) in (0..n).flat_map(|y| (0..n).map(move |x| (y, x))) {
            let [first, second] = [x, n + y].map(|cell| &self.levels[cell * levels..][..levels]);
            let mut polygon = NO_POLYGON;
            for level in lowest[0][x]..levels - lowest[1][y] {
                raise(
                    &mut polygon,
                    &sum(&first[level], &second[levels - 1 - level]),
                );
            }
            self.polygons[y * n + x] = polygon;
        }
    }

    #[inline(always)]
    fn clear(&mut self, polygons: usize, boxes: usize) {
        self.polygons.clear();
        self.polygons.resize(polygons, NO_POLYGON);
        self.boxes.clear();
        self.boxes.resize(boxes, [EMPTY; 2]);
    }
}

const MOST_CELLS: usize = ROUNDS[1][5].cells;
const MOST_LEVELS: usize = ROUNDS[1][5].tiles;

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
