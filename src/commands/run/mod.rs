//! `getdecics run`: searches units by hand. `getdecics search` searches its units in the same way.
//!
//! `inputs.rs` lists the units, `schedule.rs` takes them through the devices of `devices.rs`, and
//! `writer.rs` writes their checkpoints and results.

mod cards;
mod costs;
mod counts;
mod detached;
mod device_list;
mod devices;
mod inputs;
mod options;
mod out_dir;
mod progress_bar;
mod schedule;
mod shard;
mod unit;
mod writer;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::failure::BadInput;
pub use costs::{Listed, Total};
pub use options::Options;
pub use out_dir::OutDir;
pub use shard::{Shard, Weight};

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
    options: Options,

    /// Write the result of NAME.dat to DIR/NAME.out, keep checkpoints there, and skip finished
    /// units
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Workunit files, or directories of .dat files
    #[arg(required = true, value_name = "UNIT")]
    units: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (units, bad) = inputs::list(args.units)?;
    if args.out_dir.is_none() && units.len() + bad.len() > 1 {
        return Err(BadInput("several units need --out-dir DIR for their results".into()).into());
    }
    let (units, mut total) = costs::with_costs(units, args.options.shard)?;
    total.units += bad.len();
    let units = (bad.into_iter().map(|bad| Err(bad.into()))).chain(units.into_iter().map(Ok));
    let out_dir = args.out_dir.map(OutDir::open).transpose()?;
    args.options.search(units, total, out_dir, None)
}
