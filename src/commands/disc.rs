//! `getdecics disc`: exact discriminants, by the search's kernel or by GMP.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use martinet::plain;
use rayon::prelude::*;

use crate::gpu::{self, Api, Choice, Gpu, discriminant};
use crate::input::read_decics;

/// Print the exact discriminant of each monic decic in a file
#[derive(clap::Args)]
pub struct Args {
    /// What computes them
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    #[command(flatten)]
    card: Choice,
    /// Decics as PARI prints them, one a line, with any 64-bit coefficients
    file: PathBuf,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Backend {
    /// A usable GPU, else the processor
    #[default]
    Auto,
    /// GMP, on the processor
    #[value(alias = "reference")]
    Cpu,
    /// The search's kernel, on an NVIDIA card
    Cuda,
    /// The search's kernel, on an OpenCL device
    Opencl,
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let decics = read_decics(&args.file)?;
    let gpu = match args.backend {
        Backend::Auto => tested(Gpu::auto(&args.card))
            .inspect_err(|error| log::info!("no usable GPU: {error}"))
            .ok(),
        Backend::Cpu => None,
        Backend::Cuda => Some(tested(Gpu::open(Api::Cuda, &args.card))?),
        Backend::Opencl => Some(tested(Gpu::open(Api::OpenCl, &args.card))?),
    };
    let discriminants = match gpu {
        Some(gpu) => {
            log::info!("back end: {}", gpu.properties());
            discriminant::discriminants(&gpu, &decics)?
        }
        None => {
            log::info!("back end: cpu");
            decics.par_iter().map(plain::discriminant).collect()
        }
    };
    let mut out = BufWriter::new(io::stdout().lock());
    for discriminant in discriminants {
        writeln!(out, "{discriminant}")?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn tested(gpu: gpu::Result<Gpu>) -> gpu::Result<Gpu> {
    let gpu = gpu?;
    discriminant::self_test(&gpu)?;
    Ok(gpu)
}
