//! Plans a *survey*, which searches each target to only a share of Martinet's bound. It finds most
//! fields in a small part of the time, and proves nothing about the rest.
//!
//! A survey goes in *rounds*. Each has a *price*, the seconds that a field is worth, and takes each
//! target as far as pays at that price. No result rests on the figures here.

use std::sync::Arc;

use super::ruler::ENDS;
use super::search::Search;
use super::unit::{Block, Shares, Unit, WHOLE};
use crate::native::symmetry::Symmetry;

/// The shares to which a target may be searched.
const SHARES: [u8; 20] =
    [12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 82, 90, WHOLE];

/// No target takes less time.
const LEAST_SECONDS: f64 = 5e-4;

/// What is expected of the fields of a target. It is fitted to the published tables.
#[derive(Clone, Copy)]
pub(in crate::native) struct Prospect {
    /// In proportion to their number.
    pub weight: f64,
    /// The share of the bound within which a field has one generator on average, up to sign.
    pub scale: f64,
    /// The number of generators grows as this power of the share.
    pub growth: f64,
}

struct Target {
    prospect: Prospect,
    /// For each of the first [`SHARES`], the weight of the fields within it, and its time.
    steps: Vec<Worth>,
    /// The share to which all its slices have been searched, and the weight of the fields within it.
    reached: u8,
    found: f64,
    /// The step to which the next round is to take it, if any.
    aim: Option<usize>,
}

/// What some work is expected to find and to take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worth {
    /// In the measure of [`Survey::weight`].
    pub gain: f64,
    /// On one core.
    pub seconds: f64,
}

impl std::iter::Sum for Worth {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let add = |x: Self, y: Self| Self { gain: x.gain + y.gain, seconds: x.seconds + y.seconds };
        all.fold(Self::default(), add)
    }
}

impl Target {
    /// That of going on from what is reached to a step.
    fn worth(&self, step: usize) -> Worth {
        Worth { gain: self.steps[step].gain - self.found, ..self.steps[step] }
    }
}

/// The survey over one base field.
pub struct Survey {
    search: Arc<Search>,
    targets: Vec<Target>,
    /// The share to which each slice has been searched.
    reached: Vec<u8>,
    /// The slices of each target.
    slices: usize,
}

impl Survey {
    /// The survey of a search, before its first round.
    pub fn new(search: Arc<Search>) -> Self {
        // Roots of unity gather the short integers in fewer fields.
        let orbit = (Symmetry::all(search.blank.field).len() / 4) as f64;
        let target = |number| {
            let mut prospect = search.division.prospect(number);
            prospect.scale *= libm::pow(orbit, 0.75 / prospect.growth);
            Target { prospect, steps: Vec::new(), reached: 0, found: 0.0, aim: None }
        };
        let targets = Vec::from_iter((0..search.division.count()).map(target));
        let count = search.slice_count();
        Self { slices: count / targets.len().max(1), reached: vec![0; count], search, targets }
    }

    /// In proportion to the expected number of all its fields, also beside other base fields.
    pub fn weight(&self) -> f64 {
        self.targets.iter().map(|it| it.prospect.weight).sum()
    }

    /// That of the fields that it is not yet expected to have found.
    pub fn weight_left(&self) -> f64 {
        self.targets.iter().map(|it| it.prospect.weight - it.found).sum()
    }

    /// Whether it has reached Martinet's bound everywhere.
    pub fn has_ended(&self) -> bool {
        self.targets.iter().all(|it| it.reached == WHOLE)
    }

    /// Sets the next round to what pays if a weight of 1 is worth so many seconds.
    pub fn aim(&mut self, price: f64) -> Worth {
        let Self { search, targets, slices, .. } = self;
        let aim = |(number, target): (usize, &mut Target)| {
            // The time of a step is worked out only if that of the one before might pay.
            let weight = target.prospect.weight;
            while let Some(&share) = SHARES.get(target.steps.len())
                && target.steps.last().map_or(LEAST_SECONDS, |it| it.seconds)
                    < price * (weight - target.found)
            {
                let own = number * *slices..(number + 1) * *slices;
                let seconds = own.map(|slice| search.survey_seconds(slice, share)).sum();
                target.steps.push(Worth { gain: weight * target.prospect.chance(share), seconds });
            }
            let profit = |step: usize| {
                let Worth { gain, seconds } = target.worth(step);
                (step, price * gain - seconds)
            };
            let steps = (0..target.steps.len()).filter(|&step| SHARES[step] > target.reached);
            let best = steps.map(profit).max_by(|x, y| x.1.total_cmp(&y.1));
            target.aim = best.filter(|it| it.1 >= 0.0).map(|it| it.0);
            target.aim.map(|step| target.worth(step))
        };
        targets.iter_mut().enumerate().filter_map(aim).sum()
    }

    /// Counts a unit as searched, and gives its time. `None` if it is of another search.
    pub fn take(&mut self, unit: &Unit) -> Option<f64> {
        let Self { search, targets, reached, slices } = self;
        (unit.field == search.blank.field && search.has_unit(unit)).then_some(())?;
        let mut seconds = 0.0;
        for block in (0..unit.blocks.len()).filter(|&block| unit.share(block) > 0) {
            let [start, end] = [block, block + 1].map(|it| search.locate(unit.start(it)).0);
            for (slice, share) in (start..end).zip(&mut reached[start..end]) {
                *share = unit.share(block).max(*share);
                seconds += search.survey_seconds(slice, unit.share(block));
            }
            for number in start / (*slices).max(1)..end.div_ceil((*slices).max(1)) {
                let (target, own) = (&mut targets[number], &reached[number * *slices..][..*slices]);
                target.reached = own.iter().fold(WHOLE, |least, &share| least.min(share));
                target.found = target.prospect.weight * target.prospect.chance(target.reached);
            }
        }
        Some(seconds)
    }

    /// The round that was aimed at, in units of about so many seconds. It begins no target after `most`
    /// seconds. A unit states the weight that it adds, times `scale`.
    pub fn round(&self, unit_seconds: f64, mut most: f64, scale: f64) -> Vec<(Unit, Worth)> {
        let (search, mut units, mut runs) = (&*self.search, Vec::new(), Vec::<Run>::new());
        let mut worth = Worth::default();
        for (number, target) in self.targets.iter().enumerate() {
            let Some(step) = target.aim.filter(|_| most > 0.0) else { continue };
            let (share, Worth { gain, seconds }) = (SHARES[step], target.worth(step));
            let slices = number * self.slices..(number + 1) * self.slices;
            let roughs = Vec::from_iter(slices.clone().map(|slice| search.rough(slice, share)));
            let candidates: f64 = roughs.iter().map(|it| it.candidates).sum();
            most -= seconds;
            for (slice, rough) in slices.zip(roughs) {
                match runs.last_mut().filter(|last| (last.end, last.share) == (slice, share)) {
                    Some(last) => {
                        (last.end, last.fitting) = (slice + 1, last.fitting + rough.fitting)
                    }
                    None => runs.push(Run {
                        start: slice,
                        end: slice + 1,
                        share,
                        fitting: rough.fitting,
                    }),
                }
                worth.gain += gain * rough.candidates / candidates.max(f64::MIN_POSITIVE);
                worth.seconds += search.survey_seconds(slice, share);
                if worth.seconds >= unit_seconds || runs.len() == Unit::MAX_BLOCKS / 2 {
                    units.push((std::mem::take(&mut runs), std::mem::take(&mut worth)));
                }
            }
        }
        units.extend((!runs.is_empty()).then_some((runs, worth)));
        let with_unit =
            |(runs, worth): (Vec<Run>, Worth)| (self.unit(&runs, worth.gain * scale), worth);
        units.into_iter().map(with_unit).collect()
    }

    /// It has a block for each run, and one with the share 0 for each gap.
    fn unit(&self, runs: &[Run], gain: f64) -> Unit {
        let (search, mut blocks, mut shares) = (&self.search, Vec::new(), Vec::new());
        let (start, mut at) = (|slice| search.position(slice, ENDS[0]), runs[0].start);
        for run in runs {
            if at < run.start {
                blocks.push(Block { ideals: 0, until: start(run.start) });
                shares.push(0);
            }
            // Nothing is certified, so no witness need be left to chance.
            let ideals = search.division.ideals(16.0 * run.fitting);
            blocks.push(Block { ideals, until: start(run.end) });
            shares.push(run.share);
            at = run.end;
        }
        let survey = Some(Shares { shares, gain: (1e9 * gain).round() as u32 });
        Unit { from: start(runs[0].start), blocks, survey, ..search.blank.clone() }
    }
}

/// Consecutive slices with one share.
struct Run {
    start: usize,
    end: usize,
    share: u8,
    fitting: f64,
}

impl Prospect {
    /// The chance that a field has a generator within a share of the bound. A tenth of the fields,
    /// mostly with small groups, have theirs in fours, and a few have none until late.
    fn chance(&self, share: u8) -> f64 {
        if share == WHOLE {
            return 1.0;
        }
        let share = f64::from(share) / 100.0;
        let generators = libm::pow(share / self.scale, self.growth);
        let late = 1.0 - libm::pow(share, 4.0);
        1.0 - 0.898 * libm::exp(-generators) - 0.1 * libm::exp(-generators / 4.0) - 0.002 * late
    }
}
