//! Cuts the families that are on the card into passes that are short and fit their buffers.
//!
//! Each family has a box of values of a3. The points of all these boxes are numbered in turn, as
//! *a3 points*, and each that lies in the region is a tuple. A tuple in turn has a box of values of
//! a4, of which a pass searches a rectangle, its *window*.

use std::ops::Range;

use martinet::getdecics::Family;

use super::capacity::Capacity;

/// What one pass searches: some a3 points, and a window on the box of each of their tuples.
#[derive(Clone, Debug)]
pub struct PassRange {
    pub a3_points: Range<u64>,
    pub columns: Range<i32>,
    pub rows: Range<i32>,
}

/// One group works through a window alone, so its area bounds how short a launch can be.
const MAX_WINDOW: u64 = 1 << 18;

impl PassRange {
    pub fn a3_point_count(&self) -> u64 {
        self.a3_points.end - self.a3_points.start
    }

    fn area(&self) -> u64 {
        self.columns.len() as u64 * self.rows.len() as u64
    }

    /// Its two halves, unless it is a single point.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let (mut first, mut second) = (self.clone(), self.clone());
        if self.a3_point_count() > 1 && self.area() <= MAX_WINDOW {
            first.a3_points.end = self.a3_points.start.midpoint(self.a3_points.end);
            second.a3_points.start = first.a3_points.end;
        } else if self.rows.len() > self.columns.len() {
            first.rows.end = self.rows.start.midpoint(self.rows.end);
            second.rows.start = first.rows.end;
        } else if self.columns.len() > 1 {
            first.columns.end = self.columns.start.midpoint(self.columns.end);
            second.columns.start = first.columns.end;
        } else {
            return None;
        }
        Some([first, second])
    }
}

/// The passes that the families in one stream's buffers still need.
#[derive(Default)]
pub struct PendingPasses {
    /// The first a3 point of each family, and then the number of a3 points.
    pub first_a3_points: Vec<u64>,
    /// The estimated cost of one point of a window, for one a3 point.
    point_cost: f64,
    /// What has still to be launched.
    pub ranges: Vec<PassRange>,
}

impl PendingPasses {
    /// `cost` is that of all the families.
    pub fn new(families: &[Family], cost: f64) -> Self {
        let mut first_a3_points = vec![0];
        let (mut a3_points, mut sides) = (0, [1; 2]);
        for family in families {
            a3_points += u64::from(family.a3_box[0]) * u64::from(family.a3_box[1]);
            first_a3_points.push(a3_points);
            sides = [0, 1].map(|i| sides[i].max(family.longest_side(i)));
        }
        let whole = PassRange { a3_points: 0..a3_points, columns: 0..sides[0], rows: 0..sides[1] };
        Self {
            first_a3_points,
            point_cost: cost / (a3_points as f64 * whole.area() as f64),
            ranges: if a3_points > 0 { vec![whole] } else { Vec::new() },
        }
    }

    pub fn family_count(&self) -> usize {
        self.first_a3_points.len() - 1
    }

    /// The estimated cost of a pass, in the units of [`martinet::getdecics::Batch::cost`].
    pub fn cost(&self, range: &PassRange) -> f64 {
        self.point_cost * range.a3_point_count() as f64 * range.area() as f64
    }

    /// The indices of the families that a pass meets.
    pub fn families_of(&self, range: &PassRange) -> Range<usize> {
        let family_at =
            |a3_point| self.first_a3_points.partition_point(|&first| first <= a3_point) - 1;
        family_at(range.a3_points.start)..family_at(range.a3_points.end - 1) + 1
    }

    /// Takes a pass that fits the buffer of tuples, and costs at most `limit`.
    pub fn next_range(&mut self, limit: f64, capacity: Capacity) -> Option<PassRange> {
        loop {
            let range = self.ranges.pop()?;
            let fits = range.area() <= MAX_WINDOW
                && range.a3_point_count() <= capacity.tuples as u64
                && self.cost(&range) <= limit;
            match range.halves() {
                Some(halves) if !fits => self.ranges.extend(halves),
                _ => return Some(range),
            }
        }
    }
}
