//! The cards that a list of devices means.

use super::devices::Devices;
use crate::gpu::{Api, DeviceError, Properties};
use crate::method::{BackendKind, BackendOptions};

pub fn cards(devices: &Devices) -> Result<Vec<BackendOptions>, DeviceError> {
    let Devices { backend, platform, ref list, .. } = *devices;
    let of_opencl = || {
        let mut found = Api::OpenCl.list()?;
        found.retain(|device| platform.is_none() || device.platform == platform);
        // As with one device, a processor serves only if OpenCL is named and has no GPU.
        if backend == BackendKind::Auto || found.iter().any(|device| device.is_gpu) {
            found.retain(|device| device.is_gpu);
        }
        // Of the drivers of one card, the first that can run the most kernels is taken.
        if found.iter().any(|device| device.shortcoming.is_none()) {
            found.retain(|device| device.shortcoming.is_none());
        }
        let all = found.clone();
        found.retain(|device| {
            let drivers = all.iter().filter(|it| it.address == device.address);
            let best = drivers.min_by_key(|it| it.rank());
            device.address.is_none() || best.is_some_and(|it| it.platform == device.platform)
        });
        let none = || DeviceError::missing("there is no OpenCL GPU");
        Some(found).filter(|found| !found.is_empty()).ok_or_else(none)
    };
    let found: Vec<Properties> = match backend {
        BackendKind::Cuda => Api::Cuda.list()?,
        BackendKind::Auto if platform.is_none() => Api::Cuda.list().or_else(|first| {
            of_opencl().map_err(|second| DeviceError::missing(format!("{first}; {second}")))
        })?,
        _ => of_opencl()?,
    };
    let card = |like: &Properties, n| devices.one(like.api.into(), like.platform, Some(n));
    Ok(match list.all {
        true => found.iter().map(|it| card(it, it.index)).collect(),
        false => list.numbers.iter().map(|&number| card(&found[0], number)).collect(),
    })
}
