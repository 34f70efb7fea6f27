//! Linux and macOS.

#![allow(unsafe_code)]

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use super::process::Process;

/// The signals by which a terminal, a user, a job scheduler or a failing power supply asks a process
/// to end. SIGALRM is left to BOINC's timer.
pub const ENDING_SIGNALS: &[i32] = &[
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGXCPU,
    #[cfg(target_os = "linux")]
    libc::SIGPWR,
];

/// Closes a file that was written. A network file system may report a failed write only now.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours, and nothing uses it again.
    let error = (unsafe { libc::close(file.into_raw_fd()) } != 0).then(io::Error::last_os_error);
    // An interrupted call has closed the file all the same.
    error.filter(|error| error.kind() != io::ErrorKind::Interrupted).map_or(Ok(()), Err)
}

/// Reads at an offset, wherever the file's own place is.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, offset)
}

/// Waits until a file has reached the disk, as far as its file system can. On macOS, network shares
/// refuse the full sync that Rust asks for, and take a plain one.
pub fn sync(file: &File) -> io::Result<()> {
    let refusals = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOSYS];
    let is_refused = |it: &io::Error| it.raw_os_error().is_some_and(|it| refusals.contains(&it));
    (file.sync_all())
        .or_else(|it| if is_refused(&it) { Ok(rustix::fs::fsync(file)?) } else { Err(it) })
        .or_else(|it| if is_refused(&it) { Ok(()) } else { Err(it) })
}

/// A command that starts with no signal blocked, whichever its caller blocks.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    // SAFETY: both calls are allowed between `fork` and `exec`, and touch only a local value.
    unsafe {
        command.pre_exec(|| {
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
            Ok(())
        });
    }
    command
}

/// Calls a driver, and then puts back the caller's handlers of the signals that end a process.
/// PoCL's compiler installs its own.
pub fn keeping_signal_handlers<T>(call: impl FnOnce() -> T) -> T {
    use libc::sigaction;
    /// The calls under way, and the handlers from before the first of them.
    static KEPT: Mutex<(usize, Vec<(i32, sigaction)>)> = Mutex::new((0, Vec::new()));
    let kept = || KEPT.lock().expect("nothing panics while it holds the handlers");
    // SAFETY: an action is plain data, and the call only fills it in.
    let handler = |signal| unsafe {
        let mut action = std::mem::zeroed();
        sigaction(signal, std::ptr::null(), &mut action);
        (signal, action)
    };
    let mut before = kept();
    if before.0 == 0 {
        before.1 = ENDING_SIGNALS.iter().copied().map(handler).collect();
    }
    before.0 += 1;
    drop(before);
    let outcome = call();
    let mut after = kept();
    after.0 -= 1;
    for (signal, action) in &after.1 {
        // SAFETY: the action is one that the system gave for this signal.
        unsafe { sigaction(*signal, action, std::ptr::null_mut()) };
    }
    outcome
}

/// Gives the system back the heap that has been freed. Only glibc has to be asked.
pub fn release_free_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only touches memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// An open file hinders nobody here.
pub fn may_be_held(_: &io::Error) -> bool {
    false
}

/// Waits until the names in a directory have reached the disk.
pub fn sync_directory(directory: &Path) -> io::Result<()> {
    sync(&File::open(directory)?)
}

/// The most bytes that a name in this directory may have.
pub fn longest_name(directory: &Path) -> io::Result<usize> {
    Ok(rustix::fs::statvfs(directory)?.f_namemax.min(255) as usize)
}

/// The bytes that a file takes on its disk.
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
