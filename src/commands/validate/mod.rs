//! `getdecics validate`: whether a result from a stranger is the result of a unit, or whether a
//! certificate is true.

mod batches;
mod certificate;
mod draw;
pub mod parts;
mod sample;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use martinet::{Control, native};

use super::verdict::{Verdict, announce, difference};
use crate::backend::BackendOptions;
use crate::checkpoint::parse_interval;
use crate::driver::{Search, Settings, drive};
use crate::input::{read_region, read_untrusted_report};
use crate::kind::{Region, Report};
use sample::Sample;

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

/// Why a result is false, if it was found to be, and how much was searched again.
type Finding = (Option<String>, String);

const NOTHING: &str = "nothing searched again";
const WHOLE: &str = "the whole unit searched again";

fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&f| 0.0 < f && f <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.05")
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let check = || {
        let threads = args.threads.or(std::thread::available_parallelism().ok());
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.map_or(1, usize::from))
            .build_global()?;
        match (&args.certificate, &args.unit, &args.result) {
            (Some(file), ..) => certificate::validate(file, args.seconds),
            (_, Some(unit), Some(result)) => validate(unit, result, &args),
            _ => unreachable!("the flags require a certificate or both files"),
        }
    };
    announce(check())
}

fn validate(unit: &Path, result: &Path, args: &Args) -> Result<Verdict> {
    let region = read_region(unit)?;
    let report = match read_untrusted_report(result)? {
        Ok(report) => report,
        Err(why) => return Ok(Verdict::Rejected(format!("invalid: {why}"))),
    };
    let invalid = |why: String| Verdict::Rejected(format!("invalid: {}: {why}", result.display()));
    if let Some(why) = report.foreign_to(&region.identity()) {
        return Ok(invalid(why));
    }
    // Every level starts with the listed decics, so most false results cost no search.
    let (fault, extent) = match (region, report) {
        (Region::GetDecics(region), Report::GetDecics(report)) => {
            check_getdecics(region, report, args)?
        }
        (Region::Native(region), Report::Native(report)) => check_native(&region, &report, args)?,
        _ => unreachable!("the result is of the unit's kind"),
    };
    Ok(fault.map_or(Verdict::Accepted(format!("valid ({extent})")), invalid))
}

fn check_getdecics(
    region: martinet::Region,
    report: martinet::Report,
    args: &Args,
) -> Result<Finding> {
    let positions = match region.locate(&report.decics) {
        Ok(positions) => positions,
        Err(why) => return Ok((Some(why.to_string()), NOTHING.into())),
    };
    Ok(match args.sample {
        Some(fraction) => {
            let sample = Sample::draw(batches::count(&region), fraction);
            let fault = batches::check(&sample, &region, &report, &positions)?;
            (fault, format!("{sample} searched again"))
        }
        None if args.quick => (None, NOTHING.into()),
        None => {
            let (report, truth) = (
                Report::GetDecics(report),
                search(Region::GetDecics(region))?,
            );
            let fault = difference([("the result", &report), ("a new search", &truth)]);
            (fault, WHOLE.into())
        }
    })
}

fn check_native(region: &native::Region, report: &native::Report, args: &Args) -> Result<Finding> {
    let (fault, all) = (parts::confirm(region, report), region.part_count());
    let size = match args.sample {
        Some(fraction) if fault.is_none() => (fraction * all as f64).ceil() as usize,
        None if fault.is_none() && !args.quick => parts::SAMPLE_SIZE,
        _ => return Ok((fault, NOTHING.into())),
    };
    let extent = match size < all {
        true => format!(
            "{size} of {all} parts searched again: {}",
            draw::bound(size)
        ),
        false => WHOLE.into(),
    };
    Ok((parts::check(region, report, size)?, extent))
}

fn search(region: Region) -> Result<Report> {
    let threads = rayon::current_num_threads();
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
