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
use super::surveyed::Surveyed;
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
        let lookups = table.lookups(&wanted, monitor)?;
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
            return Err(Error::in_file(
                &folder.path,
                "it is no folder of tables, and tables merge only with tables",
            ));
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
        let (mut results, mut checkpoints, mut folders) = (Vec::new(), Vec::new(), BTreeSet::new());
        for input in inputs {
            if input.path.is_dir() {
                let below = |extension| {
                    let paths = stray::files_in(&input.path, extension, usize::MAX);
                    paths.map_err(|error| Error::in_file(&input.path, error))
                };
                results.extend(below("out")?.into_iter().map(Input::file));
                checkpoints.extend(below("checkpoint")?);
                folders.insert(input.path);
            } else {
                results.push(input);
            }
        }
        folders.extend(
            results.iter().map(|it| &it.path).chain(&checkpoints).map(|it| durable::folder(it)),
        );
        let (mut lots, mut seen) = (Vec::new(), HashSet::new());
        for folder in folders.clone().iter().filter(|_| self.manifest.is_none()) {
            let Some(round) = Round::first(folder)? else { continue };
            folders.remove(folder);
            let identity = |folder: PathBuf| os::file_identity(&folder).ok();
            let own = identity(results_in(folder));
            if !seen.insert(identity(results_in(folder))) {
                continue;
            }
            let is_own = |path: &Path| identity(durable::folder(path)) == own;
            lots.push(Lot {
                search: None,
                survey: Some(Surveyed::new(round.scope)),
                results: results.extract_if(.., |it| is_own(&it.path)).collect(),
                checkpoints: checkpoints.extract_if(.., |it| is_own(it)).collect(),
            });
        }
        let searches = match &self.manifest {
            Some(path) => vec![ExpectedResults::read(path)?],
            None => searches_of(&folders),
        };

        let is_sure = self.manifest.is_some() || results.is_empty();
        let others = folders.iter().filter(|_| self.manifest.is_none() && searches.is_empty());
        let others: Vec<_> = others.take(1).flat_map(|it| manifests_beside(it)).collect();
        let others = others.iter().filter_map(|it| Some((ExpectedResults::read(it).ok()?, false)));
        for (mut search, is_sure) in searches.into_iter().map(|it| (it, is_sure)).chain(others) {
            let own: Vec<_> =
                results.extract_if(.., |it| search.index(&it.path).is_some()).collect();
            let mut checkpoints: Vec<_> =
                checkpoints.extract_if(.., |it| search.index(it).is_some()).collect();
            if is_sure || !own.is_empty() || !checkpoints.is_empty() {
                let finished = HashSet::<_>::from_iter(own.iter().map(|it| search.index(&it.path)));
                checkpoints.retain(|it| !finished.contains(&search.index(it)));
                search.read_records(&own)?;
                lots.push(Lot { search: Some(search), survey: None, results: own, checkpoints });
            }
        }
        // A server keeps many searches in one place, and a search keeps the results of a bound that
        // was taken back.
        let raised =
            lots.iter().filter(|it| it.search.as_ref().is_some_and(|it| it.header.kind.raises));
        let raised = raised.filter_map(|it| Some(durable::folder(&it.results.first()?.path)));
        let raised = HashSet::<_>::from_iter(raised.filter(|it| it.join(manifest::NOTE).exists()));
        let named = HashSet::<_>::from_iter(&self.paths);
        let is_foreign = |input: &mut Input| {
            let path = &input.path;
            self.manifest.is_some()
                || raised.contains(&durable::folder(path)) && !named.contains(path)
        };
        let foreign = Vec::from_iter(results.extract_if(.., is_foreign));
        if let Some(Input { path, .. }) = foreign.first() {
            let files = count(foreign.len(), "file");
            warn!("left out {files} named after no unit of this search, such as {path:?}");
        }
        match results.first() {
            Some(_) => {
                lots.push(Lot { search: None, survey: None, results, checkpoints: Vec::new() })
            }
            None if lots.is_empty() => {
                return Err(Error::BadInput(
                    "the directories hold no result: no file *.out".into(),
                ));
            }
            None => {}
        }
        Ok(lots)
    }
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

/// The manifests of the first folders beside this one. The names of units tell searches apart.
fn manifests_beside(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let beside = folder.join("..").read_dir().into_iter().flatten().flatten().take(1000);
    beside.map(|it| it.path().join(manifest::FILE_NAME)).filter(|it| it.is_file())
}
