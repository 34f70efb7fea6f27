//! The wrappers of the kernels. A pass launches them in this order:
//!
//! - `plan_round` and `refine_covers` in turn, which cover the families and cut them into chunks;
//! - `sieve_planes`, for all the chunks or some of them;
//! - `write_native_decics` and `square_test`, for the survivors.
//!
//! In a band, `index_planes` takes the place of the last three. `make_masks` runs once, before any pass.

use martinet::Decic;

use super::records::*;
use crate::gpu::api::{Buffer, Gpu, LaunchShape, Result, kernel};
use crate::gpu::common::discriminant::SquareTest;

kernel! {
    pub struct MakeMasks = make_masks(table: &MaskTable, masks: &Buffer<u64>);
}

kernel! {
    pub struct PlanRound = plan_round(
        pass: &NativePass,
        round: &CoverRound,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        counters: &Buffer<u32>,
        refined: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
        chunks: &Buffer<Chunk>,
    );
}

kernel! {
    pub struct RefineCovers = refine_covers(
        pass: &NativePass,
        round: &CoverRound,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        counters: &Buffer<u32>,
        refined: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
    );
}

kernel! {
    pub struct SievePlanes = sieve_planes(
        pass: &NativePass,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        a4_classes: &Buffer<A4Class>,
        a5_classes: &Buffer<A5Class>,
        masks: &Buffer<u64>,
        cover_counters: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
        chunks: &Buffer<Chunk>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Survivor>,
    );
}

kernel! {
    pub struct IndexPlanes = index_planes(
        pass: &NativePass,
        slices: &Buffer<NativeSlice>,
        families: &Buffer<NativeFamily>,
        words: &Buffer<u64>,
        cover_counters: &Buffer<u32>,
        covers: &Buffer<Cover>,
        cells: &Buffer<f32>,
        chunks: &Buffer<Chunk>,
        counters: &Buffer<u32>,
        survivors: &Buffer<Survivor>,
    );
}

kernel! {
    pub struct WriteDecics = write_native_decics(
        pass: &NativePass,
        counters: &Buffer<u32>,
        survivors: &Buffer<Survivor>,
        decics: &Buffer<Decic>,
    );
}

pub struct Kernels {
    pub make_masks: MakeMasks,
    pub plan_round: PlanRound,
    pub refine_covers: RefineCovers,
    pub sieve_planes: SievePlanes,
    pub index_planes: IndexPlanes,
    pub write_decics: WriteDecics,
    pub square_test: SquareTest,
}

impl Kernels {
    pub fn load(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            make_masks: MakeMasks::load(gpu)?,
            plan_round: PlanRound::load(gpu)?,
            refine_covers: RefineCovers::load(gpu)?,
            sieve_planes: SievePlanes::load(gpu)?,
            index_planes: IndexPlanes::load(gpu)?,
            write_decics: WriteDecics::load(gpu)?,
            square_test: SquareTest::load(gpu)?,
        })
    }

    /// As many threads as NVIDIA's registers hold.
    pub fn sieve_shape(&self) -> LaunchShape {
        self.sieve_planes.resident_groups(4)
    }

    pub fn index_shape(&self) -> LaunchShape {
        self.index_planes.resident_groups(6)
    }
}
