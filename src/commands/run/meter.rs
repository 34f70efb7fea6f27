//! What the user sees of a run's progress: a bar on a terminal, a line now and then elsewhere, and
//! a summary at the end.

use std::ops::{Add, Sub};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use log::info;

use crate::commands::count;
use crate::driver::{Reach, Search};
use crate::kind::Region;

const BAR_STEPS: u64 = 10_000;
/// The time between two lines of progress doubles up to this.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// An amount of searching.
#[derive(Clone, Copy, Default)]
pub struct Work {
    /// In the measure of the units' costs.
    cost: f64,
    /// Inspected in GetDecics units.
    polynomials: u64,
    /// Of native units.
    parts: usize,
    /// An estimate for those parts, which count none.
    candidates: f64,
}

impl Work {
    /// All that is behind a search, which has this cost.
    pub fn of(search: &Search, cost: f64) -> Self {
        let work = Self {
            cost,
            ..Self::default()
        };
        match (search.region(), search.reach()) {
            (_, Reach::GetDecics { inspected, .. }) => Self {
                polynomials: inspected,
                ..work
            },
            (Region::Native(region), Reach::Native { parts }) => Self {
                parts,
                candidates: region.candidates(0..parts),
                ..work
            },
            _ => unreachable!("the progress of a unit is of its kind"),
        }
    }

    /// What `of_getdecics` and `of_native` say about the kinds of unit that were searched.
    fn describe(self, of_getdecics: String, of_native: String) -> String {
        match (self.polynomials > 0, self.parts > 0) {
            (_, false) => of_getdecics,
            (false, true) => of_native,
            (true, true) => format!("{of_getdecics} and {of_native}"),
        }
    }
}

impl Add for Work {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            cost: self.cost + other.cost,
            polynomials: self.polynomials + other.polynomials,
            parts: self.parts + other.parts,
            candidates: self.candidates + other.candidates,
        }
    }
}

impl Sub for Work {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            cost: self.cost - other.cost,
            polynomials: self.polynomials - other.polynomials,
            parts: self.parts - other.parts,
            candidates: self.candidates - other.candidates,
        }
    }
}

/// The size of a run.
#[derive(Clone, Copy)]
pub struct Total {
    pub units: usize,
    /// The sum of their costs.
    pub cost: f64,
    /// Whether the costs are a manifest's microseconds. If not, each is 1.
    pub from_manifest: bool,
}

pub struct Meter {
    bar: ProgressBar,
    started: Instant,
    /// When the last line of progress was written, and the wait for the next.
    line: (Instant, Duration),
    pub total: Total,
    pub searched: usize,
    pub skipped: usize,
    pub refused: usize,
    /// The cost of the units that have ended in any of those ways.
    pub ended_cost: f64,
    /// The work of this process on them. What a checkpoint held is left out, so that rates are true.
    pub work: Work,
}

impl Meter {
    /// A meter whose bar draws only if stderr is a terminal. If not, the first line of progress
    /// comes after `first_line`.
    pub fn new(total: Total, first_line: Duration) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}");
        Self {
            bar: ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid")),
            started: Instant::now(),
            line: (Instant::now(), first_line),
            total,
            searched: 0,
            skipped: 0,
            refused: 0,
            ended_cost: 0.0,
            work: Work::default(),
        }
    }

    pub fn start_clock(&mut self) {
        self.started = Instant::now();
    }

    /// Whether there is anything to [draw](Self::draw) now.
    pub fn is_due(&self) -> bool {
        !self.bar.is_hidden() || self.line.0.elapsed() >= self.line.1
    }

    /// The cost that this process does in a second, given its work on the running units.
    pub fn rate(&self, running: Work) -> f64 {
        (self.work + running).cost / self.started.elapsed().as_secs_f64().max(1e-6)
    }

    /// Runs `write` with the bar off the screen.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    /// Redraws the bar or writes a line, given the cost that is behind the running units, the work of this process
    /// on them, and the number of fields so far if it is known.
    pub fn draw(&mut self, running_cost: f64, running: Work, fields: Option<usize>) {
        let ended = self.searched + self.skipped + self.refused;
        let (done, total) = (self.ended_cost + running_cost, self.total.cost);
        let work = self.work + running;
        let seconds = self.started.elapsed().as_secs_f64();
        let left = Duration::try_from_secs_f64((total - done).max(0.0) * seconds / work.cost)
            .map_or("unknown time".into(), |left| {
                HumanDuration(left).to_string()
            });
        let units = match self.total.units {
            1 => String::new(),
            total => format!("{ended}/{total} units, "),
        };
        let millions = work.polynomials as f64 / seconds / 1e6;
        let rate = work.describe(
            format!("{millions:.1} million polynomials/s"),
            format!("{:.1e} candidates/s", work.candidates / seconds),
        );
        let fields = fields.map_or(String::new(), |n| format!("{}, ", count(n, "field")));
        let (share, message) = (
            done / total.max(1.0),
            format!("{units}{rate}, {fields}{left} left"),
        );
        if self.bar.is_hidden() {
            info!("{:.1}% done, {message}", 100.0 * share);
            self.line = (
                Instant::now(),
                LONGEST_SILENCE.min(self.line.1.saturating_mul(2)),
            );
        } else {
            self.bar.set_position((share * BAR_STEPS as f64) as u64);
            self.bar.set_message(message);
        }
    }

    pub fn hide(&self) {
        self.bar.finish_and_clear();
    }

    pub fn log_summary(&self) {
        let seconds = self.started.elapsed().as_secs_f64();
        let Work {
            polynomials,
            candidates,
            ..
        } = self.work;
        let amount = self.work.describe(
            format!("{polynomials} polynomials"),
            format!("about {candidates:.2e} candidates"),
        );
        let per_second = |amount: f64| amount / seconds.max(1e-6);
        let rate = self.work.describe(
            format!("{:.0} polynomials", per_second(polynomials as f64)),
            format!("{:.2e} candidates", per_second(candidates)),
        );
        let others: String = [
            (self.skipped, "already finished"),
            (self.refused, "refused"),
        ]
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
        let units = count(self.searched, "unit");
        info!("searched {units}, {amount} in {seconds:.3} s, {rate} a second{others}");
    }
}
