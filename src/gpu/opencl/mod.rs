//! Finding and opening devices through OpenCL, whose library is loaded at run time.

mod causes;
mod needs;
mod owned;
mod queue;
mod select;

use std::sync::{Arc, Mutex};

use opencl3::context::Context;
use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device as ClDevice,
};
use opencl3::error_codes::{self as codes, ClError};
use opencl3::kernel::Kernel;
use opencl3::platform::{Platform, get_platforms};
use opencl3::program::Program;

use super::device::{Device, EntryPoint, Memory, Queue};
use super::error::NO_ACCESS;
use super::{Api, Choice, DeviceError, Gpu, KernelProperties, Listing, Properties, Result};
use owned::{Owned, Release};
pub use select::Accept;
use select::{Candidate, select};

pub const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.cl"));

/// Turns OpenCL's results into ours.
trait Checked<T> {
    /// `function` is the name of the call that gave this result.
    fn of(self, function: &str) -> Result<T>;
}

impl<T, E: Into<ClError>> Checked<T> for std::result::Result<T, E> {
    fn of(self, function: &str) -> Result<T> {
        self.map_err(|error| {
            let ClError(code) = error.into();
            let (kind, causes) = causes::explain(function, code);
            let name = codes::error_text(code);
            DeviceError::new(kind, format!("{function} returned {name} ({code})"))
                .with_causes(causes)
        })
    }
}

pub fn list() -> Listing {
    Ok(candidates()?.into_iter().map(|it| it.properties).collect())
}

pub fn open(choice: &Choice, accept: Accept) -> Result<Gpu> {
    open_with_source(choice, accept, SOURCE)
}

pub fn open_with_source(choice: &Choice, accept: Accept, source: &str) -> Result<Gpu> {
    let candidates = candidates()?;
    let open = |Candidate { id, properties, .. }: &Candidate<ClDevice>| {
        let sides = id.max_work_item_sizes().of("clGetDeviceInfo")?;
        let context = Context::from_device(id).of("clCreateContext")?.owned();
        let card = Card {
            program: build(&context, source)?,
            context: Arc::new(context),
            properties: properties.clone(),
            longest_group: sides.first().copied().unwrap_or(1),
        };
        Ok(Gpu::new(card, &choice.watch))
    };
    let drivers = select(&candidates, choice, accept)?;
    let (last, others) = drivers.split_last().expect("a selection is not empty");
    for driver in others {
        match open(driver) {
            Err(error) => log::warn!("{}: {error}; trying its next driver", driver.properties),
            opened => return opened,
        }
    }
    open(last)
}

/// All devices, of which there is at least one.
fn candidates() -> Result<Vec<Candidate<ClDevice>>> {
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
        platforms => platforms.of("clGetPlatformIDs")?,
    };
    let mut candidates = Vec::new();
    for (number, platform) in platforms.iter().enumerate() {
        // One broken driver must not hide the cards of the others.
        match devices_of(number, platform) {
            Ok(devices) => candidates.extend(devices),
            Err(error) => log::warn!("skipping OpenCL platform {number}: {error}"),
        }
    }
    if candidates.is_empty() {
        let causes = format!("{NO_ACCESS}, or Mesa's Rusticl lacks RUSTICL_ENABLE");
        return Err(DeviceError::missing("no OpenCL driver reports a device").with_causes(&causes));
    }
    Ok(candidates)
}

fn devices_of(number: usize, platform: &Platform) -> Result<Vec<Candidate<ClDevice>>> {
    let platform_name = platform.name().of("clGetPlatformInfo")?;
    let describe = |index, id: ClDevice| -> opencl3::Result<_> {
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
            shortcoming: needs::shortcoming(&id, &platform_name)?,
        };
        Ok(Candidate {
            id,
            vendor: id.vendor()?,
            is_accelerator: id.dev_type()? & CL_DEVICE_TYPE_ACCELERATOR != 0,
            properties,
        })
    };
    let ids = platform.get_devices(CL_DEVICE_TYPE_ALL);
    (ids.of("clGetDeviceIDs")?.into_iter().enumerate())
        .map(|(index, id)| describe(index, ClDevice::new(id)).of("clGetDeviceInfo"))
        .collect()
}

/// The device's place on the PCI bus, by either extension that tells it.
fn address(device: &ClDevice) -> Option<[u32; 4]> {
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

fn build(context: &Context, source: &str) -> Result<Owned<Program>> {
    let mut program = Program::create_from_source(context, source)
        .of("clCreateProgramWithSource")?
        .owned();
    // Without -w some compilers count their warnings on standard error.
    let built = program.build(context.devices(), "-cl-std=CL1.2 -w");
    if let Err(mut error) = built.of("clBuildProgram") {
        let log = program.get_build_log(context.default_device());
        error.message += &match log.as_deref().map(str::trim) {
            Ok("") | Err(_) => ". The compiler left no log".into(),
            Ok(log) => format!(". The compiler's log:\n{log}"),
        };
        return Err(error);
    }
    // The compiler has freed much memory that the search has no use for.
    crate::system::release_free_heap();
    Ok(program)
}

struct Card {
    program: Owned<Program>,
    context: Arc<Owned<Context>>,
    properties: Properties,
    /// The limit on a group's first dimension, which may be below that on its size.
    longest_group: usize,
}

/// A kernel holds its arguments from their setting until the launch, so threads take turns.
impl EntryPoint for Mutex<Owned<Kernel>> {}

impl Device for Card {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_memory(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    fn entry_point(&self, name: &str) -> Result<(Box<dyn EntryPoint>, KernelProperties)> {
        let kernel = Kernel::create(&self.program, name).of("clCreateKernel");
        let kernel = kernel?.owned();
        let device = self.context.default_device();
        let describe = || -> opencl3::Result<_> {
            Ok(KernelProperties {
                max_group_size: kernel.get_work_group_size(device)?.min(self.longest_group) as u32,
                group_size_multiple: kernel.get_work_group_size_multiple(device)? as u32,
                registers: None,
                local_memory: kernel.get_local_mem_size(device)?,
                private_memory: kernel.get_private_mem_size(device)?,
            })
        };
        let properties = describe().of("clGetKernelWorkGroupInfo")?;
        Ok((Box::new(Mutex::new(kernel)), properties))
    }

    fn queue(&self, timed: bool) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::InOrderQueue::new(&self.context, timed)?))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let allocation = queue::Allocation::on_device(&self.context, bytes)?;
        Ok(Box::new(allocation))
    }
}
