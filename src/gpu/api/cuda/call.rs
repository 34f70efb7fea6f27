//! Checked calls of NVIDIA's driver, through cust's bindings.
//!
//! cust gives the driver's result as a Rust enum with the codes of CUDA 11.4. Later drivers return
//! others, among them the one for a busy card, and an enum must never hold those. So its functions
//! are called with the result taken as the integer that it is.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::hint::black_box;
use std::mem::transmute;
use std::ptr;

use cust::sys::{self, CUresult};

use super::causes::explain;
use crate::gpu::api::error::{DeviceError, Result};

/// Calls a function of the driver, and turns its result into a [`Result`]. Needs `unsafe`.
macro_rules! call {
    (@any $argument:expr) => { _ };
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let function: unsafe extern "C" fn($(call!(@any $argument)),*) -> _ = cust::sys::$function;
        let function = $crate::gpu::api::cuda::call::DriverFunction::returning_integer(function);
        $crate::gpu::api::cuda::call::check(stringify!($function), function($($argument),*))
    }};
}
pub(super) use call;

/// A function that returns a `CUresult`.
pub trait DriverFunction {
    type ReturningInteger;
    fn returning_integer(self) -> Self::ReturningInteger;
}

macro_rules! driver_functions {
    ($(($($parameter:ident)*))*) => {$(
        impl<$($parameter),*> DriverFunction for unsafe extern "C" fn($($parameter),*) -> CUresult {
            type ReturningInteger = unsafe extern "C" fn($($parameter),*) -> c_int;

            fn returning_integer(self) -> Self::ReturningInteger {
                // SAFETY: the C function returns an int. `black_box` keeps the optimiser from
                // applying what the binding claims about its values.
                unsafe { transmute::<Self, Self::ReturningInteger>(black_box(self)) }
            }
        }
    )*};
}
driver_functions!((A) (A B) (A B C) (A B C D) (A B C D E F G H I J K));

/// Turns a result code of `cuda.h` into ours.
pub fn check(function: &str, code: c_int) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    let function = function.trim_end_matches("_v2");
    let (kind, causes) = explain(function, code);
    let name = match code {
        // The toolkit's stub, loaded in place of a driver, cannot name even its own error.
        34 => "CUDA_ERROR_STUB_LIBRARY".into(),
        _ => error_name(code).unwrap_or_else(|| "an unknown CUDA error".into()),
    };
    let message = format!("{function} returned {name} ({code})");
    Err(DeviceError::new(kind, message).with_causes(causes))
}

fn error_name(code: c_int) -> Option<String> {
    type Declared = unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult;
    type Actual = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
    let mut name = ptr::null();
    // SAFETY: as in `returning_integer`. On success `name` points to a static string.
    unsafe {
        let function = transmute::<Declared, Actual>(black_box(sys::cuGetErrorName as Declared));
        (function(code, &mut name) == 0 && !name.is_null())
            .then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}
