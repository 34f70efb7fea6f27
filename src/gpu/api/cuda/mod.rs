//! Finding and opening cards through CUDA.
#![allow(unsafe_code)]

mod call;
mod causes;
mod context;
mod memory;
mod queue;

use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use cust::sys::CUdevice_attribute::{self, *};
use cust::sys::CUfunction_attribute::*;
use cust::sys::{CUdevice, CUfunction};

use self::call::call;
pub use self::call::driver;
use self::context::{Context, Handle};
use super::DeviceErrorKind::{Busy, Unsuitable};
use super::error::NO_ACCESS;
use super::fork::StartedIn;
use super::interface::{Device, EntryPoint, KernelProperties, Memory, Queue};
use super::{Api, CardChoice, DeviceError, Gpu, MemoryKind, Properties, Result};

pub fn list() -> Result<Vec<Properties>> {
    (0..device_count()?).map(|index| Ok(describe(index)?.1)).collect()
}

/// Opens the card that is named, or else the first that is neither taken nor too old.
pub fn open(choice: &CardChoice) -> Result<Gpu> {
    let count = device_count()?;
    if let Some(index) = choice.device.filter(|&index| index >= count) {
        let last = count - 1;
        let problem = format!("there is no CUDA device {index}: the last one is {last}");
        return Err(DeviceError::missing(problem));
    }
    let open = |index| {
        let (device, properties) = describe(index)?;
        if let Some(shortcoming) = &properties.shortcoming {
            return Err(DeviceError::unsuitable(&properties, shortcoming));
        }
        let warp_size = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE)?;
        let card = Card { context: Context::of(device)?, memory: choice.memory, warp_size };
        Ok(Gpu::new(Box::new(card), &[properties], choice))
    };
    open(choice.device.unwrap_or(0)).or_else(|error| {
        let goes_on = choice.device.is_none() && matches!(error.kind, Busy | Unsuitable);
        (1..count).filter(|_| goes_on).find_map(|index| open(index).ok()).ok_or(error)
    })
}

/// Starts the driver, and returns a positive count.
fn device_count() -> Result<usize> {
    static STARTED: StartedIn = StartedIn::new();
    driver()?;
    STARTED.this_process()?;
    // SAFETY: the calls write only the count.
    match unsafe { call!(cuInit(0)).and_then(|()| call!(cuDeviceGetCount(_))) }? {
        count @ 1.. => Ok(count as usize),
        _ => Err(DeviceError::missing("the CUDA driver reports no device").with_causes(NO_ACCESS)),
    }
}

fn attribute(device: CUdevice, which: CUdevice_attribute) -> Result<u32> {
    // SAFETY: the call writes only the number.
    Ok(unsafe { call!(cuDeviceGetAttribute(_, which, device)) }? as u32)
}

fn describe(index: usize) -> Result<(CUdevice, Properties)> {
    let mut name = [0u8; 256];
    // SAFETY: the calls write only to local variables, and the name's last byte stays zero.
    let (device, total_memory, driver): (_, usize, c_int) = unsafe {
        let device = call!(cuDeviceGet(_, index as c_int))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        (device, call!(cuDeviceTotalMem_v2(_, device))?, call!(cuDriverGetVersion(_))?)
    };
    let get = |which| attribute(device, which);
    let major = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let cuda = format!("{}.{}", driver / 1000, driver % 1000 / 10);
    let properties = Properties {
        api: Api::Cuda,
        platform: None,
        index,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
        version: format!("compute capability {major}.{minor}, driver for CUDA {cuda}"),
        is_gpu: true,
        compute_units: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        total_memory: total_memory as u64,
        local_memory: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?.into(),
        address: None,
        native_shortcoming: None,
        shortcoming: (major < 5)
            .then(|| "its compute capability is below 5.0. Try --backend opencl".into()),
    };
    Ok((device, properties))
}

struct Card {
    context: Arc<Context>,
    memory: MemoryKind,
    warp_size: u32,
}

impl EntryPoint for Handle<CUfunction> {}

impl Device for Card {
    fn free_memory(&self) -> Result<Option<u64>> {
        Ok(Some(self.context.free_memory()? as u64))
    }

    fn entry_point(&self, name: &str) -> Result<(Box<dyn EntryPoint>, KernelProperties)> {
        let _entered = self.context.enter()?;
        let name = CString::new(name).expect("a kernel's name is an identifier");
        let module = self.context.module.0;
        // SAFETY: the module lives, and the name ends in a zero.
        let function = unsafe { call!(cuModuleGetFunction(_, module, name.as_ptr())) }?;
        // SAFETY: the call writes only the number.
        let get =
            |which| unsafe { call!(cuFuncGetAttribute(_, which, function)) }.map(|n| n as u32);
        let properties = KernelProperties {
            max_group_size: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            group_size_multiple: self.warp_size,
            registers: Some(get(CU_FUNC_ATTRIBUTE_NUM_REGS)?),
            local_memory: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?.into(),
            private_memory: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?.into(),
        };
        Ok((Box::new(Handle(function)), properties))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::Stream::new(self.context.clone(), self.memory)?))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(memory::Allocation::on_device(self.context.clone(), bytes)?))
    }
}
