//! One unit, from its file to its result.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use log::debug;

use super::meter::Work;
use super::out_dir::{OutDir, UnitFiles};
use crate::checkpoint::{Checkpoint, Fingerprint};
use crate::driver::{Progress, Search};
use crate::input::read_region;

pub enum Loaded {
    Job(Box<Job>),
    AlreadyFinished,
}

/// A unit that is being searched.
pub struct Job {
    pub path: PathBuf,
    pub search: Arc<Search>,
    /// `None` if the result goes to stdout.
    files: Option<UnitFiles>,
    /// What earlier runs did, and how long they took.
    pub inherited: Work,
    inherited_time: Duration,
    started: Instant,
    last_saved: Instant,
}

pub fn load(path: &Path, out_dir: Option<&OutDir>) -> Result<Loaded> {
    let region = read_region(path)?;
    let (files, start) = match out_dir {
        None => (None, Checkpoint::default()),
        Some(out_dir) => match out_dir.begin(path, Fingerprint::of(region.unit()))? {
            Some((files, start)) => (Some(files), start),
            None => return Ok(Loaded::AlreadyFinished),
        },
    };
    let polynomials = start.progress.counts.inspected;
    let search = Arc::new(Search::new(region, start.progress));
    let resumed = files
        .as_ref()
        .is_some_and(|files| files.checkpoint.exists());
    let units = if resumed { search.fraction_done() } else { 0.0 };
    let now = Instant::now();
    Ok(Loaded::Job(Box::new(Job {
        path: path.into(),
        search,
        files,
        inherited: Work { units, polynomials },
        inherited_time: start.elapsed,
        started: now,
        last_saved: now,
    })))
}

impl Job {
    /// Counts time from now, when the search really begins.
    pub fn start_clock(&mut self) {
        self.started = Instant::now();
        self.last_saved = self.started;
    }

    pub fn is_resumed(&self) -> bool {
        self.files.as_ref().is_some_and(|f| f.checkpoint.exists())
    }

    /// The work of this run, once the unit has come so far.
    pub fn work_at(&self, fraction: f64, inspected: u64) -> Work {
        Work {
            units: fraction - self.inherited.units,
            polynomials: inspected - self.inherited.polynomials,
        }
    }

    fn elapsed(&self) -> Duration {
        self.inherited_time + self.started.elapsed()
    }

    pub fn save_if_due(&mut self, interval: Duration) -> Result<()> {
        let elapsed = self.elapsed();
        if let Some(files) = &mut self.files
            && self.last_saved.elapsed() >= interval
        {
            files
                .checkpoint
                .save(&Checkpoint::of(&self.search, elapsed))?;
            self.last_saved = Instant::now();
        }
        Ok(())
    }

    pub fn save_after(&mut self, reason: &anyhow::Error) -> Result<()> {
        let checkpoint = Checkpoint::of(&self.search, self.elapsed());
        match &mut self.files {
            Some(files) => files.checkpoint.save_after(reason, &checkpoint),
            None => Ok(()),
        }
    }

    pub fn finish(self, progress: Progress, out_dir: Option<&OutDir>) -> Result<()> {
        let report = Checkpoint::last(progress, self.elapsed()).into_report();
        debug!("{}: {:?}", self.path.display(), report.counts);
        match out_dir.zip(self.files) {
            Some((out_dir, files)) => out_dir.finish(files, &report),
            None => io::stdout()
                .write_all(report.to_string().as_bytes())
                .context("cannot write the result to stdout"),
        }
    }
}
