//! The kernels of the search, and the records that they share with the host.

use bytemuck::{Pod, Zeroable};
use martinet::{Decic, Element, Family, Lattice, Region, SplitPrime, Unit};

use crate::gpu::{Buffer, ByValue, kernel, records};

kernel! {
    pub struct FindTuples = find_tuples(
        pass: ByValue<Pass>,
        families: &Buffer<Family>,
        first_slots: &Buffer<u64>,
        counters: &Buffer<u32>,
        tuples: &Buffer<Tuple>,
    );
}

kernel! {
    pub struct SieveRows = sieve_rows(
        pass: ByValue<Pass>,
        primes: &Buffer<SievePrimes>,
        families: &Buffer<Family>,
        tuples: &Buffer<Tuple>,
        counters: &Buffer<u32>,
        candidates: &Buffer<Candidate>,
    );
}

kernel! {
    pub struct SievePoints = sieve_points(
        pass: ByValue<Pass>,
        primes: &Buffer<SievePrimes>,
        families: &Buffer<Family>,
        candidates: &Buffer<Candidate>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Candidate>,
    );
}

kernel! {
    pub struct WriteDecics = write_decics(
        pass: ByValue<Pass>,
        families: &Buffer<Family>,
        survivors: &Buffer<Candidate>,
        counters: &Buffer<u32>,
        decics: &Buffer<Decic>,
        sources: &Buffer<Candidate>,
    );
}

/// Described in `cuda/pass.cu`, as are [`Counters`] and [`Candidate`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    pub field: [i64; 2],
    pub lattice: Lattice,
    pub slots: [u64; 2],
    pub watched: [u64; 2],
    pub columns: [i32; 2],
    pub rows: [i32; 2],
    pub family_count: u64,
    pub candidate_capacity: u64,
    pub survivor_capacity: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    pub survivors: u32,
    pub passes: u32,
    pub tuples: u32,
    pub candidates: u32,
    pub overflowed: u32,
    pub inspected: [u32; 2],
    pub watched_inspected: u32,
    pub watched_left: u32,
}

impl Counters {
    pub const WORDS: usize = size_of::<Self>() / 4;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Candidate {
    pub family: u32,
    pub a3_index: u32,
    pub column: i32,
    pub row: i32,
    flags: u32,
}

/// The room that a tuple of `cuda/tuples.cu` takes. Only the card reads it.
pub type Tuple = [u32; 11 + 8 * 4 + 5 * 7];

const ROW_PRIMES: usize = martinet::SievePrimes::ROW_PRIMES;

/// Described in `cuda/symbols.cu`, with its parts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SievePrimes {
    row_prime_count: u32,
    row_class_count: u32,
    table_word_count: u32,
    point_prime_count: u32,
    point_class_count: u32,
    row_primes: [RowPrime; ROW_PRIMES],
    table_words: [u32; 8 * ROW_PRIMES],
    point_ideals: [[Ideal; 2]; martinet::SievePrimes::POINT_PRIMES],
    point_non_residues: [u32; 1024],
    point_classes: [u32; 2 << Unit::MAX_PRIMES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ideal {
    p: f32,
    reciprocal: f32,
    weights: [f32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RowIdeal {
    ideal: Ideal,
    step: f32,
    inverse: f32,
    across: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RowPrime {
    p: u32,
    along: u32,
    classes: u32,
    non_residues: [u32; 4],
    ideals: [RowIdeal; 2],
}

const _: () = assert!(
    size_of::<Family>() == records::FAMILY_BYTES
        && size_of::<Pass>() == records::PASS_BYTES
        && size_of::<Tuple>() == records::TUPLE_BYTES
        && size_of::<Candidate>() == records::CANDIDATE_BYTES
        && size_of::<SievePrimes>() == records::SIEVE_PRIMES_BYTES
);

impl Ideal {
    fn new(prime: &SplitPrime, ideal: usize) -> Self {
        let p = prime.p as f32;
        Self {
            p,
            reciprocal: 1.0 / p,
            weights: prime.weights(ideal),
        }
    }
}

fn non_residue_bits(prime: &SplitPrime) -> [u32; 4] {
    let mut words = [0; 4];
    for (r, &symbol) in prime.non_residues.iter().enumerate() {
        words[r / 32] |= u32::from(symbol) << (r % 32);
    }
    words
}

impl SievePrimes {
    /// The primes of a region's sieve.
    pub fn new(region: &Region) -> Self {
        let martinet::SievePrimes { rows, points } = region.sieve_primes();
        let [e1, e2] = region.lattice().basis;
        let mut all = Self {
            row_prime_count: rows.primes.len() as u32,
            row_class_count: rows.classes.len() as u32,
            point_prime_count: points.primes.len() as u32,
            point_class_count: points.classes.len() as u32,
            point_non_residues: points.non_residues,
            ..Self::zeroed()
        };
        for (k, prime) in rows.primes.iter().enumerate() {
            all.row_primes[k] = RowPrime {
                p: prime.p,
                along: prime.fraction(Element::ONE, 0, 1),
                classes: rows
                    .classes
                    .iter()
                    .rev()
                    .fold(0, |bits, class| bits << 1 | class >> k & 1),
                non_residues: non_residue_bits(prime),
                ideals: [0, 1].map(|ideal| {
                    let inverse = prime
                        .inverse(e1, ideal)
                        .expect("row primes do not divide e1");
                    RowIdeal {
                        ideal: Ideal::new(prime, ideal),
                        step: prime.residue(e1, ideal) as f32,
                        inverse: inverse as f32,
                        across: prime.fraction(e2, ideal, inverse),
                    }
                }),
            };
            for word in (0..8).filter(|word| word % 4 * 32 < prime.p) {
                all.table_words[all.table_word_count as usize] = 8 * k as u32 + word;
                all.table_word_count += 1;
            }
        }
        for (record, prime) in all.point_ideals.iter_mut().zip(&points.primes) {
            *record = [0, 1].map(|ideal| Ideal::new(prime, ideal));
        }
        all.point_classes[..points.classes.len()].copy_from_slice(&points.classes);
        all
    }
}
