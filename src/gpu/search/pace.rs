//! Sizes passes by measuring the ones before, so that no table of cards is needed.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::plan::{Capacity, Part, Plan};
use super::records::Counters;
use crate::gpu::Timing;

/// What the longest launch of a pass should take. Costs are estimates, so this is well under the
/// 50 ms at which a desktop begins to stutter.
const LAUNCH_TIME: Duration = Duration::from_millis(8);

/// The first and least limit on the cost of a pass. The slowest device does it in a moment.
const LEAST_COST: f64 = 2e4;

pub struct Pace {
    capacity: Capacity,
    measured: Mutex<Measured>,
}

#[derive(Default)]
struct Measured {
    limit: f64,
    kernels: BTreeMap<&'static str, Launches>,
}

#[derive(Default)]
struct Launches {
    count: u64,
    total: Duration,
    longest: Duration,
}

impl Pace {
    pub fn new(capacity: Capacity) -> Self {
        Self {
            capacity,
            measured: Mutex::default(),
        }
    }

    /// The cost that a pass should have.
    pub fn limit(&self) -> f64 {
        self.measured.lock().unwrap().limit.max(LEAST_COST)
    }

    /// Moves the limit towards the cost at which a pass takes `LAUNCH_TIME`, or fills two thirds of
    /// a buffer.
    pub fn learn(&self, plan: &Plan, part: &Part, counters: Counters, timings: &[Timing]) {
        let filled = |entries: u64, capacity: usize| 1.5 * entries as f64 / capacity as f64;
        let mut load = filled(plan.families_of(part).len() as u64, self.capacity.families)
            .max(filled(part.slot_count(), self.capacity.tuples))
            .max(filled(counters.candidates.into(), self.capacity.candidates))
            .max(filled(counters.survivors.into(), self.capacity.survivors));
        let mut measured = self.measured.lock().unwrap();
        for &Timing { kernel, duration } in timings {
            load = load.max(duration.div_duration_f64(LAUNCH_TIME));
            let launches = measured.kernels.entry(kernel).or_default();
            launches.count += 1;
            launches.total += duration;
            launches.longest = launches.longest.max(duration);
        }
        let (cost, limit) = (plan.cost(part), measured.limit.max(LEAST_COST));
        // A small pass is mostly latency, and says nothing about a larger one unless it is too much.
        if load > 1.0 || cost > limit / 4.0 {
            measured.limit = (cost / load).min(2.0 * limit);
        }
    }
}

impl Drop for Pace {
    fn drop(&mut self) {
        for (kernel, launches) in self
            .measured
            .get_mut()
            .iter()
            .flat_map(|measured| &measured.kernels)
        {
            let Launches {
                count,
                total,
                longest,
            } = launches;
            log::debug!(
                "{kernel}: {count} launches, {total:.1?} in all, the longest {longest:.1?}"
            );
        }
    }
}
