//! Which device, and how many threads: the flags, weighed against what the client granted.

use boinc_rs::InitData;
use getdecics::gpu::{Assignment, cuda_is_installed};
use getdecics::method::BackendOptions;
use getdecics::{BackendKind, DeviceError, Threads};
use log::warn;

/// BOINC's `gpu_type` for the cards that CUDA can drive.
const NVIDIA: &str = "NVIDIA";

/// The number of host threads: those asked for, up to the whole CPUs granted.
pub fn threads(init_data: Option<&InitData>, asked: Option<Threads>) -> usize {
    let cpus = init_data.and_then(|data| data.cpus);
    let granted = cpus.map(|cpus| Threads::new((cpus as usize).max(1)).unwrap_or_default().get());
    match (asked.map(Threads::get), granted) {
        (Some(asked), Some(granted)) if asked > granted => {
            warn!("--nthreads {asked} is more than the client grants; raise avg_ncpus to allow it");
            granted
        }
        (asked, granted) => asked.or(granted).unwrap_or(1),
    }
}

/// The options that open the device granted. Under a client `auto` becomes a named back end, and
/// those never fall back.
pub fn backend(
    init_data: Option<&InitData>,
    mut options: BackendOptions,
) -> Result<BackendOptions, DeviceError> {
    let Some(init_data) = init_data else {
        return Ok(options);
    };
    let gpu = init_data.gpu.as_ref();
    let vendor = gpu.map(|gpu| gpu.vendor.clone()).filter(|name| !name.is_empty());
    let may_be_nvidia = vendor.as_ref().is_none_or(|name| name == NVIDIA);
    if options.backend == BackendKind::Auto {
        // `--device` is how a client assigns a card to an app version that declares no API version.
        let has_card = gpu.is_some() || options.card.device.is_some();
        options.backend = if !has_card {
            BackendKind::Cpu
        } else if may_be_nvidia && cuda_is_installed() {
            BackendKind::Cuda
        } else {
            BackendKind::Opencl
        };
    }
    let Some(gpu) = gpu else {
        return Ok(options);
    };
    let unreachable_by = |api| {
        let card = format!("a card of type {} that {api} cannot reach", gpu.vendor);
        DeviceError::missing(format!("the client assigned {card}"))
    };
    let (api, index) = match options.backend {
        BackendKind::Cuda if may_be_nvidia => ("CUDA", gpu.device_number),
        BackendKind::Cuda => return Err(unreachable_by("CUDA")),
        BackendKind::Opencl => ("OpenCL", gpu.opencl_index),
        _ => {
            warn!("the client assigned a card, which this --backend leaves idle");
            return Ok(options);
        }
    };
    // Taking the first card instead could put two tasks on it.
    let index = index.or(options.card.device).ok_or_else(|| unreachable_by(api))?;
    let number = gpu.device_number.or(options.card.device);
    options.card.device = Some(index);
    options.card.assigned =
        vendor.map(|gpu_type| Assignment { gpu_type, number, opencl_index: gpu.opencl_index });
    Ok(options)
}
