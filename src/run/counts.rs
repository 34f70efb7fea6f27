//! Counts of what a run has done.

use std::ops::Add;
use std::time::{Duration, Instant};

use log::info;
use martinet::Decic;

use crate::directory::Total;
use crate::fields::FieldCounter;
use crate::method::Kind;
use crate::monitor::Progress;
use crate::words::count;

/// How the units of a run have ended.
#[derive(Default)]
pub struct Outcome {
    pub(super) searched: usize,
    /// Those that were already finished.
    pub(super) skipped: usize,
    /// The units that were left out as bad input. Each has been logged.
    pub refused: usize,
    /// Likewise those whose result or checkpoint could not be used.
    pub unusable: usize,
    /// The cost of all these.
    pub(super) cost: f64,
    /// The text of the result, if there is no directory for it.
    pub result: Option<String>,
}

/// An amount of searching.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    /// In the measure of the units' costs.
    pub cost: f64,
    pub polynomials: f64,
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, polynomials: self.polynomials + other.polynomials }
    }
}

/// The units that have ended so far, and the searching that they took.
pub struct Counts {
    pub total: Total,
    pub outcome: Outcome,
    /// The work of this process on them, for each method so far. What a checkpoint held is left
    /// out, so that rates are true.
    work: Vec<(&'static Kind, Amount)>,
    started: Instant,
    /// When the last search ended. The closing of its devices does not count.
    pub ended: Option<Instant>,
    pub fields: Option<FieldCounter>,
}

impl Counts {
    pub fn new(total: Total, fields: Option<FieldCounter>) -> Self {
        let (outcome, work, ended) = Default::default();
        Self { total, outcome, work, started: Instant::now(), ended, fields }
    }

    /// Counts work from now on for this method, whose back end has just been opened.
    pub fn begin(&mut self, kind: &'static Kind) {
        if self.work.is_empty() {
            self.started = Instant::now();
        }
        self.ended = None;
        self.work.push((kind, Amount::default()));
    }

    pub fn add_work(&mut self, work: Amount) {
        self.work.last_mut().into_iter().for_each(|(_, own)| *own = *own + work);
    }

    pub fn add_decics(&mut self, decics: impl FnOnce() -> Vec<Decic>) {
        if let Some(fields) = &mut self.fields {
            fields.add(decics());
        }
    }

    fn seconds(&self) -> f64 {
        (self.ended.unwrap_or_else(Instant::now) - self.started).as_secs_f64().max(1e-6)
    }

    /// The cost that this process does in a second, given its work on the running units.
    pub fn rate(&self, running: Amount) -> f64 {
        self.work.iter().fold(running.cost, |sum, (_, work)| sum + work.cost) / self.seconds()
    }

    /// Given the cost that is done of the running units, and the work of this process on them.
    pub fn progress(&self, kind: &Kind, running_cost: f64, running: Amount) -> Progress {
        let Outcome { searched, skipped, refused, unusable, cost, .. } = self.outcome;
        let (done, total) = (cost + running_cost, self.total.cost);
        let seconds_left = (total - done).max(0.0) / self.rate(running);
        let own = self.work.last().map_or(running, |&(_, work)| work + running);
        let (rate, what) = (own.polynomials / self.seconds(), kind.polynomials);
        Progress {
            share: done / total.max(1.0),
            units_done: searched + skipped + refused + unusable,
            units: self.total.units,
            rate: match kind.counts_exactly {
                true => format!("{:.1} million {what}/s", rate / 1e6),
                false => format!("{rate:.1e} {what}/s"),
            },
            fields: self.fields.as_ref().map(FieldCounter::count),
            time_left: Duration::try_from_secs_f64(seconds_left).ok(),
        }
    }

    pub fn log_summary(&self) {
        let spell = |about: &str, seconds: f64| {
            let spell = |(kind, work): &(&Kind, Amount)| match work.polynomials / seconds {
                amount if kind.counts_exactly => format!("{amount:.0} {}", kind.polynomials),
                amount => format!("{about}{amount:.2e} {}", kind.polynomials),
            };
            let all = Vec::from_iter(self.work.iter().map(spell)).join(" and ");
            if all.is_empty() { "0 polynomials".into() } else { all }
        };
        let Outcome { searched, skipped, refused, unusable, .. } = self.outcome;
        let clause = |n, what| if n > 0 { format!("; {n} {what}") } else { String::new() };
        let others = clause(skipped, "already finished") + &clause(refused + unusable, "refused");
        let (units, seconds) = (count(searched, "unit"), self.seconds());
        let (amount, rate) = (spell("about ", 1.0), spell("", seconds));
        info!("searched {units}, {amount} in {seconds:.3} s, {rate} a second{others}");
    }
}
