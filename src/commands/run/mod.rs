//! `getdecics run`: searches units by hand.

mod detached;
mod devices;
mod inputs;
mod job;
mod meter;
mod out_dir;
mod schedule;
mod shard;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::backend::BackendOptions;
use crate::checkpoint::parse_interval;
use crate::failure::BadInput;
use devices::DeviceList;
pub use job::Listed;
pub use meter::Total;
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

    /// Write the result of NAME.dat to DIR/NAME.out, keep checkpoints there, and skip finished units
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Workunit files, or directories of .dat files
    #[arg(required = true, value_name = "UNIT")]
    units: Vec<PathBuf>,
}

/// The flags that say how to search.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
#[command(mut_arg("device", |flag| flag.value_name("LIST").help(devices::HELP)))]
pub struct Options {
    #[command(flatten)]
    backend: BackendOptions<DeviceList>,

    /// Host threads [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Search only the Ith of N shares of about equal cost, counting from 0
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,

    /// Time between the checkpoints of a unit, with --out-dir
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_interval)]
    checkpoint_interval: Duration,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    batch_cost: Option<f64>,

    /// The time before the first line of progress, where there is no bar
    #[arg(long, hide = true, value_name = "SECONDS", default_value = "10", value_parser = parse_interval)]
    first_progress_line: Duration,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (units, bad) = inputs::list(args.units)?;
    if args.out_dir.is_none() && units.len() + bad.len() > 1 {
        return Err(BadInput("several units need --out-dir DIR for their results".into()).into());
    }
    let (units, mut total) = inputs::weigh(units, args.options.shard)?;
    total.units += bad.len();
    let units = (bad.into_iter().map(|bad| Err(bad.into()))).chain(units.into_iter().map(Ok));
    let out_dir = args.out_dir.map(OutDir::open).transpose()?;
    args.options.search(units, total, out_dir, None)
}

impl Options {
    pub fn threads(&self) -> usize {
        let threads = self.threads.or(thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get)
    }
}
