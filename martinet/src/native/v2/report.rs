//! A result of version 2 and its file. It is laid out as one of version 1, but its second line is
//! the whole unit, so that each hash is for a stated range.

use std::fmt;

use sha2::{Digest, Sha256};

use super::unit::{Unit, VERSION};
use crate::native::outcome::Outcome;
use crate::native::report::{self, OPENING};
use crate::{Decic, SyntaxError};

/// The result of a unit. Two true results of a unit differ only in their time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The unit that was searched.
    pub unit: Unit,
    /// The outcome of each block, in order.
    pub blocks: Vec<Outcome>,
    /// Whole seconds spent, summed over restarts.
    pub seconds: u64,
}

impl Report {
    /// What a search of the unit begins with.
    pub fn empty(unit: Unit) -> Self {
        Self { blocks: vec![Outcome::default(); unit.blocks.len()], unit, seconds: 0 }
    }

    /// Takes in what a batch found in each block. Batches may come in any order.
    pub fn add(&mut self, found: Vec<Outcome>) {
        self.blocks.iter_mut().zip(found).for_each(|(block, found)| block.add(found));
    }

    /// Reads a complete result, and checks it against its closing checksum.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let (unit, blocks, seconds) =
            report::read_with_unit(text, (OPENING, VERSION), Unit::parse, |unit| {
                unit.blocks.len()
            })?;
        Ok(Self { unit, blocks, seconds })
    }

    /// The decics of all the blocks, in order.
    pub fn decics(&self) -> impl Iterator<Item = Decic> {
        (self.blocks.iter()).flat_map(|block| block.decics.iter().copied())
    }

    /// The SHA-256 of the file without its last two lines, which is the same for all true results.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.findings()).into()
    }

    fn findings(&self) -> String {
        report::findings((OPENING, VERSION), &self.unit.to_string(), &self.blocks)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        report::write(f, &self.findings(), self.seconds)
    }
}
