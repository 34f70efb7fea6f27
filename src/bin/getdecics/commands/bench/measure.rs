//! Chooses the back ends to time, and times one on a unit.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use getdecics::engine::{Job, run_jobs};
use getdecics::gpu::Gpu;
use getdecics::method::getdecics::GetDecics;
use getdecics::method::{BackendOptions, Files, KnownUnit, Searching, kind_of};
use getdecics::os::text;
use getdecics::{BackendKind, Error, InstructionSet, Result};
use martinet::{Control, Stage};

/// A unit is repeated until the repeats take about this long.
const LEAST_TIME: Duration = Duration::from_millis(400);

/// The back end that is named, or else every one that can be used, or only the fast ones.
pub fn backends_to_time(
    options: &BackendOptions,
    only_fast: bool,
) -> Result<Vec<(BackendOptions, Option<Gpu>)>> {
    if options.backend != BackendKind::Auto {
        return Ok(vec![(options.clone(), options.open_gpu()?)]);
    }
    let with = |backend, simd| BackendOptions { backend, simd, ..options.clone() };
    let mut all = vec![(with(BackendKind::Reference, None), None)];
    let sets = options.simd.map_or_else(InstructionSet::available, |set| vec![set]);
    all.extend(sets.into_iter().map(|set| (with(BackendKind::Cpu, Some(set)), None)));
    if only_fast {
        all.drain(..all.len() - 1);
    }
    for kind in [BackendKind::Cuda, BackendKind::Opencl] {
        let options = with(kind, None);
        match options.open_gpu() {
            Ok(Some(gpu)) if gpu.properties().is_gpu => all.push((options, Some(gpu))),
            Ok(_) => {}
            Err(error) => log::info!("not timed: {error}"),
        }
    }
    Ok(all)
}

/// The GetDecics unit `NAME.dat`, with the result `NAME.out` beside it.
pub fn read(path: &Path) -> Result<KnownUnit<GetDecics>> {
    let (unit, result) = (text::read(path)?, text::read(&path.with_extension("out"))?);
    if [&unit, &result].iter().any(|text| kind_of(text) != GetDecics::KIND) {
        let cause = "expected a GetDecics unit with its result, not a native one";
        return Err(Error::BadInput(format!("{}: {cause}", path.display())));
    }
    KnownUnit::new(path, &unit, &result)
}

/// The polynomials a second, and the shares of the stages.
pub fn measure(
    known: &KnownUnit<GetDecics>,
    backend: &<GetDecics as Searching>::Backend,
    threads: usize,
) -> Result<(f64, String)> {
    let time = |repeats| {
        // Each job prepares its unit anew, as a real one does.
        let jobs =
            (0..repeats).map(|_| Arc::new(Job::<GetDecics>::new(known.unit(), Default::default())));
        let (start, confirm) =
            (Instant::now(), |job: Arc<Job<_>>| known.confirm(&job.report(Duration::ZERO)));
        run_jobs((backend, threads), None, &Control::default(), jobs, confirm)
            .map(|()| start.elapsed())
    };
    // The first runs also let a card find the size of its passes.
    let (mut repeats, mut elapsed) = (1, time(1)?);
    while elapsed < LEAST_TIME {
        repeats = (repeats as f64 * 1.2 * LEAST_TIME.div_duration_f64(elapsed)).ceil() as usize;
        elapsed = time(repeats)?;
    }
    let rate = repeats as f64 * known.report.counts.inspected as f64 / elapsed.as_secs_f64();
    Ok((rate, with_shares(|| time(repeats))?.1))
}

/// Does some work, and gives the share of each stage in the time of the host's threads, as columns.
pub fn with_shares<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, String)> {
    let (outcome, stages) = Stage::measure(work);
    let total: Duration = stages.iter().map(|&(_, spent)| spent).sum();
    let shares = stages.iter().map(|(_, spent)| 100.0 * spent.div_duration_f64(total));
    Ok((outcome?, shares.map(|share| format!("{share:7.1}%")).collect()))
}
