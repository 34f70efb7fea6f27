//! A batch on its way through the card, and the checks on what comes back.

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use getdecics_cpu::native::Sieve;
use martinet::native::{Backend, Outcome, Region, Span};
use martinet::{Control, Stage, Verdict};

use super::load::Load;
use super::pass::Passed;
use super::{Borrowed, NativeSearch};
use crate::gpu::DeviceError;

pub struct Batch<'a> {
    search: &'a NativeSearch,
    control: &'a Control,
    region: Region,
    parts: Range<usize>,
    /// The load that the card is working on.
    launched: Option<Launched<'a>>,
    /// The number of loads so far.
    loads: u32,
    passed: Vec<Passed>,
    /// Whether something was too large for the card, so that the processor must search the batch.
    is_refused: bool,
}

struct Launched<'a> {
    buffers: Borrowed<'a>,
    load: Load,
    /// The tasks are sieved in so many launches, of which the first is under way.
    pieces: u32,
    fullness: f64,
}

impl<'a> Batch<'a> {
    /// Launches the last load of the batch. Batches are sized so that they mostly have one.
    pub fn start(
        search: &'a NativeSearch,
        region: Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Self> {
        let mut batch = Self {
            search,
            control,
            region: region.clone(),
            parts: parts.clone(),
            launched: None,
            loads: 0,
            passed: Vec::new(),
            is_refused: false,
        };
        let mut load = Load::default();
        Stage::Bounds.enter();
        for (number, span) in region.spans(parts).enumerate() {
            span.each_family(|family| -> Result<()> {
                control.check()?;
                let on_square_planes = span.slice.square_plane_survivors(family, control)?;
                batch
                    .passed
                    .extend(on_square_planes.into_iter().map(|quintic| Passed {
                        span: number,
                        quintic,
                        is_square: None,
                    }));
                if !batch.is_refused && !load.add(number, span.slice, family, search.capacity) {
                    batch.launch(std::mem::take(&mut load))?;
                    batch.is_refused |= !load.add(number, span.slice, family, search.capacity);
                    Stage::Bounds.enter();
                }
                Ok(())
            })?;
        }
        batch.launch(load)?;
        Ok(batch)
    }

    fn cost(&self) -> f64 {
        self.region.microseconds(self.parts.clone()) as f64
    }

    fn launch(&mut self, load: Load) -> Result<()> {
        self.collect()?;
        if load.families.is_empty() || self.is_refused {
            return Ok(());
        }
        Stage::Waiting.enter();
        let (search, unit) = (self.search, self.region.unit());
        // On a slow card even one part is too long for a launch.
        let pieces = (self.cost() / search.pace.limit()).clamp(1.0, 1024.0) as u32;
        let mut buffers = search.borrow();
        buffers.get().cover(&search.kernels, unit, &load)?;
        buffers.get().sieve(&search.kernels, unit, [0, pieces])?;
        let fullness = f64::from(self.loads) + load.fullness(search.capacity);
        self.loads += 1;
        self.launched = Some(Launched {
            buffers,
            load,
            pieces,
            fullness,
        });
        Ok(())
    }

    /// Sees the load that is on the card through the sieve, in halves if it needs more room.
    fn collect(&mut self) -> Result<()> {
        let Some(mut launched) = self.launched.take() else {
            return Ok(());
        };
        Stage::Waiting.enter();
        let (kernels, mut halves, mut is_whole) = (&self.search.kernels, Vec::new(), true);
        loop {
            if !self.sieve_tasks(&mut launched, is_whole)? {
                ensure!(
                    launched.load.families.len() > 1,
                    DeviceError::wrong_answer("an impossible lack of room")
                );
                halves.push(launched.load.split_off_half());
            } else if let Some(half) = halves.pop().filter(|_| !self.is_refused) {
                launched.load = half;
            } else {
                return Ok(());
            }
            self.control.check()?;
            is_whole = false;
            let (buffers, unit) = (launched.buffers.get(), self.region.unit());
            buffers.cover(kernels, unit, &launched.load)?;
            buffers.sieve(kernels, unit, [0, launched.pieces])?;
        }
    }

    /// Sees all the tasks through the sieve. Returns false if the load had too little room. The cost
    /// is known only for a whole load, so a half says nothing about the pace.
    fn sieve_tasks(&mut self, launched: &mut Launched, is_whole: bool) -> Result<bool> {
        // A share is the tasks whose numbers have a residue modulo a modulus.
        let (pieces, buffers) = (launched.pieces, launched.buffers.get());
        let mut shares: Vec<_> = (1..pieces).map(|residue| [residue, pieces]).collect();
        let [mut residue, mut modulus] = [0, pieces];
        loop {
            let (sieved, pace) = (buffers.wait()?, &self.search.pace);
            if is_whole {
                let fullness = if modulus == 1 {
                    launched.fullness.max(sieved.fullness)
                } else {
                    0.0
                };
                pace.learn(self.cost() / f64::from(modulus), fullness, &sieved.timings);
            } else {
                pace.note(&sieved.timings);
            }
            if sieved.is_short_of_room {
                return Ok(false);
            }
            self.is_refused |= sieved.is_too_wide;
            match sieved.passed {
                Some(passed) => self.passed.extend(passed),
                None if residue + modulus >= sieved.tasks => self.is_refused = true,
                None => shares.extend([[residue, 2 * modulus], [residue + modulus, 2 * modulus]]),
            }
            shares.retain(|&[residue, _]| residue < sieved.tasks && !self.is_refused);
            let Some(share) = shares.pop() else {
                return Ok(true);
            };
            self.control.check()?;
            [residue, modulus] = share;
            buffers.sieve(&self.search.kernels, self.region.unit(), share)?;
        }
    }

    /// The outcome of each part.
    pub fn finish(mut self) -> Result<Vec<Outcome>> {
        self.collect()?;
        if self.is_refused {
            log::debug!(
                "the processor searches parts {:?}, which are too large for the card's buffers",
                self.parts
            );
            return self.on_processor(self.parts.clone());
        }
        Stage::ExactTest.enter();
        self.passed
            .sort_unstable_by_key(|passed| (passed.span, passed.quintic.0));
        let (mut rest, mut outcomes) = (&self.passed[..], Vec::new());
        for (number, span) in self.region.spans(self.parts.clone()).enumerate() {
            let (own, later) = rest.split_at(rest.partition_point(|passed| passed.span == number));
            outcomes.extend(outcomes_of(&span, own, self.control)?);
            rest = later;
        }
        ensure!(
            rest.is_empty(),
            DeviceError::wrong_answer("a survivor of no slice")
        );
        self.check_a_part(&outcomes)?;
        Ok(outcomes)
    }

    fn on_processor(&self, parts: Range<usize>) -> Result<Vec<Outcome>> {
        Sieve::default().start(&self.region, parts, self.control)?()
    }

    /// Searches a random part again, if there is time for it.
    fn check_a_part(&self, outcomes: &[Outcome]) -> Result<()> {
        let part = fastrand::usize(self.parts.clone());
        let expected = Duration::from_micros(self.region.microseconds(part..part + 1));
        if self.search.allowance.permits(expected) {
            let most = 10 * expected + Duration::from_millis(100);
            let processor = self
                .search
                .allowance
                .spend(most, || self.on_processor(part..part + 1))?;
            let (card, processor) = (&outcomes[part - self.parts.start], &processor[0]);
            ensure!(
                card == processor,
                DeviceError::wrong_answer(format!("{card:?} in a part that has {processor:?}"))
            );
        }
        Ok(())
    }
}

/// Judges the survivors of a span, which are in order. Nothing that the card passed is taken on trust.
fn outcomes_of(span: &Span, passed: &[Passed], control: &Control) -> Result<Vec<Outcome>> {
    Stage::ExactTest.enter();
    let wrong =
        |passed: &Passed| DeviceError::wrong_answer(format!("it passed {:?}", passed.quintic));
    let mut witnesses: Vec<&Passed> = Vec::new();
    for passed in passed {
        control.check()?;
        let g = &passed.quintic;
        ensure!(span.admits(g), wrong(passed));
        if span.slice.accepts(g) {
            let is_new = witnesses.last().is_none_or(|last| last.quintic != *g);
            ensure!(is_new && span.slice.passes_sieve(g), wrong(passed));
            witnesses.push(passed);
        }
    }
    let (quintics, refuted): (Vec<_>, _) = (
        witnesses.iter().map(|passed| passed.quintic).collect(),
        Cell::new(None),
    );
    let outcomes = span.outcomes_by(&quintics, control, |tests, i, generator| {
        // The card tested the decic of the witness, which is not always that of its generator.
        let is_tested = *generator == quintics[i] && witnesses[i].is_square.is_some();
        if is_tested && witnesses[i].is_square == Some(false) {
            return false;
        }
        let is_square = tests.has_square_discriminant(generator);
        if is_tested && !is_square {
            refuted.set(Some(i));
        }
        is_square && tests.judge(generator) == Verdict::Unramified
    })?;
    refuted
        .get()
        .map_or(Ok(outcomes), |i| Err(wrong(witnesses[i]).into()))
}
