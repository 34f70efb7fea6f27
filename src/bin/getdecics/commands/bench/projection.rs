//! The time of a whole native search, projected from a random sample of short units.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use getdecics::engine::{Job, run_jobs};
use getdecics::method::native::Native;
use getdecics::method::{Searching, search_whole};
use getdecics::{Error, InstructionSet, Result, Scope, Subfield, words};
use getdecics_cpu::native::Sieve;
use martinet::native::Estimate;
use martinet::native::v2::{Plan, Report, Unit};
use martinet::{Control, Device};
use rayon::prelude::*;

use super::measure::with_shares;

type Backend = <Native as Searching>::Backend;

/// The units are timed in so many groups, whose spread gives the standard error.
const GROUPS: usize = 4;

/// The estimated seconds of one core in the shortest unit.
const SHORTEST: f64 = 0.5;

/// The most units in a trial, and in a group. Each has its slice prepared beforehand, and held in memory.
const MOST_UNITS: [f64; 2] = [8.0, 32.0];

/// The plans over the base fields, and their figures together.
pub struct Plans(Vec<Plan>, Estimate);

pub struct Projection {
    pub seconds: f64,
    /// That time and how it was found.
    pub words: String,
    /// Those of the stages, as columns.
    pub shares: String,
}

impl Plans {
    pub fn new(scope: &Scope) -> Result<Self> {
        if scope.subfield() != Subfield::Quadratic {
            let cause = "only a search for a quadratic subfield can be projected";
            return Err(Error::BadInput(cause.into()));
        }
        let plans =
            scope.base_fields().iter().filter_map(|it| Native::whole_plan(scope, it).transpose());
        let plans: Vec<_> = plans.collect::<Result<_, _>>().map_err(Error::BadInput)?;
        let whole: Estimate = plans.iter().map(Plan::estimate).sum();
        let empty = || Error::Failed("the search is empty, so there is nothing to time".into());
        (whole.seconds > 0.0).then_some(Self(plans, whole)).ok_or_else(empty)
    }

    /// Units of about this cost in all, spread evenly over the search from a random start, and their
    /// cost.
    fn draw(&mut self, cost: f64, most: f64) -> (Vec<Unit>, f64) {
        // A card needs units of many batches, and a sample needs many units.
        let count =
            (cost / SHORTEST).min(3.0 * libm::cbrt(cost / SHORTEST)).clamp(1.0, most).floor();
        self.0 = self.0.drain(..).map(|plan| plan.with_units_of(cost / count)).collect();
        let (step, mut units, mut cost) = (self.1.seconds / count, Vec::new(), 0.0);
        let mut place = rand::random::<f64>() * step;
        for plan in &self.0 {
            let Estimate { seconds, units: own, .. } = plan.estimate();
            while place < seconds {
                units.push((plan, (place / seconds * own).min(own - 1.0) as u64));
                (place, cost) = (place + step, cost + seconds / own);
            }
            place -= seconds;
        }
        (units.into_par_iter().map(|(plan, number)| plan.unit(number)).collect(), cost)
    }

    /// Times more and longer units until they take about `time`, and checks some of their parts.
    pub fn project(
        &mut self,
        backend: &Backend,
        threads: usize,
        time: Duration,
    ) -> Result<Projection> {
        let Estimate { seconds: whole, candidates, .. } = self.1;
        let (mut cost, mut spent) = (SHORTEST / 4.0, Duration::ZERO);
        // These trials also let a card find the size of its passes.
        while spent.is_zero() || cost < whole && spent < time / 8 {
            cost *= 4.0;
            spent = search(self.draw(cost, MOST_UNITS[0]).0, backend, threads)?.0;
        }
        let cost = (cost * time.div_duration_f64(spent) / GROUPS as f64).min(whole);
        let (groups, costs): (Vec<_>, Vec<_>) =
            (0..GROUPS).map(|_| self.draw(cost, MOST_UNITS[1])).unzip();
        let (timed, shares) = with_shares(|| -> Result<Vec<_>> {
            groups.into_iter().map(|units| search(units, backend, threads)).collect()
        })?;
        let (times, reports): (Vec<_>, Vec<_>) = timed.into_iter().unzip();
        let (reports, cost) = (reports.concat(), costs.iter().sum::<f64>());
        let seconds = times.iter().sum::<Duration>().as_secs_f64() * whole / cost;
        let errors =
            times.iter().zip(costs).map(|(time, own)| time.as_secs_f64() * whole / own - seconds);
        let variance = errors.map(|it| it * it).sum::<f64>() / (GROUPS * (GROUPS - 1)) as f64;
        let (error, share) = (100.0 * variance.sqrt() / seconds, 100.0 * (cost / whole));
        let (spelt, rate, units) = (words::time(seconds), candidates / seconds, reports.len());
        let checked = check(&reports, backend, time / 5)?;
        let words = format!(
            "{spelt} ({seconds:.4e} s ± {error:.0} %) for {candidates:.2e} candidates, {rate:.2e} a \
             second; from {units} units, {share:.2} % of the cost, with {checked} checked"
        );
        Ok(Projection { seconds, words, shares })
    }
}

fn search(units: Vec<Unit>, backend: &Backend, threads: usize) -> Result<(Duration, Vec<Report>)> {
    let units: Vec<_> = units.into_iter().map(Arc::new).collect();
    // A real search prepares a long slice once for many units, so that is not timed. A batch holds its slice.
    let first = |unit| Native::batches(unit, &Default::default())(backend, backend.batch_cost());
    let _held: Vec<_> = units.par_iter().map(first).collect();
    let jobs = units.into_iter().map(|it| Arc::new(Job::<Native>::new(it, Default::default())));
    let (start, all) = (Instant::now(), Mutex::new(Vec::new()));
    run_jobs((backend, threads), None, &Control::default(), jobs, |job| {
        all.lock().unwrap().push(job.report(Duration::ZERO));
        Ok(())
    })?;
    Ok((start.elapsed(), all.into_inner().unwrap()))
}

/// Searches random parts again on the processor, with other instructions than the back end's if it
/// has others, for about this time. Returns their number.
fn check(reports: &[Report], backend: &Backend, time: Duration) -> Result<usize> {
    let sieves = InstructionSet::available().into_iter().map(Sieve::new);
    let other =
        sieves.rev().find(|sieve| sieve.describe() != backend.describe()).unwrap_or_default();
    let (start, mut count) = (Instant::now(), 0);
    while count == 0 || start.elapsed() < time && count < reports.len() {
        let Report { unit, blocks, .. } = &reports[rand::random_range(..reports.len())];
        let part = rand::random_range(..blocks.len());
        let unit = Arc::new(unit.excerpt(part..part + 1));
        let found = search_whole::<Native>(&unit, &other, None, &Control::default())?;
        if found.blocks[0] != blocks[part] {
            let (own, other) = (backend.describe(), other.describe());
            return Err(Error::Failed(format!("{own} and {other} differ on\n{unit}")));
        }
        count += 1;
    }
    Ok(count)
}
