//! Puts off Ctrl-C and the system's other requests to end until the work is saved.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use getdecics::Monitor;

/// `timeout` and job schedulers send their signal twice, so signals this close count as one.
const SAME_REQUEST: Duration = Duration::from_secs(1);

struct State {
    /// What a signal stops. With none, it ends the process at once.
    monitor: Option<Monitor>,
    /// The signal that is being put off, and when it came.
    received: Option<(i32, Instant)>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { monitor: None, received: None });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes charge of the signals. It must be called before any thread is started.
pub fn listen() -> std::io::Result<()> {
    system::listen(|signal| {
        let state = &mut *state();
        let Some(monitor) = &state.monitor else { return false };
        monitor.stop();
        state.received.get_or_insert((signal, Instant::now())).1.elapsed() < SAME_REQUEST
    })
}

/// Does some work, during which a signal stops the monitor. Another one, a second or more later,
/// ends the process at once.
pub fn deferring<T>(monitor: &Monitor, work: impl FnOnce() -> T) -> T {
    state().monitor = Some(monitor.clone());
    let outcome = work();
    state().monitor = None;
    outcome
}

/// Dies of the signal that was put off, if one was. That is what tells a shell to leave its loop,
/// and a BOINC client to restart the task.
pub fn obey() {
    if let Some((signal, _)) = state().received {
        system::die_of(signal);
    }
}

/// Call it when all is written, just before the process exits with this status. A driver's exit
/// handlers may wait for their card, so after 5 s the process ends without them.
pub fn limit_exit(status: u8) {
    if getdecics::gpu::driver_is_loaded() {
        // Without the thread, the exit only lacks its limit.
        let _ = thread::Builder::new().spawn(move || {
            // In steps, so that time in which the process is stopped does not count.
            (0..50).for_each(|_| thread::sleep(Duration::from_millis(100)));
            system::exit_at_once(status.into())
        });
    }
}
