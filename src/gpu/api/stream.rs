//! In-order queues of work on a card.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::interface::{Memory, Queue, Side, Timer};
use super::watchdog::Watched;
use super::{Gpu, Result};

/// A queue whose work runs in order, and may overlap with that of other streams. Clones share it.
#[derive(Clone)]
pub struct Stream(Arc<Shared>);

struct Shared {
    /// How many operations have been queued, and how many of those are known to have finished.
    queued: AtomicU64,
    finished: AtomicU64,
    timers: Mutex<Vec<(&'static str, Watched<dyn Timer>)>>,
    queue: Watched<dyn Queue>,
    gpu: Gpu,
}

/// A point in a stream's work.
pub struct StreamPosition {
    stream: Stream,
    queued: u64,
}

impl StreamPosition {
    /// Sleeps until the work before this position has finished, and perhaps some after it.
    pub fn wait(&self) -> Result<()> {
        if self.stream.0.finished.load(Ordering::Acquire) < self.queued {
            self.stream.wait()?;
        }
        Ok(())
    }
}

/// How long one launch held the card, by the card's clock.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The kernel's name.
    pub kernel: &'static str,
    /// From its start to its end, without the time in the queue.
    pub duration: Duration,
}

impl Gpu {
    /// A new stream.
    pub fn stream(&self) -> Result<Stream> {
        let queue = self.device.call("making a queue", |it| it.queue())?;
        Ok(Stream(Arc::new(Shared {
            queued: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            timers: Mutex::default(),
            queue: self.watchdog().own(queue),
            gpu: self.clone(),
        })))
    }
}

impl Stream {
    /// The card that runs this stream.
    pub fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    /// Sleeps until all that was queued has finished. Costs nothing if that is already known.
    pub fn wait(&self) -> Result<()> {
        let queued = self.0.queued.load(Ordering::Acquire);
        if self.0.finished.load(Ordering::Acquire) < queued {
            self.0.queue.call("computing", |it| it.wait())?;
            self.0.finished.fetch_max(queued, Ordering::Release);
        }
        Ok(())
    }

    /// The end of what is queued now.
    pub fn position(&self) -> StreamPosition {
        StreamPosition { stream: self.clone(), queued: self.0.queued.load(Ordering::Acquire) }
    }

    /// Waits, and returns the times of the launches since the last call, in order.
    pub fn take_timings(&self) -> Result<Vec<Timing>> {
        let timers = std::mem::take(&mut *self.0.timers.lock().unwrap());
        self.wait()?;
        let timing = |(kernel, timer): (_, Watched<dyn Timer>)| {
            let duration = timer.call("reading its clock", |it| it.elapsed())?;
            Ok(Timing { kernel, duration })
        };
        timers.into_iter().map(timing).collect()
    }

    /// Uses the queue in a way that the next [`Stream::wait`] must wait for.
    pub(super) fn enqueue<R>(&self, operation: impl FnOnce(&dyn Queue) -> Result<R>) -> Result<R> {
        self.enqueue_while("being given work", operation)
    }

    /// The same, with the words that name the operation if it hangs.
    pub(super) fn enqueue_while<R>(
        &self,
        activity: &'static str,
        operation: impl FnOnce(&dyn Queue) -> Result<R>,
    ) -> Result<R> {
        let result = self.0.queue.call(activity, |it| operation(it));
        self.0.queued.fetch_add(1, Ordering::Release);
        result
    }

    /// Queues a copy to one side of unified memory, unless both are the same memory.
    pub(super) fn transfer(
        &self,
        to: Side,
        memory: &dyn Memory,
        bytes: Range<usize>,
    ) -> Result<()> {
        let transfer = self.0.queue.transfer().filter(|_| !bytes.is_empty());
        transfer.map_or(Ok(()), |it| self.enqueue(|_| it.copy_to(to, memory, bytes)))
    }

    pub(super) fn keep_timer(&self, kernel: &'static str, timer: Box<dyn Timer>) {
        let timer = self.gpu().watchdog().own(timer);
        self.0.timers.lock().unwrap().push((kernel, timer));
    }

    pub(super) fn is(&self, other: &Stream) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
