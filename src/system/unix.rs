//! Linux and macOS.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::{Process, StopSignals};

/// Records SIGINT and SIGTERM. SIGHUP is left alone, so that `nohup` works.
pub fn catch_stop_signals(signals: &StopSignals) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, signals.fatal.clone())?;
        flag::register_usize(signal, signals.received.clone(), signal as usize)?;
    }
    Ok(())
}

/// Ends as if the signal had not been caught.
pub fn die_of(signal: usize) -> ! {
    let _ = low_level::emulate_default_handler(signal as i32);
    unreachable!("both signals end a process")
}

/// Ends the process without running exit handlers.
pub fn exit_at_once(status: u8) -> ! {
    low_level::exit(status.into())
}

/// Gives the system back the heap that has been freed. Only glibc has to be asked.
#[allow(unsafe_code)]
pub fn release_free_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only touches memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Where stderr leads now, whatever it is redirected to later.
#[cfg(feature = "boinc")]
pub fn copy_of_stderr() -> io::Result<File> {
    use std::os::fd::AsFd;
    Ok(io::stderr().as_fd().try_clone_to_owned()?.into())
}

/// An open file hinders nobody here.
pub fn may_be_held(_: &io::Error) -> bool {
    false
}

/// Waits until the names in a directory have reached the disk.
pub fn sync_directory(directory: &Path) -> io::Result<()> {
    File::open(directory)?.sync_all()
}

/// The most bytes that a name in this directory may have.
pub fn longest_name(directory: &Path) -> io::Result<usize> {
    Ok(rustix::fs::statvfs(directory)?.f_namemax.min(255) as usize)
}

pub fn taken_space(file: &Metadata) -> u64 {
    512 * file.blocks()
}

/// The process with this number in Linux's `/proc`, or else this process, unless it has ended.
/// Processes see each other if they share the boot, the mount of `/proc` and the user.
pub fn process(number: Option<u32>) -> Option<Process> {
    static VIEW: LazyLock<Option<String>> = LazyLock::new(|| {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        let own = fs::metadata("/proc/self").ok()?;
        Some(format!("{} {} {}", boot.trim(), own.dev(), own.uid()))
    });
    let name = number.map_or("self".into(), |number| number.to_string());
    let stat = fs::read(format!("/proc/{name}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut values = stat.rsplit_once(") ")?.1.split(' ');
    values.next().filter(|state| !["Z", "X"].contains(state))?;
    Some(Process {
        view: VIEW.clone()?,
        number: stat.split(' ').next()?.parse().ok()?,
        started: values.nth(18)?.parse().ok()?,
    })
}

/// A user sees all their own processes here.
pub fn is_hidden(_: u32) -> bool {
    false
}
