//! Putting off Ctrl-C and SIGTERM until a checkpoint is saved.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Records the first SIGINT or SIGTERM. A second one ends the process at once.
///
/// SIGHUP is left alone, so that `nohup` works.
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let received = Arc::new(AtomicUsize::new(0));
        let repeated = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, repeated.clone())
                .and_then(|_| flag::register(signal, repeated.clone()))
                .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                .context("cannot install a signal handler")?;
        }
        Ok(Self(received))
    }

    pub fn received(&self) -> bool {
        self.0.load(Ordering::SeqCst) != 0
    }

    /// Dies of the signal received. That is what tells a shell to leave its loop, and a BOINC
    /// client to restart the task.
    pub fn obey(&self) -> ! {
        let _ = low_level::emulate_default_handler(self.0.load(Ordering::SeqCst) as i32);
        unreachable!("both signals end a process")
    }
}
