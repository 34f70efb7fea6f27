//! What all the batches on one card share.

use std::sync::Mutex;

use anyhow::Result;
use martinet::getdecics::{Backend, Batch, Pending};
use martinet::{Control, Device};

use super::batch::RunningBatch;
use super::buffers::StreamBuffers;
use super::capacity::Capacity;
use super::kernels::{FindTuples, SievePoints, SieveRows, WriteDecics};
use super::lists::SharedLists;
use crate::gpu::api::Gpu;
use crate::gpu::common::discriminant::SquareTest;
use crate::gpu::common::{PassSizer, RecheckTime};

/// More host threads only queue for the driver, each with a smaller share of the buffers.
const MOST_THREADS: usize = 8;

/// Without the sieve the card sets the speed, and it needs large passes to be kept full.
const MOST_THREADS_WITHOUT_SIEVE: usize = 2;

/// The cost of the first pass.
const LEAST_COST: f64 = 2e4;

/// A card as a back end for GetDecics' units.
pub struct GpuBackend {
    pub(super) gpu: Gpu,
    pub(super) find_tuples: FindTuples,
    pub(super) sieve_rows: SieveRows,
    pub(super) sieve_points: SievePoints,
    pub(super) write_decics: WriteDecics,
    pub(super) square_test: SquareTest,
    pub(super) capacity: Capacity,
    pub(super) no_sieve: bool,
    threads: usize,
    /// The streams that no batch is using.
    pub(super) idle: Mutex<Vec<StreamBuffers>>,
    pub(super) lists: SharedLists,
    pub(super) sizer: PassSizer,
    pub(super) recheck_time: RecheckTime,
}

impl GpuBackend {
    /// Allocates for `threads` host threads. With `no_sieve`, every polynomial goes through the
    /// discriminant kernel. `most` caps the entries of each buffer.
    pub fn new(gpu: Gpu, threads: usize, no_sieve: bool, most: usize) -> Result<Self> {
        let threads = threads.min(if no_sieve { MOST_THREADS_WITHOUT_SIEVE } else { MOST_THREADS });
        let capacity = Capacity::new(2 * threads, no_sieve, most);
        let buffers = (0..2 * threads).map(|_| StreamBuffers::new(&gpu, capacity));
        Ok(Self {
            find_tuples: FindTuples::load(&gpu)?,
            sieve_rows: SieveRows::load(&gpu)?,
            sieve_points: SievePoints::load(&gpu)?,
            write_decics: WriteDecics::load(&gpu)?,
            square_test: SquareTest::load(&gpu)?,
            capacity,
            no_sieve,
            threads,
            idle: Mutex::new(buffers.collect::<Result<_, _>>()?),
            lists: SharedLists::new(&gpu, capacity)?,
            sizer: PassSizer::new(LEAST_COST),
            recheck_time: RecheckTime::new(),
            gpu,
        })
    }
}

impl Device for GpuBackend {
    fn describe(&self) -> String {
        self.gpu.properties().to_string()
    }

    fn most_threads(&self) -> usize {
        self.threads
    }

    fn batches_per_thread(&self) -> usize {
        2
    }
}

impl Backend for GpuBackend {
    fn batch_cost(&self) -> f64 {
        self.sizer.cost_limit()
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> Result<Pending<'a>> {
        let idle = self.idle.lock().unwrap().pop();
        let buffers = idle.map_or_else(|| StreamBuffers::new(&self.gpu, self.capacity), Ok)?;
        RunningBatch::start(self, buffers, batch, control)
    }
}
