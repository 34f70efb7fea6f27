//! Refusing a search that is too large.

use std::fmt::Display;
use std::path::Path;

use martinet::QuadraticField;
use martinet::generation::Outline;

use super::figures::{self, Figures};
use crate::failure::BadInput;

/// The most units in one directory.
const MAX_UNITS: f64 = 1e7;

/// Passes on what was planned, unless that failed for the reason it holds, or the search does not
/// fit in a directory or on the disk of `out_dir`.
pub fn admit<T>(
    planned: Result<T, String>,
    total: impl Figures,
    out_dir: Option<&Path>,
) -> Result<T, BadInput> {
    let reason = match (planned, out_dir.and_then(free_space)) {
        (Err(reason), _) => reason,
        _ if total.units() > MAX_UNITS => format!(
            "The limit is {MAX_UNITS:e} units: raise --task-size, or take one --field at a time."
        ),
        (_, Some(free)) if total.bytes() > free => {
            format!("Only {} are free there.", figures::bytes(free))
        }
        (Ok(planned), _) => return Ok(planned),
    };
    let figures = total.sentence();
    Err(BadInput(format!(
        "the search is too large: about {figures}. {reason}"
    )))
}

/// The reason for refusing a search whose integers would overflow over this base field.
pub fn beyond(outline: &Outline, cause: impl Display) -> String {
    let name = figures::name(outline);
    format!("Over {name} it is beyond the range of this program's worker: {cause}.")
}

/// The base field, or the reason for refusing it.
pub fn base_field(outline: &Outline) -> Result<QuadraticField, String> {
    (outline.field()).ok_or_else(|| beyond(outline, "the base field is too large"))
}

/// The bytes free where a directory is or would be made, if the system tells.
fn free_space(path: &Path) -> Option<f64> {
    let path = std::path::absolute(path).ok()?;
    let system = path
        .ancestors()
        .find_map(|path| rustix::fs::statvfs(path).ok())?;
    Some(system.f_bavail as f64 * system.f_frsize as f64)
}
