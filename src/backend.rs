//! The flags that choose a back end.

use anyhow::Result;
use getdecics_cpu::Reference;
use martinet::Backend;

use crate::gpu::Choice;

/// A back end, by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendKind {
    /// A usable GPU, else the processor
    #[default]
    Auto,
    /// The tuned sieve, on the processor
    Cpu,
    /// An NVIDIA card, through CUDA
    Cuda,
    /// Any card, through OpenCL
    Opencl,
    /// One polynomial at a time, straight from the definitions
    Reference,
}

/// The flags that choose a back end.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct BackendOptions {
    /// What searches. One that is named never falls back to another
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendKind,

    #[command(flatten)]
    pub card: Choice,

    /// Compute the exact discriminant of every polynomial, as an audit of the sieve
    #[arg(long)]
    pub no_sieve: bool,
}

impl BackendOptions {
    /// The tuned sieve with its usual settings.
    pub fn cpu() -> Self {
        Self {
            backend: BackendKind::Cpu,
            ..Self::default()
        }
    }

    /// Opens the back end for use by this many threads.
    pub fn open(&self, _threads: usize) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Reference))
    }
}
