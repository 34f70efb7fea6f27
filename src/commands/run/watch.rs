//! The thread that watches the search. It writes every result and checkpoint, so the threads that
//! search never wait for the disk.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use log::{error, info};

use super::job::{self, Job, Listed, Loaded};
use super::meter::{Meter, Total, Work};
use super::out_dir::{BadFiles, OutDir};
use super::{Options, inputs};
use crate::commands::fields::FieldCounter;
use crate::driver::Search;
use crate::failure::BadInput;
use crate::interrupt::Interrupt;
use crate::kind::Kind;
use crate::sharing::Activity;

/// The longest wait between looks at the clock and at Ctrl-C. An event ends the wait at once.
pub const TICK: Duration = Duration::from_millis(100);
/// The time between reports to `status`.
const REPORT_INTERVAL: Duration = Duration::from_secs(1);

pub enum Event {
    /// A unit of this cost has been opened, or could not be.
    Loaded(f64, Result<Loaded>),
    Finished(Arc<Search>),
}

impl Event {
    /// Opens a unit.
    pub fn load(unit: Result<Listed>, out_dir: Option<&OutDir>) -> Self {
        match unit {
            Ok(unit) => Self::Loaded(unit.cost, job::load(unit, out_dir)),
            Err(error) => Self::Loaded(0.0, Err(error)),
        }
    }

    /// The search that this event starts, if any.
    pub fn started(&self) -> Option<Arc<Search>> {
        match self {
            Self::Loaded(_, Ok(Loaded::Job(job))) => Some(job.search.clone()),
            _ => None,
        }
    }
}

pub struct Watcher<'a> {
    options: &'a Options,
    out_dir: Option<&'a OutDir>,
    running: Vec<Job>,
    /// The units that other processes were searching when their turn came.
    pub claimed: Vec<Listed>,
    pub meter: Meter,
    fields: Option<&'a mut FieldCounter>,
    drawn: Instant,
    next_report: Instant,
    /// Whether a unit was refused for another reason than bad input.
    failed: bool,
}

impl<'a> Watcher<'a> {
    pub fn new(
        options: &'a Options,
        total: Total,
        out_dir: Option<&'a OutDir>,
        fields: Option<&'a mut FieldCounter>,
    ) -> Self {
        Self {
            options,
            out_dir,
            running: Vec::new(),
            claimed: Vec::new(),
            meter: Meter::new(total, options.first_progress_line),
            fields,
            drawn: Instant::now(),
            next_report: Instant::now(),
            failed: false,
        }
    }

    /// Counts time from now, when the back end is open.
    pub fn start_clocks(&mut self) {
        self.meter.start_clock();
        self.running.iter_mut().for_each(Job::start_clock);
    }

    /// The kind of the first unit that is open.
    pub fn next_kind(&self) -> Option<Kind> {
        Some(self.running.first()?.search.region().kind())
    }

    /// The units of one kind that are open.
    pub fn jobs(&mut self, kind: Kind) -> impl Iterator<Item = &mut Job> {
        (self.running.iter_mut()).filter(move |job| job.search.region().kind() == kind)
    }

    /// Handles events until the search ends. An interrupt stops it.
    pub fn watch(
        &mut self,
        events: Receiver<Event>,
        stop: impl Fn(),
        interrupt: Option<&Interrupt>,
    ) -> Result<()> {
        let interval = self.options.checkpoint_interval;
        loop {
            match events.recv_timeout(TICK.min(interval)) {
                Ok(event) => self.handle(event)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if interrupt.is_some_and(Interrupt::received) {
                stop();
            }
            for job in &mut self.running {
                job.save_if_due(interval)?;
            }
            self.show_progress();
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
            Event::Loaded(_, Ok(Loaded::Claimed(unit))) => self.claimed.push(unit),
            Event::Loaded(cost, Err(bad))
                if self.out_dir.is_some() && (bad.is::<BadInput>() || bad.is::<BadFiles>()) =>
            {
                self.failed |= bad.is::<BadFiles>();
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
                job.finish(self.out_dir, self.meter.total.from_manifest)?;
            }
        }
        Ok(())
    }

    /// Tells the user and `status` how far the run has come, if it is time to.
    pub fn show_progress(&mut self) {
        let draws = self.drawn.elapsed() >= TICK && self.meter.is_due();
        let reports = self.meter.total.from_manifest && Instant::now() >= self.next_report;
        if !draws && !reports {
            return;
        }
        let (mut cost, mut work, mut activity) = (0.0, Work::default(), Activity::default());
        for job in &mut self.running {
            let share = job.search.fraction_done();
            cost += share * job.unit.cost;
            work = work + job.work_at(share);
            let name = inputs::name(&job.unit.path).to_string_lossy();
            activity.units.insert(name.into(), share);
            if let Some(fields) = &mut self.fields {
                fields.add(job.new_decics());
            }
        }
        if draws {
            let fields = self.fields.as_deref().map(FieldCounter::count);
            self.meter.draw(cost, work, fields);
            self.drawn = Instant::now();
        }
        if let Some(out_dir) = self.out_dir.filter(|_| reports) {
            out_dir.presence().report(Activity {
                shard: self.options.shard.map(|shard| shard.to_string()),
                cores: self.meter.rate(work) / 1e6,
                ..activity
            });
            self.next_report = Instant::now() + REPORT_INTERVAL;
        }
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
            _ if self.failed => ExitCode::FAILURE,
            _ => ExitCode::from(2),
        }
    }
}
