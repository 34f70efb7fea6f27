//! A batch that is on the card.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use getdecics_cpu::native::Sieve;
use martinet::native::{Backend, Outcome, Region};
use martinet::{Control, Quintic, Stage};

use super::backend::GpuBackend;
use super::bands::norms_for_card;
use super::buffers::CardSurvivor;
use super::input::PassInput;
use super::pool::PooledBuffers;
use super::witnesses::outcomes_of;
use crate::gpu::api::DeviceError;

pub struct RunningBatch<'a> {
    backend: &'a GpuBackend,
    control: &'a Control,
    region: Region,
    parts: Range<usize>,
    /// The pass that the card is working on.
    launched: Option<RunningPass<'a>>,
    /// The number of passes so far.
    pass_count: u32,
    passed: Vec<CardSurvivor>,
    /// Why it must be searched again.
    setback: Option<Setback>,
    /// That of the spans which the card leaves to the host.
    cost_on_host: u64,
}

#[derive(Clone, Copy)]
enum Setback {
    /// Something was too large for the card, so the processor must search the batch.
    TooLarge,
    /// Its parts have more survivors than one buffer holds. Each half is searched alone, since every thread
    /// may meet such a batch at once where a base field begins, and keeps its survivors in memory.
    Crowded,
}

struct RunningPass<'a> {
    buffers: PooledBuffers<'a>,
    input: PassInput,
    /// The share of the buffers that the batch has needed so far: 1 for each earlier pass.
    fullness: f64,
}

impl<'a> RunningBatch<'a> {
    /// Runs all passes of the batch but the last, and launches that. Batches are sized so that they
    /// mostly have one.
    pub fn start(
        backend: &'a GpuBackend,
        region: Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> Result<Self> {
        let mut batch = Self {
            backend,
            control,
            region: region.clone(),
            parts: parts.clone(),
            launched: None,
            pass_count: 0,
            passed: Vec::new(),
            setback: None,
            cost_on_host: 0,
        };
        let mut input = backend.empty_input();
        Stage::Bounds.enter();
        let mut part = parts.start;
        for (number, span) in region.spans(parts).enumerate() {
            let own = part..part + span.part_count();
            part = own.end;
            let narrow = |x: i64| x.try_into().expect("a coefficient of the region is under 2³¹");
            let survivor = |g: Quintic| CardSurvivor {
                span: number as u32,
                coefficients: g.0.map(|a| [a.u, a.v].map(narrow)),
                is_square: None,
            };
            let is_for_host = |band| norms_for_card(band, backend.capacity).is_none();
            let is_for_host = span.slice.band.as_ref().is_some_and(is_for_host);
            if is_for_host {
                // The stream must not wait for this.
                batch.collect()?;
            }
            if batch.setback.is_some() {
                break;
            } else if is_for_host {
                batch.cost_on_host += region.microseconds(own);
                batch
                    .passed
                    .extend(Sieve::default().survivors(&span, control)?.into_iter().map(survivor));
                continue;
            }
            span.each_family(|family| -> Result<()> {
                control.check()?;
                let passed = span.slice.square_plane_survivors(family, control)?;
                batch.passed.extend(passed.into_iter().map(survivor));
                if batch.setback.is_none()
                    && !input.add(number, span.slice, family, backend.capacity)
                {
                    batch.launch(std::mem::replace(&mut input, backend.empty_input()))?;
                    if !input.add(number, span.slice, family, backend.capacity) {
                        batch.setback = Some(Setback::TooLarge);
                    }
                    Stage::Bounds.enter();
                }
                Ok(())
            })?;
        }
        batch.launch(input)?;
        Ok(batch)
    }

    /// That of the card's share.
    fn cost(&self) -> f64 {
        (self.region.microseconds(self.parts.clone()) - self.cost_on_host) as f64
    }

    fn launch(&mut self, input: PassInput) -> Result<()> {
        self.collect()?;
        if input.families.is_empty() || self.setback.is_some() {
            return Ok(());
        }
        Stage::Waiting.enter();
        let mut pass = RunningPass {
            buffers: self.backend.streams.take(),
            fullness: f64::from(self.pass_count) + input.fullness(self.backend.capacity),
            input,
        };
        self.begin(&mut pass)?;
        self.pass_count += 1;
        self.launched = Some(pass);
        Ok(())
    }

    fn begin(&self, RunningPass { buffers, input, .. }: &mut RunningPass) -> Result<()> {
        let launch_cost = self.backend.launch_sizer.cost();
        let masks =
            input.words.is_empty().then(|| self.backend.masks(input.has_wide)).transpose()?;
        Ok(buffers.begin(&self.backend.kernels, self.region.unit(), input, masks, launch_cost)?)
    }

    /// Waits for the pass that is on the card. If it lacks room, its families are taken in halves.
    fn collect(&mut self) -> Result<()> {
        let Some(mut launched) = self.launched.take() else {
            return Ok(());
        };
        Stage::Waiting.enter();
        let (mut halves, mut is_whole) = (Vec::new(), true);
        loop {
            if !self.sieve_chunks(&mut launched, is_whole)? {
                ensure!(
                    launched.input.families.len() > 1,
                    DeviceError::wrong_answer("an impossible lack of room")
                );
                halves.push(launched.input.split_off_half());
            } else if let Some(half) = halves.pop().filter(|_| self.setback.is_none()) {
                launched.input = half;
            } else {
                self.backend.spare_inputs.lock().unwrap().push(launched.input);
                return Ok(());
            }
            self.control.check()?;
            is_whole = false;
            self.begin(&mut launched)?;
        }
    }

    /// Sieves all the chunks of a pass. Returns false if the pass had too little room. The cost is
    /// known only for a whole pass, so a half does not adjust the size of later ones.
    fn sieve_chunks(&mut self, launched: &mut RunningPass, is_whole: bool) -> Result<bool> {
        // Each launch takes the chunks of one residue class. If its survivors overflow, the class
        // is split into two of twice the modulus.
        let buffers = &mut launched.buffers;
        let (mut sieved, mut residue) = (buffers.wait()?, 0);
        let mut classes: Vec<_> = (1..sieved.modulus).map(|it| [it, sieved.modulus]).collect();
        loop {
            let (modulus, sizer) = (sieved.modulus, &self.backend.pass_sizer);
            if is_whole {
                // A launch stands for its share of the pass, unless the whole had too little room.
                let shares = f64::from(if sieved.is_short_of_room { 1 } else { modulus });
                let fullness = launched.fullness.max(sieved.fullness);
                // One with fewer chunks than groups would be no longer with more of them.
                let room = (f64::from(sieved.groups) / sieved.cost).clamp(1.0, 8.0);
                sizer.adjust(
                    room * self.cost() / shares,
                    room * fullness / shares,
                    &sieved.timings,
                );
            } else {
                sizer.record(&sieved.timings);
            }
            if sieved.is_short_of_room {
                return Ok(false);
            }
            let room = self.backend.capacity.survivors.saturating_sub(self.passed.len());
            let is_crowded = sieved.passed.as_ref().is_none_or(|it| it.len() > room);
            match sieved.passed {
                _ if sieved.is_too_wide => self.setback = Some(Setback::TooLarge),
                _ if is_crowded && self.parts.len() > 1 => self.setback = Some(Setback::Crowded),
                Some(mut passed) => {
                    // Only the shorter list is copied.
                    if self.passed.len() < passed.len() {
                        std::mem::swap(&mut self.passed, &mut passed);
                    }
                    self.passed.extend(passed);
                    self.backend.launch_sizer.adjust(sieved.cost, sieved.duration);
                }
                None if residue + modulus >= sieved.chunks => {
                    self.setback = Some(Setback::TooLarge)
                }
                None => classes.extend([[residue, 2 * modulus], [residue + modulus, 2 * modulus]]),
            }
            classes.retain(|&[residue, _]| residue < sieved.chunks && self.setback.is_none());
            let Some(class) = classes.pop() else {
                return Ok(true);
            };
            self.control.check()?;
            buffers.sieve(&self.backend.kernels, self.region.unit(), class)?;
            (sieved, residue) = (buffers.wait()?, class[0]);
        }
    }

    /// The outcome of each part.
    pub fn finish(mut self) -> Result<Vec<Outcome>> {
        self.collect()?;
        let Range { start, end } = self.parts;
        match self.setback {
            Some(Setback::TooLarge) => {
                log::debug!(
                    "the processor searches parts {start}..{end}, which are too large for the card's buffers"
                );
                return self.on_processor(start..end);
            }
            Some(Setback::Crowded) => {
                log::debug!(
                    "parts {start}..{end} have too many survivors, and are searched in halves"
                );
                self.passed = Vec::new();
                let search = |parts| {
                    Self::start(self.backend, self.region.clone(), parts, self.control)?.finish()
                };
                let mut outcomes = search(start..start.midpoint(end))?;
                outcomes.extend(search(start.midpoint(end)..end)?);
                return Ok(outcomes);
            }
            None => {}
        }
        Stage::ExactTest.enter();
        self.passed.sort_unstable_by_key(|passed| passed.span);
        let (mut rest, mut outcomes) = (&mut self.passed[..], Vec::new());
        for (number, span) in self.region.spans(self.parts.clone()).enumerate() {
            let (own, later) =
                rest.split_at_mut(rest.partition_point(|passed| passed.span as usize == number));
            outcomes.extend(outcomes_of(&span, own, self.control)?);
            rest = later;
        }
        ensure!(rest.is_empty(), DeviceError::wrong_answer("a survivor of no slice"));
        self.recheck_a_part(&outcomes)?;
        Ok(outcomes)
    }

    fn on_processor(&self, parts: Range<usize>) -> Result<Vec<Outcome>> {
        Sieve::default().start(&self.region, parts, self.control)?()
    }

    /// Searches a random part again, if there is time for it.
    fn recheck_a_part(&self, outcomes: &[Outcome]) -> Result<()> {
        let part = fastrand::usize(self.parts.clone());
        let expected = Duration::from_micros(self.region.microseconds(part..part + 1));
        if self.backend.recheck_time.is_due(expected) {
            let most = 10 * expected + Duration::from_millis(100);
            let processor =
                self.backend.recheck_time.run(most, || self.on_processor(part..part + 1))?;
            let (card, processor) = (&outcomes[part - self.parts.start], &processor[0]);
            ensure!(
                card == processor,
                DeviceError::wrong_answer(format!("{card:?} in a part that has {processor:?}"))
            );
        }
        Ok(())
    }
}
