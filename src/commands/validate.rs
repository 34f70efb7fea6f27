//! `getdecics validate`: whether a result from a stranger is the result of a unit, or whether a
//! certificate is true.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use crate::checkpoint::parse_interval;
use crate::validation::certificate;
use crate::validation::result::{self, Effort};
use crate::validation::verdict::announce;

/// Check a result against its unit, or check a certificate
#[derive(clap::Args)]
#[command(after_help = "\
By default a GetDecics unit is searched again in full, and a native unit in 44 random parts.

Exit status: 0 valid, 1 invalid, 2 bad usage, a bad unit or a file that cannot be opened.

Examples:
  getdecics validate unit.dat unit.out
  getdecics validate --sample 0.05 unit.dat unit.out
  getdecics validate --certificate certificate.json --seconds 600")]
pub struct Args {
    /// Do not search: only prove that each listed polynomial belongs. Omissions go unnoticed
    #[arg(long)]
    quick: bool,
    /// Check as --quick does, then search this share of the unit (above 0, up to 1), chosen at random
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    sample: Option<f64>,
    /// Check this certificate of a table, in place of a result (needs PARI/GP)
    #[arg(long, value_name = "FILE", conflicts_with_all = ["quick", "sample", "unit"])]
    certificate: Option<PathBuf>,
    /// How long to search a sample of the certificate's parts again
    #[arg(long, default_value = "60", value_parser = parse_interval, conflicts_with = "unit")]
    seconds: Duration,
    /// Threads to search with [default: all processors]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The workunit
    #[arg(required_unless_present = "certificate")]
    unit: Option<PathBuf>,
    /// The result to check
    #[arg(required_unless_present = "certificate")]
    result: Option<PathBuf>,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&f| 0.0 < f && f <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.05")
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let effort = match (args.sample, args.quick) {
        (Some(fraction), _) => Effort::Sample(fraction),
        (None, true) => Effort::Quick,
        (None, false) => Effort::Usual,
    };
    let check = || {
        let threads = args.threads.or(std::thread::available_parallelism().ok());
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.map_or(1, usize::from))
            .build_global()?;
        match (&args.certificate, &args.unit, &args.result) {
            (Some(file), ..) => certificate::validate(file, args.seconds),
            (_, Some(unit), Some(result)) => result::validate(unit, result, effort),
            _ => unreachable!("the flags require a certificate or both files"),
        }
    };
    announce(check())
}
