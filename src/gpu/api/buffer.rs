//! Typed memory on a card.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::Pod;

use super::error::report_release;
use super::interface::{Memory, Side};
use super::watchdog::Watched;
use super::{Gpu, Result, Stream};

/// An array that kernels can use. Its contents start undefined.
///
/// One from [`Gpu::buffer`] lives on the card, and any stream may use it.
/// Counters for atomic operations, and tables that are read many times, belong there.
pub struct Buffer<T> {
    memory: Watched<dyn Memory>,
    len: usize,
    /// The only stream that may use it, if it is unified.
    owner: Option<Stream>,
    element: PhantomData<T>,
    gpu: Gpu,
}

/// A [`Buffer`] that the host sees too. It belongs to the stream that made it, which is what lets
/// the host use it while other streams run. Access costs in proportion to the range touched.
pub struct UnifiedBuffer<T>(Buffer<T>);

/// The size of an allocation. Drivers refuse an empty one.
fn allocation_size<T>(len: usize) -> usize {
    size_of::<T>().checked_mul(len.max(1)).expect("a buffer fits in the address space")
}

impl Gpu {
    /// Allocates `len` elements on the card.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = allocation_size::<T>(len);
        let memory = self.device.call("allocating memory", |it| it.allocate(bytes))?;
        log::debug!("allocated {bytes} bytes of device memory");
        Ok(Buffer::new(self, memory, len, None))
    }
}

impl Stream {
    /// Allocates `len` elements of unified memory for this stream.
    pub fn unified<T: Pod>(&self, len: usize) -> Result<UnifiedBuffer<T>> {
        let bytes = allocation_size::<T>(len);
        let memory =
            self.enqueue_while("allocating memory", |queue| queue.allocate_unified(bytes))?;
        log::debug!("allocated {bytes} bytes of unified memory");
        Ok(UnifiedBuffer(Buffer::new(self.gpu(), memory, len, Some(self.clone()))))
    }

    /// Queues the zeroing of a whole buffer.
    pub fn clear<T: Pod>(&self, buffer: &Buffer<T>) -> Result<()> {
        let memory = buffer.memory_for(self);
        match buffer.bytes(buffer.len()) {
            0 => Ok(()),
            bytes => self.enqueue(|queue| queue.clear(memory, bytes)),
        }
    }

    /// Queues a copy of the first `count` elements.
    pub fn copy<T: Pod>(&self, from: &Buffer<T>, to: &Buffer<T>, count: usize) -> Result<()> {
        let bytes = from.bytes(count).min(to.bytes(count));
        if bytes == 0 {
            return Ok(());
        }
        self.enqueue(|queue| queue.copy(from.memory_for(self), to.memory_for(self), bytes))
    }
}

impl<T> Buffer<T> {
    fn new(gpu: &Gpu, memory: Box<dyn Memory>, len: usize, owner: Option<Stream>) -> Self {
        let memory = gpu.watchdog().own(memory);
        Self { memory, len, owner, element: PhantomData, gpu: gpu.clone() }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The size of the first `count` elements, which must exist.
    pub(super) fn bytes(&self, count: usize) -> usize {
        assert!(count <= self.len, "{count} elements of {}", self.len);
        count * size_of::<T>()
    }

    /// The memory, for a stream that must be entitled to it.
    pub(super) fn memory_for(&self, stream: &Stream) -> &dyn Memory {
        assert!(self.gpu.is(stream.gpu()), "a buffer of another card");
        let owner = self.owner.as_ref().unwrap_or(stream);
        assert!(owner.is(stream), "a unified buffer of another stream");
        &*self.memory
    }
}

impl<T: Pod> UnifiedBuffer<T> {
    /// Waits for the stream, then replaces the first elements by `values`.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.fill(values.iter().copied())?;
        self.send(values.len())
    }

    /// Waits for the stream, then replaces the first elements by as many `values` as fit, and
    /// returns those. It queues nothing, so filling the next buffer need not wait: the card sees
    /// them only after [`Self::send`].
    pub fn fill(&mut self, values: impl IntoIterator<Item = T>) -> Result<&[T]> {
        self.stream().wait()?;
        let (start, mut count) = (self.host_address(), 0);
        for value in values.into_iter().take(self.len) {
            // SAFETY: the element lies in the allocation. Only the idle stream could touch it, and
            // nothing can queue work on this buffer while it is borrowed mutably.
            unsafe { start.add(count).write(value) };
            count += 1;
        }
        self.read_unchanged(0..count)
    }

    /// Sends the card the first `count` elements as the host left them.
    pub fn send(&self, count: usize) -> Result<()> {
        self.stream().transfer(Side::Card, &*self.0.memory, 0..self.bytes(count))
    }

    /// Waits for the stream, then returns the elements in `range`.
    pub fn read(&mut self, range: Range<usize>) -> Result<&[T]> {
        let bytes = self.bytes(range.start)..self.bytes(range.end);
        self.stream().transfer(Side::Host, &*self.0.memory, bytes)?;
        self.read_unchanged(range)
    }

    /// Like [`Self::read`], for elements that the card has not changed since the host saw them.
    pub fn read_unchanged(&mut self, range: Range<usize>) -> Result<&[T]> {
        assert!(range.start <= range.end && range.end <= self.len);
        self.stream().wait()?;
        // SAFETY: as in `fill`, for as long as the slice lives; and any bytes are a valid `T`.
        Ok(unsafe { std::slice::from_raw_parts(self.host_address().add(range.start), range.len()) })
    }

    fn host_address(&self) -> *mut T {
        let address = self.0.memory.host_address().expect("unified memory").as_ptr().cast::<T>();
        assert!(address.is_aligned());
        address
    }
}

impl<T> UnifiedBuffer<T> {
    fn stream(&self) -> &Stream {
        self.0.owner.as_ref().expect("unified memory has a stream")
    }
}

impl<T> Deref for UnifiedBuffer<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

impl<T> Drop for UnifiedBuffer<T> {
    fn drop(&mut self) {
        // Queued work may still use the host's side of the memory.
        report_release(self.stream().wait());
    }
}

/// A buffer on the card, with unified memory to fill or empty it through.
pub struct StagedBuffer<T> {
    pub host: UnifiedBuffer<T>,
    pub card: Buffer<T>,
}

impl<T: Pod> StagedBuffer<T> {
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        Ok(Self { host: stream.unified(len)?, card: stream.gpu().buffer(len)? })
    }

    /// Queues a copy to the card of the first elements that the host filled in.
    pub fn send(&self, stream: &Stream, count: usize) -> Result<()> {
        self.host.send(count)?;
        stream.copy(&self.host, &self.card, count)
    }
}
