//! A stream with its buffers, and the launches of one pass. In their order, they are:
//!
//! - `plan_round` and `refine_covers` in turn, which cover the families and cut them into tasks;
//! - `sieve_planes`, for all the tasks or a share of them;
//! - `write_native_decics` and `square_test`, for the survivors.

use martinet::native::{Round, Unit};
use martinet::{Decic, Element, Quintic};

use super::load::Load;
use crate::gpu::discriminant::{PrimeSet, SquareTest};
use crate::gpu::records::*;
use crate::gpu::staged::Staged;
use crate::gpu::{
    Buffer, ByValue, DeviceError, Gpu, Result, Stream, Timing, UnifiedBuffer, kernel,
};

/// The groups of the sieve for each compute unit. They leave room for the covers of another stream.
const RESIDENT_GROUPS: u32 = 6;

kernel! {
    struct PlanRound = plan_round(
        pass: ByValue<NativePass>,
        round: ByValue<CoverRound>,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        counters: &Buffer<u32>,
        refined: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
        tasks: &Buffer<Task>,
    );
}

kernel! {
    struct RefineCovers = refine_covers(
        pass: ByValue<NativePass>,
        round: ByValue<CoverRound>,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        counters: &Buffer<u32>,
        refined: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
    );
}

kernel! {
    struct SievePlanes = sieve_planes(
        pass: ByValue<NativePass>,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        lifts: &Buffer<NativeLift>,
        cover_counters: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
        tasks: &Buffer<Task>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Survivor>,
    );
}

kernel! {
    struct WriteDecics = write_native_decics(
        pass: ByValue<NativePass>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Survivor>,
        decics: &Buffer<Decic>,
    );
}

pub struct Kernels {
    plan_round: PlanRound,
    refine_covers: RefineCovers,
    sieve_planes: SievePlanes,
    write_decics: WriteDecics,
    square_test: SquareTest,
}

impl Kernels {
    pub fn load(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            plan_round: PlanRound::load(gpu)?,
            refine_covers: RefineCovers::load(gpu)?,
            sieve_planes: SievePlanes::load(gpu)?,
            write_decics: WriteDecics::load(gpu)?,
            square_test: SquareTest::load(gpu)?,
        })
    }
}

/// The entries of each buffer of one stream.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub slices: usize,
    pub families: usize,
    pub lifts: usize,
    cell_words: usize,
    further_tasks: usize,
    survivors: usize,
}

impl Capacity {
    /// For two or more streams, which together take about 220 MB.
    pub fn shared_by(streams: usize, most: usize) -> Self {
        let share = |all: usize| (all / streams).min(most);
        let families = share(1 << 16);
        Self {
            slices: share(1 << 9),
            families,
            lifts: (1 << 19) / streams,
            cell_words: ((34 << 20) / streams)
                .min(most.saturating_mul(256))
                .max(families * CELL_WORDS),
            further_tasks: share(1 << 19),
            survivors: share(1 << 17),
        }
    }
}

/// A quintic that passed the sieve on the card.
pub struct Passed {
    /// The place of its span in the batch.
    pub span: usize,
    pub quintic: Quintic,
    /// Whether its decic passed the first field test, if the card took that.
    pub is_square: Option<bool>,
}

/// What a launch of the sieve gave.
pub struct Sieved {
    /// `None` if the survivors did not fit in their buffer.
    pub passed: Option<Vec<Passed>>,
    /// Whether a plane was left out, as too wide for the kernel.
    pub is_too_wide: bool,
    /// Whether nothing was sieved, because the covers or the tasks had too little room.
    pub is_short_of_room: bool,
    /// The number of tasks of the whole load.
    pub tasks: u32,
    /// The share of the fullest of the card's own lists that was asked for.
    pub fullness: f64,
    pub timings: Vec<Timing>,
}

pub struct Buffers {
    stream: Stream,
    pass: NativePass,
    slices: Staged<NativeSlice>,
    families: Staged<NativeFamily>,
    lifts: Staged<NativeLift>,
    cover_counters: Staged<u32>,
    refined: Buffer<u32>,
    covers: Buffer<Cover>,
    cells: Buffer<f32>,
    tasks: Buffer<Task>,
    counters: Staged<u32>,
    survivors: UnifiedBuffer<Survivor>,
    decics: UnifiedBuffer<Decic>,
    passes: UnifiedBuffer<u64>,
}

impl Buffers {
    pub fn new(gpu: &Gpu, capacity: Capacity) -> Result<Self> {
        let stream = gpu.timed_stream()?;
        Ok(Self {
            pass: NativePass {
                cell_words: capacity.cell_words as u32,
                further_tasks: capacity.further_tasks as u32,
                survivors: capacity.survivors as u32,
                ..bytemuck::Zeroable::zeroed()
            },
            slices: Staged::new(&stream, capacity.slices)?,
            families: Staged::new(&stream, capacity.families)?,
            lifts: Staged::new(&stream, capacity.lifts)?,
            cover_counters: Staged::new(&stream, COVER_COUNTERS)?,
            refined: gpu.buffer(capacity.families)?,
            covers: gpu.buffer(capacity.families)?,
            cells: gpu.buffer(capacity.cell_words)?,
            tasks: gpu.buffer(capacity.further_tasks)?,
            counters: Staged::new(&stream, SIEVE_COUNTERS)?,
            survivors: stream.unified(capacity.survivors)?,
            decics: stream.unified(capacity.survivors)?,
            passes: stream.unified(capacity.survivors)?,
            stream,
        })
    }

    /// Queues the covers of a load.
    pub fn cover(&mut self, kernels: &Kernels, unit: &Unit, load: &Load) -> Result<()> {
        let (stream, is_real, count) = (
            &self.stream,
            unit.field.discriminant() > 0,
            load.families.len(),
        );
        self.slices.host.fill(load.slices.iter().copied())?;
        self.families.host.fill(load.families.iter().copied())?;
        self.lifts.host.fill(load.lifts.iter().copied())?;
        self.slices.send(stream, load.slices.len())?;
        self.families.send(stream, count)?;
        self.lifts.send(stream, load.lifts.len())?;
        self.pass.field = [unit.field.t() as i32, unit.field.n() as i32];
        (self.pass.is_real, self.pass.family_count) = (is_real.into(), count as u32);

        let (slices, families, counters) = (
            &self.slices.card,
            &self.families.card,
            &self.cover_counters.card,
        );
        let Self {
            pass,
            refined,
            covers,
            cells,
            tasks,
            ..
        } = &*self;
        let Kernels {
            plan_round,
            refine_covers,
            ..
        } = kernels;
        stream.clear(counters)?;
        let last = Round {
            cells: 0,
            tiles: 0,
            gain: 0.0,
        };
        for (number, round) in (0..).zip(Round::all(is_real).iter().chain([&last])) {
            let threads = count * round.cells * if is_real { 2 } else { round.cells };
            let round = &CoverRound {
                number,
                cells: round.cells as u32,
                tiles: round.tiles as u32,
                gain: round.gain,
                tiles_in_all: round.tiles_in_all(is_real),
            };
            let shape = plan_round.shape(count as u64);
            plan_round.launch(
                stream,
                shape,
                ByValue(pass),
                ByValue(round),
                slices,
                families,
                counters,
                refined,
                covers,
                cells,
                tasks,
            )?;
            if threads > 0 {
                let shape = refine_covers.shape(threads as u64);
                refine_covers.launch(
                    stream,
                    shape,
                    ByValue(pass),
                    ByValue(round),
                    slices,
                    families,
                    counters,
                    refined,
                    covers,
                    cells,
                )?;
            }
        }
        stream.copy(counters, &self.cover_counters.host, COVER_COUNTERS)
    }

    /// Queues the sieve of the tasks whose numbers are `share[0]` modulo `share[1]`.
    pub fn sieve(&mut self, kernels: &Kernels, unit: &Unit, share: [u32; 2]) -> Result<()> {
        self.pass.share = share;
        let Self {
            stream,
            pass,
            survivors,
            decics,
            ..
        } = &*self;
        let Kernels {
            sieve_planes,
            write_decics,
            square_test,
            ..
        } = kernels;
        let (counters, room) = (&self.counters.card, u64::from(pass.survivors));
        stream.clear(counters)?;
        sieve_planes.launch(
            stream,
            sieve_planes.resident_groups(RESIDENT_GROUPS),
            ByValue(pass),
            &self.slices.card,
            &self.families.card,
            &self.lifts.card,
            &self.cover_counters.card,
            &self.covers,
            &self.cells,
            &self.tasks,
            counters,
            survivors,
        )?;
        write_decics.launch(
            stream,
            write_decics.resident_groups(1),
            ByValue(pass),
            counters,
            survivors,
            decics,
        )?;
        let set = PrimeSet::new(&unit.primes);
        square_test.launch(
            stream,
            square_test.resident_groups(1),
            decics,
            room,
            counters,
            ByValue(&set),
            &self.passes,
            room,
        )?;
        stream.copy(counters, &self.counters.host, SIEVE_COUNTERS)
    }

    /// Waits for the sieve.
    pub fn wait(&mut self) -> Result<Sieved> {
        let counters = self.counters.host.read(0..SIEVE_COUNTERS)?.to_vec();
        let (pass, covers) = (self.pass, self.cover_counters.host.read(0..COVER_COUNTERS)?);
        let cell_words =
            covers[CELL_BLOCKS] as usize * BLOCK_WORDS + pass.family_count as usize * CELL_WORDS;
        let (count, further_tasks) = (counters[NATIVE_SURVIVORS], covers[FURTHER_TASKS]);
        let fullness = (cell_words as f64 / f64::from(pass.cell_words))
            .max(f64::from(further_tasks) / f64::from(pass.further_tasks))
            .max(f64::from(count) / f64::from(pass.survivors));
        let passed = (count <= pass.survivors)
            .then(|| self.passed(count as usize, counters[NATIVE_PASSES] as usize));
        Ok(Sieved {
            passed: passed.transpose()?,
            is_too_wide: counters[TOO_WIDE] != 0,
            is_short_of_room: counters[SHORT_OF_ROOM] != 0,
            tasks: pass.family_count + further_tasks.min(pass.further_tasks),
            fullness,
            timings: self.stream.take_timings()?,
        })
    }

    fn passed(&mut self, count: usize, squares: usize) -> Result<Vec<Passed>> {
        let impossible = || DeviceError::wrong_answer("an impossible list of survivors");
        let passed = |survivor: &Survivor| Passed {
            span: survivor.span as usize,
            quintic: Quintic(
                survivor
                    .coefficients
                    .map(|[u, v]| Element::new(u.into(), v.into())),
            ),
            is_square: Some(false),
        };
        let mut all: Vec<_> = self.survivors.read(0..count)?.iter().map(passed).collect();
        if squares > count {
            return Err(impossible());
        }
        for &index in self.passes.read(0..squares)? {
            all.get_mut(index as usize)
                .ok_or_else(impossible)?
                .is_square = Some(true);
        }
        Ok(all)
    }
}
