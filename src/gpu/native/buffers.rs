//! A stream with its buffers, and the launches of one pass.

use std::sync::Arc;
use std::time::Duration;

use martinet::native::{Round, Unit, widen};
use martinet::{Decic, Quintic};

use super::capacity::Capacity;
use super::input::PassInput;
use super::kernels::Kernels;
use super::records::*;
use crate::gpu::api::{
    Buffer, DeviceError, Gpu, Result, StagedBuffer, Stream, Timing, UnifiedBuffer,
};
use crate::gpu::common::discriminant::PrimeSet;

/// The families in a bundle, and the cost of a chunk of full size: for the sieve, and in a band.
const SIEVE_CHUNKS: (u32, f32) = (16, 6e6);
const BAND_CHUNKS: (u32, f32) = (1, 1.5e6);
const _: () = assert!(SIEVE_CHUNKS.0 as usize <= MAX_BUNDLE);

/// A quintic that passed the sieve on the card.
pub struct CardSurvivor {
    /// The place of its span in the batch.
    pub span: u32,
    /// As the card gave them, in half the room of a [`Quintic`].
    pub coefficients: [[i32; 2]; 5],
    /// Whether its decic passed the first field test, if the card applied that test.
    pub is_square: Option<bool>,
}

impl CardSurvivor {
    pub fn quintic(&self) -> Quintic {
        Quintic(self.coefficients.map(widen))
    }
}

/// What a launch of the sieve gave.
pub struct SieveOutput {
    /// `None` if the survivors did not fit in their buffer.
    pub passed: Option<Vec<CardSurvivor>>,
    /// Whether anything was left out, as beyond the ranges of the kernel.
    pub is_too_wide: bool,
    /// Whether nothing was sieved, because the covers or the chunks had too little room.
    pub is_short_of_room: bool,
    /// The number of chunks of all the families.
    pub chunks: u32,
    /// The groups of the launch.
    pub groups: u32,
    /// The modulus of the class of chunks that was sieved.
    pub modulus: u32,
    /// The estimated cost of that class, in chunks of full size, and the time that it took.
    pub cost: f64,
    pub duration: Duration,
    /// The share of the fullest of the card's own lists that was asked for.
    pub fullness: f64,
    pub timings: Vec<Timing>,
}

pub struct StreamBuffers {
    stream: Stream,
    pass: NativePass,
    /// Of the last launch.
    sieve_groups: u32,
    slices: StagedBuffer<NativeSlice>,
    families: StagedBuffer<NativeFamily>,
    a4_classes: StagedBuffer<A4Class>,
    a5_classes: StagedBuffer<A5Class>,
    /// A pass has these unless it is one of bands.
    masks: Option<Arc<Buffer<u64>>>,
    /// Made for the first band, and again if it is too short.
    words: Option<StagedBuffer<u64>>,
    cover_counters: StagedBuffer<u32>,
    refined: Buffer<u32>,
    covers: Buffer<Cover>,
    cells: Buffer<f32>,
    chunks: Buffer<Chunk>,
    counters: StagedBuffer<u32>,
    survivors: UnifiedBuffer<Survivor>,
    decics: UnifiedBuffer<Decic>,
    /// The indices of the decics that pass the first field test.
    squares: UnifiedBuffer<u64>,
}

impl StreamBuffers {
    pub fn new(gpu: &Gpu, capacity: Capacity) -> Result<Self> {
        let stream = gpu.stream()?;
        Ok(Self {
            pass: NativePass {
                cell_words: capacity.cell_words as u32,
                further_chunks: capacity.further_chunks as u32,
                survivors: capacity.survivors as u32,
                ..bytemuck::Zeroable::zeroed()
            },
            sieve_groups: 0,
            slices: StagedBuffer::new(&stream, capacity.slices)?,
            families: StagedBuffer::new(&stream, capacity.families)?,
            a4_classes: StagedBuffer::new(&stream, capacity.classes)?,
            a5_classes: StagedBuffer::new(&stream, capacity.classes)?,
            masks: None,
            words: None,
            cover_counters: StagedBuffer::new(&stream, COVER_COUNTERS)?,
            refined: gpu.buffer(capacity.families)?,
            covers: gpu.buffer(capacity.families)?,
            cells: gpu.buffer(capacity.cell_words)?,
            chunks: gpu.buffer(capacity.further_chunks)?,
            counters: StagedBuffer::new(&stream, SIEVE_COUNTERS)?,
            survivors: stream.unified(capacity.survivors)?,
            decics: stream.unified(capacity.survivors)?,
            squares: stream.unified(capacity.survivors)?,
            stream,
        })
    }

    /// Queues the covers of the families, and the sieve of the class of chunk 0. The card chooses
    /// the modulus, so that a class costs about `launch_cost` chunks of full size.
    pub fn begin(
        &mut self,
        kernels: &Kernels,
        unit: &Unit,
        input: &PassInput,
        masks: Option<Arc<Buffer<u64>>>,
        launch_cost: u32,
    ) -> Result<()> {
        (self.pass.bundle, self.pass.chunk_cost) =
            if masks.is_some() { SIEVE_CHUNKS } else { BAND_CHUNKS };
        (self.masks, self.pass.launch_cost) = (masks, launch_cost);
        self.cover(kernels, unit, input)?;
        self.sieve(kernels, unit, [0, 0])
    }

    /// Queues the covers of the families.
    fn cover(&mut self, kernels: &Kernels, unit: &Unit, input: &PassInput) -> Result<()> {
        let (stream, is_real, count) =
            (&self.stream, unit.field.discriminant() > 0, input.families.len());
        self.slices.host.fill(input.slices.iter().copied())?;
        self.families.host.fill(input.families.iter().copied())?;
        self.a4_classes.host.fill(input.a4_classes.iter().copied())?;
        self.a5_classes.host.fill(input.a5_classes.iter().copied())?;
        self.slices.send(stream, input.slices.len())?;
        self.families.send(stream, count)?;
        self.a4_classes.send(stream, input.a4_classes.len())?;
        self.a5_classes.send(stream, input.a5_classes.len())?;
        if !input.words.is_empty() {
            let length = input.words.len().next_power_of_two();
            let words = self.words.take().filter(|it| it.card.len() >= length);
            let words = words.map_or_else(|| StagedBuffer::new(stream, length), Ok)?;
            let words = self.words.insert(words);
            words.host.write(&input.words)?;
            words.send(stream, input.words.len())?;
        }
        self.pass.field = [unit.field.t() as i32, unit.field.n() as i32];
        (self.pass.is_real, self.pass.family_count) = (is_real.into(), count as u32);

        let (slices, families, counters) =
            (&self.slices.card, &self.families.card, &self.cover_counters.card);
        let Self { pass, refined, covers, cells, chunks, .. } = &*self;
        let Kernels { plan_round, refine_covers, .. } = kernels;
        stream.clear(counters)?;
        let last = Round { cells: 0, tiles: 0, gain: 0.0 };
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
                stream, shape, pass, round, slices, families, counters, refined, covers, cells,
                chunks,
            )?;
            if threads > 0 {
                let shape = refine_covers.shape(threads as u64);
                refine_covers.launch(
                    stream, shape, pass, round, slices, families, counters, refined, covers, cells,
                )?;
            }
        }
        stream.copy(counters, &self.cover_counters.host, COVER_COUNTERS)
    }

    /// Queues the sieve of the chunks whose numbers are `class[0]` modulo `class[1]`. For a
    /// modulus of 0 the card chooses one.
    pub fn sieve(&mut self, kernels: &Kernels, unit: &Unit, class: [u32; 2]) -> Result<()> {
        self.pass.chunk_class = class;
        let Self {
            ref stream,
            ref pass,
            ref covers,
            ref cells,
            ref chunks,
            ref survivors,
            ref decics,
            ..
        } = *self;
        let Kernels { sieve_planes, index_planes, write_decics, square_test, .. } = kernels;
        let (slices, families) = (&self.slices.card, &self.families.card);
        let (cover_counters, counters, room) =
            (&self.cover_counters.card, &self.counters.card, u64::from(pass.survivors));
        stream.clear(counters)?;
        if let Some(masks) = &self.masks {
            let shape = kernels.sieve_shape();
            let (a4_classes, a5_classes) = (&self.a4_classes.card, &self.a5_classes.card);
            sieve_planes.launch(
                stream,
                shape,
                pass,
                slices,
                families,
                a4_classes,
                a5_classes,
                masks,
                cover_counters,
                covers,
                cells,
                chunks,
                counters,
                survivors,
            )?;
            self.sieve_groups = shape.groups;
            write_decics.launch(
                stream,
                write_decics.resident_groups(1),
                pass,
                counters,
                survivors,
                decics,
            )?;
            let (shape, set) = (square_test.resident_groups(1), PrimeSet::new(&unit.primes));
            square_test.launch(stream, shape, decics, room, counters, &set, &self.squares, room)?;
        } else {
            let (shape, words) =
                (kernels.index_shape(), self.words.as_ref().expect("a band has words"));
            index_planes.launch(
                stream,
                shape,
                pass,
                slices,
                families,
                &words.card,
                cover_counters,
                covers,
                cells,
                chunks,
                counters,
                survivors,
            )?;
            self.sieve_groups = shape.groups;
        }
        stream.copy(counters, &self.counters.host, SIEVE_COUNTERS)
    }

    /// Waits for the sieve.
    pub fn wait(&mut self) -> Result<SieveOutput> {
        let counters = self.counters.host.read(0..SIEVE_COUNTERS)?.to_vec();
        let (pass, covers) = (self.pass, self.cover_counters.host.read(0..COVER_COUNTERS)?);
        let cell_words =
            covers[CELL_BLOCKS] as usize * BLOCK_WORDS + pass.family_count as usize * CELL_WORDS;
        let (count, further_chunks) = (counters[NATIVE_SURVIVORS], covers[FURTHER_CHUNKS]);
        let fullness = (cell_words as f64 / f64::from(pass.cell_words))
            .max(f64::from(further_chunks) / f64::from(pass.further_chunks))
            .max(f64::from(count) / f64::from(pass.survivors));
        let chunks =
            pass.family_count.div_ceil(pass.bundle) + further_chunks.min(pass.further_chunks);
        let modulus = match pass.chunk_class[1] {
            0 if (1..=chunks).contains(&counters[CHUNK_MODULUS]) => counters[CHUNK_MODULUS],
            0 => {
                return Err(DeviceError::wrong_answer("an impossible number of launches"));
            }
            given => given,
        };
        let is_short_of_room = counters[SHORT_OF_ROOM] != 0;
        // Each group ends by asking for a chunk beyond the last of the class.
        let asked = (chunks - pass.chunk_class[0]).div_ceil(modulus) + self.sieve_groups;
        if count <= pass.survivors && !is_short_of_room && counters[CHUNKS_TAKEN] != asked {
            return Err(DeviceError::wrong_answer("a wrong number of chunks"));
        }
        let timings = self.stream.take_timings()?;
        let sieve = timings.iter().filter(|it| it.kernel.ends_with("_planes"));
        let passed = (count <= pass.survivors)
            .then(|| self.passed(count as usize, counters[NATIVE_SQUARES] as usize));
        Ok(SieveOutput {
            passed: passed.transpose()?,
            is_too_wide: counters[TOO_WIDE] != 0,
            is_short_of_room,
            chunks,
            groups: self.sieve_groups,
            modulus,
            cost: f64::from(counters[SIEVE_COST]) / f64::from(modulus),
            duration: sieve.map(|it| it.duration).sum(),
            fullness,
            timings,
        })
    }

    fn passed(&mut self, count: usize, squares: usize) -> Result<Vec<CardSurvivor>> {
        let impossible = || DeviceError::wrong_answer("an impossible list of survivors");
        let passed = |&Survivor { span, coefficients }| CardSurvivor {
            span,
            coefficients,
            is_square: Some(false),
        };
        let mut all: Vec<_> = self.survivors.read(0..count)?.iter().map(passed).collect();
        if squares > count {
            return Err(impossible());
        }
        for &index in self.squares.read(0..squares)? {
            all.get_mut(index as usize).ok_or_else(impossible)?.is_square = Some(true);
        }
        Ok(all)
    }
}
