//! The survey that checks a certificate from another side: a field that it meets must be listed,
//! whichever blocks were drawn.

use std::collections::HashSet;
use std::time::Duration;

use log::info;
use martinet::Decic;
use rayon::prelude::*;

use super::Sampling;
use crate::error::{Error, Result};
use crate::method::native::Survey;
use crate::monitor::Monitor;
use crate::scope::{Scope, Subfield};

/// By default it takes at most so many estimated seconds of a core, and ends once it expects to have
/// met this share of the fields.
const LONGEST: f64 = 150.0;
const ENOUGH: f64 = 0.997;

/// The decics of a survey of this time on a core, or else of one that suits the sample. There is none
/// of quintic subfields, or beyond the ranges of the search.
pub fn decics(
    scope: &Scope,
    (time, sampling): (Option<Duration>, Sampling),
    monitor: &Monitor,
) -> Result<Option<HashSet<Decic>>> {
    if scope.subfield() == Subfield::Quintic || time == Some(Duration::ZERO) {
        return Ok(None);
    }
    let mut survey = match Survey::new(scope, monitor) {
        Err(Error::BadInput(_)) => return Ok(None),
        survey => survey?,
    };
    let usual = match sampling {
        Sampling::Usual => LONGEST,
        Sampling::Share(share) => (share * survey.complete_seconds).max(1.0),
        Sampling::Time(time) => time.as_secs_f64() * rayon::current_num_threads() as f64 / 2.0,
    };
    let (seconds, enough) =
        time.map_or((usual.min(LONGEST), ENOUGH), |it| (it.as_secs_f64(), f64::INFINITY));
    info!("making a survey, whose fields must all be listed");
    let units = survey.round([seconds, f64::INFINITY], enough, monitor)?;
    let step = monitor.step("surveying", "units", units.len() as u64);
    let search = |unit| step.advance(1).and_then(|()| Survey::search(&unit, monitor.control()));
    // In order, since the units of a base field share their congruences.
    let found: Vec<_> = units.into_iter().par_bridge().map(search).collect::<Result<_>>()?;
    Ok(Some(found.into_iter().flatten().collect()))
}
