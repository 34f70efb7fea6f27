//! The directory of `search`: the units in one folder, and the results in another.
//!
//! The units follow from the command, so only the results are worth keeping. Their folder has its
//! own note of which search it belongs to, and can be moved alone.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use log::warn;

use crate::checkpoint::durable;
use crate::commands::generate::directory::{self, Directory};
use crate::commands::generate::native::Planned;
use crate::commands::generate::request::Request;
use crate::commands::run::{Listed, Total};
use crate::failure::BadInput;
use crate::manifest::{self, Header, Manifest};

const UNITS: &str = "units";
const RESULTS: &str = "results";
const CERTIFICATE: &str = "certificate.json";
/// In the folder of results: the first line of the manifest.
const NOTE: &str = "search.json";

/// A directory that holds every unit of its search, and that no other process is searching.
pub struct SearchDirectory {
    path: PathBuf,
    total: Total,
    _lock: File,
}

impl SearchDirectory {
    /// Writes the units, unless all are there and whole. Refuses the directory of another search.
    pub fn open(path: &Path, request: &Request) -> Result<Self> {
        let (header, units) = (&request.header, path.join(UNITS));
        // A search that is refused leaves nothing behind.
        let planned = match holds(path, header)? {
            true => None,
            false => Some(Planned::new(request, Some(path), false)?),
        };
        let results = path.join(RESULTS);
        fs::create_dir_all(&results)
            .map_err(|error| BadInput(format!("{}: {error}", results.display())))?;
        let lock = lock(path)?;
        let note = manifest::Writer::new(Vec::new(), header)?.into_inner();
        durable::replace(&results.join(NOTE), &note)?;

        let total = match check_units(&units) {
            Ok(total) => total,
            Err(fault) => {
                if units.join(manifest::FILE_NAME).exists() {
                    warn!("{fault}; the units are written again, and the results are kept");
                }
                // Much of the disk space that a search needs may be its own by now.
                let planned = planned.map_or_else(|| Planned::new(request, None, false), Ok)?;
                planned.write(Directory::overwrite(&units, header)?)?;
                check_units(&units)?
            }
        };
        Ok(Self {
            path: path.to_owned(),
            total,
            _lock: lock,
        })
    }

    /// The folder of the units and the manifest.
    pub fn units(&self) -> PathBuf {
        self.path.join(UNITS)
    }

    /// The folder of the results and checkpoints.
    pub fn results(&self) -> PathBuf {
        self.path.join(RESULTS)
    }

    pub fn certificate(&self) -> PathBuf {
        self.path.join(CERTIFICATE)
    }

    pub fn total(&self) -> Total {
        self.total
    }

    /// The units, read from the manifest one at a time.
    pub fn listed(&self) -> Result<impl Iterator<Item = Result<Listed>> + Send> {
        let units = self.units();
        Ok(Manifest::open(&units)?.map(move |entry| {
            let entry = entry?;
            Ok(Listed {
                path: entry.path(&units),
                cost: entry.microseconds as f64,
            })
        }))
    }
}

/// Whether the search has been begun in this directory. Fails if another one has.
fn holds(path: &Path, header: &Header) -> Result<bool> {
    let units = path.join(UNITS);
    let mut found = false;
    for file in (directory::manifests(&units).into_iter()).chain([path.join(RESULTS).join(NOTE)]) {
        match Manifest::open(&file).as_ref().map(Manifest::header) {
            Ok(other) if other != header => bail!(BadInput(format!(
                "{} is of another search, for {}, in {} units with --task-size {:e}: choose \
                 another --out-dir",
                file.display(),
                other.scope(),
                other.kind(),
                other.task_size as f64
            ))),
            outcome => found |= outcome.is_ok(),
        }
    }
    if !found {
        directory::check_unused(path)?;
        directory::check_unused(&units)?;
    }
    Ok(found)
}

/// Keeps other processes out until the file is closed, if the file system has locks.
fn lock(path: &Path) -> Result<File> {
    let name = path.display();
    let directory = File::open(path).with_context(|| format!("cannot open {name}"))?;
    if let Err(TryLockError::WouldBlock) = directory.try_lock() {
        bail!("another process is searching in {name}");
    }
    Ok(directory)
}

/// The size of the search, if the manifest is whole and every unit is as it says.
fn check_units(units: &Path) -> Result<Total, BadInput> {
    let mut total = Total::default();
    for entry in Manifest::open(units)? {
        let entry = entry?;
        entry.check_file(units)?;
        total.units += 1;
        total.cost += entry.microseconds as f64;
    }
    Ok(total)
}
