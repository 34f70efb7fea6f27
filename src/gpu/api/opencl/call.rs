//! Checked results of OpenCL's calls: what each error means for the caller, and for the card's owner.

use opencl3::error_codes::*;
use opencl3::types::cl_int;

use crate::gpu::api::error::DeviceErrorKind::{self, *};
use crate::gpu::api::error::{BREAKDOWN, DeviceError, HOST_DENIES, NO_ACCESS, OUR_FAULT, Result};

const FULL: &str = "other programs or tasks fill the card's memory";

/// Turns OpenCL's results into ours.
pub trait Checked<T> {
    /// `function` is the name of the call that gave this result.
    fn returned_by(self, function: &str) -> Result<T>;
}

impl<T, E: Into<ClError>> Checked<T> for std::result::Result<T, E> {
    fn returned_by(self, function: &str) -> Result<T> {
        self.map_err(|error| {
            let ClError(code) = error.into();
            let (kind, causes) = explain(function, code);
            let message = format!("{function} returned {} ({code})", error_text(code));
            DeviceError::new(kind, message).with_causes(causes)
        })
    }
}

/// The kind of a failure, and its likely causes.
fn explain(function: &str, code: cl_int) -> (DeviceErrorKind, &'static str) {
    match code {
        CL_DEVICE_NOT_FOUND | CL_PLATFORM_NOT_FOUND_KHR => (Missing, NO_ACCESS),
        CL_DEVICE_NOT_AVAILABLE => {
            (Busy, "another program has the card to itself, or the driver is resetting it")
        }
        CL_MEM_OBJECT_ALLOCATION_FAILURE => (Busy, FULL),
        // Drivers also give this code for a kernel that crashed.
        CL_OUT_OF_RESOURCES if function.starts_with("clCreate") => (Busy, FULL),
        // AMD's driver gives it when it cannot write a temporary file.
        CL_OUT_OF_HOST_MEMORY => (Denied, HOST_DENIES),
        CL_COMPILER_NOT_AVAILABLE | CL_LINKER_NOT_AVAILABLE | DLOPEN_FUNCTION_NOT_AVAILABLE => (
            Unsuitable,
            "the driver or the OpenCL library is older than OpenCL 1.2, or only partly installed",
        ),
        CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS => (
            Unsuitable,
            "the driver's compiler is faulty or only partly installed (update it), or it cannot \
             write to /tmp or to its cache in the home folder",
        ),
        CL_INVALID_BUFFER_SIZE => (Unsuitable, "the card has too little memory"),
        // After a crash, some drivers call the queue or the context invalid.
        CL_INVALID_COMMAND_QUEUE | CL_INVALID_CONTEXT => (Failed, BREAKDOWN),
        CL_INVALID_PROPERTY..=CL_INVALID_VALUE => (Failed, OUR_FAULT),
        _ => (Failed, BREAKDOWN),
    }
}
