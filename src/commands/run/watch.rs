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
use super::meter::{Meter, Total, Work};
use super::out_dir::OutDir;
use crate::commands::fields::FieldCounter;
use crate::driver::Search;
use crate::failure::BadInput;
use crate::interrupt::Interrupt;

/// The longest wait between looks at the clock and at Ctrl-C. An event ends the wait at once.
const TICK: Duration = Duration::from_millis(100);

pub enum Event {
    /// A unit of this cost has been opened, or could not be.
    Loaded(f64, Result<Loaded>),
    Finished(Arc<Search>),
}

impl Event {
    /// The search that this event starts, if any.
    pub fn started(&self) -> Option<Arc<Search>> {
        match self {
            Self::Loaded(_, Ok(Loaded::Job(job))) => Some(job.search.clone()),
            _ => None,
        }
    }
}

pub struct Watcher<'a> {
    out_dir: Option<&'a OutDir>,
    checkpoint_interval: Duration,
    running: Vec<Job>,
    meter: Meter,
    fields: Option<&'a mut FieldCounter>,
}

impl<'a> Watcher<'a> {
    pub fn new(
        total: Total,
        out_dir: Option<&'a OutDir>,
        checkpoint_interval: Duration,
        fields: Option<&'a mut FieldCounter>,
    ) -> Self {
        Self {
            out_dir,
            checkpoint_interval,
            running: Vec::new(),
            meter: Meter::new(total),
            fields,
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
            Event::Loaded(_, Ok(Loaded::Job(mut job))) => {
                if let Some(reach) = job.resumed_after {
                    let path = job.unit.path.display();
                    self.meter.aside(|| info!("{path}: resuming after {reach}"));
                }
                job.start_clock();
                self.running.push(*job);
            }
            Event::Loaded(cost, Ok(Loaded::AlreadyFinished(decics))) => {
                self.meter.skipped += 1;
                self.meter.ended_cost += cost;
                if let Some(fields) = &mut self.fields {
                    fields.add(decics);
                }
            }
            Event::Loaded(cost, Err(bad)) if bad.is::<BadInput>() && self.out_dir.is_some() => {
                self.meter.aside(|| error!("{bad:#}"));
                self.meter.refused += 1;
                self.meter.ended_cost += cost;
            }
            Event::Loaded(_, Err(error)) => return Err(error),
            Event::Finished(search) => {
                let index = self
                    .running
                    .iter()
                    .position(|job| Arc::ptr_eq(&job.search, &search));
                let mut job = self
                    .running
                    .remove(index.expect("a unit is loaded before it finishes"));
                self.meter.work = self.meter.work + job.work_at(1.0);
                self.meter.searched += 1;
                self.meter.ended_cost += job.unit.cost;
                if let Some(fields) = &mut self.fields {
                    fields.add(job.new_decics());
                }
                if self.out_dir.is_none() {
                    self.meter.hide();
                }
                job.finish(self.out_dir)?;
            }
        }
        Ok(())
    }

    fn draw(&mut self) {
        let (mut cost, mut work) = (0.0, Work::default());
        for job in &mut self.running {
            let share = job.search.fraction_done();
            cost += share * job.unit.cost;
            work = work + job.work_at(share);
            if let Some(fields) = &mut self.fields {
                fields.add(job.new_decics());
            }
        }
        let fields = self.fields.as_deref().map(FieldCounter::count);
        self.meter.draw(cost, work, fields);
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
