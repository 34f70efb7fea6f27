//! The records that the host shares with the kernels for GetDecics' units.

use bytemuck::{Pod, Zeroable};
use martinet::Lattice;
use martinet::getdecics::Family;

use crate::gpu::api::records;

include!("../../../cuda/getdecics/records.rs");

/// Described in `cuda/getdecics/pass.cu`, as are [`Counters`] and [`Candidate`].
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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    pub survivors: u32,
    pub squares: u32,
    pub tuples: u32,
    pub candidates: u32,
    pub overflowed: u32,
    pub inspected: [u32; 2],
    pub sampled_inspected: u32,
    pub sampled_passed_rows: u32,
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

/// The room that a tuple of `cuda/getdecics/tuples.cu` takes. Only the card reads it.
pub type Tuple = [u32; 11 + 8 * 4 + 5 * 7];

const _: () = assert!(
    size_of::<Family>() == FAMILY_BYTES
        && size_of::<Pass>() == PASS_BYTES
        && size_of::<Tuple>() == TUPLE_BYTES
        && size_of::<Candidate>() == CANDIDATE_BYTES
);
