//! Walks the pairs (a5, a2) of a batch, and makes a family of each.

use std::ops::Range;

use super::batch::Batch;
use super::family::Family;
use super::position::PairRange;
use super::template::{Origins, TemplateCache};

/// The most values of a5 that are looked at ahead of their families.
const LOOK_AHEAD: usize = 128;

/// The families of a batch in search order, less some that are proved empty.
pub struct Families {
    batch: Batch,
    /// The first range with pairs that are not yet in `queue`, and how many of its pairs are.
    pair_range: usize,
    taken: u64,
    /// The pairs to come, the last first.
    queue: Vec<PairsOfA5>,
    origins: Vec<Origins>,
    templates: TemplateCache,
    /// How many of the batch's tuples have been given.
    tuples: usize,
}

/// One a5 with some values of a2, by their indices.
struct PairsOfA5 {
    pair_range: usize,
    origins: usize,
    template: usize,
    a2_values: Range<usize>,
}

impl Batch {
    /// The families of the batch in search order, less some that are proved empty.
    #[doc(hidden)]
    pub fn families(&self) -> Families {
        let (queue, origins, templates) = Default::default();
        let batch = self.clone();
        Families { batch, pair_range: 0, taken: 0, queue, origins, templates, tuples: 0 }
    }
}

impl Families {
    /// The share of the batch that lies before the next family, roughly. It never falls, and it
    /// is 1 once there is none.
    pub fn share_done(&self) -> f64 {
        let Batch { pair_ranges, tuples, .. } = &self.batch;
        let size = |ranges: &[PairRange], tuples: &[Family]| {
            let pairs = ranges.iter().map(|range| range.pairs.end - range.pairs.start);
            pairs.sum::<u64>() + tuples.len() as u64
        };
        let waiting: u64 = self.queue.iter().map(|pairs| pairs.a2_values.len() as u64).sum();
        let left = size(&pair_ranges[self.pair_range..], &tuples[self.tuples..]) - self.taken;
        1.0 - (left + waiting) as f64 / size(pair_ranges, tuples).max(1) as f64
    }

    /// Queues the next pairs, and computes the templates of their a5.
    fn look_ahead(&mut self) {
        let region = self.batch.region();
        let step = region.unit().modulus.basis()[0];
        self.templates.begin();
        self.origins.clear();
        while let Some(pair_range) = self.batch.pair_ranges.get(self.pair_range)
            && self.queue.len().max(self.origins.len()) < LOOK_AHEAD
        {
            if self.origins.last().map(|last| last.vector) != Some(pair_range.vector) {
                self.origins.push(Origins::new(region, pair_range.vector));
            }
            let (bound, count) = (region.bound(pair_range.vector), pair_range.a2_values.len());
            let pair = pair_range.pairs.start + self.taken;
            let mut a5 = pair_range.first_a5 + step * (pair / count as u64) as i64;
            let (mut first, mut left) =
                ((pair % count as u64) as usize, pair_range.pairs.end - pair);
            while left > 0 && self.queue.len() < LOOK_AHEAD {
                let length = left.min((count - first) as u64);
                if let Some(template) = self.templates.request(bound, a5) {
                    self.queue.push(PairsOfA5 {
                        pair_range: self.pair_range,
                        origins: self.origins.len() - 1,
                        template,
                        a2_values: first..first + length as usize,
                    });
                }
                (a5, first, left) = (a5 + step, 0, left - length);
            }
            (self.pair_range, self.taken) = match left {
                0 => (self.pair_range + 1, 0),
                _ => (self.pair_range, pair_range.pairs.end - pair_range.pairs.start - left),
            };
        }
        self.queue.reverse();
        self.templates.compute(region);
    }
}

impl Iterator for Families {
    type Item = Family;

    #[inline]
    fn next(&mut self) -> Option<Family> {
        loop {
            while let Some(pairs) = self.queue.last_mut() {
                let (template, origins) =
                    (self.templates.get(pairs.template), &self.origins[pairs.origins]);
                for index in &mut pairs.a2_values {
                    let a2 = self.batch.pair_ranges[pairs.pair_range].a2_values[index];
                    let family = template.family(self.batch.region(), origins, a2);
                    if family.is_some() {
                        return family;
                    }
                }
                self.queue.pop();
            }
            if self.pair_range == self.batch.pair_ranges.len() {
                return self.batch.tuples.get(self.tuples).copied().inspect(|_| self.tuples += 1);
            }
            self.look_ahead();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Element;
    use crate::getdecics::{Family, Position, Region, Thresholds, Unit};

    /// A real and an imaginary field. Each has vectors with the same a1 and a5, several values of
    /// a2, and more values of a5 than templates are kept.
    fn regions() -> [Region; 2] {
        ["x^2 - 2", "x^2 + 1"].map(|field| {
            let text = format!(
                "{field}\n[2]\n[Mat([[8, 0; 0, 8], 1]), 250000000000, \
                 [[1, 0]~, [1, 1]~, [0, 1]~, [2, 0]~, [1, 0]~], \
                 [[1, 0]~, [1, 1]~, [3, 1]~, [2, 5]~, [1, 0]~], \
                 [[0, 0]~, [0, 1]~, [1, 1]~, [1, 0]~, [3, 2]~]]"
            );
            Region::new(Unit::parse(&text).unwrap().0).unwrap()
        })
    }

    fn in_batches(region: &Region, cost: f64) -> Vec<Family> {
        let mut batches = region.batches(Position::START);
        std::iter::from_fn(|| batches.next(cost)).flat_map(|batch| batch.families()).collect()
    }

    #[test]
    fn thresholds_do_not_depend_on_their_neighbours_or_on_batches() {
        for region in regions() {
            let all = in_batches(&region, f64::INFINITY);
            let mut a5_values: Vec<Element> = all.iter().map(|family| family.a5).collect();
            a5_values.sort_unstable();
            a5_values.dedup();
            assert!(
                a5_values.len() > 1200 && all.len() > 4 * a5_values.len(),
                "{} {}",
                a5_values.len(),
                all.len()
            );
            for family in &all {
                let alone = Thresholds::new(region.bound(family.vector as usize), family.a5);
                assert_eq!(Some(family.thresholds), alone);
            }
            for cost in [1.0, 1e6] {
                let bytes = bytemuck::cast_slice::<Family, u8>;
                assert!(bytes(&in_batches(&region, cost)) == bytes(&all), "{cost}");
            }
        }
    }

    #[test]
    fn the_share_done_rises_with_each_family_to_one() {
        for region in regions() {
            let batch = region.batches(Position::START).next(f64::INFINITY).unwrap();
            let mut families = batch.families();
            let mut share = families.share_done();
            assert_eq!(share, 0.0);
            while families.next().is_some() {
                assert!(families.share_done() > share);
                share = families.share_done();
            }
            assert_eq!(families.share_done(), 1.0);
        }
    }
}
