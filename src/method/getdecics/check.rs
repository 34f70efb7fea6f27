//! Checks a GetDecics result. It has no parts, so only a search of the whole unit shows that the
//! work was done.

use std::collections::HashSet;
use std::iter;

use getdecics_cpu::getdecics::Sieve;
use martinet::Control;
use martinet::getdecics::{Batch, Counts, Position, Region, Report};
use rayon::prelude::*;

use super::GetDecics;
use super::search::{Found, counters};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::method::listing::list_difference;
use crate::method::{BackendOptions, Checking, Effort, Findings, Searching, TestModes};

/// A few milliseconds of work, which cuts a production unit into hundreds of batches.
const SAMPLED_COST: f64 = 1e6;

const COUNTERS: [&str; 4] = [
    "inspected",
    "passing the polynomial discriminant test",
    "passing the irreducibility test",
    "passing the field discriminant test",
];

impl Checking for GetDecics {
    fn check(
        region: &Region,
        report: &Report,
        effort: Effort,
        control: &Control,
    ) -> Result<String> {
        // Every level starts with the listed decics, so most false results cost no search.
        let positions =
            region.locate(&report.decics).map_err(|why| Error::Invalid(why.to_string()))?;
        match effort {
            Effort::Quick => Ok("nothing searched again".into()),
            Effort::Sample(fraction) => check_sample(region, report, &positions, fraction, control),
            Effort::Usual => check_whole(region, report, control),
        }
    }

    fn test_modes(options: &BackendOptions, _: Option<&Gpu>) -> TestModes {
        let with = |no_sieve| BackendOptions { no_sieve, ..options.clone() };
        Ok(vec![(", sieved", with(false)), (", unsieved", with(true))])
    }

    fn difference([(name_a, a), (name_b, b)]: [(&str, &Report); 2]) -> Option<String> {
        list_difference([(name_a, &a.decics), (name_b, &b.decics)]).or_else(|| {
            let (what, a, b) = counter_where(a.counts, b.counts, |a, b| a != b)?;
            Some(format!("the number {what} is {a} in {name_a}, but {b} in {name_b}"))
        })
    }
}

/// What each batch finds, in order. `check` sees that at once, with the ends of the batch.
fn search(
    batches: impl Iterator<Item = Batch> + Send,
    control: &Control,
    check: impl Fn([Position; 2], &Found) -> Result<()> + Sync,
) -> Result<impl Iterator<Item = Found>> {
    let sieve = Sieve::default();
    let search = |(index, batch): (usize, Batch)| {
        let ends = [batch.start(), batch.end()];
        let found = GetDecics::start(&sieve, batch, control)?()?;
        check(ends, &found).map(|()| (index, found))
    };
    let mut all: Vec<_> = batches.enumerate().par_bridge().map(search).collect::<Result<_>>()?;
    all.sort_unstable_by_key(|&(index, _)| index);
    Ok(all.into_iter().map(|(_, found)| found))
}

fn check_whole(region: &Region, report: &Report, control: &Control) -> Result<String> {
    let (sieve, mut found) = (Sieve::default(), Found::default());
    let mut cut = GetDecics::batches(region, &found);
    let batches = iter::from_fn(|| Some(cut(&sieve, GetDecics::batch_cost(&sieve))?.batch));
    search(batches, control, |_, _| Ok(()))?.for_each(|next| found.append(next));
    let truth = GetDecics::report(region, found, 0);
    match GetDecics::difference([("the result", report), ("a new search", &truth)]) {
        Some(why) => Err(Error::Invalid(why)),
        None => Ok("the whole unit searched again".into()),
    }
}

/// Searches a share of the batches, each as likely as any other. `positions` are those of the listed
/// decics, which have been proved to belong.
fn check_sample(
    region: &Region,
    report: &Report,
    positions: &[Position],
    fraction: f64,
    control: &Control,
) -> Result<String> {
    let batches = || {
        let mut batches = region.batches(Position::START);
        iter::from_fn(move || batches.next(SAMPLED_COST))
    };
    let all = batches().count();
    let draws = (fraction * all as f64).ceil() as usize;
    let drawn: HashSet<_> =
        rand::seq::index::sample(&mut rand::rng(), all, draws).into_iter().collect();
    let is_listed = |ends: [Position; 2], found: &Found| {
        let [start, end] = ends.map(|edge| positions.partition_point(|&p| p < edge));
        let listed = &report.decics[start..end];
        match found.decics.iter().find(|decic| !listed.contains(decic)) {
            Some(decic) => Err(Error::Invalid(format!("a polynomial is missing: {decic}"))),
            None if found.decics == listed => Ok(()),
            None => Err(Error::Failed("the sieve and the reference arithmetic disagree".into())),
        }
    };
    let chosen = (0..).zip(batches()).filter_map(|(i, batch)| drawn.contains(&i).then_some(batch));
    let mut counts = Counts::default();
    search(chosen, control, is_listed)?.for_each(|found| counts += found.counts);

    // A result has only totals, so a sample can only show them to be too low.
    let extent = format!("{draws} of {all} parts searched again");
    let is_wrong = |own, found| own < found || (draws == all && own > found);
    match counter_where(report.counts, counts, is_wrong) {
        Some((what, own, found)) => Err(Error::Invalid(format!(
            "the number {what} is {own} in the result, but {found} in {extent}"
        ))),
        None => Ok(extent),
    }
}

/// The name and the two values of the first counter that is wrong.
fn counter_where(
    a: Counts,
    b: Counts,
    is_wrong: impl Fn(u64, u64) -> bool,
) -> Option<(&'static str, u64, u64)> {
    let (a, b) = (counters(a), counters(b));
    (0..4).find(|&i| is_wrong(a[i], b[i])).map(|i| (COUNTERS[i], a[i], b[i]))
}
