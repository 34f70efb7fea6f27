//! Plans a search in the units of GetDecics.

use log::warn;
use martinet::BaseField;
use martinet::getdecics::Bound;
use martinet::getdecics::generation::{self, Partition, Plan};
use rayon::prelude::*;

use super::GetDecics;
use crate::error::{Error, Result};
use crate::method::size::{beyond, in_range};
use crate::method::{Estimate, Files, PlannedUnit, Planning, Size, Take};
use crate::monitor::Monitor;
use crate::scope::Scope;

/// Larger searches are only roughly estimated, and refused: this one takes a core a thousand years.
const MAX_POLYNOMIALS: f64 = 1e19;

/// The targets that are partitioned at once, and the units that each thread builds at once. These bound the
/// memory used.
const TARGETS_AT_ONCE: usize = 16;
const UNITS_FOR_A_THREAD: usize = 2;

impl Planning for GetDecics {
    fn estimate(scope: &Scope, task_size: u64, monitor: &Monitor) -> Result<Estimate> {
        if scope.max_disc().is_some() || scope.has_conditions() {
            return Err(Error::BadInput(
                "GetDecics' units cannot have a --max-disc, --min-disc, --signature, --group, --subfield or --num-primes"
                    .into(),
            ));
        }
        let roughly = |field: &BaseField| size(field.estimate(task_size));
        let mut estimate = Estimate::new(Self::KIND, scope.base_fields(), roughly);
        estimate.refusal = scope.base_fields().iter().find_map(out_of_range).or_else(|| {
            let is_too_large = estimate.total().polynomials > MAX_POLYNOMIALS;
            is_too_large.then(|| format!("The limit is {MAX_POLYNOMIALS:e} polynomials."))
        });
        let step = monitor.step("estimating", "targets", 0);
        for (base_field, own) in &mut estimate.rows {
            let (None, Some(field)) = (&estimate.refusal, base_field.field()) else { break };
            let plan = Plan::new(field, scope.primes());
            let closely = |index| {
                let target = plan.target(index);
                step.advance(1).map(|()| target.check_range().map(|()| target.estimate(task_size)))
            };
            // Collected first, so that neither the sum nor the refusal depends on the threads.
            let targets = (0..plan.target_count()).into_par_iter().map(closely);
            match targets.collect::<Result<Vec<_>>>()?.into_iter().sum() {
                Ok(sum) => *own = size(sum),
                Err(error) => estimate.refusal = Some(beyond(base_field, error)),
            }
        }
        Ok(estimate)
    }

    fn remark(scope: &Scope) {
        match scope.primes().len() {
            ..3 => {}
            3 => {
                warn!("GetDecics can run these units only on a CPU: on a GPU it allows two primes")
            }
            _ => warn!("GetDecics cannot run these units: it allows at most three primes"),
        }
    }

    fn plan(scope: &Scope, task_size: u64, base_field: &BaseField, take: Take) -> Result<()> {
        let plan = Plan::new(in_range(base_field).map_err(Error::BadInput)?, scope.primes());
        let build = |&(ref planned, number): &(generation::PlannedUnit, u64)| {
            let (unit, work) = planned.build()?;
            let size = size(generation::Estimate { units: 1.0, work });
            Some(PlannedUnit { text: unit.to_string(), number, parts: None, size })
        };
        let (mut numbers, at_once) = (1.., UNITS_FOR_A_THREAD * rayon::current_num_threads());
        for targets in Vec::from_iter(0..plan.target_count()).chunks(TARGETS_AT_ONCE) {
            let partitions: Vec<_> =
                targets.par_iter().map(|&i| plan.target(i).partition(task_size)).collect();
            let units = partitions.iter().flat_map(Partition::planned_units);
            let mut units = units.zip(&mut numbers).peekable();
            while units.peek().is_some() {
                let some: Vec<_> = units.by_ref().take(at_once).collect();
                take(some.par_iter().filter_map(build).collect())?;
            }
        }
        Ok(())
    }
}

fn out_of_range(base_field: &BaseField) -> Option<String> {
    let (bound, most) = (base_field.largest_bound(), Bound::MAX);
    if bound > f64::from(most) {
        let cause = format!("Martinet's bound reaches {bound:.2e}, and the limit is {most}");
        return Some(beyond(base_field, cause));
    }
    in_range(base_field).err()
}

fn size(estimate: generation::Estimate) -> Size {
    let (generation::Estimate { units, work }, bytes) = (estimate, estimate.bytes());
    let (pieces, polynomials) = ([work.vectors, work.tuples], work.polynomials);
    Size { units, pieces, polynomials, bytes, seconds: work.seconds() }
}
