//! The native search on a graphics card, for CUDA and OpenCL alike.
//!
//! The host lists the families of a batch. The card covers them, cuts their sheets into *chunks* of
//! about equal cost, sieves those, and computes the discriminants of the survivors' decics. The
//! host then finds the witnesses among the survivors. `batch.rs` takes one batch through all this.
//! In a search by discriminant the index test takes the place of the sieve and of the discriminants.

mod backend;
mod bands;
mod batch;
mod buffers;
mod capacity;
mod input;
mod kernels;
mod launch_size;
mod masks;
mod pool;
mod records;
mod slices;
mod witnesses;

use std::ops::Range;

use anyhow::Result;
use martinet::native::{Backend, Pending, Region, Tuning};
use martinet::{Control, Device};

pub use self::backend::GpuBackend;
use self::backend::STREAMS;
use self::batch::RunningBatch;

impl Device for GpuBackend {
    fn describe(&self) -> String {
        self.gpu.properties().to_string()
    }

    fn most_threads(&self) -> usize {
        self.threads
    }

    /// A thread that holds a stream must never wait for another, so the threads divide them.
    fn batches_per_thread(&self) -> usize {
        (STREAMS / self.threads).max(1)
    }
}

impl Backend for GpuBackend {
    fn batch_cost(&self) -> f64 {
        self.pass_sizer.cost_limit()
    }

    fn tuning(&self) -> Tuning {
        Tuning::CARD
    }

    fn start<'a>(
        &'a self,
        region: &Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        let note = |error: &anyhow::Error| self.gpu.watchdog().note_fault(error);
        let batch = RunningBatch::start(self, region.clone(), parts, control).inspect_err(note)?;
        Ok(Box::new(move || batch.finish().inspect_err(note)))
    }
}
