//! From a scope to its table and its certificate.

use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::certificate::Certificate;
use crate::directory::manifest::{Header, RESULTS, UNITS};
use crate::directory::{Folders, OutDir, SearchDirectory, Shard, generate, header_in, left};
use crate::engine::Devices;
use crate::error::{Error, Result};
use crate::fields::{Column, FieldCounter, Format, Pari, Sources, Table};
use crate::method::{Estimate, Kind, quickest};
use crate::monitor::Monitor;
use crate::os::durable::Destination;
use crate::run::Run;
use crate::scope::Scope;
use crate::words::count;

/// The search for all the fields of a scope.
///
/// It keeps its work in a directory. The same search in the same directory goes on where it
/// stopped, and any number of processes may do that at once. A search by discriminant also goes on
/// to a higher bound there.
#[derive(Clone)]
pub struct Search {
    scope: Scope,
    /// `None` for the quickest.
    kind: Option<&'static Kind>,
    task_size: Option<f64>,
    counts_fields: bool,
    run: Run,
}

impl Search {
    /// A search on the default [`Devices`].
    pub fn new(scope: Scope) -> Self {
        let (devices, shard, monitor) = Default::default();
        let run = Run { devices, shard, checkpoint_interval: Duration::from_secs(60), monitor };
        Self { scope, kind: None, task_size: None, counts_fields: false, run }
    }

    /// Where to search.
    pub fn devices(mut self, devices: Devices) -> Self {
        self.run.devices = devices;
        self
    }

    /// What gets the progress, and can stop the search.
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.run.monitor = monitor;
        self
    }

    /// The one share of the units that [`Self::search_units`] takes, or `None` for all.
    pub fn shard(mut self, shard: Option<Shard>) -> Self {
        self.run.shard = shard;
        self
    }

    /// The time between the checkpoints of a unit, which is a minute by default.
    pub fn checkpoint_interval(mut self, interval: Duration) -> Self {
        self.run.checkpoint_interval = interval;
        self
    }

    /// The polynomials of a unit, from 10³ to 10¹⁶, or `None` for the method's usual number.
    pub fn task_size(self, task_size: Option<f64>) -> Self {
        Self { task_size, ..self }
    }

    /// Whether PARI/GP names the fields as they are found, so that the progress has their number.
    pub fn count_fields(self, counts_fields: bool) -> Self {
        Self { counts_fields, ..self }
    }

    /// Another method than the one that suits the scope.
    #[doc(hidden)]
    pub fn method(self, kind: &'static Kind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// Does some work on the threads of the search.
    fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.run.devices.threads.install(work)
    }

    /// The search by the method that was asked for, or else by the quickest that does not refuse it.
    fn header(&self) -> Result<Header> {
        let header = |kind| Header::new(self.scope.clone(), kind, self.task_size);
        let seconds = |header: &Header| {
            let estimate = self.install(|| header.estimate(&self.run.monitor))?;
            Ok(if estimate.refusal.is_some() { f64::INFINITY } else { estimate.total().seconds })
        };
        self.kind.map_or_else(|| quickest(&self.scope, header, seconds), header)
    }

    /// A method goes on with a search that it began, also in an earlier version or with a lower bound.
    fn header_in(&self, directory: &Path) -> Result<Header> {
        let flag = self.kind.unwrap_or(Kind::USUAL).flag;
        let go_on = |old: Header| {
            Header::new(self.scope.clone(), old.kind, self.task_size).ok()?.after(&old)
        };
        let old = header_in(directory).filter(|old| old.kind.flag == flag);
        old.and_then(go_on).map_or_else(|| self.header(), Ok)
    }

    /// The size of the search. Nothing is written.
    pub fn estimate(&self) -> Result<Estimate> {
        let header = self.header()?;
        self.install(|| header.estimate(&self.run.monitor))
    }

    /// For a range of primes, a sentence on the largest part of it that is not refused.
    #[doc(hidden)]
    pub fn largest_part(&self) -> Result<String> {
        self.header()?.largest_part(self.scope.primes().len(), &self.run.monitor)
    }

    /// The size of the search as a directory would hold it, and of what is left if it has results there.
    /// Nothing is written.
    pub fn estimate_in(&self, directory: &Path) -> Result<(Estimate, Option<Estimate>)> {
        let (header, monitor) = (self.header_in(directory)?, &self.run.monitor);
        let [units, results] = [UNITS, RESULTS].map(|folder| directory.join(folder));
        let folders = Folders { units: &units, results: Some(&results) };
        self.install(|| {
            let whole = header.estimate(monitor)?;
            left(&header, &whole, folders, monitor).map(|left| (whole, left))
        })
    }

    /// Only writes the units and their manifest, for other machines to search, and gives their size.
    pub fn generate(&self, directory: &Path) -> Result<Estimate> {
        self.generate_units(directory, None)
    }

    /// The same for only the units with these indices, from 0, or for all. The size is still that of the
    /// whole search.
    pub fn generate_units(
        &self,
        directory: &Path,
        units: Option<Range<usize>>,
    ) -> Result<Estimate> {
        let (header, monitor) = (self.header_in(directory)?, &self.run.monitor);
        if units.is_some() && !header.kind.is_ranged() {
            let cause = format!("--units: {} units are written only all together", header.kind);
            return Err(Error::BadInput(cause));
        }
        let results = directory.ends_with(UNITS).then(|| directory.with_file_name(RESULTS));
        let folders = Folders { units: directory, results: results.as_deref() };
        self.install(|| generate(&header, folders, units, monitor))
    }

    /// Searches the units that are not finished. This needs no PARI/GP.
    pub fn search_units(&self, directory: &Path) -> Result<Searched> {
        let (header, Run { shard, monitor, .. }) = (self.header_in(directory)?, &self.run);
        let files = self.install(|| SearchDirectory::open(directory, &header, *shard, monitor))?;
        let results = OutDir::open(files.results.clone())?;
        let counter =
            self.counts_fields.then(|| FieldCounter::start(self.scope.clone(), &files.results));
        let search = |units| self.run.search(units, files.total, Some(&results), counter);
        let outcome = files.with_units(monitor, search);
        let lacking = |units| format!("{} could not be searched", count(units, "unit"));
        match outcome.map(|it| (it.unusable, it.refused))? {
            (0, 0) => Ok(Searched { files, search: self.clone(), directory: directory.into() }),
            (0, refused) => Err(Error::BadInput(lacking(refused))),
            (unusable, refused) => Err(Error::Failed(lacking(unusable + refused))),
        }
    }

    /// Spends so long on the shortest generators, and gives the fields found. The table is partial, with
    /// an [estimate of its share](crate::Completeness::estimated_share), and has no certificate. Another
    /// call in the same directory goes on from there. Only quadratic subfields can be surveyed.
    ///
    /// ```
    /// # let directory = tempfile::tempdir()?;
    /// let search = getdecics::Search::new(getdecics::Scope::unramified_outside([11])?);
    /// let table = search.survey(&directory, std::time::Duration::from_secs(60))?;
    /// assert_eq!(table.len(), 1);
    /// assert!(table.require_complete().is_err());
    /// # Ok::<(), getdecics::Error>(())
    /// ```
    pub fn survey(&self, directory: impl AsRef<Path>, time: Duration) -> Result<Table> {
        Pari::check_installed()?;
        let results = self.run.survey(&self.scope, directory.as_ref(), time, self.counts_fields)?;
        self.install(|| Table::read([results], &self.run.monitor))
    }

    /// Searches all that is not finished, and makes the table and its certificate.
    pub fn run(&self, directory: impl AsRef<Path>) -> Result<(Table, Certificate)> {
        Pari::check_installed()?;
        let searched = self.clone().shard(None).search_units(directory.as_ref())?;
        let table = searched.tabulate()?;
        searched.certify(&table).map(|certificate| (table, certificate))
    }
}

/// A directory in which [`Search::search_units`] has done its work.
pub struct Searched {
    search: Search,
    directory: PathBuf,
    files: SearchDirectory,
}

impl Searched {
    /// Has PARI/GP name the fields. The table is partial unless every unit has its result.
    pub fn tabulate(&self) -> Result<Table> {
        let mut sources = Sources::new([&self.files.results]);
        sources.manifest = Some(self.files.units.clone());
        self.search.install(|| sources.read(&self.search.run.monitor))
    }

    /// The certificate of that table. It is saved as `certificate.json`, unless the directory may
    /// only be read. If it does not list the fields, the table is saved beside it as `table.tsv`.
    pub fn certify(&self, table: &Table) -> Result<Certificate> {
        let monitor = &self.search.run.monitor;
        let mut certificate = Certificate::of(table, monitor)?;
        let [path, beside] =
            ["certificate.json", "table.tsv"].map(|name| self.directory.join(name));
        let mut saved = Ok(());
        if certificate.binds_a_table() {
            saved = Destination::new(&beside)
                .write(|out| table.write(out, Format::Tsv, Column::INVARIANTS, monitor));
            certificate = certificate.with_table(beside);
        }
        let is_denied = |kind| matches!(kind, PermissionDenied | ReadOnlyFilesystem);
        match saved.and_then(|()| certificate.save(&path)) {
            Err(Error::Io(error)) if is_denied(error.kind()) => {
                let old = Certificate::read(&path);
                if !old.is_ok_and(|old| old.citation() == certificate.citation()) {
                    log::warn!("{error}; `getdecics fields --certificate` writes it elsewhere");
                }
            }
            saved => saved?,
        }
        Ok(certificate)
    }
}
