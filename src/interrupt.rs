//! Putting off Ctrl-C and SIGTERM until a checkpoint is saved.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// `timeout` and job schedulers send their signal twice, so signals this close count as one.
const SAME_REQUEST: Duration = Duration::from_secs(1);

/// Records SIGINT or SIGTERM. Another one, a second or more later, ends the process at once.
///
/// SIGHUP is left alone, so that `nohup` works.
pub struct Interrupt {
    received: Arc<AtomicUsize>,
    /// Whether the next signal ends the process at once.
    repeated: Arc<AtomicBool>,
    noticed: Once,
}

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let received = Arc::new(AtomicUsize::new(0));
        let repeated = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, repeated.clone())
                .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                .context("cannot install a signal handler")?;
        }
        Ok(Self {
            received,
            repeated,
            noticed: Once::new(),
        })
    }

    pub fn received(&self) -> bool {
        let received = self.received.load(Ordering::SeqCst) != 0;
        if received {
            self.noticed.call_once(|| {
                let repeated = self.repeated.clone();
                thread::spawn(move || {
                    thread::sleep(SAME_REQUEST);
                    repeated.store(true, Ordering::SeqCst);
                });
            });
        }
        received
    }

    /// Stops putting signals off, and obeys one that has come.
    pub fn release(self) {
        self.repeated.store(true, Ordering::SeqCst);
        if self.received() {
            self.obey();
        }
    }

    /// Dies of the signal received. That is what tells a shell to leave its loop, and a BOINC
    /// client to restart the task.
    pub fn obey(&self) -> ! {
        let _ = low_level::emulate_default_handler(self.received.load(Ordering::SeqCst) as i32);
        unreachable!("both signals end a process")
    }
}
