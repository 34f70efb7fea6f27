//! Cuts a region into batches of about a given cost.

use std::ops::Range;
use std::sync::Arc;

use super::spans::Span;
use super::tuples::{self, Tuples};
use super::{Families, Family, Region};
use crate::Element;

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
        Self {
            vector,
            a5: least,
            a2: least,
        }
    }
}

/// Consecutive pairs (a5, a2) of one span of a5: pair i has its (i / n)-th a5 and the
/// (i mod n)-th of the n values of a2.
#[derive(Clone)]
pub(super) struct Run {
    pub vector: usize,
    pub a2_values: Arc<[Element]>,
    pub first_a5: Element,
    pub pairs: Range<u64>,
}

impl Run {
    fn position(&self, region: &Region, pair: u64) -> Position {
        let n = self.a2_values.len() as u64;
        Position {
            vector: self.vector as u64,
            a5: self.first_a5 + region.unit().modulus.basis()[0] * (pair / n) as i64,
            a2: self.a2_values[(pair % n) as usize],
        }
    }

    /// The family of one pair, unless it is proved empty.
    fn family(&self, region: &Region, pair: u64) -> Option<Family> {
        let alone = Self {
            pairs: pair..pair + 1,
            ..self.clone()
        };
        Families::new(region.clone(), Arc::new([alone]), None).next()
    }

    /// The first pair at or after `place`, or the end of the run.
    fn seek(&self, region: &Region, place: Position) -> u64 {
        let Range { mut start, mut end } = self.pairs;
        while start < end {
            let middle = start.midpoint(end);
            if self.position(region, middle) < place {
                start = middle + 1;
            } else {
                end = middle;
            }
        }
        start
    }
}

/// The part of a region from one position up to another.
#[derive(Clone)]
pub struct Batch {
    region: Region,
    range: Range<Position>,
    /// Where it starts and ends within the pairs at those positions.
    a3: [Option<Element>; 2],
    runs: Arc<[Run]>,
    tuples: Option<Arc<Tuples>>,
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

    /// The families of the batch in search order, less some that are proved empty.
    pub fn families(&self) -> Families {
        Families::new(self.region.clone(), self.runs.clone(), self.tuples.clone())
    }
}

/// The batches of a region that have not been taken yet.
pub struct Batches {
    region: Region,
    next: Position,
    /// The first a3 that is left of the pair at `next`, if that has been cut.
    next_a3: Option<Element>,
    cuts_pairs: bool,
    /// The vector after the one that `runs` belongs to.
    following: usize,
    /// What is left of a vector, last run first.
    runs: Vec<Run>,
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
        let (mut runs, mut spent) = (Vec::new(), 0.0);
        let (start_a3, mut tuples) = (self.next_a3.take(), None);
        let mut listed = 0.0;
        while spent < cost.max(1.0) && tuples.is_none() {
            if let Some(run) = self.runs.last_mut() {
                let each = region.family_cost(run.vector);
                let first_a3 = start_a3.filter(|_| run.position(region, run.pairs.start) == start);
                if first_a3.is_some() || self.cuts_pairs && each > (LONG * cost).max(LEAST_CUT) {
                    if !runs.is_empty() {
                        break;
                    }
                    spent += LONE_PAIR_COST;
                    if let Some(family) = run.family(region, run.pairs.start) {
                        let (taken, next) =
                            Tuples::take(region, family, first_a3, &mut spent, cost);
                        (tuples, self.next_a3) = (Some(Arc::new(taken)), next);
                    }
                    run.pairs.start += u64::from(self.next_a3.is_none());
                    self.runs.pop_if(|run| run.pairs.is_empty());
                    continue;
                }
                let wanted = (((cost - spent) / each).ceil() as u64).max(1);
                let taken =
                    run.pairs.start..run.pairs.end.min(run.pairs.start.saturating_add(wanted));
                spent += each * (taken.end - taken.start) as f64;
                run.pairs.start = taken.end;
                runs.push(Run {
                    pairs: taken,
                    ..run.clone()
                });
                self.runs.pop_if(|run| run.pairs.is_empty());
            } else if self.following < region.unit().vectors.len() && listed < MOST_LISTED {
                if self.cuts_pairs {
                    listed += region.listing_size(self.following);
                }
                self.runs = region.runs(self.following);
                self.runs.retain_mut(|run| {
                    if start.vector == run.vector as u64 {
                        run.pairs.start = run.seek(region, start);
                    }
                    !run.pairs.is_empty()
                });
                self.runs.reverse();
                // Charging for a vector that is resumed halfway could leave the batch empty.
                if start <= Position::before(self.following as u64) {
                    spent += VECTOR_COST;
                }
                self.following += 1;
            } else {
                break;
            }
        }
        self.next = match self.runs.last() {
            Some(run) => run.position(region, run.pairs.start),
            None => Position::before(self.following as u64),
        };
        Some(Batch {
            region: region.clone(),
            range: start..self.next,
            a3: [start_a3, self.next_a3],
            runs: runs.into(),
            tuples,
            cost: spent,
        })
    }
}

/// The set-up of a vector, a family and a tuple, each in polynomials' worth of time.
const VECTOR_COST: f64 = 1000.0;
const FAMILY_COST: f64 = 600.0;
const TUPLE_COST: f64 = 500.0;
/// The set-up of a family that shares nothing with others.
const LONE_PAIR_COST: f64 = 3000.0;

/// A pair is cut if it costs more than this many batches, and more than `LEAST_CUT`.
const LONG: f64 = 32.0;
const LEAST_CUT: f64 = 1e6;

/// The values of a2 and rows of a5 that can be listed in a small part of a second.
const MOST_LISTED: f64 = 2e7;

impl Region {
    /// The position after everything.
    pub fn end(&self) -> Position {
        Position::before(self.unit().vectors.len() as u64)
    }

    /// The batches from a position on.
    pub fn batches(&self, from: Position) -> Batches {
        let following = from.vector.min(self.end().vector) as usize;
        Batches {
            region: self.clone(),
            next: from,
            next_a3: None,
            cuts_pairs: false,
            following,
            runs: Vec::new(),
        }
    }

    /// The same, but a pair (a5, a2) that is far more than a batch is cut at values of a3. With
    /// `a3`, what lies before it in the pair at `from` is left out.
    pub fn finer_batches(&self, from: Position, a3: Option<Element>) -> Batches {
        Batches {
            next_a3: a3,
            cuts_pairs: true,
            ..self.batches(from)
        }
    }

    /// The estimated share of the unit's cost that lies before a position. It never falls as the
    /// position rises.
    pub fn fraction_before(&self, position: Position) -> f64 {
        self.fraction_within(position, None)
    }

    /// The same for the end of a batch that may lie inside a pair: see [`Batch::end_a3`].
    pub fn fraction_within(&self, position: Position, a3: Option<Element>) -> f64 {
        if position >= self.end() {
            return 1.0;
        }
        let cost_before = |vector: usize, place: Position| {
            let pairs_of = |run: &Run| {
                let pair = run.seek(self, place);
                let share = a3
                    .filter(|_| pair < run.pairs.end && run.position(self, pair) == place)
                    .and_then(|a3| Some(tuples::share_before(self, &run.family(self, pair)?, a3)));
                pair as f64 + share.unwrap_or(0.0)
            };
            self.runs(vector).iter().map(pairs_of).sum::<f64>() * self.family_cost(vector)
        };
        let (vector, vectors) = (position.vector as usize, self.unit().vectors.len() as f64);
        if vectors * self.listing_size(0) > MOST_LISTED {
            // Whoever asks would wait too long for the costs of all, so they are taken to be equal.
            let share = cost_before(vector, position) / cost_before(vector, self.end()).max(1.0);
            return (vector as f64 + share) / vectors;
        }
        let costs = self.0.costs.get_or_init(|| {
            let mut costs = vec![0.0];
            for vector in 0..self.unit().vectors.len() {
                costs.push(costs[vector] + cost_before(vector, self.end()) + VECTOR_COST);
            }
            costs
        });
        (costs[vector] + cost_before(vector, position)) / costs[costs.len() - 1]
    }

    fn runs(&self, vector: usize) -> Vec<Run> {
        let a2_values: Arc<[Element]> = self.a2_values(vector).into();
        if a2_values.is_empty() {
            return Vec::new();
        }
        let run = |Span { first, count }| Run {
            vector,
            a2_values: a2_values.clone(),
            first_a5: first,
            pairs: 0..count * a2_values.len() as u64,
        };
        self.a5_spans(vector).into_iter().map(run).collect()
    }

    /// About how many values of a2 and rows of a5 [`Self::runs`] goes through, at most.
    fn listing_size(&self, vector: usize) -> f64 {
        let (unit, bound) = (self.unit(), self.bound(vector));
        let height = (bound.a5_length as f64 / unit.field.discriminant().abs() as f64).sqrt();
        bound.c * bound.c / self.cell() + 3.0 * height / unit.modulus.basis()[1].v as f64
    }

    /// The mean cost of a family. The range of a3 has an area in proportion to C³.
    fn family_cost(&self, vector: usize) -> f64 {
        let c = self.bound(vector).c;
        FAMILY_COST + 0.025 * c * c * c / self.cell() * self.tuple_cost(vector)
    }

    /// The mean cost of a tuple. The range of a4 has an area in proportion to C⁴.
    pub(super) fn tuple_cost(&self, vector: usize) -> f64 {
        let c = self.bound(vector).c;
        TUPLE_COST + 0.002 * c * c * c * c / self.cell()
    }

    /// The area for each point of the modulus.
    fn cell(&self) -> f64 {
        let unit = self.unit();
        unit.modulus.norm() as f64 * (unit.field.discriminant().abs() as f64).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Unit;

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
            assert!(region.fraction_before(batch.start()) <= region.fraction_before(batch.end()));
        }
    }
}
