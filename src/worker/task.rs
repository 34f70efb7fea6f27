//! One BOINC task, from its start to one of its endings.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use boinc_rs::{STDERR_FILE, Task};
use log::info;

use super::args::Args;
use super::grant;
use super::postpone::{self, Postponement};
use super::slot::{ResultFile, check_writable, shorten_log};
use super::supervise::{Ending, Supervisor};
use crate::checkpoint::CheckpointFile;
use crate::dispatch::{Search, Settings};
use crate::failure::BadInput;
use crate::gpu::limit_exit;
use crate::input::read_region;
use crate::kind::Region;

const CHECKPOINT: &str = "checkpoint";

/// Returns only with an error: every other ending is one of BOINC's exits.
pub fn run(args: Args) -> Result<ExitCode> {
    if Path::new("in").symlink_metadata().is_err() {
        let problem = "with no command, getdecics is a BOINC worker and reads the file `in`, which \
                       is not in this directory. See `getdecics --help`";
        return Err(BadInput(problem.into()).into());
    }
    check_writable()?;
    let terminal = crate::system::copy_of_stderr();
    let task = Task::start()?;
    shorten_log(STDERR_FILE.as_ref());
    info!("getdecics {}", env!("CARGO_PKG_VERSION"));

    let error = match run_task(&task, args) {
        Ok(Ending::Finished(_)) => {
            limit_exit(0);
            task.finish()
        }
        Ok(Ending::Quit) => task.quit(),
        Ok(Ending::Aborted) => task.abort(),
        Ok(Ending::Interrupted(interrupt)) => interrupt.obey(),
        Err(error) => error,
    };
    // Somebody who started the worker by hand should not have to look for stderr.txt.
    if let (None, Ok(mut terminal)) = (task.init_data(), terminal) {
        let _ = writeln!(terminal, "error: {error:#}");
    }
    let (error, postponement) = postpone::consider(error, task.init_data().is_some());
    if let Some(Postponement { delay, reason }) = postponement {
        limit_exit(0);
        let failure = task.exit_temporarily(delay, &reason);
        return Err(error.context(failure));
    }
    Err(error)
}

fn run_task(task: &Task, args: Args) -> Result<Ending> {
    let out = ResultFile::new(task.resolve("out")?);
    let region = read_region(&task.resolve("in")?)?;
    info!("unit: {}", summary(&region));

    let (mut file, start) = CheckpointFile::open(CHECKPOINT.into(), &region, None)?;
    let search = Search::resume(region, start.progress);
    let ending = if start.finished {
        info!("the unit was already finished");
        Ending::Finished(search.report(start.elapsed))
    } else {
        out.clear()?;
        if file.exists() {
            info!("resuming after {}", search.reach());
        }
        let settings = Settings {
            threads: grant::threads(task.init_data(), args.nthreads),
            batch_cost: args.batch_cost,
        };
        let options = grant::backend(task.init_data(), args.backend)?;
        Supervisor::start(search, start.elapsed, options, settings)?.supervise(
            task,
            &mut file,
            args.checkpoint_interval,
        )?
    };
    // The last checkpoint stays, so that another run in this slot writes the very same result.
    if let Ending::Finished(report) = &ending {
        out.write(report)?;
        info!("finished: {}", report.summary());
    }
    Ok(ending)
}

fn summary(region: &Region) -> String {
    match region {
        Region::GetDecics(region) => {
            let unit = region.unit();
            format!(
                "base field of discriminant {}, primes {:?}, D = {}, modulus of norm {}, \
                 vectors: {}",
                unit.field.discriminant(),
                unit.primes,
                unit.discriminant_norm,
                unit.modulus.norm(),
                unit.vectors.len()
            )
        }
        Region::Native(region) => format!(
            "native, base field of discriminant {}, primes {:?}, parts: {}",
            region.unit().field.discriminant(),
            region.unit().primes,
            region.part_count()
        ),
    }
}
