//! Writes the directory of a search's units, with its manifest and its list of jobs.
//!
//! The list of jobs gets its name only after its units are on disk. The manifest of a ranged search
//! comes before any unit, and any other comes last.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use log::info;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::limits::admit;
use super::manifest::{self, Entry, Header, Manifest, manifests, name_of, partial};
use super::numbering;
use super::round::Round;
use super::sharing::{Claim, Presence};
use super::supply::Folders;
use crate::engine::Threads;
use crate::error::{Context, Error, Result};
use crate::method::{Estimate, PlannedUnit, Planning, Size};
use crate::monitor::Monitor;
use crate::os::durable::{self, Survives, cannot_write};
use crate::os::{self, stray, text};
use crate::with_method;

/// The input for BOINC's `create_work --stdin`.
pub const JOBS: &str = "jobs.txt";

/// The most groups of units of one base field that are written while an earlier one is being listed.
const GROUPS_AHEAD: usize = 128;

/// The name of the claim on writing the units. No unit has it.
const WRITING: &[u8] = b"/units";

/// The time between looks at another process that is writing them.
const PAUSE: Duration = Duration::from_millis(200);

/// A directory to which this process may write a search.
pub(super) struct UnitDirectory<'a> {
    pub(super) folders: Folders<'a>,
    pub(super) header: &'a Header,
    pub(super) claim: Claim,
    /// What each unit must survive. After [`Survives::Kill`], whoever uses the units must first
    /// check them against the manifest.
    pub(super) survives: Survives,
}

/// Writes the lists, and the units with these indices or else all. Gives the estimate, with the number of
/// units that the whole search has. The directory may hold the same search, whole or not, but no other.
pub fn generate(
    header: &Header,
    folders: Folders,
    wanted: Option<Range<usize>>,
    monitor: &Monitor,
) -> Result<Estimate> {
    let (path, mut estimate) = (folders.units, header.estimate(monitor)?);
    admit(&estimate, wanted.is_none().then_some(path))?;
    let is_needed = || holds(&[path], &manifests(path), header).map(|_| true);
    let claim = claim(path, monitor, is_needed)?.expect("it is needed");
    let directory = UnitDirectory { folders, header, claim, survives: Survives::PowerCut };
    directory.write(&mut estimate, monitor)?;
    if !header.kind.is_ranged() {
        return Ok(estimate);
    }
    estimate.rows.iter_mut().for_each(|(_, size)| size.units = 0.0);
    for entry in Manifest::open(path)? {
        estimate.rows[entry?.base_field].1.units += 1.0;
    }
    let (all, cannot_write) = (estimate.total().units as usize, || cannot_write(path));
    let wanted = wanted.unwrap_or(0..all);
    if !wanted.is_empty() && wanted.start >= all {
        return Err(Error::BadInput(format!("--units: the search has only {all}")));
    }
    let count = (wanted.start..wanted.end.min(all)).len();
    let step = monitor.step("writing", "units", count as u64);
    let mut jobs = start_jobs(path).context(cannot_write)?;
    let list =
        |entry: &Entry| list_job(&mut jobs, entry).context(cannot_write).and(step.advance(1));
    folders.write(|index, _| wanted.contains(&index), list, monitor)?;
    info!("{} has its manifest, and lists {count} of {all} units in {JOBS}", path.display());
    install(jobs, path, JOBS).context(cannot_write).map(|()| estimate)
}

impl UnitDirectory<'_> {
    /// Writes the manifest. Unless the search is ranged that takes every unit, whose figures then
    /// replace the estimates.
    pub(super) fn write(&self, estimate: &mut Estimate, monitor: &Monitor) -> Result<()> {
        info!("writing a search estimated at {}", estimate.sentence());
        let (path, presence) = (self.folders.units, &self.claim.presence);
        let ([begun, whole], cannot_write) = (manifests(path), || cannot_write(path));
        if self.header.kind.is_ranged() {
            let text = numbering::manifest(self.header, estimate, self.folders, monitor)?;
            presence.replace(&whole, &text, Survives::PowerCut)?;
            return durable::remove(&begun);
        }
        let step = monitor.step("writing", "units", estimate.total().units as u64);
        let start_lists = || -> Result<_> {
            // At no moment does the directory hold units and fail to name their search.
            presence.replace(&begun, &self.header.line()?, Survives::PowerCut)?;
            let file = os::retry_while_held(|| File::options().write(true).open(&begun))?;
            durable::remove(&whole)?;
            Ok((manifest::Writer::new(BufWriter::new(file), self.header)?, start_jobs(path)?))
        };
        let (mut manifest, mut jobs) = start_lists().context(cannot_write)?;
        // Planning a base field may be serial, so several are planned at once, and listed in order.
        let (threads, Header { scope: asked, kind, task_size, .. }) =
            (rayon::current_num_threads(), self.header);
        // The space on disk includes that of the results, so it stays as estimated.
        for (_, sum) in &mut estimate.rows {
            *sum = Size { bytes: sum.bytes, ..Size::default() };
        }
        for indices in Vec::from_iter(0..asked.base_fields().len()).chunks(threads) {
            let (own, step) = (Threads::new(threads.div_ceil(indices.len()))?, &step);
            thread::scope(|scope| -> Result<()> {
                let start = |&index: &usize| {
                    let (sender, receiver) = mpsc::sync_channel(GROUPS_AHEAD);
                    let mut take = move |units: Vec<PlannedUnit>| {
                        step.advance(units.len() as u64)?;
                        let write = |it: PlannedUnit| Ok((self.write_unit(index, &it)?, it.size));
                        let written: Result<Vec<_>> = units.into_par_iter().map(write).collect();
                        // A send fails only after another failure, which is the one reported.
                        sender.send(written?).map_err(|_| Error::Stopped)
                    };

                    let base_field = &asked.base_fields()[index];
                    let plan = move || with_method!(kind, M => M::plan(asked, *task_size, base_field, &mut take));
                    (receiver, scope.spawn(move || own.install(plan)))
                };
                let planners: Vec<_> = indices.iter().map(start).collect();
                for (&index, (written, planner)) in indices.iter().zip(planners) {
                    let sum = &mut estimate.rows[index].1;
                    for (entry, size) in written.into_iter().flatten() {
                        manifest.push(&entry).context(cannot_write)?;
                        list_job(&mut jobs, &entry).context(cannot_write)?;
                        *sum = *sum + Size { bytes: 0.0, ..size };
                    }
                    planner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                }
                Ok(())
            })?;
        }
        install(jobs, path, JOBS).context(cannot_write)?;
        let list = manifest.finish().context(cannot_write)?;
        install(list, path, manifest::FILE_NAME).context(cannot_write)
    }

    /// Writes a unit over the base field with this index, and gives its line for the lists.
    fn write_unit(&self, base_field: usize, unit: &PlannedUnit) -> Result<Entry> {
        let (sha256, header) = (Sha256::digest(&unit.text), self.header);
        let name = name_of(&header.stem(base_field), unit.number, &header.tag(&sha256));
        let (sha256, parts) = (Some(hex::encode(sha256)), unit.parts);
        let entry = Entry { sha256, parts, ..Entry::new(name, base_field, unit.size) };
        let path = entry.path(self.folders.units);
        let write = || match text::read_own(&path)? {
            // One that is right already may be in use, and its disk may have no room for another.
            Some(Ok(text)) if text == unit.text => {
                durable::fill(os::open_to_sync(&path)?, self.survives, |_| Ok(()))
            }
            found => {
                found.map_or(Ok(()), |_| os::remove_file(&path))?;
                let write = |out: &mut dyn Write| Ok(out.write_all(unit.text.as_bytes())?);
                durable::fill(File::create(&path)?, self.survives, write)
            }
        };
        write().context(|| cannot_write(&path)).map(|()| entry)
    }
}

fn start_jobs(directory: &Path) -> Result<BufWriter<File>> {
    let jobs = directory.join(JOBS);
    durable::remove(&jobs)?;
    Ok(BufWriter::new(File::create(partial(&jobs))?))
}

/// Gives a finished list its name.
fn install(list: BufWriter<File>, directory: &Path, name: &str) -> io::Result<()> {
    durable::finish(list, Survives::PowerCut)?;
    os::rename(&partial(&directory.join(name)), &directory.join(name))?;
    os::sync_directory(directory)
}

fn list_job(jobs: &mut impl Write, entry: &Entry) -> io::Result<()> {
    writeln!(jobs, "--wu_name {0} {0}.dat", entry.name)
}

/// Claims the writing of a directory's units, for which it waits while another process has it.
/// Gives none once `is_needed` says that there is nothing to write.
pub fn claim(
    path: &Path,
    monitor: &Monitor,
    mut is_needed: impl FnMut() -> Result<bool>,
) -> Result<Option<Claim>> {
    fs::create_dir_all(path).map_err(|error| Error::in_file(path, error))?;
    let presence = Presence::enter(path).context(|| cannot_write(path))?;
    loop {
        if let Some(claim) = presence.claim(WRITING)? {
            return Ok(is_needed()?.then_some(claim));
        }
        info!("waiting for another process, which is writing to {}", path.display());
        while presence.is_claimed(WRITING) {
            thread::sleep(PAUSE);
            monitor.check()?;
            if !is_needed()? {
                return Ok(None);
            }
        }
    }
}

/// Whether one of these manifests shows that the search has been begun. Fails if one is of another
/// search that it cannot [go on from](Header::after), or if there is none and one of the folders holds a unit or a list.
pub fn holds(folders: &[&Path], manifests: &[PathBuf], header: &Header) -> Result<bool> {
    folders.iter().try_for_each(|folder| Round::refuse_in(folder))?;
    // This comes first, as another process names its search before it writes any unit.
    let mut unused = folders.iter().try_for_each(|folder| check_unused(folder));
    let mut found = false;
    for file in manifests {
        match Manifest::open(file).as_ref().map(Manifest::header) {
            Ok(other) if other != header && header.after(other).is_some() => unused = Ok(()),
            Ok(other @ Header { scope, kind, task_size, .. }) if other != header => {
                let advice = match kind.flag == header.kind.flag {
                    true => String::new(),
                    false => format!("`generate {}` goes on with it; or else ", kind.flag),
                };
                return Err(Error::BadInput(format!(
                    "{} is of another search, for the {scope}, in {kind} units with --task-size \
                     {:e}: {advice}choose another --out-dir",
                    file.display(),
                    *task_size as f64
                )));
            }
            outcome => found |= outcome.is_ok(),
        }
    }
    if found { Ok(true) } else { unused.map(|()| false) }
}

fn check_unused(path: &Path) -> Result<()> {
    let units = match path.is_dir() {
        true => stray::files_in(path, "dat", 1).context(|| cannot_write(path))?,
        false => Vec::new(),
    };
    let lists = [manifest::FILE_NAME, JOBS].map(|name| path.join(name));
    let mut files = units.into_iter().chain(lists.into_iter().filter(|list| list.exists()));
    let Some(file) = files.next() else { return Ok(()) };
    let cause = format!("{} is not of this search: choose another --out-dir", file.display());
    Err(Error::BadInput(cause).context(cannot_write(path)))
}
