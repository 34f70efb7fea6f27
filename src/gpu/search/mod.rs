//! The search on a graphics card, for CUDA and OpenCL alike.
//!
//! The host computes the bounds of each family; the card finds the tuples, solves and sieves
//! their rows, and computes the discriminants of the survivors. `cuda/pass.cu` lists the kernels.

mod flight;
mod lane;
mod lists;
mod plan;
mod records;
mod sample;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use anyhow::Result;
use getdecics_cpu::{InstructionSet, Sieve};
use martinet::{Backend, Batch, Control, Pending};

use self::flight::Flight;
use self::lane::{Kernels, Lane};
use self::lists::SharedLists;
use self::plan::Capacity;
use self::sample::Sampler;
use super::Gpu;
use super::pace::Pace;

/// More host threads only queue for the driver, each with a smaller share of the buffers.
const MOST_THREADS: usize = 8;

/// An audit is bound by the card, which needs large passes to be full.
const MOST_AUDIT_THREADS: usize = 2;

/// The cost of the first pass.
const LEAST_COST: f64 = 2e4;

/// A GPU as a back end.
pub struct GpuSearch {
    gpu: Gpu,
    kernels: Kernels,
    capacity: Capacity,
    audit: bool,
    threads: usize,
    idle: Mutex<Vec<Lane>>,
    lists: SharedLists,
    pace: Pace,
    sampler: Sampler,
    sieve: Sieve,
}

impl GpuSearch {
    /// Allocates for `threads` host threads. With `audit`, every polynomial goes through the
    /// discriminant kernel. `most` caps the entries of each buffer.
    pub fn new(gpu: Gpu, threads: usize, audit: bool, most: usize) -> Result<Self> {
        let threads = threads.min(if audit {
            MOST_AUDIT_THREADS
        } else {
            MOST_THREADS
        });
        let capacity = Capacity::shared_by(2 * threads, audit).at_most(most);
        let lanes = (0..2 * threads).map(|_| Lane::new(&gpu, capacity));
        Ok(Self {
            kernels: Kernels::load(&gpu)?,
            capacity,
            audit,
            threads,
            idle: Mutex::new(lanes.collect::<Result<_, _>>()?),
            lists: SharedLists::new(&gpu, capacity)?,
            pace: Pace::new(LEAST_COST),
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
        self.threads
    }

    fn overlaps(&self) -> bool {
        true
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> Result<Pending<'a>> {
        let idle = self.idle.lock().unwrap().pop();
        let lane = idle.map_or_else(|| Lane::new(&self.gpu, self.capacity), Ok)?;
        Flight::start(self, lane, batch, control)
    }
}
