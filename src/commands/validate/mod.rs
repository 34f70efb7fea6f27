//! `getdecics validate`: whether a result from a stranger is the result of a unit.

mod sample;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use martinet::{Control, Region, Report};

use super::verdict::{Verdict, announce, difference};
use crate::backend::BackendOptions;
use crate::driver::{Progress, Search, Settings, drive};
use crate::input::{read_region, read_untrusted_report};

/// Check a result against its unit, by default by searching the whole unit again
#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 0 valid, 1 invalid, 2 bad usage, a bad unit or a file that cannot be opened.

Examples:
  getdecics validate unit.dat unit.out
  getdecics validate --sample 0.05 unit.dat unit.out")]
pub struct Args {
    /// Do not search: only prove that each listed polynomial belongs. Omissions go unnoticed
    #[arg(long)]
    quick: bool,
    /// Check as --quick does, then search this share of the unit (above 0, up to 1), chosen at random
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    sample: Option<f64>,
    /// Threads to search with [default: all processors]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The workunit
    unit: PathBuf,
    /// The result to check
    result: PathBuf,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&f| 0.0 < f && f <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.05")
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    announce(validate(&args))
}

fn validate(args: &Args) -> Result<Verdict> {
    let region = read_region(&args.unit)?;
    let report = match read_untrusted_report(&args.result)? {
        Ok(report) => report,
        Err(why) => return Ok(Verdict::Rejected(format!("invalid: {why}"))),
    };
    let invalid =
        |why: String| Verdict::Rejected(format!("invalid: {}: {why}", args.result.display()));
    // Every level starts with this, so most false results cost no search.
    let positions = match region.locate(&report.decics) {
        Ok(positions) => positions,
        Err(why) => return Ok(invalid(why.to_string())),
    };

    let threads = args
        .threads
        .or(std::thread::available_parallelism().ok())
        .map_or(1, usize::from);
    let (fault, extent) = match args.sample {
        Some(fraction) => {
            let sample = sample::Sample::draw(&region, fraction);
            (
                sample.check(&report, &positions, threads)?,
                format!("{sample} searched again"),
            )
        }
        None if args.quick => (None, "nothing searched again".into()),
        None => {
            let truth = search(region, threads)?;
            let fault = difference([("the result", &report), ("a new search", &truth)]);
            (fault, "the whole unit searched again".into())
        }
    };
    Ok(fault.map_or(Verdict::Accepted(format!("valid ({extent})")), invalid))
}

fn search(region: Region, threads: usize) -> Result<Report> {
    let search = Arc::new(Search::new(region, Progress::default()));
    let settings = Settings {
        threads,
        batch_cost: None,
    };
    let jobs = [(search.clone(), ())].into_iter();
    let backend = BackendOptions::cpu().open(threads)?;
    drive(&*backend, settings, &Control::default(), jobs, |(), _| {
        Ok(())
    })?;
    let Progress { counts, decics, .. } = search.progress();
    Ok(Report {
        decics,
        counts,
        seconds: 0,
    })
}
