//! The thread that watches the search. It writes every result and checkpoint, so the threads that
//! search never wait for the disk.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use log::{error, info};
use martinet::Control;

use super::job::{Job, Loaded};
use super::meter::{Meter, Work};
use super::out_dir::OutDir;
use crate::driver::{Progress, Search};
use crate::failure::BadInput;
use crate::interrupt::Interrupt;

/// The longest wait between looks at the clock and at Ctrl-C. An event ends the wait at once.
const TICK: Duration = Duration::from_millis(100);

pub enum Event {
    Loaded(Result<Loaded>),
    Finished(Arc<Search>, Progress),
}

pub struct Watcher<'a> {
    out_dir: Option<&'a OutDir>,
    checkpoint_interval: Duration,
    running: Vec<Job>,
    meter: Meter,
}

impl<'a> Watcher<'a> {
    pub fn new(units: usize, out_dir: Option<&'a OutDir>, checkpoint_interval: Duration) -> Self {
        Self {
            out_dir,
            checkpoint_interval,
            running: Vec::new(),
            meter: Meter::new(units),
        }
    }

    /// Handles events until the search ends. An interrupt stops it.
    pub fn watch(
        &mut self,
        events: Receiver<Event>,
        control: &Control,
        interrupt: Option<&Interrupt>,
    ) -> Result<()> {
        self.meter.start_clock();
        let mut drawn = Instant::now();
        loop {
            match events.recv_timeout(TICK.min(self.checkpoint_interval)) {
                Ok(event) => self.handle(event)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if interrupt.is_some_and(Interrupt::received) {
                control.stop();
            }
            for job in &mut self.running {
                job.save_if_due(self.checkpoint_interval)?;
            }
            if drawn.elapsed() >= TICK && self.meter.is_shown() {
                self.draw();
                drawn = Instant::now();
            }
        }
    }

    pub fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Loaded(Ok(Loaded::Job(mut job))) => {
                if job.is_resumed() {
                    let (path, done) = (job.path.display(), job.inherited.polynomials);
                    self.meter
                        .aside(|| info!("{path}: resuming after {done} polynomials"));
                }
                job.start_clock();
                self.running.push(*job);
            }
            Event::Loaded(Ok(Loaded::AlreadyFinished)) => self.meter.skipped += 1,
            Event::Loaded(Err(bad)) if bad.is::<BadInput>() && self.out_dir.is_some() => {
                self.meter.aside(|| error!("{bad:#}"));
                self.meter.refused += 1;
            }
            Event::Loaded(Err(error)) => return Err(error),
            Event::Finished(search, progress) => {
                let index = self
                    .running
                    .iter()
                    .position(|job| Arc::ptr_eq(&job.search, &search));
                let job = self
                    .running
                    .remove(index.expect("a unit is loaded before it finishes"));
                self.meter.work = self.meter.work + job.work_at(1.0, progress.counts.inspected);
                self.meter.searched += 1;
                if self.out_dir.is_none() {
                    self.meter.hide();
                }
                job.finish(progress, self.out_dir)?;
            }
        }
        Ok(())
    }

    fn draw(&self) {
        let (mut fractions, mut work) = (0.0, Work::default());
        for job in &self.running {
            let fraction = job.search.fraction_done();
            fractions += fraction;
            work = work + job.work_at(fraction, job.search.inspected());
        }
        self.meter.draw(fractions, work);
    }

    /// Saves the units that were running when the search ended early for this reason.
    pub fn save_after(mut self, reason: &anyhow::Error) -> Result<()> {
        self.meter.hide();
        self.running
            .iter_mut()
            .try_for_each(|job| job.save_after(reason))
    }

    /// Logs the summary and gives the exit status.
    pub fn conclude(self) -> ExitCode {
        self.meter.hide();
        self.meter.log_summary();
        match self.meter.refused {
            0 => ExitCode::SUCCESS,
            _ => ExitCode::from(2),
        }
    }
}
