//! Searches a unit in batches. The cuts between them fall wherever suits the back end.
//!
//! Proof: "The blocks tile the search" in docs/proofs.md.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};

use super::position::Position;
use super::report::Report;
use super::ruler::{ENDS, Ruler};
use super::search::Search;
use super::unit::Unit;
use crate::Control;
use crate::native::backend::{Backend, Pending};
use crate::native::outcome::Outcome;
use crate::native::region::Region;
use crate::native::stored::Key;

/// The most seconds of one core in a piece. A card checks itself on one piece at a time.
const PIECE_SECONDS: f64 = 0.25;

/// Each piece of a family makes its cover again. So one that ends inside a family is this many times
/// as long as others, up to that limit.
const FAMILY_PIECE: f64 = 10.0;

/// A batch takes no further slice once it has so many, or its large ones so many classes. Both bound the
/// memory of its congruences.
const MOST_SLICES: usize = 256;
const MOST_CLASSES: usize = 400_000;

/// A range of a unit that a back end takes at once.
pub struct Batch {
    /// Where the next batch begins.
    pub until: Position,
    /// Its expected time on one core.
    pub seconds: f64,
    /// About the number of quintics of its region that have their target's exponents.
    pub candidates: f64,
    pieces: Vec<Piece>,
    block_count: usize,
}

impl Batch {
    /// While this lives, its search keeps the prepared slice in which it ends, for the next batch.
    pub fn hold(&self) -> impl Send + use<> {
        self.pieces.last().map(|piece| piece.prepared.clone())
    }
}

/// A range within one slice and one block.
struct Piece {
    block: usize,
    ideals: usize,
    share: u8,
    slice: usize,
    /// The slice, if it had to be prepared to be cut.
    prepared: Option<Arc<Ruler>>,
    keys: Range<Key>,
    seconds: f64,
    candidates: f64,
}

impl Search {
    /// The batch that begins at a position of a unit, and takes one core about so many seconds.
    /// `None` at the end of the unit, which must belong to this search.
    pub fn batch(&self, unit: &Unit, from: &Position, seconds: f64) -> Option<Batch> {
        assert!(self.has_unit(unit) && *from >= unit.from, "a position of a unit of this search");
        let block_at = |at: &Position| {
            Some(unit.blocks.partition_point(|it| it.until <= *at))
                .filter(|&i| i < unit.blocks.len())
        };
        block_at(from)?;
        let (until, block_count) = (from.clone(), unit.blocks.len());
        let mut batch =
            Batch { until, seconds: 0.0, candidates: 0.0, pieces: Vec::new(), block_count };
        let (mut slices, mut classes) = (0, 0);
        while let Some(block) = block_at(&batch.until) {
            let (end, ideals) = (&unit.blocks[block].until, unit.blocks[block].ideals);
            let [(slice, start), (last, last_key)] = [&batch.until, end].map(|at| self.locate(at));
            if (slice, start) >= (last, last_key) || unit.share(block) == 0 {
                batch.until = end.clone();
                continue;
            }
            let is_new =
                batch.pieces.last().is_none_or(|it| (it.slice, it.ideals) != (slice, ideals));
            if is_new && (slices == MOST_SLICES || classes > MOST_CLASSES) {
                break;
            }
            let keys = start..if slice == last { last_key } else { ENDS[1] };
            let piece = self.piece(unit, block, slice, keys, seconds.min(PIECE_SECONDS));
            batch.until = self.position(slice, piece.keys.end).min(end.clone());
            batch.seconds += piece.seconds;
            batch.candidates += piece.candidates;
            if is_new {
                slices += 1;
                classes += piece.prepared.as_ref().map_or(0, |ruler| ruler.slice.lifts().len());
            }
            batch.pieces.push(piece);
            if batch.seconds >= 0.75 * seconds {
                break;
            }
        }
        Some(batch)
    }

    /// The first piece of a range that is not empty, of about so many seconds or fewer.
    fn piece(&self, unit: &Unit, block: usize, slice: usize, keys: Range<Key>, most: f64) -> Piece {
        let (ideals, share) = (unit.blocks[block].ideals, unit.share(block));
        let rough = self.rough(slice, share);
        let (seconds, candidates) = (rough.seconds, rough.candidates);
        let mut piece =
            Piece { block, ideals, share, slice, prepared: None, keys, seconds, candidates };
        // A small slice is left for the thread that searches it to prepare.
        let is_large = seconds > most.max(PIECE_SECONDS / 8.0) || piece.keys != (ENDS[0]..ENDS[1]);
        piece.prepared = is_large.then(|| self.prepared(slice, ideals, share)).flatten();
        if let Some(ruler) = &piece.prepared {
            let [start, end] =
                [piece.keys.start, piece.keys.end].map(|key| ruler.share_before(key));
            let (mut step, mut share) = (most / ruler.size.seconds, end - start);
            let in_a_family = (FAMILY_PIECE * most).min(PIECE_SECONDS) / ruler.size.seconds;
            while start + 1.5 * step < end {
                let key = ruler.key_at(start + step, step);
                if key[4] > i32::MIN && step < in_a_family {
                    step = in_a_family;
                    continue;
                } else if piece.keys.start < key && key < piece.keys.end {
                    (piece.keys.end, share) = (key, ruler.share_before(key) - start);
                    break;
                }
                step *= 2.0;
            }
            piece.seconds = ruler.size.seconds * share.max(0.0) + 1e-5;
            piece.candidates *= share.max(0.0);
        } else if is_large {
            (piece.seconds, piece.candidates) = (1e-5, 0.0);
        }
        piece
    }

    /// Starts a batch. It gives an outcome for each block of the unit, for [`Report::add`].
    pub fn start<'a>(
        &self,
        batch: &Batch,
        backend: &'a dyn Backend,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        let (mut blocks, mut ranges) = (Vec::new(), Vec::new());
        for piece in &batch.pieces {
            control.check()?;
            let prepare = || self.prepared(piece.slice, piece.ideals, piece.share);
            if let Some(ruler) = piece.prepared.clone().or_else(prepare) {
                blocks.push(piece.block);
                ranges.push((
                    ruler.slice.clone(),
                    piece.keys.clone(),
                    [piece.seconds, piece.candidates],
                ));
            }
        }
        let mut outcomes = vec![Outcome::default(); batch.block_count];
        if blocks.is_empty() {
            return Ok(Box::new(|| Ok(outcomes)));
        }
        let Unit { field, ref primes, .. } = self.blank;
        let region = Region::of_ranges(field, primes, self.tests.clone(), ranges);
        let pending = backend.start(&region, 0..blocks.len(), control)?;
        Ok(Box::new(move || {
            for (block, found) in blocks.into_iter().zip(pending()?) {
                outcomes[block].add(found);
            }
            Ok(outcomes)
        }))
    }

    /// Searches a whole unit on this thread.
    pub fn run(&self, unit: &Unit, backend: &dyn Backend, control: &Control) -> Result<Report> {
        ensure!(self.has_unit(unit), "the unit belongs to another search");
        unit.check().map_err(|cause| anyhow!(cause))?;
        let (mut report, mut at, began) =
            (Report::empty(unit.clone()), unit.from.clone(), Instant::now());
        while let Some(batch) = self.batch(unit, &at, (backend.batch_cost() / 1e6).max(1.0)) {
            report.add(self.start(&batch, backend, control)?()?);
            at = batch.until;
        }
        Ok(Report { seconds: began.elapsed().as_secs(), ..report })
    }
}
