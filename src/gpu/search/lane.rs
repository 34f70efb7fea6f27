//! A stream with the buffers that take a pass to the card and back.
//! A host thread keeps two lanes busy in turn.

use std::ops::Range;

use bytemuck::Zeroable;
use martinet::{Decic, Element, Families, Family, QuadraticField, Quintic, Region};

use super::GpuSearch;
use super::lists::Lists;
use super::plan::{Capacity, Part, Plan};
use super::records::{
    Candidate, Counters, FindTuples, Pass, SievePoints, SievePrimes, SieveRows, WriteDecics,
};
use crate::gpu::discriminant::{PrimeSet, SquareTest};
use crate::gpu::staged::Staged;
use crate::gpu::{ByValue, DeviceError, Gpu, Result, Stream, Timing, UnifiedBuffer};

/// The kernels of a pass.
pub struct Kernels {
    find_tuples: FindTuples,
    sieve_rows: SieveRows,
    sieve_points: SievePoints,
    write_decics: WriteDecics,
    square_test: SquareTest,
}

impl Kernels {
    pub fn load(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            find_tuples: FindTuples::load(gpu)?,
            sieve_rows: SieveRows::load(gpu)?,
            sieve_points: SievePoints::load(gpu)?,
            write_decics: WriteDecics::load(gpu)?,
            square_test: SquareTest::load(gpu)?,
        })
    }
}

pub struct Lane {
    stream: Stream,
    capacity: Capacity,
    /// All that the primes on the card depend on.
    primes_of: Option<(QuadraticField, Vec<u32>, [Element; 2])>,
    primes: Staged<SievePrimes>,
    families: Staged<Family>,
    first_slots: Staged<u64>,
    counters: Staged<u32>,
    survivors: Staged<Candidate>,
    decics: UnifiedBuffer<Decic>,
    passes: UnifiedBuffer<u64>,
}

impl Lane {
    pub fn new(gpu: &Gpu, capacity: Capacity) -> Result<Self> {
        let stream = gpu.timed_stream()?;
        Ok(Self {
            capacity,
            primes_of: None,
            primes: Staged::new(&stream, 1)?,
            families: Staged::new(&stream, capacity.families)?,
            first_slots: Staged::new(&stream, capacity.families)?,
            counters: Staged::new(&stream, Counters::WORDS)?,
            survivors: Staged::new(&stream, capacity.survivors)?,
            decics: stream.unified(capacity.survivors)?,
            passes: stream.unified(capacity.survivors)?,
            stream,
        })
    }

    /// Takes as many of the families as there is room for, and returns those.
    pub fn take(&mut self, families: &mut Families) -> Result<&[Family]> {
        self.families.host.fill(families)
    }

    /// Sends the card the families that were taken, and the primes. An `audit` has none.
    pub fn upload(&mut self, region: &Region, plan: &Plan, audit: bool) -> Result<()> {
        let unit = region.unit();
        let primes_of = Some((unit.field, unit.primes.clone(), region.lattice().basis));
        let new_primes = self.primes_of != primes_of;
        if new_primes {
            self.primes.host.fill([if audit {
                SievePrimes::zeroed()
            } else {
                SievePrimes::new(region)
            }])?;
        }
        let (stream, count) = (&self.stream, plan.family_count());
        self.first_slots
            .host
            .fill(plan.first_slots[..count].iter().copied())?;
        self.primes.send(stream, new_primes.into())?;
        self.families.send(stream, count)?;
        self.first_slots.send(stream, count)?;
        self.primes_of = primes_of;
        Ok(())
    }

    /// Queues a pass over a part of what was uploaded.
    pub fn launch(
        &mut self,
        search: &GpuSearch,
        region: &Region,
        plan: &Plan,
        part: &Part,
        watched: Range<u64>,
    ) -> Result<()> {
        let stream = &self.stream;
        stream.clear(&self.counters.card)?;
        let (field, room) = (region.unit().field, self.capacity.survivors as u64);
        let pass = &Pass {
            field: [field.t(), field.n()],
            lattice: *region.lattice(),
            slots: [part.slots.start, part.slots.end],
            watched: [watched.start, watched.end],
            columns: [part.columns.start, part.columns.end],
            rows: [part.rows.start, part.rows.end],
            family_count: plan.family_count() as u64,
            candidate_capacity: self.capacity.candidates as u64,
            survivor_capacity: room,
        };
        let (primes, families, counters) =
            (&self.primes.card, &self.families.card, &self.counters.card);
        let survivors = &self.survivors.card;
        // Only the card knows the lengths of the lists. These guesses size the launches, which
        // stride over whatever there is.
        let (slots, cost) = (part.slot_count(), plan.cost(part) as u64);
        let (listed, surviving) = if search.audit {
            (cost, cost.min(room))
        } else {
            (cost / 256, (cost / 2048).min(room))
        };

        let Kernels {
            find_tuples,
            sieve_rows,
            sieve_points,
            write_decics,
            square_test,
        } = &search.kernels;
        search.lists.lend(
            stream,
            |Lists {
                 tuples, candidates, ..
             }| {
                let shape = find_tuples.shape(slots);
                find_tuples.launch(
                    stream,
                    shape,
                    ByValue(pass),
                    families,
                    &self.first_slots.card,
                    counters,
                    tuples,
                )?;
                let shape = sieve_rows.small_groups(slots);
                sieve_rows.launch(
                    stream,
                    shape,
                    ByValue(pass),
                    primes,
                    families,
                    tuples,
                    counters,
                    candidates,
                )?;
                let shape = sieve_points.shape(listed);
                sieve_points.launch(
                    stream,
                    shape,
                    ByValue(pass),
                    primes,
                    families,
                    candidates,
                    counters,
                    survivors,
                )
            },
        )?;
        let shape = write_decics.shape(surviving);
        write_decics.launch(
            stream,
            shape,
            ByValue(pass),
            families,
            survivors,
            counters,
            &self.decics,
            &self.survivors.host,
        )?;
        let (shape, set) = (
            square_test.shape(surviving),
            PrimeSet::new(&region.unit().primes),
        );
        square_test.launch(
            stream,
            shape,
            &self.decics,
            room,
            counters,
            ByValue(&set),
            &self.passes,
            room,
        )?;
        stream.copy(counters, &self.counters.host, Counters::WORDS)
    }

    /// Waits for the pass. Returns its counters, and the time of each launch.
    pub fn wait(&mut self) -> Result<(Counters, Vec<Timing>)> {
        let words = self.counters.host.read(0..Counters::WORDS)?;
        let counters = *bytemuck::from_bytes(bytemuck::cast_slice(words));
        Ok((counters, self.stream.take_timings()?))
    }

    /// The quintics of a finished pass whose decics passed the square test, with their vectors.
    pub fn passed(
        &mut self,
        region: &Region,
        plan: &Plan,
        counters: Counters,
    ) -> Result<Vec<(u64, Quintic)>> {
        let impossible = || DeviceError::wrong_answer("an impossible list of survivors");
        let (count, passes) = (counters.survivors as usize, counters.passes as usize);
        if passes > count || count > self.capacity.survivors {
            return Err(impossible());
        }
        let survivors = self
            .survivors
            .host
            .read(0..if passes > 0 { count } else { 0 })?;
        let families = self.families.host.recall(0..plan.family_count())?;
        let lattice = region.lattice();
        let quintic = |&index: &u64| {
            let survivor = survivors.get(index as usize)?;
            let family = families.get(survivor.family as usize)?;
            let (x, y) = (
                survivor.a3_index % family.a3_box[0],
                survivor.a3_index / family.a3_box[0],
            );
            let a3 = lattice.point(family.a3_corner, x.into(), y.into());
            Some((
                family.vector,
                family.quintic(lattice, a3, survivor.column, survivor.row),
            ))
        };
        self.passes
            .read(0..passes)?
            .iter()
            .map(|index| quintic(index).ok_or_else(impossible))
            .collect()
    }
}
