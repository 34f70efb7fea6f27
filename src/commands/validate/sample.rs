//! Searches randomly chosen batches of a unit again.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::iter;

use anyhow::Result;
use martinet::{Batch, Control, Counts, Position, Region, Report};
use rayon::prelude::*;

use crate::backend::BackendOptions;
use crate::commands::verdict::counters;
use crate::driver::{Progress, judge};

/// A few milliseconds of work, which cuts a production unit into hundreds of parts.
const BATCH_COST: f64 = 1e6;

/// A choice among the batches of a region. It holds none of them, so its size is fixed.
pub struct Sample<'a> {
    region: &'a Region,
    batches: u64,
    chosen: u64,
    seed: u64,
}

fn batches(region: &Region) -> impl Iterator<Item = Batch> + Send {
    let mut batches = region.batches(Position::START);
    iter::from_fn(move || batches.next(BATCH_COST))
}

impl<'a> Sample<'a> {
    /// Chooses this share of the batches, rounded up.
    pub fn draw(region: &'a Region, fraction: f64) -> Self {
        let batches = batches(region).count() as u64;
        let chosen = (fraction * batches as f64).ceil() as u64;
        // The keys of a `RandomState` come from the system's entropy: no sender can foresee them.
        let seed = RandomState::new().hash_one(());
        Self {
            region,
            batches,
            chosen,
            seed,
        }
    }

    /// Why the sample shows the report to be false, if it does. `positions` are those of the
    /// listed decics, which have been proved to belong.
    pub fn check(
        &self,
        report: &Report,
        positions: &[Position],
        threads: usize,
    ) -> Result<Option<String>> {
        let choices = choices(self.batches, self.chosen, self.seed);
        let sample = batches(self.region)
            .zip(choices)
            .filter_map(|(batch, take)| take.then_some(batch));
        let (backend, control) = (BackendOptions::cpu().open(threads)?, Control::default());
        let check = |batch: Batch| {
            let pending = backend.start(&batch, &control)?;
            let Progress {
                counts,
                decics: found,
                ..
            } = judge(&*backend, &control, &batch, pending)?;
            let [start, end] =
                [batch.start(), batch.end()].map(|edge| positions.partition_point(|&p| p < edge));
            let listed = &report.decics[start..end];
            if let Some(decic) = found.iter().find(|decic| !listed.contains(decic)) {
                return Err(Mismatch(format!("a polynomial is missing: {decic}")).into());
            }
            anyhow::ensure!(
                found == listed,
                "the sieve and the reference arithmetic disagree"
            );
            Ok(counts)
        };
        let add = |mut sum: Counts, counts| {
            sum += counts;
            Ok(sum)
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?;
        match pool.install(|| {
            sample
                .par_bridge()
                .map(check)
                .try_reduce(Counts::default, add)
        }) {
            Ok(found) => Ok(self.check_counts(report.counts, found)),
            Err(error) => error.downcast().map(|Mismatch(why)| Some(why)),
        }
    }

    /// A result has only totals, so a part of the unit can only show them to be too low.
    fn check_counts(&self, claimed: Counts, found: Counts) -> Option<String> {
        let whole = self.chosen == self.batches;
        let mut pairs = counters(claimed).into_iter().zip(counters(found));
        let ((what, claimed), (_, found)) = pairs
            .find(|((_, claimed), (_, found))| claimed < found || (whole && claimed != found))?;
        Some(format!(
            "the number {what} is {claimed} in the result, but {found} in {self} searched again"
        ))
    }
}

impl fmt::Display for Sample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} parts", self.chosen, self.batches)
    }
}

/// Ends the search of a sample early.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Mismatch(String);

/// `total` answers of which `wanted` are yes, every such sequence being equally likely.
fn choices(total: u64, mut wanted: u64, seed: u64) -> impl Iterator<Item = bool> {
    let mut random = fastrand::Rng::with_seed(seed);
    (1..=total).rev().map(move |left| {
        let take = random.u64(..left) < wanted;
        wanted -= u64::from(take);
        take
    })
}

#[cfg(test)]
mod tests {
    use super::choices;

    #[test]
    fn every_batch_is_as_likely_as_any_other() {
        let mut taken = [0; 10];
        for seed in 0..10_000 {
            let choices: Vec<bool> = choices(10, 3, seed).collect();
            assert_eq!(choices.iter().filter(|&&take| take).count(), 3);
            taken
                .iter_mut()
                .zip(choices)
                .for_each(|(sum, take)| *sum += u32::from(take));
        }
        assert!(
            taken.iter().all(|sum| (2800..3200).contains(sum)),
            "{taken:?}"
        );
    }
}
