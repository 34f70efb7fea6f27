//! The search order of a region: by vector, then by a5, a2, a3 and a4.

use std::ops::Range;
use std::sync::Arc;

use super::Region;
use super::coefficients::Progression;
use crate::{Element, Quintic};

/// A place in the search order. It names coefficients, so it means the same to every back end,
/// batch size and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The index of the vector.
    pub vector: u64,
    /// a5.
    pub a5: Element,
    /// a2.
    pub a2: Element,
}

impl Position {
    /// The place before everything.
    pub const START: Self = Self::before(0);

    /// The place before everything in the vector with this index.
    pub const fn before(vector: u64) -> Self {
        let least = Element::new(i64::MIN, i64::MIN);
        Self { vector, a5: least, a2: least }
    }
}

/// Consecutive pairs (a5, a2) of one vector, whose a5 lie in one arithmetic progression. With n
/// values of a2, pair i has the (i / n)-th a5 and the (i mod n)-th a2.
#[derive(Clone)]
pub(super) struct PairRange {
    pub vector: usize,
    pub a2_values: Arc<[Element]>,
    pub first_a5: Element,
    pub pairs: Range<u64>,
}

impl PairRange {
    pub fn position(&self, region: &Region, pair: u64) -> Position {
        let n = self.a2_values.len() as u64;
        Position {
            vector: self.vector as u64,
            a5: self.first_a5 + region.unit().modulus.basis()[0] * (pair / n) as i64,
            a2: self.a2_values[(pair % n) as usize],
        }
    }

    /// The first pair at or after `position`, or the end of the range.
    pub fn seek(&self, region: &Region, position: Position) -> u64 {
        let Range { mut start, mut end } = self.pairs;
        while start < end {
            let middle = start.midpoint(end);
            if self.position(region, middle) < position {
                start = middle + 1;
            } else {
                end = middle;
            }
        }
        start
    }
}

impl Region {
    /// The position after everything.
    pub fn end(&self) -> Position {
        Position::before(self.unit().vectors.len() as u64)
    }

    /// The pairs (a5, a2) of the vector with this index, in search order.
    pub(super) fn pair_ranges(&self, vector: usize) -> Vec<PairRange> {
        let a2_values: Arc<[Element]> = self.a2_values(vector).into();
        if a2_values.is_empty() {
            return Vec::new();
        }
        let pair_range = |Progression { first, count, .. }| PairRange {
            vector,
            a2_values: a2_values.clone(),
            first_a5: first,
            pairs: 0..count * a2_values.len() as u64,
        };
        self.a5_progressions(vector).into_iter().map(pair_range).collect()
    }
}

/// A key that sorts the quintics of one vector in search order: a5, a2, a3, a4.
pub(in crate::getdecics) fn search_order(&Quintic([_, a2, a3, a4, a5]): &Quintic) -> [Element; 4] {
    [a5, a2, a3, a4]
}
