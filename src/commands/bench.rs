//! `getdecics bench`: the speed of each back end, and where its time goes.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use getdecics_cpu::InstructionSet;
use martinet::{Backend, Stage};

use crate::backend::{BackendKind, BackendOptions};
use crate::gpu::{Gpu, multiply_add};
use crate::known::Known;

/// A unit is repeated until the repeats take about this long.
const LEAST_TIME: Duration = Duration::from_millis(400);

/// Time each back end, check its answers, and show where the time goes
#[derive(clap::Args)]
#[command(after_help = "\
With no --backend, times the reference, every instruction set and any usable GPU.
The columns after the rate are shares of the host threads' time.")]
pub struct Args {
    #[command(flatten)]
    backend: BackendOptions,

    /// Host threads
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,

    /// Units to time in place of the built-in ones, each with its result NAME.out beside it
    #[arg(value_name = "UNIT")]
    units: Vec<PathBuf>,
}

/// Runs the command.
pub fn run(args: Args) -> Result<ExitCode> {
    let given = args
        .units
        .iter()
        .map(|path| Known::read(path))
        .collect::<Result<Vec<_>>>()?;
    let (small, large) = (Known::small(), Known::large());
    let threads = args.threads.get();
    let mut out = io::stdout().lock();
    for (options, gpu) in contenders(&args.backend)? {
        let backend = options.untested(gpu.clone(), threads)?;
        let slow = options.backend == BackendKind::Reference || (options.no_sieve && gpu.is_none());
        let units = [&given, if slow { &small } else { &large }][usize::from(given.is_empty())];
        let width = units
            .iter()
            .map(|known| known.name.len())
            .max()
            .unwrap_or(0);
        writeln!(out, "{}, host threads: {threads}", backend.describe())?;
        if let Some(gpu) = &gpu {
            writeln!(
                out,
                "  ceiling: {:.3e} integer multiply-adds a second",
                multiply_add::rate(gpu)?
            )?;
        }
        writeln!(
            out,
            "  {:width$}  a second   ns each  bounds    rows  tables   sieve   exact  fields waiting",
            ""
        )?;
        for known in units {
            writeln!(
                out,
                "  {:width$}{}",
                known.name,
                measure(known, &*backend, threads)?
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The back end that is named, or else every one that can be used.
fn contenders(options: &BackendOptions) -> Result<Vec<(BackendOptions, Option<Gpu>)>> {
    if options.backend != BackendKind::Auto {
        return Ok(vec![(options.clone(), options.gpu()?)]);
    }
    let with = |backend, simd| BackendOptions {
        backend,
        simd,
        ..options.clone()
    };
    let mut all = vec![(with(BackendKind::Reference, None), None)];
    let sets = options
        .simd
        .map_or_else(InstructionSet::available, |set| vec![set]);
    all.extend(
        sets.into_iter()
            .map(|set| (with(BackendKind::Cpu, Some(set)), None)),
    );
    for kind in [BackendKind::Cuda, BackendKind::Opencl] {
        let options = with(kind, None);
        match options.gpu() {
            Ok(gpu) => all.extend(
                gpu.filter(|gpu| gpu.properties().is_gpu)
                    .map(|gpu| (options, Some(gpu))),
            ),
            Err(error) => log::info!("not timed: {error}"),
        }
    }
    Ok(all)
}

/// One line of the table.
fn measure(known: &Known, backend: &dyn Backend, threads: usize) -> Result<String> {
    let time = |repeats| {
        let start = Instant::now();
        known
            .check(backend, threads, repeats)
            .map(|()| start.elapsed())
    };
    // The first runs also let a card find its pace.
    let (mut repeats, mut elapsed) = (1, time(1)?);
    while elapsed < LEAST_TIME {
        repeats = (repeats as f64 * 1.2 * LEAST_TIME.div_duration_f64(elapsed)).ceil() as usize;
        elapsed = time(repeats)?;
    }
    let rate = repeats as f64 * known.report.counts.inspected as f64 / elapsed.as_secs_f64();
    let (outcome, stages) = Stage::measure(|| time(repeats));
    outcome?;
    let total: Duration = stages.iter().map(|&(_, spent)| spent).sum();
    let share =
        |&(_, spent): &(Stage, Duration)| format!("{:7.1}%", 100.0 * spent.div_duration_f64(total));
    Ok(format!(
        "{rate:10.3e}{:10.3}{}",
        1e9 / rate,
        stages.iter().map(share).collect::<String>()
    ))
}
