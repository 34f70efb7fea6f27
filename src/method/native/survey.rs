//! The rounds of a survey over all the base fields of a scope. Its units are native ones, planned by
//! [`martinet::native::v2::Survey`].

use getdecics_cpu::native::Sieve;
use martinet::native::Backend;
use martinet::native::v2::{self, Plan, Unit, Worth};
use martinet::{Control, Decic};
use rayon::prelude::*;

use super::Native;
use super::searches::search_of;
use crate::error::{Error, Result};
use crate::method::discriminant::Discriminant;
use crate::method::{Files, Kind, quickest};
use crate::monitor::Monitor;
use crate::scope::Scope;

/// A round has about so many units, unless they would then take less than the seconds given.
const UNITS: f64 = 64.0;
const UNIT_SECONDS: f64 = 0.25;

/// Prices are whole numbers. At the price n, all the fields together are worth 2^(n/8) ms of a core.
pub type Price = u16;

/// Beyond the time of any search.
const HIGHEST: Price = 1000;

pub struct Survey {
    surveys: Vec<v2::Survey>,
    weight: f64,
    /// The estimated time of the complete search.
    pub complete_seconds: f64,
}

impl Survey {
    /// That of the fields of a scope that have a quadratic subfield.
    pub fn new(scope: &Scope, monitor: &Monitor) -> Result<Self> {
        let plans = |kind: &Kind| {
            let plan = if kind == Discriminant::KIND {
                Discriminant::whole_plan
            } else {
                Native::whole_plan
            };
            // The largest come first, as they are the likeliest to be refused.
            let fields = scope.base_fields().par_iter().rev().filter(|it| !it.is_rational());
            let plan =
                |field| monitor.check().and_then(|()| plan(scope, field).map_err(Error::BadInput));
            match fields.map(plan).filter_map(Result::transpose).collect::<Result<Vec<_>>>() {
                Err(Error::Stopped) => Err(Error::Stopped),
                plans => Ok(plans),
            }
        };
        let seconds = |plans: &[Plan]| plans.iter().map(|it| it.estimate().seconds).sum::<f64>();
        let unless_refused = |it: &Result<Vec<_>>| Ok(it.as_deref().map_or(f64::INFINITY, seconds));
        let plans = quickest(scope, plans, unless_refused)??;
        let surveys = Vec::from_iter(plans.iter().map(|it| v2::Survey::new(it.search().clone())));
        Ok(Self {
            weight: surveys.iter().map(v2::Survey::weight).sum(),
            surveys,
            complete_seconds: seconds(&plans),
        })
    }

    /// Whether there is no further round.
    pub fn has_ended(&self) -> bool {
        self.surveys.iter().all(v2::Survey::has_ended)
    }

    /// What the next round is worth over each base field. Sums are taken in order, so that every
    /// process plans alike.
    fn aim(&mut self, price: Price) -> Vec<Worth> {
        let price = 1e-3 * libm::exp2(f64::from(price.min(HIGHEST)) / 8.0) / self.weight;
        self.surveys.par_iter_mut().map(|it| it.aim(price)).collect()
    }

    /// The highest price at which the next round takes at most so many seconds, or the lowest at which
    /// it has any work. It is not raised once the round is to find the share `enough` of all fields.
    pub fn price(&mut self, seconds: f64, enough: f64, monitor: &Monitor) -> Result<Price> {
        // The price rises in steps, since a high one takes long to aim at.
        let (mut price, mut last) = (0, Worth::default());
        for step in [16, 4, 1] {
            while price < HIGHEST && last.gain < enough * self.weight {
                monitor.check()?;
                let next: Worth = self.aim(price + step).into_iter().sum();
                let is_far = next.gain >= enough * self.weight && step > 1;
                if is_far || next.seconds > seconds && (last.seconds > 0.0 || step > 1) {
                    break;
                }
                (price, last) = (price + step, next);
            }
        }
        Ok(price)
    }

    /// The units of the next round, each with its estimated seconds. The most rewarding base fields
    /// come first, and their most rewarding units.
    pub fn round(&mut self, price: Price) -> Vec<(Unit, f64)> {
        let worths = self.aim(price);
        let length = (worths.iter().map(|it| it.seconds).sum::<f64>() / UNITS).max(UNIT_SECONDS);
        let order = |x: &Worth, y: &Worth| (x.seconds / x.gain).total_cmp(&(y.seconds / y.gain));
        let mut all = Vec::from_iter(self.surveys.iter_mut().zip(worths));
        all.sort_by(|x, y| order(&x.1, &y.1));
        let units = |(survey, _): (&mut v2::Survey, _)| {
            let mut units = survey.round(length, self.weight);
            units.sort_by(|x, y| order(&x.1, &y.1));
            units.into_iter().map(|(unit, worth)| (unit, worth.seconds))
        };
        all.into_iter().flat_map(units).collect()
    }

    /// The decics of a unit, searched on this thread.
    pub fn search(unit: &Unit, control: &Control) -> Result<Vec<Decic>> {
        let sieve = Sieve::default();
        Ok(search_of(unit, sieve.tuning()).run(unit, &sieve, control)?.decics().collect())
    }

    /// The share of all the fields that a unit is expected to add, if it is a survey's.
    pub fn gain(unit: &Unit) -> Option<f64> {
        unit.survey.as_ref().map(|it| 1e-9 * f64::from(it.gain))
    }
}
