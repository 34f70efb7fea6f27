//! Recomputes a little of a card's work on the processor, as the search goes.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use getdecics_cpu::{Census, Sieve};
use martinet::{Control, Family, Region};

use super::plan::Plan;
use crate::gpu::DeviceError;
use crate::gpu::allowance::Allowance;

/// A sample has about this many slots at most.
const SLOTS: u32 = 256;

/// Some slots of a plan, and a family that has just those.
pub struct Sample {
    pub slots: Range<u64>,
    family: Family,
}

pub struct Sampler(Allowance);

impl Sampler {
    pub fn new() -> Self {
        Self(Allowance::new())
    }

    /// A random sample of the families of a plan, if one is due.
    pub fn choose(&self, region: &Region, families: &[Family], plan: &Plan) -> Option<Sample> {
        if families.is_empty() || !self.0.permits(Duration::ZERO) {
            return None;
        }
        let index = fastrand::usize(..families.len());
        let mut family = families[index];
        let [columns, rows] = family.a3_box;
        let count = (SLOTS / columns).clamp(1, rows);
        let first_row = fastrand::u32(..=rows - count);
        family.a3_corner = region
            .lattice()
            .point(family.a3_corner, 0, first_row.into());
        family.a3_box[1] = count;
        let first = plan.first_slots[index] + u64::from(first_row * columns);
        Some(Sample {
            slots: first..first + u64::from(count * columns),
            family,
        })
    }

    /// Fails unless the processor finds in the sample what the card did.
    pub fn check(
        &self,
        region: &Region,
        sample: &Sample,
        card: Census,
        sieve: &Sieve,
        control: &Control,
    ) -> Result<()> {
        control.check()?;
        let processor = self.0.spend(Duration::from_millis(100), || {
            sieve.census(region, &sample.family, control)
        })?;
        if card != processor {
            return Err(DeviceError::wrong_answer(format!(
                "{card:?} in a sample that has {processor:?}"
            ))
            .into());
        }
        Ok(())
    }
}
