//! CUDA's three allocators.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

use cust::sys::CUmemAttach_flags::{CU_MEM_ATTACH_HOST, CU_MEM_ATTACH_SINGLE};
use cust::sys::{CU_MEMHOSTALLOC_DEVICEMAP, CUdeviceptr, CUstream};

use super::call::call;
use super::context::{Context, Handle};
use crate::gpu::api::DeviceErrorKind::{Busy, Unsuitable};
use crate::gpu::api::interface::Memory;
use crate::gpu::api::{DeviceError, Result};

/// The most managed memory at one time.
const MANAGED_LIMIT: usize = 512 << 20;

pub struct Allocation {
    pub address: CUdeviceptr,
    kind: Kind,
    context: Arc<Context>,
}

enum Kind {
    Device,
    Mapped { host: Handle<*mut c_void> },
    Managed { bytes: usize },
}

impl Allocation {
    pub fn on_device(context: Arc<Context>, bytes: usize) -> Result<Allocation> {
        let _entered = context.enter()?;
        // SAFETY: the call writes only the address.
        let address = unsafe { call!(cuMemAlloc_v2(_, bytes)) }?;
        Ok(Allocation { address, kind: Kind::Device, context })
    }

    pub fn mapped(context: Arc<Context>, bytes: usize) -> Result<Allocation> {
        let _entered = context.enter()?;
        // SAFETY: the call writes only the address.
        let host = Handle(unsafe { call!(cuMemHostAlloc(_, bytes, CU_MEMHOSTALLOC_DEVICEMAP)) }?);
        let mut mapped = Allocation { address: 0, kind: Kind::Mapped { host }, context };
        // SAFETY: `host` is mapped memory of this context.
        mapped.address = unsafe { call!(cuMemHostGetDevicePointer_v2(_, host.0, 0)) }?;
        Ok(mapped)
    }

    /// The driver grants more managed memory than the card has, and a card that then runs out can
    /// hang. Memory granted but not yet touched still counts as free, so all of ours must fit.
    pub fn managed(context: Arc<Context>, bytes: usize, stream: CUstream) -> Result<Allocation> {
        let _entered = context.enter()?;
        let mut granted = context.managed_bytes.lock().unwrap();
        let (total, free) = (granted.saturating_add(bytes), context.free_memory()?);
        let refuse = |kind, why| {
            Err(DeviceError::new(kind, format!("refusing {total} bytes of managed memory: {why}")))
        };
        if total > MANAGED_LIMIT {
            return refuse(Unsuitable, format!("the limit is {MANAGED_LIMIT}"));
        } else if total > free {
            return refuse(Busy, format!("the card has {free} free"));
        }
        // SAFETY: the call writes only the address.
        let address = unsafe { call!(cuMemAllocManaged(_, bytes, CU_MEM_ATTACH_HOST as u32)) }?;
        *granted = total;
        drop(granted);
        let managed = Allocation { address, kind: Kind::Managed { bytes }, context };
        // Cards before Pascal forbid the host to touch managed memory while any kernel runs,
        // unless the memory is attached to another stream.
        // SAFETY: the stream lives, and the address starts a managed allocation.
        unsafe { call!(cuStreamAttachMemAsync(stream, address, 0, CU_MEM_ATTACH_SINGLE as u32)) }?;
        Ok(managed)
    }
}

impl Memory for Allocation {
    fn host_address(&self) -> Option<NonNull<u8>> {
        match self.kind {
            Kind::Device => None,
            Kind::Mapped { host } => NonNull::new(host.0.cast()),
            Kind::Managed { .. } => NonNull::new(self.address as *mut u8),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: this is the allocation's only owner, and the driver finishes queued work first.
        self.context.release(|| unsafe {
            match self.kind {
                Kind::Mapped { host } => call!(cuMemFreeHost(host.0)),
                Kind::Device | Kind::Managed { .. } => call!(cuMemFree_v2(self.address)),
            }
        });
        if let Kind::Managed { bytes } = self.kind {
            *self.context.managed_bytes.lock().unwrap() -= bytes;
        }
    }
}
