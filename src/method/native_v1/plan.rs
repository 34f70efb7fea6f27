//! Plans a search in native units.

use martinet::BaseField;
use martinet::native::{CANDIDATES_A_SECOND, Plan, Region, Unit};
use rayon::prelude::*;

use super::NativeV1;
use crate::error::{Error, Result};
use crate::method::native::{rough_estimate, size};
use crate::method::size::{beyond, in_range};
use crate::method::{Estimate, Files, PlannedUnit, Planning, Size, Take};
use crate::monitor::Monitor;
use crate::scope::{Bound, Scope};

/// Larger searches are only roughly estimated, and refused: this one takes a core over a thousand years.
const MAX_CANDIDATES: f64 = 1e21;

/// The units that are built at once. With the size of a unit, this bounds the memory used.
const UNITS_AT_ONCE: usize = 48;

fn unit_seconds(task_size: u64) -> f64 {
    task_size as f64 / CANDIDATES_A_SECOND
}

impl Planning for NativeV1 {
    fn estimate(scope: &Scope, task_size: u64, monitor: &Monitor) -> Result<Estimate> {
        let mut estimate = rough_estimate(Self::KIND, scope, MAX_CANDIDATES);
        if estimate.refusal.is_some() {
            return Ok(estimate);
        }
        let plans = scope.base_fields().iter().map(|field| plan(scope, field));
        let plans: Vec<_> = match plans.collect() {
            Ok(plans) => plans,
            Err(refusal) => return Ok(Estimate { refusal: Some(refusal), ..estimate }),
        };
        let count = plans.iter().flatten().count();
        let step = monitor.step("estimating", "base fields", plans.len() as u64);
        estimate.rows.par_iter_mut().zip(plans).try_for_each(|((_, own), plan)| {
            let closely = |plan: Plan| plan.estimate_among(count, unit_seconds(task_size));
            *own = size(plan.map(closely).unwrap_or_default());
            step.advance(1)
        })?;
        Ok(estimate)
    }

    fn plan(scope: &Scope, task_size: u64, base_field: &BaseField, take: Take) -> Result<()> {
        let build = |(unit, number): (Unit, u64)| {
            let region = Region::new(unit);
            let parts = region.part_count();
            let size = Size {
                units: 1.0,
                pieces: [parts as f64, 0.0],
                polynomials: region.candidates(0..parts),
                seconds: region.microseconds(0..parts) as f64 / 1e6,
                bytes: 0.0,
            };
            PlannedUnit { text: region.unit().to_string(), number, parts: Some(parts as u64), size }
        };
        let plan = plan(scope, base_field).map_err(Error::BadInput)?;
        let units = plan.iter().flat_map(|plan| plan.units(unit_seconds(task_size)));
        let mut units = units.zip(1..).peekable();
        while units.peek().is_some() {
            let some: Vec<_> = units.by_ref().take(UNITS_AT_ONCE).collect();
            take(some.into_par_iter().map(build).collect())?;
        }
        Ok(())
    }
}

/// The plan over a base field, or the reason for refusing it. There is none if the bound allows no
/// field.
fn plan(scope: &Scope, base_field: &BaseField) -> Result<Option<Plan>, String> {
    if !scope.may_contain(base_field) {
        return Ok(None);
    }
    let plan = Plan::new(in_range(base_field)?, scope.primes(), scope.max_disc().map(Bound::get));
    plan.map(Some).map_err(|error| beyond(base_field, error))
}
