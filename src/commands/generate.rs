//! `getdecics generate`: a complete search, from a set of primes.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::failure::BadInput;
use crate::generation::{getdecics, native, request};
use crate::kind::Kind;
use crate::manifest::QUINTIC_SUBFIELD_GAP;

/// Write the units of a complete search for the fields unramified outside a set of primes
#[derive(clap::Args)]
#[command(after_help = format!("\
The directory gets the units (*.dat), manifest.jsonl for `getdecics fields --manifest`,
and jobs.txt for BOINC's `create_work --stdin`.

Without --native, the units are those of GetDecics. {QUINTIC_SUBFIELD_GAP}

Examples:
  getdecics generate --native --primes 2,5 --max-disc 1e15 --out-dir units
  getdecics generate --primes 5 --out-dir units
  getdecics generate --primes 2,3 --field 'x^2 + 3' --task-size 1e9 --out-dir units
  getdecics generate --primes 2,5 --dry-run"))]
pub struct Args {
    #[command(flatten)]
    request: request::Flags,
    /// Write native units: far less work and no gap, but GetDecics cannot run them
    #[arg(long)]
    native: bool,
    /// The directory to write to; it is created if need be
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out_dir: Option<PathBuf>,
    /// Estimate the size of the search, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let out_dir = args.out_dir.as_deref();
    if args.native {
        native::generate(&args.request.resolve(Kind::Native)?, out_dir, args.dry_run)?;
    } else {
        let request = args.request.resolve(Kind::GetDecics)?;
        if request.header.max_disc.is_some() {
            bail!(BadInput("--max-disc needs --native".into()));
        }
        getdecics::generate(&request, out_dir, args.dry_run)?;
    }
    Ok(ExitCode::SUCCESS)
}
