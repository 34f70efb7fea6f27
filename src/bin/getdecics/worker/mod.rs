//! The BOINC worker, which `getdecics` is with no command: one task, from its start to its end.

mod grant;
mod postpone;
mod slot;
mod supervise;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use boinc_rs::Task;
use getdecics::engine::{CheckpointFile, Job};
use getdecics::method::{Files, Method, kind_of};
use getdecics::os::durable::{self, Destination};
use getdecics::os::{gp, text};
use getdecics::{Error, Monitor, Result, with_method};
use log::info;

use self::supervise::{Ending, Supervisor};
use crate::worker_flags::Args;
use crate::{signals, streams};

const CHECKPOINT: &str = "checkpoint";

/// Returns only with an error: every other ending is one of BOINC's exits.
pub fn run(args: Args) -> Result<u8> {
    if Path::new("in").symlink_metadata().is_err() {
        let problem = "with no command, getdecics is a BOINC worker and reads the file `in`, which \
                       is not in this directory. See `getdecics --help`";
        return Err(Error::BadInput(problem.into()));
    }
    slot::check_writable()?;
    let terminal = streams::copy_of(io::stderr());
    let task = Task::start().map_err(failed)?;
    slot::shorten_log();
    info!("getdecics {}", env!("CARGO_PKG_VERSION"));

    let error = match run_task(&task, args) {
        Ok(Ending::Finished(_)) => {
            signals::limit_exit(0);
            task.finish()
        }
        Ok(Ending::Quit) => task.quit(),
        Ok(Ending::Aborted) => task.abort(),
        Ok(Ending::Interrupted) => {
            signals::obey();
            Error::Stopped
        }
        Err(error) => error,
    };
    // Somebody who started the worker by hand should not have to look for stderr.txt.
    if let (None, Ok(mut terminal)) = (task.init_data(), terminal) {
        let _ = writeln!(terminal, "error: {error}");
    }
    Err(postpone::unless_final(task, error))
}

fn failed(error: impl ToString) -> Error {
    Error::Failed(error.to_string())
}

fn run_task(task: &Task, args: Args) -> Result<Ending> {
    // Volunteers have no PARI/GP, so a version that is to search quintic units brings its own.
    if let Ok(program) = task.resolve("gp").map_err(failed)?.canonicalize() {
        gp::use_program(program);
    }
    let input = task.resolve("in").map_err(failed)?;
    let text = text::read(&input)?;
    with_method!(kind_of(&text), M => search::<M>(M::parse_unit(&input, &text)?, task, args))
}

fn search<M: Method>(unit: M::Unit, task: &Task, args: Args) -> Result<Ending> {
    let out = Destination::new(&task.resolve("out").map_err(failed)?);
    info!("unit: {}", M::describe(&unit));
    let (mut file, start) =
        CheckpointFile::<M>::open(CHECKPOINT.into(), &unit, Box::new(durable::replace))?;
    let job = Arc::new(Job::<M>::new(unit, start.found));
    let ending = if start.finished {
        info!("the unit was already finished");
        Ending::Finished(start.elapsed)
    } else {
        // What an earlier unit left would pass for this one's result.
        out.check().and_then(|()| out.clear())?;
        if file.exists() {
            info!("resuming after {}", job.done().words);
        }
        let threads = grant::threads(task.init_data(), args.nthreads);
        let options = grant::backend(task.init_data(), args.device.options(&args.sieve))?;
        let signals = Monitor::default();
        signals::deferring(&signals, || {
            Supervisor::start(job.clone(), start.elapsed, options, threads, args.batch_cost)?
                .supervise(task, &mut file, args.checkpoint_interval, &signals)
        })?
    };
    // The last checkpoint stays, so that another run in this slot writes the very same result.
    if let Ending::Finished(elapsed) = ending {
        let report = job.report(elapsed);
        out.replace(report.to_string().as_bytes())?;
        info!("finished: {}", M::listing(&report).summary());
    }
    Ok(ending)
}
