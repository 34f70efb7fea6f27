//! Plans and writes a search in native units.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use log::info;
use martinet::generation::Outline;
use martinet::native::{CANDIDATES_A_SECOND, Estimate, Plan, Region};
use rayon::prelude::*;
use rug::Integer;
use rug::ops::Pow;

use super::directory::{Directory, UNITS_AT_ONCE, UnitFile};
use super::figures::{self, Figures, Row};
use super::limits::{self, beyond};
use super::request::Request;
use crate::max_disc::MaxDisc;

/// Larger searches are only outlined, and refused: this one takes a core over a thousand years.
const MAX_CANDIDATES: f64 = 1e21;

/// A native search that is within the limits.
pub struct Planned<'a> {
    request: &'a Request,
    rows: Vec<Row<Estimate>>,
}

/// Writes the search, unless this is a dry run, and prints its figures.
pub fn generate(request: &Request, out_dir: Option<&Path>, dry_run: bool) -> Result<()> {
    let planned = Planned::new(request, out_dir, dry_run)?;
    if let (Some(path), false) = (out_dir, dry_run) {
        figures::print(&planned.write(Directory::create(path, &request.header)?)?)?;
    }
    let scope = request.header.scope();
    Ok(writeln!(io::stdout(), "\nThe search finds all {scope}.")?)
}

impl<'a> Planned<'a> {
    /// Estimates the search, and refuses it if it is too large, also for the disk of `out_dir`.
    /// With `print`, the estimates go to stdout either way.
    pub fn new(request: &'a Request, out_dir: Option<&Path>, print: bool) -> Result<Self> {
        let outlined = |outline: &_| Plan::outline(outline, max_disc(request));
        let mut rows = figures::rows(&request.outlines, outlined);
        let refined = refine(request, &mut rows);
        if print {
            figures::print_estimates(&rows)?;
        }
        limits::admit(refined, figures::total(&rows), out_dir)?;
        Ok(Self { request, rows })
    }

    /// Visits the units in the order of the manifest.
    pub fn each_unit(&self, mut visit: impl FnMut(Region)) -> Result<()> {
        let progress = figures::progress_bar(&self.rows);
        for outline in &self.request.outlines {
            let plan = plan(self.request, outline).map_err(anyhow::Error::msg)?;
            for unit in plan
                .iter()
                .flat_map(|plan| plan.units(unit_seconds(self.request)))
            {
                visit(Region::new(unit));
                progress.inc(1);
            }
        }
        progress.finish_and_clear();
        Ok(())
    }

    /// Writes the search, and gives the figures of its units.
    pub fn write(self, mut directory: Directory) -> Result<Vec<Row<Estimate>>> {
        let Self { request, mut rows } = self;
        info!(
            "writing a search estimated at {}",
            figures::total(&rows).sentence()
        );
        let progress = figures::progress_bar(&rows);
        for (base_field, (outline, row)) in request.outlines.iter().zip(&mut rows).enumerate() {
            let Some(plan) = plan(request, outline).map_err(anyhow::Error::msg)? else {
                continue;
            };
            let mut units = plan.units(unit_seconds(request)).zip(1..).peekable();
            // The space on disk includes that of the results, so it stays as estimated.
            let mut sum = Estimate {
                bytes: row.estimate.bytes,
                ..Estimate::default()
            };
            while units.peek().is_some() {
                let batch: Vec<_> = units.by_ref().take(UNITS_AT_ONCE).collect();
                let written: Vec<_> = (batch.into_par_iter())
                    .map(|(unit, number)| {
                        let region = Region::new(unit);
                        let size = size(&region);
                        let entry = directory.write_unit(&UnitFile {
                            text: region.unit().to_string(),
                            field: region.unit().field,
                            base_field,
                            number,
                            parts: Some(region.part_count() as u64),
                            polynomials: size.candidates,
                            seconds: size.seconds,
                        });
                        entry.map(|entry| (entry, size))
                    })
                    .collect::<Result<_>>()?;
                for (entry, size) in written {
                    directory.list(&entry)?;
                    sum = sum + size;
                    progress.inc(1);
                }
            }
            row.estimate = sum;
        }
        progress.finish_and_clear();
        directory.finish()?;
        Ok(rows)
    }
}

/// Replaces the outlined figures by those of the plans, or says why the search is out of reach.
fn refine(request: &Request, rows: &mut [Row<Estimate>]) -> Result<(), String> {
    if figures::total(rows).candidates > MAX_CANDIDATES {
        return Err(format!(
            "The limit is {MAX_CANDIDATES:e} candidates: bound the discriminant with --max-disc."
        ));
    }
    let estimate = |plan: Plan| plan.estimate(unit_seconds(request));
    // Collected first, so that the error does not depend on the threads.
    let estimates: Vec<_> = (request.outlines.par_iter())
        .map(|outline| plan(request, outline).map(|plan| plan.map(estimate)))
        .collect();
    for (row, estimate) in rows.iter_mut().zip(estimates) {
        row.estimate = estimate?.unwrap_or_default();
    }
    Ok(())
}

/// The plan over a base field, or the reason for refusing it. There is none if dK⁵, which divides
/// the discriminant of every field over it, is already too large.
fn plan(request: &Request, outline: &Outline) -> Result<Option<Plan>, String> {
    let least = Integer::from(outline.discriminant().pow(5)).abs();
    if max_disc(request).is_some_and(|most| least > *most) {
        return Ok(None);
    }
    let field = limits::base_field(outline)?;
    let plan = Plan::new(field, &request.header.primes, max_disc(request));
    plan.map(Some).map_err(|error| beyond(outline, error))
}

fn max_disc(request: &Request) -> Option<&Integer> {
    request.header.max_disc.as_ref().map(MaxDisc::get)
}

fn unit_seconds(request: &Request) -> f64 {
    request.header.task_size as f64 / CANDIDATES_A_SECOND
}

/// The figures of one unit, but for its bytes.
fn size(region: &Region) -> Estimate {
    let parts = region.part_count();
    Estimate {
        units: 1.0,
        parts: parts as f64,
        candidates: region.candidates(0..parts),
        seconds: region.microseconds(0..parts) as f64 / 1e6,
        bytes: 0.0,
    }
}
