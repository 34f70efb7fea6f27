//! A batch that is on the card.
//!
//! The host holds no more of its families than one stream's buffers have room for. Batches are
//! sized so that one upload and one pass mostly take them all.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use martinet::getdecics::{Batch, BatchResult, Families, Pending};
use martinet::{Control, Quintic, Stage};

use super::backend::GpuBackend;
use super::buffers::StreamBuffers;
use super::lists::Lists;
use super::passes::{PassRange, PendingPasses};
use super::records::*;
use super::sample::Sample;
use crate::gpu::api::DeviceError;
use crate::gpu::common::discriminant::PrimeSet;

pub struct RunningBatch<'a> {
    backend: &'a GpuBackend,
    control: &'a Control,
    buffers: StreamBuffers,
    batch: Batch,
    /// The families that have not been uploaded yet, unless it is known that there are none.
    families: Option<Families>,
    /// For the families that are on the card.
    passes: PendingPasses,
    sample: Option<Sample>,
    inspected: u64,
    passed: Vec<(u64, Quintic)>,
}

impl<'a> RunningBatch<'a> {
    /// Launches the first pass of a batch.
    pub fn start(
        backend: &'a GpuBackend,
        buffers: StreamBuffers,
        batch: &Batch,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        let mut running = Self {
            backend,
            control,
            buffers,
            batch: batch.clone(),
            families: Some(batch.families()),
            passes: PendingPasses::default(),
            sample: None,
            inspected: 0,
            passed: Vec::new(),
        };
        let mut launched = running.launch_next()?;
        Ok(Box::new(move || {
            while let Some(range) = launched {
                let next = running.finish(&range).and_then(|()| running.launch_next());
                // Returning frees the buffers, and a faulty card may hang in that call.
                launched = next.inspect_err(|error| backend.gpu.watchdog().note_fault(error))?;
            }
            backend.idle.lock().unwrap().push(running.buffers);
            Ok(BatchResult::sorted(running.inspected, running.passed))
        }))
    }

    /// Launches the next pass of the batch, if any is left.
    fn launch_next(&mut self) -> Result<Option<PassRange>> {
        let GpuBackend { sizer, capacity, .. } = self.backend;
        loop {
            // A batch may exceed the limit by a family, and the limit may have fallen since it was
            // cut. The factor keeps such a batch in one pass.
            if let Some(range) = self.passes.next_range(1.5 * sizer.cost_limit(), *capacity) {
                self.control.check()?;
                self.launch(&range)?;
                return Ok(Some(range));
            }
            if let Some(sample) = self.sample.take() {
                Stage::Sieve.enter();
                sample.check(self.backend, self.batch.region(), self.control)?;
            }
            let Some(rest) = self.families.take() else { return Ok(None) };
            self.upload(rest)?;
        }
    }

    /// Sends the card as many of the families as there is room for, and the primes. Without the
    /// sieve it has none.
    fn upload(&mut self, mut rest: Families) -> Result<()> {
        let (backend, buffers, region) = (self.backend, &mut self.buffers, self.batch.region());
        Stage::Bounds.enter();
        let before = rest.share_done();
        let families = buffers.families.host.fill(&mut rest)?;
        let count = families.len();
        self.passes =
            PendingPasses::new(families, self.batch.cost() * (rest.share_done() - before));
        self.sample = Sample::choose(backend, region, families, &self.passes);
        self.families = (count == backend.capacity.families).then_some(rest);

        Stage::Waiting.enter();
        let unit = region.unit();
        let primes_of = Some((unit.field, unit.primes.clone(), region.lattice().basis));
        let new_primes = buffers.primes_of != primes_of;
        if new_primes {
            let primes =
                if backend.no_sieve { SievePrimes::zeroed() } else { SievePrimes::new(region) };
            buffers.primes.host.fill([primes])?;
        }
        buffers.first_a3_points.host.fill(self.passes.first_a3_points[..count].iter().copied())?;
        buffers.primes.send(&buffers.stream, new_primes.into())?;
        buffers.families.send(&buffers.stream, count)?;
        buffers.first_a3_points.send(&buffers.stream, count)?;
        buffers.primes_of = primes_of;
        Ok(())
    }

    /// Queues a pass over some of what was uploaded.
    fn launch(&self, range: &PassRange) -> Result<()> {
        let (backend, buffers, region) = (self.backend, &self.buffers, self.batch.region());
        let GpuBackend { find_tuples, sieve_rows, sieve_points, write_decics, square_test, .. } =
            backend;
        let StreamBuffers { stream, decics, squares, .. } = buffers;
        let (primes, families) = (&buffers.primes.card, &buffers.families.card);
        let (counters, survivors) = (&buffers.counters.card, &buffers.survivors.card);
        let (field, room) = (region.unit().field, backend.capacity.survivors as u64);
        let pass = &Pass {
            field: [field.t(), field.n()],
            lattice: *region.lattice(),
            a3_points: [range.a3_points.start, range.a3_points.end],
            sampled: self.sample.as_ref().map_or([0, 0], |sample| sample.a3_points),
            columns: [range.columns.start, range.columns.end],
            rows: [range.rows.start, range.rows.end],
            family_count: self.passes.family_count() as u64,
            candidate_capacity: backend.capacity.candidates as u64,
            survivor_capacity: room,
        };
        // Only the card knows the lengths of the lists. These guesses size the launches, which
        // stride over whatever there is.
        let (a3_points, cost) = (range.a3_point_count(), self.passes.cost(range) as u64);
        let (listed, left) =
            if backend.no_sieve { (cost, cost) } else { (cost / 256, cost / 2048) };

        stream.clear(counters)?;
        backend.lists.with_free_lists(stream, |Lists { tuples, candidates, .. }| {
            let (shape, firsts) = (find_tuples.shape(a3_points), &buffers.first_a3_points.card);
            find_tuples.launch(stream, shape, pass, families, firsts, counters, tuples)?;
            let shape = sieve_rows.small_groups(a3_points);
            sieve_rows
                .launch(stream, shape, pass, primes, families, tuples, counters, candidates)?;
            let shape = sieve_points.shape(listed);
            sieve_points
                .launch(stream, shape, pass, primes, families, candidates, counters, survivors)
        })?;
        let (shape, sources) = (write_decics.shape(left.min(room)), &buffers.survivors.host);
        write_decics.launch(stream, shape, pass, families, survivors, counters, decics, sources)?;
        let (shape, set) =
            (square_test.shape(left.min(room)), PrimeSet::new(&region.unit().primes));
        square_test.launch(stream, shape, decics, room, counters, &set, squares, room)?;
        Ok(stream.copy(counters, &buffers.counters.host, PASS_COUNTERS)?)
    }

    /// Waits for the pass that was launched. One that overflows is to be repeated in halves.
    fn finish(&mut self, range: &PassRange) -> Result<()> {
        let GpuBackend { sizer, capacity, .. } = self.backend;
        Stage::Waiting.enter();
        let words = self.buffers.counters.host.read(0..PASS_COUNTERS)?;
        let counters: [u64; PASS_COUNTERS] = std::array::from_fn(|i| words[i].into());
        let filled = |entries: u64, capacity: usize| entries as f64 / capacity as f64;
        let fullest = filled(self.passes.families_of(range).len() as u64, capacity.families)
            .max(filled(range.a3_point_count(), capacity.tuples))
            .max(filled(counters[CANDIDATES], capacity.candidates))
            .max(filled(counters[SURVIVORS], capacity.survivors));
        sizer.adjust(self.passes.cost(range), fullest, &self.buffers.stream.take_timings()?);
        if counters[OVERFLOWED] != 0 {
            let indivisible = || DeviceError::wrong_answer("one point filled a buffer");
            self.passes.ranges.extend(range.halves().ok_or_else(indivisible)?);
            return Ok(());
        }
        self.inspected += counters[INSPECTED + 1] << 32 | counters[INSPECTED];
        if let Some(sample) = &mut self.sample {
            sample.card.inspected += counters[SAMPLED_INSPECTED];
            sample.card.left_by_rows += counters[SAMPLED_PASSED_ROWS];
        }
        self.accept(counters[SURVIVORS] as usize, counters[SQUARES] as usize)
    }

    /// Keeps the `squares` quintics that the card passed among `count` survivors, once the host has
    /// proved that each is in the region and has a square discriminant, as the later field tests
    /// assume. The proof starts from the quintic, and so does not rely on the decic that the card
    /// wrote.
    fn accept(&mut self, count: usize, squares: usize) -> Result<()> {
        let (buffers, region) = (&mut self.buffers, self.batch.region());
        let impossible = || DeviceError::wrong_answer("an impossible list of survivors");
        ensure!(squares <= count && count <= self.backend.capacity.survivors, impossible());
        let survivors = buffers.survivors.host.read(0..if squares > 0 { count } else { 0 })?;
        let families = buffers.families.host.read_unchanged(0..self.passes.family_count())?;
        let (indices, lattice) = (buffers.squares.read(0..squares)?, region.lattice());
        Stage::ExactTest.enter();
        for &index in indices {
            let survivor = survivors.get(index as usize).ok_or_else(impossible)?;
            let family = families.get(survivor.family as usize).ok_or_else(impossible)?;
            let (at, width) = (survivor.a3_index, family.a3_box[0]);
            let a3 = lattice.point(family.a3_corner, (at % width).into(), (at / width).into());
            let quintic = family.quintic(lattice, a3, survivor.column, survivor.row);
            ensure!(
                region.contains(family.vector as usize, &quintic)
                    && region.field_tests().has_square_discriminant(&quintic),
                DeviceError::wrong_answer(format!("it passed {quintic:?}"))
            );
            self.passed.push((family.vector, quintic));
        }
        Ok(())
    }
}
