//! `getdecics status`: how far a search has come.

mod answer;
mod print;
mod survey;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::failure::BadInput;
use crate::generation::directory::{RESULTS, UNITS, manifests};
use crate::sharing;

/// After this time, no more results are read and no more decics are named.
const TIME_LIMIT: Duration = Duration::from_millis(1200);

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

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let deadline = (!args.exact).then(|| Instant::now() + TIME_LIMIT);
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
