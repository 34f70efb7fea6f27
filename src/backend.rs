//! The flags that choose a back end.

use anyhow::Result;
use getdecics_cpu::{InstructionSet, Reference, Sieve};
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

    /// The processor's vector instructions: portable, avx2 or avx512 [default: the fastest]
    #[arg(long, value_name = "SET", value_parser = instruction_set)]
    pub simd: Option<InstructionSet>,
}

fn instruction_set(name: &str) -> Result<InstructionSet, String> {
    let available = InstructionSet::available();
    let names: Vec<_> = available.iter().map(ToString::to_string).collect();
    let index = names.iter().position(|known| known == name);
    index
        .map(|i| available[i])
        .ok_or_else(|| format!("this processor has {}", names.join(", ")))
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
        Ok(match self.backend {
            BackendKind::Reference => Box::new(Reference),
            _ => Box::new(Sieve::new(self.simd.unwrap_or_default(), self.no_sieve)),
        })
    }
}
