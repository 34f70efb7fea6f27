//! The fast search of native units.
//!
//! [`planes`] walks the planes in the cover of a family. The first stage of the sieve takes the [`boxes`]
//! of a plane in [`blocks`] of bits, which are cut from periodic [`patterns`], or by single [`points`] if
//! they are small. For one δ at a time it is the [`wheel`], which reads [`tables`] for the blocks of
//! [`layouts`], in each plane that the labels and the [`spokes`] leave. Over a real field a layout
//! follows the [`staircase`] of the cover and the [`signs`] of Δ. The few quintics that are left meet
//! every ideal in the [`last_stage`].

mod block_list;
mod blocks;
mod boxes;
mod last_stage;
mod layouts;
mod patterns;
pub(super) mod plane_box;
pub(super) mod planes;
mod points;
mod signs;
mod spokes;
mod staircase;
mod tables;
#[cfg(test)]
mod tests;
mod wheel;

use std::ops::Range;

use anyhow::Result;
use martinet::native::{Backend, Pending, Region, Span, Tuning};
use martinet::{Control, Device, Quintic, Stopped};

use self::planes::{FamilySearch, Workspace};
use super::batch::deferred;
use crate::simd::InstructionSet;

/// The fast back end for native units. The default uses the fastest instructions that the processor
/// has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve {
    instructions: InstructionSet,
}

impl Sieve {
    /// A sieve in these instructions.
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions }
    }

    /// The quintics of a cover of the parts that pass the sieve, or in a band the index test.
    #[doc(hidden)]
    pub fn survivors(&self, span: &Span, control: &Control) -> Result<Vec<Quintic>, Stopped> {
        if let Some(band) = &span.slice.band {
            return super::bands::survivors(span, band, self.instructions, control);
        }
        let (mut workspace, mut survivors) =
            (Workspace::new(span.slice, self.instructions), Vec::new());
        span.each_family(|family| {
            survivors.extend(span.slice.square_plane_survivors(family, control)?);
            self.instructions.run(FamilySearch { workspace: &mut workspace, family, control })
        })?;
        survivors.extend(workspace.into_survivors());
        Ok(survivors)
    }
}

impl Device for Sieve {
    fn describe(&self) -> String {
        format!("cpu ({})", self.instructions)
    }
}

impl Backend for Sieve {
    fn batch_cost(&self) -> f64 {
        2e4
    }

    fn tuning(&self) -> Tuning {
        Tuning::PROCESSOR
    }

    fn start<'a>(
        &'a self,
        region: &Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        Ok(deferred(region, parts, control, |span| self.survivors(span, control)))
    }
}
