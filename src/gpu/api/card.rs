//! Lists and opens the cards of either API.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(feature = "cuda")]
use super::cuda;
use super::error::RELEASE_FAILED;
use super::interface::Device;
use super::opencl::{self, Accept};
use super::watchdog::Watched;
use super::{Api, CardChoice, DeviceError, DeviceErrorKind, Properties, Result, Watchdog};
use crate::os::keeping_signal_handlers;

static DRIVER_IS_LOADED: AtomicBool = AtomicBool::new(false);

/// Whether a driver has been used. Its exit handlers may then wait for a card for ever.
pub fn driver_is_loaded() -> bool {
    DRIVER_IS_LOADED.load(Ordering::Relaxed)
}

/// Whether this build has CUDA, and this machine NVIDIA's driver.
pub fn cuda_is_installed() -> bool {
    cuda::driver().is_ok()
}

impl Api {
    /// Its devices, without opening any.
    pub fn list(self) -> Result<Vec<Properties>> {
        DRIVER_IS_LOADED.store(true, Ordering::Relaxed);
        let list = match self {
            Api::Cuda => cuda::list,
            Api::OpenCl => || keeping_signal_handlers(opencl::list),
        };
        let watchdog = Watchdog::default();
        let its_watchdog = watchdog.clone();
        watchdog.run(move || its_watchdog.call("being listed", list))?
    }
}

/// An open card. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(super) device: Arc<Watched<dyn Device>>,
    /// The card under this driver, and then under those that have not been tried.
    drivers: Arc<[Properties]>,
}

impl Gpu {
    pub(super) fn new(device: Box<dyn Device>, drivers: &[Properties], choice: &CardChoice) -> Gpu {
        RELEASE_FAILED.store(false, Ordering::Relaxed);
        Gpu { device: Arc::new(choice.watchdog.own(device)), drivers: drivers.into() }
    }

    /// Opens a device of one API. OpenCL takes a processor if it is named, or if there is no GPU.
    pub fn open(api: Api, choice: &CardChoice) -> Result<Gpu> {
        choice.watchdog.forget_fault();
        Gpu::open_accepting(api, choice, Accept::AnyDevice)
    }

    /// Opens a device that has been listed, with the other settings of `choice`. A fault that the
    /// watchdog has seen stays on record, since this may be the same card under another driver.
    pub fn open_listed(device: &Properties, choice: &CardChoice) -> Result<Gpu> {
        let Properties { api, platform, index, .. } = *device;
        let choice = CardChoice { platform, device: Some(index), assigned: None, ..choice.clone() };
        Gpu::open_accepting(api, &choice, Accept::AnyDevice)
    }

    fn open_accepting(api: Api, choice: &CardChoice, accept: Accept) -> Result<Gpu> {
        DRIVER_IS_LOADED.store(true, Ordering::Relaxed);
        choice.watchdog.call("being opened", || match api {
            Api::Cuda => cuda::open(choice),
            Api::OpenCl => keeping_signal_handlers(|| opencl::open(choice, accept, opencl::SOURCE)),
        })
    }

    /// Opens a real GPU: by CUDA if that works and no platform is named, else by OpenCL.
    pub fn auto(choice: &CardChoice) -> Result<Gpu> {
        let open = |api| {
            choice.watchdog.forget_fault();
            Gpu::open_accepting(api, choice, Accept::OnlyGpus)
        };
        if choice.platform.is_some() {
            return open(Api::OpenCl);
        }
        open(Api::Cuda).or_else(|first| {
            open(Api::OpenCl).map_err(|second| {
                let telling = if first.kind == DeviceErrorKind::Missing { &second } else { &first };
                DeviceError::new(telling.kind, format!("{first}; {second}"))
            })
        })
    }

    /// What the card is and has. It displays as one line that names the card.
    pub fn properties(&self) -> &Properties {
        &self.drivers[0]
    }

    /// The same card under the drivers that may be tried if this one fails its tests.
    pub fn further_drivers(&self) -> &[Properties] {
        &self.drivers[1..]
    }

    /// The bytes of device memory now free, if the driver tells.
    pub fn free_memory(&self) -> Result<Option<u64>> {
        self.device.call("counting its free memory", |it| it.free_memory())
    }

    pub(super) fn is(&self, other: &Gpu) -> bool {
        Arc::ptr_eq(&self.device, &other.device)
    }

    /// What times the calls of its driver.
    pub fn watchdog(&self) -> &Watchdog {
        &self.device.watchdog
    }
}

#[cfg(not(feature = "cuda"))]
mod cuda {
    use super::{CardChoice, DeviceError, Gpu, Properties, Result};

    const ABSENT: &str = "this build has no CUDA support (the cargo feature `cuda` adds it)";

    pub fn driver() -> Result<()> {
        Err(DeviceError::missing(ABSENT))
    }

    pub fn list() -> Result<Vec<Properties>> {
        Err(DeviceError::missing(ABSENT))
    }

    pub fn open(_: &CardChoice) -> Result<Gpu> {
        Err(DeviceError::missing(ABSENT))
    }
}
