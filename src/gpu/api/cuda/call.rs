//! Checked calls of NVIDIA's driver, with the parameters that cust's bindings declare.
//!
//! The driver is loaded on first use, so the program starts without it. No code may name a function
//! of cust's outside [`call!`], or the linker would ask for the driver at the start.
//!
//! cust gives the driver's result as a Rust enum with the codes of CUDA 11.4. Later drivers return
//! others, among them the one for a busy card, and an enum must never hold those. So each function
//! is looked up as one that returns the integer that it does.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::ptr;
use std::sync::LazyLock;

use cust::sys::CUresult;
use libloading::Library;

use super::causes::explain;
use crate::gpu::api::DeviceErrorKind::Unsuitable;
use crate::gpu::api::{DeviceError, Result};

/// The driver's library. It is never unloaded, since it has threads of its own.
pub fn driver() -> Result<&'static Library> {
    static DRIVER: LazyLock<Result<Library>> = LazyLock::new(|| {
        let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
        // SAFETY: it is made to be loaded at any time, as CUDA's own runtime does.
        unsafe { Library::new(name) }.map_err(|error| {
            DeviceError::missing(format!("NVIDIA's driver is not installed ({error})"))
        })
    });
    DRIVER.as_ref().map_err(Clone::clone)
}

/// Calls a function of the driver, and turns its result into a [`Result`]. Needs `unsafe`.
///
/// A first argument `_` is for a function that writes a number or a handle there. It points to a
/// local variable, whose value is then returned.
macro_rules! call {
    (@any $argument:expr) => { _ };
    ($function:ident(_ $(, $argument:expr)*)) => {{
        let mut value = std::mem::zeroed();
        call!($function(&mut value $(, $argument)*)).map(|()| value)
    }};
    ($function:ident($($argument:expr),* $(,)?)) => {{
        use $crate::gpu::api::cuda::call::{Address, check, find, typed};
        static ADDRESS: Address = Address::new(|| find(stringify!($function)));
        let declared = || -> unsafe extern "C" fn($(call!(@any $argument)),*) -> _ {
            cust::sys::$function
        };
        match typed(declared, &ADDRESS) {
            Ok(function) => check(stringify!($function), function($($argument),*)),
            Err(error) => Err(error),
        }
    }};
}
pub(super) use call;

/// Where a function is. It is looked up on first use.
pub type Address = LazyLock<Result<unsafe extern "C" fn()>>;

pub fn find(name: &str) -> Result<unsafe extern "C" fn()> {
    // SAFETY: the symbol is a function, and the library stays loaded.
    unsafe { driver()?.get(name.as_bytes()) }.map(|symbol| *symbol).map_err(|_| {
        DeviceError::new(Unsuitable, format!("NVIDIA's driver is too old: it lacks {name}"))
    })
}

/// The type that cust gives to a function of the driver.
pub trait Declared {
    type ReturningInteger: Copy;
}

macro_rules! declared {
    ($(($($parameter:ident)*))*) => {$(
        impl<$($parameter),*> Declared for unsafe extern "C" fn($($parameter),*) -> CUresult {
            type ReturningInteger = unsafe extern "C" fn($($parameter),*) -> c_int;
        }
    )*};
}
declared!((A) (A B) (A B C) (A B C D) (A B C D E F G H I J K));

/// The function at an address. The closure only gives its type: it is never called, so never linked.
///
/// # Safety
///
/// `F` must be the function's declaration.
pub unsafe fn typed<F: Declared>(_: impl Fn() -> F, at: &Address) -> Result<F::ReturningInteger> {
    // SAFETY: both are pointers to functions, and this is the type that the function has in C.
    Ok(unsafe { std::mem::transmute_copy::<unsafe extern "C" fn(), _>(&Result::clone(at)?) })
}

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
    type GetErrorName = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
    let mut name = ptr::null();
    // SAFETY: that is the function's type. On success `name` points to a static string.
    unsafe {
        let function = driver().ok()?.get::<GetErrorName>(b"cuGetErrorName").ok()?;
        (function(code, &mut name) == 0 && !name.is_null())
            .then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}
