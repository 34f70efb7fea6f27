//! The worker's flags: GetDecics' own, and a few more.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Args as _, Command};
use getdecics::Threads;

use crate::flags::{self, DeviceFlags, SieveFlags};

#[derive(clap::Args)]
#[group(id = "worker")]
#[command(next_help_heading = "Options of the BOINC worker (no command)")]
pub struct Args {
    #[command(flatten)]
    pub device: DeviceFlags,

    #[command(flatten)]
    pub sieve: SieveFlags,

    /// Host threads, up to what the client grants [default: what it grants, else 1]
    #[arg(long, value_name = "N")]
    pub nthreads: Option<Threads>,

    /// Time between checkpoints [default: the client's period]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    pub checkpoint_interval: Option<Duration>,

    /// Accepted as GetDecics accepts it, and ignored: launches are sized by measurement
    #[arg(long = "numBlocks", value_name = "N")]
    _blocks: Option<u64>,

    /// Accepted and ignored likewise
    #[arg(long = "threadsPerBlock", value_name = "N")]
    _threads_per_block: Option<u64>,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    pub batch_cost: Option<f64>,
}

/// Gives a second dash to each of the worker's flags that has one, as GetDecics allows. A command
/// line that begins with a subcommand is left as it is.
pub fn with_two_dashes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_flag = |argument: &OsString| argument.as_encoded_bytes().starts_with(b"-");
    if arguments.get(1).is_some_and(is_flag) {
        let worker = Args::augment_args(Command::new("worker"));
        for argument in &mut arguments[1..] {
            if let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-'))
                && worker.get_arguments().any(|known| known.get_long() == flag.split('=').next())
            {
                *argument = format!("--{flag}").into();
            }
        }
    }
    arguments
}
