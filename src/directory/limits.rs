//! Refusing a search that is too large.

use std::path::Path;

use super::manifest::{FILE_NAME, RESULTS, UNITS};
use super::units::JOBS;
use crate::error::{Error, Result};
use crate::method::Estimate;
use crate::{os, words};

/// The most units in one directory.
pub(super) const MAX_UNITS: f64 = 1e7;

/// Why the search is too large for any disk, if it is.
pub(super) fn refusal(estimate: &Estimate) -> Option<String> {
    let advice = "raise --task-size, or take one --field at a time";
    let cause = || format!("The limit is {MAX_UNITS:e} units: {advice}.");
    estimate.refusal.clone().or_else(|| (estimate.total().units > MAX_UNITS).then(cause))
}

/// Fails if the method refuses the search, or if it does not fit in a directory or on the disk of
/// `out_dir`.
pub fn admit(estimate: &Estimate, out_dir: Option<&Path>) -> Result<()> {
    let need = estimate.total().bytes;
    let free = out_dir.and_then(|path| room(path, need)).filter(|&free| need > free);
    let lack = free.map(|free| format!("Only {} are free there.", words::bytes(free)));
    let Some(reason) = refusal(estimate).or(lack) else { return Ok(()) };
    let size = estimate.sentence();
    Err(Error::BadInput(format!("the search is too large: about {size}. {reason}")))
}

/// The bytes that a search can take in a directory, as far as it has a need for them and the
/// system tells. A directory that holds another search is refused later, so the files there are its own.
fn room(path: &Path, need: f64) -> Option<f64> {
    // The directory may not have been made yet.
    let absolute = std::path::absolute(path).ok()?;
    let free = absolute.ancestors().find_map(|path| os::free_space(path).ok())? as f64;
    let folders = ["", UNITS, RESULTS].map(|folder| path.join(folder));
    let taken = || folders.iter().map(|folder| taken_space(folder)).sum();
    Some(free + if need > free { taken() } else { 0.0 })
}

/// The bytes that the units, lists, results and checkpoints in a directory take on the disk.
fn taken_space(path: &Path) -> f64 {
    const ENDINGS: [&str; 6] = [".dat", ".out", ".checkpoint", ".partial", FILE_NAME, JOBS];
    let entries = path.read_dir().into_iter().flatten().flatten();
    let own = entries.filter(|entry| {
        let name = entry.file_name();
        (ENDINGS.iter()).any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
    });
    let sizes = own.filter_map(|entry| Some(os::taken_space(&entry.metadata().ok()?)));
    sizes.sum::<u64>() as f64
}
