//! Opens a card through CUDA or OpenCL, and runs kernels on it. Nothing here is mathematics.
//!
//! A [`Gpu`] is an open card with the kernels of `cuda/` loaded. Work goes to its in-order
//! [`Stream`]s, through the typed wrappers that [`kernel!`] declares. Every resource is an owned
//! value that keeps the card open, and any thread may use it. The two APIs differ only behind the
//! traits of [`interface`], and a [`Watchdog`] times each call through those.

mod buffer;
mod card;
mod choice;
#[cfg(feature = "cuda")]
mod cuda;
mod drivers;
mod error;
mod fork;
mod interface;
mod kernel;
mod opencl;
mod properties;
mod records;
mod stream;
#[cfg(test)]
pub mod testing;
mod watchdog;

pub use buffer::{Buffer, StagedBuffer, UnifiedBuffer};
pub use card::{Gpu, cuda_is_installed, driver_is_loaded};
pub use choice::{Assignment, CardChoice, MemoryKind};
pub use drivers::under_first_working_driver;
pub use error::{DeviceError, DeviceErrorKind, Result};
pub use interface::LaunchShape;
pub(crate) use kernel::kernel;
pub use kernel::{Argument, Kernel};
pub use properties::{Api, Properties};
pub(crate) use records::records;
pub use stream::{Stream, StreamPosition, Timing};
pub use watchdog::{CHECK_INTERVAL, TimeLimit, Watchdog, spawn_for_driver};
