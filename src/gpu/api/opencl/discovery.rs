//! Finds the devices of every OpenCL platform.

use std::sync::Mutex;

use opencl3::device::{CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{self as codes, ClError};
use opencl3::platform::{Platform, get_platforms};

use super::call::Checked;
use super::requirements;
use super::select::OfferedDevice;
use crate::gpu::api::error::NO_ACCESS;
use crate::gpu::api::fork::StartedIn;
use crate::gpu::api::{Api, DeviceError, Properties, Result};

/// All devices, of which there is at least one.
pub fn offered_devices() -> Result<Vec<OfferedDevice<Device>>> {
    // While one thread starts PoCL, it tells the others that it has no device.
    static DISCOVERY: Mutex<()> = Mutex::new(());
    let _turn = DISCOVERY.lock().unwrap();
    let platforms = match get_platforms() {
        Err(ClError(codes::DLOPEN_RUNTIME_LOAD_FAILED)) => {
            let causes = "the card's OpenCL driver is missing, or on Linux the loader of drivers \
                          (ocl-icd-libopencl1)";
            return Err(DeviceError::missing("no OpenCL library is installed").with_causes(causes));
        }
        Err(ClError(codes::CL_PLATFORM_NOT_FOUND_KHR)) => {
            let error = DeviceError::missing("no OpenCL driver is installed");
            return Err(error.with_causes(NO_ACCESS));
        }
        platforms => platforms.returned_by("clGetPlatformIDs")?,
    };
    static STARTED: StartedIn = StartedIn::new();
    STARTED.this_process()?;
    let mut offered = Vec::new();
    for (number, platform) in platforms.iter().enumerate() {
        // One broken driver must not hide the cards of the others.
        match devices_of(number, platform) {
            Ok(devices) => offered.extend(devices),
            Err(error) => log::warn!("skipping OpenCL platform {number}: {error}"),
        }
    }
    if offered.is_empty() {
        let causes = format!("{NO_ACCESS}, or Mesa's Rusticl lacks RUSTICL_ENABLE");
        return Err(DeviceError::missing("no OpenCL driver reports a device").with_causes(&causes));
    }
    Ok(offered)
}

fn devices_of(number: usize, platform: &Platform) -> Result<Vec<OfferedDevice<Device>>> {
    const HOST_UNIFIED_MEMORY: u32 = 0x1035;
    let platform_name = platform.name().returned_by("clGetPlatformInfo")?;
    let describe = |index, id: Device| -> opencl3::Result<_> {
        let properties = Properties {
            api: Api::OpenCl,
            platform: Some(number),
            index,
            name: id.name()?.trim().into(),
            version: format!("{}, driver {}", id.version()?.trim(), id.driver_version()?),
            is_gpu: id.dev_type()? & CL_DEVICE_TYPE_GPU != 0,
            compute_units: id.max_compute_units()?,
            total_memory: id.global_mem_size()?,
            local_memory: id.local_mem_size()?,
            address: address(&id),
            shortcoming: requirements::shortcoming(&id, &platform_name)?,
            native_shortcoming: requirements::native_shortcoming(&id, &platform_name)?,
        };
        Ok(OfferedDevice {
            id,
            vendor: id.vendor()?,
            is_accelerator: id.dev_type()? & CL_DEVICE_TYPE_ACCELERATOR != 0,
            is_integrated: id.get_data(HOST_UNIFIED_MEMORY).is_ok_and(|it| it.contains(&1)),
            properties,
        })
    };
    let ids = platform.get_devices(CL_DEVICE_TYPE_ALL);
    (ids.returned_by("clGetDeviceIDs")?.into_iter().enumerate())
        .map(|(index, id)| describe(index, Device::new(id)).returned_by("clGetDeviceInfo"))
        .collect()
}

/// The device's place on the PCI bus, by either extension that tells it.
fn address(device: &Device) -> Option<[u32; 4]> {
    const PCI_BUS_INFO_KHR: u32 = 0x410f;
    const TOPOLOGY_AMD: u32 = 0x4037;
    let extensions = device.extensions().ok()?;
    if extensions.contains("cl_khr_pci_bus_info") {
        return bytemuck::try_pod_read_unaligned(&device.get_data(PCI_BUS_INFO_KHR).ok()?).ok();
    }
    if !extensions.contains("cl_amd_device_attribute_query") {
        return None;
    }
    // The first word is 1 for PCI. There is no domain.
    match device.get_data(TOPOLOGY_AMD).ok()?[..] {
        [1, 0, 0, 0, .., bus, device, function] => Some([0, bus, device, function].map(u32::from)),
        _ => None,
    }
}
