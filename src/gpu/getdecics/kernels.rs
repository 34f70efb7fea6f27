//! The wrappers of the kernels. `cuda/getdecics/pass.cu` says what each does.

use martinet::Decic;
use martinet::getdecics::Family;

use super::records::{Candidate, Pass, SievePrimes, Tuple};
use crate::gpu::api::{Buffer, kernel};

kernel! {
    pub struct FindTuples = find_tuples(
        pass: &Pass,
        families: &Buffer<Family>,
        first_a3_points: &Buffer<u64>,
        counters: &Buffer<u32>,
        tuples: &Buffer<Tuple>,
    );
}

kernel! {
    pub struct SieveRows = sieve_rows(
        pass: &Pass,
        primes: &Buffer<SievePrimes>,
        families: &Buffer<Family>,
        tuples: &Buffer<Tuple>,
        counters: &Buffer<u32>,
        candidates: &Buffer<Candidate>,
    );
}

kernel! {
    pub struct SievePoints = sieve_points(
        pass: &Pass,
        primes: &Buffer<SievePrimes>,
        families: &Buffer<Family>,
        candidates: &Buffer<Candidate>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Candidate>,
    );
}

kernel! {
    pub struct WriteDecics = write_decics(
        pass: &Pass,
        families: &Buffer<Family>,
        survivors: &Buffer<Candidate>,
        counters: &Buffer<u32>,
        decics: &Buffer<Decic>,
        sources: &Buffer<Candidate>,
    );
}
