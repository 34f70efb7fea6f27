//! Searches a native unit. A batch is a range of positions, cut where it suits its back end.

use std::sync::Arc;

use getdecics_cpu::native::{Reference, Sieve};
use martinet::native::v2::{Batch, Position, Report, Search, Unit};
use martinet::native::{Backend, Outcome};
use martinet::{Control, Decic};
use serde::{Deserialize, Serialize};

use super::searches::search_of;
use super::{Question, Ranged};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::native::GpuBackend;
use crate::method::{
    BackendKind, BackendOptions, Batches, Cut, Done, Findings, Pending, Searching,
};

/// What a range of a unit holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The end of the range, or `None` at the start of the unit.
    until: Option<Position>,
    /// Estimates of the work so far.
    candidates: u64,
    microseconds: u64,
    /// The index, the number of witnesses and the hash of each part that has any.
    witnesses: Vec<(usize, u64, u64)>,
    /// Each with the index of its part, in the order found.
    decics: Vec<(usize, [i64; 11])>,
}

impl Findings for Found {
    fn append(&mut self, next: Self) {
        self.until = next.until;
        self.candidates = self.candidates.saturating_add(next.candidates);
        self.microseconds = self.microseconds.saturating_add(next.microseconds);
        self.decics.extend(next.decics);
        for (index, count, hash) in next.witnesses {
            match self.witnesses.last_mut().filter(|last| last.0 == index) {
                Some(last) => *last = (index, last.1 + count, last.2.wrapping_add(hash)),
                None => self.witnesses.push((index, count, hash)),
            }
        }
    }

    fn decics_since(&self, cursor: &mut usize) -> Vec<Decic> {
        let new = &self.decics[std::mem::replace(cursor, self.decics.len())..];
        new.iter().map(|it| Decic(it.1)).collect()
    }
}

impl<Q: Question> Searching for Ranged<Q> {
    type Found = Found;
    type Batch = (Arc<Search>, Batch);
    type Backend = dyn Backend + Send;

    const KNOWN_UNITS: &[[&str; 3]] = Q::KNOWN_UNITS;

    fn backend(
        options: &BackendOptions,
        gpu: Option<Gpu>,
        threads: usize,
    ) -> Result<Box<Self::Backend>> {
        if options.no_sieve {
            log::warn!(
                "--no-sieve does not apply to native units, whose results the sieve defines"
            );
        }
        Ok(match gpu {
            Some(gpu) => Box::new(GpuBackend::new(gpu, threads, options.capacity())?),
            None if options.backend == BackendKind::Reference => Box::new(Reference),
            None => Box::new(Sieve::new(options.simd.unwrap_or_default())),
        })
    }

    fn batch_cost(backend: &Self::Backend) -> f64 {
        backend.batch_cost()
    }

    fn batches(unit: &Arc<Unit>, found: &Found) -> Batches<Self> {
        let (unit, end) = (unit.clone(), unit.range().end);
        let mut next = found.until.clone().unwrap_or_else(|| unit.from.clone());
        let mut held = None;
        Box::new(move |backend, microseconds| {
            let search = search_of(&unit, backend.tuning());
            let batch = search.batch(&unit, &next, microseconds / 1e6)?;
            next = batch.until.clone();
            held.replace((search.clone(), batch.hold()));
            Some(Cut { cost: 1e6 * batch.seconds, is_last: next >= end, batch: (search, batch) })
        })
    }

    fn start<'a>(
        backend: &'a Self::Backend,
        (search, batch): Self::Batch,
        control: &'a Control,
    ) -> Result<Pending<'a, Self>> {
        let pending = search.start(&batch, backend, control)?;
        let (candidates, microseconds) =
            (batch.candidates as u64, (1e6 * batch.seconds).ceil() as u64);
        let mut found =
            Found { until: Some(batch.until), candidates, microseconds, ..Found::default() };
        Ok(Box::new(move || {
            let parts = pending()?.into_iter().enumerate();
            for (index, part) in parts.filter(|(_, part)| part.witnesses > 0) {
                found.witnesses.push((index, part.witnesses, part.hash));
                found.decics.extend(part.decics.iter().map(|decic| (index, decic.0)));
            }
            Ok(found)
        }))
    }

    fn done(unit: &Arc<Unit>, found: &Found) -> Done {
        let parts = unit.blocks.partition_point(|it| Some(&it.until) <= found.until.as_ref());
        let words = format!("{parts} of {}", crate::words::count(unit.blocks.len(), "part"));
        let share = parts as f64 / unit.blocks.len() as f64;
        Done { share, polynomials: found.candidates as f64, words }
    }

    fn report(unit: &Arc<Unit>, mut found: Found, seconds: u64) -> Report {
        let mut blocks = vec![Outcome::default(); unit.blocks.len()];
        for (index, witnesses, hash) in found.witnesses {
            blocks[index].add(Outcome { witnesses, hash, decics: Vec::new() });
        }
        found.decics.sort_unstable();
        found.decics.into_iter().for_each(|(index, decic)| blocks[index].decics.push(Decic(decic)));
        Report { unit: (**unit).clone(), blocks, seconds }
    }

    fn fault(unit: &Arc<Unit>, found: &Found, is_finished: bool) -> Option<&'static str> {
        let (range, at) = (unit.range(), found.until.as_ref().unwrap_or(&unit.from));
        if *at < range.start || *at > range.end || is_finished && *at != range.end {
            return Some("its position is not in its unit");
        }
        let mut parts =
            found.witnesses.iter().map(|it| it.0).chain(found.decics.iter().map(|it| it.0));
        let is_sound = found.witnesses.is_sorted_by(|a, b| a.0 < b.0)
            && found.witnesses.iter().all(|it| it.1 < 1 << 62)
            && parts.all(|index| index < unit.blocks.len() && unit.start(index) < at);
        (!is_sound).then_some("it has witnesses of parts that were not searched")
    }
}
