//! All that an API must do: load, allocate, launch and wait.
//!
//! Sizes here are in bytes. The typed layer above checks every range, and that objects go only to
//! the device that made them.

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::time::Duration;

use super::Result;

/// How many threads a launch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchShape {
    /// The number of groups.
    pub groups: u32,
    /// The threads in each.
    pub group_size: u32,
}

/// What a kernel needs on one card.
#[derive(Clone, Copy, Debug)]
pub struct KernelProperties {
    /// The most threads in a group.
    pub max_group_size: u32,
    /// Groups run best when their size is a multiple of this.
    pub group_size_multiple: u32,
    /// Registers a thread, if the driver tells.
    pub registers: Option<u32>,
    /// Bytes of local memory a group.
    pub local_memory: u64,
    /// Bytes a thread that did not fit in registers.
    pub private_memory: u64,
}

/// An open card, with the kernels loaded.
pub trait Device: Send + Sync {
    fn free_memory(&self) -> Result<Option<u64>>;
    fn entry_point(&self, name: &str) -> Result<(Box<dyn EntryPoint>, KernelProperties)>;
    fn queue(&self) -> Result<Box<dyn Queue>>;
    /// Memory that only the card sees.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>>;
}

/// An in-order queue of work. Only [`Queue::wait`] blocks.
pub trait Queue: Send + Sync {
    /// Memory that the host sees too, for use on this queue alone.
    fn allocate_unified(&self, bytes: usize) -> Result<Box<dyn Memory>>;
    fn launch(
        &self,
        entry_point: &dyn EntryPoint,
        shape: LaunchShape,
        arguments: &[RawArgument],
    ) -> Result<Box<dyn Timer>>;
    fn clear(&self, memory: &dyn Memory, bytes: usize) -> Result<()>;
    fn copy(&self, from: &dyn Memory, to: &dyn Memory, bytes: usize) -> Result<()>;
    /// What copies between the two sides of unified memory, unless they are the same memory.
    fn transfer(&self) -> Option<&dyn HostTransfer> {
        None
    }
    /// Sleeps until all that was queued has finished.
    fn wait(&self) -> Result<()>;
}

/// Queues copies between the host's side of unified memory and the card's.
pub trait HostTransfer {
    /// Copies these bytes to one side from the other.
    fn copy_to(&self, side: Side, memory: &dyn Memory, bytes: Range<usize>) -> Result<()>;
}

pub enum Side {
    Host,
    Card,
}

/// A kernel of the loaded program.
pub trait EntryPoint: Any + Send + Sync {}

/// One allocation.
pub trait Memory: Any + Send + Sync {
    /// Where the host sees it, if it is unified. Aligned for any integer.
    fn host_address(&self) -> Option<NonNull<u8>>;
}

/// Measures one launch by the card's clock.
pub trait Timer: Send + Sync {
    /// Valid once the launch has been waited for.
    fn elapsed(&self) -> Result<Duration>;
}

/// A kernel's argument, without its type.
pub enum RawArgument<'a> {
    Memory(&'a dyn Memory),
    Value(&'a [u8]),
}

/// Gives an object back to the API that made it, under its own type.
pub fn downcast<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("objects go only to the device that made them")
}
