//! The search of GetDecics' units on a graphics card, for CUDA and OpenCL alike.
//!
//! The host computes the bounds of each family. The card finds the tuples, solves and sieves their
//! rows, and computes the discriminants of the survivors. `batch.rs` takes one batch through all
//! this, and `cuda/getdecics/pass.cu` lists the kernels.

mod backend;
mod batch;
mod buffers;
mod capacity;
mod kernels;
mod lists;
mod passes;
mod records;
mod sample;
mod sieve_primes;

pub use backend::GpuBackend;
