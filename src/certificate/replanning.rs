//! Checks the blocks of a certificate of version 1, for which the search is planned anew.

use std::ops::Range;
use std::path::Path;

use getdecics_cpu::native::Sieve;
use martinet::native::{Outcome, Region, Report};
use rayon::prelude::*;

use super::digests::{Counts, Digests, Groups, block_hash};
use super::draw::Draw;
use super::sampling::{Extent, Repeated, Sampling, compare, require};
use super::{Certificate, PROGRAM};
use crate::directory::admit;
use crate::directory::manifest::Header;
use crate::error::{Error, Result};
use crate::method::native_v1::NativeV1;
use crate::method::{Files, PlannedUnit, Planning, Searching};
use crate::monitor::Monitor;
use crate::words::count;

/// The number of a block, and its parts in one unit or several.
type Block = (usize, Vec<(Region, Range<usize>)>);

/// Checks that the units are those of a new plan, and searches some blocks again. If that is all of them, the
/// digests of the results are checked too.
pub fn check(
    certificate: &Certificate,
    stated: &Digests,
    sampling: Sampling,
    monitor: &Monitor,
) -> Result<Repeated> {
    let (counts, hashes) = (certificate.counts.expect("it was checked"), stated.block_hashes());
    let (all, sieve) = (hashes.len(), Sieve::default());
    let draw = plan_anew(certificate, (counts, stated), sampling.draw(all), monitor)?;
    let mut searched = sampling.search(draw, monitor, |(number, pieces)| {
        let mut outcomes = Vec::new();
        for piece in pieces.iter().cloned() {
            outcomes.extend(NativeV1::start(&sieve, piece, monitor.control())?()?.outcomes());
        }
        let lines = Vec::from_iter(outcomes.iter().map(Outcome::to_string));
        compare(number, &hashes[number], &block_hash(&lines)).map(|()| (number, pieces, outcomes))
    })?;
    searched.sort_unstable_by_key(|&(number, ..)| number);
    let mut outcomes = searched.iter().flat_map(|(.., outcomes)| outcomes);
    let decics = outcomes.clone().flat_map(|part| &part.decics).copied().collect();
    if searched.len() == all {
        let mut digests = Groups::new(stated.units_in_a_group);
        let pieces = searched.iter().flat_map(|(_, pieces, _)| pieces);
        for (region, _) in pieces.filter(|(_, parts)| parts.start == 0) {
            let parts = outcomes.by_ref().take(region.part_count()).cloned().collect();
            digests.add_digest(Report { unit: region.unit().digest(), parts, seconds: 0 }.digest());
        }
        let cause = || "the digests of its results are not those of a new search".into();
        require(digests.finish() == stated.results_sha256, cause)?;
    }
    let cover = count(counts.parts as usize, "part");
    Ok((Extent { cover, searched: searched.len(), all, bare: 0.0 }, decics))
}

/// Checks that the units are all those of a new plan, and offers each block to the draw.
fn plan_anew(
    certificate: &Certificate,
    (counts, stated): (Counts, &Digests),
    mut draw: Draw<Block>,
    monitor: &Monitor,
) -> Result<Draw<Block>> {
    let Header { scope, task_size, .. } = &certificate.search;
    admit(&certificate.search.estimate(monitor)?, None)?;
    let step = monitor.step("planning", "units", counts.units);
    let (mut digests, size) = (Groups::new(stated.units_in_a_group), stated.parts_in_a_block);
    let (mut pieces, mut cost, mut units, mut parts) = (Vec::new(), 0, 0, 0);
    let mut take = |planned: Vec<PlannedUnit>| {
        let read = |planned: &PlannedUnit| {
            let region = NativeV1::parse_unit(Path::new("the new plan"), &planned.text)?;
            Ok((region.unit().digest(), region))
        };
        for (digest, region) in planned.par_iter().map(read).collect::<Result<Vec<_>>>()? {
            digests.add_digest(digest);
            units += 1;
            let (mut start, end) = (0, region.part_count());
            while start < end {
                let length = ((end - start) as u64).min(size - parts % size);
                let piece = start..start + length as usize;
                (start, parts) = (piece.end, parts + length);
                cost += region.microseconds(piece.clone());
                pieces.push((region.clone(), piece));
                if parts % size == 0 || parts == counts.parts {
                    let block = (((parts - 1) / size) as usize, std::mem::take(&mut pieces));
                    draw.offer(block, std::mem::take(&mut cost), &mut rand::rng());
                }
            }
        }
        step.advance(planned.len() as u64)
    };
    for field in scope.base_fields() {
        NativeV1::plan(scope, *task_size, field, &mut take)?;
    }

    let (cause, writer) = ("its units are not those that this program plans", &certificate.program);
    let is_same = Counts { units, parts } == counts && digests.finish() == stated.units_sha256;
    match is_same {
        true => Ok(draw),
        false if writer == PROGRAM => Err(Error::Invalid(format!("{cause} for its search"))),
        // Another version may cut the same search in other places.
        false => Err(Error::Failed(format!(
            "the certificate cannot be checked: {cause}. Use {writer:?}, which wrote it"
        ))),
    }
}
