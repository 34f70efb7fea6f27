//! The survey that checks a certificate from another side: a field that it meets must be listed,
//! whichever blocks were drawn.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use log::{debug, info};
use martinet::Decic;
use martinet::native::v2::Unit;
use rayon::prelude::*;

use super::Sampling;
use crate::error::{Error, Result};
use crate::method::native::Survey;
use crate::monitor::Monitor;
use crate::scope::{Scope, Subfield};

/// By default it must meet this share of the listed fields, which is its chance to meet one that was
/// left out. It has so many seconds of a core for that, so the chance does not depend on the cores.
const NEEDED: f64 = 0.95;
const LONGEST: f64 = 7200.0;

/// It is planned to miss a share of the fields within these, as few as these seconds of a core allow.
const MISSED: [f64; 2] = [0.003, 0.055];
const CHEAP: f64 = 150.0;

/// A round takes this part of the time left, so that the rest is fitted to the true speed. The last
/// is one of under so many seconds.
const PART: f64 = 0.35;
const LAST: f64 = 4.0;

/// No unit is begun so many seconds late.
const GRACE: f64 = 10.0;

/// Whether a survey has met too few of the listed fields. Two may be outliers.
pub fn falls_short(met: usize, listed: usize) -> bool {
    ((met + 2) as f64) < NEEDED * listed as f64
}

/// How many of the `listed` fields with a quadratic subfield are met by a survey of this time on a core,
/// or else by one that suits the sample. `check` gives those of some decics. There is no survey of
/// quintic subfields, or beyond the ranges of the search.
pub fn met(
    scope: &Scope,
    listed: usize,
    (time, sampling): (Option<Duration>, Sampling),
    check: impl Fn(HashSet<Decic>) -> Result<Vec<Decic>>,
    monitor: &Monitor,
) -> Result<Option<usize>> {
    if scope.subfield() == Subfield::Quintic || time == Some(Duration::ZERO) {
        return Ok(None);
    }
    let mut survey = match Survey::new(scope, monitor) {
        Err(Error::BadInput(_)) => return Ok(None),
        survey => survey?,
    };
    info!("making a survey, whose fields must all be listed");
    let threads = rayon::current_num_threads() as f64;
    let usual = match sampling {
        Sampling::Usual => f64::INFINITY,
        Sampling::Share(share) => (share * survey.complete_seconds).max(1.0) / threads,
        Sampling::Time(time) => time.as_secs_f64() / 2.0,
    };
    let limit = time.map_or(usual.min(LONGEST / threads), |it| it.as_secs_f64() / threads);
    let mut missed = match time {
        Some(_) => f64::NEG_INFINITY,
        None => (1.0 - survey.reach(CHEAP, 1.0 - MISSED[0], monitor)?).clamp(MISSED[0], MISSED[1]),
    };

    let (started, mut met) = (Instant::now(), HashSet::new());
    let is_late = || started.elapsed().as_secs_f64() > limit + GRACE;
    // The seconds so far, and what was estimated for them.
    let (mut elapsed, mut estimated) = (0.0, 0.0);
    while !survey.has_ended() && elapsed < limit {
        let (speed, left) = ((estimated + threads) / (elapsed + 1.0), limit - elapsed);
        let part = if left < LAST { f64::INFINITY } else { PART * speed * left };
        let units = survey.round([speed * left, part], 1.0 - missed - survey.share, monitor)?;
        if units.is_empty() {
            break;
        }
        estimated += units.iter().map(|unit| survey.take(unit)).sum::<f64>();
        met.extend(check(search(units, is_late, monitor)?)?);
        elapsed = started.elapsed().as_secs_f64();
        debug!("after {elapsed:.0} s the survey has met {} of {listed} fields", met.len());
        let has_arrived = 1.0 - survey.share < 1.01 * missed;
        if left < LAST || has_arrived && !falls_short(met.len(), listed) {
            break;
        } else if has_arrived {
            // The fields are longer than was expected, so it aims further, with a margin.
            let excess = (1.0 - met.len() as f64 / listed as f64) / (1.0 - NEEDED);
            missed = 0.7 * (1.0 - survey.share) / excess;
        }
    }
    Ok(Some(met.len()))
}

fn search(
    units: Vec<Unit>,
    is_late: impl Fn() -> bool + Sync,
    monitor: &Monitor,
) -> Result<HashSet<Decic>> {
    let step = monitor.step("surveying", "units", units.len() as u64);
    let search = |unit| step.advance(1).and_then(|()| Survey::search(&unit, monitor.control()));
    // In order, since the units of a base field share their congruences.
    let in_time = units.into_iter().take_while(|_| !is_late()).par_bridge();
    Ok(in_time.map(search).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
