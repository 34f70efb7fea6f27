//! The files of a slot: the result, and the log that the client uploads.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::checkpoint::durable;
use crate::kind::Report;

/// The log is shortened at a start that finds it longer than this. BOINC reports 63 KiB.
const LONGEST_LOG: usize = 16 << 10;
/// How much of each end of it is then kept.
const KEPT_LOG: usize = 4 << 10;
/// Linux follows no more symbolic links than this.
const MOST_LINKS: usize = 40;

/// The file that `out` stands for.
pub struct ResultFile(PathBuf);

impl ResultFile {
    /// Follows symbolic links by hand, because the file at their end does not exist yet.
    pub fn new(mut path: PathBuf) -> Self {
        for _ in 0..MOST_LINKS {
            match path.read_link() {
                Ok(target) => path.set_file_name(target),
                Err(_) => break,
            }
        }
        Self(path)
    }

    /// Whether this is a device or a pipe, which must be neither removed nor replaced.
    fn is_special(&self) -> bool {
        self.0.metadata().is_ok_and(|file| !file.is_file())
    }

    /// Removes what an earlier unit left, which would pass for this one's result.
    pub fn clear(&self) -> Result<()> {
        if self.is_special() {
            return Ok(());
        }
        durable::remove(&self.0)
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let text = report.to_string();
        if self.is_special() {
            let context = || format!("cannot write {}", self.0.display());
            return fs::write(&self.0, text).with_context(context);
        }
        durable::replace(&self.0, text.as_bytes())
    }
}

/// Drops the middle of a log that many restarts have made long. The file is rewritten in place,
/// since stderr appends to it.
pub fn shorten_log(path: &Path) {
    let log = fs::read(path).unwrap_or_default();
    if log.len() > LONGEST_LOG {
        let (head, tail) = (&log[..KEPT_LOG], &log[log.len() - KEPT_LOG..]);
        // A log that cannot be shortened is no reason to fail the task.
        let _ = fs::write(
            path,
            [head, b"\n[earlier restarts left out]\n", tail].concat(),
        );
    }
}
