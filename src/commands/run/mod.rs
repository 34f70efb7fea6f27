//! `getdecics run`: searches units by hand.

mod inputs;
mod job;
mod meter;
mod out_dir;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{iter, thread};

use anyhow::Result;
use log::{info, warn};
use martinet::Control;

use super::fields::FieldCounter;
use crate::backend::{BackendOptions, Opened};
use crate::checkpoint::parse_interval;
use crate::driver::{self, Search, Settings, drive};
use crate::failure::BadInput;
use crate::interrupt::Interrupt;
use crate::kind::Kind;
pub use job::Listed;
pub use meter::Total;
pub use out_dir::OutDir;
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
    options: Options,

    /// Write the result of NAME.dat to DIR/NAME.out, keep checkpoints there, and skip finished units
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Workunit files, or directories of .dat files
    #[arg(required = true, value_name = "UNIT")]
    units: Vec<PathBuf>,
}

/// The flags that say how to search.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    #[command(flatten)]
    backend: BackendOptions,

    /// Host threads [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Time between the checkpoints of a unit, with --out-dir
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_interval)]
    checkpoint_interval: Duration,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    batch_cost: Option<f64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let units = inputs::list(args.units)?;
    let out_dir = args.out_dir.map(OutDir::open).transpose()?;
    if out_dir.is_none() && units.len() > 1 {
        return Err(BadInput("several units need --out-dir DIR for their results".into()).into());
    }
    // The cost of a unit is not known before it is opened.
    let total = Total {
        units: units.len(),
        cost: units.len() as f64,
    };
    let units = units.into_iter().map(|path| Ok(Listed { path, cost: 1.0 }));
    args.options.search(units, total, out_dir.as_ref(), None)
}

impl Options {
    pub fn threads(&self) -> usize {
        let threads = self.threads.or(thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get)
    }

    /// Searches the units that are not finished, opening each when its turn comes, and gives the
    /// exit status. With `fields`, the bar also shows the number of fields so far.
    pub fn search(
        &self,
        units: impl Iterator<Item = Result<Listed>> + Send,
        total: Total,
        out_dir: Option<&OutDir>,
        fields: Option<&mut FieldCounter>,
    ) -> Result<ExitCode> {
        let mut loaded = units.map(|unit| match unit {
            Ok(unit) => Event::Loaded(unit.cost, job::load(unit, out_dir)),
            Err(error) => Event::Loaded(0.0, Err(error)),
        });
        let mut watcher = Watcher::new(total, out_dir, self.checkpoint_interval, fields);

        // Opening a card takes a while, so a bad or finished unit does not wait for it.
        let (first, kind) = loop {
            let Some(event) = loaded.next() else {
                return Ok(watcher.conclude());
            };
            match event.started().map(|search| search.region().kind()) {
                Some(kind) => break (event, kind),
                None => watcher.handle(event)?,
            }
        };
        let opened = self.open(kind)?;
        let backend = opened.get();

        let interrupt = out_dir.map(|_| Interrupt::catch()).transpose()?;
        let control = Control::default();
        let (sender, events) = mpsc::sync_channel(BACKLOG);
        let outcome = thread::scope(|scope| {
            let driver = scope.spawn(|| {
                // Owned here, so that the end of the search, or a panic, closes the channel.
                let sender = sender;
                // A send fails only once the watcher has given up, which ends the search.
                let searches = iter::once(first).chain(loaded).map_while(|event| {
                    control.check().ok()?;
                    let search = event.started();
                    sender.send(event).ok().map(|()| search)
                });
                self.drive_each_kind(searches.flatten(), (kind, backend), &control, |search| {
                    let _ = sender.send(Event::Finished(search));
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
            Ok(()) => {
                let status = watcher.conclude();
                if let Some(interrupt) = interrupt {
                    interrupt.release();
                }
                Ok(status)
            }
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

    fn open(&self, kind: Kind) -> Result<Opened> {
        let opened = self.backend.open_for(kind, self.threads())?;
        info!("back end: {}", opened.get().describe());
        Ok(opened)
    }

    /// Drives each stretch of units of one kind. The back end for the first kind is open, and
    /// that for the other is opened if it is needed.
    fn drive_each_kind(
        &self,
        searches: impl Iterator<Item = Arc<Search>> + Send,
        (first_kind, first): (Kind, driver::Backend),
        control: &Control,
        finished: impl Fn(Arc<Search>) + Sync,
    ) -> Result<()> {
        let settings = Settings {
            threads: self.threads(),
            batch_cost: self.batch_cost,
        };
        let (mut searches, mut other) = (searches.peekable(), None);
        while let Some(kind) = searches.peek().map(|search| search.region().kind()) {
            if kind != first_kind && other.is_none() {
                other = Some(self.open(kind)?);
            }
            let other = other.as_ref().filter(|_| kind != first_kind);
            let stretch = iter::from_fn(|| searches.next_if(|next| next.region().kind() == kind));
            let jobs = stretch.map(|search| (search.clone(), search));
            let backend = other.map_or(first, Opened::get);
            drive(backend, settings, control, jobs, |search, _| {
                finished(search);
                Ok(())
            })?;
        }
        // A stop also cuts the list short.
        Ok(control.check()?)
    }
}
