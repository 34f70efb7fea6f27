//! What each system tells of a process, in one form.

use serde::{Deserialize, Serialize};

use super::this;

/// What tells a process from every other, also from a later one with the same number.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// Equal for processes that can see each other.
    pub(super) view: String,
    pub(super) number: u32,
    /// When it started, in the system's own unit.
    pub(super) started: u64,
}

impl Process {
    /// This process, if the system tells. Linux and Windows do.
    pub fn current() -> Option<Self> {
        this::process(None)
    }

    /// Whether it still runs, if this process can tell.
    pub fn runs(&self) -> Option<bool> {
        let is_visible = Self::current()?.view == self.view && !this::is_hidden(self.number);
        is_visible.then(|| this::process(Some(self.number)).as_ref() == Some(self))
    }
}

pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into()
}
