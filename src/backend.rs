//! The flags that choose a back end.

use std::num::NonZeroUsize;

use anyhow::Result;
use getdecics_cpu::{InstructionSet, Reference, Sieve};
use log::Level;
use martinet::Backend;

use crate::gpu::{self, Api, Choice, DeviceError, DeviceErrorKind, Gpu, GpuSearch, discriminant};
use crate::known;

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

    /// The most entries in each of a card's buffers, to test what happens when they are full
    #[arg(long, hide = true, value_name = "N")]
    pub buffer_capacity: Option<NonZeroUsize>,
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

    /// Opens the back end for use by this many threads. A card must first pass its self-test.
    pub fn open(&self, threads: usize) -> Result<Box<dyn Backend>> {
        let cpu = || Box::new(Sieve::new(self.simd.unwrap_or_default(), self.no_sieve));
        Ok(match self.backend {
            BackendKind::Reference => Box::new(Reference),
            BackendKind::Cpu => cpu(),
            BackendKind::Cuda | BackendKind::Opencl => Box::new(self.open_card(threads)?),
            BackendKind::Auto => match self.open_card(threads) {
                Ok(search) => Box::new(search),
                Err(error) => {
                    let missing = error
                        .downcast_ref()
                        .is_some_and(|error: &DeviceError| error.kind == DeviceErrorKind::Missing);
                    log::log!(
                        if missing { Level::Info } else { Level::Warn },
                        "no usable GPU: {error:#}"
                    );
                    cpu()
                }
            },
        })
    }

    /// The card that the flags name, or with no GPU back end named the first usable one.
    pub fn gpu(&self) -> gpu::Result<Gpu> {
        match self.backend {
            BackendKind::Cuda => Gpu::open(Api::Cuda, &self.card),
            BackendKind::Opencl => Gpu::open(Api::OpenCl, &self.card),
            _ => Gpu::auto(&self.card),
        }
    }

    fn open_card(&self, threads: usize) -> Result<GpuSearch> {
        let gpu = self.gpu()?;
        discriminant::self_test(&gpu)?;
        let most = self.buffer_capacity.map_or(usize::MAX, NonZeroUsize::get);
        let search = GpuSearch::new(gpu, threads, self.no_sieve, most)?;
        known::self_test(&search)?;
        Ok(search)
    }
}
