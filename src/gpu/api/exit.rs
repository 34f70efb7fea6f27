//! A time limit on the end of the process, where a driver's exit handlers may wait for its card.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

static DRIVER_IS_LOADED: AtomicBool = AtomicBool::new(false);

pub(super) fn note_driver() {
    DRIVER_IS_LOADED.store(true, Ordering::Relaxed);
}

/// Call it when all is written, just before the process exits with this status. If a driver has
/// been used and the process is still there after 5 s, it ends without further exit handlers.
pub fn limit_exit(status: u8) {
    if !DRIVER_IS_LOADED.load(Ordering::Relaxed) {
        return;
    }
    // Without the thread, the exit only lacks its limit.
    let _ = thread::Builder::new().spawn(move || {
        // In steps, so that time in which the process is stopped does not count.
        (0..50).for_each(|_| thread::sleep(Duration::from_millis(100)));
        crate::system::exit_at_once(status)
    });
}
