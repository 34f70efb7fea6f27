//! Which card to open.

use std::error::Error;
use std::fmt;
use std::str::FromStr;

#[cfg(feature = "cuda")]
use super::cuda;
use super::{DeviceError, DeviceErrorKind, Gpu, Limit, Properties, Result, Watch, exit, opencl};

/// A way to reach cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// NVIDIA's driver API.
    Cuda,
    /// OpenCL 1.2 or later.
    OpenCl,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Api::Cuda => "cuda",
            Api::OpenCl => "opencl",
        })
    }
}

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
pub struct Choice<D: DeviceFlag = usize> {
    /// The OpenCL platform, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    pub platform: Option<usize>,
    /// The card, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    pub device: Option<D>,
    /// BOINC's `gpu_type`. With it, OpenCL takes `device` as `gpu_opencl_dev_index`: the index
    /// among the GPUs of whichever platform has a card of that vendor there. CUDA ignores it.
    #[arg(skip)]
    pub vendor: Option<String>,
    /// How CUDA allocates the memory that host and card share
    #[arg(long, value_enum, default_value_t)]
    pub memory: MemoryKind,
    /// Sees every call of the driver for the card that is opened. Somebody must look at it.
    #[arg(skip)]
    pub watch: Watch,
}

/// The devices of one API, or why it has none.
pub type Listing = Result<Vec<Properties>>;

impl Api {
    /// Its devices, without opening any.
    pub fn list(self) -> Listing {
        exit::note_driver();
        let list = match self {
            Api::Cuda => cuda::list,
            Api::OpenCl => opencl::list,
        };
        let watch = Watch::default();
        let its_watch = watch.clone();
        watch.run(
            || Limit::Working,
            move || its_watch.call("being listed", list),
        )?
    }
}

impl Gpu {
    /// Opens a device of one API. OpenCL takes a processor if it is named, or if there is no GPU.
    pub fn open(api: Api, choice: &Choice) -> Result<Gpu> {
        Gpu::open_accepting(api, choice, opencl::Accept::AnyDevice)
    }

    fn open_accepting(api: Api, choice: &Choice, accept: opencl::Accept) -> Result<Gpu> {
        exit::note_driver();
        choice.watch.forget_fault();
        choice.watch.call("being opened", || match api {
            Api::Cuda => cuda::open(choice),
            Api::OpenCl => opencl::open(choice, accept),
        })
    }

    /// Opens a real GPU: by CUDA if that works and no platform is named, else by OpenCL.
    pub fn auto(choice: &Choice) -> Result<Gpu> {
        let open = |api| Gpu::open_accepting(api, choice, opencl::Accept::OnlyGpus);
        if choice.platform.is_some() {
            return open(Api::OpenCl);
        }
        open(Api::Cuda).or_else(|first| {
            open(Api::OpenCl).map_err(|second| {
                let kind = match first.kind {
                    DeviceErrorKind::Missing => second.kind,
                    kind => kind,
                };
                DeviceError::new(kind, format!("{first}; {second}"))
            })
        })
    }
}

#[cfg(not(feature = "cuda"))]
mod cuda {
    use super::{Choice, DeviceError, Gpu, Listing, Result};

    const ABSENT: &str = "this build has no CUDA support (the cargo feature `cuda` adds it)";

    pub fn list() -> Listing {
        Err(DeviceError::missing(ABSENT))
    }

    pub fn open(_: &Choice) -> Result<Gpu> {
        Err(DeviceError::missing(ABSENT))
    }
}
