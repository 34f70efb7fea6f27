//! From the paths on the command line to the units, each with the name of its result.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use crate::failure::BadInput;

/// The units named, with each directory replaced by its `.dat` files in order of name. Refuses
/// units whose results would share a name.
pub fn list(arguments: Vec<PathBuf>) -> Result<Vec<PathBuf>, BadInput> {
    let mut units = Vec::new();
    for path in arguments {
        if path.is_dir() {
            let problem = |cause: &str| BadInput(format!("{}: {cause}", path.display()));
            let found = units_in(&path).map_err(|error| problem(&error.to_string()))?;
            if found.is_empty() {
                return Err(problem("this directory holds no .dat file"));
            }
            units.extend(found);
        } else {
            units.push(path);
        }
    }
    let mut owners = HashMap::with_capacity(units.len());
    for unit in &units {
        if let Some(other) = owners.insert(name(unit), unit) {
            return Err(BadInput(format!(
                "{} and {} would share the result {}.out",
                other.display(),
                unit.display(),
                name(unit).display()
            )));
        }
    }
    Ok(units)
}

/// The NAME of NAME.dat. Any other file keeps its whole name.
pub fn name(unit: &Path) -> &OsStr {
    let name = if is_dat(unit) {
        unit.file_stem()
    } else {
        unit.file_name()
    };
    name.unwrap_or_default()
}

fn is_dat(path: &Path) -> bool {
    path.extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("dat"))
}

fn units_in(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = directory.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| is_dat(path));
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}
