//! From the paths on the command line to the units, each with the name of its result.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use log::warn;

use super::manifest::{manifests, partial};
use super::sharing;
use super::units::JOBS;
use crate::error::{Error, Result};
use crate::os::stray;

/// The units named, with each directory replaced by its `.dat` files in order of name. Refuses
/// units whose results would share a name.
///
/// Two files of one directory that differ only as `.dat` and `.DAT` do are no fault of the command
/// line. The later one is among the bad entries that come second, and the others still run.
pub fn list(arguments: Vec<PathBuf>) -> Result<(Vec<PathBuf>, Vec<Error>)> {
    let (mut units, mut bad) = (Vec::new(), Vec::new());
    for path in arguments {
        if path.is_dir() {
            check_whole(&path)?;
            let mut found =
                stray::files_in(&path, "dat", 1).map_err(|it| Error::in_file(&path, it))?;
            if found.is_empty() {
                return Err(Error::in_file(&path, "this directory holds no .dat file"));
            }
            for (index, clash) in clashes(&found).into_iter().rev() {
                found.remove(index);
                bad.push(clash);
            }
            units.extend(found);
        } else {
            units.push(path);
        }
    }
    match clashes(&units).into_iter().next() {
        Some((_, clash)) => Err(clash),
        None => Ok((units, bad)),
    }
}

/// The units whose results would have the name of an earlier one's, by index.
fn clashes(units: &[PathBuf]) -> Vec<(usize, Error)> {
    let mut owners = HashMap::with_capacity(units.len());
    let mut clashes = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let (first, owner) = *owners.entry(name(unit)).or_insert((index, unit));
        if first != index {
            let (owner, unit, name) = (owner.display(), unit.display(), name(unit).display());
            let clash = format!("{owner} and {unit} would share the result {name}.out");
            clashes.push((index, Error::BadInput(clash)));
        }
    }
    clashes
}

/// Keeps a part of a generated search from passing for all of it.
fn check_whole(directory: &Path) -> Result<()> {
    let ([begun, whole], name) = (manifests(directory), directory.display());
    if begun.exists() && !whole.exists() || partial(&directory.join(JOBS)).exists() {
        if !sharing::living(directory).is_empty() {
            let cause = format!("another process is still writing the units of {name}");
            return Err(Error::Failed(cause));
        }
        warn!("{name} lacks some units of its search: give the `generate` command again");
    }
    Ok(())
}

/// The NAME of NAME.dat. Any other file keeps its whole name.
pub fn name(unit: &Path) -> &OsStr {
    let is_dat = unit.extension().is_some_and(|it| it.eq_ignore_ascii_case("dat"));
    if is_dat { unit.file_stem() } else { unit.file_name() }.unwrap_or_default()
}
