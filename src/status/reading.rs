//! Finds the state of each unit, from the names of files as far as it can.

use std::collections::{HashMap, HashSet};
use std::fs::DirEntry;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use log::warn;
use martinet::Decic;
use rayon::prelude::*;

use super::answer::{BaseField, RunningProcess, Status, Workload};
use crate::directory::decic_index::{self, DecicIndex, Key};
use crate::directory::manifest::{Entry, Manifest};
use crate::directory::tiling::{Rows, is_apart};
use crate::directory::{Round, find_manifest, results_in, sharing, unfinished};
use crate::error::{Context, Error, Result};
use crate::fields::FieldSet;
use crate::method::{Extent, Kind, Planning, result};
use crate::monitor::Monitor;
use crate::os::text;
use crate::scope::name_of;
use crate::with_method;

/// After this time, no more results are read and no more decics are named.
const TIME_LIMIT: Duration = Duration::from_millis(1200);

/// After this time, a result that the index lists with its size is not read again.
const TIME_TO_CHECK: Duration = Duration::from_millis(300);

/// The decics that each thread names between two looks at the clock.
const NAMED_AT_ONCE: usize = 4;

/// What a directory holds of one unit.
enum State {
    /// With its decics, the size of its result if the index lacks that, and any range that this states.
    Finished(Vec<Decic>, Option<u64>, Option<Extent>),
    /// It has a result of the size that the index lists, with these decics.
    Unchecked(Vec<Decic>),
    /// It has a result that there was no time to read.
    Unread,
    Damaged,
    /// The share of it that a checkpoint holds, and the decics there.
    Unfinished(f64, Vec<Decic>),
}

/// The results and checkpoints of a directory, by the names of their units.
#[derive(Default)]
struct Files {
    /// The size of each.
    results: HashMap<String, u64>,
    checkpoints: HashSet<String>,
}

impl Status {
    /// The status of the directory of a search, or of one of results. Unless it is to be `exact`, only
    /// what is quick is done, and it says what is left out.
    pub fn of(directory: &Path, manifest: Option<&Path>, exact: bool) -> Result<Self> {
        let start = Instant::now();
        directory.read_dir().map_err(|error| Error::in_file(directory, error))?;
        if manifest.is_none() && Round::first(directory)?.is_some() {
            let cause = "it holds a survey, which has no end to measure against: `getdecics fields` says what it has found";
            return Err(Error::in_file(directory, cause));
        }
        let lacking = || {
            Error::BadInput(format!(
                "{} has no manifest in it or beside it: name the directory of its units with --manifest",
                directory.display()
            ))
        };
        let manifest = match manifest {
            Some(manifest) => manifest.into(),
            None => find_manifest(directory)?.ok_or_else(lacking)?,
        };
        read(&manifest, &results_in(directory), |limit| exact || start.elapsed() < limit)
    }
}

fn read(
    manifest: &Path,
    results: &Path,
    is_before: impl Fn(Duration) -> bool + Sync,
) -> Result<Status> {
    let units = if manifest.is_dir() { manifest } else { manifest.parent().unwrap_or(manifest) };
    let manifest = Manifest::open(manifest)?;
    let header = manifest.header().clone();
    // The notices come first, so that a unit that ends meanwhile is not missed by both.
    let notices = sharing::living(results);
    let lists = || rayon::join(|| manifest.collect::<Result<Vec<_>, _>>(), || Files::list(results));
    let field_set = || FieldSet::new(header.scope.clone(), results, &Monitor::default());
    let kept = || rayon::join(|| DecicIndex::open(results), field_set);
    let ((entries, files), (found, fields)) = rayon::join(lists, kept);
    let entries = entries?;
    let files = files.context(|| format!("cannot read {}", results.display()))?;
    let has_time = || is_before(TIME_LIMIT);

    let (mut shares, mut processes) = (HashMap::new(), Vec::new());
    for notice in notices {
        let activity = notice.activity.unwrap_or_default();
        processes.push(RunningProcess {
            host: notice.host,
            pid: notice.pid,
            shard: activity.shard,
            cores: activity.cores,
            units: activity.units.keys().cloned().collect(),
        });
        shares.extend(activity.units);
    }
    processes.sort_by(|a, b| (&a.host, a.pid).cmp(&(&b.host, b.pid)));

    let rows = Rows::new(&header);
    let state = |(index, entry): (usize, &Entry)| match files.results.get(&entry.name) {
        Some(&size) => match found.get(Key { unit: &entry.name, size }) {
            Some(decics) if !is_before(TIME_TO_CHECK) => State::Unchecked(decics),
            listed if listed.is_some() || has_time() => {
                let is_own = |own: &Extent| rows.check(&entries, index, own).is_ok();
                let read = read_result(header.kind_of(entry), entry, results);
                match read.filter(|(_, extent)| extent.as_ref().is_none_or(is_own)) {
                    Some((decics, extent)) => {
                        State::Finished(decics, listed.is_none().then_some(size), extent)
                    }
                    None => State::Damaged,
                }
            }
            _ => State::Unread,
        },
        None => (files.checkpoints.contains(&entry.name) && has_time())
            .then(|| unfinished(header.kind_of(entry), &entry.path(units), results))
            .flatten()
            .map_or(State::Unfinished(0.0, Vec::new()), |(share, decics)| {
                State::Unfinished(share, decics)
            }),
    };
    let mut states: Vec<_> = entries.par_iter().enumerate().map(state).collect();
    let range = |index: usize| match &states[index] {
        State::Finished(.., Some(own)) => Some(&own.range),
        _ => None,
    };
    for i in Vec::from_iter((0..states.len()).filter(|&i| is_apart(&entries, i, range))) {
        states[i] = State::Damaged;
    }
    let new = entries.iter().zip(&states).filter_map(|(entry, state)| match *state {
        State::Finished(ref decics, Some(size), _) => {
            Some((Key { unit: &entry.name, size }, &**decics))
        }
        _ => None,
    });
    decic_index::add(results, new);

    let mut total = Workload::default();
    let mut standings = vec![total; header.scope.base_fields().len()];
    for (entry, state) in entries.iter().zip(&states) {
        for workload in [&mut total, &mut standings[entry.base_field]] {
            workload.add(entry, state, shares.get(&entry.name).copied());
        }
    }
    let (fields, unnamed_polynomials) = count_fields(&states, fields, has_time);
    let cores = processes.iter().fold(0.0, |sum, process| sum + process.cores);
    let polynomials: f64 = entries.iter().map(|entry| entry.polynomials as f64).sum();
    let left = total.core_seconds.running + total.core_seconds.left;
    let count = |is: fn(&State) -> bool| states.iter().filter(|state| is(state)).count();
    Ok(Status {
        format: "getdecics status",
        version: 1,
        scope: format!("the {}", header.scope),
        base_fields: (header.scope.base_fields().iter().map(name_of).zip(standings))
            .map(|(polynomial, workload)| BaseField { polynomial, workload })
            .collect(),
        total,
        processes,
        cores,
        polynomials_a_second: cores * polynomials / (total.core_seconds.done + left).max(1e-6),
        seconds_left: match total.units.done == entries.len() {
            true => Some(0.0),
            false => (cores > 0.0).then(|| left / cores),
        },
        fields,
        unnamed_polynomials,
        unread_results: count(|state| matches!(state, State::Unread)),
        damaged_results: count(|state| matches!(state, State::Damaged)),
        unchecked_results: count(|state| matches!(state, State::Unchecked(_))),
    })
}

impl Files {
    fn list(results: &Path) -> io::Result<Self> {
        let (mut files, mut named) = (Self::default(), Vec::new());
        for entry in results.read_dir()? {
            let entry = entry?;
            match entry.file_name().to_string_lossy().rsplit_once('.') {
                Some((unit, "out")) => named.push((unit.to_owned(), entry)),
                Some((unit, "checkpoint")) => drop(files.checkpoints.insert(unit.to_owned())),
                _ => {}
            }
        }
        // One that has been set aside since is no result.
        let sized =
            |(unit, entry): (_, DirEntry)| Some((unit, entry.path().metadata().ok()?.len()));
        files.results = named.into_par_iter().filter_map(sized).collect();
        Ok(files)
    }
}

/// The decics of a unit's result and any range that it states, unless it is damaged.
fn read_result(kind: &Kind, entry: &Entry, results: &Path) -> Option<(Vec<Decic>, Option<Extent>)> {
    let path = results.join(format!("{}.out", entry.name));
    let text = text::read_own(&path).ok()??.ok()?;
    let listing = result::parse(&path, &text).ok()?;
    let extent = with_method!(kind, M => M::stated(&text)).map(|it| it.1);
    listing.foreign_to(kind, entry.identity()).is_none().then_some((listing.decics, extent))
}

impl Workload {
    /// Counts a unit, of which a process may have done the share `running`.
    fn add(&mut self, entry: &Entry, state: &State, running: Option<f64>) {
        let Self { units, core_seconds: cost } = self;
        let (count, rest, share) = match (state, running) {
            (State::Finished(..) | State::Unchecked(_) | State::Unread, _) => {
                (&mut units.done, &mut cost.left, 1.0)
            }
            (_, Some(share)) => (&mut units.running, &mut cost.running, share.clamp(0.0, 1.0)),
            (State::Unfinished(share, _), None) => (&mut units.left, &mut cost.left, *share),
            (State::Damaged, None) => (&mut units.left, &mut cost.left, 0.0),
        };
        let seconds = entry.microseconds as f64 / 1e6;
        *count += 1;
        *rest += (1.0 - share) * seconds;
        cost.done += share * seconds;
    }
}

/// The number of fields, and that of the decics that could not be named in time.
fn count_fields(
    states: &[State],
    mut fields: FieldSet,
    has_time: impl Fn() -> bool,
) -> (usize, usize) {
    let decics = states.iter().flat_map(|state| match state {
        State::Finished(decics, ..) | State::Unchecked(decics) | State::Unfinished(_, decics) => {
            &decics[..]
        }
        _ => &[],
    });
    let decics: HashSet<Decic> = decics.copied().collect();
    let (named, unnamed): (Vec<Decic>, Vec<Decic>) =
        (decics.par_iter().copied()).partition(|decic| fields.has_named(decic));
    let mut left = decics.len();
    let portions = unnamed.chunks(NAMED_AT_ONCE * rayon::current_num_threads());
    for portion in [&named[..]].into_iter().chain(portions.take_while(|_| has_time())) {
        if let Err(error) = fields.add(portion) {
            warn!("{error}");
            break;
        }
        left -= portion.len();
    }
    (fields.count(), left)
}
