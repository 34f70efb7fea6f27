//! `getdecics disc`: exact discriminants, by the search's kernel or by GMP.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use getdecics::gpu::discriminant;
use getdecics::method::BackendOptions;
use getdecics::os::text;
use getdecics::{Error, Result};
use martinet::{Decic, plain};
use rayon::prelude::*;

use crate::flags::{DeviceFlags, SieveFlags};

/// Print the exact discriminant of each monic decic in a file
#[derive(clap::Args)]
#[command(mut_arg("backend", |flag| flag.help("What computes them: a card by the search's kernel, the processor by GMP")))]
pub struct Args {
    #[command(flatten)]
    device: DeviceFlags,

    /// Decics as PARI prints them, one a line, with any 64-bit coefficients
    file: PathBuf,
}

pub fn run(args: Args) -> Result<u8> {
    let decics = Decic::parse_lines(&text::read(&args.file)?)
        .map_err(|it| Error::located(&args.file, it))?;
    let options = args.device.options(&SieveFlags::default());
    options.card.watchdog.clone().run(move || print(&decics, &options))?
}

fn print(decics: &[Decic], options: &BackendOptions) -> Result<u8> {
    let discriminants = match options.open_tested(Ok, |_| Ok(()))? {
        Some(gpu) => {
            log::info!("back end: {}", gpu.properties());
            discriminant::discriminants(&gpu, decics)?
        }
        None => {
            log::info!("back end: cpu");
            decics.par_iter().map(plain::discriminant).collect()
        }
    };
    let mut out = BufWriter::new(io::stdout().lock());
    discriminants.iter().try_for_each(|it| writeln!(out, "{it}"))?;
    out.flush()?;
    Ok(0)
}
