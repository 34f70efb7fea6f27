//! Long work goes on in other threads, which never touch the interpreter. The calling thread waits
//! without the GIL, and wakes to pass on the log and the progress, and to let Python see signals.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, thread};

use getdecics::{Monitor, Result, Threads};
use log::{Level, LevelFilter};
use pyo3::prelude::*;

use crate::errors::raised;
use crate::progress::describe;

const PAUSE: Duration = Duration::from_millis(100);

/// [`watched`], with the default threads and the default bar.
pub fn watch<T: Send>(py: Python, work: impl FnOnce(&Monitor) -> Result<T> + Send) -> PyResult<T> {
    watched(py.None().bind(py), Threads::default(), work)
}

/// Shows how far the work is, as the keyword `progress` asks. If that or a signal's handler raises
/// an exception, the work is stopped, and saves what it has before this returns.
pub fn watched<T: Send>(
    progress: &Bound<PyAny>,
    threads: Threads,
    work: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    if log::set_logger(&LOG).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    let (py, latest) = (progress.py(), Arc::new(Mutex::new(None)));
    let display = py.import("getdecics._progress")?.call_method1("Display", (progress,))?;
    let written = Arc::clone(&latest);
    let monitor = &Monitor::new(move |event| *written.lock().expect(UNPOISONED) = describe(event));
    let pass_on = || -> PyResult<()> {
        py.check_signals()?;
        let progress = latest.lock().expect(UNPOISONED).take();
        progress.map(|it| display.call_method1("show", it)).transpose()?;
        LOG.pass_on(py)
    };
    let (sender, mut receiver) = mpsc::channel();
    let outcome = thread::scope(|scope| {
        // A pool of its own, as the threads of a lasting one would be missing in a forked child.
        thread::Builder::new()
            .spawn_scoped(scope, move || drop(sender.send(threads.install(|| work(monitor)))))?;
        let mut exception = None;
        loop {
            let receiver = &mut receiver;
            let outcome = py.detach(move || receiver.recv_timeout(PAUSE));
            if exception.is_none() {
                exception = pass_on().inspect_err(|_| monitor.stop()).err();
            }
            match outcome {
                Ok(outcome) => return exception.map_or(outcome.map_err(raised), Err),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => panic!("the work has panicked"),
            }
        }
    });
    display.call_method0("close").and(outcome)
}

const UNPOISONED: &str = "nothing panics while it holds the lock";

/// The records that Python's logger `getdecics` has yet to get.
struct Log(Mutex<Vec<(Level, String)>>);

static LOG: Log = Log(Mutex::new(Vec::new()));

impl Log {
    fn pass_on(&self, py: Python) -> PyResult<()> {
        let records = mem::take(&mut *self.0.lock().expect(UNPOISONED));
        records.into_iter().try_for_each(|(level, text)| {
            let logger = py.import("logging")?.call_method1("getLogger", ("getdecics",))?;
            let method = match level {
                Level::Error => "error",
                Level::Warn => "warning",
                _ => "info",
            };
            logger.call_method1(method, (text,)).map(drop)
        })
    }
}

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let text = record.args().to_string();
        self.0.lock().expect(UNPOISONED).push((record.level(), text));
    }

    fn flush(&self) {}
}
