//! CUDA streams and events.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use cust::sys::CUstream_flags::CU_STREAM_NON_BLOCKING;
use cust::sys::{CUevent, CUfunction, CUstream};

use super::call::call;
use super::context::{Context, Handle};
use super::memory::Allocation;
use crate::gpu::api::interface::{EntryPoint, Memory, Queue, RawArgument, Timer, downcast};
use crate::gpu::api::{LaunchShape, MemoryKind, Result};

pub struct Stream {
    handle: Handle<CUstream>,
    memory: MemoryKind,
    context: Arc<Context>,
}

impl Stream {
    pub fn new(context: Arc<Context>, memory: MemoryKind) -> Result<Stream> {
        let _entered = context.enter()?;
        // SAFETY: the call writes only the handle.
        let handle = Handle(unsafe { call!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING as u32)) }?);
        Ok(Stream { handle, memory, context })
    }

    /// Notes the time at which the card gets here. The context must be entered.
    fn record_time(&self) -> Result<Event> {
        // SAFETY: the call writes only the handle.
        let handle = unsafe { call!(cuEventCreate(_, 0)) }?;
        let event = Event { handle: Handle(handle), context: self.context.clone() };
        // SAFETY: both objects live, in the same context.
        unsafe { call!(cuEventRecord(handle, self.handle.0)) }?;
        Ok(event)
    }
}

fn allocation(memory: &dyn Memory) -> &Allocation {
    downcast(memory)
}

impl Queue for Stream {
    fn allocate_unified(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(match self.memory {
            MemoryKind::Mapped => Allocation::mapped(self.context.clone(), bytes)?,
            MemoryKind::Managed => Allocation::managed(self.context.clone(), bytes, self.handle.0)?,
        }))
    }

    fn launch(
        &self,
        entry_point: &dyn EntryPoint,
        shape: LaunchShape,
        arguments: &[RawArgument],
    ) -> Result<Box<dyn Timer>> {
        let function = downcast::<Handle<CUfunction>>(entry_point).0;
        let address = |argument: &RawArgument| -> *mut c_void {
            match *argument {
                RawArgument::Memory(memory) => &raw const allocation(memory).address as _,
                RawArgument::Value(bytes) => bytes.as_ptr() as _,
            }
        };
        let mut addresses: Vec<_> = arguments.iter().map(address).collect();
        let (values, extra) = (addresses.as_mut_ptr(), ptr::null_mut());
        let LaunchShape { groups, group_size: size } = shape;
        let (_entered, stream) = (self.context.enter()?, self.handle.0);
        let start = self.record_time()?;
        // SAFETY: the kernel's wrapper gives the arguments of its source, which the driver copies
        // before it returns.
        unsafe {
            call!(cuLaunchKernel(function, groups, 1, 1, size, 1, 1, 0, stream, values, extra))
        }?;
        Ok(Box::new([start, self.record_time()?]))
    }

    fn clear(&self, memory: &dyn Memory, bytes: usize) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the caller has checked the range.
        unsafe { call!(cuMemsetD8Async(allocation(memory).address, 0, bytes, self.handle.0)) }
    }

    fn copy(&self, from: &dyn Memory, to: &dyn Memory, bytes: usize) -> Result<()> {
        let (from, to) = (allocation(from).address, allocation(to).address);
        let _entered = self.context.enter()?;
        // SAFETY: the caller has checked the ranges.
        unsafe { call!(cuMemcpyAsync(to, from, bytes, self.handle.0)) }
    }

    fn wait(&self) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: the stream lives.
        unsafe { call!(cuStreamSynchronize(self.handle.0)) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: this is the stream's only owner. Queued work still finishes.
        self.context.release(|| unsafe { call!(cuStreamDestroy_v2(self.handle.0)) });
    }
}

struct Event {
    handle: Handle<CUevent>,
    context: Arc<Context>,
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is the event's only owner.
        self.context.release(|| unsafe { call!(cuEventDestroy_v2(self.handle.0)) });
    }
}

/// The events before and after a launch.
impl Timer for [Event; 2] {
    fn elapsed(&self) -> Result<Duration> {
        let [start, end] = self;
        let _entered = start.context.enter()?;
        // SAFETY: both events live.
        let milliseconds = unsafe { call!(cuEventElapsedTime(_, start.handle.0, end.handle.0)) }?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1000.0).unwrap_or_default())
    }
}
