//! One unit, from its file to its result.

use std::sync::Arc;
use std::time::{Duration, Instant};

use log::{debug, info};
use martinet::Decic;

use super::counts::Amount;
use crate::directory::{Listed, OutDir, UnitFiles, UnitState};
use crate::engine::{Checkpoint, Job};
use crate::error::{Error, Result};
use crate::method::{Method, kind_of};

/// What opening a unit gave.
pub enum Loaded<M: Method> {
    Running(Box<RunningUnit<M>>),
    /// It was already finished. With its cost, and the decics of its result.
    Skipped(f64, Vec<Decic>),
    /// Another process is searching it.
    Claimed(Listed),
    /// It is of another method.
    Other(Listed),
    /// With its cost. The other units can still be searched.
    LeftOut(f64, Error),
}

/// A unit that is being searched.
pub struct RunningUnit<M: Method> {
    pub listed: Listed,
    pub job: Arc<Job<M>>,
    /// `None` if there is no directory of results.
    files: Option<UnitFiles<M>>,
    /// What earlier runs did, and how long they took.
    inherited: Amount,
    earlier: Duration,
    started: Instant,
    /// When its checkpoint was last due.
    saved: Instant,
    /// How far [`Self::new_decics`] has read.
    cursor: usize,
}

impl<M: Method> Loaded<M> {
    pub fn new(listed: Result<Listed>, out_dir: Option<&OutDir>) -> Result<Self> {
        let cost = listed.as_ref().map_or(0.0, |listed| listed.cost);
        match listed.and_then(|listed| Self::load(listed, out_dir)) {
            Err(bad @ Error::BadInput(_)) if out_dir.is_some() => Ok(Self::LeftOut(cost, bad)),
            loaded => loaded,
        }
    }

    fn load(mut listed: Listed, out_dir: Option<&OutDir>) -> Result<Self> {
        let text = listed.take_text()?;
        if kind_of(&text) != M::KIND {
            return Ok(Self::Other(listed.keeping(text)));
        }
        let unit = M::parse_unit(&listed.path, &text)?;
        let state = out_dir.map(|it| it.begin::<M>(&listed.path, &unit)).transpose()?;
        let (files, start) = match state {
            Some(UnitState::Finished(decics)) => return Ok(Self::Skipped(listed.cost, decics)),
            Some(UnitState::Claimed) => return Ok(Self::Claimed(listed.keeping(text))),
            Some(UnitState::Unusable(error)) => return Ok(Self::LeftOut(listed.cost, error)),
            Some(UnitState::Begun(files, start)) => (Some(files), start),
            None => (None, Checkpoint::start()),
        };
        let (job, now) = (Arc::new(Job::new(unit, start.found)), Instant::now());
        let mut inherited = Amount::default();
        if files.as_ref().is_some_and(|files| files.checkpoint.exists()) {
            let done = job.done();
            info!("{}: resuming after {}", listed.path.display(), done.words);
            inherited = Amount { cost: done.share * listed.cost, polynomials: done.polynomials };
        }
        let (earlier, started, saved) = (start.elapsed, now, now);
        let unit =
            RunningUnit { listed, job, files, inherited, earlier, started, saved, cursor: 0 };
        Ok(Self::Running(Box::new(unit)))
    }
}

impl<M: Method> RunningUnit<M> {
    /// Counts time from now, when the search really begins.
    pub fn start_clock(&mut self) {
        self.started = Instant::now();
        self.saved = self.started;
    }

    /// The share of the unit that is done, and the work of this run on it.
    pub fn work(&self, has_ended: bool) -> (f64, Amount) {
        let done = self.job.done();
        let share = if has_ended { 1.0 } else { done.share };
        let cost = share * self.listed.cost - self.inherited.cost;
        (share, Amount { cost, polynomials: done.polynomials - self.inherited.polynomials })
    }

    /// The decics that have come since the last call.
    pub fn new_decics(&mut self) -> Vec<Decic> {
        self.job.decics_since(&mut self.cursor)
    }

    fn checkpoint(&self) -> Checkpoint<M> {
        let elapsed = self.earlier + self.started.elapsed();
        Checkpoint { found: self.job.found(), elapsed, finished: false }
    }

    pub fn save_if_due(&mut self, interval: Duration) -> Result<()> {
        if self.saved.elapsed() >= interval {
            let checkpoint = self.checkpoint();
            self.files.as_mut().map_or(Ok(()), |files| files.checkpoint.save(checkpoint))?;
            self.saved = Instant::now();
        }
        Ok(())
    }

    pub fn save_after(&mut self, reason: &Error) -> Result<()> {
        let checkpoint = self.checkpoint();
        self.files.as_mut().map_or(Ok(()), |files| files.checkpoint.save_after(reason, checkpoint))
    }

    /// Prepares to go on without a card that failed for this reason. Nothing is kept of a unit
    /// that a faulty card had a part in.
    pub fn recover_from(&mut self, reason: &Error) -> Result<()> {
        self.save_after(reason)?;
        let mut found = self.job.found();
        if reason.is_faulty_card() {
            (found, self.inherited, self.cursor) = (M::Found::default(), Amount::default(), 0);
        }
        self.job = Arc::new(Job::new(self.job.unit().clone(), found));
        Ok(())
    }

    /// Writes the result, or gives its text if there is no directory for it. With `index`, the
    /// decics are listed for `status`.
    pub fn finish(self, out_dir: Option<&OutDir>, index: bool) -> Result<Option<String>> {
        let report = self.job.report(self.earlier + self.started.elapsed());
        debug!("{}: {}", self.listed.path.display(), M::listing(&report).summary());
        match out_dir.zip(self.files) {
            Some((out_dir, files)) => {
                out_dir.finish(files, (self.job.unit(), &report), index).map(|()| None)
            }
            None => Ok(Some(report.to_string())),
        }
    }
}
