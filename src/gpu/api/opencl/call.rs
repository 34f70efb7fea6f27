//! Checked results of OpenCL's calls.

use opencl3::error_codes::{self as codes, ClError};

use super::causes;
use crate::gpu::api::error::{DeviceError, Result};

/// Turns OpenCL's results into ours.
pub trait Checked<T> {
    /// `function` is the name of the call that gave this result.
    fn returned_by(self, function: &str) -> Result<T>;
}

impl<T, E: Into<ClError>> Checked<T> for std::result::Result<T, E> {
    fn returned_by(self, function: &str) -> Result<T> {
        self.map_err(|error| {
            let ClError(code) = error.into();
            let (kind, causes) = causes::explain(function, code);
            let name = codes::error_text(code);
            DeviceError::new(kind, format!("{function} returned {name} ({code})"))
                .with_causes(causes)
        })
    }
}
