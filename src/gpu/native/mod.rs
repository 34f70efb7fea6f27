//! The native search on a graphics card, for CUDA and OpenCL alike.
//!
//! The host lists the families of a batch. The card covers them, sieves their planes, and computes
//! the discriminants of the survivors' decics. The host then judges the survivors.

mod batch;
mod load;
mod pass;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{Condvar, Mutex};

use anyhow::Result;
use martinet::Control;
use martinet::native::{Backend, Pending, Region};

use self::batch::Batch;
use self::pass::{Buffers, Capacity, Kernels};
use super::Gpu;
use super::allowance::Allowance;
use super::pace::Pace;

/// The most streams, each with its buffers. Up to two threads keep two each busy in turn. More
/// threads share them, and judge survivors while they wait.
const MOST_STREAMS: usize = 4;

/// The cost of the first batch, in microseconds of one core.
const LEAST_COST: f64 = 4e3;

/// A GPU as a back end for native units.
pub struct NativeSearch {
    gpu: Gpu,
    kernels: Kernels,
    capacity: Capacity,
    threads: usize,
    idle: Mutex<Vec<Buffers>>,
    returned: Condvar,
    pace: Pace,
    allowance: Allowance,
}

impl NativeSearch {
    /// Allocates for `threads` host threads. `most` caps the entries of each buffer.
    pub fn new(gpu: Gpu, threads: usize, most: usize) -> Result<Self> {
        let streams = MOST_STREAMS.min(2 * threads);
        let capacity = Capacity::shared_by(streams, most);
        let idle = (0..streams).map(|_| Buffers::new(&gpu, capacity));
        Ok(Self {
            kernels: Kernels::load(&gpu)?,
            capacity,
            threads,
            idle: Mutex::new(idle.collect::<Result<_, _>>()?),
            returned: Condvar::new(),
            pace: Pace::new(LEAST_COST),
            allowance: Allowance::new(),
            gpu,
        })
    }

    /// Waits for a stream that no batch is using.
    fn borrow(&self) -> Borrowed<'_> {
        let idle = self
            .returned
            .wait_while(self.idle.lock().unwrap(), |idle| idle.is_empty());
        Borrowed {
            search: self,
            buffers: idle.unwrap().pop(),
        }
    }
}

/// A stream with its buffers, which goes back when it is dropped.
struct Borrowed<'a> {
    search: &'a NativeSearch,
    buffers: Option<Buffers>,
}

impl Borrowed<'_> {
    fn get(&mut self) -> &mut Buffers {
        self.buffers.as_mut().expect("buffers until the drop")
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.search.idle.lock().unwrap().extend(self.buffers.take());
        self.search.returned.notify_one();
    }
}

impl Backend for NativeSearch {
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
        2 * self.threads <= MOST_STREAMS
    }

    fn start<'a>(
        &'a self,
        region: &Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        let note = |error: &anyhow::Error| self.gpu.watch().note_fault(error);
        let batch = Batch::start(self, region.clone(), parts, control).inspect_err(note)?;
        Ok(Box::new(move || batch.finish().inspect_err(note)))
    }
}
