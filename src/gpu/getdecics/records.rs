//! The records that the host shares with the kernels for GetDecics' units.

use bytemuck::{Pod, Zeroable};
use martinet::Lattice;
use martinet::getdecics::{self, Family, Unit};

use crate::gpu::api::records;

include!("../../../cuda/getdecics/records.rs");

/// Described in `cuda/getdecics/pass.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pass {
    pub field: [i64; 2],
    pub lattice: Lattice,
    pub a3_points: [u64; 2],
    pub sampled: [u64; 2],
    pub columns: [i32; 2],
    pub rows: [i32; 2],
    pub family_count: u64,
    pub candidate_capacity: u64,
    pub survivor_capacity: u64,
}

/// The room that a tuple of `cuda/getdecics/tuples.cu` takes. Only the card reads it.
pub type Tuple = [u32; 11 + 8 * 4 + 5 * 7];

const _: () = assert!(
    size_of::<Family>() == FAMILY_BYTES
        && size_of::<Pass>() == PASS_BYTES
        && size_of::<Tuple>() == TUPLE_BYTES
        && ROW_PRIMES == getdecics::SievePrimes::ROW_PRIMES
        && ROW_CLASSES == getdecics::SievePrimes::ROW_CLASSES
        && POINT_PRIMES == getdecics::SievePrimes::POINT_PRIMES
        && POINT_CLASSES == 2 << Unit::MAX_PRIMES
);
