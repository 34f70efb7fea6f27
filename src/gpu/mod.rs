//! Graphics cards, through CUDA or OpenCL.
//!
//! A [`Gpu`] is an open card with the kernels of `cuda/` loaded. Work goes to its in-order
//! [`Stream`]s, through the typed wrappers that [`kernel!`] declares. Every resource is an owned
//! value that keeps the card open, and any thread may use it. The two APIs differ only behind the
//! traits of [`device`], and each call through those is under a [`Watch`].

mod allowance;
mod buffer;
mod choice;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
pub mod discriminant;
mod error;
mod exit;
pub mod footprint;
mod kernel;
mod ledger;
pub mod multiply_add;
mod native;
mod opencl;
mod pace;
mod records;
mod search;
mod staged;
mod stream;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod watch;

use std::sync::Arc;

pub use buffer::{Buffer, UnifiedBuffer};
pub use choice::{Api, Choice, DeviceFlag, Listing};
pub use device::{KernelProperties, Properties};
pub use error::{DeviceError, DeviceErrorKind, Result};
pub use exit::limit_exit;
pub(crate) use kernel::kernel;
pub use kernel::{Argument, ByValue, Kernel, Shape};
pub use native::NativeSearch;
pub use search::GpuSearch;
pub use stream::{Mark, Stream, Timing};
#[cfg(feature = "boinc")]
pub use watch::spawn_for_driver;
pub use watch::{LOOK_INTERVAL, Limit, Watch};

use device::Device;
use ledger::Ledger;
use watch::Watched;

/// An open card. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    device: Arc<Watched<dyn Device>>,
    ledger: Arc<Ledger>,
}

impl Gpu {
    fn new(device: impl Device + 'static, watch: &Watch) -> Gpu {
        Gpu {
            device: Arc::new(watch.own(Box::new(device))),
            ledger: Arc::default(),
        }
    }

    /// What the card is and has. It displays as one line that names the card.
    pub fn properties(&self) -> &Properties {
        self.device.properties()
    }

    /// The bytes of device memory now free, if the driver tells.
    pub fn free_memory(&self) -> Result<Option<u64>> {
        self.device
            .call("counting its free memory", |it| it.free_memory())
    }

    /// The calls of its driver that are under way.
    pub fn watch(&self) -> &Watch {
        self.device.watch()
    }
}
