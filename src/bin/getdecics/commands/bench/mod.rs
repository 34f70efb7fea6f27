//! `getdecics bench`: the speed of each back end, and where its time goes.

mod measure;
mod projection;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use getdecics::directory::manifest::Header;
use getdecics::gpu::multiply_add;
use getdecics::method::getdecics::{GetDecics, LARGE_UNITS};
use getdecics::method::native::Native;
use getdecics::method::{BackendOptions, Files, KnownUnit, Searching};
use getdecics::{BackendKind, Result, Threads, words};

use self::measure::{backends_to_time, measure, read};
use self::projection::Plans;
use crate::flags::{DeviceFlags, SearchFlags, SieveFlags};
use crate::progress;

const HEADING: &str =
    "  a second   ns each  bounds    rows  tables   sieve   exact  fields waiting";

/// Time each back end, check its answers, and show where the time goes
#[derive(clap::Args)]
#[command(after_help = "\
With no --backend, times the reference, every instruction set and any usable GPU.
The columns after the rate are shares of the host threads' time.

With --primes, also projects the time of that whole native search from a random sample of its ranges,
and sets beside it that of GetDecics' units at the best rate just measured. With no --backend it
then takes only the fastest instruction set and any usable GPU.", mut_group("scope", |scope| scope.required(false)))]
pub struct Args {
    #[command(flatten)]
    device: DeviceFlags,

    #[command(flatten)]
    sieve: SieveFlags,

    /// Host threads
    #[arg(long, value_name = "N", default_value = "1")]
    threads: Threads,

    #[command(flatten)]
    search: SearchFlags,

    /// With --primes, about how long to time the sample
    #[arg(long, value_name = "SECONDS", default_value = "10", requires = "primes", value_parser = clap::value_parser!(u16).range(1..))]
    seconds: u16,

    /// Units to time in place of the built-in ones, each with its result NAME.out beside it
    #[arg(value_name = "UNIT")]
    units: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<u8> {
    let options = args.device.options(&args.sieve);
    options.card.watchdog.clone().run(move || time_all(&args, &options))?
}

fn time_all(args: &Args, options: &BackendOptions) -> Result<u8> {
    let given = args.units.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let [small, large] = [GetDecics::KNOWN_UNITS, LARGE_UNITS].map(KnownUnit::built_in);
    let (threads, mut plans, mut polynomials) = (args.threads.get(), None, None);
    if !args.search.primes.is_empty() {
        let scope = args.search.scope()?;
        plans = Some(Plans::new(&scope)?);
        let estimate =
            Header::new(scope, GetDecics::KIND, None)?.estimate(&progress::monitor()).ok();
        polynomials = estimate.filter(|it| it.refusal.is_none()).map(|it| it.total().polynomials);
    }
    let mut out = io::stdout().lock();
    for (options, gpu) in backends_to_time(options, plans.is_some())? {
        let backend = GetDecics::backend(&options, gpu.clone(), threads)?;
        let slow = options.backend == BackendKind::Reference || (options.no_sieve && gpu.is_none());
        let units = [&given, if slow { &small } else { &large }][usize::from(given.is_empty())];
        let width = units.iter().map(|known| known.name.len()).max().unwrap_or(0);
        writeln!(out, "{}, host threads: {threads}", backend.describe())?;
        if let Some(gpu) = &gpu {
            let rate = multiply_add::rate(gpu)?;
            writeln!(out, "  ceiling: {rate:.3e} integer multiply-adds a second")?;
        }
        writeln!(out, "  {:width$}{HEADING}", "")?;
        let mut best: f64 = 0.0;
        for known in units {
            let (rate, shares) = measure(known, &*backend, threads)?;
            writeln!(out, "  {:width$}{rate:10.3e}{:10.3}{shares}", known.name, 1e9 / rate)?;
            best = best.max(rate);
        }
        let Some(plans) = &mut plans else { continue };
        if let Some(cause) = gpu.as_ref().and_then(|it| it.properties().native_shortcoming.as_ref())
        {
            writeln!(out, "  native search: refused. {cause}")?;
            continue;
        }
        drop(backend);
        let backend = Native::backend(&options, gpu, threads)?;
        let time = Duration::from_secs(args.seconds.into());
        let native = plans.project(&*backend, threads, time)?;
        writeln!(out, "  {:1$}{2}", "native", width + 20, native.shares)?;
        writeln!(out, "  native search: {}", native.words)?;
        if let Some(polynomials) = polynomials {
            let seconds = polynomials / best;
            let (time, ratio) = (words::time(seconds), seconds / native.seconds);
            write!(out, "  GetDecics' units: {time} for {polynomials:.2e} polynomials, ")?;
            writeln!(out, "{ratio:.0} times as long")?;
        }
    }
    Ok(0)
}
