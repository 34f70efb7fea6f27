//! Runs the search on other threads, while this one answers the client and saves checkpoints.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{iter, thread};

use boinc_rs::{Request, Task};
use getdecics::engine::{Checkpoint, CheckpointFile, Job, run_jobs};
use getdecics::gpu::{TimeLimit, Watchdog, spawn_for_driver};
use getdecics::method::{self, BackendOptions, Method};
use getdecics::{Error, Monitor, Result};
use log::info;
use martinet::{Control, Device};

/// The time between looks at the client's requests, which the library reads every 100 ms.
const POLL: Duration = Duration::from_millis(50);
/// How long a stopped search gets to release its card. One that is still compiling kernels, or
/// stuck in a driver, is left to the end of the process.
const TIME_TO_STOP: Duration = Duration::from_millis(250);

/// How the search ended, if not by an error.
pub enum Ending {
    /// With the time that it took.
    Finished(Duration),
    Quit,
    Aborted,
    Interrupted,
}

/// A search under way.
pub struct Supervisor<M: Method> {
    job: Arc<Job<M>>,
    control: Arc<Control>,
    watchdog: Watchdog,
    outcome: Receiver<Result<()>>,
    /// Time not spent suspended, summed over restarts.
    elapsed: Duration,
}

impl<M: Method> Supervisor<M> {
    /// Opens the back end and starts to search, both on another thread: requests must be answered
    /// while a driver compiles kernels.
    pub fn start(
        job: Arc<Job<M>>,
        elapsed: Duration,
        options: BackendOptions,
        threads: usize,
        batch_cost: Option<f64>,
    ) -> Result<Self> {
        let (control, watchdog) = (Arc::<Control>::default(), options.card.watchdog.clone());
        let (jobs, its_control) = (iter::once(job.clone()), control.clone());
        let search = move || {
            let backend = method::open::<M>(&options, threads)?;
            info!("back end: {}; host threads: {threads}", backend.describe());
            let outcome =
                run_jobs((&*backend, threads), batch_cost, &its_control, jobs, |_| Ok(()));
            options.card.watchdog.close(|| TimeLimit::Closing, backend);
            outcome
        };
        let (sender, outcome) = mpsc::channel();
        spawn_for_driver(move || sender.send(search()))?;
        Ok(Self { job, control, watchdog, outcome, elapsed })
    }

    /// Answers the client until the search ends, and leaves its last state in the file. With no
    /// `interval`, checkpoints follow the client's period.
    pub fn supervise(
        mut self,
        task: &Task,
        file: &mut CheckpointFile<M>,
        interval: Option<Duration>,
        signals: &Monitor,
    ) -> Result<Ending> {
        let mut last_saved = Instant::now();
        let ending = loop {
            let polled = Instant::now();
            let request = task.request();
            match request {
                _ if signals.is_stopped() => break Ending::Interrupted,
                Request::Run | Request::Suspend => self.relay(request),
                Request::Quit => break Ending::Quit,
                Request::ClientLost => {
                    info!("the client is gone");
                    break Ending::Quit;
                }
                Request::Abort => {
                    self.stop();
                    return Ok(Ending::Aborted);
                }
            }
            task.report_progress(self.job.done().share);
            if interval.map_or_else(|| task.checkpoint_is_due(), |i| last_saved.elapsed() >= i) {
                self.save_while_listening(task, file)?;
                task.checkpoint_completed();
                last_saved = Instant::now();
            }
            let outcome = self.outcome.recv_timeout(interval.unwrap_or(POLL).min(POLL));
            if request == Request::Run {
                self.elapsed += polled.elapsed();
            }
            match outcome {
                Err(RecvTimeoutError::Timeout) if request == Request::Run => {
                    if let Err(hang) = self.watchdog.check(TimeLimit::Working) {
                        return self.fail(hang.into(), file);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Failed("the search ended in a panic".into()));
                }
                Ok(Err(error)) => return self.fail(error, file),
                Ok(Ok(())) => {
                    file.save(Checkpoint { finished: true, ..self.checkpoint() })?;
                    return Ok(Ending::Finished(self.elapsed));
                }
            }
        };
        if let Some(error) = self.stop() {
            return self.fail(error, file);
        }
        file.save(self.checkpoint())?;
        info!("stopped after {}", self.job.done().words);
        Ok(ending)
    }

    /// Lets the search run only if the client wants it to.
    fn relay(&self, request: Request) {
        match request {
            Request::Run => self.control.resume(),
            _ => self.control.suspend(),
        }
    }

    /// A busy disk can take seconds to sync, and the search must not ignore the client so long.
    fn save_while_listening(&self, task: &Task, file: &mut CheckpointFile<M>) -> Result<()> {
        let checkpoint = self.checkpoint();
        thread::scope(|scope| {
            let (sender, saved) = mpsc::channel();
            scope.spawn(move || sender.send(file.save(checkpoint)));
            loop {
                match saved.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) => self.relay(task.request()),
                    outcome => return outcome.expect("the thread has not panicked"),
                }
            }
        })
    }

    fn checkpoint(&self) -> Checkpoint<M> {
        Checkpoint { found: self.job.found(), elapsed: self.elapsed, finished: false }
    }

    /// Stops the search. Gives its error, if it had failed meanwhile.
    fn stop(&self) -> Option<Error> {
        self.control.stop();
        let error = match self.outcome.recv_timeout(TIME_TO_STOP) {
            Ok(outcome) => outcome.err(),
            Err(RecvTimeoutError::Timeout) => self.watchdog.fault().map(Into::into),
            Err(RecvTimeoutError::Disconnected) => None,
        };
        error.filter(|error| !matches!(error, Error::Stopped))
    }

    fn fail(&self, error: Error, file: &mut CheckpointFile<M>) -> Result<Ending> {
        file.save_after(&error, self.checkpoint())?;
        Err(error)
    }
}

impl<M: Method> Drop for Supervisor<M> {
    /// After an error here, the search must not be inside a driver while the process exits.
    fn drop(&mut self) {
        self.stop();
    }
}
