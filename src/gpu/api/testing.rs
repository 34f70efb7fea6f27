//! What the unit tests of the kernels share. They run on OpenCL, which PoCL provides on any host.

use std::env;
use std::sync::LazyLock;

use super::opencl::{self, Accept};
use super::{CardChoice, DeviceErrorKind, Gpu, Result, Stream, UnifiedBuffer};

/// The factor by which seeded tests multiply their number of cases.
pub fn effort() -> usize {
    env::var("GETDECICS_TEST_EFFORT").map_or(1, |text| text.parse().unwrap())
}

/// Unified memory that holds `values`.
pub fn upload<T: bytemuck::Pod>(stream: &Stream, values: &[T]) -> UnifiedBuffer<T> {
    let mut buffer = stream.unified(values.len()).unwrap();
    buffer.write(values).unwrap();
    buffer
}

/// The first OpenCL device, opened once.
pub fn shared_gpu() -> Option<Gpu> {
    static GPU: LazyLock<Result<Gpu>> = LazyLock::new(|| try_edited(|source| source));
    unless_missing(GPU.clone())
}

/// The same device, with the kernels' source changed.
pub fn open_edited(edit: impl FnOnce(String) -> String) -> Option<Gpu> {
    unless_missing(try_edited(edit))
}

/// Like [`open_edited`], for a source that may not build.
pub fn try_edited(edit: impl FnOnce(String) -> String) -> Result<Gpu> {
    opencl::open(&CardChoice::default(), Accept::AnyDevice, &edit(opencl::SOURCE.into()))
}

fn unless_missing(gpu: Result<Gpu>) -> Option<Gpu> {
    match gpu {
        Err(error) if error.kind == DeviceErrorKind::Missing && env::var_os("CI").is_none() => {
            // Unlike `eprintln!`, this is not captured.
            let notice = format!("SKIPPED: {error} (install pocl-opencl-icd)\n");
            std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
            None
        }
        gpu => Some(gpu.unwrap()),
    }
}
