//! Keeps NVIDIA's driver from taking host memory that the search has no use for.
#![allow(unsafe_code)]

use std::env;

/// Asks NVIDIA's driver for two hardware queues, unless the user has chosen. Each takes 6 MB or
/// more of pinned memory, under OpenCL too. The usual eight gain a tenth at most, on many threads.
///
/// # Safety
///
/// The process must have no other thread.
pub unsafe fn ask_for_few_queues() {
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if env::var_os(QUEUES).is_none() {
        // SAFETY: no other thread can be reading the environment.
        unsafe { env::set_var(QUEUES, "2") };
    }
}
