//! `getdecics run`: searches units by hand.

use std::io::{self, Write};
use std::path::PathBuf;

use getdecics::{Error, Result};

use crate::flags::RunFlags;
use crate::signals::deferring;

/// Search workunits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  getdecics run unit.dat > unit.out
  getdecics run --backend cpu --threads 4 --out-dir results a.dat b.dat
  getdecics run --out-dir results units/
  getdecics run --device all,cpu --shard 0/4 --out-dir results units/

Exit status: 0 done, 2 bad input or usage, 1 any other failure.")]
pub struct Args {
    #[command(flatten)]
    flags: RunFlags,

    /// Write the result of NAME.dat to DIR/NAME.out, keep checkpoints there, and skip finished
    /// units
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Workunit files, or directories of .dat files
    #[arg(required = true, value_name = "UNIT")]
    units: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<u8> {
    let run = args.flags.run()?;
    let outcome = match args.out_dir {
        // There is nothing to save.
        None => run.search_files(args.units, None)?,
        directory => deferring(&run.monitor, || run.search_files(args.units, directory))?,
    };
    let printed = io::stdout().write_all(outcome.result.unwrap_or_default().as_bytes());
    printed.map_err(|error| Error::from(error).context("cannot write the result to stdout"))?;
    Ok(if outcome.unusable > 0 { 1 } else { 2 * u8::from(outcome.refused > 0) })
}
