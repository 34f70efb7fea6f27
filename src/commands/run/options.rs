//! The flags that `run` and `search` share.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use super::device_list::{self, DeviceList};
use super::shard::Shard;
use crate::backend::BackendOptions;
use crate::checkpoint::parse_interval;

/// The flags that say how to search.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
#[command(mut_arg("device", |flag| flag.value_name("LIST").help(device_list::HELP)))]
pub struct Options {
    #[command(flatten)]
    pub(super) backend: BackendOptions<DeviceList>,

    /// Host threads [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Search only the Ith of N shares of about equal cost, counting from 0
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,

    /// Time between the checkpoints of a unit, with --out-dir
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_interval)]
    pub(super) checkpoint_interval: Duration,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    pub(super) batch_cost: Option<f64>,

    /// The time before the first line of progress, where there is no bar
    #[arg(long, hide = true, value_name = "SECONDS", default_value = "10", value_parser = parse_interval)]
    pub(super) first_progress_line: Duration,
}

impl Options {
    pub fn threads(&self) -> usize {
        let threads = self.threads.or(thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get)
    }
}
