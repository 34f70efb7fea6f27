//! Recomputes a little of a card's work on the processor, as the search goes.

use std::time::Duration;

use anyhow::{Result, ensure};
use getdecics_cpu::InstructionSet;
use getdecics_cpu::getdecics::{Sieve, StageCounts};
use martinet::Control;
use martinet::getdecics::{Family, Region};

use super::backend::GpuBackend;
use super::passes::PendingPasses;
use crate::gpu::api::DeviceError;

/// A sample has about this many a3 points at most.
const A3_POINTS: u32 = 256;

/// Some a3 points of an upload, and a family that has just those.
pub struct Sample {
    /// The first, and one past the last.
    pub a3_points: [u64; 2],
    family: Family,
    /// What the card has counted in them so far.
    pub card: StageCounts,
}

impl Sample {
    /// A random sample of the families of an upload, if one is due.
    pub fn choose(
        backend: &GpuBackend,
        region: &Region,
        families: &[Family],
        passes: &PendingPasses,
    ) -> Option<Sample> {
        if families.is_empty() || !backend.recheck_time.is_due(Duration::ZERO) {
            return None;
        }
        let index = fastrand::usize(..families.len());
        let mut family = families[index];
        let [columns, rows] = family.a3_box;
        let count = (A3_POINTS / columns).clamp(1, rows);
        let first_row = fastrand::u32(..=rows - count);
        family.a3_corner = region.lattice().point(family.a3_corner, 0, first_row.into());
        family.a3_box[1] = count;
        let first = passes.first_a3_points[index] + u64::from(first_row * columns);
        let a3_points = [first, first + u64::from(count * columns)];
        Some(Sample { a3_points, family, card: StageCounts::default() })
    }

    /// Fails unless the processor finds in the sample what the card did.
    pub fn check(self, backend: &GpuBackend, region: &Region, control: &Control) -> Result<()> {
        control.check()?;
        let (card, sieve) = (self.card, Sieve::new(InstructionSet::default(), backend.no_sieve));
        let count = || sieve.count_by_stage(region, &self.family, control);
        let processor = backend.recheck_time.run(Duration::from_millis(100), count)?;
        ensure!(
            card == processor,
            DeviceError::wrong_answer(format!("{card:?} in a sample that has {processor:?}"))
        );
        Ok(())
    }
}
