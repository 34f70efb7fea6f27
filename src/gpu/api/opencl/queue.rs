//! OpenCL's queues and buffers.
//!
//! OpenCL 1.2 lets no kernel run on memory that the host has mapped. So unified memory is a buffer
//! on the card with a copy in pinned host memory, and the ranges that the host touches are copied.
#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::{self, NonNull, null, null_mut};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use opencl3::command_queue::{self as cl, CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::error_codes::{CL_PROFILING_INFO_NOT_AVAILABLE, ClError};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{
    Buffer, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem,
};
use opencl3::types::{CL_NON_BLOCKING, cl_event, cl_int, cl_mem};

use super::call::Checked;
use super::owned::{Owned, Release};
use crate::gpu::api::error::{Result, report_release};
use crate::gpu::api::interface::{
    EntryPoint, HostTransfer, LaunchShape, Memory, Queue, RawArgument, Side, Timer, downcast,
};

pub struct Allocation {
    buffer: Owned<Buffer<u8>>,
    host_copy: Option<Pinned>,
}

/// Host memory that the driver copies to and from without blocking.
struct Pinned {
    buffer: Owned<Buffer<u8>>,
    address: NonNull<u8>,
    queue: Arc<Owned<CommandQueue>>,
}

// SAFETY: the mapping is not tied to a thread, and `UnifiedBuffer` orders all access to it.
unsafe impl Send for Pinned {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pinned {}

fn create_buffer(context: &Context, flags: u64, bytes: usize) -> Result<Owned<Buffer<u8>>> {
    // SAFETY: no host pointer is passed.
    let buffer = unsafe { Buffer::create(context, CL_MEM_READ_WRITE | flags, bytes, null_mut()) };
    Ok(buffer.returned_by("clCreateBuffer")?.owned())
}

impl Allocation {
    pub fn on_device(context: &Context, bytes: usize) -> Result<Allocation> {
        Ok(Allocation { buffer: create_buffer(context, 0, bytes)?, host_copy: None })
    }
}

impl Memory for Allocation {
    fn host_address(&self) -> Option<NonNull<u8>> {
        self.host_copy.as_ref().map(|host_copy| host_copy.address)
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let (buffer, address) = (self.buffer.get(), self.address.as_ptr().cast());
        // SAFETY: this is the buffer's mapping, which nothing uses any more.
        let event = unsafe { self.queue.enqueue_unmap_mem_object(buffer, address, &[]) };
        let event = event.returned_by("clEnqueueUnmapMemObject");
        report_release(event.and_then(|event| sleep_until(&self.queue, &event.owned())));
    }
}

fn handle(memory: &dyn Memory) -> cl_mem {
    downcast::<Allocation>(memory).buffer.get()
}

/// Waits by polling, because NVIDIA's blocking calls spin. Pauses grow with the time waited, so
/// that a short launch is noticed within 0.1 ms and a long one costs few polls.
fn sleep_until(queue: &CommandQueue, event: &Event) -> Result<()> {
    const SHORTEST: Duration = Duration::from_micros(40);
    const LONGEST: Duration = Duration::from_millis(1);
    queue.flush().returned_by("clFlush")?;
    let start = Instant::now();
    loop {
        match event.command_execution_status().returned_by("clGetEventInfo")?.0 {
            // It returns at once, and unlike a query it promises that the results are visible.
            CL_COMPLETE => return event.wait().returned_by("clWaitForEvents"),
            code @ ..0 => return Err(code).returned_by("a queued command"),
            _ => thread::sleep((start.elapsed() / 16).clamp(SHORTEST, LONGEST)),
        }
    }
}

/// What a call that queues a command returns.
type Queued = std::result::Result<cl_event, cl_int>;

pub struct InOrderQueue {
    /// The commands that nobody has waited for yet.
    pending: Mutex<Vec<Arc<Owned<Event>>>>,
    queue: Arc<Owned<CommandQueue>>,
    context: Arc<Owned<Context>>,
}

impl InOrderQueue {
    pub fn new(context: &Arc<Owned<Context>>) -> Result<InOrderQueue> {
        let queue = CommandQueue::create_default(context, CL_QUEUE_PROFILING_ENABLE);
        Ok(InOrderQueue {
            pending: Mutex::default(),
            queue: Arc::new(queue.returned_by("clCreateCommandQueue")?.owned()),
            context: Arc::clone(context),
        })
    }

    /// Checks the queueing of a command, and keeps its event for [`Queue::wait`].
    fn queued(&self, function: &str, result: Queued) -> Result<Arc<Owned<Event>>> {
        let event = Arc::new(Event::new(result.returned_by(function)?).owned());
        self.pending.lock().unwrap().push(Arc::clone(&event));
        Ok(event)
    }
}

impl Queue for InOrderQueue {
    fn allocate_unified(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let on_card = create_buffer(&self.context, 0, bytes)?;
        let buffer = create_buffer(&self.context, CL_MEM_ALLOC_HOST_PTR, bytes)?;
        let mut address = null_mut();
        // SAFETY: the range is the whole buffer, and the host waits before it uses the address.
        let result = unsafe {
            cl::enqueue_map_buffer(
                self.queue.get(),
                buffer.get(),
                CL_NON_BLOCKING,
                CL_MAP_READ | CL_MAP_WRITE,
                0,
                bytes,
                &mut address,
                0,
                null(),
            )
        };
        self.queued("clEnqueueMapBuffer", result)?;
        let address = NonNull::new(address.cast()).expect("a mapping has an address");
        let host_copy = Some(Pinned { buffer, address, queue: Arc::clone(&self.queue) });
        Ok(Box::new(Allocation { buffer: on_card, host_copy }))
    }

    fn launch(
        &self,
        entry_point: &dyn EntryPoint,
        shape: LaunchShape,
        arguments: &[RawArgument],
    ) -> Result<Box<dyn Timer>> {
        let kernel = downcast::<Mutex<Owned<Kernel>>>(entry_point).lock().unwrap();
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the driver copies each value, and checks its size against the source.
            unsafe {
                match *argument {
                    RawArgument::Memory(memory) => kernel.set_arg(index, &handle(memory)),
                    RawArgument::Value(bytes) => {
                        set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())
                            .map_err(Into::into)
                    }
                }
            }
            .returned_by("clSetKernelArg")?;
        }
        let queued = Instant::now();
        let (queue, group) = (self.queue.get(), shape.group_size as usize);
        let all = shape.groups as usize * group;
        // SAFETY: there is one dimension, and the wrapper gives the arguments of the source.
        let result = unsafe {
            cl::enqueue_nd_range_kernel(queue, kernel.get(), 1, null(), &all, &group, 0, null())
        };
        drop(kernel);
        let event = self.queued("clEnqueueNDRangeKernel", result)?;
        // Otherwise the launch may not start before somebody waits.
        self.queue.flush().returned_by("clFlush")?;
        Ok(Box::new(Launch { event, queued }))
    }

    fn clear(&self, memory: &dyn Memory, bytes: usize) -> Result<()> {
        let (queue, buffer) = (self.queue.get(), handle(memory));
        let zero = ptr::from_ref(&0u8).cast();
        // SAFETY: the caller has checked the range, and the driver copies the pattern.
        let result =
            unsafe { cl::enqueue_fill_buffer(queue, buffer, zero, 1, 0, bytes, 0, null()) };
        self.queued("clEnqueueFillBuffer", result).map(drop)
    }

    fn copy(&self, from: &dyn Memory, to: &dyn Memory, bytes: usize) -> Result<()> {
        let (queue, from, to) = (self.queue.get(), handle(from), handle(to));
        // SAFETY: the caller has checked the ranges.
        let result = unsafe { cl::enqueue_copy_buffer(queue, from, to, 0, 0, bytes, 0, null()) };
        self.queued("clEnqueueCopyBuffer", result).map(drop)
    }

    fn transfer(&self) -> Option<&dyn HostTransfer> {
        Some(self)
    }

    fn wait(&self) -> Result<()> {
        // Each command has its own status: a later one may succeed after an earlier one failed.
        let events = self.pending.lock().unwrap().clone();
        for event in events.iter().rev() {
            sleep_until(&self.queue, event)?;
        }
        let finished = |event: &Arc<Owned<Event>>| events.iter().any(|it| Arc::ptr_eq(it, event));
        self.pending.lock().unwrap().retain(|it| !finished(it));
        Ok(())
    }
}

impl HostTransfer for InOrderQueue {
    fn copy_to(&self, side: Side, memory: &dyn Memory, bytes: Range<usize>) -> Result<()> {
        let (queue, card, at, len) = (self.queue.get(), handle(memory), bytes.start, bytes.len());
        let host = memory.host_address().expect("unified memory").as_ptr().wrapping_add(at).cast();
        // SAFETY: the caller has checked the range, and waits before it touches its copy again.
        let result = unsafe {
            let (write, read) = (cl::enqueue_write_buffer, cl::enqueue_read_buffer);
            match side {
                Side::Card => write(queue, card, CL_NON_BLOCKING, at, len, host, 0, null()),
                Side::Host => read(queue, card, CL_NON_BLOCKING, at, len, host, 0, null()),
            }
        };
        let function = match side {
            Side::Card => "clEnqueueWriteBuffer",
            Side::Host => "clEnqueueReadBuffer",
        };
        self.queued(function, result).map(drop)
    }
}

struct Launch {
    event: Arc<Owned<Event>>,
    queued: Instant,
}

impl Timer for Launch {
    /// Launches grow until they take a set time, so a clock that stands still would let them grow
    /// until the system resets the card. Mesa 22's Rusticl says that everything takes 1 ns. The
    /// host's clock then serves, which can only overstate the time.
    fn elapsed(&self) -> Result<Duration> {
        let start = self.event.profiling_command_start();
        let end = self.event.profiling_command_end();
        match start.and_then(|start| Ok(end?.saturating_sub(start))) {
            Ok(nanoseconds @ 2..) => Ok(Duration::from_nanos(nanoseconds)),
            Ok(_) | Err(ClError(CL_PROFILING_INFO_NOT_AVAILABLE)) => Ok(self.queued.elapsed()),
            Err(error) => Err(error).returned_by("clGetEventProfilingInfo"),
        }
    }
}
