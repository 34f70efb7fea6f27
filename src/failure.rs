//! Failures, and the exit status of each.

use std::io;
use std::process::ExitCode;

/// Bad input or usage. The text names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Reports a failure on stderr, and returns 2 if it is bad input and 1 otherwise. A reader that
/// closed its pipe has what it wants, so that failure is not reported.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if !error.downcast_ref().is_some_and(closed_pipe) {
        log::error!("{error:#}");
    }
    ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
}
