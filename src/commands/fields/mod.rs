//! `getdecics fields`: from results to a table with one row for each field.

mod counter;
mod pari;
mod results;
mod table;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use martinet::Decic;

use super::count;
use crate::failure::BadInput;
use crate::kind::Report;
use crate::manifest::{Header, Manifest, QUINTIC_SUBFIELD_GAP};
pub use counter::FieldCounter;
use pari::Canonical;
pub use pari::check_installed;
use results::{Results, Sources};
use table::{Coverage, Row};

/// Tabulate the fields in results, one row for each up to isomorphism (needs PARI/GP)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  getdecics fields results/
  getdecics fields --manifest search/ --json results/ > fields.json")]
pub struct Args {
    /// Result files, or directories to search for *.out
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,

    /// Take only the results of this search, and report its outstanding units
    #[arg(long, value_name = "FILE_OR_DIR")]
    manifest: Option<PathBuf>,

    /// Print JSON, not tab-separated values
    #[arg(long)]
    json: bool,
}

/// A search as its manifest describes it.
struct Search {
    header: Header,
    /// Each unit's place in the manifest, and the SHA-256 of its file, by its name.
    units: HashMap<String, (usize, String)>,
}

/// What PARI/GP has already said about some decics.
pub type Names = HashMap<Decic, Canonical>;

pub fn run(args: Args) -> Result<ExitCode> {
    tabulate(
        &args.results,
        args.manifest.as_deref(),
        args.json,
        Names::new(),
    )
}

/// Prints the table of the fields in these files and directories, and gives the exit status.
pub fn tabulate(
    results: &[PathBuf],
    manifest: Option<&Path>,
    json: bool,
    names: Names,
) -> Result<ExitCode> {
    let search = manifest.map(Search::read).transpose()?;
    let mut paths = results::find(results)?;
    match &search {
        Some(search) => search.keep_own(&mut paths),
        None if paths.is_empty() => {
            return Err(BadInput("the directories hold no result: no file *.out".into()).into());
        }
        None => {}
    }
    pari::check_installed()?;

    let (mut results, decics) =
        Results::read(paths, |path, report| search.as_ref()?.foreign(path, report));
    let fields = merge_isomorphic(decics, names, &mut results)?;
    let rows = describe(fields, search.as_ref(), &mut results)?;
    let coverage = search.map(|search| search.coverage(&results));

    // The verdict belongs to the table, so it is printed whatever the log level.
    let mut messages = BufWriter::new(io::stderr());
    for unit in coverage.iter().flat_map(|c| &c.outstanding) {
        writeln!(messages, "outstanding: {unit}")?;
    }
    messages.flush()?;
    let mut out = BufWriter::new(io::stdout().lock());
    if json {
        table::write_json(&mut out, &rows, coverage.as_ref())?;
    } else {
        table::write_tsv(&mut out, &rows)?;
    }
    out.flush()?;
    let (fields, read) = (count(rows.len(), "field"), results.accepted().count());
    writeln!(messages, "{fields} in {}.", count(read, "result"))?;
    if let Some(coverage) = coverage {
        writeln!(messages, "{}", coverage.statement)?;
    }
    messages.flush()?;

    match results.refused() {
        0 => Ok(ExitCode::SUCCESS),
        n => Err(BadInput(format!("refused {}, named above", count(n, "result"))).into()),
    }
}

/// Replaces each decic by the canonical polynomial of its field.
fn merge_isomorphic(
    decics: Vec<(Decic, Sources)>,
    mut names: Names,
    results: &mut Results,
) -> Result<Vec<(Decic, Sources)>> {
    let mut unnamed = polynomials(&decics);
    unnamed.retain(|decic| !names.contains_key(decic));
    let answers = pari::canonical(&unnamed)?;
    names.extend(unnamed.into_iter().zip(answers));
    let mut fields: HashMap<Decic, Sources> = HashMap::new();
    for (decic, sources) in decics {
        match names[&decic] {
            Canonical::Field(field) => fields.entry(Decic(field)).or_default().extend(sources),
            Canonical::Reducible => results.refuse(&sources, &format!("{decic} is reducible")),
            Canonical::Oversized => results.refuse(
                &sources,
                &format!("the field of {decic} has a discriminant far beyond any search"),
            ),
        }
    }
    Ok(fields.into_iter().collect())
}

/// The rows of the table, by rising size of the discriminant.
fn describe(
    fields: Vec<(Decic, Sources)>,
    search: Option<&Search>,
    results: &mut Results,
) -> Result<Vec<Row>> {
    let allowed: Option<BTreeSet<String>> =
        search.map(|search| search.header.primes.iter().map(u32::to_string).collect());
    let bound = search.and_then(|search| search.header.max_disc.as_ref());
    let answers = pari::invariants(&polynomials(&fields))?;
    let mut rows = Vec::new();
    for ((field, sources), invariants) in fields.into_iter().zip(answers) {
        let outside = |p: &&String| allowed.as_ref().is_some_and(|primes| !primes.contains(*p));
        match invariants.factors.iter().map(|(p, _)| p).find(outside) {
            Some(p) => results.refuse(
                &sources,
                &format!("it holds the field of {field}, where {p} ramifies: not in this search"),
            ),
            // A search up to a bound also meets some fields beyond it, but not all of them.
            None if bound.is_some_and(|bound| invariants.exceeds(bound)) => {}
            None => rows.push(Row::new(field, invariants, results.paths(&sources))),
        }
    }
    rows.sort_by_cached_key(Row::order);
    Ok(rows)
}

fn polynomials(found: &[(Decic, Sources)]) -> Vec<Decic> {
    found.iter().map(|(decic, _)| *decic).collect()
}

impl Search {
    fn read(path: &Path) -> Result<Self, BadInput> {
        let manifest = Manifest::open(path)?;
        Ok(Self {
            header: manifest.header().clone(),
            units: (manifest.enumerate())
                .map(|(place, entry)| entry.map(|entry| (entry.name, (place, entry.sha256))))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Why a result is not that of the unit it is named after, as far as its content tells.
    fn foreign(&self, path: &Path, report: &Report) -> Option<String> {
        let (_, digest) = self.units.get(results::unit_name(path)?)?;
        report.foreign_to(self.header.kind(), digest)
    }

    /// Drops the files that are not named after a unit. A server keeps many searches in one place.
    fn keep_own(&self, paths: &mut Vec<PathBuf>) {
        let foreign: Vec<_> = paths
            .extract_if(.., |path| {
                !results::unit_name(path).is_some_and(|name| self.units.contains_key(name))
            })
            .collect();
        if let Some(first) = foreign.first() {
            let files = count(foreign.len(), "file");
            log::warn!("left out {files} named after no unit of this search, such as {first:?}");
        }
    }

    fn coverage(self, results: &Results) -> Coverage {
        let done: HashSet<&str> = results.accepted().filter_map(results::unit_name).collect();
        let units = self.units.len();
        let mut outstanding: Vec<_> = (self.units.into_iter())
            .filter(|(name, _)| !done.contains(name.as_str()))
            .collect();
        outstanding.sort_unstable_by_key(|(_, (place, _))| *place);
        let outstanding: Vec<_> = outstanding.into_iter().map(|(name, _)| name).collect();

        let complete = outstanding.is_empty() && results.refused() == 0;
        let scope = self.header.scope();
        let statement = if complete && self.header.native {
            format!("The table is complete for {scope}.")
        } else if complete {
            format!("The table is complete for {scope}, but for one gap. {QUINTIC_SUBFIELD_GAP}")
        } else {
            format!(
                "The table is partial: {} of {} outstanding, {} refused.",
                outstanding.len(),
                count(units, "unit"),
                count(results.refused(), "result"),
            )
        };
        Coverage {
            complete,
            statement,
            units,
            outstanding,
        }
    }
}
