//! The back ends of the native search that run on the processor.

mod blocks;
mod catalogue;
mod cells;
mod covers;
mod discs;
mod patterns;
mod planes;
mod points;
mod reference;
mod residues;
mod shapes;
mod shares;
#[cfg(test)]
mod tests;
mod tiles;

use std::ops::Range;

use anyhow::Result;
use martinet::native::{Backend, Pending, Region, Span};
use martinet::{Control, Quintic, Stopped};

use self::planes::{FamilySearch, Workspace};
pub use self::reference::Reference;
use crate::simd::InstructionSet;

/// The tuned back end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve {
    instructions: InstructionSet,
}

impl Sieve {
    /// A sieve in these instructions.
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions }
    }

    /// The quintics of a cover of the parts that pass the sieve.
    fn survivors(&self, span: &Span, control: &Control) -> Result<Vec<Quintic>, Stopped> {
        let (mut workspace, mut survivors) =
            (Workspace::new(span.slice, self.instructions), Vec::new());
        span.each_family(|family| {
            survivors.extend(span.slice.square_plane_survivors(family, control)?);
            self.instructions.run(FamilySearch {
                workspace: &mut workspace,
                family,
                control,
            })
        })?;
        survivors.extend(workspace.into_survivors());
        Ok(survivors)
    }
}

impl Backend for Sieve {
    fn describe(&self) -> String {
        format!("cpu ({})", self.instructions)
    }

    fn batch_cost(&self) -> f64 {
        2e4
    }

    fn start<'a>(
        &'a self,
        region: &Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        Ok(deferred(region, parts, control, |span| {
            self.survivors(span, control)
        }))
    }
}

/// A batch that is searched when its outcomes are asked for.
fn deferred<'a>(
    region: &Region,
    parts: Range<usize>,
    control: &'a Control,
    survivors: impl Fn(&Span) -> Result<Vec<Quintic>, Stopped> + 'a,
) -> Pending<'a> {
    let region = region.clone();
    Box::new(move || {
        let mut outcomes = Vec::new();
        for span in region.spans(parts) {
            control.check()?;
            outcomes.extend(span.outcomes(&span.witnesses(survivors(&span)?), control)?);
        }
        Ok(outcomes)
    })
}
