//! Takes the rounds of a survey through the devices, for a given time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, iter};

use log::{debug, info};
use martinet::native::v2::Unit;

use super::{Outcome, Run};
use crate::directory::manifest::{RESULTS, UNITS};
use crate::directory::{Folders, Listed, OutDir, Round, Total, header_in};
use crate::error::{Context, Error, Result};
use crate::fields::FieldCounter;
use crate::method::native::Survey;
use crate::os::durable::{self, Survives, cannot_write};
use crate::os::text;
use crate::scope::{Scope, Subfield};

/// A round repeats the work of those before it, so it is this many times as long as they were.
const GROWTH: f64 = 24.0;

/// A round that is fitted to all the time left takes only this part of its targets. The others are
/// fitted anew to the time that is then left, until that is under the share `LAST` of the whole.
const PART: f64 = 0.6;
const LAST: f64 = 0.08;

/// The estimated seconds of the shortest round that is worth planning.
const SHORTEST: f64 = 0.1;

/// The units of a survey, from the first round on.
struct Rounds<'a> {
    run: &'a Run,
    scope: &'a Scope,
    survey: Survey,
    /// Those of the units and of the results.
    folders: [&'a Path; 2],
    number: usize,
    waiting: VecDeque<Unit>,
    started: Instant,
    time: Duration,
    /// The estimated seconds of the units that have been handed out, but for those that were finished.
    handed_out: f64,
}

impl Run {
    /// Goes on with the survey in a directory for so long, or to its end. Gives the folder of its results.
    pub(crate) fn survey(
        &self,
        scope: &Scope,
        directory: &Path,
        time: Duration,
        counts_fields: bool,
    ) -> Result<PathBuf> {
        if scope.subfield() != Subfield::Quadratic {
            let cause =
                "a survey finds only the fields with a quadratic subfield: leave out --subfield";
            return Err(Error::BadInput(cause.into()));
        }
        let [units, results] = &[UNITS, RESULTS].map(|name| directory.join(name));
        let has_files =
            |it: &Path| Folders { units: it, results: Some(it) }.files().next().is_some();
        let is_used = || {
            header_in(directory).is_some() || [directory, units, results].into_iter().any(has_files)
        };
        match Round::read(results, 1)? {
            Some(round) => check_scope(&round, scope, results)?,
            None if is_used() => {
                let cause = "it holds a search, or a survey that has lost its notes";
                return Err(Error::in_file(
                    directory,
                    format!("{cause}: choose another --out-dir"),
                ));
            }
            None => {}
        }
        let survey = self.devices.threads.install(|| Survey::new(scope, &self.monitor));
        let survey = survey.map_err(|error| match error {
            Error::BadInput(why) => Error::BadInput(format!(
                "the survey is too large. {why} A lower --max-disc brings it within range."
            )),
            other => other,
        })?;
        let (run, folders, started) = (self, [&**units, results], Instant::now());
        let (number, waiting, handed_out) = Default::default();
        let mut rounds =
            Rounds { run, scope, survey, folders, number, waiting, started, time, handed_out };
        // Even a survey with no unit has a round, which names it.
        rounds.next_round()?;
        fs::create_dir_all(units).context(|| cannot_write(units))?;

        let (out_dir, mut failure) = (OutDir::open(results.clone())?, None);
        let counter = counts_fields.then(|| FieldCounter::start(scope.clone(), results));
        let timed = Self { monitor: self.monitor.for_time(time), ..self.clone() };
        let next = || rounds.next_unit().map_err(|error| failure = Some(error)).ok()?;
        let total = Total { units: 1, cost: 0.0, from_manifest: false };
        let outcome = timed.search([iter::from_fn(next).map(Ok)], total, Some(&out_dir), counter);
        self.monitor.check()?;
        match failure.map_or(outcome, Err) {
            Ok(Outcome { refused: 0, unusable: 0, .. }) => info!(
                "the survey has nothing left to search; without --survey and in another --out-dir, a search ends with a certificate"
            ),
            Ok(_) => return Err(Error::Failed("some units could not be searched".into())),
            Err(Error::Stopped) => {}
            Err(error) => return Err(error),
        }
        Ok(results.clone())
    }
}

fn check_scope(round: &Round, scope: &Scope, results: &Path) -> Result<()> {
    let cause =
        || format!("it is of another survey, of the {}: choose another --out-dir", round.scope);
    (round.scope == *scope).then_some(()).ok_or_else(|| Error::in_file(results, cause()))
}

impl Rounds<'_> {
    /// The estimated seconds for a new round, by the speed so far, and how many of them it takes.
    fn length(&self) -> [f64; 2] {
        let (elapsed, time) = (self.started.elapsed().as_secs_f64(), self.time.as_secs_f64());
        let speed = (self.handed_out + self.run.devices.threads.get() as f64) / (elapsed + 1.0);
        let mut length = speed * (time - elapsed);
        let mut most = if time - elapsed > LAST * time { PART * length } else { f64::INFINITY };
        while length > 2.0 * GROWTH * self.handed_out.max(SHORTEST) {
            (length, most) = (length / GROWTH, f64::INFINITY);
        }
        [length, most].map(|it| it.max(SHORTEST))
    }

    fn next_round(&mut self) -> Result<()> {
        self.number += 1;
        let (length, Self { run, scope, survey, folders: [units, results], number, .. }) =
            (self.length(), &mut *self);
        let round = match Round::resume(results, *number)? {
            Some(round) => round,
            None => {
                let plan = || survey.round(length, f64::INFINITY, &run.monitor);
                Round::begin(results, *number, scope, &run.devices.threads.install(plan)?)?
            }
        };
        check_scope(&round, scope, results)?;
        let units = round.units([units, results], *number)?;
        debug!("round {number}: {} units", units.len());
        self.waiting = units.into();
        Ok(())
    }

    fn next_unit(&mut self) -> Result<Option<Listed>> {
        while self.waiting.is_empty() && !self.survey.has_ended() {
            self.next_round()?;
        }
        let Some(unit) = self.waiting.pop_front() else { return Ok(None) };
        let seconds = self.survey.take(&unit);
        let name = Round::unit_name(self.number, &unit);
        let ([units, results], own) = (self.folders, unit.to_string());
        let path = units.join(format!("{name}.dat"));
        if !text::read(&path).is_ok_and(|text| text == own) {
            let write = |out: &mut dyn std::io::Write| Ok(out.write_all(own.as_bytes())?);
            durable::replace_shared((units, ".getdecics-"), &path, Survives::Kill, write)
                .context(|| cannot_write(&path))?;
        }
        if !results.join(format!("{name}.out")).exists() {
            self.handed_out += seconds;
        }
        Ok(Some(Listed::new(path, 1e6 * seconds)))
    }
}
