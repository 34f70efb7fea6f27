//! The files from which a table is made.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use log::warn;

use super::absence::Lookup;
use super::expected::ExpectedResults;
use super::find::Wanted;
use super::input::{Holds, Input};
use super::pari::Pari;
use super::stored::Merge;
use super::table::Table;
use super::tabulate::{Lot, tabulate};
use crate::directory::{Round, find_manifest, manifest, results_in};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::{self, durable, stray};
use crate::words::count;

/// Stored tables, folders of them and the LMFDB's downloads, or else results and directories to
/// search for `*.out`. Any file may be a pipe, and `-` is stdin. PARI/GP works on the threads of the current pool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// The files and directories.
    pub paths: Vec<PathBuf>,
    /// The manifest of the one search whose results are taken, or its directory. By default
    /// manifests are looked for beside the results, and all results are taken.
    pub manifest: Option<PathBuf>,
    /// Whether stored rows are taken as they stand, though no certificate states their digest.
    pub unchecked: bool,
}

impl Table {
    /// [`Sources::read`] for these paths.
    pub fn read(paths: impl IntoIterator<Item: Into<PathBuf>>, monitor: &Monitor) -> Result<Self> {
        Sources::new(paths).read(monitor)
    }
}

impl Sources {
    /// These files and directories.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The table of all their fields. A stored row that is false is an error, and one that is not
    /// reduced is reduced. A false result is only [refused](Table::refused).
    pub fn read(&self, monitor: &Monitor) -> Result<Table> {
        self.table(None, monitor)
    }

    /// The table with only the fields of some polynomials, and [what it says](Table::look_up) of
    /// each. Of a stored table only those rows have to be confirmed.
    pub fn find(&self, polynomials: &[String], monitor: &Monitor) -> Result<(Table, Vec<Lookup>)> {
        let wanted = Wanted::new(polynomials, monitor)?;
        let table = self.table(Some(&wanted), monitor)?;
        let lookups = table.lookups(&wanted)?;
        let found = HashSet::<_>::from_iter(lookups.iter().filter_map(|lookup| match lookup {
            Lookup::Present(field) => Some(field.polynomial().0),
            _ => None,
        }));
        Ok((table.retain(monitor, |field| Ok(found.contains(&field.polynomial().0)))?, lookups))
    }

    fn table(&self, wanted: Option<&Wanted>, monitor: &Monitor) -> Result<Table> {
        let mut inputs = Vec::new();
        for path in &self.paths {
            match tables_in(path) {
                tables if tables.is_empty() => inputs.push(Input::new(path)?),
                tables => inputs.extend(tables),
            }
        }
        if let Some(certificate) = inputs.iter().find(|it| it.holds() == Holds::Certificate) {
            let cause =
                "it is a certificate: give its table, or check it with `validate --certificate`";
            return Err(Error::in_file(&certificate.path, cause));
        }
        let table = inputs.iter().find(|input| input.is_table());
        if let Some(folder) = table.and(inputs.iter().find(|it| it.path.is_dir())) {
            let cause = "it is no folder of tables, and tables merge only with tables";
            return Err(Error::in_file(&folder.path, cause));
        }
        match table {
            Some(table) if self.manifest.is_some() => {
                Err(Error::in_file(&table.path, "it is a table, but --manifest needs the results"))
            }
            Some(_) => Merge { unchecked: self.unchecked, wanted, monitor }.of(&inputs),
            None => {
                let first = self.paths.first().filter(|it| it.is_dir()).map(|it| results_in(it));
                tabulate(self.lots(inputs)?, &Pari::new(first.as_deref(), monitor))
            }
        }
    }

    /// Finds the results and the checkpoints, and sorts them by their searches.
    fn lots(&self, inputs: Vec<Input>) -> Result<Vec<Lot>> {
        let (mut rest, mut folders) = files_of(inputs)?;
        let (mut lots, mut seen) = (Vec::new(), HashSet::new());
        for folder in folders.clone().iter().filter(|_| self.manifest.is_none()) {
            let Some(round) = Round::first(folder)? else { continue };
            folders.remove(folder);
            let identity = |folder: PathBuf| os::file_identity(&folder).ok();
            let own = identity(results_in(folder));
            if seen.insert(identity(results_in(folder))) {
                let lot = rest.split_off(|path| identity(durable::folder(path)) == own);
                lots.push(Lot { survey: Some(round.scope), ..lot });
            }
        }
        let searches = match &self.manifest {
            Some(path) => vec![ExpectedResults::read(path)?],
            None => searches_of(&folders),
        };
        let is_sure = self.manifest.is_some() || rest.results.is_empty() && !searches.is_empty();
        let others = folders.first().filter(|_| searches.is_empty()).map(|it| searches_beside(it));
        for mut search in searches.into_iter().chain(others.into_iter().flatten()) {
            let mut lot = rest.split_off(|path| search.index(path).is_some());
            if is_sure || !lot.results.is_empty() || !lot.checkpoints.is_empty() {
                let finished: HashSet<_> =
                    lot.results.iter().map(|it| search.index(&it.path)).collect();
                lot.checkpoints.retain(|it| !finished.contains(&search.index(it)));
                search.read_records(&lot.results)?;
                lots.push(Lot { search: Some(search), ..lot });
            }
        }
        // A server keeps many searches in one place, and a search keeps the results of a bound that
        // was taken back.
        let raised =
            lots.iter().filter(|it| it.search.as_ref().is_some_and(|it| it.header.kind.raises));
        let raised = raised.filter_map(|it| Some(durable::folder(&it.results.first()?.path)));
        let raised = HashSet::<_>::from_iter(raised.filter(|it| it.join(manifest::NOTE).exists()));
        let named = HashSet::<_>::from_iter(self.paths.iter().map(PathBuf::as_path));
        let foreign = rest.split_off(|path| {
            self.manifest.is_some()
                || raised.contains(&durable::folder(path)) && !named.contains(path)
        });
        if let Some(Input { path, .. }) = foreign.results.first() {
            let files = count(foreign.results.len(), "file");
            warn!("left out {files} named after no unit of this search, such as {path:?}");
        }
        if !rest.results.is_empty() {
            lots.push(rest);
        } else if lots.is_empty() {
            return Err(Error::BadInput("the directories hold no result: no file *.out".into()));
        }
        Ok(lots)
    }
}

/// The results and the checkpoints in or among the inputs, and all their folders.
fn files_of(inputs: Vec<Input>) -> Result<(Lot, BTreeSet<PathBuf>)> {
    let (mut all, mut folders) = (Lot::default(), BTreeSet::new());
    for input in inputs {
        if input.path.is_dir() {
            let below = |extension| {
                let paths = stray::files_in(&input.path, extension, usize::MAX);
                paths.map_err(|error| Error::in_file(&input.path, error))
            };
            all.results.extend(below("out")?.into_iter().map(Input::file));
            all.checkpoints.extend(below("checkpoint")?);
            folders.insert(input.path);
        } else {
            all.results.push(input);
        }
    }
    let paths = all.results.iter().map(|it| &it.path).chain(&all.checkpoints);
    folders.extend(paths.map(|it| durable::folder(it)));
    Ok((all, folders))
}

/// The tables `*.tsv` of a folder, unless it belongs to a search.
fn tables_in(folder: &Path) -> Vec<Input> {
    let files = |extension, depth| stray::files_in(folder, extension, depth).unwrap_or_default();
    let paths = if folder.is_dir() { files("tsv", 1) } else { Vec::new() };
    let tables = Vec::from_iter(paths.into_iter().map(Input::file).filter(Input::is_table));
    let is_search = || ["out", "checkpoint"].iter().any(|it| !files(it, usize::MAX).is_empty());
    if tables.is_empty() || is_search() { Vec::new() } else { tables }
}

/// The searches whose manifests are in these folders or beside them.
fn searches_of(folders: &BTreeSet<PathBuf>) -> Vec<ExpectedResults> {
    let mut seen = HashSet::new();
    let mut search = |folder: &Path| match find_manifest(folder)? {
        Some(path) if seen.insert(os::file_identity(&path)?) => {
            ExpectedResults::read(&path).map(Some)
        }
        _ => Ok(None),
    };
    let found = folders.iter().map(|folder| search(folder).inspect_err(|error| warn!("{error}")));
    found.flatten().flatten().collect()
}

/// Those of the first folders beside this one. The names of units tell searches apart.
fn searches_beside(folder: &Path) -> impl Iterator<Item = ExpectedResults> + use<> {
    let beside = folder.join("..").read_dir().into_iter().flatten().flatten().take(1000);
    let manifests = beside.map(|it| it.path().join(manifest::FILE_NAME)).filter(|it| it.is_file());
    manifests.filter_map(|it| ExpectedResults::read(&it).ok())
}
