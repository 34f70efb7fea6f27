//! Checkpoints: a finished prefix of a unit's search, kept in a file.

mod file;
mod fingerprint;
mod format;
mod state;

use std::time::Duration;

pub use file::{CheckpointFile, is_faulty_card};
pub use fingerprint::Fingerprint;
pub use state::Checkpoint;

/// Reads the value of `--checkpoint-interval`.
pub fn parse_interval(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a positive number of seconds, such as 60 or 0.5")
}
