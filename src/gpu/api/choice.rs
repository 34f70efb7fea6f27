//! Which card to open.

use std::error::Error;
use std::str::FromStr;

use super::watchdog::Watchdog;

/// How CUDA allocates unified memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MemoryKind {
    /// Pinned host memory, which the card reaches over the bus
    #[default]
    Mapped,
    /// CUDA managed memory, which the driver moves on demand
    Managed,
}

/// What `--device` can hold: the number of a card, or for some commands a list.
pub trait DeviceFlag:
    FromStr<Err: Into<Box<dyn Error + Send + Sync>>> + Clone + Send + Sync + 'static
{
    /// False if it names only the processor.
    fn names_a_card(&self) -> bool;
}

impl DeviceFlag for usize {
    fn names_a_card(&self) -> bool {
        true
    }
}

/// What the user, or BOINC, says about the card. The default takes the first GPU.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct CardChoice<D: DeviceFlag = usize> {
    /// The OpenCL platform, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    pub platform: Option<usize>,
    /// The card, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    pub device: Option<D>,
    /// BOINC's `gpu_type`. With it, OpenCL takes `device` as `gpu_opencl_dev_index`, and counts
    /// devices as the client does. CUDA ignores it.
    #[arg(skip)]
    pub vendor: Option<String>,
    /// How CUDA allocates the memory that host and card share
    #[arg(long, value_enum, default_value_t)]
    pub memory: MemoryKind,
    /// Times every call of the driver for the card that is opened. Another thread must check it.
    #[arg(skip)]
    pub watchdog: Watchdog,
}
