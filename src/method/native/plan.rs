//! Plans a search in native units.

use std::ops::Range;
use std::sync::Arc;

use martinet::native::v2::{Plan, Position, Report, Unit};
use martinet::{BaseField, Control, native};
use rayon::prelude::*;

use super::searches::remember;
use super::{Question, Ranged};
use crate::error::{Error, Result};
use crate::method::{Cutter, Estimate, Extent, Place, Planning, Size, WholePlan};
use crate::monitor::Monitor;
use crate::scope::Scope;

/// A base field has no more units than this. Past it they get longer.
const MAX_UNITS: f64 = 65_536.0;

impl<Q: Question> Planning for Ranged<Q> {
    const SURVEYED: Option<WholePlan> = Some(Self::whole_plan);

    fn estimate(scope: &Scope, task_size: u64, monitor: &Monitor) -> Result<Estimate> {
        let mut estimate = Q::rough_estimate(scope);
        if estimate.refusal.is_some() {
            return Ok(estimate);
        }
        let step = monitor.step("estimating", "base fields", estimate.rows.len() as u64);
        let in_units = |whole: Plan| {
            let asked = task_size as f64 / Q::CANDIDATES_A_SECOND;
            let seconds = asked.max(whole.estimate().seconds / MAX_UNITS);
            size(whole.with_units_of(seconds).estimate())
        };
        let closely = |(field, own): &mut (BaseField, Size)| {
            let refusal = Self::whole_plan(scope, field)
                .map(|plan| *own = plan.map_or(Size::default(), in_units));
            step.advance(1).map(|()| refusal.err())
        };
        // The largest base fields come first, as they are the likeliest to be refused.
        let refusals =
            estimate.rows.par_iter_mut().rev().map(closely).filter_map(Result::transpose);
        estimate.refusal = refusals.find_first(|_| true).transpose()?;
        Ok(estimate)
    }

    fn cutter(scope: &Scope, base_field: &BaseField, units: u64) -> Result<Box<dyn Cutter>> {
        let search = Q::search(scope, base_field).map_err(Error::BadInput)?;
        Ok(Box::new(Plan::new(search.into(), f64::INFINITY).with_unit_count(units)))
    }

    fn stated(text: &str) -> Option<(String, Extent)> {
        let unit = Unit::parse(text).or_else(|_| Report::parse(text).map(|it| it.unit)).ok()?;
        let (text, range) = (unit.to_string(), unit.range());
        Some((text, extent(unit, range)))
    }
}

impl Cutter for Plan {
    fn whole(&self) -> Extent {
        extent(self.unit_between(Position::START, Vec::new()), Position::START..Position::end())
    }

    fn place_at(&self, share: f64) -> Place {
        place(self.position_at(share))
    }

    fn share_before(&self, place: &Place) -> f64 {
        self.seconds_before(&position(place)) / self.estimate().seconds.max(f64::MIN_POSITIVE)
    }

    fn unit(&self, shares: Range<f64>, range: Range<Place>, control: &Control) -> Result<String> {
        let (from, until) = (position(&range.start), position(&range.end));
        let blocks =
            self.blocks(shares, from.clone()..until).map(|it| control.check().map(|()| it));
        let unit = self.unit_between(from, blocks.collect::<Result<_, _>>()?);
        remember(self.search(), &unit);
        Ok(unit.to_string())
    }
}

fn extent(unit: Unit, Range { start, end }: Range<Position>) -> Extent {
    let search = Unit { from: Position::START, blocks: Vec::new(), ..unit }.to_string();
    Extent { search, range: place(start)..place(end) }
}

fn place(Position(numbers): Position) -> Place {
    numbers.into_iter().map(i64::from).collect()
}

fn position(place: &Place) -> Position {
    Position(place.iter().map(|&it| it.try_into().expect("it came from a position")).collect())
}

impl<Q: Question> Ranged<Q> {
    /// What a survey shortens.
    pub fn whole_plan(scope: &Scope, base_field: &BaseField) -> Result<Option<Plan>, String> {
        let search =
            scope.may_contain(base_field).then(|| Q::search(scope, base_field)).transpose()?;
        Ok(search.map(|search| Plan::new(Arc::new(search), f64::INFINITY)))
    }
}

pub fn size(estimate: native::Estimate) -> Size {
    let native::Estimate { units, parts, candidates, seconds, bytes } = estimate;
    Size { units, pieces: [parts, 0.0], polynomials: candidates, bytes, seconds }
}
