//! How much of a region lies before a position.

use super::Region;
use super::cost::{MOST_LISTED, VECTOR_COST};
use super::position::{PairRange, Position};
use crate::Element;

impl Region {
    /// The estimated share of the unit's cost that lies before a position. It never falls as the
    /// position rises. With `a3` it lies inside a pair: see [`Batch::end_a3`](super::Batch::end_a3).
    pub fn fraction_within(&self, position: Position, a3: Option<Element>) -> f64 {
        if position >= self.end() {
            return 1.0;
        }
        let cost_before = |vector: usize, position: Position| {
            let pairs_of = |range: &PairRange| {
                let pair = range.seek(self, position);
                let is_begun = pair < range.pairs.end && range.position(self, pair) == position;
                let share = |a3| Some(self.share_before(&self.family(position)?, a3));
                pair as f64 + a3.filter(|_| is_begun).and_then(share).unwrap_or(0.0)
            };
            self.pair_ranges(vector).iter().map(pairs_of).sum::<f64>() * self.family_cost(vector)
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
}
