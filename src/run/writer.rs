//! The thread that writes every result and checkpoint, and reports the progress. The threads that
//! search send it messages, and so never wait for the disk.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::Run;
use super::counts::{Amount, Counts};
use super::unit::{Loaded, RunningUnit};
use crate::directory::sharing::Activity;
use crate::directory::{Listed, OutDir, inputs};
use crate::engine::Job;
use crate::error::{DeviceErrorKind, Error, Result};
use crate::method::Method;
use crate::monitor::Event;

/// The longest wait between looks at the clock and at the monitor. A message ends the wait at once.
pub const TICK: Duration = Duration::from_millis(100);

pub enum Message<M: Method> {
    Loaded(Result<Loaded<M>>),
    Finished(Arc<Job<M>>),
}

pub struct Writer<'a, M: Method> {
    pub run: &'a Run,
    pub out_dir: Option<&'a OutDir>,
    pub counts: &'a mut Counts,
    pub running: Vec<RunningUnit<M>>,
    /// The units that other processes were searching when their turn came.
    pub claimed: Vec<Listed>,
    /// The units of other methods.
    pub others: Vec<Listed>,
    /// The units that this process has finished.
    finished: Vec<Listed>,
    next_report: Instant,
}

impl<'a, M: Method> Writer<'a, M> {
    pub fn new(run: &'a Run, out_dir: Option<&'a OutDir>, counts: &'a mut Counts) -> Self {
        let (running, claimed, others, finished) = Default::default();
        let next_report = Instant::now();
        Self { run, out_dir, counts, running, claimed, others, finished, next_report }
    }

    /// Handles messages until the search ends. Calls `stop` if the monitor says so.
    pub fn handle_all(&mut self, messages: Receiver<Message<M>>, stop: impl Fn()) -> Result<()> {
        let interval = self.run.checkpoint_interval;
        loop {
            match messages.recv_timeout(TICK.min(interval)) {
                Ok(Message::Loaded(loaded)) => self.add(loaded?),
                Ok(Message::Finished(job)) => self.finish(&job)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if self.run.monitor.is_stopped() {
                stop();
            }
            self.running.iter_mut().try_for_each(|unit| unit.save_if_due(interval))?;
            self.report_progress();
        }
    }

    pub fn add(&mut self, loaded: Loaded<M>) {
        let counts = &mut *self.counts;
        match loaded {
            Loaded::Running(unit) => self.running.push(*unit),
            Loaded::Claimed(unit) => self.claimed.push(unit),
            Loaded::Other(unit) => self.others.push(unit),
            Loaded::Skipped(cost, decics) => {
                counts.outcome.skipped += 1;
                counts.outcome.cost += cost;
                counts.add_decics(|| decics);
            }
            Loaded::LeftOut(cost, error) => {
                log::error!("{error}");
                match error {
                    Error::BadInput(_) => counts.outcome.refused += 1,
                    _ => counts.outcome.unusable += 1,
                }
                counts.outcome.cost += cost;
            }
        }
    }

    fn finish(&mut self, job: &Arc<Job<M>>) -> Result<()> {
        let index = self.running.iter().position(|unit| Arc::ptr_eq(&unit.job, job));
        let mut unit = self.running.remove(index.expect("a unit is loaded before it finishes"));
        self.counts.add_work(unit.work(true).1);
        self.counts.outcome.searched += 1;
        self.counts.outcome.cost += unit.listed.cost;
        self.counts.add_decics(|| unit.new_decics());
        self.finished.push(unit.listed.clone());
        self.counts.outcome.result = unit.finish(self.out_dir, self.counts.total.from_manifest)?;
        // Each thread's heap would otherwise stay at the size of its richest batch.
        crate::os::release_free_heap();
        Ok(())
    }

    /// If a card has given a wrong answer, sets aside every result that it may have had a part in.
    /// Their units are to be searched again, as if another process had given them up.
    pub fn distrust_results(&mut self, reason: &Error) -> Result<()> {
        let is_wrong = reason.device_kind() == Some(DeviceErrorKind::Wrong);
        let Some(out_dir) = self.out_dir.filter(|_| is_wrong) else { return Ok(()) };
        for unit in self.finished.drain(..) {
            let why =
                format!("{}: its result may be the work of a faulty card", unit.path.display());
            out_dir.set_aside_result(&unit.path, &why)?;
            self.counts.outcome.searched -= 1;
            self.counts.outcome.cost -= unit.cost;
            self.claimed.push(unit);
        }
        Ok(())
    }

    /// Tells the monitor and `status` how far the run has come, if it is time to.
    pub fn report_progress(&mut self) {
        if Instant::now() < self.next_report {
            return;
        }
        let (mut cost, mut work, mut activity) = (0.0, Amount::default(), Activity::default());
        for unit in &mut self.running {
            let (share, own) = unit.work(false);
            (cost, work) = (cost + share * unit.listed.cost, work + own);
            activity.units.insert(inputs::name(&unit.listed.path).to_string_lossy().into(), share);
            self.counts.add_decics(|| unit.new_decics());
        }
        self.run.monitor.report(&Event::Searching(self.counts.progress(M::KIND, cost, work)));
        if let Some(out_dir) = self.out_dir.filter(|_| self.counts.total.from_manifest) {
            let shard = self.run.shard.map(|shard| shard.to_string());
            out_dir.report(Activity { shard, cores: self.counts.rate(work) / 1e6, ..activity });
        }
        self.next_report = Instant::now() + TICK;
    }
}
