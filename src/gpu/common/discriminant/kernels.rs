//! The wrappers of the kernels in `cuda/common/discriminant.cu`.

use bytemuck::{Pod, Zeroable};
use martinet::Decic;
use martinet::getdecics::Unit;
use rug::Integer;
use rug::integer::Order;

use crate::gpu::api::{Buffer, DeviceError, Gpu, Result, kernel, records};

include!("../../../../cuda/common/records.rs");

kernel! {
    /// Applies the first field test to the first `min(counters[0], capacity)` decics. It counts
    /// those that pass in `counters[1]`, which must start at zero, and lists the indices of up to
    /// `square_capacity` of them in no particular order. Further counters are left alone.
    pub struct SquareTest = square_test(
        decics: &Buffer<Decic>,
        capacity: u64,
        counters: &Buffer<u32>,
        set: &PrimeSet,
        squares: &Buffer<u64>,
        square_capacity: u64,
    );
}

kernel! {
    struct Discriminants =
        discriminants(decics: &Buffer<Decic>, count: u64, results: &Buffer<Discriminant>);
}

/// The set S, as [`SquareTest`] takes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PrimeSet {
    count: u32,
    primes: [u32; 10],
}

const _: () = assert!(
    Unit::MAX_PRIMES <= 10
        && size_of::<PrimeSet>() == PRIME_SET_BYTES
        && size_of::<Discriminant>() == DISCRIMINANT_BYTES
);

impl PrimeSet {
    /// The set of up to [`Unit::MAX_PRIMES`] primes.
    pub fn new(primes: &[u32]) -> PrimeSet {
        // The kernel would never finish dividing by 0 or 1.
        assert!(primes.iter().all(|&p| p == 2 || (p > 2 && p % 2 == 1)));
        let mut set = PrimeSet::zeroed();
        set.count = primes.len() as u32;
        set.primes[..primes.len()].copy_from_slice(primes);
        set
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Discriminant {
    is_negative: u32,
    pub length: u32,
    pub limbs: [u32; 39],
}

impl Discriminant {
    fn to_integer(self) -> Result<Integer> {
        let limbs = self.limbs.get(..self.length as usize);
        let limbs = limbs
            .ok_or_else(|| DeviceError::wrong_answer("a discriminant of impossible length"))?;
        let magnitude = Integer::from_digits(limbs, Order::Lsf);
        Ok(if self.is_negative == 0 { magnitude } else { -magnitude })
    }
}

/// Keeps each launch short, and the buffers small.
const DECICS_PER_LAUNCH: usize = 1 << 14;

/// The discriminant of each decic.
pub fn discriminants(gpu: &Gpu, decics: &[Decic]) -> Result<Vec<Integer>> {
    let kernel = Discriminants::load(gpu)?;
    let stream = gpu.stream()?;
    let capacity = decics.len().min(DECICS_PER_LAUNCH);
    let (mut input, mut output) = (stream.unified(capacity)?, stream.unified(capacity)?);
    let mut discriminants = Vec::with_capacity(decics.len());
    for chunk in decics.chunks(DECICS_PER_LAUNCH) {
        let count = chunk.len() as u64;
        input.write(chunk)?;
        kernel.launch(&stream, kernel.shape(count), &input, count, &output)?;
        for discriminant in output.read(0..chunk.len())? {
            discriminants.push(discriminant.to_integer()?);
        }
    }
    Ok(discriminants)
}

/// For each set of primes, the rising indices of the decics that pass the first field test.
pub fn squares(gpu: &Gpu, decics: &[Decic], sets: &[&[u32]]) -> Result<Vec<Vec<u64>>> {
    let kernel = SquareTest::load(gpu)?;
    let stream = gpu.stream()?;
    let count = u32::try_from(decics.len()).expect("a launch counts in 32 bits");
    let (shape, len) = (kernel.shape(count.into()), u64::from(count));
    let (mut input, mut output) = (stream.unified(decics.len())?, stream.unified(decics.len())?);
    let (counters, mut host_counters) = (gpu.buffer(2)?, stream.unified(2)?);
    input.write(decics)?;
    let squares_for = |primes: &&[u32]| {
        let set = PrimeSet::new(primes);
        host_counters.write(&[count, 0])?;
        stream.copy(&host_counters, &counters, 2)?;
        kernel.launch(&stream, shape, &input, len, &counters, &set, &output, len)?;
        stream.copy(&counters, &host_counters, 2)?;
        let passed = host_counters.read(1..2)?[0];
        if passed > count {
            return Err(DeviceError::wrong_answer("more squares than decics"));
        }
        let mut indices = output.read(0..passed as usize)?.to_vec();
        indices.sort_unstable();
        Ok(indices)
    };
    sets.iter().map(squares_for).collect()
}
