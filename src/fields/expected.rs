//! Which results belong to the search of a manifest, and whether they make its table complete.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use martinet::Decic;

use super::completeness::{Completeness, PARTIAL};
use super::input::Input;
use super::results::Results;
use crate::directory::manifest::{Entry, Header, Manifest};
use crate::directory::record::{self, Record};
use crate::directory::tiling::{Rows, is_apart};
use crate::directory::unfinished;
use crate::error::{Error, Result};
use crate::method::{Checking, Effort, Files, Listing, Place, Planning, result};
use crate::monitor::Monitor;
use crate::os::text;
use crate::with_method;
use crate::words::count;

/// A count is far from its estimate if one exceeds this many times the other, plus a margin.
const FAR: u128 = 10;
/// The margin for one unit, whose estimate is rough if it is small.
const UNIT_MARGIN: u128 = 100_000;
/// The margin for all the units that are taken on trust together.
const SEARCH_MARGIN: u128 = 1_000;

/// A search as its manifest describes it.
pub struct ExpectedResults {
    pub header: Header,
    entries: Vec<Entry>,
    /// The index of each entry, by its name.
    indices: HashMap<String, usize>,
    /// Where the manifest is, and the units may be.
    directory: PathBuf,
    /// The records that are not empty, by the directory of their results.
    records: HashMap<PathBuf, Record>,
    /// What the results must tile, if the search is ranged.
    rows: Rows,
}

/// What is kept of a result that passed [`ExpectedResults::check`].
pub struct CheckedResult {
    /// The index of its unit in the manifest.
    index: usize,
    /// Equal for results that differ only in their time.
    content: [u8; 32],
    tie: Tie,
    /// That of its unit, if the search is ranged.
    range: Option<Range<Place>>,
}

/// Why a result counts for its unit.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Shown,
    /// Only its name says so. With the number of polynomials inspected, if it has one.
    Trust(Option<u64>),
}

impl ExpectedResults {
    pub fn read(path: &Path) -> Result<Self> {
        let manifest = Manifest::open(path)?;
        let header = manifest.header().clone();
        let entries: Vec<_> = manifest.collect::<Result<_, _>>()?;
        Ok(Self {
            rows: Rows::new(&header),
            header,
            indices: (entries.iter().map(|entry| entry.name.clone()).zip(0..)).collect(),
            entries,
            directory: if path.is_dir() { path } else { folder(path) }.to_owned(),
            records: HashMap::new(),
        })
    }

    /// Reads the records beside its results.
    pub fn read_records(&mut self, results: &[Input]) -> Result<()> {
        for directory in results.iter().map(|file| folder(&file.path)) {
            if !self.records.contains_key(directory) {
                self.records.insert(directory.to_owned(), Record::read(directory)?);
            }
        }
        self.records.retain(|_, record| !record.is_empty());
        Ok(())
    }

    /// The index of the unit that a result is named after: `NAME.out` is that of `NAME.dat`.
    pub fn index(&self, result: &Path) -> Option<usize> {
        self.indices.get(result.file_stem()?.to_str()?).copied()
    }

    /// The decics that the checkpoint of one of its units holds, if that can be read.
    pub fn unfinished(&self, checkpoint: &Path) -> Option<Vec<Decic>> {
        let entry = &self.entries[self.index(checkpoint)?];
        let unit = entry.path(&self.directory);
        Some(unfinished(self.header.kind_of(entry), &unit, folder(checkpoint))?.1)
    }

    /// Says why a result cannot count for the unit that it is named after, if it cannot.
    pub fn check(
        &self,
        file: &Input,
        report: &Listing,
        monitor: &Monitor,
    ) -> Result<CheckedResult, String> {
        let path = &file.path;
        let index = self.index(path).expect("only the search's own results are kept");
        let entry = &self.entries[index];
        if let Some(why) = report.foreign_to(self.header.kind_of(entry), entry.identity()) {
            return Err(why);
        }
        if self.header.kind.is_ranged() {
            let range = Some(self.check_range(index, file, report, monitor)?);
            return Ok(CheckedResult { index, content: report.digest, tie: Tie::Shown, range });
        }
        let unit = entry.path(&self.directory);
        let has_unit = unit.exists();
        if has_unit {
            (entry.check_file(&self.directory)).map_err(|why| format!("its unit, {why}"))?;
        }
        let tie = match self.records.get(folder(path)) {
            _ if report.unit.is_some() && report.work > 0 => Tie::Shown,
            // No witness is true of some small units, and is also what a back end that does nothing finds.
            _ if report.unit.is_some() && has_unit => {
                let checked = result::validate(&unit, file.content(), Effort::Usual, monitor);
                checked.map_err(|why| format!("it shows no work: {why}")).map(|_| Tie::Shown)?
            }
            _ if report.unit.is_some() => Tie::Trust(None),
            Some(record) if has_unit => {
                let ties = || -> Result<bool> {
                    with_method!(self.header.kind, M => {
                    let unit = M::fingerprint(&M::parse_unit(&unit, &text::read(&unit)?)?);
                    let own = M::parse_report(&file.text()?);
                    Ok(own.is_ok_and(|own| record.ties(&unit, &own.to_string())))
                    })
                };
                if !ties().map_err(|why| why.to_string())? {
                    return Err(format!(
                        "the record beside it, {}, does not tie it to its unit (keep results from \
                         elsewhere in a directory of their own)",
                        record::FILE_NAME
                    ));
                }
                Tie::Shown
            }
            _ => {
                check_count("it has", report.work.into(), entry.polynomials.into(), UNIT_MARGIN)?;
                Tie::Trust(Some(report.work))
            }
        };
        Ok(CheckedResult { index, content: report.digest, tie, range: None })
    }

    /// The range that a result states, if it is of its unit's row. The unit's file is not needed.
    fn check_range(
        &self,
        index: usize,
        file: &Input,
        report: &Listing,
        monitor: &Monitor,
    ) -> Result<Range<Place>, String> {
        let text = file.text().map_err(|why| why.to_string())?;
        with_method!(report.kind, M => {
            let (unit, extent) = M::stated(&text).ok_or("it is the result of another unit")?;
            self.rows.check(&self.entries, index, &extent)?;
            // No witness is true of some small units, and is also what a back end that does nothing finds.
            let again = || {
                let own = M::parse_report(&text).map_err(|it| Error::located(&file.path, it))?;
                M::check(&M::parse_unit(&file.path, &unit)?, &own, Effort::Usual, monitor.control())
            };
            (report.work == 0).then(again).transpose().map_err(|why| format!("it shows no work: {why}"))?;
            Ok(extent.range)
        })
    }

    /// Refuses results that pass one by one, but cannot all be true.
    pub fn refuse_together(&self, results: &mut Results) {
        let mut by_unit = HashMap::<usize, Vec<(usize, &CheckedResult)>>::new();
        results.checked().for_each(|it| by_unit.entry(it.1.index).or_default().push(it));
        let range = |index: usize| by_unit.get(&index)?[0].1.range.as_ref();
        let (mut disputed, mut apart, mut counted) = (Vec::new(), Vec::new(), Vec::new());
        let (mut found, mut estimate) = (0, 0);
        for (&index, all) in &by_unit {
            let (first, sources) = (all[0].1, all.iter().map(|it| it.0));
            if is_apart(&self.entries, index, range) {
                apart.extend(sources.clone());
            }
            if all.iter().any(|(_, other)| other.content != first.content) {
                disputed.extend(sources);
            } else if let Tie::Trust(Some(inspected)) = first.tie {
                counted.extend(sources);
                found += u128::from(inspected);
                estimate += u128::from(self.entries[index].polynomials);
            }
        }
        results.refuse(disputed, "another result of the same unit differs from it");
        results.refuse(apart, "it does not begin where the result of the unit before it ends");
        // A few units can be far off by chance, but not most of a search.
        if 2 * counted.len() > self.entries.len()
            && let Err(why) = check_count("it and the others have", found, estimate, SEARCH_MARGIN)
        {
            results.refuse(counted, &why);
        }
    }

    /// How far the results cover the search, and what shows that.
    pub fn conclude(self, results: Results) -> (Completeness, Evidence) {
        let mut best = vec![None; self.entries.len()];
        for (index, checked) in results.checked() {
            if best[checked.index].is_none() || checked.tie == Tie::Shown {
                best[checked.index] = Some(((index, checked.content), checked.tie));
            }
        }
        let lacking = (self.entries.iter().zip(&best)).filter(|(_, result)| result.is_none());
        let outstanding: Vec<_> = lacking.map(|(entry, _)| entry.name.clone()).collect();
        let trusted = best.iter().flatten().filter(|(_, tie)| *tie != Tie::Shown);
        let (units, on_trust) = (self.entries.len(), trusted.count());

        let complete = outstanding.is_empty() && results.refused() == 0;
        let statement = match complete {
            true => self.claim(on_trust),
            false => format!(
                "{PARTIAL}: {} of {} outstanding, {} refused.",
                outstanding.len(),
                count(units, "unit"),
                count(results.refused(), "result"),
            ),
        };
        let Self { header, entries, .. } = self;
        let (gap, scope) = (header.kind.gap.is_some(), Some(header.scope.clone()));
        let said = Completeness::partial(statement);
        let said = Completeness { complete, units, outstanding, on_trust, gap, scope, ..said };
        let chosen = best.into_iter().flatten().map(|(result, _)| result).collect();
        (said, Evidence { header, entries, files: results.files, chosen })
    }

    /// The statement of completeness, if the results of so many units are taken on trust.
    fn claim(&self, on_trust: usize) -> String {
        let Header { scope, kind, .. } = &self.header;
        let gap = kind.gap.map_or(".".into(), |gap| format!(", but for one gap. {gap}"));
        let empty =
            scope.why_empty().map_or(String::new(), |why| format!(" There is none: {why}."));
        let claim = format!("The table is complete for the {scope}{gap}{empty}");
        let doubt = match kind.has_parts {
            true => "that they hold no witness, as their files are not beside the manifest",
            false => "that the results are theirs, as only the names and rough counts say so",
        };
        match (on_trust, count(self.entries.len(), "unit")) {
            (0, _) => claim,
            (n, all) => format!("{claim} For {n} of {all} it is taken on trust {doubt}."),
        }
    }
}

/// A search with its results.
pub struct Evidence {
    pub header: Header,
    pub entries: Vec<Entry>,
    files: Vec<Input>,
    /// For each unit that has a result, the index of one and its digest.
    chosen: Vec<(usize, [u8; 32])>,
}

impl Evidence {
    /// Reads the results again, in the order of the manifest.
    pub fn listings(&self) -> impl Iterator<Item = Result<Listing>> {
        self.chosen.iter().map(|&(index, digest)| {
            let file = &self.files[index];
            let listing = result::parse(&file.path, &file.text()?)?;
            let changed = || format!("{} has changed while it was being read", file.path.display());
            (listing.digest == digest).then_some(listing).ok_or_else(|| Error::Failed(changed()))
        })
    }
}

fn check_count(subject: &str, found: u128, estimate: u128, margin: u128) -> Result<(), String> {
    if found.max(estimate) <= FAR * found.min(estimate) + margin {
        return Ok(());
    }
    Err(format!(
        "{subject} inspected {found} polynomials, far from the manifest's estimate of {estimate} \
         (`getdecics run --out-dir` gives a result that needs no such check)"
    ))
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
