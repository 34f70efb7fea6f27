//! The blocks of a certificate from version 2 on. It states their ranges, so it is checked without a plan.

use std::iter::repeat;

use rayon::prelude::*;

use super::sampling::{Extent, Repeated, Sampling, compare};
use crate::directory::manifest::Header;
use crate::error::{Context, Error, Result};
use crate::fields::expected::Evidence;
use crate::method::{BlockLine, Checking};
use crate::monitor::Monitor;
use crate::scope::name_of;
use crate::with_method;
use crate::words::count;

/// Parts are joined into about so many blocks, which take 700 kB.
const MOST_BLOCKS: u64 = 1 << 14;

/// The lines of the blocks over each base field of each stage.
pub fn blocks(search: &Evidence, monitor: &Monitor) -> Result<Vec<Vec<String>>> {
    let most = search.entries.iter().filter_map(|it| it.parts).sum::<u64>().div_ceil(MOST_BLOCKS);
    let empty = |stage: Header| vec![Vec::<String>::new(); stage.scope.base_fields().len()];
    let (mut all, mut joined) = (Vec::from_iter(search.header.stages().into_iter().map(empty)), 0);
    let step = monitor.step("certifying", "results", search.entries.len() as u64);
    for (entry, listing) in search.entries.iter().zip(search.listings()) {
        let cause = || Error::Failed(format!("the unit {} is not of its stage", entry.name));
        let lines = all[entry.stage].get_mut(entry.base_field).ok_or_else(cause)?;
        for part in listing?.parts {
            let last = lines.last_mut().filter(|_| joined < most);
            match last.and_then(|last| BlockLine::join(last, &part).map(|both| *last = both)) {
                Some(()) => joined += 1,
                None => (joined, _) = (1, lines.push(part)),
            }
        }
        step.advance(1)?;
    }
    Ok(all.concat())
}

/// Proves that the blocks tile the search, and searches some again.
pub fn check(
    search: &Header,
    lines: &[Vec<String>],
    sampling: Sampling,
    monitor: &Monitor,
) -> Result<Repeated> {
    let stages = search.stages();
    let scopes = stages.iter().map(|stage| &stage.scope);
    let fields = Vec::from_iter(scopes.flat_map(|it| repeat(it).zip(it.base_fields())));
    if lines.len() != fields.len() {
        return Err(Error::Invalid("it does not have blocks for each base field".into()));
    }
    let step = monitor.step("tiling", "base fields", lines.len() as u64);
    let tiled = |((scope, field), lines): (_, &Vec<String>)| {
        let blocks = with_method!(search.kind.over(field), M => M::tile(scope, field, lines));
        step.advance(1).and(blocks.context(|| format!("over {}", name_of(field))))
    };
    let blocks: Vec<_> = fields.into_par_iter().zip(lines).map(tiled).collect::<Result<_>>()?;
    drop(step);

    let all = lines.iter().map(Vec::len).sum();
    let (mut draw, mut work, mut bare) = (sampling.draw(all), 0.0, 0.0);
    let blocks = blocks.into_iter().flatten().zip(lines.iter().flatten());
    for (number, (block, line)) in blocks.enumerate() {
        work += block.microseconds as f64;
        bare += if block.has_witness { 0.0 } else { block.microseconds as f64 };
        draw.offer((number, line, block.again), block.microseconds, &mut rand::rng());
    }
    let found = sampling.search(draw, monitor, |(number, line, again)| {
        let listing = again(monitor.control())?;
        compare(number, line, &listing.parts[0]).map(|()| listing.decics)
    })?;
    let extent = Extent {
        cover: count(all, "block"),
        searched: found.len(),
        all,
        bare: bare / f64::max(work, 1.0),
    };
    Ok((extent, found.into_iter().flatten().collect()))
}
