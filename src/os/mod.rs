//! Files, and all else that differs from one operating system to another.
//!
//! No file is ever locked: processes share a directory by claims.

pub mod cache;
pub mod durable;
pub mod gp;
mod process;
pub mod stray;
pub mod text;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod this;

use std::fs::{self, File};
use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

pub use self::process::{Process, host_name};
#[cfg(unix)]
pub use this::ENDING_SIGNALS;
pub use this::{
    close, command, keeping_signal_handlers, longest_name, read_at, release_free_heap, sync,
    sync_directory, taken_space,
};

use crate::error::Error;

/// How the message of [`temporary`] begins.
pub const TEMPORARY: &str = "cannot use a temporary file in";

/// How long another program may keep one of our files from being changed.
const LONGEST_HOLD: Duration = Duration::from_secs(10);

/// The failure of a temporary file.
pub fn temporary(error: impl Into<io::Error>) -> Error {
    let folder = tempfile::env::temp_dir();
    Error::Io(error.into()).context(format!("{TEMPORARY} {}", folder.display()))
}

/// Does something to a file, and tries again while another program holds that file. On Windows,
/// virus scanners and indexers open each new file for a moment, and it cannot then be replaced,
/// removed or written.
pub fn retry_while_held<T>(mut action: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match action() {
            Err(error) if this::may_be_held(&error) && start.elapsed() < LONGEST_HOLD => {
                thread::sleep(Duration::from_millis(5) + start.elapsed() / 10);
            }
            outcome => return outcome,
        }
    }
}

/// Gives a file another name, in place of any file that has that name.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_held(|| fs::rename(from, to))
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    retry_while_held(|| fs::remove_file(path))
}

/// Opens a file for appending, and creates it if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    retry_while_held(|| File::options().append(true).create(true).open(path))
}

/// Opens a file that exists, so that it can be flushed to the disk. Windows flushes only a file that
/// may be written.
pub fn open_to_sync(path: &Path) -> io::Result<File> {
    retry_while_held(|| File::options().read(true).append(cfg!(windows)).open(path))
}

/// Something that is equal for all the paths that lead to one file.
pub fn file_identity(path: &Path) -> io::Result<impl Eq + Hash + use<>> {
    file_id::get_file_id(path)
}

/// The bytes that this user may still write to the disk of a directory.
pub fn free_space(directory: &Path) -> io::Result<u64> {
    fs4::available_space(directory)
}

/// A temporary file that can be opened again by its path. On Linux no kill can leave it behind.
pub fn scratch_file() -> io::Result<tempfile::NamedTempFile> {
    #[cfg(target_os = "linux")]
    {
        let file = tempfile::tempfile()?;
        let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
        Ok(tempfile::NamedTempFile::from_parts(file, tempfile::TempPath::try_from_path(path)?))
    }
    #[cfg(not(target_os = "linux"))]
    tempfile::NamedTempFile::new()
}
