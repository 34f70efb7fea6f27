//! The multiprecision kernels of `cuda/discriminant.cu`, and their known-answer tests.

#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use martinet::{Decic, Unit, plain};
use rug::Integer;
use rug::integer::Order;

use super::{Buffer, ByValue, DeviceError, Gpu, Result, kernel, records};

kernel! {
    /// Applies the first test to the first `min(counters[0], capacity)` decics. It counts those
    /// that pass in `counters[1]`, which must start at zero, and lists the indices of up to
    /// `pass_capacity` of them in no particular order. Further counters are left alone.
    pub struct SquareTest = square_test(
        decics: &Buffer<Decic>,
        capacity: u64,
        counters: &Buffer<u32>,
        set: ByValue<PrimeSet>,
        passes: &Buffer<u64>,
        pass_capacity: u64,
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
        && size_of::<PrimeSet>() == records::PRIME_SET_BYTES
        && size_of::<Discriminant>() == records::DISCRIMINANT_BYTES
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
struct Discriminant {
    is_negative: u32,
    length: u32,
    limbs: [u32; 39],
}

impl Discriminant {
    fn to_integer(self) -> Result<Integer> {
        let limbs = self.limbs.get(..self.length as usize);
        let limbs = limbs
            .ok_or_else(|| DeviceError::wrong_answer("a discriminant of impossible length"))?;
        let magnitude = Integer::from_digits(limbs, Order::Lsf);
        Ok(match self.is_negative {
            0 => magnitude,
            _ => -magnitude,
        })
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

/// For each set of primes, the rising indices of the decics that pass the first test.
fn passes(gpu: &Gpu, decics: &[Decic], sets: &[&[u32]]) -> Result<Vec<Vec<u64>>> {
    let kernel = SquareTest::load(gpu)?;
    let stream = gpu.stream()?;
    let count = u32::try_from(decics.len()).expect("a launch counts in 32 bits");
    let (shape, len) = (kernel.shape(count.into()), u64::from(count));
    let (mut input, mut output) = (stream.unified(decics.len())?, stream.unified(decics.len())?);
    let (counters, mut host_counters) = (gpu.buffer(2)?, stream.unified(2)?);
    input.write(decics)?;
    let passes_for = |primes: &&[u32]| {
        let set = PrimeSet::new(primes);
        host_counters.write(&[count, 0])?;
        stream.copy(&host_counters, &counters, 2)?;
        kernel.launch(
            &stream,
            shape,
            &input,
            len,
            &counters,
            ByValue(&set),
            &output,
            len,
        )?;
        stream.copy(&counters, &host_counters, 2)?;
        let passed = host_counters.read(1..2)?[0];
        if passed > count {
            return Err(DeviceError::wrong_answer("more passes than decics"));
        }
        let mut indices = output.read(0..passed as usize)?.to_vec();
        indices.sort_unstable();
        Ok(indices)
    };
    sets.iter().map(passes_for).collect()
}

/// Runs both kernels on decics of every size and kind, and compares with the plain arithmetic.
/// Returns the number of answers checked.
pub fn self_test(gpu: &Gpu) -> Result<usize> {
    const SETS: [&[u32]; 3] = [
        &[],
        &[2, 5],
        &[2, 3, 5, 7, 11, 13, 17, 19, 65537, LARGEST_PRIME],
    ];
    let decics = awkward_decics(&mut fastrand::Rng::with_seed(10), 256);
    let expected: Vec<Integer> = decics.iter().map(plain::discriminant).collect();
    let found = discriminants(gpu, &decics)?;
    if let Some(i) = (0..decics.len()).find(|&i| found[i] != expected[i]) {
        return Err(DeviceError::wrong_answer(format_args!(
            "the discriminant of {:?} is {}, not {}",
            decics[i].0, expected[i], found[i]
        )));
    }
    for (primes, found) in SETS.iter().zip(passes(gpu, &decics, &SETS)?) {
        if found != plain_passes(&expected, primes) {
            return Err(DeviceError::wrong_answer(format_args!(
                "other decics passed the test for a square apart from {primes:?}"
            )));
        }
    }
    Ok(decics.len() * (1 + SETS.len()))
}

const LARGEST_PRIME: u32 = u32::MAX - 4;

fn plain_passes(discriminants: &[Integer], primes: &[u32]) -> Vec<u64> {
    (0..)
        .zip(discriminants)
        .filter(|(_, discriminant)| plain::is_square_apart_from(discriminant, primes))
        .map(|(index, _)| index)
        .collect()
}

/// Decics of several kinds in turn, which between them take every branch of the kernels.
fn awkward_decics(rng: &mut fastrand::Rng, count: usize) -> Vec<Decic> {
    const FIRST_MODULUS: i64 = (1 << 30) - 35;
    let any_size = |rng: &mut fastrand::Rng| rng.i64(..) >> rng.u32(..64);
    let decic = |index| {
        let mut b = [0; 11];
        b[0] = 1;
        match index % 6 {
            0 => b[1..].fill_with(|| any_size(rng)),
            1 => b[1..].fill_with(|| [i64::MIN, i64::MAX, -1, 0, 1][rng.usize(..5)]),
            // Remainders whose leading coefficients vanish, always or modulo one prime.
            2 => b[1..].fill_with(|| [0, 0, 0, 1, -2, FIRST_MODULUS][rng.usize(..6)]),
            // Integer roots, at times repeated: the discriminant is a square.
            3 => {
                for degree in 1..=10 {
                    let root = rng.i64(-40..=40);
                    (1..=degree).rev().for_each(|k| b[k] -= root * b[k - 1]);
                }
            }
            // For a polynomial in x², it is a large square times ±b10.
            _ => {
                for k in [2, 4, 6, 8] {
                    b[k] = any_size(rng);
                }
                let class = [1, -1, 2, 5, -10, 3, 23, 65537, LARGEST_PRIME.into()];
                b[10] = class[rng.usize(..class.len())] * rng.i64(1..1 << 15).pow(2);
            }
        }
        Decic(b)
    };
    (0..count).map(decic).collect()
}
