//! `getdecics selftest`: known answers on one device, in a form to paste into a report.

use std::fmt::Display;
use std::io::{self, Write};

use getdecics::gpu::{Gpu, discriminant};
use getdecics::method::{BackendOptions, Checking, KINDS, KnownUnit};
use getdecics::{Result, with_method};
use martinet::Device;

use crate::flags::{DeviceFlags, SieveFlags};

/// Run the known-answer tests on a device, and print a report
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceFlags,

    #[command(flatten)]
    sieve: SieveFlags,
}

/// Every test runs, whichever fail.
pub fn run(args: Args) -> Result<u8> {
    let options = args.device.options(&args.sieve);
    options.card.watchdog.clone().run(move || test_all(&options))?
}

fn test_all(options: &BackendOptions) -> Result<u8> {
    let (system, processor) = (std::env::consts::OS, std::env::consts::ARCH);
    writeln!(io::stdout(), "getdecics {} on {system} {processor}", env!("CARGO_PKG_VERSION"))?;
    let (gpu, mut failures) = (options.open_gpu()?, 0);
    if let Some(gpu) = &gpu {
        writeln!(io::stdout(), "{}; {}", gpu.properties(), gpu.properties().version)?;
        failures += report("discriminants", discriminant::self_test(gpu))?;
    }
    for kind in KINDS {
        failures += with_method!(kind, M => test::<M>(options, gpu.as_ref()))?;
    }
    match failures {
        0 => writeln!(io::stdout(), "all tests passed")?,
        _ => writeln!(io::stdout(), "{failures} tests FAILED")?,
    }
    Ok(u8::from(failures > 0))
}

/// Gives the number of failures.
fn test<M: Checking>(options: &BackendOptions, gpu: Option<&Gpu>) -> Result<usize> {
    let (modes, mut failures) = (M::test_modes(options, gpu), 0);
    if let Err(why) = &modes {
        writeln!(io::stdout(), "SKIPPED {} units, {why}", M::KIND)?;
    }
    for (mode, options) in modes.into_iter().flatten() {
        let backend = M::backend(&options, gpu.cloned(), 1)?;
        for known in KnownUnit::<M>::built_in(M::KNOWN_UNITS) {
            let test = format!("{}{mode}, on {}", known.name, backend.describe());
            failures += report(&test, known.check(&backend, None))?;
        }
    }
    Ok(failures)
}

fn report<T>(test: &str, outcome: Result<T, impl Display>) -> Result<usize> {
    match &outcome {
        Ok(_) => writeln!(io::stdout(), "ok      {test}")?,
        Err(error) => writeln!(io::stdout(), "FAILED  {test}: {error}")?,
    }
    Ok(outcome.is_err().into())
}
