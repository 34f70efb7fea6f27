//! `getdecics disc`: exact discriminants, by the search's kernel or by GMP.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use martinet::plain;
use rayon::prelude::*;

use crate::backend::BackendKind;
use crate::gpu::{self, Api, Choice, Gpu, Limit, discriminant};
use crate::input::read_decics;

/// Print the exact discriminant of each monic decic in a file
#[derive(clap::Args)]
pub struct Args {
    /// What computes them: a card by the search's kernel, the processor by GMP
    #[arg(long, value_enum, default_value_t)]
    backend: BackendKind,
    #[command(flatten)]
    card: Choice,
    /// Decics as PARI prints them, one a line, with any 64-bit coefficients
    file: PathBuf,
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let watch = args.card.watch.clone();
    watch.run(|| Limit::Working, move || run_watched(args))?
}

fn run_watched(args: Args) -> Result<ExitCode> {
    let decics = read_decics(&args.file)?;
    let gpu = match args.backend {
        BackendKind::Auto => tested(Gpu::auto(&args.card))
            .inspect_err(|error| log::info!("no usable GPU: {error}"))
            .ok(),
        BackendKind::Cpu | BackendKind::Reference => {
            args.backend.warn_of_unused_card(&args.card);
            None
        }
        BackendKind::Cuda => Some(tested(Gpu::open(Api::Cuda, &args.card))?),
        BackendKind::Opencl => Some(tested(Gpu::open(Api::OpenCl, &args.card))?),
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
