//! The rounds of a survey over all the base fields of a scope. Its units are native ones, planned by
//! [`martinet::native::v2::Survey`].

use getdecics_cpu::native::Sieve;
use martinet::native::Backend;
use martinet::native::v2::{self, Plan, Unit, Worth};
use martinet::{Control, Decic};
use rayon::prelude::*;

use super::searches::search_of;
use crate::error::{Error, Result};
use crate::method::{Kind, Planning, quickest};
use crate::monitor::Monitor;
use crate::scope::Scope;
use crate::with_method;

/// A round has about so many units, unless they would then take less than the seconds given.
const UNITS: f64 = 64.0;
const UNIT_SECONDS: f64 = 0.25;

/// Prices are whole numbers. At the price n, all the fields together are worth 2^(n/8) ms of a core.
type Price = u16;

/// Beyond the time of any search.
const HIGHEST: Price = 1000;

pub struct Survey {
    surveys: Vec<v2::Survey>,
    weight: f64,
    /// The share of all fields that the units so far are expected to have found: the sum of the gains
    /// that they state.
    pub share: f64,
    /// The estimated time of the complete search.
    pub complete_seconds: f64,
}

impl Survey {
    /// That of the fields of a scope that have a quadratic subfield.
    pub fn new(scope: &Scope, monitor: &Monitor) -> Result<Self> {
        let plans = |kind: &Kind| {
            let Some(plan) = with_method!(kind, M => M::SURVEYED) else {
                return Ok(Err(Error::BadInput(format!("A {kind} search has no survey."))));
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
        let weight = surveys.iter().map(v2::Survey::weight).sum();
        Ok(Self { surveys, weight, share: 0.0, complete_seconds: seconds(&plans) })
    }

    /// Whether there is no further round.
    pub fn has_ended(&self) -> bool {
        self.surveys.iter().all(v2::Survey::has_ended)
    }

    /// What the next round is worth over each base field.
    fn aim(&mut self, price: Price) -> Vec<Worth> {
        let price = 1e-3 * libm::exp2(f64::from(price.min(HIGHEST)) / 8.0) / self.weight;
        self.surveys.par_iter_mut().map(|it| it.aim(price)).collect()
    }

    /// The highest price at which the next round takes at most so many seconds, or the lowest at which
    /// it has any work. It is not raised once the round is to find the share `enough` of all fields.
    fn price(&mut self, seconds: f64, enough: f64, monitor: &Monitor) -> Result<Price> {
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

    /// The share that a round of about so many seconds would add, unless a shorter one adds `enough`.
    pub fn reach(&mut self, seconds: f64, enough: f64, monitor: &Monitor) -> Result<f64> {
        let price = self.price(seconds, enough, monitor)?;
        Ok(self.aim(price).into_iter().sum::<Worth>().gain / self.weight)
    }

    /// The units of the best round of about so many seconds, or of a shorter one that is to find the
    /// share `enough` of all fields. Those beyond the first `most` seconds are left for another round.
    /// The most rewarding base fields come first, and their most rewarding units.
    pub fn round(
        &mut self,
        [seconds, mut most]: [f64; 2],
        enough: f64,
        monitor: &Monitor,
    ) -> Result<Vec<Unit>> {
        let price = self.price(seconds, enough, monitor)?;
        let worths = self.aim(price);
        let length = worths.iter().map(|it| it.seconds).sum::<f64>().min(most) / UNITS;
        // The gains then add up to 1, even if another release has stated some of them.
        let left: f64 = self.surveys.iter().map(v2::Survey::weight_left).sum();
        let scale = (1.0 - self.share).max(0.0) / left;
        let order = |x: &Worth, y: &Worth| (x.seconds / x.gain).total_cmp(&(y.seconds / y.gain));
        let (mut all, mut units) = (Vec::from_iter(self.surveys.iter().zip(worths)), Vec::new());
        all.sort_by(|x, y| order(&x.1, &y.1));
        for (survey, _) in all {
            let mut own = survey.round(length.max(UNIT_SECONDS), most, scale);
            own.sort_by(|x, y| order(&x.1, &y.1));
            most -= own.iter().map(|it| it.1.seconds).sum::<f64>();
            units.extend(own.into_iter().map(|(unit, _)| unit));
        }
        Ok(units)
    }

    /// Counts a unit as searched, whoever planned it, and gives its estimated seconds.
    pub fn take(&mut self, unit: &Unit) -> f64 {
        self.share += Self::gain(unit).unwrap_or(0.0);
        self.surveys.iter_mut().find_map(|it| it.take(unit)).unwrap_or(0.0)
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
