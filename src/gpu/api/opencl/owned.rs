//! Checked release of OpenCL's objects.
//!
//! The destructors of opencl3 panic when the driver reports an error, as it does for every call
//! after a kernel has crashed. That would hide the error that matters.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use opencl3::command_queue::{CommandQueue, release_command_queue};
use opencl3::context::{Context, context::release_context};
use opencl3::event::{Event, release_event};
use opencl3::kernel::{Kernel, release_kernel};
use opencl3::memory::{Buffer, ClMem, release_mem_object};
use opencl3::program::{Program, release_program};

use super::call::Checked;
use crate::gpu::api::error::{Result, report_release};

/// An object that logs a failure of its release.
pub struct Owned<T: Release>(ManuallyDrop<T>);

/// An object that holds one reference to something of the driver's.
pub trait Release: Sized {
    /// # Safety
    ///
    /// The object must be neither used nor dropped afterwards.
    unsafe fn release(&self) -> Result<()>;

    fn owned(self) -> Owned<Self> {
        Owned(ManuallyDrop::new(self))
    }
}

macro_rules! released_by {
    ($($object:ty: $function:ident, $name:literal;)*) => {$(
        impl Release for $object {
            unsafe fn release(&self) -> Result<()> {
                // SAFETY: the caller gives up the object's reference.
                unsafe { $function(self.get()) }.returned_by($name)
            }
        }
    )*};
}

released_by! {
    Buffer<u8>: release_mem_object, "clReleaseMemObject";
    CommandQueue: release_command_queue, "clReleaseCommandQueue";
    Context: release_context, "clReleaseContext";
    Event: release_event, "clReleaseEvent";
    Kernel: release_kernel, "clReleaseKernel";
    Program: release_program, "clReleaseProgram";
}

impl<T: Release> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `ManuallyDrop` keeps the object's own destructor from running.
        report_release(unsafe { self.0.release() });
    }
}

impl<T: Release> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Release> DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
