//! The `getdecics` command: flags, messages, progress bars, signals and the BOINC worker.
//!
//! The crate in `python/` has this file as a module, and needs its modules and its dependencies.

pub(crate) mod cli;
pub(crate) mod commands;
pub(crate) mod flags;
pub(crate) mod layout;
pub(crate) mod progress;
pub(crate) mod signals;
pub(crate) mod streams;
pub(crate) mod verdict;
#[cfg(feature = "boinc")]
pub(crate) mod worker;
pub(crate) mod worker_flags;

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use getdecics::{Error, Result};

#[allow(dead_code, reason = "Python calls `run`")]
fn main() -> ExitCode {
    ExitCode::from(run(env::args_os().collect()))
}

/// All that the process does, from before its first thread to its exit status.
pub(crate) fn run(arguments: Vec<OsString>) -> u8 {
    // NVIDIA's driver gets two hardware queues, unless the user has chosen. Each takes 6 MB or more
    // of pinned memory, under OpenCL too. The usual eight gain a tenth at most, on many threads.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    #[allow(unsafe_code)]
    if env::var_os(QUEUES).is_none() {
        // SAFETY: no thread has been started yet.
        unsafe { env::set_var(QUEUES, "2") };
    }
    progress::start_log();
    let run = || -> Result<u8> {
        signals::listen()?;
        let status = cli::run(arguments)?;
        streams::close_stdout().map(|()| status)
    };
    let status = run().unwrap_or_else(|error| {
        match &error {
            Error::Stopped => log::warn!("interrupted; the same command goes on from here"),
            // A reader that closed its pipe has what it wants.
            Error::Io(error) if error.kind() == ErrorKind::BrokenPipe => {}
            error => log::error!("{error}"),
        }
        if matches!(error, Error::BadInput(_)) { 2 } else { 1 }
    });
    signals::obey();
    signals::limit_exit(status);
    status
}
