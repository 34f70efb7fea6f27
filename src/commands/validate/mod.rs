//! `getdecics validate`: whether a result from a stranger is the result of a unit.

mod batches;
mod parts;
mod sample;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use martinet::Control;

use super::verdict::{Verdict, announce, difference};
use crate::backend::BackendOptions;
use crate::checkpoint::Fingerprint;
use crate::driver::{Search, Settings, drive};
use crate::input::{read_region, read_untrusted_report};
use crate::kind::{Region, Report};
use sample::Sample;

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
    let threads = args
        .threads
        .or(std::thread::available_parallelism().ok())
        .map_or(1, usize::from);

    let digest = Fingerprint::of(&region).to_string();
    if let Some(why) = report.foreign_to(region.kind(), &digest) {
        return Ok(invalid(why));
    }

    // Every level starts with the listed decics, so most false results cost no search.
    let sampled = match (&region, &report) {
        (Region::GetDecics(region), Report::GetDecics(report)) => {
            let positions = match region.locate(&report.decics) {
                Ok(positions) => positions,
                Err(why) => return Ok(invalid(why.to_string())),
            };
            args.sample.map(|fraction| {
                let sample = Sample::draw(batches::count(region), fraction);
                let fault = batches::check(&sample, region, report, &positions, threads);
                (sample, fault)
            })
        }
        (Region::Native(region), Report::Native(listing)) => {
            if let Some(why) = parts::confirm(region, listing) {
                return Ok(invalid(why));
            }
            args.sample.map(|fraction| {
                let sample = Sample::draw(region.part_count() as u64, fraction);
                let fault = parts::check(&sample, region, listing, threads);
                (sample, fault)
            })
        }
        _ => unreachable!("the result is of the unit's kind"),
    };
    let (fault, extent) = match sampled {
        Some((sample, fault)) => (fault?, format!("{sample} searched again")),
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
    let backend = BackendOptions::cpu().open_for(region.kind(), threads)?;
    let search = Arc::new(Search::new(region));
    let settings = Settings {
        threads,
        batch_cost: None,
    };
    let (control, jobs) = (Control::default(), [(search.clone(), ())].into_iter());
    drive(backend.get(), settings, &control, jobs, |(), _| Ok(()))?;
    Ok(search.report(Duration::ZERO))
}
