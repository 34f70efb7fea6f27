//! What each system tells of a process, in one form.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde::{Deserialize, Serialize};

/// What a handler of Ctrl-C, or of the system's other requests to stop, shares with the program.
#[derive(Clone, Default)]
pub struct StopSignals {
    /// The number of the last signal, or 0 if none has come.
    pub received: Arc<AtomicUsize>,
    /// Whether the next signal ends the process at once.
    pub fatal: Arc<AtomicBool>,
}

/// What tells a process from every other, also from a later one with the same number.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// Equal for processes that can see each other.
    pub(super) view: String,
    pub(super) number: u32,
    /// When it started, in the system's own unit.
    pub(super) started: u64,
}

pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into()
}
