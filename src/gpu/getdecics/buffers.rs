//! A stream with the buffers that take a pass to the card and back. A host thread keeps two of
//! these busy in turn.

use martinet::getdecics::Family;
use martinet::{Decic, Element, QuadraticField};

use super::capacity::Capacity;
use super::records::{Candidate, PASS_COUNTERS, SievePrimes};
use crate::gpu::api::{Gpu, Result, StagedBuffer, Stream, UnifiedBuffer};

pub struct StreamBuffers {
    pub stream: Stream,
    /// What the primes on the card were computed from, so that they are sent only when they change.
    pub primes_of: Option<(QuadraticField, Vec<u32>, [Element; 2])>,
    pub primes: StagedBuffer<SievePrimes>,
    pub families: StagedBuffer<Family>,
    pub first_a3_points: StagedBuffer<u64>,
    pub counters: StagedBuffer<u32>,
    pub survivors: StagedBuffer<Candidate>,
    pub decics: UnifiedBuffer<Decic>,
    /// The indices of the decics that pass the first field test.
    pub squares: UnifiedBuffer<u64>,
}

impl StreamBuffers {
    pub fn new(gpu: &Gpu, capacity: Capacity) -> Result<Self> {
        let stream = gpu.stream()?;
        Ok(Self {
            primes_of: None,
            primes: StagedBuffer::new(&stream, 1)?,
            families: StagedBuffer::new(&stream, capacity.families)?,
            first_a3_points: StagedBuffer::new(&stream, capacity.families)?,
            counters: StagedBuffer::new(&stream, PASS_COUNTERS)?,
            survivors: StagedBuffer::new(&stream, capacity.survivors)?,
            decics: stream.unified(capacity.survivors)?,
            squares: stream.unified(capacity.survivors)?,
            stream,
        })
    }
}
