//! The fast search of GetDecics' units.
//!
//! For each tuple, [`rows`] lists the a4 of the region as [`segments`] of 32 bits. [`tables`]
//! sieves whole segments by the Legendre symbols of the discriminant, [`points`] sieves what is
//! left one quintic at a time, and the few survivors take the exact test. [`pipeline`] runs these
//! stages.

mod discriminant;
mod pipeline;
mod points;
mod rows;
mod segments;
mod symbols;
mod tables;
#[cfg(test)]
mod tests;

use std::iter;

use anyhow::Result;
use martinet::getdecics::{Backend, Batch, BatchResult, Family, Pending, Region};
use martinet::{Control, Device, Stopped};

pub use self::pipeline::StageCounts;
use self::pipeline::{FamilySearch, Sieved};
use self::segments::Segments;
use crate::simd::InstructionSet;

/// About how many segments go through each stage together. They take 12 bytes each.
const SEGMENTS_AT_A_TIME: usize = 1024;

/// The fast back end for GetDecics' units. The default uses the fastest instructions that the
/// processor has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve {
    instructions: InstructionSet,
    audit: bool,
}

impl Sieve {
    /// A sieve in these instructions. With `audit` it drops nothing, and every polynomial goes
    /// through the exact test.
    pub fn new(instructions: InstructionSet, audit: bool) -> Self {
        Self { instructions, audit }
    }

    /// Counts the points of one family, to compare with another implementation of the sieve.
    #[doc(hidden)]
    pub fn count_by_stage(
        &self,
        region: &Region,
        family: &Family,
        control: &Control,
    ) -> Result<StageCounts, Stopped> {
        Ok(self.sieve(region, &mut iter::once(*family), true, control)?.0)
    }

    fn sieve(
        &self,
        region: &Region,
        families: &mut dyn Iterator<Item = Family>,
        counts_only: bool,
        control: &Control,
    ) -> Sieved {
        self.instructions.run(FamilySearch {
            region,
            families,
            control,
            segments: Segments::new(SEGMENTS_AT_A_TIME),
            audit: self.audit,
            counts_only,
        })
    }
}

impl Device for Sieve {
    fn describe(&self) -> String {
        format!("cpu ({})", self.instructions)
    }
}

impl Backend for Sieve {
    fn batch_cost(&self) -> f64 {
        if self.audit { 5e4 } else { 1e7 }
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> Result<Pending<'a>> {
        let batch = batch.clone();
        Ok(Box::new(move || {
            let (counts, passed) =
                self.sieve(batch.region(), &mut batch.families(), false, control)?;
            Ok(BatchResult::sorted(counts.inspected, passed))
        }))
    }
}
