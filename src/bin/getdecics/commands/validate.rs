//! `getdecics validate`: whether a result from a stranger is the result of a unit, or whether a
//! certificate is true.

use std::path::{Path, PathBuf};
use std::time::Duration;

use getdecics::method::{Effort, result};
use getdecics::{Certificate, Result, Sampling};

use crate::flags::{self, ThreadFlag};
use crate::progress;
use crate::verdict::announce;

/// Check a result against its unit, or check a certificate
#[derive(clap::Args)]
#[command(after_help = "\
By default a GetDecics unit is searched again in full, and a native unit in 44 random parts.
Of a certificate, enough blocks are searched again that, were a tenth of its work false, it would
pass less than once in a million, or as many as can be begun in 3 minutes. A survey then looks for
fields that are not listed. Only a search of all, by --sample 1, confirms it exactly.

Exit status: 0 valid, 1 invalid, 2 bad usage, a bad unit or a file that cannot be opened.

Examples:
  getdecics validate unit.dat unit.out
  getdecics validate --sample 0.05 unit.dat unit.out
  getdecics validate --certificate certificate.json --sample 1")]
pub struct Args {
    /// Do not search: only prove that each listed polynomial belongs. Omissions go unnoticed
    #[arg(long)]
    quick: bool,
    /// Check as --quick does, then search this share of the unit or the certificate (above 0, up to 1), chosen at random
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    sample: Option<f64>,
    /// Check this certificate of a table, in place of a result (needs PARI/GP)
    #[arg(long, value_name = "FILE", conflicts_with_all = ["quick", "unit"])]
    certificate: Option<PathBuf>,
    /// The table, which must have the certificate's digest [default: one that it binds, beside it]
    #[arg(long, value_name = "FILE", requires = "certificate")]
    table: Option<PathBuf>,
    /// Search random blocks of the certificate for this long, whatever confidence that gives
    #[arg(long, value_parser = flags::seconds, conflicts_with_all = ["unit", "sample"])]
    seconds: Option<Duration>,
    /// The time on one core of the certificate's survey, such as 10m, or 0 for none
    /// [default: until it has met 95 % of the fields, for up to 2 core-hours; less with a small sample]
    #[arg(long, value_name = "TIME", value_parser = flags::time, requires = "certificate", conflicts_with = "unit")]
    survey: Option<Duration>,

    #[command(flatten)]
    threads: ThreadFlag,

    /// The workunit
    #[arg(required_unless_present = "certificate")]
    unit: Option<PathBuf>,
    /// The result to check
    #[arg(required_unless_present = "certificate")]
    result: Option<PathBuf>,
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&f| 0.0 < f && f <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.05")
}

pub fn run(args: Args) -> Result<u8> {
    let monitor = progress::monitor();
    let of_certificate = |path: &Path| {
        let certificate = args.table.iter().fold(Certificate::read(path)?, Certificate::with_table);
        let sampling = args.sample.map(Sampling::Share).or(args.seconds.map(Sampling::Time));
        let verdict =
            certificate.check_with_survey(sampling.unwrap_or_default(), args.survey, &monitor);
        Ok(verdict.map_err(|error| error.context(path.display()))?.to_string())
    };
    let effort =
        args.sample.map_or(if args.quick { Effort::Quick } else { Effort::Usual }, Effort::Sample);
    announce(args.threads.get().install(|| match args.unit.as_ref().zip(args.result.as_ref()) {
        Some((unit, result)) => {
            Ok(format!("valid ({})", result::validate(unit, result, effort, &monitor)?))
        }
        None => of_certificate(args.certificate.as_ref().expect("the flags require it")),
    }))
}
