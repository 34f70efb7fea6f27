//! `getdecics generate`: a complete search, from a set of primes.

mod directory;
mod figures;
mod request;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use log::{info, warn};
use martinet::generation::{Estimate, Layout, Outline, Plan};
use martinet::{Bound, QuadraticField};
use rayon::prelude::*;

use self::directory::Directory;
use self::figures::Row;
use crate::failure::BadInput;
use crate::manifest::{Header, QUINTIC_SUBFIELD_GAP};

/// Write the units of a complete search for the fields unramified outside a set of primes
#[derive(clap::Args)]
#[command(after_help = format!("\
The directory gets the units (*.dat), manifest.jsonl for `getdecics fields --manifest`,
and jobs.txt for BOINC's `create_work --stdin`.

{QUINTIC_SUBFIELD_GAP}

Examples:
  getdecics generate --primes 5 --out-dir units
  getdecics generate --primes 2,3 --field 'x^2 + 3' --task-size 1e9 --out-dir units
  getdecics generate --primes 2,5 --dry-run"))]
pub struct Args {
    /// The primes that may ramify, such as 2,3
    #[arg(long, required = true, value_delimiter = ',', value_parser = request::prime)]
    primes: Vec<u32>,
    /// Search over this quadratic field only, such as 'x^2 + 1' [default: over every one]
    #[arg(long, value_name = "POLY")]
    field: Option<String>,
    /// Make units that take about as long as this many polynomials
    #[arg(long, value_name = "POLYNOMIALS", default_value = "1e10")]
    #[arg(value_parser = request::task_size)]
    task_size: u64,
    /// The directory to write to; it is created if need be
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out_dir: Option<PathBuf>,
    /// Estimate the size of the search, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// The most units in one directory.
const MAX_UNITS: f64 = 1e7;

/// Larger searches are only outlined, and refused: this one takes a core a thousand years.
const MAX_POLYNOMIALS: f64 = 1e19;

/// The targets that are laid out at once, and the units that are built at once. With the size
/// of a unit, they bound the memory used.
const TARGETS_AT_ONCE: usize = 16;
const UNITS_AT_ONCE: usize = 48;

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let primes = request::prime_set(args.primes)?;
    let mut outlines = Outline::all(&primes);
    let base_fields = outlines.len();
    if let Some(text) = &args.field {
        let discriminant = request::field(text, &primes)?.discriminant();
        outlines.retain(|outline| *outline.discriminant() == discriminant);
    }
    match primes.len() {
        ..3 => {}
        3 => warn!("GetDecics can run these units only on a CPU: on a GPU it allows two primes"),
        _ => warn!("GetDecics cannot run these units: it allows at most three primes"),
    }

    let mut rows = figures::outlined(&outlines, args.task_size);
    let fields = plan(&outlines, &primes, args.task_size, &mut rows);
    let total = figures::total(&rows);
    if args.dry_run {
        figures::print(&rows)?;
        writeln!(
            io::stdout(),
            "\nAll figures are estimates, the number of units too."
        )?;
    }
    let refuse = |reason: &str| {
        let figures = figures::sentence(total);
        BadInput(format!(
            "the search is too large: about {figures}. {reason}"
        ))
    };
    let fields = fields.map_err(|reason| refuse(&reason))?;
    if total.units > MAX_UNITS {
        bail!(refuse(&format!(
            "The limit is {MAX_UNITS:e} units: raise --task-size, or take one --field at a time."
        )));
    }
    if let Some(free) = args.out_dir.as_deref().and_then(directory::free_space)
        && total.bytes() > free
    {
        bail!(refuse(&format!(
            "Only {} are free there.",
            figures::bytes(free)
        )));
    }

    if let (Some(path), false) = (&args.out_dir, args.dry_run) {
        let header = Header {
            base_fields: rows.iter().map(|row| row.name.clone()).collect(),
            every_base_field: fields.len() == base_fields,
            task_size: args.task_size,
            primes,
        };
        let directory = Directory::create(path, &header)?;
        info!("writing a search estimated at {}", figures::sentence(total));
        write(directory, &header, &fields, &mut rows)?;
        figures::print(&rows)?;
    }
    let scope = match &rows[..] {
        [row] if base_fields > 1 => format!("that contains a root of {}", row.name),
        _ => "that has a quadratic subfield".to_owned(),
    };
    writeln!(
        io::stdout(),
        "\nThe units hold every decic field unramified outside these primes {scope}, with one \
         gap.\n{QUINTIC_SUBFIELD_GAP}"
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Replaces the outlined figures by those of the plans, and returns the base fields; or says why
/// the search is out of reach.
fn plan(
    outlines: &[Outline],
    primes: &[u32],
    task_size: u64,
    rows: &mut [Row],
) -> Result<Vec<QuadraticField>, String> {
    let beyond = |outline, cause: String| {
        let name = figures::name(outline);
        format!("Over {name} it is beyond the range of this program's worker: {cause}.")
    };
    let mut fields = Vec::new();
    for outline in outlines {
        let (bound, most) = (outline.largest_bound(), Bound::MAX);
        if bound > f64::from(most) {
            let cause = format!("Martinet's bound reaches {bound:.2e}, and the limit is {most}");
            return Err(beyond(outline, cause));
        }
        let too_large = || beyond(outline, "the base field is too large".to_owned());
        fields.push(outline.field().ok_or_else(too_large)?);
    }
    if figures::total(rows).work.polynomials > MAX_POLYNOMIALS {
        return Err(format!("The limit is {MAX_POLYNOMIALS:e} polynomials."));
    }
    for ((outline, &field), row) in outlines.iter().zip(&fields).zip(rows) {
        let plan = Plan::new(field, primes);
        let targets = (0..plan.target_count())
            .into_par_iter()
            .map(|i| plan.target(i));
        // Collected first, so that neither the sum nor the error depends on the threads.
        let estimates: Vec<_> = targets
            .map(|target| target.check_range().map(|()| target.estimate(task_size)))
            .collect();
        let sum: Result<_, _> = estimates.into_iter().sum();
        row.estimate = sum.map_err(|error| beyond(outline, error.to_string()))?;
    }
    Ok(fields)
}

/// Writes the search, and replaces the estimate in each row by the sum over its units.
fn write(
    mut directory: Directory,
    header: &Header,
    fields: &[QuadraticField],
    rows: &mut [Row],
) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} units, {eta} left")?;
    let progress = ProgressBar::new(figures::total(rows).units as u64).with_style(style);
    for (base_field, (&field, row)) in fields.iter().zip(rows).enumerate() {
        let plan = Plan::new(field, &header.primes);
        let targets: Vec<_> = (0..plan.target_count()).collect();
        let mut numbers = 1..;
        row.estimate = Estimate::default();
        for targets in targets.chunks(TARGETS_AT_ONCE) {
            let layouts: Vec<_> = (targets.par_iter())
                .map(|&i| plan.target(i).layout(header.task_size))
                .collect();
            let mut drafts = layouts
                .iter()
                .flat_map(Layout::drafts)
                .zip(&mut numbers)
                .peekable();
            while drafts.peek().is_some() {
                let batch: Vec<_> = drafts.by_ref().take(UNITS_AT_ONCE).collect();
                let written: Vec<_> = (batch.par_iter())
                    .filter_map(|(draft, number)| {
                        let (unit, work) = draft.build()?;
                        let entry = directory.write_unit(&unit, work, base_field, *number);
                        Some(entry.map(|entry| (entry, work)))
                    })
                    .collect::<Result<_>>()?;
                for (entry, work) in written {
                    directory.list(&entry)?;
                    row.estimate.units += 1.0;
                    row.estimate.work = row.estimate.work + work;
                    progress.inc(1);
                }
            }
        }
    }
    progress.finish_and_clear();
    directory.finish()
}
