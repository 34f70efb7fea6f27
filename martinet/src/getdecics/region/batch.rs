//! Cuts a region into batches of about a given cost.

use std::ops::Range;
use std::sync::Arc;

use super::Region;
use super::cost::{MOST_LISTED, VECTOR_COST};
use super::family::Family;
use super::position::{PairRange, Position};
use crate::Element;

/// The part of a region from one position up to another.
#[derive(Clone)]
pub struct Batch {
    region: Region,
    range: Range<Position>,
    /// Where it starts and ends within the pairs at those positions.
    a3: [Option<Element>; 2],
    pub(super) pair_ranges: Arc<[PairRange]>,
    /// What a batch within one pair has in place of ranges.
    pub(super) tuples: Arc<[Family]>,
    cost: f64,
}

impl Batch {
    /// The region that this is a part of.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The first position of the batch.
    pub fn start(&self) -> Position {
        self.range.start
    }

    /// The position after the batch, where the next one starts.
    pub fn end(&self) -> Position {
        self.range.end
    }

    /// If the batch starts inside the pair at [`Self::start`], the a3 that it starts from. Only
    /// those of [`Region::finer_batches`] do.
    pub fn start_a3(&self) -> Option<Element> {
        self.a3[0]
    }

    /// If the batch also has a part of the pair at [`Self::end`], the a3 that it ends before.
    pub fn end_a3(&self) -> Option<Element> {
        self.a3[1]
    }

    /// The estimated cost, in polynomials, with the set-up of tuples and families counted in.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

/// The batches of a region that have not been taken yet.
pub struct Batches {
    region: Region,
    next: Position,
    /// The first a3 that is left of the pair at `next`, if that has been cut.
    next_a3: Option<Element>,
    cuts_pairs: bool,
    /// The vector after the one that `left` belongs to.
    following: usize,
    /// What is left of a vector, with the last range first.
    left: Vec<PairRange>,
}

impl Batches {
    /// The next batch, of about this cost; it holds at least one pair (a5, a2) or one vector,
    /// unless it comes from [`Region::finer_batches`]. Batches join without gaps, and the last one
    /// ends at [`Region::end`].
    pub fn next(&mut self, cost: f64) -> Option<Batch> {
        let (region, start) = (&self.region, self.next);
        if start >= region.end() {
            return None;
        }
        let (start_a3, mut pair_ranges, mut tuples) = (self.next_a3.take(), Vec::new(), None);
        let (mut spent, mut listed) = (0.0, 0.0);
        let first_of = |range: &PairRange| range.position(region, range.pairs.start);
        while spent < cost.max(1.0) && tuples.is_none() {
            if let Some(range) = self.left.last_mut() {
                let each = region.family_cost(range.vector);
                let first_a3 = start_a3.filter(|_| first_of(range) == start);
                if first_a3.is_some() || self.cuts_pairs && each > (LONG * cost).max(LEAST_CUT) {
                    if !pair_ranges.is_empty() {
                        break;
                    }
                    spent += LONE_PAIR_COST;
                    if let Some(family) = region.family(first_of(range)) {
                        let (taken, next) = region.take_tuples(family, first_a3, &mut spent, cost);
                        (tuples, self.next_a3) = (Some(taken), next);
                    }
                    range.pairs.start += u64::from(self.next_a3.is_none());
                } else {
                    let Range { start: first, end } = range.pairs;
                    let count = (((cost - spent) / each).ceil() as u64).max(1).min(end - first);
                    spent += each * count as f64;
                    pair_ranges.push(PairRange { pairs: first..first + count, ..range.clone() });
                    range.pairs.start += count;
                }
                self.left.pop_if(|range| range.pairs.is_empty());
            } else if self.following < region.unit().vectors.len() && listed < MOST_LISTED {
                if self.cuts_pairs {
                    listed += region.listing_size(self.following);
                }
                self.left = region.pair_ranges(self.following);
                self.left.retain_mut(|range| {
                    if start.vector == range.vector as u64 {
                        range.pairs.start = range.seek(region, start);
                    }
                    !range.pairs.is_empty()
                });
                self.left.reverse();
                // Charging for a vector that is resumed halfway could leave the batch empty.
                if start <= Position::before(self.following as u64) {
                    spent += VECTOR_COST;
                }
                self.following += 1;
            } else {
                break;
            }
        }
        self.next = self.left.last().map_or(Position::before(self.following as u64), first_of);
        Some(Batch {
            region: region.clone(),
            range: start..self.next,
            a3: [start_a3, self.next_a3],
            pair_ranges: pair_ranges.into(),
            tuples: tuples.unwrap_or_default().into(),
            cost: spent,
        })
    }
}

/// The set-up of a family that shares nothing with others.
const LONE_PAIR_COST: f64 = 3000.0;

/// A pair is cut if it costs more than this many batches, and more than `LEAST_CUT`.
const LONG: f64 = 32.0;
const LEAST_CUT: f64 = 1e6;

impl Region {
    /// The batches from a position on.
    pub fn batches(&self, from: Position) -> Batches {
        Batches { cuts_pairs: false, ..self.finer_batches(from, None) }
    }

    /// The same, but a pair (a5, a2) that is far more than a batch is cut at values of a3. With
    /// `a3`, what lies before it in the pair at `from` is left out.
    pub fn finer_batches(&self, from: Position, a3: Option<Element>) -> Batches {
        let (region, following) = (self.clone(), from.vector.min(self.end().vector) as usize);
        Batches { region, next: from, next_a3: a3, cuts_pairs: true, following, left: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::getdecics::Unit;

    #[test]
    fn batches_from_any_position_are_not_empty_and_hold_the_rest() {
        let text = "x^2 + 1\n[2]\n[Mat([[2, [1, 1]~, 2, 1, 1], 4]), 5000000, \
                    [[1, 0]~, [1, 1]~, [0, 1]~, [2, 0]~, [1, 0]~], [[0, 0]~, [0, 1]~, [1, 1]~, [1, 0]~, [3, 2]~]]";
        let region = Region::new(Unit::parse(text).unwrap().0).unwrap();
        let mut batches = region.batches(Position::START);
        let all: Vec<Batch> = std::iter::from_fn(|| batches.next(1.0)).collect();
        assert!(all.len() > 20, "{}", all.len());
        for (index, batch) in all.iter().enumerate() {
            let first = region.batches(batch.start()).next(1.0).unwrap();
            assert!(first.start() < first.end());
            let rest = region.batches(batch.start()).next(f64::INFINITY).unwrap();
            assert_eq!(
                rest.families().count(),
                all[index..].iter().flat_map(Batch::families).count()
            );
            assert!(
                region.fraction_within(batch.start(), None)
                    <= region.fraction_within(batch.end(), None)
            );
        }
    }
}
