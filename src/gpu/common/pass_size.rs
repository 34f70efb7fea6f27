//! Sizes passes by measuring the ones before, so that no table of cards is needed.
//!
//! A *pass* is one run through the kernels of a search. Its *cost* is the search's own estimate of
//! its work.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use crate::gpu::api::Timing;

/// What the longest launch of a pass should take. Costs are estimates, so this is well under the
/// 50 ms at which a desktop begins to stutter.
const LAUNCH_TIME: Duration = Duration::from_millis(8);

/// Learns the cost of a pass that suits one card. It logs the times of the kernels when dropped.
pub struct PassSizer {
    /// The first and least limit, which the slowest device does in a moment.
    least: f64,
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

impl PassSizer {
    pub fn new(least: f64) -> Self {
        Self { least, measured: Mutex::default() }
    }

    /// The cost that a pass should have.
    pub fn cost_limit(&self) -> f64 {
        self.measured.lock().unwrap().limit.max(self.least)
    }

    /// Logs launches, and adds them to the totals.
    pub fn record(&self, timings: &[Timing]) {
        let mut measured = self.measured.lock().unwrap();
        for &Timing { kernel, duration } in timings {
            log::trace!("{kernel}: {} µs", duration.as_micros());
            let launches = measured.kernels.entry(kernel).or_default();
            launches.count += 1;
            launches.total += duration;
            launches.longest = launches.longest.max(duration);
        }
    }

    /// Moves the limit towards the cost at which a pass takes `LAUNCH_TIME`, or fills two thirds of
    /// a buffer.
    pub fn adjust(&self, cost: f64, fullest_buffer: f64, timings: &[Timing]) {
        self.record(timings);
        let shares = timings.iter().map(|timing| timing.duration.div_duration_f64(LAUNCH_TIME));
        // It is above 1 if the pass was too large.
        let excess = shares.fold(1.5 * fullest_buffer, f64::max);
        let mut measured = self.measured.lock().unwrap();
        let limit = measured.limit.max(self.least);
        // A small pass is mostly latency, and says nothing about a larger one unless it is too
        // much.
        if excess > 1.0 || cost > limit / 4.0 {
            measured.limit = (cost / excess).min(2.0 * limit);
        }
    }
}

impl Drop for PassSizer {
    fn drop(&mut self) {
        let Ok(measured) = self.measured.get_mut() else { return };
        for (kernel, Launches { count, total, longest }) in &measured.kernels {
            log::debug!(
                "{kernel}: {count} launches, {total:.1?} in all, the longest {longest:.1?}"
            );
        }
    }
}
