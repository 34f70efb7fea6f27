//! What the user sees of a run's progress: a bar on a terminal, and a summary at the end.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use log::info;

const BAR_STEPS: u64 = 10_000;

/// Work done by this process. What a checkpoint held is left out, so that rates are true.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub units: f64,
    pub polynomials: u64,
}

impl std::ops::Add for Work {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            units: self.units + other.units,
            polynomials: self.polynomials + other.polynomials,
        }
    }
}

pub struct Meter {
    bar: ProgressBar,
    started: Instant,
    total: usize,
    pub searched: usize,
    pub skipped: usize,
    pub refused: usize,
    /// The work on units that have ended.
    pub work: Work,
}

impl Meter {
    /// A meter for this many units. Its bar draws only if stderr is a terminal.
    pub fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}");
        Self {
            bar: ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid")),
            started: Instant::now(),
            total,
            searched: 0,
            skipped: 0,
            refused: 0,
            work: Work::default(),
        }
    }

    pub fn start_clock(&mut self) {
        self.started = Instant::now();
    }

    pub fn is_shown(&self) -> bool {
        !self.bar.is_hidden()
    }

    /// Runs `write` with the bar off the screen.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    /// Redraws the bar, given how far the running units are in all, and the work on them.
    pub fn draw(&self, running_fraction: f64, running: Work) {
        let ended = self.searched + self.skipped + self.refused;
        let (done, total) = (ended as f64 + running_fraction, self.total as f64);
        let work = self.work + running;
        let seconds = self.started.elapsed().as_secs_f64();
        let left = Duration::try_from_secs_f64((total - done) * seconds / work.units)
            .map_or("unknown time".into(), |left| {
                HumanDuration(left).to_string()
            });
        let units = match self.total {
            1 => String::new(),
            total => format!("{ended}/{total} units, "),
        };
        let millions = work.polynomials as f64 / seconds / 1e6;
        self.bar
            .set_position((done / total * BAR_STEPS as f64) as u64);
        self.bar.set_message(format!(
            "{units}{millions:.1} million polynomials/s, {left} left"
        ));
    }

    pub fn hide(&self) {
        self.bar.finish_and_clear();
    }

    pub fn log_summary(&self) {
        let seconds = self.started.elapsed().as_secs_f64();
        let polynomials = self.work.polynomials;
        let rate = polynomials as f64 / seconds.max(1e-6);
        let plural = if self.searched == 1 { "" } else { "s" };
        let others: String = [
            (self.skipped, "already finished"),
            (self.refused, "refused"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
        info!(
            "searched {} unit{plural}, {polynomials} polynomials in {seconds:.3} s, \
             {rate:.0} polynomials a second{others}",
            self.searched
        );
    }
}
