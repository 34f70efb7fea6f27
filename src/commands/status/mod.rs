//! `getdecics status`: how far a search has come.

mod print;
mod survey;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;

use super::generate::directory::manifests;
use super::search::{RESULTS, UNITS};
use crate::failure::BadInput;
use crate::sharing;

/// After this time, no more results are read and no more decics are named.
const PATIENCE: Duration = Duration::from_millis(1200);

/// Show what is done, running and left of a search
#[derive(clap::Args)]
#[command(after_help = "\
It is safe beside running jobs, on this machine or on others.

Examples:
  getdecics status search-2-5
  getdecics status --manifest units --json results")]
pub struct Args {
    /// The directory of `search`, or one of results
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// The search that the results belong to [default: in DIR/units, DIR or DIR/../units]
    #[arg(long, value_name = "FILE_OR_DIR")]
    manifest: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Count all the fields so far, however long PARI/GP takes to name them
    #[arg(long)]
    exact: bool,
}

/// The answer. Its members are those of `--json`.
#[derive(Serialize)]
struct Status {
    format: &'static str,
    version: u32,
    scope: String,
    base_fields: Vec<BaseField>,
    total: Standing,
    processes: Vec<Process>,
    /// The sum over the processes.
    cores: f64,
    polynomials_a_second: f64,
    /// At that rate.
    seconds_left: Option<f64>,
    fields: usize,
    /// What `fields` does not cover yet.
    unnamed_polynomials: usize,
    unread_results: usize,
    /// These count as not done.
    damaged_results: usize,
}

#[derive(Serialize)]
struct BaseField {
    polynomial: String,
    #[serde(flatten)]
    standing: Standing,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Standing {
    units: Division<usize>,
    /// As the manifest estimates them. The part that is behind an unfinished unit counts as done.
    core_seconds: Division<f64>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Division<T> {
    done: T,
    running: T,
    left: T,
}

#[derive(Serialize)]
struct Process {
    host: String,
    pid: u32,
    shard: Option<String>,
    /// The core-seconds that it does in a second.
    cores: f64,
    units: Vec<String>,
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let deadline = (!args.exact).then(|| Instant::now() + PATIENCE);
    let directory = &args.directory;
    if let Err(error) = directory.read_dir() {
        bail!(BadInput(format!("{}: {error}", directory.display())));
    }
    let results = Some(directory.join(RESULTS)).filter(|results| results.is_dir());
    let manifest = args.manifest.map_or_else(|| find_manifest(directory), Ok)?;
    let status = survey::survey(&manifest, results.as_ref().unwrap_or(directory), deadline)?;
    let text = match args.json {
        true => serde_json::to_string_pretty(&status)? + "\n",
        false => status.to_string(),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn find_manifest(directory: &Path) -> Result<PathBuf> {
    let beside = directory.join("..").join(UNITS);
    for units in [directory.join(UNITS), directory.to_owned(), beside] {
        // In this order, since the first is renamed to the second.
        let [partial, whole] = manifests(&units);
        let (is_begun, name) = (partial.exists(), units.display());
        if whole.is_file() {
            return Ok(whole);
        } else if is_begun && sharing::living(&units).is_empty() {
            bail!("the writing of the units in {name} was stopped: give its command again");
        } else if is_begun {
            bail!("nothing is searched yet: the units in {name} are still being written");
        }
    }
    bail!(BadInput(format!(
        "{} has no manifest in it or beside it: name the directory of its units with --manifest",
        directory.display()
    )))
}
