//! `getdecics run`: searches units by hand.

mod inputs;
mod job;
mod meter;
mod out_dir;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;
use std::{iter, thread};

use anyhow::Result;
use log::{info, warn};
use martinet::Control;

use crate::backend::BackendOptions;
use crate::checkpoint::parse_interval;
use crate::driver::{Settings, drive};
use crate::failure::BadInput;
use crate::interrupt::Interrupt;
use job::Loaded;
use out_dir::OutDir;
use watch::{Event, Watcher};

/// How far the search may run ahead of the writing of results, in events.
const BACKLOG: usize = 256;

/// Search workunits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  getdecics run unit.dat > unit.out
  getdecics run --backend cpu --threads 4 --out-dir results a.dat b.dat
  getdecics run --out-dir results units/

Exit status: 0 done, 2 bad input or usage, 1 any other failure.")]
pub struct Args {
    #[command(flatten)]
    backend: BackendOptions,

    /// Host threads [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Write the result of NAME.dat to DIR/NAME.out, keep checkpoints there, and skip finished units
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Time between the checkpoints of a unit, with --out-dir
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_interval)]
    checkpoint_interval: Duration,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    batch_cost: Option<f64>,

    /// Workunit files, or directories of .dat files
    #[arg(required = true, value_name = "UNIT")]
    units: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let units = inputs::list(args.units)?;
    let out_dir = args.out_dir.map(OutDir::open).transpose()?;
    if out_dir.is_none() && units.len() > 1 {
        return Err(BadInput("several units need --out-dir DIR for their results".into()).into());
    }
    let mut loaded = units.iter().map(|unit| job::load(unit, out_dir.as_ref()));
    let mut watcher = Watcher::new(units.len(), out_dir.as_ref(), args.checkpoint_interval);

    // Opening a card takes a while, so a bad or finished unit does not wait for it.
    let first = loop {
        match loaded.next() {
            Some(Ok(Loaded::Job(job))) => break Loaded::Job(job),
            Some(other) => watcher.handle(Event::Loaded(other))?,
            None => return Ok(watcher.conclude()),
        }
    };
    let threads = args.threads.or(thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get);
    let backend = args.backend.open(threads)?;
    info!("back end: {}", backend.describe());
    let settings = Settings {
        threads,
        batch_cost: args.batch_cost,
    };

    let interrupt = out_dir.as_ref().map(|_| Interrupt::catch()).transpose()?;
    let control = Control::default();
    let (sender, events) = mpsc::sync_channel(BACKLOG);
    let outcome = thread::scope(|scope| {
        let driver = scope.spawn(|| {
            // Owned here, so that the end of the search, or a panic, closes the channel.
            let sender = sender;
            let loaded = iter::once(Ok(first)).chain(loaded);
            // A send fails only once the watcher has given up, which ends the search.
            let searches = loaded.map_while(|loaded| {
                let search = match &loaded {
                    Ok(Loaded::Job(job)) => Some(job.search.clone()),
                    _ => None,
                };
                sender.send(Event::Loaded(loaded)).ok().map(|()| search)
            });
            let jobs = searches.flatten().map(|search| (search.clone(), search));
            drive(&*backend, settings, &control, jobs, |search, progress| {
                let _ = sender.send(Event::Finished(search, progress));
                Ok(())
            })
        });
        let watched = watcher.watch(events, &control, interrupt.as_ref());
        control.stop();
        let driven = driver
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        watched.map(|()| driven)
    });
    match outcome? {
        Ok(()) => Ok(watcher.conclude()),
        Err(reason) => {
            watcher.save_after(&reason)?;
            match interrupt {
                Some(interrupt) if reason.is::<martinet::Stopped>() => {
                    warn!("interrupted; the same command goes on from here");
                    interrupt.obey()
                }
                _ => Err(reason),
            }
        }
    }
}
