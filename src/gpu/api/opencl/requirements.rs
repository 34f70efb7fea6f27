//! What the kernels need of an OpenCL device.

use opencl3::device::Device;

/// The least that OpenCL 1.2 promises, and nearly all used by the native sieve.
const LOCAL_MEMORY: u64 = 32 << 10;

/// Why the device cannot run the kernels, if its driver's description shows that.
pub fn shortcoming(device: &Device, platform_name: &str) -> opencl3::Result<Option<String>> {
    // An old driver is asked nothing further.
    for version in [Device::version, Device::opencl_c_version] {
        let version = version(device)?;
        if version_number(&version).is_none_or(|number| number < (1, 2)) {
            return Ok(Some(format!(
                "its driver offers \"{}\", and version 1.2 is needed. Install the card maker's \
                 OpenCL driver, or use a recent Mesa's Rusticl in place of Clover",
                version.trim()
            )));
        }
    }
    let is_old = |version: &str| version_number(version).is_some_and(|(major, _)| major < 23);
    let shortcoming = if platform_name == "rusticl" && is_old(&device.driver_version()?) {
        "Mesa 22's Rusticl passes structures to kernels wrongly, and miscompiles casts of \
         pointers. Install a later Mesa, or the card maker's OpenCL driver"
    } else if device.name()?.starts_with("llvmpipe") {
        "Mesa's llvmpipe may leave a kernel's loops after 65,535 steps without an error. It runs \
         on the processor, so use --backend cpu"
    } else if !device.compiler_available()? {
        "its driver has no compiler"
    } else if !device.endian_little()? {
        "it is big-endian"
    } else if device.profile()?.trim() != "FULL_PROFILE" {
        "it has only OpenCL's embedded profile, which promises neither 64-bit integers nor the \
         rounding that the kernels rely on"
    } else if device.local_mem_size()? < LOCAL_MEMORY {
        "it has under 32 KiB of local memory for a group"
    } else {
        return Ok(None);
    };
    Ok(Some(shortcoming.into()))
}

/// The numbers in `OpenCL 3.0 anything` or `OpenCL C 1.2 anything`.
fn version_number(text: &str) -> Option<(u32, u32)> {
    let mut words = text.split_whitespace();
    let (major, minor) = words.find_map(|word| word.split_once('.'))?;
    let minor = minor.split(|c: char| !c.is_ascii_digit()).next()?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

#[test]
fn versions_are_read_as_drivers_write_them() {
    for (text, number) in [
        ("OpenCL 1.1 Mesa 22.3.6", Some((1, 1))),
        ("OpenCL C 1.2 ", Some((1, 2))),
        ("OpenCL 2.0 AMD-APP (3444.0)", Some((2, 0))),
        ("OpenCL 1.2(Oct 4)", Some((1, 2))),
        ("OpenCL", None),
    ] {
        assert_eq!(version_number(text), number, "{text}");
    }
}
