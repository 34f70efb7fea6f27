//! A unit of version 2 and its file.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::position::Position;
use super::targets::{check_range, count_above};
use crate::native::bands::{BandDivision, Bands};
use crate::native::limits::MAX_IDEALS;
use crate::native::unit::{FORMAT, check, check_version, syntax_error};
use crate::{QuadraticField, SyntaxError};

pub(super) const VERSION: u64 = 2;

/// The share of Martinet's bound that misses no field.
pub(super) const WHOLE: u8 = 100;

/// Consecutive ranges of a search over one base field. It displays as its file, which is one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The base field K.
    pub field: QuadraticField,
    /// The set S of the primes that may ramify, in rising order. A search by discriminant may have none.
    pub primes: Vec<u32>,
    /// If given, the search has only the targets whose D is at most this.
    pub largest_norm: Option<u128>,
    /// Whether it has only the targets in whose fields every prime of S ramifies.
    pub all_ramify: bool,
    /// What makes it a search by discriminant.
    pub bands: Option<Bands>,
    /// Where the first block begins.
    pub from: Position,
    /// From 1 to [`Self::MAX_BLOCKS`] blocks.
    pub blocks: Vec<Block>,
    /// What makes it a unit of a [survey](super::Survey), which shows nothing to be complete.
    pub survey: Option<Shares>,
}

/// How far the blocks of a survey's unit are searched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shares {
    /// The [share](Unit::share) of each block.
    pub shares: Vec<u8>,
    /// The billionths of all the fields of its survey that it is expected to be the first to find.
    pub gain: u32,
}

/// A range that has one hash in a result. It begins where the block before it ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The sieve has so many ideals, or more in a slice where Δ could vanish at all of them.
    pub ideals: usize,
    /// The position before which it ends.
    pub until: Position,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u64,
    /// The trace and the norm of w.
    field: [i64; 2],
    primes: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    largest_norm: Option<u128>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    all_ramify: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bands: Option<Bands>,
    from: Position,
    parts: Vec<(usize, Position)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    survey: Option<Shares>,
}

impl Unit {
    /// The most blocks of a unit, and so the most hashes of a result.
    pub const MAX_BLOCKS: usize = 4096;

    /// Reads a unit, and checks that it is within the ranges of the search.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        check_version(text, VERSION)?;
        let File { field, primes, largest_norm, all_ramify, bands, from, parts, survey, .. } =
            serde_json::from_str(text).map_err(syntax_error)?;
        let error = |cause: String| SyntaxError::of_line(1, cause);
        let check = if bands.is_some() { check::field_apart_from } else { check::field };
        let field = check(field, &primes).map_err(error)?;
        let blocks = parts.into_iter().map(|(ideals, until)| Block { ideals, until }).collect();
        let range = match &bands {
            Some(bands) => BandDivision::new(field, &primes, bands, largest_norm).map(drop),
            None => check_range(field, &primes, largest_norm).map(drop),
        };
        range.map_err(|cause| error(cause.0))?;
        let unit = Self { field, primes, largest_norm, all_ramify, bands, from, blocks, survey };
        unit.check().map_err(error)?;
        Ok(unit)
    }

    /// Checks the blocks, which the file and the messages call parts.
    pub fn check(&self) -> Result<(), String> {
        let count = if self.bands.is_some() { 1 } else { count_above(self.field, &self.primes) };
        if !(1..=Self::MAX_BLOCKS).contains(&self.blocks.len()) {
            return Err(format!("there must be from 1 to {} parts", Self::MAX_BLOCKS));
        }
        let fits = |it: &Shares| {
            it.shares.len() == self.blocks.len()
                && it.shares.iter().all(|share| *share == 0 || (10..=WHOLE).contains(share))
        };
        if !self.survey.as_ref().is_none_or(fits) {
            return Err("a survey must have a share for each part: 0, or from 10 to 100".into());
        }
        let is_position = |Position(numbers): &Position| {
            numbers.len() <= count + 7 && numbers.iter().all(|x| x.unsigned_abs() < 1 << 30)
        };
        for (i, block) in self.blocks.iter().enumerate() {
            let (start, most) = (self.start(i), count + 7);
            let cause = if block.ideals > MAX_IDEALS {
                format!("the sieve may have up to {MAX_IDEALS} ideals")
            } else if !is_position(start) || !is_position(&block.until) {
                format!("a position must be at most {most} integers under 2^30")
            } else if block.until < *start {
                "it ends before it begins".into()
            } else {
                continue;
            };
            return Err(format!("part {}: {cause}", i + 1));
        }
        Ok(())
    }

    /// Where a block begins.
    pub fn start(&self, block: usize) -> &Position {
        block.checked_sub(1).map_or(&self.from, |last| &self.blocks[last].until)
    }

    /// The share of Martinet's bound to which a block is searched, in per cent. With 0 it is left out.
    pub fn share(&self, block: usize) -> u8 {
        self.survey.as_ref().map_or(WHOLE, |it| it.shares[block])
    }

    /// The range of all its blocks.
    pub fn range(&self) -> Range<Position> {
        self.from.clone()..self.start(self.blocks.len()).clone()
    }

    /// The unit of some of the blocks, of which there must be at least one.
    pub fn excerpt(&self, blocks: Range<usize>) -> Self {
        let from = self.start(blocks.start).clone();
        let shares = |it: &Shares| Shares { shares: it.shares[blocks.clone()].to_vec(), gain: 0 };
        let survey = self.survey.as_ref().map(shares);
        Self { from, blocks: self.blocks[blocks].to_vec(), survey, ..self.blank() }
    }

    /// The unit with no blocks of a search by primes.
    pub(super) fn of_search(
        field: QuadraticField,
        primes: &[u32],
        largest_norm: Option<u128>,
    ) -> Self {
        let (all_ramify, bands, from, blocks, survey) = Default::default();
        Self {
            field,
            primes: primes.to_vec(),
            largest_norm,
            all_ramify,
            bands,
            from,
            blocks,
            survey,
        }
    }

    /// The unit of the same search with no blocks.
    pub fn blank(&self) -> Self {
        let blank = Self::of_search(self.field, &self.primes, self.largest_norm);
        Self { all_ramify: self.all_ramify, bands: self.bands.clone(), ..blank }
    }

    /// The SHA-256 of the unit as it is displayed, however its file was saved.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.to_string()).into()
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = File {
            format: FORMAT.into(),
            version: VERSION,
            field: [self.field.t(), self.field.n()],
            primes: self.primes.clone(),
            largest_norm: self.largest_norm,
            all_ramify: self.all_ramify,
            bands: self.bands.clone(),
            from: self.from.clone(),
            parts: self.blocks.iter().map(|block| (block.ideals, block.until.clone())).collect(),
            survey: self.survey.clone(),
        };
        writeln!(f, "{}", serde_json::to_string(&file).map_err(|_| fmt::Error)?)
    }
}
