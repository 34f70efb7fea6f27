//! The search on a graphics card, for CUDA and OpenCL alike.
//!
//! The host computes the bounds of each family; the card finds the tuples, solves and sieves
//! their rows, and computes the discriminants of the survivors. `cuda/pass.cu` lists the kernels.

mod lane;
mod pace;
mod plan;
mod records;
mod sample;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use anyhow::Result;
use getdecics_cpu::{Census, InstructionSet, Sieve};
use martinet::{Backend, Batch, Control, Harvest, Pending, Stage};

use self::lane::{Kernels, Lane};
use self::pace::Pace;
use self::plan::{Capacity, Part, Plan};
use self::sample::{Sample, Sampler};
use super::{DeviceError, Gpu};

/// More host threads only queue for the driver, each with a smaller share of the buffers.
const MOST_THREADS: usize = 8;

/// A GPU as a back end.
pub struct GpuSearch {
    gpu: Gpu,
    kernels: Kernels,
    capacity: Capacity,
    audit: bool,
    idle: Mutex<Vec<Lane>>,
    pace: Pace,
    sampler: Sampler,
    sieve: Sieve,
}

impl GpuSearch {
    /// Allocates for `threads` host threads. With `audit`, every polynomial goes through the
    /// discriminant kernel. `most` caps the entries of each buffer.
    pub fn new(gpu: Gpu, threads: usize, audit: bool, most: usize) -> Result<Self> {
        let threads = threads.min(MOST_THREADS);
        let capacity = Capacity::shared_by(2 * threads, audit).at_most(most);
        let lanes = (0..2 * threads).map(|_| Lane::new(&gpu, capacity));
        Ok(Self {
            kernels: Kernels::load(&gpu)?,
            capacity,
            audit,
            idle: Mutex::new(lanes.collect::<Result<_, _>>()?),
            pace: Pace::new(capacity),
            sampler: Sampler::new(),
            sieve: Sieve::new(InstructionSet::default(), audit),
            gpu,
        })
    }
}

impl Backend for GpuSearch {
    fn describe(&self) -> String {
        self.gpu.properties().to_string()
    }

    fn batch_cost(&self) -> f64 {
        self.pace.limit()
    }

    fn most_threads(&self) -> usize {
        MOST_THREADS
    }

    fn overlaps(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> Result<Pending<'a>> {
        let idle = self.idle.lock().unwrap().pop();
        let mut lane = idle.map_or_else(|| Lane::new(&self.gpu, self.capacity), Ok)?;
        Stage::Bounds.enter();
        let plan = Plan::new(batch, std::mem::take(&mut lane.spare));
        Stage::Waiting.enter();
        let mut flight = Flight {
            search: self,
            control,
            sample: self.sampler.choose(&plan),
            plan,
            lane,
        };
        let first = flight.launch()?;
        Ok(Box::new(move || flight.finish(first)))
    }
}

/// A batch on its way through a lane.
struct Flight<'a> {
    search: &'a GpuSearch,
    control: &'a Control,
    plan: Plan,
    sample: Option<Sample>,
    lane: Lane,
}

impl Flight<'_> {
    /// Launches the next part, if any is left.
    fn launch(&mut self) -> Result<Option<Part>> {
        let search = self.search;
        // A batch is cut to the limit, give or take a family, and the limit moves meanwhile.
        let Some(part) = self
            .plan
            .next_part(1.5 * search.pace.limit(), search.capacity)
        else {
            return Ok(None);
        };
        self.control.check()?;
        let watched = self
            .sample
            .as_ref()
            .map_or(0..0, |sample| sample.slots.clone());
        self.lane
            .launch(&search.kernels, &self.plan, &part, watched, search.audit)?;
        Ok(Some(part))
    }

    fn finish(mut self, mut launched: Option<Part>) -> Result<Harvest> {
        let (search, region) = (self.search, self.plan.region.clone());
        let (mut inspected, mut census, mut passed) = (0, Census::default(), Vec::new());
        while let Some(part) = launched {
            Stage::Waiting.enter();
            let (counters, timings) = self.lane.wait()?;
            search.pace.learn(&self.plan, &part, counters, &timings);
            if counters.overflowed != 0 {
                let halves = part
                    .halves()
                    .ok_or_else(|| DeviceError::wrong_answer("one point filled a buffer"))?;
                self.plan.parts.extend(halves);
            } else {
                inspected +=
                    u64::from(counters.inspected[1]) << 32 | u64::from(counters.inspected[0]);
                census.inspected += u64::from(counters.watched_inspected);
                census.left_by_rows += u64::from(counters.watched_left);
                let found = self.lane.passed(&self.plan, &part, counters)?;
                Stage::ExactTest.enter();
                for (family, quintic) in found {
                    // The field tests assume all this. It comes from the quintic, not the decic.
                    if !region.contains(family.vector as usize, &quintic)
                        || !region.field_tests().has_square_discriminant(&quintic)
                    {
                        return Err(
                            DeviceError::wrong_answer(format!("it passed {quintic:?}")).into()
                        );
                    }
                    passed.push((family.vector, quintic));
                }
            }
            launched = self.launch()?;
        }
        self.lane.spare = self.plan.families;
        search.idle.lock().unwrap().push(self.lane);
        if let Some(sample) = &self.sample {
            Stage::Sieve.enter();
            search
                .sampler
                .check(&region, sample, census, &search.sieve, self.control)?;
        }
        Ok(Harvest::sorted(inspected, passed))
    }
}
