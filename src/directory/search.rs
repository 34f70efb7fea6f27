//! The directory of a whole search: the units in one folder, and the results in another.
//!
//! Units can be made again, so only the results are worth keeping. Their folder has its own
//! note of which search it belongs to, and can be moved alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use log::warn;
use tempfile::TempDir;

use super::costs::{Listed, Total};
use super::limits::admit;
use super::manifest::{self, Entry, Header, Manifest, NOTE, RESULTS, UNITS, manifests};
use super::shard::{Shard, Weight};
use super::sharing;
use super::supply::Folders;
use super::units::{UnitDirectory, claim, holds};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::durable::{self, Survives};

/// A directory that holds the manifest of its search, and has or can make each unit of one shard.
pub struct SearchDirectory {
    /// The folder of the units and the manifest.
    pub units: PathBuf,
    /// The folder of the results and checkpoints.
    pub results: PathBuf,
    pub total: Total,
    header: Header,
    /// Whether each unit of the manifest is in the shard, if there is one.
    selected: Option<Vec<bool>>,
    /// Holds the units, if the directory lacks them and cannot be written.
    _spare: Option<TempDir>,
}

impl SearchDirectory {
    /// Writes the manifest, and any units that cannot be made on demand, unless all that is there and
    /// whole, or waits while another process does. Refuses the directory of another search.
    pub fn open(
        path: &Path,
        header: &Header,
        shard: Option<Shard>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (mut units, results) = (path.join(UNITS), path.join(RESULTS));
        let (note, own_units) = (results.join(NOTE), units.clone());
        let lists = [&manifests(&units)[..], std::slice::from_ref(&note)].concat();
        let is_begun = || holds(&[path, &own_units], &lists, header);
        let estimate =
            || header.estimate(monitor).and_then(|it| admit(&it, Some(path)).map(|()| it));
        // A search that is refused leaves nothing behind.
        let early = if is_begun()? { None } else { Some(estimate()?) };
        let is_ranged = header.kind.is_ranged();
        let has_note = || {
            Manifest::open(&note)
                .is_ok_and(|it| it.header() == header && (!is_ranged || it.is_whole()))
        };
        let copy = |units: &Path| match is_ranged {
            true => fs::read(units.join(manifest::FILE_NAME)),
            false => header.line(),
        };
        let check = |units: &Path| {
            let checked = check_units(units, header, shard)?;
            match is_ranged && has_note() && copy(units)? != fs::read(&note)? {
                true => Err(Error::in_file(units, "its manifest is not the one of the results")),
                false => Ok(checked),
            }
        };
        let (mut checked, mut spare) = (check(&units), None);
        let folder = if units.is_dir() { &own_units } else { path };
        let is_read_only = || early.is_none() && tempfile::tempfile_in(folder).is_err();
        if checked.is_err() && is_read_only() {
            units = spare.insert(TempDir::new()?).path().to_owned();
        }
        let lacks_note = || !has_note() && !is_read_only();
        if checked.is_err() || lacks_note() {
            let is_needed = || {
                is_begun()?;
                checked = check(&units);
                Ok(checked.is_err() || lacks_note())
            };
            if let Some(claim) = claim(&units, monitor, is_needed)? {
                let (survives, keeps_note) = (Survives::Kill, !is_read_only());
                let folders = Folders { units: &units, results: Some(&results) };
                let directory = UnitDirectory { folders, header, claim, survives };
                if let Err(fault) = checked {
                    let exists = units.join(manifest::FILE_NAME).exists();
                    if Manifest::open(&units).map_or(exists, |it| it.header() == header) {
                        warn!("{fault}; the units are written again, and the results are kept");
                    }
                    directory.write(&mut early.map_or_else(estimate, Ok)?, monitor)?;
                    checked = check_units(&units, header, shard);
                }
                if keeps_note {
                    fs::create_dir_all(&results).map_err(|it| Error::in_file(&results, it))?;
                    durable::replace(&note, &copy(&units)?)?;
                }
            }
        }
        // Another search may have been written since the first look.
        is_begun()?;
        let (total, selected) = checked?;
        Ok(Self { units, results, total, header: header.clone(), selected, _spare: spare })
    }

    /// Gives `search` the units of each method. While one is searched, another thread makes the next.
    pub fn with_units<T>(
        &self,
        monitor: &Monitor,
        search: impl FnOnce(Vec<mpsc::IntoIter<Result<Listed>>>) -> T,
    ) -> T {
        let Self { units, results, header, selected, .. } = self;
        let folders = Folders { units, results: Some(results) };
        thread::scope(|scope| {
            let start = |kind| {
                let (sender, receiver) = mpsc::sync_channel(0);
                let is_wanted = move |index, entry: &Entry| {
                    is_selected(selected.as_deref(), index) && header.kind_of(entry) == kind
                };
                scope.spawn(move || {
                    // A send fails only once the search has ended.
                    let take = |unit| sender.send(Ok(unit)).map_err(|_| Error::Stopped);
                    if let Err(error) = folders.feed(is_wanted, take, monitor) {
                        let _ = sender.send(Err(error));
                    }
                });
                receiver.into_iter()
            };
            search(header.kinds().into_iter().map(start).collect())
        })
    }
}

fn is_selected(selected: Option<&[bool]>, index: usize) -> bool {
    selected.is_none_or(|all| all.get(index) == Some(&true))
}

/// The units of the shard, if the manifest is whole and each of them is as it says.
fn check_units(
    units: &Path,
    header: &Header,
    shard: Option<Shard>,
) -> Result<(Total, Option<Vec<bool>>)> {
    if Manifest::open(units)?.header() != header {
        return Err(Error::in_file(units, "its manifest is of another search"));
    }
    let select = |shard: Shard| -> Result<_> {
        let weight = |entry: Entry| Weight::new(entry.name.as_ref(), entry.microseconds);
        let weights = Manifest::open(units)?.map(|entry| entry.map(weight));
        Ok(shard.select(&weights.collect::<Result<Vec<_>>>()?))
    };
    let selected = shard.map(select).transpose()?;
    let mut total = Total { units: 0, cost: 0.0, from_manifest: true };
    for (index, entry) in Manifest::open(units)?.enumerate() {
        let entry = entry?;
        if is_selected(selected.as_deref(), index) {
            entry.check_file(units)?;
            total.units += 1;
            total.cost += entry.microseconds as f64;
        }
    }
    Ok((total, selected))
}

/// The search that a directory holds, or that of the units in it.
pub fn header_in(path: &Path) -> Option<Header> {
    let files = [manifests(path), manifests(&path.join(UNITS))].concat();
    let mut files = files.into_iter().chain([path.join(RESULTS).join(NOTE)]);
    files.find_map(|file| Some(Manifest::open(&file).ok()?.header().clone()))
}

/// The folder of results, given that or the directory of its search.
pub fn results_in(directory: &Path) -> PathBuf {
    Some(directory.join(RESULTS)).filter(|results| results.is_dir()).unwrap_or(directory.into())
}

/// The manifest in a directory, in its folder of units, or in such a folder beside it, or else the
/// copy that its results have. Fails if it is not whole yet.
pub fn find_manifest(directory: &Path) -> Result<Option<PathBuf>> {
    let beside = directory.join("..").join(UNITS);
    for units in [directory.join(UNITS), directory.to_owned(), beside] {
        // In this order, since the first is renamed to the second.
        let [partial, whole] = manifests(&units);
        let (is_begun, name) = (partial.exists(), units.display());
        if whole.is_file() {
            return Ok(Some(whole));
        } else if is_begun {
            return Err(Error::Failed(match sharing::living(&units).is_empty() {
                true => format!(
                    "the writing of the units in {name} was stopped: give its command again"
                ),
                false => {
                    format!("nothing is searched yet: the units in {name} are still being written")
                }
            }));
        }
    }
    Ok(Some(results_in(directory).join(NOTE))
        .filter(|it| Manifest::open(it).is_ok_and(Manifest::is_whole)))
}
