//! Checks a native result part by part.

use std::collections::HashSet;

use anyhow::Result;
use martinet::Control;
use martinet::native::{Region, Report};
use rayon::prelude::*;

use super::sample::{Mismatch, Sample};
use crate::backend::BackendOptions;
use crate::commands::verdict::part_difference;

/// Why the report is false, as far as can be told without a search.
pub fn confirm(region: &Region, report: &Report) -> Option<String> {
    let (listed, parts) = (report.parts.len(), region.part_count());
    if listed != parts {
        return Some(format!("it has {listed} parts, but the unit has {parts}"));
    }
    let mut confirmed = HashSet::new();
    (report.decics().enumerate())
        .filter(|(_, decic)| confirmed.insert(*decic))
        .find_map(|(index, decic)| {
            let cause = region.confirm(&decic).err()?;
            Some(format!("polynomial {}, {decic}: {cause}", index + 1))
        })
}

/// Searches the sample again, and tells why it shows the report to be false, if it does. The
/// report has passed [`confirm`].
pub fn check(
    sample: &Sample,
    region: &Region,
    report: &Report,
    threads: usize,
) -> Result<Option<String>> {
    let (backend, control) = (
        BackendOptions::cpu().open_native(threads)?,
        Control::default(),
    );
    let check = |index: usize| -> Result<()> {
        let found = backend.start(region, index..index + 1, &control)?()?;
        let sides = [
            ("the result", &report.parts[index]),
            ("a new search", &found[0]),
        ];
        part_difference(index, sides).map_or(Ok(()), |why| Err(Mismatch(why).into()))
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    let chosen = sample.of(0..region.part_count()).par_bridge();
    match pool.install(|| chosen.try_for_each(check)) {
        Ok(()) => Ok(None),
        Err(error) => error.downcast().map(|Mismatch(why)| Some(why)),
    }
}
