//! What all the batches on one card share.

use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::buffers::StreamBuffers;
use super::capacity::Capacity;
use super::input::PassInput;
use super::kernels::Kernels;
use super::launch_size::LaunchSizer;
use super::masks::{make_masks, mask_words};
use super::pool::StreamPool;
use crate::gpu::api::{Buffer, DeviceError, Gpu};
use crate::gpu::common::{PassSizer, RecheckTime};

/// The streams, each with its buffers. Covers have too few threads to fill a card, so with only two
/// streams it would idle between one sieve and the next. One or two host threads keep several
/// streams busy each. More threads share them, and test survivors while they wait.
pub const STREAMS: usize = 4;

/// The cost of the first batch, in microseconds of one core.
const LEAST_COST: f64 = 4e3;

/// A card as a back end for native units.
pub struct GpuBackend {
    pub(super) gpu: Gpu,
    pub(super) kernels: Kernels,
    pub(super) capacity: Capacity,
    pub(super) threads: usize,
    pub(super) streams: StreamPool,
    pub(super) pass_sizer: PassSizer,
    pub(super) launch_sizer: LaunchSizer,
    pub(super) recheck_time: RecheckTime,
    masks: Mutex<Option<Arc<Buffer<u64>>>>,
    /// Inputs of past passes, whose memory serves again.
    pub(super) spare_inputs: Mutex<Vec<PassInput>>,
}

impl GpuBackend {
    /// Serves `threads` host threads. `most` caps the entries of each buffer.
    pub fn new(gpu: Gpu, threads: usize, most: usize) -> Result<Self> {
        if let Some(shortcoming) = &gpu.properties().native_shortcoming {
            return Err(DeviceError::unsuitable(gpu.properties(), shortcoming).into());
        }
        let capacity = Capacity::shared_by(STREAMS, most);
        let kernels = Kernels::load(&gpu)?;
        let idle = (0..STREAMS).map(|_| StreamBuffers::new(&gpu, capacity));
        Ok(Self {
            capacity,
            threads,
            streams: StreamPool::new(idle.collect::<Result<_, _>>()?),
            pass_sizer: PassSizer::new(LEAST_COST),
            launch_sizer: LaunchSizer::new(kernels.sieve_shape().groups),
            kernels,
            recheck_time: RecheckTime::new(),
            masks: Mutex::default(),
            spare_inputs: Mutex::default(),
            gpu,
        })
    }

    /// The tables of masks, which are made for the first pass that needs them.
    pub(super) fn masks(&self, needs_wide: bool) -> Result<Arc<Buffer<u64>>> {
        let mut masks = self.masks.lock().unwrap();
        let made = match masks.take().filter(|made| made.len() >= mask_words(needs_wide)) {
            Some(made) => made,
            None => Arc::new(make_masks(&self.gpu, &self.kernels, needs_wide)?),
        };
        Ok(masks.insert(made).clone())
    }

    pub(super) fn empty_input(&self) -> PassInput {
        let mut input = self.spare_inputs.lock().unwrap().pop().unwrap_or_default();
        input.clear();
        input
    }
}
