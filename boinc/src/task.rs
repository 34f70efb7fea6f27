//! The running task: its files, the client's requests, and the ways to end.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::fs;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::init_data::{InitData, before_nul};
use crate::sys;

/// The file in the slot to which [`Task::start`] redirects stderr. The client reports its last
/// 63 KiB.
pub const STDERR_FILE: &str = "stderr.txt";
const FINISH_FILE: &str = "boinc_finish_called";
/// The client replaces a longer delay by five minutes.
const LONGEST_DELAY_SECONDS: u64 = 86_400;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// [`Task::start`] was called twice.
    #[error("BOINC's runtime was already started")]
    AlreadyStarted,
    /// A name or a reason holds a zero byte.
    #[error("text for BOINC holds a zero byte")]
    Nul(#[from] std::ffi::NulError),
    /// The library returned a code of `error_numbers.h`.
    #[error("{function} failed with BOINC error {code}")]
    Library {
        /// The function called.
        function: &'static str,
        /// What it returned.
        code: i32,
    },
}

/// What the client wants of the task now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Compute.
    Run,
    /// Stay in memory, but use neither CPU nor GPU.
    Suspend,
    /// Save the state and call [`Task::quit`].
    Quit,
    /// The client has died. Do as for `Quit`.
    ClientLost,
    /// Call [`Task::abort`].
    Abort,
}

/// BOINC's runtime, started in this process. It stays on the thread that started it, because the
/// library's own state is not synchronised.
#[derive(Debug)]
pub struct Task {
    init_data: Option<InitData>,
    client_pid: Option<c_int>,
    one_thread: PhantomData<*const ()>,
}

impl Task {
    /// Locks the current directory as a slot, redirects stderr to [`STDERR_FILE`] and attaches to
    /// the client, if there is one. From here on a Unix process gets SIGALRM ten times a second.
    ///
    /// If another process holds the slot for 35 s more, the library makes a temporary exit.
    pub fn start() -> Result<Self, Error> {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if STARTED.swap(true, Ordering::Relaxed) {
            return Err(Error::AlreadyStarted);
        }
        let mut options = sys::BOINC_OPTIONS {
            main_program: 1,
            check_heartbeat: 1,
            handle_process_control: 1,
            send_status_msgs: 1,
            // Direct action would pause only the thread that happens to take the signal.
            direct_process_action: 0,
            // Otherwise Windows gives this thread, which must answer the client, the least priority.
            normal_thread_priority: 1,
            ..Default::default()
        };
        // SAFETY: this is the only call in the process, and the library copies the options.
        let code = unsafe { sys::boinc_init_options(&mut options) };
        check("boinc_init_options", code)?;
        // SAFETY: the call takes no pointer, and no other thread writes to stderr yet.
        unsafe { sys::boinc_rs_append_stderr() };
        // Left by an earlier run, this file would make the client take a quit for success.
        let _ = fs::remove_file(FINISH_FILE);

        let mut raw = sys::boinc_rs_init_data::default();
        // SAFETY: the library is initialised, and the shim writes only inside `raw`.
        let attached = unsafe {
            sys::boinc_rs_get_init_data(&mut raw);
            sys::boinc_is_standalone() == 0
        };
        // The library also runs standalone when it has read the file but finds no shared memory.
        let init_data = InitData::from_raw(&raw);
        let granted = attached || init_data.cpus.is_some() || init_data.gpu.is_some();
        Ok(Self {
            init_data: granted.then_some(init_data),
            client_pid: (attached && raw.client_pid > 0).then_some(raw.client_pid),
            one_thread: PhantomData,
        })
    }

    /// What the client granted, or `None` in a directory that no client prepared.
    pub fn init_data(&self) -> Option<&InitData> {
        self.init_data.as_ref()
    }

    /// The path for a logical name. It may be a symbolic link, which a writer must follow and
    /// never replace.
    pub fn resolve(&self, name: &str) -> Result<PathBuf, Error> {
        const LENGTH: c_int = 4096;
        let name = CString::new(name)?;
        let mut path = [0; LENGTH as usize];
        // SAFETY: `name` ends in a zero, and the library writes at most LENGTH bytes to `path`.
        let code = unsafe { sys::boinc_resolve_filename(name.as_ptr(), path.as_mut_ptr(), LENGTH) };
        check("boinc_resolve_filename", code)?;
        let path = before_nul(&path);
        #[cfg(unix)]
        let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(path);
        // It comes from the client's XML, which is UTF-8.
        #[cfg(not(unix))]
        let path = String::from_utf8_lossy(&path).into_owned();
        Ok(path.into())
    }

    /// The client's current request. The library reads its messages ten times a second.
    pub fn request(&self) -> Request {
        let mut status = sys::BOINC_STATUS::default();
        // SAFETY: the library writes only inside `status`.
        unsafe { sys::boinc_get_status(&mut status) };
        // The library looks for the client's process only every ten seconds.
        // SAFETY: the call sends no signal and touches no memory.
        let is_gone = |pid| unsafe { sys::boinc_rs_process_is_gone(pid) != 0 };
        if status.abort_request != 0 {
            Request::Abort
        } else if status.quit_request != 0 {
            Request::Quit
        } else if status.no_heartbeat != 0 || self.client_pid.is_some_and(is_gone) {
            Request::ClientLost
        } else if status.suspended != 0 {
            Request::Suspend
        } else {
            Request::Run
        }
    }

    /// Sets the fraction done, from 0 to 1. The client is told once a second.
    pub fn report_progress(&self, fraction: f64) {
        // SAFETY: the call only stores the number.
        unsafe { sys::boinc_fraction_done(fraction.clamp(0.0, 1.0)) };
    }

    /// Whether the client's checkpoint period has passed since [`Self::checkpoint_completed`].
    pub fn checkpoint_is_due(&self) -> bool {
        // SAFETY: only this thread counts critical sections. They need not balance: without direct
        // action the count decides nothing.
        unsafe { sys::boinc_time_to_checkpoint() != 0 }
    }

    /// Tells the client that the work so far is saved, and starts a new period.
    pub fn checkpoint_completed(&self) {
        // SAFETY: as in `checkpoint_is_due`.
        unsafe { sys::boinc_checkpoint_completed() };
    }

    /// Reports success and exits. The library first waits 2 s for its last message to be read.
    pub fn finish(self) -> ! {
        // SAFETY: the library is initialised.
        unsafe { sys::boinc_finish(0) };
        unreachable!("boinc_finish exits")
    }

    /// Exits unfinished, so that the client starts the task again later. No exit handler runs, so
    /// other threads may still be inside a driver.
    pub fn quit(self) -> ! {
        // SAFETY: `_exit` has no preconditions.
        unsafe { sys::boinc_rs_exit_now(0) }
    }

    /// Exits as [`Self::quit`] does, with the status that acknowledges an abort.
    pub fn abort(self) -> ! {
        // SAFETY: `_exit` has no preconditions.
        unsafe { sys::boinc_rs_exit_now(sys::EXIT_ABORTED_BY_CLIENT as c_int) }
    }

    /// Exits, asking the client to show the reason and to try again after the delay, which is cut
    /// to a day. Returns only if that request cannot be made.
    pub fn exit_temporarily(self, delay: Duration, reason: &str) -> Error {
        let seconds = delay.as_secs().min(LONGEST_DELAY_SECONDS) as c_int;
        // The client reads one line.
        let reason = match CString::new(reason.replace('\n', " ")) {
            Ok(reason) => reason,
            Err(error) => return error.into(),
        };
        Error::Library {
            function: "boinc_temporary_exit",
            // SAFETY: the library is initialised, and `reason` ends in a zero.
            code: unsafe { sys::boinc_rs_temporary_exit(seconds, reason.as_ptr()) },
        }
    }
}

fn check(function: &'static str, code: c_int) -> Result<(), Error> {
    match code {
        0 => Ok(()),
        _ => Err(Error::Library { function, code }),
    }
}
