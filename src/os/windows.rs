//! Windows.
#![allow(unsafe_code)]

use std::fs::{File, Metadata};
use std::os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle, OwnedHandle};
use std::path::Path;
use std::process::Command;
use std::{env, io, process};

use windows_sys::Win32::Foundation::{
    CloseHandle, ERROR_ACCESS_DENIED, ERROR_DELETE_PENDING, ERROR_LOCK_VIOLATION,
    ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE, FILETIME, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

use super::process::{Process, host_name};

/// Closes a file that was written. A network file system may report a failed write only now.
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the handle is ours, and nothing uses it again.
    match unsafe { CloseHandle(file.into_raw_handle()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Reads at an offset, wherever the file's own place is.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, offset)
}

/// Waits until a file has reached the disk.
pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// A driver adds its handlers to the caller's here, and replaces none.
pub fn keeping_signal_handlers<T>(call: impl FnOnce() -> T) -> T {
    call()
}

pub fn command(program: &Path) -> Command {
    Command::new(program)
}

/// The heap of Windows gives freed memory back by itself.
pub fn release_free_heap() {}

/// Whether the error is one that another program causes by having the file open. Replacing such a
/// file gives the same error as a lack of permission.
pub fn may_be_held(error: &io::Error) -> bool {
    const HELD: [u32; 5] = [
        ERROR_ACCESS_DENIED,
        ERROR_SHARING_VIOLATION,
        ERROR_LOCK_VIOLATION,
        ERROR_DELETE_PENDING,
        ERROR_USER_MAPPED_FILE,
    ];
    (error.raw_os_error()).is_some_and(|code| HELD.contains(&(code as u32)))
}

/// A directory cannot be opened as a file here, and NTFS logs each change of a name.
pub fn sync_directory(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A name may have 255 units of UTF-16, and none has more of those than bytes of UTF-8.
pub fn longest_name(_: &Path) -> io::Result<usize> {
    Ok(255)
}

pub fn taken_space(file: &Metadata) -> u64 {
    file.len()
}

fn open_process(number: u32) -> io::Result<OwnedHandle> {
    let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE;
    // SAFETY: the call takes no pointer, and a handle that it returns is ours to close.
    unsafe {
        match OpenProcess(rights, 0, number) {
            raw if raw.is_null() => Err(io::Error::last_os_error()),
            raw => Ok(OwnedHandle::from_raw_handle(raw)),
        }
    }
}

/// Whether a process has this number but may not be looked at, as one that runs as administrator.
pub fn is_hidden(number: u32) -> bool {
    open_process(number).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

/// The process with this number, or else this process, unless it has ended. Processes see each
/// other if they share the machine and the user.
pub fn process(number: Option<u32>) -> Option<Process> {
    let number = number.unwrap_or_else(process::id);
    let handle = open_process(number).ok()?;
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and each pointer is to a value of this function.
    let runs = unsafe {
        let raw = handle.as_raw_handle();
        WaitForSingleObject(raw, 0) == WAIT_TIMEOUT
            && GetProcessTimes(raw, &mut start, &mut end, &mut kernel, &mut user) != 0
    };
    runs.then_some(Process {
        view: format!("Windows {} {}", host_name(), env::var("USERNAME").ok()?),
        number,
        started: u64::from(start.dwHighDateTime) << 32 | u64::from(start.dwLowDateTime),
    })
}
