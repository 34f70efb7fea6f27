//! Which failures of a card are worth another try later.

use std::fs::File;
use std::io::{self, Write};
use std::time::Duration;

use boinc_rs::Task;
use getdecics::{DeviceErrorKind, Error, os};
use log::warn;

/// The wait for a busy card. The client gives up after 100 such exits, which is then 16 hours.
const BUSY_DELAY: Duration = Duration::from_secs(600);
/// Time for the system to reset a card that hung.
const HANG_DELAY: Duration = Duration::from_secs(120);
/// A task fails once its card has hung this many times. The client's own count is no use here: it
/// starts again at each checkpoint.
const MOST_HANGS: u64 = 4;
/// A file in the slot with one byte for each hang.
const HANGS_FILE: &str = "hangs";
/// The client reads so many bytes of a reason.
const LONGEST_REASON: usize = 254;

/// Exits, and asks the client to start the task again later, unless the error is final or the
/// request fails.
pub fn unless_final(task: Task, error: Error) -> Error {
    let (delay, mut reason) = match error.device_kind() {
        Some(DeviceErrorKind::Busy) => {
            (BUSY_DELAY, format!("the card is busy or out of memory: {error}"))
        }
        Some(DeviceErrorKind::Denied) => (BUSY_DELAY, error.to_string()),
        Some(DeviceErrorKind::Hung) if task.init_data().is_some() => match count_hang() {
            Ok(..MOST_HANGS) => (HANG_DELAY, error.to_string()),
            Ok(count) => return error.context(format!("giving up after {count} hangs")),
            Err(cause) => {
                warn!("cannot write {HANGS_FILE}: {cause}");
                return error;
            }
        },
        _ => return error,
    };
    warn!("{reason}; asking the client to try again later");
    while reason.len() > LONGEST_REASON {
        reason.pop();
    }
    crate::signals::limit_exit(0);
    error.context(task.exit_temporarily(delay, &reason))
}

/// Records a hang, and gives the number that this task has had.
fn count_hang() -> io::Result<u64> {
    let mut file = File::options().append(true).create(true).open(HANGS_FILE)?;
    file.write_all(b"\n")?;
    let count = file.metadata()?.len();
    os::close(file).map(|()| count)
}
